#include "carm.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	fuzz_carm_stream(fuzz_write_file("points", data, size), nullptr, size);
	return 0;
}
