/* The containers and text functions of lib/base. Expected values come from plain arrays and arithmetic. */
#include "base/digits.h"
#include "base/interval_set.h"
#include "base/map.h"
#include "base/text.h"
#include "rng.h"

#include <jansson.h>
#include <setjmp.h>
#include <stdlib.h>

#include <cmocka.h>

static void digits_are_parsed_up_to_uint64_max(void **)
{
	static const struct {
		const char *digits;
		bool fits;
		uint64_t value;
	} cases[] = {
		{ "0", true, 0 },
		{ "99999999", true, 99999999 },
		{ "100000000", true, 100000000 },
		{ "12345678901234567", true, 12345678901234567 },
		{ "0000000000000000000000000000000042", true, 42 },
		{ "18446744073709551615", true, UINT64_MAX },
		{ "18446744073709551616", false },
		{ "18450000000000000000", false },
		{ "184467440737095516160000000000000001", false },
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		char *text = text_format("9999999999999999%s", cases[i].digits);
		uint64_t value = 0;

		assert_int_equal(digits_parse_long(text + strlen(text), strlen(cases[i].digits), &value),
		                 cases[i].fits);
		if (cases[i].fits)
			assert_int_equal(value, cases[i].value);
		free(text);
	}
}

static void interval_set_sums_the_open_time_of_any_range(void **)
{
	constexpr uint32_t LENGTH = 40;

	for (struct rng seed = {}; seed.state < 200; seed.state++) {
		struct rng rng = seed;
		bool is_open = rng_is_one_in(&rng, 2);
		struct interval_set intervals = interval_set_make(is_open);
		int64_t clock_ns[LENGTH + 1] = {};

		for (int64_t now_ns = 0; now_ns < LENGTH; now_ns++) {
			while (rng_is_one_in(&rng, 3))
				interval_set_update(&intervals, is_open = rng_is_one_in(&rng, 2), now_ns);
			clock_ns[now_ns + 1] = clock_ns[now_ns] + is_open;
		}
		for (int64_t end_ns = 0; end_ns <= LENGTH; end_ns++)
			for (int64_t begin_ns = 0; begin_ns <= end_ns; begin_ns++)
				assert_int_equal(interval_set_sum_between(&intervals, begin_ns, end_ns),
				                 clock_ns[end_ns] - clock_ns[begin_ns]);
		free(intervals.earlier.items);
	}
}

static void map_keeps_the_last_index_of_each_key(void **)
{
	constexpr uint32_t COUNT = 5000;
	struct map map = {};

	assert_int_equal(map_get(&map, 0), MAP_ABSENT);
	for (uint32_t i = 0; i < 2 * COUNT; i++)
		map_put(&map, map_make_key(i % COUNT, 0), i);
	assert_int_equal(map.count, COUNT);
	for (uint32_t i = 0; i < COUNT; i++) {
		assert_int_equal(map_get(&map, map_make_key(i, 0)), COUNT + i);
		assert_int_equal(map_get(&map, map_make_key(i, 1)), MAP_ABSENT);
	}
	map_free(&map);
}

static void escaped_bytes_are_valid_utf8_and_round_trip(void **)
{
	static const char alphabet[] = "\\\\xx4e9fF\n\x80\xa0\xbf\xc0\xc3\xe0\xed\xf0\xf4\x90\xff";
	struct rng rng = { 1 };

	for (uint32_t round = 0; round < 20000; round++) {
		char bytes[9] = {};

		for (size_t i = 0; i + 1 < sizeof bytes; i++)
			bytes[i] = RNG_PICK(&rng, alphabet);
		char *escaped = text_escape(bytes), *restored = text_unescape(escaped);
		json_t *checked = json_string(escaped);

		assert_non_null(checked);
		assert_string_equal(restored, bytes);
		json_decref(checked);
		free(escaped);
		free(restored);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(digits_are_parsed_up_to_uint64_max),
		cmocka_unit_test(interval_set_sums_the_open_time_of_any_range),
		cmocka_unit_test(map_keeps_the_last_index_of_each_key),
		cmocka_unit_test(escaped_bytes_are_valid_utf8_and_round_trip),
	};

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
