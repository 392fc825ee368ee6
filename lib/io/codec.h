/* One interface to the library of each compression format. A codec decodes the inside of a frame; io/decompressor
 * handles the file and what is between the frames. */
#pragma once

#include "io/compression.h"

/* A call of decode() with this many bytes of a new frame reads its whole header, and so applies `max_window_log`. */
constexpr size_t CODEC_FRAME_HEADER_SIZE = 32;

enum codec_status {
	CODEC_IN_FRAME,
	CODEC_FRAME_END, /* all of its content has been written; the next call begins a frame */
	CODEC_DAMAGED,
	CODEC_UNSUPPORTED,
	CODEC_WINDOW_TOO_LARGE,
	CODEC_OUT_OF_MEMORY,
};

static inline bool codec_is_error(enum codec_status status)
{
	return status != CODEC_IN_FRAME && status != CODEC_FRAME_END;
}

/* decode() advances `in` and `out`. Each range is smaller than 4 GiB. */
struct codec_buffers {
	const uint8_t *in, *in_end;
	uint8_t *out, *out_end;
};

/* Each codec has its own definition. */
struct codec_state;

struct codec {
	struct codec_state *(*new_state)(void);
	/* Advances a buffer or ends the frame, unless it needs more input or output space. A frame whose window exceeds
	 * 2^`max_window_log` bytes is an error. After an error the state can only be freed. */
	enum codec_status (*decode)(struct codec_state *state, struct codec_buffers *buffers, uint32_t max_window_log);
	void (*free_state)(struct codec_state *state);
};

/* A format whose codec is nullptr is recognized, but not decoded. */
struct codec_set {
	const struct codec *codecs[COMPRESSION_COUNT];
};

extern const struct codec gzip_codec, zstd_codec, xz_codec, bzip2_codec;

/* A command that refers to this set links libzstd, liblzma and libbz2. */
extern const struct codec_set codec_all;
