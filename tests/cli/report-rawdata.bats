load reports

write_timer_rules() {
	cat >app.yaml <<-'END'
		signature: '^MyApp'
		figures:
		  time[name]: {rows: '^(?<name>\w+) took (?<value>\S+) (?<unit>\w+)$', unit: s, across: max}
		  share: 100 * time[solve] / sum(time)
	END
}

@test "mpiP reports give the scaling table" {
	print_mpip_report 10 4 0 >two.mpiP
	print_mpip_report 8 4 4 4 4 >four.mpiP
	report-rawdata four.mpiP two.mpiP | pop-metrics --format json |
		assert_json '.runs | map(.metrics | [.load_balance, .comm_eff, .speedup]) == [[80, 100, 1], [100, 50, 1.25]]'
	report-rawdata --format table two.mpiP | grep -E '^  mpip_avg_mpi_time +2\.00 s$'
}

@test "runs that are read from the same pipe name remain separate in a study" {
	for times in '1 3' '1 1 1 3'; do
		read -ra in_mpi <<<"$times"
		print_mpip_report 10 "${in_mpi[@]}" | report-rawdata /dev/stdin
	done | rawdata-merge | assert_json '[.runs[].trace_tasks] == [2, 4]'
}

@test "a truncated or duplicate table gives no metrics" {
	print_mpip_report 10 4 0 1 >whole
	head -n 5 whole | report-rawdata 2>errors | assert_json '[.raw_data, .figures[]] | all(. == null)'
	grep -q 'truncated' errors
	cat whole whole | report-rawdata |
		assert_json '.raw_data == null and get_figure("ranks") == 3 and (.warnings | length == 1)'
}

@test "a user's timers take four lines, and units are converted" {
	write_timer_rules
	printf 'MyApp\nsolve took 2 s\nio took 500 ms\nsolve took 5.5 s\n' >log
	report-rawdata --rules app.yaml log |
		assert_json '.kinds == ["app"] and .figures["time[io]"] == {value: 0.5, unit: "s"} and get_figure("share") == 93.75'
	report-rawdata --rules app.yaml --figure 'time[none]' --figure share log |
		assert_json '.figures | map_values(.value) == {"time[none]": null, share: 93.75}'
	report-rawdata --rules app.yaml --list --kind app | grep -x '  time\[name\] (s)'
}

@test "a user's rule adds to a kind, or replaces it if it has a signature" {
	printf '# domain::sync: 1s\n=== Total time for iteration(1) 4s\n' >log
	printf 'kind: sphexa\nfigures:\n  part[name]: timer[$%s] / Elapsed\n' name >more.yaml
	report-rawdata --rules more.yaml log |
		assert_json 'get_figure("part[domain::sync]") == 0.25 and get_figure("Elapsed") == 4'
	printf 'kind: sphexa\nsignature: Total\nfigures: {lines: {rows: s, reduce: count}}\n' >new.yaml
	report-rawdata --rules new.yaml log | assert_json '.figures | map_values(.value) == {lines: 2}'
}

@test "a user's kind sees rank prefixes, unless it sets cut_labels" {
	printf '%s\n' '0: solve 2' '1: solve 3' >job
	printf '%s\n' "signature: '^\\d+: solve'" \
		"figures: {'t[name]': {rows: '^(?<name>\\d+): solve (?<value>.+)'}}" >keeps.yaml
	printf '%s\n' "signature: '^solve'" 'cut_labels: true' "figures: {all: {rows: '^solve (?<value>.+)'}}" >cuts.yaml
	report-rawdata --rules keeps.yaml --rules cuts.yaml job |
		assert_json '[get_figure("t[0]", "t[1]", "all")] == [2, 3, 5]'
}

@test "a number that cannot be read makes its figure missing, not smaller" {
	write_timer_rules
	printf 'MyApp\nsolve took 2 s\nsolve took ***** s\nio took 1 s\n' >log
	report-rawdata --rules app.yaml log 2>errors |
		assert_json '[get_figure("time[solve]"), get_figure("share"), get_figure("time[io]")] == [null, null, 1]'
	grep -q 'line 3 of log' errors
	printf 'Spin Time,CPU Time,Function\n1,2,f\n' | sed 's/Spin/CPU Time:&/; $a 1,,g' | report-rawdata |
		assert_json 'get_figure("vtune_cput") == null'
}

@test "the other numbers in the file, or else decimal_comma, disambiguate 1,024" {
	write_timer_rules
	printf 'MyApp\nio took 1,024 s\n' >log
	run -1 report-rawdata --rules app.yaml log
	[[ $output == *"log:2: "*"1,024"*decimal_comma* ]]
	report-rawdata --rules app.yaml --param decimal_comma=true log | assert_json 'get_figure("time[io]") == 1.024'
	cat log <(echo 'solve took 0,5 s') | report-rawdata --rules app.yaml |
		assert_json 'get_figure("time[io]") == 1.024'
	cat log <(echo 'solve took 0.5 s') | report-rawdata --rules app.yaml |
		assert_json 'get_figure("time[io]") == 1024'
}

