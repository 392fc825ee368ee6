/* Efficiency over time, from the slices of a run. */
#include "report/report.h"

#include <math.h>
#include <string.h>

constexpr double TIME_RESOLUTION = 1e-3; /* a document gives times to three decimals */

constexpr size_t MAX_STEPS = 250;
constexpr size_t TABLE_COLUMNS = 10;

static const enum metric_id shown_metrics[] = { METRIC_PARALLEL_EFF, METRIC_LOAD_BALANCE, METRIC_COMM_EFF };

/* Consecutive slices. */
struct period {
	double begin, end;
	double runtime; /* within the scope */
	double values[COUNT_OF(shown_metrics)];
};

/* Divides the slices into `count` periods, and returns period `i`. */
static struct period compute_period(const struct report_panel *panel, size_t i, size_t count)
{
	const struct detail_slice *slices = panel->detail->slices.items;
	const size_t first = i * panel->detail->slices.count / count,
		     end = (i + 1) * panel->detail->slices.count / count;
	const struct run run = detail_merge_slices(panel->run, slices + first, end - first);
	struct period period = { slices[first].begin, slices[end - 1].end, run.raw[RAW_RUNTIME] };

	for (size_t j = 0; j < COUNT_OF(shown_metrics); j++)
		period.values[j] = formula_evaluate(shown_metrics[j], &(struct comparison){ &run }).value;
	return period;
}

static void write_step(double begin, double end, double parallel, double communication, double unit, FILE *out)
{
	const bool is_known = isfinite(parallel) && isfinite(communication);

	for (int at_end = 0; at_end < 2; at_end++) {
		plot_write_number(out, (at_end ? end : begin) / unit);
		fprintf(out, "\t%.3f\t%.3f\t%d\n", is_known ? parallel : 0, is_known ? communication : 0,
		        is_known ? 100 : 0);
	}
}

/* A period that is partly outside the scope is drawn narrower by that part. It is aligned to its end if it follows a
 * gap and adjoins the next period, as at the start of the scope. */
static void write_steps(const struct report_panel *panel, size_t count, double unit, FILE *out)
{
	double drawn_until = NAN;

	fputs("# time; parallel and communication efficiency; 100 within the scope. A line for each end of a step.\n",
	      out);
	for (size_t i = 0; i < count; i++) {
		struct period period = compute_period(panel, i, count);
		const double outside = period.end - period.begin - period.runtime;

		if (outside > TIME_RESOLUTION && period.begin != drawn_until && i + 1 < count &&
		    compute_period(panel, i + 1, count).begin == period.end)
			period.begin += outside;
		else if (outside > TIME_RESOLUTION)
			period.end -= outside;
		if (period.begin > drawn_until)
			write_step(drawn_until, period.begin, NAN, NAN, unit, out);
		write_step(period.begin, period.end, period.values[0], period.values[2], unit, out);
		drawn_until = period.end;
	}
}

static void write_table(const struct report_panel *panel, struct report_unit unit, FILE *out)
{
	const size_t count = min_size(panel->detail->slices.count, TABLE_COLUMNS);
	struct period periods[TABLE_COLUMNS];
	double shortest = INFINITY;

	for (size_t i = 0; i < count; i++) {
		periods[i] = compute_period(panel, i, count);
		shortest = fmin(shortest, periods[i].end - periods[i].begin);
	}
	/* Enough decimals to make all headings distinct. */
	const int decimals = (int)fmax(0, 1 - floor(log10(fmax(shortest, TIME_RESOLUTION) / unit.size)));

	markup_printf(out,
	              "<div class=\"scroll\"><table class=\"tree\" style=\"--runs:%zu\"><thead><tr><th>Up to (%s)</th>",
	              count, unit.name);
	for (size_t i = 0; i < count; i++)
		fprintf(out, "<th>%.*f</th>", decimals, periods[i].end / unit.size);
	if (strcmp(panel->run->scope, RUN_SCOPE_ALL) != 0) {
		fputs("</tr><tr><th>Time in the scope</th>", out);
		for (size_t i = 0; i < count; i++)
			markup_printf(out, "<th>%s</th>", run_format_time(panel->run, periods[i].runtime).text);
	}
	fputs("</tr></thead><tbody>\n", out);
	for (size_t j = 0; j < COUNT_OF(shown_metrics); j++) {
		markup_printf(out, "<tr><th scope=\"row\" style=\"--depth:%d\"><span class=\"name\">%s</span></th>",
		              j > 0, metrics[shown_metrics[j]].label);
		for (size_t i = 0; i < count; i++)
			html_write_heat_cell(out, periods[i].values[j]);
		fputs("</tr>\n", out);
	}
	fputs("</tbody></table></div>\n", out);
}

static void remove_slices_outside_scope(struct detail *detail)
{
	size_t kept = 0;

	for (size_t i = 0; i < detail->slices.count; i++) {
		const struct detail_slice slice = detail->slices.items[i];

		if (slice.end > slice.begin && slice.runtime > 0)
			detail->slices.items[kept++] = slice;
	}
	detail->slices.count = kept;
}

static int write_panel(struct report *report, const struct report_panel *panel, struct error *error)
{
	remove_slices_outside_scope(panel->detail);
	if (panel->detail->slices.count == 0) {
		fputs("<p class=\"note\">The slices of this run span no time.</p>\n", panel->out);
		return 0;
	}
	AUTO_FREE char *name = text_format("time_%zu", panel->number);
	const struct report_unit unit = report_choose_time_unit(panel->run, compute_period(panel, 0, 1).end);
	struct plot plot;

	if (report_open_panel_plot(&plot, report, panel, name, "Efficiency over time", error) < 0)
		return -1;
	plot_set_text(&plot, "unit", unit.name);
	write_steps(panel, min_size(panel->detail->slices.count, MAX_STEPS), unit.size, plot.data.stream);
	page_add_image(
		&report->page, name,
		"Light is the parallel efficiency. Above it, some threads wait while others compute; at the top, "
		"even the busiest waits. Time outside the scope is blank.");
	write_table(panel, unit, panel->out);
	if (run_has_devices(panel->run))
		fputs("<p class=\"note\">Each host thread and each GPU counts once here; a GPU computes while any of "
		      "its streams runs a kernel.</p>\n",
		      panel->out);
	return plot_close(&plot, "gnuplot/time.gp", error);
}

const struct report_panels report_time_panels = {
	DETAIL_SLICES_BEGIN,
	"Efficiency in each time slice of the run. Load balance here compares the threads within each slice, "
	"so threads that take turns look unbalanced even if their totals are equal.",
	write_panel,
	.needs_useful_time = true,
};
