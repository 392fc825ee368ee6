# Report layouts of other profiler versions and options.
load reports

print_perf_report() {
	printf ' %s\n' "Performance counter stats for 'a':" "$@" '1.5 seconds time elapsed'
}

@test "nsys: kernels may have a row for each size of launch" {
	cat >sizes <<-'END'
		 Time (%)  Total Time (ns)  Instances  StdDev (ns)     GridXYZ         BlockXYZ     Name
		 --------  ---------------  ---------  -----------  --------------  --------------  ----
		     60.0            6,000          2          0.0  32768    1    1  1024    1    1  void f<2>(int)
		     30.0            3,000          1          0.0     4    4    1   128    1    1  <unnamed>::g
		     10.0            1,000          1          0.0     1    1    1    32    1    1  void f<2>(int)
	END
	local expected='[get_figure("kernel_pct[void f<2>(int)]", "kernel_pct[<unnamed>::g]")] == [70, 30]'
	report-rawdata sizes | assert_json "$expected"
	printf '%s\n' 'Time (%),Total Time (ns),Instances,GridXYZ,BlockXYZ,Name' '70.0,7,1,  4  1  1,  8  1  1,void f<2>(int)' \
		'30.0,3,1,  4  1  1,  8  1  1,<unnamed>::g' | report-rawdata | assert_json "$expected"
	printf '%s\n' '' 'Time (%)  Total Time (ns)  Instances  Name' '70.1  7,010  3  void f<2>(int)' | cat sizes - |
		report-rawdata | assert_json 'get_figure("kernel_pct[void f<2>(int)]") == 70.1'
}

@test "nvprof: an imported profile has no process number, and interleaved tables give no figures" {
	local times='1ms  1  1ms  1ms  1ms'
	printf '%s\n' '======== Profiling result:' "100.00%  $times  cuda_f" '======== API calls:' "90.00%  $times  cudaFree" |
		report-rawdata --figure 'kernel_pct[cuda]' --figure 'api_pct[cudaFree]' |
		assert_json '[get_figure("kernel_pct[cuda]", "api_pct[cudaFree]")] == [100, 90]'
	printf '%s\n' '=='{1,2}'== Profiling result:' " GPU activities:  "{8,9}"0.00%  $times  f" | report-rawdata |
		assert_json 'get_figure("kernel_pct[f]") == null and (.warnings[0] | test("interleaved"))'
}

@test "rocprof: a launch with several counters is not several launches" {
	printf '%s\n' Kernel_Name,Counter_Name,Counter_Value,Start_Timestamp,End_Timestamp f,A,1,10,30 f,A,1,40,80 >one.csv
	printf '%s\n' f,B,1,10,30 f,B,1,40,80 | cat one.csv - >two.csv
	report-rawdata one.csv two.csv |
		assert_json 'map([get_figure("kernel_avg_ns[f]", "kernel_calls[f]", "kernel_total_ns[f]")]) == [[30, 2, 60], [30, null, null]]' -s
}

@test "a CSV report that ends within a cell that is used fails as truncated" {
	printf '%s\n' Kernel_Name,Start_Timestamp,End_Timestamp,Grid_Size f,1000,1030,64 f,2000,2050,64 >complete.csv
	head -c -1 complete.csv >no_newline.csv
	sed '$s/,64//' complete.csv >short_row.csv
	report-rawdata no_newline.csv short_row.csv | assert_json 'map(get_figure("kernel_total_ns[f]")) == [80, 80]' -s
	head -c -5 complete.csv >truncated.csv
	run -1 report-rawdata truncated.csv
	[[ $output == *'truncated.csv:3: the file is truncated'* ]]
}

@test "VTune: a summary may be CSV, a snapshot, or without utilization" {
	printf '%s\n' 'Hierarchy Level,Metric Name,Metric Value' '0,Elapsed Time,2.5' '1,Function,Module,CPU Time' '1,f,a,1.5' \
		'0,Effective Physical Core Utilization,50.0% (1.000 out of 2)' >csv
	printf '%s\n' 'Elapsed Time: 2.5s' 'Logical Core Utilization: 25.0% (1.000 out of 4)' \
		'    Physical Core Utilization: 50.0% (1.000 out of 2)' >snapshot
	printf '%s\n' 'Elapsed Time: 2.5s' 'Collection and Platform Info' >memory
	report-rawdata csv snapshot memory |
		assert_json 'map([.figures[].value]) == [[50, null, 2.5], [50, 25, 2.5], [null, null, 2.5]]' -s
}

