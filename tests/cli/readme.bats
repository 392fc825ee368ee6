#!/usr/bin/env bats
# The README matches the commands and the manual.
load ../strict

load manual

setup_test() {
	cd "$SOURCE" || return
}

@test "the examples in the README run, and print what it shows" {
	enter_examples
	run -0 run_examples "$SOURCE/README.md"
	[[ $output == *'| pop-metrics'* ]]
}

@test "the plot in the README is what pop-report draws for the example" {
	[[ $(gnuplot --version) == "gnuplot 5.4 "* ]] || skip "it was drawn by gnuplot 5.4"
	prv-rawdata pipelines/examples/halo/*.prv.gz | pop-report -o "$BATS_TEST_TMPDIR"
	grep -q '(man/halo.svg)' README.md
	diff <(grep -E '<(text|use)' man/halo.svg) <(grep -E '<(text|use)' "$BATS_TEST_TMPDIR/modelfactors.svg")
}

@test "the README links to every page of the manual, and to nothing that is missing" {
	diff <(grep -oE '\(man/[^)]+\.[1-8]\)' README.md | tr -d '()' | sort -u) <(printf '%s\n' man/*.[1-8] | sort)
}
