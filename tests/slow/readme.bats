#!/usr/bin/env bats
# The commands that the README opens with, in a source directory without build products.

load source
load ../cli/manual

@test "the README's first commands print the table, pass a test and install what the manual's examples need" {
	cd "$BATS_TEST_TMPDIR"
	copy_source source
	cd source
	# Only one test file runs, because .ci/run has already run the full suite.
	make() {
		run_in_clean_environment make CFLAGS=-O0 TESTS=tests/cli/rawdata-merge.bats "$@" | tee -a ../output
	}
	HOME=$BATS_FILE_TMPDIR run_examples README.md root
	is_halo_table "$(<../output)"
	grep -q ' passed, 0 failed' ../output
	[[ -s build/demo/report.html && -x $BATS_FILE_TMPDIR/.local/bin/pop-metrics ]]
	diff -r pipelines/examples "$BATS_FILE_TMPDIR/.local/share/doc/prvtools/examples"
}
