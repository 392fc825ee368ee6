#include "rawdata/run_store.h"

#include "base/string_pool.h"
#include "rawdata/phase.h"
#include "syntax/json.h"
#include "syntax/json_outline.h"

struct stored_run {
	struct run_store *store;
	struct spool_span text;
	struct spool_span phase;  /* the `struct run` of its MPI phase, which saves parsing `text` again; or empty */
	bool is_phase;            /* `text` is that of the whole run */
	struct rawdata *document; /* nullptr until run_get_document() */
};

struct run_store {
	size_t reference_count;
	struct spool spool;
	struct string_table strings;
	struct string_table value_texts; /* by the index in `values` */
	json_t *values;                  /* the distinct summaries and lists of warnings */
	VECTOR(struct stored_run *) runs;
	bool is_for_analysis, has_failed;
	struct error error;
};

struct run_store *run_store_new(enum run_storage storage)
{
	struct run_store *store = memory_alloc(1, sizeof *store);

	store->is_for_analysis = storage == RUN_STORAGE_FOR_ANALYSIS;
	store->values = json_array();
	return run_store_retain(store);
}

struct run_store *run_store_retain(struct run_store *store)
{
	store->reference_count++;
	return store;
}

void run_store_release(struct run_store *store)
{
	if (!store || --store->reference_count)
		return;
	for (size_t i = 0; i < store->runs.count; i++) {
		rawdata_release(store->runs.items[i]->document);
		free(store->runs.items[i]);
	}
	free(store->runs.items);
	json_decref(store->values);
	string_table_free(&store->value_texts);
	string_table_free(&store->strings);
	spool_free(&store->spool);
	free(store);
}

struct spool *run_store_get_spool(struct run_store *store)
{
	return &store->spool;
}

int run_store_check(const struct run_store *store, struct error *error)
{
	return store && store->has_failed ? FAIL(error, "%s", store->error.text) : 0;
}

/* The value in `store` that equals `value`. */
static json_t *intern_value(struct run_store *store, json_t *value)
{
	if (!value)
		return nullptr;
	[[gnu::cleanup(json_text_free)]] struct json_text text = {};

	json_text_append_value(&text, value, true);
	const uint32_t index = string_table_add(&store->value_texts, (struct string_view){ text.items, text.count });

	if (index == json_array_size(store->values))
		json_array_append(store->values, value);
	return json_array_get(store->values, index);
}

/* Makes `run` independent of its document, and releases that. */
static void unload_run(struct run_store *store, struct run *run, struct stored_run stored)
{
	const char **strings[] = { &run->trace, &run->scope, &run->time_unit, &run->path,
		                   &run->label, &run->error, &run->replay,    &run->counter_fault.thread_id };
	json_auto_t *summary = store->is_for_analysis ? rawdata_to_json(run_make_summary(run->document)) : nullptr;

	for (size_t i = 0; i < COUNT_OF(strings); i++)
		*strings[i] = string_pool_intern(&store->strings, *strings[i]);
	run->summary = rawdata_from_json(intern_value(store, summary));
	run->warnings.array = intern_value(store, run->warnings.array);
	run->stored = memory_alloc(1, sizeof *run->stored);
	*run->stored = stored;
	VECTOR_PUSH(&store->runs, run->stored);
	run_free(run);
}

/* `run` has its document. */
static int parse_phase(struct run *phase, const struct run *run)
{
	struct rawdata *document = phase_make_document(run);
	const int result = run_parse_document(phase, document, &(struct error){});

	rawdata_release(document);
	return result;
}

void run_store_add(struct run_store *store, struct run *run, struct spool_span text)
{
	struct stored_run stored = { store, text };
	struct run phase;

	if (store->is_for_analysis && run->measured && run->phase != PHASE_ABSENT && parse_phase(&phase, run) == 0) {
		unload_run(store, &phase, (struct stored_run){ store, text, .is_phase = true });
		stored.phase = spool_append(&store->spool, &phase, sizeof phase);
	}
	unload_run(store, run, stored);
}

