#!/bin/sh
# Writes the synthetic traces before_N and after_N, for N of 2, 4 and 8 ranks, into the current directory.
#
# Each of 10 steps has 80 ms of interior work, shared evenly, 8 ms of boundary work, and an MPI_Allreduce of 0.2 ms.
# Before the tuning, rank 0 does all the boundary work. After it, that work is shared evenly too.
set -eu

# print_trace VERSION RANK_COUNT
print_trace() {
	awk -v version="$1" -v rank_count="$2" '
		function print_state(rank, begin_ns, end_ns, state) {
			printf "1:%d:1:%d:1:%d:%d:%d\n", rank, rank, begin_ns, end_ns, state
		}
		function print_collective_event(rank, time_ns, value) {
			printf "2:%d:1:%d:1:%d:50000002:%s\n", rank, rank, time_ns, value
		}
		BEGIN {
			step_count = 10
			interior_ns = 80e6 / rank_count
			boundary_rank_count = version == "before" ? 1 : rank_count
			boundary_ns = 8e6 / boundary_rank_count
			step_ns = interior_ns + boundary_ns + 0.2e6
			for (rank = 1; rank <= rank_count; rank++) {
				tasks = tasks (rank > 1 ? "," : "") "1:1"
				members = members ":" rank
			}
			printf "#Paraver (01/01/2027 at 00:00):%d_ns:1(%d):1:%d(%s),1\n", step_count * step_ns, rank_count,
				rank_count, tasks
			printf "c:1:1:%d%s\n# Synthetic, not a measurement.\n", rank_count, members
			for (begin_ns = 0; begin_ns < step_count * step_ns; begin_ns += step_ns) {
				for (rank = 1; rank <= rank_count; rank++) {
					call_ns[rank] = begin_ns + interior_ns + (rank <= boundary_rank_count) * boundary_ns
					print_state(rank, begin_ns, call_ns[rank], 1)
				}
				# Rank 0 arrives last, so this order keeps the records sorted by time.
				for (rank = rank_count; rank >= 1; rank--) {
					print_state(rank, call_ns[rank], begin_ns + step_ns, 13)
					print_collective_event(rank, call_ns[rank], "10:50100004:1")
				}
				for (rank = 1; rank <= rank_count; rank++)
					print_collective_event(rank, begin_ns + step_ns, 0)
			}
		}'
}

for version in before after; do
	for rank_count in 2 4 8; do
		print_trace $version $rank_count | gzip -n >"${version}_$rank_count.prv.gz"
		printf '%s\n' STATES '1    Running' '13    Group Communication' '' EVENT_TYPE \
			'9    50000002    MPI Collective Comm' VALUES '0    Outside MPI' '10    MPI_Allreduce' \
			>"${version}_$rank_count.pcf"
	done
done
