#include "metrics/notes.h"

#include "base/string_table.h"
#include "base/text.h"
#include "metrics/unrelated.h"
#include "rawdata/counter_limits.h"
#include "rawdata/window.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

/* For a note on the study. */
constexpr size_t NO_COLUMN = SIZE_MAX;

struct note_list {
	struct analysis *analysis;
	struct string_table texts; /* by the index of their notes */
};

/* Takes ownership of `text`, which may be nullptr for no note. The columns of one note must be added in ascending
 * order. */
static void add_note(struct note_list *notes, enum note_kind kind, size_t column, char *text)
{
	if (!text)
		return;
	const size_t index = string_table_add(&notes->texts, string_view_from(text));

	if (index < notes->analysis->notes.count)
		free(text);
	else
		VECTOR_PUSH(&notes->analysis->notes, (struct note){ kind, text });
	struct note *note = &notes->analysis->notes.items[index];

	if (column != NO_COLUMN && (!note->columns.count || note->columns.items[note->columns.count - 1] != column))
		VECTOR_PUSH(&note->columns, column);
}

static void add_failure_notes(struct note_list *notes, const struct settings *settings)
{
	const struct run_set *study = notes->analysis->study;
	const struct run *reference = notes->analysis->columns.items[0].full_run;
	const struct run *missing_reference = nullptr; /* the first failed run that would be the reference */
	const struct run *unknown_size = nullptr;      /* the first failed run of unknown size */

	for (const struct run *run = study->runs.items; run < study->runs.items + study->runs.count; run++) {
		if (!run->error && !run->measured)
			add_note(notes, NOTE_WARNING, NO_COLUMN,
			         text_format("%s has figures but no useful time, so it has no column", run->trace));
		if (!run->error)
			continue;
		add_note(notes, run->has_failed ? NOTE_FAILURE : NOTE_WARNING, NO_COLUMN, run_describe_failure(run));
		if (!missing_reference &&
		    (settings->keeps_order ? run < reference
		                           : run_size_compare(run->declared, reference->declared) < 0))
			missing_reference = run;
		if (!unknown_size && !run->declared.processes)
			unknown_size = run;
	}
	if (missing_reference)
		add_note(notes, NOTE_WARNING, NO_COLUMN,
		         text_format("the %s run %s, so the reference has changed to %s",
		                     settings->keeps_order ? "first" : "smallest",
		                     missing_reference->has_failed ? "failed" : "is missing", reference->trace));
	else if (unknown_size && !settings->keeps_order && reference->used.processes > 1)
		add_note(notes, NOTE_REMARK, NO_COLUMN,
		         text_format("the size of %s is unknown, so the reference may have changed; it is %s",
		                     unknown_size->trace, reference->trace));
}

/* scaling_describe() covers only --workload. */
static void add_workload_notes(struct note_list *notes, const struct settings *settings)
{
	const bool has_devices = notes->analysis->is_used[METRIC_DEV_COMP_SCALE];

	for (enum domain domain = DOMAIN_HOST; domain < DOMAIN_COUNT; domain++) {
		const char *option = settings_get_workload_option(domain)->name;

		if (!settings->workloads[domain].entries.count)
			continue;
		if (has_devices)
			add_note(notes, NOTE_REMARK, NO_COLUMN,
			         text_format("the %s rows are scaled by %s", domain == DOMAIN_HOST ? "host" : "device",
			                     option));
		else
			add_note(notes, NOTE_WARNING, NO_COLUMN,
			         text_format("%s has no effect without host and device rows; give --workload", option));
	}
}

