#include "report/overview.h"

#include "metrics/notes.h"
#include "metrics/repeats.h"
#include "metrics/startup.h"
#include "plot/plot.h"
#include "report/html.h"

#include <string.h>

constexpr size_t MAX_SIZES = 20; /* each adds about 60 kB of plots to the page */
constexpr size_t MAX_NOTES_PER_KIND = 20;

/* Runs that compare equal are repeats of one another. */
static int compare_sizes(const struct run *a, const struct run *b)
{
	const int by_size = run_size_compare(a->used, b->used), by_scope = strcmp(a->scope, b->scope);

	return by_size ? by_size : by_scope ? by_scope : strcmp(a->time_unit, b->time_unit);
}

static int compare_columns(const void *first, const void *second)
{
	return compare_sizes((*(const struct column *const *)first)->full_run,
	                     (*(const struct column *const *)second)->full_run);
}

/* Sets `is_shown` for the reference, the subject and the median runs of evenly spaced sizes. Returns the count of all
 * sizes. */
static size_t select_columns(const struct analysis *source, bool *is_shown)
{
	const struct column *columns = source->columns.items;
	AUTO_FREE const struct column **sizes = memory_alloc(source->columns.count, sizeof(const struct column *));
	size_t size_count = 0;

	for (size_t i = 0; i < source->columns.count; i++)
		sizes[i] = &columns[i];
	qsort(sizes, source->columns.count, sizeof(const struct column *), compare_columns);
	for (size_t i = 0; i < source->columns.count; i++)
		if (!size_count || compare_columns(&sizes[size_count - 1], &sizes[i]) != 0)
			sizes[size_count++] = sizes[i];
	is_shown[0] = is_shown[source->subject - columns] = true;
	for (size_t i = 0; i < size_count; i++) {
		const struct run *run = sizes[i]->full_run;

		if (plot_is_sampled(i, size_count, MAX_SIZES) && compare_sizes(run, columns[0].full_run) != 0 &&
		    compare_sizes(run, source->subject->full_run) != 0)
			is_shown[analysis_find_column(source, repeats_find_median(source->study, run, MEDIAN_FASTER)) -
			         columns] = true;
	}
	return size_count;
}

/* A note keeps the names of its runs, most of which have no column in `part`. `parent` is the analysis whose MPI phase
 * `source` is, or nullptr. Returns the count of omitted warnings. */
static size_t copy_notes(struct analysis *part, const struct analysis *source, const struct analysis *parent)
{
	size_t counts[NOTE_KIND_COUNT] = {};

	for (const struct note *note = source->notes.items; note < source->notes.items + source->notes.count; note++)
		if (note->kind != NOTE_LEGEND && !note->is_repeat && (!parent || startup_is_new_note(parent, note)) &&
		    counts[note->kind]++ < MAX_NOTES_PER_KIND)
			VECTOR_PUSH(&part->notes, (struct note){ note->kind, note_describe(source, note),
			                                         .is_about_startup = note->is_about_startup });
	for (enum note_kind kind = 0; kind < NOTE_KIND_COUNT; kind++)
		if (counts[kind] > MAX_NOTES_PER_KIND)
			VECTOR_PUSH(&part->notes,
			            (struct note){ kind, text_format("%zu more; pop-metrics lists all",
			                                             counts[kind] - MAX_NOTES_PER_KIND) });
	return counts[NOTE_WARNING] > MAX_NOTES_PER_KIND ? counts[NOTE_WARNING] - MAX_NOTES_PER_KIND - 1 : 0;
}

static struct analysis copy_columns(const struct analysis *source, const bool *is_shown)
{
	struct analysis part = *source;
	size_t subject_index = 0;

	part.columns = (typeof(part.columns)){};
	part.notes = (typeof(part.notes)){};
	for (size_t i = 0; i < source->columns.count; i++) {
		if (&source->columns.items[i] == source->subject)
			subject_index = part.columns.count;
		if (is_shown[i])
			VECTOR_PUSH(&part.columns, source->columns.items[i]);
	}
	part.subject = &part.columns.items[subject_index];
	return part;
}

