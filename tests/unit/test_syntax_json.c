/* JSON as text. The reference is jansson, on seeded random documents and on copies of them with one byte changed. */
#include "base/text.h"
#include "rng.h"
#include "syntax/json.h"
#include "syntax/json_outline.h"

#include <setjmp.h>
#include <string.h>

#include <cmocka.h>

static constexpr uint64_t SEED_COUNT = 20000;

static void append_text(struct json_text *text, const char *token)
{
	json_text_append(text, token, strlen(token));
}

static void append_token(struct json_text *text, struct rng *rng, const char *token)
{
	static const char *const blanks[] = { "", "", "", " ", "\r\n\t" };

	append_text(text, token);
	append_text(text, RNG_PICK(rng, blanks));
}

static void append_scalar(struct json_text *text, struct rng *rng)
{
	static const char *const common[] = { "0", "1", "7", "0.1", "15123.879", "0.673633199525069", "1e3", "null" };
	static const char *const rare[] = { "-1",
		                            "-0",
		                            "-0.0",
		                            "1.0",
		                            "2.5E-7",
		                            "1e-320",
		                            "1e308",
		                            "9007199254740993",
		                            "9223372036854775807",
		                            "0.30000000000000004",
		                            "1234567890123456.5",
		                            "true",
		                            "\"[1, 2]\"",
		                            "\"a\\\"{ ,\\\\\"",
		                            "0.1234567890123456789012345678901234567890" };

	append_token(text, rng, rng_is_one_in(rng, 5) ? RNG_PICK(rng, rare) : RNG_PICK(rng, common));
}

static void append_container(struct json_text *text, struct rng *rng, bool is_object, uint32_t depth)
{
	static const char *const keys[] = { "\"a\"",        "\"b\"", "\"kept\"", "\"\\u0063\"",
		                            "\"\xc3\xa9\"", "\"\"",  "\"d e\"" };
	const uint32_t count = rng_next_below(rng, 5) + !depth, first_key = rng_next_below(rng, COUNT_OF(keys));

	append_token(text, rng, is_object ? "{" : "[");
	for (uint32_t i = 0; i < count; i++) {
		append_token(text, rng, i ? "," : "");
		if (is_object) {
			append_token(text, rng, keys[(first_key + i) % COUNT_OF(keys)]);
			append_token(text, rng, ":");
		}
		if (depth < 3 && rng_is_one_in(rng, 1 + 2 * depth))
			append_container(text, rng, rng_is_one_in(rng, 2), depth + 1);
		else
			append_scalar(text, rng);
	}
	append_token(text, rng, is_object ? "}" : "]");
}

static struct json_text generate_document(struct rng *rng)
{
	struct json_text text = {};

	append_container(&text, rng, true, 0);
	return text;
}

static json_t *parse_with_jansson(const struct json_text *text)
{
	return json_loadb(text->items, text->count, JSON_REJECT_DUPLICATES, nullptr);
}

/* As text, so that the order of keys and the sign of zero count. */
static void assert_same_value(const json_t *actual, const json_t *expected)
{
	AUTO_FREE char *actual_text = json_dumps(actual, 0), *expected_text = json_dumps(expected, 0);

	assert_non_null(actual_text);
	assert_non_null(expected_text);
	assert_string_equal(actual_text, expected_text);
}

static void an_outline_equals_the_value_and_invalid_text_has_none(void **)
{
	static const char replacements[] = "\"\\[]{},:-+.e0a ";
	size_t outline_count = 0;

	for (uint64_t seed = 0; seed < SEED_COUNT; seed++) {
		struct rng rng = { seed };
		[[gnu::cleanup(json_text_free)]] struct json_text text = generate_document(&rng);

		if (seed % 2)
			text.items[rng_next_below(&rng, text.count)] = RNG_PICK(&rng, replacements);
		json_auto_t *expected = parse_with_jansson(&text), *complete = json_parse_outline(&text, nullptr);
		json_auto_t *truncated = json_parse_outline(&text, STRING_ARRAY("kept"));

		assert_true(expected || (!complete && !truncated));
		if (complete)
			assert_same_value(complete, expected);
		outline_count += complete != nullptr;
	}
	assert_true(outline_count > SEED_COUNT / 3);
}

static void only_arrays_of_numbers_under_other_keys_are_truncated(void **)
{
	[[gnu::cleanup(json_text_free)]] struct json_text text = {};

	append_text(&text, "{\"a\": [1, 2], \"t\": {\"kept\" : [3, 4], \"unkept\": [5, 6]}, \"s\": [7, \"x\"]}");
	json_auto_t *actual = json_parse_outline(&text, STRING_ARRAY("kept"));
	json_auto_t *expected =
		json_pack("{s[i] s{s[ii] s[i]} s[is]}", "a", 1, "t", "kept", 3, 4, "unkept", 5, "s", 7, "x");

	assert_same_value(actual, expected);
}

static void editing_the_text_equals_editing_the_value(void **)
{
	for (uint64_t seed = 0; seed < SEED_COUNT; seed++) {
		struct rng rng = { seed };
		[[gnu::cleanup(json_text_free)]] struct json_text text = generate_document(&rng), line = {};
		json_auto_t *expected = parse_with_jansson(&text), *member = json_string("x\"}, y");
		const char *key = seed % 2 ? "a" : "c";

		json_object_set(expected, key, member);
		json_text_set_member(&text, key, member);
		json_text_normalize(&line, &text);
		json_auto_t *actual = parse_with_jansson(&line);

		assert_null(strchr(line.items, '\n'));
		assert_same_value(actual, expected);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(an_outline_equals_the_value_and_invalid_text_has_none),
		cmocka_unit_test(only_arrays_of_numbers_under_other_keys_are_truncated),
		cmocka_unit_test(editing_the_text_equals_editing_the_value),
	};

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
