#!/usr/bin/env bats
# shellcheck disable=SC2154 # `run` sets $stderr

load plan

# expect_study_error LINE MESSAGE TEXT...
expect_study_error() {
	printf '%s\n' "${@:3}" >study.yaml
	run -1 --separate-stderr pop-plan study.yaml
	[[ -z $output && $stderr == "pop-plan: $PWD/study.yaml:$1: "*"$2"* && $stderr != *$'\n'* ]]
}

@test "series inherit options, replace them, and share the traces that they read with equal options" {
	three_traces
	study 'slices: 7' 'series:' \
		'  - {name: first try, inputs: [a.prv, b.prv], labels: [two, four]}' \
		'  - {name: weak, inputs: "[bc].prv", scaling: weak}' \
		'  - {name: fine, inputs: c.prv, slices: 9}'
	make -s
	[[ $(find rawdata -type f | wc -l) == 4 && $(merged .label first_try/merged.rawdata.json) == 'two four' ]]
	[[ $(merged '[.slices[] | arrays][0] | length' weak/merged.rawdata.json) == '7 7' ]]
	[[ $(merged '[.slices[] | arrays][0] | length' fine/merged.rawdata.json) == 9 ]]
	grep -q '^Weak scaling' weak/modelfactors.txt
	make -q
}

@test "workloads follow the order of the inputs, and lists reach the commands" {
	three_traces
	study 'inputs: [c.prv, a.prv, b.prv]' 'workload: [4, 1, 3]' 'order-traces: not'
	make -s
	prv-rawdata c.prv a.prv b.prv | pop-metrics --order-traces not --workload 4,1,3 | cmp - modelfactors.txt
	study 'inputs: a.prv' 'region-type: [50000001, "MPI Collective Comm"]'
	grep -q -- " --region-type=50000001 '--region-type=MPI Collective Comm' " Makefile
}

@test "exclusions and labels take a name, a pattern or a directory" {
	trace 2 runs/a && trace 2 runs/b && trace 2 runs/tmp_c && trace 2 old/d
	study 'inputs: "{runs,old}/*.prv"' 'exclude: ["tmp_*", old/]' 'labels: {./runs/a.prv: A, "*/b*": B}'
	make -s
	[[ $(merged .label) == 'A B' ]]
	(cd old && pop-plan -o ../Makefile --exclude ../runs/b.prv ../study.yaml)
	make -s
	[[ $(merged .label) == A ]]
}

@test "a tilde is the home directory, for inputs and for the files of options" {
	trace 2 home/a
	echo 'load_balance: {min: 1}' >home/refs.yaml
	HOME=$PWD/home study 'inputs: ~/a.prv' 'check: ~/refs.yaml'
	grep -q -- --check=home/refs.yaml Makefile
	grep -q 'prv-rawdata .* home/a.prv$' Makefile
}

@test "an error gets its line and the nearest valid key" {
	expect_study_error 2 "unknown key 'scalling'; the nearest valid key is 'scaling'" 'inputs: a.prv' 'scalling: weak'
	expect_study_error 3 "nearest valid key is 'inputs'" 'series:' '  one:' '    input: a.prv'
	expect_study_error 2 "--focus takes" 'inputs: a.prv' 'focus: mip'
	expect_study_error 2 "--from takes" 'inputs: a.prv' 'from: soon'
	expect_study_error 2 'takes one value' 'inputs: a.prv' 'focus: [mpi, all]'
	expect_study_error 2 'true or false' 'inputs: a.prv' 'skip-simulation: perhaps'
	expect_study_error 3 'given twice, here and on line 2' 'inputs: a.prv' 'hold-back: 1s' 'Hold_Back: 2s'
	expect_study_error 1 'put quotes around' 'inputs: *.prv'
	expect_study_error 1 'no inputs' 'focus: mpi'
	expect_study_error 3 'whole study' 'series:' '  one:' '    jobs: 2'
	expect_study_error 3 'share the directory' 'series:' '  a b: {inputs: a.prv}' '  a_b: {inputs: a.prv}'
	expect_study_error 2 'needed for other files' 'series:' '  rawdata: {inputs: a.prv}'
}

@test "the example study runs, also with CRLF and a byte order mark" {
	examples=$BATS_TEST_DIRNAME/../../pipelines/examples
	ln -s "$examples/tuning" .
	{ printf '\xef\xbb\xbf' && sed 's/$/\r/' "$examples/study.yaml"; } >study.yaml
	pop-plan -o results/ study.yaml
	HOME=$PWD run -0 sh -c "$(sed -n 's/^30 5 \* \* \* //p' "$examples/crontab")"
	[[ -z $output && $(merged .label results/before/merged.rawdata.json) == '2 ranks 4 ranks 8 ranks' ]]
	[[ $(merged .trace_tasks results/after/merged.rawdata.json) == '2 4 8' ]]
}

@test "a small study that stands for a huge one is refused at once" {
	printf 'inputs: "%s"\n' "$(printf '{a,b}%.0s' {1..40})" >study.yaml
	run -1 timeout 10 pop-plan study.yaml
	[[ $output == *study.yaml:*'braces that give 10000 names'* ]]
	expect_study_error 2 'inherit more than' "exclude: [$(seq -s, 2000)]" "series: {$(seq -s, -f 's%g: {inputs: a}' 1000)}"
}

@test "workloads may be named, in a study file and on the command line" {
	three_traces
	study 'inputs: [c.prv, a.prv]' 'workload: {a.prv: 3, c: 7}' 'no-report: true'
	make -s
	grep -Ex 'Workload +3(\.0+)? +7(\.0+)?' modelfactors.txt
	modelfactors -o out --workload a.prv=3,c.prv=7 c.prv a.prv | cmp - modelfactors.txt
	run -1 modelfactors -q -o out --workload 7,3 c.prv a.prv
	[[ $output == *--workload*NAME=VALUE* && -s out/modelfactors-work/rawdata/a.rawdata.json ]]
}
