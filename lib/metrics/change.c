#include "metrics/change.h"

#include <math.h>

struct pair {
	const double *before, *after;
	double weight; /* seconds per unit of a logarithm */
};

static double get_positive_value(const double *values, enum metric_id id)
{
	return values[id] > 0 ? values[id] : NAN;
}

static bool is_known(const struct pair *pair, enum metric_id id)
{
	return !isnan(get_positive_value(pair->before, id) + get_positive_value(pair->after, id));
}

static double compute_log_ratio(const struct pair *pair, enum metric_id id)
{
	return log(get_positive_value(pair->after, id) / get_positive_value(pair->before, id));
}

/* Whether the children of `id` that both runs have account for all of its change. */
static bool is_product_of_children(const struct pair *pair, enum metric_id id)
{
	double residual = compute_log_ratio(pair, id);
	size_t count = 0;

	for (enum metric_id child = METRIC_FIRST; child < METRIC_END; child++) {
		if (metric_is_child(child, id) && is_known(pair, child)) {
			residual -= compute_log_ratio(pair, child);
			count++;
		}
	}
	return count > 1 && fabs(residual) < 1e-6;
}

static void add_tree(struct change *change, const struct pair *pair, enum metric_id id, uint32_t depth)
{
	const bool is_leaf = !is_product_of_children(pair, id);

	change->factors[change->count++] = (struct change_factor){ id,
		                                                   depth,
		                                                   is_leaf,
		                                                   get_positive_value(pair->before, id),
		                                                   get_positive_value(pair->after, id),
		                                                   -pair->weight * compute_log_ratio(pair, id) };
	for (enum metric_id child = METRIC_FIRST; child < METRIC_END && !is_leaf; child++)
		if (metric_is_child(child, id) && is_known(pair, child))
			add_tree(change, pair, child, depth + 1);
}

struct change change_explain(const double before[METRIC_END], const double after[METRIC_END])
{
	static const enum metric_id roots[] = { METRIC_HOST_PARALLEL_EFF, METRIC_HYBRID_EFF, METRIC_PARALLEL_EFF };
	struct change change = { get_positive_value(before, METRIC_ELAPSED_TIME),
		                 get_positive_value(after, METRIC_ELAPSED_TIME) };
	const double difference = change.after - change.before;
	const struct pair pair = { before, after,
		                   difference == 0 ? change.before : difference / log1p(difference / change.before) };
	const enum metric_id *root = roots;

	while (root < roots + COUNT_OF(roots) && !is_known(&pair, *root))
		root++;
	if (root == roots + COUNT_OF(roots) || isnan(difference))
		return change;
	const double useful_before = change.before * get_positive_value(before, *root) / 100,
		     useful_after = change.after * get_positive_value(after, *root) / 100;

	change.factors[change.count++] = (struct change_factor){
		METRIC_NONE, 0, true, useful_before, useful_after, pair.weight * log(useful_after / useful_before)
	};
	add_tree(&change, &pair, *root, 0);
	for (size_t i = 1; i < change.count; i++)
		if (change.factors[i].is_leaf &&
		    copysign(1, difference) * (change.factors[i].effect - change.factors[change.main_index].effect) > 0)
			change.main_index = i;
	return change;
}
