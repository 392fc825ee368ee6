/* The document of a trace is independent of the replay's hold-back and of the record order. */
#include "base/text.h"
#include "property_test.h"

#include <inttypes.h>
#include <stdlib.h>

enum { ALL_FEATURES = (1 << SYNTHETIC_FEATURE_COUNT) - 1, STEPS = 80 };

static const char *const replays[] = { "", "", "-somp", "-scuda", "--hyb-mpiomp -scuda" };

static uint32_t complete_count, incomplete_count;

static json_t *measure_case(struct test_case *test, const char *replay, enum medium medium, uint32_t budget)
{
	char *arguments =
		text_format("%s --slices 3 --hold-back %uns", replay,
	                    budget ? rng_next_below(&test->rng, rng_is_one_in(&test->rng, 2) ? 10 : 2000) : 1000000);
	json_t *document = property_measure_case(test, (struct conditions){ arguments, medium, .budget = budget });

	free(arguments);
	return document;
}

static uint32_t pick_budget(struct test_case *test)
{
	return 1 + rng_next_below(&test->rng, rng_is_one_in(&test->rng, 2) ? 4 : 100);
}

/* Each value from a pipe equals that from the file, or is unavailable with a warning. Releases `piped`. */
static void assert_equal_or_unavailable(const struct test_case *test, const json_t *expected, json_t *piped)
{
	json_t *values = json_deep_copy(json_object_get(expected, "raw_data")), *value;
	const bool is_complete = json_equal(values, json_object_get(piped, "raw_data"));
	const char *key;

	json_object_foreach(json_object_get(piped, "raw_data"), key, value)
		if (!json_is_null(value))
			json_object_set(values, key, value);
	property_assert_equal(test, json_object_get(expected, "raw_data"), values);
	if (!is_complete && json_equal(json_object_get(piped, "warnings"), json_object_get(expected, "warnings")))
		fail_msg("seed %" PRIu64 ": a value is unavailable without a warning", test->seed);
	++*(is_complete ? &complete_count : &incomplete_count);
	json_decref(piped);
}

static void check_budgets(struct test_case *test)
{
	const char *replay = RNG_PICK(&test->rng, replays);
	json_t *expected = measure_case(test, replay, MEDIUM_FILE, 0);

	assert_true(json_is_number(get_raw_value(expected, "runtime_dim")));
	property_assert_equal(test, expected, measure_case(test, replay, MEDIUM_FILE, pick_budget(test)));
	assert_equal_or_unavailable(test, expected, measure_case(test, replay, MEDIUM_PIPE, pick_budget(test)));
	json_decref(expected);
}

static void results_are_independent_of_budget_and_hold_back(void **)
{
	property_run_cases(600, ALL_FEATURES & ~(SYNTHETIC_MISSING_MEMBERS | SYNTHETIC_WORKER_MPI), STEPS,
	                   check_budgets);
	assert_true(complete_count > 50 && incomplete_count > 50);
}

static void results_are_independent_of_budget_with_multithreaded_mpi(void **)
{
	property_run_cases(300, ALL_FEATURES & ~SYNTHETIC_MISSING_MEMBERS, STEPS, check_budgets);
}

static void results_are_independent_of_budget_with_missing_members(void **)
{
	property_run_cases(300, ALL_FEATURES & ~SYNTHETIC_WORKER_MPI, STEPS, check_budgets);
}

