#!/usr/bin/env bats
# omp-summary and omp-rawdata. Expected values follow from the numbers in profiles.bash.
load profiles

@test "loop bodies are compute, and each thread has a line" {
	print_statistics | omp-summary | tr -s ' ' >table
	grep -Fx 'Compute 75.00% 12.0 G' table
	grep -Fx 'Non-compute 25.00% 4.00 G' table
	grep -Fx ' OMP_LOOP_STATIC 20000 2500.00' table
	grep -Fx ' 1 9 6.00 G 66.67% 33.33% 0.00%' table
}

@test "T is ticks in a time and tera in a plain number" {
	print_statistics aggregate | omp-summary -f json | assert_json '.[4:6] | map([.total, .sd])' '[[988,0],[1520000000000,0.77778]]'
}

@test "the table is in ticks until a frequency is known" {
	print_statistics >stats.txt
	omp-rawdata stats.txt >run.json
	assert_json '[.time_unit, .threads.useful, .threads.runtime_id, .raw_data.time_omp_serial]' \
		'["ticks",[8000000000,4000000000],[0,9],2000000000]' <run.json
	pop-metrics --format json run.json | assert_json '.runs[0].metrics | [.parallel_eff, .load_balance, .comm_eff, .elapsed_time]' \
		'[60,75,80,null]'
	pop-metrics --output-dir csv run.json
	grep -Fx '#Runtime (us);Non-Avail' csv/rawdata.csv
	sed 's/Unknown/  2.50 GHz/' stats.txt >known.txt
	omp-rawdata known.txt | assert_json '[.time_unit, .raw_data.runtime]' '[null,4000000]'
	omp-rawdata --frequency 2000MHz known.txt | assert_json .raw_data.runtime 5000000
}

@test "the aggregate alone gives parallel efficiency, and names the setting" {
	print_statistics aggregate | omp-rawdata >run.json
	pop-metrics --format json run.json | assert_json '.runs[0].metrics | [.parallel_eff, .load_balance, .comm_eff]' '[60,null,null]'
	assert_json 'has("threads")' false <run.json
	pop-metrics run.json | grep KMP_STATS_THREADS=1
}

@test "the reports of one file are runs of their own, or with --ranks one run" {
	{ print_statistics && print_statistics; } >two.txt
	omp-rawdata two.txt | rawdata-merge | assert_json '.runs | map(.trace)' '["two.txt#1","two.txt#2"]'
	omp-rawdata --ranks two.txt | assert_json '[.trace_tasks, .threads.id, .raw_data.useful_tot]' \
		'[2,["1.1.1","1.1.2","1.2.1","1.2.2"],24000000000]'
	head -n -1 two.txt >cut.txt
	assert_error "cut.txt:$(($(print_statistics | wc -l) + 3)): the report that starts here stops before" omp-rawdata cut.txt
	jq -s . <<<"$output" | assert_json 'map(has("error"))' '[false,true]'
	assert_error 'stops before' omp-rawdata --ranks two.txt cut.txt
}

@test "other text, CRLF and a byte order mark change nothing" {
	print_statistics | omp-rawdata >clean.json
	{ printf '\xef\xbb\xbf' && print_statistics | sed 's/$/\r/'; } | omp-rawdata | cmp - clean.json
	{ printf 'step 1, ok\nThread 3\nTimer, mine\n' && print_statistics && printf 'all done\nThread 4\nTimer, 2 s\nsum, 3\n'; } |
		omp-rawdata | cmp - clean.json
}

@test "a damaged report is one error with its line" {
	print_statistics >good
	assert_error ':7: "2.00 XT" in the row OMP_serial is not a time' omp-summary <(sed '7s/GT/XT/' good)
	assert_error ':8: the row OMP_loop_static has 6 fields' omp-summary <(sed '8s/,[^,]*$//' good)
	assert_error ':9: the row OMP_loop_static comes twice' omp-summary <(sed 8p good)
	assert_error 'another number of threads' omp-rawdata <(sed '4,16d' good)
	assert_error 'LIBOMP_STATS=ON' omp-summary /dev/null
	assert_error 'a label in front' omp-summary <(sed 's/^/3: /' good)
	assert_error 'the aggregate comes twice' omp-summary <(sed '/^OMP_LOOP_STATIC  /aAggregate for all threads' good)
	assert_error 'is compressed' omp-summary <(gzip <good)
	assert_error 'is not a time' omp-summary <(sed '7s/2.00 GT/1e300 GT/' good)
}

@test "input that exceeds a limit is rejected" {
	assert_error 'a line of more than 64 MiB' run_with_limits 400000 omp-summary /dev/zero
	assert_error 'more than 2,000,000 threads' omp-rawdata <(print_statistics aggregate | sed '/life/s/2.00 /1.00 G/')
	assert_error 'more than 4096 timers and counters' omp-rawdata <(print_statistics | sed -n 1,14p && seq -f 'C%g, 1.00' 5000)
}

@test "an unknown timer is overhead, and overlapping timers give no breakdown" {
	print_statistics | sed 's/OMP_serial/KMP_novelty/' | omp-rawdata |
		assert_json '[.raw_data.useful_tot, .warnings]' '[10000000000,["unknown timers are counted as overhead: KMP_novelty"]]'
	print_statistics | sed 's/OMP_worker_thread_life/OMP_start_end/' >old.txt
	assert_error 'timers overlap' omp-rawdata old.txt
	omp-summary old.txt | grep '^OMP_start_end .* 16.0 G'
}

@test "files with the same name get separate charts, and the name stays text" {
	command -v gnuplot >/dev/null || skip "no gnuplot"
	local name="a \`touch x\` \"b\"" chart
	mkdir one two
	print_statistics >"one/$name.txt"
	print_statistics aggregate | sed -E '/OMP_(join_barrier|loop_static_scheduling)/d; /LOOP_STATIC/d' >"two/$name.txt"
	omp-summary -o out {one,two}/"$name.txt"
	for chart in main_pie 'Computational Time' 'Non Computational Time' counters_radar timers counters; do
		grep -q '</svg>' "out/${name}_$chart.svg"
		grep -q '</svg>' "out/$name-2_$chart.svg"
	done
	grep -q 'Compute - 75.00%' "out/${name}_main_pie.svg"
	grep -q 'OMP_serial - 16.67%' "out/${name}_Computational Time.svg"
	grep -q 'No time' "out/$name-2_Non Computational Time.svg"
	grep -q 'OMP_LOOP_STATIC  2500' "out/${name}_counters_radar.svg"
	grep -qF "$name-2" out/side_by_side.svg
	[ ! -e out/x ]
}

@test "without gnuplot the CSV is still written" {
	print_statistics >stats.txt
	GNUPLOT=/nonexistent omp-summary -o out stats.txt 2>&1 >/dev/null | grep 'warning.*was not found'
	[ "$(head -n 4 out/derivedStats_stats.csv | xargs)" = \
		'timer,class,percent OMP_serial,compute,12.5 OMP_loop_static,compute,62.5 OMP_join_barrier,wait,25' ]
}
