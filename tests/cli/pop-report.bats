#!/usr/bin/env bats
# Expected values follow from the arithmetic at print_mpi_run in pop.bash, unless a test says otherwise.
load pop

require_gnuplot() {
	command -v gnuplot >/dev/null || skip "gnuplot is not installed"
}

generate_series() {
	local ranks
	for ranks in 2 4 8; do
		print_mpi_run "$ranks" "${1:-.}"
	done
}

list_sections() {
	grep -oP '(?<=<section id=")[a-z]+' "$1" | xargs
}

# print_section_text SECTION PAGE: its text on one line, with a space for each run of markup.
print_section_text() {
	sed -n "/<section id=\"$1\">/,/<\/section>/p" "$2" | tr '\n' ' ' | sed -E 's/<[^>]*>/ /g; s/ +/ /g'
}

# shellcheck disable=SC2016 # the backticks are the test
SPECIAL_TEXT='"q'\'' <script>x</script> `touch hit` $(touch hit) a_b^c @face %s \ ]]> &#x41;
two'

@test "a series gets the page, and each plot with its script and data" {
	require_gnuplot
	generate_series | pop-report -o out/deep 2>errors
	[[ ! -s errors ]]
	for name in efficiency_table speedup efficiency modelfactors modelfactors_comm modelfactors_scale; do
		[[ -s out/deep/$name.gp && -s out/deep/$name.dat ]]
		grep -q '</svg>' "out/deep/$name.svg"
	done
	[[ $(list_sections out/deep/report.html) == "findings efficiency scaling runs" ]]
	[[ $(grep -c '<img' out/deep/report.html) == 5 ]]
	[[ $(print_section_text efficiency out/deep/report.html) == *" 62.50% 62.50% 62.50% "* ]]
	grep -qP '^8\t"8"\t4\t4$' out/deep/speedup.dat
	run -1 grep -P '(src|href)="(?!data:|#)' out/deep/report.html
}

@test "a script draws its plot again by itself" {
	require_gnuplot
	generate_series | pop-report -o out
	mv out/modelfactors.svg first.svg
	(cd out && gnuplot modelfactors.gp)
	diff <(grep -E '<(text|use)' first.svg) <(grep -E '<(text|use)' out/modelfactors.svg)
	grep -q '<text>Load balance' out/modelfactors.svg
}

@test "--image draws PNG or PDF, and the page keeps its plots" {
	require_gnuplot
	for image in png pdf; do
		generate_series | pop-report -o "$image" --image "$image"
		head -c 4 "$image/speedup.$image" | grep -ai "$image"
		grep -q '</svg>' "$image/speedup.svg"
	done
}

@test "--limit ends the axis, and the ideal extends to it" {
	generate_series | pop-report -o out --limit 64
	grep -qx 'x_last = 64' out/speedup.gp
	grep -qP '^64\t"64"\tNaN\t32$' out/speedup.dat
}

@test "--limit below the largest run leaves the runs beyond it out of both axes" {
	generate_series | pop-report -o out --limit 4
	[[ $(grep -v '#' out/speedup.dat | xargs) == "4 4 2 2 2 2 1 1" ]]
	grep -qx 'y_highest = 2' out/speedup.gp
}

@test "long labels remain distinguishable" {
	for variant in A B; do
		print_mpi_run 2 ".path += \"$variant\"
			| .label = \"GCC 13.2 -O3 -march=native, variant $variant, with hugepages\""
	done | pop-report -o out
	[[ $(grep -ho '"…[AB], w' out/speedup.dat out/efficiency_table.dat | sort -u | wc -l) == 2 ]]
}

