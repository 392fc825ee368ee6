#!/usr/bin/env bats
# The warning about runs of different programs, on recorded traces.
# shellcheck disable=SC2016 # jq has its own variables

load prv

@test "recorded traces of unequal work cause a warning, and a recorded series causes none" {
	local replay=replay/traces paraver=paraver/traces first second evidence series
	# pi-8 calls MPI_Bcast and MPI_Reduce once per rank, and prime-16 calls each 19 times.
	while read -r first second evidence; do
		prv-rawdata "$first.prv.gz" "$second.prv.gz" | pop-metrics -f json |
			jq -e '.runs[1].warnings | any(test("different program") and contains($evidence))' --arg evidence "$evidence"
	done <<-EOF
		$paraver/mpi-pi-two-nodes/pi-8 $paraver/mpi-prime/prime-16 38 collective calls per rank, and the reference 2
		$paraver/mpi-small/bcast-4 $paraver/mpi-pi-two-nodes/pi-8 the useful time per process
		$replay/halo/halo_4 $paraver/mpi-lulesh-two-apps/lulesh-8 only one of them contains MPI_Init
		$replay/halo/halo_2 $replay/edge/cut_halo_4 only one of them contains MPI_Init
	EOF
	for series in "$replay"/{epoch,halo,imagemagick} "$paraver"/omp-scaling-*; do
		prv-rawdata "$series"/*.prv.gz | pop-metrics -f json | jq -e '[.. | strings | select(test("different program"))] == []'
	done
}
