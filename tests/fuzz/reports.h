/* For the fuzzers of rules, reports and checks. */
#pragma once

#include "extract/rules.h"

/* Reads `data` as a report and prints its figures. Linked reports are not opened, since they could be any file. */
void fuzz_report(const struct rules *rules, const uint8_t *data, size_t size);

/* For an input of two files separated by a NUL: returns the size of the first, and advances to the second. */
size_t fuzz_split(const uint8_t **data, size_t *size);
