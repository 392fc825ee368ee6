#include "print/grid.h"

#include "base/number.h"
#include "base/text.h"
#include "metrics/notes.h"
#include "metrics/regions.h"
#include "metrics/startup.h"

#include <math.h>
#include <string.h>

constexpr int DEFAULT_DECIMALS = 2;
constexpr int MAX_DECIMALS = 9;

static const struct grid_note note_styles[NOTE_KIND_COUNT] = {
	[NOTE_SCOPE] = { "Scope" },
	[NOTE_FAILURE] = { "Failed", .grade = GRADE_CRITICAL },
	[NOTE_WARNING] = { "Warning", .grade = GRADE_WARNING },
	[NOTE_REMARK] = { "Note" },
	[NOTE_UNAVAILABLE] = { "Note" },
	[NOTE_LEGEND] = { "Column" },
};

static struct grid_cell *add_line(struct grid *grid, struct grid_line line)
{
	line.cells = memory_alloc(grid->column_count, sizeof *line.cells);
	VECTOR_PUSH(&grid->lines, line);
	return line.cells;
}

/* "MPI+OpenMP": the default mode, "Detailed", is omitted. */
static char *format_short_mode(struct mode mode)
{
	const struct mode_text full = mode_format(mode);

	if (mode.base != MODE_DETAILED)
		return text_copy(full.text);
	return text_copy(mode.runtimes ? full.text + strcspn(full.text, "+") + 1 : "serial");
}

static void add_heading(struct grid *grid, const struct analysis *analysis)
{
	const struct column *columns = analysis->columns.items;
	const struct mode first = columns[0].run->mode;
	AUTO_FREE char *mode = format_short_mode(first);
	bool has_one_mode = true, has_labels = false;

	for (size_t i = 0; i < grid->column_count; i++) {
		has_one_mode &=
			columns[i].run->mode.base == first.base && columns[i].run->mode.runtimes == first.runtimes;
		has_labels |= columns[i].run->label != nullptr;
	}
	const char *subject = has_labels ? "Run" : "Processes";
	struct grid_cell *cells = add_line(
		grid, (struct grid_line){ has_one_mode ? text_format("%s (%s)", subject, mode) : text_copy(subject) });

	for (size_t i = 0; i < grid->column_count; i++)
		cells[i].text = text_make_printable(columns[i].label);
	if (has_one_mode)
		return;
	cells = add_line(grid, (struct grid_line){ text_copy("Programming model") });
	for (size_t i = 0; i < grid->column_count; i++)
		cells[i].text = format_short_mode(columns[i].run->mode);
}

/* The smallest time or workload of a row keeps three digits. */
static int get_row_decimals(const struct analysis *analysis, enum metric_id id)
{
	const bool has_any_magnitude = metrics[id].unit == UNIT_SECONDS || metrics[id].operation == OPERATION_WORKLOAD;
	double decimals = DEFAULT_DECIMALS;

	for (size_t i = 0; i < analysis->columns.count && has_any_magnitude; i++) {
		const double value = analysis->columns.items[i].cells[id].value;

		if (value > 0)
			decimals = fmax(decimals, 2 - floor(log10(value)));
	}
	return (int)fmin(decimals, MAX_DECIMALS);
}

static void add_row(struct grid *grid, const struct analysis *analysis, const struct row *row, bool starts_block)
{
	const enum metric_id id = row->metric;
	const bool is_tree_root = row + 1 < analysis->rows.items + analysis->rows.count && !row->depth && row[1].depth;

	VECTOR_PUSH(&grid->lines, (struct grid_line){ text_copy(row->label), row->depth, starts_block, is_tree_root,
	                                              row, .decimals = get_row_decimals(analysis, id) });
}

/* As "%.*f", which is too slow for a large study. Returns the end of the text. */
static char *format_value(char *out, double value, int decimals)
{
	if (signbit(value) || !(value < 1e9))
		return out + sprintf(out, "%.*f", decimals, value);
	return number_format_scaled(out, number_scale(value, (uint32_t)decimals), (uint32_t)decimals);
}

