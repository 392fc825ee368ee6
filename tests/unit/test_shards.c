/* The document of a trace is independent of the number of shards and threads. The reference is a pass with one of each,
 * which test_measure.c compares with the model. */
#include "base/text.h"
#include "property_test.h"

static constexpr uint32_t ALL_FEATURES = (1 << SYNTHETIC_FEATURE_COUNT) - 1;
static constexpr uint32_t STEP_COUNT = 80;

static uint32_t region_count, phase_count;

static void compare_with_one_shard(struct test_case *test, enum medium medium)
{
	static const char *const scopes[] = { "", "", "--focus mpi", "--from 20% --to 70%", "--from 50000003@1" };
	static const char *const replays[] = { "", "", "-somp", "-scuda", "--hyb-mpiomp -scuda", "-skip-simul" };
	const char *scope = RNG_PICK(&test->rng, scopes);
	AUTO_FREE char *arguments =
		text_format("--slices 7 --region-type 1000 --region-type 60000018 --region-type 50000002 %s %s", scope,
	                    RNG_PICK(&test->rng, replays));
	struct conditions conditions = { arguments, medium, { .thread_count = 1 } };

	conditions.budget = test->seed % 2 ? 1 + rng_next_below(&test->rng, 100) : 0;
	json_t *expected = property_measure_case(test, conditions);

	region_count += json_array_size(json_object_get(expected, "regions")) > 0;
	phase_count += json_is_object(json_object_get(expected, "mpi_phase"));
	property_pick_read_options(&test->rng, &conditions);
	conditions.read_options.thread_count = 1 + rng_next_below(&test->rng, 12);
	conditions.read_options.shard_count = 1 + rng_next_below(&test->rng, SYNTHETIC_TASK_LIMIT);
	property_assert_equal(test, expected, property_measure_case(test, conditions));
	json_decref(expected);
}

static void check_sorted_trace(struct test_case *test)
{
	compare_with_one_shard(test, rng_next_below(&test->rng, MEDIUM_COUNT));
}

static void results_are_independent_of_the_shard_count(void **)
{
	property_run_cases(600, ALL_FEATURES, STEP_COUNT, check_sorted_trace);
	assert_true(region_count > 100 && phase_count > 100);
}

/* A pipe is not read again, so its warning names the first line that is out of order. */
static void check_unsorted_trace(struct test_case *test)
{
	synthetic_reorder_records(&test->synthetic, test->seed % 2 ? SYNTHETIC_SHUFFLED : SYNTHETIC_BY_THREAD);
	compare_with_one_shard(test, test->seed % 3 ? MEDIUM_PIPE : MEDIUM_FILE);
}

static void the_first_record_out_of_order_is_independent_of_the_shard_count(void **)
{
	property_run_cases(200, ALL_FEATURES, STEP_COUNT, check_unsorted_trace);
}

static void check_overlapping_states(struct test_case *test)
{
	for (size_t i = 0; i < test->synthetic.records.count; i++) {
		struct synthetic_record *record = &test->synthetic.records.items[i];

		if (record->kind == SYNTHETIC_STATE && record->end_ns > 0 && rng_is_one_in(&test->rng, 20))
			record->end_ns = test->synthetic.end_ns;
	}
	compare_with_one_shard(test, MEDIUM_FILE);
}

static void the_first_overlap_is_independent_of_the_shard_count(void **)
{
	property_run_cases(100, ALL_FEATURES, STEP_COUNT, check_overlapping_states);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(results_are_independent_of_the_shard_count),
		cmocka_unit_test(the_first_record_out_of_order_is_independent_of_the_shard_count),
		cmocka_unit_test(the_first_overlap_is_independent_of_the_shard_count),
	};

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
