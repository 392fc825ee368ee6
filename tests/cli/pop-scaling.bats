#!/usr/bin/env bats
# Which runs are compared, against which reference, and by which counters and workloads.
# All inputs are synthetic. Expected values are arithmetic on print_mpi_run, or on the traces written here.
# shellcheck disable=SC2016,SC2154 # jq has its own variables; `run` sets $stderr

load pop

NO_COUNTERS='del(.raw_data | .useful_ins, .useful_cyc, .useful_not_0_tot)'

# multiply_work FACTOR: a jq filter that multiplies every time and count.
multiply_work() {
	echo ".raw_data |= with_entries(if .key == \"procs_ins\" then . else .value *= $1 end)"
}

# print_repeat RANKS NAME FACTOR: a run that takes FACTOR times as long as print_mpi_run.
print_repeat() {
	print_mpi_run "$1" ".trace = \"$2\" | .path = \"/runs/$2\" | .raw_data.runtime *= $3"
}

# print_barrier_trace RANKS BARRIERS: each rank computes for 90 us before each MPI_Barrier of 10 us.
print_barrier_trace() {
	awk -v ranks="$1" -v barriers="$2" 'BEGIN {
		printf "#Paraver (01/01/2026 at 00:00):%d_ns:1(%d):1:%d(1:1", barriers * 100000, ranks, ranks
		for (rank = 2; rank <= ranks; rank++) printf ",1:1"
		print ")"
		for (time = 0; time < barriers * 100000; time += 100000) {
			for (rank = 1; rank <= ranks; rank++) printf "1:%d:1:%d:1:%d:%d:1\n", rank, rank, time, time + 90000
			for (rank = 1; rank <= ranks; rank++) printf "2:%d:1:%d:1:%d:50000002:8\n", rank, rank, time + 90000
			for (rank = 1; rank <= ranks; rank++) printf "2:%d:1:%d:1:%d:50000002:0\n", rank, rank, time + 100000
		}
	}'
}

@test "a window in percent or from a fixed time gives efficiencies but no scalability" {
	{ print_mpi_run 2; print_mpi_run 4; } >runs.json
	for scope in '10%..50%' '10%..end' 'start..50%' 'mpi, 10%..MPI_Bcast@3' '100s..end' 'mpi, 100s..MPI_Bcast@3'; do
		jq --arg scope "$scope" '.scope = $scope' runs.json | print_metrics_json | assert_json '.runs[1] |
			(.metrics | has_values({parallel_eff: 40, global_eff: null, inst_scale: null, speedup: null})) and
			(.unavailable.speedup | test("different work"))'
	done
}

@test "a window that removes no work keeps its scalability" {
	{ print_mpi_run 2; print_mpi_run 4; } >runs.json
	for filter in '.scope = "0%..100%"' '.scope = "1s..end"' '.scope = "100s..end" | .mpi_phase.begin = 101e6'; do
		jq "$filter" runs.json | print_metrics_json | assert_json '.runs[1].metrics.speedup == 2'
	done
}

@test "an event window has scalability only between runs with equal event counts" {
	print_barrier_trace 2 6 >reference.prv
	print_barrier_trace 4 6 >equal.prv
	print_barrier_trace 8 12 >different.prv
	for bound in --from --to; do
		prv-rawdata -skip-simul "$bound" 50000002:8@3 {reference,equal,different}.prv | print_metrics_json | assert_json '
			.warnings == [] and .runs[1].metrics.speedup == 2 and
			(.runs[2] | .metrics.speedup == null and (.unavailable.speedup | test("another count")))'
	done
}

@test "an event window without event counts causes a warning" {
	{ print_mpi_run 2; print_mpi_run 4; } | jq '.scope = "MPI_Bcast@1..MPI_Bcast@3"' | print_metrics_json |
		assert_json '.runs[1].metrics.speedup == 2 and (.warnings[0] | test("no counts of the --from and --to events"))'
}

@test "each run is weak or strong by itself, and a mixed series is reported" {
	{ print_mpi_run 2; print_mpi_run 4; print_mpi_run 8 "$(multiply_work 4)"; } >runs.json
	print_metrics_json runs.json | assert_json '[.runs[].metrics.comp_scale] == [100, 100, 100] and [.runs[].metrics.speedup] == [1, 2, 4] and
		.scaling == "mixed" and [.runs[].scaling] == ["strong", "strong", "weak"] and
		(.scaling_evidence.text | startswith("Neither weak nor strong")) and (.runs[2].warnings[0] | test("neither"))'
	jq -s 'reverse[]' runs.json | print_metrics_json -ord not | assert_json '[.runs[].metrics.speedup] == [1, 0.5, 0.25]'
	print_metrics_json -s strong runs.json | assert_json '[.runs[].metrics.comp_scale] == [100, 100, 25] and .runs[2].warnings == []'
}

