# The comparison of series in index.html. print_mpi_run in pop.bash gives the synthetic runs.
# shellcheck disable=SC2030,SC2031 # each test is a subshell
load pop

EXAMPLES=$BATS_TEST_DIRNAME/../../pipelines/examples

# print_comparison FILE: the text of the comparison section, on one line.
print_comparison() {
	sed -n '/<section id="comparison">/,/<\/section>/p' "$1" | tr '\n' ' ' | sed -E 's/<[^>]*>/ /g; s/ +/ /g'
}

# Sets `text` to the comparison of the reports in before/ and after/.
compare_reports() {
	pop-report --index -o . before after
	text=$(print_comparison index.html)
}

@test "the example study shows that load balance made the program faster" {
	modelfactors -q -o results "$EXAMPLES/study.yaml"
	text=$(print_comparison results/index.html)
	# From tuning/generate.sh, on 8 ranks: 10 x (10 + 8 + 0.2) ms before and 10 x (10 + 1 + 0.2) ms after; 11 / 18.
	[[ $text == *' 8 ranks 182 ms 112 ms −38.5% Load balance , from 61.1% to 100.0% '* ]]
	[[ $text == *' 2 ranks 482 ms 442 ms '* && $text != *'Not compared'* && $text != *'Different models'* ]]
}

@test "the example traces are the output of their script" {
	"$EXAMPLES/tuning/generate.sh"
	for name in {before,after}_{2,4,8}; do
		zcmp "$name.prv.gz" "$EXAMPLES/tuning/$name.prv.gz"
		cmp "$name.pcf" "$EXAMPLES/tuning/$name.pcf"
	done
}

@test "a different scope or unit is named with both values" {
	print_mpi_run 4 | pop-report -o before
	print_mpi_run 4 '.scope = "mpi" | .time_unit = "ticks"' | pop-report -o after
	compare_reports
	[[ $text == *'the scope is mpi in series after, but all in series before;'* ]]
	[[ $text == *'the unit of time is ticks in series after, but us in series before.'* ]]
}

@test "a size that one series lacks is named, in both directions" {
	{ print_mpi_run 2 && print_mpi_run 4; } | pop-report -o before
	{ print_mpi_run 4 && print_mpi_run 8; } | pop-report -o after
	compare_reports
	[[ $text == *'1 of the 2 runs of after: 8 : before has no run whose number of processes is 8.'* ]]
	[[ $text == *'1 of the 2 runs of before: 2 : after has no run whose number of processes is 2.'* ]]
}

@test "repeated runs without a common label are named as ambiguous" {
	{ print_mpi_run 4 '.label = "a"' && print_mpi_run 4 '.label = "b" | .path = "/b.prv"'; } | pop-report -o before
	print_mpi_run 4 '.label = "c"' | pop-report -o after
	compare_reports
	[[ $text == *' c : several runs have this size; give the two to compare the same label.'* ]]
}

@test "runs of different models are compared, and the difference is named" {
	print_mpi_run 4 | pop-report -o before
	print_mpi_run 4 '.trace_mode = "Detailed+MPI+OpenMP" | .trace_tasks = 2 | .trace_threads = 2' | pop-report -o after
	compare_reports
	[[ $text == *' 1000 s 1000 s '*'the trace mode is Detailed+MPI in series before, but Detailed+MPI+OpenMP in series after'* ]]
	[[ $text == *'only the model of after has Hybrid parallel efficiency'* ]]
}

@test "windows that hold different work are not compared" {
	print_mpi_run 4 '.scope = "10%..50%"' | pop-report -o before
	print_mpi_run 4 '.scope = "10%..50%"' | pop-report -o after
	compare_reports
	[[ $text == *'Not compared'*'the window 10%..50% holds different work in each run'* ]]
	print_mpi_run 4 '.scope = "..Step@5" | .to_event_count = 10' | pop-report -o before
	print_mpi_run 4 '.scope = "..Step@5" | .to_event_count = 20' | pop-report -o after
	compare_reports
	[[ $text == *'the number of --to events is 20 in series after, but 10 in series before.'* ]]
	print_mpi_run 4 '.scope = "..Step@5" | .to_event_count = 10' | pop-report -o after
	compare_reports
	[[ $text == *' 1000 s 1000 s '* && $text != *'Not compared'* ]]
}
