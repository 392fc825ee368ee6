#!/usr/bin/env bats
# Injects a full disk or a signal at many points of each command. The table of commands is in ../cli/faults.bash.
# shellcheck disable=SC2154 # for_each_row sets the columns
load ../cli/faults

FULL='(No space left|is the disk full|the disk was full)'

# Each output file equals either that of a run without faults or the earlier result. After a failure, a roofline may
# omit the tooltips of its points, and a report may omit the plots that could not be drawn.
assert_outputs_complete() {
	local file
	while read -r file; do
		cmp -s "$OUT/$file" "expected/$file" || cmp -s "$OUT/$file" earlier ||
			[[ $exit_status != 0 && $file == @(roofline.svg|report.html) &&
				$(tail -c 16 "$OUT/$file") == *"</${file#*.}>"* ]] ||
			fail_row "$file is half-written, $1"
	done < <(find "$OUT" -name modelfactors-work -prune -o -type f ! -name '.*' -printf '%P\n')
	[[ $result_file == *.svg || -e $result_file || ! -e earlier ]] || fail_row "$result_file is lost, $1"
}

save_expected_output() {
	mkdir "$OUT"
	run_command "${file_command[@]}" "$input"
	((exit_status == 0)) || fail_row "exit status $exit_status without a fault"
	mv "$OUT" expected
}

# modelfactors gets no earlier result, because it would refuse to replace a file that it did not write.
reset_output() {
	rm -rf "$OUT"
	mkdir "$OUT"
	[[ $command == modelfactors ]] || write_earlier_result
}

check_each_disk_size() {
	save_expected_output
	exit_status=1
	for ((pages = 0; exit_status && pages < 1000; pages += 1 + pages / 8)); do
		reset_output
		run_on_small_disk "$pages" "${file_command[@]}" "$input"
		if [[ $exit_status != 0 && $command == modelfactors ]]; then # each failed job prints its own error
			[[ $exit_status == 1 && $(<messages) =~ $FULL ]] || fail_row "exit status $exit_status, or no cause"
		elif ((exit_status)); then
			assert_error 1 "$FULL"
		fi
		assert_outputs_complete "with $pages pages free"
		assert_no_temporary_files
	done
	diff -rq -x modelfactors-work expected "$OUT" >messages || fail_row "it succeeded, but its files differ"
}

@test "a disk that fills at any point" {
	require_tmpfs
	for_each_row check_each_disk_size
}

check_signal_at_each_write() {
	[[ $command != Paraver_CARM.py ]] || return # it writes nothing itself
	save_expected_output
	exit_status=1
	for ((write = 1; exit_status && write < 1000; write += 1 + write / 8)); do
		reset_output
		run_with_signal_at_write "$1" "$write"
		assert_outputs_complete "after SIG$1 in write $write"
		[[ $1 == KILL ]] || assert_no_temporary_files
		[[ $command != modelfactors ]] || "${file_command[@]}" "$input" &>messages ||
			fail_row "it cannot resume after write $write"
	done
	((exit_status == 0)) || fail_row "it never succeeded"
}

@test "a kill in any write" {
	require_strace
	for_each_row check_signal_at_each_write KILL
}

@test "SIGTERM in any write" {
	require_strace
	for_each_row check_signal_at_each_write TERM
}
