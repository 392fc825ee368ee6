#include "syntax/json.h"
#include "metrics/regions.h"
#include "print/print.h"

#include <math.h>
#include <string.h>

static const char *const finding_kind_names[FINDING_KIND_COUNT] = {
	[FINDING_HEALTHY] = "healthy",     [FINDING_UNTRACED] = "untraced", [FINDING_START_UP] = "start_up",
	[FINDING_MPI_PHASE] = "mpi_phase", [FINDING_FACTOR] = "factor",     [FINDING_REMAINDER] = "remainder",
	[FINDING_REGION] = "region",       [FINDING_PHASE] = "phase",
};

static json_t *make_real(double value)
{
	return isfinite(value) ? json_real(value) : json_null();
}

static json_t *make_scaling_evidence(const struct scaling *scaling)
{
	AUTO_FREE char *text = scaling_describe(scaling);
	json_t *object = json_pack("{ss}", "basis", scaling_bases[scaling->basis].name);

	for (enum indicator indicator = 0; indicator < INDICATOR_COUNT; indicator++)
		json_object_set_new(object, indicators[indicator].key, make_real(scaling->means[indicator]));
	json_object_set_new(object, "text", json_string(text));
	return object;
}

static json_t *make_run_object(const struct analysis *analysis, const struct column *column)
{
	const struct run *run = column->run;
	json_t *values = json_object(), *reasons = json_object();

	for (enum metric_id id = METRIC_FIRST; id < METRIC_END; id++) {
		const struct cell *cell = &column->cells[id];

		if (!analysis->is_used[id] || cell->reason == UNAVAILABLE_NOT_APPLICABLE)
			continue;
		json_object_set_new(values, metrics[id].key, make_real(cell->value));
		if (cell->reason == UNAVAILABLE_NONE)
			continue;
		AUTO_FREE char *reason = cell_describe_reason(cell, analysis_get_incomplete_run(analysis, column, id));

		json_object_set_new(reasons, metrics[id].key,
		                    json_sprintf("%s%s", cell->is_reference_missing ? "reference run: " : "", reason));
	}
	return json_pack("{ss ss* ss ss ss sI ss so so s[] s[]}", "trace", run->trace, "path", run->path, "label",
	                 column->label, "trace_mode", mode_format(run->mode).text, "scope", run->scope, "processes",
	                 (json_int_t)run->used.processes, "scaling", scaling_get_name(column->comparison.is_weak),
	                 "metrics", values, "unavailable", reasons, "warnings", "notes");
}

static json_t *make_failure_array(const struct run_set *study)
{
	json_t *failed = json_array();

	for (size_t i = 0; i < study->runs.count; i++) {
		const struct run *run = &study->runs.items[i];

		if (run->error)
			json_array_append_new(failed, json_pack("{ss ss* ss}", "trace", run->trace, "path", run->path,
			                                        "error", run->error));
	}
	return failed;
}

/* The key of its array, or nullptr: the other kinds repeat the keys "scope", "failed", "unavailable" and "trace". */
static const char *get_note_key(const struct note *note)
{
	return note->kind == NOTE_WARNING ? "warnings" : note->kind == NOTE_REMARK ? "notes" : nullptr;
}

struct column_note {
	size_t column;
	const struct note *note;
};

/* Makes the objects of the runs one at a time, since those of a large study do not fit in memory together. */
struct run_iterator {
	const struct analysis *analysis;
	VECTOR(struct column_note) notes; /* by column */
	size_t column_index, note_index;
};

static int compare_column_notes(const void *first, const void *second)
{
	const struct column_note *a = first, *b = second;

	return a->column != b->column ? (a->column > b->column) - (a->column < b->column)
	                              : (a->note > b->note) - (a->note < b->note);
}

static struct run_iterator begin_runs(const struct analysis *analysis, const struct diagnosis *diagnosis)
{
	struct run_iterator runs = { analysis };

	for (size_t i = 0; i < analysis->notes.count; i++) {
		const struct note *note = &analysis->notes.items[i];

		if (get_note_key(note) && !diagnosis_replaces_note(diagnosis, note))
			for (size_t j = 0; j < note->columns.count; j++)
				VECTOR_PUSH(&runs.notes, (struct column_note){ note->columns.items[j], note });
	}
	if (runs.notes.count)
		qsort(runs.notes.items, runs.notes.count, sizeof *runs.notes.items, compare_column_notes);
	return runs;
}

/* Returns a new object; or after the last one nullptr, and frees the iterator. */
static json_t *make_next_run(struct run_iterator *runs)
{
	const size_t index = runs->column_index++;

	if (index == runs->analysis->columns.count) {
		free(runs->notes.items);
		return nullptr;
	}
	json_t *run = make_run_object(runs->analysis, &runs->analysis->columns.items[index]);

	while (runs->note_index < runs->notes.count && runs->notes.items[runs->note_index].column == index) {
		const struct note *note = runs->notes.items[runs->note_index++].note;

		json_array_append_new(json_object_get(run, get_note_key(note)), json_string(note->text));
	}
	return run;
}

static json_t *make_finding_object(const struct analysis *analysis, const struct finding *finding)
{
	const bool has_metric = finding->metric != METRIC_NONE, is_phase = finding->kind == FINDING_PHASE;
	json_t *threads = finding->threads.count ? json_array() : nullptr;

	for (size_t i = 0; i < finding->threads.count; i++)
		json_array_append_new(threads, json_string(finding->threads.items[i]));
	return json_pack(
		"{ss ss ss so ss* so* ss* so* so* ss* ss* ss* so* so*}", "kind", finding_kind_names[finding->kind],
		"text", finding->text, "trace", analysis->subject->run->trace, "lost", make_real(finding->lost),
		"metric", metrics[finding->metric].key, "value", has_metric ? make_real(finding->value) : nullptr,
		"cause", metrics[finding->cause].key, "falls_fastest", finding->falls_fastest ? json_true() : nullptr,
		"threads", threads, "node", finding->node, "routine", finding->routine, "region", finding->region,
		"begin", is_phase ? make_real(finding->begin) : nullptr, "end",
		is_phase ? make_real(finding->end) : nullptr);
}

