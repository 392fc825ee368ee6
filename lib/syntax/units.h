/* Human-readable times, sizes and frequencies. */
#pragma once

#include "base/common.h"

struct units_text {
	char text[32];
};

/* Three significant digits and a unit: "3.12 s", "1.5 MB". */
struct units_text units_format_time(double time_ns);
struct units_text units_format_size(double bytes);

/* Reads "2.6 GHz", "2600MHz" and the like. Without a unit, below 100 is GHz and from a million it is Hz. */
[[nodiscard]] bool units_parse_frequency(const char *text, double *hertz);

/* Reads "300ms", "1.5 s", "2min" and the like. False if `text` is no time, or is negative. */
[[nodiscard]] bool units_parse_time(const char *text, int64_t *time_ns);
