/* The metrics of a series of runs, as a table with notes. */
#pragma once

#include "metrics/scaling.h"
#include "rawdata/detail.h"

struct column {
	const struct run *run;       /* `full_run`, or the selected region of it */
	const struct run *full_run;  /* in the study */
	struct detail_region region; /* the selected region; its name is nullptr if the run does not have it */
	size_t region_index;         /* of `region` in the run. Only the subject has more than its name and type. */
	struct comparison comparison;
	char *label;       /* "8 (4x2)", or the user's own */
	bool is_ambiguous; /* another run has the same label, so the column number was appended */
	double ideal_speedup;
	struct cell cells[METRIC_END];
};

struct row {
	enum metric_id metric;
	enum metric_block block;
	uint32_t depth;
	char *label;
	char *csv_label; /* nullptr if BasicAnalysis's files have no such row */
	bool is_shown;   /* in the text table, which omits rows without a significant value */
};

/* In the order in which they are printed. */
enum note_kind : uint8_t {
	NOTE_SCOPE,
	NOTE_FAILURE,
	NOTE_WARNING,
	NOTE_REMARK,
	NOTE_UNAVAILABLE, /* why cells have no value */
	NOTE_LEGEND,      /* the trace of an ambiguous column */
	NOTE_KIND_COUNT
};

struct note {
	enum note_kind kind;
	char *text;
	VECTOR(size_t) columns; /* ascending indices; empty for a note on the study */
	size_t similar_count;   /* of other runs whose note differs only in its numbers */
	bool is_about_startup;  /* it gives the share of the run outside the MPI phase */
	bool is_repeat;         /* it is counted in the `similar_count` of another note */
};

struct analysis {
	const struct run_set *study;
	struct scaling scaling;
	VECTOR(struct column) columns;       /* the measured runs; the first is the reference */
	VECTOR(struct row) rows;             /* each tree depth first; the MPI rows may occur in two blocks */
	bool is_used[METRIC_END];            /* has a row */
	bool is_block_selected[BLOCK_COUNT]; /* by the settings and the programming models of the runs */
	VECTOR(struct note) notes;
	const struct column *subject; /* the largest run with an efficiency, which the diagnosis is about */
	/* Those of all runs, by time lost in `subject`, then the totals of each type. Empty with --region. */
	VECTOR(struct ranked_region) regions;
	bool lists_regions; /* --regions: they are printed instead of the table */
	char *region;       /* the name of the selected region, or nullptr */
	struct run *parts;  /* that region in each run */
	/* The same columns from MPI_Init to MPI_Finalize, if start-up distorts these; or nullptr. */
	struct analysis *mpi_phase;
	struct run_set phase_runs; /* the study of `mpi_phase` */
};

/* Analyses `study`, after sorting it and removing its replay quantities as `settings` specify. The settings must have
 * passed workloads_check(), and the study must outlive the analysis. Fails if no run has "raw_data" or the requested
 * regions. Free the analysis also after a failure. */
[[nodiscard]] int analysis_make(struct analysis *analysis, struct run_set *study, const struct settings *settings,
                                struct error *error);

/* The column of `full_run`, which must be a measured run of the study. */
struct column *analysis_find_column(const struct analysis *analysis, const struct run *full_run);

/* The run that is missing an input of the metric `id` in `column`: its own or the reference. */
const struct run *analysis_get_incomplete_run(const struct analysis *analysis, const struct column *column,
                                              enum metric_id id);

/* Whether its useful time exceeds its maximum or its runtime. */
bool column_is_inconsistent(const struct column *column);

void analysis_free(struct analysis *analysis);
