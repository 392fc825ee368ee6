/* A rawdata document under construction or as read. See rawdata(5).
 *
 * Keys are written in the order in which they were first set, and keys that this version does not know are kept.
 * The functions that set a time take nanoseconds; those that get one return the unit of the document, microseconds.
 * NAN and nullptr are "not available", and are written as null. Text may be any bytes, and is returned as
 * text_escape() made it. The functions that get a value accept nullptr for the document. */
#pragma once

#include "rawdata/schema.h"

#include <stdio.h>

constexpr int32_t RAWDATA_FORMAT = 1;

/* A document, or an object nested in one, which the document owns. */
struct rawdata;

/* A new document for the input called `trace` ("-" is standard input), whose absolute name is `path` (or nullptr). */
[[nodiscard]] struct rawdata *rawdata_new(const char *source, const char *trace, const char *path);

/* A new document for a run that failed. */
[[nodiscard]] struct rawdata *rawdata_new_failure(const char *source, const char *trace, const char *path,
                                                  const char *cause);

/* A new object without keys, for rawdata_update() or rawdata_set_object(). */
[[nodiscard]] struct rawdata *rawdata_new_object(void);

/* Adds a reference, and returns `document`. rawdata_release() removes one. Both accept nullptr. */
struct rawdata *rawdata_retain(struct rawdata *document);
void rawdata_release(struct rawdata *document);

/* Sets each key of `source` in `document`. They then share the values. */
void rawdata_update(struct rawdata *document, struct rawdata *source);

/* Writes the document on one line. A failure stays in the stream, for output_close(). */
void rawdata_write(const struct rawdata *document, FILE *out);

/* For a JSON format that embeds or extends a document. Both denote the same object, with the same references. */
struct json_t *rawdata_to_json(const struct rawdata *document);
struct rawdata *rawdata_from_json(const struct json_t *object);

/* Quantities under "raw_data". The second is for a count that a double would round. */
void rawdata_set_quantity(struct rawdata *document, enum raw_key key, double value);
void rawdata_set_quantity_count(struct rawdata *document, enum raw_key key, wide_sum count);
void rawdata_remove_quantity(struct rawdata *document, enum raw_key key);
double rawdata_get_quantity(const struct rawdata *document, enum raw_key key);

/* Fields. */
void rawdata_set_text(struct rawdata *document, enum rawdata_field field, const char *text);
void rawdata_set_number(struct rawdata *document, enum rawdata_field field, double value);
void rawdata_set_flag(struct rawdata *document, enum rawdata_field field, bool value);
void rawdata_set_object(struct rawdata *document, enum rawdata_field field, struct rawdata *object); /* takes it over */
void rawdata_remove(struct rawdata *document, enum rawdata_field field);

/* Copies a field, if `source` has it. */
void rawdata_copy_field(struct rawdata *document, const struct rawdata *source, enum rawdata_field field);

bool rawdata_has(const struct rawdata *document, enum rawdata_field field); /* also if it is null */
const char *rawdata_get_text(const struct rawdata *document, enum rawdata_field field);
double rawdata_get_number(const struct rawdata *document, enum rawdata_field field);
bool rawdata_get_flag(const struct rawdata *document, enum rawdata_field field);
struct rawdata *rawdata_get_object(const struct rawdata *document, enum rawdata_field field);

/* Fields that are arrays. rawdata_create_array() makes an empty one, which the other two do when it is absent. */
void rawdata_create_array(struct rawdata *document, enum rawdata_field field);
void rawdata_add_text_item(struct rawdata *document, enum rawdata_field field, const char *text);
struct rawdata *rawdata_add_object_item(struct rawdata *document, enum rawdata_field field); /* returns it, empty */

size_t rawdata_count_items(const struct rawdata *document, enum rawdata_field field);
const char *rawdata_get_text_item(const struct rawdata *document, enum rawdata_field field, size_t index);
struct rawdata *rawdata_get_object_item(const struct rawdata *document, enum rawdata_field field, size_t index);

/* Adds a sentence to RAWDATA_WARNINGS. */
void rawdata_warn(struct rawdata *document, const char *format, ...) PRINTF_LIKE(2, 3);

/* One column of a table of detail. It is valid as long as the document has the column. */
struct rawdata_cells {
	struct json_t *array; /* nullptr if the document lacks the column */
	size_t count;         /* when it was opened */
	bool is_time;
};

/* For appending. The column is created, empty, if the document lacks it. */
struct rawdata_cells rawdata_open_column(struct rawdata *document, enum rawdata_column column);
void rawdata_append_text(struct rawdata_cells cells, const char *text);
void rawdata_append_number(struct rawdata_cells cells, double value);
void rawdata_append_count(struct rawdata_cells cells, wide_sum count);

/* Copies a column, if `source` has it. They then share the cells. */
void rawdata_copy_column(struct rawdata *document, const struct rawdata *source, enum rawdata_column column);

void rawdata_remove_column(struct rawdata *document, enum rawdata_column column);

/* For reading. A cell that is absent, of another type or negative is not available. */
struct rawdata_cells rawdata_get_column(const struct rawdata *document, enum rawdata_column column);
const char *rawdata_get_text_cell(struct rawdata_cells cells, size_t row);
double rawdata_get_number_cell(struct rawdata_cells cells, size_t row);
