/* The identity of a recording: the trace, profile or report of one execution, however often it has been read. */
#pragma once

#include "base/memory.h"
#include "rawdata/document.h"

struct recording_value {
	uint64_t key; /* a hash of its name */
	double value;
};

/* The values of a run that do not depend on the options of its reader. */
struct recording {
	VECTOR(struct recording_value) values; /* by ascending key */
	uint64_t shape;                        /* a hash of the keys */
	int64_t bucket; /* equal or adjacent for all results of one recording that have one shape */
};

/* A failed run, or one without measured values, is described by a hash of its complete `document`. */
[[nodiscard]] struct recording recording_describe(const struct rawdata *document);

/* Whether two runs of one path, of any scope, come from the same recording: they have measured values in common, and
 * all of those are equal. */
bool recording_matches(const struct recording *first, const struct recording *second);

/* The same for two documents. A failed run, or nullptr, is the same as no other. */
bool recording_is_same(const struct rawdata *first_run, const struct rawdata *second_run);

void recording_free(struct recording *recording);
