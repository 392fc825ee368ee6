#!/usr/bin/env bats
# --regions and --region. Expected values are arithmetic on the synthetic traces of planted.awk and on print_mpi_run.
# shellcheck disable=SC2016,SC2154 # jq has its own variables; `run` sets $stderr

load pop

# A region of an print_mpi_run, for its jq filter.
REGION='def region($name; $type; $runtime; $avg): {name: $name, type: $type, count: 1, any: false,
	raw_data: {runtime: $runtime, useful_avg: $avg, useful_tot: ($avg * $p), useful_max: $avg}};'

@test "--regions ranks by time lost, with the whole type apart" {
	print_planted_run phase >run.json
	# "refine" takes 250.5 ms, of which the average rank computes 75; "solve" takes 151.5 and 150.
	print_metrics_json --regions run.json | assert_json '.regions | map([.name, .any, .count]) ==
		[["refine", false, 5], ["solve", false, 15], ["1000", true, 20]] and
		(.[0] | has_values({lost: 175500, runtime: 250500})) and (.[1] | has_values({lost: 1500}))'
	pop-metrics --regions run.json | grep -E '^ +176 ms +25[01] ms +5 +29.94% +30.00% +99.80%  refine$'
	pop-metrics --regions -f markdown run.json | grep -F '| 1000 (all of Step) |'
	pop-metrics --regions -f csv run.json | grep '^refine,1000,0,phase.prv,175500,250500,5,'
}

@test "--region gives the scaling table of one region, and its own findings" {
	{ print_planted_run phase 8; print_planted_run phase 16; } >runs.json
	print_metrics_json --region refine runs.json | assert_json '.region == "refine" and .scaling == "weak" and
		(.runs[1].metrics | has_values({load_balance: 25, comp_scale: (100 * 75 / 62.5), elapsed_time: 0.2505, serial_eff: null})) and
		.findings[0].threads == ["1.1.1"]'
	pop-metrics --region solve runs.json >table
	grep -Fx 'Scope: region solve' table
	grep '^Healthy' table
	[[ $(pop-metrics --region Step runs.json) == "$(pop-metrics --region 1000 runs.json)" ]]
}

@test "a region that a run lacks is not available there" {
	{
		print_mpi_run 2 "$REGION"'.regions = [region("a"; 1; 10; 8), region("early"; 1; 9; 1)]'
		print_mpi_run 4 "$REGION"'.regions = [region("late"; 1; 2; 1), region("a"; 1; 10; 8)]'
	} >runs.json
	print_metrics_json --region early runs.json | assert_json '.runs[1] | .metrics.parallel_eff == null and
		(.unavailable.parallel_eff | contains("does not occur"))'
	print_metrics_json --region late runs.json | assert_json '.runs[1].metrics | has_values({parallel_eff: 50, comp_scale: null})'
	# Twice the computation of the reference makes "a" lose 10 - 8 / 2.
	print_metrics_json --regions runs.json | assert_json '.regions | map([.name, .lost]) == [["a", 6], ["late", 1], ["early", null]]'
}

@test "a name that two types share takes its type, and Extrae's long form is accepted" {
	print_mpi_run 2 "$REGION"'.regions = [region("f"; 1; 4; 1), region("f"; 2; 2; 1), region("g..h [g_to_h]"; 2; 1; 1)]' >run.json
	print_metrics_json --regions run.json | assert_json '.regions | map(.name) == ["1:f", "2:f", "g..h [g_to_h]"]'
	print_metrics_json --region 2:f run.json | assert_json '.runs[0].metrics.parallel_eff == 50'
	print_metrics_json --region g_to_h run.json | assert_json '.runs[0].metrics.parallel_eff == 100'
	run -1 pop-metrics --region f run.json
	[[ $output == *"give '1:f' or '2:f'" ]]
}

@test "an unknown region is an error that names the remedy" {
	print_mpi_run 2 >plain.json
	run -1 pop-metrics --regions plain.json
	[[ $output == *'prv-rawdata --region-type'* ]]
	print_mpi_run 2 "$REGION"'.regions = [region("Solver"; 1; 4; 1)]' >run.json
	run -1 pop-metrics --region solve run.json
	[[ $output == *"no run has a region named 'solve', but there is 'Solver'"* ]]
	run -2 pop-metrics --regions --region Solver run.json
}

@test "the name of a region stays text" {
	print_mpi_run 2 "$REGION"'.regions = [region("=a|\u001b"; 1; 1e9; 1)]' >run.json
	[[ $(pop-metrics run.json) == *'Region "=a|\x1b" loses'* ]]
	pop-metrics --regions -f markdown run.json | grep -F '| =a\|\\x1b |'
	pop-metrics --regions -f csv run.json | grep -F "'=a|\\x1b,1,"
}

@test "a region keeps its type beside a count past 2^63, which makes every number a real" {
	print_mpi_run 2 "$REGION"'.raw_data.useful_ins = 12345 | .regions = [region("f"; 1; 4; 1), region("f"; 2; 2; 1)]' |
		sed s/12345/20000000000000000000/ >run.json
	print_metrics_json --regions run.json | assert_json '.regions | map([.name, .type]) == [["1:f", 1], ["2:f", 2]]'
	rawdata-merge run.json | print_metrics_json --region 2:f | assert_json '.runs[0].metrics.parallel_eff == 50'
}
