/* An iterator over the points of a trace: its bursts in order of thread and time, filtered and summed. */
#pragma once

#include "carm/filter.h"

struct carm_sum {
	struct carm_point point;
	double counts[CARM_COUNTER_LIMIT];
	int64_t measured_ns[CARM_COUNTER_LIMIT];
};

struct carm_iterator {
	const struct carm_bursts *bursts;
	const struct carm_window *window;
	struct carm_filter filter;

	uint32_t next_thread;
	struct carm_cursor cursor;
	size_t window_step_index;
	struct carm_burst burst;
	struct carm_point point; /* of `burst` */
	bool has_pending_burst;  /* `burst` did not belong to the previous sum, and starts the next */

	VECTOR(struct carm_sum) sums; /* for CARM_BY_VALUE and CARM_BY_ALL */
	size_t next_sum;
};

/* `bursts`, `window` and the arrays of `filter` must outlive the iterator. */
struct carm_iterator carm_iterator_new(const struct carm_bursts *bursts, const struct carm_window *window,
                                       const struct carm_filter *filter);

/* Returns false after the last point. The metrics that depend on a roof are NAN. */
bool carm_iterator_next(struct carm_iterator *iterator, struct carm_point *point);

void carm_iterator_free(struct carm_iterator *iterator);
