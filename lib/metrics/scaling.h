/* Whether the work of a series grows with its processes (weak scaling) or stays the same (strong). */
#pragma once

#include "metrics/settings.h"
#include "rawdata/run_set.h"

enum indicator { INDICATOR_INSTRUCTIONS, INDICATOR_RUNTIME, INDICATOR_USEFUL, INDICATOR_COUNT };

struct indicator_spec {
	const char *key, *label;
	enum raw_key raw;
	bool is_total; /* over all processes, so it is divided by their count */
};

extern const struct indicator_spec indicators[INDICATOR_COUNT];

enum scaling_basis {
	BASIS_SINGLE_RUN,
	BASIS_NO_EVIDENCE, /* no run is both larger than the smallest and comparable with it */
	BASIS_INSTRUCTIONS,
	BASIS_VOTE,
	BASIS_OPTION,
	BASIS_WORKLOAD,
	BASIS_MPI_PHASE, /* start-up makes the whole runs indicate another scaling */
};

extern const struct scaling_basis_spec {
	const char *name, *phrase; /* in JSON, and in the line under the table */
} scaling_bases[];

struct ratio_range {
	double min, max; /* NAN if unknown */
};

struct scaling {
	bool is_weak;  /* every run is scaled as weak */
	bool is_mixed; /* some are scaled as weak and some as strong */
	enum scaling_basis basis;
	enum scaling_basis detection;    /* the basis without options */
	const struct run *baseline;      /* the median repeat of the smallest size */
	size_t weak_count, strong_count; /* the larger runs that are detected as each */
	uint64_t min_divided_size;       /* the fewest processes on which the useful time shows strong scaling */
	/* Ratios of the larger runs to the baseline, for output only. */
	double means[INDICATOR_COUNT];                      /* NAN if unknown */
	struct ratio_range ranges[INDICATOR_COUNT], limits; /* a ratio over its limit indicates weak scaling */
};

/* Uses the measured runs, independently of their order. The result points into `study`. */
struct scaling scaling_decide(const struct run_set *study, const struct settings *settings);

/* Whether `run` is scaled as weak. */
bool scaling_is_weak(const struct scaling *scaling, const struct run *run);

/* A new warning if the scaling was detected and `run` fits neither weak nor strong scaling, or nullptr. */
[[nodiscard]] char *scaling_describe_mismatch(const struct scaling *scaling, const struct run *run);

const char *scaling_get_name(bool is_weak);

/* "weak", "strong" or "mixed". */
const char *scaling_get_series_name(const struct scaling *scaling);

/* Start-up takes the same time at every size, so it resembles weak scaling. Replaces the choice of `scaling` by that of
 * `phase`, the MPI phase of the same runs. Returns whether the choice has changed. */
bool scaling_adopt_phase(struct scaling *scaling, const struct scaling *phase);

/* Whether --scaling contradicts the detected scaling of every larger run. */
bool scaling_is_contradicted(const struct scaling *scaling);

/* A new line of text with the choice and its evidence. */
[[nodiscard]] char *scaling_describe(const struct scaling *scaling);
