load reports

@test "a study reads reports, and again if the one that a job names has changed" {
	mkdir runs
	print_mpip_report 10 4 0 >runs/two.mpiP
	print_mpip_report 8 4 4 4 4 >four.mpiP
	echo 'mpiP: Storing mpiP output in [../four.mpiP].' >runs/job.out
	echo notes >runs/notes.txt
	printf 'inputs: "runs/*"\nno-report: true\n' >study.yaml
	modelfactors -o study study.yaml | tr -s ' ' | grep -Fx ' Parallel efficiency 80.00% 50.00%'
	print_mpip_report 8 2 2 2 2 >four.mpiP
	modelfactors -o study study.yaml | tr -s ' ' | grep -Fx ' Parallel efficiency 80.00% 75.00%'
}

@test "a study's check fails for as long as it is missed, and goes into the report" {
	mkdir job
	printf 'signature: took\nfigures:\n  solve: {rows: "took (?<value>.+)", unit: s}\n' >job/rules.yaml
	echo 'alps: {solve: [10, null, 0.1, s]}' >job/refs.yaml
	printf 'inputs: "*.log"\nrules: [rules.yaml]\ncheck: {references: refs.yaml, system: alps, history: log.jsonl}\n' >job/study.yaml
	echo 'took 10' >job/a.log
	run -0 modelfactors -q -o study job/study.yaml
	[ -z "$output" ]
	grep -Eq '^  solve +10 s$' study/modelfactors.txt

	echo 'took 12.5' >job/a.log
	for _ in 1 2; do
		run -3 modelfactors -q -o study job/study.yaml
		[ "$output" = 'a.log: solve is 12.5 s; expected at most 11 s (reference 10 s)' ]
	done
	assert_json 'map(.values.solve) == [10, 12.5]' -s <job/log.jsonl
	grep -q 'References missed: 1 of 1' study/report.html
	[ "$(grep -v '^#' study/trend-1.dat | cut -f 3,4 | xargs)" = '10 NaN 12.5 12.5' ]

	echo 'took 9' >job/a.log
	sed -i /^check/d job/study.yaml
	modelfactors -q -o study job/study.yaml
	run -1 grep 'References missed' study/report.html
}

@test "make fails on a miss, and wrong references stop the plan" {
	print_mpip_report 10 4 0 >two.mpiP
	printf 'inputs: two.mpiP\ncheck: refs.yaml\nno-report: true\n' >study.yaml
	echo 'load_balance: {mim: 90}' >refs.yaml
	run -1 pop-plan -o study/ study.yaml
	[[ $output == *refs.yaml:1:*min* ]]
	echo 'load_balance: {min: 90}' >refs.yaml
	pop-plan -o study/ study.yaml
	run -2 make -s -C study
	[[ $output == *'load_balance is 80%; expected at least 90%'* ]]
	echo 'load_balance: {min: 80}' >refs.yaml
	make -s -C study
}

@test "a report without useful time is named, under the table of the others or with its figures" {
	print_mpip_report 10 4 0 >two.mpiP
	printf 'signature: took\nfigures:\n  solve: {rows: "took (?<value>.+)", unit: s}\n' >rules.yaml
	echo 'took 10' >a.log
	run -0 modelfactors -o study --rules rules.yaml a.log two.mpiP
	[[ $output == *'Parallel efficiency'*80.00%*'a.log has figures but no useful time'* ]]
	grep -q 'solve' study/report.html
	run -1 modelfactors -q -o other --no-report --rules rules.yaml a.log absent.log
	grep -q '^Missing: absent.log' other/modelfactors.txt
}

@test "a reference to a part of a name is given once, in a study as in a pipe" {
	printf '%s\n' Name,Calls,TotalDurationNs,Percentage solve_x,1,30,30 solve_y,1,45,45 pack,1,25,25 >a.csv
	printf 'inputs: a.csv\ncheck: {references: refs.yaml, history: log}\nno-report: true\n' >study.yaml
	echo 'kernel_pct[solve]: {min: 75}' >refs.yaml
	modelfactors -q -o study study.yaml
	echo 'kernel_pct[_y]: {min: 75}' >refs.yaml
	run -3 modelfactors -q -o study study.yaml
	[ "$output" = 'a.csv: kernel_pct[_y] is 45%; expected at least 75%' ]
	assert_json 'length == 1' -s <log

	report-rawdata --references refs.yaml a.csv | assert_json '[get_figure("kernel_pct[_y]", "kernel_pct[pack]")] == [45, 25]'
	run -3 rawdata-check --references refs.yaml <(report-rawdata a.csv)
	[[ $output == *'is missing'*'give report-rawdata these --references too' ]]
}
