/* Writes points as JSON lines or as tab-separated values. */
#pragma once

#include "carm/point_iterator.h"
#include "carm/roof.h"

enum carm_format { CARM_JSON, CARM_TSV };

/* Writes the remaining points of `iterator`, in TSV after a header row. `roof` may be nullptr. The caller checks
 * `out` for errors. */
void carm_print_points(struct carm_iterator *iterator, const struct trace *trace, const struct carm_roof *roof,
                       enum carm_format format, FILE *out);
