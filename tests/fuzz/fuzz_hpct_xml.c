/* An input is an experiment.xml and then up to three files of values, each after a line "\f\fNAME". */
#include "database.h"
#include "fuzz.h"

#include "base/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MARK "\f\f"

enum { MAX_FILES = 3 };

static const uint8_t *find_text(const uint8_t *from, const uint8_t *end, const char *text)
{
	const uint8_t *found = memmem(from, (size_t)(end - from), text, strlen(text));

	return found ? found : end;
}

/* Not fuzz_write_file(), which keeps every name. */
static char *write_values(const uint8_t *name, const uint8_t *end)
{
	const uint8_t *name_end = find_text(name, end, "\n"), *bytes = name_end + (name_end < end);
	char *path = text_format("%s/%.*s", fuzz_get_directory(), (int)(name_end - name), (const char *)name);
	FILE *file = memchr(name, '/', (size_t)(name_end - name)) ? nullptr : fopen(path, "wx");

	if (!file) {
		free(path);
		return nullptr;
	}
	fwrite(bytes, 1, (size_t)(end - bytes), file);
	fclose(file);
	return path;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const uint8_t *end = data + size, *cursor = find_text(data, end, MARK);
	char *paths[MAX_FILES] = {};

	fuzz_write_file("experiment.xml", data, (size_t)(cursor - data));
	for (size_t i = 0; i < MAX_FILES && cursor < end; i++) {
		const uint8_t *name = cursor + strlen(MARK);

		cursor = find_text(name, end, MARK);
		paths[i] = write_values(name, cursor);
	}
	fuzz_database();
	for (size_t i = 0; i < MAX_FILES; i++) {
		if (paths[i])
			remove(paths[i]);
		free(paths[i]);
	}
	return 0;
}
