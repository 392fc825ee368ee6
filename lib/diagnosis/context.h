/* The input of the diagnosis, and the functions that its files share. */
#pragma once

#include "base/text.h"
#include "diagnosis/diagnosis.h"

/* A factor below the first limit is always a finding; below the second, only if the run's efficiency is not good. */
constexpr int FAULT_BELOW_PERCENT = 90;
constexpr int MINOR_FAULT_BELOW_PERCENT = 95;

struct diagnosis_context {
	const struct analysis *analysis;
	const struct column *column; /* the subject */
	const struct run *run;
	struct detail detail;
	double runtime;
	bool is_mpi_phase; /* `analysis` is the `mpi_phase` of the one that gets the findings */
};

static inline double context_get_value(const struct diagnosis_context *context, enum metric_id id)
{
	return context->column->cells[id].value;
}

/* causes.c: appends the cause of a low factor to `finding`, if the rawdata shows it. */
void causes_add_to_finding(const struct diagnosis_context *context, struct finding *finding);

/* time_findings.c: each returns a finding without text if there is none of its kind. */
struct finding time_find_untraced(const struct diagnosis_context *context);
struct finding time_find_region(const struct diagnosis_context *context);
struct finding time_find_slices(const struct diagnosis_context *context);

/* Requires `context->analysis->mpi_phase`. */
struct finding time_make_startup_finding(const struct diagnosis_context *context);