/* These cases are too rare among the random traces for a short run. */
static void results_are_independent_of_budget_in_edge_cases(void **)
{
	static const struct {
		const char *name, *replay, *tasks, *records;
	} cases[] = {
		{ "a late send within an open call", "", "3(2:0,2:0,2:0)",
		  "2:0:1:2:1:212:50000001:4\n2:0:1:1:1:212:50000001:1\n2:0:1:2:1:245:50000001:6\n"
		  "2:0:1:3:1:254:50000003:19\n3:0:1:1:1:251:288:0:1:3:1:232:242:32768:7\n"
		  "3:0:1:1:1:215:288:0:1:2:1:241:266:0:7\n" },
		{ "a member that comes after a forced release", "", "3(2:0,2:0,2:0)",
		  "c:1:1:3:1:2:3\nc:1:2:2:1:3\n2:0:1:3:1:365:50000002:10:50100004:1\n"
		  "2:0:1:3:1:384:50000002:10:50100004:2\n2:0:1:2:1:399:50000002:8:50100004:1\n"
		  "2:0:1:1:1:434:50000002:10:50100004:2\n2:0:1:1:1:452:50000002:8:50100004:1\n" },
		{ "an unmatched endpoint in free time", "-somp", "3(2:0,2:0,2:0)",
		  "2:0:1:3:1:245:50000003:124\n3:0:1:3:1:245:247:0:1:1:2:311:265:32768:7\n"
		  "2:0:1:3:1:414:50000002:167\n2:0:1:1:2:450:50000002:174\n" },
		{ "a deadlock before a worker's first call", "", "1(2:0)",
		  "2:0:1:1:1:43:50000001:34\n2:0:1:1:1:44:50000001:0\n2:0:1:1:2:206:60000018:0\n"
		  "3:0:1:1:1:43:44:0:1:1:1:47:49:32768:7\n2:0:1:1:2:1068:50000001:1\n"
		  "3:0:1:1:2:1071:1075:0:1:1:1:1316:1325:32768:7\n" },
	};
	struct rng rng = { 1 };
	uint32_t failure_count = 0;

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		char *prv = text_format("#Paraver ():0_ns:0:1:%s\n%s", cases[i].tasks, cases[i].records);
		char *no_hold_back = text_format("%s --hold-back 0", cases[i].replay);
		json_t *expected = property_measure_text(&rng, prv, "", (struct conditions){ cases[i].replay });

		assert_true(json_is_number(get_raw_value(expected, "runtime_dim")));
		for (uint32_t budget = 1; budget <= 3; budget++) {
			json_t *actual = property_measure_text(&rng, prv, "",
			                                       (struct conditions){ no_hold_back, .budget = budget });

			if (!json_equal(expected, actual))
				print_error("%s: differs with a budget of %u\n", cases[i].name, budget);
			failure_count += !json_equal(expected, actual);
			json_decref(actual);
		}
		json_decref(expected);
		free(no_hold_back);
		free(prv);
	}
	assert_int_equal(failure_count, 0);
}

static void check_backlog(struct test_case *test)
{
	json_t *expected = measure_case(test, "", MEDIUM_FILE, 0);

	property_assert_equal(test, expected, measure_case(test, "", MEDIUM_FILE, pick_budget(test)));
	json_decref(expected);
}

/* Queues of thousands of steps exceed a small budget, and spill to temporary files. */
static void results_are_independent_of_spilling(void **)
{
	property_run_cases(8, SYNTHETIC_DEADLOCKS | SYNTHETIC_MISSING_MEMBERS | SYNTHETIC_SKEW | SYNTHETIC_LATE, 12000,
	                   check_backlog);
}

static void check_shuffling(struct test_case *test)
{
	static const char *const views[] = { "", "--focus mpi", "--from 20% --to 70%", "--region-type 1000",
		                             "--from 50000003@1" };
	const char *replay = RNG_PICK(&test->rng, replays);
	char *arguments = text_format("--slices 3 %s %s", replay, RNG_PICK(&test->rng, views));
	json_t *expected = property_measure_case(test, (struct conditions){ arguments });

	synthetic_reorder_records(&test->synthetic, SYNTHETIC_SHUFFLED);
	const struct trace_read_options read_options = { .thread_count = 1,
		                                         .block_size = rng_next_below(&test->rng, 200) };

	property_assert_equal(
		test, expected,
		property_measure_case(test, (struct conditions){ arguments, .read_options = read_options }));
	json_decref(expected);
	free(arguments);
}

static void a_shuffled_trace_gives_the_document_of_the_sorted_one(void **)
{
	property_run_cases(400, ALL_FEATURES, STEPS, check_shuffling);
}

static void check_unsorted_pipe(struct test_case *test)
{
	synthetic_reorder_records(&test->synthetic, test->seed % 2 ? SYNTHETIC_SHUFFLED : SYNTHETIC_BY_THREAD);
	json_t *expected = measure_case(test, "", MEDIUM_FILE, 0), *piped = measure_case(test, "", MEDIUM_PIPE, 0);

	assert_true(json_is_number(get_raw_value(piped, "runtime")));
	assert_equal_or_unavailable(test, expected, piped);
	json_decref(expected);
}

static void an_unsorted_pipe_gives_no_wrong_value(void **)
{
	property_run_cases(300, ALL_FEATURES, STEPS, check_unsorted_pipe);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(results_are_independent_of_budget_and_hold_back),
		cmocka_unit_test(results_are_independent_of_budget_with_multithreaded_mpi),
		cmocka_unit_test(results_are_independent_of_budget_with_missing_members),
		cmocka_unit_test(results_are_independent_of_budget_in_edge_cases),
		cmocka_unit_test(results_are_independent_of_spilling),
		cmocka_unit_test(a_shuffled_trace_gives_the_document_of_the_sorted_one),
		cmocka_unit_test(an_unsorted_pipe_gives_no_wrong_value),
	};

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
