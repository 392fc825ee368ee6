/* The sections that show the analysis itself: findings, the efficiency tree, regions and I/O. */
#include "metrics/notes.h"
#include "metrics/regions.h"
#include "metrics/startup.h"
#include "plot/heat.h"
#include "report/report.h"

#include <math.h>
#include <string.h>

constexpr size_t MAX_REGIONS = 30;

/* In characters of the cells. */
constexpr size_t DEFAULT_CELL_WIDTH = sizeof "100.00%" - 1;
constexpr size_t PANEL_WIDTH = 10 * DEFAULT_CELL_WIDTH; /* fits a printed page */

struct panel {
	const struct grid *grid;
	uint32_t blocks;
	FILE *out;
	size_t cell_width;
	size_t first, end; /* columns */
};

static void write_explanation(enum metric_id id, FILE *out)
{
	AUTO_FREE char *symbols = metric_format_symbols(id);

	markup_printf(out, "<dl class=\"facts\"><dt>Meaning</dt><dd>%s</dd><dt>Formula</dt><dd><code>%s</code>",
	              metrics[id].meaning, metrics[id].formula);
	if (*symbols)
		markup_printf(out, "<br>%s", symbols);
	markup_printf(out, "</dd><dt>Usual causes</dt><dd>%s</dd><dt>Next step</dt><dd>%s</dd></dl>",
	              metrics[id].causes, metrics[id].next_step);
}

static void write_cell(const struct panel *panel, const struct grid_line *line, size_t i)
{
	const enum metric_id id = line->row->metric;
	const struct column *column = &panel->grid->analysis->columns.items[i];
	const struct cell *cell = &column->cells[id];
	const struct grid_cell shown = GRID_CELL(panel->grid, line, i);
	FILE *out = panel->out;

	markup_printf(out, "<td data-run=\"%zu\"", i);
	if (cell->reason != UNAVAILABLE_NONE) {
		AUTO_FREE char *reason =
			cell_describe_reason(cell, analysis_get_incomplete_run(panel->grid->analysis, column, id));

		markup_printf(out, " class=\"muted\" title=\"%s\"", reason);
	}
	fputc('>', out);
	if (shown.grade != GRADE_NONE)
		html_write_heat(out, cell->value, shown.text);
	else
		markup_printf(out, "<span class=\"plain\">%s</span>", shown.text);
	fputs("</td>", out);
}

static void write_line(const struct panel *panel, const struct grid_line *line, bool is_first)
{
	FILE *out = panel->out;

	markup_printf(out, "<tr data-metric=\"%s\" class=\"%s%s\"><th scope=\"row\" style=\"--depth:%u\">",
	              metrics[line->row->metric].key, line->is_tree_root ? "head " : "",
	              line->starts_block && !is_first ? "block" : "", line->depth);
	if (panel->first == 0) {
		markup_printf(out, "<details><summary>%s</summary>", line->label);
		write_explanation(line->row->metric, out);
		fputs("</details>", out);
	} else {
		markup_printf(out, "<span class=\"name\">%s</span>", line->label);
	}
	fputs("</th>", out);
	for (size_t i = panel->first; i < panel->end; i++)
		write_cell(panel, line, i);
	fputs("</tr>\n", out);
}

static void write_heading(const struct panel *panel, const struct grid_line *line)
{
	markup_printf(panel->out, "<tr><th>%s</th>", line->label);
	for (size_t i = panel->first; i < panel->end; i++)
		markup_printf(panel->out, "<th scope=\"col\" title=\"%s\">%s</th>",
		              panel->grid->analysis->columns.items[i].run->trace, line->cells[i].text);
	fputs("</tr>\n", panel->out);
}

