load reports

# print_run NAME X: a run whose figure x is X seconds.
print_run() {
	printf '{"format": 1, "trace": "%s", "figures": {"x": {"value": %s, "unit": "s"}, "lost": null}}\n' "$1" "$2"
}

@test "bounds are relative or absolute, one- or two-sided, and inclusive" {
	while IFS='|' read -r reference passing missing; do
		echo "x: $reference" >refs.yaml
		# shellcheck disable=SC2086 # each is a list
		for x in $passing $missing; do print_run "$x" "$x"; done >runs.json
		run -3 rawdata-check --references refs.yaml runs.json
		[ "$(cut -d: -f1 <<<"$output" | xargs)" = "$missing" ]
	done <<-'END'
		[100, -0.05, None]|95 1e9|94.99
		[1.1, -0.1, 0.1, s]|0.99 1.21|0.98 1.22
		[-10, -0.2, 0.1]|-12 -9|-12.1 -8.9
		[0, -1, 2]|-1 2|-1.1 2.1
		{value: 10, upper: 10%}|0 11|11.1
		{value: 10, within: 0.5}|9.5 10.5|9.4 10.6
		{value: 10, within: 20%, max: 11}|8 11|7.9 11.1
		{min: 3}|3|2.9
	END
}

@test "all is evaluated, a missing figure is a miss, and success is silent" {
	printf 'x: [10, null, 0.1, s]\nlost: [0, null, null]\nload_balance: {min: 1}\n' >refs.yaml
	print_run a 12 >a.json
	run -3 rawdata-check --references refs.yaml a.json
	[ "${lines[0]}" = 'a: x is 12 s; expected at most 11 s (reference 10 s)' ]
	[[ ${lines[1]} == 'a: lost is missing'* && ${lines[2]} == *'no POP metrics' ]]
	echo 'x: [12, 0, 0]' >refs.yaml
	run -0 rawdata-check --references refs.yaml a.json
	[ -z "$output" ]
	echo 'x: [12, 0, 0, ms]' >refs.yaml
	run -0 rawdata-check --references refs.yaml a.json
	[[ $output == *warning*'refs.yaml:1'*ms* ]]
}

