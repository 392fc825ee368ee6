/* Attributes the difference in runtime between two runs of the same size to the POP factors.
 *
 * Runtime is the useful time of the average thread divided by parallel efficiency, which is a product of factors. The
 * share of each factor is proportional to the logarithm of its change, so the effects add up to the difference. */
#pragma once

#include "metrics/metric.h"

struct change_factor {
	enum metric_id metric; /* METRIC_NONE for the useful time of the average thread */
	uint32_t depth;
	bool is_leaf; /* the effects of these add up to the difference */
	double before, after;
	double effect; /* seconds added to the runtime */
};

struct change {
	double before, after; /* seconds */
	size_t count;         /* 0 if a runtime or a parallel efficiency is not known */
	struct change_factor factors[METRIC_END];
	size_t main_index; /* the leaf with the largest effect in the direction of the difference */
};

/* `before` and `after` hold the value of each metric, or NAN. The factors of the result are in depth-first order. */
struct change change_explain(const double before[METRIC_END], const double after[METRIC_END]);
