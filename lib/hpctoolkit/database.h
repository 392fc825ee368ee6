/* Detects an HPCToolkit database of any supported format, and reads it as a call tree. See hpctoolkit(5).
 * Each `path` is the directory of a database, or its meta.db or experiment.xml. */
#pragma once

#include "calltree/rawdata.h"

bool hpct_is_database(const char *path);

/* Returns the directory of the database, without a trailing slash. The caller frees it. */
[[nodiscard]] char *hpct_get_directory(const char *path);

/* Appends the sorted paths of the database's files to `paths`. */
void hpct_list_files(const char *path, struct string_list *paths);

/* Prevents outputs from overwriting the database's files. */
void hpct_protect_database(const char *path);

/* Reads everything but the values into a new `*tree`. Fails unless there is a metric and a profile. Call
 * calltree_close() even after a failure. */
[[nodiscard]] int hpct_open_database(struct calltree **tree, const char *path, struct error *error);

/* If only one of two open databases has an experiment.xml, renames its frames as in version 4, for a comparison. */
void hpct_align_frames(struct calltree *tree, struct calltree *base);

/* Adds the size and the quantities of the database at `path` to `document`. */
[[nodiscard]] int hpct_write_rawdata(struct rawdata *document, const char *path, const struct options *options,
                                     struct error *error);
