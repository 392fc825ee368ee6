/* Views of a call tree. Each node contributes its values to at most one row of a view. That grouping is done for each
 * profile before the profiles are reduced, so the maximum of a function is that of a real thread. */
#pragma once

#include "base/string_table.h"
#include "calltree/tree.h"

enum calltree_shape {
	CALLTREE_NODES, /* a row for each node */
	CALLTREE_PATHS, /* for each path of frame names */
	CALLTREE_FLAT,  /* for each name and module of a frame */
};

enum calltree_channel { CALLTREE_INCLUSIVE, CALLTREE_SELF, CALLTREE_STORED_EXCLUSIVE, CALLTREE_CHANNEL_COUNT };
enum calltree_reduction { CALLTREE_SUM, CALLTREE_MEAN, CALLTREE_MIN, CALLTREE_MAX };

struct calltree_row {
	const struct calltree_node *node; /* the first node of this row */
	uint32_t parent;                  /* an earlier row, or CALLTREE_NONE */
	uint32_t depth;
	uint32_t sides; /* a bit for each tree that has this row, in the order added */
};

/* Set `shape` and `is_comparison`, and zero the rest. */
struct calltree_view {
	enum calltree_shape shape;
	bool is_comparison; /* match frames by name alone, since module names differ between builds */
	VECTOR(struct calltree_row) rows;
	uint32_t side_count;
	struct string_table names; /* of frames and modules, for the keys */
	struct map row_of_key;
};

/* The distribution of one value over the profiles. */
struct calltree_statistic {
	double sum, min, max; /* `min` is over the nonzero values */
	uint32_t nonzero_count;
	uint32_t max_profile; /* an index in the tree's profiles */
};

/* One channel of all rows. The arrays have an item for each row, and one more that stays 0. */
struct calltree_column {
	struct calltree_statistic *statistics;
	double *latest;    /* of the last profile that was added */
	uint32_t *touched; /* the rows that have a `latest` value */
	size_t touched_count;
};

/* The values of one tree in a view. A comparison has two sides. */
struct calltree_side {
	uint32_t *inclusive_row, *self_row; /* of each node; CALLTREE_NONE for none */
	struct calltree_column columns[CALLTREE_CHANNEL_COUNT];
	struct calltree_statistic total;
	uint32_t profile_count;
};

/* Adds rows for the nodes that `keep` marks (nullptr for all). In a tree view, the self value and the children of an
 * omitted node move to its nearest kept ancestor. */
struct calltree_side calltree_view_add_tree(struct calltree_view *view, const struct calltree *tree, const bool *keep);

/* Zeroes the statistics of `side`. Call it after all trees have been added to `view`. */
void calltree_side_clear(struct calltree_side *side, const struct calltree_view *view);

/* Adds the profile at `position`, with its values times `scale`. `exclusive` may be nullptr. */
void calltree_side_add_profile(struct calltree_side *side, uint32_t position, const struct calltree_values *inclusive,
                               const struct calltree_values *exclusive, double scale);

/* These reduce over the profiles that were added, where one without a value counts as 0. */
double calltree_reduce_row(const struct calltree_side *side, uint32_t row, enum calltree_channel channel,
                           enum calltree_reduction reduction);
double calltree_reduce_total(const struct calltree_side *side, enum calltree_reduction reduction);

/* Of the inclusive values of `row`. */
struct calltree_imbalance {
	double min, mean, max, ratio; /* max / mean */
	uint32_t max_profile;         /* CALLTREE_NONE if all values are 0 */
};

struct calltree_imbalance calltree_compute_imbalance(const struct calltree_side *side, uint32_t row);

struct calltree_order {
	uint32_t *rows; /* the caller frees them */
	size_t count;
};

struct calltree_sort_key {
	double first, second;
};

/* Returns the rows depth first, with siblings in descending order of `keys`, then by index. With `hot_path`, returns
 * only the largest root and, repeatedly, the largest child while its key is at least half that of its parent. */
struct calltree_order calltree_view_sort_rows(const struct calltree_view *view, const struct calltree_sort_key *keys,
                                              bool hot_path);

void calltree_side_free(struct calltree_side *side);
void calltree_view_free(struct calltree_view *view);
