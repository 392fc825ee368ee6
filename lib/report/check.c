#include "report/report.h"

#include "check/history.h"
#include "io/path.h"
#include "print/verdicts.h"

#include <math.h>
#include <unistd.h>

constexpr size_t MAX_TRENDS = 16;
constexpr size_t MAX_ROWS = 500;
constexpr size_t AXIS_DATE_COUNT = 4;
constexpr size_t MAX_HEADING_WIDTH = 56;

struct result_row {
	const struct run_verdicts *run;
	const struct check_result *result;
};

/* The verdicts on the runs of the report. */
struct selection {
	VECTOR(const struct run_verdicts *) runs;
	VECTOR(struct result_row) rows; /* the misses first */
	size_t miss_count;
};

static const char *get_run_name(const struct run_verdicts *run)
{
	return run->label ? run->label : run->trace;
}

static void add_rows(struct selection *selection, bool selects_passes)
{
	for (size_t i = 0; i < selection->runs.count; i++) {
		const struct run_verdicts *run = selection->runs.items[i];

		for (size_t j = 0; j < run->results.count; j++)
			if ((run->results.items[j].verdict == VERDICT_PASS) == selects_passes)
				VECTOR_PUSH(&selection->rows, (struct result_row){ run, &run->results.items[j] });
	}
}

/* `verdicts` may come from an earlier check of other runs, so runs are matched by their id. */
static struct selection select_verdicts(const struct verdicts *verdicts, const struct run_set *study)
{
	struct selection selection = {};
	[[gnu::cleanup(string_table_free)]] struct string_table ids = {};

	for (size_t i = 0; verdicts->runs.count && i < study->runs.count; i++) {
		struct run run = study->runs.items[i];

		run.document = run_load_document(&run);
		string_pool_intern(&ids, history_make_key(&run, verdicts->system).id);
		run_free(&run);
	}
	for (size_t i = 0; i < verdicts->runs.count; i++)
		if (string_table_find(&ids, string_view_from(verdicts->runs.items[i].id)) != MAP_ABSENT)
			VECTOR_PUSH(&selection.runs, &verdicts->runs.items[i]);
	add_rows(&selection, false);
	selection.miss_count = selection.rows.count;
	add_rows(&selection, true);
	return selection;
}

static void write_row(FILE *out, const struct run_verdicts *run, const struct check_result *result)
{
	AUTO_FREE char *value = verdict_format_amount(result, result->value), *bounds = verdict_format_bounds(result);
	AUTO_FREE char *reference = verdict_format_amount(result, result->reference);
	AUTO_FREE char *expected = result->reason ? text_format("%s; %s", bounds, result->reason) : text_copy(bounds);

	markup_printf(out, "<tr><td class=\"text\"><span class=\"tag %s\">%s</span></td>",
	              result->verdict == VERDICT_PASS ? "good" : "critical", verdict_names[result->verdict]);
	html_write_text_cell(out, get_run_name(run));
	html_write_text_cell(out, result->name);
	markup_printf(out, "<td>%s</td><td>%s</td>", *value ? value : "n/a", reference);
	html_write_text_cell(out, expected);
	fputs("</tr>\n", out);
}

static void write_table(FILE *out, const struct selection *selection)
{
	const size_t row_count = selection->rows.count;

	markup_printf(out, "<p class=\"lead\">References missed: %zu of %zu.</p>\n", selection->miss_count, row_count);
	html_begin_table(out, "<<<>><", STRING_ARRAY("Verdict", "Run", "Figure", "Value", "Reference", "Expected"));
	for (size_t i = 0; i < min_size(row_count, MAX_ROWS); i++)
		write_row(out, selection->rows.items[i].run, selection->rows.items[i].result);
	html_end_table(out);
	if (row_count > MAX_ROWS)
		markup_printf(out, "<p class=\"note\">The other %zu are in " VERDICTS_NAME ".</p>\n",
		              row_count - MAX_ROWS);
	for (size_t i = 0, cause_count = 0; i < selection->runs.count; i++) {
		const struct run_verdicts *run = selection->runs.items[i];

		if (run->cause.text && cause_count++ < MAX_ROWS)
			markup_printf(out, "<p><b>%s:</b> %s.</p>\n", get_run_name(run), run->cause.text);
	}
}

