#include "plot/heat.h"

#include <math.h>

const struct heat_stop heat_stops[HEAT_STOP_COUNT] = {
	{ 0, 0x8c1d18 },  { 35, 0xe0714f }, { 60, 0xf49d6a },  { 75, 0xfdd08e },
	{ 85, 0xf6e8b0 }, { 92, 0xdfefd8 }, { 100, 0xdcf3fc },
};

uint32_t heat_get_colour(double percent)
{
	const struct heat_stop *low = heat_stops;
	uint32_t rgb = 0;

	percent = fmax(0, fmin(percent, 100));
	while (percent > low[1].percent)
		low++;
	const double fraction = (percent - low->percent) / (low[1].percent - low->percent);

	for (uint32_t shift = 0; shift < 24; shift += 8) {
		const double from = low->rgb >> shift & 0xff, to = low[1].rgb >> shift & 0xff;

		rgb |= (uint32_t)lround(from + fraction * (to - from)) << shift;
	}
	return rgb;
}

/* Sizes are in pixels. */
constexpr size_t CHARACTER_WIDTH = 8; /* wide enough for DejaVu, the fallback for Helvetica */
constexpr size_t INDENT = 16;
constexpr size_t ROW_HEIGHT = 28;
constexpr size_t CELL_WIDTH = 68;
constexpr size_t MARGIN = 12;
constexpr size_t SCALE_WIDTH = 64;
constexpr size_t MAX_UNROTATED_WIDTH = 14; /* in characters */
constexpr size_t MAX_LABEL_WIDTH = 32;

static const struct model {
	const char *name;
	uint32_t blocks;
} models[] = {
	{ "efficiency_table", BLOCK_BIT(BLOCK_APPLICATION) },
	{ "efficiency_table_hybrid", BLOCK_BIT(BLOCK_HYBRID) },
	{ "efficiency_table_host_device", BLOCK_BIT(BLOCK_HOST) | BLOCK_BIT(BLOCK_DEVICE) },
	{ "efficiency_table_openmp", BLOCK_BIT(BLOCK_OPENMP) },
};

struct layout {
	const struct grid *grid;
	const struct model *model;
	const struct string_list *headings; /* of the columns that are drawn */
	size_t row_count, label_width, cell_width, heading_height, right_width;
	bool is_rotated;
};

static bool has_line(const struct model *model, const struct grid_line *line)
{
	return line->row && model->blocks & BLOCK_BIT(line->row->block);
}

static bool has_column(const struct grid *grid, size_t column)
{
	return plot_is_sampled(column, grid->column_count, PLOT_MAX_RUNS);
}

static struct layout compute_layout(const struct grid *grid, const struct model *model,
                                    const struct string_list *headings)
{
	const struct grid_line *heading = grid->lines.items;
	struct layout layout = { grid, model, headings,
		                 .label_width = plot_measure_width(heading->label) * CHARACTER_WIDTH };
	size_t max_heading_width = 0, max_cell_width = 0;

	for (const struct grid_line *line = heading; line < heading + grid->lines.count; line++) {
		if (!has_line(model, line))
			continue;
		layout.row_count++;
		layout.label_width = max_size(layout.label_width,
		                              line->depth * INDENT + plot_measure_width(line->label) * CHARACTER_WIDTH);
		for (size_t i = 0; i < grid->column_count; i++)
			max_cell_width = max_size(max_cell_width, plot_measure_width(GRID_CELL(grid, line, i).text));
	}
	for (size_t i = 0; i < headings->count; i++)
		max_heading_width = max_size(max_heading_width, plot_measure_width(headings->items[i]));
	layout.is_rotated = max_heading_width > MAX_UNROTATED_WIDTH;
	layout.label_width += 2 * MARGIN;
	layout.cell_width = max_size(
		CELL_WIDTH,
		max_size(max_cell_width, layout.is_rotated ? 0 : max_heading_width) * CHARACTER_WIDTH + MARGIN);
	layout.heading_height = MARGIN + ROW_HEIGHT + (layout.is_rotated ? max_heading_width * CHARACTER_WIDTH / 2 : 0);
	layout.right_width =
		max_size(SCALE_WIDTH, layout.is_rotated ? max_heading_width * CHARACTER_WIDTH - CELL_WIDTH / 2 : 0);
	return layout;
}