@test "a strong series without counters stays strong where it slows down" {
	# The runtimes are 1, 0.5, 0.6 and 2 times that of the reference, whose mean would indicate weak scaling.
	{ print_mpi_run 2; print_mpi_run 4; print_mpi_run 8 "$(multiply_work 2.4)"; print_mpi_run 16 "$(multiply_work 16)"; } |
		jq "$NO_COUNTERS" | print_metrics_json | assert_json '.scaling == "strong" and .runs[3].metrics.speedup == 0.5 and
			[.runs[].warnings | length] == [0, 0, 0, 1]'
}

@test "instructions that fit neither model cause a warning" {
	{ print_mpi_run 2; print_mpi_run 16 "$(multiply_work 4)"; } | print_metrics_json |
		assert_json '.scaling == "strong" and (.runs[1].warnings[0] | test("neither.* 4.00 times.* 0.50 times"))'
	{ print_mpi_run 2; print_mpi_run 4 "$(multiply_work 8)"; } | print_metrics_json |
		assert_json '.scaling == "weak" and (.runs[1].warnings[0] | test("neither.* 8.00 times.* 4.00 times"))'
}

@test "a run just below the limit of weak scaling causes a warning" {
	# 6.8 times the instructions on 8 times the ranks is 0.85 times per rank.
	{ print_mpi_run 2; print_mpi_run 16 "$(multiply_work 6.8)"; } | print_metrics_json |
		assert_json '.scaling == "strong" and (.runs[1].warnings[0] | test("neither.* 6.80 times.* 0.85 times"))'
}

@test "useful times that fit neither model cause a warning" {
	{ print_mpi_run 2; print_mpi_run 32 "$(multiply_work 4)"; } | jq "$NO_COUNTERS" | print_metrics_json |
		assert_json '.scaling == "strong" and (.runs[1].warnings[0] | test("neither.* 4.00 times the useful.* 0.25"))'
	{ print_mpi_run 2; print_mpi_run 4 "$(multiply_work 8)"; } | jq "$NO_COUNTERS" | print_metrics_json |
		assert_json '.scaling == "weak" and (.runs[1].warnings[0] | test("neither.* 8.00 times the useful.* 4.00"))'
}

@test "of two scopes at the smallest size, the reference has that of the larger runs, in any order" {
	local scope other_scope
	for scope in all mpi; do
		other_scope=$([[ $scope == all ]] && echo mpi || echo all)
		print_mpi_run 2 ".scope = \"$scope\"" >same.json
		print_mpi_run 2 ".scope = \"$other_scope\" | $(multiply_work 0.5)" >other.json
		print_mpi_run 4 ".scope = \"$scope\"" >larger.json
		print_metrics_json same.json other.json larger.json | assert_json '.runs[2].metrics.speedup == 2'
		print_metrics_json other.json same.json larger.json | assert_json '.runs[2].metrics.speedup == 2'
	done
}

@test "a long start-up does not turn a strong series into a weak one" {
	# Each rank computes for 96 s before MPI_Init, and the ranks then share 8 s: runtimes of 100 and 98 s.
	local add_startup='.trace_process_count as $p | def make_times($t):
			{runtime: $t, useful_tot: ($t * $p), useful_avg: $t, useful_max: $t};
		.raw_data = make_times(96e6 + 8e6 / $p) | .mpi_phase = {raw_data: make_times(8e6 / $p)}'
	{ print_mpi_run 2 "$add_startup"; print_mpi_run 4 "$add_startup"; } >runs.json
	print_metrics_json runs.json | assert_json '.scaling == "strong" and .scaling_evidence.basis == "mpi phase" and
		(.runs[1].metrics | has_values({speedup: (100 / 98), comp_scale: (100 * 200 / 392)})) and
		.mpi_phase.runs[1].metrics.speedup == 2'
	print_metrics_json -s strong runs.json | assert_json '.warnings == []'
	# A region that equals the MPI phase has 8 s of useful time in both runs.
	jq -c '.regions = [{name: "solve", type: 1, value: 1, raw_data: .mpi_phase.raw_data}]' runs.json |
		print_metrics_json --region solve | assert_json '.scaling == "strong" and .mpi_phase == null and
			(.runs[1].metrics | has_values({speedup: 2, comp_scale: 100}))'
}

