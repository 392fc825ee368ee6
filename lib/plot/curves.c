#include "plot/curves.h"

#include "base/text.h"

#include <math.h>

/* Sizes are in pixels, and agree with the margins in gnuplot/curves.gp. */
constexpr uint32_t WIDTH = 540;
constexpr uint32_t HEIGHT = 336; /* without the key */
constexpr size_t AXIS_WIDTH = 415;
constexpr size_t CHARACTER_WIDTH = 7;
constexpr size_t LABEL_GAP = 10;
constexpr size_t ROTATED_LABEL_WIDTH = 20;
constexpr size_t KEY_ROW_HEIGHT = 19;
constexpr size_t MAX_LABEL_WIDTH = 18;
constexpr size_t MAX_TITLE_WIDTH = 31;
constexpr size_t MIN_LOGARITHMIC_RATIO = 4; /* of end to start; a shorter axis may have one tic only */

struct axis {
	bool is_process_count, is_logarithmic, is_rotated;
	double first, last;
	struct string_list labels; /* of the points up to the limit */
	size_t max_label_width;    /* in characters */
};

double *curves_add(struct curves *curves, const char *title, bool is_ideal)
{
	double *values = memory_alloc(curves->points.count, sizeof *values);

	VECTOR_PUSH(&curves->curves, (struct curve){ title, values, is_ideal });
	return values;
}

static struct axis make_label_axis(const struct curves *curves)
{
	const size_t count = curves->points.count;
	struct axis axis = { .first = 0.5, .last = (double)count + 0.5 };

	for (size_t i = 0; i < count; i++)
		string_list_add(&axis.labels, "%s", curves->points.items[i].label);
	plot_shorten_labels(&axis.labels, MAX_LABEL_WIDTH);
	for (size_t i = 0; i < count; i++)
		axis.max_label_width = max_size(axis.max_label_width, plot_measure_width(axis.labels.items[i]));
	axis.is_rotated =
		axis.max_label_width > 4 && count * (axis.max_label_width * CHARACTER_WIDTH + LABEL_GAP) > AXIS_WIDTH;
	return axis;
}

static struct axis choose_axis(const struct curves *curves)
{
	const struct curve_point *points = curves->points.items;
	const size_t count = curves->points.count;

	for (size_t i = 0; i < count; i++)
		if (points[i].processes <= (i ? points[i - 1].processes : 0))
			return make_label_axis(curves);
	struct axis axis = { .is_process_count = true, .first = points[0].processes };

	axis.last = curves->limit > axis.first ? curves->limit : points[count - 1].processes;
	for (size_t i = 0; i < count && points[i].processes <= axis.last; i++)
		string_list_add(&axis.labels, "%.0f", points[i].processes);
	const double middle = points[(axis.labels.count - 1) / 2].processes;

	/* Chooses the scale that spaces the points more evenly. */
	axis.is_logarithmic = axis.last >= MIN_LOGARITHMIC_RATIO * axis.first &&
	                      middle < (sqrt(axis.first * axis.last) + (axis.first + axis.last) / 2) / 2;
	return axis;
}

static double convert_to_pixels(const struct axis *axis, double x)
{
	return AXIS_WIDTH * (axis->is_logarithmic ? log(x / axis->first) / log(axis->last / axis->first)
	                                          : (x - axis->first) / (axis->last - axis->first));
}

/* Labels are placed from the right, so that the largest run has one. A label that would cross `*left_edge` is omitted.
 */
static void write_x_columns(const struct axis *axis, double x, const char *label, double *left_edge, FILE *out)
{
	const double width = axis->is_rotated ? ROTATED_LABEL_WIDTH
	                                      : (double)plot_measure_width(label) * CHARACTER_WIDTH + LABEL_GAP;
	const bool fits = convert_to_pixels(axis, x) + width / 2 <= *left_edge;

	if (fits)
		*left_edge = convert_to_pixels(axis, x) - width / 2;
	fprintf(out, "%.0f\t", x);
	plot_write_text(out, fits ? label : "");
}

/* The index after the last point denotes the end of the axis, where only the ideal has a value. */
static double get_curve_value(const struct curves *curves, const struct axis *axis, const struct curve *curve, size_t i)
{
	if (i < axis->labels.count)
		return curve->values[i];
	if (!curve->is_ideal || !axis->is_process_count)
		return NAN;
	return curve->values[0] * (curves->axis == CURVES_PROPORTIONAL ? axis->last / axis->first : 1);
}