static json_t *make_region_object(const struct analysis *analysis, const struct ranked_region *region)
{
	const struct detail_region *detail = &region->detail;
	json_t *values = json_object();

	for (size_t i = 0; i < REGION_METRIC_COUNT; i++)
		json_object_set_new(values, metrics[region_metrics[i]].key, make_real(region->values[i]));
	return json_pack("{ss sI ss* sb ss so so so so}", "name", region->name, "type", (json_int_t)detail->type,
	                 "type_label", detail->type_label, "any", detail->any, "trace", analysis->subject->run->trace,
	                 "lost", make_real(region->lost), "runtime", make_real(region->runtime), "count",
	                 detail->count < 0x1p63 ? json_integer((json_int_t)detail->count) : json_null(), "metrics",
	                 values);
}

static void add_findings_and_regions(json_t *document, const struct analysis *analysis,
                                     const struct diagnosis *diagnosis)
{
	json_t *list = json_array();

	for (size_t i = 0; i < diagnosis->findings.count; i++)
		json_array_append_new(list, make_finding_object(analysis, &diagnosis->findings.items[i]));
	json_object_set_new(document, "findings", list);
	if (analysis->region)
		json_object_set_new(document, "region", json_string(analysis->region));
	if (!analysis->lists_regions)
		return;
	json_object_set_new(document, "regions", list = json_array());
	for (size_t i = 0; i < analysis->regions.count; i++)
		json_array_append_new(list, make_region_object(analysis, &analysis->regions.items[i]));
}

void print_explanation_json(enum metric_id id, FILE *out)
{
	AUTO_FREE char *label = metric_format_default_label(id);
	json_auto_t *document = json_pack("{ss ss ss ss ss ss}", "key", metrics[id].key, "label", label, "meaning",
	                                  metrics[id].meaning, "formula", metrics[id].formula, "causes",
	                                  metrics[id].causes, "next_step", metrics[id].next_step);

	json_write_line(document, out);
}

/* Its "runs" are empty. */
static json_t *make_table_document(const struct analysis *analysis, const struct diagnosis *diagnosis)
{
	json_t *document = json_pack("{si ss so s[] so s[] s[]}", "format", RAWDATA_FORMAT, "scaling",
	                             scaling_get_series_name(&analysis->scaling), "scaling_evidence",
	                             make_scaling_evidence(&analysis->scaling), "runs", "failed",
	                             make_failure_array(analysis->study), "warnings", "notes");

	for (size_t i = 0; i < analysis->notes.count; i++) {
		const struct note *note = &analysis->notes.items[i];

		if (get_note_key(note) && !note->columns.count && !diagnosis_replaces_note(diagnosis, note))
			json_array_append_new(json_object_get(document, get_note_key(note)), json_string(note->text));
	}
	return document;
}

static json_t *make_document_without_runs(const struct analysis *analysis, const struct diagnosis *diagnosis)
{
	json_t *document = make_table_document(analysis, diagnosis);

	if (analysis->mpi_phase) {
		json_t *phase = make_table_document(analysis->mpi_phase, &(struct diagnosis){});

		json_object_del(phase, "format");
		json_object_del(phase, "failed");
		json_object_set_new(document, "mpi_phase", phase);
	}
	add_findings_and_regions(document, analysis, diagnosis);
	return document;
}

static void add_runs(json_t *document, struct run_iterator runs)
{
	for (json_t *run; (run = make_next_run(&runs));)
		json_array_append_new(json_object_get(document, "runs"), run);
}

json_t *print_make_json_document(const struct analysis *analysis, const struct diagnosis *diagnosis)
{
	json_t *document = make_document_without_runs(analysis, diagnosis);

	add_runs(document, begin_runs(analysis, diagnosis));
	if (analysis->mpi_phase)
		add_runs(json_object_get(document, "mpi_phase"),
		         begin_runs(analysis->mpi_phase, &(struct diagnosis){}));
	return document;
}

static void write_runs(struct run_iterator runs, FILE *out)
{
	fputc('[', out);
	for (json_t *run; (run = make_next_run(&runs)); json_decref(run)) {
		fputs(runs.column_index > 1 ? ", " : "", out);
		json_write_value(run, out);
	}
	fputc(']', out);
}

static void write_document(json_t *document, const struct analysis *analysis, const struct diagnosis *diagnosis,
                           FILE *out)
{
	size_t member_count = 0;
	const char *key;
	json_t *value;

	json_object_foreach(document, key, value) {
		json_write_key(key, member_count++ == 0, out);
		if (strcmp(key, "runs") == 0)
			write_runs(begin_runs(analysis, diagnosis), out);
		else if (strcmp(key, "mpi_phase") == 0)
			write_document(value, analysis->mpi_phase, &(struct diagnosis){}, out);
		else
			json_write_value(value, out);
	}
	fputc('}', out);
}

void print_json(const struct analysis *analysis, const struct diagnosis *diagnosis, FILE *out)
{
	json_auto_t *document = make_document_without_runs(analysis, diagnosis);

	write_document(document, analysis, diagnosis, out);
	fputc('\n', out);
}
