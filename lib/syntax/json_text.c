#include "syntax/json_text.h"

#include "base/text.h"
#include "syntax/json.h"

#include <string.h>

static void resize_text(struct json_text *text, size_t length)
{
	if (length >= text->capacity)
		VECTOR_RESERVE(text, length + 1);
	text->items[text->count = length] = '\0';
}

void json_text_append(struct json_text *text, const char *bytes, size_t length)
{
	resize_text(text, text->count + length);
	memcpy(text->items + text->count - length, bytes, length);
}

static void append_range(struct json_text *text, const char *start, const char *end)
{
	json_text_append(text, start, (size_t)(end - start));
}

static int append_token(const char *bytes, size_t length, void *text)
{
	json_text_append(text, bytes, length);
	return 0;
}

void json_text_append_value(struct json_text *text, json_t *value, bool is_exact)
{
	json_dump_callback(value, append_token, text, is_exact ? JSON_ENCODE_ANY : json_choose_dump_flags(value));
}

int json_text_load(struct json_text *text, const struct spool *spool, struct spool_span span, struct error *error)
{
	resize_text(text, span.length);
	return spool_read(spool, span, text->items, error);
}

static const char *skip_blanks_backward(const char *start, const char *end)
{
	while (end > start && json_text_is_blank(end[-1]))
		end--;
	return end;
}

const char *json_text_skip_string(const char *quote)
{
	const char *at = quote + 1;

	while (*at && *at != '"')
		at += *at == '\\' && at[1] ? 2 : 1;
	return at + (*at == '"');
}

bool json_text_follows_key(const char *start, const char *value, const char *key)
{
	const size_t length = strlen(key);
	const char *end = skip_blanks_backward(start, value);

	if (end == start || end[-1] != ':')
		return false;
	end = skip_blanks_backward(start, end - 1);
	if ((size_t)(end - start) < length + 3)
		return false;
	const char *quote = end - length - 2;

	return quote[0] == '"' && quote[-1] != '\\' && end[-1] == '"' && memcmp(quote + 1, key, length) == 0;
}

void json_text_normalize(struct json_text *out, const struct json_text *text)
{
	resize_text(out, 2 * text->count);
	char *end = out->items;

	for (const char *at = text->items; *at;) {
		if (*at == '"') {
			const char *string = at;

			at = json_text_skip_string(string);
			end = mempcpy(end, string, (size_t)(at - string));
			continue;
		}
		const char byte = *at++;

		/* Without branches, since the lengths of numbers are unpredictable. A blank is overwritten. */
		end[0] = byte;
		end[1] = ' ';
		end += (byte > ' ') + (byte == ',') + (byte == ':');
	}
	resize_text(out, (size_t)(end - out->items));
}

/* The comma or closing bracket after the valid value at `at`. */
static const char *skip_value(const char *at)
{
	for (size_t depth = 0;;) {
		at += strcspn(at, depth ? "\"[]{}" : "\"[]{},");
		if (*at == '"')
			at = json_text_skip_string(at);
		else if (*at == '[' || *at == '{')
			depth++, at++;
		else if (depth)
			depth--, at++;
		else
			return at;
	}
}

/* Whether the string from `start` to `end` decodes to `key`. */
static bool is_key(const char *start, const char *end, const char *key)
{
	const size_t length = (size_t)(end - start);

	if (!memchr(start, '\\', length))
		return length == strlen(key) + 2 && text_starts_with(start + 1, key);
	json_auto_t *name = json_loadb(start, length, JSON_DECODE_ANY, nullptr);

	return strcmp(json_to_text(name), key) == 0;
}

void json_text_set_member(struct json_text *text, const char *key, json_t *value)
{
	struct json_text result = {};
	const char *separator = json_text_skip_blanks(text->items), *name;
	bool is_found;

	do {
		name = json_text_skip_blanks(separator + 1);
		is_found = is_key(name, json_text_skip_string(name), key);
		separator = skip_value(name);
	} while (!is_found && *separator == ',');
	AUTO_FREE char *prefix = text_format("%s\"%s\": ", is_found ? "" : ", ", key);

	append_range(&result, text->items, is_found ? name : separator);
	json_text_append(&result, prefix, strlen(prefix));
	json_text_append_value(&result, value, false);
	append_range(&result, separator, text->items + text->count);
	json_text_free(text);
	*text = result;
}

void json_text_free(struct json_text *text)
{
	free(text->items);
	*text = (struct json_text){};
}
