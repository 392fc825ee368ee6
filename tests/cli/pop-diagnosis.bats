#!/usr/bin/env bats
# The findings, and --explain. Expected values are arithmetic on the synthetic traces of planted.awk and on print_mpi_run.
# shellcheck disable=SC2016,SC2154 # jq has its own variables; `run` sets $stderr

load pop

# print_findings FAULT [SIZE]
print_findings() {
	print_planted_run "$@" | print_metrics_json | jq .findings
}

@test "a healthy run gets one line" {
	print_findings none | assert_json 'map(.kind) == ["healthy"]'
	print_planted_run none | pop-metrics | tail -n 2 | diff - <(
		printf '\nHealthy: Parallel efficiency is 99%%, and no factor costs over 10%% of the time.\n'
	)
}

@test "a slow rank is named, with its node and its extra work" {
	# 7 ranks compute for 200 ms and one for 400 ms, so the mean is 225 ms; the run takes 402 ms.
	print_findings rank | assert_json 'length == 1 and (.[0] | has_values({value: 56.25, lost: (402e3 * 0.4375)}) and
		.metric == "load_balance" and .threads == ["1.6.1"] and .node == "node02" and .text ==
		"Load balance (56%) costs 176 ms of 402 ms. Rank 5, on node02, computes 1.8 times the mean, " +
		"with 1.8 times the instructions. A fix gains at most 1.78x.")'
}

@test "a slow node is distinguished from extra work" {
	print_findings node 16 | assert_json 'length == 1 and .[0].node == "node02" and
		(.[0].text | contains("Ranks 4-7, all on node02, compute 1.6 times the mean") and contains("cause is speed"))'
}

@test "a slow node is distinguished from extra work also where it has most ranks" {
	print_mpi_run 3 '.threads = {id: ["1.1.1", "1.2.1", "1.3.1"], useful: [5, 5, 2], useful_ins: [7, 7, 7]}' | print_metrics_json |
		assert_json 'any(.findings[].text; contains("Rank 2 computes only 0.50 times the mean") and
			contains("cause is speed"))'
}

@test "where most ranks are busy, the idle one is named" {
	print_findings idle 4 | assert_json 'length == 1 and (.[0].text | contains("Rank 0 computes only 0.25 times the mean"))'
}

@test "a serial chain is Serialization" {
	print_findings chain 4 | assert_json 'map(.metric) == ["serial_eff"] and .[0].value == 25'
}

@test "Serialization names a routine also if the waiting is spread" {
	local names='name: ["MPI_Bcast", "MPI_Scan", "MPI_Gather", "MPI_Reduce", "MPI_Barrier"]'
	print_mpi_run 2 ".mpi_routines = {$names, wait: [19e7, 24e7, 19e7, 19e7, 19e7]}" | print_metrics_json |
		assert_json '.findings[] | select(.metric == "serial_eff").text |
			contains("many routines, led by MPI_Scan with 24%")'
}

@test "the losses of threads are not attributed to MPI" {
	print_mpi_run 2 '.trace_mode += "+OpenMP" | .mpi_routines = {name: ["MPI_Recv"], wait: [1e9]}' | print_metrics_json -m simple |
		assert_json '.findings[] | select(.metric == "serial_eff") |
			(has("routine") | not) and (.text | contains("within the ranks"))'
	print_mpi_run 2 '.trace_mode = "Detailed+Pthreads"' | print_metrics_json |
		assert_json '.findings[0].text | contains("even the busiest thread")'
}

@test "large transfers are Transfer, in their routine" {
	print_findings transfer | assert_json 'map([.metric, .value, .routine]) == [["transfer_eff", 50, "MPI_Allreduce"]]'
}

@test "a serial OpenMP section is not reported as poor load balance" {
	print_findings serial 4 | assert_json 'map([.metric, .value]) == [["omp_talp_serial_eff", 62.5]] and
		(.[0].text | contains("computes alone for 200 ms"))'
	print_findings hybrid 4 | assert_json 'map([.metric, .cause]) == [["omp_parallel_eff", "omp_talp_serial_eff"]]'
}

@test "workers that idle while their master is in MPI are not reported as serial code" {
	print_findings funnel 4 | assert_json 'map(.metric) == ["mpi_transfer_eff"]'
}

