#!/usr/bin/env bats
# Expected values are computed from the counts in each trace.
# shellcheck disable=SC2016,SC2154 # jq has its own variables; `run` sets $stderr

load carm

@test "bursts cover each thread without gaps, and have the FLOPs and bytes of the sample that ends them" {
	write_default_trace
	assert_equal "$(get_columns 'thread start_ns dur_ns flops bytes ai gflops load_pct dp_pct')" "1.1.1 0 1000 4000 3200 1.25 4 75 100; \
1.1.1 1000 1000 0 0 NA 0 NA NA; 1.1.1 2000 2000 1000 8000 0.125 0.5 50 100; 1.1.2 0 500 0 0 NA 0 NA NA; \
1.1.2 500 2500 8000 16000 0.5 3.2 100 0; 1.1.2 3000 1000 0 0 NA 0 NA NA"
	[[ $(<messages) != *'first counter sample'* ]]
	carm-points t.prv | jq -es '.[0].format == 1 and length == 7 and .[1].ai == 1.25 and .[2].ai == null'
}

@test "128-bit double FLOPs are counted once, also after 60 s, and samples with one timestamp are added" {
	write_trace 70000000000 1 FP_ARITH_INST_RETIRED:128B_PACKED_DOUBLE MEM_INST_RETIRED:ANY <<-END
		1 65000000000 1:0 2:0
		1 70000000000 1:5000000000000 2:1 1:1 2:1
	END
	assert_equal "$(get_columns 'flops bytes load_pct')" "0 0 NA; 10000000000002 32 NA"
}

@test "counters are matched by any form of their name, and absolute counters and merged widths are ignored" {
	write_trace 10 1 'skx::fp_arith.scalar_single:u=1:k=0' '(MEM_UOPS_RETIRED:ALL_LOADS)' MEM_INST_RETIRED:ALL \
		'Absolute FP_ARITH_INST_RETIRED:SCALAR_DOUBLE' FP_ARITH:VECTOR PAPI_FP_OPS <<<'1 10 1:8 2:1 3:5 4:99 5:99 6:99'
	assert_equal "$(get_columns 'flops mem_inst bytes dp_pct')" "8 5 20 0"
	grep -q 'first counter sample of 1 of the threads is not 0' messages
	grep -q 'FP_ARITH_INST_RETIRED:VECTOR is ignored' messages
}

@test "PAPI presets and the counters of AMD and Arm give FLOPs and bytes" {
	write_trace 10 1 PAPI_{SP_OPS,FP_OPS,LD_INS,SR_INS,LST_INS} <<<'1 10 1:8 2:99 3:3 4:1 5:99'
	assert_equal "$(get_columns 'flops bytes load_pct dp_pct scalar_pct')" "8 16 75 0 NA"
	grep -q 'assumed to move 4 bytes' messages
	assert_equal "$(get_columns bytes --access-bytes 32)" 128
	write_trace 10 1 RETIRED_SSE_AVX_FLOPS:{MAC_FLOPS,ANY} LS_DISPATCH:{LD,STORE,LD_ST}_DISPATCH \
		<<<'1 10 1:99 2:8 3:5 4:1 5:2'
	assert_equal "$(get_columns 'flops mem_inst bytes load_pct dp_pct')" "8 10 80 70 NA"
	assert_fails 1 'do not distinguish precisions' carm-points --only-precision dp t.prv
	write_trace 10 1 RETIRED_SSE_AVX_FLOPS:u=1 MEM_INST_RETIRED <<<'1 10 1:8 2:5'
	assert_equal "$(get_columns 'flops mem_inst')" "8 5"
	write_trace 10 1 RETIRED_SSE_AVX_OPERATIONS:{SP_MULT,DP_DIV}_FLOPS PAPI_LST_INS <<<'1 10 1:6 2:2 3:1'
	assert_equal "$(get_columns 'flops bytes dp_pct')" "8 8 25"
	write_trace 10 1 FP_{FIXED,SCALE}_OPS_SPEC LDST_SPEC <<<'1 10 1:1 2:10 3:1'
	assert_equal "$(get_columns flops --sve-bits 512)" 41
	assert_equal "$(get_columns flops)" 11
	grep -q 'specify --sve-bits' messages
}

