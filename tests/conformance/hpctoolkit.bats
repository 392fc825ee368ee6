#!/usr/bin/env bats
# The 17 real databases against their expected/ directories, whose origin is in profiles/data/hpctoolkit/README.md.
load ../strict

setup_file() {
	local db
	for db in "$SHARED"/profiles/data/hpctoolkit/*-{v4,xml}/ "$SHARED"/profiles/data/hpctoolkit/inline-mdb/; do
		ln -s "$db" "$BATS_FILE_TMPDIR/$(basename "$db")"
	done
	mkdir "$BATS_FILE_TMPDIR/vectoradd-mdb"
	db=$SHARED/profiles/data/hpctoolkit/vectoradd-mdb
	ln -s "$db"/{experiment.xml,expected} "$BATS_FILE_TMPDIR/vectoradd-mdb"
	gzip -dc "$db/experiment-1.mdb.gz" >"$BATS_FILE_TMPDIR/vectoradd-mdb/experiment-1.mdb"
}

setup_test() {
	cd "$BATS_FILE_TMPDIR" || return
}

# for_each_database FILE COUNT FUNCTION: calls it for each of the COUNT databases that have expected/FILE.
for_each_database() {
	local files=(*/expected/"$1") file
	[ "${#files[@]}" -eq "$2" ]
	for file in "${files[@]}"; do
		db=${file%%/*}
		echo "$db"
		total=$(awk -F, 'NR > 1 { sum += $5 } END { print sum }' "$db/expected/threads.csv")
		"$3" "$file"
	done
}

# assert_matches EXPECTED [ASSIGNMENT...]: compares standard input as profiles.awk describes.
assert_matches() {
	local assignment assignments=()
	for assignment in "${@:2}"; do
		assignments+=(-v "$assignment")
	done
	awk -v total="$total" "${assignments[@]}" -f "$BATS_TEST_DIRNAME/profiles.awk" "$1" -
}

check_nodes() {
	local exhaustive=1
	[ "$db" != lulesh-v4 ] || exhaustive=
	hpct-tree -f csv --reduce sum "$db" | assert_matches "$1" keys=id exhaustive=$exhaustive \
		'texts=parent frame name file line module class' \
		'numbers=inc_sum:inclusive self_sum:self exc_sum:stored_exclusive'
	hpct-tree -f csv --imbalance "$db" | assert_matches "$1" keys=id 'numbers=inc_min:min inc_max:max'
}

@test "every node has its parent, label, class and values" {
	for_each_database nodes.csv 16 check_nodes
}

# The expected rows are in the order of the profiles, and leave out zeros.
check_values() {
	hpct-tree -f csv "$db" | awk -F, '$(NF - 2) != 0' |
		assert_matches "$1" 'keys=id rank thread' exhaustive=1 'numbers=inc:inclusive exc:stored_exclusive'
}

@test "the table of nodes by ranks by threads has every value" {
	for_each_database values.csv 10 check_values
}

check_threads() {
	sed -E '/,gpu,/s/^([0-9]*,[0-9]+),[0-9]*/\1,/' "$1" >"$BATS_TEST_TMPDIR/threads.csv"
	hpct-tree -f csv --profiles "$db" |
		assert_matches "$BATS_TEST_TMPDIR/threads.csv" 'keys=rank thread' exhaustive=1 texts=role 'numbers=total useful mpi omp'
}

@test "every profile has its role and its useful, MPI and OpenMP time" {
	for_each_database threads.csv 16 check_threads
}

check_flat_profile() {
	hpct-tree -f csv --flat "$db" | assert_matches "$1" 'keys=name module' 'numbers=self inclusive'
}

@test "the flat profile" {
	for_each_database flat.csv 15 check_flat_profile
}

convert_to_csv() {
	echo stack,value
	sed -E 's/"/""/g; s/^(.*) ([^ ]+)$/"\1",\2/' "$@"
}

check_folded_stacks() {
	convert_to_csv "$1" >"$BATS_TEST_TMPDIR/folded.csv"
	hpct-tree --folded "$db" | convert_to_csv | assert_matches "$BATS_TEST_TMPDIR/folded.csv" keys=stack exhaustive=1 numbers=value
}

@test "folded stacks" {
	for_each_database folded.txt 11 check_folded_stacks
}

