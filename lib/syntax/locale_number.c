#include "syntax/locale_number.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static constexpr int32_t MAX_LENGTH = 96;
static constexpr int32_t SAFE_DIGITS = 19;

/* The digits of a number, and the marks between them: '.', ',', or ' ' for any that can only group. */
struct number_parts {
	char digits[MAX_LENGTH + 1], marks[MAX_LENGTH];
	size_t digits_before[MAX_LENGTH], digit_count, mark_count;
	bool negative, has_exponent;
	long exponent;
};

static size_t measure_grouping_mark(const char *text)
{
	static const char *const marks[] = { " ", "'", "\xc2\xa0", "\xe2\x80\xaf", "\xe2\x80\x89", "\xe2\x80\x99" };

	for (size_t i = 0; i < COUNT_OF(marks); i++)
		if (strncmp(text, marks[i], strlen(marks[i])) == 0)
			return strlen(marks[i]);
	return 0;
}

static bool split_number(const char *text, struct number_parts *parts)
{
	char *end;

	parts->digit_count = parts->mark_count = 0;
	parts->exponent = 0;
	parts->negative = *text == '-';
	text += *text == '-' || *text == '+';
	while (*text && (*text | ' ') != 'e' && (*text | ' ') != 'd') {
		if (isdigit((unsigned char)*text)) {
			parts->digits[parts->digit_count++] = *text++;
			continue;
		}
		const bool may_be_decimal = *text == '.' || *text == ',';
		const size_t length = may_be_decimal ? 1 : measure_grouping_mark(text);

		if (!length)
			return false;
		parts->digits_before[parts->mark_count] = parts->digit_count;
		parts->marks[parts->mark_count++] = (char)(may_be_decimal ? *text : ' ');
		text += length;
	}
	parts->digits[parts->digit_count] = '\0';
	parts->has_exponent = *text != '\0';
	if (!parts->has_exponent)
		return parts->digit_count > 0;
	parts->exponent = strtol(text + 1, &end, 10);
	return parts->digit_count && end > text + 1 && !*end && parts->exponent > -1000 && parts->exponent < 1000;
}

/* Whether the first `count` marks group the first `digit_count` digits: by threes, or as in India by twos before. */
static bool is_valid_grouping(const struct number_parts *parts, size_t count, size_t digit_count)
{
	for (size_t i = 0; i < count; i++) {
		const size_t length =
			(i + 1 < count ? parts->digits_before[i + 1] : digit_count) - parts->digits_before[i];

		if (parts->marks[i] != parts->marks[0] || (length != 3 && (length != 2 || i + 1 == count)))
			return false;
	}
	return !count || (parts->digits_before[0] >= 1 && parts->digits_before[0] <= 3 && parts->digits[0] != '0');
}

/* The digits times 10^`exponent`. */
static long double scale_digits(const struct number_parts *parts, long exponent)
{
	char plain[MAX_LENGTH + 32];
	uint64_t integer = 0, divisor = 1;

	if (parts->digit_count > SAFE_DIGITS || exponent > 0 || exponent < -SAFE_DIGITS) {
		snprintf(plain, sizeof plain, "%se%ld", parts->digits, exponent);
		return strtold(plain, nullptr);
	}
	for (const char *digit = parts->digits; *digit; digit++)
		integer = 10 * integer + (uint64_t)(*digit - '0');
	for (; exponent < 0; exponent++)
		divisor *= 10;
	/* Both terms are exact, so the quotient is the nearest. */
	return (long double)integer / (long double)divisor;
}

/* NAN if no file with that decimal mark writes such a number. */
static long double evaluate_with_mark(const struct number_parts *parts, char decimal_mark)
{
	const bool has_fraction = parts->mark_count && parts->marks[parts->mark_count - 1] == decimal_mark;
	const size_t groups = parts->mark_count - has_fraction;
	const size_t integer_digit_count = has_fraction ? parts->digits_before[groups] : parts->digit_count;

	if (!is_valid_grouping(parts, groups, integer_digit_count) ||
	    (groups && (parts->marks[0] == decimal_mark || parts->has_exponent)))
		return NAN;
	return (parts->negative ? -1 : 1) *
	       scale_digits(parts, parts->exponent - (long)(parts->digit_count - integer_digit_count));
}

bool locale_number_parse(const char *text, size_t length, bool is_integer, struct locale_number *number)
{
	char copy[MAX_LENGTH + 1];
	struct number_parts parts;
	uint64_t integer = 0;
	size_t at = 0;

	for (; at < length && (uint8_t)(text[at] - '0') < 10; at++)
		integer = 10 * integer + (uint64_t)(text[at] - '0');
	if (at == length && length && length <= SAFE_DIGITS) {
		*number = (struct locale_number){ { (long double)integer, (long double)integer } };
		return true;
	}
	if (length > MAX_LENGTH)
		return false;
	*(char *)mempcpy(copy, text, length) = '\0';
	if (!split_number(copy, &parts))
		return false;
	long double point = evaluate_with_mark(&parts, '.'), comma = evaluate_with_mark(&parts, ',');

	if (is_integer && parts.mark_count && point != comma && !isnan(point) && !isnan(comma))
		*(parts.marks[0] == ',' ? &comma : &point) = NAN;
	*number = (struct locale_number){ { isnan(point) ? comma : point, isnan(comma) ? point : comma },
		                          { isnan(comma), isnan(point) } };
	return isfinite((double)number->value[MARK_POINT]);
}

struct unit locale_number_parse_unit(const char *word, size_t length)
{
	static const struct {
		const char *names;
		struct unit unit;
	} units[] = {
		{ "ns nsec nanoseconds", { DIMENSION_TIME, 1 } },
		{ "us usec microseconds \xc2\xb5s \xce\xbcs", { DIMENSION_TIME, 1e3L } },
		{ "ms msec milliseconds", { DIMENSION_TIME, 1e6L } },
		{ "s sec secs second seconds", { DIMENSION_TIME, 1e9L } },
		{ "m min minutes", { DIMENSION_TIME, 60e9L } },
		{ "h hours", { DIMENSION_TIME, 3600e9L } },
		{ "B bytes", { DIMENSION_SIZE, 1 } },
		{ "kB KB", { DIMENSION_SIZE, 1e3L } },
		{ "MB", { DIMENSION_SIZE, 1e6L } },
		{ "GB", { DIMENSION_SIZE, 1e9L } },
		{ "KiB", { DIMENSION_SIZE, 0x1p10L } },
		{ "MiB", { DIMENSION_SIZE, 0x1p20L } },
		{ "GiB", { DIMENSION_SIZE, 0x1p30L } },
	};

	for (size_t i = 0; i < COUNT_OF(units); i++) {
		for (const char *at = units[i].names; *at; at += strspn(at, " ")) {
			if (strcspn(at, " ") == length && memcmp(at, word, length) == 0)
				return units[i].unit;
			at += strcspn(at, " ");
		}
	}
	return (struct unit){ DIMENSION_NONE, 1 };
}
