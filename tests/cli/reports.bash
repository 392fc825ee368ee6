# What the tests of report-rawdata and rawdata-check share. Every report here is synthetic, and every expected value is
# arithmetic on the numbers in the test.
load ../strict

setup_test() {
	cd "$BATS_TEST_TMPDIR" || return
}

# print_mpip_report APP_TIME MPI_TIME...: a rank for each time in MPI.
print_mpip_report() {
	printf '%s\n' '@ mpiP' '@--- MPI Time (seconds) ---' 'Task    AppTime    MPITime     MPI%'
	printf '%s\n' "${@:2}" | awk -v app="$1" '{ mpi += $1; printf "%4d %10g %10g %8.2f\n", NR - 1, app, $1, 100 * $1 / app }
		END { printf "   * %10g %10g %8.2f\n", NR * app, mpi, 100 * mpi / NR / app }'
}

# assert_json JQ: succeeds if the filter is true of the JSON on standard input.
assert_json() {
	jq "${@:2}" 'def get_figure($name): .figures[$name].value; def is_near($b): (. - $b | fabs) < 1e-6; '"$1" | paste -s | grep -x true >/dev/null
}
