#!/usr/bin/env bats
# Which files a command replaces, and how commands share standard output. The rules are those of prvtools(7), and the
# inputs are the shipped examples.
# shellcheck disable=SC2016,SC2154 # jq has its own variables; `run` sets $stderr
load ../strict

examples=$BATS_TEST_DIRNAME/../../pipelines/examples

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	prv-rawdata "$examples"/halo/halo_[24].prv.gz >runs.json
	carm-points "$examples/roofline/synthetic.prv.gz" >points.json
}

setup_test() {
	cd "$BATS_TEST_TMPDIR" || return
	cp -R "$examples"/{halo,hpctoolkit,openmp,reports,roofline} "$BATS_FILE_TMPDIR"/*.json .
	chmod -R u+w .
	export CARM_ROOFS=roofline/synthetic_roofline.csv
}

require_gnuplot() {
	command -v "${GNUPLOT:-gnuplot}" >/dev/null || skip "gnuplot is missing"
}

list_checksums() {
	find "$1" -type f -exec cksum {} + | sort
}

# Each command line ends with the option that takes an output file.
FILE_COMMANDS=(
	'prv-scan halo/halo_2.prv.gz -o'
	'prv-scan halo/halo_2.prv.gz -f table -o'
	'prv-rawdata halo/halo_2.prv.gz -o'
	'hpct-rawdata hpctoolkit/db-2 -o'
	'omp-rawdata openmp/threads-2.txt -o'
	'report-rawdata reports/ranks-2.mpiP -o'
	'report-rawdata reports/ranks-2.mpiP reports/nsys.txt -f table -o'
	'report-rawdata --list -o'
	'carm-points roofline/synthetic.prv.gz -o'
	'rawdata-merge runs.json -o'
	'pop-metrics runs.json -o'
	'pop-metrics runs.json -f csv -o'
	'pop-metrics runs.json -f json -o'
	'pop-metrics runs.json -f markdown -o'
	'rawdata-check runs.json --history history.log -f junit -o'
	'hpct-tree hpctoolkit/db-2 -o'
	'carm-plot points.json --summary'
)

# assert_refused FILE COMMAND...: the command fails, names the file and leaves it unchanged.
assert_refused() {
	cp "$1" expected
	run -1 --separate-stderr "${@:2}"
	[[ $stderr == *"$1: "@(is an input file|was not written by prvtools)* ]]
	cmp expected "$1"
}

# assert_directory_unchanged FILE COMMAND...: with a file of the user's as out/FILE, the command changes nothing in out.
assert_directory_unchanged() {
	local checksums
	mkdir -p out
	echo 'written by the user' >"out/$1"
	checksums=$(list_checksums out)
	assert_refused "out/$1" "${@:2}"
	[[ $(list_checksums out) == "$checksums" ]]
	rm "out/$1"
}

@test "the output option of every command refuses a profiler report" {
	local command
	for command in "${FILE_COMMANDS[@]}"; do
		# shellcheck disable=SC2086 # a row is several words
		assert_refused reports/ranks-4.mpiP $command reports/ranks-4.mpiP
	done
}

@test "-o refuses each format of measurement, whatever its name" {
	local file
	gzip -dc halo/halo_4.prv.gz >trace
	gzip <reports/nsys.txt >compressed
	iconv -t UTF-16 reports/nsys.txt >utf-16
	for file in trace compressed utf-16 halo/halo_4.* hpctoolkit/db-4/* openmp/threads-4.txt reports/nsys.txt \
		"$CARM_ROOFS"; do
		cp "$file" measurement
		assert_refused measurement pop-metrics -o measurement runs.json
	done
}

@test "-o refuses a report that only the given rules recognise" {
	cp reports/myapp.out first.out
	assert_refused first.out report-rawdata --rules reports/timers.yaml -o first.out reports/myapp.out
}

@test "-o refuses a study, rule or references file, whatever its name" {
	local file name
	echo '- {kind: app, figures: {time: {rows: x}}}' >kinds
	for file in roofline/study.yaml reports/*.yaml kinds; do
		for name in settings.yaml settings; do
			cp "$file" "$name"
			assert_refused "$name" prv-rawdata halo/halo_2.prv.gz -o "$name"
		done
	done
	echo 'inputs: [unclosed' >invalid.yml
	assert_refused invalid.yml pop-metrics runs.json -o invalid.yml
}

@test "rawdata-check replaces a references file only with --suggest, and no other YAML file" {
	rawdata-check --history log runs.json
	assert_refused reports/references.yaml rawdata-check --history log runs.json -o reports/references.yaml
	for _ in handwritten suggested; do
		rawdata-check --history log --suggest -o reports/references.yaml
	done
	rawdata-check --history log --suggest | cmp - reports/references.yaml
	assert_refused reports/nightly.yaml rawdata-check --history log --suggest -o reports/nightly.yaml
	assert_refused reports/timers.yaml rawdata-check --history log --suggest -o reports/timers.yaml
}

@test "-o run*.json does not overwrite the first run" {
	prv-rawdata -o run2.json halo/halo_2.prv.gz
	prv-rawdata -o run4.json halo/halo_4.prv.gz
	assert_refused run2.json rawdata-merge -o run*.json
	assert_refused run2.json pop-metrics -o run*.json
}

@test "-o replaces the command's earlier output, and a text file that is no measurement" {
	local command
	for command in "${FILE_COMMANDS[@]}"; do
		echo earlier >result
		$command result
		run -1 grep -x earlier result
		$command result
	done
}

@test "/dev/stdout may be appended to a file that holds a report" {
	prv-scan -o /dev/stdout halo/halo_2.prv.gz >>reports/nsys.txt
	tail -n 1 reports/nsys.txt | jq -e '.trace_tasks == 2'
}

@test "a name that a command chooses does not replace a file of the user's" {
	local file
	for file in report.html speedup.{gp,dat,svg} time_2.dat; do
		assert_directory_unchanged "$file" pop-report -o out runs.json
	done
	for file in roofline.{gp,dat,svg}; do
		assert_directory_unchanged "$file" carm-plot --output-dir out points.json
	done
	assert_directory_unchanged roofline.pdf carm-plot --output-dir out --image pdf points.json
	assert_directory_unchanged data.dat carm-plot -o out/data.svg points.json
	for file in carm_ai.csv carm_roofs.legend.csv; do
		assert_directory_unchanged "$file" carm-labels -o out points.json
	done
	for file in derivedStats_threads-4.csv threads-4_timers.svg; do
		assert_directory_unchanged "$file" omp-summary -o out openmp/threads-[24].txt
	done
	for file in modelfactors.csv traces_metadata.txt; do
		assert_directory_unchanged "$file" pop-metrics --output-dir out runs.json
	done
	pop-report -o series runs.json
	assert_directory_unchanged index.html pop-report --index -o out series
}

@test "a file of the user's is recognised among the files of an earlier report, which stay" {
	local file
	pop-report -o out runs.json
	prv-rawdata -o other.json halo/halo_[48].prv.gz
	for file in report.html speedup.{dat,svg}; do
		assert_directory_unchanged "$file" pop-report -o out other.json
	done
}

@test "a command replaces all of its own files, in every image format" {
	local image
	require_gnuplot
	for image in png pdf pdf png; do
		pop-report --image "$image" -o out runs.json
		pop-report --image "$image" --index -o out out
		pop-metrics --output-dir out runs.json
		carm-plot --image "$image" --output-dir out points.json
		carm-labels -o out points.json
		omp-summary --image "$image" -o out openmp/threads-[24].txt
	done
}

@test "a plot that was restyled and drawn again, or that lost its script, is replaced" {
	require_gnuplot
	carm-plot --output-dir out points.json
	cp out/roofline.svg expected
	sed -i 's/^ink = .*/ink = "red"/' out/roofline.gp
	(cd out && "${GNUPLOT:-gnuplot}" roofline.gp)
	carm-plot --output-dir out points.json
	cmp expected out/roofline.svg
	rm out/roofline.{gp,dat}
	carm-plot --output-dir out points.json
}

