#!/usr/bin/env bats
# Expected values are computed from write_default_trace and the roofs in carm.bash.
# shellcheck disable=SC2016,SC2154 # jq has its own variables; `run` sets $stderr

load carm

plot_roofline() {
	carm-plot --roofs toy_roofline.csv --roof-precision dp "$@"
}

require_gnuplot() {
	command -v gnuplot >/dev/null || skip 'no gnuplot'
}

@test "the table has each region's time, rate, intensity, roof and gain, with or without gnuplot" {
	write_default_trace
	carm-points --window-event Kernel t.prv | GNUPLOT=absent plot_roofline --format json 2>messages | jq -e '
		map([.region, .dur_ns, .roof, (.gflops, .ai, .gain | . * 1000 | round)]) == [
			["solve", 3000, "DRAM", 1667, 446, 2679], ["=pack \"<a>\"", 2500, "DRAM", 3200, 500, 1563],
			["all", 5500, "DRAM", 2364, 478, 2022]]'
	grep -q 'absent was not found' messages
	[[ -s roofline.gp && ! -e roofline.svg ]]
	run -0 plot_roofline < <(carm-points t.prv)
	[[ $output == *'roof: toy, avx2 dp'*Mixed*' 2.50x  Memory Bound'* ]]
}

@test "each choice of --color gives the dots the expected colours" {
	write_default_trace
	carm-points --window-event Kernel t.prv -o p.json
	while read -r colouring expected; do
		GNUPLOT=absent plot_roofline --color "$colouring" p.json
		assert_equal "$(grep -v '^#' roofline.dat | cut -f 3 | xargs)" "$expected"
	done <<-END
		window 0x0072b2 0x0072b2 0xd55e00
		age 0x87cefa 0x4467c2 0x76b4ec
		precision 0x00ff00 0x00ff00 0x0000ff
		ldst 0x4000bf 0x800080 0x0000ff
		isa 0x00ff00 0x000000 0x00ff00
	END
	plot_roofline --color thread p.json
	assert_equal "$(grep -v '^#' roofline.dat | cut -f 3 | uniq -c | awk '{ print $1 }' | xargs)" '2 1'
	assert_fails 1 'has no window to colour by' plot_roofline --color window < <(carm-points t.prv)
}

@test "the SVG has both roofs and a title on each dot, and escapes the user's text" {
	require_gnuplot
	write_default_trace
	carm-points --window-event Kernel t.prv | plot_roofline -o out/p.svg --compare threads=56 --title '`touch x` <b>'
	[[ ! -e out/x && $(grep -c '<circle cx.*<title>1\.1\.' out/p.svg) == 3 ]]
	grep -qF '`touch x` &lt;b' out/p.svg
	grep -qF '=pack &#34;&#60;a&#62;&#34; (2)' out/p.svg
	(($(grep -o dasharray out/p.svg | wc -l) == 4))
	grep -qF 'L3 20, DRAM 10 GB/s' out/p.svg
	grep -qF 'L3 10, DRAM 2.009 GB/s' out/p.svg
	assert_fails 1 'no roof matches' plot_roofline --compare isa=sse < <(carm-points t.prv)
	assert_fails 2 'takes a list' plot_roofline --compare width=2 </dev/null
	assert_fails 2 'extension of the plot must be .svg' plot_roofline -o x.jpg </dev/null
}

@test "the second roof is selected like the first, unless it is from another file" {
	write_default_trace
	carm-points t.prv -o p.json
	export GNUPLOT=absent
	[[ $(plot_roofline --compare threads=2 p.json) == *'second roof: toy, avx2 dp, 2 threads'* ]]
	[[ $(plot_roofline --compare-roofs toy_roofline.csv p.json) == *'second roof: toy, avx2 sp, 2 threads'* ]]
}

@test "many points are drawn as a density map, and with no points the roofs are still drawn" {
	require_gnuplot
	prv-synth --kind roofline --ranks 2 --size 1M t.prv
	carm-points t.prv | plot_roofline --x-range 0.01:4 --y-range 0.5:32
	grep -q '<image' roofline.svg
	(($(wc -c <roofline.svg) < 100000))
	carm-points t.prv --min-ai 1000 | plot_roofline 2>messages
	grep -q 'only the roofs are drawn' messages
	grep -q 'DRAM 10 GB/s' roofline.svg
}

@test "the example trace equals its generator's output, and its GFLOP/s are within 5% of the parameters" {
	"$example/generate.sh" | cmp - <(gzip -dc "$example/synthetic.prv.gz")
	carm-points --window-event Kernel --by value "$example/synthetic.prv.gz" |
		jq -es '[.[1:][].gflops] as $found | [0.55, 3.2, 30, 0.12] | to_entries | all($found[.key] / .value - 1 | fabs < 0.05)'
}
