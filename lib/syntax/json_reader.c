#include "base/text.h"
#include "io/path.h"
#include "io/stream.h"
#include "syntax/json.h"

#include <string.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static constexpr size_t PREFIX_SIZE = 64;
static constexpr size_t BLOCK_SIZE = 64 * KIB;

static const struct {
	const char *prefix, *message;
} other_formats[] = {
	{ "#Paraver", "is a Paraver trace, not rawdata; run prv-rawdata on it first" },
	{ "DEFAULT_OPTIONS", "is the .pcf file of a trace, not rawdata; run prv-rawdata on the trace" },
	{ "LEVEL ", "is the .row file of a trace, not rawdata; run prv-rawdata on the trace" },
	{ "\xff\xfe", "is UTF-16 text; save it as UTF-8" },
	{ "\xfe\xff", "is UTF-16 text; save it as UTF-8" },
};

struct json_input {
	struct stream stream;
	struct json_text buffer;
	size_t offset; /* in `buffer`, of the first byte that is not consumed */
	size_t line;   /* of that byte */
};

static const char *get_unread(const struct json_input *input)
{
	return input->buffer.items + input->offset;
}

static size_t count_unread(const struct json_input *input)
{
	return input->buffer.count - input->offset;
}

/* Reads until `count` bytes are unread. Returns 1, 0 if the input ends first, or -1. */
static int require_bytes(struct json_input *input, size_t count, struct error *error)
{
	struct json_text *buffer = &input->buffer;

	while (count_unread(input) < count) {
		if (input->offset)
			memmove(buffer->items, get_unread(input), count_unread(input));
		buffer->count -= input->offset;
		input->offset = 0;
		VECTOR_RESERVE(buffer, buffer->count + BLOCK_SIZE + 1);
		const int64_t size =
			stream_read_bytes(&input->stream, buffer->items + buffer->count, BLOCK_SIZE, error);

		buffer->count += (size_t)max_i64(size, 0);
		buffer->items[buffer->count] = '\0';
		if (size <= 0)
			return (int)size;
	}
	return 1;
}

static void consume_bytes(struct json_input *input, size_t count)
{
	for (const char *at = get_unread(input), *end = at + count; (at = memchr(at, '\n', (size_t)(end - at))); at++)
		input->line++;
	input->offset += count;
}

/* Moves to the start of the next value. Returns 1, 0 at the end, or -1. */
static int skip_blanks(struct json_input *input, struct error *error)
{
	for (size_t count = 1; count; consume_bytes(input, count)) {
		if (require_bytes(input, strlen(BYTE_ORDER_MARK), error) < 0)
			return -1;
		count = text_starts_with(get_unread(input), BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK)
		                                                             : strspn(get_unread(input), JSON_BLANKS);
	}
	return count_unread(input) > 0;
}

int json_reader_open(struct json_reader *reader, const char *path, struct error *error)
{
	struct json_input *input = memory_alloc(1, sizeof *input);
	const char *start;

	*reader = (struct json_reader){ .name = path_get_display_name(path), .line = 1, .input = input };
	input->line = 1;
	if (stream_open(&input->stream, path, error) < 0 || stream_peek(&input->stream, PREFIX_SIZE, &start, error) < 0)
		return -1;
	for (size_t i = 0; i < COUNT_OF(other_formats); i++)
		if (text_starts_with(start, other_formats[i].prefix))
			return FAIL(error, "%s: %s", reader->name, other_formats[i].message);
	if (input->stream.compression)
		return FAIL(error,
		            "%s: is compressed, not rawdata; if it is a trace run prv-rawdata on it first, otherwise "
		            "%s",
		            reader->name, input->stream.compression->decompress_command);
	const int result = skip_blanks(input, error);

	return result == 0  ? FAIL(error, "%s: is empty, where rawdata was expected", reader->name)
	       : result < 0 ? -1
	                    : 0;
}

static bool is_opening(int bracket)
{
	return bracket == '{' || bracket == '[';
}

/* Advances `*length`, a count of unread bytes, past the next bracket that is not in a string. Returns that bracket,
 * 0 at the end of the input, or -1. */
static int find_bracket(struct json_input *input, size_t *length, struct error *error)
{
	for (bool is_in_string = false;;) {
		if (*length >= count_unread(input)) {
			const int result = require_bytes(input, *length + 1, error);

			if (result <= 0) {
				*length = count_unread(input);
				return result;
			}
		}
		*length += strcspn(get_unread(input) + *length, is_in_string ? "\"\\" : "\"[]{}");
		if (*length == count_unread(input))
			continue;
		const char byte = get_unread(input)[(*length)++];

		if (byte == '"')
			is_in_string = !is_in_string;
		else if (byte == '\\')
			++*length;
		else if (byte)
			return byte;
	}
}

