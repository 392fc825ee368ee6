/* The files of omp-summary -o, named as LLVM's summarizeStats.py names its own. */
#pragma once

#include "plot/plot.h"
#include "print/omp_summary.h"

/* Writes the derived CSV and the plots of each of the `count` reports, and the plots that compare them. */
[[nodiscard]] int omp_write_charts(struct plots *plots, const struct omp_report *reports, size_t count,
                                   struct error *error);
