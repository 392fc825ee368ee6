#!/usr/bin/env bats
# Windows, the focus, regions and slices. Expected values are arithmetic on the synthetic traces.
# shellcheck disable=SC2016,SC2154 # jq has its own variables; `run` sets $stderr

load prv

# Two ranks between MPI_Init (until 100) and MPI_Finalize (from 900), with Allreduces that end at 400 and 700.
write_iteration_trace() {
	print_trace 1000 1 1 >a.prv <<-EOF
		c:1:1:2:1:2
		run 1.1 0 50 100 300 400 600 700 900 950 1000
		run 2.1 0 20 100 350 400 650 700 900 950 1000
		call 1.1 50 100 $INIT
		call 2.1 20 100 $INIT
		call 1.1 300 400 $ALLREDUCE
		call 2.1 350 400 $ALLREDUCE
		call 1.1 600 700 $ALLREDUCE
		call 2.1 650 700 $ALLREDUCE
		call 1.1 900 950 $FINALIZE
		call 2.1 900 950 $FINALIZE
		event 1.1 1000 $INS:700
		event 2.1 1000 $INS:1540
	EOF
	printf '%s\n' EVENT_TYPE '9 50000002 MPI Collective Comm' VALUES '0 Outside MPI' '10 MPI_Allreduce' >a.pcf
}

@test "a window clips states, prorates counters by time and limits the replay" {
	write_iteration_trace
	for window in '--from 200us --to 0.5ms' '--from 20% --to 50%' '--from 200000ns --to 50%'; do
		# shellcheck disable=SC2086 # several words
		prv-rawdata $window a.prv | assert_json '.threads.useful == [200, 250] and .scope != "all" and
			has_quantities({runtime: 300, useful_ins: 700, outsidempi_tot: 450, runtime_dim: 250})'
	done
	prv-rawdata --from 900us --to 5s a.prv | assert_json 'has_quantities({runtime: 100, useful_tot: 100})'
}

@test "a window may begin and end at the nth occurrence of an event" {
	write_iteration_trace
	for event in MPI_Allreduce mpi_allreduce 50000002 50000002:10 'MPI Collective Comm' 50000002:MPI_Allreduce; do
		prv-rawdata --from "$event@1" --to "$event@2" a.prv
	done | jq -s . | assert_json 'length == 6 and all(.stretches == {begin: [300], end: [600]} and
		has_quantities({useful_tot: 450}))'
}

@test "the call that bounds a window is counted in the window that contains its time" {
	write_iteration_trace
	local calls='.mpi_routines | [.name, .count, .time] | transpose[] | select(.[0] == "MPI_Allreduce")[1:]'
	prv-rawdata --to MPI_Allreduce@2 a.prv | assert_json "($calls) == [2, 150]"
	prv-rawdata --from MPI_Allreduce@2 a.prv | assert_json "($calls) == [2, 150]"
}

@test "an invalid window is a usage error, and a window outside the trace is an input error" {
	write_iteration_trace
	for bound in 300 -1ms 101% 5parsecs @1 MPI_Allreduce@0 MPI_Allreduce@x ''; do
		assert_error 2 '--from takes' prv-rawdata --from "$bound" a.prv
	done
	assert_error 2 'is not after' prv-rawdata --from 2ms --to 1ms a.prv
	assert_error 1 'a.prv: no part of its runtime of 1 ms' prv-rawdata --from 2ms a.prv
	assert_error 1 'a.prv: no part of its runtime of 1 ms' prv-rawdata --from MPI_Allreduce@2 --to MPI_Allreduce@1 a.prv
	assert_error 1 'a.prv: no thread has .* 3 times' prv-rawdata --to MPI_Allreduce@3 a.prv
	assert_error 1 "a.prv: .*no event called 'solver'" prv-rawdata --to solver@1 a.prv
}

@test "a percentage refers to the runtime of the records, not to the end time in the header" {
	print_pair_trace | sed 1s/:1000:/:10:/ >a.prv
	prv-rawdata --to 50% a.prv | assert_json 'has_quantities({runtime: 500, useful_tot: 500})'
	assert_error 1 'end time in its header is wrong' pipe_file a.prv prv-rawdata --to 50%
}

