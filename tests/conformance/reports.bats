# Expected values: NAME.expected.json beside each sample, and series.expected.json.
load ../strict

setup_test() {
	cd "$BATS_TEST_TMPDIR" || return
	data=$SHARED/reports/data
}

# read_samples DIRECTORY: a document for each sample, from the files in DIRECTORY/KIND.
# One command reads a kind: a selector of one sample is only one more figure for the others.
read_samples() {
	local directory arguments
	for directory in "$data"/*/; do
		directory=$(basename "$directory")
		while IFS=$'\t' read -ra arguments; do
			(cd "$1/$directory" && report-rawdata "${arguments[@]}")
		done < <(jq -rs 'map(select(.file) | .params |= (del(.decimal_comma, .exclusive) // {})) | group_by(.params)[]
			| [(.[0].params | to_entries[] | "--param=\(.key)=\(.value)"),
			   (map(.figures | keys[] | select(contains("["))) | unique[] | "--figure=\(.)"), .[].file]
			| join("\t")' "$data/$directory"/*.expected.json)
	done
}

# Prints each difference of the documents on standard input from what is expected, and then the number of samples.
# A figure may be off by one in its last decimal, since the expected values are rounded.
print_differences() {
	jq -rs --slurpfile all <(cat "$data"/*/*.expected.json) '
		def tolerance($name): if $name | test("^(%mpip|mpip|region_pct|task_clock|vtune_cput)") then 0.01
			elif $name | test("^(kernel_pct|api_pct|%CUDA|CUDA|%vtune_cput)") then 0.1
			elif $name | test("^kernel_avg") then 1 elif $name | test("^(time_ns|speedup)") then 0.001
			elif $name | test("_rk0$|^(elapsed|user|sys)$") then 1e-6 else 1e-4 end;
		def is_near($b; $by): if type == "number" and ($b | type) == "number" then (. - $b | fabs) <= $by else . == $b end;
		def pop: (if .time_unit then 1 else 1e6 end) as $scale | .raw_data as $raw
			| def divide($a; $b): if $a and $b then $a / $b else null end;
			{unit: (.time_unit // "s"), runtime: divide($raw.runtime; $scale), useful_sum: divide($raw.useful_tot; $scale),
			 useful_mean: divide($raw.useful_avg; $scale), useful_max: divide($raw.useful_max; $scale),
			 parallel_efficiency: divide($raw.useful_avg; $raw.runtime), load_balance: divide($raw.useful_avg; $raw.useful_max),
			 communication_efficiency: divide($raw.useful_max; $raw.runtime), useful: [.threads.useful[]? / $scale]};
		(map({key: .trace, value: .}) | from_entries) as $found | ($all | map(select(.file))) as $samples
		| ($samples[] | . as $sample | $found[.file] as $run | (
			([.kind, .also.kind // empty] | sort | select(. != ($run.kinds // [] | sort)) | "kinds are \($run.kinds)"),
			(.figures + .also.figures | to_entries[] | . as {$key, $value} | $run.figures[$key].value
				| select(is_near($value; tolerance($key)) | not) | "\($key) is \(.), not \($value)"),
			(.legacy // {} | to_entries[] | . as {$key, $value} | $run.figures[$key].value
				| select(is_near($value; 1e-9)) | "\($key) is the legacy answer"),
			(.pop // {} | to_entries[] | . as {$key, $value} | $run | pop[$key]
				| select([[., $value] | map([.] | flatten) | transpose[] | .[1] as $b | .[0] | is_near($b; 2e-6)] | all | not)
				| "\($key) is \(.), not \($value)")
		) | "\($sample.file): \(.)"), ($samples | length)'
}

# rewrite_samples SED: copies the samples to ./copy, changed by an extended sed script.
rewrite_samples() {
	cp -r "$data" copy
	chmod -R u+w copy
	find copy -type f ! -name '*.json' ! -name '*.jsonl' "${@:2}" -exec sed -Ei "$1" {} +
}

assert_expected_figures() {
	read_samples "$1" >documents
	run -0 print_differences <documents
	[ "$output" = "$(find "$data" -name '*.expected.json' ! -name 'series*' | wc -l)" ]
}

@test "every sample gives its kinds, figures and useful times, and no legacy answer" {
	assert_expected_figures "$data"
}

@test "the samples give the same figures with CRLF and a byte order mark" {
	rewrite_samples 's/$/\r/; 1s/^/\xef\xbb\xbf/'
	assert_expected_figures copy
}

@test "the samples give the same figures with colour codes" {
	rewrite_samples 's/.*/\x1b[1;31m&\x1b[0m/'
	assert_expected_figures copy
}

@test "the samples give the same figures with the rank before each line, from srun, Open MPI 4 and 5, and MPICH" {
	for label in ' 7: ' '[1,12]<stdout>:' '[1,0]<stderr>: ' '[3] '; do
		rm -rf copy
		rewrite_samples "s/^/$label/"
		assert_expected_figures copy
	done
}

@test "the samples give the same figures with decimal commas" {
	# Swaps the marks between digits, in the files where the comma is not the cell separator.
	rewrite_samples 's/([0-9])\.([0-9])/\1\x01\2/g; s/([0-9]),([0-9])/\1.\2/g; s/\x01/,/g' \
		! -name '*.csv' ! -name '*groups*' ! -name '*.stdout'
	find copy -name '*.csv' -size -20k ! -path '*rocprof*' ! -path '*vtune*' \
		-exec sed -Ei 's/,([^ ]|$)/;\1/g; s/;,/;;/g; s/([0-9])\.([0-9])/\1,\2/g' {} +
	assert_expected_figures copy
}

@test "the samples give the same figures with grouped digits" {
	rewrite_samples ':again; s/(^|[ (])([1-9][0-9]*)([0-9]{3})([ ,.)]|$)/\1\2,\3\4/; t again' \
		! -name '*.csv' ! -name '*groups*' ! -name '*locale*' ! -name '*-de-*'
	assert_expected_figures copy
}

@test "the series of mpiP and TALP give their scaling tables" {
	for kind in mpip talp; do
		mapfile -t files < <(jq -r '.runs[].file' "$data/$kind/series.expected.json")
		(cd "$data/$kind" && report-rawdata "${files[@]}") | pop-metrics --format json >metrics.json
		jq -e --slurpfile expected "$data/$kind/series.expected.json" '.scaling == $expected[0].scaling and (
			[.runs, $expected[0].runs] | transpose | length == 3 and all(.[0].metrics as $m | .[1] | [
				$m.elapsed_time - .runtime, $m.speedup - .speedup, $m.parallel_eff / 100 - .parallel_efficiency,
				$m.load_balance / 100 - .load_balance, $m.comm_eff / 100 - .communication_efficiency,
				$m.comp_scale / 100 - .computation_scalability, $m.global_eff / 100 - .global_efficiency
			] | all(fabs < 2e-6)))' metrics.json | grep -x true
	done
}

@test "TALP's totals alone give the efficiencies that it prints" {
	report-rawdata "$data/talp/skew-4-v3.7.0.csv" | pop-metrics --format json |
		jq -e '.runs[0].metrics | [.parallel_eff, .comm_eff, .load_balance] | map(round) == [78, 94, 83]' | grep -x true
	report-rawdata "$data/talp/genex-4x56-v3.5a.json" | pop-metrics --format json |
		jq -e '.runs[0].metrics | [.parallel_eff, .mpi_comm_eff, .mpi_load_balance] | map(round) == [96, 99, 99]' | grep -x true
}
