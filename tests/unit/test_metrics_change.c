/* Expected values are arithmetic: runtime = useful time / (load balance x Serialization x Transfer). */
#include "metrics/change.h"
#include "rng.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { USEFUL, BALANCE, SERIALIZATION, TRANSFER, FACTOR_COUNT };

static void compute_metrics(const double factors[FACTOR_COUNT], double values[METRIC_END])
{
	const double communication = factors[SERIALIZATION] * factors[TRANSFER];

	for (size_t i = 0; i < METRIC_END; i++)
		values[i] = NAN;
	values[METRIC_ELAPSED_TIME] = factors[USEFUL] / (factors[BALANCE] * communication);
	values[METRIC_PARALLEL_EFF] = 100 * factors[BALANCE] * communication;
	values[METRIC_LOAD_BALANCE] = 100 * factors[BALANCE];
	values[METRIC_COMM_EFF] = 100 * communication;
	values[METRIC_SERIAL_EFF] = 100 * factors[SERIALIZATION];
	values[METRIC_TRANSFER_EFF] = 100 * factors[TRANSFER];
}

/* `missing_metric` is not available in the later run. */
static struct change explain_factors(const double *old_factors, const double *new_factors,
                                     enum metric_id missing_metric)
{
	double before[METRIC_END], after[METRIC_END];

	compute_metrics(old_factors, before);
	compute_metrics(new_factors, after);
	after[missing_metric] = NAN;
	return change_explain(before, after);
}

static double draw_factor(struct rng *rng)
{
	return (50 + rng_next_below(rng, 950)) / 1000.0;
}

static void effects_add_up_to_the_difference(void **)
{
	struct rng rng = { 1 };

	for (int test = 0; test < 1000; test++) {
		double before[FACTOR_COUNT], after[FACTOR_COUNT], sum = 0;

		for (size_t i = 0; i < FACTOR_COUNT; i++) {
			before[i] = draw_factor(&rng);
			after[i] = draw_factor(&rng);
		}
		const struct change change = explain_factors(before, after, test % 2 ? METRIC_SERIAL_EFF : METRIC_NONE);

		assert_int_equal(change.count, test % 2 ? 4 : 6);
		for (size_t i = 0; i < change.count; i++)
			sum += change.factors[i].is_leaf ? change.factors[i].effect : 0;
		assert_true(fabs(sum - (change.after - change.before)) < 1e-9 * (change.before + change.after));
	}
}

static void the_only_changed_factor_is_the_main_factor(void **)
{
	const enum metric_id ids[] = { METRIC_NONE, METRIC_LOAD_BALANCE, METRIC_SERIAL_EFF, METRIC_TRANSFER_EFF };
	const double before[] = { 8, 0.8, 0.8, 0.8 };

	for (size_t i = 0; i < 2 * (size_t)FACTOR_COUNT; i++) {
		double after[] = { 8, 0.8, 0.8, 0.8 };

		after[i / 2] *= i % 2 ? 1.1 : 0.5;
		const struct change change = explain_factors(before, after, METRIC_NONE);

		assert_int_equal(change.factors[change.main_index].metric, ids[i / 2]);
		assert_true(fabs(change.factors[change.main_index].effect - (change.after - change.before)) < 1e-9);
	}
}

static void nothing_is_explained_without_a_runtime(void **)
{
	const double factors[] = { 8, 0.8, 0.8, 0.8 };

	assert_int_equal(explain_factors(factors, factors, METRIC_ELAPSED_TIME).count, 0);
	assert_int_equal(explain_factors(factors, factors, METRIC_PARALLEL_EFF).count, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(effects_add_up_to_the_difference),
		cmocka_unit_test(the_only_changed_factor_is_the_main_factor),
		cmocka_unit_test(nothing_is_explained_without_a_runtime),
	};

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
