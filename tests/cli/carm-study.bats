#!/usr/bin/env bats
# The roofline in a study.
# shellcheck disable=SC2154 # `run` sets $stderr

load carm

@test "roofs: adds the timelines, the plot and a section, and new roofs do not read the trace again" {
	cp "$example"/{synthetic*,study.yaml} .
	pop-plan -o out/ study.yaml
	make -s -C out
	[[ -s out/roofline/synthetic/carm_rel_dram.csv && -s out/roofline/synthetic/roofline.gp ]]
	grep -q '<section id="roofline">' out/report.html
	grep -q '>stencil<' out/report.html
	make -q -C out
	sed -i 's/,96,1,32,/,96,1,16,/' synthetic_roofline.csv
	run -0 make -C out
	[[ $output == *carm_roofs.csv* && $output != *carm-points* ]]
	! command -v gnuplot >/dev/null || grep -q 'DRAM 4 GB/s' out/report.html
}

@test "a trace without the counters fails the study, which keeps its table" {
	prv-synth --kind messages --ranks 2 --size 4k run.prv
	assert_fails 1 'has no FLOP counter' modelfactors -o out --roofs toy_roofline.csv run.prv
	[[ $output == *'Parallel efficiency'* && -s out/report.html ]]
}

@test "the report names a trace whose roofline failed, beside the rooflines of the others" {
	prv-synth --kind messages --ranks 2 --size 4k run.prv
	run -1 modelfactors -q -o out --roofs "$example/synthetic_roofline.csv" run.prv "$example/synthetic.prv.gz"
	grep -q 'No roofline for run.prv: .*has no FLOP counter' out/report.html
	grep -q 'Gain on that roof' out/report.html
}

@test "a file that is edited, added or removed in a directory of roofs gives the result of a clean build" {
	mkdir roofs && cp "$example/synthetic_roofline.csv" roofs
	assert_equals_clean_build() {
		rm -rf clean
		for directory in incremental clean; do
			modelfactors -q --no-report --roofs roofs -o $directory "$example/synthetic.prv.gz"
		done
		cmp {incremental,clean}/roofline/synthetic/carm_rel_dram.csv
		cksum <clean/roofline/synthetic/carm_rel_dram.csv >>checksums
	}
	assert_equals_clean_build
	sed 's/,96,1,32,/,96,1,16,/' "$example/synthetic_roofline.csv" >roofs/synthetic_roofline.csv
	assert_equals_clean_build
	mkdir roofs/new
	sed 's/,96,1,32,/,96,1,8,/' "$example/synthetic_roofline.csv" >roofs/new/synthetic_roofline.csv
	rm roofs/synthetic_roofline.csv
	assert_equals_clean_build
	[[ $(sort -u checksums | wc -l) == 3 ]]
}