static void write_panel(const struct panel *panel)
{
	const struct grid_line *line = panel->grid->lines.items, *end = line + panel->grid->lines.count;

	markup_printf(panel->out,
	              "<div class=\"scroll\"><table class=\"tree\" style=\"--runs:%zu;--digits:%zu\"><thead>\n",
	              panel->end - panel->first, panel->cell_width);
	for (; line < end && !line->row; line++)
		write_heading(panel, line);
	fputs("</thead><tbody>\n", panel->out);
	for (size_t written = 0; line < end; line++)
		if (panel->blocks & BLOCK_BIT(line->row->block))
			write_line(panel, line, written++ == 0);
	fputs("</tbody></table></div>\n", panel->out);
}

static size_t measure_widest_cell(const struct grid *grid, uint32_t blocks)
{
	size_t max_width = DEFAULT_CELL_WIDTH;

	for (const struct grid_line *line = grid->lines.items; line < grid->lines.items + grid->lines.count; line++)
		for (size_t i = 0; i < grid->column_count && line->row && blocks & BLOCK_BIT(line->row->block); i++)
			max_width = max_size(max_width, strlen(GRID_CELL(grid, line, i).text));
	return max_width;
}

static void write_metric_table(const struct grid *grid, uint32_t blocks, FILE *out)
{
	struct panel panel = { grid, blocks, out, measure_widest_cell(grid, blocks) };
	const size_t count = grid->column_count, max_columns = max_size(PANEL_WIDTH / panel.cell_width, 1);
	const size_t panel_count = max_size((count + max_columns - 1) / max_columns, 1);

	for (; panel.first < count; panel.first = panel.end) {
		panel.end = min_size(panel.first + (count + panel_count - 1) / panel_count, count);
		write_panel(&panel);
	}
}

static void write_legend(FILE *out)
{
	fputs("<p class=\"scale\">", out);
	for (const struct heat_stop *stop = heat_stops; stop < heat_stops + HEAT_STOP_COUNT; stop++) {
		AUTO_FREE char *text = text_format("%.0f", stop->percent);

		html_write_heat(out, stop->percent, text);
	}
	markup_printf(out, "<em>Good from %d%%, critical below %d%%.</em></p>\n", GOOD_FROM_PERCENT,
	              WARNING_FROM_PERCENT);
}

static void write_alert(const char *tag, enum metric_grade grade, const char *text, FILE *out)
{
	const char *class = grade == GRADE_CRITICAL ? "critical" : "warning";

	markup_printf(out, "<li class=\"%s\"><span class=\"tag %s\">%s</span> <span>%s</span></li>\n", class, class,
	              tag, text);
}

/* For a report without an analysis, which has no notes. */
static void write_run_alerts(const struct run_set *study, FILE *out)
{
	size_t count = 0;

	for (size_t run_index = 0; run_index < study->runs.count; run_index++) {
		const struct run *run = &study->runs.items[run_index];
		const bool failed = run->has_failed;

		for (size_t i = 0; i < (run->error ? 1 : run->warnings.count); i++) {
			if (count++ >= OVERVIEW_MAX_RUNS)
				continue;
			const char *warning = rawdata_get_text_cell(run->warnings, i);
			AUTO_FREE char *text = run->error ? run_describe_failure(run)
			                                  : text_format("%s: %s", run->trace, warning ? warning : "");

			fputs(count > 1 ? "" : "<ul class=\"alerts\">\n", out);
			write_alert(failed ? "Failed" : "Warning", failed ? GRADE_CRITICAL : GRADE_WARNING, text, out);
		}
	}
	if (count > OVERVIEW_MAX_RUNS)
		markup_printf(out, "<li>%zu more failures and warnings.</li>\n", count - OVERVIEW_MAX_RUNS);
	fputs(count ? "</ul>\n" : "", out);
}

static void write_notes(const struct analysis *analysis, enum note_kind kind, const char *tag, FILE *out)
{
	for (size_t i = 0; i < analysis->notes.count; i++) {
		const struct note *note = &analysis->notes.items[i];

		if (note->kind != kind || note->is_repeat)
			continue;
		AUTO_FREE char *text = note_describe(analysis, note);

		markup_printf(out, "<li>%s%s</li>\n", tag, text);
	}
}

