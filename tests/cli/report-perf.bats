# perf stat's aggregation modes, intervals and core types. The reports are synthetic, in the layouts of perf 6.1 and its
# util/stat-display.c, and the expected values are arithmetic on their counts.
load reports

# print_row FORMAT TIMESTAMP SCOPE COUNT UNIT EVENT [PERCENT]: one row as text, as JSON, or with FORMAT as its separator.
# SCOPE is the JSON key, the name and perhaps the number of CPUs, separated by '='.
print_row() {
	local format=$1 timestamp=$2 count=$4 unit=$5 event=$6 percent=${7:-100.00} key name cpu_count row
	IFS='=' read -r key name cpu_count <<<"$3"
	case $format in
	text)
		printf '%s%s%s%18s %-4s %-32s' "${timestamp:+     $timestamp }" "${name:+$name   }" "${cpu_count:+$cpu_count }" \
			"$count" "$unit" "$event"
		printf ' #    1.000 /sec%s\n' "${7:+   ($7%)}"
		;;
	json)
		printf '{%s%s"counter-value" : "%s", "unit" : "%s", "event" : "%s", "pcnt-running" : %s}\n' \
			"${timestamp:+\"interval\" : $timestamp, }" "${key:+\"$key\" : \"$name\", }" "$count" "$unit" "$event" "$percent"
		;;
	*)
		row="${timestamp:+     $timestamp~}${name:+$name~}${cpu_count:+$cpu_count~}$count~$unit~$event~900~$percent~~"
		echo "${row//\~/$format}"
		;;
	esac
}

print_title() {
	[[ $1 != text ]] || printf "\n Performance counter stats for '%s':\n\n" "${2:-./solver}"
}

print_interval_header() {
	[[ $1 != text ]] || echo '#           time             counts unit events'
}

# print_counts FORMAT TIMESTAMP FACTOR SCOPE...: for each scope, FACTOR times 100 ms and 7 page faults.
print_counts() {
	local scope
	for scope in "${@:4}"; do
		print_row "$1" "$2" "$scope" "$(($3 * 100)).00" msec task-clock
		print_row "$1" "$2" "$scope" "$(($3 * 7))" '' page-faults
		print_row "$1" "$2" "$scope" '<not counted>' '' cycles
	done
}

@test "every aggregation mode is summed, in every format, with intervals and with their summary" {
	local first second format summary_label
	while IFS='|' read -r first second; do
		for format in text json ',' ';' '|'; do
			summary_label=summary
			[[ $format != text && $format != json ]] || summary_label=
			{
				print_title "$format"
				print_counts "$format" '' 3 "$first" "$second"
			} >total
			{
				print_interval_header "$format"
				print_counts "$format" 1.000100000 1 "$first" "$second"
				print_counts "$format" 2.000200000 2 "$first" "$second"
			} >intervals
			{
				cat intervals
				print_title "$format"
				print_counts "$format" "$summary_label" 3 "$first" "$second"
			} >summary
			cat intervals total >unlabelled_summary
			echo "format $format, scope $first"
			report-rawdata total intervals summary unlabelled_summary |
				assert_json 'map([get_figure("task_clock_ms", "page_faults", "cycles")]) == [range(4) | [600, 42, null]]' -s
		done
	done <<-'END'
		cpu=CPU0|cpu=CPU1
		core=S0-D0-C0=2|core=S0-D0-C1=2
		core=S0-D0-C0|core=S0-D0-C1
		cache=S0-D0-L3-ID0=8|cache=S0-D0-L3-ID1=8
		die=S0-D0=16|die=S0-D1=16
		socket=S0=128|socket=S1=128
		node=N0=4|node=N1=4
		thread=solver-4001|thread=omp worker-3-4002
		thread=7z-4001|thread=S3,x:1-4002
	END
}

# print_interval_run FORMAT FACTOR: two intervals, which total 3 * FACTOR times 100 ms and 7 page faults.
print_interval_run() {
	print_interval_header "$1"
	print_counts "$1" 1.000100000 "$2" ''
	print_counts "$1" 2.000200000 $((2 * $2)) ''
}

@test "intervals are added to other runs in the file, and only their own summary replaces them" {
	local format parts factor
	for format in text json ',' '|'; do
		print_interval_run "$format" 1 >intervals_3
		print_interval_run "$format" 4 >intervals_12
		for factor in 3 5 12; do
			{ print_title "$format" && print_counts "$format" '' "$factor" ''; } >"plain_$factor"
		done
		while read -r factor parts; do
			echo "format $format: $parts"
			# shellcheck disable=SC2086 # several file names
			cat $parts | report-rawdata |
				assert_json "[get_figure(\"task_clock_ms\", \"page_faults\")] == [$factor * (100, 7)]"
		done <<-'END'
			8 intervals_3 plain_5
			8 plain_5 intervals_3
			8 intervals_3 plain_3 plain_5
			15 intervals_3 plain_3 intervals_12
			15 intervals_3 intervals_12 plain_12
			15 intervals_3 intervals_12 plain_3 plain_12
			20 intervals_3 plain_5 intervals_12 plain_12
		END
	done
}

@test "a summary of extrapolated counts replaces its intervals, although the totals differ" {
	{
		print_row , 1.000100000 '' 100 '' cycles 50.00
		print_row , 2.000200000 '' 200 '' cycles 40.00
		print_row , '' '' 290 '' cycles 45.00
	} | report-rawdata | assert_json 'get_figure("cycles") == 290'
}

