#include "carm/stream.h"

#include "base/number.h"
#include "base/text.h"
#include "io/output.h"
#include "syntax/json.h"

#include <math.h>
#include <stdckdint.h>

constexpr size_t BLOCK_SIZE = 128 * KIB;
constexpr uint8_t NO_COLUMN = COLUMN_COUNT;

/* Returns 1, 0 at the end, or -1. */
static int read_block(struct carm_stream *stream, struct error *error)
{
	const int status = stream_read_lines(&stream->input, &stream->text, BLOCK_SIZE, error);

	stream->cursor = stream->text.bytes;
	stream->end = stream->cursor + stream->text.length;
	if (status > 0)
		memset(stream->text.bytes + stream->text.length, 0, TEXT_BLOCK_MARGIN);
	return status;
}

static int read_header(struct carm_stream *stream, struct error *error)
{
	const char *end = memchr(stream->cursor, '\n', (size_t)(stream->end - stream->cursor));
	struct rawdata *document =
		rawdata_from_json(json_loadb(stream->cursor, (size_t)(end - stream->cursor), 0, nullptr));

	if (strncasecmp(stream->cursor, "#Paraver", strlen("#Paraver")) == 0)
		return FAIL(error, "is a trace; pipe it through carm-points first");
	stream->cursor = end + 1;
	stream->line = 1;
	return carm_header_read(&stream->header, document, error);
}

int carm_stream_open(struct carm_stream *stream, const char *path, struct error *error)
{
	*stream = (struct carm_stream){};
	const int status = stream_open(&stream->input, path, error) < 0 ? -1 : read_block(stream, error);

	if (status <= 0)
		return status < 0 ? -1
		                  : FAIL(error, "%s: is empty; expected the output of carm-points", stream->input.name);
	if (read_header(stream, error) < 0) {
		error_add_prefix(error, "%s: ", stream->input.name);
		return -1;
	}
	AUTO_FREE char *trace_path = text_unescape(json_get_text(rawdata_to_json(stream->header.document), "path"));

	output_protect(trace_path);
	return 0;
}

INLINE const char *skip_blanks(const char *cursor)
{
	while (UNLIKELY(*cursor == ' ' || *cursor == '\t' || *cursor == '\r'))
		cursor++;
	return cursor;
}

/* The skip_ and parse_ functions return the end of the token at `cursor`, or nullptr if it is invalid. */

static const char *skip_string(const char *cursor)
{
	if (*cursor != '"')
		return nullptr;
	for (cursor++; *cursor != '"'; cursor += 1 + (*cursor == '\\' && cursor[1] != '\n'))
		if (*cursor == '\n')
			return nullptr;
	return cursor + 1;
}

static COLD const char *skip_value(const struct carm_stream *stream, const char *cursor)
{
	const char *end = memchr(cursor, '\n', (size_t)(stream->end - cursor));
	json_error_t json_error;
	json_auto_t *value =
		json_loadb(cursor, (size_t)(end - cursor), JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK, &json_error);

	return value ? cursor + json_error.position : nullptr;
}

/* Compares 16 bytes at once, with those past the key masked off. */
INLINE bool has_key(const char *cursor, const struct carm_column *column)
{
	static const uint8_t ones[2 * sizeof column->key] = { 255, 255, 255, 255, 255, 255, 255, 255,
		                                              255, 255, 255, 255, 255, 255, 255, 255 };
	wide_sum text, key, mask;

	memcpy(&text, cursor, sizeof text);
	memcpy(&key, column->key, sizeof key);
	memcpy(&mask, ones + sizeof mask - column->key_length, sizeof mask);
	return (text & mask) == key;
}

static COLD const char *parse_unpredicted_key(const char *cursor, uint8_t *column)
{
	const char *end = skip_string(cursor);

	if (!end)
		return nullptr;
	for (*column = 0; *column < NO_COLUMN; ++*column)
		if (carm_columns[*column].key_length == end - cursor + 1 &&
		    memcmp(cursor, carm_columns[*column].key, (size_t)(end - cursor)) == 0)
			break;
	end = skip_blanks(end);
	return *end == ':' ? end + 1 : nullptr;
}

/* `*column` is the column of the previous key on entry, and of this key on return. */
INLINE const char *parse_key(struct carm_stream *stream, const char *cursor, uint8_t *column)
{
	uint8_t *predicted = &stream->successor[*column];

	cursor = *predicted < NO_COLUMN && has_key(cursor, &carm_columns[*predicted])
	                 ? cursor + carm_columns[*predicted].key_length
	                 : parse_unpredicted_key(cursor, predicted);
	*column = *predicted;
	return cursor;
}

