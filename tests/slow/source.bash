# Helper functions for the tests of building and installing.
load ../strict

SOURCE=$(realpath "$BATS_TEST_DIRNAME/../..")

# run_in_clean_environment [NAME=VALUE...] COMMAND...: runs COMMAND without the variables of the test run, and without
# the built commands on PATH.
run_in_clean_environment() {
	env -i HOME="$BATS_FILE_TMPDIR" PATH=/usr/local/bin:/usr/bin:/bin "$@"
}

# copy_source DIRECTORY: copies the source tree, without build products, into DIRECTORY.
copy_source() {
	mkdir -p "$1"
	cp -R "$SOURCE"/{Makefile,README.md,LICENSE,.ci,.clang-*,.gitignore,lib,man,pipelines,tests,tools} "$1"
}

# is_halo_table TEXT: whether TEXT has the parallel efficiency of the halo example on 2, 4 and 8 ranks. The expected
# values are from replay/traces/halo/series.expected.json of the reference data.
is_halo_table() {
	grep -Eq 'Parallel efficiency +85\.13% +78\.97% +81\.54%' <<<"$1"
}
