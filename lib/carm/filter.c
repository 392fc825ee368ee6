#include "carm/filter.h"

#include "base/text.h"
#include "io/output.h"
#include "syntax/units.h"

#include <fnmatch.h>
#include <math.h>
#include <string.h>

const struct option_spec carm_read_options[CARM_READ_OPTION_COUNT + 1] = {
	[READ_WINDOW_EVENT] = { "--window-event", nullptr, OPTION_TEXT, "TYPE",
	                        "roofline: the event type whose last value is a burst's region" },
	[READ_ACCESS_BYTES] = { "--access-bytes", nullptr, OPTION_NUMBER, "N", "roofline: bytes per load or store" },
	[READ_SVE_BITS] = { "--sve-bits", nullptr, OPTION_COUNT, "N", "roofline: the Arm SVE vector length in bits" },
};

const struct option_spec carm_filter_options[FILTER_OPTION_COUNT + 1] = {
	[FILTER_WINDOW] = { "--window", "--csv", OPTION_TEXT, "CSV",
	                    "assign each burst its value in a Paraver timeline" },
	[FILTER_WINDOW_UNIT] = { "--window-unit", nullptr, OPTION_CHOICE, "us|ns|ms|s",
	                         "time unit of --window if its header has none" },
	[FILTER_MASK] = { "--mask", nullptr, OPTION_FLAG, nullptr, "keep bursts whose window value is not 0" },
	[FILTER_THREAD] = { "--thread", nullptr, OPTION_TEXT, "LIST", "keep these threads: 1.2.1,1.3.1 or '1.*.1'" },
	[FILTER_ISA] = { "--only-isa", nullptr, OPTION_TEXT, "LIST",
	                 "keep bursts with FLOPs in scalar,sse,avx2,avx512" },
	[FILTER_PRECISION] = { "--only-precision", nullptr, OPTION_TEXT, "LIST", "keep bursts with FLOPs in dp,sp" },
	[FILTER_MIN_AI] = { "--min-ai", nullptr, OPTION_TEXT, "N", "keep bursts of at least N FLOP/byte" },
	[FILTER_MIN_GFLOPS] = { "--min-gflops", nullptr, OPTION_TEXT, "N", "keep bursts of at least N GFLOP/s" },
	[FILTER_MIN_DUR] = { "--min-dur", nullptr, OPTION_TEXT, "TIME",
	                     "keep bursts of at least TIME: 50ns, or 2 for 2us" },
	[FILTER_FROM] = { "--from", nullptr, OPTION_TIME, "TIME", "keep bursts that start at or after TIME" },
	[FILTER_TO] = { "--to", nullptr, OPTION_TIME, "TIME", "keep bursts that start at or before TIME" },
	[FILTER_SYNC] = { "--sync", nullptr, OPTION_TEXT, "FILE", "read --from and --to from a .paraver_sync.csv",
	                  OPTION_INPUT_FILE },
	[FILTER_ACCUMULATE] = { "--accumulate", "-ac", OPTION_FLAG, nullptr,
	                        "sum consecutive points with equal window value" },
	[FILTER_BY] = { "--by", nullptr, OPTION_CHOICE, "value|thread|all",
	                "sum by window value, by thread, or all points" },
};

struct carm_assumptions carm_get_assumptions(const struct options *options)
{
	const struct option_value *access_bytes = options_find(options, &carm_read_options[READ_ACCESS_BYTES]);

	return (struct carm_assumptions){ access_bytes ? access_bytes->number : 0,
		                          (double)options_get_integer(options, &carm_read_options[READ_SVE_BITS], 0) };
}

static const char *get_window_event(const struct options *options)
{
	return options_get_text(options, &carm_read_options[READ_WINDOW_EVENT], nullptr);
}

static const char *get_option_text(const struct options *options, enum carm_filter_option option)
{
	return options_get_text(options, &carm_filter_options[option], nullptr);
}

/* All values given for `option`, each followed by a comma. The caller frees the string. */
static char *join_option_values(const struct options *options, enum carm_filter_option option)
{
	char *list = text_copy("");

	for (size_t i = 0; i < options->given.count; i++)
		if (options->given.items[i].spec == &carm_filter_options[option])
			text_append(&list, "%s,", options->given.items[i].text);
	return list;
}

