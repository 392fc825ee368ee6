#include "calltree/query.h"

#include "base/text.h"
#include "calltree/scan.h"
#include "io/path.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <math.h>
#include <pcre2.h>
#include <stdlib.h>
#include <string.h>

const struct option_spec calltree_query_options[CALLTREE_QUERY_OPTION_COUNT + 1] = {
	[CALLTREE_METRIC] = { "--metric", "-m", OPTION_TEXT, "NAME",
	                      "the metric; by default time, GPUOP or the first" },
	[CALLTREE_RANK] = { "--rank", "-r", OPTION_TEXT, "N", "only that rank, from 0" },
	[CALLTREE_THREAD] = { "--thread", "-t", OPTION_TEXT, "N", "only that thread of each rank, from 0" },
	[CALLTREE_STREAM] = { "--stream", nullptr, OPTION_TEXT, "N", "only that GPU stream of each rank" },
	[CALLTREE_WORKERS] = { "--workers", nullptr, OPTION_FLAG, nullptr, "exclude helper threads and GPU streams" },
	[CALLTREE_FRAMES] = { "--frames", nullptr, OPTION_FLAG, nullptr,
	                      "only functions: no loops, lines or call sites" },
	[CALLTREE_FILTER] = { "--filter", nullptr, OPTION_TEXT, "REGEX", "only nodes whose name matches" },
	[CALLTREE_MODULE] = { "--module", nullptr, OPTION_TEXT, "REGEX",
	                      "only nodes whose library or program matches" },
	[CALLTREE_EXCLUDE] = { "--exclude", nullptr, OPTION_TEXT, "REGEX", "exclude nodes whose name matches" },
};

static const char *get_option(const struct options *options, size_t option)
{
	return options_get_text(options, &calltree_query_options[option], nullptr);
}

/* Clears `keep` for the nodes that `pattern` rejects. A node that names no module inherits its parent's match. */
static int apply_pattern(const struct calltree *tree, size_t option, const char *pattern, bool *keep,
                         struct error *error)
{
	int code;
	PCRE2_SIZE offset;
	PCRE2_UCHAR cause[256];

	if (!pattern)
		return 0;
	pcre2_code *compiled = pcre2_compile((PCRE2_SPTR)pattern, PCRE2_ZERO_TERMINATED, 0, &code, &offset, nullptr);

	if (!compiled) {
		pcre2_get_error_message(code, cause, sizeof cause);
		return FAIL(error, "%s: is not a valid regular expression: %s", pattern, (const char *)cause);
	}
	pcre2_match_data *data = memory_require(pcre2_match_data_create(1, nullptr));
	AUTO_FREE bool *matches = memory_alloc(tree->nodes.count, sizeof *matches);
	int result = 0;

	pcre2_jit_compile(compiled, PCRE2_JIT_COMPLETE);
	for (size_t i = 0; i < tree->nodes.count && result == 0; i++) {
		const struct calltree_node *node = &tree->nodes.items[i];
		AUTO_FREE char *text = option == CALLTREE_MODULE ? text_copy(path_get_basename(node->module))
		                                                 : calltree_format_label(node);
		const int found = pcre2_match(compiled, (PCRE2_SPTR)text, PCRE2_ZERO_TERMINATED, 0, 0, data, nullptr);
		const bool inherits = !*text && !node->frame && node->parent != CALLTREE_NONE;

		if (found < PCRE2_ERROR_NOMATCH)
			result = FAIL(error, "%s: takes too long to match; simplify it", pattern);
		matches[i] = inherits ? matches[node->parent] : found >= 0;
		keep[i] &= matches[i] != (option == CALLTREE_EXCLUDE);
	}
	pcre2_match_data_free(data);
	pcre2_code_free(compiled);
	return result;
}