static void add_run_warnings(struct note_list *notes, size_t index)
{
	const struct column *column = &notes->analysis->columns.items[index];
	const struct run *run = column->run;

	for (size_t i = 0; i < run->warnings.count; i++)
		add_note(notes, NOTE_WARNING, index, text_copy(rawdata_get_text_cell(run->warnings, i)));
	for (enum metric_id id = METRIC_FIRST; id < METRIC_END; id++)
		if (notes->analysis->is_used[id] && metrics[id].is_from_replay &&
		    column->cells[id].value > OVER_100_PERCENT)
			add_note(notes, NOTE_WARNING, index,
			         text_copy("Serialization or Transfer is over 100%, so the replay does not fit the run "
			                   "and the split between them is unreliable"));
	if (column_is_inconsistent(column))
		add_note(notes, NOTE_WARNING, index,
		         text_copy(
				 "useful time exceeds its maximum or the runtime, so the efficiencies are unreliable"));
	if (run->has_placeholder_states)
		add_note(notes, NOTE_WARNING, index,
		         text_copy(
				 "has no state but Running from start to end, and on some threads none, so useful time "
				 "and the efficiencies are not available"));
	if (counter_fault_is_set(&run->counter_fault))
		add_note(notes, NOTE_WARNING, index, counter_limits_describe(&run->counter_fault));
	if (run_is_oversubscribed(run))
		add_note(notes, NOTE_WARNING, index,
		         text_format("has %u threads on %u CPUs, and the efficiencies count waiting for a CPU as lost",
		                     run->host_threads, run->cpu_count));
	if (mode_has_gpu(run->mode) && !run_has_devices(run))
		add_note(notes, NOTE_REMARK, index,
		         text_format("%s, so there are no host and device rows and any GPU streams count as threads",
		                     run->is_part ? "devices are not measured by region" : "no device is known"));
}

/* Warnings on the comparison of a run with the reference. */
static void add_comparison_warnings(struct note_list *notes, size_t index)
{
	const struct analysis *analysis = notes->analysis;
	const struct run *run = analysis->columns.items[index].full_run,
			 *reference = analysis->columns.items[0].full_run;

	add_note(notes, NOTE_WARNING, index, scaling_describe_mismatch(&analysis->scaling, run));
	if (index)
		add_note(notes, NOTE_WARNING, index,
		         unrelated_describe(run, reference, analysis->scaling.basis == BASIS_WORKLOAD));
	if (index && run_is_comparable(run, reference) &&
	    (window_has_unknown_event_count(run) || window_has_unknown_event_count(reference)))
		add_note(notes, NOTE_WARNING, NO_COLUMN,
		         text_copy("the rawdata has no counts of the --from and --to events, so the windows may "
		                   "contain different work; measure the traces again to check"));
}

static double get_flushing_percent(const struct column *column)
{
	return column->cells[METRIC_FLUSHING].value;
}

static double get_io_percent(const struct column *column)
{
	return column->cells[METRIC_IO_MPIIO].value + column->cells[METRIC_IO_POSIX].value;
}

static double get_startup_percent(const struct column *column)
{
	return 100 * column->run->raw[RAW_OUTSIDE_INIT_FINALIZE_SHARE];
}

static double get_unused_thread_count(const struct column *column)
{
	return column->run->raw[RAW_COUNT_UNUSED_THREADS];
}

static double get_max_unknown_overlap_percent(const struct column *column)
{
	const double *raw = column->run->raw;

	if (!isnan(raw[RAW_TIME_OMP_OVERLAP]) || isnan(column->cells[METRIC_OMP_TALP_SCHEDULING_EFF].value))
		return NAN;
	return 100 * fmin(raw[RAW_TIME_OMP_IMBALANCE], run_get_openmp_scheduling_time(column->run)) /
	       (column->run->host_threads * raw[RAW_RUNTIME]);
}

/* One note for all runs in which a value reaches a threshold. */
static const struct threshold_note {
	double (*get_value)(const struct column *column);
	double threshold;
	const char *prefix, *unit, *suffix;
	enum note_kind kind;
	bool is_about_startup; /* see struct note */
} threshold_notes[] = {
	{ get_flushing_percent, 10, "the tracer spends ", "%",
	  " of the run flushing, which lowers the efficiencies; trace with a larger buffer", NOTE_WARNING },
	{ get_startup_percent, 5.000001, "", "%",
	  " of the run lies outside MPI_Init to MPI_Finalize; --focus mpi leaves it out", NOTE_REMARK, true },
	{ get_io_percent, 5, "I/O takes ", "%", " of the run, and does not count as useful", NOTE_REMARK },
	{ get_max_unknown_overlap_percent, 1, "the input does not give time_omp_overlap, so up to ", "%",
	  " of the run may count as both OpenMP imbalance and scheduling; measure the trace with prv-rawdata",
	  NOTE_REMARK },
	{ get_unused_thread_count, 1, "", "", " of the declared threads never ran, and those are left out",
	  NOTE_REMARK },
};