@test "a new report does not remove the user's image that has the name of a plot" {
	pop-report -o out runs.json
	echo 'written by the user' >out/speedup.png
	prv-rawdata halo/halo_8.prv.gz | pop-report -o out
	[[ $(<out/speedup.png) == 'written by the user' && ! -e out/speedup.gp ]]
}

@test "an image that the user drew with gnuplot is replaced only if -o names it" {
	require_gnuplot
	mkdir out
	"${GNUPLOT:-gnuplot}" -e 'set terminal pngcairo; set output "out/roofline.png"; plot x'
	assert_refused out/roofline.png carm-plot --output-dir out points.json
	assert_refused out/roofline.png carm-plot --output-dir out --image png points.json
	carm-plot -o out/roofline.png points.json
	run -1 cmp expected out/roofline.png
}

@test "--output-dir of a reader adds a number to the name instead of replacing a file of the user's" {
	mkdir out
	echo 'written by the user' >out/halo_2.rawdata.json
	prv-rawdata halo/halo_2.prv.gz | jq '.label = "edited"' >out/halo_2-2.rawdata.json
	list_checksums out >expected
	prv-rawdata --output-dir out halo/halo_2.prv.gz halo/halo_2.prv.gz >/dev/null
	jq -e '.trace_tasks == 2' out/halo_2-3.rawdata.json
	rm out/halo_2-3.rawdata.json
	list_checksums out | cmp - expected
}

