# A spoke for each of `count` counters. The radius is logarithmic from 10^low to 10^high, with 0 at the centre.
set title heading . "\n" . subject
unset border
unset tics
unset grid
set key below horizontal
set size ratio -1
set xrange [-1.95:1.95]
set yrange [-1.25:1.25]
low = low < 0 ? low : 0
angle(i) = 2 * pi * (i + 0.5) / count
x(i, r) = r * sin(angle(i))
y(i, r) = r * cos(angle(i))
radius(rate) = rate > 0 ? (log10(rate) - low) / (high - low) : 0
do for [power = low + 1:high] {
	set label sprintf("%g", 10.0 ** power) at 0, radius(10.0 ** power) center font small textcolor rgb muted front
}
# Where spokes point up or down, their names would touch, so those are moved outward.
name_y(i) = y(i, 1.04) + 0.14 * y(i, 1) ** 15
name(text, rate) = rate > 0 ? sprintf("%s  %.4g", text, rate) : text
shade(rate) = int("0x" . (rate > 0 ? ink : muted)[2:7])
plot data using (0):(0):(x($0, 1)):(y($0, 1)) with vectors nohead linecolor rgb faint linewidth 1 notitle, \
	data every ::0::high - low - 1 using (0):(0):(($0 + 1) / (high - low)) \
		with circles linecolor rgb faint linewidth 1 fill empty border notitle, \
	data using (x($0, radius($2))):(y($0, radius($2))) \
		with filledcurves closed linetype 1 linewidth 1.2 fill transparent solid 0.15 border notitle, \
	data using (x($0, radius($2))):($2 >= 1 ? y($0, radius($2)) : NaN) with points linetype 1 title "1 or more", \
	data using (x($0, radius($2))):($2 > 0 && $2 < 1 ? y($0, radius($2)) : NaN) with points linetype 2 title "below 1", \
	data using (x($0, 1.04)):(name_y($0)):(x($0, 1) >= 0 ? name(strcol(1), $2) : " "):(shade($2)) \
		with labels left font small textcolor rgb variable notitle, \
	data using (x($0, 1.04)):(name_y($0)):(x($0, 1) < 0 ? name(strcol(1), $2) : " "):(shade($2)) \
		with labels right font small textcolor rgb variable notitle
