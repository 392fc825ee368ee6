/* The sections that list the inputs: the figures of profilers' reports side by side, and the record of what was run. */
#include "print/verdicts.h"
#include "rawdata/figures.h"
#include "report/report.h"
#include "syntax/units.h"

#include <math.h>
#include <string.h>

constexpr size_t MAX_COLUMNS = 5; /* per table, so that it fits a printed page */

struct table {
	const char *headings[1 + MAX_COLUMNS + 1];
	const struct rawdata *documents[MAX_COLUMNS];
	size_t column_count;
};

static void write_figure(const struct rawdata *document, const char *name, FILE *out)
{
	struct rawdata_figure figure;
	const bool is_listed = rawdata_find_figure(document, name, &figure), is_text = figure.text && *figure.text;
	AUTO_FREE char *amount =
		verdict_format_amount(&(struct check_result){ .unit = figure.unit, .value = NAN }, figure.value);

	if (*amount || is_text)
		markup_printf(out, "<td class=\"%s\">%s</td>", is_text ? "long" : "", is_text ? figure.text : amount);
	else
		markup_printf(out, "<td class=\"muted\">%s</td>", is_listed ? "missing" : "-");
}

/* Leaves `table` empty. */
static void flush_table(struct table *table, FILE *out)
{
	[[gnu::cleanup(string_table_free)]] struct string_table names = {};

	table->headings[0] = "Figure";
	for (size_t i = 0; i < table->column_count; i++)
		for (struct rawdata_figure figure = {}; rawdata_next_figure(table->documents[i], &figure);)
			string_pool_intern(&names, figure.name);
	html_begin_table(out, "<", table->headings);
	for (size_t row = 0; row < names.strings.count; row++) {
		html_begin_row(out, names.strings.items[row]);
		for (size_t i = 0; i < table->column_count; i++)
			write_figure(table->documents[i], names.strings.items[row], out);
	}
	html_end_table(out);
	*table = (struct table){};
}

static bool has_same_kinds(const struct rawdata *a, const struct rawdata *b)
{
	bool is_same = rawdata_count_items(a, RAWDATA_KINDS) == rawdata_count_items(b, RAWDATA_KINDS);

	for (size_t i = 0; is_same && i < rawdata_count_items(a, RAWDATA_KINDS); i++) {
		const char *a_kind = rawdata_get_text_item(a, RAWDATA_KINDS, i),
			   *b_kind = rawdata_get_text_item(b, RAWDATA_KINDS, i);

		is_same = a_kind && b_kind && strcmp(a_kind, b_kind) == 0;
	}
	return is_same;
}

int report_write_figures(struct report *report, struct error *)
{
	FILE *out = report->page.out;
	struct table table = {};

	if (report->analysis && report->analysis->region)
		return 0;
	for (size_t i = 0; i < report->inputs.count; i++) {
		const struct report_input *input = &report->inputs.items[i];

		if (input->run->error || !rawdata_count_figures(run_get_document(input->run)))
			continue;
		if (table.column_count == 0)
			fputs("<p class=\"lead\">The values from the profiler's report of each run.</p>\n", out);
		else if (table.column_count == MAX_COLUMNS ||
		         !has_same_kinds(table.documents[0], run_get_document(input->run)))
			flush_table(&table, out);
		table.documents[table.column_count++] = run_get_document(input->run);
		table.headings[table.column_count] = input->label ? input->label : input->run->trace;
	}
	if (table.column_count)
		flush_table(&table, out);
	return 0;
}

static void write_run(FILE *out, const struct run *run, const char *label)
{
	const double size = run->size_bytes;
	const char *kind = rawdata_get_text_item(run->summary, RAWDATA_KINDS, 0); /* of a profiler report */

	html_begin_row(out, label ? label : "");
	html_write_text_cell(out, run->trace);
	if (run->error) {
		markup_printf(out, "<td class=\"text\" colspan=\"6\"><span class=\"tag %s\">%s</span></td>",
		              run->has_failed ? "critical" : "warning", run->has_failed ? "Failed" : "Left out");
		return;
	}
	html_write_text_cell(out, kind && *kind ? kind : mode_format(run->mode).text);
	html_write_text_cell(out, run->scope);
	html_write_number_cell(out, run->used.processes ? (double)run->used.processes : NAN, 0);
	html_write_number_cell(out, rawdata_get_number(run->summary, RAWDATA_NODE_COUNT), 0);
	html_write_time_cell(out, run->raw[RAW_RUNTIME], run->time_unit);
	if (isfinite(size))
		markup_printf(out, "<td>%s</td>", units_format_size(size).text);
	else
		html_write_number_cell(out, NAN, 0);
}

int report_write_runs(struct report *report, struct error *)
{
	FILE *out = report->page.out;

	html_begin_table(out, "<<<<",
	                 STRING_ARRAY("Run", "Input", "Kind", "Scope", "Processes", "Nodes", "Runtime", "Size"));
	for (size_t i = 0; i < report->inputs.count; i++)
		write_run(out, report->inputs.items[i].run, report->inputs.items[i].label);
	html_end_table(out);
	if (report->inputs.count < report->study->runs.count)
		markup_printf(out, "<p class=\"note\">Of the %zu runs, %zu are listed.</p>\n",
		              report->study->runs.count, report->inputs.count);
	fputs("<dl class=\"facts\"><dt>Options</dt><dd><code>pop-report", out);
	for (size_t i = 0; i < report->options->given.count; i++) {
		const struct option_value *given = &report->options->given.items[i];

		/* A directory means nothing to the reader of the page, and a failure is shown in its section. */
		if (!(given->spec->flags & OPTION_DIRECTORY) && strcmp(given->spec->name, REPORT_FAILED_OPTION) != 0)
			markup_printf(out, " %s%s%s", given->spec->name, *given->text ? " " : "", given->text);
	}
	fputs("</code></dd><dt>Version</dt><dd>prvtools " PRVTOOLS_VERSION "</dd></dl>\n", out);
	return 0;
}