@test "a small workload keeps its digits" {
	{ print_mpi_run 2; print_mpi_run 4; } | pop-metrics --workload 0.001,0.002 >table.txt
	grep -E '^Workload +0.00100 +0.00200$' table.txt
}

@test "runs of different programs cause a warning with the evidence" {
	local reference_filter run_filter evidence
	while IFS=';' read -r reference_filter run_filter evidence; do
		{ print_mpi_run 2 "$reference_filter"; print_mpi_run 4 "$run_filter"; } | print_metrics_json |
			assert_json '.runs[1].warnings[0] | test("different program") and contains($evidence)' --arg evidence "$evidence"
	done <<-EOF
		.program = "a";.program = "b";named b and a
		.;.trace_mode = "Detailed+OpenMP";no programming model
		.omp_functions.name = ["f"];.omp_functions.name = ["g"];no OpenMP parallel function
		.mpi_routines.name = ["MPI_Init", "MPI_Send"];.mpi_routines.name = ["MPI_Init", "MPI_Put"];0 of their 2 MPI
		.;$(multiply_work 0.5);0.5 times the total instructions
		$NO_COUNTERS;$(multiply_work 0.25);0.25 times the total useful time
	EOF
}

@test "unequal work causes a warning with the evidence, also with --scaling" {
	local reference_filter run_filter evidence scaling
	while IFS=';' read -r reference_filter run_filter evidence; do
		{ print_mpi_run 2 "$reference_filter"; print_mpi_run 4 "$run_filter"; } >runs.json
		for scaling in auto strong weak; do
			print_metrics_json --scaling "$scaling" runs.json |
				assert_json '.runs[1].warnings | any(test("different program") and contains($evidence))' --arg evidence "$evidence"
		done
	done <<-EOF
		.;$(multiply_work 0.75);0.75 times the total instructions
		.;$(multiply_work 5);2.5 times the instructions per process
		$NO_COUNTERS;$(multiply_work 8);4 times the useful time per process
		.mpi_routines = {name: ["MPI_Bcast"], count: [60]};.mpi_routines = {name: ["MPI_Bcast"], count: [60]};15 collective calls per rank, and the reference 30
		.mpi_routines = {name: ["MPI_Finalize"], count: [2]};.mpi_routines = {name: ["MPI_Comm_rank"], count: [4]};only one of them contains MPI_Finalize
	EOF
}

@test "a few more collective calls per rank, or none on one rank, are not unequal work" {
	local add_calls='.mpi_routines = {name: ["MPI_Bcast"], count: [.trace_tasks * {"1": 0, "2": 20, "4": 29}["\(.trace_tasks)"]]}'
	{ print_mpi_run 1 "$add_calls"; print_mpi_run 2 "$add_calls"; } | print_metrics_json | assert_json '.runs[1].warnings == []'
	{ print_mpi_run 2 "$add_calls"; print_mpi_run 4 "$add_calls"; } | print_metrics_json | assert_json '.runs[1].warnings == []'
}

@test "additional MPI routines on more ranks, and given workloads, do not indicate another program" {
	{
		print_mpi_run 1 '.mpi_routines.name = ["MPI_Bcast"]'
		print_mpi_run 4 '.mpi_routines.name = ["MPI_Bcast", "MPI_Isend", "MPI_Irecv", "MPI_Wait"]'
	} | print_metrics_json | assert_json '.runs[1].warnings == []'
	{ print_mpi_run 2; print_mpi_run 4 "$(multiply_work 0.5)"; } | print_metrics_json --workload 2,1 | assert_json '.runs[1].warnings == []'
}

@test "an impossible instruction count is not available, and does not decide the scaling" {
	{ print_mpi_run 2; print_mpi_run 4 '.raw_data.useful_ins *= 600'; } | print_metrics_json | assert_json '.scaling == "strong" and (.runs[1] |
		(.metrics | has_values({ipc: null, ipc_scale: null, inst_scale: null, freq: 2, comp_scale: 100, speedup: 2})) and
		(.warnings[0] | test("IPC of 900 .*no CPU")) and .unavailable.inst_scale == .warnings[0])'
	{ print_mpi_run 2 '.raw_data.useful_ins *= 600'; print_mpi_run 4; } | print_metrics_json |
		assert_json '.runs[1] | .metrics.ipc == 1.5 and (.unavailable.ipc_scale | test("^reference run: .*no CPU"))'
}

