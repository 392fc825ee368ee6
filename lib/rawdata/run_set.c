#include "rawdata/run_set.h"

#include "base/text.h"
#include "io/output.h"
#include "rawdata/import.h"
#include "rawdata/run_index.h"
#include "syntax/json.h"
#include "syntax/json_outline.h"

#include <stdlib.h>
#include <string.h>

/* The columns that counter_limits_apply() checks, and the counts of MPI calls. Of other arrays of numbers, a
 * `struct run` needs the first item. */
static const char *const *const complete_keys = STRING_ARRAY("useful", "useful_ins", "useful_cyc", "count");

/* A study of a few large runs shows most of them in detail, so it is faster to parse those once and keep them. */
static constexpr size_t MAX_KEPT_RUNS = 4;
static constexpr size_t MIN_KEPT_SIZE = 256 * KIB;

static struct run_store *get_store(struct run_set *set)
{
	return set->store = set->store ? set->store : run_store_new(set->storage);
}

static int parse_run(const struct run_set *set, struct run *run, json_t *document, struct error *error)
{
	if (run_parse_document(run, rawdata_from_json(document), error) < 0)
		return -1;
	if (run->measured || run->error || set->accepts_scans || json_object_get(document, "figures"))
		return 0;
	error_format(error, "%s has been scanned but not measured; pass the output of prv-scan through prv-rawdata",
	             run->trace);
	run_free(run);
	return -1;
}

static int add_run(struct run_set *set, json_t *document, struct error *error)
{
	struct run run;

	if (parse_run(set, &run, document, error) < 0)
		return -1;
	if (set->storage != RUN_STORAGE_NONE)
		run_store_add_document(get_store(set), &run);
	run_index_insert(set, run, rawdata_from_json(document));
	return 0;
}

void run_set_add_stored(struct run_set *set, struct run run)
{
	run_index_insert(set, run, nullptr);
}

void run_set_begin_study(struct run_set *set, json_t *keys)
{
	if (!set->other_keys)
		set->other_keys = json_object();
	json_object_update(set->other_keys, keys);
	json_object_del(set->other_keys, "runs");
	set->sibling_index = set->runs.count;
	set->is_in_document = true;
}

void run_set_end_study(struct run_set *set)
{
	set->is_in_document = false;
}

/* The state of run_set_read(). */
struct source {
	struct json_reader reader;
	struct json_text item;
	size_t item_index;   /* of the next of the reader's items */
	bool has_line_error; /* the error has its file name and line */
};

static json_t *parse_text(struct source *source, const struct json_text *text, size_t line, struct error *error)
{
	json_t *value = json_reader_parse(&source->reader, text, line, error);

	source->has_line_error = !value;
	return value;
}

/* Sets `source->item` to the next item, and returns that; or nullptr on failure. */
static const struct json_item *load_item(struct run_set *set, struct source *source, struct error *error)
{
	const struct json_item *item = &source->reader.items.items[source->item_index++];

	return json_text_load(&source->item, run_store_get_spool(set->store), item->text, error) < 0 ? nullptr : item;
}

static json_t *parse_item(struct run_set *set, struct source *source, struct error *error)
{
	const struct json_item *item = load_item(set, source, error);

	return item ? parse_text(source, &source->item, item->line, error) : nullptr;
}

/* Adds the run in `text` without parsing most of its numbers, if it is a run that needs no conversion. `span`
 * is its copy in the spool, or nullptr. Returns 1, 0 if it is no such run, or -1. */
static int store_text(struct run_set *set, const struct json_text *text, const struct spool_span *span,
                      struct error *error)
{
	const bool is_kept = set->storage == RUN_STORAGE_FOR_ANALYSIS && set->runs.count < MAX_KEPT_RUNS &&
	                     text->count >= MIN_KEPT_SIZE;
	struct run run;

	if (set->storage == RUN_STORAGE_NONE)
		return 0;
	json_auto_t *outline = json_parse_outline(text, is_kept ? nullptr : complete_keys);