/* Those of the MPI phase if there is one, each with that of the whole run. */
static void write_key_metrics(const struct grid *full_run_grid, FILE *out)
{
	static const bool is_key[METRIC_END] = {
		[METRIC_GLOBAL_EFF] = true,     [METRIC_PARALLEL_EFF] = true, [METRIC_HOST_GLOBAL_EFF] = true,
		[METRIC_DEV_GLOBAL_EFF] = true, [METRIC_SPEEDUP] = true,      [METRIC_ELAPSED_TIME] = true,
	};
	const struct grid *grid = full_run_grid->mpi_phase ? full_run_grid->mpi_phase : full_run_grid;
	const struct column *subject = grid->analysis->subject;
	const size_t index = (size_t)(subject - grid->analysis->columns.items);

	fputs("<dl class=\"figures\">", out);
	for (const struct grid_line *line = grid->lines.items; line < grid->lines.items + grid->lines.count; line++) {
		const enum metric_id id = line->row ? line->row->metric : METRIC_NONE;
		const struct cell *cell = &subject->cells[id];

		if (!is_key[id] || cell->reason != UNAVAILABLE_NONE)
			continue;
		fputs("<div", out);
		if (metrics[id].unit == UNIT_EFFICIENCY)
			markup_printf(out, " style=\"border-color:#%06x\"", heat_get_colour(cell->value));
		markup_printf(out, "><dt>%s</dt><dd>%s", line->label, GRID_CELL(grid, line, index).text);
		if (id == METRIC_SPEEDUP)
			markup_printf(out, " <small>of an ideal %g</small>", round(100 * subject->ideal_speedup) / 100);
		for (size_t i = 0; grid != full_run_grid && i < full_run_grid->lines.count; i++)
			if (full_run_grid->lines.items[i].row && full_run_grid->lines.items[i].row->metric == id)
				markup_printf(out, "<br><small>whole run: %s</small>",
				              GRID_CELL(full_run_grid, &full_run_grid->lines.items[i], index).text);
		fputs("</dd></div>", out);
	}
	fputs("</dl>\n", out);
}

static void write_findings(const struct diagnosis *diagnosis, FILE *out)
{
	if (diagnosis->findings.count == 0)
		return;
	fputs("<ol class=\"findings\">\n", out);
	for (size_t i = 0; i < diagnosis->findings.count; i++) {
		const struct finding *finding = &diagnosis->findings.items[i];

		markup_printf(out, "<li>%s", finding->text);
		if ((finding->kind == FINDING_FACTOR && i == 0) || (finding->kind == FINDING_MPI_PHASE && i == 1))
			markup_printf(out, "<p class=\"note\">In general: %s</p>",
			              metrics[finding->cause ? finding->cause : finding->metric].next_step);
		fputs("</li>\n", out);
	}
	fputs("</ol>\n", out);
}

int report_write_findings(struct report *report, struct error *)
{
	const struct analysis *analysis = report->analysis;
	const struct grid *grid = &report->grid;
	FILE *out = report->page.out;

	if (!analysis) {
		write_run_alerts(report->study, out);
		return 0;
	}
	const struct run *run = analysis->subject->run;

	markup_printf(out, "<p class=\"lead\">For <code>%s</code>, on %u process%s%s.</p>\n", run->trace,
	              run->used.processes, run->used.processes == 1 ? "" : "es",
	              grid->mpi_phase ? ", " STARTUP_PHASE_NAME : "");
	write_key_metrics(grid, out);
	write_findings(&report->diagnosis, out);
	fputs("<ul class=\"notes\">", out);
	write_notes(analysis, NOTE_SCOPE, "Scope: ", out);
	fputs("</ul>\n<ul class=\"alerts\">", out);
	for (const struct grid_note *note = grid->notes.items; note < grid->notes.items + grid->notes.count; note++)
		if (note->grade != GRADE_NONE)
			write_alert(note->tag, note->grade, note->text, out);
	fputs("</ul>\n", out);
	return 0;
}

