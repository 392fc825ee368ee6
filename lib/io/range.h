/* Reads the lines of an uncompressed regular file by byte ranges, so that several threads can read at once. */
#pragma once

#include "io/stream.h"

/* A line belongs to the range in which it begins. */
struct file_range {
	int64_t begin, end; /* offsets in the file; `begin` is above 0, and `end` is at most the size of the stream */
	/* The results of range_read_lines(). */
	size_t text_offset;      /* of the first line in the text, or the length of the text if there is none */
	bool exceeds_line_limit; /* the line after the text is longer than STREAM_LINE_LIMIT */
	bool has_shrunk;
	int error_number;
};

/* The offset in the file of the next line of `stream`, which must have returned a line; -1 if it cannot be read by
 * ranges. */
int64_t range_get_first_offset(const struct stream *stream);

/* Replaces `text` by the lines of `range`, after `text_offset` other bytes. If that fails, `text` has only the lines
 * before the failure. It does not change `stream`. */
void range_read_lines(const struct stream *stream, struct file_range *range, struct text_block *text);

/* Fails if the file could not be read or has shrunk. The caller, who knows the line number, reports the line limit. */
[[nodiscard]] int range_check(const struct stream *stream, const struct file_range *range, struct error *error);
