#include "rawdata/frequency.h"

#include "syntax/units.h"

#include <math.h>
#include <string.h>

const struct option_spec frequency_options[] = { FREQUENCY_OPTION, {} };

static const char *find_last_value(const struct options *options)
{
	for (size_t i = options->given.count; i-- > 0;)
		if (strcmp(options->given.items[i].spec->name, FREQUENCY_OPTION_NAME) == 0)
			return options->given.items[i].text;
	return nullptr;
}

double frequency_get_hertz(const struct options *options)
{
	const char *text = find_last_value(options);
	double hertz;

	return text && units_parse_frequency(text, &hertz) ? hertz : NAN;
}

int frequency_check(const struct options *options, struct error *error)
{
	const char *text = find_last_value(options);

	if (text && isnan(frequency_get_hertz(options)))
		return FAIL(error, FREQUENCY_OPTION_NAME " takes a clock rate such as 2.6GHz, not \"%s\"", text);
	return 0;
}