static const char *parse_thread(struct carm_stream *stream, const char *cursor, uint32_t *thread)
{
	if (UNLIKELY(!stream->thread_name_length ||
	             memcmp(cursor, stream->thread_name, stream->thread_name_length) != 0)) {
		const char *end = skip_string(cursor);

		if (!end || (size_t)(end - cursor) >= sizeof stream->thread_name)
			return nullptr;
		const struct string_view name = { cursor + 1, (size_t)(end - cursor) - 2 };

		if (carm_grouping_joins_threads(stream->header.grouping) &&
		    strncmp(name.start, CARM_ALL_THREADS_NAME "\"", name.length + 1) == 0)
			stream->thread = CARM_ALL_THREADS;
		else if ((stream->thread = string_table_find(&stream->header.threads, name)) == MAP_ABSENT)
			return nullptr;
		stream->thread_name_length = name.length + 2;
		memcpy(stream->thread_name, cursor, stream->thread_name_length);
	}
	*thread = stream->thread;
	return cursor + stream->thread_name_length;
}

INLINE const char *parse_value(struct carm_stream *stream, const char *cursor, uint8_t column, struct carm_point *point)
{
	switch (column) {
	case COLUMN_THREAD:
		return parse_thread(stream, cursor, &point->thread);
	case COLUMN_START:
		return number_parse_integer(cursor, &point->start_ns);
	case COLUMN_DURATION:
		return number_parse_integer(cursor, &point->dur_ns);
	case COLUMN_END:
		return number_parse_integer(cursor, &point->end_ns);
	case COLUMN_LABEL:
	case NO_COLUMN:
		return *cursor == '"' ? skip_string(cursor) : skip_value(stream, cursor);
	default:
		return *cursor == 'n' ? skip_value(stream, cursor)
		                      : number_parse(cursor, &point->values[column - COLUMN_METRICS]);
	}
}

static const char *parse_line(struct carm_stream *stream, const char *cursor, struct carm_point *point)
{
	const uint32_t required = 1U << COLUMN_THREAD | 1U << COLUMN_START | 1U << COLUMN_DURATION;
	uint8_t column = NO_COLUMN;
	uint32_t seen = 0;

	if (*cursor != '{')
		return nullptr;
	do {
		if (!(cursor = parse_key(stream, skip_blanks(cursor + 1), &column)) ||
		    !(cursor = parse_value(stream, skip_blanks(cursor), column, point)))
			return nullptr;
		seen |= 1U << column;
		cursor = skip_blanks(cursor);
	} while (*cursor == ',');
	if (*cursor != '}' || (seen & required) != required || !point->dur_ns)
		return nullptr;
	if (!(seen >> COLUMN_END & 1) && ckd_add(&point->end_ns, point->start_ns, point->dur_ns))
		return nullptr;
	cursor = skip_blanks(cursor + 1);
	return *cursor == '\n' ? cursor + 1 : nullptr;
}

/* Records whether the points so far cover the threads without gaps, which distinguishes truncation from filtering. */
static void track_coverage(struct carm_stream *stream, const struct carm_point *point)
{
	if (stream->covered_ns == stream->header.end_ns) {
		stream->covered_thread++;
		stream->covered_ns = 0;
	}
	stream->has_gap |= point->thread != stream->covered_thread || point->start_ns != stream->covered_ns;
	stream->covered_ns = point->end_ns;
}

uint64_t carm_stream_count_missing(const struct carm_stream *stream)
{
	return (uint64_t)max_i64(0, stream->header.count - (int64_t)stream->line + 1);
}

/* Users may filter the lines with other tools, so missing points are an error only if all are at the end. */
static int check_truncation(const struct carm_stream *stream, struct error *error)
{
	if (stream->has_gap || !carm_stream_count_missing(stream))
		return 0;
	return FAIL(error, "%s: truncated: it ends after %llu of its %lld points", stream->input.name,
	            (unsigned long long)stream->line - 1, (long long)stream->header.count);
}

int carm_stream_read_point(struct carm_stream *stream, struct carm_point *point, struct error *error)
{
	for (;; stream->cursor++) {
		const int status = stream->cursor < stream->end ? 1 : read_block(stream, error);

		if (status <= 0)
			return status < 0 ? -1 : check_truncation(stream, error);
		if (*(stream->cursor = skip_blanks(stream->cursor)) != '\n')
			break;
	}
	stream->line++;
	carm_point_clear(point);
	stream->cursor = parse_line(stream, stream->cursor, point);
	if (!stream->cursor || point->values[CARM_FLOPS] < 0 || point->values[CARM_BYTES] < 0)
		return FAIL(error, "%s:%llu: %s", stream->input.name, (unsigned long long)stream->line,
		            stream->text.newline_added
		                    ? "truncated in the middle of a line"
		                    : "invalid point; expected a line that carm-points printed for this trace");
	carm_point_compute_rates(point);
	track_coverage(stream, point);
	return 1;
}

void carm_stream_close(struct carm_stream *stream)
{
	carm_header_free(&stream->header);
	text_block_free(&stream->text);
	stream_close(&stream->input);
}