struct grid_cell grid_get_cell(const struct grid *grid, const struct grid_line *line, size_t column,
                               char buffer[static GRID_CELL_SIZE])
{
	if (!line->row)
		return line->cells[column];
	const enum metric_id id = line->row->metric;
	const struct cell *cell = &grid->analysis->columns.items[column].cells[id];

	if (cell->reason == UNAVAILABLE_NONE)
		stpcpy(format_value(buffer, cell->value, line->decimals), metric_is_percent(id) ? "%" : "");
	else
		stpcpy(buffer, cell_is_inapplicable(cell) ? "-" : "n/a");
	return (struct grid_cell){ buffer, metric_get_grade(id, cell->value) };
}

static void add_table(struct grid *grid, const struct analysis *analysis)
{
	const struct row *previous = nullptr;

	grid->analysis = analysis;
	grid->column_count = analysis->columns.count;
	add_heading(grid, analysis);
	for (size_t i = 0; i < analysis->rows.count; i++) {
		const struct row *row = &analysis->rows.items[i];

		if (row->is_shown) {
			add_row(grid, analysis, row, !previous || previous->block != row->block);
			previous = row;
		}
	}
}

/* Takes ownership of `text`. */
static char *make_printable(char *text)
{
	char *printable = text_make_printable(text);

	free(text);
	return printable;
}

/* Takes ownership of `text`. The notes that are added after the table of the MPI phase are about that phase. */
static void add_note(struct grid *grid, struct grid_note style, char *text)
{
	style.is_of_mpi_phase = grid->mpi_phase != nullptr;
	style.text = make_printable(text_format("%s%s", style.is_of_mpi_phase ? "MPI phase: " : "", text));
	free(text);
	VECTOR_PUSH(&grid->notes, style);
}

/* The first columns have no metric. */
static const struct {
	const char *heading;
	enum metric_id id;
} region_columns[] = {
	{ "Lost" },
	{ "Time" },
	{ "Count" },
	{ "Parallel", METRIC_PARALLEL_EFF },
	{ "Balance", METRIC_LOAD_BALANCE },
	{ "Comm.", METRIC_COMM_EFF },
	{ "Comp.", METRIC_COMP_SCALE }, /* last, since a single run has none */
};

static void add_region(struct grid *grid, const struct run *run, const struct ranked_region *region, bool starts_block)
{
	const char *type = region->detail.type_label;
	char *label = !region->detail.any ? text_copy(region->name)
	                                  : text_format("%s (all of %s)", region->name, type ? type : "that type");
	struct grid_cell *cells = add_line(grid, (struct grid_line){ make_printable(label), 0, starts_block });
	const double times[] = { region->lost, region->runtime };

	for (size_t i = 0; i < COUNT_OF(times); i++)
		cells[i].text = text_copy(isnan(times[i]) ? "n/a" : run_format_time(run, times[i]).text);
	cells[COUNT_OF(times)].text =
		isnan(region->detail.count) ? text_copy("n/a") : text_format("%.0f", region->detail.count);
	for (size_t i = COUNT_OF(times) + 1; i < grid->column_count; i++) {
		const enum metric_id id = region_columns[i].id;
		const double value = region_get_value(region, id);

		cells[i] = (struct grid_cell){ isnan(value) ? text_copy("n/a") : text_format("%.2f%%", value),
			                       metric_get_grade(id, value) };
	}
}

