/* The report that LLVM's OpenMP runtime prints when it is built with statistics. See omp-stats(5). Times are ticks. */
#pragma once

#include "base/error.h"
#include "base/memory.h"
#include "base/string_list.h"

enum omp_layout { OMP_LAYOUT_A, OMP_LAYOUT_B, OMP_LAYOUT_C };

enum omp_class {
	OMP_COMPUTE,
	OMP_WAIT,
	OMP_OVERHEAD,
	OMP_LIFE,        /* the sum of those three */
	OMP_TOTAL,       /* of the threads' totals of another timer */
	OMP_OVERLAPPING, /* a time of layout A */
	OMP_VALUE,       /* a row of the timer table that is not a time */
	OMP_COUNTER,
	OMP_CLASS_COUNT
};

/* A thread is in one timer of the classes below this at a time. */
constexpr enum omp_class OMP_PART_COUNT = OMP_LIFE;

/* A thread's counter has only a total, and NAN for the rest. */
struct omp_row {
	const char *name;
	enum omp_class class;
	bool is_unknown; /* its name is not known, so it is classed as overhead */
	double count, min, mean, max, total, deviation;
};

struct omp_section {
	uint32_t id;                 /* the runtime's, which is not the OpenMP thread number */
	VECTOR(struct omp_row) rows; /* timers, then counters */
};

struct omp_report {
	char *name;       /* the file's, with "#2" if it holds several */
	const char *stem; /* of its output files; the caller sets and owns it */
	size_t line;
	enum omp_layout layout;
	struct string_list header; /* the lines that start with #, without that */
	double hertz;              /* NAN if the header has no frequency */
	VECTOR(struct omp_section) threads;
	struct omp_section aggregate;
};

/* Zero-initialize it. */
struct omp_report_set {
	VECTOR(struct omp_report) reports;
	struct string_list names; /* of the rows */
};

/* Whether a report starts in the first MiB of the file at `path`, or ends in the last. */
bool omp_is_stats(const char *path);

/* Appends every report of the file `path` ("-" is standard input) to `set`. If one is damaged, this fails, and those
 * before it remain. */
[[nodiscard]] int omp_read_file(struct omp_report_set *set, const char *path, struct error *error);
void omp_report_set_free(struct omp_report_set *set);

/* Returns the stem for a report's output files: the base name of `path` without its extension, and "-2" if
 * `report_name` ends in "#2". The caller frees it. */
[[nodiscard]] char *omp_format_stem(const char *path, const char *report_name);
