#!/usr/bin/env bats
# Variants, edge cases and defects of the trace format. Expected values are arithmetic on the synthetic traces.
# shellcheck disable=SC2016,SC2154 # jq has its own variables; `run` sets $stderr

load prv

@test "every form of header is read" {
	while read -r tasks header; do
		printf '%s\n' "#Paraver $header" 1:0:1:1:1:0:1500:1 >a.prv
		prv-rawdata a.prv |
			jq -c --arg tasks "$tasks" '[.trace_tasks == ($tasks | tonumber), .raw_data.useful_tot]'
	done >actual <<-EOF
		2 (11/09/2024 at 13:33):1500_us:2(4,4):1:2(1:1,1:2),9
		5 (11/09/2024 at 13:33):1500:1(20):2:2(1:1,1:1),3(1:1,1:1,1:1),14
		3 (11/09/2024 at 13:33):1500:1(20):2:2(1:1,1:1):1(4:1)
		4 (26/01/04 at 16:35):1500:4:1:4(1:1,1:2,1:3,1:4),8
		2 (11/05/16 at 10:57):1500:2(1,1,):1:2(1:1,1:2),5
		2 (11/08/2026 at 23:07):1500:0:1:2:(1:1,6:1)
		1 (19/01/38 at 03:14):00000000000000001500:0:1:1(00000000000000000008:1)
		1 (09/09/41 at 03:14):0:0:1:1(2:1)
		1 ():1500:1(1):1:1(1:1),0
		2 (08/Aug/25 at 09:03:59.123):1.5e3:0:1:2(6:0,6:0)
		1 (00/00/0000 at 00:00):1:1(2):1:1:(2:1)
	EOF
	[[ $(uniq -c actual | xargs) == '11 [true,1500]' ]]
}

@test "times in nanoseconds and milliseconds become microseconds" {
	print_pair_trace | sed 1s/:1000:/:1000_ns:/ | prv-rawdata |
		assert_json 'has_quantities({runtime: 1, useful_max: 0.6, runtime_dim: 0.9})'
	print_pair_trace | sed 1s/:1000:/:1000_ms:/ | prv-rawdata |
		assert_json 'has_quantities({runtime: 1e6, useful_max: 6e5, runtime_dim: 9e5})'
}

@test "an absolute clock keeps its nanoseconds" {
	print_trace 3017372117669701_ns 1 <<<'run 1.1 3017372117669000 3017372117669701' | prv-rawdata >actual
	grep -F '"runtime": 3017372117669.701, "useful_tot": 0.701,' actual
}

@test "an invalid header is rejected with its cause" {
	while IFS='|' read -r cause header; do
		printf '%s\n' "$header" 1:0:1:1:1:0:10:1 >a.prv
		assert_error 1 "^prv-rawdata: a.prv:(1:)? .*$cause" prv-rawdata a.prv
	done <<-EOF
		unit '_s'|#Paraver ():10_s:1(1):1:1(1:1),0
		no threads|#Paraver ():10:1(1):1:2(1:1,0:0),0
		without tasks|#Paraver ():10:1(1):1:0(),0
		no application|#Paraver ():10:1(1):0
		3 tasks but lists 2|#Paraver ():10:1(1):1:3(1:1,1:1),0
		number of nodes|#Paraver ():10::1:1(1:1),0
		cut short|#Paraver ():10:1(1):1:2(1:1,
		limit|#Paraver ():10:1(1):1:1(4294967297:1),0
		limit|#Paraver ():18446744073709551617:1(1):1:1(1:1),0
		new format|new format
		not a Paraver trace|time,rank,useful
	EOF
}

@test "several applications are measured together, and each has its own MPI_Init" {
	{
		echo '#Paraver ():1000:1(3):2:2(1:1,1:1),1(1:1),0'
		print_records <<-EOF
			run 1.1.1 0 100 300 1000
			run 1.2.1 0 200 300 400
			run 2.1.1 0 600 650 700
			call 1.1.1 100 300 $INIT
			call 1.2.1 200 300 $INIT
			call 2.1.1 600 650 $INIT
			event 1.1.1 1000 1000:1
		EOF
	} | prv-rawdata | assert_json 'has_quantities({useful_tot: 1750, runtime_dim: 900}) and has_no_warnings and
		.threads.id == ["1.1.1", "1.2.1", "2.1.1"]'
}

