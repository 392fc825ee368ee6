/* The one input layer: the content of a file or a pipe, plain or compressed, as bytes or as complete lines.
 *
 * Every error names the input. Reaching the end of a file that has shrunk since it was opened is an error. */
#pragma once

#include "base/error.h"
#include "io/codec.h"

#include <stdio.h>

constexpr size_t STREAM_LINE_LIMIT = 64 * MIB; /* bytes before the newline */
#define STREAM_SHRUNK_CAUSE "shrank while it was read; try again when it is complete"
#define STREAM_LINE_LIMIT_CAUSE "has a line of more than %zu MiB, which is the limit"

constexpr size_t STREAM_DAMAGE_SEARCH_SIZE = 256 * MIB;

/* Vector code may read this many bytes before and after a text block. */
constexpr size_t TEXT_BLOCK_MARGIN = 64;

/* Complete lines; the last ends with a newline too. All zero is empty. */
struct text_block {
	char *bytes;
	size_t length, capacity;
	bool newline_added; /* the input ended in the middle of the last line */
};

struct stream {
	const char *name; /* for messages */
	FILE *file;
	int64_t start;  /* the offset in `file` at which the input begins, or -1 in a pipe */
	int64_t size;   /* bytes on disk, or -1 for a pipe */
	int64_t offset; /* bytes read from `file` */
	const struct codec_set *codecs;
	const struct compression *compression; /* nullptr unless the input is compressed */
	struct decompressor *decompressor;     /* nullptr unless `codecs` has that format too */
	struct text_block buffer;              /* read from the file, and from `buffer_offset` on not yet returned */
	size_t buffer_offset;
	bool has_ended;
	bool ends_lines_at_cr;   /* set it to let a block of lines also end with a carriage return */
	bool exceeds_line_limit; /* why stream_read_lines() failed, for a caller that knows the line number */
};

/* Opens `path`, or standard input for "-". `path` must outlive the stream. Close the stream even if this fails.
 * It decodes gzip. In the other compression formats, reading fails. */
[[nodiscard]] int stream_open(struct stream *stream, const char *path, struct error *error);

/* The same, but decodes the formats of `codecs`. */
[[nodiscard]] int stream_open_with_codecs(struct stream *stream, const char *path, const struct codec_set *codecs,
                                          struct error *error);

/* Like stream_open() for an open file, from its current offset. The stream takes ownership of `file`. */
[[nodiscard]] int stream_open_file(struct stream *stream, FILE *file, const char *name, struct error *error);

/* Points `bytes` to the next bytes without consuming them: at least `size`, unless the input ends first. A NUL follows
 * them. Returns their count, or -1. */
[[nodiscard]] int64_t stream_peek(struct stream *stream, size_t size, const char **bytes, struct error *error);

/* Fills `out`, with fewer than `size` bytes only at the end of the input. Returns the count, or -1. */
[[nodiscard]] int64_t stream_read_bytes(struct stream *stream, char *out, size_t size, struct error *error);

/* Replaces `text` by the next lines: about `size` bytes, and at least one line. Returns 1, 0 at the end, or -1. */
[[nodiscard]] int stream_read_lines(struct stream *stream, struct text_block *text, size_t size, struct error *error);

/* The rest of the input as a new string, or nullptr if it cannot be read or exceeds `limit` bytes. `size` may be
 * nullptr. */
[[nodiscard]] char *stream_read_all(struct stream *stream, size_t limit, size_t *size, struct error *error);

/* Opens, reads all of and closes `path`. `error` may be nullptr. */
[[nodiscard]] char *stream_load(const char *path, size_t limit, size_t *size, struct error *error);

/* For format detection: the first `limit` bytes of the regular file `path` as a new string, or nullptr if it is no
 * such file or cannot be read. `size` may be nullptr. */
[[nodiscard]] char *stream_load_prefix(const char *path, size_t limit, size_t *size);

static inline bool stream_can_rewind(const struct stream *stream)
{
	return stream->start >= 0;
}

[[nodiscard]] int stream_rewind(struct stream *stream, struct error *error);

/* The file offset of the next byte that a read returns. For an uncompressed regular file. */
int64_t stream_get_position(const struct stream *stream);

/* Moves to the first line that begins after the start of the last `size` bytes. For an uncompressed regular file. */
[[nodiscard]] int stream_seek_tail(struct stream *stream, size_t size, struct error *error);

/* For a parser that has found invalid content, since damaged compressed data yields such content before its checksum
 * fails. Skips up to STREAM_DAMAGE_SEARCH_SIZE bytes of a compressed input, and replaces `error` if that fails. It may
 * run while another thread reads, but later reads return no contiguous content. */
void stream_find_damage(const struct stream *stream, struct error *error);

/* Lets up to `thread_count` threads decompress independent frames in parallel, until the stream is rewound. The stream
 * starts none: the caller's idle threads call stream_decode_ahead(). */
void stream_set_thread_count(struct stream *stream, uint32_t thread_count);

/* Whether stream_decode_ahead() has work. That becomes true only during a read or a call of that function. */
bool stream_can_decode_ahead(const struct stream *stream);

/* Decompresses a part of a later frame, if one is queued. Both functions may run while another thread reads. */
void stream_decode_ahead(const struct stream *stream);

/* A new warning about the bytes ignored so far, without the file name, or nullptr. */
[[nodiscard]] char *stream_format_warning(const struct stream *stream);

void stream_close(struct stream *stream);

/* Reserves `size` more bytes and a terminator, and returns the address of the first. */
[[nodiscard]] char *text_block_reserve(struct text_block *text, size_t size);

void text_block_free(struct text_block *text);
