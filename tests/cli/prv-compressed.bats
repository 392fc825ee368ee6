#!/usr/bin/env bats
# Compressed traces. The compressors are the formats' own programs, and the expected values are arithmetic on the
# synthetic trace, or the totals that prv-synth wrote.
# shellcheck disable=SC2016,SC2154 # jq has its own variables; `run` sets $stderr

load prv

FORMATS=(gzip:gz zstd:zst xz:xz bzip2:bz2) # program and suffix
EXAMPLES=$BATS_TEST_DIRNAME/../../pipelines/examples

# write_large_trace: writes 6 MB to large.prv, and the generator's totals to large.json.
write_large_trace() {
	prv-synth --kind counters --ranks 4 --size 6000000 large.prv >large.json
}

assert_large_totals() {
	assert_json '(.raw_data.useful_tot * 1000 | round) == $totals[0].useful_tot_ns and
		.raw_data.useful_ins == $totals[0].useful_ins' --slurpfile totals large.json
}

# pzstd, which conda-forge lacks, begins with a skippable frame of 4 bytes (RFC 8878, 3.1.2).
compress_like_pzstd() {
	printf '\x50\x2a\x4d\x18\x04\0\0\0size'
	zstd -1
}

# overwrite_bytes FILE OFFSET TEXT
overwrite_bytes() {
	printf %b "$3" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

@test "every format is read from a file of any name and from a pipe" {
	print_pair_trace >a.prv
	for format in "${FORMATS[@]}"; do
		"${format%:*}" <a.prv >unnamed
		prv-rawdata unnamed | assert_json "has_quantities($PAIR_QUANTITIES) and has_no_warnings"
		pipe_file unnamed prv-rawdata | assert_json "has_quantities($PAIR_QUANTITIES)"
		prv-scan unnamed | prv-rawdata | assert_json "has_quantities($PAIR_QUANTITIES)"
	done
}

@test "a trace and its companions may each have any format, and the companions are no runs" {
	for trace in "${FORMATS[@]}"; do
		for row in "${FORMATS[@]}"; do
			rm -f a.*
			print_pair_trace | "${trace%:*}" >"a.prv.${trace#*:}"
			print_row_file 'THREAD 1.1.1' 'THREAD 1.2.1' | "${row%:*}" >"a.row.${row#*:}"
			prv-rawdata a.* >output
			[[ $(wc -l <output) == 1 ]]
			assert_json "has_quantities($PAIR_QUANTITIES)"' and (tostring | contains("node-a"))' <output
		done
	done
}

@test "concatenated frames that end in the middle of lines give the same output for every thread count" {
	write_large_trace
	for format in "${FORMATS[@]}"; do
		split -b 200001 --filter="${format%:*} -1" large.prv >frames
		prv-rawdata --threads 1 frames >expected
		assert_large_totals <expected
		prv-rawdata --threads 4 frames | cmp - expected
		pipe_file frames prv-rawdata --threads 2 | assert_large_totals
	done
}

@test "a frame may cross the end of a read of 256 KiB at any of its bytes" {
	print_pair_trace >a.prv
	tail -n 1 a.prv >last-line
	for format in "${FORMATS[@]}"; do
		head -n -1 a.prv | "${format%:*}" >first
		"${format%:*}" -c last-line >second # gzip stores the name in the header
		for size in $(seq "$(wc -c <second)"); do
			cp first "crossing-$size"
			truncate -s $(((256 << 10) - size)) "crossing-$size"
			cat second >>"crossing-$size"
		done
		prv-rawdata --threads 1 crossing-* | jq -s . |
			assert_json "length == $size and all(has_quantities($PAIR_QUANTITIES) and has_no_warnings)"
		rm crossing-*
	done
}

@test "the skippable frames of pzstd, the largest window of zstd and the blocks of xz are read" {
	write_large_trace
	for compressor in compress_like_pzstd 'zstd -1 --long=31' 'xz -0 -T2 --block-size=1MiB'; do
		$compressor <large.prv >compressed
		prv-rawdata --threads 3 compressed | assert_large_totals
	done
}

@test "a trace that needs a second pass is decompressed again" {
	print_pair_trace >sorted.prv
	{ head -n 1 sorted.prv && tail -n +2 sorted.prv | sort -s -t: -k4,4nr; } >a.prv
	for format in "${FORMATS[@]}"; do
		"${format%:*}" <a.prv >compressed
		prv-rawdata --hold-back 0ms compressed | assert_json "has_quantities($PAIR_QUANTITIES)"
	done
}

@test "truncated data is one error, in a trace and in a companion" {
	print_pair_trace >a.prv
	for format in "${FORMATS[@]}"; do
		"${format%:*}" <a.prv >complete
		for size in 6 40 -1; do
			head -c "$size" complete >truncated
			assert_error 1 "truncated: the ${format%:*} data stops at byte $(wc -c <truncated)," prv-rawdata truncated
		done
		assert_error 1 "truncated: the ${format%:*} data stops" prv-rawdata --row truncated a.prv
	done
}

@test "damaged data is reported as such, and not as the invalid records that it decodes to" {
	write_large_trace
	for format in "${FORMATS[@]}"; do
		"${format%:*}" -1 <large.prv >complete
		for offset in 2000 300000; do
			cp complete damaged
			overwrite_bytes damaged "$offset" DAMAGE
			for thread_count in 1 3; do
				assert_error 1 "damaged: the ${format%:*} data is damaged" \
					prv-rawdata --threads "$thread_count" damaged
			done
		done
	done
}

@test "an invalid record in intact compressed data is reported with its line" {
	print_pair_trace | sed '3s/.*/1:0:1:1:1:x/' | zstd >a.prv.zst
	assert_error 1 'a.prv.zst:3: ' prv-rawdata a.prv.zst
}

@test "a zstd frame that needs a dictionary or a window above 2 GiB is an error that names the cause" {
	# RFC 8878, 3.1.1.1: a descriptor with a dictionary identifier of one byte; a window descriptor of 2^32 bytes.
	printf '\x28\xb5\x2f\xfd\x01\x00\x07\x01\x00\x00' >dictionary.prv.zst
	assert_error 1 'needs a dictionary' prv-rawdata dictionary.prv.zst
	printf '\x28\xb5\x2f\xfd\x00\xb0\x01\x00\x00' >window.prv.zst
	assert_error 1 'window of more than 2 GiB' prv-rawdata window.prv.zst
}

@test "data after the last frame is ignored with a warning" {
	for format in "${FORMATS[@]}"; do
		{ print_pair_trace | "${format%:*}" && printf '\0\0\0\0end'; } | prv-rawdata |
			assert_json "has_quantities($PAIR_QUANTITIES) and has_warning(\"3 trailing bytes .* ${format%:*}\")"
	done
}

@test "-o replaces no file with the name of a compressed trace or companion" {
	print_pair_trace >a.prv
	for file in b.{prv,pcf,row}.{gz,zst,xz,bz2}; do
		echo text >"$file"
		run -1 prv-rawdata -o "$file" a.prv
		[[ $output == *'Paraver trace'* && $(<"$file") == text ]]
	done
}

@test "the roofline commands read every format, and name their output after the stem" {
	gzip -dc "$EXAMPLES/roofline/synthetic.prv.gz" >plain.prv
	cp "$EXAMPLES/roofline/synthetic.pcf" plain.pcf
	export CARM_ROOFS=$EXAMPLES/roofline/synthetic_roofline.csv
	carm-points plain.prv | tail -n +2 >expected
	for format in "${FORMATS[@]}"; do
		stem=${format%:*}
		"$stem" <plain.prv >"$stem.prv.${format#*:}"
		"$stem" <plain.pcf >"$stem.pcf.${format#*:}"
		carm-points "$stem".p* | tail -n +2 | cmp - expected
		Paraver_CARM.py "$stem.prv.${format#*:}"
		[[ -d $stem.carm ]]
	done
}

@test "a study takes every format as an input, depends on its companions, and follows a recompressed trace" {
	for format in "${FORMATS[@]}"; do
		print_pair_trace | "${format%:*}" >"run_${format%:*}.prv.${format#*:}"
	done
	print_row_file 'THREAD 1.1.1' 'THREAD 1.2.1' | xz >run_zstd.row.xz
	modelfactors -q --no-report --settle 0s -o study 'run_*'
	[[ $(echo study/modelfactors-work/rawdata/*) == "$(echo study/modelfactors-work/rawdata/run_{bzip2,gzip,xz,zstd}.rawdata.json)" ]]

	print_row_file 'THREAD 1.1.1' 'THREAD 1.2.1' | sed s/node-a/renamed/ | xz >run_zstd.row.xz
	xz -dc run_xz.prv.xz | zstd >run_xz.prv.zst
	rm run_xz.prv.xz
	modelfactors -q --no-report --settle 0s -o study 'run_*'
	grep -q renamed study/modelfactors-work/rawdata/run_zstd.rawdata.json
	assert_json "has_quantities($PAIR_QUANTITIES)"' and (.trace | endswith("run_xz.prv.zst"))' \
		<study/modelfactors-work/rawdata/run_xz.rawdata.json
}

@test "a command that reads no traces links none of the new libraries, and names the format of such a file" {
	for command in pop-metrics pop-plan modelfactors rawdata-merge report-rawdata carm-plot; do
		run -0 ldd "$(command -v "$command")"
		[[ $output == *libc.so* && ! $output =~ libzstd|liblzma|libbz2 ]]
	done
	print_pair_trace | zstd >a.prv.zst
	assert_error 1 'a.prv.zst: is compressed with zstd.*prv-rawdata' pop-metrics a.prv.zst
}
