#!/usr/bin/env bats
# A private Slurm cluster of two nodes on 127.0.0.1, with its own key, socket and ports.
# shellcheck disable=SC2016,SC2154 # text that must not be expanded; `run` and plan.bash set variables

load ../cli/plan
load ../cli/manual

daemon() {
	"$@" >>"$cluster/daemons.log" 2>&1 </dev/null 3>&- &
	echo $! >>"$cluster/pids"
}

nodes_are_idle() {
	[[ $(sinfo --noheader --format='%D %t' 2>/dev/null) == '2 idle' ]]
}

queue_is_empty() {
	local queue
	queue=$(squeue --noheader) && [[ -z $queue ]]
}

has_job_in_state() {
	[[ $(squeue --noheader --format=%T) == *"$1"* ]]
}

daemons_are_gone() {
	! ps -o stat= -p "$(paste -sd, "$cluster/pids")" | grep -qv '^Z'
}

setup_file() {
	local port=$((20000 + RANDOM % 10000))
	PATH=$PATH:/usr/sbin
	command -v munged slurmctld slurmd sbatch >/dev/null
	synthesize
	export cluster=$BATS_FILE_TMPDIR/cluster
	export SLURM_CONF=$cluster/slurm.conf
	mkdir -p "$cluster"/{state,n1,n2}
	(umask 077 && head -c 1024 /dev/urandom >"$cluster/munge.key")
	cat >"$SLURM_CONF" <<-END
		ClusterName=test
		SlurmctldHost=$(hostname -s)(127.0.0.1)
		SlurmctldPort=$port
		SlurmUser=$(id -un)
		SlurmdUser=$(id -un)
		AuthType=auth/munge
		AuthInfo=socket=$cluster/munge.socket
		StateSaveLocation=$cluster/state
		SlurmdSpoolDir=$cluster/%n
		SlurmctldPidFile=$cluster/slurmctld.pid
		SlurmdPidFile=$cluster/%n.pid
		ProctrackType=proctrack/linuxproc
		TaskPlugin=task/none
		MpiDefault=none
		MailProg=/bin/true
		SlurmdParameters=config_overrides
		CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
		SelectType=select/cons_tres
		SelectTypeParameters=CR_CPU
		SchedulerParameters=sched_interval=1,batch_sched_delay=0
		MaxArraySize=3
		NodeName=n1 NodeHostname=$(hostname -s) NodeAddr=127.0.0.1 Port=$((port + 1)) CPUs=1
		NodeName=n2 NodeHostname=$(hostname -s) NodeAddr=127.0.0.1 Port=$((port + 2)) CPUs=1
		PartitionName=night Nodes=n1,n2 State=UP
	END
	daemon munged --foreground --force --key-file="$cluster/munge.key" --socket="$cluster/munge.socket" \
		--pid-file="$cluster/munged.pid" --seed-file="$cluster/munged.seed"
	wait_until test -S "$cluster/munge.socket"
	daemon slurmctld -D
	daemon slurmd -D -N n1
	daemon slurmd -D -N n2
	wait_until nodes_are_idle || { cat "$cluster/daemons.log" && false; }
}

teardown_test() {
	scancel --partition=night
	wait_until queue_is_empty
}

teardown_file() {
	tac "$cluster/pids" | xargs kill
	# They save their state as they end, which would race with the removal of the directory.
	wait_until daemons_are_gone
}

