#!/usr/bin/env bats
# A study keeps its finished results when files are missing. The expected files are copies from before the fault.
# shellcheck disable=SC2154 # `run` sets $stderr

load plan

EXAMPLES=$BATS_TEST_DIRNAME/../../pipelines/examples

# save_results DIRECTORY: records the checksums of the rawdata, tables, pages, plots and verdicts.
save_results() {
	find "$1" -name .pop-plan -prune -o -type f ! -name Makefile ! -name '*.log' -print0 |
		xargs -0 sha256sum >"$BATS_TEST_TMPDIR/checksums"
	grep -q modelfactors.txt "$BATS_TEST_TMPDIR/checksums"
}

assert_results_unchanged() {
	sha256sum --quiet -c "$BATS_TEST_TMPDIR/checksums"
}

# write_study LINE...
write_study() {
	printf '%s\n' "$@" >study.yaml
}

@test "a missing input keeps every result and fails each make until it is back" {
	trace 2 runs/a && trace 4 runs/b
	pop-plan -o out/ runs/a.prv runs/b.prv
	make -s -C out
	save_results out
	mv runs unmounted
	for flags in -s -s -sB; do
		run -2 make "$flags" -C out
		[[ $output == *'runs/a.prv: No such file'*'runs/b.prv: No such file'* ]]
		assert_results_unchanged
	done
	run -2 make -s -C out redo-a
	run -0 make -s -C out status
	[[ ${lines[0]} == 'failed  a'*'result is kept' ]]
	mv unmounted runs
	assert_results_unchanged
	make -q -C out
}

@test "a pattern that matches fewer files or none keeps their results, however it is written" {
	export HOME=$PWD
	# shellcheck disable=SC2088 # the study expands the tilde
	for pattern in 'runs/*' './runs/[ab].prv' '{runs/a,runs/b}.prv' '~/runs/*.prv' "$PWD/r*/?.prv" 'link/*.prv'; do
		rm -rf out runs link
		trace 2 runs/a && trace 4 runs/b && ln -s runs link
		write_study "inputs: '$pattern'" 'no-report: true'
		modelfactors -q -o out study.yaml
		save_results out
		rm runs/a.*
		run -1 modelfactors -q -o out study.yaml
		[[ $output == *'/a.prv: No such file'* && $output != *b.prv* ]]
		assert_results_unchanged
		rm -r runs
		run -2 make -s -C out/modelfactors-work
		[[ $output == *'/a.prv: No such file'*'/b.prv: No such file'* ]]
		assert_results_unchanged
	done
}

@test "new inputs join a missing one, which leaves once it is excluded or its rawdata is removed" {
	three_traces
	study 'inputs: "*.prv"' 'no-report: true'
	make -s
	rm a.* b.* && trace 2 d
	run -2 make -s
	[[ $(merged '.trace, has("error")') == 'a.prv false b.prv false c.prv false d.prv false' ]]
	echo 'exclude: a' >>study.yaml
	rm rawdata/b.rawdata.json
	make -s
	[[ $(merged .trace) == 'c.prv d.prv' && -s rawdata/a.rawdata.json ]]
}

@test "a missing input is named beside the table too, and a compressed trace is not missing" {
	three_traces
	modelfactors -q --no-report '*.prv*'
	gzip a.prv
	modelfactors -q --no-report '*.prv*'
	rm b.prv
	run -1 modelfactors --no-report '*.prv*'
	[[ $output == *'b.prv: No such file'*'Global efficiency'* ]]
	[[ $(merged .trace modelfactors-work/merged.rawdata.json) == 'a.prv.gz b.prv c.prv' ]]
}

@test "a mistyped operand, pattern or directory changes no result" {
	three_traces
	echo 'load_balance: {min: 1}' >refs.yaml
	modelfactors -q -o out --check refs.yaml a.prv b.prv
	save_results out
	for operands in typo.prv 'a.prv typo.prv' 'a.prv typo/b.prv' 'a.prv typo*.prv' '--no-report -s weak typo.prv'; do
		read -ra words <<<"$operands"
		run -1 modelfactors -q -o out "${words[@]}"
		[[ $output == *typo* ]]
		assert_results_unchanged
	done
	modelfactors -q -o out --check refs.yaml a.prv b.prv
	assert_results_unchanged
}

