/* Compares the measures of random synthetic traces with the reference model, for the entire run and for windows. */
#include "base/text.h"
#include "model.h"
#include "property_test.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

static constexpr uint32_t ALL_FEATURES = (1 << SYNTHETIC_FEATURE_COUNT) - 1;
static constexpr uint32_t STEP_COUNT = 80;

static uint32_t defined_count, deadlock_count;

static void assert_value(const struct test_case *test, const char *name, int64_t actual, int64_t expected)
{
	if (actual != expected)
		fail_msg("seed %" PRIu64 ", features %#x: %s is %" PRId64 ", not %" PRId64, test->seed,
		         test->synthetic.features, name, actual, expected);
}

static void assert_time(const struct test_case *test, const json_t *document, const char *key, int64_t expected_ns)
{
	assert_value(test, key, get_time_ns(get_raw_value(document, key)), expected_ns);
}

static json_t *get_cell(const json_t *document, const char *table, const char *column, size_t row)
{
	return json_array_get(json_object_get(json_object_get(document, table), column), row);
}

static struct model_window get_full_window(const struct test_case *test)
{
	return (struct model_window){ 0, test->synthetic.end_ns };
}

static struct model_window pick_window(struct test_case *test)
{
	const int64_t from_ns = rng_next_below(&test->rng, (size_t)test->synthetic.end_ns);

	return (struct model_window){
		from_ns, from_ns + 1 + rng_next_below(&test->rng, (size_t)(test->synthetic.end_ns - from_ns))
	};
}

static json_t *measure_window(struct test_case *test, struct model_window window, const char *extra_arguments)
{
	char *arguments = text_format("--from %" PRId64 "ns --to %" PRId64 "ns %s", window.from_ns, window.to_ns,
	                              extra_arguments);
	json_t *document = property_measure_case(test, (struct conditions){ arguments });

	free(arguments);
	return document;
}

static int64_t sum_threads_ns(const struct model *model, uint32_t activities, struct model_window window)
{
	int64_t sum_ns = 0;

	for (uint32_t thread = 0; thread < synthetic_count_threads(model->synthetic); thread++)
		sum_ns += model_sum_time_ns(model, thread, activities, window);
	return sum_ns;
}

static void assert_thread_times(const struct test_case *test, const struct model *model, const json_t *document,
                                struct model_window window)
{
	for (uint32_t thread = 0; thread < synthetic_count_threads(&test->synthetic); thread++) {
		assert_value(test, "useful", get_time_ns(get_cell(document, "threads", "useful", thread)),
		             model_sum_time_ns(model, thread, 1 << MODEL_RUNNING, window));
		if (thread % test->synthetic.threads_per_task == 0)
			assert_value(test, "outside_mpi",
			             get_time_ns(get_cell(document, "threads", "outside_mpi", thread)),
			             window.to_ns - window.from_ns -
			                     model_sum_time_ns(model, thread, 1 << MODEL_MPI, window));
	}
}

static void assert_openmp_times(const struct test_case *test, const struct model *model, const json_t *document,
                                struct model_window window)
{
	const struct synthetic_trace *synthetic = &test->synthetic;
	int64_t serial_ns = 0;

	for (uint32_t master = 0; master < synthetic_count_threads(synthetic); master += synthetic->threads_per_task)
		serial_ns += model_sum_time_ns(model, master, 1 << MODEL_RUNNING, window) +
		             model_sum_time_ns(model, master, 1 << MODEL_MPI, window) -
		             model_sum_time_ns(model, master, 1 << MODEL_RUNNING | 1 << MODEL_FUNCTION, window);
	assert_time(test, document, "time_omp_serial", serial_ns * (synthetic->hosts_per_task - 1));
	assert_time(test, document, "time_omp_imbalance", model_sum_imbalance_ns(model, window));
	assert_time(test, document, "time_omp_schedule", sum_threads_ns(model, 1 << MODEL_FORK_JOIN, window));
}

