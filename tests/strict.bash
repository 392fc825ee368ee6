# Every bats file loads this, so that a command whose exit status is not 0 fails its test wherever it stands: in a
# pipeline, a command substitution or a process substitution. A test states another expected status with `run -STATUS`
# or `expect_status`. This file defines setup and teardown; a test file defines setup_test and teardown_test.
bats_require_minimum_version 1.7.0
set -o pipefail
shopt -s inherit_errexit

# The status of a substitution does not reach the test's shell, so the subshell writes its failure to a file.
# SIGPIPE (141) is no failure there: it ends the writer of a process substitution whose reader has refused the input.
record_subshell_failure() {
	((BASHPID == $$ || $1 == 141)) || echo "line ${BASH_LINENO[0]}: exit status $1: $2" >>"$SUBSHELL_FAILURES"
	return "$1"
}

setup() {
	local bats_trap
	SUBSHELL_FAILURES=$BATS_TEST_TMPDIR.subshell-failures
	eval "bats_trap=($(trap -p ERR))"
	# shellcheck disable=SC2064 # the handler of bats is expanded now
	trap "record_subshell_failure \$? \"\$BASH_COMMAND\" || ${bats_trap[2]}" ERR
	if declare -F setup_test >/dev/null; then
		setup_test
	fi
}

teardown() {
	if declare -F teardown_test >/dev/null; then
		teardown_test || return
	fi
	[[ ! -e $SUBSHELL_FAILURES ]] || ! cat "$SUBSHELL_FAILURES"
}

# expect_status STATUS COMMAND...: runs the command with its streams unchanged, so that it can stand in a pipeline.
expect_status() {
	local actual_status=0
	"${@:2}" || actual_status=$?
	((actual_status == $1)) || ! echo "expected exit status $1, got $actual_status: ${*:2}" >&2 || return 1
}

# repeat_text COUNT TEXT: prints the text COUNT times, each time with a newline. `yes | head` would end in SIGPIPE.
repeat_text() {
	text=$2 awk -v count="$1" 'BEGIN { while (count-- > 0) print ENVIRON["text"] }'
}
