/* One entry of a history: the values of a run, and their form in JSON. See prvtools-references(5). */
#pragma once

#include "check/verdicts.h"
#include "rawdata/run.h"
#include "syntax/json.h"

/* Hashes in hexadecimal. The id identifies a run, and the group its system, source, scope and size. */
struct history_key {
	char id[17], group[17];
};

/* Each string may be nullptr. */
struct history_header {
	const char *date, *system, *trace, *label;
	uint32_t process_count; /* 0 if unknown */
};

struct history_value {
	const char *name, *unit; /* `unit` may be nullptr */
	double value;
};

struct history_entry {
	struct history_key key; /* only in a new entry */
	struct history_header header;
	VECTOR(struct history_value) values;
	struct map value_indices; /* only in a new entry: by the hash of the name */
	bool has_miss;            /* only in a parsed entry: some verdict is not "pass" */
	json_t *object;           /* only in a parsed entry: the owner of its strings */
};

/* The hash function of ids, groups and names. */
uint64_t history_hash_text(struct string_view text);

/* `system` is as text_escape() makes it, or nullptr. */
struct history_key history_make_key(const struct run *run, const char *system);

/* Adds `value` to a new entry, unless it has one of that name. */
void history_entry_add_value(struct history_entry *entry, struct history_value value);

/* Returns false, with nothing to free, unless `text` is an entry with a name and values. */
[[nodiscard]] bool history_entry_parse(struct history_entry *entry, struct string_view text);

/* Writes `entry`, the new entry of `run`, as one line. */
void history_entry_write(const struct history_entry *entry, const struct run *run, const struct run_verdicts *verdicts,
                         FILE *out);

void history_entry_free(struct history_entry *entry);
