/* An input is a meta.db and then a profile.db. */
#include "database.h"
#include "fuzz.h"

#include <string.h>

#define META_END "_meta.db"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const uint8_t *end = memmem(data, size, META_END, strlen(META_END));
	const size_t meta_size = end ? (size_t)(end - data) + strlen(META_END) : size;

	fuzz_write_file("meta.db", data, meta_size);
	fuzz_write_file("profile.db", data + meta_size, size - meta_size);
	fuzz_database();
	return 0;
}
