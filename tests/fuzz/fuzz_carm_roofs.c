#include "carm.h"
#include "fuzz.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const struct carm_workload workload = { { 1, 0, (double)(size % 2) }, { 1, (double)(size % 3) }, 4 };
	struct carm_roof_request request = { .uses_non_fma_peak = size % 5 == 0 };
	struct string_list warnings = {};
	struct carm_roofs roofs = {};
	struct carm_roof roof;
	struct error error;

	if (carm_parse_roof_request(&request, size % 7 ? "" : "isa=avx2,date=2027-01-01", &error) == 0 &&
	    carm_roofs_read(&roofs, fuzz_write_file("a_roofline.csv", data, size), &error) == 0 &&
	    carm_list_roofs(&roofs, &request, stdout, &error) == 0 &&
	    carm_select_roof(&roof, &roofs, &request, &workload, &warnings, &error) == 0)
		fuzz_carm_trace(fuzz_carm_write_trace(), nullptr, &roof, size);
	string_list_free(&warnings);
	carm_roofs_free(&roofs);
	return 0;
}
