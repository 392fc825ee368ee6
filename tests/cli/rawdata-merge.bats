#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154 # jq has its own variables; `run` sets $stderr

load pop

# assert_refused FILE MESSAGE: rawdata-merge fails on FILE with one error line that contains MESSAGE, and no output.
assert_refused() {
	run -1 --separate-stderr rawdata-merge "$1"
	[[ -z $output && $stderr == "rawdata-merge: $1"*"$2"* && $stderr != *$'\n'* ]]
}

@test "runs are ordered by processes, tasks and threads, and ties keep their order" {
	{
		print_mpi_run 8
		print_mpi_run 4 '.path = "/c" | .trace = "c"'
		print_mpi_run 4 '.path = "/b" | .trace = "b"'
		print_mpi_run 4 '.path = "/d" | .trace = "d" | .trace_tasks = 2 | .trace_threads = 2'
	} >runs.json
	rawdata-merge runs.json | assert_json '.format == 1 and [.runs[].trace] == ["d", "c", "b", "run_8.prv"]'
	rawdata-merge -ord not runs.json | assert_json '[.runs[].trace] == ["run_8.prv", "c", "b", "d"]'
}

@test "threads that never ran do not count in the order" {
	{ print_mpi_run 8; print_mpi_run 4 '.trace_process_count = 80 | .raw_data.count_unused_threads = 76'; } |
		rawdata-merge | assert_json '[.runs[].trace_tasks] == [4, 8]'
}

@test "any concatenation of runs and studies is read, pretty-printed, with CRLF or a byte order mark" {
	{
		printf '\xef\xbb\xbf'
		print_mpi_run 1 | jq . | sed 's/$/\r/'
		print_mpi_run 2 | tr -d '\n'
		{ print_mpi_run 4; print_mpi_run 8; } | rawdata-merge
		print_mpi_run 16 | jq -s .
	} | rawdata-merge | assert_json '[.runs[].trace_tasks] == [1, 2, 4, 8, 16]'
}

@test "a later result of the same recording replaces one with the same path and scope only" {
	{
		print_failed_run 2
		print_mpi_run 2 '.scope = "mpi"'
		print_mpi_run 2 '.path = "/elsewhere/run_2.prv"'
		print_mpi_run 2 '.trace = "renamed"'
	} | rawdata-merge | assert_json '[.runs[] | .trace + " " + .scope] == ["renamed all", "run_2.prv mpi", "run_2.prv all"]'
}

@test "runs that differ in size, runtime, useful time or a figure are all kept at one path" {
	local change
	for change in '.trace_process_count = 4' '.raw_data.runtime += 0.001' '.raw_data.useful_tot += 1' '.size = 2' \
		'.duration = 2' '.figures.step.value = 2'; do
		print_mpi_run 2 '.size = 1 | .duration = 1 | .figures.step = {value: 1, unit: "s"} | ., ('"$change"')' >runs.json
		rawdata-merge runs.json runs.json | assert_json '.runs | length == 2'
		rawdata-merge --update runs.json | assert_json '.runs == [$runs[1]]' --slurpfile runs runs.json
	done
}

@test "traces recorded in turn at one path are all kept, by every command that reads runs" {
	local rank_count
	for rank_count in 2 4 8; do
		cp -f "$BATS_TEST_DIRNAME/../../pipelines/examples/halo/halo_$rank_count.prv.gz" app.prv.gz
		prv-rawdata -o "run$rank_count.json" app.prv.gz
	done
	prv-rawdata --slices 7 -o again.json app.prv.gz
	rawdata-merge run[248].json again.json | assert_json '[.runs[].trace_tasks] == [2, 4, 8] and .runs[2] == $again[0]' \
		--slurpfile again again.json
	print_metrics_json run[248].json | assert_json '.runs | length == 3'
	rawdata-check --history history.log run[248].json
	[[ $(wc -l <history.log) == 3 ]]
	rawdata-merge --update run[842].json | assert_json '[.runs[].trace_tasks] == [8]'
}

@test "a report is the same recording whichever of its figures are selected" {
	local run='{format: 1, trace: "job.out", path: "/runs/job.out"}'
	jq -nc "$run"' | .figures.a.value = 1 | ., (.figures.b.value = 2)' | rawdata-merge |
		assert_json '[.runs[].figures | keys] == [["a", "b"]]'
	jq -nc "$run"' | (.figures.a.value = 1), (.figures.b.value = 1)' | rawdata-merge | assert_json '.runs | length == 2'
}

@test "a failure replaces no result, and is replaced by the next run at its path" {
	{ print_mpi_run 4; print_failed_run 2 '.path = "/runs/run_4.prv"'; } >runs.json
	run -1 rawdata-merge -o study.json runs.json
	assert_json '[.runs[].error] == ["ends early", null]' <study.json
	expect_status 1 rawdata-merge study.json | cmp - study.json
	print_mpi_run 4 | rawdata-merge study.json - | assert_json '[.runs[] | .trace_tasks, .error] == [4, null]'
	print_mpi_run 8 '.path = "/runs/run_4.prv"' | rawdata-merge study.json - | assert_json '[.runs[].trace_tasks] == [4, 8]'
	expect_status 1 rawdata-merge --update runs.json | assert_json '[.runs[].error] == ["ends early"]'
}

@test "runs without a path are merged only if name and runtime agree" {
	{ print_mpi_run 2 'del(.path)'; print_mpi_run 2 'del(.path) | .raw_data.runtime += 1'; print_mpi_run 2 'del(.path)'; } |
		rawdata-merge | assert_json '.runs | length == 2'
}

