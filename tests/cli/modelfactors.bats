#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154 # text that must not be expanded; `run` sets $stderr

load plan

threads() {
	grep -ho -- '--threads=[0-9]*' modelfactors-work/logs/*.log | sort -u | cut -d= -f2
}

@test "it prints the table of the pipe, says where the files are, and redoes only what is needed" {
	three_traces
	run -0 --separate-stderr modelfactors a.prv b.prv
	[[ $output == "$(prv-rawdata a.prv b.prv | pop-metrics)" && $stderr == *'is modelfactors.txt'*modelfactors-work ]]
	[[ -s modelfactors.csv && -s modelfactors-work/Makefile && ! -e Makefile && ! -e rawdata ]]
	run -0 --separate-stderr modelfactors -d a.prv b.prv c.prv
	[[ $output == "$(prv-rawdata a.prv b.prv c.prv | pop-metrics)" ]]
	[[ $(awk '$2 == "done" { print $3 }' <<<"$stderr" | xargs) == 'c merged.rawdata.json ../modelfactors.txt ../report.html' ]]
	make -q -C modelfactors-work
	make -s -C modelfactors-work clean
	[[ ! -e modelfactors.csv && -e a.prv ]]
}

@test "a failed trace is named and gives status 1, also when quiet" {
	three_traces
	run -0 modelfactors -q -o 'out put' ./*.prv
	[[ -z $output && -s 'out put/modelfactors.txt' ]]
	broken b
	run -1 --separate-stderr modelfactors -o 'out put' ./*.prv absent.prv
	[[ $output == *'Global efficiency'*'Failed: ./b.prv'* && $stderr == *absent.prv:*'No such file'* ]]
	run -1 modelfactors -q -o 'out put' b.prv
	[[ $output == *'cut short'*'no table'*'outdated' && -s 'out put/modelfactors.txt' ]]
}

@test "every flag of modelfactors.py is taken" {
	three_traces
	modelfactors -q -m simple -s weak -pop-model classic -ord not -tmd prv -ms 1024 -skip-simul -somp -scuda \
		--ideal-omp --hyb-mpiomp --jobs auto --mem-per-worker-gb 0.5 --limit 64 --output-dir out --output all.json \
		--workload 4,2,1 --model amdahl --bounds yes --sigma first c.prv b.prv a.prv
	[[ $(head -n1 out/modelfactors.csv) == *';8;4;2' ]]
	modelfactors --order_traces yes --pop_model_to_apply talp --merged-input all.json | grep -E '^Processes.* 2 +4 +8$'
	run -2 modelfactors -p out/modelfactors.csv
	run -2 modelfactors --jobs many a.prv
}

@test "-ms skips a trace and names it, and it is a failure only if none is left" {
	trace 2 a
	prv-synth --kind messages --ranks 4 --size 200k big.prv >/dev/null
	run -0 --separate-stderr modelfactors -ms 0.1 a.prv big.prv
	[[ $output == *'big.prv: is skipped'* && $stderr == *'warning: big.prv: is skipped'* ]]
	make -s -C modelfactors-work status | grep '^skipped *big '
	run -1 modelfactors -ms 0.1 big.prv
}

@test "jobs times threads stays within the CPUs, and memory caps the jobs" {
	cpus=$(SLURM_CPUS_ON_NODE=2 modelfactors -q "$BATS_FILE_TMPDIR/run_2.prv" && threads)
	((cpus == 2)) || skip 'needs two CPUs'
	three_traces
	export SLURM_CPUS_ON_NODE=2
	for case in '1 --jobs=auto' '1 --jobs=64' '1 --jobs=1' '2 --threads=64' '2 --mem-per-worker-gb=1e6'; do
		rm -r modelfactors-work
		modelfactors -q "${case#* }" ./*.prv
		[[ $(threads) == "${case% *}" ]]
	done
}

@test "each series of a study gets its table" {
	three_traces
	printf '%s\n' 'series:' '  small: {inputs: [a.prv, b.prv]}' '  large: {inputs: [b.prv, c.prv]}' >study.yaml
	run -0 --separate-stderr modelfactors -o out study.yaml
	[[ $output == 'Series small'*'Global efficiency'*'Series large'*'Global efficiency'* ]]
	[[ -s out/small/modelfactors.csv && $stderr == *out/large/modelfactors.txt* ]]
}

@test "overlapping runs with other options each print their own table" {
	three_traces
	modelfactors -s weak ./*.prv >../weak 2>/dev/null &
	other=$!
	modelfactors -s strong ./*.prv | grep '^Strong scaling'
	wait $other
	grep '^Weak scaling' ../weak
}

@test "* passes over what is no input with one note, and the second time redoes nothing" {
	three_traces
	mkdir src && echo '#!/bin/sh' >job.sh && echo 'steps: 9' >settings.yaml && ln -s gone latest
	echo 'load_balance: {min: 1}' >refs.yaml
	for _ in 1 2; do
		# shellcheck disable=SC2035 # as users type it
		run -0 --separate-stderr modelfactors --check refs.yaml --history log.jsonl *
		[[ $(grep 'skipped, since' <<<"$stderr") == *': job.sh, latest, settings.yaml and src' ]]
		[[ $(merged .trace modelfactors-work/merged.rawdata.json) == 'a.prv b.prv c.prv' ]]
		dates+=("$(find . -type f -printf '%p %T@\n' | sort)")
	done
	[[ ${dates[0]} == "${dates[1]}" ]]
	run -1 modelfactors -q job.sh
	[[ $output == *'job.sh'*'no table'* ]]
	echo 'inputs: a.prv' >study.yaml
	run -1 modelfactors a.prv study.yaml
	[[ $output == *'the only operand'* ]]
}

@test "a failure is printed once where the table and the messages meet, and in each where they do not" {
	three_traces && broken b
	run -1 modelfactors --no-report ./*.prv
	[[ $(grep -c 'b\.prv' <<<"$output") == 1 ]]
	run -1 --separate-stderr modelfactors --no-report ./*.prv
	[[ $output == *b.prv:* && $stderr == *b.prv:* ]]
}

@test "a user's file, or a result that was edited, is neither written over nor cleaned away" {
	three_traces
	echo mine >modelfactors.csv
	run -0 modelfactors ./*
	[[ $output == *'modelfactors.csv.~1~: '* && $output == *'Global efficiency'* ]]
	[[ $(head -n1 modelfactors.csv) == *';2;4;8' && $(<modelfactors.csv.~1~) == mine ]]
	rm -r modelfactors-work
	echo '# mine' >>speedup.gp
	echo again >modelfactors.csv
	modelfactors -q a.prv b.prv
	[[ $(tail -n1 speedup.gp.~1~) == '# mine' && $(<modelfactors.csv.~2~) == again ]]
	echo '# mine' >>speedup.gp
	make -s -C modelfactors-work clean
	[[ $(find . -type f ! -name '[abc].*' ! -name '*~' | sort | xargs) == './modelfactors-work/Makefile ./speedup.gp' ]]
	[[ $(find . -name '*~' | wc -l) == 3 ]]
}

@test "when not even a failure can be recorded, as on a full disk, or make is missing, one message says so" {
	three_traces
	mkdir -p modelfactors-work/.pop-plan && touch modelfactors-work/.pop-plan/scratch
	run -1 modelfactors ./*.prv
	[[ ${#lines[@]} == 1 && $output == *'scratch: cannot '*directory* ]]
	run -1 env PATH=/nonexistent "$(command -v modelfactors)" ./*.prv
	[[ ${#lines[@]} == 1 && $output == *'cannot run make'* ]]
}

@test "a directory that holds the results is not taken for an input that grows" {
	run -1 modelfactors -q .
	[[ $output == *'.: cannot read: Is a directory'* ]]
	cp "$BATS_TEST_DIRNAME"/../../pipelines/examples/hpctoolkit/db-2/* .
	modelfactors -q --no-report .
	grep -q 'Parallel efficiency' modelfactors.txt
	make -q -C modelfactors-work
}

# shellcheck disable=SC2035 # as users type it
@test "* does not take the study's own merged rawdata, and other rawdata is not written over" {
	three_traces
	modelfactors -q --no-report --output all.json *
	rm c.*
	modelfactors -q --no-report --output all.json *
	[[ $(merged .trace all.json) == 'a.prv b.prv' ]]
	prv-rawdata a.prv | tee all.json >../mine
	run -1 modelfactors -q --no-report --output all.json *
	[[ $output == *'all.json: is an input'* ]]
	cmp all.json ../mine

	mkdir ../planned && mv ./[ab].* ../planned && cd ../planned
	for _ in 1 2; do
		pop-plan -o Makefile --no-report *
		make -s
	done
	[[ $(merged .trace) == 'a.prv b.prv' ]]
}

@test "a trace that changes late in a run with * is left for the next, and is no failure" {
	own_commands
	three_traces
	wrap pop-report '[ ! -e ../.late ] || { rm ../.late; touch ../a.prv; }'
	modelfactors -q ./*
	touch .late
	modelfactors -q -s weak ./*
	grep -q 'a.prv: has changed' modelfactors.txt
}
