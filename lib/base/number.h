/* Fast conversion of numbers to text and back. The digits are those of printf() and the values those of strtod(), in
 * the C locale. */
#pragma once

#include "base/common.h"

/* Each number_format function needs a buffer of this size, writes no NUL, and returns the end of its text. */
constexpr size_t NUMBER_BUFFER_SIZE = 48;

char *number_format_integer(char *out, uint64_t value);

/* `value` times 10^`decimals`, rounded as "%.*f" rounds. It must be from 0 to below 2^63, and `decimals` at most 19. */
uint64_t number_scale(double value, uint32_t decimals);

/* A result of number_scale(), with its decimal point. */
char *number_format_scaled(char *out, uint64_t scaled, uint32_t decimals);

/* As "%.12g", but an integer below 2^63 keeps all its digits. */
char *number_format(char *out, double value);

/* Each reads the number at `text` and returns its end, or nullptr if there is none or it does not fit.
 * The 16 bytes on either side of the number must be readable. */
const char *number_parse_integer(const char *text, int64_t *value);
const char *number_parse(const char *text, double *value);
