/* Decimal digits to a number, eight at a time. The digits are given by where they end and how many they are; all must
 * be digits, and the 16 bytes before the end must be readable. */
#pragma once

#include "base/common.h"

#include <endian.h>
#include <stdckdint.h>
#include <string.h>

constexpr uint32_t DIGITS_PER_WORD = 8;

/* Up to eight digits as a word with a digit's value in each byte. Equal numbers give equal words. */
INLINE uint64_t digits_load_word(const char *end, size_t count)
{
	static const uint64_t last_digits[DIGITS_PER_WORD + 1] = {
		0x0000000000000000, 0x0f00000000000000, 0x0f0f000000000000, 0x0f0f0f0000000000, 0x0f0f0f0f00000000,
		0x0f0f0f0f0f000000, 0x0f0f0f0f0f0f0000, 0x0f0f0f0f0f0f0f00, 0x0f0f0f0f0f0f0f0f,
	};
	uint64_t word;

	memcpy(&word, end - sizeof word, sizeof word);
	return le64toh(word) & last_digits[count];
}

/* Each step joins neighbours: into numbers of two digits, of four, and of eight. */
INLINE uint64_t digits_convert_word(uint64_t word)
{
	word = (word * (10 << 8 | 1)) >> 8 & 0x00ff00ff00ff00ff;
	word = (word * (100 << 16 | 1)) >> 16 & 0x0000ffff0000ffff;
	return (word * ((uint64_t)10000 << 32 | 1)) >> 32;
}

/* Up to 16 digits. */
INLINE uint64_t digits_parse(const char *end, size_t count)
{
	if (count <= DIGITS_PER_WORD)
		return digits_convert_word(digits_load_word(end, count));
	return digits_convert_word(digits_load_word(end - DIGITS_PER_WORD, count - DIGITS_PER_WORD)) * 100000000 +
	       digits_convert_word(digits_load_word(end, DIGITS_PER_WORD));
}

/* Any number of digits. False if they do not fit. */
static inline bool digits_parse_long(const char *end, size_t count, uint64_t *value)
{
	const size_t low_count = min_size(count, 2 * DIGITS_PER_WORD);
	uint64_t high = 0;

	for (const char *digit = end - count; digit < end - low_count && high <= UINT32_MAX; digit++)
		high = 10 * high + (uint64_t)(*digit - '0');
	return !ckd_mul(&high, high, 10000000000000000) && !ckd_add(value, high, digits_parse(end, low_count));
}