@test "gbench: a benchmark that was skipped has no time" {
	echo '{"benchmarks": [{"name": "a", "real_time": 2, "time_unit": "us"},
		{"name": "b", "skipped": true, "skip_message": "no GPU", "real_time": 0, "time_unit": "ns"}]}' |
		report-rawdata | assert_json '[get_figure("time_ns[a]", "time_ns[b]")] == [2000, null]'
}

@test "cube: two trees in one file are not added up" {
	printf '%s\n' '10 (100%)  main' '4 (40%)    + solve' >tree
	cat tree tree | report-rawdata |
		assert_json '[get_figure("total_time", "region_pct[solve]")] == [null, null] and .warnings != null'
	cp tree other
	report-rawdata --one-run tree other | assert_json 'get_figure("region_pct[solve]") == 40'
}

@test "mpiP: a list after the table is ignored, and useful time is never negative" {
	printf '%s\n' ' * Elapsed: 13.4 s' '7 8 9 10' | cat <(print_mpip_report 10 4 0) - | report-rawdata |
		assert_json 'get_figure("ranks") == 2 and .raw_data.useful_tot == 16e6'
	print_mpip_report 10 12 1 | report-rawdata |
		assert_json '.raw_data == null and (.warnings[0] | test("more time in MPI"))'
}

@test "TALP: the last run of a CSV file counts, and its ranks are in a file of their own" {
	printf '%s\n' name,numCpus,numMpiRanks,elapsedTime,usefulTime,parallelEfficiency Global,2,2,1000,1800,0.90 \
		Global,2,2,2000,2000,0.50 >nights.csv
	report-rawdata nights.csv |
		assert_json 'get_figure("talp_parallel_efficiency") == 0.5 and .raw_data.runtime == 2 and (.warnings[0] | test("several"))'
	printf '%s\n' Region,Rank,PID,CpuSet,ElapsedTime,UsefulTime Global,0,7,'"0,1"',2000,1500 Global,1,8,2,2000,500 \
		solve,0,7,0,10,10 | report-rawdata | assert_json '.threads.useful == [1.5, 0.5]'
}

@test "TALP: waiting for a GPU is not counted as imbalance" {
	echo '{"dlbVersion": "3.6", "Application": {"Global": {"numCpus": 2, "numMpiRanks": 2, "elapsedTime": 1e9,
		"usefulTime": 1.5e9, "minMpiNormdProc": 0, "parallelEfficiency": 0.75, "deviceOffloadEfficiency": 0.75}}}' |
		report-rawdata | pop-metrics --format json |
		assert_json '.runs[0].metrics | [.parallel_eff, .load_balance] == [75, null]'
}

@test "TALP: text that is truncated before its last rank is not read as a smaller run" {
	{
		printf 'DLB[n:1]: ### %s\n' 'Monitoring Region POP Metrics' 'Name:  Global' 'Parallel efficiency:  0.70'
		printf 'DLB[n:1]: ### %s\n' 'Monitoring Region Summary' 'Name:  Global' 'Rank:  0' \
			'Elapsed time:  10 s' 'Useful time:  5 s' \
			'Monitoring Region Summary' 'Name:  Global' 'Rank:  1' \
			'Elapsed time:  10 s' 'Useful time:  9 s'
	} >job
	report-rawdata job | assert_json '.threads.useful == [5e6, 9e6] and .warnings == null'
	head -n -5 job | report-rawdata | assert_json '.raw_data == null and (.warnings[0] | test("omit some ranks"))'
}

@test "CrayPat: a table truncated before its MPI group gives no metrics" {
	printf '%s\n' CrayPat/X: 'Number of PEs (MPI ranks): 2' Level,Samp%,Samp,Group/PE 0,100.0%,100.0,Total \
		2,90.0%,90.0,USER/pe.0 2,70.0%,70.0,USER/pe.1 2,10.0%,10.0,MPI/pe.0 2,30.0%,30.0,MPI/pe.1 >groups
	report-rawdata groups | assert_json '.threads.useful == [90, 70] and .raw_data.runtime == 100'
	head -n -2 groups >stops
	report-rawdata stops | assert_json '.raw_data == null and (.warnings[0] | test("truncated"))'
	cat stops - <<<'==== Additional details ====' | report-rawdata | assert_json '.raw_data.runtime == 90'
}

