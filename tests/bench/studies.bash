# The jobs that time whole studies. Their "trace" is a directory of traces, and a file with all their bytes for md5sum.
# shellcheck disable=SC2016,SC2034,SC2154 # sh -c expands its own arguments, and ./run owns the variables

epoch=${SHARED:-../shared}/replay/traces/epoch

generate_epoch() {
	local trace
	[[ ! -f $1.prv ]] || return 0
	mkdir -p "$1"
	cp "$epoch"/*.{pcf,row} "$1"
	for trace in "$epoch"/*.prv.gz; do
		gzip -dc "$trace" >"$1/$(basename "$trace" .gz)"
	done
	cat "$1"/*.prv >"$1.prv"
}

# many-N: N copies of a small synthetic trace, each with its .pcf and .row.
generate_many() {
	local extension
	[[ ! -f $1.prv ]] || return 0
	mkdir -p "$1"
	prv-synth --kind messages --ranks 2 --size 4k "$scratch/small.prv" >/dev/null
	for extension in prv pcf row; do
		seq -f "run_%g.$extension" "${1##*-}" |
			env -C "$1" xargs -n 250 sh -c 'tee "$@" <"$0" >/dev/null' "$scratch/small.$extension"
	done
	echo 'inputs: "*.prv"' >"$1/study.yaml"
	find "$1" -name '*.prv' -exec cat {} + >"$1.prv"
}

# logs-N: N synthetic job logs, which only the study's own rules know.
generate_logs() {
	[[ ! -f $1.prv ]] || return 0
	mkdir -p "$1"
	seq -f 'took %g' "${1##*-}" | tee "$1.prv" | split -l 1 -d -a 6 --additional-suffix=.log - "$1/job_"
	printf '%s\n' 'signature: took' 'figures: {solve: {rows: "took (?<value>.+)", unit: s}}' >"$1/rules.yaml"
	printf '%s\n' 'inputs: "*.log"' 'rules: rules.yaml' >"$1/study.yaml"
}

remove_study() {
	rm -rf "$scratch/study"
}

finish_study() {
	pop-plan -o "$scratch/${1##*/}/" "${1%.prv}/study.yaml" && make -s -j"$(nproc)" -C "$scratch/${1##*/}"
}

has_table() {
	grep -q '^Global efficiency' "$2"
}

job_first_run() {
	command=(sh -c 'exec modelfactors --no-report -o "$0" "$1"/*.prv' "$scratch/study" "${1%.prv}")
	prepare=remove_study check=has_table must_succeed=1
	[[ $1 != */epoch-* || -d $epoch ]]
}

job_plan() {
	command=(pop-plan -o "$scratch/study/" "${1%.prv}/study.yaml") prepare=remove_study must_succeed=1
}

job_idle_make() {
	command=(make -s -C "$scratch/${1##*/}") prepare=finish_study must_succeed=1
}