static void write_data(const struct curves *curves, const struct axis *axis, FILE *out)
{
	const size_t count = axis->labels.count;
	const struct curve_point *points = curves->points.items;
	const bool extends_past_points = axis->is_process_count && axis->last > points[count - 1].processes;
	AUTO_FREE char *end = text_format("%.0f", axis->last);
	double left_edge = INFINITY;

	fputs("# x, its label if it fits, and a column for each of `titles`\n", out);
	for (size_t i = count + extends_past_points; i-- > 0;) {
		const double x = i == count ? axis->last : axis->is_process_count ? points[i].processes : (double)i + 1;

		write_x_columns(axis, x, i == count ? end : axis->labels.items[i], &left_edge, out);
		for (size_t j = 0; j < curves->curves.count; j++) {
			fputc('\t', out);
			plot_write_number(out, get_curve_value(curves, axis, &curves->curves.items[j], i));
		}
		fputc('\n', out);
	}
}

static void write_titles(const struct curves *curves, struct plot *plot)
{
	FILE *out = plot->script.stream;
	[[gnu::cleanup(string_list_free)]] struct string_list titles = {};
	size_t ideal = 0;

	for (size_t i = 0; i < curves->curves.count; i++) {
		string_list_add(&titles, "%s", curves->curves.items[i].title);
		ideal = curves->curves.items[i].is_ideal ? i + 1 : ideal;
	}
	plot_shorten_labels(&titles, MAX_TITLE_WIDTH);
	fprintf(out, "array titles[%zu]\n", titles.count);
	for (size_t i = 0; i < titles.count; i++) {
		fprintf(out, "titles[%zu] = ", i + 1);
		plot_write_text(out, titles.items[i]);
		fputc('\n', out);
	}
	plot_set_number(plot, "ideal", (double)ideal);
}

static void write_settings(const struct curves *curves, const struct axis *axis, struct plot *plot)
{
	double lowest = INFINITY, highest = 0;

	for (size_t i = 0; i < curves->curves.count; i++) {
		for (size_t j = 0; j <= axis->labels.count; j++) {
			const double value = get_curve_value(curves, axis, &curves->curves.items[i], j);

			lowest = fmin(lowest, value);
			highest = fmax(highest, value);
		}
	}
	plot_set_number(plot, "run_count", (double)axis->labels.count);
	plot_set_number(plot, "joins_gaps", curves->joins_gaps);
	plot_set_text(plot, "heading", curves->title);
	plot_set_text(plot, "x_label", axis->is_process_count ? "Processes" : "");
	plot_set_number(plot, "x_first", axis->first);
	plot_set_number(plot, "x_last", axis->last);
	plot_set_number(plot, "x_log", axis->is_logarithmic);
	plot_set_number(plot, "x_slants", axis->is_rotated);
	plot_set_text(plot, "y_label", curves->y_label);
	plot_set_number(plot, "is_percent", curves->axis == CURVES_PERCENT);
	plot_set_number(plot, "y_lowest", fmin(lowest, highest));
	plot_set_number(plot, "y_highest", fmax(highest, curves->axis == CURVES_PERCENT ? 100 : 1e-9));
	plot_set_number(plot, "y_log",
	                axis->is_logarithmic && curves->axis == CURVES_PROPORTIONAL && lowest > 0 &&
	                        highest >= MIN_LOGARITHMIC_RATIO * lowest);
}

int curves_plot(const struct curves *curves, struct plots *plots, struct error *error)
{
	struct axis axis = choose_axis(curves);
	const size_t key_rows = (curves->curves.count + 1) / 2;
	const size_t height = HEIGHT + key_rows * KEY_ROW_HEIGHT + (axis.is_rotated ? axis.max_label_width * 3 : 0);
	struct plot plot;
	int result = plot_open(&plot, plots, curves->name, WIDTH, (uint32_t)height, error);

	if (result == 0) {
		write_titles(curves, &plot);
		write_settings(curves, &axis, &plot);
		write_data(curves, &axis, plot.data.stream);
		result = plot_close(&plot, "gnuplot/curves.gp", error);
	}
	string_list_free(&axis.labels);
	return result;
}

void curves_free(struct curves *curves)
{
	for (size_t i = 0; i < curves->curves.count; i++)
		free(curves->curves.items[i].values);
	free(curves->curves.items);
	free(curves->points.items);
}
