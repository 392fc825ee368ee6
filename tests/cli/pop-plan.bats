#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154 # text that must not be expanded; `run` and plan.bash set variables

load plan

LATER='merged.rawdata.json modelfactors.txt report.html'

@test "make gives the table of the pipe, and a second make does nothing" {
	three_traces
	pop-plan ./*.prv ./*.pcf >Makefile
	expect_jobs "a b c $LATER"
	prv-rawdata ./*.prv | pop-metrics --output-dir ../piped | cmp - modelfactors.txt
	cmp ../piped/modelfactors.csv modelfactors.csv
	[[ -s rawdata/a.rawdata.json && -s logs/a.log ]]
	before=$(find . -printf '%p %T@ %C@\n')
	make -q
	expect_jobs ''
	[[ $(find . -printf '%p %T@ %C@\n') == "$before" ]]
}

@test "the output of prv-scan is planned with its labels, and ready rawdata joins traces" {
	three_traces
	prv-scan a.prv b.prv | jq -c '.label = "L\(.trace_tasks)"' | pop-plan -o scanned/
	make -s -C scanned
	[[ $(merged .label scanned/merged.rawdata.json) == 'L2 L4' ]]
	pop-plan -o mixed/ c.prv scanned/merged.rawdata.json
	make -s -C mixed
	[[ $(merged .trace_tasks mixed/merged.rawdata.json) == '8 2 4' ]]
}

@test "a trace wins over its own rawdata, and other recordings of its path stay, even beside a failure" {
	three_traces
	prv-rawdata a.prv b.prv c.prv | jq -c '.label = "old"' >old.rawdata.json
	trace 8 a && broken b
	study 'inputs: [a.prv, b.prv, c.prv, old.rawdata.json]' 'no-report: true'
	run -2 make -s
	[[ $(merged '.trace, .trace_tasks, has("error"), .label // empty') == \
		'a.prv 8 false b.prv 8 true c.prv 8 false a.prv 2 false old b.prv 4 false old' ]]
	[[ $(merged 'has("path")') == 'true true true true true' ]]
	grep -q '^Failed: b.prv' modelfactors.txt
}

@test "a change to a trace or a companion redoes that trace, also with an older or the same date" {
	three_traces
	rm c.row
	study 'inputs: "*.prv"'
	make -s
	trace 8 other/a
	touch -d 2001-01-01 other/a.prv
	mv other/a.prv a.prv
	expect_jobs "a $LATER"
	[[ $(merged .trace_tasks) == '8 4 8' ]]
	cp -p b.pcf kept && sed -i s/Running/RUNNING/ b.pcf && touch -r kept b.pcf
	make status | grep -x 'stale *b *b.prv: .*/b.pcf: has changed'
	expect_jobs "b $LATER"
	cp other/a.row c.row
	expect_jobs "c $LATER"
	gzip c.row
	expect_jobs "c $LATER"
	touch c.row.gz
	expect_jobs "c $LATER"
	rm modelfactors.csv
	expect_jobs modelfactors.txt
	: >rawdata/b.rawdata.json
	expect_jobs "b $LATER"
}

@test "an option, a label or a new command redoes only the stages that it touches" {
	own_commands
	three_traces
	study 'inputs: "*.prv"'
	make -s
	echo 'scaling: weak' >>study.yaml
	expect_jobs 'modelfactors.txt report.html'
	echo 'labels: {b: four}' >>study.yaml
	expect_jobs "$LATER"
	printf '%s\n' 'threads: 1' 'jobs: 2' '# a remark' >>study.yaml
	expect_jobs ''
	echo 'skip_simulation: yes' >>study.yaml
	expect_jobs "a b c $LATER"
	grep -q -- --skip-simulation logs/a.log && grep -q -- --skip-simulation logs/stages/table.log
	wrap pop-metrics ''
	expect_jobs modelfactors.txt
	wrap prv-rawdata ''
	expect_jobs "a b c $LATER"
}

@test "new traces join in the order of their numbers, and excluded ones leave" {
	trace 2 runs/r2 && trace 8 runs/r16
	study 'inputs: runs/*'
	make -s
	trace 4 runs/r4
	expect_jobs "r4 $LATER"
	[[ $(merged .trace) == 'runs/r2.prv runs/r4.prv runs/r16.prv' ]]
	echo 'exclude: r2' >>study.yaml
	expect_jobs "$LATER"
	[[ $(merged .trace) == 'runs/r4.prv runs/r16.prv' ]]
}

