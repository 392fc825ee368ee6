#include "measure/options.h"

#include "syntax/units.h"

#include <stdlib.h>
#include <string.h>

static constexpr uint32_t DEFAULT_SLICE_COUNT = 100;

const struct option_spec measure_option_specs[MEASURE_OPTION_COUNT + 1] = {
	[MEASURE_THREADS] = { "--threads", nullptr, OPTION_COUNT, "N",
	                      "threads that read a trace (default: the CPUs, up to 16)" },
	[MEASURE_MODE_DETECTION] = { "--trace_mode_detection", "-tmd", OPTION_CHOICE, "pcf|prv",
	                             "find the programming models in the .pcf or the records" },
	[MEASURE_MPI_TIME_TYPE] = { "--mpi-time-type", nullptr, OPTION_COUNT, "TYPE",
	                            "burst mode without a .pcf: \"Elapsed time in MPI\"" },
	[MEASURE_FOCUS] = { "--focus", nullptr, OPTION_CHOICE, "auto|all|mpi|tracing",
	                    "the whole run, MPI_Init to MPI_Finalize, or the traced time" },
	[MEASURE_FROM] = { "--from", nullptr, OPTION_TEXT, "WHEN", "begin at 300ms, 10% or EVENT@N" },
	[MEASURE_TO] = { "--to", nullptr, OPTION_TEXT, "WHEN", "end at 1.5s, 90% or EVENT@N" },
	[MEASURE_REGION_TYPE] = { "--region-type", nullptr, OPTION_TEXT, "TYPE", "measure each value of this event too",
	                          OPTION_REPEATABLE },
	[MEASURE_SLICES] = { "--slices", nullptr, OPTION_COUNT, "N", "slices of efficiency over time (default: 100)" },
	[MEASURE_DETAIL] = { "--detail", nullptr, OPTION_CHOICE, "none|default|full",
	                     "how much to write besides raw_data; full: every row" },
	[MEASURE_SKIP_SIMULATION] = { "--skip-simulation", "-skip-simul", OPTION_FLAG, nullptr,
	                              "no replay, so no Serialization or Transfer" },
	[MEASURE_HOLD_BACK] = { "--hold-back", nullptr, OPTION_TIME, "TIME",
	                        "maximum delay of a message record (default: 100ms)" },
	[MEASURE_SIMULATE_OPENMP] = { "--simulation_openmp", "-somp", OPTION_FLAG, nullptr,
	                              "replay OpenMP's forks, barriers and joins too" },
	[MEASURE_IDEAL_OPENMP] = { "--ideal-omp", nullptr, OPTION_FLAG, nullptr,
	                           "with -somp: the OpenMP runtime takes no time" },
	[MEASURE_HYBRID_REPLAY] = { "--hyb-mpiomp", nullptr, OPTION_FLAG, nullptr,
	                            "add a second replay with ideal OpenMP" },
	[MEASURE_SIMULATE_GPU] = { "--simulation_cuda", "-scuda", OPTION_FLAG, nullptr,
	                           "replay kernels and copies too" },
};

static bool is_given(const struct options *options, enum measure_option option)
{
	return options_find(options, &measure_option_specs[option]) != nullptr;
}

static int read_bound(struct bound *bound, const struct options *options, enum measure_option option,
                      struct error *error)
{
	const char *text = options_get_text(options, &measure_option_specs[option], nullptr);
	char *end;

	*bound = (struct bound){ BOUND_NONE, text };
	if (!text)
		return 0;
	const char *at = strrchr(text, '@');

	if (at) {
		bound->event_length = (size_t)(at - text);
		bound->occurrence = strtoull(at + 1, &end, 10);
		bound->kind = at > text && at[1] != '-' && bound->occurrence && !*end ? BOUND_EVENT : BOUND_NONE;
	} else if (units_parse_time(text, &bound->time_ns)) {
		bound->kind = BOUND_TIME;
	} else {
		bound->fraction = strtod(text, &end) / 100;
		bound->kind = end > text && strcmp(end + (*end == ' '), "%") == 0 && bound->fraction >= 0 &&
		                              bound->fraction <= 1
		                      ? BOUND_FRACTION
		                      : BOUND_NONE;
	}
	if (bound->kind != BOUND_NONE)
		return 0;
	return FAIL(error,
	            "%s takes a time (300ms, 1.5s), a percentage up to 100%% (10%%) or an event (MPI_Allreduce@3), not "
	            "'%s'",
	            measure_option_specs[option].name, text);
}

static int read_window(struct measure_options *measure, const struct options *options, struct error *error)
{
	const struct bound *from = &measure->from, *to = &measure->to;

	if (read_bound(&measure->from, options, MEASURE_FROM, error) < 0 ||
	    read_bound(&measure->to, options, MEASURE_TO, error) < 0)
		return -1;
	if (from->kind == to->kind && ((to->kind == BOUND_TIME && to->time_ns <= from->time_ns) ||
	                               (to->kind == BOUND_FRACTION && to->fraction <= from->fraction)))
		return FAIL(error, "--to %s is not after --from %s", to->text, from->text);
	return 0;
}

static int read_region_types(struct measure_options *measure, const struct options *options, struct error *error)
{
	for (size_t i = 0; i < options->given.count; i++) {
		if (options->given.items[i].spec != &measure_option_specs[MEASURE_REGION_TYPE])
			continue;
		if (measure->region_type_count == REGION_TYPE_LIMIT)
			return FAIL(error, "--region-type may be specified at most %u times", REGION_TYPE_LIMIT);
		measure->region_types[measure->region_type_count++] = options->given.items[i].text;
	}
	return 0;
}

int measure_options_read(struct measure_options *measure, const struct options *options, struct error *error)
{
	const struct option_spec *specs = measure_option_specs;

	*measure = (struct measure_options){
		.read_options.thread_count = (uint32_t)options_get_integer(options, &specs[MEASURE_THREADS], 0),
		.focus = (enum focus_kind)options_get_choice(options, &specs[MEASURE_FOCUS]),
		.slice_count = (uint32_t)options_get_integer(options, &specs[MEASURE_SLICES], DEFAULT_SLICE_COUNT),
		.detail = is_given(options, MEASURE_DETAIL)
		                  ? (enum detail_level)options_get_choice(options, &specs[MEASURE_DETAIL])
		                  : DETAIL_LEVEL_DEFAULT,
		.skips_replay = is_given(options, MEASURE_SKIP_SIMULATION),
		.replays_hybrid = is_given(options, MEASURE_HYBRID_REPLAY),
		.replay.simulates_gpu = is_given(options, MEASURE_SIMULATE_GPU),
		.replay.hold_back_ns = options_get_integer(options, &specs[MEASURE_HOLD_BACK], REPLAY_HOLD_BACK_NS),
	};
	if (is_given(options, MEASURE_SIMULATE_OPENMP))
		measure->replay.openmp = is_given(options, MEASURE_IDEAL_OPENMP) ? OPENMP_IDEAL : OPENMP_SIMULATED;
	if (measure->slice_count > SLICE_LIMIT)
		return FAIL(error, "--slices must be at most %u", SLICE_LIMIT);
	return read_window(measure, options, error) < 0 ? -1 : read_region_types(measure, options, error);
}
