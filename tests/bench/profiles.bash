# The jobs that time the readers of profiles. Their "trace" is a directory, and a file with all its bytes for md5sum.
# shellcheck disable=SC2016,SC2034,SC2154 # sh -c expands its own arguments, and ./run owns the variables

profiles=${SHARED:-../shared}/profiles/data

# kripke-N: the real database kripke-xml, with its 64 ranks repeated to N.
generate_kripke() {
	local file rank=0
	[[ ! -f $1.prv ]] || return 0
	mkdir -p "$1"
	cat "$profiles/hpctoolkit/kripke-xml/experiment.xml" >"$1/experiment.xml"
	for file in "$profiles"/hpctoolkit/kripke-xml/*.metric-db; do
		seq -f "$1/1.kripke-%06g-000-a8c01b80-1-0.metric-db" "$rank" 64 $((${1##*-} - 1)) |
			xargs -d '\n' sh -c 'tee "$@" <"$0" >/dev/null' "$file"
		rank=$((rank + 1))
	done
	concatenate_database "$1"
}

concatenate_database() {
	find "$1" -type f -exec cat {} + >"$1.prv"
	# Writing back to disk would compete with the timed runs.
	sync -f "$1"
}

# write_synthetic_database DIRECTORY RANKS NODES, in format version 4.
write_synthetic_database() {
	[[ ! -f $1.prv ]] || return 0
	mkdir -p "$1"
	awk -v db="$1" -v ranks="$2" -v nodes="$3" -f "$(dirname "${BASH_SOURCE[0]}")/../cli/hpct-v4.awk"
	concatenate_database "$1"
}

# contexts-N: 16 ranks and a tree of N nodes, of which two thirds are distinct functions.
generate_contexts() {
	write_synthetic_database "$1" 16 "${1##*-}"
}

# profiles-N: N ranks and a tree of 20 nodes.
generate_profiles() {
	write_synthetic_database "$1" "${1##*-}" 20
}

# sums-N: a synthetic experiment.xml alone, with N functions of a line each, in chains of 50 calls.
generate_sums() {
	[[ ! -f $1.prv ]] || return 0
	mkdir -p "$1"
	awk -v count="${1##*-}" 'BEGIN {
		print "<HPCToolkitExperiment version=\"2.2\"><Metric i=\"0\" n=\"CPUTIME (sec):Sum (I)\"/>"
		for (i = 1; i <= count; i++) printf "<Procedure i=\"%d\" n=\"step_%d\"/>\n", i, i
		print "<SecCallPathProfileData>"
		for (i = 1; i <= count; i++) {
			printf "<PF i=\"%d\" n=\"%d\"><M n=\"0\" v=\"%d\"/>\n", 2 * i, i, 50 - (i - 1) % 50
			printf "<S i=\"%d\" l=\"7\"><M n=\"0\" v=\"1\"/></S>\n", 2 * i + 1
			for (open++; open && (i % 50 == 0 || i == count); open--) print "</PF>"
		}
		print "</SecCallPathProfileData></HPCToolkitExperiment>"
	}' >"$1/experiment.xml"
	concatenate_database "$1"
}

# stats-N: one file with N copies of a real report of four threads.
generate_stats() {
	[[ ! -f $1.prv ]] || return 0
	awk -v copies="${1##*-}" '{ text = text $0 "\n" } END { while (copies--) printf "%s", text }' \
		"$profiles/omp-stats/v19-mixed-t4.txt" >"$1.prv"
}

# team-N: that report, with its second thread repeated to make N, in thousands.
generate_team() {
	[[ ! -f $1.prv ]] || return 0
	awk -v count="${1##*-}" '
		/^Thread/ { threads++ }
		threads == 2 { section = section $0 "\n" }
		/^Aggregate/ { for (; threads < count; threads++) printf "%s", section }
		threads == count && /^OMP_worker_thread_life/ { sub(/4\.00/, count / 1000 ".00 k") }
		{ print }' "$profiles/omp-stats/v19-mixed-t4.txt" >"$1.prv"
}

# The mean useful time is the same however often the ranks are repeated: that of kripke-xml/expected/summary.json.
has_kripke_totals() {
	jq -e --argjson ranks "$(basename "${1##*-}" .prv)" \
		'.trace_tasks == $ranks and (.raw_data.useful_avg | round) == 189426544' "$2" >/dev/null
}

set_profile_job() {
	command=("$@") must_succeed=1
	[[ -d $profiles ]]
}

job_hpct_rawdata() {
	check=has_kripke_totals
	set_profile_job hpct-rawdata "${1%.prv}"
}

job_hpct_v4() {
	set_profile_job hpct-rawdata "${1%.prv}"
}

job_hpct_pipe() {
	set_profile_job bash -o pipefail -c 'hpct-rawdata "$0" | pop-metrics' "${1%.prv}"
}

job_hpct_tree() {
	set_profile_job hpct-tree "${1%.prv}"
}

job_hpct_flat() {
	set_profile_job hpct-tree --flat --imbalance "${1%.prv}"
}

job_hpct_folded() {
	set_profile_job hpct-tree --folded "${1%.prv}"
}

job_hpct_diff() {
	set_profile_job hpct-tree --diff "${1%.prv}" "${1%.prv}"
}

job_hpct_csv() {
	set_profile_job hpct-tree --format csv "${1%.prv}"
}

job_omp_rawdata() {
	set_profile_job omp-rawdata "$1"
}

job_omp_pipe() {
	set_profile_job bash -o pipefail -c 'omp-rawdata "$0" | pop-metrics' "$1"
}

job_omp_charts() {
	has_command gnuplot && set_profile_job omp-summary -o "$scratch/charts" "$1"
}

job_omp_summary() {
	set_profile_job omp-summary "$1"
}
