/* What the commands that have traces as operands share. */
#pragma once

#include "command.h"
#include "paraver/paths.h"
#include "paraver/trace.h"

enum { TRACES_PCF, TRACES_ROW, TRACES_OPTION_COUNT };

extern const struct option_spec traces_options[TRACES_OPTION_COUNT + 1];

/* The trace at `path`, with the companions and the reader's settings that `options` specify. */
struct paraver_input traces_get_input(const struct options *options, const char *path);

/* Stores the options that specify how to read the trace in a document of prv-scan. */
void traces_store_options(const struct options *options, struct rawdata *document);

/* Sets `combined` to the options of such a document, followed by `options`. It points into both. Free it even if this
 * fails. */
[[nodiscard]] int traces_load_options(struct options *combined, const struct rawdata *document,
                                      const struct options *options, struct error *error);

/* Protects the trace and its companions from being overwritten. */
void traces_protect_files(const struct options *options, const char *path);

/* Exits if every operand is an auxiliary file. */
void traces_require_operand(const struct options *options);

/* A new document for the trace at `path`, which the user called `name`. */
[[nodiscard]] struct rawdata *traces_new_document(const char *name, const char *path);

/* The name of a trace without its directory and extension. The caller frees it. */
[[nodiscard]] char *traces_get_stem(const char *path);
