/* The figures of runs as a text table. */
#pragma once

#include "rawdata/run_set.h"

/* Prints a heading and one line per figure for each document that has figures. */
void print_figures(struct rawdata *const *documents, size_t count, FILE *out);

/* The same for the runs of `study`, followed by one line per failed run. */
void print_run_set_figures(const struct run_set *study, FILE *out);
