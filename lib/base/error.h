/* An error message, as "location: cause; remedy". The library sets it and a command prints it. */
#pragma once

#include "base/common.h"

struct error {
	char text[4096 + 512]; /* the longest path and a sentence */
};

void error_format(struct error *error, const char *format, ...) PRINTF_LIKE(2, 3);

/* Inserts a location before the text of `error`. */
void error_add_prefix(struct error *error, const char *format, ...) PRINTF_LIKE(2, 3);

/* Sets the text and yields -1, for `return FAIL(err, ...)`. */
#define FAIL(error, ...) (error_format(error, __VA_ARGS__), -1)
