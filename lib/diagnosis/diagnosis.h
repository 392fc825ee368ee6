/* The findings on an analysis: what to fix first. pop-metrics(7) gives the rules. */
#pragma once

#include "metrics/analysis.h"

constexpr size_t MAX_FINDINGS = 5;

enum finding_kind : uint8_t {
	FINDING_HEALTHY,
	FINDING_UNTRACED,  /* time with tracing off counts as lost */
	FINDING_START_UP,  /* start-up and shutdown distort the table */
	FINDING_MPI_PHASE, /* an efficiency is low between MPI_Init and MPI_Finalize */
	FINDING_FACTOR,    /* an efficiency is low */
	FINDING_REMAINDER, /* a loss of an OpenMP run that the OpenMP metrics do not include */
	FINDING_REGION,
	FINDING_PHASE,
	FINDING_KIND_COUNT
};

/* Times are in the unit of the run. The names belong to the analysis, and are nullptr where they do not apply. */
struct finding {
	enum finding_kind kind;
	char *text;            /* complete sentences, which may contain a user's names */
	double lost;           /* the time that the finding accounts for */
	enum metric_id metric; /* the metric to explain, or METRIC_NONE */
	double value;          /* of `metric`, in the region or phase if the finding is about one */
	enum metric_id cause;  /* the metric that accounts for most of the loss, or METRIC_NONE */
	bool falls_fastest;
	VECTOR(const char *) threads; /* the ids of the outliers */
	const char *node, *routine, *region;
	double begin, end; /* of a phase */
};

struct diagnosis {
	VECTOR(struct finding) findings; /* on the subject of the analysis; empty if too few metrics are available */
};

/* `analysis` must outlive the result. */
[[nodiscard]] struct diagnosis diagnosis_make(const struct analysis *analysis);

/* Whether a finding contains the information of `note`, so that a printer omits the note. */
bool diagnosis_replaces_note(const struct diagnosis *diagnosis, const struct note *note);

void diagnosis_free(struct diagnosis *diagnosis);
