/* Prints views of call trees as text, CSV or JSON. */
#pragma once

#include "calltree/query.h"
#include "print/listing.h"

struct call_tree_printer {
	struct calltree_query *query;
	FILE *out;
	enum listing_format format;
	const char *reduction_name;
	bool hot_path, imbalance;
	uint32_t depth;   /* how many levels to show */
	double threshold; /* the percentage of the total below which a row is left out */
};

/* The next three functions require calltree_query_read_source() on each source. */

/* A line for each row of the view, reduced over the profiles. */
void call_tree_write_reduced(const struct call_tree_printer *printer);

/* "a;b;c VALUE" for each path; with two sources, the second's value and then the first's. */
void call_tree_write_folded(const struct call_tree_printer *printer);

/* A line for each of `metrics`, profile and node. It reads the profiles again. */
[[nodiscard]] int call_tree_write_all_values(const struct call_tree_printer *printer,
                                             const struct calltree_metric *const *metrics, size_t metric_count,
                                             struct error *error);

/* These list the selected profiles with their roles and time by class, and the metrics with their totals. */
[[nodiscard]] int call_tree_write_profiles(const struct call_tree_printer *printer, struct error *error);
[[nodiscard]] int call_tree_write_metrics(const struct call_tree_printer *printer, struct error *error);