@test "CRLF, comments, empty lines, a byte order mark and a missing last newline change nothing" {
	print_pair_trace >a.prv
	sed 's/$/\r/' a.prv >crlf.prv
	sed -e '1i# above: the header' -e 'a# 1:0:1:1:1:0:9999:1' a.prv >comments.prv
	sed G a.prv >empty.prv
	sed '1s/^/\xef\xbb\xbf/' a.prv >mark.prv
	head -c -1 a.prv >unended.prv
	sed -e '1aC:1:1:2:1:-1' -e '1aI:1:3:1:1:2:1' -e '2a4:0:1:1:1:5:1:0:0:8:0' a.prv >obsolete.prv
	gzip <a.prv >compressed.prv
	prv-rawdata ./*.prv | jq -s . |
		assert_json "length == 8 and all(has_quantities($PAIR_QUANTITIES) and has_no_warnings)"
}

@test "lines of many megabytes are read, and one past the limit is refused" {
	{
		print_pair_trace
		printf '2:0:1:2:1:1000'
		repeat_text 400000 ":$INS:0:1000:1" | tr -d '\n'
		printf '\n#%08000000d\n' 0
		printf '2:0:1:1:1:1100:1000:1\n'
	} >a.prv
	prv-rawdata a.prv | assert_json 'has_quantities({runtime: 1100, useful_tot: 1200, runtime_dim: 1000})'
	assert_error 1 'more than 64 MiB' prv-rawdata < <(print_pair_trace && head -c 100M /dev/zero)
}

@test "a trace of 200,000 threads is measured and replayed" {
	awk -v n=200000 'BEGIN {
		printf "#Paraver ():100:0:1:%d(", n
		for (i = 1; i <= n; i++) printf "1:1%s", i < n ? "," : ")\n"
		for (i = 1; i <= n; i++) printf "1:0:1:%d:1:0:%d:1\n2:0:1:%d:1:0:1000:1\n", i, i < n ? 40 : 60, i
		for (i = 1; i <= n; i++) printf "2:0:1:%d:1:%d:50000003:31\n", i, i < n ? 40 : 60
		for (i = 1; i <= n; i++) printf "2:0:1:%d:1:100:50000003:0\n", i
	}' | prv-rawdata | sed 's/, "threads": .*/}/' |
		assert_json '.trace_tasks == 200000 and
			has_quantities({useful_tot: (40 * 200000 + 20), useful_max: 60, runtime_dim: 60})'
}

@test "values keep all 64 bits, may be negative, and are named by a .pcf that prints them signed" {
	print_trace 1000 1 >a.prv <<-EOF
		run 1.1 0 1000
		call 1.1 0 100 4000000000:18446744073709551615
		call 1.1 100 300 4000000000:18446744073709551614
		call 1.1 300 600 4000000000:-3
		call 1.1 600 1000 4000000000:4294967297
	EOF
	printf '%s\n' EVENT_TYPE '0 -294967296 Phase' VALUES '-1 last' '18446744073709551613 third' '1 one' >a.pcf
	prv-rawdata --region-type Phase a.prv | assert_json '[.regions[] | [.name, .raw_data.useful_tot]] == [
		["4000000000", 1000], ["last", 100], ["4000000000:18446744073709551614", 200], ["third", 300],
		["4000000000:4294967297", 400]]'
}

@test "counters sum beyond 2^64, and a negative sample is ignored with a warning" {
	print_trace 300 1 <<-EOF | prv-rawdata | assert_json 'has_quantities({useful_ins: 27e18, useful_cyc: 20}) and has_warning("1 counter samples")'
		run 1.1 0 300
		event 1.1 100 $INS:9000000000000000000:$CYC:10
		event 1.1 200 $INS:9000000000000000000:$CYC:-5
		event 1.1 300 $INS:9000000000000000000:$CYC:10
	EOF
}

