#include "command.h"

#include "hpctoolkit/database.h"
#include "io/output.h"
#include "print/call_tree.h"

enum { FLAT, HOT_PATH, FOLDED, PROFILES, METRICS, IMBALANCE, DIFF, REDUCE, DEPTH, THRESHOLD, OUTPUT, OWN_OPTION_COUNT };

static const struct option_spec own_options[OWN_OPTION_COUNT + 1] = {
	[FLAT] = { "--flat", nullptr, OPTION_FLAG, nullptr, "list the functions, wherever they are called from" },
	[HOT_PATH] = { "--hot-path", nullptr, OPTION_FLAG, nullptr,
	               "follow the largest child while it has half the value" },
	[FOLDED] = { "--folded", nullptr, OPTION_FLAG, nullptr, "print folded stacks, for a flame graph" },
	[PROFILES] = { "--profiles", nullptr, OPTION_FLAG, nullptr,
	               "list the threads with their useful, MPI and OpenMP time" },
	[METRICS] = { "--metrics", nullptr, OPTION_FLAG, nullptr, "list the metrics with their totals" },
	[IMBALANCE] = { "--imbalance", nullptr, OPTION_FLAG, nullptr,
	                "show the maximum over the mean of the profiles" },
	[DIFF] = { "--diff", nullptr, OPTION_TEXT, "BASE", "show the difference from the database BASE" },
	[REDUCE] = { "--reduce", nullptr, OPTION_CHOICE, "sum|mean|min|max", "how to combine the profiles" },
	[DEPTH] = { "--depth", nullptr, OPTION_COUNT, "N", "show only the first N levels" },
	[THRESHOLD] = { "--threshold", nullptr, OPTION_NUMBER, "PERCENT",
	                "hide rows below this percentage of the total" },
	[OUTPUT] = { "--output", "-o", OPTION_TEXT, "FILE", "write to FILE instead of standard output", OPTION_OUTPUT },
};

static const struct command command = {
	.name = "hpct-tree",
	.operands = "DB",
	.summary = "Shows the calling-context tree of an HPCToolkit database.",
	.options = (const struct option_spec *const[]){ own_options, calltree_query_options, nullptr },
	.shared_options =
		(const struct option_spec *const[]){ &listing_option, &calltree_time_options[CALLTREE_MPI_NAME],
	                                             &calltree_time_options[CALLTREE_MPI_MODULE],
	                                             &calltree_time_options[CALLTREE_OMP_NAME],
	                                             &calltree_time_options[CALLTREE_OMP_MODULE], nullptr },
};

#define BIT(option) (1U << (option))
#define VIEWS (BIT(FLAT) | BIT(HOT_PATH) | BIT(FOLDED) | BIT(PROFILES) | BIT(METRICS))

/* For each option, the mask of the options that it excludes. */
static const uint32_t conflicts[OWN_OPTION_COUNT] = {
	[FLAT] = VIEWS | BIT(DEPTH),
	[HOT_PATH] = VIEWS,
	[FOLDED] = VIEWS | BIT(IMBALANCE) | BIT(DEPTH) | BIT(THRESHOLD),
	[PROFILES] = ~BIT(OUTPUT),
	[METRICS] = ~BIT(OUTPUT),
	[IMBALANCE] = BIT(DIFF) | BIT(REDUCE),
};

static const char *get_option(const struct options *options, size_t option)
{
	return options_get_text(options, &own_options[option], nullptr);
}

/* Whether the output is the table of all nodes and profiles, the only one with a metric column. */
static bool is_value_table(const struct options *options)
{
	for (size_t option = FLAT; option <= REDUCE; option++)
		if (get_option(options, option))
			return false;
	return options_get_choice(options, &listing_option) != LISTING_TABLE;
}

static size_t count_metrics(const struct options *options)
{
	size_t count = 0;

	for (size_t i = 0; i < options->given.count; i++)
		count += options->given.items[i].spec == &calltree_query_options[CALLTREE_METRIC];
	return count;
}

