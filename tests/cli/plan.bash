# What the tests of pop-plan and modelfactors share.
load ../strict

synthesize() {
	local ranks
	for ranks in 2 4 8; do
		prv-synth --kind messages --ranks $ranks --size 20k "$BATS_FILE_TMPDIR/run_$ranks.prv" >/dev/null
	done
}

setup_file() {
	synthesize
}

setup_test() {
	mkdir "$BATS_TEST_TMPDIR/work" && cd "$BATS_TEST_TMPDIR/work" || return
	unset MAKEFLAGS MAKELEVEL SLURM_JOB_ID SLURM_CPUS_ON_NODE
}

# trace RANKS NAME: a synthetic trace NAME.prv with its companions.
trace() {
	local extension
	mkdir -p "$(dirname -- "./$2")"
	for extension in prv pcf row; do
		cp "$BATS_FILE_TMPDIR/run_$1.$extension" "./$2.$extension"
	done
}

three_traces() {
	trace 2 a && trace 4 b && trace 8 c
}

# broken NAME: cut short, and long ago.
broken() {
	head -c 9000 "$BATS_FILE_TMPDIR/run_8.prv" >"$1.prv"
	touch -c -d yesterday "$1".{prv,pcf,row}
}

# study LINE...: writes study.yaml and plans it.
study() {
	printf '%s\n' "$@" >study.yaml
	pop-plan -o Makefile study.yaml
}

# expect_jobs 'JOB...' [ARGUMENT...]: make runs just these jobs, where a later stage goes by the name of its target.
# It exits with MAKE_STATUS, by default 0.
expect_jobs() {
	local ran
	ran=$(expect_status "${MAKE_STATUS:-0}" make "${@:2}" 2>/dev/null | awk '/^(done|failed|pending) / { print $2 }' | sort | xargs)
	[[ $ran == "$(xargs -n1 <<<"$1" | sort | xargs)" ]] || { echo "make ran: $ran" && false; }
}

# merged FILTER [FILE]: the filter of each run, on one line.
merged() {
	jq -r "[.runs[] | $1 | tostring] | join(\" \")" "${2:-merged.rawdata.json}"
}

# own_commands: puts copies of the commands first on PATH, for a test that changes them.
own_commands() {
	bin=${1:-$BATS_TEST_TMPDIR/bin}
	built=$(dirname "$(command -v pop-plan)")
	mkdir -p "$bin"
	cp "$built"/{pop-plan,modelfactors} "$bin"
	cp -sn "$built"/* "$bin" || true
	PATH=$bin:$PATH
}

# wrap COMMAND SCRIPT: after own_commands, runs the script before the command.
wrap() {
	rm "$bin/$1"
	printf '#!/bin/sh\n%s\nexec "%s" "$@"\n' "$2" "$built/$1" >"$bin/$1"
	chmod +x "$bin/$1"
}

# wait_until COMMAND...: up to a minute.
wait_until() {
	local deadline=$((SECONDS + 60))
	until "$@"; do
		((SECONDS < deadline)) || return 1
		sleep 0.05
	done
}
