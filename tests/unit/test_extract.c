/* Expected values are arithmetic, or the number that a text was printed from. */
#include "extract/expression.h"
#include "syntax/locale_number.h"

#include <inttypes.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static bool parse_number(const char *text, bool is_integer, struct locale_number *number)
{
	return locale_number_parse(text, strlen(text), is_integer, number);
}

static void a_number_round_trips_in_any_locale(void **)
{
	static const struct {
		const char *group;
		enum decimal_mark mark;
	} locales[] = { { "", MARK_POINT },         { ",", MARK_POINT },           { "'", MARK_POINT },
		        { "", MARK_COMMA },         { ".", MARK_COMMA },           { " ", MARK_COMMA },
		        { "\xc2\xa0", MARK_COMMA }, { "\xe2\x80\xaf", MARK_COMMA } };
	unsigned short seed[3] = { 9, 9, 9 };

	for (size_t i = 0; i < 20000; i++) {
		const enum decimal_mark mark = locales[i % COUNT_OF(locales)].mark;
		char integer[24], fraction[24], text[96] = "", plain[64], *out = text;
		const int decimals = (int)(nrand48(seed) % 6);
		const int length =
			snprintf(integer, sizeof integer, "%" PRIu64, (uint64_t)pow(10, 12 * erand48(seed)) - 1);
		struct locale_number number;

		snprintf(fraction, sizeof fraction, "%06ld", nrand48(seed) % 1000000);
		for (int digit = 0; digit < length; digit++) {
			out = stpcpy(out,
			             digit && (length - digit) % 3 == 0 ? locales[i % COUNT_OF(locales)].group : "");
			*out++ = integer[digit];
		}
		snprintf(out, 16, "%.*s%.*s", decimals > 0, mark == MARK_POINT ? "." : ",", decimals, fraction);
		snprintf(plain, sizeof plain, "%s.%.*s", integer, decimals, fraction);
		assert_true(parse_number(text, false, &number));
		assert_true(number.value[mark] == strtold(plain, nullptr));
		assert_false(number.proves[!mark]);
	}
}

static void only_three_digits_after_a_mark_are_ambiguous(void **)
{
	struct locale_number number;

	assert_true(parse_number("1,024", false, &number));
	assert_true(number.value[MARK_POINT] == 1024 && number.value[MARK_COMMA] == 1.024L);
	assert_true(parse_number("1,024", true, &number));
	assert_true(number.value[MARK_COMMA] == 1024 && number.proves[MARK_POINT]);
	assert_true(parse_number("0,024", false, &number) && number.proves[MARK_COMMA]);
	assert_true(parse_number("-1.500D+02", false, &number) && number.value[MARK_COMMA] == -150);
	assert_true(parse_number("12075944713091723", false, &number) && number.value[0] - 12075944713091722.0L == 1);
	for (const char *const *text =
	             (const char *const[]){ "", "-", "nan", "1.2.3", "1,2.5", "1e", "1e999", "3x", nullptr };
	     *text; text++)
		assert_false(parse_number(*text, false, &number));
}

static long double evaluate_test_name(struct expression_scope *, const struct term *name)
{
	return strcmp(name->name, "order") == 0 ? 2 : NAN;
}

static void operators_have_the_documented_precedence(void **)
{
	static const struct {
		const char *text;
		double value;
	} cases[] = {
		{ "1 + order * 3", 7 },       { "8 / 2 / 2 - 1 - 1", 0 },      { "-order * -(1 + 2)", 6 },
		{ "round(5 / 3)", 2 },        { "absent + 1", NAN },           { "1 / 0", NAN },
		{ "absent or order + 1", 3 }, { "5 if order > 2 or 6", 6 },    { "0 if 1 + 1 = order or 6", 0 },
		{ "5 if absent < 1", NAN },   { "order[a[0] + b] * 1e1", 20 },
	};
	struct expression_scope scope = { evaluate_test_name };
	struct expression expression;
	struct error error;

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		assert_int_equal(expression_parse(&expression, cases[i].text, &error), 0);
		const long double value = expression_evaluate(&expression, &scope);

		assert_true(isnan(cases[i].value) ? isnan(value) : value == cases[i].value);
		expression_free(&expression);
	}
	for (const char *const *text = (const char *const[]){ "", "1 +", "(1", "a[b", "1 2", "sum(1)", nullptr }; *text;
	     text++) {
		assert_int_equal(expression_parse(&expression, *text, &error), -1);
		expression_free(&expression);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_number_round_trips_in_any_locale),
		cmocka_unit_test(only_three_digits_after_a_mark_are_ambiguous),
		cmocka_unit_test(operators_have_the_documented_precedence),
	};

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
