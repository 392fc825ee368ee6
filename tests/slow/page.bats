#!/usr/bin/env bats
# report.html in a real browser. The page forbids all requests, so one that it tries is also an error on the console.
load ../cli/pop

# probe_page PAGE: what page-probe.js saw, as JSON. Fails on any other line on the console, or any fault or request.
probe_page() {
	local seen as_root=()
	((EUID)) || as_root=(--no-sandbox)
	{ cat "$1" && echo '<script>' && cat "$BATS_TEST_DIRNAME/page-probe.js" && echo '</script>'; } >probed.html
	chromium --headless "${as_root[@]}" --user-data-dir="$BATS_FILE_TMPDIR/profile" --disable-background-networking \
		--host-resolver-rules='MAP * ~NOTFOUND' --window-size=1280,900 --enable-logging=stderr \
		--dump-dom "file://$PWD/probed.html" 2>&1 >/dev/null | grep -a ':CONSOLE' >console
	seen=$(grep -oP '"probe \K[^"]+' console)
	printf '%b\n' "${seen//%/\\x}" | tee seen.json
	! grep -v '"probe ' console >&2 || return 1
	assert_json '.faults == [] and .requests == []' <seen.json || { jq '.faults, .requests' seen.json >&2 && return 1; }
}

# assert_page_matches_metrics RAWDATA: the page has no fault, and each cell is the value of pop-metrics to the decimals shown.
assert_page_matches_metrics() {
	pop-report -o out "$1"
	probe_page out/report.html >page.json
	# shellcheck disable=SC2016 # jq's
	print_metrics_json "$1" | assert_json '.runs as $runs | .mpi_phase.runs as $phases
		| $page[0] | .controls > 0 and .images > 0 and any(.cells[]; .isMpiPhase) == ($phases != null)
		and ([.cells[].run] | unique | length) == ($runs | length) and (.cells | length) >= 5 * ($runs | length)
		and all(.cells[]; (if .isMpiPhase then $phases else $runs end)[.run].metrics[.metric] as $value
			| .text | rtrimstr("%")
			| if $value == null then . == "n/a" or . == "-"
			  else (tonumber - $value | fabs) <= 0.50001 * pow(10; -(split(".")[1] | length)) end)' \
		--slurpfile page page.json
}

# generate_runs KIND THREADS RANKS...
generate_runs() {
	local ranks
	for ranks in "${@:3}"; do
		prv-synth --kind "$1" --ranks "$ranks" --threads "$2" --size 300k "$1_$ranks.prv" >/dev/null
		prv-rawdata "$1_$ranks.prv"
	done
}

@test "one run" {
	generate_runs counters 1 300 >runs.json
	assert_page_matches_metrics runs.json
}

@test "five runs" {
	generate_runs counters 1 2 4 8 16 32 >runs.json
	assert_page_matches_metrics runs.json
}

@test "thirty runs" {
	generate_runs messages 1 {2..60..2} >runs.json
	assert_page_matches_metrics runs.json
}

@test "hybrid runs" {
	generate_runs hybrid 4 2 4 8 >runs.json
	assert_page_matches_metrics runs.json
}

@test "GPU runs" {
	generate_runs gpu 3 2 4 8 >runs.json
	assert_page_matches_metrics runs.json
	grep -q '<section id="devices">' out/report.html
}

@test "long and special labels, and missing metrics" {
	# shellcheck disable=SC2016
	generate_runs counters 1 4 | jq -c '. as $run | ["<script>console.log(1)</script> \"a\" `b` c_d^e @f\n]]> &#x41;",
		"W" * 70, "a long label with many words in it, -O3 -march=native and more", "é中" * 20, "x"] | to_entries[]
		| . as {$key, $value} | $run | .label = $value | .trace = $value | .path += "\($key)"
		| if $key == 2 then del(.raw_data | .useful_ins, .runtime_dim) else . end' >runs.json
	assert_page_matches_metrics runs.json
}

@test "factors of many digits" {
	local ranks
	for ranks in {1..10}; do
		# shellcheck disable=SC2016 # jq's
		print_mpi_run "$ranks" 'if $p > 1 then .raw_data[] /= 30000 else . end'
	done >runs.json
	assert_page_matches_metrics runs.json
}

@test "the index" {
	generate_runs counters 1 2 4 8 | pop-report -o before
	generate_runs messages 1 2 4 8 | pop-report -o after
	pop-report --index -o . --title '<b>"both"</b>' before after
	probe_page index.html >page.json
	assert_json '.title == "<b>\"both\"</b>" and .controls == 3 and .images == 2' <page.json
}

@test "the probe detects an error, a request and a control that does nothing" {
	generate_runs counters 1 2 4 | pop-report -o out
	for fault in '<script>null.x</script>' '<link rel="stylesheet" href="more.css">' \
		'<style>.tabs > .panel { display: block }</style>'; do
		echo "$fault" | cat out/report.html - >faulty.html
		run -1 probe_page faulty.html
		[[ $output == *'"cells"'* ]]
	done
}
