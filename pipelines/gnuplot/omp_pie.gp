# A pie of `count` slices, clockwise from the top, and its legend.
set title heading . "\n" . subject
unset border
unset tics
unset grid
unset key
set size ratio -1
set xrange [-1.1:3.7]
set yrange [-1.1:1.1]
# After the eight colours of the theme, they repeat at half opacity.
colour(i) = int("0x" . colours[int(i) % 8 + 1][2:7]) + (int(i) % 16 >= 8 ? 0x80 << 24 : 0)
step = count > 13 ? 2.1 / count : 0.16
line(i) = ((count - 1) / 2.0 - i) * step
# gnuplot draws a 360-degree arc as empty, so each slice is drawn in two halves. Very thin slices are skipped.
centre(from, to) = to - from > 0.0005 ? 0 : NaN
angle(from, to, halves) = 450 - 360 * (from + (to - from) * halves / 2.0)
if (count == 0) {
	set label "No time" at 1.3, 0 center textcolor rgb muted
	plot NaN
} else {
	plot for [half = 0:1] data \
			using (centre($3, $4)):(0):(1):(angle($3, $4, half + 1)):(angle($3, $4, half)):(colour($0)) \
			with circles linewidth 0.8 linecolor rgb variable fill solid 1 border, \
		data using (1.35):(line($0)):(0.05):(0.05):(colour($0)) \
			with boxxyerror fillcolor rgb variable fill solid 1 noborder, \
		data using (1.47):(line($0)):(sprintf("%s - %.2f%%", strcol(1), $2)) with labels left textcolor rgb ink
}