static int parse_class_list(const struct options *options, enum carm_filter_option option, const char *const *names,
                            uint32_t name_count, uint32_t *bits, struct error *error)
{
	AUTO_FREE char *list = join_option_values(options, option), *known = text_format_list(names, name_count);

	for (char *rest, *item = strtok_r(list, ", ", &rest); item; item = strtok_r(nullptr, ", ", &rest)) {
		uint32_t index = 0;

		while (index < name_count && strcasecmp(names[index], item) != 0)
			index++;
		if (index == name_count)
			return FAIL(error, "%s accepts %s, not '%s'", carm_filter_options[option].name, known, item);
		*bits |= 1U << index;
	}
	return 0;
}

static int parse_minimum(const struct options *options, enum carm_filter_option option, double *minimum,
                         struct error *error)
{
	const char *text = get_option_text(options, option);
	char *end;

	if (!text)
		return 0;
	*minimum = strtod(text, &end);
	return !*end && *minimum >= 0 ? 0
	                              : FAIL(error, "%s takes a non-negative number, not '%s'",
	                                     carm_filter_options[option].name, text);
}

/* Paraver passes --min-dur as a number of microseconds without a unit. */
static int parse_min_duration(const char *text, int64_t *dur_ns, struct error *error)
{
	AUTO_FREE char *with_unit = text_format("%sus", text);
	const bool is_time = units_parse_time(text, dur_ns) || units_parse_time(with_unit, dur_ns);

	return is_time ? 0 : FAIL(error, "--min-dur takes a time such as 50ns or 2us, not '%s'", text);
}

static int check_combination(const struct carm_filter *filter, const struct options *options, struct error *error)
{
	const bool has_window = get_option_text(options, FILTER_WINDOW) || get_window_event(options);

	if (get_option_text(options, FILTER_WINDOW) && get_window_event(options))
		return FAIL(error, "specify --window or --window-event, not both");
	if (get_option_text(options, FILTER_ACCUMULATE) && get_option_text(options, FILTER_BY))
		return FAIL(error, "specify --accumulate or --by, not both");
	if (!has_window && (filter->masks || filter->grouping == CARM_BY_VALUE))
		return FAIL(error, "%s needs --window or --window-event", filter->masks ? "--mask" : "--by value");
	return filter->from_ns <= filter->to_ns ? 0 : FAIL(error, "--from is later than --to");
}

int carm_filter_init(struct carm_filter *filter, const struct options *options, struct error *error)
{
	*filter = (struct carm_filter){
		.grouping = (enum carm_grouping)options_get_integer(
			options, &carm_filter_options[FILTER_BY],
			get_option_text(options, FILTER_ACCUMULATE) ? CARM_BY_RUN : CARM_BY_BURST),
		.keeps_all = true,
		.masks = get_option_text(options, FILTER_MASK) != nullptr,
		.from_ns = options_get_integer(options, &carm_filter_options[FILTER_FROM], 0),
		.to_ns = options_get_integer(options, &carm_filter_options[FILTER_TO], INT64_MAX),
	};
	for (enum carm_filter_option option = FILTER_MASK; option <= FILTER_SYNC; option++)
		filter->keeps_all &= !get_option_text(options, option);
	if (parse_class_list(options, FILTER_ISA, carm_isa_names, CARM_ISA_COUNT, &filter->isas, error) < 0 ||
	    parse_class_list(options, FILTER_PRECISION, carm_precision_names, CARM_PRECISION_COUNT, &filter->precisions,
	                     error) < 0 ||
	    parse_minimum(options, FILTER_MIN_AI, &filter->min_ai, error) < 0 ||
	    parse_minimum(options, FILTER_MIN_GFLOPS, &filter->min_gflops, error) < 0 ||
	    parse_min_duration(options_get_text(options, &carm_filter_options[FILTER_MIN_DUR], "0"),
	                       &filter->min_dur_ns, error) < 0)
		return -1;
	return check_combination(filter, options, error);
}

