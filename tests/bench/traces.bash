# shellcheck shell=bash disable=SC2034,SC2154 # the variables are those of ./run
# The trace commands beyond their defaults, and traces of unusual shapes, named SHAPE-RANKS[-PERCENT%].

generate_shape() {
	[[ ${1##*/} =~ $trace_name ]]
	local shape=${BASH_REMATCH[1]} ranks=${BASH_REMATCH[2]} steps
	steps=$((size * ${BASH_REMATCH[6]:-100} / 100 / 130 / ranks + 1))
	[[ ! -f $1.stamp || $(<"$1.stamp") != "$steps" ]] || return 0
	awk -v shape="$shape" -v ranks="$ranks" -v steps="$steps" -f "$(dirname "${BASH_SOURCE[0]}")/shapes.awk" >"$1.prv"
	sync "$1.prv"
	echo "{\"runtime_ns\": $((1000 * steps)), \"useful_tot_ns\": $((600 * steps * ranks))}" >"$1.json"
	echo "$steps" >"$1.stamp"
}

generate_world() {
	generate_shape "$1"
}

generate_collectives() {
	generate_shape "$1"
}

generate_sets() {
	generate_shape "$1"
}

generate_functions() {
	generate_shape "$1"
}

# The message-heavy trace with its records ordered by thread, and by time only within each thread.
generate_bythread() {
	local sorted=$dir/messages${1##*/bythread} extension
	generate_input "${sorted##*/}"
	[[ ! $1.stamp -nt $sorted.stamp ]] || return 0
	{
		grep -v '^[123]:' "$sorted.prv"
		grep '^[123]:' "$sorted.prv" | LC_ALL=C sort -s -t : -k 4,4n -T "$dir"
	} >"$1.prv"
	sync "$1.prv"
	for extension in pcf row json stamp; do
		cp "$sorted.$extension" "$1.$extension"
	done
}

# The real trace of the halo example with RANKS ranks, repeated end to end.
generate_repeated() {
	[[ ${1##*/} =~ $trace_name ]]
	local here=${BASH_SOURCE[0]%/*} bytes=$((size * ${BASH_REMATCH[6]:-100} / 100))
	local original=$here/../../pipelines/examples/halo/halo_${BASH_REMATCH[2]}
	[[ ! -f $1.stamp || $(<"$1.stamp") != "$bytes" ]] || return 0
	gzip -dc "$original.prv.gz" | awk -v bytes="$bytes" -v totals="$1.json" -f "$here/repeat.awk" >"$1.prv"
	sync "$1.prv"
	cp "$original.pcf" "$1.pcf"
	cp "$original.row" "$1.row"
	echo "$bytes" >"$1.stamp"
}

set_one_thread_job() {
	set_rawdata_job 1 "$1"
	command+=("${@:2}")
}

job_one_slice() {
	set_one_thread_job "$1" --slices 1
}

job_no_replay() {
	set_one_thread_job "$1" --skip-simulation
}

job_regions() {
	set_one_thread_job "$1" --region-type 60000018
}

job_functions() {
	set_one_thread_job "$1" --region-type 60000019
}

job_all_replays() {
	set_one_thread_job "$1" -somp --hyb-mpiomp -scuda
}

job_window() {
	set_one_thread_job "$1" --from 25% --to 75%
	check=''
}

job_scan() {
	command=(prv-scan "$1") must_succeed=1
}

job_scan_check() {
	command=(prv-scan --check "$1") must_succeed=1
}

job_from_cat() {
	command=(bash -o pipefail -c "cat \"\$1\" | prv-rawdata" pipe "$1") check=has_expected_totals must_succeed=1
}

job_16_threads() {
	set_rawdata_job 16 "$1"
}

# Prints "NAME INDEX SECONDS" for each stage and thread of the job $1 on the trace $2: the minimum over the runs.
measure_stages() {
	local command check must_succeed run
	"job_$1" "$(get_trace_path "$2")"
	for ((run = 0; run < runs; run++)); do
		"${command[@]}" --cpu-times 2>&1 >/dev/null || return 1
	done | awk '/CPU time of/ {
		key = $(NF - 3) " " ($(NF - 2) + 0)
		if (!(key in seconds)) keys[count++] = key
		if (!(key in seconds) || $(NF - 1) < seconds[key]) seconds[key] = $(NF - 1)
	}
	END { for (i = 0; i < count; i++) print keys[i], seconds[keys[i]] }'
}

# For a row whose measure is "stages": prints the CPU time of each stage and thread, of the busiest thread and of all, as
# fractions of the CPU time of the job that it is compared against. The target is "BUSIEST,TOTAL".
report_stages() {
	local name=$1 trace=$2 job=$3 against=$5 targets=$6 baseline stage index time value target
	generate_input "$trace"
	baseline=$(measure_stages "$against" "$trace" | awk '$1 == "thread" { sum += $3 } END { print sum }')
	measure_stages "$job" "$trace" | awk '
		{ print }
		$1 == "thread" && $3 > max { max = $3 }
		$1 != "thread" { sum += $3 }
		END { print "busiest thread", max; print "all threads", sum }' >"$scratch/stages"
	while read -r stage index time; do
		case $stage in
		busiest) target=${targets%,*} ;;
		all) target=${targets#*,} ;;
		*) target=- ;;
		esac
		value=$(format_quotient %.3f "$time" "$baseline")
		print_row "$name" "$trace" "$job" "$(format_quotient %.3f "$time")" - - - "CPU of $stage $index" "$value" \
			"$target" "$(check_target "$value" "$target")"
	done <"$scratch/stages"
}
