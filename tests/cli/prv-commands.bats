#!/usr/bin/env bats
# Operands, pipes and outputs of prv-scan and prv-rawdata. Expected values are arithmetic on the synthetic traces.
# shellcheck disable=SC2016,SC2154 # jq has its own variables; `run` sets $stderr

load prv

@test "prv-scan describes a trace, and skips companions and simulations" {
	print_pair_trace >a.prv
	touch a.pcf a.row a.sim.prv
	prv-scan ./* | jq -s . |
		assert_json 'length == 1 and (.[0] | has_fields({trace: "./a.prv", trace_mode: "Detailed+MPI",
		trace_tasks: 2, trace_threads: 1, trace_task_per_node: 8, node_count: 1, duration: 1000, size: $size,
		raw_data: null}))' --argjson size "$(wc -c <a.prv)"
	prv-scan --format table a.prv | grep -E '^a.prv +Detailed\+MPI +2 +2 +1 +1 ms +[0-9]+ B$'
	assert_error 1 'are skipped' prv-scan a.pcf
}

@test "prv-scan reads one MiB, and prv-rawdata corrects the mode" {
	{
		print_trace 10 1 <<<'run 1.1 0 10'
		repeat_text 70000 2:0:1:1:1:0:1000:1
		echo 2:0:1:1:1:5:61000000:2
	} >a.prv
	prv-scan a.prv | assert_json '.trace_mode == "Detailed"'
	prv-scan a.prv | prv-rawdata | assert_json '.trace_mode == "Detailed+Pthreads"'
}

@test "the trace options of prv-scan apply to prv-rawdata" {
	print_trace 10 2 <<<$'run 1.1 0 10\nrun 1.2 0 4\ncall 1.1 1 2 63000000:1' >a.prv
	print_row_file 'THREAD 1.1.1' GPU-D1.S1 >other.row
	printf '%s\n' EVENT_TYPE '0 61000000 pthread call' >other.pcf
	prv-scan --row other.row a.prv | prv-rawdata | assert_json 'has_quantities({useful_device: 4})'
	prv-scan --pcf other.pcf a.prv | prv-rawdata | assert_json '.trace_mode == "Detailed+Pthreads"'
	cp other.pcf a.pcf
	prv-scan -tmd prv a.prv | prv-rawdata | assert_json '.trace_mode == "Detailed+CUDA"'
}

@test "--check lists each kind of defect once, with its count and first line" {
	print_pair_trace >complete.prv
	run -0 --separate-stderr prv-scan --check complete.prv
	[[ -z $stderr ]]
	assert_json '.defects == []' <<<"$output"
	cat complete.prv - >a.prv <<-EOF
		1:0:1:1:1:1000:1000.5:1
		1:0:1:9:1:0:10:1
		1:0:1:1:1:1000:x:1
		1:0:1:1:1:1000:900:1
		2:0:1:1:1:-2:1000:1
		1:0:1:2:1:900:1100:5
		1:0:1:1
	EOF
	run -1 --separate-stderr prv-scan --check a.prv
	[[ ${#stderr_lines[@]} == 8 && ${stderr_lines[0]} == 'prv-scan: a.prv:13: '*'(2 times)' ]]
	assert_json '(.defects | map({(.kind): [.count, .line]}) | add) == {bad_character: [2, 13], unknown_thread: [1, 14],
		reversed_state: [1, 16], negative_time: [1, 17], overlapping_state: [1, 18], out_of_order: [1, 18],
		past_the_end: [1, 18], field_count: [1, 19]}' <<<"$output"
	head -n 5 complete.prv >a.prv
	run -1 --separate-stderr prv-scan --check a.prv
	assert_json '[.defects[].kind] == ["cut_short"]' <<<"$output"
}

@test "--check fails an unsorted trace whose states overlap" {
	{ print_trace 1000 1 <<<'run 1.1 0 300 800 1000' && print_records <<<'run 1.1 100 200'; } >a.prv
	prv-rawdata a.prv | assert_json 'has_warning("overlap")'
	run -1 prv-scan --check a.prv
}

@test "a trace may come from a file, gzip, a pipe or prv-scan" {
	print_pair_trace >a.prv
	{ head -c 100 a.prv | gzip && tail -c +101 a.prv | gzip; } >b.prv.gz
	{
		prv-rawdata a.prv b.prv.gz <(cat a.prv)
		prv-rawdata - <a.prv
		pipe_file b.prv.gz prv-rawdata
		prv-scan a.prv | (cd / && prv-rawdata)
		prv-scan a.prv | jq . | prv-rawdata --threads 3 -m simple -s weak
	} | jq -s . | assert_json "length == 7 and all(has_quantities($PAIR_QUANTITIES) and has_no_warnings)"
	prv-rawdata -skip-simul a.prv |
		assert_json 'has_quantities({useful_tot: 1200, runtime_dim: null, useful_dim: null})'
}

@test "a failed trace is reported at the end of the pipeline, and the others are measured" {
	print_pair_trace >a.prv
	head -n 5 a.prv >half.prv
	run -1 --separate-stderr bash -c 'prv-scan a.prv half.prv missing.prv >scans.json; (($? == 1)) || exit 2; prv-rawdata <scans.json'
	[[ ${#stderr_lines[@]} == 3 && ${stderr_lines[0]} == *warning:\ half.prv* ]]
	jq -s . <<<"$output" | assert_json "(.[0] | has_quantities($PAIR_QUANTITIES)) and
		(.[1:] | map(.error != null and .raw_data == null)) == [true, true]"
	run -1 pop-metrics <<<"$output"
	[[ $output == *half.prv* && $output == *missing.prv* ]]
}

@test "an unsorted pipe gives the valid quantities, and a warning for the others" {
	print_pair_trace >a.prv
	{ head -n 1 a.prv && tail -n +2 a.prv | tac; } >reversed.prv
	pipe_file reversed.prv prv-rawdata | assert_json 'has_warning("out of order") and .slices == null and
		has_quantities({runtime: 1000, useful_tot: null, outsidempi_tot: null, runtime_dim: null})'
	{ grep -v ^1: a.prv && grep ^1: a.prv; } | prv-rawdata | assert_json 'has_warning("out of order") and
		has_quantities({runtime: 1000, useful_tot: 1200, outsidempi_tot: null, runtime_dim: null})'
	assert_error 1 'out of order' pipe_file reversed.prv prv-rawdata --to 500us
	prv-rawdata <reversed.prv | assert_json "has_quantities($PAIR_QUANTITIES) and has_no_warnings"
}

@test "an unsorted pipe gives no useful time, since its states may overlap" {
	{ print_trace 1000 1 <<<'run 1.1 0 300 800 1000' && print_records <<<'run 1.1 100 200'; } | prv-rawdata |
		assert_json 'has_quantities({runtime: 1000, useful_tot: null}) and
			has_warning("all quantities except the runtime")'
}

@test "an unsorted pipe with untraced time is an error" {
	{ print_trace 1000 1 1 <<<'run 1.1 0 100 900 1000' && print_records <<<$'run 2.1 0 100 900 1000\nstate 2.1 100 900 14'; } >a.prv
	prv-rawdata a.prv | assert_json 'has_quantities({runtime: 200})'
	expect_status 1 pipe_file a.prv prv-rawdata | assert_json '.error | test("out of order")'
}

@test "a message later than the hold-back is read again from a file, and causes a warning on a pipe" {
	{
		print_pair_trace
		awk 'BEGIN { for (t = 1000; t < 601000; t += 100) print "call 2.1", t, t + 100, "50000003:19" }' |
			print_records
	} | sed -e 1s/:1000:/:601000:/ -e '/^3:/{h;d}' -e '$G' >a.prv
	prv-rawdata a.prv | assert_json 'has_quantities({runtime_dim: 900}) and has_no_warnings'
	pipe_file a.prv prv-rawdata |
		assert_json 'has_quantities({useful_tot: 1200, runtime_dim: null}) and has_warning("--hold-back 601ms")'
	pipe_file a.prv prv-rawdata --hold-back 601ms |
		assert_json 'has_quantities({runtime_dim: 900}) and has_no_warnings'
}

@test "a wrong end time on a pipe makes only the slices unavailable" {
	print_pair_trace | sed 1s/:1000:/:10:/ >a.prv
	prv-rawdata --slices 2 a.prv |
		assert_json "has_quantities($PAIR_QUANTITIES) and .slices.useful_tot == [500, 700]"
	pipe_file a.prv prv-rawdata |
		assert_json "has_quantities($PAIR_QUANTITIES) and .slices == null and has_warning(\"slices\")"
}

@test "the replay warns about missing messages and deadlocks" {
	print_pair_trace | grep -v ^3: | prv-rawdata |
		assert_json 'has_quantities({runtime_dim: 600}) and has_warning("no message records")'
	print_trace 1000 1 1 <<-EOF | prv-rawdata | assert_json 'has_quantities({runtime_dim: 700}) and has_warning("2 sends .* deadlock")'
		run 1.1 0 100 600 1000
		call 1.1 100 400 $SEND
		call 1.1 400 600 $RECV
		call 2.1 300 400 $SEND
		call 2.1 400 600 $RECV
		message 1.1 100 400 2.1 400 600 40000
		message 2.1 300 400 1.1 400 600 40000
		event 1.1 1000 1000:1
	EOF
}

@test "a record that links an OpenMP task to its execution is not an MPI message" {
	{ print_pair_trace && print_records <<<'message 1.1 600 600 1.1 650 650 1 60000000'; } | prv-rawdata |
		assert_json "has_quantities($PAIR_QUANTITIES) and has_no_warnings"
}

@test "receives that were posted long before their messages are matched" {
	# With 2,101 threads, the replay stores fewer posted receives per thread than the 200 here.
	awk 'BEGIN {
		for (i = 0; i < 200; i++) {
			print "call 2.1", 2 * i, 2 * i + 1, "50000001:4"
			print "call 1.1", 50000 + 2 * i, 50001 + 2 * i, "50000001:3"
			print "message 1.1", 50000 + 2 * i, 50001 + 2 * i, "2.1", 2 * i + 1, 60000, 8
		}
		for (t = 1000; t < 41000; t++) print "call 2.1", t, t + 1, "50000003:19"
		print "call 2.1 50000 60000 50000001:6\nrun 1.1 0 50000"
	}' | print_trace 60000 1 2100 | prv-rawdata --hold-back 0 |
	assert_json 'has_quantities({runtime_dim: 50199}) and has_no_warnings'
}

@test "threads that never ran do not block the replay of OpenMP" {
	# The worker ends at 500 in the trace, and at 400 once the 100 in MPI_Init are removed.
	print_trace 1000 4 <<-EOF | prv-rawdata -somp | assert_json 'has_quantities({runtime_dim: 900}) and has_no_warnings'
		call 1.1 0 100 $INIT
		run 1.1 100 300 500 1000
		run 1.2 200 500
		call 1.1 200 500 60000001:3
		call 1.1 200 300 60000018:1
		call 1.2 200 500 60000018:1
		event 1.1 1000 1000:1
	EOF
}

@test "-o writes a complete file, and never overwrites an input" {
	print_pair_trace >a.prv
	touch a.pcf
	ln a.prv link
	[[ -z $(prv-rawdata -o out.json a.prv) ]]
	assert_json "has_quantities($PAIR_QUANTITIES)" <out.json
	for name in a.prv ./a.prv link a.pcf; do
		assert_error 1 'is an input' prv-rawdata -o "$name" a.prv
		assert_error 1 'is an input' prv-scan -o "$name" a.prv
	done
	assert_error 1 'is an input' prv-rawdata -o a.prv < <(prv-scan a.prv)
	assert_error 1 'is an input' prv-rawdata -o link <a.prv
	print_pair_trace | cmp - a.prv
}

@test "an output that cannot be written is refused before any trace is read" {
	assert_error 1 'missing/out.json: cannot write' prv-rawdata -o missing/out.json missing.prv
	assert_error 1 ': cannot write' prv-rawdata -o . missing.prv
}

@test "--output-dir gives traces with the same base name distinct, stable file names" {
	mkdir one two
	print_pair_trace >one/a.prv
	print_pair_trace | gzip >two/a.prv.gz
	prv-rawdata --output-dir out/new one/a.prv two/a.prv.gz >/dev/null
	prv-rawdata --output-dir out/new two/a.prv.gz >/dev/null
	[[ $(find out -type f | wc -l) == 2 ]]
	assert_json '.trace == "one/a.prv"' <out/new/a.rawdata.json
	assert_json '.trace == "two/a.prv.gz"' <out/new/a-2.rawdata.json
}

@test "a full disk is an error that leaves the old output, and a closed pipe is silent" {
	print_pair_trace >a.prv
	assert_error 1 'No space left' bash -c 'prv-rawdata a.prv >/dev/full'
	assert_error 1 'No space left' prv-scan -o /dev/full a.prv
	mkdir out
	echo old >out/a.json
	assert_error 1 'out/a.json: cannot write' bash -c 'ulimit -f 1 && prv-rawdata -o out/a.json a.prv'
	[[ $(ls -A out) == a.json && $(<out/a.json) == old ]]
	mapfile -t operands < <(repeat_text 2000 a.prv)
	expect_status 141 prv-rawdata "${operands[@]}" 2>messages | true
	[[ ! -s messages ]]
}

@test "file names with special characters are preserved through the pipeline" {
	names=('-a b.prv' $'new\nline.prv' $'latin\xe9.prv' 'back\xe9slash.prv' '"$(x)%s".prv' 'größe.PRV' no-extension)
	for name in "${names[@]}"; do print_pair_trace >"./$name"; done
	prv-scan -- "${names[@]}" | prv-rawdata --output-dir out | jq -s . |
		assert_json "(map(.path) | unique | length) == 7 and all(has_quantities($PAIR_QUANTITIES))"
	[[ $(find out -type f -printf x) == xxxxxxx ]]
	[[ $(prv-scan --format table -- "${names[@]}" | wc -l) == 8 ]]
}

@test "invalid options and files get one error line that names the cause" {
	print_pair_trace >a.prv
	assert_error 2 'no-such' prv-rawdata --no-such a.prv
	assert_error 2 'threads' prv-rawdata --threads 0 a.prv
	assert_error 1 'missing.pcf: cannot read: No such file' prv-rawdata --pcf missing.pcf a.prv
	assert_error 1 'Is a directory' prv-scan .
	printf 'PK\3\4' >b.prv
	assert_error 1 'zip archive' prv-rawdata b.prv
	assert_error 1 'from a pipe' prv-rawdata < <(pipe_file a.prv prv-scan)
}

@test "running out of memory names the trace" {
	[[ ! ${SANITIZER-} ]] || skip 'a sanitizer needs the address space'
	echo 'run 1.1 0 1000' | print_trace 1000 2000000 >wide.prv
	assert_error 1 'wide.prv: out of memory' bash -c 'ulimit -v 200000 && prv-rawdata --threads 1 wide.prv'
}

# print_long_trace END: 100,000 Running states of 10 us each, 2.4 MB in all, under a header whose end time is END.
print_long_trace() {
	echo "#Paraver ():$1:1(1):1:1(1:1),0"
	awk 'BEGIN { for (time = 0; time < 1000000; time += 10) printf "1:0:1:1:1:%d:%d:1\n", time, time + 10 }'
}

@test "prv-scan takes the duration from the records if the end time in the header is too early" {
	local exact='.duration == 1000000 and .duration_source == "records" and has_no_warnings'
	for header_end in 0 50 999999; do
		print_long_trace "$header_end" >a.prv
		gzip <a.prv >b.prv.gz
		prv-scan a.prv | assert_json "$exact"
		prv-scan b.prv.gz | assert_json "$exact"
		pipe_file a.prv prv-scan | assert_json "$exact"
		prv-scan --check a.prv | assert_json "$exact"
	done
}

@test "prv-scan marks a duration that it has not checked against all records" {
	print_long_trace 1000000 >a.prv
	prv-scan a.prv | assert_json '.duration == 1000000 and .duration_source == "header" and has_no_warnings'
}

@test "prv-scan warns if the last records of a large file are earlier than the end time in the header" {
	print_long_trace 9500000 >a.prv
	prv-scan a.prv | assert_json 'has_warning("ends at 1 s of the 9.5 s")'
}

@test "prv-scan warns if it has read all records and none reaches the end time in the header" {
	print_trace 1000 1 <<<'run 1.1 0 400' >a.prv
	prv-scan a.prv | assert_json 'has_warning("ends at 400 us of the 1 ms")'
}

@test "-o does not replace a compressed companion" {
	print_pair_trace >a.prv
	print_row_file 'THREAD 1.1.1' 'THREAD 1.2.1' | gzip >a.row.gz
	cp a.row.gz expected.gz
	assert_error 1 'a.row.gz: .*is an input' prv-rawdata -o a.row.gz a.prv
	cmp a.row.gz expected.gz
}

# The file exceeds one block, so that the threads are started. 16 threads give 2 shards.
@test "--cpu-times reports each stage and thread, and does not change the document" {
	prv-synth --kind messages --ranks 4 --size 1M a.prv >/dev/null
	prv-rawdata --threads 1 a.prv >expected.json
	prv-rawdata --threads 16 --cpu-times a.prv 2>times.txt | cmp - expected.json
	run -0 sed -En 's/^prv-rawdata: CPU time of (.*): [0-9]+\.[0-9]{6} s$/\1/p' times.txt
	[[ ${lines[*]} == "read-ahead 0 claim 0 decode 0 sequence 0 measure 0 measure 1 replay 0 $(echo thread\ {0..15})" ]]
}
