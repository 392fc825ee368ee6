# shellcheck shell=bash
# A synthetic report of each kind, named after it.
printf '%s\n' '@ mpiP' '@--- MPI Time (seconds) ---' 'Task AppTime MPITime MPI%' '0 10 4 40.00' '1 10 0 0.00' '* 20 4 20.00' \
	'mpiP: Storing mpiP output in [./a.mpiP].' >mpip
printf '%s\n' '# domain::sync: 1.5s' '# IAD: 1e-3s' '=== Total time for iteration(1) 4,25s' >sphexa
printf '%s\n' '10.5 (100%) main' '4 (38.1%)   + solve' '1 (9.5%)    | + solve_x' >cube-calltree
printf '%s\n' 'CrayPat/X:' 'Number of PEs (MPI ranks): 1' 'Table 9:  Wall Clock Time, Memory High Water Mark' \
	' 7.5 | 1,024.5 | Total' '| 7.5 | 80.2 | pe.0' '|====' 'Level,Samp%,Samp,Group/PE' '2,9%,30,MPI/pe.0' >craypat
printf '%s\n' 'Time (%)  Total Time (ns)  Instances  Name' '  60.5  1,200  3  void f<int, 2>(a)' '' \
	'Total (MB),Count,Operation' '1.5,2,[CUDA memcpy DtoH]' >nsys
printf '%s\n' '==1== Profiling result:' ' GPU activities: 60.00% 1ms 3 1us 1us 1us f(int)' \
	'"Type","Time(%)","Name"' '"API calls",40.0,"cudaFree"' >nvprof
printf '%s\n' '"Name";"Calls";"TotalDurationNs";"Percentage"' '"f";2;1.000;40,5' 'Total;2;1.000;40,5' >rocprof-stats
printf '%s\n' 'Index,KernelName,BeginNs,EndNs' '0,"f(a, b)",100,250' >rocprof-trace
printf '%s\n' 'Elapsed Time: 7.5s' 'Effective Physical Core Utilization: 90.0% (9 out of 10)' >vtune-summary
printf 'Function\tCPU Time\tCPU Time:Spin Time\nf\t5\t1\n' >vtune-hotspots
printf '%s\n' 'PatternName Count Mean Sum' 'mpi_latesender 12 0.5 6' >scalasca
{
	printf '%s\n' '=== OTF2-PRINT ===' 'CLOCK_PROPERTIES  Ticks per Seconds: 100' \
		'METRIC 0 5 Values: ("PAPI_TOT_INS" <0>; UINT64; 30), ("PAPI_TOT_CYC" <1>; UINT64; 20)'
	printf '%s 0 %s Region: "MPI_%s" <1>\n' LEAVE 11 Init ENTER 21 Send LEAVE 23 Send ENTER 61 Finalize
} >otf2-print
printf '%s\n' 'Benchmark Time CPU Iterations' 'a/f64 12.5 ns 12 ns 1000' \
	'{"benchmarks": [{"name": "b", "real_time": 2, "time_unit": "us"}]}' >gbench
printf '%s\n' '{"dlbVersion": "3", "Application": {"Global": {"elapsedTime": 2e9, "numMpiRanks": 1, "usefulTime": nan}},' \
	'"Process": {"Global": [{"rank": 0, "elapsedTime": 2e9, "usefulTime": 1e9}]}}' '### Monitoring Region POP Metrics' \
	'### Name: Global' '### Elapsed Time: 250 ms' '### Parallel efficiency: 0.50' >talp
printf '%s\n' 'Performance counter stats for x:' " 1'234 cycles # x" ' 1.5 seconds time elapsed' '2.5,msec,task-clock,1' >perf-stat
printf '%s\n' 'ROCPROFV3 SUMMARY:' '| NAME | DOMAIN | CALLS | DURATION (usec) | PERCENT (INC) |' \
	'| f | KERNEL_DISPATCH | 2 | 7.5 | 100.0 |' >rocprof-summary