@test "the colours darken as the efficiency falls, so that they are legible in greyscale" {
	print_mpi_run 2 | pop-report -o out
	# The luma of ITU-R BT.601, for the key from 0 to 100.
	grep 'class="scale"' out/report.html | grep -oP '#\K[0-9a-f]{6}' | while read -r rgb; do
		echo $((299 * 16#${rgb:0:2} + 587 * 16#${rgb:2:2} + 114 * 16#${rgb:4:2}))
	done >luma
	[[ $(wc -l <luma) == 7 ]]
	sort -cnu luma
}

@test "without gnuplot all but the plots is written, with one warning" {
	print_planted_run rank >run.json
	pop-report -o out run.json
	before=$(list_sections out/report.html)
	GNUPLOT=no-such-gnuplot run -0 pop-report -o out run.json
	[[ ${#lines[@]} == 1 && $output == "pop-report: warning: no-such-gnuplot was not found"* ]]
	[[ $(list_sections out/report.html) == "$before" && $before == "findings efficiency time threads mpi regions runs" ]]
	[[ -s out/time_1.gp && ! -e out/time_1.svg ]]
	grep -q 'Plots are missing' out/report.html
	run -1 grep '<img' out/report.html
}

@test "a gnuplot that fails is an error that leaves the page and no part of a plot" {
	printf '#!/bin/sh\necho "simulated failure" >&2\nexit 1\n' >broken
	chmod +x broken
	generate_series >runs.json
	GNUPLOT=./broken run -1 pop-report -o out runs.json
	[[ $output == "pop-report: out: gnuplot failed: simulated failure" && -s out/report.html ]]
	[[ ! $(find out -name '*.svg') ]]
}

@test "findings and explanations are those of pop-metrics" {
	generate_series >runs.json
	pop-report -o out runs.json
	[[ $(print_section_text findings out/report.html) == *"$(print_metrics_json runs.json | jq -er '.findings[0].text')"* ]]
	for part in meaning formula causes next_step; do
		[[ $(print_section_text efficiency out/report.html) == *"$(print_metrics_json --explain load_balance | jq -er ".$part")"* ]]
	done
}

@test "failed runs and warnings are on the page, even if nothing else is" {
	{ generate_series '.warnings = ["sample warning"]' && print_failed_run 16; } >runs.json
	run -1 pop-report -o out runs.json
	[[ $(print_section_text findings out/report.html) == *"Failed run_16.prv: ends early"*"Warning "*"sample warning"* ]]
	print_failed_run 16 >failed.json
	run -1 pop-report -o out failed.json
	[[ $(list_sections out/report.html) == "findings runs" ]]
	[[ $(print_section_text findings out/report.html) == *"Failed run_16.prv: ends early"* ]]
}

@test "a run that was left out has not failed" {
	{ generate_series && print_failed_run 16 '.left_out = true' && print_failed_run 32; } | pop-report -o out --staging out
	grep -q '5 runs · 1 failed · 1 left out' out/report.html
	[[ $(print_section_text runs out/report.html) == *"run_16.prv Left out run_32.prv Failed"* ]]
}

@test "detail is left out where it has no rows, or where useful time is not known" {
	print_planted_run rank | jq -c '.raw_data |= del(.useful_tot, .useful_avg, .useful_max) | .mpi_routines[] = []' |
		pop-report -o out
	run -1 grep -E '<section id="(time|threads|mpi)"' out/report.html
}

@test "the panels start with the run of the findings" {
	for ranks in 4 8 2; do
		print_mpi_run "$ranks" '.mpi_routines = {name: ["MPI_Send"], count: [8], time: [1e6]}'
	done | pop-report -o out --order-traces not
	[[ $(print_section_text findings out/report.html) == *"For run_8.prv "* ]]
	[[ $(grep -oP 'value="\K\d+(?=" checked)' out/report.html) == 8 ]]
}

@test "figures are shown side by side" {
	pop-report -o out <<<'{"format": 1, "trace": "<a", "figures": {"x": {"value": 1, "unit": "s"}, "y": null}}
		{"format": 1, "trace": "b", "figures": {"z": {"value": 3}, "x": {"value": 2, "unit": "s"}}}'
	[[ $(print_section_text figures out/report.html) == *" Figure &#60;a b x 1 s 2 s y missing - z - 3 "* ]]
}

@test "plots in another format are kept while the runs are the same" {
	require_gnuplot
	generate_series | pop-report -o out --image pdf
	generate_series | pop-report -o out
	[[ -s out/speedup.pdf ]]
	generate_series '.raw_data.runtime *= 2' | pop-report -o out
	[[ -s out/speedup.svg && ! -e out/speedup.pdf ]]
}

@test "plots of an earlier report are removed, and the user's files are kept" {
	generate_series | pop-report -o out
	cp out/speedup.gp out/speedup_mine.gp
	print_mpi_run 2 | pop-report -o out
	[[ ! $(find out -name 'speedup.*') && -s out/speedup_mine.gp && -s out/efficiency_table.gp ]]
}

@test "an input is never overwritten, and bad input writes nothing" {
	print_mpi_run 2 >report.html
	run -1 pop-report -o . report.html
	[[ $output == *"is an input"* ]]
	cmp <(print_mpi_run 2) report.html
	run -1 pop-report -o out <<<'{"format": 1,'
	[[ ! -e out ]]
	run -2 pop-report report.html
}

@test "special characters in labels and names stay text in the page, the scripts and the plots" {
	require_gnuplot
	print_planted_run rank | jq -c --arg text "$SPECIAL_TEXT" '(1, 2) as $i | .label = "`touch hit`_\($i)^@" | .trace = $text | .path += "\($i)"
		| .warnings = [$text] | .nodes.name[] = $text | .mpi_routines.name[0] = $text | .regions[0].name = $text
		| .threads.id[0] = $text | if $i == 2 then .label = $text else . end' >runs.json
	pop-report -o "$SPECIAL_TEXT" --title "$SPECIAL_TEXT" runs.json 2>errors
	pop-report -o other runs.json
	pop-report --index -o . "$SPECIAL_TEXT" other 2>>errors
	[[ ! -s errors && ! $(find . -name hit) ]]
	for page in "$SPECIAL_TEXT/report.html" index.html; do
		[[ $(grep -o '<script' "$page" | wc -l) == 1 ]]
		grep -qF '&#34;q&#39; &#60;script&#62;x' "$page"
	done
	grep -qF 'href="./%22q'\'' %3Cscript%3Ex' index.html
	# shellcheck disable=SC2016
	grep -qF '`touch hit`_1^@</text>' other/efficiency_table.svg
	run -1 grep -E '<script>|]]>|&#x41' other/*.svg
}

@test "efficiency is shown by slice, and time outside the scope is blank" {
	# In the scope are the first quarter of a second, and 2.5 s to 4 s.
	print_mpi_run 2 '.scope = "tracing" | .slices = {begin: [0, 1e6, 2e6, 3e6], end: [1e6, 2e6, 3e6, 4e6],
		runtime: [25e4, 0, 5e5, 1e6], useful_avg: [1e5, 0, 45e4, 6e5], useful_max: [2e5, 0, 45e4, 8e5]}' |
		pop-report -o out
	text=$(print_section_text time out/report.html)
	[[ $text == *"Up to (s) 1.0 3.0 4.0 Time in the scope 250 ms 500 ms 1 s "* ]]
	[[ $text == *"Parallel efficiency 40.00% 90.00% 60.00% Load balance 50.00% 100.00% 75.00% "* ]]
	[[ $(grep -v '#' out/time_1.dat | sed -n 1~2p | xargs) == \
		"0 40.000 80.000 100 0.25 0.000 0.000 0 2.5 90.000 90.000 100 3 60.000 80.000 100" ]]
}

@test "MPI routines are per rank, longest first" {
	# The run takes 1000 s on 4 ranks.
	print_mpi_run 4 '.mpi_routines = {name: ["MPI_Send", "MPI_Wait"], count: [8, 12], time: [400e6, 1200e6],
		wait: [100e6, null], transfer: [300e6, null]}' | pop-report -o out
	[[ $(print_section_text mpi out/report.html) == *" MPI_Wait 12 300 s 30.00 75.0% n/a n/a MPI_Send 8 100 s 10.00 25.0% 25 s 75 s "* ]]
}

@test "100,000 threads make a small page in which one slow thread still shows" {
	print_mpi_run 100000 '.threads = {id: [range(100000) | "1.\(. + 1).1"],
		useful: [range(100000) | if . == 61234 then 20000 else 16000 end]}' | pop-report -o out
	(($(stat -c %s out/report.html) < 2000000))
	[[ $(print_section_text threads out/report.html) == *" 1.61235.1 rank 61234 20 ms 1.25 50.0% "* ]]
	[[ $(grep -cP '\t16\t16\.\d+\t20$' out/threads_1.dat) == 1 ]]
}

@test "the index names the main factor and its effect" {
	generate_series | pop-report -o study/before
	# With perfect balance on 8 ranks, 500 s become 400 s. On 4 ranks all times grow by half.
	{
		print_mpi_run 8 '.raw_data |= ((.runtime, .runtime_dim, .useful_max, .useful_dim) *= 0.8)'
		print_mpi_run 4 '.raw_data[] *= 1.5'
		print_mpi_run 16
	} | pop-report -o after --title tuned
	pop-report --index -o study --staging staging study/before/ after/report.html
	mv staging/* study
	grep -qF 'href="./before/report.html">before<' study/index.html
	grep -qF 'href="./../after/report.html">tuned<' study/index.html
	text=$(print_section_text comparison study/index.html)
	[[ $text == *" 8 500 s 400 s −20.0% Load balance , from 80.0% to 100.0% "* ]]
	[[ $text == *" +50.0% Computation , from 400 s to 600 s a thread "* ]]
	[[ $text == *" Load balance 80.00% 100.00% −100 s Communication efficiency 50.00% 50.00% none "* ]]
	[[ $text == *"Not compared"*"1 of the 3 runs of tuned"* ]]
}

@test "the index compares runs in ticks, and none of another unit or region" {
	generate_series '.time_unit = "ticks"' | pop-report -o before/out
	generate_series '.time_unit = "ticks" | .raw_data[] *= 2 | .warnings = ["sample warning"]' | pop-report -o after/out
	generate_series | pop-report -o seconds
	pop-report --index -o . before/out after/out
	text=$(print_section_text comparison index.html)
	[[ $text == *"From before/out to after/out "*" 8 5e+08 ticks 1e+09 ticks +100.0% Computation "* ]]
	[[ $(print_section_text series index.html) == *"after/out 1 warning "* && ! -e series_time.gp ]]
	pop-report --index -o . before/out seconds
	[[ $(print_section_text comparison index.html) == *"Not compared"*"3 of the 3 runs"* ]]

	print_planted_run rank >run.json
	pop-report -o whole run.json
	pop-report -o part --region "$(jq -r '.regions[0].name' run.json)" run.json
	pop-report --index -o . whole part
	[[ $(print_section_text comparison index.html) == *"Not compared"* && $(print_section_text series index.html) == *"region: "* ]]
}

@test "the index lists a series without a report, and fails" {
	generate_series | pop-report -o before
	run -1 pop-report --index -o . before after
	[[ $output == "pop-report: after: "* && $(print_section_text series index.html) == *"after No report"* ]]
}

@test "a study of no runs gives no report" {
	run -1 pop-report -o out <<<'{"format": 1, "runs": []}'
	[[ $output == *'no run has a result'* && ! -e out ]]
}

@test "a report needs neither TMPDIR nor an intact record of the previous report" {
	require_gnuplot
	generate_series >runs.json
	pop-report -o out runs.json
	truncate -s 300 out/.report.json
	TMPDIR=/absent pop-report -o out runs.json
	grep -q 'data:image/svg' out/report.html
	assert_json '.plots | length > 0' <out/.report.json
}

@test "a failed trace on standard input is named once" {
	run -1 pop-metrics <<<'{"format": 1, "trace": "-", "error": "standard input: is empty"}'
	[[ $output == *'standard input: is empty'* && $output != *'-: standard'* ]]
}