static void add_regions(struct grid *grid, const struct analysis *analysis)
{
	const struct run *run = analysis->subject->run;
	const bool is_series = analysis->columns.count > 1;

	grid->is_list = true;
	grid->column_count = COUNT_OF(region_columns) - !is_series;
	struct grid_cell *cells = add_line(grid, (struct grid_line){ text_copy("Region") });

	for (size_t i = 0; i < grid->column_count; i++)
		cells[i].text = text_copy(region_columns[i].heading);
	for (size_t i = 0; i < analysis->regions.count; i++) {
		const struct ranked_region *region = &analysis->regions.items[i];

		add_region(grid, run, region, !i || region->detail.any != region[-1].detail.any);
	}
	add_note(grid, (struct grid_note){},
	         text_format("The regions of %s, which takes %s%s%s. Each includes those nested in it.", run->trace,
	                     run_format_time(run, run->raw[RAW_RUNTIME]).text, is_series ? ", against " : "",
	                     is_series ? analysis->columns.items[0].run->trace : ""));
}

static void add_notes(struct grid *grid, const struct analysis *analysis, const struct diagnosis *diagnosis)
{
	for (enum note_kind kind = 0; kind < NOTE_KIND_COUNT; kind++) {
		for (size_t i = 0; i < analysis->notes.count; i++)
			if (analysis->notes.items[i].kind == kind && !analysis->notes.items[i].is_repeat &&
			    !diagnosis_replaces_note(diagnosis, &analysis->notes.items[i]))
				add_note(grid, note_styles[kind], note_describe(analysis, &analysis->notes.items[i]));
		if (kind == NOTE_SCOPE)
			add_note(grid, (struct grid_note){}, scaling_describe(&analysis->scaling));
	}
}

/* Its notes follow those of the whole runs, unless they are duplicates. */
static void add_mpi_phase(struct grid *grid, const struct analysis *analysis)
{
	const struct analysis *phase = analysis->mpi_phase;

	grid->title = "Whole run, distorted by start-up and shutdown";
	grid->mpi_phase = memory_alloc(1, sizeof *grid->mpi_phase);
	grid->mpi_phase->title = "MPI phase, " STARTUP_PHASE_NAME;
	add_table(grid->mpi_phase, phase);
	for (size_t i = 0; i < phase->notes.count; i++)
		if (startup_is_new_note(analysis, &phase->notes.items[i]))
			add_note(grid, note_styles[phase->notes.items[i].kind],
			         note_describe(phase, &phase->notes.items[i]));
	if (phase->scaling.is_weak != analysis->scaling.is_weak || analysis->scaling.basis == BASIS_MPI_PHASE)
		add_note(grid, note_styles[NOTE_REMARK], scaling_describe(&phase->scaling));
}

struct grid grid_make(const struct analysis *analysis, const struct diagnosis *diagnosis)
{
	struct grid grid = {};

	if (analysis->lists_regions) {
		add_regions(&grid, analysis);
	} else {
		add_table(&grid, analysis);
		for (size_t i = 0; i < diagnosis->findings.count; i++)
			string_list_add_owned(&grid.findings, text_make_printable(diagnosis->findings.items[i].text));
		if (diagnosis->findings.count && diagnosis->findings.items[0].kind != FINDING_HEALTHY)
			grid.findings_heading =
				make_printable(text_format("Diagnosis of %s", analysis->subject->run->trace));
	}
	add_notes(&grid, analysis, diagnosis);
	if (analysis->mpi_phase && !analysis->lists_regions)
		add_mpi_phase(&grid, analysis);
	return grid;
}

void grid_free(struct grid *grid)
{
	for (size_t i = 0; i < grid->lines.count; i++) {
		for (size_t column = 0; column < grid->column_count && grid->lines.items[i].cells; column++)
			free(grid->lines.items[i].cells[column].text);
		free(grid->lines.items[i].cells);
		free(grid->lines.items[i].label);
	}
	for (size_t i = 0; i < grid->notes.count; i++)
		free(grid->notes.items[i].text);
	if (grid->mpi_phase)
		grid_free(grid->mpi_phase);
	free(grid->mpi_phase);
	string_list_free(&grid->findings);
	free(grid->findings_heading);
	free(grid->lines.items);
	free(grid->notes.items);
	*grid = (struct grid){};
}
