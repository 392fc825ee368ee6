/* Which bursts become points, and how they are summed. */
#pragma once

#include "carm/bursts.h"
#include "carm/point.h"
#include "syntax/options.h"

/* The options that neither drop nor sum bursts, and that a study therefore accepts. */
enum { READ_WINDOW_EVENT, READ_ACCESS_BYTES, READ_SVE_BITS, CARM_READ_OPTION_COUNT };

extern const struct option_spec carm_read_options[CARM_READ_OPTION_COUNT + 1];

struct carm_assumptions carm_get_assumptions(const struct options *options);

enum carm_filter_option {
	FILTER_WINDOW,
	FILTER_WINDOW_UNIT,
	FILTER_MASK,
	FILTER_THREAD,
	FILTER_ISA,
	FILTER_PRECISION,
	FILTER_MIN_AI,
	FILTER_MIN_GFLOPS,
	FILTER_MIN_DUR,
	FILTER_FROM,
	FILTER_TO,
	FILTER_SYNC,
	FILTER_ACCUMULATE,
	FILTER_BY,
	FILTER_OPTION_COUNT
};

extern const struct option_spec carm_filter_options[FILTER_OPTION_COUNT + 1];

/* The first three are the choices of --by. */
enum carm_grouping { CARM_BY_VALUE, CARM_BY_THREAD, CARM_BY_ALL, CARM_BY_RUN, CARM_BY_BURST, CARM_GROUPING_COUNT };

static inline bool carm_grouping_joins_threads(enum carm_grouping grouping)
{
	return grouping == CARM_BY_VALUE || grouping == CARM_BY_ALL;
}

static inline bool carm_grouping_joins_values(enum carm_grouping grouping)
{
	return grouping == CARM_BY_THREAD || grouping == CARM_BY_ALL;
}

struct carm_filter {
	enum carm_grouping grouping;
	bool keeps_all, masks;
	uint32_t isas, precisions; /* bit sets of the selected values; 0 selects all */
	double min_ai, min_gflops;
	int64_t min_dur_ns, from_ns, to_ns;
	bool *skips_thread; /* indexed by thread; nullptr selects all */
	carm_mask classes;  /* the counters of the selected ISAs and precisions */
};

/* Parses the options that do not depend on a file. A failure is a usage error. */
[[nodiscard]] int carm_filter_init(struct carm_filter *filter, const struct options *options, struct error *error);

/* Resolves --thread and --sync, and reads or initializes `window`. Free `filter` and `window` even if this fails. */
[[nodiscard]] int carm_filter_open(struct carm_filter *filter, struct carm_window *window,
                                   const struct options *options, const struct trace *trace, struct error *error);

/* Sets `classes`. Fails if the counters do not distinguish the selected ISAs or precisions; the error does not name
 * the file. */
[[nodiscard]] int carm_filter_select_classes(struct carm_filter *filter, const struct carm_counters *counters,
                                             struct error *error);

/* Whether `burst`, whose metrics are in `point`, passes every filter except --thread. */
bool carm_filter_accepts(const struct carm_filter *filter, const struct carm_point *point,
                         const struct carm_burst *burst);

void carm_filter_free(struct carm_filter *filter);
