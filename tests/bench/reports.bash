# The jobs that time reports and checks. All their inputs are synthetic.
# shellcheck disable=SC2016,SC2034,SC2154 # sh -c expands its own arguments, and ./run owns the variables

# mpip-N: a report of N ranks, with as many lines on call sites as mpiP writes for 12 of them.
generate_mpip() {
	[[ ! -f $1.prv ]] || return 0
	awk -v ranks="${1##*-}" 'BEGIN {
		print "@ mpiP\n@--- MPI Time (seconds) ---\nTask    AppTime    MPITime     MPI%"
		for (r = 0; r < ranks; r++) printf "%4d %10.3g %10.3g %8.2f\n", r, 20, 1 + r % 2, 5 + r % 2 * 5
		printf "   * %10.3g %10.3g %8.2f\n", 20 * ranks, 1.5 * ranks, 7.5
		print "@--- Callsite Time statistics (all, milliseconds) ---"
		for (i = 0; i < 12 * ranks; i++) printf "Allreduce %12d %4d %6d %8.3g %8.3g %8.3g %6.2f %6.2f\n", i / ranks, i % ranks, 10, 3.2, 1.7, 0.04, 1.2, 15.3
	}' >"$1.prv"
}

# events-N: BENCH_SIZE of what otf2-print lists for N ranks, each of which computes 60 of every 100 ticks.
generate_events() {
	[[ ! -f $1.prv || $(cat "$1.stamp" 2>/dev/null) != "$size" ]] || return 0
	awk -v ranks="${1##*-}" -v size="$size" '
		function event(type, region, time,   r, head) {
			for (r = 0; r < ranks; r++) {
				head = sprintf("%15d %20.0f  ", r, 7396895680000000 + time)
				printf "%-32s %sMetric: 0, 2 Values: (\"PAPI_TOT_INS\" <0>; UINT64; %.0f), (\"PAPI_TOT_CYC\" <1>; UINT64; %.0f)\n", "METRIC", head, 3 * time, 2 * time
				printf "%-32s %sRegion: \"%s\" <7>\n", type, head, region
			}
		}
		BEGIN {
			print "=== OTF2-PRINT ==="
			event("LEAVE", "MPI_Init", 0)
			for (time = 0; time < size / ranks / 1050 * 100; time += 100) {
				event("ENTER", "solve", time); event("LEAVE", "solve", time + 60)
				event("ENTER", "MPI_Allreduce", time + 60); event("LEAVE", "MPI_Allreduce", time + 100)
			}
			event("ENTER", "MPI_Finalize", time)
		}' >"$1.prv"
	sync "$1.prv"
	echo "$size" >"$1.stamp"
}

# write_history PREFIX RUNS GROUPS FIGURES: earlier runs of one job, each with a different name and FIGURES more values,
# in turn in each group; and the latest run, which is slower and in the first group.
write_history() {
	[[ ! -f $1.prv ]] || return 0
	generate_mpip "$1-64"
	report-rawdata "$1-64.prv" | jq -c '.trace = "app.64.1.mpiP"' >"$1.before"
	rawdata-check --history "$1.first" "$1.before"
	awk -v count="$2" -v groups="$3" -v figures="$4" '{
		split($0, part, /"id": "[0-9a-f]*", "group": "[0-9a-f]*"|64\.1\.mpiP|"values": \{/)
		match($0, /"group": "[0-9a-f]*"/)
		for (i = 0; i < groups; i++) group[i] = i ? sprintf("\"group\": \"%016d\"", i) : substr($0, RSTART, RLENGTH)
		for (i = 0; i < figures; i++) values = values sprintf("\"kernel_avg_ns[void k%05d<float>(float*)]\": 250.5, ", i)
		for (i = 0; i < count; i++)
			printf "%s\"id\": \"%016d\", %s%s64.%d.mpiP%s\"values\": {%s%s\n", part[1], i, group[i % groups], part[2], i,
				part[3], values, part[4]
	}' "$1.first" >"$1.prv"
	jq -c '.trace = "app.64.9999999.mpiP" | .raw_data.runtime *= 2' "$1.before" >"$1.json"
	echo 'elapsed_time: [20, null, 0.1, s]' >"$1.yaml"
	rm "$1".{before,first} "$1-64.prv"
}

# history-N: N runs in one group.
generate_history() {
	write_history "$1" "${1##*-}" 1 0
}

# groups-N: N groups of 2,000 runs, which are all that a time series can include.
generate_groups() {
	write_history "$1" $((2000 * ${1##*-})) "${1##*-}" 0
}

# figures-N: 2,000 runs of N figures.
generate_figures() {
	write_history "$1" 2000 1 "${1##*-}"
}

has_report_efficiency() {
	jq '.raw_data | .useful_avg / .runtime | . == 0.925 or . == 0.6' "$2" | grep -qx true
}

job_report() {
	command=(report-rawdata "$1") check=has_report_efficiency must_succeed=1
}

job_report_pipe() {
	command=(sh -c 'cat "$0" | report-rawdata' "$1") check=has_report_efficiency must_succeed=1
}

copy_history() {
	cp "$1" "$scratch/history" && sync "$scratch/history"
}

has_changed_factor() {
	grep -q 'Communication efficiency fell' "$2"
}

job_check() {
	command=(sh -c 'rawdata-check --references "$0.yaml" --history "$1" "$0.json"; [ $? = 3 ]' "${1%.prv}" "$scratch/history")
	prepare=copy_history check=has_changed_factor must_succeed=1
}

job_trends() {
	job_check "$1"
	command[2]=${command[2]/--history/--format json --history}
}

# launches-N: a rocprof trace of N launches of 10,000 kernels, each of which takes 250 ns.
generate_launches() {
	[[ ! -f $1.prv ]] || return 0
	awk -v count="${1##*-}" 'BEGIN {
		print "Index,KernelName,gpu-id,grd,wgr,DispatchNs,BeginNs,EndNs"
		for (i = 0; i < count; i++) printf "%d,\"void k%05d<float, 8u>(float*, int)\",0,4096,256,%.0f,%.0f,%.0f\n", i, i % 10000, 1e15 + 1000 * i, 1e15 + 1000 * i + 9, 1e15 + 1000 * i + 259
	}' >"$1.prv"
}

has_kernel_times() {
	jq '.figures["kernel_avg_ns[void k00007<float, 8u>(float*, int)]"].value == 250' "$2" | grep -qx true
}

job_kernels() {
	command=(report-rawdata "$1") check=has_kernel_times must_succeed=1
}

has_parallel_efficiency() {
	grep -q 'Parallel efficiency .*92\.50%' "$2"
}

job_report_table() {
	command=(sh -c 'report-rawdata "$0" | pop-metrics' "$1") check=has_parallel_efficiency must_succeed=1
}

has_suggested_runtime() {
	grep -qF '"elapsed_time": [20,' "$2"
}

job_suggest() {
	command=(rawdata-check --suggest --history "$1") check=has_suggested_runtime must_succeed=1
}