@test "one array within the site's limit, no duplicates, and a merge although a trace fails" {
	mkdir 'a %j $x' && cd 'a %j $x'
	three_traces && trace 2 'd d' && broken e
	study 'inputs: "*.prv"' 'slurm: {partition: night, time: "0:07:00", hold: true}'
	run -0 env -i "$(command -v make)" submit
	[[ $output == *'reads 5 inputs in 3 tasks'* ]]
	queue=$(squeue --noheader --array --format='%i %P %l' | sort)
	[[ $(grep -c '_[012] night 7:00$' <<<"$queue") == 3 && $(wc -l <<<"$queue") == 4 ]]
	run -0 make submit
	[[ $output == *'5 inputs are in the queue already'* ]]
	[[ $(squeue --noheader --array --format='%i %P %l' | sort) == "$queue" ]]

	trace 4 f
	run -0 make submit
	[[ $output == *'reads 1 input in 1 task'* ]]
	squeue --noheader --format=%F | xargs -n1 scontrol release
	wait_until queue_is_empty
	[[ $(merged 'has("error")') == 'false false false false true false' ]]
	grep -q '^Failed: e.prv' modelfactors.txt
	echo 'exclude: e' >>study.yaml
	make -s
	run -0 make submit
	[[ $output == 'Nothing to submit'* ]]
}

@test "a job that is killed is named in the table, and alone is retried" {
	own_commands
	three_traces
	wrap prv-rawdata 'case $* in *b.prv) [ -e target_job ] || { echo ${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID >target_job; exec sleep 300; } ;; esac'
	study 'inputs: "*.prv"' 'slurm: {partition: night}'
	make -s submit
	wait_until test -s target_job
	make status | grep '^pending *b '
	scancel "$(<target_job)"
	wait_until queue_is_empty
	grep -q '^Failed: b.prv: was interrupted' modelfactors.txt
	run -0 make submit
	[[ $output == *'reads 1 input '* ]]
	wait_until queue_is_empty
	make -q
	prv-rawdata a.prv b.prv c.prv | pop-metrics | cmp - modelfactors.txt
}

@test "modelfactors --slurm submits, and prints the table once it is there" {
	mkdir 'back\slash %j' && cd 'back\slash %j'
	three_traces
	run -1 modelfactors --slurm --sbatch=--partition=absent a.prv
	[[ $output == *'sbatch failed'*partition* ]]
	run -0 modelfactors --slurm --sbatch=--partition=night --max-array-size 2 a.prv b.prv c.prv
	[[ $output == *'reads 3 inputs in 2 tasks'* ]]
	wait_until queue_is_empty
	run -0 --separate-stderr modelfactors --slurm a.prv b.prv c.prv
	[[ $output == "$(prv-rawdata a.prv b.prv c.prv | pop-metrics)" ]]
}

@test "a requeued and held job is not submitted again, whatever the environment" {
	own_commands
	trace 2 a
	wrap prv-rawdata '[ -e job_id ] || { echo $SLURM_JOB_ID >job_id; exec sleep 300; }'
	study 'inputs: a.prv' 'slurm: {partition: night, kill-on-invalid-dep: no, quiet: true, chdir: /, mail-type: [END, FAIL]}'
	SBATCH_ARRAY_INX=0-1 SBATCH_WAIT=1 make -s submit
	wait_until test -s job_id
	scontrol requeuehold State=SpecialExit "$(<job_id)"
	wait_until has_job_in_state SPECIAL_EXIT
	SQUEUE_NAMES=other SQUEUE_STATES=RUNNING run -0 make submit
	[[ $output == *'1 input is in the queue already'* && $(squeue --noheader --array | wc -l) == 2 ]]
	study 'inputs: a.prv' 'slurm: {partiton: night}' 'focus: mpi'
	run -2 make submit
	[[ $output == *'sbatch failed'*"unrecognized option '--partiton=night'"* ]]
}

@test "in an allocation, LAUNCH spreads the traces over the nodes" {
	own_commands
	three_traces
	wrap prv-rawdata 'echo $SLURMD_NODENAME >>nodes; sleep 1'
	study 'inputs: "*.prv"'
	salloc --partition=night --nodes=2 make -j LAUNCH='srun -N1 -n1'
	[[ $(sort -u nodes | xargs) == 'n1 n2' ]]
	make -q
}

@test "the examples of the manual that need Slurm" {
	export SBATCH_PARTITION=night SALLOC_PARTITION=night
	enter_examples
	for page in "$SOURCE"/man/*.[1-8]; do
		run_examples "$page" slurm
	done
	wait_until queue_is_empty
	[[ -s results/index.html && -s spread/modelfactors.txt ]]
}
