#include "syntax/units.h"

#include "base/text.h"
#include "syntax/locale_number.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Each unit is 1000 times the one before. */
static struct units_text format_scaled(double value, const char *const *units, size_t unit_count)
{
	struct units_text result;
	size_t unit = 0;

	for (; fabs(value) >= 999.5 && unit + 1 < unit_count; unit++)
		value /= 1000;
	snprintf(result.text, sizeof result.text, fabs(value) < 999.5 ? "%.3g %s" : "%.0f %s", value, units[unit]);
	return result;
}

struct units_text units_format_time(double time_ns)
{
	static const char *const units[] = { "ns", "us", "ms", "s" };

	return format_scaled(time_ns, units, COUNT_OF(units));
}

struct units_text units_format_size(double bytes)
{
	static const char *const units[] = { "B", "kB", "MB", "GB", "TB" };

	return format_scaled(bytes, units, COUNT_OF(units));
}

bool units_parse_frequency(const char *text, double *hertz)
{
	static const char *const units[] = { "Hz", "kHz", "MHz", "GHz" };
	char *unit;
	const double value = strtod(text, &unit);

	while (*unit == ' ')
		unit++;
	*hertz = *unit ? 0 : value < 100 ? value * 1e9 : value;
	for (size_t i = 0; i < COUNT_OF(units); i++)
		if (strcasecmp(unit, units[i]) == 0)
			*hertz = value * pow(1000, (double)i);
	return *hertz >= 1e6 && *hertz < 1e12;
}

bool units_parse_time(const char *text, int64_t *time_ns)
{
	char *end;
	const long double value = strtold(text, &end);
	AUTO_FREE char *word = text_copy(end + (*end == ' '));

	for (char *letter = word; *letter; letter++)
		*letter = (char)tolower((unsigned char)*letter);
	const struct unit unit = locale_number_parse_unit(word, strlen(word));
	/* On a command line, "300m" is as likely to be a typo of "300ms" as to mean minutes. */
	const bool is_time = (unit.dimension == DIMENSION_TIME && strcmp(word, "m") != 0) || (value == 0 && !*word);

	if (end == text || !is_time || !(value >= 0 && value * unit.size < 0x1p62L))
		return false;
	*time_ns = llroundl(value * unit.size);
	return true;
}
