#!/usr/bin/env bats
# Recorded traces against the results of paramedir, Dimemas and BasicAnalysis, from the expected file beside each.
# shellcheck disable=SC2016,SC2154 # jq has its own variables; `run` sets $stderr

load prv

@test "replay/traces: times and counters of each thread, and the ideal runtime, to the nanosecond" {
	prv-scan replay/traces/*/*.prv.gz | prv-rawdata --focus all 2>/dev/null | assert_pairs_equal 50 'check_each(
		.actual as $run | $run.raw_data as $raw | .expected |
		["error", $run.error, null],
		["tasks", $run.trace_tasks, .tasks],
		["threads", $run.trace_process_count, (.threads_per_task | add)],
		["runtime", ($raw.runtime | to_ns), .runtime],
		["useful by thread", ($run.threads.useful | to_ns), .useful_per_thread],
		["useful", ([$raw.useful_tot, $raw.useful_max] | to_ns), [.useful_sum, .useful_max]],
		(.useful_avg as $mean | ["mean useful", ($raw.useful_avg * 1000 | snap_to(0.5; $mean)), $mean]),
		["outside MPI", ($run.threads.outside_mpi | if . then map(values) else . end | to_ns), .outside_mpi_per_rank],
		["maximum outside MPI", ($raw.outsidempi_max | to_ns), .outside_mpi_max],
		["counters", [$raw.useful_ins, $raw.useful_cyc], [.useful_instructions, .useful_cycles]],
		["instructions by thread", $run.threads.useful_ins, .useful_instructions_per_thread],
		["cycles by thread", $run.threads.useful_cyc, .useful_cycles_per_thread],
		# Dimemas is wrong on these two; prv-replay.bats checks them.
		(select(.trace | test("^(persistent_large|icoll_waitall)_4") | not) |
			["ideal runtime", ($raw.runtime_dim | to_ns), .spec.ideal_runtime],
			["ideal outside MPI", ($raw.outsidempi_dim | to_ns), .spec.ideal_outside_mpi_max]),
		# Exact for a whole trace of pure MPI, which is where a metric depends on it.
		(select(.ideal and (.trace | test("^cut_|^hybrid") | not)) |
			["ideal useful", ($raw.useful_dim | to_ns), .ideal.useful_max]),
		# The reference leaves out the bursts before the first and after the last statistics event.
		(.burst_useful_per_rank // empty | to_entries[] | .value as $minimum |
			["burst", ($run.threads.burst_useful[.key] | to_ns | . >= $minimum and
			. < $minimum * 1.01), true])
	)' replay/traces/*/*.expected.json
}