static void write_points(struct plot *plot, const struct check_result *result)
{
	const size_t count = result->trend.count, stride = (count + AXIS_DATE_COUNT - 1) / AXIS_DATE_COUNT;
	double lowest = fmin(result->min, result->max), highest = fmax(result->min, result->max);

	for (size_t i = 0; i < count; i++) {
		const double value = result->trend.items[i].value;
		AUTO_FREE char *date =
			text_format("%.10s", (count - 1 - i) % stride == 0 ? result->trend.items[i].date : "");

		fprintf(plot->data.stream, "%zu\t", i + 1);
		plot_write_text(plot->data.stream, date);
		fputc('\t', plot->data.stream);
		plot_write_number(plot->data.stream, value);
		fputc('\t', plot->data.stream);
		plot_write_number(plot->data.stream, value < result->min || value > result->max ? value : NAN);
		fputc('\n', plot->data.stream);
		lowest = fmin(lowest, value);
		highest = fmax(highest, value);
	}
	const double margin = fmax(0.1 * (highest - lowest), highest == 0 ? 0.01 : 0.01 * fabs(highest));

	plot_set_number(plot, "run_count", (double)count);
	plot_set_number(plot, "lower", result->min);
	plot_set_number(plot, "upper", result->max);
	plot_set_number(plot, "lowest", lowest - margin);
	plot_set_number(plot, "highest", highest + margin);
}

static int write_trend(struct report *report, struct result_row row, size_t number, struct error *error)
{
	AUTO_FREE char *name = text_format("trend-%zu", number),
		       *heading = plot_shorten_label(row.result->name, MAX_HEADING_WIDTH);
	AUTO_FREE char *label = plot_shorten_label(row.run->label ? row.run->label : path_get_basename(row.run->trace),
	                                           MAX_HEADING_WIDTH);
	AUTO_FREE char *subheading = text_format("%s, last %zu runs", label, row.result->trend.count);
	struct plot plot;

	if (plot_open(&plot, &report->plots, name, 560, 320, error) < 0)
		return -1;
	plot_set_text(&plot, "heading", heading);
	plot_set_text(&plot, "subheading", subheading);
	plot_set_text(&plot, "unit", row.result->unit);
	write_points(&plot, row.result);
	page_add_image(&report->page, name, "One point for each run in the history, against the current bounds.");
	return plot_close(&plot, "gnuplot/trend.gp", error);
}

static bool has_trend(const struct check_result *result)
{
	for (size_t i = 0; i < result->trend.count; i++)
		if (!isnan(result->trend.items[i].value))
			return result->trend.count > 1;
	return false;
}

int report_write_check(struct report *report, struct error *error)
{
	AUTO_FREE char *path = text_format("%s/" VERDICTS_NAME, report->output_directory);
	struct verdicts verdicts = {};
	int result = access(path, F_OK) == 0 ? verdicts_read_json(&verdicts, path, error) : 0;
	const struct selection selection = select_verdicts(&verdicts, report->study);
	FILE *out = report->page.out;
	size_t trend_count = 0;

	if (selection.rows.count)
		write_table(out, &selection);
	for (size_t i = 0; selection.runs.count && i < verdicts.warnings.strings.count; i++)
		markup_printf(out, "<p><span class=\"tag warning\">Warning</span> %s.</p>\n",
		              verdicts.warnings.strings.items[i]);
	for (size_t i = 0; i < selection.rows.count && trend_count < MAX_TRENDS && result == 0; i++) {
		if (!has_trend(selection.rows.items[i].result))
			continue;
		fputs(trend_count++ ? "" : "<div class=\"pair\">\n", out);
		result = write_trend(report, selection.rows.items[i], trend_count, error);
	}
	fputs(trend_count ? "</div>\n" : "", out);
	free(selection.rows.items);
	free(selection.runs.items);
	verdicts_free(&verdicts);
	return result;
}
