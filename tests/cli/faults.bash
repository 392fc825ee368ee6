# shellcheck disable=SC2034 # the tests use the columns
# The table of commands, and helper functions for the fault injection tests. All inputs are synthetic. The exit statuses
# and the format of messages are those of prvtools(7). After a failure, the files must be the same as before it.
load ../strict

# Paraver_CARM.py always writes to this directory, so every row uses it.
OUT=t.carm

# One row for each output mode of a command. Columns: the command; its input; a file that it writes in $OUT; when it
# prints data (always, never, or "else": only without the last column); other arguments; the arguments that select $OUT.
TABLE="
prv-scan        | t.prv       | result                | else   |                       | -o $OUT/result
prv-rawdata     | t.prv       | result                | else   |                       | -o $OUT/result
prv-rawdata     | t.prv       | t.rawdata.json        | always |                       | --output-dir $OUT
hpct-rawdata    | db          | result                | else   |                       | -o $OUT/result
omp-rawdata     | omp.txt     | result                | else   | --frequency 2GHz      | -o $OUT/result
report-rawdata  | job.mpiP    | result                | else   |                       | -o $OUT/result
carm-points     | t.prv       | result                | else   |                       | -o $OUT/result
rawdata-merge   | runs.json   | result                | else   |                       | -o $OUT/result
pop-metrics     | runs.json   | result                | else   |                       | -o $OUT/result
pop-metrics     | runs.json   | modelfactors.csv      | always |                       | --output-dir $OUT
pop-report      | runs.json   | report.html           | never  |                       | -o $OUT
rawdata-check   | runs.json   | result                | else   | --references refs.yaml -f json | -o $OUT/result
carm-labels     | points.json | carm_roofs.csv        | always |                       | -o $OUT
carm-plot       | points.json | roofline.svg          | always |                       | --output-dir $OUT
hpct-tree       | db          | result                | else   |                       | -o $OUT/result
omp-summary     | omp.txt     | derivedStats_omp.csv  | always |                       | -o $OUT
pop-plan        | study.yaml  | Makefile              | else   |                       | -o $OUT/Makefile
modelfactors    | t.prv       | modelfactors.csv      | always | --settle 0            | -o $OUT
Paraver_CARM.py | t.prv       | roofline.svg          | always |                       |
"

# Each text input is longer than one read, and is still valid when truncated after a line.
write_inputs() {
	local example=$BATS_TEST_DIRNAME/../../pipelines/examples/roofline
	# shellcheck source=profiles.bash
	source "$BATS_TEST_DIRNAME/../cli/profiles.bash"
	gzip -dc "$example/synthetic.prv.gz" >t.prv
	cp "$example/synthetic.pcf" t.pcf
	cp "$example/synthetic_roofline.csv" roofs.csv
	carm-points t.prv >points.json
	prv-rawdata t.prv | jq -c '., (.path = "/other" | .trace = "other.prv" | .note = "x" * 9000)' >runs.json
	write_database db
	{ seq -f 'line %g of what the program printed' 200 && print_statistics threads; } >omp.txt
	printf 'inputs: [t.prv]\n' >study.yaml
	{
		printf '%s\n' '@ mpiP' '@--- MPI Time (seconds) ---' 'Task    AppTime    MPITime     MPI%'
		seq -f '%4g 10 1 10.00' 0 499
		echo '   * 5000 500 10.00'
	} >job.mpiP
	echo 'load_balance: {min: 1}' >refs.yaml
	printf '\211PNG\r\n\032\n\0\0\0\rIHDR\0\0\0\1' >image
}

