#!/usr/bin/env bats
# Every command against every fault: one message, the right exit status, and no data loss. faults.bash has the table.
# shellcheck disable=SC2154 # for_each_row sets the columns
load faults

@test "every command has a row" {
	diff <(list_rows | cut -d' ' -f1 | sort -u) <(find "$(dirname "$(command -v prv-scan)")" -type f -printf '%f\n' | sort)
}

check_bad_input() {
	write_earlier_result
	mv "$input" good
	case $1 in
	empty) : >"$input" ;;
	directory) mkdir "$input" ;;
	wrong) cp image "$input" ;;
	esac
	run_command "${file_command[@]}" "$input"
	assert_error 1 "$input${2-}"
	assert_no_temporary_files
	# With --output-dir, a reader may record the failed run in the file of that input.
	if [[ ${file_command[*]} != *-rawdata*--output-dir* ]] || ! grep -qs '"error"' "$result_file"; then
		assert_earlier_result_unchanged
	fi
}

@test "a missing file" {
	for_each_row check_bad_input missing ': cannot read: No such file'
}

@test "an empty file" {
	for_each_row check_bad_input empty
}

@test "an empty directory" {
	for_each_row check_bad_input directory
}

@test "a file of the wrong format" {
	for_each_row check_bad_input wrong
}

check_terminal_stdin() {
	STDOUT=messages run_command script -qec "${file_command[*]}" /dev/null
	((exit_status == 2)) || fail_row "exit status $exit_status, not 2"
	grep -qE "^usage: $command |^$command: (specify|needs) .*; see --help" messages || fail_row "no usage"
	[[ ! -e $OUT ]] || fail_row "it created $OUT"
}

@test "a terminal on standard input gets the usage" {
	command -v script >/dev/null || skip "script is missing"
	for_each_row check_terminal_stdin
}

# Runs the command of the row with its standard output on the caller's file descriptor 9.
run_with_stdout_on_9() {
	local line=("${file_command[@]}")
	[[ $stdout_mode != else ]] || line=("${stdout_command[@]}")
	timeout 60 "${line[@]}" "$input" >&9 2>messages
	exit_status=$?
	assert_no_temporary_files
}

check_full_stdout() {
	[[ $stdout_mode != never ]] || return
	run_with_stdout_on_9 9>/dev/full
	assert_error 1 'standard output: cannot write: No space left'
}

@test "standard output on a full disk" {
	for_each_row check_full_stdout
}

check_closed_stdout() {
	[[ $stdout_mode != never ]] || return
	local line=("${file_command[@]}")
	[[ $stdout_mode != else ]] || line=("${stdout_command[@]}")
	[[ $command != rawdata-check ]] || line+=(--history log)
	timeout 60 "${line[@]}" "$input" >&- 2>messages
	exit_status=$?
	assert_error 1 'standard output: cannot write: Bad file descriptor'
	! grep -qs '"passed"' log || fail_row "the verdicts went into the history"
}

@test "data for a closed standard output is not written to another file" {
	for_each_row check_closed_stdout
}

check_closed_pipe() {
	[[ $stdout_mode != never ]] || return
	mkfifo pipe
	# shellcheck disable=SC2094 # descriptor 8 is a reader only until the write end is open
	exec 8<>pipe 9>pipe 8<&-
	trap '' PIPE
	run_with_stdout_on_9
	((exit_status == 141)) || fail_row "exit status $exit_status, not that of SIGPIPE"
	! grep -qv ': warning: ' messages || fail_row "not silent"
}

@test "a closed pipe is silent, even if the caller ignores the signal" {
	for_each_row check_closed_pipe
}

check_full_disk() {
	write_earlier_result
	run_on_small_disk 0 "${file_command[@]}" "$input"
	assert_error 1 'No space left'
	assert_earlier_result_unchanged
	assert_no_temporary_files
}

@test "an output on a full disk" {
	require_tmpfs
	for_each_row check_full_disk
}

