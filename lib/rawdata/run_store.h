/* The documents of runs as text in a spool, so that a study of any size needs only its `struct run`s in memory. */
#pragma once

#include "rawdata/run.h"
#include "syntax/json_text.h"

/* It owns all that its runs point to, so it must outlive them. */
struct run_store;

enum run_storage : uint8_t {
	RUN_STORAGE_NONE,         /* each run has its document */
	RUN_STORAGE_FOR_MERGE,    /* stored runs have no summary */
	RUN_STORAGE_FOR_ANALYSIS, /* they have one, and their MPI phases are prepared */
};

[[nodiscard]] struct run_store *run_store_new(enum run_storage storage);

/* Adds a reference, and returns `store`. run_store_release() removes one, and accepts nullptr. */
struct run_store *run_store_retain(struct run_store *store);
void run_store_release(struct run_store *store);

struct spool *run_store_get_spool(struct run_store *store);

/* Releases the document of `run`, which may be incomplete, and makes `text` in the spool of `store` its source. */
void run_store_add(struct run_store *store, struct run *run, struct spool_span text);

/* The same for a run that has its complete document but no text. */
void run_store_add_document(struct run_store *store, struct run *run);

/* Keeps the complete `document` of the stored `run` in memory, to save parsing it again. */
void run_store_keep_document(const struct run *run, struct rawdata *document);

/* Fails if the spool could not be read at some time. A function below has then treated that document as empty. */
[[nodiscard]] int run_store_check(const struct run_store *store, struct error *error);

/* The following accept any run, stored or not. */

/* The complete document of `run`. It then stays in memory, so this is for the few runs that are shown in detail. */
struct rawdata *run_get_document(const struct run *run);

/* The same as a new reference, for a loop over all runs. */
[[nodiscard]] struct rawdata *run_load_document(const struct run *run);

/* Sets `text` to the document of `run`, with any spacing. */
void run_load_text(const struct run *run, struct json_text *text);

/* Makes `run` that of `document`, at the same position and in the same store. On failure it is unchanged. */
[[nodiscard]] int run_replace_document(struct run *run, struct rawdata *document, struct error *error);

/* Sets each key of `changes` in the document of the stored `run`. Only the name, the path, the label and the warnings
 * may change. */
void run_rename(struct run *run, const struct rawdata *changes);

/* Sets `phase` to the run that --focus mpi would give, but with the slices and regions of `run`. Fails if the
 * "mpi_phase" of `run` is malformed. */
[[nodiscard]] int run_make_mpi_phase(struct run *phase, const struct run *run);