@test "a counter sample is counted once, for the interval that precedes it" {
	print_trace 600 1 <<-EOF | prv-rawdata | assert_json 'has_quantities({useful_ins: 1010}) and has_no_warnings'
		event 1.1 0 $INS:1
		run 1.1 0 100 200 300 400 500
		state 1.1 500 600 15
		event 1.1 350 $INS:10:$INS:20
		event 1.1 400 $INS:100
		event 1.1 500 $INS:1000
		event 1.1 600 $INS:10000
	EOF
}

@test "a state that ends at -1 lasts until the next" {
	print_trace 1000 1 <<<$'run 1.1 0 -1 700 -1\nstate 1.1 200 -1 5' | prv-rawdata |
		assert_json 'has_quantities({useful_tot: 500}) and has_no_warnings'
}

@test "an unsorted trace gives the same document as the sorted trace" {
	print_pair_trace >a.prv
	{ head -n 1 a.prv && tail -n +2 a.prv | tac; } >reversed.prv
	prv-rawdata a.prv reversed.prv | jq -s 'map(del(.trace, .path))' |
		assert_json ".[0] == .[1] and (.[1] | has_quantities($PAIR_QUANTITIES))"
	run -0 --separate-stderr prv-rawdata --debug a.prv reversed.prv
	[[ $stderr == 'prv-rawdata: reversed.prv: is read again, since its records are out of order' ]]
}

@test "threads that never ran are excluded from the average and the label, and are counted" {
	print_trace 1000 20 20 >a.prv <<-EOF
		run 1.1 0 1000
		run 2.1 0 600
		call 2.1 600 1000 $FINALIZE
		state 1.7 0 1000 2
		call 1.1 10 20 60000001:1
	EOF
	prv-rawdata a.prv >a.json
	assert_json '.trace_process_count == 40 and
		has_quantities({useful_avg: 800, count_host_threads: 2, count_unused_threads: 38})' <a.json
	pop-metrics a.json >table 2>&1
	grep -F '(2x1)' table
	grep -w 38 table
}

@test "a rank that never calls MPI still takes its time on an ideal network" {
	print_trace 1000 1 1 1 >a.prv <<-EOF
		c:1:1:2:1:2
		run 1.1 0 100
		run 2.1 0 200
		run 3.1 0 900
		call 1.1 100 1000 $BARRIER
		call 2.1 200 1000 $BARRIER
	EOF
	prv-rawdata a.prv | assert_json 'has_quantities({runtime_dim: 900, useful_dim: 900, outsidempi_dim: 900})'
	prv-rawdata --from 500us a.prv | assert_json 'has_quantities({runtime_dim: 400, useful_dim: 400})'
}

@test "a counter that is absent, or is on only some ranks, is not available" {
	print_pair_trace | prv-rawdata |
		assert_json 'has_quantities({useful_ins: null, useful_cyc: null, frequency: null})'
	print_trace 100 1 1 <<-EOF | prv-rawdata | assert_json 'has_quantities({useful_ins: null, useful_cyc: 14}) and has_warning("TOT_INS.* 1 of 2")'
		run 1.1 0 100
		run 2.1 0 100
		event 1.1 100 $INS:5:$CYC:7
		event 2.1 100 $CYC:7
	EOF
}

# Instructions are counted in the second of two sets only.
print_counter_set_trace() {
	print_trace 200 1 <<-EOF
		event 1.1 0 $SET:1:$CYC:0
		run 1.1 0 200
		event 1.1 100 $CYC:70
		event 1.1 100 $SET:2:$INS:0
		event 1.1 200 $INS:50:$CYC:70
	EOF
}

@test "a counter that is missing from a counter set is not available" {
	print_counter_set_trace | prv-rawdata |
		assert_json 'has_quantities({useful_ins: null, useful_cyc: 140}) and has_warning("counter sets")'
}

@test "a missing counter is detected when the first set is selected at the end of the file" {
	print_counter_set_trace | sed -e '2{h;d}' -e '$G' >a.prv
	prv-rawdata a.prv |
		assert_json 'has_quantities({useful_ins: null, useful_cyc: 140}) and has_warning("counter sets")'
}

