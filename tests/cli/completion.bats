#!/usr/bin/env bats
# Bash completion. Expected words are those of the manual.
load ../strict

# list_completions COMMAND WORD...: prints the completions of the last WORD. Where readline completes instead, it prints
# the option that was passed to compopt.
list_completions() {
	# shellcheck disable=SC2016 # for the inner shell
	bash -c 'source "$(dirname "$(command -v "$1")")/../completions/$1"
		compopt() { [[ $* == "+o default" ]] || echo "${*: -1}"; }
		[[ $(complete -p "$1") =~ -F\ ([a-z_]+) ]] || exit
		COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
		"${BASH_REMATCH[1]}" "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
		echo "${COMPREPLY[@]}"' list_completions "$@"
}

@test "every command completes every long option of its help" {
	for source in "$BATS_TEST_DIRNAME"/../../tools/*.c; do
		command=$(basename "$source" .c)
		expected=$("$command" --help | sed -nE 's/^  (-[^ ]+, )?(--[^ ]+).*/\2/p' | xargs)
		[[ $(list_completions "$command" --) == "$expected" ]]
		[[ $(list_completions "$command" --vers) == --version ]]
	done
}

@test "an option with choices completes them, however it is spelled" {
	[[ $(list_completions pop-metrics --scaling '') == 'auto weak strong' ]]
	[[ $(list_completions pop-metrics -s w) == weak ]]
	[[ $(list_completions pop-metrics --format = j) == json ]]
	[[ $(list_completions prv-rawdata --trace-mode-detection '') == 'pcf prv' ]]
	[[ $(list_completions prv-rawdata --jobs '') == auto ]]
}

@test "directory and file names are completed by the shell" {
	[[ $(list_completions pop-metrics --output-dir '') == dirnames ]]
	[[ $(list_completions pop-metrics --output '') == '' ]]
	[[ $(list_completions pop-metrics --debug '') == '' ]]
	[[ $(list_completions pop-metrics -- --form) == '' ]]
}
