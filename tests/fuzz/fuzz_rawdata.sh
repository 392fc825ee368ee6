# shellcheck shell=bash
# BasicAnalysis's files, the test cases, and a pair of runs for each synthetic bottleneck, trimmed to fit -max_len.
for file in "$ROOT"/tests/cli/data/{basicanalysis/*,cases/*,cuda_pair}.json; do
	jq -cs 'if length == 1 then .[0] else . end' "$file" >"${file##*/}"
done
for fault in none rank chain transfer serial hybrid phase; do
	for size in 2 4; do
		(cd "$TMPDIR" && awk -v name=$fault$size -v fault=$fault -v size=$size -f "$ROOT/tests/cli/planted.awk" &&
			prv-rawdata --slices 6 --region-type Step $fault$size.prv)
	done | jq -cs '{format: 1, runs: map(.raw_data |= with_entries(select(.value != 0)))} |
		.runs[0] |= del(.threads, .slices, .mpi_routines)' >$fault.json
done
for kind in counters gpu; do
	threads=$([[ $kind == gpu ]] && echo 2 || echo 1)
	prv-synth --kind $kind --ranks 2 --threads "$threads" --size 8000 "$TMPDIR/rawdata-$kind.prv" >/dev/null
	prv-rawdata --slices 4 "$TMPDIR/rawdata-$kind.prv" >$kind.json
done
jq -cs '[.[0], {format: 1, trace: "b", error: "cut", trace_process_count: 1}]' counters.json >failed.json
echo '{"format":1,"trace":"a","figures":{"t":{"value":1.5,"unit":"s","decimals":2},"s":{"value":"x"}},"kinds":["k"]}' >figures.json
jq -c '. + {label: "a label", warnings: ["3 invalid records"], untraced: 1, duration: 9, size: 1,
	functions: {name: ["f"], module: ["m"], self: [1], inclusive: [2]}, omp_counters: {name: ["c"], count: [1]},
	omp_timers: {name: ["t", "u"], class: ["life", "compute"], time: [2, 1]}}' counters.json >profile.json
echo '[]' >empty.json