@test "a bad phase is found in the slices, and by its region" {
	# "refine" lasts from 70.7 ms to 321.2 ms, and in its first 10 ms all ranks compute. A slice is 4 ms.
	print_findings phase | assert_json '(map(.kind) | sort) == ["factor", "phase", "region"] and
		(.[] | select(.kind == "region") | .region == "refine" and .metric == "load_balance" and .value == 30) and
		(.[] | select(.kind == "phase") | (.begin - 80.7e3 | fabs) < 4e3 and (.end - 321.2e3 | fabs) < 4e3)'
}

@test "the factor that falls fastest is named beside the one that loses most" {
	{ print_mpi_run 2 '.raw_data |= (.useful_max = .useful_avg | .useful_dim = .useful_avg | .runtime_dim = 1.25 * .useful_avg |
		.runtime = 2 * .useful_avg)'; print_mpi_run 8; } | print_metrics_json | assert_json '.findings |
		.[0].metric == "transfer_eff" and map(select(.falls_fastest).metric) == ["load_balance"] and
		any(.text | contains("falls fastest, from 100% on 2 ranks"))'
}

@test "start-up comes first, and its losses are not attributed to a factor" {
	local phase='.mpi_phase.raw_data = {runtime: (1600e6 / $p), useful_tot: 1600e6, useful_avg: (1600e6 / $p),
		useful_max: (1600e6 / $p)}'
	{ print_mpi_run 2 "$phase"; print_mpi_run 8 "$phase"; } | print_metrics_json | assert_json '.findings | map(.kind) == ["start_up"] and
		(.[0].text | contains("300 s of 500 s") and
			contains("parallel efficiency 100.0% (not 40.0%), load balance 100.0% (not 80.0%)") and
			contains("scalability 100.0% and speedup 4.00;"))'
}

# Within the phase 8 ranks compute for 200 s on average and 250 s at most, and it lasts 250 s.
IMBALANCED_PHASE='.mpi_phase.raw_data = {runtime: 250e6, useful_tot: 1600e6, useful_avg: 200e6, useful_max: 250e6}'

@test "the findings after start-up have the values of the MPI phase, whatever the whole run has" {
	for whole in '{runtime: 2000e6, useful_avg: 1950e6, useful_max: 2000e6}' '{runtime: 400e6, useful_max: 250e6}'; do
		print_mpi_run 8 "$IMBALANCED_PHASE | .raw_data += $whole | .raw_data.useful_dim = null" |
			print_metrics_json | assert_json '.findings | map(.kind) == ["start_up", "mpi_phase"] and .[1].text ==
			"Load balance from MPI_Init to MPI_Finalize (80%) costs 50 s of 250 s. A fix gains at most 1.25x there."'
	done
}

@test "a series that start-up distorts has both tables in text, Markdown, JSON and the report" {
	print_mpi_run 8 "$IMBALANCED_PHASE" >run.json
	for format in table markdown; do
		pop-metrics -f "$format" run.json >table
		[[ $(grep -oP '^\W*\K(Whole run|MPI phase)|Global efficiency\W+\K[0-9.]+' table | xargs) == \
			'Whole run 40.00 MPI phase 80.00' ]]
	done
	print_metrics_json run.json | assert_json '(.runs[0] | .scope == "all" and (.metrics | has_values({parallel_eff: 40}))) and
		(.mpi_phase.runs[0] | .scope == "mpi" and (.metrics | has_values({parallel_eff: 80, elapsed_time: 250})))'
	pop-metrics --output-dir files run.json >table
	grep -F '"Global efficiency";40.0' files/modelfactors.csv
	pop-report -o report run.json
	grep -F '<dt>Global efficiency</dt><dd>80.00%<br><small>whole run: 40.00%' report/report.html
	[[ $(grep -c 'data-metric="global_eff"' report/report.html) == 2 ]]
}

@test "start-up in the reference run alone distorts a series, and a short start-up does not" {
	# The reference computes for 400 s of its 1600 s before MPI_Init, so the larger run has 1200 / 1600 = 75%.
	local phase='.mpi_phase.raw_data = {runtime: 1800e6, useful_tot: 1200e6, useful_avg: 600e6, useful_max: 800e6}'
	print_mpi_run 8 '.raw_data.outside_init_finalize_share = 0' >large.json
	print_mpi_run 2 "$phase" | print_metrics_json - large.json | assert_json '(.mpi_phase.runs[1].metrics | has_values({comp_scale: 75})) and
		(.findings[0].text | contains("200 s of 2000 s in run_2.prv"))'
	print_mpi_run 8 '.mpi_phase.raw_data = (.raw_data | .runtime *= 0.99)' | print_metrics_json |
		assert_json '(has("mpi_phase") | not) and all(.findings[]; .kind == "factor")'
}