@test "an efficiency that is given as a fraction gets a warning" {
	print_mpip_report 10 4 0 | report-rawdata >a.json
	printf 'load_balance: {min: 0.9}\ncomm_eff: {min: 90}\n' >refs.yaml
	run -0 rawdata-check --references refs.yaml a.json
	[[ ${#lines[@]} == 1 && $output == *'refs.yaml:1: the reference for load_balance looks like a fraction'* ]]
}

@test "the most specific system wins, and then the most specific run" {
	cat >refs.yaml <<-'END'
		'*': {ranks: [1, null, null]}
		alps:
		  runs:
		    big.mpiP: {ranks: [5, null, null]}
		    '*.mpiP@2': {ranks: [4, null, null]}
		    4: {ranks: [3, null, null]}
		  ranks: [2, null, null]
		alps:gpu: {ranks: [6, null, null]}
	END
	print_mpip_report 9 1 >one
	print_mpip_report 9 1 1 >two.mpiP
	print_mpip_report 9 1 1 1 1 | tee four >big.mpiP
	report-rawdata one four two.mpiP big.mpiP >runs.json
	for case in eiger=1,1,1,1 alps:mc=2,3,4,5 alps:gpu=6,6,6,6; do
		rawdata-check --references refs.yaml --system "${case%=*}" --format json runs.json |
			assert_json "[.runs[].checks[].reference] == [${case#*=}]"
	done
}

@test "a miss, a failed run and wrong references have a status each" {
	echo 'x: {max: 1}' >refs.yaml
	{
		print_run 'a<&>' 2
		echo '{"format": 1, "trace": "b", "error": "is truncated"}'
	} >runs.json
	run -1 --separate-stderr rawdata-check --references refs.yaml --format junit runs.json
	[[ $output == *'tests="2" failures="1" errors="1"'*'name="a&#60;&#38;&#62;"'*'<error message="is truncated"'* ]]
	print_run a 1 >a.json
	for reference in '[1, 0.1, 0.1]' '[1, -5, 5]' '[1, 0, -0.1]' '[1,000, 0, 0.1]' 5 '{maks: 1}' '{value: 1}' \
		'{upper: 0.1}' '{min: 2, max: 1}' '{max: "1,5"}'; do
		printf '\nx: %s\n' "$reference" >refs.yaml
		run -2 rawdata-check --references refs.yaml a.json
		[[ $output == 'rawdata-check: refs.yaml:2: '* ]]
	done
	echo 'alps: {x: {max: 1}}' >refs.yaml
	run -2 rawdata-check --references refs.yaml --system apls a.json
}

@test "concurrent checks record each run once" {
	for i in {1..12}; do
		print_run "run$((i % 6))" 1 | rawdata-check --history log.jsonl &
		checks+=($!)
	done
	wait "${checks[@]}"
	assert_json 'length == 6 and (map(.trace) | unique | length == 6) and all(.date | fromdate > 1e9)' -s <log.jsonl
}

@test "a line that a crash truncated is replaced, and a full disk leaves none" {
	print_run a 1 | rawdata-check --history log.jsonl
	print_run b 2 | rawdata-check --history log.jsonl
	truncate -s -9 log.jsonl
	print_run b 2 | rawdata-check --history log.jsonl
	assert_json 'map(.values.x) == [1, 2]' -s <log.jsonl
	cp log.jsonl before
	for i in {1..20}; do print_run "run$i" 1; done >many.json
	run -1 bash -c 'ulimit -f 1 && rawdata-check --history log.jsonl many.json'
	cmp before log.jsonl
}

@test "no other file is accepted as a history, and the output cannot replace the history" {
	print_run a 1 | tee a.json >before
	run -1 rawdata-check --history a.json a.json
	cmp before a.json
	rawdata-check --history log.jsonl a.json
	run -1 rawdata-check --history log.jsonl -o log.jsonl a.json
	[ -s log.jsonl ]
}

@test "suggested references follow each series, whatever the job's number" {
	for day in 1 2 3; do
		print_run "2027-01-0$day/n2.out" "$((90 + 5 * day))"
		print_run "2027-01-0$day/n4.out" "$((40 + 5 * day))"
		print_run "slurm-$day$day.out" 7
	done >days.json
	rawdata-check --history log.jsonl --system alps days.json
	rawdata-check --history log.jsonl --suggest -o refs.yaml
	rawdata-check --references refs.yaml --system alps days.json
	# The medians are 100, 50 and 7; the tolerances 1.25 x 5 rounded up to 7% and 13%, and the minimum, 5%.
	{ print_run 2027-02-01/n2.out 107 && print_run 2027-02-01/n4.out 1 && print_run slurm-9.out 7; } |
		rawdata-check --references refs.yaml --system alps --format json |
		assert_json '[.runs[].checks[] | .min, .max] == [null, 107, null, 56.5, null, 7.35]'
}

@test "a slower run is explained by the factor that changed most" {
	printf 'elapsed_time: [10, null, 0.05]\n' >refs.yaml
	check_report() {
		print_mpip_report "${@:2}" >"app.2.$1.mpiP"
		report-rawdata "app.2.$1.mpiP" | rawdata-check --references refs.yaml --history log.jsonl "${format[@]}"
	}
	local format=()
	check_report 101 10 2 2
	check_report 102 10 2 2
	run -3 check_report 103 14 2 10
	[[ ${lines[1]} == *'Load balance fell from 100% to 66.7%, against 2 earlier runs'*'adds 50%'* ]]
	run -3 check_report 104 16 8 8
	[[ ${lines[1]} == *'Communication efficiency fell from 80% to 50%, against 2 earlier runs'* ]]
	format=(--format json)
	run -3 check_report 105 15 3 3
	assert_json '.runs[0] | .cause.factor == "useful_avg" and .checks[0].trend.value == [10, 10, 14, 16, 15]' <<<"$output"
}

# write_long_history COUNT: log.jsonl, in which the run job.N of each of the systems a and b has x = N.
write_long_history() {
	seq "$1" | while read -r n; do print_run "job.$n" "$n"; done >runs.json
	rawdata-check --history a.jsonl --system a runs.json
	rawdata-check --history b.jsonl --system b runs.json
	paste -d '\n' a.jsonl b.jsonl >log.jsonl
	echo 'x: {min: 0}' >refs.yaml
}

# assert_trends JQ N...: checks the runs job.N of the system a, and applies the filter to the array of their trends.
assert_trends() {
	local n
	for n in "${@:2}"; do print_run "job.$n" "$n"; done |
		rawdata-check --references refs.yaml --history log.jsonl --system a --format json |
		assert_json "[.runs[].checks[0].trend.value] | $1"
}

@test "a run anywhere in a long history has the 99 runs before it in its trend, and is not recorded again" {
	write_long_history 9000
	cp log.jsonl before
	# The index of a group is trimmed whenever it has grown by 2,000 lines, from 4,000 on.
	for n in 1 2 100 2000 2001 4000 4001 4050 6000 6001 9000; do
		assert_trends ". == [[range([1, $n - 99] | max; $n + 1)]]" "$n"
	done
	assert_trends '. == [8500, 150, 4010 | [range(. - 99; . + 1)]]' 8500 150 4010
	cmp before log.jsonl
	assert_trends '. == [[range(8902; 9002)]]' 9001
	# The medians of the last 30 runs: 8972 to 9001, and 8971 to 9000.
	run -0 rawdata-check --history log.jsonl --suggest
	[ "${lines[*]:1}" = '"a":   "x": [8986.5, null, 0.05, "s"] "b":   "x": [8985.5, null, 0.05, "s"]' ]
}

@test "damaged lines are skipped, and long, reordered or CRLF lines are read" {
	write_long_history 6
	{
		sed -n 1p a.jsonl | jq -c '.path = "p" * 300000'
		sed -n 2p a.jsonl | jq -c '{values} + .'
		sed -n 3p a.jsonl | sed 's/"units": {/"units": [/'
		sed -n 4p a.jsonl | sed 's/$/\r/'
		sed -n 5p a.jsonl | jq -c '.values += ([range(20000) | {"y\(.)": .}] | add)'
		sed -n 6p a.jsonl | sed 's/"units": {/"units": [/'
	} >log.jsonl
	# The median of 1, 2, 4 and 5.
	run -0 rawdata-check --history log.jsonl --suggest
	[[ ${lines[2]} == '  "x": [3, '* && ${#lines[@]} == 3 ]]
	assert_trends '. == [[1, 2, 4, 5, 7]]' 7
}

@test "trends are complete when the entries that they read exceed the cache" {
	write_long_history 300
	# With 20,000 names, 16 MiB hold about 100 entries.
	{ echo 'b:' && seq -f '  y%g: {min: 0}' 20000; } >>refs.yaml
	echo 'a: {x: {min: 0}}' >>refs.yaml
	assert_trends '. == [300, 100, 200, 301, 250 | [range(. - 99; . + 1)]]' 300 100 200 301 250
}

@test "suggestions can be read again, whatever the names and units are" {
	jq -n '{format: 1, source: "app", trace: "a", figures: ({"<<": {value: 1}, ratio: {value: 2, unit: "1"},
		"a\u007f\u0085\u2028\uffff": {value: 3, unit: "\u007f"}, ("\u0001" * 400): {value: 4}})}' >run.json
	rawdata-check --history log run.json
	rawdata-check --history log --suggest -o refs.yaml
	rawdata-check --references refs.yaml --format json run.json | assert_json '.passed == 4 and .missed == 0'
}

@test "a mistyped system or partition is an error, and is not recorded" {
	printf '%s\n' 'x: {max: 9}' 'alps: {x: {max: 1}}' 'alps:gpu: {x: {max: 1}}' 'node1: {x: {max: 1}}' >refs.yaml
	print_run a 5 >a.json
	for system in alsp alp allps Apls alsp:mc alps:gup alps:gp; do
		run -2 rawdata-check --references refs.yaml --history log.jsonl --system $system a.json
		[[ $output == "rawdata-check: refs.yaml: has no system '$system', but has 'alps"* && ! -e log.jsonl ]]
	done
	for system in ALPS alps:gpu; do
		run -3 rawdata-check --references refs.yaml --system $system a.json
		[[ $output == 'a: x is 5 s; expected at most 1 s' ]]
	done
}

@test "a system that the references do not define gets a warning, unless they define none" {
	printf '%s\n' 'x: {max: 9}' 'alps:gpu: {x: {max: 1}}' 'node1: {x: {max: 1}}' >refs.yaml
	print_run a 5 >a.json
	for system in eiger node2 node10 alps; do
		run -0 rawdata-check --references refs.yaml --system $system a.json
		[[ $output == *"warning: refs.yaml: has no system '$system', only alps:gpu and node1"* ]]
	done
	echo 'alps: {x: {max: 8}}' >>refs.yaml
	run -0 rawdata-check --references refs.yaml --system alps:cpu a.json
	[[ $output == *"has no system 'alps:cpu', only alps:gpu,"* ]]
	run -0 rawdata-check --references refs.yaml --system node1:cpu <(print_run a 1)
	[[ -z $output ]]
	echo 'x: {max: 9}' >refs.yaml
	run -0 rawdata-check --references refs.yaml --system eiger a.json
	[[ -z $output ]]
}

@test "a run without a reference and a mistyped selector get a warning" {
	printf '%s\n' 'runs:' '  fast: {x: {max: 9}}' '  slwo: {x: {max: 1}}' >refs.yaml
	print_run fast 5 >fast.json
	print_run slow 5 >slow.json
	run -0 rawdata-check --references refs.yaml fast.json slow.json
	[[ ${lines[0]} == *'no reference applies to slow' && ${lines[1]} == *'no run matches slwo' ]]
	run -0 rawdata-check --references refs.yaml fast.json
	[[ -z $output ]]
	echo 'x: {max: 9}' >>refs.yaml
	run -0 rawdata-check --references refs.yaml fast.json slow.json
	[[ ${#lines[@]} == 1 && $output == *'no run matches slwo' ]]
}

@test "the report of a study shows the warnings of its check" {
	printf '%s\n' 'parallel_eff: {min: 10}' 'alps: {load_balance: {min: 99}}' >refs.yaml
	print_mpip_report 10 4 0 >a.mpiP
	run -0 modelfactors -q -o results --check refs.yaml --system eiger a.mpiP
	[[ $output == *"has no system 'eiger'"* ]]
	grep -q 'Warning.*has no system .*eiger' results/report.html
}

@test "raw quantities are checked in the scope of the series" {
	# Each synthetic run has tracing disabled for its first 40 us: 4% of the first run, and 40% of the second.
	for runtime_us in 1000 100; do
		printf '%s\n' "#Paraver (01/01/2027 at 00:00):${runtime_us}000_ns:1(1):1:1(1:1)" '1:1:1:1:1:0:40000:14' \
			'2:1:1:1:1:0:40000012:0' "1:1:1:1:1:40000:${runtime_us}000:1" '2:1:1:1:1:40000:40000012:1' >"run_$runtime_us.prv"
		printf '%s\n' EVENT_TYPE '0 40000012 Tracing' >"run_$runtime_us.pcf"
	done
	prv-rawdata run_1000.prv run_100.prv >runs.json
	assert_json 'map(.scope) == ["all", "tracing"]' -s <runs.json
	echo 'runtime: {max: 960}' >refs.yaml
	rawdata-check --references refs.yaml --history log.jsonl --format json runs.json |
		assert_json '[.runs[].checks[].value] == [960, 60]'
	assert_json 'map(.group) | unique | length == 1' -s <log.jsonl
}
