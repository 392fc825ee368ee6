/* Reading and writing JSON files, and access to values that may be absent or of another type. */
#pragma once

#include "syntax/json_text.h"

#include <jansson.h>
#include <math.h>
#include <stdio.h>

/* An object that json_reader_next_text() has moved to a spool. */
struct json_item {
	struct spool_span text;
	size_t line;
};

/* A file as a sequence of objects or arrays, one to a line or pretty-printed. Only the latest is in memory. */
struct json_reader {
	const char *name;               /* for messages */
	size_t line;                    /* where the latest value starts */
	struct json_text text;          /* of that value */
	VECTOR(struct json_item) items; /* of that value, in the order of the file */
	struct json_input *input;
};

/* Opens the file `path`, where "-" is standard input. Fails if it is empty or has the signature of another format, such
 * as a trace. Close the reader even if this fails. */
[[nodiscard]] int json_reader_open(struct json_reader *reader, const char *path, struct error *error);

/* Sets `value` to the next object or array, which the caller releases. Returns 1, 0 at the end, or -1. */
[[nodiscard]] int json_reader_next(struct json_reader *reader, json_t **value, struct error *error);

/* Sets `reader->text` to the next value, without validating it. Unless `spool` is nullptr, each object in its list is
 * moved there, added to `reader->items` and replaced by "{}". The list is the value itself if that is an array, and
 * otherwise the array under `list_key`. Returns 1, 0 at the end, or -1. */
[[nodiscard]] int json_reader_next_text(struct json_reader *reader, const char *list_key, struct spool *spool,
                                        struct error *error);

/* Parses `text`, which is the latest value or one of its items, and starts on `line`. Returns nullptr on failure. */
[[nodiscard]] json_t *json_reader_parse(const struct json_reader *reader, const struct json_text *text, size_t line,
                                        struct error *error);

/* The same without a message. */
[[nodiscard]] json_t *json_parse_text(const struct json_text *text, json_error_t *json_error);

void json_reader_close(struct json_reader *reader);

/* A JSON string from any bytes, as text_escape() encodes them. */
[[nodiscard]] json_t *json_make_text(const char *bytes);

/* An integral value is written without a decimal point, and one that is not finite as null. */
[[nodiscard]] json_t *json_make_number(double value);

/* An integer, or a real past 2^63. */
[[nodiscard]] json_t *json_make_count(wide_sum count);

/* Writes `value` on one line. A failure stays in the stream, for output_close(). */
void json_write_line(json_t *value, FILE *out);

/* For an object that is too large to build: write each key, with "{" or a comma before it, and then its value. */
void json_write_key(const char *key, bool is_first, FILE *out);
void json_write_value(json_t *value, FILE *out);

/* The flags with which those functions call jansson. */
size_t json_choose_dump_flags(json_t *value);

/* NAN unless it is a number. */
static inline double json_to_number(const json_t *value)
{
	return json_is_number(value) ? json_number_value(value) : NAN;
}

/* NAN unless it is a number and not negative, as a time or a count is. */
static inline double json_to_amount(const json_t *value)
{
	return json_to_number(value) >= 0 ? json_to_number(value) : NAN;
}

/* 0 unless it is a number that fits. It may be a real: beside a count past 2^63, the reader gives all as such. */
static inline int64_t json_to_integer(const json_t *value)
{
	return json_is_real(value) && fabs(json_real_value(value)) < 0x1p63 ? (int64_t)json_real_value(value)
	                                                                    : json_integer_value(value);
}

/* "" unless it is a string. */
static inline const char *json_to_text(const json_t *value)
{
	return json_is_string(value) ? json_string_value(value) : "";
}

static inline double json_get_number(const json_t *object, const char *key)
{
	return json_to_number(json_object_get(object, key));
}

static inline const char *json_get_text(const json_t *object, const char *key)
{
	return json_to_text(json_object_get(object, key));
}

/* The member `key` of `object`, which `make` adds if it is not there. */
static inline json_t *json_get_or_add(json_t *object, const char *key, json_t *(*make)(void))
{
	if (!json_object_get(object, key))
		json_object_set_new(object, key, make());
	return json_object_get(object, key);
}

/* A cell of a table that is an object of columns, or nullptr. */
static inline const json_t *json_get_cell(const json_t *table, const char *column, size_t row)
{
	return json_array_get(json_object_get(table, column), row);
}

static inline size_t json_count_rows(const json_t *table, const char *column)
{
	return json_array_size(json_object_get(table, column));
}

static inline double json_get_cell_number(const json_t *table, const char *column, size_t row)
{
	return json_to_number(json_get_cell(table, column, row));
}

static inline const char *json_get_cell_text(const json_t *table, const char *column, size_t row)
{
	return json_to_text(json_get_cell(table, column, row));
}