static void write_entry(FILE *out, size_t column, size_t row, double value, const char *text)
{
	fprintf(out, "%zu\t%zu\t", column, row);
	plot_write_number(out, value);
	fputc('\t', out);
	plot_write_text(out, text);
	fputc('\n', out);
}

static void write_data(const struct layout *layout, FILE *out)
{
	const struct grid *grid = layout->grid;
	size_t row = 0;

	fputs("# column, row, value, text. Row 0 is the heading; column 0 has the labels, whose value is their "
	      "depth.\n",
	      out);
	write_entry(out, 0, 0, 0, grid->lines.items[0].label);
	for (size_t i = 0; i < layout->headings->count; i++)
		write_entry(out, i + 1, 0, NAN, layout->headings->items[i]);
	for (const struct grid_line *line = grid->lines.items; line < grid->lines.items + grid->lines.count; line++) {
		if (!has_line(layout->model, line))
			continue;
		write_entry(out, 0, ++row, line->depth, line->label);
		for (size_t i = 0, column = 0; i < grid->column_count; i++)
			if (has_column(grid, i))
				write_entry(out, ++column, row,
				            grid->analysis->columns.items[i].cells[line->row->metric].value,
				            GRID_CELL(grid, line, i).text);
	}
}

static void write_settings(const struct layout *layout, struct plot *plot)
{
	plot_set_number(plot, "rows", (double)layout->row_count);
	plot_set_number(plot, "runs", (double)layout->headings->count);
	plot_set_number(plot, "label_width", (double)layout->label_width);
	plot_set_number(plot, "cell_width", (double)layout->cell_width);
	plot_set_number(plot, "row_height", ROW_HEIGHT);
	plot_set_number(plot, "indent", INDENT);
	plot_set_number(plot, "margin", MARGIN);
	plot_set_number(plot, "slants", layout->is_rotated);
	plot_set_number(plot, "dark_below", HEAT_DARK_BELOW_PERCENT);
	fputs("set palette defined (", plot->script.stream);
	for (size_t i = 0; i < HEAT_STOP_COUNT; i++)
		fprintf(plot->script.stream, "%s%.0f \"#%06x\"", i ? ", " : "", heat_stops[i].percent,
		        heat_stops[i].rgb);
	fputs(")\n", plot->script.stream);
}

int heat_plot_tables(const struct grid *grid, struct plots *plots, struct error *error)
{
	[[gnu::cleanup(string_list_free)]] struct string_list headings = {};

	for (size_t i = 0; i < grid->column_count; i++)
		if (has_column(grid, i))
			string_list_add(&headings, "%s", grid->lines.items[0].cells[i].text);
	plot_shorten_labels(&headings, MAX_LABEL_WIDTH);
	for (const struct model *model = models; model < models + COUNT_OF(models); model++) {
		const struct layout layout = compute_layout(grid, model, &headings);
		const size_t width = layout.label_width + headings.count * layout.cell_width + layout.right_width;
		const size_t height = layout.heading_height + layout.row_count * ROW_HEIGHT + MARGIN;
		struct plot plot;

		if (layout.row_count == 0)
			continue;
		if (plot_open(&plot, plots, model->name, (uint32_t)width, (uint32_t)height, error) < 0)
			return -1;
		write_settings(&layout, &plot);
		write_data(&layout, plot.data.stream);
		if (plot_close(&plot, "gnuplot/table.gp", error) < 0)
			return -1;
	}
	return 0;
}
