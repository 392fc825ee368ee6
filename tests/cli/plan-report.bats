#!/usr/bin/env bats
# The report as a stage of the Makefile and of modelfactors.
load plan

@test "modelfactors writes the report with its options, and --no-report leaves it out" {
	three_traces
	run -0 modelfactors -o with --scaling weak --image pdf --limit 64 ./*.prv
	[[ $output == *'the report is with/report.html'* && ! -e with/index.html ]]
	grep -q 'weak scaling' with/report.html
	grep -qx 'x_last = 64' with/speedup.gp
	grep -qF 'image = "pdf"' with/speedup.gp
	modelfactors -q -o without --no-report ./*.prv
	[[ -s without/modelfactors.txt && ! $(find without -name '*.html' -o -name '*.gp') ]]
}

@test "a failed trace is in the report, which is not made again for that" {
	three_traces && broken b
	study 'inputs: "*.prv"'
	run -2 make -s
	grep -q 'Failed.*b\.prv' report.html
	MAKE_STATUS=2 expect_jobs b
}

@test "several series get an index, and clean removes it all" {
	three_traces
	study 'series:' '  before: {inputs: [a.prv, b.prv]}' '  "after #1": {inputs: [b.prv, c.prv], scaling: weak}'
	make -s
	grep -q '<h3>From before to after #1</h3>' index.html
	[[ $(grep -oP '(?<=href="\./)[^"]+' index.html | sed 's/%20/ /; s/%23/#/' | xargs -d '\n' ls | wc -l) == 2 ]]
	expect_jobs ''
	make -s clean
	[[ ! $(find . -name '*.html' -o -name '*.gp' -o -name '*.svg' -o -name .report.json) ]]
}

@test "without gnuplot one line says so, and the images come once it is there" {
	command -v gnuplot >/dev/null || skip "gnuplot is not installed"
	three_traces
	GNUPLOT=no-such-gnuplot run -0 modelfactors ./*.prv
	[[ $(grep -c gnuplot <<<"$output") == 1 && -s report.html && -s speedup.gp && ! -e speedup.svg ]]
	modelfactors -q ./*.prv
	[[ -s speedup.svg ]]
}

@test "a gnuplot that fails is a failure, and is tried again" {
	three_traces
	study 'inputs: "*.prv"'
	GNUPLOT=false run -2 make -s
	[[ $output == *'report.html: '*'gnuplot failed'* && -s report.html ]]
	expect_jobs report.html
}

@test "a roofline is finished without gnuplot, and under cron is drawn by the gnuplot of the plan" {
	cp "$BATS_TEST_DIRNAME"/../../pipelines/examples/roofline/* .
	GNUPLOT=no-such-gnuplot modelfactors -q -o without study.yaml
	[[ -s without/report.html ]]
	GNUPLOT=no-such-gnuplot make -q -C without/modelfactors-work
	ln -s "$(command -v gnuplot)" 'my plotter' || skip "gnuplot is not installed"
	GNUPLOT='./my plotter' pop-plan -o cron/ study.yaml
	env -i PATH=/nonexistent "$(command -v make)" -s -C cron
	[[ -s cron/roofline/synthetic/roofline.svg && -s cron/efficiency_table.svg ]]
}

@test "verdicts, a report or an index that are no longer asked for do not stay beside a new table" {
	three_traces
	echo 'load_balance: {min: 1}' >refs.yaml
	study 'series: {one: {inputs: "*.prv", check: refs.yaml}, two: {inputs: a.prv}}'
	make -s
	grep -q '<section id="check' one/report.html
	study 'series: {one: {inputs: "*.prv"}}'
	make -s
	run -1 grep -q '<section id="check' one/report.html
	[[ ! -e one/check.json && ! -e index.html ]]
	study 'series: {one: {inputs: a.prv, no-report: true}}'
	make -s
	[[ -s one/modelfactors.txt && ! $(find one -name '*.html' -o -name '*.gp') ]]
}

@test "the index goes when one series is left, although nothing else changes" {
	three_traces
	study 'series: {one: {inputs: a.prv}, two: {inputs: b.prv}}'
	make -s
	echo 'series: {one: {inputs: a.prv}}' >study.yaml
	make -s
	[[ ! -e index.html && -s two/modelfactors.txt ]]
	make -q
}

@test "a series whose inputs all failed stays in the index, with the cause" {
	three_traces && broken d
	study 'series: {good: {inputs: a.prv}, "never #1": {inputs: d.prv}, later: {inputs: c.prv}}'
	run -2 make -s
	grep -q 'No report.*never #1: no input has a result' index.html
	broken a && broken c
	run -2 make -s
	grep -q 'good/report.html.*Outdated.*good: no input has a result' index.html
	[[ $(grep -c 'no input has a result' index.html) == 3 ]]
	three_traces && trace 2 d
	make -s
	run -1 grep 'Outdated\|No report' index.html
}

@test "no page has an absolute or home path, however the files are named" {
	export HOME="$PWD/secret & user"
	mkdir "$HOME" project
	cp "$BATS_TEST_DIRNAME"/../../pipelines/examples/roofline/synthetic* "$HOME"
	trace 2 "${HOME##*/}/first/run" && trace 4 'secret disk/second/run' && broken "$HOME/truncated"
	echo 'load_balance: {min: 1}' >"$HOME/refs.yaml"
	printf '%s\n' 'roofs: ~/synthetic_roofline.csv' 'check: {references: ~/refs.yaml, history: ~/history}' 'series:' \
		"  one: {inputs: ['~/*/run.prv', '$PWD/secret disk/second/run.prv', ~/truncated.prv, ~/absent.prv]}" \
		"  two: {inputs: ['../secret & user/synthetic.prv.gz', '$PWD/secret disk/*.none']}" \
		'  three: {inputs: ~/absent.prv}' >project/study.yaml
	run -1 modelfactors -q -o out project/study.yaml
	run -1 grep -o ".\{0,40\}\(secret\|$BATS_TEST_TMPDIR\).\{0,40\}" out/index.html out/{one,two}/report.html
	grep -q '>first/run.prv<' out/one/report.html
	grep -q '>second/run.prv<' out/one/report.html
}
