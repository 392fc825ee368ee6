#include "check/cause.h"

#include "base/text.h"
#include "metrics/metric.h"

#include <math.h>

constexpr double MIN_SLOWDOWN = 1.01; /* a smaller change is noise */
constexpr size_t MAX_BASELINE_LENGTH = 10;

struct factor {
	const char *key, *label, *unit;
	bool is_cost; /* a higher value means a longer runtime */
	double before, now;
};

struct entry_comparison {
	struct time_series baseline;
	const struct time_series *series; /* its last point is the slower run */
};

/* The runtime is the computation of the mean thread divided by parallel efficiency. Computation has three factors. */
static const struct factor computation_factor = { "useful_avg", "Computation per thread", "", true };
static const struct factor computation_factors[] = {
	{ "useful_ins", "The number of instructions", "", true },
	{ "ipc", "IPC", "" },
	{ "freq", "The clock rate", " GHz" },
};

void check_add_cause_names(struct string_table *names)
{
	for (enum metric_id id = METRIC_FIRST; id < METRIC_END; id++)
		string_table_add(names, string_view_from(metrics[id].key));
	string_table_add(names, string_view_from(computation_factor.key));
	for (size_t i = 0; i < COUNT_OF(computation_factors); i++)
		string_table_add(names, string_view_from(computation_factors[i].key));
}

static struct factor measure_factor(const struct entry_comparison *comparison, struct factor factor)
{
	factor.before = time_series_compute_spread(&comparison->baseline, factor.key).median;
	factor.now = time_series_get_value(comparison->series, comparison->series->points.count - 1, factor.key);
	return factor;
}

static struct factor measure_metric(const struct entry_comparison *comparison, enum metric_id id)
{
	return measure_factor(comparison, (struct factor){ metrics[id].key, metrics[id].label, "%" });
}

/* The ratio by which the change of `factor` multiplies the runtime. */
static double compute_slowdown(struct factor factor)
{
	return factor.is_cost ? factor.now / factor.before : factor.before / factor.now;
}

/* Returns the child of `parent` that fell most, or METRIC_NONE unless all children are known. */
static enum metric_id find_worst_child(const struct entry_comparison *comparison, enum metric_id parent)
{
	enum metric_id worst = METRIC_NONE;

	for (enum metric_id id = METRIC_FIRST; id < METRIC_END; id++) {
		if (metrics[id].parent != parent)
			continue;
		if (isnan(compute_slowdown(measure_metric(comparison, id))))
			return METRIC_NONE;
		if (!worst || compute_slowdown(measure_metric(comparison, id)) >
		                      compute_slowdown(measure_metric(comparison, worst)))
			worst = id;
	}
	return worst;
}

static struct factor find_worst_efficiency(const struct entry_comparison *comparison)
{
	enum metric_id id = find_worst_child(comparison, METRIC_HYBRID_EFF) ? METRIC_HYBRID_EFF : METRIC_PARALLEL_EFF;

	for (enum metric_id child; (child = find_worst_child(comparison, id));)
		id = child;
	return measure_metric(comparison, id);
}

static struct factor find_worst_computation_factor(const struct entry_comparison *comparison)
{
	struct factor worst = measure_factor(comparison, computation_factors[0]);

	for (size_t i = 0; i < COUNT_OF(computation_factors); i++) {
		const struct factor part = measure_factor(comparison, computation_factors[i]);

		if (isnan(compute_slowdown(part)))
			return measure_factor(comparison, computation_factor);
		if (compute_slowdown(part) > compute_slowdown(worst))
			worst = part;
	}
	return worst;
}

static struct slowdown_cause describe_cause(struct factor factor, size_t run_count, struct string_table *strings)
{
	const double added_percent = 100 * (compute_slowdown(factor) - 1);
	AUTO_FREE char *label = metric_format_label(factor.label, "OpenMP");
	AUTO_FREE char *change = factor.is_cost ? text_format("grew by %.1f%%", added_percent)
	                                        : text_format("fell from %.3g%s to %.3g%s", factor.before, factor.unit,
	                                                      factor.now, factor.unit);
	AUTO_FREE char *text = text_format("%s %s, against %zu earlier run%s; that alone adds %.0f%% to the runtime",
	                                   label, change, run_count, run_count == 1 ? "" : "s", added_percent);

	return (struct slowdown_cause){ factor.key, string_pool_intern(strings, text), factor.before, factor.now };
}

static void select_baseline(struct time_series *baseline, const struct time_series *series, bool with_misses)
{
	for (size_t i = series->points.count - 1; i-- && baseline->points.count < MAX_BASELINE_LENGTH;)
		if (with_misses || !series->points.items[i]->has_miss)
			VECTOR_PUSH(&baseline->points, series->points.items[i]);
}

struct slowdown_cause check_find_cause(const struct time_series *series, struct string_table *strings)
{
	struct entry_comparison comparison = { .baseline.names = series->names, .series = series };
	struct slowdown_cause cause = {};

	select_baseline(&comparison.baseline, series, false);
	if (!comparison.baseline.points.count)
		select_baseline(&comparison.baseline, series, true);
	const double by_efficiency = compute_slowdown(measure_metric(&comparison, METRIC_PARALLEL_EFF));
	const double by_computation = compute_slowdown(measure_factor(&comparison, computation_factor));

	if (isfinite(by_efficiency) && isfinite(by_computation) && fmax(by_efficiency, by_computation) > MIN_SLOWDOWN)
		cause = describe_cause(by_efficiency > by_computation ? find_worst_efficiency(&comparison)
		                                                      : find_worst_computation_factor(&comparison),
		                       comparison.baseline.points.count, strings);
	free(comparison.baseline.points.items);
	return cause;
}