@test "a missing kind of counter is one error with a set for extrae.xml, which the next command repeats" {
	write_trace 10 1 PAPI_TOT_INS MEM_INST_RETIRED:ANY <<<'1 10 1:1 2:1'
	assert_fails 1 't.prv: has no FLOP counter;' carm-points t.prv
	[[ $stderr == *'<set enabled="yes" domain="all">'*SCALAR_DOUBLE*ALL_STORES'</set>' && $stderr != *$'\n'* ]]
	assert_fails 1 'carm-points failed: t.prv: has no FLOP' carm-labels --roofs toy_roofline.csv -o out <<<"$output"
	[[ ! -e out ]]
	write_trace 10 1 RETIRED_SSE_AVX_FLOPS:ANY <<<'1 10 1:1'
	assert_fails 1 'has no memory counter' carm-points --counters t.prv
	[[ $output == 'matched  RETIRED_SSE_AVX_FLOPS:ANY'*'missing  LS_DISPATCH:LD_DISPATCH'*'<set '* ]]
	rm t.pcf
	assert_fails 1 'has no .pcf' carm-points t.prv
}

@test "the recommended counter set fits the six counters of a Zen core, and any Arm core with SVE" {
	memory=LS_DISPATCH:LD_DISPATCH,LS_DISPATCH:STORE_DISPATCH,LS_DISPATCH:LD_ST_DISPATCH
	while read -r counter expected; do
		write_trace 10 1 "$counter" <<<'1 10 1:1'
		assert_fails 1 "\">$expected</set>" carm-points t.prv
	done <<-END
		RETIRED_SSE_AVX_FLOPS:MAC_FLOPS RETIRED_SSE_AVX_FLOPS:ANY,$memory
		RETIRED_SSE_AVX_OPERATIONS:SP_MULT_FLOPS $memory,PAPI_SP_OPS
		LD_SPEC PAPI_TOT_INS,PAPI_TOT_CYC,FP_FIXED_OPS_SPEC,FP_SCALE_OPS_SPEC,LD_SPEC,ST_SPEC
	END
}

@test "a counter that is declared but never sampled is absent, not 0" {
	write_trace 10 1 FP_ARITH:SCALAR_DOUBLE PAPI_{DP_OPS,LST_INS} <<<'1 10 2:6 3:1'
	assert_equal "$(get_columns flops)" 6
	write_trace 10 1 PAPI_{DP_OPS,LST_INS} <<<'1 10 1:6'
	assert_fails 1 'has no memory counter' carm-points t.prv
}

@test "with rotating sets a burst has no intensity, and sums extrapolate the rate of each counter" {
	# 2 FLOP, 0.75 loads and 0.25 stores in a nanosecond, whenever they are measured.
	write_trace 1000 1 PAPI_{FP_OPS,LD_INS,SR_INS} <<-END
		1 0 41999999:1 1:0
		1 100 1:200 41999999:2 2:0
		1 300 2:150 41999999:3 3:0
		1 700 3:100 41999999:4
		1 900 41999999:1 1:0
		1 1000 1:200
	END
	assert_equal "$(get_columns 'dur_ns flops ai roof' --roofs toy_roofline.csv)" \
		"100 200 NA NA; 200 NA NA NA; 400 NA NA NA; 200 NA NA NA; 100 200 NA NA"
	assert_equal "$(get_columns 'dur_ns flops bytes ai gflops' --by all)" "1000 2000 8000 0.25 2"
	carm-points t.prv | carm-plot --roofs toy_roofline.csv --format json | jq -e '.[-1] | .ai == 0.25 and .gflops == 2'
	# The bursts that pass --min-gflops have no memory samples.
	assert_equal "$(get_columns 'dur_ns flops ai gflops' --by all --min-gflops 1)" "200 400 NA 2"
	sed -i 's/:41999999:[0-9]//; s/:[123]:0$//; /:\(0\|900\)$/d' t.prv
	assert_equal "$(get_columns ai)" "NA; NA; NA; NA"
}

@test "with one rotating set per precision and an unrelated set, bursts are summed directly, with a warning" {
	write_trace 500 1 PAPI_{DP_OPS,SP_OPS,LST_INS} <<-END
		1 0 41999999:1 1:0 3:0
		1 100 1:200 3:100 41999999:2 2:0
		1 400 2:900 3:300 41999999:3
		1 450 41999999:1 1:0 3:0
		1 500 1:0 3:1
	END
	assert_equal "$(get_columns 'dur_ns flops bytes' --by all)" "400 1100 3200"
	grep -q 'only the precision of its set' messages
}