static void move_to_text(struct json_reader *reader, size_t length)
{
	json_text_append(&reader->text, get_unread(reader->input), length);
	consume_bytes(reader->input, length);
}

/* Moves the object at the start of the unread bytes to the spool. Its lines stay, for the line numbers of errors. */
static void move_to_spool(struct json_reader *reader, size_t length, struct spool *spool)
{
	struct json_input *input = reader->input;
	const struct json_item item = { spool_append(spool, get_unread(input), length), input->line };

	VECTOR_PUSH(&reader->items, item);
	consume_bytes(input, length);
	json_text_append(&reader->text, "{}", 2);
	for (size_t line = item.line; line < input->line; line++)
		json_text_append(&reader->text, "\n", 1);
}

int json_reader_next_text(struct json_reader *reader, const char *list_key, struct spool *spool, struct error *error)
{
	struct json_input *input = reader->input;
	const int result = skip_blanks(input, error);
	size_t length = 0, depth = 0, list_depth = 0; /* 0 outside the list */
	bool is_in_item = false;

	if (result <= 0)
		return result;
	reader->line = input->line;
	reader->text.count = reader->items.count = 0;
	if (!is_opening(*get_unread(input)))
		return FAIL(error, "%s:%zu: is not rawdata, which is JSON and starts with '{'; see rawdata(5)",
		            reader->name, reader->line);
	do {
		const int bracket = find_bracket(input, &length, error);

		if (bracket < 0)
			return -1;
		depth = !bracket ? 0 : is_opening(bracket) ? depth + 1 : depth - 1;
		if (depth > JSON_PARSER_MAX_DEPTH + 2) /* jansson refuses both the item and the value */
			depth = 0;
		if (is_in_item && depth <= list_depth) {
			move_to_spool(reader, length, spool);
			length = 0;
			is_in_item = false;
		} else if (bracket == '{' && list_depth && depth == list_depth + 1) {
			move_to_text(reader, length - 1);
			length = 1;
			is_in_item = true;
		} else if (depth < list_depth) {
			list_depth = 0;
		} else if (bracket == '[' && spool && !list_depth &&
		           (depth == 1 ||
		            (depth == 2 &&
		             json_text_follows_key(get_unread(input), get_unread(input) + length - 1, list_key)))) {
			list_depth = depth;
		}
	} while (depth);
	move_to_text(reader, length);
	return 1;
}

json_t *json_parse_text(const struct json_text *text, json_error_t *json_error)
{
	json_t *value = json_loadb(text->items, text->count, JSON_REJECT_DUPLICATES, json_error);

	/* Python and jq write counts past 2^63 as integers. */
	if (!value && json_error_code(json_error) == json_error_numeric_overflow)
		value = json_loadb(text->items, text->count, JSON_REJECT_DUPLICATES | JSON_DECODE_INT_AS_REAL,
		                   json_error);
	return value;
}

json_t *json_reader_parse(const struct json_reader *reader, const struct json_text *text, size_t line,
                          struct error *error)
{
	json_error_t json_error;
	json_t *value = json_parse_text(text, &json_error);

	if (value)
		return value;
	if (json_error_code(&json_error) == json_error_stack_overflow)
		error_format(error, "%s:%zu: is nested deeper than %d levels, which no rawdata is", reader->name,
		             reader->line, JSON_PARSER_MAX_DEPTH);
	else if (json_error_code(&json_error) == json_error_premature_end_of_input)
		error_format(error, "%s:%zu: the document that starts here is cut short; make the file again",
		             reader->name, reader->line);
	else
		error_format(error, "%s:%zu: is not valid JSON: %s", reader->name, line + (size_t)json_error.line - 1,
		             json_error.text);
	return nullptr;
}

int json_reader_next(struct json_reader *reader, json_t **value, struct error *error)
{
	const int result = json_reader_next_text(reader, nullptr, nullptr, error);

	if (result <= 0)
		return result;
	*value = json_reader_parse(reader, &reader->text, reader->line, error);
	return *value ? 1 : -1;
}

void json_reader_close(struct json_reader *reader)
{
	if (reader->input) {
		stream_close(&reader->input->stream);
		json_text_free(&reader->input->buffer);
	}
	free(reader->input);
	free(reader->items.items);
	json_text_free(&reader->text);
	*reader = (struct json_reader){};
}