check_read_only() {
	local as_user=()
	# Without its capabilities root obeys file permissions, but can still access the commands and the inputs.
	((EUID)) || as_user=(setpriv --bounding-set=-all --inh-caps=-all)
	write_earlier_result
	chmod -R a-w "${1:-$OUT}"
	run_command "${as_user[@]}" "${file_command[@]}" "$input"
	chmod -R u+w "$OUT"
	assert_error 1 'Permission denied'
	assert_earlier_result_unchanged
}

@test "a read-only directory" {
	for_each_row check_read_only
}

check_protected_file() {
	[[ $stdout_mode != else ]] || check_read_only "$result_file"
}

@test "a write-protected output" {
	for_each_row check_protected_file
}

check_signal() {
	[[ $command != Paraver_CARM.py ]] || return # it writes nothing itself
	write_earlier_result
	run_with_signal_at_write "$1" 1
	((exit_status == 128 + $(kill -l "$1"))) || fail_row "exit status $exit_status, not that of SIG$1"
	assert_earlier_result_unchanged
	[[ $1 == KILL ]] || assert_no_temporary_files
}

@test "a kill during the write keeps the earlier result" {
	require_strace
	for_each_row check_signal KILL
}

@test "other signals leave no temporary file either" {
	require_strace
	for_each_row check_signal INT
	for_each_row check_signal TERM
	ONLY=carm-points for_each_row check_signal USR2
}

# truncate_when_stopped FILE: reads the output of strace, and truncates FILE after its first line when the command stops.
truncate_when_stopped() {
	local process event
	while read -r process event; do
		[[ $event == '--- stopped by SIGSTOP'* ]] || continue
		truncate -s "$(head -n 1 "$1" | wc -c)" "$1"
		kill -CONT "$process"
	done
}

check_shrinking_input() {
	local file=$input
	[[ $command != pop-plan && $command != prv-scan ]] || return # they read only once
	[[ ! -d $file ]] || file=db/experiment.xml
	write_earlier_result
	[[ $file != *.xml ]] || sed -i "2i <!-- $(printf '%100000s' '') -->" "$file"
	run_command strace -fq -o >(truncate_when_stopped "$file") -P "$PWD/$file" -e trace=read,pread64 \
		-e inject=read,pread64:signal=STOP:when=1 "${file_command[@]}" "$input"
	if [[ $command == modelfactors ]]; then # to a study, an input that changes is one that is not ready
		grep -q "warning: $file: .* left for the next run" messages || fail_row "the input is not pending"
		# The only input is pending, so no table is written, and that is no failure.
		((exit_status == 0)) || fail_row "exit status $exit_status, not 0"
	else
		assert_error 1 "$file.*(shrank while it was read|cut short)"
	fi
	assert_no_temporary_files
	grep -qs '"error"' "$result_file" || assert_earlier_result_unchanged
}

@test "an input that shrinks while it is read" {
	require_strace
	for_each_row check_shrinking_input
}

check_shrinking_settings() {
	printf '%9000s\n' '' >>"$1"
	run_command strace -fq -o >(truncate_when_stopped "$1") -P "$PWD/$1" -e trace=read -e inject=read:signal=STOP:when=1 \
		"${file_command[@]}" "$input"
	assert_error "$2" "$1: shrank while it was read"
}

@test "roofs or references that shrink while they are read" {
	require_strace
	ONLY=carm-labels for_each_row check_shrinking_settings roofs.csv 1
	ONLY=rawdata-check for_each_row check_shrinking_settings refs.yaml 2
}

check_shrinking_history() {
	file_command+=(--history log)
	run_command "${file_command[@]}" "$input"
	printf '%9000s\n' '' >>log
	run_command strace -fq -o >(truncate_when_stopped log) -P "$PWD/log" -e trace=pread64 -e inject=pread64:signal=STOP:when=1 \
		"${file_command[@]}" "$input"
	assert_error 1 'log: shrank while it was read'
}

@test "a history that shrinks while it is read" {
	require_strace
	ONLY=rawdata-check for_each_row check_shrinking_history
}