int calltree_query_check_options(const struct options *options, struct error *error)
{
	for (size_t option = CALLTREE_RANK; option <= CALLTREE_STREAM; option++) {
		const char *text = get_option(options, option);

		if (text && (!*text || text[strspn(text, "0123456789")]))
			return FAIL(error, "%s takes a non-negative integer, not \"%s\"",
			            calltree_query_options[option].name, text);
	}
	if (get_option(options, CALLTREE_THREAD) && get_option(options, CALLTREE_STREAM))
		return FAIL(error, "--thread cannot be combined with --stream");
	/* On an empty tree, a pattern is only compiled. */
	for (size_t option = CALLTREE_FILTER; option <= CALLTREE_EXCLUDE; option++)
		if (apply_pattern(&(struct calltree){}, option, get_option(options, option), nullptr, error) < 0)
			return -1;
	return 0;
}

static const struct calltree_metric *get_default_metric(const struct calltree *tree)
{
	const struct calltree_metric *time = calltree_find_clock(tree, nullptr).metric;

	return time ? time : &tree->metrics.items[tree->fallback_metric];
}

/* The same clock can have different units in the two trees. */
static int match_metric(struct calltree_source *source, const struct calltree_source *first, struct error *error)
{
	const struct calltree_clock expected = calltree_find_clock(first->tree, first->metric);

	for (size_t i = 0; expected.metric && i < source->tree->metrics.count; i++) {
		const struct calltree_clock clock = calltree_find_clock(source->tree, &source->tree->metrics.items[i]);

		if (clock.metric && strcmp(clock.name, expected.name) == 0) {
			source->metric = clock.metric;
			source->scale = isnan(clock.seconds) ? 1 : clock.seconds / expected.seconds;
			return 0;
		}
	}
	return calltree_find_metric(source->tree, first->metric->name, &source->metric, error);
}

static bool matches_number(const char *expected, uint32_t number)
{
	return !expected || strtoull(expected, nullptr, 10) == number;
}

static int select_profiles(struct calltree_source *source, const struct options *options, struct error *error)
{
	struct calltree *tree = source->tree;
	const char *rank = get_option(options, CALLTREE_RANK), *thread = get_option(options, CALLTREE_THREAD),
		   *stream = get_option(options, CALLTREE_STREAM), *workers = get_option(options, CALLTREE_WORKERS);
	[[gnu::cleanup(calltree_timing_free)]] struct calltree_timing timing = {};
	bool any = false;

	if ((rank || thread || stream || workers) && calltree_require_profiles(tree, error) < 0)
		return -1;
	if (workers && calltree_measure_threads(&timing, tree, get_default_metric(tree), false, error) < 0)
		return -1;
	source->is_selected = memory_alloc(tree->profiles.count, sizeof *source->is_selected);
	for (size_t i = 0; i < tree->profiles.count; i++) {
		const struct calltree_profile *profile = &tree->profiles.items[i];

		any |= source->is_selected[i] = matches_number(rank, profile->rank) &&
		                                !(profile->is_gpu ? thread : stream) &&
		                                matches_number(profile->is_gpu ? stream : thread, profile->thread) &&
		                                (!timing.threads || timing.threads[i].role == CALLTREE_WORKER);
	}
	if (!any)
		return FAIL(error, "%s: has no such rank, thread or stream; --profiles lists the available ones",
		            tree->path);
	return 0;
}

static int add_source(struct calltree_query *query, size_t index, const struct options *options, struct error *error)
{
	struct calltree_source *source = &query->sources[index];
	const struct calltree *tree = source->tree;
	const char *name = get_option(options, CALLTREE_METRIC);
	const bool only_frames = get_option(options, CALLTREE_FRAMES);
	AUTO_FREE bool *keep = memory_alloc(tree->nodes.count, sizeof *keep);

	source->metric = get_default_metric(tree);
	source->scale = 1;
	calltree_classify_nodes(source->tree, options);
	if ((index ? match_metric(source, query->sources, error) < 0
	           : name && calltree_find_metric(tree, name, &source->metric, error) < 0) ||
	    select_profiles(source, options, error) < 0)
		return -1;
	for (size_t i = 0; i < tree->nodes.count; i++)
		keep[i] = !only_frames || tree->nodes.items[i].frame;
	for (size_t option = CALLTREE_FILTER; option <= CALLTREE_EXCLUDE; option++)
		if (apply_pattern(tree, option, get_option(options, option), keep, error) < 0)
			return -1;
	source->side = calltree_view_add_tree(&query->view, tree, keep);
	return 0;
}

