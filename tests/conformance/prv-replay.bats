#!/usr/bin/env bats
# The two recorded traces on which the replay differs from Dimemas on purpose. Each is rewritten twice: so that it has
# Dimemas's behaviour, which must give Dimemas's runtime, and into equivalent calls on which the two agree.
# shellcheck disable=SC2016 # jq has its own variables

load prv

# get_ideal_runtime_ns TRACE SED_SCRIPT: of the trace after it is rewritten by the script.
get_ideal_runtime_ns() {
	gzip -dc "$1.prv.gz" | sed -E "$2" | prv-rawdata --focus all | jq -e '.raw_data.runtime_dim * 1000 | round'
}

@test "persistent_large_4 differs from Dimemas only in that MPI_Start does not block" {
	trace=replay/traces/p2p/persistent_large_4
	actual=$(get_ideal_runtime_ns "$trace" '')
	with_sendrecv=$(get_ideal_runtime_ns "$trace" 's/:50000003:12[34]:/:50000003:41:/')
	with_small_messages=$(get_ideal_runtime_ns "$trace" '/^3:/s/:[0-9]+(:[0-9]+)$/:8\1/')
	dimemas=$(jq -e .ideal.runtime "$trace.expected.json")
	((with_sendrecv == dimemas))
	((actual == with_small_messages && actual < dimemas))
}

@test "icoll_waitall_4 differs from Dimemas only in that MPI_Waitall completes its two collectives" {
	trace=replay/traces/collectives/icoll_waitall_4
	actual=$(get_ideal_runtime_ns "$trace" '')
	with_cancel=$(get_ideal_runtime_ns "$trace" 's/:50000001:6:/:50000001:40:/')
	with_two_waits=$(get_ideal_runtime_ns "$trace" 's/:50000001:6:/:50000001:5:50000001:0:50000001:5:/')
	dimemas=$(jq -e .ideal.runtime "$trace.expected.json")
	((with_cancel == dimemas))
	((actual == with_two_waits && actual > dimemas))
}