static void check_times(struct test_case *test)
{
	static const char *const keys[MODEL_ACTIVITY_COUNT] = {
		[MODEL_RUNNING] = "useful_tot", [MODEL_IO_STATE] = "io_state_tot", [MODEL_MPI] = "mpicomm_tot",
		[MODEL_MPI_IO] = "mpiio_tot",   [MODEL_POSIX_IO] = "io_tot",       [MODEL_FLUSH] = "flushing_tot",
	};
	const struct model_window window = test->seed % 2 ? get_full_window(test) : pick_window(test);
	struct model model = model_create(&test->synthetic);
	json_t *document = measure_window(test, window, "");

	assert_time(test, document, "runtime", window.to_ns - window.from_ns);
	for (enum model_activity activity = 0; activity < MODEL_ACTIVITY_COUNT; activity++)
		if (keys[activity])
			assert_time(test, document, keys[activity], sum_threads_ns(&model, 1U << activity, window));
	assert_thread_times(test, &model, document, window);
	if (sum_threads_ns(&model, 1 << MODEL_FUNCTION, get_full_window(test)))
		assert_openmp_times(test, &model, document, window);
	if (test->synthetic.features & SYNTHETIC_GPU) {
		assert_time(test, document, "useful_device", model_sum_device_ns(&model, 1 << MODEL_RUNNING, window));
		assert_time(test, document, "useful_memtransf_device",
		            model_sum_device_ns(&model, 1 << MODEL_RUNNING | 1 << MODEL_TRANSFER, window));
	}
	json_decref(document);
	model_free(&model);
}

static void times_match_the_model(void **)
{
	property_run_cases(400, ALL_FEATURES & ~(uint32_t)SYNTHETIC_CUT, STEP_COUNT, check_times);
}

static void check_counters(struct test_case *test)
{
	static const struct {
		const char *key;
		uint32_t type;
		enum model_activity activity;
	} counts[] = {
		{ "useful_ins", TYPE_INSTRUCTIONS, MODEL_RUNNING }, { "useful_cyc", TYPE_CYCLES, MODEL_RUNNING },
		{ "flushing_ins", TYPE_INSTRUCTIONS, MODEL_FLUSH }, { "io_cyc", TYPE_CYCLES, MODEL_POSIX_IO },
		{ "mpiio_ins", TYPE_INSTRUCTIONS, MODEL_MPI_IO },
	};
	struct model model = model_create(&test->synthetic);
	json_t *document = property_measure_case(test, (struct conditions){});

	for (size_t i = 0; i < COUNT_OF(counts); i++)
		assert_value(test, counts[i].key, json_integer_value(get_raw_value(document, counts[i].key)),
		             model_sum_counter(&model, counts[i].type, counts[i].activity));
	json_decref(document);
	model_free(&model);
}

static void counters_match_the_model(void **)
{
	property_run_cases(400, ALL_FEATURES, STEP_COUNT, check_counters);
}

static void assert_ideal_times(const struct test_case *test, const struct model_replay *replay, const json_t *document)
{
	const struct synthetic_trace *synthetic = &test->synthetic;
	struct model model = model_create(synthetic);
	int64_t outside_ns = 0, useful_ns = 0;

	for (uint32_t master = 0; master < synthetic_count_threads(synthetic); master += synthetic->threads_per_task) {
		int64_t times_ns[MODEL_ACTIVITY_COUNT];

		for (enum model_activity activity = 0; activity < MODEL_ACTIVITY_COUNT; activity++)
			times_ns[activity] = model_sum_time_ns(&model, master, 1U << activity, get_full_window(test));
		outside_ns = max_i64(outside_ns, replay->runtime_ns - replay->wait_ns[master] - times_ns[MODEL_MPI_IO]);
		useful_ns =
			max_i64(useful_ns, times_ns[MODEL_RUNNING] + times_ns[MODEL_IO_STATE] - times_ns[MODEL_FLUSH]);
	}
	assert_time(test, document, "outsidempi_dim", outside_ns);
	if (synthetic->threads_per_task == 1)
		assert_time(test, document, "useful_dim", useful_ns);
	model_free(&model);
}

static void check_replay(struct test_case *test)
{
	const bool is_full_run = test->seed % 4;
	/* An unmatched send may be later than the end of the trace. */
	const struct model_window window = is_full_run ? (struct model_window){ 0, INT32_MAX } : pick_window(test);
	const struct model_replay replay = model_run_replay(&test->synthetic, window);

	if (!replay.is_defined)
		return;
	json_t *document =
		is_full_run ? property_measure_case(test, (struct conditions){}) : measure_window(test, window, "");

	assert_time(test, document, "runtime_dim", replay.runtime_ns);
	if (is_full_run)
		assert_ideal_times(test, &replay, document);
	defined_count++;
	deadlock_count += replay.had_deadlock;
	json_decref(document);
}

