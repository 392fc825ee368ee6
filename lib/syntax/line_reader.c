#include "syntax/line_reader.h"

#include "base/text.h"

static constexpr size_t BLOCK_SIZE = 256 * KIB;

int line_reader_start(struct line_reader *reader, struct error *error)
{
	struct stream *stream = &reader->stream;
	char byte_order_mark[3];
	const char *start;

	stream->ends_lines_at_cr = true;
	if (stream->compression)
		return FAIL(error, "%s: is compressed; if it is a report, pipe it in through %s", stream->name,
		            stream->compression->decompress_command);
	if (stream_peek(stream, strlen("#Paraver"), &start, error) < 0)
		return -1;
	if (text_starts_with(start, "\xff\xfe") || text_starts_with(start, "\xfe\xff"))
		return FAIL(error, "%s: is UTF-16 text; save it as UTF-8", stream->name);
	if (text_starts_with(start, "#Paraver"))
		return FAIL(error, "%s: is a Paraver trace, not a report; use prv-rawdata", stream->name);
	if (!text_starts_with(start, "\xef\xbb\xbf"))
		return 0;
	return stream_read_bytes(stream, byte_order_mark, sizeof byte_order_mark, error) < 0 ? -1 : 0;
}

/* A carriage return alone also ends a line: progress bars use it, and a report may directly follow one. */
static void append_normalized(struct line_buffer *buffer, const char *bytes, size_t length)
{
	char *out = VECTOR_RESERVE(buffer, buffer->count + length) + buffer->count;
	const char *in = bytes, *end = bytes + length;

	if (!memchr(bytes, '\r', length) && !memchr(bytes, '\0', length) && !memchr(bytes, '\033', length)) {
		out = mempcpy(out, bytes, length);
		in = end;
	}
	for (; in < end; in++) {
		/* The last byte is a line terminator, which bounds the lookahead. */
		const size_t code_length = *in == '\033' && in[1] == '[' ? 2 + strspn(in + 2, "0123456789;") : 0;

		if (code_length && in[code_length] == 'm')
			in += code_length;
		else if (*in != '\r' || in + 1 == end || in[1] != '\n')
			*out++ = (char)(*in == '\r' ? '\n' : *in ? *in : ' ');
	}
	buffer->count = (size_t)(out - buffer->items);
}

int line_reader_read_block(struct line_reader *reader, struct string_view *block, struct error *error)
{
	int result;

	reader->normalized.count = 0;
	do {
		if ((result = stream_read_lines(&reader->stream, &reader->raw, BLOCK_SIZE, error)) > 0)
			append_normalized(&reader->normalized, reader->raw.bytes, reader->raw.length);
		reader->lacks_final_newline |= reader->raw.newline_added;
	} while (result > 0 && reader->stream.has_ended);
	*block = line_buffer_get_text(&reader->normalized);
	return result < 0 ? -1 : block->length > 0;
}

void line_reader_close(struct line_reader *reader)
{
	stream_close(&reader->stream);
	text_block_free(&reader->raw);
	free(reader->normalized.items);
}
