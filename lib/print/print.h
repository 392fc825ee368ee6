/* An analysis in each output format. A failure to write stays in the stream, for output_close(). */
#pragma once

#include "diagnosis/diagnosis.h"

#include <jansson.h>
#include <stdio.h>

struct terminal {
	size_t width; /* columns that do not fit go into further panels below */
	bool has_colour;
	bool wraps_text; /* to `width`; in a file or a pipe each sentence stays on one line, for grep */
};

/* Human-readable: the shown rows, the notes and the findings; or the list of regions. */
void print_table(const struct analysis *analysis, const struct diagnosis *diagnosis, struct terminal terminal,
                 FILE *out);
void print_markdown(const struct analysis *analysis, const struct diagnosis *diagnosis, FILE *out);

/* Machine-readable: every metric, unrounded. CSV has a line for each run or region, without notes or findings. */
void print_json(const struct analysis *analysis, const struct diagnosis *diagnosis, FILE *out);
void print_csv(const struct analysis *analysis, FILE *out);

/* What print_json() writes, as a new value. */
[[nodiscard]] json_t *print_make_json_document(const struct analysis *analysis, const struct diagnosis *diagnosis);

/* What a metric means, and what to do when it is low. */
void print_explanation(enum metric_id id, struct terminal terminal, FILE *out);
void print_explanation_json(enum metric_id id, FILE *out);

/* Writes BasicAnalysis's files into `directory`, creating it if necessary. They are renamed only after all are written.
 */
[[nodiscard]] int print_basicanalysis_files(const struct analysis *analysis, const char *directory,
                                            struct error *error);