@test "a window of a trace that lists one rank after the other" {
	print_trace 1000 1 1 >a.prv <<-EOF
		run 1.1 0 600
		event 1.1 600 $INS:60
	EOF
	print_records <<<"call 2.1 0 100 $INIT"$'\nrun 2.1 100 1000' >>a.prv
	print_records <<<"event 1.1 700 $INS:5"$'\n'"event 2.1 1000 $INS:900" >>a.prv
	prv-rawdata --from 500us a.prv | assert_json 'has_quantities({runtime: 500, useful_tot: 600, useful_ins: 510})'
	assert_error 1 'out of order' pipe_file a.prv prv-rawdata --from 500us
}

@test "--focus mpi is from the end of MPI_Init to the start of MPI_Finalize" {
	write_iteration_trace
	prv-rawdata --focus mpi a.prv |
		assert_json '.scope == "mpi" and has_quantities({runtime: 800, useful_tot: 1300, runtime_dim: 700})'
	prv-rawdata a.prv | assert_json '(.raw_data.outside_init_finalize_share - 0.2 | fabs) < 1e-12 and
		(.mpi_phase | has_quantities({runtime: 800, useful_tot: 1300}))'
	prv-rawdata --focus mpi --to 500us a.prv | assert_json 'has_quantities({runtime: 400, useful_tot: 650})'
	print_pair_trace >b.prv
	prv-rawdata --focus mpi b.prv | assert_json "has_quantities($PAIR_QUANTITIES)"
	print_trace 10 1 <<<'run 1.1 0 10' >b.prv
	assert_error 1 'no MPI calls' prv-rawdata --focus mpi b.prv
}

@test "--focus mpi lasts until the last rank enters MPI_Finalize, even if another enters it first" {
	print_trace 1000 1 1 >a.prv <<-EOF
		call 1.1 0 100 $INIT
		run 1.1 100 110
		call 1.1 110 1000 $FINALIZE
		call 2.1 0 120 $INIT
		run 2.1 120 900
		call 2.1 900 1000 $FINALIZE
	EOF
	prv-rawdata --focus mpi a.prv | assert_json 'has_quantities({runtime: 800, useful_tot: 790})'
}

@test "--focus mpi does not count time with tracing off as lost" {
	print_trace 1000 1 <<-EOF | prv-rawdata --focus mpi | assert_json 'has_quantities({runtime: 300, useful_tot: 300}) and has_warning("off for 50%")'
		call 1.1 0 100 $INIT
		run 1.1 100 200 700 900
		state 1.1 200 700 14
		call 1.1 900 1000 $FINALIZE
	EOF
}

@test "time with tracing off is excluded when it is over 5% of the run" {
	print_trace 1000 1 <<<$'run 1.1 100 400 600 1000\nstate 1.1 0 100 14\nstate 1.1 400 600 14' >states.prv
	print_trace 1000 1 <<-EOF >events.prv
		run 1.1 100 400 600 1000
		event 1.1 0 40000012:0
		event 1.1 100 40000012:1
		event 1.1 400 40000012:0
		event 1.1 600 40000012:1
	EOF
	prv-rawdata states.prv events.prv | jq -s . | assert_json 'length == 2 and all(.scope == "tracing" and
		has_quantities({runtime: 700, useful_tot: 700}) and has_warning("off for 30%") and
		.stretches.begin == [100, 600])'
	prv-rawdata --focus all states.prv | assert_json '.scope == "all" and has_quantities({runtime: 1000})'
	print_trace 1000 1 <<<$'run 1.1 50 1000\nstate 1.1 0 50 14' >brief.prv
	prv-rawdata brief.prv | assert_json '.scope == "all" and has_quantities({runtime: 1000})'
	prv-rawdata --focus tracing brief.prv | assert_json 'has_quantities({runtime: 950})'
	print_pair_trace | prv-rawdata --focus tracing | assert_json "has_quantities($PAIR_QUANTITIES)"
}

# write_traced_run RANKS END [UNTRACED]: each rank has tracing off for the first 40, or UNTRACED, and then computes.
write_traced_run() {
	local rank untraced=${3:-40} threads=()
	for ((rank = 1; rank <= $1; rank++)); do
		threads+=(1)
	done
	for ((rank = 1; rank <= $1; rank++)); do
		((untraced == 0)) || echo "state $rank.1 0 $untraced 14"
		echo "run $rank.1 $untraced $2"
		echo "call $rank.1 $untraced $2 1000:1"
	done | print_trace "$2" "${threads[@]}" >"ranks_$1.prv"
}

