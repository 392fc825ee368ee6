#!/usr/bin/env bats
# HPCToolkit databases and OpenMP statistics in a study and in its report. Expected values follow from profiles.bash.
load profiles

@test "modelfactors reads databases, and again only one that has changed" {
	write_database db.a
	write_database db.b
	modelfactors -o study db.*/ | tr -s ' ' | grep -Fx ' Parallel efficiency 70.00% 70.00%'
	ln study/modelfactors-work/rawdata/db.a.rawdata.json first.json
	write_profile db.b 1 0 10 30 5 5 50
	modelfactors -o study db.*/ | tr -s ' ' | grep -Fx ' Parallel efficiency 70.00% 90.00%'
	[ "$(stat -c %h first.json)" -eq 2 ]
}

@test "a study's pattern finds both kinds, and its options reach their readers" {
	mkdir runs
	write_tree runs/db cycles
	write_profile runs/db 0 0 3000000000 0 1000000000 0 0
	{ print_statistics && print_statistics; } >runs/log
	echo notes >runs/notes.txt
	printf 'inputs: "runs/*"\nfrequency: 2GHz\nmpi-name: [solve, other]\n' >study.yaml
	pop-plan -o study/ study.yaml
	make -s -C study
	assert_json '.runs | map([.trace, .source, .raw_data.runtime, .raw_data.useful_tot])' \
		'[["runs/db","hpctoolkit",2000000,0],["runs/log#1","omp-stats",5000000,6000000],["runs/log#2","omp-stats",5000000,6000000]]' \
		<study/merged.rawdata.json
	run -2 pop-plan --frequency fast runs/db
}

@test "the report has a section for each kind, in which names stay text" {
	write_database db
	sed -i 's/"solve"/"\&lt;b\&gt;solve"/' db/experiment.xml
	{ hpct-rawdata db && print_statistics | omp-rawdata; } | pop-report -o out
	# 100 s of the two workers' 200, and 10 of the two threads' 16 gigaticks.
	sed -n '/id="functions"/,/id="timers"/p' out/report.html | grep '&#60;b&#62;solve.*>50 s<.*50\.0'
	sed -n '/id="timers"/,$p' out/report.html | grep 'OMP_loop_static<.*ticks.*62\.5'
}

@test "a study gives each database its runtime, and joins the ranks in a file or a directory" {
	write_database db.a && write_database db.b
	mkdir each && print_statistics | tee each/0 each/1 >each/2 && echo notes >each/job.sh
	{ print_statistics && print_statistics; } >log
	printf '%s\n' 'no-report: true' 'series:' '  db: {inputs: db.*, runtime: {db.a: 200s, "*b": 400s}}' \
		'  omp: {inputs: [log, each], ranks: true}' >study.yaml
	pop-plan -o study/ study.yaml
	make -s -C study
	assert_json '[.runs[].raw_data.runtime]' '[200000000,400000000]' <study/db/merged.rawdata.json
	assert_json '.runs | map([.trace, .trace_tasks])' '[["log",2],["each",3]]' <study/omp/merged.rawdata.json
	pop-plan --runtime 200s db.a | grep -- ' --runtime=200s '
	run -1 pop-plan --runtime 200s db.a db.b
	run -2 pop-plan --runtime db.a=long db.a
}