check_summary() {
	local expected_status
	expected_status=$(jq 'if .runtime == 0 then 1 else 0 end' "$1")
	{
		cat "$1"
		hpct-tree -f json --hot-path "$db"
		hpct-tree -f json --metrics "$db"
		expect_status "$expected_status" hpct-rawdata "$db" 2>/dev/null | tee "$BATS_TEST_TMPDIR/run.json"
		expect_status "$expected_status" pop-metrics --format json "$BATS_TEST_TMPDIR/run.json" 2>/dev/null
	} | jq -se '
		def is_close($b): if . == null or $b == null then . == $b else (. - $b | fabs) <= 1e-6 * ($b | fabs) end;
		def percent: if . then 100 * . else . end;
		. as [$reference, $path, $metrics, $run, $table]
		| (($reference.seconds_per_unit // 1e-6) * 1e6) as $scale
		| ($path | map(.id)) == $reference.hot_path
		and ($metrics | length == $reference.metrics and all(.total as $actual | $reference.metric_totals[.name] // 0 | is_close($actual)))
		and if $reference.runtime == 0 then ($run.error | test("too few samples")) and $run.raw_data == null else
			$run.trace_process_count == $reference.roles.worker and $run.trace_tasks == $reference.ranks
			and $run.time_metric == $reference.metric and $run.program == $reference.title
			and ($run.time_unit == "cycles") == ($reference.seconds_per_unit == null)
			and ($run.raw_data.runtime | is_close($reference.runtime * $scale))
			and ($run.raw_data.useful_avg | is_close($reference.useful_mean * $scale))
			and ($run.raw_data.useful_max | is_close($reference.useful_max * $scale))
			and ($table.runs[0].metrics | (.load_balance | is_close($reference.load_balance | percent))
				and (.comm_eff | is_close($reference.communication_efficiency | percent))
				and (.parallel_eff | is_close($reference.parallel_efficiency | percent)))
		end'
}

@test "the hot path, the totals of all metrics, the rawdata and its efficiencies" {
	for_each_database summary.json 16 check_summary
}

# Its README and threads.csv: 0.9 s a thread, and every value is a multiple of 0.1 s.
@test "a run that was sampled slowly gets a warning of low precision" {
	run -0 hpct-rawdata loops-perf-v4
	[[ $output == *"only about 9 samples"* ]]
	run -1 hpct-rawdata --min-samples 10 loops-perf-v4
	run -0 hpct-rawdata loops-v4
	[[ $output != *imprecise* ]]
}

@test "useful instructions for each thread" {
	local db
	for db in inline-mdb inline-v4; do
		hpct-rawdata "$db" 2>/dev/null |
			jq -r '"thread,useful_instructions", (.threads.useful_ins | to_entries[] | "\(.key),\(.value)")' |
			total=0 assert_matches "$db/expected/threads.csv" keys=thread exhaustive=1 numbers=useful_instructions
	done
}

@test "several metrics in one table, and a GPU stream by itself" {
	hpct-tree -f json -m cycles -m instructions inline-v4 | jq -e --slurpfile reference inline-v4/expected/summary.json '
		group_by(.metric) | length == 2 and all((map(.self) | add) / $reference[0].metric_totals[.[0].metric] - 1 | fabs < 1e-6)'
	hpct-tree -f json --profiles --stream 0 dadd-gpu-v4 | jq -e 'map(.role) == ["gpu"]'
}

# Its threads.csv: the ranks are in MPI for all of their 0.131009 s and 0.131061 s.
@test "time outside MPI has no rounding residue" {
	hpct-rawdata pingpong-v4 | jq -e '.threads.outside_mpi == [52, 0] and .raw_data.outsidempi_tot == 52'
}

# Two runs of one program. The values are those of expected/folded.txt, where <inline> has the first run's time.
@test "the XML format can be compared with version 4" {
	hpct-tree --folded --diff inline-mdb inline-v4 |
		grep -Fx 'main thread;main;f;GOMP_parallel [libgomp.so.1.0.0];f._omp_fn.0 15722128343 14405833356'
}

@test "experiment.xml alone gives the sums to six digits, and no rawdata" {
	mkdir "$BATS_TEST_TMPDIR/sums"
	cp kripke-xml/experiment.xml "$BATS_TEST_TMPDIR/sums"
	# 1e-9 of this is 1e-5 of the database's total.
	hpct-tree -f csv --flat "$BATS_TEST_TMPDIR/sums" |
		total=1.2e14 assert_matches kripke-xml/expected/flat.csv 'keys=name module' 'numbers=self inclusive'
	run -1 hpct-rawdata "$BATS_TEST_TMPDIR/sums"
	[[ $output == *"hpcprof-mpi --metric-db yes"* ]]
}

@test "the draft of version 4, whose metrics take 24 bytes, is refused by name" {
	cp -r --no-preserve=mode small-v4/ "$BATS_TEST_TMPDIR/draft"
	cd "$BATS_TEST_TMPDIR/draft"
	# Byte 56 gives the start of the metrics' section, and its byte 12 their size.
	printf '\30' | dd of=meta.db bs=1 seek=$(($(od -An -tu8 -j56 -N8 meta.db) + 12)) conv=notrunc status=none
	run -1 hpct-tree .
	[[ $output == *"meta.db: has the unsupported draft format"* ]]
}

@test "a database without a metric is refused" {
	run -1 hpct-tree nometric-xml
	[[ $output == "hpct-tree: nometric-xml: has no metric"* ]]
}
