/* The total length of intervals that are added in time order, such as the Running states of a thread. A zeroed struct
 * is empty. */
#pragma once

#include "base/interval_set.h"
#include "trace/batch.h"

struct spans {
	int64_t begin_ns, end_ns; /* the latest span; `end_ns` may be in the future, or TRACE_OPEN_NS */
	int64_t earlier_end_ns;
	int64_t earlier_ns,
		earlier_focused_ns; /* total length of the earlier spans, and of their parts within the focus */
};

/* In this function and the next, `until_ns` must be at least `begin_ns`. */
static inline int64_t spans_get_total_ns(const struct spans *spans, int64_t until_ns)
{
	return spans->earlier_ns + min_i64(spans->end_ns, until_ns) - spans->begin_ns;
}

static inline int64_t spans_get_focused_ns(const struct spans *spans, const struct interval_set *focus,
                                           int64_t until_ns)
{
	return spans->earlier_focused_ns +
	       interval_set_sum_between(focus, spans->begin_ns, min_i64(spans->end_ns, until_ns));
}

/* Begins a span, and truncates the previous span at `begin_ns`. */
static inline void spans_add(struct spans *spans, const struct interval_set *focus, int64_t begin_ns, int64_t end_ns)
{
	const int64_t ended_ns = min_i64(spans->end_ns, begin_ns);

	*spans = (struct spans){ begin_ns, end_ns, ended_ns > spans->begin_ns ? ended_ns : spans->earlier_end_ns,
		                 spans_get_total_ns(spans, begin_ns), spans_get_focused_ns(spans, focus, begin_ns) };
}

static inline void spans_close(struct spans *spans, int64_t time_ns)
{
	if (spans->end_ns == TRACE_OPEN_NS)
		spans->end_ns = time_ns;
}

/* An event with a nonzero value begins a span, and the value 0 ends it. */
static inline void spans_add_event(struct spans *spans, const struct interval_set *focus,
                                   const struct trace_record *event)
{
	if (!event->value)
		spans_close(spans, event->time_ns);
	else if (spans->end_ns != TRACE_OPEN_NS)
		spans_add(spans, focus, event->time_ns, TRACE_OPEN_NS);
}

/* Whether a span overlaps the interval from `from_ns` to `now_ns`. */
static inline bool spans_overlap_interval(const struct spans *spans, int64_t from_ns, int64_t now_ns)
{
	return now_ns > from_ns &&
	       (min_i64(spans->end_ns, now_ns) > spans->begin_ns ? spans->end_ns : spans->earlier_end_ns) > from_ns;
}

/* The union of intervals that may overlap. A zeroed struct is empty. */
struct coverage {
	struct spans spans;
	int64_t known_end_ns;
	uint32_t open_count;
};

static inline void coverage_add(struct coverage *coverage, const struct interval_set *focus, int64_t begin_ns,
                                int64_t end_ns)
{
	if (begin_ns > coverage->spans.end_ns)
		spans_add(&coverage->spans, focus, begin_ns, begin_ns);
	coverage->open_count += end_ns == TRACE_OPEN_NS;
	coverage->known_end_ns = max_i64(coverage->known_end_ns, end_ns == TRACE_OPEN_NS ? begin_ns : end_ns);
	coverage->spans.end_ns = coverage->open_count ? TRACE_OPEN_NS : coverage->known_end_ns;
}

/* Ends one of the intervals that were added as TRACE_OPEN_NS. */
static inline void coverage_close(struct coverage *coverage, int64_t time_ns)
{
	coverage->known_end_ns = max_i64(coverage->known_end_ns, time_ns);
	if (!--coverage->open_count)
		coverage->spans.end_ns = coverage->known_end_ns;
}