@test "a short window has counters although the thread ran briefly before its first counter set" {
	print_trace 1000 1 <<<"run 1.1 0 1000"$'\n'"event 1.1 5 $SET:1:$INS:0"$'\n'"event 1.1 1000 $INS:995" |
		prv-rawdata --from 500us --to 600us |
			assert_json 'has_quantities({useful_ins: 100}) and has_no_warnings'
}

@test "counter samples that end early on one rank of many cause a warning" {
	for rank in {1..30}; do
		printf '%s\n' "run $rank.1 0 1000" "event $rank.1 $((rank == 30 ? 10 : 1000)) $INS:$((rank == 30 ? 10 : 1000))"
	done >description
	# shellcheck disable=SC2046 # a word for each task
	print_trace 1000 $(repeat_text 30 1) <description | prv-rawdata | assert_json 'has_warning("TOT_INS")'
}

@test "no states, and Running states that overlap, give no useful time" {
	print_trace 100 1 <<<'event 1.1 100 1000:1' | prv-rawdata |
		assert_json 'has_quantities({useful_tot: null}) and has_warning("no states")'
	print_trace 900 1 <<<$'run 1.1 0 900\nstate 1.1 100 200 5' >a.prv
	prv-rawdata a.prv | assert_json 'has_quantities({useful_tot: null}) and has_warning("overlap")'
	prv-rawdata a.prv | pop-metrics --format json | assert_json '.runs[0].metrics.parallel_eff == null'
}

@test "empty states are skipped without a warning, and reversed ones with a warning" {
	print_trace 900 1 <<<$'run 1.1 0 900\nstate 1.1 100 100 5' | prv-rawdata |
		assert_json 'has_quantities({useful_tot: 900}) and has_no_warnings'
	print_trace 900 1 <<<'run 1.1 0 900 300 200' | prv-rawdata |
		assert_json 'has_quantities({useful_tot: 900}) and has_warning("line 3: .*before")'
}

@test "traces from nsys2prv and ovni are rejected with the name of the tracer" {
	printf '%s\n' '#Paraver (11/08/2026 at 23:07):50_ns:0:1:2:(1:1,6:1)' 2:0:1:1:1:10:63000000:1 >a.prv
	assert_error 1 'a.prv: .*nsys2prv' prv-rawdata a.prv
	printf '%s\n' '#Paraver (19/01/38 at 03:14):00000000000000014490_ns:0:1:1(2:1)' 2:0:1:1:1:10:4:1 >a.prv
	assert_error 1 'a.prv: .*ovni' prv-rawdata a.prv
}

@test "a malformed line is one error with its number" {
	print_pair_trace >complete.prv
	while IFS='|' read -r cause line; do
		sed "3i$line" complete.prv >a.prv
		assert_error 1 "^prv-rawdata: a.prv:3: .*$cause" prv-rawdata a.prv
	done <<-EOF
		whole number|1:0:1:1:1:0:400.5:1
		whole number|2:0:1:1:1:0:1000:1e3
		empty|1:0:1:1:1::400:1
		number of fields|1:0:1:1:1:0:400
		number of fields|2:0:1:1:1:0:1000:1:1001
		number of fields|c:1:1:3:1:2
		header does not have|1:0:1:3:1:0:400:1
		header does not have|3:0:1:1:1:0:0:0:1:2:2:0:0:8:0
		out of range|2:0:1:1:1:0:$INS:18446744073709551616
		out of range|1:0:1:1:1:0:9223372036854775807:1
		no record|7:0:1:1:1:0:400:1
		second trace|$(head -n 1 complete.prv)
	EOF
}

@test "a truncated trace and corrupt gzip data are errors" {
	print_pair_trace >complete.prv
	head -n 5 complete.prv >a.prv
	assert_error 1 'a.prv: ends at 400 us of the 1 ms' prv-rawdata a.prv
	head -n 1 complete.prv >a.prv
	assert_error 1 'a.prv: has a header but no' prv-rawdata a.prv
	head -c -4 complete.prv >a.prv
	assert_error 1 'a.prv:12: .*middle of a record' prv-rawdata a.prv
	sed '1a2:0:1:1:1:0:40000001:1' complete.prv >a.prv
	assert_error 1 'a.prv: the application begins' prv-rawdata a.prv
	gzip <complete.prv | head -c -1 >a.prv.gz
	assert_error 1 'a.prv.gz: the gzip data stops' prv-rawdata a.prv.gz
	{ gzip <complete.prv | head -c -8 && printf 'CRC-SIZE'; } >a.prv.gz
	assert_error 1 'a.prv.gz: the gzip data is damaged' prv-rawdata a.prv.gz
	: >a.prv
	assert_error 1 'a.prv: is empty' prv-rawdata a.prv
}

