/* Reads the text output of a program as blocks of normalized lines: each ends with '\n', and there is no byte order
 * mark, NUL or ANSI colour code. */
#pragma once

#include "base/string_view.h"
#include "io/stream.h"

/* Lines, each with its '\n'. All zero is empty; the owner frees `items`. */
struct line_buffer {
	char *items;
	size_t count, capacity;
};

struct line_reader {
	struct stream stream; /* its `has_ended` is set once the last block has been returned */
	struct text_block raw;
	struct line_buffer normalized;
	bool lacks_final_newline; /* set when the last block is returned */
};

/* Starts to read the open `reader->stream`. Fails if it is compressed, UTF-16 or a trace. */
[[nodiscard]] int line_reader_start(struct line_reader *reader, struct error *error);

/* Sets `block` to the next lines, which are valid until the next call. Returns 1, 0 at the end, or -1. */
[[nodiscard]] int line_reader_read_block(struct line_reader *reader, struct string_view *block, struct error *error);

/* Also closes the stream. */
void line_reader_close(struct line_reader *reader);

/* Removes the first line from the non-empty `block`, and returns it without trailing whitespace. */
static inline struct string_view lines_pop_first(struct string_view *block)
{
	const char *end = memchr(block->start, '\n', block->length);
	const struct string_view line = { block->start, (size_t)(end - block->start) };

	*block = (struct string_view){ end + 1, block->length - line.length - 1 };
	return string_view_trim_end(line);
}

static inline void line_buffer_append(struct line_buffer *buffer, struct string_view line)
{
	if (UNLIKELY(line.length >= buffer->capacity - buffer->count))
		VECTOR_RESERVE(buffer, buffer->count + line.length + 1);
	*(char *)mempcpy(buffer->items + buffer->count, line.start, line.length) = '\n';
	buffer->count += line.length + 1;
}

static inline struct string_view line_buffer_get_text(const struct line_buffer *buffer)
{
	return (struct string_view){ buffer->items, buffer->count };
}
