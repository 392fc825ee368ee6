/* Building and reading a rawdata document. The expected JSON follows from rawdata(5) and rawdata/document.h. */
#include "rawdata/document.h"

#include <math.h>
#include <setjmp.h>
#include <stdlib.h>

#include <cmocka.h>

/* Also releases `document`. */
static void assert_written_as(struct rawdata *document, const char *expected)
{
	char *text;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	assert_non_null(out);
	rawdata_write(document, out);
	assert_int_equal(fclose(out), 0);
	assert_true(size > 0 && text[size - 1] == '\n');
	text[size - 1] = '\0';
	assert_string_equal(text, expected);
	free(text);
	rawdata_release(document);
}

static void a_new_document_names_its_input(void **)
{
	assert_written_as(rawdata_new("paraver", "a", "/a"),
	                  "{\"format\": 1, \"source\": \"paraver\", \"trace\": \"a\", \"path\": \"/a\"}");
	assert_written_as(rawdata_new_failure("paraver", "-", nullptr, "empty"),
	                  "{\"format\": 1, \"source\": \"paraver\", \"trace\": \"-\", \"error\": \"empty\"}");
}

static void keys_keep_the_order_in_which_they_were_first_set(void **)
{
	struct rawdata *document = rawdata_new_object();

	rawdata_set_number(document, RAWDATA_SIZE, 1);
	rawdata_set_text(document, RAWDATA_SCOPE, "all");
	rawdata_set_flag(document, RAWDATA_LEFT_OUT, true);
	rawdata_set_number(document, RAWDATA_SIZE, 2);
	rawdata_remove(document, RAWDATA_SCOPE);
	assert_written_as(document, "{\"size\": 2, \"left_out\": true}");
}

static void times_are_set_in_nanoseconds_and_stored_in_microseconds(void **)
{
	struct rawdata *document = rawdata_new_object();

	rawdata_set_number(document, RAWDATA_DURATION, 1500);
	rawdata_set_quantity(document, RAW_RUNTIME, 86400000000001);
	rawdata_set_quantity(document, RAW_USEFUL_INS, 1500);
	assert_true(rawdata_get_number(document, RAWDATA_DURATION) == 1.5);
	assert_true(rawdata_get_quantity(document, RAW_RUNTIME) == 86400000000.001);
	assert_written_as(document,
	                  "{\"duration\": 1.5, \"raw_data\": {\"runtime\": 86400000000.001, \"useful_ins\": 1500}}");
}

static void a_count_above_2_to_the_53_is_exact(void **)
{
	struct rawdata *document = rawdata_new_object();

	rawdata_set_quantity_count(document, RAW_USEFUL_INS, 9007199254740993);
	assert_written_as(document, "{\"raw_data\": {\"useful_ins\": 9007199254740993}}");
}

static void unavailable_values_are_null_and_never_zero(void **)
{
	struct rawdata *document = rawdata_new_object();

	rawdata_set_text(document, RAWDATA_LABEL, nullptr);
	rawdata_set_quantity(document, RAW_RUNTIME, NAN);
	assert_true(rawdata_has(document, RAWDATA_LABEL));
	assert_null(rawdata_get_text(document, RAWDATA_LABEL));
	assert_true(isnan(rawdata_get_quantity(document, RAW_RUNTIME)));
	assert_true(isnan(rawdata_get_number(document, RAWDATA_SIZE)));
	assert_written_as(document, "{\"label\": null, \"raw_data\": {\"runtime\": null}}");
}

static void getters_accept_a_null_document(void **)
{
	assert_false(rawdata_has(nullptr, RAWDATA_LABEL));
	assert_null(rawdata_get_text(nullptr, RAWDATA_LABEL));
	assert_null(rawdata_get_object(nullptr, RAWDATA_MPI_PHASE));
	assert_true(isnan(rawdata_get_quantity(nullptr, RAW_RUNTIME)));
	assert_int_equal(rawdata_count_items(nullptr, RAWDATA_WARNINGS), 0);
	assert_int_equal(rawdata_get_column(nullptr, DETAIL_THREADS_ID).count, 0);
}

static void text_is_escaped_when_set_and_unchanged_when_copied(void **)
{
	struct rawdata *source = rawdata_new_object(), *copy = rawdata_new_object();

	rawdata_set_text(source, RAWDATA_LABEL, "caf\xe9");
	assert_string_equal(rawdata_get_text(source, RAWDATA_LABEL), "caf\\xe9");
	rawdata_copy_field(copy, source, RAWDATA_LABEL);
	rawdata_copy_field(copy, source, RAWDATA_PATH);
	rawdata_release(source);
	assert_written_as(copy, "{\"label\": \"caf\\\\xe9\"}");
}

static void array_items_keep_their_order(void **)
{
	struct rawdata *document = rawdata_new_object();

	rawdata_warn(document, "%d records", 3);
	rawdata_warn(document, "second");
	rawdata_set_text(rawdata_add_object_item(document, RAWDATA_REGIONS), RAWDATA_NAME, "solve");
	assert_int_equal(rawdata_count_items(document, RAWDATA_WARNINGS), 2);
	assert_string_equal(rawdata_get_text_item(document, RAWDATA_WARNINGS, 1), "second");
	assert_null(rawdata_get_object_item(document, RAWDATA_REGIONS, 1));
	assert_written_as(document,
	                  "{\"warnings\": [\"3 records\", \"second\"], \"regions\": [{\"name\": \"solve\"}]}");
}

static void a_cell_that_is_absent_negative_or_of_another_type_is_unavailable(void **)
{
	struct rawdata *document = rawdata_new_object();
	struct rawdata_cells cells = rawdata_open_column(document, DETAIL_THREADS_USEFUL);

	rawdata_append_number(cells, 2500);
	rawdata_append_number(cells, -1000);
	rawdata_append_text(cells, "x");
	cells = rawdata_get_column(document, DETAIL_THREADS_USEFUL);
	assert_int_equal(cells.count, 3);
	assert_true(rawdata_get_number_cell(cells, 0) == 2.5);
	for (size_t row = 1; row <= cells.count; row++)
		assert_true(isnan(rawdata_get_number_cell(cells, row)));
	assert_null(rawdata_get_text_cell(cells, 0));
	assert_written_as(document, "{\"threads\": {\"useful\": [2.5, -1, \"x\"]}}");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_new_document_names_its_input),
		cmocka_unit_test(keys_keep_the_order_in_which_they_were_first_set),
		cmocka_unit_test(times_are_set_in_nanoseconds_and_stored_in_microseconds),
		cmocka_unit_test(a_count_above_2_to_the_53_is_exact),
		cmocka_unit_test(unavailable_values_are_null_and_never_zero),
		cmocka_unit_test(getters_accept_a_null_document),
		cmocka_unit_test(text_is_escaped_when_set_and_unchanged_when_copied),
		cmocka_unit_test(array_items_keep_their_order),
		cmocka_unit_test(a_cell_that_is_absent_negative_or_of_another_type_is_unavailable),
	};

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
