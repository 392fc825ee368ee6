#include "paraver/paths.h"

#include "base/memory.h"
#include "base/text.h"
#include "io/compression.h"

#include <string.h>
#include <strings.h>
#include <unistd.h>

/* The length of `path` without a compression suffix, and without `extension` if that precedes it. */
static size_t strip_extension(const char *path, const char *extension)
{
	const size_t length = compression_get_stem_length(path), size = strlen(extension);

	return length >= size && strncasecmp(path + length - size, extension, size) == 0 ? length - size : length;
}

char *paraver_replace_extension(const char *path, const char *extension)
{
	return text_format("%.*s%s", (int)strip_extension(path, ".prv"), path, extension);
}

char *paraver_find_companion(const char *path, const char *extension)
{
	AUTO_FREE char *uncompressed_path = paraver_replace_extension(path, extension);

	for (size_t i = 0; i < COMPRESSION_VARIANT_COUNT; i++) {
		AUTO_FREE char *candidate = compression_format_variant(uncompressed_path, i);

		if (access(candidate, F_OK) == 0)
			return text_copy(candidate);
	}
	return text_copy(uncompressed_path);
}

bool paraver_has_extension(const char *path, const char *extension)
{
	return strip_extension(path, extension) < compression_get_stem_length(path);
}

bool paraver_is_auxiliary_file(const char *path)
{
	return paraver_has_extension(path, ".pcf") || paraver_has_extension(path, ".row") ||
	       paraver_has_extension(path, ".sim.prv");
}
