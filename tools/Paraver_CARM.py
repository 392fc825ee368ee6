#!/bin/sh
# Paraver's Run menu starts a program of this name. See Paraver_CARM.py(1).
set -eu

name=Paraver_CARM.py
bin=$(dirname "$(readlink -f "$0")")

usage() {
	cat <<-END
		usage: $name [OPTION...] [--csv WINDOW.csv] TRACE
		Writes the roofline timelines and plot of a trace into TRACE.carm/.

		  --csv WINDOW.csv              the timeline that Paraver exported
		  --color_csv                   colour the points as that timeline does
		  --mask_csv                    draw only the points where it is not 0
		  -ac                           sum consecutive points with equal window value
		  --min_dur N                   draw only bursts of at least N microseconds (default: 1)
		  --window-unit us|ns|ms|s      time unit of --csv if its header has none
		  --roofs FILE                  the machine's roofs (default: \$CARM_ROOFS)
		  -d, --debug                   show the commands
		  -h, --help                    print this help
		  -v, --version                 print the version

		See $name(1) and prvtools(7).
	END
}

fail_usage() {
	echo "$name: $1; see --help" >&2
	exit 2
}

trace='' csv='' colour=age mask='' accumulate='' min_dur=1 unit=us
while [ $# -gt 0 ]; do
	option=$1
	shift
	case $option in
	--*=*)
		set -- "${option#*=}" "$@"
		option=${option%%=*}
		;;
	esac
	case $option in
	--csv | --min_dur | --window-unit | --roofs)
		[ $# -gt 0 ] || fail_usage "$option needs a value"
		case $option in
		--csv) csv=$1 ;;
		--min_dur) min_dur=$1 ;;
		--window-unit) unit=$1 ;;
		--roofs) export CARM_ROOFS="$1" ;;
		esac
		shift
		;;
	--color_csv) colour=window ;;
	--mask_csv) mask=--mask ;;
	-ac) accumulate=--accumulate ;;
	-d | --debug) set -x ;;
	-h | --help)
		usage
		exit
		;;
	-v | --version)
		"$bin/carm-points" --version | sed 's/^carm-points (prvtools) \(.*\)/Paraver_CARM version \1 (prvtools)/'
		exit
		;;
	--) break ;;
	-*) fail_usage "unknown option $option" ;;
	*)
		[ -z "$trace" ] || fail_usage "takes one trace"
		trace=$option
		;;
	esac
done
set -- ${trace:+"$trace"} "$@"
[ $# -gt 0 ] || fail_usage "needs a TRACE operand"
[ $# -eq 1 ] || fail_usage "takes one trace"
trace=$1
if [ -z "$csv" ] && [ -n "$mask${colour#age}" ]; then
	echo "$name: warning: there is no --csv window to mask or colour by" >&2
	colour=age mask=''
fi

# Absolute, so that a click in Paraver's console finds the files.
case $trace in
/*) stem=$trace ;;
*) stem=$PWD/$trace ;;
esac
case $stem in
*.gz | *.zst | *.xz | *.bz2) stem=${stem%.*} ;;
esac
output_directory=${stem%.prv}.carm

# The timelines cover every burst; the options filter only the plot. The second run repeats the first
# one's warnings, and an error reaches carm-labels through the stream.
"$bin/carm-points" -- "$trace" 2>/dev/null | "$bin/carm-labels" -o "$output_directory"
"$bin/carm-points" ${csv:+"--window=$csv"} ${mask:+"$mask"} ${accumulate:+"$accumulate"} "--min-dur=$min_dur" \
	"--window-unit=$unit" -- "$trace" | "$bin/carm-plot" --color "$colour" --output-dir "$output_directory"
