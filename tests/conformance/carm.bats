#!/usr/bin/env bats
# The roofline against carm/data/*/spec, which an independent script wrote, and against a recorded trace.
# shellcheck disable=SC2016,SC2154 # jq has its own variables; carm.bash sets $example

load ../cli/carm

data=${SHARED:-$BATS_TEST_DIRNAME/../../../shared}/carm/data
mn5=$data/roofs/MN5_roofline.csv

# assert_cells_match ACTUAL EXPECTED: the cells are equal within 1e-9, except for a header's timestamp and path.
assert_cells_match() {
	awk -F'\t' '
		{ sub(/^#.*:Nanoseconds:/, "") }
		NR == FNR { actual[FNR] = $0; count = FNR; next }
		split(actual[FNR], cell, "\t") != NF { bad = FNR }
		{ for (i = 1; i <= NF; i++) if (cell[i] != $i && !($i + 0 > 0 && (cell[i] / $i - 1) ^ 2 < 1e-18)) bad = FNR }
		END { if (bad || count != FNR) print FILENAME ": differs at line " bad; exit bad || count != FNR }' "$1" "$2"
}

# assert_conforms NAME END_NS THREADS ROOF_OPTION...
assert_conforms() {
	local name=$1 spec=$data/$1/spec trace=$data/$1/$1.prv window file actual
	for window in "--window=$data/$name/Region_$name.csv" --window-event=Region; do
		carm-points "$trace" "$window" --format tsv "${@:4}" >points.tsv
		assert_cells_match points.tsv "$spec/points.tsv"
		carm-points "$trace" "$window" --format tsv --mask --accumulate --min-{ai,gflops}=1e-7 --min-dur 1us >sums.tsv
		assert_cells_match sums.tsv "$spec/accumulated.tsv"
	done
	rm -rf out
	carm-points "$trace" | carm-labels -o out "${@:4}"
	for file in "$spec"/*.csv "$spec"/*/*.csv; do
		actual=${file##*/}
		assert_cells_match "out/${actual/colors/$(basename "${file%/*}")}" "$file"
	done
	assert_equal "$(find out -type f | wc -l)" "$(find "$spec" -name '*.csv' | wc -l)"
	assert_importable "$2" "$3" out/*
}

@test "the trace mix matches its specification with the default roof of each of the three roof files" {
	for roofs in "$mn5" "$data"/roofs/{MN5-2026_roofline.csv,benchmarks.jsonl}; do
		assert_conforms mix 3367230 4 --roofs "$roofs"
	done
}

@test "the trace partial matches its specification" {
	assert_conforms partial 1005000 12 --roofs "$mn5"
}

@test "the trace combined matches its specification with an explicitly selected roof" {
	assert_conforms combined 2216835 3 --roofs "$mn5" --roof-isa avx2 --roof-threads 56 --roof-ldst 2:1
}

@test "a roof file with CRLF, a blank line, no L3 and an fma row is read" {
	run -0 carm-labels --list --roofs "$data/roofs/toy_roofline.csv" --roof-ldst 1:0
	assert_equal "$(xargs <<<"${lines[1]}")" 'toy 2026-01-10 09:20:00 scalar dp 1 1:0 fma yes 524288 40 20 - 8 10'
}

@test "sampling-counter-sets: no burst has an intensity, and the total has the rates that awk computes" {
	trace=$data/../../paraver/traces/sampling-counter-sets/bt-b.prv.gz
	carm-points "$trace" | jq -es 'length > 1000 and all(.ai == null)'
	read -r gflops ai < <(gzip -dc "$trace" | awk -F: '$1 == 2 {
		for (i = 7; i < NF; i += 2) {
			if ($i == 41999999) { time[set] += $6 - since; since = $6; set = $(i + 1) }
			count[$i] += $(i + 1)
		}
		end = $6
	} END {
		time[set] += end - since; rate = count[42000102] / time[1]
		print rate, rate / (8 * (count[42000053] + count[42000054]) / time[2])
	}')
	carm-points --by all "$trace" | jq -es --argjson gflops "$gflops" --argjson ai "$ai" \
		'.[1] | [.gflops / $gflops, .ai / $ai] | all(. - 1 | fabs < 0.001)'
}
