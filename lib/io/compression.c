#include "io/compression.h"

#include "base/text.h"

#include <string.h>
#include <strings.h>

const struct compression compressions[COMPRESSION_COUNT] = {
	{ COMPRESSION_GZIP, "gzip", ".gz", "member", "gunzip", .magics = { { 2, "\x1f\x8b" } },
	  .data_frame = { 9, "\x1f\x8b\x08", "\0\0\0\x1f\xff\xff\xff\xff\x06" } },
	/* The second magic number is that of a skippable frame, with which pzstd begins. */
	{ COMPRESSION_ZSTD, "zstd", ".zst", "frame", "zstdcat",
	  .magics = { { 4, "\x28\xb5\x2f\xfd" }, { 4, "\x50\x2a\x4d\x18", "\x0f" } },
	  .data_frame = { 4, "\x28\xb5\x2f\xfd" } },
	{ COMPRESSION_XZ, "xz", ".xz", "stream", "xzcat", .magics = { { 6, "\3757zXZ\0" } },
	  .data_frame = { 6, "\3757zXZ\0" } },
	{ COMPRESSION_BZIP2, "bzip2", ".bz2", "stream", "bzcat", .magics = { { 4, "BZh0", "\0\0\0\x0f" } },
	  .data_frame = { 10, "BZh01AY&SY", "\0\0\0\x0f" } },
};

/* Compares as much of `magic` as fits in `size` bytes. */
static bool matches_magic(const struct compression_magic *magic, const uint8_t *bytes, size_t size)
{
	for (size_t i = 0; i < min_size(size, magic->size); i++)
		if ((bytes[i] & ~magic->ignored_bits[i]) != magic->bytes[i])
			return false;
	return magic->size > 0;
}

bool compression_may_begin_frame(const struct compression *compression, const uint8_t *bytes, size_t size)
{
	return matches_magic(&compression->magics[0], bytes, size) ||
	       matches_magic(&compression->magics[1], bytes, size);
}

const struct compression *compression_detect(const uint8_t *bytes, size_t size)
{
	for (size_t i = 0; i < COMPRESSION_COUNT; i++)
		if (size >= compressions[i].magics[0].size &&
		    compression_may_begin_frame(&compressions[i], bytes, size))
			return &compressions[i];
	return nullptr;
}

const uint8_t *compression_find_last_frame(const struct compression *compression, const uint8_t *begin,
                                           const uint8_t *end)
{
	const struct compression_magic *magic = &compression->data_frame;

	do
		end = memrchr(begin, magic->bytes[0], (size_t)(end - begin));
	while (end && !matches_magic(magic, end, magic->size));
	return end;
}

size_t compression_get_stem_length(const char *path)
{
	const char *suffix = strrchr(path, '.');

	for (size_t i = 0; suffix && i < COMPRESSION_COUNT; i++)
		if (strcasecmp(suffix, compressions[i].suffix) == 0)
			return (size_t)(suffix - path);
	return strlen(path);
}

char *compression_format_variant(const char *path, size_t variant)
{
	return text_format("%.*s%s", (int)compression_get_stem_length(path), path,
	                   variant ? compressions[variant - 1].suffix : "");
}
