# Repeats a trace of Extrae end to end, to about `bytes` bytes: awk -v bytes=N -v totals=FILE -f repeat.awk TRACE
# Writes the expected duration and useful time to `totals`. MPI is initialized and finalized only once.
BEGIN {
	FS = OFS = ":"
}

NR == 1 {
	header = $0
	match(header, /[0-9]+_ns/)
	duration = substr(header, RSTART, RLENGTH) + 0
	next
}

/^[123]:/ {
	records[++record_count] = $0
	record_bytes += length($0) + 1
	useful += $1 == 1 && $8 == 1 ? $7 - $6 : 0
	next
}

{
	definitions = definitions $0 "\n"
}

function shift_time(field) {
	$field = sprintf("%.0f", $field + copy * duration)
}

END {
	copy_count = int(bytes / record_bytes) + 1
	sub(/[0-9]+_ns/, sprintf("%.0f_ns", copy_count * duration), header)
	printf "%s\n%s", header, definitions
	for (copy = 0; copy < copy_count; copy++)
		for (i = 1; i <= record_count; i++) {
			$0 = records[i]
			if (copy > 0)
				sub(/:50000003:31/, ":50000003:19")
			if (copy < copy_count - 1)
				sub(/:50000003:32/, ":50000003:19")
			shift_time(6)
			if ($1 != 2)
				shift_time(7)
			if ($1 == 3) {
				shift_time(12)
				shift_time(13)
			}
			print
		}
	printf "{\"runtime_ns\": %.0f, \"useful_tot_ns\": %.0f}\n", copy_count * duration, copy_count * useful >totals
}