@test "a burst in a set without roofline counters is not available, also at the end of the trace" {
	write_trace 100 2 PAPI_{DP_OPS,LST_INS,L1_DCM} <<-END
		1 0 41999999:1 1:0 2:0
		2 0 41999999:2 3:0
		1 100 1:200 2:25
		2 100 3:7
	END
	assert_equal "$(get_columns 'thread flops ai')" "1.1.1 200 1; 1.1.2 NA NA"
	grep -q 'counter sets rotate' messages
}

@test "sets that split the FLOP counters of one precision cause a warning, and sums add their rates" {
	write_trace 400 1 FP_ARITH:{SCALAR,256B_PACKED}_DOUBLE PAPI_LST_INS <<-END
		1 0 41999999:1 1:0 3:0
		1 100 1:100 3:100 41999999:2 2:0
		1 400 2:300 3:300
	END
	assert_equal "$(get_columns 'flops bytes' --by all)" "2000 8000"
	grep -q 'only the FLOPs that its set counts' messages
}

@test "input that exceeds a limit is an error" {
	write_trace $((1 << 61)) 5 PAPI_{FP_OPS,LST_INS} <<<"1 $((1 << 61)) 1:1 2:1"
	assert_fails 1 'total time of all threads exceeds 2^63 ns' carm-points --by all t.prv
	write_default_trace
	truncate -s 5G w.csv
	assert_fails 1 'w.csv: is larger than 4 GiB' carm-points --window w.csv t.prv
	printf '1.1.1\t0.00\t4.00\t1.50\n' >w.csv
	seq 1000 | sed 's/.*/&-&.9 "step &" 0,0,0/' >w.legend.csv
	assert_equal "$(get_columns win_label --window w.csv --to 0ns --thread 1.1.1)" 'step 1'
	echo '0-0.5 "one more" 0,0,0' >>w.legend.csv
	assert_fails 1 'w.legend.csv:1001: the legend has more than 1000 ranges' carm-points --window w.csv t.prv
	sed -i 3s/,200,/,1e-320,/ toy_roofline.csv
	assert_fails 1 'toy_roofline.csv:3: the L1 bandwidth cannot be' carm-points --roofs toy_roofline.csv t.prv
}

@test "with one set, a counter that a record omits counts 0, and a negative sample invalidates its burst" {
	write_trace 30 1 PAPI_{FP_OPS,LST_INS} <<-END
		1 0 41999999:1 1:0 2:0
		1 10 2:5
		1 20 1:-3 2:5
		1 30 1:8 2:1
	END
	assert_equal "$(get_columns 'flops mem_inst')" "0 5; NA NA; 8 1"
	assert_equal "$(get_columns 'flops dur_ns' --by all)" "8 10"
}

# In 10 ns, 16 instructions per cycle at 10 GHz are 1600 instructions, of at most 32 FLOPs each: 51200.
@test "a burst with a count that no CPU can produce is not available, and is excluded from the sums" {
	write_trace 30 1 PAPI_{FP_OPS,LST_INS} <<-END
		1 0 1:0 2:0
		1 10 1:51200 2:1600
		1 20 1:51201 2:5
		1 30 1:8 2:1601
	END
	assert_equal "$(get_columns 'flops mem_inst')" "51200 1600; NA NA; NA NA"
	assert_equal "$(get_columns 'flops dur_ns' --by all)" "51200 10"
	run -0 --separate-stderr carm-points t.prv
	[[ $stderr == *'2 bursts have counts that no CPU can produce'* ]]
}

@test "filter bounds are inclusive, and filters do not modify bursts" {
	write_default_trace
	assert_equal "$(get_columns flops --thread 1.1.2 --min-dur 1)" "8000; 0"
	assert_equal "$(get_columns flops --thread '1.*.1' --min-ai 0.125)" "4000; 1000"
	assert_equal "$(get_columns flops --min-gflops 3.2)" "4000; 8000"
	assert_equal "$(get_columns flops --only-isa avx2 --only-precision dp)" 4000
	assert_equal "$(get_columns flops --only-isa scalar,AVX2 --from 500ns --to 2us)" "1000; 8000"
	printf 'Microseconds\r\n0.5\r\n1.00\r\n' >w.paraver_sync.csv
	assert_equal "$(get_columns start_ns --sync w.paraver_sync.csv)" "1000; 500"
	assert_fails 1 "has no thread '1.3.1'" carm-points --thread 1.3.1 t.prv
	assert_fails 2 "not 'neon'" carm-points --only-isa neon t.prv
	assert_fails 2 'needs --window' carm-points --mask t.prv
}

