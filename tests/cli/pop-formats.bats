#!/usr/bin/env bats
# How pop-metrics prints. The values are those of print_mpi_run and data/cases.
# shellcheck disable=SC2016,SC2154 # jq has its own variables; `run` sets $stderr

load pop

@test "the table shows the tree, the scaling with its evidence, and the findings" {
	{ print_mpi_run 2; print_mpi_run 4; } | pop-metrics | diff - <(
		cat <<-'END'
			Processes (MPI)                       2        4
			------------------------------------------------
			Global efficiency                40.00%   40.00%
			  Parallel efficiency            40.00%   40.00%
			    Load balance                 80.00%   80.00%
			    Communication efficiency     50.00%   50.00%
			      Serialization efficiency   80.00%   80.00%
			      Transfer efficiency        62.50%   62.50%
			  Computation scalability       100.00%  100.00%
			    IPC scalability             100.00%  100.00%
			    Instruction scalability     100.00%  100.00%
			    Frequency scalability       100.00%  100.00%
			------------------------------------------------
			Elapsed time (s)                2000.00  1000.00
			Efficiency (speedup/ideal)         1.00     1.00
			Speedup                            1.00     2.00
			Average IPC                        1.50     1.50
			Average frequency (GHz)            2.00     2.00

			Strong scaling: the larger runs have 0.50 times the instructions per process of the smallest (weak if over 0.90)

			Diagnosis of run_4.prv:
			1. Transfer efficiency (62%) costs 375 s of 1000 s. A fix gains at most 1.60x.
			2. Load balance (80%) costs up to 200 s of 1000 s. A fix gains at most 1.25x.
			3. Serialization efficiency (80%) costs up to 200 s of 1000 s. A fix gains at most 1.25x.
		END
	)
}

@test "thirty runs are split into panels, and a common note is printed once" {
	for ranks in $(seq 30); do
		print_mpi_run "$ranks" '.warnings = ["clocks are skewed"] | .raw_data += {outside_init_finalize_share: ($p / 100), useful_cyc: null}'
	done >runs.json
	run -0 --separate-stderr pop-metrics runs.json
	[[ -z $stderr ]]
	[[ $(grep '^Global' <<<"$output" | grep -o '40.00%' | wc -l) == 30 ]]
	[[ $(grep '^Global' <<<"$output" | wc -L) -le 120 ]]
	[[ $(grep -c '^Warning: every run: clocks are skewed$' <<<"$output") == 1 && $(grep -c PAPI_TOT_CYC <<<"$output") == 1 ]]
	[[ $output == *'run_6.prv, run_7.prv, run_8.prv and 22 more: 6% to 30% of the run lies outside MPI_Init'* ]]
}

@test "warnings that differ in their counts alone are printed once, but each stays in the JSON" {
	for ranks in 2 4 8; do print_mpi_run "$ranks" '.warnings = ["has \($p) lost messages"]'; done >runs.json
	[[ $(pop-metrics runs.json | grep ^Warning) == 'Warning: run_2.prv: has 2 lost messages (similar in 2 more)' ]]
	print_metrics_json runs.json | assert_json '.runs[2].warnings == ["has 8 lost messages"]'
}

@test "the scope is printed under the table, and distinguishes equal columns" {
	print_mpi_run 2 '.scope = "mpi, 10%..end"' | pop-metrics | grep -Fx 'Scope: mpi (MPI_Init to MPI_Finalize), 10%..end'
	{ print_mpi_run 2; print_mpi_run 2 '.scope = "1s..2s"'; } | pop-metrics | grep -Fx 'Column: 2 [2] is run_2.prv, scope 1s..2s'
	[[ $(print_mpi_run 2 | pop-metrics) != *Scope* ]]
}

@test "sentences are wrapped on a terminal, and lose no word" {
	{ print_mpi_run 2; print_mpi_run 4; } >runs.json
	NO_COLOR=1 script -qec 'stty cols 50; pop-metrics runs.json' /dev/null </dev/null | tr -d '\r' >narrow
	pop-metrics runs.json >wide
	[[ $(wc -L <narrow) -le 50 && $(wc -L <wide) -gt 50 ]]
	[[ $(tr -s ' \n' ' ' <narrow) == "$(tr -s ' \n' ' ' <wide)" ]]
}

