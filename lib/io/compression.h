/* The compression formats: their names, file suffixes and magic bytes. This module needs none of their libraries.
 *
 * A compressed file is a sequence of frames that decode independently: zstd frames, gzip members, or the streams of xz
 * and bzip2. */
#pragma once

#include "base/common.h"

constexpr size_t COMPRESSION_MAGIC_SIZE = 10; /* the maximum */

enum compression_id { COMPRESSION_GZIP, COMPRESSION_ZSTD, COMPRESSION_XZ, COMPRESSION_BZIP2, COMPRESSION_COUNT };

struct compression_magic {
	size_t size;
	uint8_t bytes[COMPRESSION_MAGIC_SIZE + 1], ignored_bits[COMPRESSION_MAGIC_SIZE + 1];
};

struct compression {
	enum compression_id id;
	const char *name, *suffix;
	const char *frame_name;              /* the format's own term for a frame */
	const char *decompress_command;      /* a filter, for messages */
	struct compression_magic magics[2];  /* every frame begins with one of these; an unused one has size 0 */
	struct compression_magic data_frame; /* the usual start of a frame, long enough to be rare inside one */
};

extern const struct compression compressions[COMPRESSION_COUNT];

/* The format of a file that begins with `bytes`, or nullptr. */
const struct compression *compression_detect(const uint8_t *bytes, size_t size);

/* Whether `bytes` begin with a frame, or are a truncated magic number. */
bool compression_may_begin_frame(const struct compression *compression, const uint8_t *bytes, size_t size);

/* The last address in [`begin`, `end`) at which a frame probably begins, or nullptr. COMPRESSION_MAGIC_SIZE bytes after
 * `end` must be readable. */
const uint8_t *compression_find_last_frame(const struct compression *compression, const uint8_t *begin,
                                           const uint8_t *end);

/* The length of `path` without the suffix of a compression format, which may be in any case. */
size_t compression_get_stem_length(const char *path);

/* Variant 0 of a file name is uncompressed, and the others have the suffix of each format. */
constexpr size_t COMPRESSION_VARIANT_COUNT = 1 + COMPRESSION_COUNT;

/* `path` with the suffix of `variant` instead of its own compression suffix, if it has one. The caller frees it. */
[[nodiscard]] char *compression_format_variant(const char *path, size_t variant);
