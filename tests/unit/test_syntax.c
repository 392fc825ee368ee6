/* Times with units, and CSV files. Expected values are those that the input text denotes. */
#include "base/text.h"
#include "syntax/csv.h"
#include "syntax/units.h"

#include <setjmp.h>

#include <cmocka.h>

static void times_are_parsed_and_formatted_with_units(void **)
{
	static const char *const invalid_times[] = { "",      "5",         "-1ms", "nans", "infs",
		                                     "1e30s", "3 parsecs", "1,5s", "300m" };
	int64_t time_ns = 0;

	assert_true(units_parse_time("0.3 S", &time_ns) && time_ns == 300000000);
	assert_true(units_parse_time("3017372.117669701s", &time_ns) && time_ns == 3017372117669701);
	assert_true(units_parse_time("2.5min", &time_ns) && time_ns == 150000000000);
	assert_true(units_parse_time("40 \u00b5s", &time_ns) && time_ns == 40000);
	assert_true(units_parse_time("0", &time_ns) && time_ns == 0);
	for (size_t i = 0; i < COUNT_OF(invalid_times); i++)
		assert_false(units_parse_time(invalid_times[i], &time_ns));
	assert_string_equal(units_format_time(999400).text, "999 us");
	assert_string_equal(units_format_time(999600).text, "1 ms");
	assert_string_equal(units_format_time(86400e9).text, "86400 s");
}

static void every_csv_dialect_gives_the_same_cells(void **)
{
	static const char *const dialects[] = {
		"a b,1234.5,0.25\nc,-7,1.500\n",
		"\xef\xbb\xbf\r\n\"a b\";1234,5;0,25;;\r\n;;;;\r\nc;-7;1,500;;",
		"a b\t1.234,5\t2,5E-01\rc\t-7\t1,500\r",
		"sep=|\n a b | 1 234.5 | .25\nc|-7|1.500",
		"\"a b\",\"1,234.50\",\"0.25\"\n\"c\",\"-7\",\"1.500\"\n",
		"a b,\"1234,5\",\"0,25\"\nc,-7,\"1,500\"\n",
	};
	static const double expected[2][2] = { { 1234.5, 0.25 }, { -7, 1.5 } };
	struct csv_reader reader;
	struct error error;
	double number;

	for (size_t i = 0; i < COUNT_OF(dialects); i++) {
		csv_open_text(&reader, "dialects", text_copy(dialects[i]));
		for (size_t row = 0; row < 2; row++) {
			assert_true(csv_read_row(&reader));
			assert_int_equal(reader.cells.count, 3);
			assert_string_equal(csv_get_cell(&reader, 0), row ? "c" : "a b");
			for (size_t column = 1; column < 3; column++) {
				assert_int_equal(csv_parse_number(&reader, column, "it", &number, &error), 0);
				assert_true(number == expected[row][column - 1]);
			}
		}
		assert_false(csv_read_row(&reader));
		csv_close(&reader);
	}
}

static void an_ambiguous_or_invalid_number_is_reported_with_its_line(void **)
{
	struct csv_reader reader;
	struct error error;
	double number;

	csv_open_text(&reader, "s.csv", text_copy("\"two\n\"\"lines\"\"\";x\n\n1,500;nan\n"));
	assert_true(csv_read_row(&reader));
	assert_string_equal(csv_get_cell(&reader, 0), "two\n\"lines\"");
	assert_true(csv_read_row(&reader));
	assert_int_equal(csv_parse_number(&reader, 0, "speed", &number, &error), -1);
	assert_true(text_starts_with(error.text, "s.csv:4: speed is '1,500', which may hold decimals or thousands"));
	assert_int_equal(csv_parse_number(&reader, 1, "speed", &number, &error), -1);
	assert_string_equal(error.text, "s.csv:4: speed is 'nan', which is no number");
	csv_close(&reader);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(times_are_parsed_and_formatted_with_units),
		cmocka_unit_test(every_csv_dialect_gives_the_same_cells),
		cmocka_unit_test(an_ambiguous_or_invalid_number_is_reported_with_its_line),
	};

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
