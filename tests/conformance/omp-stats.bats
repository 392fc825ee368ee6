#!/usr/bin/env bats
# The 26 real reports against expected/, whose origin is in profiles/data/omp-stats/README.md.
load ../strict

setup_test() {
	cd "$SHARED/profiles/data/omp-stats" || return
	files=(*.txt)
	[ "${#files[@]}" -eq 26 ]
	jq -s '[.[].reports[]]' expected/v*.json >"$BATS_TEST_TMPDIR/expected.json"
	# In the order of the expected files.
	files=(expected/v*.json)
	files=("${files[@]##*/}")
	files=("${files[@]/%.json/.txt}")
}

# assert_matches JQ: the filter, given [expected, actual] of each report, is true. Standard input is the array of actual values.
assert_matches() {
	jq -e --slurpfile expected "$BATS_TEST_TMPDIR/expected.json" '
		def is_close($b):
			if type == "array" then length == ($b | length) and ([., $b] | transpose | all(.[1] as $y | .[0] | is_close($y)))
			elif type == "object" then keys == ($b | keys) and (to_entries | all(.key as $k | .value | is_close($b[$k])))
			elif . == null or $b == null then . == $b
			else (. - $b | fabs) <= 1e-5 * ($b | fabs) end;
		def by_name(f): map({ (.name): f }) | add // {};
		length == 27 and ([$expected[0], .] | transpose | map(select(('"$1"') | not) | debug) == [])'
}

# The rows of each report.
print_summaries() {
	omp-summary -f json "${files[@]}" 2>/dev/null |
		jq '[(map(.report) | . as $all | range(length) | select(. == 0 or $all[.] != $all[. - 1])), length] as $starts
			| [range($starts | length - 1) as $i | .[$starts[$i]:$starts[$i + 1]]]'
}

@test "every row of every section, the percentages and the rates" {
	# shellcheck disable=SC2016 # jq's
	print_summaries | assert_matches '. as [$reference, $rows]
		| ($rows | map(select(.thread == null))) as $all
		| ($all | map(select(.class == "counter"))) as $counters
		| ($all - $counters) as $timers
		| def table: map(select([.min, .mean, .max, .total, .sd] | any(. != 0)))
			| by_name([.count, .min, .mean, .max, .total, .sd]);
		def totals: map(select(.total != 0)) | by_name(.total);
		$rows[0].layout == $reference.layout
		and { timers: ($timers | length), counters: ($counters | length) } == $reference.rows
		and ({ timers: ($timers | table), counters: ($counters | table) } | is_close($reference.aggregate))
		and ($rows | map(select(.thread)) | group_by(.thread) | map({ (.[0].runtime_id | tostring): {
			timer_totals: (map(select(.class != "counter")) | totals), counters: (map(select(.class == "counter")) | totals)
		} }) | add // {} | is_close($reference.threads // {}))
		and ($all | map(select(.percent > 0)) | by_name(.percent) | is_close($reference.percent // {}))
		and ($all | map(select(.per_gigatick > 0)) | by_name(.per_gigatick) | is_close($reference.per_gigatick // {}))
		and ($all | map(select(.class == "compute").percent) | add | is_close($reference.compute_percent))
		and ($all | map(select(.class == "wait" or .class == "overhead").percent) | add | is_close($reference.non_compute_percent))'
}

@test "useful time and the efficiencies" {
	omp-rawdata "${files[@]}" >"$BATS_TEST_TMPDIR/runs.json" 2>/dev/null || [ $? -eq 1 ]
	pop-metrics --format json "$BATS_TEST_TMPDIR/runs.json" >"$BATS_TEST_TMPDIR/table.json" || [ $? -eq 1 ]
	# shellcheck disable=SC2016 # jq's
	jq -s --slurpfile table "$BATS_TEST_TMPDIR/table.json" \
		'map(.trace as $trace | .metrics = ($table[0].runs | map(select(.trace == $trace)) | first.metrics))' \
		"$BATS_TEST_TMPDIR/runs.json" | assert_matches '. as [$reference, $run]
		| (if $reference.header["Nominal frequency"] == "2.60 GHz" then 2600 else 1 end) as $ticks
		| if $reference.layout == "A" then $run.error | test("timers overlap") else
			$run.trace_process_count == $reference.nthreads and ($run.time_unit == "ticks") == ($ticks == 1)
			and ($run.raw_data.runtime * $ticks | is_close($reference.runtime_ticks))
			and ($run.threads.useful // [] | map(. * $ticks) | is_close($reference.useful_ticks // []))
			and ($run.raw_data.useful_tot * $ticks | is_close($reference.useful_sum_ticks // ($reference.useful_ticks | add)))
			and ($run.metrics | [.load_balance, .comm_eff, .parallel_eff] | map(if . then . / 100 else . end)
				| is_close($reference | [.load_balance, .communication_efficiency, .parallel_efficiency]))
		end'
}

@test "the derived CSV has the percentages of summarizeStats.py" {
	local file name
	for file in expected/summarize-stats/*.csv; do
		name=${file##*/derivedStats_}
		GNUPLOT=absent omp-summary -o "$BATS_TEST_TMPDIR" "${name%.csv}.txt" >/dev/null
		sed '1d; 2s/.*/index,timer,percent/; /^$/d' "$file" |
			awk -v keys=timer -v numbers=percent -v exhaustive=1 -f "$BATS_TEST_DIRNAME/profiles.awk" - \
				"$BATS_TEST_TMPDIR/derivedStats_$name"
	done
}

@test "runs whose waits are counted as compute time, and runs from GCC, get a warning" {
	list_warned_traces() {
		jq -r --arg word "$1" 'select(.warnings // [] | any(contains($word))).trace' "$BATS_TEST_TMPDIR/runs.json" | xargs
	}
	omp-rawdata v19-*.txt v6-*.txt >"$BATS_TEST_TMPDIR/runs.json" 2>/dev/null
	[ "$(list_warned_traces omp_set_lock)" = v19-locks-t4.txt ]
	[ "$(list_warned_traces GCC)" = "v19-gcc-imbalanced-t4.txt v19-gcc-mixed-t4.txt" ]
	[ "$(list_warned_traces critical | xargs -n 1 | sort | xargs)" = "$(printf '%s\n' v6-mixed-*.txt | sort | xargs)" ]
	[ "$(list_warned_traces unknown\ timers)" = "" ]
}
