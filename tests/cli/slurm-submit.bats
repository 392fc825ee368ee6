# Submission to Slurm, with the mocks in slurm-mock/. Their behaviour, and so the expected values, are from sbatch(1),
# squeue(1) and scontrol(1). tests/slow/slurm.bats uses a real Slurm.
# shellcheck disable=SC2030,SC2031 # each test is a subshell

load plan

# Starts with an empty queue and no results.
reset_mock() {
	export MOCK=$BATS_TEST_TMPDIR/mock
	PATH=$BATS_TEST_DIRNAME/slurm-mock:$PATH
	rm -rf "$MOCK" results
	mkdir "$MOCK"
	touch "$MOCK/queue"
	trace 2 a
}

submit_study() {
	modelfactors -q --slurm -o results "$@"
}

# expect_queue ROW...: the queue has exactly these rows of "ID NAME CLUSTER DEPENDENCY".
expect_queue() {
	printf '%s\n' "$@" | diff - "$MOCK/queue"
}

expect_one_submission() {
	expect_queue "101_0 prvtools-read ${1:-local}" "102 prvtools-merge ${1:-local} afterany:101"
}

@test "the environment variables of squeue and sbatch cause no duplicate job" {
	for variable in SQUEUE_{PARTITION,ACCOUNT,NAMES,QOS}=other SQUEUE_STATES=RUNNING SBATCH_ARRAY_INX=0-3 SBATCH_WAIT=1; do
		reset_mock
		env "$variable" modelfactors -q --slurm -o results a.prv
		env "$variable" modelfactors -q --slurm -o results a.prv
		expect_one_submission
	done
}

@test "a job that has not ended is not submitted again, whatever its state" {
	reset_mock
	for state in PENDING RUNNING SPECIAL_EXIT REQUEUE_HOLD RESV_DEL_HOLD REQUEUE_FED RESIZING SIGNALING STOPPED; do
		MOCK_STATE=$state submit_study a.prv
	done
	expect_one_submission
}

@test "a job that ended without a result is submitted again while it is still completing" {
	reset_mock
	submit_study a.prv
	MOCK_STATE=COMPLETING submit_study a.prv
	[[ $(tail -n 2 "$MOCK/queue") == $'103_0 prvtools-read local\n104 prvtools-merge local afterany:103' ]]
}

@test "nothing is submitted if the queue cannot be read" {
	reset_mock
	submit_study a.prv
	MOCK_STATE=unreachable run -1 submit_study a.prv
	[[ $output == *'squeue failed: '*'Unable to contact'* ]]
	expect_one_submission
}

@test "jobs on another cluster are found, and the merge job goes to the cluster of the array" {
	for option in --clusters=north -Mnorth --clusters=north,south; do
		reset_mock
		submit_study --sbatch="$option" a.prv
		submit_study --sbatch="$option" a.prv
		submit_study a.prv
		expect_one_submission north
	done
	for variable in SBATCH_CLUSTERS=north SLURM_CLUSTERS=north,south; do
		reset_mock
		env "$variable" modelfactors -q --slurm -o results a.prv
		SLURM_CLUSTERS=west submit_study a.prv
		expect_one_submission north
	done
}

@test "a dependency names only the jobs of its own cluster" {
	reset_mock
	trace 4 b && trace 8 c
	submit_study a.prv
	SLURM_CLUSTERS=north submit_study a.prv b.prv
	submit_study a.prv b.prv c.prv
	expect_queue '101_0 prvtools-read local' '102 prvtools-merge local afterany:101' \
		'103_0 prvtools-read north' '104 prvtools-merge north afterany:103' \
		'105_0 prvtools-read local' '106 prvtools-merge local afterany:101:102:105'
}

@test "the array size is within the limit of every selected cluster" {
	reset_mock
	three_traces
	run -0 modelfactors --slurm --sbatch=--clusters=north,small -o results a.prv b.prv c.prv
	[[ $output == *'reads 3 inputs in 2 tasks'* ]]
}

@test "the job ID is found in whatever else a site prints" {
	for format in '\n== filter ==\n%s\n' '2027-01-05: 12 hours left\n7 jobs\n%s\n' '%s\n90 percent used\n' \
		'42\n %s\r\n' 'Submitted batch job %s\nDone.\n'; do
		reset_mock
		MOCK_OUTPUT=$format submit_study a.prv
		MOCK_OUTPUT=$format submit_study a.prv
		expect_one_submission
	done
	reset_mock
	MOCK_OUTPUT='12 hours left%.0s\n' run -1 submit_study a.prv
	[[ $output == *"sbatch printed no job ID"*"'12 hours left'" ]]
}

@test "every key under slurm goes to sbatch, which reports a mistyped one" {
	reset_mock
	study 'inputs: a.prv' 'slurm:' '  ntasks-per-gpu: 2' '  GPU_Bind: closest' '  tres-per-task: cpu=2' '  N: 1' \
		'  mail-type: [END, FAIL]' '  hold: true' '  requeue: false' '  kill-on-invalid-dep: no' '  quiet: true' \
		'  --site_Option: x'
	make -s submit
	expect_one_submission
	expected='--ntasks-per-gpu=2 --gpu-bind=closest --tres-per-task=cpu=2 -N1 --mail-type=END,FAIL --hold'
	[[ $(grep -cF -- "$expected --kill-on-invalid-dep=no --site_Option=x --" "$MOCK/arguments") == 2 ]]
	study 'inputs: a.prv' 'slurm: {partiton: debug}'
	: >"$MOCK/queue"
	run -2 make -s submit
	[[ $output == *"sbatch failed: sbatch: unrecognized option '--partiton=debug'"* ]]
}

@test "the option array is refused before anything is submitted" {
	reset_mock
	printf '%s\n' 'inputs: a.prv' 'slurm:' '  array: 0-9' >study.yaml
	run -1 submit_study study.yaml
	[[ $output == *'study.yaml:3: '*--array=0-9*max-array-size* ]]
	run -1 submit_study --sbatch=-a0-9 a.prv
	[[ ! -s $MOCK/queue ]]
}

@test "the scripts work in any initial directory" {
	reset_mock
	study 'inputs: a.prv' 'no-report: true' 'slurm: {chdir: elsewhere}'
	make -s submit
	mkdir elsewhere
	SLURM_ARRAY_TASK_ID=0 env -C elsewhere sh ../.pop-plan/slurm/read.sh
	env -C elsewhere sh ../.pop-plan/slurm/merge.sh
	prv-rawdata a.prv | pop-metrics | cmp - modelfactors.txt
}