@test "a region of start-up is not a finding on the MPI phase" {
	# Every rank repeats 200 s of set-up, which loses 150 s on 8 ranks; the MPI phase loses 20% of 250 s.
	local setup='.regions = [{name: "setup", type: 1, count: 1, raw_data:
		{runtime: 200e6, useful_tot: (200e6 * $p), useful_avg: 200e6, useful_max: 200e6}}] |
		.mpi_phase.raw_data = {runtime: (2000e6 / $p), useful_tot: 1600e6, useful_avg: (1600e6 / $p),
			useful_max: (2000e6 / $p)}'
	{ print_mpi_run 2 "$setup"; print_mpi_run 8 "$setup"; } | print_metrics_json |
		assert_json '.findings | map(.kind) == ["start_up", "mpi_phase"]'
}

@test "work is called the same only if the instruction counts do not differ" {
	local slower='.raw_data |= (.useful_tot *= 2 | .useful_avg *= 2 | .useful_max *= 2 | .runtime *= 2)'
	local text='.findings[] | select(.metric == "comp_scale").text'
	print_mpi_run 2 >reference.json
	print_mpi_run 8 "$slower" | print_metrics_json reference.json - | assert_json "$text"' | contains("The same work takes 2.00 times")'
	print_mpi_run 8 "$slower | .raw_data.useful_ins *= 1.1" | print_metrics_json reference.json - |
		assert_json "$text"' | contains("with 1.10 times the instructions") and (contains("same work") | not)'
	print_mpi_run 8 "$slower" | print_metrics_json --workload 1,1.5 reference.json - |
		assert_json "$text"' | contains("A unit of the workload takes 1.33 times")'
}

@test "without detail, a finding names no cause that the rawdata does not show" {
	print_metrics_json data/basicanalysis/v2026-merged_rawdata.json | assert_json '.findings |
		map(.metric) == ["transfer_eff", "load_balance"] and all(has("threads") or has("routine") | not)'
	print_mpi_run 2 '.raw_data |= {runtime, useful_avg}' | print_metrics_json | assert_json '.findings | map(.metric) == ["parallel_eff"]'
	for unit in ticks samples; do
		print_mpi_run 2 ".time_unit = \"$unit\"" | pop-metrics | grep -F "7.5e+08 $unit of 2e+09 $unit"
	done
}

@test "no finding is based on invalid values" {
	for change in '.raw_data |= {runtime}' '.raw_data.useful_max = 2 * .raw_data.runtime' \
		'.node_count = 1 | .trace_task_per_node = 2'; do
		print_mpi_run 8 "$change" | print_metrics_json | assert_json '.findings == []'
	done
	print_mpi_run 8 '.raw_data.useful_dim = 1.1 * .raw_data.runtime_dim' | print_metrics_json |
		assert_json '.findings | map(.metric) == ["comm_eff", "load_balance"]'
}

@test "malformed detail is ignored" {
	print_mpi_run 2 '. + {threads: {id: [1, "x", "y"], useful: [-1, "a"], node: [9, -1, 0.5]}, nodes: {name: [null]}, slices: 3,
		mpi_routines: {name: [null, "a"], time: {}}, mpi_phase: [], regions: [1, {name: "r", raw_data: 2}]}' >run.json
	[[ $(pop-metrics run.json) == "$(print_mpi_run 2 | pop-metrics)" ]]
	print_metrics_json --regions run.json | assert_json '.regions | map([.name, .lost]) == [["r", null]]'
}

@test "a GPU run is diagnosed by its devices" {
	print_metrics_json data/cases/mpi_hip.json | assert_json '.findings | .[0].metric == "dev_orches_eff" and .[0].lost == 300e3 and
		all(.metric != "dev_offload_eff")'
	print_metrics_json data/cases/mpi_cuda_* | assert_json 'any(.findings[].text; contains("falls fastest, from 100% on 1 device."))'
}

@test "--explain takes a key or the name of a row, and reads nothing" {
	for name in serial_eff Serialization 'serialization efficiency'; do
		pop-metrics --explain "$name" <&- >text
		[[ $(<text) == 'Serialization efficiency (serial_eff)'*Meaning:*'useful_dim / runtime_dim'*'Usual causes:'*'Next step:'* ]]
	done
	print_metrics_json --explain load-balance | assert_json '.key == "load_balance" and .formula == "avg / max"'
	run -2 pop-metrics --explain nonsense
	[[ $output == *"not 'nonsense'"* ]]
}
