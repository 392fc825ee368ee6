/* Splits each thread of a trace into bursts at its counter samples. */
#pragma once

#include "carm/burst_list.h"
#include "carm/window.h"
#include "trace/trace.h"

constexpr uint32_t CARM_SET_LIMIT = 256;

/* Which counters the bursts of a trace have, given its counter sets. */
enum carm_coverage {
	CARM_COMPLETE, /* every burst has FLOP and memory samples */
	CARM_PARTIAL,  /* every burst has both or neither */
	CARM_SPLIT,    /* some bursts have only a subset, so sums are extrapolated from rates */
};

struct carm_bursts {
	struct carm_counters counters;
	struct carm_burst_list *thread_bursts; /* each list covers the time from 0 to `end_ns` without gaps */
	uint32_t thread_count;
	int64_t end_ns;
	uint64_t count;
	double totals[CARM_COUNTER_LIMIT];
	carm_mask set_masks[CARM_SET_LIMIT];
	enum carm_coverage coverage;
};

/* Reads the records of `trace`, in several passes if they are out of order, and fills `window` if it is an event
 * window. Adds metadata and warnings to `document`. Free the bursts even if this fails. */
[[nodiscard]] int carm_bursts_read(struct carm_bursts *bursts, struct trace *trace, struct carm_assumptions assumptions,
                                   const struct trace_read_options *read_options, struct carm_window *window,
                                   struct rawdata *document, struct error *error);

/* Whether the burst precedes a thread's first counter sample or follows its last. */
static inline bool carm_burst_is_edge(const struct carm_burst *burst)
{
	return !burst->set && !burst->sampled;
}

/* The counters whose counts in `burst` are known. Unless sets rotate, a counter without a sample counted 0. */
carm_mask carm_bursts_get_known_mask(const struct carm_bursts *bursts, const struct carm_burst *burst);

void carm_bursts_free(struct carm_bursts *bursts);