@test "a series gets the scope tracing if one of its runs does, in the table and the regions" {
	write_traced_run 1 1920 0
	write_traced_run 2 1000
	write_traced_run 4 520
	prv-rawdata --region-type 1000 ranks_?.prv >runs.json
	jq -s . runs.json |
		assert_json 'map(.scope) == ["all", "all", "tracing"] and map(.raw_data.runtime) == [1920, 1000, 480]'
	local expected='.runs | all(.scope == "tracing") and map(.metrics.speedup) == [1, 2, 4]'
	pop-metrics -f json runs.json | assert_json "$expected"
	rawdata-merge runs.json | pop-metrics -f json --region 1000:1 | assert_json "$expected"
	pop-report -o report runs.json
	grep -F 'scope: tracing' report/report.html
	prv-rawdata ranks_[12].prv | pop-metrics -f json |
		assert_json '.runs | all(.scope == "all") and .[1].metrics.speedup == 1.92'
	prv-rawdata --from 20us ranks_[24].prv | pop-metrics -f json |
		assert_json '.runs | all(.scope == "tracing, 20us..end")'
}

@test "a run that was measured with --focus all keeps its scope in a series" {
	write_traced_run 2 1000
	write_traced_run 4 520
	{ prv-rawdata --focus all ranks_2.prv; prv-rawdata ranks_4.prv; } | pop-metrics -f json |
		assert_json '.runs | map(.scope) == ["all", "tracing"]'
}

@test "rawdata without the traced time, from version 0.1.0 or a pipe, names --focus tracing" {
	write_traced_run 2 1000
	write_traced_run 4 520
	prv-rawdata ranks_4.prv >large.json
	prv-rawdata ranks_2.prv | jq 'del(.focus, .tracing_scope)' >old.json
	pipe_file ranks_2.prv prv-rawdata >piped.json
	for small in old.json piped.json; do
		pop-metrics -f json "$small" large.json |
			assert_json '(.runs[0] | has_warning("--focus tracing")) and .runs[1].metrics.speedup == null'
	done
}

@test "the MPI phase of a whole run has its own counters, replay and routines" {
	write_iteration_trace
	# The single counter samples are split by useful time: 600 of 700 and 700 of 770.
	prv-rawdata a.prv | assert_json '.mpi_phase | .threads.useful_ins == [600, 1400] and
		has_quantities({useful_ins: 2000, outsidempi_tot: 1300, mpicomm_tot: 300, runtime_dim: 700, outsidempi_dim: 700}) and
		(.mpi_routines | has_fields({name: ["MPI_Allreduce"], count: [4], time: [300], wait: [100]}))'
}

@test "I/O that crosses the start of the MPI phase is clipped" {
	print_trace 1000 2 <<-EOF | prv-rawdata | assert_json '.mpi_phase | has_quantities({io_tot: 50, io_data_access: 50, useful_tot: 850})'
		call 1.1 0 100 $INIT
		run 1.1 100 900
		call 1.1 900 1000 $FINALIZE
		call 1.2 20 150 40000004:1
		run 1.2 150 200
	EOF
}

@test "nested regions count inclusively, and a recursive entry counts once" {
	print_trace 1000 1 >a.prv <<-EOF
		run 1.1 0 500 600 1000
		call 1.1 100 900 60000019:1
		call 1.1 200 700 60000019:2
		call 1.1 300 400 60000019:2
		event 1.1 1000 $INS:9000
	EOF
	printf '%s\n' EVENT_TYPE '0 60000019 User function' VALUES '0 End' '1 main' >a.pcf
	prv-rawdata --region-type 'user function' a.prv | assert_json '
		(get_region("main") | has_quantities({runtime: 800, useful_tot: 700, useful_ins: 7000})) and
		(get_region("60000019:2") | .count == 2 and
		has_quantities({runtime: 500, useful_tot: 400, useful_ins: 4000})) and
		(get_region("60000019") | has_quantities({runtime: 800}))'
}

