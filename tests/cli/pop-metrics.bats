#!/usr/bin/env bats
# The numbers. Expected values are those of data/, or arithmetic on print_mpi_run.
# shellcheck disable=SC2016,SC2154 # jq has its own variables; `run` sets $stderr

load pop

WEAK_BY_4='.raw_data |= (.runtime *= 4 | .useful_tot *= 4 | .useful_avg *= 4 | .useful_max *= 4 |
	.useful_ins *= 4 | .useful_cyc *= 4 | .useful_not_0_tot *= 4)'
SATURATED='.raw_data |= (.runtime *= 4 | .useful_tot *= 4 | .useful_avg *= 4 | .useful_max *= 4)'
NO_COUNTERS='del(.raw_data | .useful_ins, .useful_cyc, .useful_not_0_tot)'

@test "every constructed case has its label and metrics" {
	for case in data/cases/*.json; do
		print_metrics_json "$case" | assert_json '$case[0].expected as $expected | .runs[0] |
			.label == $expected.label and (.metrics | has_values($expected.metrics))' --slurpfile case "$case"
	done
}

@test "the CUDA pair is detected as weak by vote, and scales hosts and devices apart" {
	print_metrics_json data/cases/mpi_cuda_{uuid,legacy}.json | assert_json '$pair[0] as $expected |
		.scaling == $expected.detected and [.runs[].trace] == $expected.order and
		(.scaling_evidence | has_values($expected.indicators)) and (.runs[1].metrics | has_values($expected.weak))' \
		--slurpfile pair data/cuda_pair.json
	print_metrics_json -s strong data/cases/mpi_cuda_* | assert_json '.runs[1].metrics | has_values($pair[0].strong)' \
		--slurpfile pair data/cuda_pair.json
}

@test "a strong series has the whole application tree" {
	{ print_mpi_run 8 '.raw_data |= (.useful_ins *= 1.25 | .useful_cyc *= 2)'; print_mpi_run 2; } | print_metrics_json |
		assert_json '.scaling == "strong" and (.runs[1].metrics | has_values({
			global_eff: 40, parallel_eff: 40, load_balance: 80, comm_eff: 50, serial_eff: 80, transfer_eff: 62.5,
			comp_scale: 100, ipc_scale: 62.5, inst_scale: 80, freq_scale: 200,
			elapsed_time: 500, speedup: 4, efficiency: 1, ipc: 0.9375, freq: 4}))'
}

@test "a weak series may grow with its processes" {
	{ print_mpi_run 2; print_mpi_run 8 "$WEAK_BY_4"; } | print_metrics_json |
		assert_json '.scaling == "weak" and (.runs[1].metrics | has_values({comp_scale: 100, inst_scale: 100, speedup: 4}))'
}

@test "instructions decide, so a saturated strong series is not detected as weak" {
	{ print_mpi_run 2; print_mpi_run 8 "$SATURATED"; } >runs.json
	print_metrics_json runs.json | assert_json '.scaling == "strong" and .scaling_evidence.basis == "instructions"'
	jq "$NO_COUNTERS" runs.json | print_metrics_json | assert_json '.scaling == "weak" and .scaling_evidence.basis == "vote"'
}

@test "neither the order nor repeats of the smallest run affect the detection" {
	{ print_mpi_run 8; print_mpi_run 2; } | print_metrics_json -ord not | assert_json '.scaling == "strong" and .runs[1].metrics.speedup == 0.25'
	{ for i in 1 2 3 4 5 6 7 8; do print_mpi_run 2 ".path = \"/$i\""; done; print_mpi_run 4; } | print_metrics_json |
		assert_json '.scaling == "strong" and .scaling_evidence.instructions == 0.5'
}

@test "a strong series of close sizes is not detected as weak" {
	# Each of 52 ranks has 48/52 = 0.92 of the work of one of 48.
	{ print_mpi_run 48; print_mpi_run 52; } >runs.json
	print_metrics_json runs.json | assert_json '.scaling == "strong" and
		(.runs[1].metrics | has_values({speedup: (52 / 48), comp_scale: 100}))'
	jq "$NO_COUNTERS" runs.json | print_metrics_json | assert_json '.scaling == "strong"'
	{ print_mpi_run 48; print_mpi_run 52 '.raw_data.useful_ins *= 52 / 48'; } | print_metrics_json | assert_json '.scaling == "weak"'
}

@test "--scaling overrules the detection, with a warning" {
	{ print_mpi_run 2; print_mpi_run 8; } | print_metrics_json --scaling weak |
		assert_json '.runs[1].metrics.comp_scale == 400 and (.warnings[0] | contains("indicate strong"))'
}

@test "a workload list without names has a value for each failed run too" {
	{ print_mpi_run 2; print_failed_run 4; print_mpi_run 8 "$WEAK_BY_4"; } >runs.json
	run -1 --separate-stderr print_metrics_json --workload 10,1,30 runs.json
	assert_json '.scaling == "weak" and (.runs[1].metrics | has_values({comp_scale: 75, speedup: 3, efficiency: 0.75}))' <<<"$output"
}

@test "hosts and devices may have their own workloads" {
	print_metrics_json --workload 1,3 --device-workload 1,5 data/cases/mpi_cuda_* | assert_json '.runs[1].metrics |
		has_values({host_comp_scale: (300 * 1360 / 1230), dev_comp_scale: (500 * 490 / 750)})'
	print_metrics_json -s strong --device-workload 1,5 data/cases/mpi_cuda_* | assert_json '
		.notes == ["the device rows are scaled by --device-workload"] and
		(.runs[1].metrics | has_values({host_comp_scale: (100 * 1360 / 1230), dev_comp_scale: (500 * 490 / 750)}))'
	{ print_mpi_run 2; print_mpi_run 4; } | print_metrics_json --host-workload 1,2 | assert_json '.warnings[0] | contains("has no effect")'
}

@test "a bad workload is a usage error" {
	{ print_mpi_run 2; print_mpi_run 4; } >runs.json
	for list in 1 1,2,3 1,0 1,x '1,2,'; do
		run -2 pop-metrics --workload "$list" runs.json
		[[ $output == 'pop-metrics: --workload '* ]]
	done
	run -2 pop-metrics --workload 1,2 -s strong runs.json
}

@test "a single run has no scalability, and its global efficiency is the parallel one" {
	print_mpi_run 2 | print_metrics_json -s weak |
		assert_json '.scaling == "strong" and (.runs[0].metrics | has_values({global_eff: 40, comp_scale: null, speedup: null}))'
}

@test "threads that never ran leave the label and the scaling ratio" {
	local idle='.trace_mode += "+OpenMP" | .trace_threads = 20 | .trace_process_count *= 20 |
		.raw_data += {count_unused_threads: (19 * $p), used_threads_per_task: 1}'
	{ print_mpi_run 2; print_mpi_run 8 "$idle"; } | print_metrics_json | assert_json '.runs[1] |
		.label == "8 (8x1)" and .metrics.efficiency == 1 and (.notes[0] | startswith("152 of the declared threads"))'
}

@test "runs of another scope or time unit are not scaled against the reference" {
	{ print_mpi_run 2; print_mpi_run 4 '.scope = "mpi"'; print_mpi_run 8 '.time_unit = "ticks"'; } | print_metrics_json | assert_json '
		all(.runs[1:][].metrics; has_values({parallel_eff: 40, comp_scale: null, global_eff: null, speedup: null})) and
		.runs[2].metrics.elapsed_time == null'
}

@test "what is unknown is null and has a reason, in the reference too" {
	{ print_mpi_run 2 "$NO_COUNTERS"; print_mpi_run 4 'del(.raw_data.runtime_dim) | .replay = "it did not finish"'; } | print_metrics_json | assert_json '
		all(.runs[]; (.metrics | map_values(select(. == null)) | keys) == (.unavailable | keys)) and
		(.runs[1].unavailable | (.ipc_scale | startswith("reference run: no PAPI_TOT_INS")) and
			(.serial_eff | contains("it did not finish")))'
}

@test "a divisor of 0 gives no number" {
	print_mpi_run 2 '.raw_data |= (.useful_avg = 0 | .useful_max = 0 | .runtime_dim = 0)' | print_metrics_json |
		assert_json '.runs[0].metrics | has_values({parallel_eff: 0, load_balance: null, serial_eff: null, transfer_eff: null})'
}

@test "--skip-simulation leaves out what the replay gave" {
	print_mpi_run 2 | print_metrics_json -skip-simul | assert_json '.runs[0].metrics | has_values({comm_eff: 50, serial_eff: null})'
}

@test "a replay factor over 100 keeps its number, with a warning; only BasicAnalysis's files mark it" {
	print_mpi_run 2 '.raw_data.useful_dim = 1.1 * .raw_data.runtime_dim' | print_metrics_json --output-dir . |
		assert_json '.runs[0] | (.metrics | has_values({serial_eff: 110, transfer_eff: 62.5})) and (.warnings[0] | contains("over 100%"))'
	grep -Fx '"  -- Serialization efficiency";Warning!' modelfactors.csv
	grep -Fx '"  -- Transfer efficiency";62.500000' modelfactors.csv
}

@test "both replays split a hybrid run's communication" {
	jq '.raw_data += {runtime_dim: 900e3, useful_dim: 730e3, outsidempi_dim: 810e3, hybrid_runtime_dim: 850e3,
		hybrid_useful_dim: 731e3}' data/cases/mpi_omp.json >run.json
	print_metrics_json --hyb-mpiomp run.json | assert_json '.runs[0].metrics | (has("serial_eff") | not) and has_values({
		mpi_serial_eff: 90, mpi_transfer_eff: (82 / 0.9), omp_serial_eff: (86 / 0.9),
		omp_transfer_eff: (73 / 0.86 / (0.82 / 0.9))})'
	print_metrics_json -m simple run.json | assert_json '.runs[0].metrics | (has("hybrid_eff") | not) and has_values({serial_eff: (730 / 9)})'
	jq 'del(.raw_data.hybrid_runtime_dim)' run.json | pop-metrics --hyb-mpiomp | grep 'need the second replay'
}

@test "beside a pure MPI run, a hybrid one has Serialization and Transfer in the hybrid tree only" {
	# The replay has the hosts alone, whose 480 ms are not the 600 ms of the busiest device.
	jq '.raw_data += {runtime_dim: 890e3, useful_dim: 480e3, outsidempi_dim: 890e3}' \
		data/cases/mpi_{omp,hip}.json >runs.json
	print_mpi_run 2 | print_metrics_json - runs.json | assert_json '(.runs | map(.metrics | has("serial_eff"))) == [true, false, false] and
		.runs[2].metrics.mpi_serial_eff == 100 and .runs[2].warnings == []'
	print_metrics_json -m simple runs.json | assert_json '(.runs | map(.metrics | has("transfer_eff"))) == [true, false]'
}

@test "a GPU run without MPI has no MPI rows" {
	jq '.trace_mode = "Detailed+HIP"' data/cases/mpi_hip.json | print_metrics_json | assert_json '.runs[0] | .label == "6 [2D]" and
		(.metrics | (has("mpi_parallel_eff") | not) and has_values({host_parallel_eff: 42.5, dev_offload_eff: 42.5}))'
}

@test "a GPU run is not scaled against a CPU run, but has a speedup" {
	{ print_mpi_run 2; cat data/cases/mpi_hip.json; } | print_metrics_json -s strong |
		assert_json '.runs[1].metrics | has_values({comp_scale: null, host_comp_scale: null, speedup: 2000})'
}

@test "a burst series has computation scalability but none from counters" {
	jq '., (.trace = "b" | .trace_process_count = 4 | .raw_data.burst_useful_tot *= 2)' data/cases/mpi_burst.json |
		print_metrics_json -s strong | assert_json '.runs[1].metrics | has_values({comp_scale: 50, ipc_scale: null, inst_scale: null})'
}

@test "BasicAnalysis's files can be combined with rawdata" {
	for version in v0.5 v2026; do
		print_mpi_run 8 | print_metrics_json -s strong --merged-input "data/basicanalysis/$version-merged_rawdata.json" - | assert_json '
			[.runs[].label] == ["2", "4", "8"] and (.runs[0].metrics | has_values({ipc: null, freq: null})) and
			(.runs[1].metrics | has_values({parallel_eff: 70, serial_eff: 96, comp_scale: (160 / 1.68), ipc_scale: null}))'
	done
}

@test "BasicAnalysis's flags work in both spellings" {
	print_metrics_json -m hybrid -s strong -pop-model classic -ord not -skip-simul --limit 9 data/cases/mpi_cuda_{uuid,legacy}.json >short
	print_metrics_json --metrics hybrid --scaling strong --pop_model_to_apply classic --order_traces not --skip-simulation \
		data/cases/mpi_cuda_{uuid,legacy}.json | cmp - short
	assert_json '.scaling == "strong" and .runs[0].processes == 7' <short
	print_mpi_run 2 | pop-metrics -d 2>&1 >/dev/null | grep 'run 1: run_2.prv'
}

@test "a failed run is named, and so is a change of the reference" {
	{ print_failed_run 2; print_mpi_run 4; print_mpi_run 8; } >runs.json
	run -1 --separate-stderr pop-metrics runs.json
	[[ $output == *'Failed: run_2.prv: ends early'*'the reference has changed to run_4.prv'* ]]
	[[ $stderr == 'pop-metrics: 1 of 3 runs failed: run_2.prv' ]]

	{ print_failed_run 2 'del(.trace_process_count)'; print_mpi_run 4; } >runs.json
	run -1 pop-metrics runs.json
	[[ $output == *'Note: the size of run_2.prv is unknown, so the reference may have changed'* ]]

	# No run is smaller than one process.
	{ print_failed_run 2 'del(.trace_process_count)'; print_mpi_run 1; } >runs.json
	run -1 pop-metrics runs.json
	[[ $output == *'Failed: run_2.prv'* && $output != *'the reference'* ]]

	{ print_failed_run 2; print_mpi_run 4; print_failed_run 8 '.left_out = true'; } >runs.json
	run -1 pop-metrics runs.json
	[[ $output == *'the smallest run failed, so'* ]]

	{ print_mpi_run 2; print_failed_run 4; } >runs.json
	run -1 --separate-stderr print_metrics_json runs.json
	assert_json '.warnings == [] and .failed[0].error == "ends early" and (.runs | length) == 1' <<<"$output"
}

@test "a run that a study left out is named, and is no failure" {
	{ print_mpi_run 2; print_failed_run 4 '.left_out = true'; } >runs.json
	run -0 pop-metrics runs.json
	[[ $output == *'run_4.prv: ends early'* ]]
	echo 'parallel_eff: {min: 2}' >references.yaml
	run -1 rawdata-check --references references.yaml runs.json
	[[ $output == *'1 of 2 runs were left out of the study, so they are not checked' ]]
}

@test "a window that ends at a fixed time gives no speedup, and one that ends at an event does" {
	{ print_mpi_run 2; print_mpi_run 4; } >runs.json
	jq '.scope = "100ms..500ms"' runs.json | print_metrics_json | assert_json '.runs[1] | .metrics.parallel_eff > 0 and
		.metrics.speedup == null and .metrics.comp_scale == null and (.unavailable.speedup | test("fixed end time"))'
	jq '.scope = "100ms..MPI_Bcast@3"' runs.json | print_metrics_json | assert_json '.runs[1].metrics.speedup > 0'
}

@test "rows that lack a raw quantity are named" {
	print_mpi_run 2 | jq 'del(.raw_data.useful_max)' | pop-metrics |
		grep 'Load balance.* are not available, since the input does not give useful_max'
}

@test "with no result there is no table" {
	print_failed_run 2 >run.json
	run -1 --separate-stderr pop-metrics --output-dir out run.json
	[[ -z $output && $stderr == *'run_2.prv: ends early'*'no run has a result'* && ! -e out ]]
}

@test "the manual defines every metric" {
	keys=$(print_metrics_json --hyb-mpiomp --{,host-,device-}workload=1,1,1,1,1,1 data/cases/*.json | jq -r '[.runs[].metrics | keys[]] | unique[]')
	[[ $keys == *global_eff*omp_transfer_eff* ]]
	for key in $keys; do
		grep -q "^\.It Cm $key " "$BATS_TEST_DIRNAME/../../man/pop-metrics.7"
	done
}
