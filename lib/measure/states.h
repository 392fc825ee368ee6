/* The time that each thread spends in the Running, I/O and fork/join states. */
#pragma once

#include "measure/spans.h"
#include "trace/pass.h"

#include <math.h>

/* The threads from `first` up to, and excluding, `end`. */
struct thread_range {
	uint32_t first, end;
};

/* The input that all measures need to write their results: the participating threads and their useful times. */
struct thread_summary {
	const struct trace *trace;
	const struct interval_set *focus;
	struct mode mode;
	int64_t end_ns;         /* of the trace */
	int64_t runtime_ns;     /* within the focus */
	bool has_useful;        /* there are Running states, and none overlaps another state */
	bool are_streams_known; /* the run has no GPU, or the trace identifies its streams */
	int64_t *useful_ns;     /* for each thread */
	bool *has_run;          /* for each thread: it has a Running state, within the focus or not */
	bool *is_host;          /* for each thread: it is a CPU thread that ran or called MPI */
	uint32_t *host_counts;  /* for each task */
	uint32_t host_count, running_count;
	uint32_t used_task_count, max_host_count; /* of the tasks that have a host thread */
};

static inline void summary_count_host(struct thread_summary *summary, uint32_t thread)
{
	const uint32_t count = ++summary->host_counts[summary->trace->threads[thread].process];

	summary->host_count++;
	summary->used_task_count += count == 1;
	summary->max_host_count = (uint32_t)max_size(summary->max_host_count, count);
}

/* A zeroed struct is empty. */
struct statistics {
	wide_sum total;
	int64_t max;
	uint32_t count;
};

static inline void statistics_add(struct statistics *statistics, int64_t value)
{
	statistics->total += (uint64_t)value;
	statistics->max = max_i64(statistics->max, value);
	statistics->count++;
}

static inline void statistics_merge(struct statistics *statistics, const struct statistics *other)
{
	statistics->total += other->total;
	statistics->max = max_i64(statistics->max, other->max);
	statistics->count += other->count;
}

static inline double statistics_get_mean(const struct statistics *statistics)
{
	return statistics->count ? (double)((long double)statistics->total / statistics->count) : 0;
}

/* Sets `total_key` and the next two keys, the mean and the maximum. With nullptr they are not available. */
static inline void statistics_write(const struct statistics *values, struct rawdata *document, enum raw_key total_key)
{
	rawdata_set_quantity(document, total_key, values ? (double)values->total : NAN);
	rawdata_set_quantity(document, total_key + 1, values ? statistics_get_mean(values) : NAN);
	rawdata_set_quantity(document, total_key + 2, values ? (double)values->max : NAN);
}

/* The members that nearly every record accesses, in one cache line. */
struct thread_states {
	struct spans running;
	int64_t end_ns;        /* of its latest state */
	int64_t last_event_ns; /* of any type */
	int64_t position_ns;   /* of its latest state or selected event */
};

static_assert(sizeof(struct thread_states) == CACHE_LINE);

struct thread_other_states {
	int64_t first_activity_ns; /* when it first ran or did I/O */
	struct spans io, fork_join;
};

struct states {
	const struct interval_set *focus;
	struct thread_states *threads;
	struct thread_other_states *others;
	const struct trace_work *work; /* that contains the current record */
	uint64_t overlap_count;
	bool has_running_overlap;
	struct trace_record first_overlap;
	uint64_t first_overlap_number; /* of that record in the pass */
};

/* Slow path of states_add_state(): the previous state of the thread has not ended. */
void states_add_overlapping(struct states *states, const struct trace_record *state);

static inline void states_record_activity(struct states *states, const struct trace_record *record)
{
	states->others[record->thread].first_activity_ns =
		min_i64(states->others[record->thread].first_activity_ns, record->time_ns);
}

INLINE void states_add_state(struct states *states, const struct trace_record *state)
{
	struct thread_states *thread = &states->threads[state->thread];

	if (UNLIKELY(state->time_ns < thread->end_ns))
		states_add_overlapping(states, state);
	else
		thread->end_ns = state->end_ns;
	if (state->kind == TRACE_RUNNING) {
		if (UNLIKELY(!thread->running.end_ns))
			states_record_activity(states, state);
		spans_add(&thread->running, states->focus, state->time_ns, state->end_ns);
	} else if (state->kind == TRACE_IO || state->kind == TRACE_FORK_JOIN) {
		struct thread_other_states *other = &states->others[state->thread];

		spans_add(state->kind == TRACE_IO ? &other->io : &other->fork_join, states->focus, state->time_ns,
		          state->end_ns);
	}
}

/* The useful time of `thread` so far, within the focus. */
static inline int64_t states_get_useful_ns(const struct states *states, uint32_t thread, int64_t now_ns)
{
	return spans_get_focused_ns(&states->threads[thread].running, states->focus, now_ns);
}

/* Adds the overlaps of another shard. */
void states_merge(struct states *states, const struct states *other);

/* Fills in `useful_ns`, `has_run`, `running_count` and `has_useful`, and warns if the last is false. */
void states_summarize_threads(const struct states *states, struct thread_summary *summary, bool has_states,
                              struct rawdata *document);

/* Writes useful time in total, per thread and per node, and the counts of participating threads. */
void states_write_rawdata(const struct thread_summary *summary, struct rawdata *document);
