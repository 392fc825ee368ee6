/* The rules for samples of hardware counters, which the measures and the roofline share. A sample is the count since
 * the previous sample of its thread, so it belongs to the time that it ends. */
#pragma once

#include "trace/batch.h"

/* The counter set of one thread. Sets are numbered from 1; 0 means that none has been named. All zero is the start. */
struct trace_counter_set {
	int64_t since_ns;
	uint8_t current, previous;
};

/* A counter that wrapped gives a negative difference, which is no count. */
static inline bool trace_is_wrapped_sample(const struct trace_record *sample)
{
	return (int64_t)sample->value < 0;
}

/* Applies a TRACE_COUNTER_SET record. The ids map to the numbers below `set_limit`, which is at most 256.
 * Naming the current set again is no change. */
static inline void trace_change_counter_set(struct trace_counter_set *set, const struct trace_record *event,
                                            uint32_t set_limit)
{
	const uint8_t next = (uint8_t)(1 + event->value % (set_limit - 1));

	if (next == set->current)
		return;
	if (set->since_ns != event->time_ns)
		set->previous = set->current;
	set->current = next;
	set->since_ns = event->time_ns;
}

static inline bool trace_is_at_set_change(const struct trace_counter_set *set, const struct trace_record *sample)
{
	return set->since_ns == sample->time_ns && set->current;
}

/* The set that was active during the time that `sample` ends. */
static inline uint8_t trace_get_sampled_set(const struct trace_counter_set *set, const struct trace_record *sample)
{
	return set->since_ns == sample->time_ns ? set->previous : set->current;
}