@test "the table names a pattern that matches nothing, until it does" {
	trace 2 old/a
	study 'inputs: [old/*.prv, new/*.prv]'
	run -0 make -s
	[[ -z $output ]]
	grep -qF 'Warning: new/*.prv: matches no input' modelfactors.txt
	make -q
	trace 4 new/b
	make -s
	[[ $(merged .trace) == 'old/a.prv new/b.prv' ]]
}

@test "a failed trace stops nothing, is named, and alone is retried until it is excluded" {
	three_traces
	broken b
	study 'inputs: "*.prv"'
	run -2 make -s
	[[ ${lines[0]} == 'pop-plan: b.prv:'*'cut short' && ! -e rawdata/b.rawdata.json ]]
	grep -q '^Failed: b.prv:.*cut short' modelfactors.txt
	[[ $(make status | awk '{ print $1 }' | xargs) == 'done failed done' ]]
	MAKE_STATUS=2 expect_jobs b
	echo 'exclude: b.prv' >>study.yaml
	make -s
	[[ $(merged .trace) == 'a.prv c.prv' ]]
}

@test "redo-NAME redoes one, -B all, and -n none" {
	three_traces
	study 'inputs: "*.prv"'
	make -n | grep -x ' *prv-rawdata -o rawdata/a.rawdata.json a.prv'
	[[ ! -e rawdata ]]
	make -s
	expect_jobs b redo-b
	expect_jobs ''
	expect_jobs "a b c $LATER" -B
	run -2 make redo-d
	[[ $output == *'has the name d'* ]]
}

@test "a trace has one rule, whose recipe works in a shell and gives the same rawdata" {
	trace 2 runs/a && trace 4 'runs/b c' && trace 8 $'runs/it\'s\n$(touch ran)'
	pop-plan -o out/ --focus all 'runs/*.prv'
	grep -x 'rawdata/a.rawdata.json: ../runs/a.prv ../runs/a.pcf ../runs/a.row | rawdata/' out/Makefile
	grep -F 'b_c.rawdata.json: ../runs/b\ c.prv ../runs/b\ c.pcf' out/Makefile
	make -n -C out >commands
	grep -E 'mkdir|prv-rawdata' commands | env -C out bash -e
	mv out/rawdata typed
	make -s -C out
	diff -r typed out/rawdata
	[[ $(find typed -type f | wc -l) == 3 && ! -e out/ran ]]
	cp out/modelfactors.txt expected
	grep pop-metrics commands | env -C out sh -e
	cmp expected out/modelfactors.txt
}

@test "a project that is moved with its inputs reads no trace again" {
	trace 2 before/x/run && trace 4 before/y/run
	(cd before && pop-plan --no-report -o out/ '*/run.prv')
	make -s -C before/out
	mv before after
	expect_jobs '' -C after/out
	trace 8 after/z/run
	run -0 make -C after/out
	[[ $(grep -c '^done *run' <<<"$output") == 1 ]]
	[[ $(merged .path after/out/merged.rawdata.json) == "$(echo "$(pwd -P)"/after/[xyz]/run.prv)" ]]
}

@test "a changed trace that cannot be read keeps its rawdata, and is a failure" {
	three_traces
	study 'inputs: "*.prv"' 'no-report: true'
	make -s
	cp rawdata/b.rawdata.json ../expected
	broken b
	for _ in 1 2; do
		run -2 make -s
		[[ $output == *'b.prv:'* && $(merged 'has("error")') == 'false true false' ]]
		cmp rawdata/b.rawdata.json ../expected
	done
	trace 8 b
	make -s
	[[ $(merged .trace_tasks) == '2 8 8' ]]
}

@test "a trace with a time in the future is read once, without a warning" {
	trace 2 a
	touch -d tomorrow a.prv
	study 'inputs: a.prv' 'no-report: true'
	run -0 make -s
	[[ -z $output ]]
	make -q
}

@test "a manifest whose last line is incomplete loses only that record" {
	three_traces
	study 'inputs: "*.prv"' 'no-report: true'
	make -s
	truncate -s -9 .pop-plan/manifest
	expect_jobs modelfactors.txt
	make -q
}

@test "a trace that grows is pending and no failure" {
	own_commands
	three_traces
	broken b
	wrap prv-rawdata 'case $* in *b.prv) [ ! -e grow ] || { (sleep 0.2; printf 1 >>b.prv) & } ;; esac'
	study 'inputs: "*.prv"' 'settle: 30s'
	touch grow b.prv
	run -0 make -s
	[[ -z $output ]]
	make status | grep '^pending *b .*still being written'
	grep -q '^Warning: b.prv: is still being written' modelfactors.txt
	run -1 grep -i fail modelfactors.txt
	rm grow
	trace 4 b
	expect_jobs "b $LATER"
}