	/* The recording of any other run may depend on its whole document. */
	if (outline && !is_kept &&
	    (isnan(rawdata_get_quantity(rawdata_from_json(outline), RAW_RUNTIME)) ||
	     rawdata_has(rawdata_from_json(outline), RAWDATA_ERROR))) {
		json_decref(outline);
		outline = json_parse_outline(text, nullptr);
	}
	if (!json_object_get(outline, "format") || !json_object_get(outline, "trace"))
		return 0;
	if (parse_run(set, &run, outline, error) < 0)
		return -1;
	run_store_add(set->store, &run,
	              span ? *span : spool_append(run_store_get_spool(set->store), text->items, text->count));
	if (is_kept)
		run_store_keep_document(&run, rawdata_from_json(outline));
	run_index_insert(set, run, rawdata_from_json(outline));
	return 1;
}

/* Adds `value`, an item of an array. `study` is the document that has the array, or nullptr. */
static int add_list_value(struct run_set *set, json_t *value, const json_t *study, struct error *error)
{
	if (study && !json_object_get(value, "format"))
		json_object_set(value, "format", json_object_get(study, "format"));
	return run_set_add(set, value, error);
}

static int add_next_item(struct run_set *set, struct source *source, const json_t *study, struct error *error)
{
	const struct json_item *item = load_item(set, source, error);
	const int result = item ? store_text(set, &source->item, &item->text, error) : -1;

	if (result != 0)
		return result < 0 ? -1 : 0;
	json_auto_t *value = parse_text(source, &source->item, item->line, error);

	return value ? add_list_value(set, value, study, error) : -1;
}

/* Unless `source` is nullptr, the objects in `list` are placeholders for its items. */
static int add_list(struct run_set *set, json_t *list, struct source *source, const json_t *study, struct error *error)
{
	for (size_t i = 0; i < json_array_size(list); i++) {
		json_t *value = json_array_get(list, i);

		if ((source && json_is_object(value) ? add_next_item(set, source, study, error)
		                                     : add_list_value(set, value, study, error)) == 0)
			continue;
		if (!source || !source->has_line_error)
			error_add_prefix(error, "run %zu: ", i + 1);
		return -1;
	}
	return 0;
}

static int add_study(struct run_set *set, json_t *study, struct source *source, struct error *error)
{
	json_t *runs = json_object_get(study, "runs");

	if (run_check_format(study, error) < 0)
		return -1;
	if (!json_is_array(runs))
		return FAIL(error, "\"runs\" must be an array");
	if (json_object_get(study, "scaling_evidence"))
		return FAIL(error, "holds the metrics that pop-metrics wrote; give the rawdata that they came from");
	run_set_begin_study(set, study);
	const int result = add_list(set, runs, source, study, error);

	run_set_end_study(set);
	return result;
}

static bool is_study(const json_t *value)
{
	return json_object_get(value, "format") && json_object_get(value, "runs") && !json_object_get(value, "trace");
}

int run_set_add(struct run_set *set, json_t *value, struct error *error)
{
	if (json_is_array(value))
		return add_list(set, value, nullptr, nullptr, error);
	json_auto_t *document =
		json_object_get(value, "format") ? json_incref(value) : import_basicanalysis(value, error);

	if (!document)
		return -1;
	return is_study(document) ? add_study(set, document, nullptr, error) : add_run(set, document, error);
}

/* Replaces the placeholders in `list` by the items. With nullptr it only validates them. */
static int restore_items(struct run_set *set, struct source *source, json_t *list, struct error *error)
{
	for (size_t i = 0; source->item_index < source->reader.items.count; i++) {
		if (list && !json_is_object(json_array_get(list, i)))
			continue;
		json_auto_t *item = parse_item(set, source, error);

		if (!item)
			return -1;
		json_array_set(list, i, item);
	}
	return 0;
}

/* Adds the latest value of the reader. */
static int add_source_value(struct run_set *set, struct source *source, struct error *error)
{
	const struct json_reader *reader = &source->reader;
	const int result = reader->items.count ? 0 : store_text(set, &reader->text, nullptr, error);

	if (result != 0)
		return result < 0 ? -1 : 0;
	json_auto_t *value = parse_text(source, &reader->text, reader->line, error);
	struct source *item_source = reader->items.count ? source : nullptr;

	source->item_index = 0;
	if (!value) {
		/* An invalid item may be the cause, and then its error replaces this one. */
		source->has_line_error |= restore_items(set, source, nullptr, error) == 0;
		return -1;
	}
	if (json_is_array(value))
		return add_list(set, value, item_source, nullptr, error);
	if (is_study(value))
		return add_study(set, value, item_source, error);
	return restore_items(set, source, json_object_get(value, "runs"), error) < 0 ? -1
	                                                                             : run_set_add(set, value, error);
}