@test "CSV may have quotes and blanks around its cells, and a non-numeric count makes the sum missing" {
	for scope in cpu=CPU0 socket=S0=4 thread=solver-4001; do
		print_counts ',' 1.000100000 1 "$scope" "$scope" >plain
		sed 's/[^,]*/"&"/g' plain >quoted
		sed 's/,/, /g' plain >spaced
		report-rawdata quoted spaced |
			assert_json 'map([get_figure("task_clock_ms", "page_faults")]) == [[200, 14], [200, 14]]' -s
		for cell in '' n/a; do
			sed "2s|,7,|,$cell,|" plain | report-rawdata |
				assert_json '[get_figure("task_clock_ms", "page_faults")] == [200, null] and (.warnings[0] | test("line 2"))'
		done
	done
}

@test "a CSV row with an unusual unit is read, or fails with that unit" {
	print_counts ',' '' 1 '' >plain
	sed 's/,/ , /g' plain | report-rawdata --kind perf-stat | assert_json '[get_figure("task_clock_ms", "page_faults")] == [100, 7]'
	{ cat plain && print_row ',' '' '' 45 "'C" msr/cpu_thermal_margin/; } | report-rawdata |
		assert_json 'get_figure("event[msr/cpu_thermal_margin/]") == 45'
	sed 's/msec/msec./' plain >unknown_unit
	run -1 report-rawdata unknown_unit
	[[ $output == *"unknown_unit:1: the unit 'msec.'"* ]]
}

# print_groups FORMAT TIMESTAMP: the groups {cycles,instructions} and {cycles,branches}.
print_groups() {
	print_row "$1" "$2" '' 100 '' cycles && print_row "$1" "$2" '' 303 '' instructions
	print_row "$1" "$2" '' 102 '' cycles && print_row "$1" "$2" '' 5 '' branches
}

@test "an event in two groups counts once per report or interval, in every format" {
	for format in json ',' '|'; do
		print_groups "$format" '' >one_rank
		cat one_rank one_rank >two_ranks
		{ print_groups "$format" 1.000100000 && print_groups "$format" 2.000200000; } >intervals
		report-rawdata one_rank two_ranks intervals |
			assert_json 'map([get_figure("cycles", "ipc")]) == [[101, 3], [202, 3], [202, 3]]' -s
		sed '1i# started on Monday
3i# started on Tuesday' one_rank | report-rawdata | assert_json 'get_figure("cycles") == 202'
	done
	printf '%s,900,100.00,,\n' 10,,page-faults,job_a 20,,page-faults,job_b 5,,cycles,job_a | report-rawdata |
		assert_json 'get_figure("page_faults") == 30'
}

@test "the counts of cgroups are summed" {
	{
		print_title text 'system wide'
		printf '%18d      %-32s %s\n' 10 page-faults job_a 20 page-faults job_b
	} | report-rawdata | assert_json 'get_figure("page_faults") == 30'
}

# print_core_types FORMAT SCOPE CORE_PERCENT ATOM_PERCENT [MODIFIER]: 6000 and 4000 cycles, 12000 and 4000 instructions.
print_core_types() {
	print_row "$1" '' "$2" 6000 '' "cpu_core/cycles/${5-}" "$3"
	print_row "$1" '' "$2" 4000 '' "cpu_atom/cycles/${5-}" "$4"
	print_row "$1" '' "$2" 12000 '' "cpu_core/instructions/${5-}" "$3"
	print_row "$1" '' "$2" 4000 '' "cpu_atom/instructions/${5-}" "$4"
}

@test "a task's counts on two core types are weighted by their running time" {
	for format in text json ',' '|'; do
		{ print_title "$format" && print_core_types "$format" '' 75.00 25.00; } >dedicated
		{ print_title "$format" && print_core_types "$format" '' 30.00 10.00; } >multiplexed
		# 0.75 * 6000 + 0.25 * 4000, and 0.75 * 12000 + 0.25 * 4000.
		report-rawdata dedicated multiplexed |
			assert_json 'length == 2 and all((get_figure("cycles") | is_near(5500))
			and (get_figure("instructions") | is_near(10000)) and get_figure("event[cpu_atom/cycles/]") == 4000)' -s
		{ cat dedicated && print_core_types "$format" '' 75.00 25.00 k; } | report-rawdata |
			assert_json 'get_figure("cycles") | is_near(11000)'
		{
			print_title "$format"
			print_core_types "$format" thread=a-1 75.00 25.00
			print_core_types "$format" thread=a-2 50.00 50.00
			print_row "$format" '' thread=a-3 100 '' cpu_core/cycles/
			print_row "$format" '' thread=a-3 '<not counted>' '' cpu_atom/cycles/ 0.00
			print_row "$format" '' thread=asleep-4 '<not counted>' '' cpu_core/cycles/
			print_row "$format" '' thread=asleep-4 '<not counted>' '' cpu_atom/cycles/
		} | report-rawdata | assert_json 'get_figure("cycles") | is_near(5500 + 5000 + 100)'
	done
}

@test "system-wide counts on two core types are added as printed" {
	for format in text json ','; do
		{ print_title "$format" 'system wide' && print_core_types "$format" '' '' ''; } >dedicated
		{
			print_title "$format" 'system wide'
			print_row "$format" '' '' 100.00 msec cpu-clock
			print_core_types "$format" '' 40.00 40.00
		} >multiplexed
		{ print_title "$format" 'system wide' && print_core_types "$format" socket=S0=8 50.00 50.00; } >sockets
		report-rawdata dedicated multiplexed sockets |
			assert_json 'map(get_figure("cycles")) == [10000, 10000, 10000]' -s
	done
}