void run_store_add_document(struct run_store *store, struct run *run)
{
	[[gnu::cleanup(json_text_free)]] struct json_text text = {};

	json_text_append_value(&text, rawdata_to_json(run->document), store->is_for_analysis);
	run_store_add(store, run, spool_append(&store->spool, text.items, text.count));
}

void run_store_keep_document(const struct run *run, struct rawdata *document)
{
	run->stored->document = rawdata_retain(document);
}

void run_load_text(const struct run *run, struct json_text *text)
{
	const struct stored_run *stored = run->stored;

	text->count = 0;
	if (!stored) {
		json_text_append_value(text, rawdata_to_json(run->document), false);
	} else if (json_text_load(text, &stored->store->spool, stored->text, &stored->store->error) < 0) {
		stored->store->has_failed = true;
		text->count = 0; /* json_text_set_member() needs a member */
		json_text_append(text, "{\"format\": null}", strlen("{\"format\": null}"));
	}
}

/* The document in the spool, which for a phase is that of the whole run. */
static struct rawdata *parse_stored_text(const struct run *run)
{
	[[gnu::cleanup(json_text_free)]] struct json_text text = {};

	run_load_text(run, &text);
	json_t *document = json_parse_outline(&text, nullptr);

	return rawdata_from_json(document ? document : json_parse_text(&text, &(json_error_t){}));
}

struct rawdata *run_load_document(const struct run *run)
{
	if (!run->stored || run->stored->document)
		return rawdata_retain(run->stored ? run->stored->document : run->document);
	struct rawdata *document = parse_stored_text(run);
	struct run full_run;

	if (!run->stored->is_phase || run_parse_document(&full_run, document, &(struct error){}) < 0)
		return document;
	rawdata_release(document);
	document = phase_make_document(&full_run);
	run_free(&full_run);
	return document;
}

struct rawdata *run_get_document(const struct run *run)
{
	if (run->stored && !run->stored->document)
		run->stored->document = run_load_document(run);
	return run->stored ? run->stored->document : run->document;
}

int run_replace_document(struct run *run, struct rawdata *document, struct error *error)
{
	struct run replacement;

	if (run_parse_document(&replacement, document, error) < 0)
		return -1;
	if (run->stored)
		run_store_add_document(run->stored->store, &replacement);
	replacement.position = run->position;
	run_free(run);
	*run = replacement;
	return 0;
}

static void rename_text_field(struct run *run, const char **text, const struct rawdata *changes,
                              enum rawdata_field field)
{
	if (rawdata_has(changes, field))
		*text = string_pool_intern(&run->stored->store->strings, rawdata_get_text(changes, field));
}

void run_rename(struct run *run, const struct rawdata *changes)
{
	struct stored_run *stored = run->stored;
	struct run_store *store = stored->store;
	[[gnu::cleanup(json_text_free)]] struct json_text text = {};
	json_t *warnings = json_object_get(rawdata_to_json(changes), "warnings"), *value;
	const char *key;

	run_load_text(run, &text);
	json_object_foreach(rawdata_to_json(changes), key, value)
		json_text_set_member(&text, key, value);
	rawdata_release(stored->document);
	*stored = (struct stored_run){ store, spool_append(&store->spool, text.items, text.count) };
	rename_text_field(run, &run->trace, changes, RAWDATA_TRACE);
	rename_text_field(run, &run->path, changes, RAWDATA_PATH);
	rename_text_field(run, &run->label, changes, RAWDATA_LABEL);
	if (warnings)
		run->warnings = (struct rawdata_cells){ intern_value(store, warnings), json_array_size(warnings) };
}

int run_make_mpi_phase(struct run *phase, const struct run *run)
{
	const struct stored_run *stored = run->stored;
	struct run loaded = *run;
	int result;

	if (stored && stored->phase.length) {
		result = spool_read(&stored->store->spool, stored->phase, phase, &stored->store->error);
		stored->store->has_failed |= result < 0;
	} else {
		loaded.document = run_load_document(run);
		result = parse_phase(phase, &loaded);
		run_free(&loaded);
		if (result == 0 && stored)
			unload_run(stored->store, phase,
			           (struct stored_run){ stored->store, stored->text, .is_phase = true });
	}
	phase->position = run->position;
	return result;
}
