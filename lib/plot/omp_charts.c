#include "plot/omp_charts.h"

#include <math.h>

constexpr uint32_t OMP_TIMES = OMP_CLASS_BIT(OMP_COMPUTE) | OMP_NON_COMPUTE | OMP_CLASS_BIT(OMP_OVERLAPPING);

constexpr uint32_t WIDTH = 760;
constexpr uint32_t PIE_HEIGHT = 380;
constexpr uint32_t RADAR_HEIGHT = 620;
constexpr size_t BAR_PITCH = 26;
constexpr size_t NARROW_BAR_PITCH = 11;
constexpr size_t MARGINS = 130;
constexpr size_t LABEL_LENGTH = 48;
constexpr size_t MAX_SIDE_BY_SIDE = 8; /* the number of colours in the theme */

struct chart {
	struct plots *plots;
	const struct omp_report *report;
	struct string_list names;
	struct plot plot;
	double min, max; /* of the positive values of `plot`, for a logarithmic axis */
	struct error *error;
};

/* Timers and counters have a bar chart each, and a comparison. */
static const struct row_group {
	const char *name, *axis, *side_by_side;
	uint32_t classes;
} row_groups[] = {
	{ "timers", "Time (ticks)", "side_by_side", OMP_TIMES },
	{ "counters", "Count", "side_by_side_counts", OMP_CLASS_BIT(OMP_COUNTER) },
};

static int open_chart(struct chart *chart, const char *suffix, const char *title, size_t height)
{
	if (plot_open(&chart->plot, chart->plots, string_list_add(&chart->names, "%s_%s", chart->report->stem, suffix),
	              WIDTH, (uint32_t)height, chart->error) < 0)
		return -1;
	AUTO_FREE char *stem = plot_shorten_label(chart->report->stem, LABEL_LENGTH);

	plot_set_text(&chart->plot, "heading", title);
	plot_set_text(&chart->plot, "subject", stem);
	return 0;
}

static void write_point(struct plot *plot, const char *name, const double *numbers, size_t count)
{
	plot_write_text(plot->data.stream, name);
	for (size_t i = 0; i < count; i++) {
		fputc('\t', plot->data.stream);
		plot_write_number(plot->data.stream, numbers[i]);
	}
	fputc('\n', plot->data.stream);
}

/* The legend shows each slice as a percentage of `total`. */
static int write_pie(struct chart *chart, const char *suffix, const char *title, struct omp_rows slices, double total)
{
	const double sum = slices.total;
	double before = 0;

	if (open_chart(chart, suffix, title, PIE_HEIGHT) < 0)
		return -1;
	plot_set_number(&chart->plot, "count", sum > 0 ? (double)slices.count : 0);
	fputs("# name, percent, and where the slice begins and ends, in turns\n", chart->plot.data.stream);
	for (const struct omp_row *row = slices.items; row < slices.items + slices.count; row++) {
		write_point(&chart->plot, row->name,
		            (double[]){ 100 * row->total / total, before / sum, (before + row->total) / sum }, 3);
		before += row->total;
	}
	return plot_close(&chart->plot, "gnuplot/omp_pie.gp", chart->error);
}

static int write_pies(struct chart *chart)
{
	static const struct {
		const char *name, *title;
		uint32_t classes;
	} groups[] = {
		{ "Compute", "Computational Time", OMP_CLASS_BIT(OMP_COMPUTE) },
		{ "Non Compute", "Non Computational Time", OMP_NON_COMPUTE },
	};
	const struct omp_report *report = chart->report;
	struct omp_row halves[COUNT_OF(groups)];

	for (size_t i = 0; i < COUNT_OF(groups); i++) {
		[[gnu::cleanup(omp_rows_free)]] struct omp_rows rows = omp_select_rows(report, groups[i].classes);

		halves[i] = (struct omp_row){ groups[i].name, .total = rows.total };
		const char *title = string_list_add(&chart->names, "%s: %.2f%% of the total", groups[i].title,
		                                    omp_get_life_percent(&report->aggregate, halves[i].total));

		if (write_pie(chart, groups[i].title, title, rows, rows.total) < 0)
			return -1;
	}
	return write_pie(chart, "main_pie", "Time Division",
	                 (struct omp_rows){ halves, COUNT_OF(halves), halves[0].total + halves[1].total },
	                 omp_get_total(&report->aggregate, OMP_LIFE_ROW));
}

static void extend_range(struct chart *chart, double value)
{
	chart->min = fmin(chart->min, value > 0 ? value : NAN);
	chart->max = fmax(chart->max, value > 0 ? value : NAN);
}

/* The axis starts below the minimum, whose bar would otherwise have no length. */
static int close_logarithmic_chart(struct chart *chart, const char *script)
{
	plot_set_number(&chart->plot, "low", isnan(chart->min) ? 0 : ceil(log10(chart->min / 2)) - 1);
	plot_set_number(&chart->plot, "high", isnan(chart->max) ? 1 : ceil(log10(chart->max)));
	chart->min = chart->max = NAN;
	return plot_close(&chart->plot, script, chart->error);
}

static int write_radar(struct chart *chart)
{
	const struct omp_report *report = chart->report;
	size_t count = 0;

	if (open_chart(chart, "counters_radar", "Events per gigatick", RADAR_HEIGHT) < 0)
		return -1;
	fputs("# counter, events per gigatick\n", chart->plot.data.stream);
	for (size_t i = 0; i < report->aggregate.rows.count; i++) {
		const struct omp_row *row = &report->aggregate.rows.items[i];

		if (row->class != OMP_COUNTER)
			continue;
		const double rate = omp_get_rate_per_gigatick(report, row);

		write_point(&chart->plot, row->name, &rate, 1);
		extend_range(chart, rate);
		count++;
	}
	plot_set_number(&chart->plot, "count", (double)count);
	return close_logarithmic_chart(chart, "gnuplot/omp_radar.gp");
}

