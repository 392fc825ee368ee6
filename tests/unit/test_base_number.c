/* The number formatter and parser. Expected values come from printf() and strtod(). */
#include "base/number.h"

#include <inttypes.h>
#include <math.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

constexpr uint32_t ROUND_COUNT = 100000;
constexpr size_t MARGIN = 16;

static unsigned short seed[3] = { 1, 2, 3 };

/* A number of any magnitude, which is often a short decimal, a tie or next to a power of ten. */
static double make_random_number(void)
{
	const double scale = pow(10, floor(erand48(seed) * 26) - 12);

	switch (nrand48(seed) % 4) {
	case 0:
		return (double)(nrand48(seed) % 2000) / 2000 * scale;
	case 1:
		return ldexp((double)(nrand48(seed) % 4096), -(int)(nrand48(seed) % 20));
	case 2:
		return scale * (1 + (erand48(seed) - 0.5) * 2e-12);
	default:
		return erand48(seed) * scale;
	}
}

static void integers_are_formatted_as_by_printf(void **)
{
	char actual[NUMBER_BUFFER_SIZE], expected[NUMBER_BUFFER_SIZE];

	for (uint32_t i = 0; i < ROUND_COUNT; i++) {
		const uint64_t random = (uint64_t)jrand48(seed) << 32 ^ (uint64_t)jrand48(seed);
		const uint64_t value = i < 40 ? (uint64_t)pow(10, i >> 1) - i % 2 : random >> i % 64;

		*number_format_integer(actual, value) = '\0';
		snprintf(expected, sizeof expected, "%" PRIu64, value);
		assert_string_equal(actual, expected);
	}
}

static void reals_are_formatted_as_by_printf_and_parsed_as_by_strtod(void **)
{
	char buffer[MARGIN + 2 * NUMBER_BUFFER_SIZE] = "", *actual = buffer + MARGIN, expected[NUMBER_BUFFER_SIZE];

	for (uint32_t i = 0; i < ROUND_COUNT; i++) {
		const double value = make_random_number();
		const uint32_t decimals = value < 1e8 ? i % 11 : 1;
		double parsed;

		*number_format(actual, i % 8 ? value : -value - 1) = '\0';
		snprintf(expected, sizeof expected, "%.12g", i % 8 ? value : -value - 1);
		if (value < 9e11)
			assert_string_equal(actual, expected);
		assert_ptr_equal(number_parse(actual, &parsed), actual + strlen(actual));
		assert_true(parsed == strtod(actual, nullptr));

		*number_format_scaled(actual, number_scale(value, decimals), decimals) = '\0';
		snprintf(expected, sizeof expected, "%.*f", (int)decimals, value);
		assert_string_equal(actual, expected);
		assert_ptr_equal(number_parse(actual, &parsed), actual + strlen(actual));
		assert_true(parsed == strtod(actual, nullptr));
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(integers_are_formatted_as_by_printf),
		cmocka_unit_test(reals_are_formatted_as_by_printf_and_parsed_as_by_strtod),
	};

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
