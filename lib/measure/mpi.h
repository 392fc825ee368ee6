/* Time in MPI for each thread and each routine. */
#pragma once

#include "measure/states.h"

struct thread_mpi {
	alignas(CACHE_LINE / 2) int64_t since_ns;
	int64_t total_ns;
	uint16_t routine; /* the current call, or TRACE_NO_ROUTINE */
	bool has_called;
};

static_assert(sizeof(struct thread_mpi) == CACHE_LINE / 2);

struct routine_totals {
	wide_sum time_ns;
	uint64_t count;
	enum trace_kind kind;
};

struct mpi {
	const struct trace *trace;
	const struct states *states;
	const struct interval_set *focus;
	struct thread_mpi *threads;
	struct routine_totals routines[TRACE_ROUTINE_COUNT];
};

/* If events of several kinds have the value of one routine, the greatest kind applies, whatever their order. */
static inline void mpi_add_routine_kind(struct routine_totals *totals, enum trace_kind kind)
{
	totals->kind = kind > totals->kind ? kind : totals->kind;
}

/* Whether the current call began within the focus. This is not known at the entry, which may itself open the focus. */
static inline bool mpi_is_call_in_focus(const struct mpi *mpi, const struct thread_mpi *thread)
{
	return interval_set_sum_between(mpi->focus, thread->since_ns, thread->since_ns + 1);
}

/* Adds an event from TRACE_MPI_POINT_TO_POINT to TRACE_MPI_IO. Calls do not nest, so each event ends the previous call.
 */
INLINE void mpi_add_event(struct mpi *mpi, const struct trace_record *event)
{
	struct thread_mpi *thread = &mpi->threads[event->thread];
	const uint16_t routine = trace_get_routine_index(event->value);

	if (thread->routine != TRACE_NO_ROUTINE) {
		const int64_t time_ns = interval_set_sum_between(mpi->focus, thread->since_ns, event->time_ns);

		thread->total_ns += time_ns;
		mpi->routines[thread->routine].time_ns += (uint64_t)time_ns;
		mpi->routines[thread->routine].count += mpi_is_call_in_focus(mpi, thread);
	}
	mpi_add_routine_kind(&mpi->routines[routine], event->kind);
	thread->has_called |= routine != TRACE_NO_ROUTINE;
	thread->routine = routine;
	thread->since_ns = event->time_ns;
}

/* The time that `thread` has spent in MPI so far, within the focus. */
static inline int64_t mpi_get_time_ns(const struct mpi *mpi, uint32_t thread, int64_t now_ns)
{
	const struct thread_mpi *found = &mpi->threads[thread];

	return found->total_ns +
	       (found->routine == TRACE_NO_ROUTINE ? 0 : interval_set_sum_between(mpi->focus, found->since_ns, now_ns));
}

/* Writes the statistics of time outside MPI. `outside_ns` has that time for the first thread of each task. */
void mpi_write_outside_times(const struct thread_summary *summary, const int64_t *outside_ns, struct rawdata *document);

void mpi_write_rawdata(const struct mpi *mpi, const struct thread_summary *summary, struct rawdata *document);

/* Fills `totals` with the totals of each routine up to `now_ns`, including the open calls of `threads`. */
void mpi_get_routine_totals(const struct mpi *mpi, struct thread_range threads, int64_t now_ns,
                            struct routine_totals totals[TRACE_ROUTINE_COUNT]);

/* `wait_ns` has the replay's waiting time for each routine, or is nullptr. */
void mpi_write_routines(const struct mpi *mpi, const struct thread_summary *summary, const uint64_t *wait_ns,
                        struct rawdata *document);
