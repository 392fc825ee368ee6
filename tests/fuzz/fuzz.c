#include "fuzz.h"

#include "base/memory.h"
#include "base/text.h"
#include "io/path.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *fuzz_get_directory(void)
{
	static char *directory;

	if (!directory) {
		directory = text_format("%s/fuzz.XXXXXX", getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp");
		if (!mkdtemp(directory))
			abort();
	}
	return directory;
}

static const char *intern_path(const char *name)
{
	static VECTOR(char *) paths;

	for (size_t i = 0; i < paths.count; i++)
		if (strcmp(path_get_basename(paths.items[i]), name) == 0)
			return paths.items[i];
	VECTOR_PUSH(&paths, text_format("%s/%s", fuzz_get_directory(), name));
	return paths.items[paths.count - 1];
}

const char *fuzz_write_file(const char *name, const uint8_t *data, size_t size)
{
	const char *path = intern_path(name);
	FILE *file = fopen(path, "w");

	if (!file || fwrite(data, 1, size, file) != size || fclose(file) != 0)
		abort();
	return path;
}