void overview_make(struct overview *overview, const struct analysis *source)
{
	AUTO_FREE bool *is_shown = memory_alloc(source->columns.count, sizeof *is_shown);
	const struct analysis *phase = source->mpi_phase;
	struct analysis *part = &overview->analysis;

	*overview = (struct overview){ .source = source, .size_count = select_columns(source, is_shown) };
	*part = copy_columns(source, is_shown);
	overview->omitted_warning_count = copy_notes(part, source, nullptr);
	if (!phase)
		return;
	part->mpi_phase = memory_alloc(1, sizeof *part->mpi_phase);
	*part->mpi_phase = copy_columns(phase, is_shown);
	overview->omitted_warning_count += copy_notes(part->mpi_phase, phase, source);
}

struct spread {
	double min, median, max; /* NAN if there is no value */
};

struct values {
	double *items;
	size_t count, capacity;
};

static int compare_values(const void *first, const void *second)
{
	const double a = *(const double *)first, b = *(const double *)second;

	return (a > b) - (a < b);
}

/* Frees `values`. */
static struct spread compute_spread(struct values values)
{
	AUTO_FREE double *items = values.items;

	if (!values.count)
		return (struct spread){ NAN, NAN, NAN };
	qsort(items, values.count, sizeof *items, compare_values);
	return (struct spread){ items[0], (items[(values.count - 1) / 2] + items[values.count / 2]) / 2,
		                items[values.count - 1] };
}

static void write_size_row(const struct analysis *source, const struct column *shown, FILE *out)
{
	struct values runtimes = {}, efficiencies = {};
	const struct run *slowest = shown->run;
	size_t run_count = 0;

	for (size_t i = 0; i < source->columns.count; i++) {
		const struct column *column = &source->columns.items[i];

		if (compare_sizes(column->full_run, shown->full_run) != 0)
			continue;
		run_count++;
		if (!isnan(column->run->raw[RAW_RUNTIME]))
			VECTOR_PUSH(&runtimes, column->run->raw[RAW_RUNTIME]);
		if (!isnan(column->cells[METRIC_PARALLEL_EFF].value))
			VECTOR_PUSH(&efficiencies, column->cells[METRIC_PARALLEL_EFF].value);
		if (column->run->raw[RAW_RUNTIME] > fmax(slowest->raw[RAW_RUNTIME], -1))
			slowest = column->run;
	}
	const struct spread runtime = compute_spread(runtimes), efficiency = compute_spread(efficiencies);

	html_begin_row(out, shown->label);
	html_write_number_cell(out, (double)run_count, 0);
	html_write_time_cell(out, runtime.min, slowest->time_unit);
	html_write_time_cell(out, runtime.median, slowest->time_unit);
	html_write_time_cell(out, runtime.max, slowest->time_unit);
	html_write_heat_cell(out, efficiency.min);
	html_write_heat_cell(out, efficiency.median);
	html_write_heat_cell(out, efficiency.max);
	html_write_text_cell(out, slowest->trace);
}

void overview_write_spread(const struct overview *overview, FILE *out)
{
	const struct column *columns = overview->analysis.columns.items;

	markup_printf(
		out,
		"<p class=\"lead\">The study has %zu measured runs of %zu size%s. The rest of this page shows %zu "
		"of them: the median run of %s. <code>pop-metrics --format csv</code> gives the metrics of every "
		"run.</p>\n",
		overview->source->columns.count, overview->size_count, overview->size_count == 1 ? "" : "s",
		overview->analysis.columns.count,
		overview->size_count > MAX_SIZES ? "evenly spaced sizes" : "each size");
	html_begin_table(out, "<>>>>>>><",
	                 STRING_ARRAY("Run shown", "Runs of its size", "Shortest runtime", "Median runtime",
	                              "Longest runtime", "Lowest parallel eff.", "Median parallel eff.",
	                              "Highest parallel eff.", "Slowest run"));
	for (size_t i = 0; i < overview->analysis.columns.count; i++) {
		bool is_new_size = true;

		for (size_t j = 0; j < i; j++)
			is_new_size &= compare_sizes(columns[j].full_run, columns[i].full_run) != 0;
		if (is_new_size)
			write_size_row(overview->source, &columns[i], out);
	}
	html_end_table(out);
}

static void free_part(struct analysis *part)
{
	for (size_t i = 0; i < part->notes.count; i++)
		free(part->notes.items[i].text);
	free(part->notes.items);
	free(part->columns.items);
}

void overview_free(struct overview *overview)
{
	if (overview->analysis.mpi_phase)
		free_part(overview->analysis.mpi_phase);
	free(overview->analysis.mpi_phase);
	free_part(&overview->analysis);
	*overview = (struct overview){};
}
