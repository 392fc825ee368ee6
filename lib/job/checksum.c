#include "job/checksum.h"

#include "base/text.h"

#include <fcntl.h>
#include <inttypes.h>
#include <isa-l/crc64.h>
#include <string.h>
#include <unistd.h>

char *checksum_format_text(const char *text)
{
	return text_format("%016" PRIx64, crc64_ecma_refl(0, (const unsigned char *)text, strlen(text)));
}

/* Not through io/stream, which would decompress the file. */
char *checksum_format_file(const char *path)
{
	static const char build_id_note[] = "\3\0\0\0GNU"; /* NT_GNU_BUILD_ID, little-endian, and the note's owner */
	const int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	unsigned char block[64 * KIB];
	uint64_t sum = 0;
	ssize_t size;

	if (fd < 0)
		return text_copy("");
	for (bool is_first = true; (size = read(fd, block, is_first ? 4 * KIB : sizeof block)) > 0; is_first = false) {
		sum = crc64_ecma_refl(sum, block, (size_t)size);
		if (is_first && memmem(block, (size_t)size, build_id_note, sizeof build_id_note))
			break;
	}
	close(fd);
	return size < 0 ? text_copy("") : text_format("%016" PRIx64, sum);
}
