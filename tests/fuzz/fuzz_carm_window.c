/* The input is a window, then a form feed, and its legend. The first part is tried as a time range too. */
#include "carm.h"
#include "fuzz.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const uint8_t *feed = memchr(data, '\f', size), *legend = feed ? feed + 1 : data + size;
	const char *path = fuzz_write_file("window.csv", data, feed ? (size_t)(feed - data) : size);
	int64_t from_ns, to_ns;
	struct error error;

	fuzz_write_file("window.legend.csv", legend, (size_t)(data + size - legend));
	fuzz_carm_trace(fuzz_carm_write_trace(), path, nullptr, size);
	if (carm_sync_read(path, &from_ns, &to_ns, &error) == 0 && from_ns < 0)
		abort();
	return 0;
}