@test "a cell that is unknown differs from one that does not apply" {
	{ print_mpi_run 2; jq '.raw_data.useful_ins = null' data/cases/mpi_omp.json; } | pop-metrics >table
	grep -E '^Programming model +MPI +MPI\+OpenMP$' table
	grep -E '^Average IPC +1.50 +n/a$' table
	grep -E '^ +MPI parallel efficiency +- +80.50%$' table
	grep '^Note: mpi_omp.prv: no replay' table
}

@test "a run without useful time shows no efficiency" {
	print_mpi_run 2 '.raw_data |= {runtime} | .warnings = ["states overlap"]' | pop-metrics >table
	grep -E '^Global efficiency +n/a$' table
	grep '^Warning: run_2.prv: states overlap' table
	run -1 grep -E '^(Note|Diagnosis|Healthy)' table
	run -1 grep % table
}

@test "equal labels are numbered and explained" {
	{ print_mpi_run 2; print_mpi_run 4; print_mpi_run 4 '.path = "/b" | .trace = "b.prv"'; } | pop-metrics >table
	grep -E ' 2 +4 \[2\] +4 \[3\]$' table
	grep -Fx 'Column: 4 [3] is b.prv' table
}

@test "GPU runs are shown by host and device, or as hybrid" {
	pop-metrics data/cases/mpi_hip.json >talp
	pop-metrics -pop-model classic data/cases/mpi_hip.json >hybrid
	[[ $(grep -lE '^Device global efficiency +50.00%' talp hybrid) == talp ]]
	[[ $(grep -lE '^  HIP parallel efficiency +58.54%' talp hybrid) == hybrid ]]
}

@test "much I/O gets its rows and a note, and much flushing a warning" {
	jq '.raw_data.flushing_tot = 600e3' data/cases/mpi_io_flush.json | pop-metrics >table
	grep -E '^ +Data access efficiency +77.20%' table
	grep '^Note: I/O takes 26% ' table
	grep '^Warning: mpi_io_flush.prv: the tracer spends 20% ' table
}

@test "colour appears on a terminal only, and not with NO_COLOR" {
	print_mpi_run 2 >run.json
	[[ $(TERM=xterm NO_COLOR='' script -qec 'pop-metrics run.json' /dev/null </dev/null) == *$'\e[1;31m40.00%'*$'\e[33m80.00%'* ]]
	for plain in "$(TERM=xterm NO_COLOR=1 script -qec 'pop-metrics run.json' /dev/null </dev/null)" "$(pop-metrics run.json)"; do
		[[ $plain == *40.00%* && $plain != *$'\e'* ]]
	done
}

@test "a user's text stays text in every format" {
	print_mpi_run 2 '.label = "=1+1|<b>\"\u001b[2J" | .trace = "@a,b" | .warnings = ["two\nlines"]' >run.json
	pop-metrics run.json >table
	grep -F '=1+1|<b>"\x1b[2J' table
	grep -Fx 'Warning: @a,b: two\x0alines' table
	pop-metrics -f markdown run.json | grep -Fx '| Run (MPI) | =1+1\|\<b\>"\\x1b\[2J |'
	pop-metrics -f csv --output-dir . run.json | grep -F "\"'@a,b\",\"'=1+1|<b>\"\"\\x1b[2J\","
	grep -F "\"Number of processes\",\"'=1+1" efficiency_table.csv
}

@test "Markdown is a table and a list" {
	print_mpi_run 2 '.warnings = ["w"]' | pop-metrics --format markdown >table.md
	[[ $(head -n 3 table.md) == $'| Processes (MPI) | 2 |\n|:--|--:|\n| **Global efficiency** | 40.00% |' ]]
	grep -Fx -- '- **Warning:** run_2.prv: w' table.md
	grep -q '^1\. Transfer efficiency' table.md
}