@test "unknown keys and exact counts are preserved, and merging again changes nothing" {
	echo '{"format": 1, "site": "x", "runs": [{"format": 1, "trace": "a", "trace_process_count": 1, "new": [{"k": 1.001}],
		"raw_data": {"useful_ins": 9007199254740993, "later": "word"}}]}' >study.json
	rawdata-merge -o once.json study.json
	assert_json '.site == "x" and .runs[0].new == [{k: 1.001}] and .runs[0].raw_data.later == "word"' <once.json
	grep -q 9007199254740993 once.json
	rawdata-merge once.json | cmp - once.json
}

@test "a count past 2^63 may be written as an integer" {
	print_mpi_run 2 '.raw_data.useful_ins = "N"' | sed 's/"N"/20000000000000000000/' | rawdata-merge |
		assert_json '.runs[0].raw_data.useful_ins == 2e19'
}

@test "a failure that names no scope is replaced by a result of any scope" {
	{ print_failed_run 2 'del(.scope)'; print_mpi_run 2 '.scope = "mpi"'; print_mpi_run 2; } | rawdata-merge |
		assert_json '.runs | map([.scope, .error]) == [["mpi", null], ["all", null]]'
	{ print_failed_run 2; print_mpi_run 2 '.scope = "mpi"'; } >runs.json
	run -1 rawdata-merge runs.json
}

@test "a failed run is passed on and named, and the exit status is 1" {
	{ print_mpi_run 2; print_failed_run 4; } >runs.json
	run -1 --separate-stderr rawdata-merge -o study.json runs.json
	[[ $stderr == 'rawdata-merge: 1 of 2 runs failed: run_4.prv' ]]
	assert_json '.runs[1].error == "ends early"' <study.json
}

@test "BasicAnalysis's merged files give the same study as its per-trace files" {
	for version in v0.5 v2026; do
		rawdata-merge "data/basicanalysis/$version"-[ab].rawdata.json | jq -S 'del(.runs[].execution_mapping)' >parts
		rawdata-merge "data/basicanalysis/$version-merged_rawdata.json" | jq -S . | cmp - parts
		assert_json '[.runs[] | .trace_process_count, .mpi_proc_count] == [2, 2, 4, 4]' <parts
	done
}

@test "BasicAnalysis's markers and the zeros that mean unknown become null" {
	rawdata-merge data/basicanalysis/v0.5-a.rawdata.json | assert_json '.runs[0].raw_data |
		[.useful_ins, .frequency, .runtime_dim, .useful_not_0_tot, .useful_host, .burst_useful_tot, .io_tot] ==
		[null, null, null, null, null, null, 0]'
}

@test "an imported frequency is computed again from the counters" {
	jq '.raw_data.frequency = 1' data/basicanalysis/v2026-b.rawdata.json | rawdata-merge |
		assert_json '.runs[0].raw_data.frequency == 3360000000 / 1680000'
}

@test "the error for a file that is not rawdata names its format" {
	echo '#Paraver (01/01/2027 at 10:00):10_ns:0:1:1(1:0)' >a.prv
	assert_refused a.prv 'is a Paraver trace, not rawdata; run prv-rawdata'
	gzip a.prv
	assert_refused a.prv.gz 'is a Paraver trace'
	print_mpi_run 2 'del(.raw_data)' >scan.json
	assert_refused scan.json 'through prv-rawdata'
	print_mpi_run 2 | print_metrics_json >metrics.json
	assert_refused metrics.json 'holds the metrics'
	echo '{"name": "x"}' >other.json
	assert_refused other.json ':1: is neither rawdata'
	echo 'a;b' >table.csv
	assert_refused table.csv ':1: is not rawdata'
	: >empty.json
	assert_refused empty.json 'is empty'
	assert_refused absent.json 'No such file'
	assert_refused . 'Is a directory'
}

@test "endless invalid input and deep nesting are refused immediately" {
	assert_refused /dev/zero ':1: is not rawdata'
	assert_refused <(echo; yes) ':2: is not rawdata'
	printf '%*s' 3000 '' | tr ' ' '[' >deep.json
	assert_refused deep.json ':1: is nested deeper than 2048 levels'
}

@test "an error is reported with its file and line" {
	{ print_mpi_run 1; print_mpi_run 2; printf '{\n"format": 1,\n"runtime": NaN}'; } >nan.json
	assert_refused nan.json ':5: is not valid JSON'
	{ print_mpi_run 1; print_mpi_run 2 | head -c 100; } >truncated.json
	assert_refused truncated.json ':2: the document that starts here is cut short'
	{ print_mpi_run 1; echo; print_mpi_run 2 '.format = 2'; } >newer.json
	assert_refused newer.json ':3: has format 2'
	echo '{"format": 2, "runs": []}' >newer.json
	assert_refused newer.json ':1: has format 2'
	print_mpi_run 2 '.raw_data.runtime = "12,5"' >text.json
	assert_refused text.json ':1: run_2.prv: "runtime" must be a number'
	print_mpi_run 2 '.raw_data.runtime = -1 | {format: 1, runs: [.]}' >negative.json
	assert_refused negative.json ':1: run 1: run_2.prv: "runtime" is -1'
	print_mpi_run 2 '.trace_tasks = 1.5' >half.json
	assert_refused half.json '"trace_tasks" must be an integer'
	jq '.trace_list += ["c.prv"]' data/basicanalysis/v0.5-merged_rawdata.json >merged.json
	assert_refused merged.json 'entry 3 of "trace_list"'
}

@test "bad input leaves the output unchanged, and an input is never overwritten" {
	print_mpi_run 2 | tee kept.json >run.json
	echo '{' >bad.json
	run -1 rawdata-merge -o run.json kept.json bad.json
	run -1 rawdata-merge -o run.json run.json
	[[ $output == *'is an input'* ]]
	cmp run.json kept.json
}
