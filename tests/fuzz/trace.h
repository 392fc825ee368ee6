/* What the fuzzers of a trace and of its companions do with it. */
#pragma once

#include "paraver/trace.h"

/* Checks and measures the trace, with the options that `choices` picks. */
void fuzz_trace(const struct paraver_input *input, size_t choices);

/* The same for a small trace of hosts and streams, whose companion `name` is given. */
void fuzz_companion(const char *name, const uint8_t *data, size_t size);
