/* Converts a trace to its rawdata document in the minimum number of passes. */
#pragma once

#include "measure/options.h"

/* Adds the results for `trace` to `document`. On failure, it adds only the metadata of the header. */
[[nodiscard]] int measure_trace(struct trace *trace, const struct measure_options *options, struct rawdata *document,
                                struct error *error);