@test "perf: an event in two groups counts once, and those of two ranks are added" {
	print_perf_report '100  cycles:u' '300  instructions:u' '102  cycles:u' '5  cache-misses:u' >groups
	report-rawdata groups | assert_json '[get_figure("cycles", "instructions")] == [101, 300]'
	print_perf_report '2.50 msec task-clock' '100      cycles' >rank
	cat rank <(echo ' 9 cycles') rank >whole
	sed -n 'p;p' rank >mixed
	cat <(head -n 1 rank) rank <(tail -n +2 rank) >late
	report-rawdata whole mixed late |
		assert_json 'map([get_figure("cycles", "task_clock_ms")]) | unique == [[200, 5]]' -s
	print_perf_report 'CPU0  100  cycles' 'CPU1  50  cycles' | report-rawdata |
		assert_json 'get_figure("cycles") == 150'
}

@test "perf: ranks may have prefixes before their lines, and Open MPI's tags within them" {
	print_perf_report '2.50 msec task-clock' '100      cycles' >rank
	{ echo 'job 7 starts' && paste -d '\n' <(sed 's/^/ 9: /' rank) <(sed 's/^/10: /' rank); } >srun
	sed 's/^/[1,0]<stderr>:/; p; s/1,0/1,1/; s/100/&[1,1]<stderr>:/' rank >mpirun
	report-rawdata srun mpirun |
		assert_json 'map([get_figure("cycles", "task_clock_ms")]) == [[200, 5], [200, 5]]' -s
}

@test "perf: JSON may have decimal commas, a comma too many, and intervals with their summary" {
	echo '{"counter-value" : "1,500000", "unit" : "msec", "event" : "task-clock", "pcnt-running" : 100,00, }' |
		report-rawdata | assert_json 'get_figure("task_clock_ms") == 1.5'
	printf '{%s"counter-value" : "%d.000000", "event" : "cycles"}\n' '"interval" : 1.0, ' 3 '"interval" : 2.0, ' 4 '' 7 |
		report-rawdata | assert_json 'get_figure("cycles") == 7'
}

@test "perf: CSV may have any separator, also one that is in a name" {
	for gap in '|' ' ' : @ :: -; do
		printf '%s\n' 2.50,msec,task-clock,4.18%,900,100.00,0.4,CPUs 1.000000001,CPU0,30,,cycles:u,900,50.00,, \
			1.000000001,CPU1,12,,cycles:u,900,50.00,, '<not supported>,,instructions,0,100.00,,' |
			sed "s/,/$gap/g" | report-rawdata |
			assert_json '[get_figure("task_clock_ms", "event[cycles:u]", "instructions")] == [2.5, 42, null]'
	done
	run -1 report-rawdata <<<$'12  solve 3456 5.67\n  cycles 900 50.00'
}

@test "perf: CSV may be by socket, and have any events" {
	printf '%s\n' S0,4,30,,cpu-cycles,900,100.00,, S1,4,12,,cpu-cycles,900,100.00,, \
		S0,4,5,,cpu/event=0x3c,umask={0,1}/,900,100.00,, | report-rawdata |
		assert_json '[get_figure("cycles", "event[cpu/event=0x3c,umask=1/]")] == [42, 5]'
}

@test "nsys: a combined table gives shares within each category, unless it is truncated" {
	cat >combined <<-'END'
		 Time (%)  Total Time (ns)  Instances   Category             Operation
		 --------  ---------------  ---------  -----------  ----------------------------
		     50.0        1,000,000          1  CUDA_API     cudaMalloc
		     30.0          600,000         10  CUDA_KERNEL  relax(int, double *)
		     10.0          200,000         10  CUDA_KERNEL  norm(int)
		      7.5          150,000          4  MEMORY_OPER  [CUDA memcpy Host-to-Device]
		      2.5           50,000          4  MEMORY_OPER  [CUDA memcpy Unified Device-to-Host]
	END
	sed -E '2d; s/([0-9]),/\1/g; s/^ +//; s/  +/,/g; s/relax.*/"&"/' combined >combined.csv
	report-rawdata combined combined.csv |
		assert_json 'map([get_figure("kernel_pct[relax(int, double *)]", "api_pct[cudaMalloc]",
		"%CUDA_memcpy_DtoH_time")]) == [[75, 100, 25], [75, 100, 25]]' -s
	head -n 4 combined | report-rawdata |
		assert_json 'all(.figures[]; . == null) and (.warnings[0] | test("truncated"))'
}

@test "nsys: copies to the host include those of unified memory" {
	for name in 'Unified Memory memcpy DtoH' 'memcpy Unified Device-to-Host'; do
		printf '%s\n' 'Time (%)  Total Time (ns)  Count  Operation' "70.0  700  5  [CUDA $name]" \
			'20.0  200  5  [CUDA Unified Memory memcpy HtoD]' '10.0  100  1  [CUDA memcpy DtoH]' '' \
			'Total (MB)  Count  Operation' "1.024  5  [CUDA $name]" '2.048  1  [CUDA memcpy DtoH]' | report-rawdata |
			assert_json 'get_figure("%CUDA_memcpy_DtoH_time") == 80 and (get_figure("CUDA_memcpy_DtoH_KiB") | is_near(3000))'
	done
}

