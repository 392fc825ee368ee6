#include "io/spool.h"

#include "io/system.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

static constexpr size_t MAX_TAIL_SIZE = 2 * MIB;

static void flush_tail(struct spool *spool)
{
	const int fd = spool->file_size ? spool->fd : system_open_temporary_file(&(struct error){});
	size_t written = 0;

	for (ssize_t count = 1; fd >= 0 && count > 0 && written < spool->tail.count;) {
		count = write(fd, spool->tail.items + written, spool->tail.count - written);
		written += count > 0 ? (size_t)count : 0;
	}
	spool->is_file_unusable = written < spool->tail.count;
	if (!spool->is_file_unusable) {
		spool->fd = fd;
		spool->file_size += written;
		spool->tail.count = 0;
	} else if (fd >= 0 && !spool->file_size) {
		close(fd);
	}
}

struct spool_span spool_append(struct spool *spool, const void *bytes, size_t length)
{
	if (spool->tail.count >= MAX_TAIL_SIZE && !spool->is_file_unusable)
		flush_tail(spool);
	const struct spool_span span = { spool->file_size + spool->tail.count, length };

	VECTOR_RESERVE(&spool->tail, spool->tail.count + length);
	memcpy(spool->tail.items + spool->tail.count, bytes, length);
	spool->tail.count += length;
	return span;
}

int spool_read(const struct spool *spool, struct spool_span span, void *out, struct error *error)
{
	if (span.offset >= spool->file_size) {
		memcpy(out, spool->tail.items + (span.offset - spool->file_size), span.length);
		return 0;
	}
	for (size_t done = 0; done < span.length;) {
		const ssize_t count =
			pread(spool->fd, (char *)out + done, span.length - done, (off_t)(span.offset + done));

		if (count <= 0)
			return FAIL(error, "cannot read a scratch file in $TMPDIR: %s", strerror(count ? errno : EIO));
		done += (size_t)count;
	}
	return 0;
}

void spool_free(struct spool *spool)
{
	if (spool->file_size)
		close(spool->fd);
	free(spool->tail.items);
	*spool = (struct spool){};
}
