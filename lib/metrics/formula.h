/* Evaluation of a metric from the raw quantities of a run and its reference. */
#pragma once

#include "metrics/metric.h"

#include <math.h>

/* In order of priority, if several apply. */
enum unavailable_reason : uint8_t {
	UNAVAILABLE_NONE,
	UNAVAILABLE_NOT_APPLICABLE,
	UNAVAILABLE_SINGLE_RUN,
	UNAVAILABLE_NO_REGION,
	UNAVAILABLE_NO_USEFUL,
	UNAVAILABLE_OTHER_SCOPE,
	UNAVAILABLE_PERCENT_WINDOW,
	UNAVAILABLE_FIXED_END,
	UNAVAILABLE_FIXED_BEGIN,
	UNAVAILABLE_EVENT_COUNTS,
	UNAVAILABLE_OTHER_HARDWARE,
	UNAVAILABLE_TIME_UNIT,
	UNAVAILABLE_PARTIAL_COUNTERS,
	UNAVAILABLE_NO_IO,
	UNAVAILABLE_WHOLE_RUN_ONLY,
	UNAVAILABLE_IMPOSSIBLE_COUNTERS,
	UNAVAILABLE_COUNTERS,
	UNAVAILABLE_INSTRUCTIONS,
	UNAVAILABLE_CYCLES,
	UNAVAILABLE_OPENMP_OVERCOUNT,
	UNAVAILABLE_REPLAY,
	UNAVAILABLE_HYBRID_REPLAY,
	UNAVAILABLE_RAW_KEY,
	UNAVAILABLE_ZERO_DIVISOR,
};

/* Packed, since a large study has millions. */
struct [[gnu::packed, gnu::aligned(4)]] cell {
	double value; /* in the unit of the metric; NAN unless `reason` is UNAVAILABLE_NONE */
	enum unavailable_reason reason;
	enum raw_key missing;      /* for UNAVAILABLE_RAW_KEY */
	bool is_reference_missing; /* the reason applies to the reference run */
	bool is_invalid;           /* a replay efficiency that rounds to over 100%, or one derived from it */
};

/* Whether there is nothing to measure, so that the missing value needs no note. */
static inline bool cell_is_inapplicable(const struct cell *cell)
{
	return cell->reason == UNAVAILABLE_NOT_APPLICABLE || cell->reason == UNAVAILABLE_NO_IO;
}

/* A new sentence on why `cell` has no value. `incomplete_run` is the run that the reason applies to. */
[[nodiscard]] char *cell_describe_reason(const struct cell *cell, const struct run *incomplete_run);

/* The parts of a machine whose work may grow at different rates. */
enum domain { DOMAIN_ALL, DOMAIN_HOST, DOMAIN_DEVICE, DOMAIN_COUNT };

struct comparison {
	const struct run *run;
	const struct run *reference; /* nullptr if `run` is the only one */
	bool is_weak;
	double workload[DOMAIN_COUNT];       /* relative to the reference; if 0, `is_weak` determines it */
	double given_workload[DOMAIN_COUNT]; /* in the unit of the user; 0 if the option was not given */
};

/* The value of a metric in its unit, or the reason why it is not available. */
struct cell formula_evaluate(enum metric_id id, const struct comparison *comparison);

/* The domain whose workload the metric `id` shows, or is scaled by. */
static inline enum domain formula_get_domain(enum metric_id id)
{
	if (id == METRIC_HOST_WORKLOAD || metrics[id].block == BLOCK_HOST)
		return DOMAIN_HOST;
	return id == METRIC_DEVICE_WORKLOAD || metrics[id].block == BLOCK_DEVICE ? DOMAIN_DEVICE : DOMAIN_ALL;
}

/* The rest is for the functions of metric_table.c. An unavailable value is NAN and propagates; `cell` records why. */
struct evaluation {
	const struct comparison *comparison;
	struct cell cell;
};

/* A larger efficiency rounds to over 100%, which a valid replay cannot give. */
constexpr double MAX_REPLAY_RATIO = 1.005;

double formula_get_raw(struct evaluation *evaluation, const struct run *run, enum raw_key key);
double formula_get_metric(struct evaluation *evaluation, enum metric_id id); /* as a ratio, not in percent */

/* Records that a value of `run` is not available, and returns NAN. */
double formula_set_unavailable(struct evaluation *evaluation, const struct run *run, enum unavailable_reason reason);

/* NAN if `divisor` is 0, since a later division would turn an infinite quotient into 0. */
static inline double formula_divide(double dividend, double divisor)
{
	return divisor == 0 ? NAN : dividend / divisor;
}
