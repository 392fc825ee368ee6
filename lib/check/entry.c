#include "check/entry.h"

#include "rawdata/figures.h"

#include <inttypes.h>
#include <isa-l/crc64.h>
#include <string.h>

uint64_t history_hash_text(struct string_view text)
{
	return crc64_ecma_refl(0, (const uint8_t *)text.start, text.length);
}

/* Takes ownership of `parts`. Existing histories depend on these exact bytes. */
static uint64_t hash_json(json_t *parts)
{
	AUTO_FREE char *text =
		memory_require(json_dumps(parts, JSON_COMPACT | JSON_SORT_KEYS | JSON_REAL_PRECISION(15)));
	const uint64_t hash = history_hash_text(string_view_from(text));

	json_decref(parts);
	return hash;
}

struct history_key history_make_key(const struct run *run, const char *system)
{
	const json_t *document = rawdata_to_json(run->document), *figures = json_object_get(document, "figures");
	json_t *stable_figures = json_object();
	struct history_key key;

	/* Editing the references must not change the id. */
	for (struct rawdata_figure figure = {}; rawdata_next_figure(run->document, &figure);)
		if (!figure.is_missing && !figure.is_referenced)
			json_object_set(stable_figures, figure.name, json_object_get(figures, figure.name));
	snprintf(key.id, sizeof key.id, "%016" PRIx64,
	         hash_json(json_pack("[s? s s s? O? o s?]", system, run->path ? run->path : run->trace, run->scope,
	                             run->label, json_object_get(document, "raw_data"), stable_figures, run->error)));
	snprintf(key.group, sizeof key.group, "%016" PRIx64,
	         hash_json(json_pack("[s? O? s s I]", system, json_object_get(document, "source"), run->scope,
	                             run->time_unit, (json_int_t)run->used.processes)));
	return key;
}

void history_entry_add_value(struct history_entry *entry, struct history_value value)
{
	const uint64_t hash = history_hash_text(string_view_from(value.name));

	if (map_get(&entry->value_indices, hash) != MAP_ABSENT)
		return;
	map_put(&entry->value_indices, hash, (uint32_t)entry->values.count);
	VECTOR_PUSH(&entry->values, value);
}

static const char *get_text(const json_t *object, const char *key)
{
	return json_string_value(json_object_get(object, key));
}

bool history_entry_parse(struct history_entry *entry, struct string_view text)
{
	json_t *object = json_loadb(text.start, text.length, 0, nullptr), *values = json_object_get(object, "values");
	const json_t *units = json_object_get(object, "units");
	const char *name;
	json_t *value;

	if (!json_is_object(values) || (!get_text(object, "label") && !get_text(object, "trace"))) {
		json_decref(object);
		return false;
	}
	*entry = (struct history_entry){
		.header.date = get_text(object, "date"),
		.header.system = get_text(object, "system"),
		.header.trace = get_text(object, "trace"),
		.header.label = get_text(object, "label"),
		.header.process_count = (uint32_t)json_integer_value(json_object_get(object, "processes")),
		.object = object,
	};
	json_object_foreach(values, name, value)
		VECTOR_PUSH(&entry->values,
		            (struct history_value){ name, get_text(units, name), json_to_number(value) });
	json_object_foreach(json_object_get(object, "verdicts"), name, value)
		entry->has_miss |= strcmp(json_to_text(value), verdict_names[VERDICT_PASS]) != 0;
	return true;
}

static void encode_values(json_t *object, const struct history_entry *entry, const struct run_verdicts *run)
{
	json_t *values = json_object(), *units = json_object(), *verdicts = json_object();

	for (size_t i = 0; i < entry->values.count; i++) {
		const struct history_value *value = &entry->values.items[i];

		json_object_set_new(values, value->name, json_make_number(value->value));
		if (value->unit)
			json_object_set_new(units, value->name, json_string(value->unit));
	}
	for (size_t i = 0; i < run->results.count; i++)
		json_object_set_new(verdicts, run->results.items[i].name,
		                    json_string(verdict_names[run->results.items[i].verdict]));
	json_object_update_new(object, json_pack("{so so so}", "values", values, "units", units, "verdicts", verdicts));
}

void history_entry_write(const struct history_entry *entry, const struct run *run, const struct run_verdicts *verdicts,
                         FILE *out)
{
	const struct history_header *header = &entry->header;
	json_t *object =
		json_pack("{ss ss ss ss* ss ss* ss* so* ss*}", "date", header->date, "id", entry->key.id, "group",
	                  entry->key.group, "system", header->system, "trace", header->trace, "path", run->path,
	                  "label", header->label, "processes",
	                  header->process_count ? json_integer(header->process_count) : nullptr, "error", run->error);

	if (!run->error)
		encode_values(object, entry, verdicts);
	json_write_line(object, out);
	json_decref(object);
}

void history_entry_free(struct history_entry *entry)
{
	free(entry->values.items);
	map_free(&entry->value_indices);
	json_decref(entry->object);
}
