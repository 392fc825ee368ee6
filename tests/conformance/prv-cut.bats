#!/usr/bin/env bats
# A recorded trace that is truncated is an error, and gives no results.
# shellcheck disable=SC2016 # jq and awk have their own variables

load prv

# Prints "TENTH KIND SIZE FILE" for each cut of the trace TRACE, once it is copied to FILE.gz and unpacked to FILE.
plan_cuts() {
	cp "$1" "$2.gz"
	gzip -dc "$1" >"$2"
	LC_ALL=C awk -v size="$(wc -c <"$2")" -v compressed_size="$(wc -c <"$1")" '{
		for (next_end = end + length + 1; tenth < 9 && next_end > int(size * (tenth + 1) / 10);) {
			tenth++
			printf "%d byte %d %s\n%d line %d %s\n", tenth, size * tenth / 10, FILENAME, tenth, end, FILENAME
			printf "%d gzip %d %s.gz\n", tenth, compressed_size * tenth / 10, FILENAME
		}
		end = next_end
	}' "$2"
}

@test "each valid trace fails when truncated at every 10% in a line, at a line end and in its gzip data" {
	# Excluded: damaged and events-only traces, COMPSs, and the simulator's output that has no end marker.
	for trace in replay/traces/*/*.prv.gz paraver/traces/{hybrid,mpi,omp,pthread,sampling}-*/*.prv.gz; do
		plan_cuts "$trace" "$BATS_TEST_TMPDIR/$(basename "$trace" .gz)"
	done >"$BATS_TEST_TMPDIR/cuts"
	cd "$BATS_TEST_TMPDIR"
	# From the last cut to the first, so that the copies only ever shrink.
	for cut in {9..1}\ {byte,line,gzip}; do
		sed -n "s/^$cut //p" cuts | xargs -L 1 truncate -s
		mapfile -t files < <(sed -n "s/^$cut [0-9]* //p" cuts)
		expect_status 1 prv-rawdata "${files[@]}" 2>/dev/null
	done | assert_pairs_equal $((82 * 27)) '.[] | [.trace, .error != null and .raw_data == null, true]'
}
