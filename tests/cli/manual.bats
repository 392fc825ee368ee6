#!/usr/bin/env bats
# The manual matches the commands. Examples that need Slurm or root, as examples.awk defines them, run in tests/slow.
# The output shown for the synthetic examples is arithmetic on their round numbers. That for halo/ is what the
# conformance tests compare with paramedir and Dimemas.
# shellcheck disable=SC2016 # the dollars are prompts
load ../strict

load manual

setup_file() {
	local name
	for name in $(list_commands); do
		"$name" --help >"$BATS_FILE_TMPDIR/$name.help"
	done
}

setup_test() {
	cd "$BATS_TEST_TMPDIR" || return
}

# compare_options DIRECTORY: compares its NAME.help files with its pages. The source has the aliases that --help omits.
compare_options() {
	awk -v unlisted="$(grep -rhF '"-' "$SOURCE"/{lib,tools} | grep -oE -e '--[a-z][a-z_-]+' | xargs)" \
		-f "$SOURCE/tests/cli/options.awk" "$1"/*.help "$1"/*.[1-8]
}

copy_manual() {
	cp "$BATS_FILE_TMPDIR"/*.help "$SOURCE"/man/*.[1-8] .
}

@test "every example runs and prints what its page shows, and each command and YAML file has one" {
	for page in "$SOURCE"/man/*.[1-8]; do
		enter_examples
		run -0 run_examples "$page"
		[[ $page != *.1 || ${output//${page##*/}: /} == *"$(basename "$page" .1) "* ]]
		[[ $page != */prvtools-*.5 || $output ]]
	done
}

@test "an example that fails, shows other output or would not be run is detected" {
	write_page() {
		printf '%s\n' '.Sh EXAMPLES' '.Bd -literal' "$@" .Ed >page.1
	}
	write_page '$ seq 4' ... 2 ... && run_examples page.1
	write_page '$ echo a.b c' a.b '  c' && run_examples page.1
	write_page '$ seq 4' 1 3 ... && run -1 run_examples page.1
	write_page '$ seq 4' 1 2 && run -1 run_examples page.1
	write_page '$ echo axb' a.b && run -1 run_examples page.1
	write_page '$ false |' '  cat' && run -1 run_examples page.1
	write_page 'seq 4' && run -1 run_examples page.1
	printf '.Dl pop-metrics a.json\n' >page.1 && run -1 run_examples page.1
}

@test "each command has a page and a line in prvtools(7), whose options are those of its --help" {
	diff <(list_commands) <(basename -s .1 "$SOURCE"/man/*.1 | sort)
	diff <(list_commands) <(sed -nE 's/^\.It Xr (.*) 1$/\1/p' "$SOURCE/man/prvtools.7" | sort)
	copy_manual
	compare_options .
}

@test "an option or a choice that only one side has is detected" {
	copy_manual
	sed -i '/--one-run/d' report-rawdata.help
	sed -i '/--settle/d' modelfactors.help
	sed -i 's/|markdown/|markdown|html/' pop-metrics.help
	echo '  --fast                        be quick' >>hpct-tree.help
	echo '.Fl -no-such-option' >>carm.7
	run -1 compare_options .
	for message in 'report-rawdata.1 has --one-run' 'modelfactors.1 has --settle' 'different choices for --format' \
		'hpct-tree --help has --fast' 'no command has --no-such-option'; do
		[[ $output == *"$message"* ]]
	done
}

@test "prvtools-internals(7) lists every directory of the library, and prvtools(7) refers to every page" {
	cd "$SOURCE"
	diff <(printf '%s\n' lib/*/ | sed 's,/$,,') <(sed -nE 's/^\.It Pa (lib\/.*)/\1/p' man/prvtools-internals.7 | sort)
	for page in man/*.[1-8]; do
		name=${page#man/}
		[[ $name == prvtools.7 ]] || grep -q "Xr ${name%.*} ${name##*.}" man/prvtools.7
	done
}

@test "the synthetic HPCToolkit databases contain the times of this table, in seconds" {
	load profiles
	while read -r db rank mesh loop wait reduce; do
		write_metric_db generated 0 $((mesh + loop + wait + reduce)) "$mesh" $((loop + wait)) "$loop" "$wait" "$reduce"
		cmp generated "$SOURCE/pipelines/examples/hpctoolkit/$db/1.heat-00000$rank-000-0-1-0.metric-db"
	done <<-END
		db-2 0 10 80  5 5
		db-2 1 10 70 15 5
		db-4 0 10 45  1 4
		db-4 1 10 35 11 4
		db-4 2 10 35 11 4
		db-4 3 10 35 11 4
	END
}