@test "an impossible frequency, and an impossible IPC from either counter, are not available" {
	print_mpi_run 2 '.raw_data.useful_cyc *= 50' | print_metrics_json |
		assert_json '.runs[0] | (.metrics | has_values({ipc: null, freq: null})) and (.unavailable.freq | test("100 GHz"))'
	print_mpi_run 2 '.raw_data.useful_cyc /= 20' | print_metrics_json | assert_json '.runs[0].metrics | has_values({ipc: null, freq: null})'
	print_mpi_run 2 '.raw_data.useful_ins *= 6' | print_metrics_json | assert_json '.runs[0] | .metrics.ipc == 9 and .warnings == []'
}

@test "one thread with an impossible count invalidates totals that are within the limits" {
	print_mpi_run 100 '.raw_data.useful_ins += 99 * 48e9 | .threads = {id: [range(100) | "1.\(. + 1).1"],
		useful: [range(100) | 16e6], useful_cyc: [range(100) | 32e9], useful_ins: [range(99) | 48e9]} |
		.threads.useful_ins += [100 * 48e9]' | print_metrics_json |
		assert_json '.runs[0] | .metrics.ipc == null and (.warnings[0] | test("thread 1.100.1 give an IPC of 150"))'
}

@test "the findings do not use impossible instruction counts of threads" {
	print_mpi_run 4 '.threads = {id: [range(4) | "1.\(. + 1).1"], useful: [500e6, 1100e6 / 3, 1100e6 / 3, 1100e6 / 3],
		useful_ins: [range(4) | 1200e9]}' >run.json
	print_metrics_json run.json | assert_json 'any(.findings[].text; test("times the instructions"))'
	jq '.threads.useful_ins[0] *= 1000' run.json | print_metrics_json |
		assert_json 'any(.findings[]; .metric == "load_balance") and all(.findings[].text; test("instructions") | not)'
}

@test "an impossible IPC in the MPI phase does not decide the scaling of the whole run" {
	# The phase has half of the cycles at an IPC of 24, so the whole run has (24 + 1.5) / 2 = 12.75.
	{
		print_mpi_run 2
		print_mpi_run 4 '.raw_data.useful_ins = 40800e9 |
			.mpi_phase.raw_data = {useful_ins: 38400e9, useful_cyc: 1600e9, useful_not_0_tot: 800e6}'
	} | print_metrics_json | assert_json '.scaling == "strong" and (.runs[1].warnings[0] | test("IPC of 24 ")) and
		(.runs[1].metrics | has_values({speedup: 2, ipc: null, inst_scale: null}))'
}

@test "a region has no IPC if its counters, or those of its run, are impossible" {
	local add_region='.regions = [{name: "solve", type: 1, count: 1, raw_data: .raw_data}]'
	for filter in '.regions[0].raw_data.useful_ins *= 600' '.raw_data.useful_ins *= 600'; do
		print_mpi_run 2 "$add_region | $filter" | print_metrics_json --region solve |
			assert_json '.runs[0] | .metrics.parallel_eff == 40 and (.unavailable.ipc | test("no CPU"))'
	done
}

@test "the reference is the median repeat of the smallest size, in any input order" {
	print_repeat 2 fast 0.5 >fast.json
	print_repeat 2 median 1 >median.json
	print_repeat 2 slow 3 >slow.json
	print_mpi_run 4 >large.json
	for order in 'fast median slow large' 'slow large fast median' 'large median slow fast'; do
		for name in $order; do cat "$name.json"; done | print_metrics_json |
			assert_json '.runs[0].trace == "median" and .runs[3].metrics.speedup == 2'
	done
	print_metrics_json slow.json median.json large.json | assert_json '.runs[0].trace == "median"'
	print_metrics_json -ord not slow.json median.json large.json | assert_json '.runs[2].metrics.speedup == 6'
}

@test "the findings are about the median repeat of the largest size" {
	{ print_mpi_run 2; print_repeat 4 median 1.1; print_repeat 4 slow 1.2; print_repeat 4 fast 1; } | print_metrics_json |
		assert_json '.findings[0].trace == "median"'
}

@test "a failed repeat does not count as a change of the reference" {
	{ print_failed_run 2 '.path = "/other"'; print_mpi_run 2; print_mpi_run 4; } | expect_status 1 print_metrics_json | assert_json '.warnings == []'
}