@test "a kill leaves nothing that looks finished, and the next run goes on" {
	own_commands
	three_traces
	wrap prv-rawdata 'case $* in *b.prv) [ ! -e kill ] || { kill -9 $PPID; exit; } ;; esac'
	study 'inputs: "*.prv"'
	make -s
	touch kill b.prv
	run -2 make
	[[ -s rawdata/b.rawdata.json && $(merged 'has("error")') == 'false true false' ]]
	make status | grep '^failed *b .*interrupted'
	rm kill
	expect_jobs "b $LATER"
	[[ -z $(ls .pop-plan/scratch) ]]
}

@test "a make that is interrupted deletes no result, and files that a crash has emptied are made again" {
	trace 2 a
	study 'inputs: "*.prv"' 'no-report: true'
	echo '"$@"; kill -TERM $PPID' >launch
	run ! make -s LAUNCH='exec sh launch'
	expect_jobs 'merged.rawdata.json modelfactors.txt'
	find .pop-plan rawdata logs merged.rawdata.json -type f -exec truncate -s 0 {} +
	expect_jobs 'a merged.rawdata.json modelfactors.txt'
	make -q
}

@test "a pipe among the inputs of a study is refused, and not waited for" {
	mkfifo a.prv
	run -1 study 'inputs: a.prv'
	[[ $output == *'a.prv: is a pipe'* ]]
}

@test "a write that fails is a failure at any stage, and is made good later" {
	three_traces
	study 'inputs: "*.prv"' 'settle: 0s'
	make -s
	cp modelfactors.txt ../expected
	# The limits let through: nothing; the records; the rawdata of each trace too.
	for kibibytes in 0 1 $(($(stat -c %s merged.rawdata.json) / 1024)); do
		make -s clean
		run -2 bash -c "ulimit -f $kibibytes; make"
		[[ ! -e merged.rawdata.json && ! -e modelfactors.txt ]]
		make -s
		cmp modelfactors.txt ../expected
	done
}

@test "the tables and the report stay when there is no free space for their successors" {
	three_traces
	study 'inputs: "*.prv"' 'settle: 0s'
	make -s
	cp merged.rawdata.json modelfactors.{txt,csv} report.html ..
	trace 2 d
	run -2 bash -c "ulimit -f $(($(stat -c %s merged.rawdata.json) / 1024)); make -s"
	[[ ${lines[0]} == 'pop-plan: merged.rawdata.json: cannot write: File too large; the file there is outdated' ]]
	for file in merged.rawdata.json modelfactors.{txt,csv} report.html; do
		cmp "$file" "../$file"
	done
	run -2 bash -c "ulimit -f $(($(stat -c %s report.html) / 1024)); make -s"
	[[ $(merged .trace) == 'a.prv b.prv c.prv d.prv' ]]
	cmp report.html ../report.html
	expect_jobs report.html
}