# print_rocprof_summary TITLE UNIT ROW...: each ROW is NAME|DOMAIN|CALLS|DURATION|PERCENT.
print_rocprof_summary() {
	printf '\n    ROCPROFV3 %s:\n\n' "$1"
	echo "    | NAME | DOMAIN | CALLS | DURATION ($2) | AVERAGE ($2) | PERCENT (INC) | MIN ($2) | MAX ($2) | STDDEV |"
	echo '    |------|--------|-------|---|---|---|---|---|---|'
	printf '%s\n' "${@:3}" | sed -E 's/\|([^|]*)$/|1.000e+00|\1|1|2|1.000e-01/; s/\|/ | /g; s/.*/    | & |/'
}

@test "rocprofv3: a summary gives shares within each domain, and a kernel in several tables counts once" {
	local expected='[get_figure("kernel_calls[relax]", "kernel_total_ns[relax]", "kernel_pct[relax]", "api_pct[hipFree]")]'
	print_rocprof_summary SUMMARY msec 'hipMalloc|HIP_API|1|4.5|45.0' 'relax|KERNEL_DISPATCH|500|3|30.0' \
		'hipFree|HIP_API|1|1.5|15.0' 'norm|KERNEL_DISPATCH|250|1|10.0' >all
	print_rocprof_summary 'KERNEL_DISPATCH SUMMARY' msec 'relax|KERNEL_DISPATCH|500|3|75.0' 'norm|KERNEL_DISPATCH|250|1|25.0' >domain
	sed 's/SUMMARY/KERNEL_DISPATCH + HIP_API &/' all >group
	cat domain group all >every_table
	cat domain group >without_all
	report-rawdata all group every_table without_all |
		assert_json "map($expected) == [range(4) | [500, 3e6, 75, 25]]" -s
	report-rawdata domain | assert_json "$expected == [500, 3e6, 75, null]"
	cat all all | report-rawdata | assert_json "$expected == [1000, 6e6, 75, 25]"
	head -n -1 all | report-rawdata |
		assert_json "$expected == [500, 3e6, null, null] and (.warnings[0] | test(\"truncated\"))"
	sed p all | report-rawdata |
		assert_json "$expected == [1000, 6e6, null, null] and (.warnings[0] | test(\"interleaved\"))"
}

@test "mpiP: a table that omits ranks gives no metrics, and means only if the rank count is known" {
	print_mpip_report 10 1 2 3 4 5 6 7 8 >complete
	sed '/^ *[2-6] /d' complete >middle
	sed '/^ *[2-7] /d' complete >end
	sed '1a @ MPI Task Assignment      : 7 node1' end >assigned
	sed '/^ *1 /a ...' complete | report-rawdata | assert_json '.raw_data == null'
	report-rawdata middle end assigned >runs.json
	assert_json 'map([get_figure("ranks", "mpip_avg_mpi_time", "%mpip_avg_mpi_time")]) == [[8, 4.5, 45], [null, null, 45], [8, 4.5, 45]]' -s <runs.json
	assert_json 'all(.raw_data == null and get_figure("%mpip_avg_mpi_time_max") == null and (.warnings[0] | test("omits")))' -s <runs.json
}

@test "CrayPat: a table that is truncated within a small group, or omits rows, gives no metrics" {
	printf '%s\n' CrayPat/X: 'Number of PEs (MPI ranks): 2' Level,Samp%,Samp,Group/PE 0,100.0%,1000.0,Total \
		1,80.0%,800.0,USER 2,90.0%,900.0,USER/pe.0 2,70.0%,700.0,USER/pe.1 \
		1,19.0%,190.0,MPI 2,9.0%,90.0,MPI/pe.0 2,29.0%,290.0,MPI/pe.1 \
		1,1.0%,10.0,ETC 2,1.0%,10.0,ETC/pe.0 2,1.0%,10.0,ETC/pe.1 >groups
	report-rawdata groups | assert_json '.threads.useful == [910, 710]'
	head -n -1 groups >truncated
	sed '/MPI\/pe.1/d; $a ==== Additional details ====' groups >omitted
	cat groups - truncated <<<'==== Additional details ====' >second_truncated
	report-rawdata truncated omitted second_truncated |
		assert_json 'length == 3 and all(.raw_data == null and (.warnings[0] | test("truncated")))' -s
}
