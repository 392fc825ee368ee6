/* Append-only storage for bytes that are needed again later, outside the memory of the process.
 *
 * The first few MiB stay in memory, and the rest go to an anonymous file in $TMPDIR. If that file cannot be created or
 * is full, they stay in memory too, so appending never fails. */
#pragma once

#include "base/error.h"
#include "base/memory.h"

struct spool_span {
	size_t offset, length;
};

/* All zero is empty. */
struct spool {
	VECTOR(char) tail; /* the bytes after those in the file */
	size_t file_size;
	int fd; /* open if `file_size` is not 0 */
	bool is_file_unusable;
};

struct spool_span spool_append(struct spool *spool, const void *bytes, size_t length);

/* Copies to `out` the bytes of `span`, which is a result of spool_append(). */
[[nodiscard]] int spool_read(const struct spool *spool, struct spool_span span, void *out, struct error *error);

void spool_free(struct spool *spool);
