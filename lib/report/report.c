#include "report/report.h"

#include "report/series.h"
#include "syntax/json.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

static int write_spread(struct report *report, struct error *)
{
	if (report->overview.source)
		overview_write_spread(&report->overview, report->page.out);
	return 0;
}

static const struct section {
	const char *id, *title;
	bool needs_analysis;
	int (*write)(struct report *report, struct error *error);
	const struct report_panels *panels; /* instead of `write` */
} sections[] = {
	/* In the order of the page. */
	{ "findings", "Findings", false, report_write_findings },
	{ "spread", "All runs", true, write_spread },
	{ "efficiency", "Efficiency", true, report_write_efficiency },
	{ "check", "Check", false, report_write_check },
	{ "scaling", "Scaling", true, report_write_scaling },
	{ "time", "Over time", true, .panels = &report_time_panels },
	{ "threads", "Threads and nodes", true, .panels = &report_threads_panels },
	{ "mpi", "MPI routines", true, .panels = &report_mpi_panels },
	{ "functions", "Functions", true, .panels = &report_functions_panels },
	{ "timers", "OpenMP timers", true, .panels = &report_timers_panels },
	{ "regions", "Regions", true, report_write_regions },
	{ "roofline", "Roofline", false, report_write_roofline },
	{ "devices", "Host and device", true, report_write_devices },
	{ "io", "I/O", true, report_write_io },
	{ "figures", "Figures", false, report_write_figures },
	{ "runs", "What was run", false, report_write_runs },
};

int report_read_json(const char *directory, const char *name, json_t **value, struct error *error)
{
	AUTO_FREE char *path = text_format("%s/%s", directory, name);
	struct json_reader reader;

	*value = nullptr;
	if (access(path, F_OK) != 0)
		return 0;
	const bool is_read =
		json_reader_open(&reader, path, error) >= 0 && json_reader_next(&reader, value, error) >= 0;

	json_reader_close(&reader);
	return is_read ? 0 : -1;
}

const char *report_find_failure_cause(const struct options *options, const char *operand)
{
	for (size_t i = 0; i < options->given.count; i++) {
		const struct option_value *value = &options->given.items[i];

		if (strcmp(value->spec->name, REPORT_FAILED_OPTION) == 0 && text_starts_with(value->text, operand) &&
		    value->text[strlen(operand)] == '=')
			return value->text + strlen(operand) + 1;
	}
	return nullptr;
}

char *report_format_run_name(const struct column *column)
{
	const char *noun = column->run->label ? "" : column->run->used.processes == 1 ? " process" : " processes";

	return text_format("%s%s", column->label, noun);
}

int report_open_panel_plot(struct plot *plot, struct report *report, const struct report_panel *panel, const char *name,
                           const char *title, struct error *error)
{
	constexpr uint32_t WIDTH = 1100;
	constexpr uint32_t HEIGHT = 310;
	constexpr size_t MAX_LABEL_WIDTH = 36;
	AUTO_FREE char *run_name = report_format_run_name(panel->column);
	AUTO_FREE char *label = plot_shorten_label(run_name, MAX_LABEL_WIDTH);
	AUTO_FREE char *heading = text_format("%s: %s", title, label);

	if (plot_open(plot, &report->plots, name, WIDTH, HEIGHT, error) < 0)
		return -1;
	plot_set_text(plot, "heading", heading);
	return 0;
}

struct report_unit report_choose_time_unit(const struct run *run, double max_time)
{
	static const struct report_unit units[] = { { "s", 1e6 }, { "ms", 1e3 }, { "\u00b5s", 1 } };

	if (run_is_in_microseconds(run))
		return units[(max_time < units[0].size) + (max_time < units[1].size)];
	struct report_unit unit = { .size = pow(1000, floor(log10(fmax(max_time, 1)) / 3)) };

	if (unit.size > 1)
		snprintf(unit.name, sizeof unit.name, "%g %s", unit.size, run->time_unit);
	else
		snprintf(unit.name, sizeof unit.name, "%s", run->time_unit);
	return unit;
}

/* A region shares the document of its run, but none of its detail. */
static bool has_panel(const struct run *run, const struct report_panels *panels)
{
	return !run->is_part && !(panels->needs_useful_time && isnan(run->raw[RAW_USEFUL_AVG])) &&
	       rawdata_get_column(run_get_document(run), panels->column).count;
}

int report_write_panels(struct report *report, const struct report_panels *panels, struct error *error)
{
	const struct column *columns = report->analysis->columns.items;
	size_t count = 0;

	for (size_t i = 0; i < report->analysis->columns.count; i++)
		count += has_panel(columns[i].run, panels);
	if (count == 0)
		return 0;
	page_begin_tabs(&report->page, panels->lead, count);
	for (size_t i = 0; i < report->analysis->columns.count; i++) {
		const struct run *run = columns[i].run;

		if (!has_panel(run, panels) || !page_begin_tab(&report->page, columns[i].label))
			continue;
		[[gnu::cleanup(detail_free)]] struct detail detail = detail_read(run);
		const struct report_panel panel = { run, &columns[i], i + 1, &detail, report->page.out };

		if (panels->write(report, &panel, error) < 0)
			return -1;
		page_end_tab(&report->page);
	}
	page_end_tabs(&report->page);
	return 0;
}

