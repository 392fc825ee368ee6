/* The record that a report leaves in its directory, and the index page that lists and compares several reports. */
#pragma once

#include "base/string_pool.h"
#include "report/report.h"

/* Two runs are compared only if they agree in their size and in the attributes before ATTRIBUTE_TRACE_MODE. */
enum series_attribute : uint8_t {
	ATTRIBUTE_SCOPE,
	ATTRIBUTE_REGION,
	ATTRIBUTE_TIME_UNIT,
	ATTRIBUTE_FROM_EVENTS,
	ATTRIBUTE_TO_EVENTS,
	ATTRIBUTE_TRACE_MODE,
	ATTRIBUTE_COUNT
};

/* A string that the record lacks is empty. */
struct series_run {
	const char *label, *trace, *path;
	const char *attributes[ATTRIBUTE_COUNT];
	double process_count;
	double values[METRIC_END];   /* NAN if not available; the elapsed time is in millions of the time unit */
	bool has_metric[METRIC_END]; /* the metric belongs to the model of the run */
	bool has_variable_work;      /* its window is bounded by a percentage or a time */
};

struct series {
	char *directory;
	bool has_report;
	const char *title;   /* the base name of the directory, if the report has no title */
	const char *failure; /* why the report could not be written or updated, or nullptr */
	const char *summary, *first_finding;
	double failure_count, warning_count;
	const char *metric_labels[METRIC_END]; /* empty for a metric that is not in the table */
	VECTOR(struct series_run) runs;
	struct string_table strings; /* owns the strings from the record */
};

/* Writes the record of a report whose plots are all closed, and removes the plots of a different report that was in the
 * directory. */
[[nodiscard]] int series_write_record(const struct report *report, struct error *error);

/* `path` is a report.html or its directory. Free the series even if this fails. */
[[nodiscard]] int series_read(struct series *series, const char *path, struct error *error);

/* If two series have the same title, replaces every title by the directory as specified. */
void series_disambiguate_titles(struct series *all, size_t count);

void series_free(struct series *series);

/* Writes index.html into the directory of `plots`, as report_write() writes its page. The first series that has runs is
 * the baseline of the comparison. */
[[nodiscard]] enum plots_result series_write_index(const struct series *all, size_t count, const char *title,
                                                   const char *output_directory, struct plots *plots,
                                                   struct error *error);