@test "a program that ends with tracing off has no end event, and is complete if it has its last flush" {
	print_trace 1000 1 >a.prv <<-EOF
		event 1.1 0 40000001:1
		run 1.1 0 400
		state 1.1 400 900 14
		state 1.1 900 1000 12
		call 1.1 900 1000 40000003:1
	EOF
	prv-rawdata a.prv | assert_json '.scope == "tracing" and has_quantities({runtime: 500, useful_tot: 400})'
	prv-scan --check a.prv | assert_json '.defects == []'
	sed '$d' a.prv >cut.prv
	assert_error 1 'the application begins' prv-rawdata cut.prv
	sed 's/:14$/:15/' a.prv >traced.prv
	assert_error 1 'the application begins' prv-rawdata traced.prv
}

@test "the mode comes from the .pcf, or from the records" {
	print_pair_trace >a.prv
	prv-rawdata a.prv | assert_json '.trace_mode == "Detailed+MPI"'
	printf '%s\n' EVENT_TYPE '9 50000001 MPI' VALUES '63000000 no type' EVENT_TYPE $'0\t60000018\tFunction' >a.pcf
	prv-rawdata a.prv | assert_json '.trace_mode == "Detailed+MPI+OpenMP"'
	prv-rawdata -tmd prv a.prv | assert_json '.trace_mode == "Detailed+MPI"'
	for type in 1000 30000000 60000019 61000000 60000001 63500000 9200001 64000000; do
		print_trace 10 1 <<<$'run 1.1 0 10\nevent 1.1 0 1000:1:'"$type:1" >"$type.prv"
	done
	prv-scan {1000,30000000,60000019,61000000,60000001,63500000,9200001,64000000}.prv | jq -s 'map(.trace_mode)' |
		assert_json '. == ["Detailed", "Sampling", "Detailed"] + ("Pthreads OpenMP HIP OmpSs OpenCL" / " " | map("Detailed+" + .))'
}

# The master computes for 100 and 200 either side of a barrier, and its worker for 300 and 100.
@test "the newer OpenMP back end is recognised by its labels" {
	print_trace 1000 2 >a.prv <<-EOF
		run 1.1 0 100 110 210 450 650 700 900
		run 1.2 110 410 450 550
		state 1.1 100 110 7
		state 1.1 650 700 7
		event 1.1 100 60000:60:60002:1
		call 1.1 110 650 60012:1
		call 1.2 110 550 60012:1
		event 1.1 210 60000:1:60004:26
		event 1.2 410 60000:1:60004:26
		event 1.1 450 60004:0:60000:0
		event 1.2 450 60004:0:60000:0
		event 1.1 700 60002:0:60000:0
		call 1.1 900 1000 $FINALIZE
	EOF
	prv-rawdata a.prv | assert_json '.trace_mode == "Detailed+MPI"'
	printf '%s\n' EVENT_TYPE '9 50000003 MPI Other' '0 60000  OpenMP RT Call' '0 60004 OpenMP Synchronization' \
		'0 60012 OpenMP Outlined function' >a.pcf
	prv-rawdata --hyb-mpiomp a.prv |
		assert_json '.trace_mode == "Detailed+MPI+OpenMP" and has_quantities({time_omp_serial: 400,
		time_omp_imbalance: 100, time_omp_schedule: 60, runtime_dim: 900, hybrid_runtime_dim: 800})'
}