static void list_inputs(struct report *report)
{
	const struct analysis *analysis = report->analysis;

	for (size_t i = 0; analysis && i < analysis->columns.count; i++)
		VECTOR_PUSH(&report->inputs, (struct report_input){ analysis->columns.items[i].full_run,
		                                                    analysis->columns.items[i].label });
	for (size_t i = 0, unmeasured_count = 0; i < report->study->runs.count; i++) {
		const struct run *run = &report->study->runs.items[i];

		VECTOR_PUSH(&report->page.inputs, (struct page_input){ run->trace, run->path });
		if (!run->measured && unmeasured_count++ < OVERVIEW_MAX_RUNS)
			VECTOR_PUSH(&report->inputs, (struct report_input){ run, run->label });
	}
}

static void add_column_summary(const struct analysis *analysis, struct string_list *parts)
{
	const char *scope = analysis->columns.items[0].run->scope;
	uint32_t min_processes = UINT32_MAX, max_processes = 0;

	for (size_t i = 0; i < analysis->columns.count; i++) {
		const struct run *run = analysis->columns.items[i].run;

		min_processes = run->used.processes < min_processes ? run->used.processes : min_processes;
		max_processes = run->used.processes > max_processes ? run->used.processes : max_processes;
		scope = scope && strcmp(scope, run->scope) == 0 ? scope : nullptr;
	}
	if (min_processes < max_processes) {
		string_list_add(parts, "%u to %u processes", min_processes, max_processes);
		string_list_add(parts, "%s scaling", scaling_get_series_name(&analysis->scaling));
	} else {
		string_list_add(parts, "%u process%s", max_processes, max_processes == 1 ? "" : "es");
	}
	if (!scope)
		string_list_add(parts, "several scopes");
	else if (strcmp(scope, RUN_SCOPE_ALL) != 0)
		string_list_add(parts, "scope: %s", scope);
	if (analysis->region)
		string_list_add(parts, "region: %s", analysis->region);
}

/* "5 runs · 1 to 16 processes · strong scaling" */
static char *format_summary(const struct report *report)
{
	const size_t count = report->study->runs.count, failed_count = run_set_count_failures(report->study);
	const size_t excluded_count = run_set_count_excluded(report->study);
	[[gnu::cleanup(string_list_free)]] struct string_list parts = {};

	string_list_add(&parts, "%zu run%s", count, count == 1 ? "" : "s");
	if (failed_count)
		string_list_add(&parts, "%zu failed", failed_count);
	if (excluded_count)
		string_list_add(&parts, "%zu left out", excluded_count);
	if (report->analysis)
		add_column_summary(report->analysis, &parts);
	return string_list_join(&parts, " \u00b7 ");
}

static int write_sections(struct report *report, struct error *error)
{
	for (const struct section *section = sections; section < sections + COUNT_OF(sections); section++) {
		if (section->needs_analysis && !report->analysis)
			continue;
		page_begin_section(&report->page, section->id, section->title);
		if (section->panels ? report_write_panels(report, section->panels, error) < 0
		                    : section->write(report, error) < 0)
			return -1;
		page_end_section(&report->page);
	}
	return 0;
}

enum plots_result report_write(struct report *report, struct error *error)
{
	const struct analysis *analysis = report->analysis;
	enum plots_result result = PLOTS_FAILED;
	AUTO_FREE char *summary = format_summary(report);
	const char *title = report->title ? report->title : "Performance report";

	report->diagnosis = report->analysis ? diagnosis_make(report->analysis) : (struct diagnosis){};
	if (analysis && analysis->columns.count > OVERVIEW_MAX_RUNS) {
		overview_make(&report->overview, analysis);
		report->analysis = &report->overview.analysis;
	}
	report->grid = report->analysis ? grid_make(report->analysis, &report->diagnosis) : (struct grid){};
	report->page = (struct page){ REPORT_NAME,    title,
		                      summary,        report->output_directory,
		                      &report->plots, report->analysis ? report->analysis->subject->label : nullptr };
	list_inputs(report);
	if (page_open(&report->page, error) == 0 && write_sections(report, error) == 0 &&
	    series_write_record(report, error) == 0)
		result = page_draw_and_save(&report->page, error);
	grid_free(&report->grid);
	diagnosis_free(&report->diagnosis);
	page_free(&report->page);
	free(report->inputs.items);
	overview_free(&report->overview);
	report->analysis = analysis;
	return result;
}
