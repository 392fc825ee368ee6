/* OpenMP statistics as a rawdata document. */
#pragma once

#include "ompstats/parser.h"
#include "rawdata/document.h"

/* Adds the size and the quantities of one run to `document`; each of the `count` reports is one rank. If `hertz` is
 * NAN, each report's own frequency applies, and times stay in ticks unless all reports have one. */
[[nodiscard]] int omp_write_rawdata(struct rawdata *document, const struct omp_report *reports, size_t count,
                                    double hertz, struct error *error);
