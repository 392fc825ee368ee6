#include "fuzz.h"
#include "trace.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const char row[] = "LEVEL THREAD SIZE 4\nTHREAD 1.1.1\nGPU-D1.S1\nTHREAD 1.2.1\nGPU-D1.S2\n";
	const char *streams =
		size % 11 < 3 ? fuzz_write_file("streams.row", (const uint8_t *)row, strlen(row)) : nullptr;

	fuzz_trace(&(struct paraver_input){ fuzz_write_file("a.prv", data, size), .row = streams }, size);
	return 0;
}
