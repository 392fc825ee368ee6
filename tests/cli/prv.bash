# Helpers for the tests of prv-scan and prv-rawdata. All traces are synthetic, and in microseconds like rawdata.
# shellcheck disable=SC2016,SC2034,SC2154 # jq has its own variables; the tests use these names; `run` sets $stderr
load ../strict

SEND=50000001:1 RECV=50000001:2 BARRIER=50000002:8:50100004:1 ALLREDUCE=50000002:10:50100004:1
INIT=50000003:31 FINALIZE=50000003:32 INS=42000050 CYC=42000059 SET=41999999

setup_test() {
	cd "$BATS_TEST_TMPDIR" || return
}

# print_records: converts the trace description on standard input (see prv.awk) to records, stably sorted by time.
print_records() {
	awk -f "$BATS_TEST_DIRNAME/prv.awk" | LC_ALL=C sort -s -n -k1,1 | cut -d' ' -f2-
}

# print_trace END THREAD_COUNT...: prints a header with one task per count on one node, and calls print_records.
print_trace() {
	local tasks
	printf -v tasks '%s:1,' "${@:2}"
	echo "#Paraver (01/01/2024 at 10:00):$1:1(8):1:$(($# - 1))(${tasks%,}),0"
	print_records
}

# print_row_file LABEL...: prints a .row file that names the threads.
print_row_file() {
	printf 'LEVEL NODE SIZE 2\nnode-a\nnode-b\n\nLEVEL THREAD SIZE %s\n' $#
	printf '%s\n' "$@"
}

# Rank 1 computes for 400 and sends; rank 2 computes for 100 and receives. After 100 in transfer they compute for 200
# and 500. On an ideal network rank 2 resumes at 400, and ends at 900.
print_pair_trace() {
	print_trace 1000 1 1 <<-EOF
		run 1.1 0 400 500 700
		call 1.1 400 500 $SEND
		run 2.1 0 100 500 1000
		call 2.1 100 500 $RECV
		message 1.1 400 500 2.1 100 500 8
		event 1.1 700 1000:1
		event 2.1 1000 1000:1
	EOF
}
PAIR_QUANTITIES='{runtime: 1000, useful_tot: 1200, useful_max: 600, outsidempi_tot: 1500, runtime_dim: 900}'

# assert_json JQ [ARGUMENT...]: succeeds if the filter is true of the JSON on standard input, and else prints the JSON.
assert_json() {
	jq -en "${@:2}" '
		def has_fields($expected): . as $actual | $expected | to_entries | all($actual[.key] == .value);
		def has_quantities($expected): .error == null and (.raw_data | has_fields($expected));
		def has_no_warnings: .warnings == null;
		def has_warning($pattern): any(.warnings[]?; test($pattern));
		def get_region($name): first(.regions[] | select(.name == $name));
		input | if '"$1"' then true else del(.slices) | halt_error end' >/dev/null
}

# assert_error STATUS PATTERN COMMAND...: the command exits with STATUS, prints one error that matches, and no raw_data.
assert_error() {
	run "-$1" --separate-stderr "${@:3}"
	echo "$stderr"
	[[ $stderr =~ $2 && ${#stderr_lines[@]} == 1 && $output != *raw_data* ]]
}

# pipe_file FILE COMMAND...: runs the command with the file on a pipe as standard input.
pipe_file() {
	"${@:2}" < <(cat "$1")
}
