#!/usr/bin/env bats
# The rules of prvtools-replay(7) for MPI calls. The traces are synthetic, and the expected values are arithmetic.
# shellcheck disable=SC2153 # prv.bash sets SEND and RECV

load prv

ISEND=50000001:3 IRECV=50000001:4 WAIT=50000001:5 WAITALL=50000001:6 IALLREDUCE=50000002:155:50100004:1

# replay_ranks COUNT: prints the rawdata of the records on standard input, for ranks that share communicator 1. Rank 1 ends at
# 1000, and the others at their last call.
replay_ranks() {
	local threads
	mapfile -t threads < <(seq "$1" | sed 's/.*/1/')
	{ echo "c:1:1:$1:$(seq -s: "$1")" && seq -f 'run %g.1 0 1' "$1" && cat && echo 'event 1.1 1000 1000:1'; } |
		print_trace 1000 "${threads[@]}" >a.prv
	prv-rawdata a.prv
}

@test "MPI_Start and MPI_Startall of a large send do not wait for the receive" {
	# Rank 1 computes for 100 + 890. A blocking send would end at 600 + 890.
	for start in 123 124; do
		replay_ranks 2 <<-EOF | assert_json 'has_quantities({runtime_dim: 990}) and has_no_warnings'
			call 1.1 100 110 50000003:$start
			call 2.1 600 620 $RECV
			message 1.1 100 100 2.1 600 620 65536
		EOF
	done
}

@test "every wait and test routine completes a non-blocking collective" {
	# Rank 1 waits until 600, and has 380 remaining.
	for call in 50000001:{5,6,59,60} 50000003:{39,125,126,128}; do
		replay_ranks 2 <<-EOF | assert_json 'has_quantities({runtime_dim: 980}) and has_no_warnings'
			call 1.1 100 110 $IALLREDUCE
			call 1.1 200 620 $call
			call 2.1 600 610 $IALLREDUCE
			call 2.1 610 620 $call
		EOF
	done
}

@test "MPI_Waitall completes several collectives and a message together" {
	# Rank 2 starts the second collective at 600 - 20, and rank 1 has 380 remaining after that.
	replay_ranks 2 <<-EOF | assert_json 'has_quantities({runtime_dim: 960}) and has_no_warnings'
		call 1.1 90 100 $IRECV
		call 1.1 100 110 $IALLREDUCE
		call 1.1 110 120 $IALLREDUCE
		call 1.1 200 620 $WAITALL
		call 2.1 50 60 $SEND
		message 2.1 50 60 1.1 100 620 8
		call 2.1 300 310 $IALLREDUCE
		call 2.1 600 610 $IALLREDUCE
		call 2.1 610 620 $WAITALL
	EOF
}

@test "a call that returns before the last member starts does not complete the collective" {
	# Rank 1 computes for 480 up to the last call, waits until 600, and has 380 remaining.
	for call in "$WAITALL" 50000003:39; do
		replay_ranks 2 <<-EOF | assert_json 'has_quantities({runtime_dim: 980}) and has_no_warnings'
			call 1.1 100 110 $IALLREDUCE
			call 1.1 200 210 $call
			call 1.1 500 620 $call
			call 2.1 600 610 $IALLREDUCE
			call 2.1 610 620 $call
		EOF
	done
}

@test "an MPI_Waitall for messages leaves an overlapped collective to its own MPI_Wait" {
	# Rank 1 never waits: it reaches the MPI_Wait at 180 + 380, after the start at 290, and has 290 remaining.
	replay_ranks 2 <<-EOF | assert_json 'has_quantities({runtime_dim: 850}) and has_no_warnings'
		call 1.1 100 110 $IALLREDUCE
		call 1.1 110 120 $IRECV
		call 1.1 200 320 $WAITALL
		call 1.1 700 710 $WAIT
		call 2.1 50 60 $ISEND
		message 2.1 50 60 1.1 120 320 8
		call 2.1 300 310 $IALLREDUCE
		call 2.1 310 320 $WAITALL
	EOF
}

