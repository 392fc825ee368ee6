/* Disjoint intervals of time, added in order, and their total length up to any time. */
#pragma once

#include "base/memory.h"

struct interval {
	int64_t begin_ns, end_ns; /* INT64_MAX while it is open */
	int64_t before_ns;        /* the total length of the earlier intervals */
};

struct interval_set {
	struct interval last;
	VECTOR(struct interval) earlier;
};

/* If `is_open`, an interval begins at 0. Free `earlier.items` when done. */
static inline struct interval_set interval_set_make(bool is_open)
{
	return (struct interval_set){ .last = { 0, is_open ? INT64_MAX : 0, 0 } };
}

static inline bool interval_set_is_open(const struct interval_set *set)
{
	return set->last.end_ns == INT64_MAX;
}

/* Whether the set covers all time so far. */
static inline bool interval_set_covers_all(const struct interval_set *set)
{
	return set->last.begin_ns == 0 && interval_set_is_open(set);
}

/* Begins or ends an interval, unless the set is already in that state. Times must not decrease. */
void interval_set_update(struct interval_set *set, bool is_open, int64_t time_ns);

/* The last interval that begins at or before `time_ns`, or an empty one. */
struct interval interval_set_find(const struct interval_set *set, int64_t time_ns);

/* The total length of the intervals before `time_ns`. */
static inline int64_t interval_set_sum_until(const struct interval_set *set, int64_t time_ns)
{
	const struct interval found =
		UNLIKELY(time_ns < set->last.begin_ns) ? interval_set_find(set, time_ns) : set->last;

	return found.before_ns + min_i64(time_ns, found.end_ns) - found.begin_ns;
}

static inline int64_t interval_set_sum_between(const struct interval_set *set, int64_t begin_ns, int64_t end_ns)
{
	if (begin_ns >= set->last.begin_ns && end_ns <= set->last.end_ns)
		return end_ns - begin_ns;
	return interval_set_sum_until(set, end_ns) - interval_set_sum_until(set, begin_ns);
}