# The input has the name of an output, or is linked to it in either direction.
check_output_is_input() {
	local file=$input operand=$input
	[[ ! -d $file ]] || file=db/experiment.xml
	mkdir "$OUT"
	cp "$file" original
	case $1 in
	link) ln -s "../$file" "$result_file" ;;
	inside) mv "$file" "$result_file" && ln -s "$PWD/$result_file" "$file" ;;
	same)
		# Where an output is named after its input, or an input is known by its name, the two cannot be one.
		[[ $input != db && $input != *.yaml && $result_file != *@(t.rawdata|_omp).* ]] || return
		[[ $command != Paraver_CARM.py && $command != modelfactors ]] || return
		mv "$file" "$result_file" && file=$result_file operand=$result_file
		[[ $input != t.prv ]] || file_command+=(--pcf t.pcf)
		;;
	esac
	run_command "${file_command[@]}" "$operand"
	cmp -s original "$file" || fail_row "the input is lost"
	assert_error 1 '(is an input|is left alone)'
	assert_no_temporary_files
}

@test "an output that is the input" {
	for_each_row check_output_is_input same
}

@test "an output that is a link to the input" {
	for_each_row check_output_is_input link
}

@test "an input that is a link into the output directory" {
	for_each_row check_output_is_input inside
}

check_omitted_output_name() {
	[[ $input == t.prv && $stdout_mode == else ]] || return
	cp t.prv a.prv
	run_command "${stdout_command[@]}" -o ./*.prv
	cmp -s a.prv t.prv || fail_row "the trace is lost"
	assert_error 1 'a.prv: is an input'
}

@test "-o *.prv does not overwrite the first trace" {
	for_each_row check_omitted_output_name
}

check_long_names() {
	local stem
	[[ $result_file == *.rawdata.json ]] || return
	stem=$(printf 'é%.0s' {1..124})
	cp t.prv "${stem}1.prv" && cp t.prv "${stem}2.prv"
	run_command "${file_command[@]}" "$stem"?.prv
	[[ $exit_status == 0 && $(jq -r .trace "$OUT"/* | sort | xargs) == "${stem}1.prv ${stem}2.prv" ]] || fail_row "no results"
}

@test "inputs whose names are too long for a suffix get a file each" {
	ONLY=prv-rawdata for_each_row check_long_names
}

check_dash_as_directory() {
	[[ ${file_command[-1]} == "$OUT" ]] || return
	run_command "${file_command[@]::${#file_command[@]}-1}" - "$input"
	assert_error 2 'takes a directory, not standard output'
}

@test "standard output is assert_error as an output directory" {
	for_each_row check_dash_as_directory
}

check_sigterm_during_plot() {
	cat >slow_gnuplot <<-'END'
		#!/bin/sh
		exec gnuplot "$@" -e "system 'kill -TERM $TARGET_PID'; pause 100"
	END
	chmod +x slow_gnuplot
	# shellcheck disable=SC2016 # for the inner shell
	GNUPLOT=$PWD/slow_gnuplot run_command sh -c 'TARGET_PID=$$ exec "$@"' sh "${file_command[@]}" "$input" 2>/dev/null
	((exit_status == 143)) || fail_row "exit status $exit_status, not that of SIGTERM"
	assert_no_temporary_files
}

@test "SIGTERM while gnuplot draws terminates it, and leaves no temporary image" {
	command -v gnuplot >/dev/null || skip "gnuplot is missing"
	ONLY='carm-plot|omp-summary|pop-report|modelfactors' for_each_row check_sigterm_during_plot
}

@test "a short flag is the same option in every command" {
	# -o is the file or the directory, whichever the command writes. -m is BasicAnalysis's --metrics.
	for command in $(list_rows | cut -d' ' -f1); do
		"$command" --help
	done | awk '/^  -[a-z]+, --/ { sub(/-dir$|s$/, "", $2); print $1, $2 }' | sort -u | cut -d' ' -f1 | uniq -d | diff - /dev/null
}
