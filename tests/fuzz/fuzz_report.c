#include "fuzz.h"
#include "reports.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static struct rules rules;
	struct error error;

	if (!rules.formats.count && rules_load_built_in(&rules, &error) < 0)
		abort();
	fuzz_report(&rules, data, size);
	return 0;
}
