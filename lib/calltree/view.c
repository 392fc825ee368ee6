#include "calltree/view.h"

#include "base/text.h"
#include "io/path.h"

/* Without debug information a function is "NAME [MODULE]". A placeholder such as "<unknown procedure> 0x1f720" means
 * nothing without its module. */
static struct string_view strip_module(struct string_view name, const char *module)
{
	const size_t suffix = strlen(module) + strlen(" []");

	if (*name.start == '<' || name.length <= suffix)
		return name;
	const char *end = name.start + name.length - suffix;

	if (text_starts_with(end, " [") && text_starts_with(end + 2, module) && end[suffix - 1] == ']')
		name.length -= suffix;
	return name;
}

static uint64_t make_row_key(struct calltree_view *view, const struct calltree_node *node, uint32_t parent)
{
	const char *module = path_get_basename(node->module);
	const struct string_view frame = string_view_from(node->frame);

	if (view->is_comparison)
		return map_make_key(parent, string_table_add(&view->names, strip_module(frame, module)));
	return map_make_key(view->shape == CALLTREE_FLAT ? string_table_add(&view->names, string_view_from(module))
	                                                 : parent,
	                    string_table_add(&view->names, frame));
}

static uint32_t find_or_add_row(struct calltree_view *view, const struct calltree_node *node, uint32_t parent)
{
	const uint32_t depth = parent == CALLTREE_NONE ? 0 : view->rows.items[parent].depth + 1;
	uint32_t row = (uint32_t)view->rows.count;

	if (view->shape != CALLTREE_NODES) {
		const uint64_t key = make_row_key(view, node, parent);

		if ((row = map_get(&view->row_of_key, key)) == MAP_ABSENT)
			map_put(&view->row_of_key, key, row = (uint32_t)view->rows.count);
	}
	if (row == view->rows.count)
		VECTOR_PUSH(&view->rows, (struct calltree_row){ node, parent, depth });
	view->rows.items[row].sides |= 1U << view->side_count;
	return row;
}

/* The inclusive value of a recursive call is part of the outermost one's already. */
static void drop_inner_calls(const struct calltree *tree, size_t row_count, uint32_t *inclusive_row)
{
	AUTO_FREE uint32_t *ends = memory_alloc(tree->nodes.count, sizeof *ends); /* the last node below each */
	AUTO_FREE uint32_t *covered = memory_alloc(row_count, sizeof *covered); /* the node after a row's latest call */

	for (uint32_t i = (uint32_t)tree->nodes.count; i-- > 0;) {
		const uint32_t parent = tree->nodes.items[i].parent;

		ends[i] = ends[i] ? ends[i] : i;
		if (parent != CALLTREE_NONE && !ends[parent])
			ends[parent] = ends[i];
	}
	for (uint32_t i = 0; i < tree->nodes.count; i++) {
		const uint32_t row = inclusive_row[i];

		if (row != CALLTREE_NONE && i < covered[row])
			inclusive_row[i] = CALLTREE_NONE;
		else if (row != CALLTREE_NONE)
			covered[row] = ends[i] + 1;
	}
}

struct calltree_side calltree_view_add_tree(struct calltree_view *view, const struct calltree *tree, const bool *keep)
{
	const bool is_flat = view->shape == CALLTREE_FLAT;
	const struct calltree_side side = { memory_alloc(tree->nodes.count, sizeof(uint32_t)),
		                            memory_alloc(tree->nodes.count, sizeof(uint32_t)) };

	for (size_t i = 0; i < tree->nodes.count; i++) {
		const struct calltree_node *node = &tree->nodes.items[i];
		const bool has_row = (!keep || keep[i]) && (node->frame || view->shape == CALLTREE_NODES);
		const uint32_t inherited = node->parent == CALLTREE_NONE || (is_flat && node->frame)
		                                   ? CALLTREE_NONE
		                                   : side.self_row[node->parent];

		side.inclusive_row[i] = has_row ? find_or_add_row(view, node, inherited) : CALLTREE_NONE;
		side.self_row[i] = has_row ? side.inclusive_row[i] : inherited;
	}
	if (is_flat)
		drop_inner_calls(tree, view->rows.count, side.inclusive_row);
	view->side_count++;
	return side;
}

static void free_columns(struct calltree_side *side)
{
	for (enum calltree_channel channel = 0; channel < CALLTREE_CHANNEL_COUNT; channel++) {
		free(side->columns[channel].statistics);
		free(side->columns[channel].latest);
		free(side->columns[channel].touched);
	}
}

void calltree_side_clear(struct calltree_side *side, const struct calltree_view *view)
{
	const size_t capacity = view->rows.count + 1;

	free_columns(side);
	*side = (struct calltree_side){ side->inclusive_row, side->self_row };
	for (enum calltree_channel channel = 0; channel < CALLTREE_CHANNEL_COUNT; channel++)
		side->columns[channel] =
			(struct calltree_column){ memory_alloc(capacity, sizeof(struct calltree_statistic)),
			                          memory_alloc(capacity, sizeof(double)),
			                          memory_alloc(capacity, sizeof(uint32_t)) };
}

/* `value` is above 0. */
INLINE void add_to_statistic(struct calltree_statistic *statistic, double value, uint32_t position)
{
	statistic->sum += value;
	if (UNLIKELY(!statistic->nonzero_count++ || value < statistic->min))
		statistic->min = value;
	if (UNLIKELY(value > statistic->max)) {
		statistic->max = value;
		statistic->max_profile = position;
	}
}

