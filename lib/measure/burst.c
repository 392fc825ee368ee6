#include "measure/burst.h"

void burst_add_event(struct burst *burst, const struct trace_record *event)
{
	struct thread_burst *thread = &burst->threads[event->thread];
	const struct interval_set *focus = burst->states->focus;
	const int64_t running_ns = states_get_useful_ns(burst->states, event->thread, event->time_ns);
	const double length_ns = (double)(event->time_ns - thread->last_ns);
	const double focused_ns = (double)interval_set_sum_between(focus, thread->last_ns, event->time_ns);
	/* The first value may include MPI_Init, which precedes the interval. */
	const double mpi_ns = thread->has_mpi_time ? (double)event->value : fmin((double)event->value, length_ns);

	if (thread->has_events)
		thread->useful_ns +=
			focused_ns - mpi_ns * (length_ns > 0 ? focused_ns / length_ns : interval_set_is_open(focus));
	else
		thread->useful_ns = (double)running_ns;
	thread->has_events = burst->has_events = true;
	thread->has_mpi_time |= event->value != 0;
	thread->last_ns = event->time_ns;
	thread->running_at_last_ns = running_ns;
}

static double get_useful_ns(const struct burst *burst, const struct thread_summary *summary, uint32_t thread)
{
	return round(burst->threads[thread].useful_ns) +
	       (double)(summary->useful_ns[thread] - burst->threads[thread].running_at_last_ns);
}

void burst_write_rawdata(const struct burst *burst, const struct thread_summary *summary, struct rawdata *document)
{
	const uint32_t thread_count = summary->trace->thread_count;
	struct statistics useful = {};
	bool is_valid = true;

	for (uint32_t i = 0; i < thread_count && is_valid; i++) {
		is_valid = get_useful_ns(burst, summary, i) >= 0;
		if (summary->is_host[i] && is_valid)
			statistics_add(&useful, (int64_t)get_useful_ns(burst, summary, i));
	}
	if (!is_valid)
		rawdata_warn(document,
		             "is in burst mode, but the reported time in MPI exceeds the elapsed time, so the "
		             "efficiencies are not available; specify the event type with --mpi-time-type");
	else if (!burst->has_events)
		rawdata_warn(document,
		             "is in burst mode, but has no event type with the %s label \"%s\", so the efficiencies "
		             "are not available; trace with MPI statistics on, or specify the event type with "
		             "--mpi-time-type",
		             summary->trace->format->label_source, summary->trace->format->mpi_time_label);
	if (!is_valid || !burst->has_events)
		return;
	statistics_write(&useful, document, RAW_BURST_USEFUL_TOT);
	const struct rawdata_cells column = rawdata_open_column(document, DETAIL_THREADS_BURST_USEFUL);

	for (uint32_t i = 0; i < thread_count; i++)
		rawdata_append_number(column, summary->is_host[i] ? get_useful_ns(burst, summary, i) : NAN);
	if (summary->max_host_count > 1)
		rawdata_warn(document,
		             "is in burst mode with several threads in a task, so the efficiencies are "
		             "approximate: waiting for other threads counts as useful, and their short bursts do not");
}
