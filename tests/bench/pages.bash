# The jobs that time the commands which read rawdata, up to the plots and report.html.
# shellcheck disable=SC2016,SC2034,SC2154 # sh -c expands its own arguments, and the other files own the variables

# threads-N: the rawdata of a synthetic trace with N threads, four to a rank.
generate_threads() {
	[[ ! -f $1.prv ]] || return 0
	prv-synth --kind hybrid --ranks $((${1##*-} / 4)) --threads 4 --size 100M "$scratch/wide.prv" >/dev/null
	prv-rawdata -o "$1.prv" "$scratch/wide.prv"
	rm "$scratch"/wide.*
}

# runs-N: the rawdata of N runs on 2 to 16 ranks, which are copies of four synthetic ones.
generate_runs() {
	local ranks
	[[ ! -f $1.prv ]] || return 0
	for ranks in 2 4 8 16; do
		prv-synth --kind counters --ranks $ranks --size 200k "$scratch/seed.prv" >/dev/null
		prv-rawdata "$scratch/seed.prv"
	done | awk -v runs="${1##*-}" '{ seed[NR] = $0 } END {
		for (i = 0; i < runs; i++) {
			run = seed[i % NR + 1]
			gsub(/seed\.prv/, "run_" i ".prv", run)
			print run
		}
	}' >"$1.prv"
	rm "$scratch"/seed.*
}

# named-N: the rawdata of four synthetic runs with N named regions each.
generate_named() {
	[[ ! -f $1.prv ]] || return 0
	generate_runs "$scratch/runs-4"
	jq -c --argjson n "${1##*-}" '.raw_data as $total | .regions = [range($n) as $i | {
		name: "kernel_\($i)", type: 60000019, count: 10, busiest: "1.1.1",
		raw_data: ($total | {runtime, useful_tot, useful_avg, useful_max} | map_values(. / ($n + $i * 7919 % $n)))
	}]' "$scratch/runs-4.prv" >"$1.prv"
}

job_merge() {
	command=(rawdata-merge "$1") must_succeed=1
}

# study-N: the runs of runs-N as one merged study, on a single line.
generate_study() {
	[[ ! -f $1.prv ]] || return 0
	generate_runs "$scratch/runs-${1##*-}"
	rawdata-merge -o "$1.prv" "$scratch/runs-${1##*-}.prv"
	rm "$scratch/runs-${1##*-}.prv"
}

# repeats-N: the runs of runs-N, all at one path, each with its own duration.
generate_repeats() {
	[[ ! -f $1.prv ]] || return 0
	generate_runs "$scratch/runs-${1##*-}"
	awk '{ gsub(/run_[0-9]+\.prv/, "run.prv"); sub(/"duration": /, "&" NR) } 1' "$scratch/runs-${1##*-}.prv" >"$1.prv"
	rm "$scratch/runs-${1##*-}.prv"
}

job_metrics_pipe() {
	command=(sh -c 'cat "$0" | pop-metrics' "$1") check=has_table must_succeed=1
}

job_metrics() {
	command=(pop-metrics "$1") check=has_table must_succeed=1
}

job_metrics_json() {
	command=(pop-metrics --format json --output-dir "$scratch/study" "$1") prepare=remove_study must_succeed=1
}

job_region_list() {
	command=(pop-metrics --regions "$1") must_succeed=1
}

create_report_once() {
	[[ -d $scratch/report-${1##*/} ]] || pop-report -o "$scratch/report-${1##*/}" "$1"
}

job_index() {
	command=(pop-report --index -o "$scratch/index" "$scratch/report-${1##*/}"{,}) prepare=create_report_once must_succeed=1
}

has_plots() {
	grep -q '<img' "$output_file"
}

job_with_report() {
	command=(sh -c 'exec modelfactors -o "$0" "$1"/*.prv' "$scratch/study" "${1%.prv}")
	prepare=remove_study output_file=$scratch/study/report.html check=has_plots must_succeed=1
	has_command gnuplot && [[ $1 != */epoch-* || -d $epoch ]]
}

job_pop_report() {
	command=(pop-report -o "$scratch/study" "$1")
	prepare=remove_study output_file=$scratch/study/report.html check=has_plots must_succeed=1
	has_command gnuplot
}