int run_set_read(struct run_set *set, const char *path, struct error *error)
{
	struct spool *spool = run_store_get_spool(get_store(set));
	struct source source = {};
	int result = json_reader_open(&source.reader, path, error);

	while (result == 0 && (result = json_reader_next_text(&source.reader, "runs", spool, error)) > 0) {
		result = add_source_value(set, &source, error);
		if (result < 0 && !source.has_line_error)
			error_add_prefix(error, "%s:%zu: ", source.reader.name, source.reader.line);
	}
	json_reader_close(&source.reader);
	json_text_free(&source.item);
	return result;
}

static int compare_runs(const void *first, const void *second)
{
	const struct run *a = first, *b = second;
	const int by_size = run_size_compare(a->used, b->used);

	return by_size ? by_size : (a->position > b->position) - (a->position < b->position);
}

void run_set_sort(struct run_set *set)
{
	run_index_free(set->index);
	set->index = nullptr;
	if (set->runs.count)
		qsort(set->runs.items, set->runs.count, sizeof *set->runs.items, compare_runs);
}

size_t run_set_count_failures(const struct run_set *set)
{
	size_t count = 0;

	for (size_t i = 0; i < set->runs.count; i++)
		count += set->runs.items[i].has_failed;
	return count;
}

size_t run_set_count_excluded(const struct run_set *set)
{
	size_t count = 0;

	for (size_t i = 0; i < set->runs.count; i++)
		count += set->runs.items[i].error && !set->runs.items[i].has_failed;
	return count;
}

bool run_set_is_measured(const struct run_set *set)
{
	for (size_t i = 0; i < set->runs.count; i++)
		if (set->runs.items[i].measured)
			return true;
	return false;
}

int run_set_check_failures(const struct run_set *set, struct error *error)
{
	VECTOR(const char *) names = {};

	if (run_store_check(set->store, error) < 0)
		return -1;
	for (size_t i = 0; i < set->runs.count; i++)
		if (set->runs.items[i].has_failed)
			VECTOR_PUSH(&names, set->runs.items[i].trace);
	if (!names.count)
		return 0;
	AUTO_FREE char *list = text_format_list(names.items, names.count);

	error_format(error, "%zu of %zu runs failed: %s", names.count, set->runs.count, list);
	free(names.items);
	return -1;
}

static int write_study(const struct run_set *set, FILE *out, struct error *error)
{
	[[gnu::cleanup(json_text_free)]] struct json_text text = {}, line = {};
	const char *key;
	json_t *value;

	fprintf(out, "{\"format\": %d, \"runs\": [", RAWDATA_FORMAT);
	for (size_t i = 0; i < set->runs.count; i++) {
		run_load_text(&set->runs.items[i], &text);
		if (run_store_check(set->store, error) < 0)
			return -1;
		json_text_normalize(&line, &text);
		fputs(i ? ", " : "", out);
		fwrite(line.items, 1, line.count, out);
	}
	fputc(']', out);
	json_object_foreach(set->other_keys, key, value) {
		if (strcmp(key, "format") == 0)
			continue;
		json_write_key(key, false, out);
		json_write_value(value, out);
	}
	fputs("}\n", out);
	return 0;
}

int run_set_save(const struct run_set *set, const char *path, struct error *error)
{
	struct output output;

	if (output_open(&output, path, error) < 0)
		return -1;
	if (write_study(set, output.stream, error) == 0)
		return output_close(&output, error);
	output_discard(&output);
	return -1;
}

void run_set_free(struct run_set *set)
{
	for (size_t i = 0; i < set->runs.count; i++)
		run_free(&set->runs.items[i]);
	free(set->runs.items);
	json_decref(set->other_keys);
	run_index_free(set->index);
	run_store_release(set->store);
	*set = (struct run_set){};
}