@test "burst mode finds the time in MPI by its label, or asks for the type" {
	print_trace 1000 1 >a.prv <<-EOF
		event 1.1 0 40000018:2:50000003:0
		run 1.1 0 300 800 1000
		event 1.1 300 54000009:0
		event 1.1 800 54000009:350000:54000006:7
	EOF
	prv-rawdata a.prv | assert_json 'has_quantities({burst_useful_tot: null}) and has_warning("--mpi-time-type")'
	prv-rawdata --mpi-time-type 54000009 a.prv | assert_json 'has_quantities({burst_useful_tot: 650})'
	printf '%s\n' EVENT_TYPE '1 54000009 Elapsed time in MPI' >a.pcf
	prv-rawdata a.prv |
		assert_json '.trace_mode == "Burst+MPI" and has_quantities({burst_useful_tot: 650, runtime_dim: null})'
}

@test "the first time in MPI of a burst trace includes MPI_Init, which is not subtracted from the bursts" {
	print_trace 1000 2 >a.prv <<-EOF
		event 1.1 0 40000018:2
		call 1.1 0 200 $INIT
		event 1.1 200 54000009:0
		event 1.1 300 54000009:300000
		run 1.1 300 800
		event 1.1 800 54000009:0
		event 1.1 1000 54000009:150000
	EOF
	prv-rawdata --mpi-time-type 54000009 a.prv |
		assert_json 'has_quantities({burst_useful_tot: 550}) and has_no_warnings'
	print_records <<<'run 1.2 300 700' >>a.prv
	prv-rawdata --mpi-time-type 54000009 a.prv |
		assert_json 'has_quantities({burst_useful_tot: 950}) and has_warning("several threads")'
}

@test "burst mode is detected in a trace whose start was cut off" {
	print_trace 1000 1 >a.prv <<-EOF
		run 1.1 0 300 800 1000
		event 1.1 300 54000009:0
		event 1.1 800 54000009:350000
	EOF
	printf '%s\n' EVENT_TYPE '9 50000003 MPI Other' '1 54000009 Elapsed time in MPI' >a.pcf
	prv-rawdata a.prv | assert_json '.trace_mode == "Burst+MPI" and has_quantities({burst_useful_tot: 650})'
}

@test "burst mode without MPI warns that short bursts are missing" {
	print_trace 1000 2 <<<$'event 1.1 0 40000018:2:60000001:1\nrun 1.1 0 1000\nrun 1.2 0 100' | prv-rawdata |
		assert_json 'has_warning("burst")'
}

# print_comment SIZE: a comment line of SIZE bytes, without a newline.
print_comment() {
	head -c "$1" /dev/zero | tr '\0' '#'
}

@test "the line limit is exactly 64 MiB, for any thread count and from a file, a pipe or gzip" {
	local limit=$((64 << 20))
	{ print_pair_trace && print_comment "$limit" && echo; } >at.prv
	{ print_pair_trace && print_comment $((limit + 1)) && echo; } >over.prv
	gzip -1k at.prv over.prv
	for thread_count in 1 3; do
		prv-rawdata --threads "$thread_count" at.prv | assert_json "has_quantities($PAIR_QUANTITIES)"
		assert_error 1 'over.prv:13: .*more than 64 MiB' prv-rawdata --threads "$thread_count" over.prv
	done
	prv-rawdata at.prv.gz | assert_json "has_quantities($PAIR_QUANTITIES)"
	assert_error 1 'over.prv.gz:13: .*more than 64 MiB' prv-rawdata over.prv.gz
	truncate -s -1 at.prv over.prv
	pipe_file at.prv prv-rawdata | assert_json "has_quantities($PAIR_QUANTITIES)"
	assert_error 1 ':13: .*more than 64 MiB' pipe_file over.prv prv-rawdata
}