static void replay_matches_the_model(void **)
{
	property_run_cases(1500, ALL_FEATURES & ~(uint32_t)SYNTHETIC_MISSING_MEMBERS, STEP_COUNT, check_replay);
	assert_true(defined_count > 1000);
	assert_true(deadlock_count > 100);
}

static void check_windows(struct test_case *test)
{
	static const char *const keys[] = { "runtime", "useful_tot", "outsidempi_tot", "io_data_access", "useful_ins" };
	const int64_t middle_ns = 1 + rng_next_below(&test->rng, (size_t)test->synthetic.end_ns - 1);
	json_t *full_run = property_measure_case(test, (struct conditions){});
	json_t *first = measure_window(test, (struct model_window){ 0, middle_ns }, "");
	json_t *second = measure_window(test, (struct model_window){ middle_ns, test->synthetic.end_ns }, "");

	for (size_t i = 0; i < COUNT_OF(keys); i++) {
		const double sum = json_number_value(get_raw_value(first, keys[i])) +
		                   json_number_value(get_raw_value(second, keys[i]));
		/* One sample of each thread spans both windows, and each window rounds its part. */
		const double tolerance = i + 1 == COUNT_OF(keys) ? synthetic_count_threads(&test->synthetic) : 1e-6;

		assert_value(test, keys[i],
		             fabs(sum - json_number_value(get_raw_value(full_run, keys[i]))) <= tolerance, true);
	}
	json_decref(full_run);
	json_decref(first);
	json_decref(second);
}

static void adjacent_windows_sum_to_the_full_run(void **)
{
	property_run_cases(200, ALL_FEATURES, STEP_COUNT, check_windows);
}

static int64_t sum_hosts_and_device_ns(const struct model *model, struct model_window window)
{
	int64_t sum_ns = model_sum_device_ns(model, 1 << MODEL_RUNNING, window);

	for (uint32_t thread = 0; thread < synthetic_count_threads(model->synthetic); thread++)
		if (thread % model->synthetic->threads_per_task < model->synthetic->hosts_per_task)
			sum_ns += model_sum_time_ns(model, thread, 1 << MODEL_RUNNING, window);
	return sum_ns;
}

static void check_slices(struct test_case *test)
{
	const struct model_window window = test->seed % 2 ? get_full_window(test) : pick_window(test);
	struct model model = model_create(&test->synthetic);
	json_t *document = measure_window(test, window, test->seed % 3 ? "--slices 7" : "");
	struct model_window slice = { .to_ns = window.from_ns };

	for (size_t i = 0; get_cell(document, "slices", "end", i); i++) {
		slice = (struct model_window){ slice.to_ns, get_time_ns(get_cell(document, "slices", "end", i)) };
		assert_value(test, "begin", get_time_ns(get_cell(document, "slices", "begin", i)), slice.from_ns);
		assert_value(test, "useful_tot", get_time_ns(get_cell(document, "slices", "useful_tot", i)),
		             sum_hosts_and_device_ns(&model, slice));
	}
	assert_value(test, "the end of the slices", slice.to_ns, window.to_ns);
	json_decref(document);
	model_free(&model);
}

static void slices_cover_the_window_and_match_the_model(void **)
{
	property_run_cases(300, ALL_FEATURES, STEP_COUNT, check_slices);
}

static void check_regions(struct test_case *test)
{
	const struct model_window window = test->seed % 2 ? get_full_window(test) : pick_window(test);
	struct model model = model_create(&test->synthetic);
	json_t *document = measure_window(test, window, "--region-type 60000018");
	const json_t *any = json_array_get(json_object_get(document, "regions"), 0);

	assert_value(test, "useful_tot", any ? get_time_ns(get_raw_value(any, "useful_tot")) : 0,
	             sum_threads_ns(&model, 1 << MODEL_RUNNING | 1 << MODEL_FUNCTION, window));
	json_decref(document);
	model_free(&model);
}

static void regions_match_the_model(void **)
{
	property_run_cases(300, ALL_FEATURES & ~(uint32_t)(SYNTHETIC_GPU | SYNTHETIC_CUT), STEP_COUNT, check_regions);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(times_match_the_model),
		cmocka_unit_test(counters_match_the_model),
		cmocka_unit_test(replay_matches_the_model),
		cmocka_unit_test(adjacent_windows_sum_to_the_full_run),
		cmocka_unit_test(slices_cover_the_window_and_match_the_model),
		cmocka_unit_test(regions_match_the_model),
	};

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