@test "--output-dir keeps each recording of a path, and replaces only the same recording or a failure" {
	local rank_count
	for rank_count in 2 4 2; do
		cp "halo/halo_$rank_count.prv.gz" app.prv.gz
		prv-rawdata --output-dir out app.prv.gz >/dev/null 2>>messages
	done
	grep -q 'an earlier run at this path is kept, so this run is in out/app-2.rawdata.json' messages
	prv-rawdata --focus mpi --output-dir out app.prv.gz >/dev/null
	echo invalid >app.prv.gz
	run -1 prv-rawdata --output-dir out app.prv.gz
	jq -e .error out/app-3.rawdata.json
	cp halo/halo_8.prv.gz app.prv.gz
	prv-rawdata --output-dir out app.prv.gz >/dev/null
	jq -se 'map(.trace_tasks) == [2, 4, 8] and .[0].scope == "mpi"' out/app{,-2,-3}.rawdata.json
	[[ ! -e out/app-4.rawdata.json ]]
}

@test "parallel readers of inputs with one name get a file each in --output-dir" {
	local index
	for index in {1..24}; do
		mkdir "run$index"
		cp openmp/threads-2.txt "run$index"
	done
	printf '%s\n' run*/threads-2.txt | xargs -P 8 -n 1 omp-rawdata --output-dir out >/dev/null
	jq -se 'map(.path) | unique | length == 24' out/*
}

# run_in_parallel COMMAND...: six processes of the command on one standard output.
run_in_parallel() {
	seq 6 | xargs -P 6 -I % "$@"
}

@test "documents larger than the pipe buffer do not interleave, in a pipe, a named pipe or a file" {
	local command=(prv-rawdata --slices 20000 halo/halo_2.prv.gz)
	"${command[@]}" >document
	(($(wc -c <document) > 2 * 65536))
	cat document{,,,,,} >expected
	run_in_parallel "${command[@]}" | { sleep 0.5 && cat; } | cmp - expected
	run_in_parallel "${command[@]}" -o /dev/fd/1 | { sleep 0.5 && cat; } | cmp - expected
	run_in_parallel "${command[@]}" >shared
	cmp shared expected
	mkfifo fifo
	# shellcheck disable=SC2094 # the redirection keeps the pipe open until the last writer ends
	run_in_parallel "${command[@]}" -o fifo >fifo &
	{ sleep 0.5 && cat; } <fifo | cmp - expected
	wait $!
}

@test "parallel stages of a pipeline neither interleave nor deadlock" {
	prv-rawdata --slices 20000 halo/halo_2.prv.gz | rawdata-merge >document
	run_in_parallel timeout 60 bash -o pipefail -c \
		'prv-scan halo/halo_2.prv.gz | prv-rawdata --slices 20000 | rawdata-merge' |
		{ sleep 0.5 && cat; } | cmp - <(cat document{,,,,,})
}
