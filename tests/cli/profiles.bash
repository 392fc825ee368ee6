# Synthetic HPCToolkit databases and OpenMP statistics, with round numbers from which the tests derive expected values.
load ../strict

setup_test() {
	cd "$BATS_TEST_TMPDIR" || return
}

# Appends the number $2 to `bytes` as $1 big-endian bytes, in printf's escapes.
append_bytes() {
	local digits
	printf -v digits '%0*x' $((2 * $1)) "$2"
	while [[ $digits ]]; do
		bytes+="\\x${digits:0:2}" digits=${digits:2}
	done
}

# write_metric_db FILE VALUE...: a .metric-db file of one column, with a row for each integer VALUE.
write_metric_db() {
	# Bats traces every command, which would make this slow.
	(
		trap - DEBUG
		local bytes='HPCPROF-metricdb__00.10b' value exponent
		append_bytes 4 $(($# - 1))
		append_bytes 4 1
		for value in "${@:2}"; do
			for ((exponent = 0; value >> exponent > 1; exponent++)); do :; done
			append_bytes 8 $((value ? (1022 + exponent << 52) + (value << 52 - exponent) : 0))
		done
		printf %b "$bytes" >"$1"
	)
}

# write_tree DB [METRIC]: main calls solve, which loops and calls itself; MPI_Wait, which polls in the C library; and
# GOMP_parallel, which runs compute. A second root is a progress thread in MPI's library.
write_tree() {
	mkdir -p "$1"
	cat >"$1/experiment.xml" <<-END
		<?xml version="1.0"?>
		<!DOCTYPE HPCToolkitExperiment [ <!-- synthetic: "quotes", ] and > --> ]>
		<HPCToolkitExperiment version="2.2"><Header n="demo"/><SecCallPathProfile><SecHeader>
		<MetricDBTable><MetricDB i="0" n="${2:-REALTIME (sec)} (I)" db-id="0" db-num-metrics="1"/></MetricDBTable>
		<LoadModuleTable><LoadModule i="1" n="/bin/demo"/><LoadModule i="2" n="/lib/libmpi.so"/>
		<LoadModule i="3" n="/lib/libc.so.6"/><LoadModule i="4" n="/lib/libgomp.so.1"/></LoadModuleTable>
		<FileTable><File i="1" n="src/demo.c"/></FileTable>
		<ProcedureTable><Procedure i="1" n="main"/><Procedure i="2" n="solve"/><Procedure i="3" n="MPI_Wait"/>
		<Procedure i="4" n="poll"/><Procedure i="5" n="GOMP_parallel"/><Procedure i="6" n="compute"/>
		<Procedure i="7" n="progress"/></ProcedureTable></SecHeader><SecCallPathProfileData>
		<PF i="2" n="1" lm="1" f="1" l="1">
		<PF i="3" n="2" l="10"><L i="4" l="11-14"><PF i="5" n="2" l="10"/></L></PF>
		<PF i="6" n="3" lm="2"><PF i="7" n="4" lm="3"/></PF>
		<PF i="8" n="5" lm="4"><PF i="9" n="6" lm="1"/></PF>
		</PF>
		<PF i="10" n="7" lm="2"/>
		</SecCallPathProfileData></SecCallPathProfile></HPCToolkitExperiment>
	END
}

# write_profile DB RANK THREAD LOOP INNER POLL SPIN COMPUTE [PROGRESS]: the self values of the loop, the inner solve, and so on.
write_profile() {
	local main=$(($4 + $5 + $6 + $7 + $8))
	write_metric_db "$(printf '%s/1.my-app-2-%06d-%03d-a8c0-77-0.metric-db' "$1" "$2" "$3")" \
		0 "$main" $(($4 + $5)) $(($4 + $5)) "$5" "$6" "$6" $(($7 + $8)) "$8" "${9:-0}"
}

# write_database DB [METRIC]: two ranks of 100 s. Useful time is 90 s and 50 s; rank 0 has a progress thread.
write_database() {
	write_tree "$@"
	write_profile "$1" 0 0 40 20 5 5 30
	write_profile "$1" 0 1 0 0 0 0 0 100
	write_profile "$1" 1 0 10 30 45 5 10
}

# merge_profiles DB: adds the .mdb file that the viewer makes of such a database.
merge_profiles() {
	local bytes='' number
	# The flags and the count; then for each profile, which takes 112 bytes, its rank and thread, and its offset.
	for number in 3 0 56 1 168 $((1 << 32)) 280; do
		append_bytes 8 "$number"
	done
	cat <(printf %b "$bytes") "$1"/*.metric-db <(printf '\xff\xff\xff\xff\xde\xad\xf0\x0d') >"$1/experiment-1.mdb"
}

# write_xml_database DB METRICS MAIN SOLVE POLL: an experiment.xml alone, where main calls solve and MPI_Wait. The last three are
# the <M> elements of main, of a line in solve and of one in MPI_Wait.
write_xml_database() {
	mkdir "$1"
	cat >"$1/experiment.xml" <<-END
		<HPCToolkitExperiment version="2.2">$2
		<Procedure i="1" n="main"/><Procedure i="2" n="solve"/><Procedure i="3" n="MPI_Wait"/><SecCallPathProfileData>
		<PF i="2" n="1">$3<C i="3"><PF i="4" n="2"><S i="5">$4</S></PF></C><C i="6"><PF i="7" n="3"><S i="8">$5</S></PF></C></PF>
		</SecCallPathProfileData></HPCToolkitExperiment>
	END
}

# write_v4_database DB RANKS NODES: a database of format version 4, as hpct-v4.awk describes it.
write_v4_database() {
	mkdir -p "$1"
	LC_ALL=C awk -v db="$1" -v ranks="$2" -v nodes="$3" -f "$BATS_TEST_DIRNAME/hpct-v4.awk"
}

# print_timers COUNT MAX LIFE SERIAL LOOP BARRIER: the timers of a thread or of the aggregate.
print_timers() {
	echo 'Timer,                             SampleCount,    Min,      Mean,       Max,     Total,        SD'
	printf '%-35s, %6s   , %s, %s, %s, %s,   0.00  T\n' \
		OMP_worker_thread_life "$1" "$2" "$2" "$2" "$3" \
		OMP_serial 1.00 "$4" "$4" "$4" "$4" \
		OMP_loop_static 1.00 "$5" "$5" "$5" "$5" \
		OMP_join_barrier 1.00 "$6" "$6" "$6" "$6" \
		OMP_loop_static_scheduling 1.00 '988.00  T' '988.00  T' '988.00  T' '988.00  T'
	printf 'OMP_loop_static_iterations,   1.00   ,   1.52 T ,   1.52 T ,   1.52 T ,   1.52 T , 777.78 m \n\n'
}

# print_statistics [aggregate]: two threads and 10 gigaticks, in which they compute for 8 and 4.
print_statistics() {
	printf '# Time of run: synthetic\n# Nominal frequency: Unknown\nStatistics on exit\n'
	if [[ ${1-} != aggregate ]]; then
		echo 'Thread 0'
		print_timers 1.00 ' 10.00 GT' ' 10.00 GT' '  2.00 GT' '  6.00 GT' '  2.00 GT'
		printf 'Counter,                    Count\nOMP_LOOP_STATIC ,  10.00 k \nTASK_stolen ,   0.00   \n\nThread 9\n'
		print_timers 1.00 '  6.00 GT' '  6.00 GT' '  0.00  T' '  4.00 GT' '  2.00 GT'
		printf 'Counter,                    Count\nOMP_LOOP_STATIC ,  10.00 k \nTASK_stolen ,   0.00   \n\n'
	fi
	echo 'Aggregate for all threads'
	print_timers 2.00 ' 10.00 GT' ' 16.00 GT' '  2.00 GT' ' 10.00 GT' '  4.00 GT' | sed '2s/10.00 GT,  10.00/ 6.00 GT,   8.00/'
	echo 'Counter,                 ThreadCount,    Min,      Mean,       Max,     Total,        SD'
	echo 'OMP_LOOP_STATIC          ,   2.00   ,  10.00 k ,  10.00 k ,  10.00 k ,  20.00 k ,   0.00   '
	echo 'TASK_stolen              ,   2.00   ,   0.00   ,   0.00   ,   0.00   ,   0.00   ,   0.00   '
}

# run_with_limits KIB COMMAND...: runs COMMAND with KIB of address space and a timeout of 20 s.
# The sanitizers need terabytes, so they get no limit.
run_with_limits() (
	[[ ${SANITIZER-} ]] || ulimit -v "$1"
	timeout 20 "${@:2}"
)

# assert_json JQ EXPECTED: the compact output of the filter on standard input equals EXPECTED.
assert_json() {
	local actual
	actual=$(jq -c "$1 | walk(if type == \"number\" then . + 0 else . end)") # jq 1.7 and later keep 70.0 as written
	[[ $actual == "$2" ]] || {
		echo "expected $2, got $actual"
		return 1
	}
}

# assert_error TEXT COMMAND...: COMMAND exits with 1 and prints one error line, which contains TEXT.
assert_error() {
	run -1 --separate-stderr "${@:2}"
	# shellcheck disable=SC2154 # bats sets them
	[[ ${#stderr_lines[@]} -eq 1 && $stderr == *"$1"* ]] || {
		echo "$stderr"
		return 1
	}
}