static void check_usage(const struct options *options)
{
	struct error error;

	if (options->operands.count != 1)
		command_fail_usage("specify one database%s",
		                   options->operands.count ? ", and another with --diff" : "");
	for (size_t option = 0; option < OWN_OPTION_COUNT; option++)
		for (size_t other = 0; other < OWN_OPTION_COUNT; other++)
			if (option != other && conflicts[option] & BIT(other) && get_option(options, option) &&
			    get_option(options, other))
				command_fail_usage("%s cannot be combined with %s", own_options[option].name,
				                   own_options[other].name);
	if (get_option(options, FOLDED) && options_get_choice(options, &listing_option) != LISTING_TABLE)
		command_fail_usage("--folded cannot be combined with --format");
	if (count_metrics(options) > 1 && !is_value_table(options))
		command_fail_usage("this view shows one --metric; only the plain --format csv or json has several");
	if (calltree_query_check_options(options, &error) < 0)
		command_fail_usage("%s", error.text);
}

/* Writes every --metric, or else the default metric. */
static int write_value_table(const struct call_tree_printer *printer, const struct options *options,
                             struct error *error)
{
	const struct calltree_source *source = printer->query->sources;
	AUTO_FREE const struct calltree_metric **metrics =
		memory_alloc(count_metrics(options), sizeof(const struct calltree_metric *));
	size_t count = 0;

	metrics[0] = source->metric;
	for (size_t i = 0; i < options->given.count; i++)
		if (options->given.items[i].spec == &calltree_query_options[CALLTREE_METRIC] &&
		    calltree_find_metric(source->tree, options->given.items[i].text, &metrics[count++], error) < 0)
			return -1;
	return call_tree_write_all_values(printer, metrics, max_size(count, 1), error);
}

static int write_view(struct calltree_query *query, const struct options *options, FILE *out, struct error *error)
{
	const struct option_value *threshold = options_find(options, &own_options[THRESHOLD]);
	const struct call_tree_printer printer = {
		.query = query,
		.out = out,
		.format = options_get_choice(options, &listing_option),
		.reduction_name = options_get_text(options, &own_options[REDUCE], "sum"),
		.hot_path = get_option(options, HOT_PATH),
		.imbalance = get_option(options, IMBALANCE),
		.depth = (uint32_t)options_get_integer(options, &own_options[DEPTH], UINT32_MAX),
		.threshold = threshold ? threshold->number : 0,
	};
	const bool is_node_table = printer.format != LISTING_TABLE && query->view.shape == CALLTREE_NODES;
	const bool needs_profiles =
		get_option(options, PROFILES) || printer.imbalance || query->reduction != CALLTREE_SUM;

	for (size_t i = 0; i < query->source_count; i++)
		if (needs_profiles && calltree_require_profiles(query->sources[i].tree, error) < 0)
			return -1;
	if (get_option(options, PROFILES))
		return call_tree_write_profiles(&printer, error);
	if (get_option(options, METRICS))
		return call_tree_write_metrics(&printer, error);
	for (size_t i = 0; i < query->source_count; i++)
		if (calltree_query_read_source(query, &query->sources[i], is_node_table, nullptr, error) < 0)
			return -1;
	if (is_value_table(options))
		return write_value_table(&printer, options, error);
	(get_option(options, FOLDED) ? call_tree_write_folded : call_tree_write_reduced)(&printer);
	return 0;
}

static int run_query(struct calltree_query *query, const struct options *options, struct error *error)
{
	const char *path = options->operands.items[0], *base = get_option(options, DIFF);
	struct output output;

	query->reduction = options_get_choice(options, &own_options[REDUCE]);
	query->view.shape = get_option(options, FLAT)             ? CALLTREE_FLAT
	                    : base || get_option(options, FOLDED) ? CALLTREE_PATHS
	                                                          : CALLTREE_NODES;
	for (size_t i = 0; i < (base ? 2 : 1); i++) {
		if (get_option(options, OUTPUT))
			hpct_protect_database(i ? base : path);
		if (hpct_open_database(&query->sources[i].tree, i ? base : path, error) < 0)
			return -1;
	}
	if (base)
		hpct_align_frames(query->sources[0].tree, query->sources[1].tree);
	if (calltree_query_start(query, options, error) < 0 ||
	    output_open(&output, get_option(options, OUTPUT), error) < 0)
		return -1;
	if (write_view(query, options, output.stream, error) == 0)
		return output_close(&output, error);
	output_discard(&output);
	return -1;
}

int main(int, char **argv)
{
	const struct options *options = command_start(&command, argv);
	[[gnu::cleanup(calltree_query_free)]] struct calltree_query query = {};
	struct error error;

	check_usage(options);
	return (int)command_finish(run_query(&query, options, &error), &error);
}