int calltree_query_start(struct calltree_query *query, const struct options *options, struct error *error)
{
	query->view.is_comparison = query->sources[1].tree;
	query->source_count = query->view.is_comparison ? 2 : 1;
	for (size_t i = 0; i < query->source_count; i++)
		if (add_source(query, i, options, error) < 0)
			return -1;
	return 0;
}

struct source_scan {
	struct calltree_scan scan;
	struct calltree_source *source;
	struct calltree_visitor *visitor;
};

static void add_to_side(struct calltree_scan *scan, uint32_t index, const struct calltree_values *values)
{
	const struct source_scan *state = (struct source_scan *)scan;
	struct calltree_source *source = state->source;

	calltree_side_add_profile(&source->side, index, &values[0], scan->has_exclusive_key ? &values[1] : nullptr,
	                          source->scale);
	if (state->visitor)
		state->visitor->visit(state->visitor, source, &source->tree->profiles.items[index]);
}

int calltree_query_read_source(struct calltree_query *query, struct calltree_source *source, bool with_stored_exclusive,
                               struct calltree_visitor *visitor, struct error *error)
{
	const uint32_t keys[] = { source->metric->inclusive, source->metric->exclusive };
	struct source_scan state = { { source->tree, source->is_selected, keys, with_stored_exclusive ? 2 : 1,
		                       with_stored_exclusive, .visit = add_to_side },
		                     source,
		                     visitor };

	calltree_side_clear(&source->side, &query->view);
	return calltree_scan_profiles(&state.scan, error);
}

struct calltree_change calltree_query_compare_row(const struct calltree_query *query, uint32_t row,
                                                  enum calltree_channel channel)
{
	const double base =
		calltree_reduce_row(&query->sources[query->source_count - 1].side, row, channel, query->reduction);
	const double value = calltree_reduce_row(&query->sources[0].side, row, channel, query->reduction);

	return (struct calltree_change){ base, value, value - base, value / base };
}

/* Roles are always derived from the default metric, whichever metric is shown. */
int calltree_query_measure_threads(struct calltree_source *source, struct calltree_timing *timing, struct error *error)
{
	struct calltree *tree = source->tree;
	[[gnu::cleanup(calltree_timing_free)]] struct calltree_timing default_timing = {};
	int result = calltree_measure_threads(timing, tree, source->metric, false, error);

	if (result == 0 && source->metric != get_default_metric(tree))
		result = calltree_measure_threads(&default_timing, tree, get_default_metric(tree), false, error);
	for (size_t i = 0; default_timing.threads && i < tree->profiles.count; i++)
		timing->threads[i].role = default_timing.threads[i].role;
	return result;
}

struct total_scan {
	struct calltree_scan scan;
	double *totals; /* of each key */
};

static void add_to_totals(struct calltree_scan *scan, uint32_t, const struct calltree_values *values)
{
	for (size_t i = 0; i < scan->key_count; i++)
		((struct total_scan *)scan)->totals[i] += values[i].total;
}

int calltree_query_sum_metrics(struct calltree_source *source, double *totals, struct error *error)
{
	constexpr size_t METRICS_PER_PASS = 16; /* each takes memory for every node */
	const struct calltree *tree = source->tree;

	for (size_t first = 0; first < tree->metrics.count; first += METRICS_PER_PASS) {
		const size_t count = min_size(tree->metrics.count - first, METRICS_PER_PASS);
		uint32_t keys[METRICS_PER_PASS];
		struct total_scan state = { { tree, source->is_selected, keys, count, .visit = add_to_totals },
			                    totals + first };

		for (size_t i = 0; i < count; i++)
			keys[i] = tree->metrics.items[first + i].inclusive;
		if (calltree_scan_profiles(&state.scan, error) < 0)
			return -1;
	}
	return 0;
}

void calltree_query_free(struct calltree_query *query)
{
	for (size_t i = 0; i < CALLTREE_MAX_SOURCES; i++) {
		calltree_side_free(&query->sources[i].side);
		free(query->sources[i].is_selected);
		calltree_close(query->sources[i].tree);
	}
	calltree_view_free(&query->view);
}