@test "replay/traces: only those with a known defect get a warning" {
	prv-rawdata --focus all replay/traces/{burst,collectives,edge,halo,hybrid,io,p2p,threads}/*.prv.gz 2>/dev/null |
		assert_pairs_equal 40 '{head_to_head_2: "deadlock", skewed_halo_4: "clocks that differ", skewed_pipe_4: "clocks that differ",
			rma_fence_4: "MPI_Win_fence", neighbor_4: "MPI_Neighbor_alltoall", mprobe_3: "MPI_Mprobe",
			send_modes_4: "MPI_Issend",
			lost_messages_4: "no message record"} as $defects |
		.[] | $defects[.trace | get_stem | sub(".*/"; "")] as $defect |
		[.trace, (.warnings // [] | map(select($defect and contains($defect)) = $defect)), [$defect | values]]'
}

@test "the OpenMP replays, alone and beside the default one" {
	hybrid=(replay/traces/hybrid/*.prv.gz) expected=(replay/traces/hybrid/*.expected.json)
	prv-rawdata -somp "${hybrid[@]}" | assert_pairs_equal 3 'check_each(
		["simulated", (.actual.raw_data.runtime_dim | to_ns), .expected.spec.openmp_simulated_runtime],
		["warnings", .actual.warnings, null])' "${expected[@]}"
	prv-rawdata -somp --ideal-omp "${hybrid[@]}" | assert_pairs_equal 3 'check_each(
		["ideal", (.actual.raw_data.runtime_dim | to_ns), .expected.spec.openmp_ideal_runtime])' "${expected[@]}"
	prv-rawdata --hyb-mpiomp "${hybrid[@]}" |
		assert_pairs_equal 3 'check_each(.actual.raw_data as $raw | .expected |
		["both", ([$raw.runtime_dim, $raw.hybrid_runtime_dim] | to_ns), [.spec.ideal_runtime, .spec.openmp_ideal_runtime]],
		(.ideal_openmp_ideal.useful_max as $useful |
			["useful", ($raw.hybrid_useful_dim | to_ns | snap_to($useful / 1000; $useful)), $useful]))' "${expected[@]}"
}

@test "skewed and blocking traces are exact without a hold-back, and from a pipe with it" {
	for name in edge/skewed_{halo,pipe}_4 p2p/pipe_rendezvous_4; do
		prv-rawdata --hold-back 0ms "replay/traces/$name.prv.gz"
		gzip -dc "replay/traces/$name.prv.gz" | prv-rawdata | sed "s|\"-\"|\"replay/traces/$name.prv\"|"
	done |
		assert_pairs_equal 6 'check_each(["ideal runtime", (.actual.raw_data.runtime_dim | to_ns), .expected.spec.ideal_runtime])' \
		replay/traces/{edge,p2p}/*.expected.json
}

@test "paraver/traces: the reference quantities, or the expected warning or error" {
	run -1 --separate-stderr prv-rawdata --focus all paraver/traces/*/*.prv.gz
	assert_pairs_equal 40 '{
		aliasing: "ends before it begins", "nine-nodes": "overlap", "mandel-cut": "negative time",
		"hoomd-91": "no threads", "memory-curves": "no states", "tracr-2": "no states",
		"btmz-2x2": "no message records", "lulesh-8": "no message record", "qsort-4": "no known communicator",
		"pthread-2": "not read on 1", "3dfft-16cores": "no MPI calls"
	} as $defects | check_each(
		.actual as $run | $run.raw_data as $raw | ($run.trace | get_stem | sub(".*/"; "")) as $name | .expected |
		([$run.error // empty, $run.warnings[]?] | join("; ")) as $messages |
		if $defects[$name] then [$messages, ($messages | contains($defects[$name])), true] else ["messages", $messages, ""] end,
		["refused", $run.error != null, $name == "hoomd-91"],
		(select($name != "hoomd-91") |
			["size", [$run.trace_tasks, $run.trace_process_count], [.tasks, .threads]],
			["runtime", ($raw.runtime | to_ns), .runtime_ns]),
		(select($name != "hoomd-91" and $name != "nine-nodes") |
			["useful", ([$raw.useful_tot, $raw.useful_max] | to_ns), [.plain.useful_total_ns, .plain.useful_max_ns]],
			["counters", [$raw.useful_ins, $raw.useful_cyc], [.plain.useful_instructions, .plain.useful_cycles]],
			(select($raw.useful_tot) |
				["divisor", ($raw.useful_tot / $raw.useful_avg | round), .threads_with_useful])),
		(.ideal_network // empty | ["ideal runtime", ($raw.runtime_dim | to_ns), .runtime_ns])
	)' paraver/traces/*/*.expected.json <<<"$output"
}

@test "the epoch and halo series give BasicAnalysis's tables through the whole pipe" {
	for series in replay/traces/{epoch,halo}; do
		prv-scan "$series"/*.prv.gz | prv-rawdata | rawdata-merge | pop-metrics --format json 2>/dev/null |
			assert_pairs_equal 1 '.[0] as $study | $expected[] |
			["scaling", $study.scaling, .scaling],
			["order", [$study.runs[].trace | get_stem | sub(".*/"; "")], .traces],
			(({
				"Parallel efficiency": "parallel_eff", "Load balance": "load_balance",
				"Communication efficiency": "comm_eff", "Serialization efficiency": "serial_eff",
				"Transfer efficiency": "transfer_eff", "Computation scalability": "comp_scale",
				"Global efficiency": "global_eff", "IPC scalability": "ipc_scale",
				"Instruction scalability": "inst_scale", "Frequency scalability": "freq_scale",
				"Speedup": "speedup", "Average IPC": "ipc", "Average frequency (GHz)": "freq"
			} | to_entries[]) as $row | .[$row.key] | to_entries[] | .value as $reference |
			[$row.key, ($study.runs[.key].metrics[$row.value] | snap_to(0.0001; $reference)), $reference])' \
				"$series/series.expected.json"
	done
}

@test "pop/cases: metadata, raw values, threads and devices" {
	prv-scan pop/cases/*.prv | prv-rawdata | assert_pairs_equal 6 'check_each(.actual as $run | .expected |
		(.metadata | del(.configuration_label) | to_entries[] | [.key, $run[.key], .value]),
		(.raw_data | to_entries[] | (.value | numbers // null) as $reference |
			[.key, ($run.raw_data[.key] | snap_to(1e-6; $reference)), $reference]),
		(.threads | to_entries[] | .key as $id | ($run.threads.id | index($id)) as $index | .value | to_entries[] |
			select(.key | IN("useful", "outside_mpi", "burst_useful") or (startswith("useful_") and
			length == 10)) |
			["\($id) \(.key)", $run.threads[.key][$index], .value]),
		(.devices // empty | ("kernel", "kernel_or_transfer") as $key | [$key, $run.devices[$key], map(.[$key])])
	)' pop/cases/*.expected.json
}

# BasicAnalysis counts 100 ms of mpi_omp twice: a master waits at a join from 260 to 310 ms, and one from 700 to 750 ms.
# Without them t3 is 3920 ms; t0 is 2670 ms and t2 is 3840 ms.
@test "pop/cases: every metric through the whole pipe" {
	for trace in pop/cases/*.prv; do
		prv-scan "$trace" | prv-rawdata -skip-simul | rawdata-merge >"$BATS_TEST_TMPDIR/study.json"
		pop-metrics --format json -pop-model talp "$BATS_TEST_TMPDIR/study.json"
		pop-metrics --format json -pop-model classic "$BATS_TEST_TMPDIR/study.json"
	done 2>/dev/null |
		assert_pairs_equal 12 '[_nwise(2) | .[0].runs[0] * .[1].runs[0]] | check_each(.actual as $run | .expected |
		["label", $run.label, .metadata.configuration_label],
		(.metrics[] | to_entries[] | (.value | numbers // null) as $upstream |
			({omp_talp_parallel_eff: (267000 / 3920), omp_talp_scheduling_eff: (384000 / 3920)}[.key] //
				$upstream) as $value |
			[.key, ($run.metrics[.key] | snap_to(1e-5; $value)), $value]))' pop/cases/*.expected.json
}

@test "a window of halo_4 gives the quantities of the same interval cut out by Paraver" {
	prv-rawdata --from 300ms --to 900ms replay/traces/halo/halo_4.prv.gz |
		assert_pairs_equal 1 '.[0] as $run | $expected[] |
		["runtime", ($run.raw_data.runtime | to_ns), .runtime],
		["useful", ($run.threads.useful | to_ns), .useful_per_thread],
		["slices", ($run.slices.useful_tot | to_ns | add), .useful_sum],
		(.spec.ideal_runtime as $ideal | ["ideal", ($run.raw_data.runtime_dim | to_ns | snap_to($ideal * 0.005; $ideal)), $ideal])' \
		replay/traces/edge/cut_halo_4.expected.json
}

@test "inside parallel regions, the OpenMP series give their owner's published tables" {
	for series in paraver/traces/omp-scaling-{3dfft,heat,mandel}; do
		prv-rawdata --region-type 60000001 "$series"/*.prv.gz |
			assert_pairs_equal "$(jq '.threads | length' "$series/published.json")" '
			map(.regions[] | select(.any).raw_data) | .[0] as $first | to_entries[] | .key as $index | .value | {
				parallel_efficiency_pct: (.useful_avg / .runtime),
				computation_scalability_pct: ($first.useful_tot / .useful_tot),
				instruction_scalability_pct: ($first.useful_ins / .useful_ins),
				ipc_scalability_pct: (.useful_ins / .useful_cyc / ($first.useful_ins / $first.useful_cyc)),
				frequency_scalability_pct: (.useful_cyc / .useful_tot / ($first.useful_cyc / $first.useful_tot))
			} | to_entries[] | $expected[][.key][$index] as $reference |
			[.key, (.value * 100 | snap_to(0.0001; $reference)), $reference]' "$series/published.json"
	done
}

# These values come with the requirements for the focus, to the digits given.
@test "start-up and untraced time are excluded according to --focus" {
	btmz=paraver/traces/hybrid-btmz/btmz-2x2.prv.gz
	{
		prv-rawdata --focus mpi replay/traces/epoch/epoch_{1,16}proc.prv.gz
		prv-rawdata "$btmz"
		prv-rawdata --focus all "$btmz"
		prv-rawdata --to 50% replay/traces/imagemagick/omp8.prv.gz
	} 2>/dev/null | assert_pairs_equal 5 'map(.raw_data) | map(.useful_avg / .runtime * 100) as $efficiency |
		["computation scalability", (.[0].useful_tot / .[1].useful_tot * 100 | snap_to(0.1; 94.4)), 94.4],
		["speedup", (.[0].runtime / .[1].runtime | snap_to(0.1; 14.1)), 14.1],
		["btmz", ($efficiency[2] | snap_to(1; 98)), 98],
		["all of btmz", ($efficiency[3] | snap_to(0.05; 14.7)), 14.7],
		["half of omp8", ($efficiency[4] | snap_to(0.05; 12.4)), 12.4]'
}

@test "prv-scan gives the runtime of a trace whose header ends at 1.86 ms of 17.4 s" {
	btmz=paraver/traces/hybrid-btmz/btmz-2x2
	prv-scan "$btmz.prv.gz" | jq -en --slurpfile expected "$btmz.expected.json" \
		'(input.duration * 1000 | round) == $expected[0].runtime_ns'
}
