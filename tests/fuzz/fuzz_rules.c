/* An input is a rule file, a NUL and a report. */
#include "fuzz.h"
#include "reports.h"

#include <math.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const uint8_t *start = data;
	const char *path = fuzz_write_file("rules.yaml", start, fuzz_split(&data, &size));
	struct rules rules = { .decimal_comma.number = NAN };
	struct error error;

	if (rules_add_file(&rules, path, &error) == 0)
		fuzz_report(&rules, data, size);
	rules_free(&rules);
	return 0;
}
