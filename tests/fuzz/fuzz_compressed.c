/* Decodes the input serially and with decoding ahead, which must give the same content or the same error. */
#include "fuzz.h"

#include "base/memory.h"
#include "io/stream.h"

#include <string.h>

constexpr size_t CONTENT_LIMIT = MIB;
/* Zero padding between copies of the input, so that each is in a chunk of its own. */
constexpr size_t COPY_DISTANCE = 256 * KIB;
constexpr size_t COPY_COUNT = 4;

/* Returns the size of the content, or -1. */
static int64_t decode_file(const char *path, uint32_t thread_count, char *content, struct error *error)
{
	[[gnu::cleanup(stream_close)]] struct stream stream = {};
	int64_t count = stream_open_with_codecs(&stream, path, &codec_all, error) < 0 ? -1 : 1, size = 0;

	stream_set_thread_count(&stream, thread_count);
	while (count > 0 && size < (int64_t)CONTENT_LIMIT) {
		count = stream_read_bytes(&stream, content + size, 256, error);
		size += count;
		if (stream_can_decode_ahead(&stream))
			stream_decode_ahead(&stream);
	}
	return count < 0 ? -1 : size;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static char serial_content[CONTENT_LIMIT], parallel_content[CONTENT_LIMIT];
	struct error serial_error = {}, parallel_error = {};

	if (size > COPY_DISTANCE || !compression_detect(data, size))
		return 0;
	AUTO_FREE uint8_t *copies = memory_alloc(COPY_COUNT, COPY_DISTANCE);

	for (size_t i = 0; i < COPY_COUNT; i++)
		memcpy(copies + i * COPY_DISTANCE, data, size);
	const char *path = fuzz_write_file("compressed", copies, (COPY_COUNT - 1) * COPY_DISTANCE + size);
	const int64_t content_size = decode_file(path, 1, serial_content, &serial_error);

	if (decode_file(path, 3, parallel_content, &parallel_error) != content_size ||
	    strcmp(serial_error.text, parallel_error.text) != 0 ||
	    memcmp(serial_content, parallel_content, (size_t)max_i64(content_size, 0)) != 0)
		abort();
	return 0;
}