@test "NAME=VALUE binds a workload by file name, path, label or process count, and is a row" {
	{ print_mpi_run 16 "$(multiply_work 4)"; print_mpi_run 2 '.label = "small"'; } >runs.json
	for list in run_2.prv=10,run_16.prv=30 run_16=30,run_2=10 /runs/run_2.prv=10,runs/run_16.prv=30 \
		'small = 10, 16 = 30' 2=10,16=1,./run_16.prv=30; do
		print_metrics_json --workload "$list" runs.json |
			assert_json '[.runs[].metrics.workload] == [10, 30] and .runs[1].metrics.comp_scale == 75'
	done
	pop-metrics --workload 2=10 --workload 16=30 runs.json | grep -E '^Workload +10(\.0+)? +30(\.0+)?$'
	print_metrics_json runs.json | assert_json '.runs[0].metrics | has("workload") | not'
	{ print_repeat 4 'n=4,m=2.prv' 1; print_mpi_run 2; } | print_metrics_json --workload 'n=4\,m=2.prv=3,2=1' |
		assert_json '[.runs[].metrics.workload] == [1, 3]'
}

@test "a workload list without names is refused if the columns are in another order" {
	{ print_mpi_run 16; print_mpi_run 2; } >runs.json
	run -2 pop-metrics --workload 1,8 runs.json
	[[ $output == *'run_16.prv is read before run_2.prv'*NAME=VALUE* ]]
	print_metrics_json -ord not --workload 8,1 runs.json | assert_json '[.runs[].metrics.workload] == [8, 1]'
	{ print_mpi_run 2; print_failed_run 8; print_mpi_run 4; } >runs.json
	run -2 pop-metrics --workload 1,2,4 runs.json
}

@test "an unknown, missing or repeated workload name is a usage error" {
	{ print_mpi_run 2; print_mpi_run 4; } >runs.json
	run -2 pop-metrics --workload 2=1,4=2,run_8.prv=4 runs.json
	[[ $output == *"names 'run_8.prv'"* ]]
	run -2 pop-metrics --workload 2=1 runs.json
	[[ $output == *'no value for run_4.prv'* ]]
	run -2 pop-metrics --workload 2=1,4=2,4=3 runs.json
	[[ $output == *'two values for run_4.prv'* ]]
	run -2 pop-metrics --workload 2=1,4=0 runs.json
}

@test "waiting at a join counts once, as imbalance" {
	# Fork 0-10 us. The master computes 10-50 and joins 50-100; the worker computes 10-90.
	cat >join.prv <<-EOF
		#Paraver (01/01/2026 at 00:00):100000_ns:1(2):1:1(2:1)
		1:1:1:1:1:0:10000:7
		2:1:1:1:1:0:60000001:3
		1:1:1:1:1:10000:50000:1
		2:1:1:1:1:10000:60000018:1
		1:2:1:1:2:10000:90000:1
		2:2:1:1:2:10000:60000018:1
		1:1:1:1:1:50000:100000:7
		2:1:1:1:1:50000:60000018:0
		2:2:1:1:2:90000:60000018:0
		2:1:1:1:1:100000:60000001:0
	EOF
	prv-rawdata join.prv >run.json
	assert_json '.raw_data | has_values({time_omp_imbalance: 40, time_omp_schedule: 60, time_omp_overlap: 40})' <run.json
	print_metrics_json run.json | assert_json '.runs[0].metrics | has_values({omp_talp_load_balance: (12000 / 160),
		omp_talp_scheduling_eff: (16000 / 180), omp_talp_parallel_eff: (12000 / 180)})'
	prv-rawdata --to 70us join.prv | assert_json '.raw_data | has_values({time_omp_schedule: 30, time_omp_overlap: 20})'
	# Without the key: 120 + 40 + 60 us exceed 2 x 100 us by 20.
	jq 'del(.raw_data.time_omp_overlap)' run.json | print_metrics_json | assert_json '.runs[0] |
		(.metrics.omp_talp_parallel_eff | is_close(60)) and (.notes[0] | test("does not give time_omp_overlap"))'
}

@test "scheduling time that every thread has is no overlap" {
	# Both threads schedule 20-30 us. The worker ends at 70 and idles; the master ends at 100.
	cat >dynamic.prv <<-EOF
		#Paraver (01/01/2026 at 00:00):100000_ns:1(2):1:1(2:1)
		1:1:1:1:1:0:20000:1
		2:1:1:1:1:0:60000001:3:60000018:1
		1:2:1:1:2:0:20000:1
		2:2:1:1:2:0:60000018:1
		1:1:1:1:1:20000:30000:7
		1:2:1:1:2:20000:30000:7
		1:1:1:1:1:30000:100000:1
		1:2:1:1:2:30000:70000:1
		2:2:1:1:2:70000:60000018:0
		2:1:1:1:1:100000:60000018:0:60000001:0
	EOF
	prv-rawdata dynamic.prv |
		assert_json '.raw_data | has_values({time_omp_imbalance: 30, time_omp_schedule: 20, time_omp_overlap: 0})'
}
