# The theme of every prvtools plot.
data = stem . ".dat"
if (!exists("suffix")) { suffix = "." . image }
face = "Helvetica"
set encoding utf8
if (image eq "svg") {
	set terminal svg size width, height dynamic noenhanced font face . ",13" background "white" rounded
}
if (image eq "png") {
	set terminal pngcairo size 2 * width, 2 * height noenhanced font face . ",13" fontscale 1.5 \
		linewidth 2 dashlength 2 pointscale 2 background "white" rounded
}
if (image eq "pdf") {
	set terminal pdfcairo size width / 96.0, height / 96.0 noenhanced font face . ",13" fontscale 0.5 \
		linewidth 1 pointscale 0.75 background "white" rounded
}
set output stem . suffix
set datafile separator tab

ink = "#1c2430"
muted = "#5b6676"
faint = "#e3e7ec"
small = face . ",11"
large = face . ",15"
# gnuplot's svg terminal draws larger points than the others.
dot = image eq "svg" ? 0.65 : 1.0

# Line types 1 to 8: the colours of Okabe and Ito, which colour-blind readers can distinguish. For print, each has its own
# point, and line styles 1 to 8 add a dash pattern.
array colours[8] = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#1c2430", "#8a8f98"]
array points[8] = [7, 5, 9, 13, 11, 6, 4, 8]
array dashes[8] = ["", "-", ".", "-.", "_", "-..", "", "."]
do for [i = 1:8] {
	set linetype i linecolor rgb colours[i] linewidth 2 pointtype points[i] pointsize dot
	set style line i linecolor rgb colours[i] linewidth 2 pointtype points[i] pointsize dot
	if (dashes[i] ne "") { set style line i dashtype dashes[i] }
}
set linetype cycle 8
# The line style of an ideal, a limit or a reference.
guide = 20
set style line guide linecolor rgb "#8a8f98" linewidth 1.2 dashtype (6, 5)

set border 3 linecolor rgb "#8a8f98" linewidth 1
set tics nomirror out scale 0.5 textcolor rgb muted
set grid ytics linetype 1 linecolor rgb faint linewidth 1 dashtype solid
set title font large textcolor rgb ink
set xlabel textcolor rgb muted
set ylabel textcolor rgb muted
set key below Left reverse samplen 2.5 textcolor rgb ink
set style fill solid 1 border rgb "white"

# Screen coordinates of pixels from the left and from the top. Margins set with them are the same in every terminal.
px(x) = x / (1.0 * width)
py(y) = 1 - y / (1.0 * height)
