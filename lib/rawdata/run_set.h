/* The runs that are analysed together. */
#pragma once

#include "base/string_table.h"
#include "rawdata/run_store.h"

/* All zero is empty. */
struct run_set {
	VECTOR(struct run) runs;
	struct json_t *other_keys; /* of the studies that were read */
	struct run_index *index;
	struct run_store *store;  /* created when it is first needed */
	enum run_storage storage; /* set it to keep the documents out of memory */
	bool accepts_scans;       /* set it to read prv-scan's documents, which are otherwise refused */
	bool replaces_by_path;    /* set it to keep only the last run of each path and scope */
	bool is_in_document;      /* the runs of a study document are being added */
	size_t sibling_index;     /* where those start in `runs` */
};

/* Adds the content of the file `path`: runs, studies and BasicAnalysis's files. "-" is standard input. A run replaces
 * an earlier one of the same path and scope, at its index, only if that is the same recording or has failed. On failure
 * the set may contain a part of the file. */
[[nodiscard]] int run_set_read(struct run_set *set, const char *path, struct error *error);

/* As run_set_read(), for one JSON value, which the caller keeps. The error has no file name. */
[[nodiscard]] int run_set_add(struct run_set *set, struct json_t *value, struct error *error);

/* Between these calls, the runs that are added are those of one study document, whose other keys are `keys`. */
void run_set_begin_study(struct run_set *set, struct json_t *keys);
void run_set_end_study(struct run_set *set);

/* Adds a run that is in the store of `set`. */
void run_set_add_stored(struct run_set *set, struct run run);

/* Puts the smallest run first; runs of one size keep their order. Nothing may be added afterwards. */
void run_set_sort(struct run_set *set);

size_t run_set_count_failures(const struct run_set *set);
size_t run_set_count_excluded(const struct run_set *set);

/* Whether some run has "raw_data". Each of the others has an error, or figures alone. */
bool run_set_is_measured(const struct run_set *set);

/* If any run failed, sets `error` to one line that names such runs, and fails. Also fails as run_store_check(). */
[[nodiscard]] int run_set_check_failures(const struct run_set *set, struct error *error);

/* Writes a study document with all the runs, on one line, to `path` as output_open() takes it. */
[[nodiscard]] int run_set_save(const struct run_set *set, const char *path, struct error *error);

void run_set_free(struct run_set *set);
