# Runs the examples of the README and the manual, exactly as they are written.

SOURCE=$(realpath "$BATS_TEST_DIRNAME/../..")

list_commands() {
	find "$SOURCE/tools" -maxdepth 1 -type f -printf '%f\n' | sed 's/\.c$//' | sort
}

enter_examples() {
	cd "$(mktemp -d -p "$BATS_TEST_TMPDIR")" && cp -R "$SOURCE"/pipelines/examples/. .
}

# matches_output EXPECTED ACTUAL: whether they are equal. In EXPECTED, "..." matches any lines, and an indented line may
# continue the previous line.
matches_output() {
	local pattern
	pattern=$(printf %s "$1" | sed -Ez 's/[][\\.*+?(){}|^$]/\\&/g; s/^(\\\.){3}\n/(.*\n)?/; s/\n(\\\.){3}\n/\n(.*\n)?/g
		s/\n( +)/(\n\1| )/g; s/.*/^&$/')
	[[ $2$'\n' =~ $pattern ]]
}

# run_examples PAGE [REQUIREMENT]: runs the examples that require `nothing` (the default), `root` or `slurm`, in order
# and in one shell, and prints their commands. Each must succeed, and match the output that PAGE shows, if any.
run_examples() (
	# Bats traces every command, which would make this slow.
	trap - DEBUG ERR
	local examples requirement command expected output_file
	set -o pipefail
	unset CARM_ROOFS MAKELEVEL
	export XDG_DATA_HOME=$BATS_TEST_TMPDIR/data
	examples=$(awk -v commands="$(list_commands | paste -sd '|')" -f "$SOURCE/tests/cli/examples.awk" "$1") || exit
	output_file=$(mktemp -p "$BATS_TEST_TMPDIR")
	while IFS= read -rd $'\036' requirement && IFS= read -rd $'\036' command && IFS= read -rd $'\036' expected; do
		[[ $requirement == "${2:-nothing}" ]] || continue
		echo "${1##*/}: $command"
		if ! eval "$command" </dev/null >"$output_file" 2>&1 ||
			{ [[ $expected ]] && ! matches_output "$expected" "$(<"$output_file")"; }; then
			printf 'failed, or its output differs from the page:\n%s\n' "$(<"$output_file")"
			exit 1
		fi
	done <<<"$examples"
)
