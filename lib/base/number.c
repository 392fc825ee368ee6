#include "base/number.h"

#include "base/digits.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static constexpr int32_t SIGNIFICANT_DIGITS = 12;
static constexpr int32_t MAX_DECIMALS = 19;
static constexpr int32_t EXACT_DIGITS = 15;
static constexpr int32_t FRACTION_BITS = 52;
static constexpr int32_t EXPONENT_BIAS = 1023;

static constexpr uint64_t ZEROS = 0x3030303030303030;

static const uint64_t powers[MAX_DECIMALS + 1] = { 1,
	                                           10,
	                                           100,
	                                           1000,
	                                           10000,
	                                           100000,
	                                           1000000,
	                                           10000000,
	                                           100000000,
	                                           1000000000,
	                                           10000000000,
	                                           100000000000,
	                                           1000000000000,
	                                           10000000000000,
	                                           100000000000000,
	                                           1000000000000000,
	                                           10000000000000000,
	                                           100000000000000000,
	                                           1000000000000000000,
	                                           10000000000000000000U };

/* The reverse of digits_convert_word(): each step splits numbers in two, of four digits, of two, and of one. */
INLINE uint64_t split_digits(uint64_t value)
{
	const uint64_t fours = value / 10000 | value % 10000 << 32;
	const uint64_t hundreds = fours * 10486 >> 20 & 0x0000007f0000007f;
	const uint64_t twos = hundreds | (fours - 100 * hundreds) << 16;
	const uint64_t tens = twos * 103 >> 10 & 0x000f000f000f000f;

	return tens | (twos - 10 * tens) << 8;
}

/* The last `count` digits, from 1 to 8, of a value below 10^8. */
INLINE char *format_word(char *out, uint64_t value, uint32_t count)
{
	const uint64_t word = htole64((split_digits(value) | ZEROS) >> 8 * (DIGITS_PER_WORD - count));

	memcpy(out, &word, sizeof word);
	return out + count;
}

/* With leading zeros, up to `count` digits in all. */
INLINE char *format_digits(char *out, uint64_t value, uint32_t count)
{
	if (count <= 8)
		return format_word(out, value, count);
	if (count <= 16)
		out = format_word(out, value / powers[8], count - 8);
	else
		out = format_word(format_word(out, value / powers[16], count - 16), value / powers[8] % powers[8], 8);
	return format_word(out, value % powers[8], 8);
}

INLINE uint32_t count_decimal_digits(uint64_t value)
{
	const uint32_t lower_bound =
		(uint32_t)(64 - __builtin_clzll(value | 1)) * 1233 >> 12; /* 1233 / 4096 is log10(2) */

	return lower_bound + ((value | 1) >= powers[lower_bound]);
}

char *number_format_integer(char *out, uint64_t value)
{
	return format_digits(out, value, count_decimal_digits(value));
}

INLINE uint64_t get_bits(double value)
{
	uint64_t bits;

	memcpy(&bits, &value, sizeof bits);
	return bits;
}

/* In integers, since a product of doubles would round twice. */
uint64_t number_scale(double value, uint32_t decimals)
{
	const uint64_t bits = get_bits(fabs(value)), one = (uint64_t)1 << FRACTION_BITS;
	const int shift = EXPONENT_BIAS + FRACTION_BITS - (int)(bits >> FRACTION_BITS);
	const wide_sum product = (wide_sum)(bits % one + one) * powers[decimals];

	if (shift <= 0 || shift >= 128)
		return shift <= 0 ? (uint64_t)product << -shift : 0;
	const uint64_t is_odd = (uint64_t)(product >> shift) & 1;

	return (uint64_t)((product + ((wide_sum)1 << (shift - 1)) - 1 + is_odd) >> shift);
}

char *number_format_scaled(char *out, uint64_t scaled, uint32_t decimals)
{
	if (!decimals)
		return number_format_integer(out, scaled);
	const uint64_t integer_part = scaled < powers[decimals] ? 0 : scaled / powers[decimals];

	if (integer_part < 10)
		*out++ = (char)('0' + integer_part);
	else
		out = number_format_integer(out, integer_part);
	*out++ = '.';
	return format_digits(out, scaled - integer_part * powers[decimals], decimals);
}

static char *format_trimmed(char *out, uint64_t scaled, uint32_t decimals)
{
	out = number_format_scaled(out, scaled, decimals);
	while (decimals && out[-1] == '0')
		out--;
	return out - (out[-1] == '.');
}

char *number_format(char *out, double value)
{
	if (value < 0) {
		*out++ = '-';
		value = -value;
	}
	if (value < 0x1p63 && value == (double)(int64_t)value)
		return number_format_integer(out, (uint64_t)value);
	if (UNLIKELY(!(value >= 2e-8 && value < 1e11)))
		return out + snprintf(out, NUMBER_BUFFER_SIZE - 1, "%.*g", SIGNIFICANT_DIGITS, value);
	/* The power of ten, or one less. The offset keeps the product from being negative. */
	int exponent = ((int)(get_bits(value) >> FRACTION_BITS) - EXPONENT_BIAS + 4096) * 1233 / 4096 - 1233;
	uint64_t scaled;

	while ((scaled = number_scale(value, (uint32_t)(SIGNIFICANT_DIGITS - 1 - exponent))) >=
	       powers[SIGNIFICANT_DIGITS])
		exponent++;
	if (exponent >= -4)
		return format_trimmed(out, scaled, (uint32_t)(SIGNIFICANT_DIGITS - 1 - exponent));
	out = mempcpy(format_trimmed(out, scaled, SIGNIFICANT_DIGITS - 1), "e-", 2);
	return format_word(out, (uint64_t)-exponent, 2);
}

INLINE size_t count_leading_digits(const char *text)
{
	for (size_t count = 0;; count += DIGITS_PER_WORD) {
		uint64_t word;

		memcpy(&word, text + count, sizeof word);
		word = le64toh(word) ^ ZEROS;
		/* The top bit of each byte above 9. A carry can only change the bytes after the first such byte. */
		word = (word | (word + 0x7676767676767676)) & 0x8080808080808080;
		if (word)
			return count + (size_t)__builtin_ctzll(word) / 8;
	}
}

const char *number_parse_integer(const char *text, int64_t *value)
{
	const size_t count = count_leading_digits(text);
	uint64_t number;

	if (!count || !digits_parse_long(text + count, count, &number) || number > INT64_MAX)
		return nullptr;
	*value = (int64_t)number;
	return text + count;
}

static COLD const char *parse_with_strtod(const char *text, double *value)
{
	char *end;

	*value = strtod(text, &end);
	return end > text && *text > ' ' && isfinite(*value) ? end : nullptr;
}

const char *number_parse(const char *text, double *value)
{
	const size_t integer_part = count_leading_digits(text);
	const size_t decimals = text[integer_part] == '.' ? count_leading_digits(text + integer_part + 1) : 0;
	const char *end = text + integer_part + (decimals ? 1 + decimals : 0);

	if (UNLIKELY(!integer_part || integer_part + decimals > EXACT_DIGITS + (*text == '0') || (*end | ' ') == 'e'))
		return parse_with_strtod(text, value);
	/* Both terms are exact, so the quotient is the nearest double. */
	*value = (double)(int64_t)(digits_parse(text + integer_part, integer_part) * powers[decimals] +
	                           digits_parse(end, decimals)) /
	         (double)(int64_t)powers[decimals];
	return end;
}