static void add_threshold_note(struct note_list *notes, const struct threshold_note *spec)
{
	struct note note = { spec->kind, .is_about_startup = spec->is_about_startup };
	double min_value = INFINITY, max_value = 0;

	for (size_t i = 0; i < notes->analysis->columns.count; i++) {
		const double value = spec->get_value(&notes->analysis->columns.items[i]);

		if (value >= spec->threshold) {
			VECTOR_PUSH(&note.columns, i);
			min_value = fmin(min_value, round(value));
			max_value = fmax(max_value, round(value));
		}
	}
	if (!note.columns.count)
		return;
	AUTO_FREE char *range =
		min_value < max_value ? text_format("%.0f%s to ", min_value, spec->unit) : text_copy("");

	note.text = text_format("%s%s%.0f%s%s", spec->prefix, range, max_value, spec->unit, spec->suffix);
	VECTOR_PUSH(&notes->analysis->notes, note);
}

/* Flushing and I/O are optional, so a missing value gets a note only if its row is shown. */
static bool needs_reason(const struct analysis *analysis, const struct row *row, const struct cell *cell)
{
	const bool is_optional = row->metric == METRIC_FLUSHING || row->block == BLOCK_IO;

	/* Impossible counters have a warning with the same text. */
	if (cell->reason == UNAVAILABLE_NONE || cell->reason == UNAVAILABLE_SINGLE_RUN ||
	    cell->reason == UNAVAILABLE_IMPOSSIBLE_COUNTERS || cell_is_inapplicable(cell) || cell->is_reference_missing)
		return false;
	return row->is_shown || (analysis->is_block_selected[row->block] && !is_optional);
}

static char *describe_missing_keys(const struct string_list *rows, const struct string_list *keys)
{
	AUTO_FREE char *row_list = text_format_list((const char *const *)rows->items, rows->count),
		       *key_list = text_format_list((const char *const *)keys->items, keys->count);

	return text_format("%s %s not available, since the input does not give %s", row_list,
	                   rows->count == 1 ? "is" : "are", key_list);
}

/* A value that is missing from the reference run gets its note from the reference's column. */
static void add_unavailable_notes(struct note_list *notes, size_t index)
{
	const struct analysis *analysis = notes->analysis;
	const struct column *column = &analysis->columns.items[index];
	struct string_table keys = {};
	struct string_list rows = {};

	/* A warning already gives the cause of the missing useful time, which most rows need. */
	if (column->cells[METRIC_PARALLEL_EFF].reason == UNAVAILABLE_NO_USEFUL &&
	    (column->run->has_placeholder_states || column->run->warnings.count))
		return;
	for (size_t i = 0; i < analysis->rows.count; i++) {
		const struct cell *cell = &column->cells[analysis->rows.items[i].metric];

		if (!needs_reason(analysis, &analysis->rows.items[i], cell))
			continue;
		if (cell->reason != UNAVAILABLE_RAW_KEY) {
			add_note(notes, NOTE_UNAVAILABLE, index, cell_describe_reason(cell, column->run));
			continue;
		}
		string_list_add(&rows, "%s", analysis->rows.items[i].label);
		string_table_add(&keys, string_view_from(raw_keys[cell->missing].name));
	}
	if (rows.count)
		add_note(notes, NOTE_UNAVAILABLE, index, describe_missing_keys(&rows, &keys.strings));
	string_table_free(&keys);
	string_list_free(&rows);
}

static char *describe_scope(const char *scope)
{
	static const struct {
		const char *name, *meaning;
	} focuses[] = {
		{ RUN_SCOPE_ALL, "the whole run" },
		{ "mpi", "MPI_Init to MPI_Finalize" },
		{ "tracing", "while tracing was on" },
	};
	const size_t length = strcspn(scope, ",");

	for (size_t i = 0; i < COUNT_OF(focuses); i++)
		if (strlen(focuses[i].name) == length && text_starts_with(scope, focuses[i].name))
			return text_format("%s (%s)%s", focuses[i].name, focuses[i].meaning, scope + length);
	return text_copy(scope);
}

