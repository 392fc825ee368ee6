/* Helper functions for the fuzzers. A fuzzer is fuzz_NAME.c, and fuzz_NAME.sh writes its seed corpus into the current
 * directory. */
#pragma once

#include "base/common.h"

/* Each fuzzer defines this. It returns 0, and aborts if an invariant is violated. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* The temporary directory of this process, which tests/fuzz/run removes. */
const char *fuzz_get_directory(void);

/* Writes `data` to the file `name` in that directory and returns its path, which stays valid until exit. */
const char *fuzz_write_file(const char *name, const uint8_t *data, size_t size);
