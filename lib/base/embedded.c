#include "base/embedded.h"

#include <string.h>

const struct embedded_file *embedded_find(const char *name)
{
	for (size_t i = 0; i < embedded_all.count; i++)
		if (strcmp(embedded_all.files[i].name, name) == 0)
			return &embedded_all.files[i];
	return nullptr;
}

struct embedded_directory embedded_list(const char *directory)
{
	const size_t length = strlen(directory);
	struct embedded_directory found = {};

	/* The names are sorted, so the files of a directory are adjacent. */
	for (size_t i = 0; i < embedded_all.count; i++) {
		const struct embedded_file *file = &embedded_all.files[i];

		if (strncmp(file->name, directory, length) == 0 && file->name[length] == '/' && found.count++ == 0)
			found.files = file;
	}
	return found;
}
