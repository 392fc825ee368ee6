# The jobs of the roofline. A roofline trace has a burst for each 200 bytes, so 4% of 1G is 200,000 of them.
# shellcheck disable=SC2016,SC2034,SC2154 # bash -c expands its own arguments, and ./run owns the variables

roofs=$(dirname "${BASH_SOURCE[0]}")/../../pipelines/examples/roofline/synthetic_roofline.csv

remove_roofline() {
	rm -rf "$scratch"/roofline{,.carm}
}

# set_roofline_job COMMAND TRACE
set_roofline_job() {
	command=(bash -o pipefail -c 'carm-points "$1" | "$0" --roofs "$2" --output-dir "$3"' "$1" "$2" "$roofs"
		"$scratch/roofline")
	prepare=remove_roofline must_succeed=1
}

has_every_timeline() {
	(($(grep -c '\.csv$' "$2") == 10)) && remove_roofline
}

has_small_plot() {
	(($(cat "$scratch"/roofline/roofline.{svg,gp,dat} |
		wc -c) < 1000000)) && [[ -s $scratch/roofline/roofline.svg ]]
}

generate_kernels() {
	[[ ! -f $1.stamp ]] || return 0
	awk -v ranks=50 -v steps=$((${1##*-} * 20)) -v base="$1" -f "$(dirname "${BASH_SOURCE[0]}")/roofline.awk"
	touch "$1.stamp"
}

# The script writes beside the trace, so that is linked into the scratch directory.
job_paraver() {
	ln -sf "$1" "$scratch/roofline.prv"
	ln -sf "${1%.prv}.pcf" "$scratch/roofline.pcf"
	command=(Paraver_CARM.py --roofs "$roofs" --color_csv --mask_csv --csv "${1%.prv}.csv" "$scratch/roofline.prv")
	prepare=remove_roofline must_succeed=1
}

job_sums() {
	command=(carm-points --window-event Kernel --by value --format tsv --roofs "$roofs" "$1")
	must_succeed=1
}

job_points() {
	command=(carm-points "$1") must_succeed=1
}

job_labels() {
	set_roofline_job carm-labels "$1"
	check=has_every_timeline
}

link_outputs_to_null() {
	local name
	remove_roofline
	mkdir "$scratch/roofline"
	for name in roofs ldst spdp gflops ai rel_{l1,l2,l3,dram} roofline_region; do
		ln -s /dev/null "$scratch/roofline/carm_$name.csv"
	done
}

# The timelines of 20 million bursts are 7 GB, more than Linux keeps as dirty pages, so `labels` would time the disk.
job_labels_null() {
	job_labels "$1"
	prepare=link_outputs_to_null
}

job_plot() {
	set_roofline_job carm-plot "$1"
	check=has_small_plot
	has_command gnuplot
}