static void add_legend(struct note_list *notes, size_t index, bool scopes_differ)
{
	const struct analysis *analysis = notes->analysis;
	const struct column *column = &analysis->columns.items[index];
	const struct detail_region *region = &column->region;
	const bool needs_scope = column->is_ambiguous && scopes_differ; /* one trace may have two columns */

	if (region->any)
		add_note(notes, NOTE_SCOPE, NO_COLUMN,
		         text_format("every region of type %s%s%s", region->name, region->type_label ? ", " : "",
		                     region->type_label ? region->type_label : ""));
	else if (region->name)
		add_note(notes, NOTE_SCOPE, NO_COLUMN, text_format("region %s", region->name));
	if (!needs_scope && strcmp(column->run->scope, RUN_SCOPE_ALL) != 0)
		add_note(notes, NOTE_SCOPE, index, describe_scope(column->run->scope));
	if (column->is_ambiguous && !analysis->lists_regions)
		add_note(notes, NOTE_LEGEND, NO_COLUMN,
		         text_format("%s is %s%s%s", column->label, column->run->trace, needs_scope ? ", scope " : "",
		                     needs_scope ? column->run->scope : ""));
}

/* A defect of the tracer causes a warning in every run of a series, each with its own count. */
static void mark_similar_warnings(struct analysis *analysis)
{
	struct string_table patterns = {};
	AUTO_FREE struct note **first_notes = memory_alloc(analysis->notes.count + 1, sizeof(struct note *));

	for (size_t i = 0; i < analysis->notes.count; i++) {
		struct note *note = &analysis->notes.items[i];

		if (note->kind != NOTE_WARNING || !note->columns.count)
			continue;
		AUTO_FREE char *words = text_copy(note->text);
		char *end = words;

		for (const char *at = words; *at; at++)
			if (!isdigit((unsigned char)*at) && *at != '.')
				*end++ = *at;
		*end = '\0';
		struct note **first = &first_notes[string_table_add(&patterns, string_view_from(words))];

		note->is_repeat = *first != nullptr;
		if (*first)
			(*first)->similar_count += note->columns.count;
		else
			*first = note;
	}
	string_table_free(&patterns);
}

void notes_collect(struct analysis *analysis, const struct settings *settings)
{
	struct note_list notes = { analysis };
	bool scopes_differ = false;

	for (size_t i = 0; i < analysis->columns.count; i++)
		scopes_differ |=
			strcmp(analysis->columns.items[i].run->scope, analysis->columns.items[0].run->scope) != 0;
	add_failure_notes(&notes, settings);
	add_workload_notes(&notes, settings);
	if (scaling_is_contradicted(&analysis->scaling))
		add_note(&notes, NOTE_WARNING, NO_COLUMN,
		         text_format("--scaling %s was given, but the runs indicate %s scaling",
		                     scaling_get_name(analysis->scaling.is_weak),
		                     scaling_get_name(!analysis->scaling.is_weak)));
	for (size_t i = 0; i < analysis->columns.count; i++) {
		add_run_warnings(&notes, i);
		add_comparison_warnings(&notes, i);
		if (!analysis->lists_regions)
			add_unavailable_notes(&notes, i);
		add_legend(&notes, i, scopes_differ);
	}
	mark_similar_warnings(analysis);
	for (size_t i = 0; i < COUNT_OF(threshold_notes); i++)
		add_threshold_note(&notes, &threshold_notes[i]);
	string_table_free(&notes.texts);
}

char *note_describe(const struct analysis *analysis, const struct note *note)
{
	const size_t count = note->columns.count;

	/* A warning has its runs as its grammatical subject, so it always names them. */
	if (!count || (count == analysis->columns.count && note->kind != NOTE_WARNING))
		return text_copy(note->text);
	if (count > 1 && count == analysis->columns.count)
		return text_format("every run: %s", note->text);
	AUTO_FREE const char **names = memory_alloc(count, sizeof *names);
	AUTO_FREE char *reference = text_format("%s (the reference)", analysis->columns.items[0].run->trace);

	for (size_t i = 0; i < count; i++) {
		const size_t column = note->columns.items[i];

		names[i] = column == 0 && note->kind == NOTE_UNAVAILABLE ? reference
		                                                         : analysis->columns.items[column].run->trace;
	}
	char *text = text_format_list(names, count);

	text_append(&text, ": %s", note->text);
	if (note->similar_count)
		text_append(&text, " (similar in %zu more)", note->similar_count);
	return text;
}
