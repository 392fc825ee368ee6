# TALP's reports of several runs, of single ranks, without MPI and with GPUs. They are synthetic, with the keys and labels
# of DLB 3.7's src/talp/talp_output.c, and the expected values are arithmetic on their numbers.
load reports

# print_json USEFUL_SECONDS...: the report of an MPI run of 10 s with those ranks.
print_json() {
	jq -n '($ARGS.positional | map(. * 1e9)) as $useful | ($useful | length) as $count | {dlbVersion: "3.7.0",
		Application: {Global: {numCpus: $count, numMpiRanks: $count, numGpus: 0, elapsedTime: 1e10,
			usefulTime: ($useful | add), minMpiNormdProc: (1e10 - ($useful | max)),
			parallelEfficiency: (($useful | add) / $count / 1e10), deviceOffloadEfficiency: 1, gpuParallelEfficiency: 0}},
		Process: {Global: [$useful | to_entries[] | {rank: .key, elapsedTime: 1e10, usefulTime: .value}]}}' --jsonargs "$@"
}

# print_text USEFUL_SECONDS...: the same as text.
print_text() {
	print_json "$@" | jq -r '"Monitoring Region POP Metrics", "Name:  Global", "Elapsed Time:  10.00 s",
		"Parallel efficiency:  \(.Application.Global.parallelEfficiency)",
		(.Process.Global[] | "Monitoring Region Summary", "Name:  Global", "Rank:  \(.rank)",
			"Elapsed time:  10 s", "Useful time:  \(.usefulTime / 1e9) s") | "DLB[n:1]: ### \(.)"'
}

# print_partial RANK_COUNT CPU_COUNT RANK USEFUL_SECONDS: one file of --talp-partial-output, for a run of 10 s.
print_partial() {
	print_json "$4" | jq --argjson ranks "$1" --argjson cpus "$2" --argjson rank "$3" '.processInfo.pid = 100 + $rank
		| .Application.Global |= (.numMpiRanks = $ranks | .numCpus = $cpus | .usefulTime *= $cpus)
		| .Process.Global[0] |= (.rank = $rank | .numMpiCalls = 5 | .usefulTime *= $cpus)'
}

@test "of several reports, the last gives the figures and the metrics" {
	for first in print_json print_text; do
		for second in print_json print_text; do
			{ "$first" 9 9 9 9 && "$second" 8 4; } >job
			report-rawdata job |
				assert_json '.trace_mode == "Detailed+MPI" and .threads.useful == [8e6, 4e6]
				and get_figure("talp_parallel_efficiency") == 0.6 and (.warnings | length == 1 and (.[0] | test("several")))'
		done
	done
}

@test "a value that only an earlier report has is missing" {
	{
		print_json 9 9 9 | jq '.Application |= (.Global += {cycles: 5, deviceOffloadEfficiency: 0.5} | .solve = .Global)'
		print_json 8 4 | jq 'del(.Process)'
	} | report-rawdata | assert_json '[.trace_tasks, .raw_data.useful_max, .raw_data.useful_cyc, .threads,
		get_figure("talp_device_offload_efficiency", "regions")] == [2, 8e6, null, null, null, 1]'
}

@test "two CSV files that were appended to give their last run together" {
	printf '%s\n' name,numCpus,numMpiRanks,elapsedTime,usefulTime,parallelEfficiency Global,3,3,1000,2700,0.90 \
		Global,2,2,2000,2000,0.50 >pop.csv
	printf '%s\n' Region,Rank,ElapsedTime,UsefulTime Global,{0,1,2},1000,900 Global,0,2000,1500 Global,1,2000,500 >process.csv
	report-rawdata --one-run pop.csv process.csv |
		assert_json 'get_figure("talp_parallel_efficiency") == 0.5 and .threads.useful == [1.5, 0.5]'
}

@test "partial output gives metrics only from the files of all ranks" {
	for filter in . 'del(.Process)'; do
		for cpu_count in 1 4; do
			print_partial 2 "$cpu_count" 0 8 | jq "$filter" >rank0.json
			print_partial 2 "$cpu_count" 1 4 | jq "$filter" >rank1.json
			report-rawdata rank0.json |
				assert_json '.raw_data == null and get_figure("talp_parallel_efficiency") == 0.8 and (.warnings[0] | test("--one-run"))'
			report-rawdata --one-run rank0.json rank1.json >run.json
			assert_json '.warnings // [] | any(test("several")) | not' <run.json
			assert_json '[get_figure("talp_parallel_efficiency", "talp_communication_efficiency", "talp_load_balance")] == [0.6, 0.8, 0.75]
				and .trace_tasks == 2' <run.json
			pop-metrics --format json run.json | assert_json '.runs[0].metrics.parallel_eff | is_near(60)'
		done
	done
	{ print_partial 3 1 0 8 && print_partial 3 1 1 4; } | report-rawdata |
		assert_json '.raw_data == null and get_figure("talp_parallel_efficiency") == null'
	print_partial 2 1 0 8 | jq 'del(.Application)' | report-rawdata |
		assert_json '.raw_data == null and .warnings != null'
}