static int write_bars(struct chart *chart, const struct row_group *group)
{
	[[gnu::cleanup(omp_rows_free)]] struct omp_rows rows = omp_select_rows(chart->report, group->classes);
	const char *title = group->classes == OMP_TIMES ? "Mean interval and standard deviation"
	                                                : "Mean count of a thread and standard deviation";

	if (open_chart(chart, group->name, title, MARGINS + BAR_PITCH * max_size(rows.count, 5)) < 0)
		return -1;
	fputs("# name, mean, standard deviation\n", chart->plot.data.stream);
	for (const struct omp_row *row = rows.items; row < rows.items + rows.count; row++) {
		write_point(&chart->plot, row->name, (double[]){ row->mean, row->deviation }, 2);
		extend_range(chart, row->mean);
		extend_range(chart, row->mean + row->deviation);
	}
	plot_set_text(&chart->plot, "axis", group->axis);
	plot_set_number(&chart->plot, "count", (double)rows.count);
	return close_logarithmic_chart(chart, "gnuplot/omp_bars.gp");
}

static int write_derived_csv(struct chart *chart)
{
	static const struct listing_column columns[] = { { "timer" }, { "class" }, { "percent" } };
	const struct omp_report *report = chart->report;
	const char *path =
		string_list_add(&chart->names, "%s/derivedStats_%s.csv", chart->plots->directory, report->stem);
	struct output output;

	if (output_open_generated(&output, path, chart->error) < 0)
		return -1;
	struct listing listing = listing_begin(output.stream, LISTING_CSV, columns, COUNT_OF(columns));

	for (size_t i = 0; i < report->aggregate.rows.count; i++) {
		const struct omp_row *row = &report->aggregate.rows.items[i];
		const struct listing_cell cells[] = {
			LISTING_TEXT(row->name), LISTING_TEXT(omp_class_names[row->class]),
			LISTING_NUMBER(omp_get_life_percent(&report->aggregate, row->total))
		};

		if (row->class < OMP_PART_COUNT)
			listing_write_row(&listing, cells);
	}
	return plots_add_output(chart->plots, &output, chart->error);
}

static int write_report(struct chart *chart)
{
	if (chart->report->layout != OMP_LAYOUT_A &&
	    (write_derived_csv(chart) < 0 || write_pies(chart) < 0 || write_radar(chart) < 0))
		return -1;
	for (size_t i = 0; i < COUNT_OF(row_groups); i++)
		if (write_bars(chart, &row_groups[i]) < 0)
			return -1;
	return 0;
}

/* Compares the rows that have a total in any of the `count` reports from `chart->report` on. */
static int write_side_by_side(struct chart *chart, const struct row_group *group, size_t count, size_t page)
{
	[[gnu::cleanup(string_table_free)]] struct string_table names = {};

	for (size_t i = 0; i < count; i++) {
		[[gnu::cleanup(omp_rows_free)]] struct omp_rows rows =
			omp_select_rows(&chart->report[i], group->classes);

		for (size_t row = 0; row < rows.count; row++)
			string_table_add(&names, string_view_from(rows.items[row].name));
	}
	const char *name =
		page > 1 ? string_list_add(&chart->names, "%s_%zu", group->side_by_side, page) : group->side_by_side;
	const size_t height =
		MARGINS + BAR_PITCH * count + NARROW_BAR_PITCH * (count + 1) * max_size(names.strings.count, 2);

	if (plot_open(&chart->plot, chart->plots, name, WIDTH, (uint32_t)height, chart->error) < 0)
		return -1;
	plot_set_text(&chart->plot, "axis", group->axis);
	fputs("\"name\"", chart->plot.data.stream);
	for (size_t i = 0; i < count; i++) {
		AUTO_FREE char *stem = plot_shorten_label(chart->report[i].stem, LABEL_LENGTH);

		fputc('\t', chart->plot.data.stream);
		plot_write_text(chart->plot.data.stream, stem);
	}
	fputc('\n', chart->plot.data.stream);
	for (size_t row = 0; row < names.strings.count; row++) {
		double totals[MAX_SIDE_BY_SIDE];

		for (size_t i = 0; i < count; i++) {
			totals[i] = omp_get_total(&chart->report[i].aggregate, names.strings.items[row]);
			extend_range(chart, totals[i]);
		}
		write_point(&chart->plot, names.strings.items[row], totals, count);
	}
	plot_set_number(&chart->plot, "count", (double)names.strings.count);
	plot_set_number(&chart->plot, "series", (double)count);
	return close_logarithmic_chart(chart, "gnuplot/omp_side_by_side.gp");
}

int omp_write_charts(struct plots *plots, const struct omp_report *reports, size_t count, struct error *error)
{
	struct chart chart = { plots, .min = NAN, .max = NAN, .error = error };
	int result = 0;

	for (size_t i = 0; i < count && result == 0; i++) {
		chart.report = &reports[i];
		result = write_report(&chart);
		for (size_t kind = 0;
		     kind < COUNT_OF(row_groups) && count > 1 && i % MAX_SIDE_BY_SIDE == 0 && result == 0; kind++)
			result = write_side_by_side(&chart, &row_groups[kind], min_size(count - i, MAX_SIDE_BY_SIDE),
			                            i / MAX_SIDE_BY_SIDE + 1);
	}
	string_list_free(&chart.names);
	return result;
}