@test "CSV has a line for each run, and the notes go to standard error" {
	{ print_mpi_run 2; print_mpi_run 4 '.warnings = ["w"] | del(.raw_data.runtime_dim)'; } >runs.json
	run -0 --separate-stderr pop-metrics --format csv runs.json
	[[ ${#lines[@]} == 3 && $stderr == *'pop-metrics: warning: run_4.prv: w'* ]]
	[[ ${lines[0]} == trace,label,trace_mode,processes,scaling,global_eff,parallel_eff,load_balance,comm_eff,serial_eff,* ]]
	[[ ${lines[2]} == run_4.prv,4,Detailed+MPI,4,strong,40,40,80,50,,,100,* ]]
}

@test "--output-dir writes BasicAnalysis's files for a simple series" {
	pop-metrics --output-dir a/b data/basicanalysis/v2026-merged_rawdata.json
	cd a/b
	[[ $(echo *) == 'efficiency_table.csv modelfactors.csv other_metrics.csv rawdata.csv traces_metadata.txt' ]]
	diff - modelfactors.csv <<-'END'
		"Number of processes";2;4
		"Global efficiency";80.000000;66.666667
		"-- Parallel efficiency";80.000000;70.000000
		" -- Load balance";88.888889;87.500000
		" -- Communication efficiency";90.000000;80.000000
		"  -- Serialization efficiency";Non-Avail;96.000000
		"  -- Transfer efficiency";Non-Avail;83.333333
		"-- Computation scalability";100.000000;95.238095
		" -- IPC scalability";Non-Avail;Non-Avail
		" -- Instruction scalability";Non-Avail;Non-Avail
		" -- Frequency scalability";Non-Avail;Non-Avail
		#
	END
	grep -Fx '"   -- Load balance",88.89,87.50' efficiency_table.csv
	[[ $(head -n 2 rawdata.csv) == $'Number of processes;2;4\n#Runtime (us);1000000.00;600000.00' ]]
	[[ $(sed -n '2p;$p' other_metrics.csv) == $'Elapsed time (sec);1.000000;0.600000\n#' ]]
	grep -Fx '[2] runs/b.prv, 4(4x1) processes, 4 tasks per node, Detailed+MPI mode' traces_metadata.txt
}

@test "--output-dir writes the files of the hybrid and GPU models" {
	print_mpi_run 2 | pop-metrics --output-dir hybrid - data/cases/mpi_omp.json
	grep -Fx '"Metric",2,4 (2x2)' hybrid/efficiency_table_global.csv
	grep -Fx '"      -- OpenMP Load Balance",N/A,79.54' hybrid/efficiency_table_hybrid.csv
	grep -Fx '"     -- MPI Transfer efficiency";N/A;Non-Avail' hybrid/modelfactors.csv
	grep -Fx '"   -- OpenMP Serial Efficiency";N/A;75.852273' hybrid/omp_talp_metrics.csv
	[[ $(tail -n 1 hybrid/omp_talp_metrics.csv) == '#' ]]
	jq '.size = 1536' data/cases/mpi_hip.json | pop-metrics --output-dir gpu
	grep -Fx '[1] mpi_hip.prv, 6(2x3) processes, 3 tasks per node, 1.5KB, Detailed+MPI+HIP mode' \
		gpu/traces_metadata.txt
	# It is the 53rd of BasicAnalysis's quantities.
	[[ $(sed -n 54p gpu/rawdata.csv) == '#Useful duration on the device;1000000.00' ]]
	[[ $(cd gpu && echo *.csv) == 'modelfactors.csv other_metrics.csv rawdata.csv talp_metrics.csv' ]]
	grep -Fx '"       -- MPI Load balance",88.764045' gpu/talp_metrics.csv
	grep -Fx '"   == Device Orchestration efficiency",70.000000' gpu/talp_metrics.csv
}

@test "if one file cannot be written none is, and an input is never overwritten" {
	mkdir out
	print_mpi_run 2 >out/other_metrics.csv
	run -1 pop-metrics --output-dir out --merged-input out/other_metrics.csv
	[[ $output == *'is an input'* && $(ls -A out) == other_metrics.csv ]]
}

@test "a full disk is an error" {
	print_mpi_run 2 >run.json
	run -1 pop-metrics -o /dev/full run.json
	[[ $output == *'No space left'* ]]
}

@test "--merged-input does not wait for a terminal" {
	run -2 timeout 20 script -qec 'pop-metrics --merged-input -' /dev/null </dev/null
	[[ $output == 'usage: pop-metrics'* ]]
}
