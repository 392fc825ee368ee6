# The fixtures and helper functions of the roofline tests. All traces and roofs are synthetic.
# shellcheck disable=SC2154 # `run` sets $output and $stderr
load ../strict

example=$BATS_TEST_DIRNAME/../../pipelines/examples/roofline

# Per thread, at 2 threads: L1 100, L2 40, L3 20 and DRAM 10 GB/s, with a peak of 20 GFLOP/s, or 10 without FMA.
setup_test() {
	cd "$BATS_TEST_TMPDIR" || return
	export XDG_DATA_HOME=$PWD/data
	unset CARM_ROOFS
	{
		head -n 2 "$example/synthetic_roofline.csv"
		cat <<-END
			2026-01-13 09:00:00,avx2,dp,2,2,1,No,512,add,200,1,80,1,40,1,20,1,20,1,40,1
			2026-01-13 10:00:00,avx2,dp,56,2,1,No,512,add,5600,1,2240,1,560,1,112.5,1,560,1,1120,1
			2026-01-14 09:00:00,avx2,sp,2,2,1,No,512,add,200,1,80,1,40,1,20,1,40,1,80,1
			2026-01-15 09:00:00,scalar,dp,2,1,0,Yes,512,fma,50,1,20,1,0,0,10,1,8,1,0,0
		END
	} >toy_roofline.csv
}

# write_trace END_NS THREADS NAME...: writes t.prv and t.pcf. The counters get the types 1, 2 and so on, and type
# 1000 is "Kernel". Each line of standard input is THREAD TIME TYPE:VALUE...
write_trace() {
	local end=$1 threads=$2 type=0 name thread time pairs
	shift 2
	{
		echo EVENT_TYPE
		for name; do
			echo "7 $((++type)) $name [description]"
		done
		printf 'EVENT_TYPE\n0 1000 Kernel\nVALUES\n1 solve\n2 =pack "<a>"\n'
	} >t.pcf
	{
		echo "#Paraver (14/01/2026 at 10:30):${end}_ns:1($threads):1:1($threads:1)"
		while read -r thread time pairs; do
			echo "2:1:1:1:$thread:$time:${pairs// /:}"
		done
	} >t.prv
}

# Thread 1: 1000 ns of 4000 FLOP and 3200 bytes (solve), 1000 ns of none (solve), 2000 ns of 1000 FLOP and 8000 bytes
# (solve). Thread 2: 500 ns without counts, 2500 ns of 8000 single-precision FLOP and 16000 bytes (pack), then 1000 ns
# without counts.
write_default_trace() {
	write_trace 4000 2 FP_ARITH_INST_RETIRED:{SCALAR_DOUBLE,256B_PACKED_{DOUBLE,SINGLE}} \
		MEM_INST_RETIRED:ALL_{LOADS,STORES} <<-END
		1 0 1000:1 1:0 2:0 3:0 4:0 5:0
		2 500 1000:2 1:0 2:0 3:0 4:0 5:0
		1 1000 1:0 2:1000 3:0 4:75 5:25
		1 2000 1:0 2:0 3:0 4:7 5:3
		2 3000 1000:0 1:0 2:0 3:1000 4:500 5:0
		1 4000 1:1000 2:0 3:0 4:500 5:500
	END
}

# get_columns NAMES ARGUMENT...: prints the named TSV columns of carm-points for t.prv, with ";" between rows.
get_columns() {
	carm-points --format tsv "${@:2}" t.prv 2>messages | awk -F'\t' -v names="$1" '
		NR == 1 { for (i = 1; i <= NF; i++) column[$i] = i; count = split(names, keys, " "); next }
		{ for (i = 1; i <= count; i++) printf "%s%s", (i > 1 ? " " : NR > 2 ? "; " : ""), $column[keys[i]] }'
}

# assert_equal ACTUAL EXPECTED
assert_equal() {
	[[ $1 == "$2" ]] || {
		printf 'actual   %s\nexpected %s\n' "$1" "$2"
		return 1
	}
}

# assert_fails STATUS MESSAGE COMMAND...: the command exits with STATUS, and its standard error contains MESSAGE.
assert_fails() {
	run "-$1" --separate-stderr "${@:3}"
	[[ $stderr == *"$2"* ]]
}

# get_timeline_values FILE: prints the value column of a timeline.
get_timeline_values() {
	tail -n +2 "$1" | cut -f 4 | xargs
}

# assert_importable END_NS THREADS FILE...: the files meet the requirements of Paraver's importer; see carm(5).
assert_importable() {
	local file
	for file in "${@:3}"; do
		[[ $file == *.csv ]] || return
		if [[ $file == *.legend.csv ]]; then
			grep -Ev '^[0-9]+(\.[0-9])? "[^"]+",[0-9]+,[0-9]+,[0-9]+$' "$file" && return 1
			continue
		fi
		head -n 1 "$file" |
			grep -Eq '^#[0-9]{14}:CSV:RUNAPP:([^:"]+|"[^"]+"):Nanoseconds:window_in_[a-z_]+(:[0-9]+\.[0-9]{6}){2}$' || return
		awk -F'\t' -v end="$1" -v threads="$2" '
			function fail(cause) { print FILENAME ":" NR ": " cause; failed = 1; exit 1 }
			NR == 1 { next }
			!/^[1-9][0-9]*\.[1-9][0-9]*\.[1-9][0-9]*\t[0-9]+\.00\t[1-9][0-9]*\.00\t[0-9]+(\.[0-9]+)?$/ { fail("invalid row syntax") }
			$1 != thread {
				split($1, part, "."); rank = (part[1] * 1e6 + part[2]) * 1e6 + part[3]
				if (rank <= last || (seen++ && now != end)) fail("threads out of order, or a thread ends early")
				thread = $1; last = rank; now = 0
			}
			{
				if ($2 != now) fail("gap before the row"); now += $3
				split($4, part, "."); if (NR == 2) decimals = length(part[2])
				if (length(part[2]) != decimals || (part[1] part[2]) + 0 >= 2 ^ 63) fail("inconsistent decimals, or a value over 63 bits")
			}
			END { if (!failed && (now != end || seen != threads)) fail("missing threads, or the last ends early") }' "$file" || return
	done
}
