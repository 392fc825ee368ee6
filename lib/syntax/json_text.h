/* Operations on JSON as text, for values that would be too slow or too large as a tree. They find only brackets,
 * strings and separators: jansson validates and decodes the text. */
#pragma once

#include "io/spool.h"

#include <stdio.h>

#define JSON_BLANKS " \t\r\n"

struct json_t;

/* A NUL follows the bytes, unless nothing was ever appended. All zero is empty. */
struct json_text {
	char *items;
	size_t count, capacity;
};

void json_text_append(struct json_text *text, const char *bytes, size_t length);

/* Appends `value` as json_write_value() writes it; or, if `is_exact`, with the 17 digits that restore every real. */
void json_text_append_value(struct json_text *text, struct json_t *value, bool is_exact);

/* Replaces the content of `text` by a span of `spool`. */
[[nodiscard]] int json_text_load(struct json_text *text, const struct spool *spool, struct spool_span span,
                                 struct error *error);

static inline bool json_text_is_blank(char byte)
{
	return byte == ' ' || byte == '\n' || byte == '\t' || byte == '\r';
}

static inline const char *json_text_skip_blanks(const char *at)
{
	while (json_text_is_blank(*at))
		at++;
	return at;
}

/* The byte after the string that starts at `quote`, or the NUL that ends it early. */
const char *json_text_skip_string(const char *quote);

/* Whether the bytes from `start` to `value` end with the member name `key`, written without escapes, and a colon. */
bool json_text_follows_key(const char *start, const char *value, const char *key);

/* Sets `out` to the valid JSON `text` on one line, spaced as jansson spaces it. Numbers and strings are copied. */
void json_text_normalize(struct json_text *out, const struct json_text *text);

/* Sets the member `key`, which needs no escapes, of the valid and non-empty object `text`. A new member comes last. */
void json_text_set_member(struct json_text *text, const char *key, struct json_t *value);

void json_text_free(struct json_text *text);