int report_write_efficiency(struct report *report, struct error *error)
{
	FILE *out = report->page.out;

	fputs("<p class=\"lead\">Each efficiency is the product of those under it: follow the darkest cells "
	      "down.<span class=\"screen\"> Click a metric for its explanation.</span></p>\n",
	      out);
	for (const struct grid *grid = &report->grid; grid; grid = grid->mpi_phase) {
		if (grid->title)
			markup_printf(out, "<h3>%s</h3>\n", grid->title);
		write_metric_table(grid, ~BLOCK_BIT(BLOCK_IO), out);
	}
	write_legend(out);
	AUTO_FREE char *scaling = scaling_describe(&report->analysis->scaling);

	markup_printf(out, "<ul class=\"notes\">\n<li>%s</li>\n", scaling);
	write_notes(report->analysis, NOTE_REMARK, "Note: ", out);
	write_notes(report->analysis, NOTE_UNAVAILABLE, "Note: ", out);
	for (size_t i = 0; i < report->grid.notes.count; i++)
		if (report->grid.notes.items[i].is_of_mpi_phase && report->grid.notes.items[i].grade == GRADE_NONE)
			markup_printf(out, "<li>Note: %s</li>\n", report->grid.notes.items[i].text);
	fputs("</ul>\n", out);
	return heat_plot_tables(&report->grid, &report->plots, error);
}

static void write_region(const struct run *run, const struct ranked_region *region, bool is_series, FILE *out)
{
	const char *type = region->detail.type_label;

	if (region->detail.any)
		markup_printf(out, "<tr><td class=\"text long\"><i>All of %s</i></td>", type ? type : region->name);
	else
		html_begin_row(out, region->name);
	html_write_number_cell(out, region->detail.count, 0);
	html_write_time_cell(out, region->runtime, run->time_unit);
	html_write_time_cell(out, region->lost, run->time_unit);
	html_write_bar_cell(out, 100 * region->lost / run->raw[RAW_RUNTIME]);
	html_write_heat_cell(out, region_get_value(region, METRIC_PARALLEL_EFF));
	html_write_heat_cell(out, region_get_value(region, METRIC_LOAD_BALANCE));
	html_write_heat_cell(out, region_get_value(region, METRIC_COMM_EFF));
	if (is_series)
		html_write_heat_cell(out, region_get_value(region, METRIC_COMP_SCALE));
	fputc('\n', out);
}

int report_write_regions(struct report *report, struct error *)
{
	const struct analysis *analysis = report->analysis;
	const bool is_series = analysis->columns.count > 1;
	FILE *out = report->page.out;
	size_t omitted_count = 0;

	if (analysis->regions.count == 0)
		return 0;
	markup_printf(
		out,
		"<p class=\"lead\">The regions of <code>%s</code>, by the time that perfect efficiency would save "
		"in each. A region includes those nested in it.</p>\n",
		analysis->subject->run->trace);
	html_begin_table(out, "<",
	                 STRING_ARRAY("Region", "Entries", "Time", "Lost", "Lost, of the run", "Parallel efficiency",
	                              "Load balance", "Comm. efficiency", is_series ? "Comp. scalability" : nullptr));
	for (size_t i = 0; i < analysis->regions.count; i++) {
		if (i < MAX_REGIONS || analysis->regions.items[i].detail.any)
			write_region(analysis->subject->run, &analysis->regions.items[i], is_series, out);
		else
			omitted_count++;
	}
	html_end_table(out);
	if (omitted_count)
		markup_printf(out,
		              "<p class=\"note\">%zu more regions lose less time; <code>pop-metrics --regions</code> "
		              "lists all.</p>\n",
		              omitted_count);
	return 0;
}

int report_write_io(struct report *report, struct error *)
{
	if (!report->analysis->is_block_selected[BLOCK_IO])
		return 0;
	fputs("<p class=\"lead\">The share of the run that is spent in file I/O, and its balance across threads.</p>\n",
	      report->page.out);
	write_metric_table(&report->grid, BLOCK_BIT(BLOCK_IO), report->page.out);
	return 0;
}
