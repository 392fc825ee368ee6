/* report.html and its plots. A section is a row of the table in report.c, and a function or struct report_panels.
 *
 * The function writes to report->page.out, using html.h and page.h, and returns 0, or -1 with `error` set. A section
 * without content is omitted. Its data come from the documents of the runs, or from a file that an earlier stage wrote
 * into the output directory; the row "report" of the stage table must list such a stage under AFTER. To show a plot,
 * the function writes it into report->plots and calls page_add_image(). */
#pragma once

#include "print/grid.h"
#include "report/html.h"
#include "report/overview.h"
#include "report/page.h"

struct json_t;

#define REPORT_NAME "report.html"
#define REPORT_INDEX_NAME "index.html"
#define REPORT_ROOFLINE_NAME "roofline.json"
#define REPORT_FAILED_OPTION "--failed"

/* A complete run and its label on the page, which is nullptr if it has neither a column nor a label of its own. */
struct report_input {
	const struct run *run;
	const char *label;
};

struct report {
	const struct run_set *study;     /* failed runs included */
	const struct analysis *analysis; /* nullptr if no run has "raw_data" */
	const struct options *options;   /* of the command; the page lists them */
	const char *title;               /* the user's, or nullptr */
	const char *output_directory;    /* the final location, which has the files of earlier stages */
	uint32_t limit;                  /* the end of an axis of processes; 0 for the largest run */
	struct plots plots;              /* all files are written into their directory */
	struct page page;
	struct overview overview;           /* of a large analysis, which it replaces as `analysis`; else all zero */
	struct diagnosis diagnosis;         /* of the analysis */
	struct grid grid;                   /* of the analysis */
	VECTOR(struct report_input) inputs; /* those of the columns, and then the other runs */
};

[[nodiscard]] int report_write_findings(struct report *report, struct error *error);
[[nodiscard]] int report_write_efficiency(struct report *report, struct error *error);
[[nodiscard]] int report_write_check(struct report *report, struct error *error);
[[nodiscard]] int report_write_scaling(struct report *report, struct error *error);
[[nodiscard]] int report_write_regions(struct report *report, struct error *error);
[[nodiscard]] int report_write_roofline(struct report *report, struct error *error);
[[nodiscard]] int report_write_devices(struct report *report, struct error *error);
[[nodiscard]] int report_write_io(struct report *report, struct error *error);
[[nodiscard]] int report_write_figures(struct report *report, struct error *error);
[[nodiscard]] int report_write_runs(struct report *report, struct error *error);

/* Writes the plots and report.html. The caller sets the members up to `plots`. Returns as page_draw_and_save(). */
[[nodiscard]] enum plots_result report_write(struct report *report, struct error *error);

/* Whether the operand `path` is a summary from carm-plot, for the roofline section, instead of rawdata. */
bool report_is_roofline(const char *path);

/* Returns the CAUSE of an option --failed=OPERAND=CAUSE for `operand`, or nullptr. */
const char *report_find_failure_cause(const struct options *options, const char *operand);

/* Sets `*value` to the first JSON value in the file `name` of `directory`, or to nullptr if there is no such file. The
 * caller releases it. */
[[nodiscard]] int report_read_json(const char *directory, const char *name, struct json_t **value, struct error *error);

/* The panel of one run in a section. */
struct report_panel {
	const struct run *run;
	const struct column *column;
	size_t number; /* from 1, for the names of its plots */
	struct detail *detail;
	FILE *out; /* that of the page */
};

/* A section that shows one run at a time. */
struct report_panels {
	enum rawdata_column column; /* a run has a panel only if this column has rows */
	const char *lead;
	int (*write)(struct report *report, const struct report_panel *panel, struct error *error);
	bool needs_useful_time;
};

extern const struct report_panels report_time_panels, report_threads_panels, report_mpi_panels, report_functions_panels,
	report_timers_panels;

/* Calls `write` inside a tab for each run that has the data. With no such run, nothing is written. */
[[nodiscard]] int report_write_panels(struct report *report, const struct report_panels *panels, struct error *error);

/* A new string that names a run in a sentence: the user's label, or "8 (4x2) processes". */
[[nodiscard]] char *report_format_run_name(const struct column *column);

/* Starts the plot `name`, of the width of the page. Its variable `heading` is `title` and the name of the run. */
[[nodiscard]] int report_open_panel_plot(struct plot *plot, struct report *report, const struct report_panel *panel,
                                         const char *name, const char *title, struct error *error);

/* The unit of a time axis. */
struct report_unit {
	char name[64];
	double size; /* in the unit of the run */
};

struct report_unit report_choose_time_unit(const struct run *run, double max_time);
