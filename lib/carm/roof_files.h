/* The result files of the CARM benchmarks. See carm(5). */
#pragma once

#include "base/string_list.h"
#include "carm/roof.h"

struct carm_roof_list {
	struct carm_roof *items;
	size_t count, capacity;
};

/* A row of a CSV file is a complete roof. A record of benchmarks.jsonl is a partial roof: one bandwidth or one peak. */
struct carm_roofs {
	char *name; /* for messages */
	struct carm_roof_list rows, partials;
};

/* Returns `text` in the canonical form in which attributes are compared, truncated if it is too long. */
struct carm_attribute_text carm_normalize_attribute(enum carm_attribute attribute, const char *text);

/* $CARM_ROOFS, or else the CARM tools' data directory if it has roof files, or else nullptr. The caller frees it. */
[[nodiscard]] char *carm_roofs_find_default_path(void);

/* Reads a roof file, or those in a directory, and protects them from being overwritten. Free the roofs even if this
 * fails. */
[[nodiscard]] int carm_roofs_read(struct carm_roofs *roofs, const char *path, struct error *error);

void carm_roofs_free(struct carm_roofs *roofs);

/* The files at any depth below `directory` that carm_roofs_read() reads. The caller frees the list. */
[[nodiscard]] struct string_list carm_roofs_list_files(const char *directory);
