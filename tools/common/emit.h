/* Writes the documents of a reader: to standard output, one file, or a file for each. */
#pragma once

#include "base/string_table.h"
#include "command.h"
#include "rawdata/document.h"

enum { EMIT_OUTPUT, EMIT_OUTPUT_DIR, EMIT_OPTION_COUNT };

extern const struct option_spec emit_options[EMIT_OPTION_COUNT + 1];

typedef void emit_writer(struct rawdata *const *documents, size_t count, FILE *out);

struct emitter {
	const char *path, *directory;
	emit_writer *write_all;           /* nullptr for a line of JSON each */
	VECTOR(struct rawdata *) pending; /* until emit_finish(), unless they are written one by one */
	struct string_table stems;
	/* For each stem, the "path" in each numbered file; nullptr for a user's file. */
	VECTOR(struct string_list) paths;
	size_t count, failed_count;
	enum exit_status status;
};

/* Call it once the inputs are protected. Exits if the output cannot be written, before any long work. */
struct emitter emit_start(const struct options *options, emit_writer *write_all);

/* Prints the document's error or warnings, writes it and releases it.
 * Under --output-dir its file is `stem`.rawdata.json. */
void emit_document(struct emitter *emitter, struct rawdata *document, const char *stem);

/* The same without messages, for a failed run that an earlier command has reported. */
void emit_document_silently(struct emitter *emitter, struct rawdata *document, const char *stem);

enum exit_status emit_finish(struct emitter *emitter);
