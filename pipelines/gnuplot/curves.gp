set lmargin at screen px(x_slants ? 84 : 76)
set rmargin at screen px(width - 16)
set tmargin at screen py(40)
set bmargin at screen py(278)
set label heading at screen px(2), py(15) font large textcolor rgb ink
set label x_label at graph 0.5, screen py(320) center textcolor rgb muted
set label y_label at screen px(10), graph 0.5 center rotate by 90 textcolor rgb muted
set key inside font face . ",12"
key_rows = (|titles| + 1) / 2
key_x(i) = px((i - 1) / key_rows * 244 + 72)
key_y(i) = py(height - 10 - (key_rows - 1 - (i - 1) % key_rows) * 19)

padding = x_log ? (x_last / (1.0 * x_first)) ** 0.03 : 0.03 * (x_last - x_first)
if (x_log) { set logscale x; set xrange [x_first / padding:x_last * padding] }
if (!x_log) { set xrange [x_first - padding:x_last + padding] }
if (x_slants) { set xtics right rotate by 45 font small }
set xtics scale 0
set format y (y_highest < 1000 ? "%.3g" : "%.0f")
set ytics offset 0.6, 0
if (y_log) {
	stride = ceil(log(y_highest / (1.0 * y_lowest) + 1) / log(2) / 9)
	set logscale y
	set ytics (y_lowest / 2.0)
	set yrange [y_lowest / 1.12:y_highest * 1.12]
	do for [i = floor(log(y_lowest) / log(2)):ceil(log(y_highest) / log(2)):stride] { set ytics add (2.0 ** i) }
	unset mytics
}
y_first = is_percent ? floor((y_lowest < 82 ? y_lowest : 82) / 20.5) * 20 : 0
if (!y_log) { set yrange [y_first:y_highest + (y_highest - y_first) * 0.05] }
if (joins_gaps) { set datafile missing NaN }

plot data using 1:(y_highest):xtic(2) notitle with lines linetype nodraw, \
	for [i = 1:|titles|] data using 1:(column(i + 2)) title titles[i] at key_x(i), key_y(i) \
	with linespoints linestyle (i == ideal ? guide : (i - 1) % 8 + 1) \
	pointsize (i == ideal ? 0.001 : dot) pointinterval run_count / 40 + 1
