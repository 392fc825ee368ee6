# Helper functions for the tests that use synthetic rawdata.
load ../strict

setup_test() {
	cd "$BATS_TEST_TMPDIR" || return
	ln -s "$BATS_TEST_DIRNAME/data" data
}

# print_mpi_run RANKS [JQ]: a run of a strong series with 1600 s of work, changed by a jq filter.
# Load balance is 80%, Serialization 80% and Transfer 62.5%, so parallel efficiency is 40%. IPC is 1.5 at 2 GHz.
print_mpi_run() {
	jq -nc --argjson p "$1" '(1600e6 / $p) as $avg | {
		format: 1, trace: "run_\($p).prv", path: "/runs/run_\($p).prv", scope: "all", trace_mode: "Detailed+MPI",
		trace_process_count: $p, trace_tasks: $p, trace_threads: 1,
		raw_data: {
			runtime: ($avg * 2.5), useful_tot: 1600e6, useful_avg: $avg, useful_max: ($avg * 1.25),
			useful_dim: ($avg * 1.25), runtime_dim: ($avg * 1.5625),
			useful_ins: 4800e9, useful_cyc: 3200e9, useful_not_0_tot: 1600e6, procs_ins: $p
		}
	} | '"${2:-.}"
}

# print_failed_run RANKS [JQ]
print_failed_run() {
	print_mpi_run "$1" 'del(.raw_data) | .error = "ends early" | '"${2:-.}"
}

# assert_json JQ [ARGUMENT...]: succeeds if the filter is true of the JSON on standard input.
assert_json() {
	jq -e "${@:2}" '
		def is_close($b): if . == null or $b == null then . == $b else (. - $b | fabs) < 1e-5 end;
		def has_values($expected): . as $actual | $expected | to_entries | length > 0 and
			all(.key as $key | .value as $value | $actual | has($key) and (.[$key] | is_close($value)));
		'"$1" | grep -x true >/dev/null
}

print_metrics_json() {
	pop-metrics --format json "$@"
}

# print_planted_run FAULT [SIZE]: the rawdata of a trace of planted.awk, with its steps as regions.
print_planted_run() {
	local directory=$1-${2:-8}
	mkdir -p "$directory"
	(
		cd "$directory" || exit
		awk -v name="$1" -v fault="$1" -v size="${2:-8}" -f "$BATS_TEST_DIRNAME/planted.awk"
		prv-rawdata --region-type Step "$1.prv"
	)
}
