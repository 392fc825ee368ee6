/* The files under pipelines/, except its examples/, compiled in so that a copied command works alone. */
#pragma once

#include "base/common.h"

struct embedded_file {
	const char *name;  /* the path below pipelines/: "make/rules.mk" */
	const char *bytes; /* followed by a NUL that `size` does not count */
	size_t size;
};

struct embedded_directory {
	const struct embedded_file *files;
	size_t count;
};

/* Every file, in the byte order of the names. tools/build/embed generates it. */
extern const struct embedded_directory embedded_all;

/* The file of that name, or nullptr. */
const struct embedded_file *embedded_find(const char *name);

/* The files at any depth below `directory` ("reports", with no slash at the end), in the byte order of their names. */
struct embedded_directory embedded_list(const char *directory);
