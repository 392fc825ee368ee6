/* Builds a view of one or two call trees from the options that select the metric, the profiles and the nodes. */
#pragma once

#include "calltree/time.h"
#include "calltree/view.h"

enum {
	CALLTREE_METRIC,
	CALLTREE_RANK,
	CALLTREE_THREAD,
	CALLTREE_STREAM,
	CALLTREE_WORKERS,
	CALLTREE_FRAMES,
	CALLTREE_FILTER,
	CALLTREE_MODULE,
	CALLTREE_EXCLUDE,
	CALLTREE_QUERY_OPTION_COUNT
};

extern const struct option_spec calltree_query_options[CALLTREE_QUERY_OPTION_COUNT + 1];

/* A tree and the selection made from it. */
struct calltree_source {
	struct calltree *tree;
	const struct calltree_metric *metric;
	double scale;      /* from its unit to that of the first source */
	bool *is_selected; /* of each profile */
	struct calltree_side side;
};

constexpr size_t CALLTREE_MAX_SOURCES = 2;

/* Set `view.shape`, `reduction` and the `tree` of one or two sources, and zero the rest. */
struct calltree_query {
	struct calltree_view view;
	struct calltree_source sources[CALLTREE_MAX_SOURCES];
	size_t source_count;
	enum calltree_reduction reduction;
};

/* Fails if a number or a pattern among the options is malformed. */
[[nodiscard]] int calltree_query_check_options(const struct options *options, struct error *error);

/* Selects the metric, profiles and nodes of each source, and adds them to the view. The second source takes the metric
 * of the first. */
[[nodiscard]] int calltree_query_start(struct calltree_query *query, const struct options *options,
                                       struct error *error);

struct calltree_visitor {
	void (*visit)(struct calltree_visitor *visitor, const struct calltree_source *source,
	              const struct calltree_profile *profile);
};

/* Clears the side of `source` and adds its selected profiles. `visitor`, unless nullptr, is called after each. */
[[nodiscard]] int calltree_query_read_source(struct calltree_query *query, struct calltree_source *source,
                                             bool with_stored_exclusive, struct calltree_visitor *visitor,
                                             struct error *error);

struct calltree_change {
	double base, value, difference, ratio; /* value - base, and value / base */
};

/* In a comparison, the first source against the base; otherwise against itself. */
struct calltree_change calltree_query_compare_row(const struct calltree_query *query, uint32_t row,
                                                  enum calltree_channel channel);

/* Computes each profile's role, and its value by class. Free `timing` even after a failure. */
[[nodiscard]] int calltree_query_measure_threads(struct calltree_source *source, struct calltree_timing *timing,
                                                 struct error *error);

/* Adds the total of each metric over the selected profiles to its item of `totals`. */
[[nodiscard]] int calltree_query_sum_metrics(struct calltree_source *source, double *totals, struct error *error);

/* Also closes the trees. */
void calltree_query_free(struct calltree_query *query);