static void add_to_column(struct calltree_side *side, enum calltree_channel channel,
                          const struct calltree_values *values, double scale, uint32_t position)
{
	struct calltree_column *column = &side->columns[channel];
	const bool is_self = channel == CALLTREE_SELF;
	const double *value_of_node = is_self ? values->self : values->stored;
	const uint32_t *row_of_node = is_self ? side->self_row : side->inclusive_row;
	const uint32_t *nodes = is_self ? values->sampled : values->nodes;
	struct calltree_statistic *statistics = column->statistics;
	double *latest = column->latest;
	uint32_t *touched = column->touched;
	size_t count = 0;

	for (size_t i = 0, end = column->touched_count; i < end; i++)
		latest[touched[i]] = 0;
	for (size_t i = 0, end = is_self ? values->sampled_count : values->count; i < end; i++) {
		const uint32_t node = nodes[i], row = row_of_node[node];

		if (row == CALLTREE_NONE)
			continue;
		/* No value is negative. */
		const double before = latest[row], after = before + scale * value_of_node[node];

		latest[row] = after;
		touched[count] = row;
		count += !(before > 0) & (after > 0);
	}
	column->touched_count = count;
	for (size_t i = 0; i < count; i++)
		add_to_statistic(&statistics[touched[i]], latest[touched[i]], position);
}

void calltree_side_add_profile(struct calltree_side *side, uint32_t position, const struct calltree_values *inclusive,
                               const struct calltree_values *exclusive, double scale)
{
	add_to_column(side, CALLTREE_INCLUSIVE, inclusive, scale, position);
	add_to_column(side, CALLTREE_SELF, inclusive, scale, position);
	if (exclusive)
		add_to_column(side, CALLTREE_STORED_EXCLUSIVE, exclusive, scale, position);
	if (inclusive->total > 0)
		add_to_statistic(&side->total, scale * inclusive->total, position);
	side->profile_count++;
}

static double reduce_statistic(const struct calltree_statistic *statistic, uint32_t profile_count,
                               enum calltree_reduction reduction)
{
	if (reduction == CALLTREE_MIN)
		return statistic->nonzero_count < profile_count ? 0 : statistic->min;
	if (reduction == CALLTREE_MAX)
		return statistic->max;
	return reduction == CALLTREE_MEAN ? statistic->sum / profile_count : statistic->sum;
}

double calltree_reduce_row(const struct calltree_side *side, uint32_t row, enum calltree_channel channel,
                           enum calltree_reduction reduction)
{
	return reduce_statistic(&side->columns[channel].statistics[row], side->profile_count, reduction);
}

double calltree_reduce_total(const struct calltree_side *side, enum calltree_reduction reduction)
{
	return reduce_statistic(&side->total, side->profile_count, reduction);
}

struct calltree_imbalance calltree_compute_imbalance(const struct calltree_side *side, uint32_t row)
{
	const struct calltree_statistic *values = &side->columns[CALLTREE_INCLUSIVE].statistics[row];
	const double min = reduce_statistic(values, side->profile_count, CALLTREE_MIN);
	const double mean = reduce_statistic(values, side->profile_count, CALLTREE_MEAN);

	return (struct calltree_imbalance){ min, mean, values->max, values->max / mean,
		                            values->nonzero_count ? values->max_profile : CALLTREE_NONE };
}

struct sibling {
	struct calltree_sort_key key;
	uint32_t row;
};

static int compare_siblings(const void *first, const void *second)
{
	const struct sibling *a = first, *b = second;

	if (a->key.first != b->key.first)
		return a->key.first > b->key.first ? -1 : 1;
	if (a->key.second != b->key.second)
		return a->key.second > b->key.second ? -1 : 1;
	return a->row < b->row ? -1 : 1;
}

struct calltree_order calltree_view_sort_rows(const struct calltree_view *view, const struct calltree_sort_key *keys,
                                              bool hot_path)
{
	const uint32_t count = (uint32_t)view->rows.count;
	AUTO_FREE struct sibling *sorted = memory_alloc(count + 1, sizeof *sorted);
	/* Each holds a row plus 1, so 0 is none. The roots are the children of 0. */
	AUTO_FREE uint32_t *first_child = memory_alloc(count + 1, sizeof *first_child);
	AUTO_FREE uint32_t *next = memory_alloc(count + 1, sizeof *next);
	struct calltree_order order = { memory_alloc(count + 1, sizeof *order.rows) };

	for (uint32_t row = 0; row < count; row++)
		sorted[row] = (struct sibling){ keys[row], row };
	qsort(sorted, count, sizeof *sorted, compare_siblings);
	for (uint32_t i = count; i-- > 0;) {
		uint32_t *head = &first_child[(uint32_t)(view->rows.items[sorted[i].row].parent + 1)];

		next[sorted[i].row + 1] = *head;
		*head = sorted[i].row + 1;
	}
	for (uint32_t link = first_child[0]; link;) {
		const uint32_t row = link - 1, parent = view->rows.items[row].parent;

		if (hot_path &&
		    (keys[row].first == 0 || (parent != CALLTREE_NONE && 2 * keys[row].first < keys[parent].first)))
			break;
		order.rows[order.count++] = row;
		if (first_child[link] || hot_path) {
			link = first_child[link];
			continue;
		}
		while (link && !next[link])
			link = view->rows.items[link - 1].parent + 1;
		link = next[link];
	}
	return order;
}

void calltree_side_free(struct calltree_side *side)
{
	free(side->inclusive_row);
	free(side->self_row);
	free_columns(side);
}

void calltree_view_free(struct calltree_view *view)
{
	free(view->rows.items);
	string_table_free(&view->names);
	map_free(&view->row_of_key);
}