@test "phases replace each other, and a thread without them inherits those of the first thread of its task" {
	print_trace 1000 3 2 <<-EOF | prv-rawdata --region-type 1000 --region-type 2000 >a.json
		run 1.1 0 1000
		run 1.2 300 500
		run 2.1 0 1000
		event 1.1 0 1000:1
		event 1.1 400 1000:2
		event 1.1 900 1000:0
		call 2.1 100 200 2000:5
	EOF
	assert_json '(get_region("1000:1") | has_quantities({runtime: 400, useful_tot: 500, useful_max: 400})) and
		(get_region("1000:2") | has_quantities({runtime: 500, useful_tot: 600, useful_avg: 200})) and
		(get_region("2000:5") | has_quantities({runtime: 100, useful_tot: 100}))' <a.json
}

@test "an absent region type is named in a warning or an error" {
	print_pair_trace >a.prv
	prv-rawdata --region-type 77 a.prv | assert_json '.regions == [] and has_warning("type 77")'
	assert_error 1 "no event type called 'Phase'" prv-rawdata --region-type Phase a.prv
}

@test "windows and slices average over the threads that ran anywhere" {
	print_trace 1000 3 <<<$'run 1.1 0 1000\nrun 1.2 750 1000' >a.prv
	prv-rawdata --to 50% a.prv | assert_json 'has_quantities({useful_avg: 250})'
	prv-rawdata --slices 4 a.prv |
		assert_json '.slices | has_fields({begin: [0, 250, 500, 750], useful_avg: [125, 125, 125, 250]})'
	prv-rawdata a.prv | assert_json '.slices.end | length == 100'
	assert_error 2 'slices' prv-rawdata --slices 0 a.prv
}

@test "slices divide the window" {
	write_iteration_trace
	prv-rawdata --from 200us --to 500us --slices 3 a.prv | jq .slices |
		assert_json 'has_fields({end: [300, 400, 500], useful_tot: [200, 50, 200], useful_max: [100, 50, 100]})'
}

@test "the time of each routine is split into waiting and transfer, and useful time is given by node" {
	print_pair_trace | sed '1s/:1(8):1:2(1:1,1:1)/:2(4,4):1:2(1:1,1:2)/' >a.prv
	print_row_file 'THREAD 1.1.1' 'THREAD 1.2.1' >a.row
	prv-rawdata a.prv | assert_json '(.nodes | has_fields({name: ["node-a", "node-b"], useful: [600, 600]})) and
		.mpi_routines ==
		{name: ["MPI_Send", "MPI_Recv"], count: [1, 1], time: [100, 400], wait: [0, 300], transfer: [100, 100]}'
}

# The probe does not block in the replay, so rank 2 waits from 100 to 400 in a receive that took 50 in the trace.
@test "waiting that the replay moves to a later routine is attributed to the routine that waited in the trace" {
	print_trace 1000 1 1 >a.prv <<-EOF
		run 1.1 0 400 410 1000
		call 1.1 400 410 50000001:3
		run 2.1 0 100 500 1000
		call 2.1 100 450 50000001:61
		call 2.1 450 500 $RECV
		message 1.1 400 410 2.1 450 500 8
	EOF
	prv-rawdata a.prv | assert_json '.mpi_routines | has_fields({name: ["MPI_Recv", "MPI_Isend", "MPI_Probe"],
		time: [50, 10, 350], wait: [50, 0, 250], transfer: [0, 10, 100]})'
}

# Tracing is off from 5 to 10 in each of 1500 periods of 10, so the scope has 1500 intervals.
@test "--detail full lists every interval of the scope, and the other levels the first 1000" {
	local level
	{
		echo '#Paraver (01/01/2024 at 10:00):15000:1(1):1:1(1:1),0'
		awk 'BEGIN { for (t = 0; t < 15000; t += 10) printf "1:1:1:1:1:%d:%d:1\n1:1:1:1:1:%d:%d:14\n", t, t + 5, t + 5, t + 10 }'
	} >a.prv
	prv-rawdata a.prv >unspecified.json
	assert_json '.stretches.end | length == 1000 and last == 9995' <unspecified.json
	for level in none default; do
		prv-rawdata --detail "$level" a.prv | cmp - unspecified.json
	done
	prv-rawdata --detail full a.prv | assert_json '.stretches.end | length == 1500 and last == 14995'
	assert_error 2 'none.*default.*full' prv-rawdata --detail some a.prv
}
