/* Decodes a compressed file of one frame or several, in any format that has a codec.
 *
 * One thread at a time is the reader, which gets the content in order. The decompressor starts no thread, but other
 * threads may decode later frames for the reader. The content and the errors do not depend on whether they do.
 *
 * The reader needs the window that a frame declares, at most 2 GiB. Each helping thread adds at most 32 MiB. */
#pragma once

#include "base/error.h"
#include "io/codec.h"

#include <stdio.h>

/* For a `file` from which the `prefix_size` bytes of `prefix` have just been read. */
[[nodiscard]] struct decompressor *decompressor_new(FILE *file, const struct compression *compression,
                                                    const struct codec *codec, const char *prefix, size_t prefix_size);

/* Fills `out`, short of `size` only at the end, and sets `*file_offset` to the number of bytes read from the file.
 * Returns the count, or -1 with the cause alone in `error`; every later call then fails in the same way. Concurrent
 * calls run one after the other. */
[[nodiscard]] int64_t decompressor_read(struct decompressor *decompressor, char *out, size_t size, int64_t *file_offset,
                                        struct error *error);

/* The number of bytes ignored so far because they follow the last frame. Zero padding before them is not counted. */
int64_t decompressor_get_trailing_size(const struct decompressor *decompressor);

/* Makes the reader queue enough frames for `thread_count` threads, itself included. The default is 1. */
void decompressor_set_thread_count(struct decompressor *decompressor, uint32_t thread_count);

/* Whether decompressor_decode_ahead() has work. That becomes true only during a call of it or of decompressor_read().
 * Any thread may call it. */
bool decompressor_can_decode_ahead(struct decompressor *decompressor);

/* Decodes a part of a queued frame, if there is one. It never waits for the reader or the file. Any thread
 * may call it. */
void decompressor_decode_ahead(struct decompressor *decompressor);

/* Accepts nullptr. */
void decompressor_free(struct decompressor *decompressor);