@test "a directory in which nothing can be written is named once, and a piped Makefile is refused" {
	[[ ${SANITIZER-} != tsan ]] || skip 'TSan writes a file as it starts'
	three_traces
	study 'inputs: "*.prv"'
	run -2 bash -c 'ulimit -f 0; make -s'
	[[ ${lines[0]} == "pop-plan: $(pwd -P): cannot write: File too large" && ${#lines[@]} == 2 ]]
	run -2 make -s -f - <Makefile
	[[ ${lines[0]} == *'cannot be piped'* ]]
}

@test "clean removes what make made and nothing else, even if the study is broken" {
	three_traces
	broken d
	mkdir logs rawdata && touch logs/mine.log rawdata/mine.rawdata.json notes.csv
	study 'series: {one: {inputs: "*.prv"}}'
	before=$(find . | sort)
	run -2 make
	[[ -s one/modelfactors.csv ]]
	echo 'typo: 1' >>study.yaml
	make clean
	[[ $(find . | sort) == "$before" ]]
}

@test "clean goes first among parallel goals, and a study that has lost its records goes on" {
	three_traces
	study 'inputs: "*.prv"' 'no-report: true'
	make -s
	expect_jobs 'a b c merged.rawdata.json modelfactors.txt' -j4 clean all
	rm -r .pop-plan
	make -s
	make -q
}

@test "a foreign or edited Makefile, and an input, are never written over" {
	trace 2 a
	echo 'all:' >Makefile
	run -1 pop-plan -o Makefile a.prv
	[[ $output == *'not written by pop-plan'* && $(<Makefile) == all: ]]
	rm Makefile
	study 'inputs: "*.prv"'
	echo 'mine:' >>Makefile
	make -s
	trace 4 b
	run -2 make
	[[ $output == *'has been edited'* && $(tail -n1 Makefile) == mine: ]]
	run -1 pop-plan -o Other rawdata/a.rawdata.json
	[[ $output == *'is an input'* ]]
}

@test "traces of one base name stay apart, and keep their results as others come and go" {
	trace 2 x/run
	study 'inputs: "*/run.prv"'
	make -s
	trace 4 w/run && trace 8 y/run
	run -0 make
	[[ $(grep -c '^done *run' <<<"$output") == 2 && $(merged .trace_tasks) == '4 2 8' ]]
	echo 'exclude: [x, w]' >>study.yaml
	expect_jobs "$LATER"
	[[ $(merged .trace_tasks) == 8 ]]
}

@test "any name of a file, a directory or a label stays text" {
	names=('a b' '$(shell touch ran)' '`touch ran`' '#%41:;' "it's \"so\"" -rf $'new\nline' $'\xff\\' '*[x]' '(y)=~' é)
	own_commands "$BATS_TEST_TMPDIR/b in's \$(x) \\#"
	directory="$PWD/f o'\$(touch ran)#%[1]{a,b}"
	mkdir "$directory" && cd "$directory"
	for name in "${names[@]}"; do
		trace 2 "$name"
	done
	pop-plan -o named/ -- *.prv
	study 'inputs: "*.prv"' 'labels: {"a b": "$(shell touch ran)'"'"'"}'
	cd /
	make -s -C "$directory/named"
	make -s -f "$directory/Makefile"
	cd "$directory"
	for results in . named; do
		[[ $(merged '.raw_data.runtime | numbers | 1' "$results/merged.rawdata.json" | wc -w) == "${#names[@]}" ]]
		make -q -C "$results"
	done
	[[ $(make status | wc -l) == "${#names[@]}" && $(merged '.label // empty') == "\$(shell touch ran)'" ]]
	[[ -z $(find "$BATS_TEST_TMPDIR" -name ran) ]]
}

@test "cron: an empty environment, another directory, and silence" {
	three_traces
	study 'inputs: "*.prv"'
	trace 2 d
	here=$PWD
	cd /
	run -0 env -i "$(command -v make)" -s -f "$here/Makefile"
	[[ -z $output && $(merged .trace "$here/merged.rawdata.json") == 'a.prv b.prv c.prv d.prv' ]]
}

@test "overlapping runs read each trace once" {
	own_commands
	three_traces
	wrap prv-rawdata 'echo >>readings; sleep 0.1'
	study 'inputs: "*.prv"'
	make -s -j2 >../first 2>&1 &
	first=$!
	run -0 make -s
	wait $first
	[[ -z $output && ! -s ../first && $(wc -l <readings) == 3 ]]
	make -q
}

@test "LAUNCH starts each reading, and one that it loses is a failure" {
	three_traces
	study 'inputs: "*.prv"'
	run -2 make -s LAUNCH=false
	[[ $output == *'a.prv: has not been read yet'* ]]
	expect_jobs "a b c $LATER" -j LAUNCH='env -u HOME'
	grep -q -- '--threads=1 ' logs/a.log
}

@test "a user's log or rawdata under a name of the plan is left alone, and * does not take the results" {
	three_traces
	mkdir logs rawdata && echo mine | tee logs/a.log >rawdata/b.rawdata.json
	echo 'load_balance: {min: 1}' >refs.yaml
	study 'inputs: "*"' 'no-report: true' 'check: refs.yaml'
	run -2 make -s
	[[ $output == *'logs/a.log: was not written'*'b.rawdata.json: was not written'* ]]
	[[ $(make status | wc -l) == 3 ]]
	make -s clean
	[[ $(cat logs/a.log rawdata/b.rawdata.json | xargs) == 'mine mine' ]]
}

@test "a trace is not passed over for how it is packed, or once it has been scanned" {
	trace 2 a
	gzip <a.prv >odd.gz && echo BZh >b.prv.bz2
	[[ $(prv-scan a.prv odd.gz | pop-plan b.prv.bz2 - | grep -c '^#: input') == 3 ]]
}
