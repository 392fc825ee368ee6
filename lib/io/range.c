#include "io/range.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

constexpr size_t READ_AHEAD_SIZE = KIB; /* after a range; its last line nearly always ends there */

int64_t range_get_first_offset(const struct stream *stream)
{
	const int64_t offset = stream_get_position(stream);

	/* The size of a file in /proc is 0, whatever its content. */
	return stream_can_rewind(stream) && !stream->compression && offset <= stream->size ? offset : -1;
}

/* Appends up to `size` bytes to `text`, which begins with the byte before `range`. Returns whether there were any. */
static bool append_from_file(const struct stream *stream, struct file_range *range, struct text_block *text,
                             size_t size)
{
	const int64_t offset = range->begin - 1 + (int64_t)text->length;
	const ssize_t count =
		TEMP_FAILURE_RETRY(pread(fileno(stream->file), text_block_reserve(text, size), size, offset));

	range->error_number = count < 0 ? errno : 0;
	range->has_shrunk = count == 0 && offset < stream->size;
	text->length += (size_t)max_i64(count, 0);
	return count > 0;
}

/* Cuts or extends `text` to the end of the line that begins at `line_offset`, and has no newline before `offset`. */
static void complete_last_line(const struct stream *stream, struct file_range *range, struct text_block *text,
                               size_t line_offset, size_t offset)
{
	const char *newline;

	while (!(newline = memchr(text->bytes + offset, '\n', text->length - offset)) &&
	       text->length - line_offset <= STREAM_LINE_LIMIT) {
		offset = text->length;
		if (!append_from_file(stream, range, text, max_size(READ_AHEAD_SIZE, (offset - line_offset) / 4)))
			break;
	}
	const size_t end = newline ? (size_t)(newline - text->bytes) : text->length;

	range->exceeds_line_limit = end - line_offset > STREAM_LINE_LIMIT;
	if (range->exceeds_line_limit || range->has_shrunk || range->error_number) {
		text->length = line_offset;
		return;
	}
	text->newline_added = !newline;
	text->bytes[end] = '\n';
	text->length = end + 1;
}

void range_read_lines(const struct stream *stream, struct file_range *range, struct text_block *text)
{
	/* The text begins one byte early, so a line of the range follows each newline in its first `size` bytes. */
	const size_t size = (size_t)(range->end - range->begin);
	bool has_more = true;

	*range = (struct file_range){ range->begin, range->end };
	text->length = 0;
	text->newline_added = false;
	while (has_more && text->length <= size)
		has_more = append_from_file(stream, range, text, size + READ_AHEAD_SIZE - text->length);
	const char *const first = has_more ? memchr(text->bytes, '\n', size) : nullptr;

	range->text_offset = first ? (size_t)(first - text->bytes) + 1 : text->length;
	if (first)
		complete_last_line(stream, range, text,
		                   (size_t)((const char *)memrchr(text->bytes, '\n', size) - text->bytes) + 1, size);
}

int range_check(const struct stream *stream, const struct file_range *range, struct error *error)
{
	if (range->error_number)
		return FAIL(error, "%s: cannot read: %s", stream->name, strerror(range->error_number));
	return range->has_shrunk ? FAIL(error, "%s: " STREAM_SHRUNK_CAUSE, stream->name) : 0;
}
