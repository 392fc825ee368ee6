/* Prints OpenMP statistics. */
#pragma once

#include "ompstats/timers.h"
#include "print/listing.h"

/* Writes the breakdown of each report as a text table or, in CSV and JSON, every row of every section. */
void omp_write_summary(const struct omp_report *reports, size_t count, enum listing_format format, FILE *out);