@test "data after the last gzip member is ignored with a warning, and zero padding without one" {
	print_pair_trace | gzip >member.gz
	for trailer in x $'\n' $'\x1fx' $'copied by a script\n'; do
		{ cat member.gz && printf %s "$trailer"; } >a.prv.gz
		prv-rawdata a.prv.gz | assert_json "has_quantities($PAIR_QUANTITIES) and .warnings == [.warnings[0]] and
			has_warning(\"ignored ${#trailer} trailing\")"
	done
	prv-scan --check a.prv.gz | assert_json '.defects == [] and has_warning("ignored 19 trailing bytes")'
	{ cat member.gz && print_comment 1000000; } | prv-rawdata |
		assert_json "has_quantities($PAIR_QUANTITIES) and has_warning(\"1000000 trailing\")"
	{ cat member.gz && head -c 1000000 /dev/zero; } | prv-rawdata |
		assert_json "has_quantities($PAIR_QUANTITIES) and has_no_warnings"
}

@test "a gzip member is found when its magic bytes span two reads, and a truncated one is an error" {
	print_pair_trace >a.prv
	head -n 5 a.prv | gzip >first.gz
	tail -n +6 a.prv | gzip >second.gz
	# The reader takes 256 KiB at a time.
	cp first.gz a.prv.gz
	truncate -s $(((256 << 10) - 1)) a.prv.gz
	cat second.gz >>a.prv.gz
	prv-rawdata a.prv.gz | assert_json "has_quantities($PAIR_QUANTITIES) and has_no_warnings"
	for size in 1 2 12; do
		{ gzip <a.prv && head -c "$size" second.gz; } >a.prv.gz
		assert_error 1 'the gzip data stops' prv-rawdata a.prv.gz
	done
}

# Two ranks on one node, each with a stream that runs a kernel from 100 to 400.
print_gpu_trace() {
	print_trace 1000 2 2 <<-EOF
		run 1.1 0 1000
		run 2.1 0 1000
		run 1.2 100 400
		run 2.2 100 400
		event 1.1 0 63000000:0
	EOF
}

@test "compressed companions are read, and an uncompressed one takes precedence" {
	print_gpu_trace >a.prv
	print_row_file 'THREAD 1.1.1' GPU-D1.S1 'THREAD 1.2.1' GPU-D2.S1 | gzip >a.row.gz
	printf '%s\n' EVENT_TYPE '0 63500000 HIP call' | gzip >a.pcf.gz
	prv-rawdata a.* |
		assert_json '.trace_mode == "Detailed+HIP" and has_quantities({count_devices: 2}) and has_no_warnings'
	echo text >>a.row.gz
	prv-rawdata a.prv |
		assert_json 'has_quantities({count_devices: 2}) and has_warning("a.row.gz: ignored 5 trailing bytes")'
	print_row_file 'THREAD 1.1.1' GPU-D1.S1 'THREAD 1.2.1' GPU-D1.S1 >a.row
	prv-rawdata a.prv | assert_json 'has_quantities({count_devices: 1}) and has_no_warnings'
}

@test "a companion in an unsupported compression or encoding is named in a warning" {
	print_pair_trace >a.prv
	printf 'PK\3\4' >a.row
	printf '\xff\xfeE\0V\0' >a.pcf
	prv-rawdata a.prv | assert_json "has_quantities($PAIR_QUANTITIES)"' and
		has_warning("a.row: is ignored.* zip") and has_warning("a.pcf: is ignored.*UTF-16")'
}

@test "the UUID suffix of a stream identifies its device, whatever the device number" {
	local uuid=0a1b2c3d-0000-1111-2222-33334444555
	print_gpu_trace >a.prv
	while read -r device_count first second; do
		print_row_file 'THREAD 1.1.1' "$first" 'THREAD 1.2.1' "$second" | sed s/node-a/c0010203.cluster/ >a.row
		prv-rawdata a.prv |
			assert_json "has_quantities({count_devices: $device_count, useful_device: (300 * $device_count)})"
	done <<-EOF
		2 GPU-D1.S1-0a1b2c3d GPU-D1.S1-ffe01234
		1 GPU-D1.S1-0a1b2c3d GPU-D2.S1-0a1b2c3d
		2 GPU-D1.S1-${uuid}5 GPU-D1.S1-${uuid}6
		1 GPU-D1.S1-${uuid}5 GPU-D2.S2-${uuid}5
		2 GPU-D1.S1-c0010203 GPU-D2.S1-c0010203
		2 GPU-D1.S1-unknown-host GPU-D2.S1-unknown-host
		1 GPU-D1.S1-unknown-host GPU-D1.S2-unknown-host
	EOF
}

@test "a caller event type is refused as a region type, and the error names the types to use" {
	print_trace 100 1 <<<$'run 1.1 0 100\ncall 1.1 20 50 70000001:7' >a.prv
	assert_error 1 'a.prv: event type 70000001 .*--region-type 50000001' prv-rawdata --region-type 70000001 a.prv
	printf '%s\n' EVENT_TYPE '0 80000002 Caller line at level 2' '0 70000001 Solver phase' >a.pcf
	assert_error 1 'event type 80000002 names the caller' prv-rawdata --region-type 'Caller line at level 2' a.prv
	prv-rawdata --region-type 70000001 a.prv |
		assert_json 'get_region("70000001:7") | has_quantities({runtime: 30})'
}

@test "an argument of a collective and a counter are refused as region types" {
	print_trace 100 1 <<<"run 1.1 0 20 50 100"$'\n'"call 1.1 20 50 $BARRIER:$INS:9" >a.prv
	assert_error 1 'type 50100004 names an argument.*--region-type 50000001' prv-rawdata --region-type 50100004 a.prv
	assert_error 1 'type 42000050 names the value of a hardware counter' prv-rawdata --region-type "$INS" a.prv
}

# Application 1 has two ranks, application 2 has one, and application 3 has events but no states.
print_three_applications() {
	echo '#Paraver ():1000:1(4):3:2(1:1,1:1),1(1:1),1(1:1),0'
	print_records <<-EOF
		run 1.1.1 0 1000
		run 1.2.1 0 200
		run 2.1.1 0 1000
		call 1.1.1 100 300 1000:1
		call 1.2.1 100 300 1000:1
		call 3.1.1 0 350 1000:1
		call 1.1.1 400 500 1000:2
		call 2.1.1 400 600 1000:2
		call 3.1.1 700 750 1000:3
	EOF
}

@test "a region is averaged over the threads of the applications that enter it" {
	print_three_applications | prv-rawdata --region-type 1000 >a.json
	assert_json '(get_region("1000:1") | has_quantities({runtime: 200, useful_tot: 300, useful_avg: 150, count_host_threads: 2})) and
		(get_region("1000:2") | has_quantities({runtime: 200, useful_tot: 300, useful_avg: 100, count_host_threads: null})) and
		(get_region("1000:3") | has_quantities({runtime: 50, useful_tot: null})) and
		has_warning("type 1000 that only threads")' <a.json
	pop-metrics --region 1000:1 --format json a.json | assert_json '.runs[0].metrics.parallel_eff == 75'
}

@test "a region has its runtime and count in a trace without states, or with overlapping Running states" {
	local events=$'event 1.1 0 500:3\nevent 1.1 20 500:9\nevent 1.1 21 500:3\nevent 1.1 40 500:0'
	for states in '' 'run 1.1 0 30 10 40'; do
		print_trace 40 1 <<<"$states"$'\n'"$events" | prv-rawdata --region-type 500 >a.json
		assert_json '(get_region("500:9") | has_quantities({runtime: 1, useful_tot: null})) and
			(get_region("500:3") | .count == 2 and has_quantities({runtime: 39, useful_avg: null}))' <a.json
		run -0 pop-metrics --regions a.json
		[[ $output =~ 39\ us.*500:3.*1\ us.*500:9 ]]
	done
}

@test "OpenMP target offload makes the mode OpenMP, without a parallel region" {
	print_trace 100 1 >a.prv <<-EOF
		run 1.1 0 20 60 90
		state 1.1 20 60 17
		call 1.1 20 60 60000034:1
		call 1.1 90 100 $FINALIZE
	EOF
	prv-rawdata a.prv >a.json
	assert_json '.trace_mode == "Detailed+MPI+OpenMP" and
		has_quantities({useful_tot: 50, outsidempi_tot: 90})' <a.json
	pop-metrics --format json a.json |
		assert_json '.runs[0].metrics | .mpi_parallel_eff == 90 and .hybrid_eff == 50'
	for type in '60000034 OpenMP target' '60010 OpenMP Target'; do
		printf '%s\n' EVENT_TYPE '9 50000003 MPI Other' '0 63000000 CUDA library call' "0 $type" >a.pcf
		prv-scan a.prv | assert_json '.trace_mode == "Detailed+MPI+OpenMP+CUDA"'
	done
}