@test "a program without MPI gets its parallel and OpenMP efficiencies" {
	printf '%s\n' name,numCpus,numMpiRanks,elapsedTime,usefulTime,ompSerializationTime,ompLoadImbalanceTime,ompSchedulingTime,parallelEfficiency \
		Global,4,0,10000,24000,6000,10000,0,0.60 >openmp.csv
	printf '### %s\n' 'Monitoring Region POP Metrics' 'Name:  Global' 'Number of CPUs:  4' 'Number of MPI processes:  0' \
		'Elapsed Time (ns):  10000' 'Useful Time (ns):  24000' 'OpenMP Load Imbalance Time (ns):  10000' \
		'OpenMP Scheduling Time (ns):  0' 'OpenMP Serialization Time (ns):  6000' 'Parallel efficiency:  0.60' >openmp.txt
	for report in openmp.csv openmp.txt; do
		report-rawdata "$report" >run.json
		assert_json '[.trace_mode, .trace_tasks, .trace_threads, .warnings] == ["Detailed+OpenMP", 1, 4, null]' <run.json
		# 24 / 40, 24 / (24 + 6), and (24 + 6) / 40.
		pop-metrics --format json run.json | assert_json '.runs[0].metrics
			| [.parallel_eff, .omp_talp_serial_eff, .omp_talp_load_balance] | map(round) == [60, 80, 75]'
	done
	print_json 9 | jq '.Application.Global.numMpiRanks = 0' | report-rawdata |
		assert_json '[.trace_mode, .trace_process_count, .raw_data.useful_avg] == ["Detailed", 1, 9e6]'
}

@test "the GPU efficiencies are read from every format, and are missing without a GPU" {
	local figures='[get_figure("talp_" + ("parallel_efficiency", "load_balance", "device_offload_efficiency", "gpu_parallel_efficiency",
		"gpu_load_balance", "gpu_communication_efficiency", "gpu_orchestration_efficiency"))]'
	print_json 8 4 | jq '.Application.Global += {mpiLoadBalance: 0.95, deviceOffloadEfficiency: 0.7, gpuParallelEfficiency: 0.36,
		gpuLoadBalance: 0.9, gpuCommunicationEfficiency: 0.8, gpuOrchestrationEfficiency: 0.5}' >gpu.json
	jq -r '{name: "Global"} + .Application.Global | keys_unsorted, map(.) | join(",")' gpu.json >gpu.csv
	printf 'DLB[n:1]: ### %s\n' 'Monitoring Region POP Metrics' 'Name:  Global' Host ---- 'Parallel efficiency:  0.60' \
		' - MPI Parallel efficiency:  0.90' '    - Communication efficiency:  0.94' '    - Load Balance:  0.95' \
		' - Device Offload efficiency:  0.70' '' 'NVIDIA Device' ------------- 'Parallel efficiency:  0.36' \
		' - Load Balance:  0.90' ' - Communication efficiency:  0.80' ' - Orchestration efficiency:  0.50' >gpu.out
	printf '### %s\n' 'Monitoring Region POP Metrics' 'Name:  Global' '--- Host metrics ---' 'Parallel efficiency:  0.60' \
		'  - MPI Load Balance:  0.95' 'Device Offload efficiency:  0.70' '--- Device metrics ---' \
		'Device Parallel efficiency:  0.36' '  - Device Load Balance:  0.90' '  - Device Communication efficiency:  0.80' \
		'  - Device Orchestration efficiency:  0.50' >gpu.txt
	report-rawdata gpu.{json,csv,out,txt} |
		assert_json "map($figures) == [range(4) | [0.6, 0.95, 0.7, 0.36, 0.9, 0.8, 0.5]]" -s
	print_json 8 4 | report-rawdata | assert_json "${figures}[2:] | all(. == null)"
	sed '/Parallel efficiency:  0.60/d' gpu.out | report-rawdata |
		assert_json 'get_figure("talp_parallel_efficiency") == 0.9'
}

@test "a text report that is truncated within a number gives no value from that line" {
	printf '%s\n' '######### Monitoring Region POP Raw Data #########' '### Name: Global' '### Number of CPUs: 2' \
		'### Number of ranks: 2' '### Elapsed Time (ns): 10000000' '### Elapsed Useful: 9000000 ns' >start
	{ cat start && printf '### Useful CPU Time (Total): 16'; } | report-rawdata |
		assert_json '.raw_data == null and (.warnings[0] | test("line 7 .*truncated"))'
	{ cat start && printf '### Parallel efficiency: 0.8'; } | report-rawdata |
		assert_json 'get_figure("talp_parallel_efficiency") == null and (.warnings[0] | test("line 7 .*truncated"))'
	{ cat start && printf '### Parallel efficiency: 0.83'; } | report-rawdata |
		assert_json 'get_figure("talp_parallel_efficiency") == 0.83 and (.warnings[0] | test("line 7 .*newline"))'
	{ cat start && printf '### Parallel efficiency: 0.83\n### IPC: 1.00'; } | report-rawdata |
		assert_json 'get_figure("talp_parallel_efficiency") == 0.83 and .warnings == null'
}