@test "the files of one run are reduced together" {
	printf '"Name","Calls","TotalDurationNs","AverageNs","Percentage"\n' | tee a.csv b.csv >c_hip_api_stats.csv
	echo 'void f<int, 2>(a, b),2,100,50,40' >>a.csv
	echo '"void f<int, 2>(a, b)",1,20,20,60' >>b.csv
	echo '"hipFree<int, 2>",1,20,20,100' >>c_hip_api_stats.csv
	report-rawdata --one-run --figure 'kernel_pct[<int, 2>]' --figure 'kernel_calls[f<]' a.csv ./*.csv |
		assert_json '.figures | map(.value) == [50, 3]'
}

@test "a decimal comma without quotes in a CSV row is refused" {
	printf 'Name,Calls,TotalDurationNs,AverageNs,Percentage\nf,2,100,50,40,5\n' >a.csv
	run -1 report-rawdata a.csv
	[[ $output == *"a.csv:2: the row has 6 cells and the header 5"* ]]
}

@test "a line break in a quoted CSV cell is refused, not read as two rows" {
	printf 'Name,Calls,TotalDurationNs,AverageNs,Percentage\n"long\nname",2,100,50,100\n' >a.csv
	run -1 report-rawdata a.csv
	[[ $output == *"a.csv:2: a quoted cell does not end on its line"* ]]
}

@test "a job's output links to reports, which are read and not overwritten" {
	mkdir job
	print_mpip_report 10 4 0 >job/two.mpiP
	print_mpip_report 8 4 4 4 4 >job/four.mpiP
	echo 'mpiP: Storing mpiP output in [./two.mpiP].' >job/one.out
	report-rawdata job/one.out |
		assert_json 'get_figure("report_path") == "./two.mpiP" and .raw_data.useful_tot == 16e6'
	run -1 report-rawdata -o job/two.mpiP job/one.out
	grep -q '@ mpiP' job/two.mpiP

	printf 'mpiP: Storing mpiP output in [%s].\n' /moved/two.mpiP four.mpiP lost.mpiP >job/loop.out
	report-rawdata job/loop.out 2>errors | assert_json 'map(get_figure("ranks")) == [2, 4]' -s
	grep -q 'linked report lost.mpiP does not exist' errors

	printf "vtune: Using result path \`%s'\n" "$PWD"/job/node{1,2} | tee job/vtune.out >job/node1.csv
	printf 'Function;CPU Time;CPU Time:Spin Time\nf;%s;1\n' 3 >>job/node1.csv
	printf 'Function\tCPU Time:Spin Time\tCPU Time\nf\t1\t%s\n' 5 >job/node2.csv
	report-rawdata job/vtune.out job/node1.csv | assert_json 'map(get_figure("vtune_cput")) == [8, 3]' -s
}

@test "a report that a job both names and prints counts once" {
	print_mpip_report 10 4 0 >two.mpiP
	cat <(echo 'mpiP: Storing mpiP output in [./two.mpiP].') two.mpiP >job.out
	report-rawdata job.out | assert_json '.raw_data.useful_tot == 16e6 and .warnings == null'
	printf 'Function,CPU Time\nf,3\n' >node.csv
	cat <(echo "amplxe: Using result path \`node'") node.csv >job.out
	head -n 1 job.out >quiet.out
	report-rawdata job.out quiet.out | assert_json 'map(get_figure("vtune_cput")) == [3, 3]' -s
}

@test "empty lines in CSV hide neither an invalid cell nor a name with commas" {
	printf '%s\n\n' Name,Calls,TotalDurationNs,AverageNs,Percentage f,1,10,10,4 'g<a, b>,2,8,4,5' f,1,NaN,10,4 |
		report-rawdata |
		assert_json '[get_figure("kernel_total_ns[f]", "kernel_total_ns[g<a, b>]")] == [null, 8]'
}

@test "job output after a CSV table is not read as rows" {
	printf '%s\n' Name,Calls,TotalDurationNs,AverageNs,Percentage f,2,100,50,40 g,n/a,n/a,n/a,n/a 'a, b, c, d' f,1,10,10,4 \
		'finished, 12 s' Index,KernelName,gpu-id,grd,wgr,BeginNs,EndNs 0,f,0,64,64,10,30 '' '"done' 1,2,3,4,5,6,7,8,9 | report-rawdata |
		assert_json '.warnings == null and [.figures | keys[] | select(test("calls"))] ==
			["kernel_calls[f]", "rocprof-trace:kernel_calls[f]"] and get_figure("kernel_calls[f]") == 3'
}

@test "a kind that is detected late in a long file or pipe is read from the start" {
	{
		echo 'Elapsed Time: 7.5s'
		repeat_text 30000 '# domain::sync: 0.5s'$'\n''some other line'
		echo 'Effective Physical Core Utilization: 90.0% (9 out of 10)'
	} >log
	local expected='get_figure("vtune_elapsed_max") == 7.5 and get_figure("timer[domain::sync]") == 15000'
	report-rawdata log | assert_json "$expected"
	report-rawdata < <(cat log) | assert_json "$expected"
}

@test "nested MPI calls count once, in a window from MPI_Init to MPI_Finalize" {
	{
		echo '=== OTF2-PRINT ==='
		for rank in 0 1; do
			printf "%s $rank 90071992547410%s  Region: \"MPI_%s\" <1>\n" ENTER 00 Init LEAVE 11 Init ENTER 21 Bcast \
				ENTER 22 Send LEAVE 23 Send LEAVE "$((31 + 20 * rank))" Bcast ENTER 61 Finalize
		done
	} >events
	report-rawdata events |
		assert_json '.time_unit == "ticks" and .raw_data.runtime == 50 and .threads.useful == [40, 20]'
	report-rawdata --param ticks_per_second=10 events |
		assert_json '.time_unit == null and .raw_data.runtime == 5e6'
	head -n -1 events | report-rawdata | assert_json '.raw_data == null and (.warnings | length == 1)'
}

@test "TALP's labels count only in their own branch, and its JSON may contain nan" {
	printf 'DLB[n:1]: ### %s\n' 'Monitoring Region POP Metrics' 'Name:  Global' 'Elapsed Time:  250 ms' \
		' - OpenMP Parallel efficiency:  0.50' '    - Load Balance:  0.60' >threads
	report-rawdata threads |
		assert_json '[get_figure("talp_elapsed", "talp_parallel_efficiency", "talp_load_balance")] == [0.25, 0.5, null]'
	printf 'x\n{"dlbVersion": "3.5",\n"Application": {"Global": {"elapsedTime": 2e9, "mpiLoadBalance": -nan}}}\n' |
		report-rawdata | assert_json '[get_figure("talp_elapsed", "talp_load_balance")] == [2, null]'
}

@test "a file that is not a report yields a failed run, and later files are still read" {
	print_mpip_report 10 4 0 >two.mpiP
	echo hello >other
	run -1 --separate-stderr report-rawdata other absent two.mpiP
	assert_json 'map(.error != null) == [true, true, false]' -s <<<"$output"
	run -1 report-rawdata --kind nsys two.mpiP
	[[ $output == *"has none of the figures of nsys"* ]]
}

@test "an error in a rule names its file and line" {
	while IFS='|' read -r figure cause; do
		printf 'figures:\n  a: {rows: "(?<value>.)"}\n  %s\n' "$figure" >bad.yaml
		run -2 report-rawdata --rules bad.yaml --list
		[[ $output == "report-rawdata: bad.yaml:3: "*"$cause"* ]]
	done <<-'END'
		b: {rows: "("}|invalid pattern
		b: {rows: x}|no field 'value'
		b: {row: x}|nearest valid key is 'rows'
		b: {rows: x, reduce: avg}|not 'avg'
		b: {table: t}|no table 't'
		b: a +|expected a number or a name
		b: b + 1|nor a figure defined above
		b: a[x]|is a scalar figure
		b c: a|invalid figure name
	END
	for option in --kind=mpi --figure=kernel_pct --param=location=3 --param=locations=many; do
		run -2 report-rawdata --list "$option"
	done
}

@test "a pattern that exceeds the backtracking limit is an error" {
	for pattern in '^(a+)+$' '(a|aa)+$' '.*.*.*=\d'; do
		printf "figures: {n: {reduce: count, rows: '%s'}}\n" "$pattern" >slow.yaml
		printf '%03000d!=\n' 0 | tr 0 a >log
		run -1 timeout 60 report-rawdata --rules slow.yaml log
		[[ $output == *"log:1: the pattern at slow.yaml:1 exceeds the backtracking limit"* ]]
	done
}

@test "a total that was added to a CSV file is not a row, but a function called total is" {
	printf '%s\n' 'Module,Function,CPU Time' a,f,2 a,total,3 ,Total,5 'GRAND TOTAL,all,5' | report-rawdata |
		assert_json '[get_figure("vtune_cput", "functions")] == [5, 2]'
}

@test "case, blanks and underscores in a header make no difference" {
	for header in name,calls,total_duration_ns,percentage 'NAME,Calls,Total Duration Ns,Percentage'; do
		printf '%s\n' "$header" f,2,100,40 | report-rawdata |
			assert_json 'get_figure("kernel_total_ns[f]") == 100'
	done
	printf '%s\n' 'kernel name,begin_ns,End-Ns' f,2,100 | report-rawdata |
		assert_json 'get_figure("kernel_total_ns[f]") == 98'
	printf '%s\n' function,cpu_time,cpu_time:spin_time f,4,1 | report-rawdata |
		assert_json 'get_figure("%vtune_cput_spint") == 25'
	printf '%s\n' 'time_(%),total_time_(ns),num_calls,name' 40,5,1,cuInit | report-rawdata |
		assert_json 'get_figure("api_pct[cuInit]") == 40'
}

@test "a sum over names counts a name once, even if it is a substring of another" {
	printf '%s\n' 'figures:' '  t[text]: {rows: "^(?<name>.+) (?<value>.+)"}' "  twice[text]: 2 * t[\$text]" \
		'  all: sum(t)' '  all_twice: sum(twice)' >app.yaml
	printf '%s\n' 'solve 1' 'solve_x 2' | report-rawdata --rules app.yaml |
		assert_json '[get_figure("t[solve]", "all", "all_twice")] == [3, 3, 6]'
}

@test "many patterns fit in a small address space, and too many kinds are refused" {
	{
		echo figures:
		printf '  n%d: {rows: x, reduce: count}\n' {1..201}
	} >many.yaml
	(
		[[ ${SANITIZER-} ]] || ulimit -v 200000
		seq -f 'x%9999.0f' 1000 | report-rawdata --rules many.yaml | assert_json 'get_figure("n201") == 1000'
	)
	printf -- '- {kind: k%d, figures: {n: 1}}\n' {1..201} >many.yaml
	run -2 report-rawdata --rules many.yaml --list
	[[ $output == *"many.yaml: has more than 200 kinds"* ]]
}

@test "errors name a missing column, and a no-break space in a rule" {
	printf '%s\n' Calls,TotalDurationNs,Percentage 2,100,40 >a.csv
	run -1 report-rawdata a.csv
	[[ $output == *"a.csv: has none of the figures of rocprof-stats, and no column 'Name'"* ]]
	printf 'kind:\xc2\xa0app\nfigures: {n: 1}\n' >pasted.yaml
	run -2 report-rawdata --rules pasted.yaml --list
	[[ $output == *"no-break space"* ]]
}

@test "a long list of numbers in a job's output does not hide its reports" {
	for separator in ',' . ' ' ';' $'\t' '|'; do
		seq -s "$separator" 100 300000 >list
		printf '%s\n' " Performance counter stats for 'a':" "$(<list)" '100  cycles' '200  instructions' |
			cat list - <(print_mpip_report 10 4 0) list | report-rawdata |
			assert_json '[get_figure("ipc", "ranks")] == [2, 2]'
	done
}

@test "a line may have 64 MiB and no more" {
	print_mpip_report 10 4 0 >report
	head -c $((64 << 20)) /dev/zero | tr '\0' x >line
	cat report line - <<<'' | report-rawdata --kind mpip | assert_json 'get_figure("ranks") == 2'
	cat report line - <<<x >too_long
	run -1 report-rawdata --kind mpip too_long
	[[ $output == *"too_long: has a line of more than 64 MiB"* ]]
}

@test "a user's rule may compute shares by another field, fall back on other rows, and keep only the last report" {
	cat >app.yaml <<-'END'
		tables: {timers: {rows: '^(?<fallback>partial )?(?<group>\w+)/(?<name>\w+) (?<value>.+)'}}
		figures:
		  version: {rows: '^version (?<value>.+)', unique: true}
		  time[name]: {table: timers}
		  group_share[name]: {table: timers, by: group, reduce: share}
	END
	printf '%s\n' 'version 1' 'io/old 9' 'version 2' 'partial io/read 7' 'partial io/sync 4' 'io/read 1' 'cpu/solve 3' |
		report-rawdata --rules app.yaml | assert_json '(.warnings[0] | test("several app reports"))
			and [get_figure("version", "time[old]", "time[read]", "time[sync]", "group_share[io]")] == [2, null, 1, 4, 25]'
}

@test "a value from a last line without a newline is kept, with a warning that names the line" {
	echo "figures: {time: {rows: '^time (?<value>.+)'}}" >app.yaml
	printf 'start\ntime 12' | report-rawdata --rules app.yaml |
		assert_json 'get_figure("time") == 12 and (.warnings | length == 1 and (.[0] | test("line 2 .*newline")))'
	printf 'time 12\nend' | report-rawdata --rules app.yaml | assert_json 'get_figure("time") == 12 and .warnings == null'
}