/* Returns whether `pattern`, a thread name or a glob pattern, matches any thread. */
static bool select_matching_threads(struct carm_filter *filter, const char *pattern, const struct trace *trace)
{
	const uint32_t thread = carm_find_thread(trace, pattern);
	bool is_found = false;

	if (thread != TRACE_NO_THREAD) {
		filter->skips_thread[thread] = false;
		return true;
	}
	for (uint32_t i = 0; i < trace->thread_count; i++) {
		if (fnmatch(pattern, trace_format_thread_name(trace, i).text, 0) == 0) {
			filter->skips_thread[i] = false;
			is_found = true;
		}
	}
	return is_found;
}

static int select_threads(struct carm_filter *filter, const struct options *options, const struct trace *trace,
                          struct error *error)
{
	AUTO_FREE char *list = join_option_values(options, FILTER_THREAD);

	filter->skips_thread = memory_alloc(trace->thread_count, sizeof *filter->skips_thread);
	memset(filter->skips_thread, true, trace->thread_count);
	for (char *rest, *item = strtok_r(list, ", ", &rest); item; item = strtok_r(nullptr, ", ", &rest))
		if (!select_matching_threads(filter, item, trace))
			return FAIL(error, "%s: has no thread '%s'; its threads are 1.1.1 to %s", trace->name, item,
			            trace_format_thread_name(trace, trace->thread_count - 1).text);
	return 0;
}

static int read_sync(struct carm_filter *filter, const char *path, struct error *error)
{
	int64_t from_ns, to_ns;

	output_protect(path);
	if (carm_sync_read(path, &from_ns, &to_ns, error) < 0)
		return -1;
	filter->from_ns = max_i64(filter->from_ns, from_ns);
	filter->to_ns = min_i64(filter->to_ns, to_ns);
	return 0;
}

int carm_filter_open(struct carm_filter *filter, struct carm_window *window, const struct options *options,
                     const struct trace *trace, struct error *error)
{
	static const int64_t units_ns[] = { 1000, 1, 1000000, 1000000000 };
	const char *path = get_option_text(options, FILTER_WINDOW), *event = get_window_event(options);

	if ((get_option_text(options, FILTER_THREAD) && select_threads(filter, options, trace, error) < 0) ||
	    (get_option_text(options, FILTER_SYNC) &&
	     read_sync(filter, get_option_text(options, FILTER_SYNC), error) < 0))
		return -1;
	if (!path)
		return event ? carm_window_init_from_event(window, event, trace, error) : 0;
	AUTO_FREE char *legend = carm_window_format_legend_path(path);

	output_protect(path);
	output_protect(legend);
	return carm_window_read(window, path,
	                        units_ns[options_get_choice(options, &carm_filter_options[FILTER_WINDOW_UNIT])], trace,
	                        error);
}

int carm_filter_select_classes(struct carm_filter *filter, const struct carm_counters *counters, struct error *error)
{
	if (filter->isas && !carm_counters_have_isa(counters))
		return FAIL(error, "its counters do not distinguish ISAs; omit --only-isa");
	if (filter->precisions && !carm_counters_have_precision(counters))
		return FAIL(error, "its counters do not distinguish precisions; omit --only-precision");
	for (uint32_t i = 0; i < counters->count; i++) {
		const struct carm_counter *counter = &counters->items[i];

		if (counter->role == CARM_COUNTS_FLOPS && (!filter->isas || filter->isas >> counter->isa & 1) &&
		    (!filter->precisions || filter->precisions >> counter->precision & 1))
			filter->classes |= 1U << i;
	}
	return 0;
}

bool carm_filter_accepts(const struct carm_filter *filter, const struct carm_point *point,
                         const struct carm_burst *burst)
{
	const double *values = point->values;

	if (point->dur_ns < filter->min_dur_ns || point->start_ns < filter->from_ns ||
	    point->start_ns > filter->to_ns ||
	    (filter->masks && (values[CARM_WIN_VALUE] == 0 || isnan(values[CARM_WIN_VALUE]))))
		return false;
	/* A burst whose metric is NAN is rejected too; otherwise a sum would divide the FLOPs of some bursts by the
	 * bytes of all. */
	return (!(filter->isas | filter->precisions) || burst->counted & filter->classes) &&
	       (filter->min_gflops == 0 || values[CARM_GFLOPS] >= filter->min_gflops) &&
	       (filter->min_ai == 0 || values[CARM_AI] >= filter->min_ai);
}

void carm_filter_free(struct carm_filter *filter)
{
	free(filter->skips_thread);
}
