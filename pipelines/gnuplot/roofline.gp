# Draws the `dots` points of a roofline, or their density map if `columns` and `rows` are set.
set xlabel "Arithmetic Intensity (flop/byte)"
set ylabel "Performance (GFLOP/s)"
set grid xtics ytics linetype 1 linecolor rgb faint linewidth 1 dashtype solid
unset key
log2(x) = log(x) / log(2)

if (exists("columns")) {
	plot data using (x_least + ($1 + 0.5) * x_span / columns):(y_least + ($2 + 0.5) * y_span / rows):3:4:5:6 \
		with rgbalpha
} else {
	if (dots > 0) {
		plot data using (log2($1)):(log2($2)):3 with points pointtype round \
			pointsize (dots > 200 ? 0.7 : 1.1) * dot linecolor rgb variable
	} else {
		plot NaN
	}
}