parse_row() {
	IFS='|' read -r command input result_file stdout_mode arguments output_arguments <<<"$1"
	command=${command// /} input=${input// /} result_file=$OUT/${result_file// /} stdout_mode=${stdout_mode// /}
	read -ra stdout_command <<<"$command $arguments"
	read -ra file_command <<<"$command $arguments $output_arguments"
}

list_rows() {
	grep -E "^(${ONLY:-.})" <<<"$TABLE"
}

setup_file() {
	export CARM_ROOFS=roofs.csv
	cd "$BATS_FILE_TMPDIR" || return
	mkdir inputs
	(trap - DEBUG && cd inputs && write_inputs) 2>/dev/null
}

fail_row() {
	echo "${file_command[*]}: $1"
	sed 's/^/    /' messages
	touch ../failed
}

# for_each_row FUNCTION [ARGUMENT...]: calls it for each row in a new copy of the inputs.
# Fails if any call ran fail_row.
for_each_row() (
	# Bats traces every command, which would make this slow.
	trap - DEBUG ERR
	set +eET
	local row count=0
	while read -r row; do
		parse_row "$row"
		cp -a "$BATS_FILE_TMPDIR/inputs" "$BATS_TEST_TMPDIR/$1-${2-}-$((++count))"
		(cd "$BATS_TEST_TMPDIR/$1-${2-}-$count" && : >messages && "$@") </dev/null &
		((count % 2)) || wait
	done < <(list_rows)
	wait
	[[ $count -gt 0 && ! -e $BATS_TEST_TMPDIR/failed ]]
)

# run_command COMMAND...: sets `exit_status`, and saves standard output and standard error in `printed` and `messages`.
run_command() {
	timeout 60 "$@" >"${STDOUT:-printed}" 2>messages
	exit_status=$?
}

# assert_error STATUS PATTERN: the command exited with STATUS and printed exactly one error, which matches PATTERN.
assert_error() {
	local errors
	# The closing lines of modelfactors, which name its outputs, are not errors.
	mapfile -t errors < <(grep -vE '^[a-z-]+: warning: |^modelfactors: (the .* (is|are) |.*(there is no table|so no table is made)$)' messages)
	if ((exit_status != $1)); then
		fail_row "exit status $exit_status, not $1"
	elif [[ ${#errors[@]} -ne 1 || ! ${errors[0]} =~ ^${command/Paraver_CARM.py/carm-[a-z]+}:\ .*$2 ]]; then
		fail_row "not one message with '$2'"
	fi
}

# Simulates the result of an earlier run. Where the command chooses the name, it replaces only its own file, so that
# file is generated, and an added empty line distinguishes it from a new result.
write_earlier_result() {
	mkdir -p "$OUT"
	if [[ $command == pop-plan ]]; then
		"${file_command[@]}" --scaling weak t.prv
	elif [[ $stdout_mode == else || $command == modelfactors ]]; then
		echo earlier >"$result_file"
	else
		"${file_command[@]}" "$input" >/dev/null 2>&1
		find "$OUT" -type f ! -path "$result_file" -delete
		sed -i 1G "$result_file"
	fi
	cp "$result_file" earlier
}

assert_earlier_result_unchanged() {
	cmp -s earlier "$result_file" || fail_row "$result_file is lost"
}

assert_no_temporary_files() {
	local paths
	paths=$(find "$OUT" -type f \( -name '.*.??????' -o -name '*.tmp.*' -o -path '*/scratch/*' \) 2>/dev/null)
	[[ ! $paths ]] || fail_row "temporary files remain: $paths"
}

require_strace() {
	strace -o /dev/null true 2>/dev/null || skip "strace is missing, or may not trace here"
	export ASAN_OPTIONS=${ASAN_OPTIONS-}:detect_leaks=0 # the leak checker needs to trace the process itself
}

require_tmpfs() {
	unshare -rm mount -t tmpfs none "$BATS_TEST_TMPDIR" 2>/dev/null || skip "a tmpfs cannot be mounted here"
}

# run_on_small_disk PAGES COMMAND...: runs COMMAND with $OUT on a tmpfs that has PAGES free pages.
run_on_small_disk() {
	mv "$OUT" before
	mkdir "$OUT"
	# shellcheck disable=SC2016 # for the inner shell
	run_command unshare -rm sh -c '
		out=$0 pages=$1 && shift
		mount -t tmpfs -o size=4m none "$out" && cp -a before/. "$out" || exit 99
		cat /dev/zero >"$out/filling" 2>/dev/null
		truncate -s "-$((pages * $(getconf PAGESIZE)))" "$out/filling"
		"$@"
		exit_status=$?
		rm "$out/filling" && cp -a "$out" after && exit "$exit_status"' "$OUT" "$@"
	rm -r "$OUT" before
	mv after "$OUT"
}

# run_with_signal_at_write SIGNAL N: runs the command of the row, and sends it SIGNAL in its Nth write().
run_with_signal_at_write() {
	run_command env --default-signal strace -o /dev/null -e trace=write -e "inject=write:signal=$1:when=$2" \
		"${file_command[@]}" "$input"
} 2>/dev/null