@test "sums exclude bursts without FLOPs, which do not interrupt --accumulate" {
	write_default_trace
	assert_equal "$(get_columns 'thread dur_ns bursts flops bytes win_label' --window-event Kernel --accumulate)" \
		"1.1.1 3000 2 5000 11200 solve; 1.1.2 2500 1 8000 16000 '=pack \"<a>\""
	assert_equal "$(get_columns 'thread win_value flops' --window-event 1000 --by value)" "all 1 5000; all 2 8000"
	assert_equal "$(get_columns 'thread flops' --by thread)" "1.1.1 5000; 1.1.2 8000"
	assert_equal "$(get_columns 'dur_ns flops bytes' --by all)" "5500 13000 27200"
	assert_fails 1 'has no event of type 7' carm-points --window-event 7 t.prv
}

@test "a window gives the value at the middle of a burst, however a spreadsheet saved it" {
	write_default_trace
	printf '#1:CSV:RUNAPP:/a/t.prv:Microseconds:window_in_code_mode:0:2\n1.1.1\t0.01\t1.49\t-1.50\n1.1.1\t1.50\t2.50\t0.00\n' >w.csv
	printf '1.1.2\t0.50\t2.50\t2.00\n' >>w.csv
	printf -- '-2.00--1.00 "low, cold" 0,0,255\n2.000000 "two" 255,0,0\n' >w.legend.csv
	expected='-1.5 low, cold; 0 NA; 0 NA; NA NA; 2 two; NA NA'
	assert_equal "$(get_columns 'win_value win_label' --window w.csv)" "$expected"
	assert_equal "$(get_columns flops --window w.csv --mask)" "4000; 8000"
	{ printf '\xef\xbb\xbfMy window;;;\r\n;;;\r\n' && sed -E 's/\t([-0-9]+)\./;\1,/g; s/$/;\r/' w.csv; } >saved.csv
	sed 's/"/""/g; s/.*/"&";\r/' w.legend.csv >saved.legend.csv
	assert_equal "$(get_columns 'win_value win_label' --window saved.csv)" "$expected"
	sed '/\t/s/.*/"&"/' w.csv >saved.csv # each row in one cell
	assert_equal "$(get_columns 'win_value win_label' --window saved.csv)" "$expected"
	printf '#1:CSV:RUNAPP:t.prv:Minutes:window_in_code_mode:0:2\n1.1.2\t0.00\t0.01\t2.00\n' >minutes.csv
	assert_equal "$(get_columns flops --window minutes.csv --mask)" "0; 8000; 0"
	printf '1.1.2,500,2500,2\n' >bare.csv
	assert_equal "$(get_columns flops --window bare.csv --window-unit ns --mask)" 8000
	assert_fails 1 'is --window-unit right' carm-points --window bare.csv t.prv
	printf '1.1.1,0,1,1\n1.9.1,0,1,1\n' >bare.csv
	assert_fails 1 "bare.csv:2: the trace has no thread '1.9.1'" carm-points --window bare.csv t.prv
}

@test "record order, compression, --threads and pipes do not change the output; a truncated trace is an error" {
	cp "$example/synthetic.pcf" t.pcf
	gzip -dc "$example/synthetic.prv.gz" >t.prv
	carm-points --format tsv --window-event Kernel t.prv >expected
	carm-points --format tsv --window-event Kernel --threads 3 --pcf t.pcf <"$example/synthetic.prv.gz" | cmp - expected
	{ head -n 1 t.prv && tail -n +2 t.prv | tac; } >reversed.prv
	carm-points --format tsv --window-event Kernel --pcf t.pcf reversed.prv | cmp - expected
	assert_fails 1 'out of order' carm-points --pcf t.pcf <(cat reversed.prv)
	head -n 300 t.prv >truncated.prv
	assert_fails 1 'cut short' carm-points --pcf t.pcf truncated.prv -o points
	[[ ! -e points ]]
}

@test "no input is overwritten" {
	write_default_trace
	printf '1.1.1,0,1,1\n' >w.csv
	for input in t.prv t.pcf w.csv toy_roofline.csv; do
		assert_fails 1 'is an input' carm-points --window w.csv --roofs toy_roofline.csv -o "$input" t.prv
	done
}
