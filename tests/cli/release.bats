#!/usr/bin/env bats
# What prvtools 0.1.0 wrote still opens with all its values. The expected values are those in the files of that release;
# see data/release-0.1.0/README.md.
# shellcheck disable=SC2016,SC2154 # jq has its own variables; `run` sets $stderr
load ../strict

release=$BATS_TEST_DIRNAME/data/release-0.1.0
examples=$BATS_TEST_DIRNAME/../../pipelines/examples

setup_test() {
	cd -P "$BATS_TEST_TMPDIR" || return
	cp -R "$examples"/{halo,openmp,roofline} .
	chmod -R u+w .
}

# assert_contains EXPECTED_FILE [JQ]: each value in the file is at the same path in the JSON on standard input.
assert_contains() {
	jq -e --slurpfile expected "$1" "${2:-.}"' as $actual | $expected[0] | '"${2:-.}"' | . as $values |
		[paths(type != "object" and type != "array")] | length > 0 and
		all(. as $path | ($values | getpath($path)) == ($actual | getpath($path)))'
}

# The CRC-64/XZ of standard input, which the first line of a study's Makefile has.
compute_checksum() {
	od -An -v -tu1 | bash -c '
		crc=-1
		for byte in $(cat); do
			((crc ^= byte))
			for _ in {1..8}; do
				((crc = (crc >> 1 & 0x7fffffffffffffff) ^ (-(crc & 1) & 0xc96c5795d7870f42)))
			done
		done
		printf %016x $((~crc))'
}

# Extracts the studies as if they had been planned in this directory, by commands that have since been upgraded.
extract_studies() {
	local makefile
	tar -xzf "$release/studies.tar.gz"
	ln -s "$(dirname "$(command -v pop-plan)")" bin
	find study results -path '*/.pop-plan/records/*.json' -exec sed -i "s|/srv/example|$PWD|g" {} +
	for makefile in study/Makefile results/modelfactors-work/Makefile; do
		[[ $(sed -n '1s/.*: //p' "$makefile") == "$(sed 1d "$makefile" | compute_checksum)" ]]
		sed "1d; s|/srv/example|$PWD|g" "$makefile" >body
		sed -i "2,\$d; s/: .*/: $(compute_checksum <body)/" "$makefile"
		cat body >>"$makefile"
	done
	mkdir original
	cp -Rp study results original
}

# assert_same_runs DIRECTORY: its merged rawdata has the raw data and the labels that it had.
assert_same_runs() {
	assert_contains "original/$1/merged.rawdata.json" '(.runs | map({trace, "label", scope, raw_data}))' \
		<"$1/merged.rawdata.json"
}

@test "the rawdata of each source keeps every value through rawdata-merge" {
	local file
	for file in "$release"/rawdata/*.json "$release/merged.json"; do
		rawdata-merge "$file" | jq -e --slurpfile expected "$file" '.runs == ($expected[0] | .runs // [.])'
	done
}

@test "the rawdata of all sources makes one table, one report and one history" {
	pop-metrics -f json "$release"/rawdata/{paraver,hpctoolkit,omp-stats,mpip,basicanalysis}.json |
		jq -e '.runs | length == 5 and all(.metrics.parallel_eff > 0)'
	pop-report -o report "$release"/rawdata/*.json
	grep -qF 'kernel_pct[solve_x]' report/report.html
	rawdata-check --history history.jsonl "$release"/rawdata/*.json
	[[ $(wc -l <history.jsonl) == 7 ]]
}

@test "a merged study gives the metrics that the release gave" {
	pop-metrics -f json "$release/merged.json" |
		assert_contains "$release/merged-metrics.json" '(.runs | map({trace, metrics}))'
}

@test "the output of prv-scan is measured to the same raw data" {
	sed "s|/srv/example|$PWD|g" "$release/scan.json" | prv-rawdata | assert_contains "$release/rawdata/paraver.json" .raw_data
}

@test "a trace that is read again replaces its run in a merged study" {
	prv-rawdata halo/halo_4.prv.gz | jq '.path = "/srv/example/halo/halo_4.prv.gz" | .label = "again"' |
		rawdata-merge "$release/merged.json" - | jq -e '[.runs[]."label"] == [null, "again", null]'
}

@test "a history keeps its lines, knows its runs and gives the same references" {
	cat "$release/history.jsonl" >history.jsonl
	rawdata-check --suggest --history history.jsonl | grep -v '^#' | diff - <(grep -v '^#' "$release/suggested.yaml")
	rawdata-check --history history.jsonl "$release/rawdata/mpip.json"
	cmp history.jsonl "$release/history.jsonl"
	rawdata-check --history history.jsonl "$release/rawdata/nsys.json"
	sed '$d' history.jsonl | cmp - "$release/history.jsonl"
}

@test "make works in a study directory, and treats its results as its own" {
	extract_studies
	make -C study
	assert_same_runs study
	cmp {original/,}study/modelfactors.csv
	[[ -s study/report.html && ! $(find study -name '*~') ]]
	run -0 make -s -C study status
	[[ $(grep -c '^done .*halo_[24]' <<<"$output") == 2 ]]
	make -C study clean
	[[ ! $(find study -type f ! -name Makefile) ]]
}

@test "modelfactors works in its earlier output directory" {
	extract_studies
	modelfactors --no-report -o results halo/halo_[24].prv.gz
	assert_same_runs results/modelfactors-work
	cmp {original/,}results/modelfactors.csv
	[[ ! $(find results -name '*~') ]]
	make -C results/modelfactors-work
}

@test "a study directory keeps its finished results when the traces are gone" {
	extract_studies
	rm -r halo
	run -2 make -C study
	[[ $output == *halo* ]]
	diff -r {original/,}study/rawdata
	assert_same_runs study
	cmp {original/,}study/modelfactors.csv
	[[ -s study/modelfactors.txt && -s study/report.html ]]
}

@test "a command replaces the files that the release wrote in its output directory" {
	local image
	extract_studies
	pop-report -o study "$release/merged.json"
	grep -q halo_8 study/report.html
	pop-metrics --output-dir study "$release/merged.json"
	grep -q halo_8 study/traces_metadata.txt

	tar -xzf "$release/outputs.tar.gz"
	sed -i "s|/srv/example|$PWD|g" out/*.json
	find out -type f -exec touch -d 2000-01-01 {} +
	export CARM_ROOFS=roofline/synthetic_roofline.csv
	carm-points roofline/synthetic.prv.gz >points.json
	for image in svg pdf; do
		carm-plot --image "$image" --output-dir out points.json
	done
	carm-labels -o out points.json
	omp-summary -o out openmp/threads-2.txt
	omp-rawdata --output-dir out openmp/threads-2.txt
	[[ ! $(find out -type f ! -newermt 2000-01-02) ]]
}
