/* The part of a large study that a report shows: the median run of each size, and the first notes of each kind. */
#pragma once

#include "metrics/analysis.h"

#include <stdio.h>

/* A report lists no more runs than this, and shows an overview of an analysis with more columns. */
constexpr size_t OVERVIEW_MAX_RUNS = 100;

struct overview {
	struct analysis analysis; /* has its own columns and notes, and shares the rest with `source` */
	const struct analysis *source;
	size_t size_count; /* of the distinct sizes and scopes in `source` */
	size_t omitted_warning_count;
};

/* `source` must outlive the overview. */
void overview_make(struct overview *overview, const struct analysis *source);

/* Writes the HTML table of the spread among the runs of each size in the overview. */
void overview_write_spread(const struct overview *overview, FILE *out);

/* Accepts one that is all zero. */
void overview_free(struct overview *overview);