@test "a missing input is not mixed with runs that are read with other options" {
	three_traces
	study 'inputs: "*.prv"'
	make -s
	cp modelfactors.txt report.html rawdata/b.rawdata.json ..
	mv b.prv ..
	echo 'slices: 7' >>study.yaml
	run -2 make -s
	[[ $output == *'not replaced while b.prv is missing'* ]]
	for file in modelfactors.txt report.html rawdata/b.rawdata.json; do
		cmp "$file" "../${file##*/}"
	done
	mv ../b.prv .
	make -s
	[[ $(merged '[.slices[] | arrays][0] | length') == '7 7 7' ]]
}

@test "a missing companion keeps the result until redo-NAME" {
	three_traces
	pop-plan -o out/ a.prv b.prv
	make -s -C out
	save_results out
	rm b.row
	run -2 make -s -C out
	[[ $output == *'b.row: No such file'*redo-b* ]]
	assert_results_unchanged
	make -s -C out redo-b
	make -q -C out
}

@test "databases, reports and rawdata keep their results, also behind an empty mount point" {
	mkdir runs
	cp -r "$EXAMPLES"/hpctoolkit/db-2 "$EXAMPLES"/reports/myapp*.out runs
	trace 2 a
	prv-rawdata a.prv >runs/a.json
	write_study 'series:' '  db: {inputs: runs/db-*}' '  ready: {inputs: runs/a.json}' \
		"  timers: {inputs: runs/*.out, rules: $EXAMPLES/reports/timers.yaml}"
	modelfactors -q -o out study.yaml
	save_results out
	rm runs/db-2/* runs/a.json runs/*.out
	run -1 modelfactors -q -o out study.yaml
	[[ $output == *db-2*'is kept'*a.json*'is kept'*myapp*'is kept'* ]]
	assert_results_unchanged
}

@test "an operand that has become an empty directory or a dangling link keeps its column" {
	cp -r "$EXAMPLES"/hpctoolkit/db-2 first && cp -r first second && cp -r first mounted && ln -s mounted third
	modelfactors -q --no-report -o out first second third
	save_results out
	rm -r second/* mounted
	run -1 modelfactors -q --no-report -o out first second third
	[[ $output == *second*'is kept'*third*'is kept'* ]]
	assert_results_unchanged
}

@test "a study without its list of inputs, as of version 0.1.0, keeps the result of a missing match" {
	three_traces
	study 'inputs: "*.prv"' 'no-report: true'
	make -s
	jq -c 'del(.members)' .pop-plan/manifest >../manifest
	mv ../manifest .pop-plan/manifest
	rm a.prv
	run -2 make -s
	[[ $output == *'a.prv: No such file'* && $(merged .trace_tasks) == '2 4 8' ]]
}

@test "missing roofs or references keep the rooflines and the verdicts" {
	mkdir roofs
	cp "$EXAMPLES"/roofline/synthetic_roofline.csv roofs
	echo 'load_balance: {min: 1}' >refs.yaml
	pop-plan -o out/ --roofs roofs --check refs.yaml "$EXAMPLES"/roofline/synthetic.prv.gz
	make -s -C out
	save_results out
	for file in roofs roofs/synthetic_roofline.csv refs.yaml; do
		mv "$file" ../moved
		run -2 make -s -C out
		[[ $output == *"/${file%/*}: "* ]]
		assert_results_unchanged
		mv ../moved "$file"
	done
	make -s -C out
}

@test "a missed reference fails every make until it is met" {
	three_traces
	echo 'load_balance: {min: 101}' >refs.yaml
	study 'inputs: "*.prv"' 'check: refs.yaml' 'no-report: true'
	for goal in modelfactors.txt all all submit redo-a check.json modelfactors.txt all; do
		run -2 make -s "$goal"
		[[ $output == *'expected at least 101%'* ]]
	done
	run -1 make -q
	echo 'load_balance: {min: 1}' >refs.yaml
	make -s check.json
	make -q
	make -q check.json
}

@test "a failed input fails the goals that depend on it, and no other" {
	three_traces
	echo '#Paraver' >b.prv
	study 'inputs: "*.prv"' 'settle: 0s'
	make -s rawdata/a.rawdata.json
	[[ -s rawdata/a.rawdata.json && ! -e rawdata/c.rawdata.json ]]
	for goal in rawdata/b.rawdata.json modelfactors.txt report.html; do
		run -2 make -s -j2 "$goal"
		[[ $output == *b.prv* ]]
	done
	[[ -s modelfactors.txt && -s report.html ]]
	run -2 make -s mistyped.txt
}

@test "a match of no known kind is named, and a trace in an unreadable format fails" {
	trace 2 run_2
	echo 'Segmentation fault' >run_4.out
	touch run_2
	run -0 --separate-stderr modelfactors --no-report -o specific 'run_*'
	[[ -s specific/modelfactors-work/rawdata/run_2.rawdata.json ]]
	rm run_2
	[[ $output == *'run_4.out: is no known kind'* && $stderr == *'run_4.out: is no known kind'* ]]
	run -0 --separate-stderr modelfactors --no-report -o all '*'
	[[ $(grep 'skipped, since' <<<"$stderr") == *': run_4.out and specific' ]]
	echo BZh >run_8.prv.bz2
	run -1 modelfactors -q --no-report --settle 0s -o all '*'
	[[ $output == *run_8.prv.bz2* ]]
}

@test "a copied or moved project reads its own files" {
	trace 8 shared
	for operands in study.yaml 'runs/a.prv runs/b.prv' 'runs/*.prv' "$PWD/before/runs/*.prv"; do
		rm -rf before 'a[f]ter'
		trace 2 before/runs/a && trace 4 before/runs/b
		echo 'inputs: runs/*.prv' >before/study.yaml
		echo 'load_balance: {min: 1}' >before/refs.yaml
		read -ra words <<<"$operands"
		(cd before && pop-plan --no-report --check refs.yaml -o out/ "${words[@]}")
		make -s -C before/out
		cp -a before 'a[f]ter'
		trace 8 'a[f]ter/runs/b'
		make -s -C 'a[f]ter/out'
		[[ $(merged .trace_tasks 'a[f]ter/out/merged.rawdata.json') == '2 8' ]]
		make -q -C before/out
		echo 'load_balance: {min: 101}' >'a[f]ter/refs.yaml'
		run -2 make -s -C 'a[f]ter/out'
	done
}

@test "a project that was planned from outside keeps the inputs that lie outside it" {
	trace 2 before/a && trace 4 shared/b
	pop-plan --no-report -o before/out/ 'before/*.prv' shared/b.prv
	make -s -C before/out
	mkdir archive && cp -a before archive/after
	trace 8 archive/after/a
	make -s -C archive/after/out
	[[ $(merged .trace_tasks archive/after/out/merged.rawdata.json) == '8 4' ]]
}

@test "a project that is moved while its inputs are missing finds them where they return" {
	for operand in 'runs/*.prv' runs/a.prv; do
		rm -rf before after
		trace 2 before/runs/a
		(cd before && pop-plan --no-report -o out/ "$operand")
		make -s -C before/out
		mv before/runs archived && mv before after
		run -2 make -s -C after/out
		[[ $output == *'runs/a.prv: No such file'*'the earlier result is kept'* ]]
		mv archived after/runs
		make -s -C after/out
		[[ $(merged .path after/out/merged.rawdata.json) == "$(realpath after/runs/a.prv)" ]]
	done
	mv after/out out && mv after unmounted
	run -2 make -s -C out
	mv unmounted after
	make -s -C out
}

@test "a copy never reads the original of an input that it lacks, and moved results read the original inputs" {
	trace 2 before/a && trace 4 before/b
	(cd before && pop-plan --no-report -o out/ '*.prv')
	make -s -C before/out
	cp -a before after
	rm after/b.prv
	run -2 make -s -C after/out
	[[ $output == *'b.prv: No such file'* ]]
	cmp {before,after}/out/modelfactors.txt
	mkdir -p other/disk && mv before/out other/disk
	make -s -C other/disk/out
	make -q -C other/disk/out
}
