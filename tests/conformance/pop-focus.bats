#!/usr/bin/env bats
# Focus, regions and the diagnosis on recorded traces.
# shellcheck disable=SC2016 # jq has its own variables

load ../cli/pop
load prv # for its setup

# print_findings ARGUMENT...
print_findings() {
	prv-rawdata "$@" | print_metrics_json | jq .findings
}

@test "inside parallel regions, the omp-scaling series give their owner's published metrics" {
	for series in paraver/traces/omp-scaling-{3dfft,mandel,heat}; do
		prv-rawdata --region-type 60000001 "$series"/*.prv.gz | print_metrics_json --region 60000001 | assert_json '
			.runs as $runs | [$runs[].processes] == $published[0].threads and ({
				parallel_eff: "parallel_efficiency", global_eff: "global_efficiency",
				comp_scale: "computation_scalability", ipc_scale: "ipc_scalability",
				inst_scale: "instruction_scalability", freq_scale: "frequency_scalability"
			} | to_entries | all(. as $row | [[$runs[].metrics[$row.key]], $published[0][$row.value + "_pct"]] |
				transpose | all(.[0] - .[1] | fabs < 1e-4)))' --slurpfile published "$series/published.json"
	done
}

@test "epoch scales well except for its start-up, and the diagnosis reports that" {
	# 61.4% and 9.36 are in published-2019-modelfactors.csv; the others were specified with --focus.
	prv-rawdata replay/traces/epoch/epoch_{1,16}proc.prv.gz | print_metrics_json | assert_json '
		(.runs[1].metrics | (.comp_scale - 61.4 | fabs) < 0.05 and (.speedup - 9.36 | fabs) < 0.005) and
		(.findings | map([.kind, .metric]) == [["start_up", null], ["mpi_phase", "comp_scale"]] and
			(.[0].text | test("scalability 94.[34]% .not 61.4%. and speedup 14.1;")))'
	prv-rawdata --focus mpi replay/traces/epoch/epoch_{1,16}proc.prv.gz | print_metrics_json | assert_json '
		(.runs[1].metrics | (.comp_scale - 94.4 | fabs) < 0.1 and (.speedup - 14.1 | fabs) < 0.05) and
		.findings[0].kind == "healthy"'
}

@test "the default output for epoch has the table of --focus mpi as its second table" {
	prv-rawdata replay/traces/epoch/*.prv.gz | pop-metrics >"$BATS_TEST_TMPDIR/both"
	prv-rawdata --focus mpi replay/traces/epoch/*.prv.gz | pop-metrics >"$BATS_TEST_TMPDIR/phase"
	cd "$BATS_TEST_TMPDIR"
	diff <(sed -n '/^MPI phase/,/^$/p' both | tail -n +2) <(sed '/^$/q' phase)
	# 58.46% is in published-2019-modelfactors.csv.
	[[ $(awk '/^Global efficiency/ { print $NF }' both | xargs) == '58.46% 87.97%' ]]
}

@test "the MPI phase of one pass equals a pass with --focus mpi, for OpenMP, GPUs, I/O and skewed clocks" {
	for trace in replay/traces/{hybrid/,io/,edge/skewed_,edge/late_}*.prv.gz pop/cases/mpi_{omp,hip,io_flush}.prv; do
		{ prv-rawdata "$trace"; prv-rawdata --focus mpi "$trace"; } | jq -s . | assert_json '
			.[0].mpi_phase as $phase | .[1] | $phase.mpi_routines == .mpi_routines and $phase.devices == .devices and
			$phase.raw_data == (.raw_data | del(.outside_init_finalize_share) | map_values(values))'
	done
}

@test "the time that hybrid-btmz was not traced is unknown, not lost" {
	local trace=paraver/traces/hybrid-btmz/btmz-2x2.prv.gz
	prv-rawdata "$trace" | print_metrics_json | assert_json '(.runs[0].metrics.parallel_eff - 98 | fabs) < 0.5 and .findings[0].kind == "healthy"'
	prv-rawdata "$trace" | pop-metrics | grep '^Scope: tracing'
	prv-rawdata --focus all "$trace" | print_metrics_json |
		assert_json '(.runs[0].metrics.parallel_eff - 14.7 | fabs) < 0.05 and (.findings | map(.kind)) == ["untraced"]'
}

@test "the serial half of imagemagick has low parallel efficiency" {
	prv-rawdata --to 50% replay/traces/imagemagick/omp8.prv.gz | print_metrics_json |
		assert_json '(.runs[0].metrics.parallel_eff - 12.4 | fabs) < 0.05 and .findings[0].metric == "omp_talp_serial_eff"'
}

@test "recorded runs get the fault that their READMEs describe" {
	print_findings paraver/traces/omp-scaling-heat/heat-{01,16}.prv.gz |
		assert_json '.[0].cause == "inst_scale"'
	print_findings paraver/traces/omp-scaling-3dfft/3dfft-{01,16}.prv.gz |
		assert_json '.[0].metric == "omp_talp_serial_eff"'
	print_findings paraver/traces/omp-24-threads/*.prv.gz | assert_json '.[0].metric == "omp_talp_load_balance"'
	print_findings --focus mpi paraver/traces/mpi-prime/*.prv.gz |
		assert_json '.[0].metric == "load_balance"'
	print_findings replay/traces/p2p/wavefront_6.prv.gz | assert_json '.[0] | .metric == "serial_eff" and .routine == "MPI_Recv"'
}

@test "waiting at a join is attributed to imbalance, and not also to scheduling" {
	# The published load balance of heat-04 is 78.6%, and its in-execution efficiency 99.9%.
	print_findings paraver/traces/omp-scaling-heat/heat-04.prv.gz |
		assert_json 'map(.metric) == ["omp_talp_load_balance"]'
}

@test "work in OpenMP tasks is not counted as serial" {
	print_findings paraver/traces/omp-tasks-repeated-counters/*.prv.gz |
		assert_json 'length > 0 and all(.metric != "omp_talp_serial_eff" or .value > 70)' # parallel efficiency is 73%
}

@test "a trace without valid states has no efficiency and no findings" {
	for trace in paraver/traces/{events-only-*,compss-wrong-cpus}/*.prv.gz; do
		prv-rawdata "$trace" | print_metrics_json | assert_json '.findings == [] and (.runs[0] | .warnings != [] and
			(.metrics | has_values({global_eff: null, parallel_eff: null, load_balance: null, comm_eff: null})))'
	done
}
