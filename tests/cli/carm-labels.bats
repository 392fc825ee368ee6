#!/usr/bin/env bats
# Expected values are computed from write_default_trace and the roofs in carm.bash.
# shellcheck disable=SC2016,SC2030,SC2031,SC2154 # jq has its own variables; tests are subshells; `run` sets $stderr

load carm

# get_selected_roof ROOFS OPTION...: prints the roof that carm-labels selects for t.prv.
get_selected_roof() {
	carm-points t.prv 2>/dev/null | carm-labels ai --roofs "$@" 2>messages | sed -n 's/^roof: //p'
}

print_points() {
	carm-points "$@" t.prv 2>/dev/null
}

@test "every timeline is written and listed, and Paraver can import it" {
	write_default_trace
	run -0 --separate-stderr carm-labels --roofs toy_roofline.csv --roof-precision dp -o a/b < <(print_points)
	assert_equal "${lines[*]:1}" \
		"$(echo a/b/carm_{roofs,ldst,spdp,gflops,ai,rel_{l1,l2,l3,dram},roofline_region}.csv)"
	assert_equal "$stderr" ''
	cd a/b
	assert_importable 4000 2 ./*
	assert_equal "$(get_timeline_values carm_roofs.csv)" '4 0 4 0 4 0'
	assert_equal "$(get_timeline_values carm_roofline_region.csv)" '2 0 1 0 2 0'
	assert_equal "$(get_timeline_values carm_spdp.csv)" '100.0 0.0 100.0 0.0 0.1 0.0'
	assert_equal "$(get_timeline_values carm_rel_dram.csv | cut -d' ' -f1,3,5)" \
		'0.3200000000 0.4000000000 0.6400000000'
	assert_equal "$(head -n 1 carm_ldst.csv)" \
		'#20260114103000:CSV:RUNAPP:t.prv:Nanoseconds:window_in_code_mode:50.000000:100.000000'
	assert_equal "$(sed -n 2p carm_ldst.legend.csv)" '75.0 "75.0% Loads",64,0,191'
}

@test "only the named timelines are written, and naming an unavailable one is an error" {
	write_default_trace
	print_points -o p.json
	carm-labels --roofs toy_roofline.csv --roof-isa scalar -o out rel region p.json 2>messages
	assert_equal "$(cd out && echo *)" \
		'carm_rel_dram.csv carm_rel_l1.csv carm_rel_l2.csv carm_roofline_region.csv carm_roofline_region.legend.csv'
	grep -q 'carm_rel_l3 is not available' messages
	assert_fails 1 'carm_rel_l3 is not available' \
		carm-labels --roofs toy_roofline.csv --roof-isa scalar rel_l3 p.json
	assert_fails 2 'colours is not a timeline name' carm-labels --roofs toy_roofline.csv colours
}

@test "filtering with options or with jq leaves no gaps and does not change the roof" {
	write_default_trace
	expected=$(print_points | carm-labels --roofs toy_roofline.csv ai | sed -n 1p)
	for filter in '--only-isa scalar' '--thread 1.1.1' '--min-dur 1s' '--accumulate'; do
		# shellcheck disable=SC2086
		assert_equal "$(print_points $filter | carm-labels --roofs toy_roofline.csv -o out | sed -n 1p)" \
			"$expected"
		assert_importable 4000 2 out/*
	done
	print_points | jq -cS 'select(.format or .flops == 1000) | .more = {a: [1]} | .load_pct = null' |
		carm-labels --roofs toy_roofline.csv -o out
	assert_importable 4000 2 out/*
	assert_equal "$(get_timeline_values out/carm_roofs.csv)" '0 4 0'
}

@test "huge values lose decimals to fit 63 bits, FLOPs without memory are under the peak, and a colon is quoted" {
	write_trace 20000000010 1 PAPI_{DP_OPS,LST_INS} \
		<<<$'1 20000000000 1:80000000000000 2:1\n1 20000000010 1:100 2:0'
	mv t.prv a:b.prv
	carm-points --pcf t.pcf a:b.prv | carm-labels --roofs toy_roofline.csv --roof-threads 2 -o out
	assert_importable 20000000010 1 out/*
	assert_equal "$(get_timeline_values out/carm_ai.csv)" '10000000000000.00000 0.00000'
	assert_equal "$(get_timeline_values out/carm_rel_dram.csv)" '1.0000000000 0.5000000000'
}

@test "the roof is selected by ISA, precision and threads per node, with a warning for a mismatch" {
	write_default_trace
	[[ $(get_selected_roof toy_roofline.csv) == 'toy, avx2 sp, 2 threads'*'peak 40 GFLOP/s' && ! -s messages ]]
	write_trace 10 100 FP_ARITH:256B_PACKED_DOUBLE PAPI_LST_INS <<<'1 10 1:1 2:1'
	[[ $(get_selected_roof toy_roofline.csv) == 'toy, avx2 dp, 56 threads'*'L1 100, L2 40'* && ! -s messages ]]
	[[ $(get_selected_roof toy_roofline.csv --roof-threads 2 --no-per-thread --roof-peak inst) == *'L1 200'*'peak 20 GFLOP/s' ]]
	grep -q 'measured with 2 threads, but the trace has 100 per node' messages
	[[ $(get_selected_roof toy_roofline.csv --roof-ldst 1:0) == 'toy, scalar'*'L2 10, DRAM 5 GB/s, peak 4 GFLOP/s' ]]
	grep -q 'widest FLOPs are avx2' messages
	assert_fails 1 'no roof matches: none has isa sse and threads 2' \
		carm-labels --roofs toy_roofline.csv --roof-isa sse --roof-threads 2 -o out < <(print_points)
	[[ ! -e out ]]
}

@test "roofs that a spreadsheet saved give the same list, and an invalid cell is reported with its line" {
	carm-labels --list --roofs toy_roofline.csv >expected
	(($(wc -l <expected) == 5))
	mkdir de us
	{ printf '\xef\xbb\xbfRoofs, 2026\r\n;;\r\n' &&
		sed -E 's/,/;/g; s/([0-9])\.([0-9])/\1,\2/; s/^(....)-(..)-(..)/\3.\2.\1/; s/^/;/; s/$/;;\r/' toy_roofline.csv; } >de/toy_roofline.csv
	sed -E 's/^(....)-0(.)-(..) 0?/\2\/\3\/\1 /; s/avx2/AVX2/; s/,5600,/,"5,600.00",/' toy_roofline.csv >us/toy_roofline.csv
	carm-labels --list --roofs de/toy_roofline.csv | cmp - expected
	carm-labels --list --roofs us | cmp - expected
	(($(carm-labels --list --roofs us --roof-date 2026-01-13 | wc -l) == 3))
	sed -i '4s/,2240,/,fast,/' toy_roofline.csv
	assert_fails 1 "toy_roofline.csv:4: the L2 bandwidth is 'fast'" carm-labels --list --roofs toy_roofline.csv
	assert_fails 1 'has no roofs' carm-labels --list --roofs absent.csv --roofs "$example/synthetic.pcf"
}

@test "in benchmarks.jsonl the latest record of each level and operation is used, and size sweeps are ignored" {
	write_default_trace
	jq -nc '{machine: "m", isa: "x86_avx2", data_type: "f32", num_threads: 2, timestamp: "2026-02-01T00:00:00"} + (
		({type: "memory", cache_level: "L1", load_store_ratio: "2:1", extra: {a: [1]}} + (
			{bandwidth_gbps: 200}, {bandwidth_gbps: 1}, {bandwidth_gbps: 2, timestamp: "2026-01-01T00:00:00"},
			{bandwidth_gbps: 3, timestamp: "2026-03-01T00:00:00", memory_level_name: "sweep_1"},
			{bandwidth_gbps: 20, cache_level: "DRAM"})),
		({type: "arithmetic", operation: "fma"} + ({performance_gops: 60}, {performance_gops: 20, operation: "add"},
			{performance_gops: 99, timestamp: "2026-01-01T00:00:00"})))' >benchmarks.jsonl
	assert_equal "$(get_selected_roof benchmarks.jsonl)" \
		'm, avx2 sp, 2 threads, loads:stores 2:1, of 2026-02-01; per thread: L1 100, DRAM 10 GB/s, peak 30 GFLOP/s'
}

@test "without --roofs the roofs come from CARM_ROOFS, or else from the CARM tools' data directory" {
	write_default_trace
	assert_fails 1 'no roofs' carm-labels --list
	[[ $(print_points --format tsv) != *rel_l1* ]]
	mkdir -p data/carm/roofline
	cp toy_roofline.csv data/carm/roofline/one_roofline.csv
	[[ $(print_points | carm-labels ai) == 'roof: one,'* && $(print_points --format tsv) == *rel_l1* ]]
	cp toy_roofline.csv data/carm/roofline/two_Roofline.csv
	assert_fails 1 'has roofs of one and two' carm-labels ai < <(print_points)
	[[ $(print_points | carm-labels ai --roof-machine two) == 'roof: two,'* ]]
	[[ $(print_points | CARM_ROOFS=toy_roofline.csv carm-labels ai) == 'roof: toy,'* ]]
}

@test "a truncated, unsorted, summed or invalid stream is an error, and so is a full disk" {
	write_default_trace
	export CARM_ROOFS=toy_roofline.csv
	assert_fails 1 'ends after 3 of its 6 points' carm-labels -o out < <(print_points | sed -n 1,4p)
	assert_fails 1 'input:7: truncated in the middle' carm-labels -o out < <(print_points | head -c -9)
	assert_fails 1 'input:4: point is out of order' carm-labels -o out < <(print_points | sed '3{h;d};4G')
	assert_fails 1 'input:2: invalid point' \
		carm-labels -o out < <(print_points | sed "2s/1\\.1\\.1/&\\x00$(printf %0900d 0)/")
	assert_fails 1 'is not the JSON output' carm-labels -o out < <(print_points | sed '1s/"1\.1\.2"/"1.1.1"/')
	assert_fails 1 'omit --by' carm-labels -o out < <(print_points --by thread)
	assert_fails 1 'is a trace' carm-labels -o out t.prv
	assert_fails 1 'is not the JSON output of carm-points' carm-labels -o out < <(print_points --format tsv)
	mkdir out
	ln -s /dev/full out/carm_rel_l2.csv
	assert_fails 1 'No space left' carm-labels -o out < <(print_points)
	assert_equal "$(ls -A out)" carm_rel_l2.csv
}

@test "Paraver_CARM.py accepts Paraver's options, and filters the plot but not the timelines" {
	write_default_trace
	[[ $(Paraver_CARM.py --version) == 'Paraver_CARM version '* ]]
	printf '1.1.2\t0.50\t2.50\t2.00\n' >'a #1_t.csv'
	export CARM_ROOFS=toy_roofline.csv
	run -0 Paraver_CARM.py --color_csv --mask_csv -ac --min_dur 2 --csv 'a #1_t.csv' t.prv
	[[ $output == *"$PWD/t.carm/carm_roofs.csv"* ]]
	assert_equal "$(get_timeline_values t.carm/carm_roofs.csv)" '4 0 4 0 4 0'
	assert_equal "$(grep -v '^#' t.carm/roofline.dat | cut -f 1,2 | xargs)" '0.5 3.2'
	printf '1.1.1\t0.00\t1000.00\t2.00\n' >ns.csv
	Paraver_CARM.py --mask_csv --window-unit ns --csv ns.csv t.prv
	assert_equal "$(grep -v '^#' t.carm/roofline.dat | cut -f 1,2 | xargs)" '1.25 4'
	Paraver_CARM.py --csv '' -- t.prv
	assert_fails 2 'takes one trace' Paraver_CARM.py t.prv -- t.prv
	assert_fails 1 'absent.prv: cannot read: No such file' Paraver_CARM.py --csv '' absent.prv
	assert_fails 2 'unknown option' Paraver_CARM.py --colour t.prv
}
