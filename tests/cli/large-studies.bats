#!/usr/bin/env bats
# Studies that exceed the 2 MiB that stay in memory. The runs are synthetic, and expected values follow from the
# arithmetic at print_mpi_run in pop.bash, or from jq.
# shellcheck disable=SC2016,SC2154 # jq has its own variables; `run` sets $stderr

load pop

# print_many_runs COUNT [JQ]: runs on 8, 4 and 2 ranks in turn, of 8 kB each. Run $i takes $i seconds longer.
print_many_runs() {
	local ranks
	for ranks in 8 4 2; do
		print_mpi_run "$ranks"
	done | jq -sc --argjson count "$1" '[range(1000) + 1000.25] as $numbers | range($count) as $i | .[$i % 3] |
		.trace = "run_\($i).prv" | .path = "/runs/" + .trace | .raw_data.runtime += 1e6 * $i | .extra = $numbers |
		'"${2:-.}"
}

@test "a large study is merged without loss in every layout, from a file or a pipe" {
	local layout
	print_many_runs 300 >runs.json
	jq -sc '{format: 1, runs: sort_by(.trace_tasks)}' runs.json >expected.json
	for layout in '.[]' . '{format: 1, runs: .}' '{runs: map(del(.format)), format: 1}' '[{format: 1, runs: .}]'; do
		jq -sc "$layout" runs.json >input.json
		rawdata-merge input.json | assert_json '. == $expected[0]' --slurpfile expected expected.json
		jq . input.json | rawdata-merge | assert_json '. == $expected[0]' --slurpfile expected expected.json
	done
}

@test "a large study gives the same output without a usable scratch file" {
	print_many_runs 900 >runs.json
	rawdata-merge runs.json >expected.json
	TMPDIR=$PWD/absent rawdata-merge runs.json | cmp - expected.json
	(ulimit -f 3000 && exec rawdata-merge runs.json) | cmp - expected.json
}

@test "an error inside a study is reported with its line, also in an array that no metric needs" {
	local edit
	print_many_runs 3 | jq -s '{format: 1, runs: .}' >study.json
	for edit in 's/1500.25/1500.2.5/' 's/1500.25/1e999/' 's/1500.25,/1500.25/' 's/1500.25/"1500.25/'; do
		sed "2000,\$$edit" study.json >invalid.json
		run -1 --separate-stderr pop-metrics invalid.json
		line=$(cmp study.json invalid.json | awk '{ print $NF }') || [[ $line ]]
		[[ $edit != *,/1500.25/ ]] || line=$((line + 1)) # a missing comma shows at the next number
		[[ $stderr == "pop-metrics: invalid.json:$line: is not valid JSON"* ]]
	done
	run -1 --separate-stderr pop-metrics <(head -n 2000 study.json)
	[[ $stderr == *':1: the document that starts here is cut short'* ]]
}

@test "a run may have a key of its own named runs" {
	print_mpi_run 2 '{runs: [{a: 1}, 2, {b: [3, 4]}]} + .' >run.json
	rawdata-merge run.json | assert_json '.runs == $run' --slurpfile run run.json
}

@test "among many recordings at one path, a later result replaces only its own" {
	print_many_runs 600 '.path = "/runs/run.prv"' >runs.json
	# Every second one has an additional value, and so is compared on the values in common.
	jq -c '.label = "again" | if .raw_data.runtime % 2e6 == 0 then .size = 1 else . end' runs.json >again.json
	rawdata-merge --order-traces not runs.json <(tac again.json) | assert_json '.runs == $again' --slurpfile again again.json
}

@test "a run that replaces several takes the position of the first" {
	{
		print_mpi_run 2 '.path = "/a"'
		print_mpi_run 4 '.path = "/b"'
		print_failed_run 2 '.path = "/a"'
		print_mpi_run 8 '.path = "/c"'
		print_mpi_run 2 '.path = "/a" | .label = "second"'
		print_mpi_run 8 '.path = "/c" | .label = "third"'
	} | rawdata-merge --order-traces not | assert_json '[.runs[] | .label] == ["second", null, "third"]'
}

@test "every run of a large study has its metrics and its own warnings" {
	print_many_runs 600 '.warnings = ["warning " + .trace]' | print_metrics_json | assert_json '
		(.runs | length == 600) and all(.runs[]; (.trace | scan("[0-9]+") | tonumber) as $i | .processes as $p |
			.warnings[0] == "warning " + .trace and (.metrics.parallel_eff | is_close(100 * 1600 / (4000 + $p * $i))))'
}

@test "the diagnosis of the MPI phase is about the same run as that of the whole run" {
	# The median run by runtime has the longest phase, in which parallel efficiency is 800 / 1600.
	print_mpi_run 2 '. as $run | [3000, 1000], [4000, 1600], [5000, 1250] | . as [$total, $phase] | $run |
		.path += "\($total)" | .raw_data.runtime = 1e6 * $total |
		.mpi_phase = {begin: 0, end: (1e6 * $phase), threads: {}, raw_data: (.raw_data | .runtime = 1e6 * $phase)}' |
		print_metrics_json | assert_json '.findings[0].text | contains("parallel efficiency 50.0% (not 20.0%)")'
}

@test "the report of a large study shows the spread and the median run of each size" {
	{
		print_many_runs 603
		print_failed_run 2 'range(150) as $i | .trace = "failed_\($i).prv" | .path = "/runs/" + .trace'
	} >runs.json
	run -1 pop-report -o out runs.json
	sed 's/<[^>]*>/ /g' out/report.html | tr -s '\n ' ' ' >text
	grep -qF 'The study has 603 measured runs of 3 sizes' text
	# The 201 runs on 8 ranks compute for 200 s, in 500 to 1100 s.
	grep -qE ' 201 500 s 800 s [^%]* 18\.18% 25\.00% 40\.00% run_600\.prv' text
	grep -qF 'Failed 130 more' text
	grep -qF 'Of the 753 runs, 103 are listed' text
	assert_json '[.runs[].trace] == ["run_302.prv", "run_301.prv", "run_300.prv"]' <out/.report.json
}
