set lmargin at screen px(64)
set rmargin at screen px(width - 20)
set tmargin at screen py(40)
set bmargin at screen py(height - 48)
set label heading at screen px(2), py(15) font large textcolor rgb ink
set label x_label at graph 0.5, screen py(height - 10) center textcolor rgb muted
set label "Useful time (" . unit . ")" at screen px(10), graph 0.5 center rotate by 90 textcolor rgb muted
set key inside samplen 1.5 font face . ",12"
padding = bars < 8 ? (8 - bars) / 2.0 : 0
set xrange [0.3 - padding:bars + 0.7 + padding]
set yrange [0:highest * 1.04]
set xtics scale 0
set style fill solid 1 noborder

# A bar of several threads is dark up to their minimum, and light up to their maximum.
plot for [i = 1:binned] data using 1:5:(0.8) with boxes fillcolor rgb "#b9dcf0" \
		title "Max" at px(width - 455), py(15), \
	data using 1:3:(0.8) with boxes fillcolor rgb "#4f9fd0" \
		title (binned ? "Min" : "Useful") at px(width - (binned ? 375 : 290)), py(15), \
	for [i = 1:binned] data using 1:4 with points linecolor rgb ink pointtype 7 pointsize dot / 2.5 \
		title "Mean" at px(width - 290), py(15), \
	data every label_step using 1:(0):xtic(2) notitle with lines linetype nodraw, \
	mean with lines linecolor rgb colours[2] linewidth 2 title "Mean of all" at px(width - 195), py(15), \
	runtime with lines linestyle guide title "Runtime" at px(width - 75), py(15)