@test "a neighbourhood collective of two ranks waits for the other" {
	# Rank 1 waits until 600, and has 380 remaining.
	replay_ranks 2 <<-EOF | assert_json 'has_quantities({runtime_dim: 980}) and has_no_warnings'
		call 1.1 100 620 50000002:178:50100004:1
		call 2.1 600 620 50000002:178:50100004:1
	EOF
	replay_ranks 2 <<-EOF | assert_json 'has_quantities({runtime_dim: 980}) and has_no_warnings'
		call 1.1 100 110 50000002:179:50100004:1
		call 1.1 110 620 $WAIT
		call 2.1 600 610 50000002:179:50100004:1
		call 2.1 610 620 $WAIT
	EOF
}

@test "a wait for ranks that the trace does not name causes a warning with its routine and duration" {
	while read -r call name; do
		replay_ranks 3 <<<"call 1.1 100 620 $call" |
			assert_json "has_quantities({runtime_dim: 480}) and
				has_warning(\"0.520 ms .* $name, so Transfer may be too low\")"
	done <<-EOF
		50000002:178:50100004:1 MPI_Neighbor_alltoall
		50000003:23 MPI_Comm_split
		50000003:43 MPI_Cart_create
		50000004:68 MPI_Win_fence
		50000004:72 MPI_Win_wait
		50000004:74 MPI_Win_lock
		50000001:34 MPI_Ssend
	EOF
	for call in 50000002:179:50100004:1 50000001:37; do
		printf '%s\n' "call 1.1 100 110 $call" "call 1.1 200 620 $WAIT" | replay_ranks 3 |
			assert_json 'has_warning("0.420 ms .* MPI_I(neighbor_alltoall|ssend)")'
	done
}

@test "an omitted wait below 1% of the ideal runtime, and a large MPI_Ssend, cause no warning" {
	replay_ranks 2 <<<'call 1.1 100 109 50000004:68' |
		assert_json 'has_quantities({runtime_dim: 991}) and has_no_warnings'
	replay_ranks 2 <<-EOF | assert_json 'has_quantities({runtime_dim: 980}) and has_no_warnings'
		call 1.1 100 620 50000001:34
		call 2.1 600 620 $RECV
		message 1.1 100 620 2.1 600 620 65536
	EOF
}

@test "a probe causes a warning only for the work between it and its receive" {
	replay_probe() {
		replay_ranks 2 <<-EOF
			call 1.1 100 620 50000001:61
			call 1.1 $1 $1 $RECV
			call 2.1 600 610 $SEND
			message 2.1 600 610 1.1 $1 $1 8
		EOF
	}
	replay_probe 620 | assert_json 'has_quantities({runtime_dim: 980}) and has_no_warnings'
	replay_probe 820 | assert_json 'has_warning("0.200 ms .* MPI_Probe")'
}

@test "a message that is received before it is sent causes a clock skew warning" {
	replay_ranks 2 <<-EOF | assert_json 'has_warning("clocks that differ between ranks by at least 0.480 ms")'
		call 1.1 600 610 $SEND
		call 2.1 100 120 $RECV
		message 1.1 600 610 2.1 100 120 8
	EOF
}

@test "a barrier that ends before a member enters causes a clock skew warning, and a broadcast does not" {
	printf 'call %s %s\n' '1.1 600 610' "$BARRIER" '2.1 100 120' "$BARRIER" | replay_ranks 2 |
		assert_json 'has_warning("clocks that differ between ranks by at least 0.480 ms")'
	printf 'call %s 50000002:7:50100004:1\n' '1.1 600 610' '2.1 100 120' | replay_ranks 2 |
		assert_json has_no_warnings
}

@test "a routine whose value Extrae does not define is identified by its label" {
	print_trace 1500 1 1 >a.prv <<-EOF
		run 1.1 0 100 1010 1500
		call 1.1 100 1010 50000004:300
		event 1.1 1500 1000:1
		run 2.1 0 1000
		call 2.1 1000 1010 50000004:300
	EOF
	printf '%s\n' EVENT_TYPE '9 50000004 MPI One-sided' VALUES '300 MPI_Win_allocate' >a.pcf
	# Rank 1 is in the call for 1010 - 100 us.
	prv-rawdata a.prv | assert_json 'has_warning("0.910 ms .* not model, mostly for MPI_Win_allocate")'
}
