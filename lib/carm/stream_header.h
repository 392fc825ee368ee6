/* The first line of a burst stream: a rawdata document that describes the entire trace. See carm(5). */
#pragma once

#include "base/string_table.h"
#include "carm/filter.h"
#include "carm/roof_selection.h"

/* The parsed header. */
struct carm_header {
	struct rawdata *document; /* owns the strings */
	const char *trace, *date;
	const char *window;          /* its name, or nullptr */
	struct string_table threads; /* their names */
	int64_t end_ns;
	int64_t count; /* of the lines that follow, or -1 */
	enum carm_grouping grouping;
	bool has_loads_and_stores, has_precision, has_isa;
	struct carm_workload workload;
	struct carm_legend legend;
	/* Only under CARM_SPLIT: one sum for each window value, then the total. */
	VECTOR(struct carm_point) sums;
};

struct carm_workload carm_compute_workload(const struct carm_bursts *bursts, const struct trace *trace);

/* Adds the thread names, the "roofline" object and counter warnings to `document`. */
void carm_header_write(struct rawdata *document, const struct trace *trace, const struct carm_bursts *bursts,
                       const struct carm_window *window, const struct carm_filter *filter);

/* Takes ownership of `document`. The error does not name the file. Free the header even if this fails. */
[[nodiscard]] int carm_header_read(struct carm_header *header, struct rawdata *document, struct error *error);

void carm_header_free(struct carm_header *header);
