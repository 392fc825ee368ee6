/* The reports of one run as a rawdata document. See report-rawdata(1). */
#pragma once

#include "extract/extraction.h"
#include "rawdata/document.h"

/* The figures to write. If none is requested, all are written, and a figure with a selector once per row name. */
struct figure_selection {
	struct string_table requested;  /* by --figure: "Elapsed", "timer[IAD]" */
	struct string_table referenced; /* by --check; written in addition if a format has them */
	bool has_unsubscripted_name;    /* a requested name has no selector, so the default figures are omitted */
	bool with_decimals;             /* each figure includes its decimals, for the table format */
};

/* Adds `name` to the requested figures. Fails unless a format has such a figure. */
[[nodiscard]] int figure_selection_add(struct figure_selection *selection, const struct rules *rules, const char *name,
                                       struct error *error);

/* Adds the figures and warnings of `extraction`, and its "raw_data" unless `document` already has that. */
void figures_write_rawdata(struct rawdata *document, const struct extraction *extraction,
                           const struct figure_selection *selection);

struct extract_request {
	struct rules rules;
	struct figure_selection figures;
};

/* The owner frees `items`. */
struct extract_documents {
	struct rawdata **items;
	size_t count, capacity;
};

/* Reads the files of one run and the reports that they link to, which it protects from being overwritten. Appends one
 * new document, or more if a job links to the reports of several runs. That of a failed run has RAWDATA_ERROR. */
void extract_read_run(const struct extract_request *request, const char *const *paths, size_t count,
                      struct extract_documents *documents);

/* A new path of the report that the file `job` links to as `named`, or nullptr if it does not exist. */
[[nodiscard]] char *extract_locate_report(const char *job, const char *named, const char *suffix);
