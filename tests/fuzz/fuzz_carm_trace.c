#include "carm.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	fuzz_carm_write_pcf();
	fuzz_carm_trace(fuzz_write_file("a.prv", data, size), nullptr, nullptr, size);
	return 0;
}
