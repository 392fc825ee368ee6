#!/usr/bin/env bats
# tests/run, on small test files whose expected counts follow from their text.
load ../strict

setup_test() {
	cd "$BATS_TEST_TMPDIR" || return
	mkdir conformance
	printf '@%s\n' 'test "one" { true; }' 'test "two" { skip "not today"; }' | tee good.bats >conformance/data.bats
}

# The inner bats must see neither the variables nor the private commands of the outer one.
run_tests() {
	env -i PATH="${PATH//"$BATS_LIBEXEC:"/}" SHARED="${DATA:-absent}" CI="${IN_CI-}" TIME_LIMIT="${LIMIT-}" \
		"$BATS_TEST_DIRNAME/../run" "$@" 3>&-
}

write_program() {
	printf '#!/bin/sh\n%s\n' "$2" >"$1"
	chmod +x "$1"
}

@test "passes, failures and skips of both frameworks add up, and a failure is shown" {
	write_program unit 'printf "1..3\nok 1 - a\nnot ok 2 # SKIP b\nnot ok 3 - c\n# 1 != 2\n"; exit 1'
	run -1 run_tests good.bats ./unit
	[[ ${lines[-1]} == '2 passed, 1 failed, 2 skipped' ]]
	[[ $output == *'# 1 != 2'* && $output == *'not today'* ]]
}

@test "a crash, an early exit, no output and a timeout each count as a failure" {
	write_program crash 'printf "1..1\nok 1 - a\n"; exit 139'
	write_program early 'printf "1..2\nok 1 - a\n"'
	write_program silent ''
	run -1 run_tests ./crash ./early ./silent
	[[ ${lines[-1]} == '2 passed, 3 failed, 0 skipped' ]]
	write_program hang 'exec sleep 30'
	LIMIT=0.1 run -1 run_tests ./hang
	[[ $output == *'out of time'* ]]
	run -1 run_tests
}

@test "conformance tests run with the data, are skipped without it, and need it in CI" {
	DATA=. run -0 run_tests conformance/data.bats
	[[ ${lines[-1]} == '1 passed, 0 failed, 1 skipped' ]]
	run -0 run_tests conformance/data.bats
	[[ ${lines[-1]} == '0 passed, 0 failed, 2 skipped' ]]
	IN_CI=true run -1 run_tests conformance/data.bats
	[[ ${lines[-1]} == '0 passed, 1 failed, 0 skipped' ]]
}

@test "strict.bash fails a test for a status in a pipeline or substitution, unless the status is expected" {
	{
		echo "load $BATS_TEST_DIRNAME/../strict"
		awk '{ printf "@test \"case %d\" { %s; }\n", NR, $0 }' <<-'EOF'
			false | true
			[[ $(echo a; false) == a ]]
			value=$(false; echo a)
			cat <(echo a; false)
			expect_status 1 true | cat
			expect_status 1 false | cat
		EOF
	} >strict.bats
	run -1 run_tests strict.bats
	[[ ${lines[-1]} == '1 passed, 5 failed, 0 skipped' && $output != *'not ok 6'* ]]
}

@test "every test file loads strict.bash and keeps its setup and teardown" {
	cd "$BATS_TEST_DIRNAME/.."
	run -1 grep -E '^(setup|teardown)\(\)' ./*/*.bats ./*/*.bash
	for file in ./*/*.bats; do
		helper=$(awk '$1 == "load" { print $2; exit }' "$file")
		[[ $helper == ../strict ]] || grep -q '^load \.\./strict$' "${file%/*}/$helper.bash"
	done
}
