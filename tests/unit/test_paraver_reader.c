/* The threaded reader: neither threads, blocks, instruction sets nor the medium change what a trace gives. */
#include "../bench/synth.h"
#include "base/text.h"
#include "property_test.h"

#include <stdlib.h>
#include <string.h>

enum { ALL_FEATURES = (1 << SYNTHETIC_FEATURE_COUNT) - 1, STEPS = 60 };

static struct conditions pick_conditions(struct rng *rng)
{
	struct conditions conditions = { .medium = rng_next_below(rng, MEDIUM_COUNT) };

	property_pick_read_options(rng, &conditions);
	return conditions;
}

static void check_read_options(struct test_case *test)
{
	json_t *expected = property_measure_case(test, (struct conditions){});

	assert_true(json_is_number(get_raw_value(expected, "runtime_dim")));
	for (uint32_t i = 0; i < 3; i++)
		property_assert_equal(test, expected, property_measure_case(test, pick_conditions(&test->rng)));
	json_decref(expected);
}

static void read_options_do_not_change_the_document(void **)
{
	property_run_cases(120, ALL_FEATURES, STEPS, check_read_options);
}

/* The first pass stops early while its workers are running, and the two passes of the sorter follow. */
static void check_repeated_pass(struct test_case *test)
{
	json_t *expected = property_measure_case(test, (struct conditions){});
	struct conditions conditions = pick_conditions(&test->rng);

	conditions.medium = test->seed % 2 ? MEDIUM_FILE : MEDIUM_GZIP;
	synthetic_reorder_records(&test->synthetic, SYNTHETIC_SHUFFLED);
	property_assert_equal(test, expected, property_measure_case(test, conditions));
	json_decref(expected);
}

static void read_options_do_not_change_a_repeated_pass(void **)
{
	property_run_cases(60, ALL_FEATURES, STEPS, check_repeated_pass);
}

static void check_damage(struct test_case *test)
{
	char *prv = synthetic_format_prv(&test->synthetic), *body = strstr(prv, "\n2:") + 1;
	size_t line = 1;

	for (uint32_t i = 0; i < 3; i++) {
		char *byte = body + rng_next_below(&test->rng, strlen(body));

		*(*byte == '\n' ? byte - 1 : byte) = '!';
	}
	for (const char *byte = prv; *byte != '!'; byte++)
		line += *byte == '\n';
	char *location = text_format(":%zu: ", line);
	json_t *document = property_measure_text(&test->rng, prv, "", pick_conditions(&test->rng));
	const char *error = json_string_value(json_object_get(document, "error"));

	if (!error || !text_starts_with(error, location) || json_object_get(document, "raw_data"))
		fail_msg("seed %llu: line %zu is damaged, but the error is %s", (unsigned long long)test->seed, line,
		         error ? error : "missing");
	json_decref(document);
	free(location);
	free(prv);
}

static void the_error_names_the_first_damaged_line(void **)
{
	property_run_cases(150, ALL_FEATURES, STEPS, check_damage);
}

static char *synthesize_text(const struct synth_shape *shape, struct synth_totals *figures)
{
	FILE *file = memory_require(tmpfile());

	assert_int_equal(synth_write_prv(shape, file, figures), 0);
	const size_t size = (size_t)ftello(file);
	char *text = memory_alloc(size + 1, 1);

	assert_int_equal(fseek(file, 0, SEEK_SET), 0);
	assert_int_equal(fread(text, 1, size, file), size);
	fclose(file);
	return text;
}

/* Blocks of the default size, and more of them than the pool has slots. */
static void long_traces_give_the_totals_of_their_generator(void **state)
{
	struct rng rng = { 1 };

	(void)state;
	for (enum synth_kind kind = 0; kind < SYNTH_KIND_COUNT; kind++) {
		struct synth_totals figures;
		char *prv = synthesize_text(&(struct synth_shape){ kind, .bytes = 5 * MIB, .seed = 1 }, &figures);
		json_t *document =
			property_measure_text(&rng, prv, "",
		                              (struct conditions){ .medium = kind % 2 ? MEDIUM_GZIP : MEDIUM_FILE,
		                                                   .read_options.thread_count = 3 });

		assert_int_equal(get_time_ns(get_raw_value(document, "runtime")), figures.runtime_ns);
		assert_int_equal(get_time_ns(get_raw_value(document, "useful_tot")), figures.useful_total_ns);
		assert_int_equal(get_time_ns(get_raw_value(document, "useful_max")), figures.useful_max_ns);
		assert_int_equal(json_integer_value(get_raw_value(document, "useful_ins")),
		                 figures.useful_instructions);
		assert_int_equal(json_integer_value(get_raw_value(document, "useful_cyc")), figures.useful_cycles);
		json_decref(document);
		free(prv);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(read_options_do_not_change_the_document),
		cmocka_unit_test(read_options_do_not_change_a_repeated_pass),
		cmocka_unit_test(the_error_names_the_first_damaged_line),
		cmocka_unit_test(long_traces_give_the_totals_of_their_generator),
	};

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
