#include "measure/io.h"

static enum io_operation classify_operation(const struct trace *trace, const struct trace_record *event)
{
	const enum trace_role role = trace_get_operation(trace, event->kind, event->value).role;

	static_assert(TRACE_ROLE_CONTROL - TRACE_ROLE_READ == IO_CONTROL);
	return role >= TRACE_ROLE_READ && role <= TRACE_ROLE_CONTROL ? (enum io_operation)(role - TRACE_ROLE_READ)
	                                                             : IO_OTHER;
}

void io_add_event(struct io *io, const struct trace_record *event)
{
	const enum io_kind kind = event->kind == TRACE_FLUSH      ? IO_FLUSH
	                          : event->kind == TRACE_POSIX_IO ? IO_POSIX
	                                                          : IO_MPI;
	struct thread_io *thread = &io->threads[event->thread];
	struct io_call *call = &thread->calls[kind];
	const int64_t focused_ns = spans_get_focused_ns(&thread->spans[kind], io->states->focus, event->time_ns);

	if (kind != IO_FLUSH)
		thread->operation_ns[call->operation] += focused_ns - call->before_ns;
	*call = (struct io_call){ classify_operation(io->trace, event), focused_ns };
	spans_add_event(&thread->spans[kind], io->states->focus, event);
	states_record_activity(io->states, event);
	io->has_occurred[kind] |= event->value != 0;
	io->busy_until_ns[event->thread] = max_i64(
		thread->spans[IO_FLUSH].end_ns, max_i64(thread->spans[IO_POSIX].end_ns, thread->spans[IO_MPI].end_ns));
}

int64_t io_get_operation_ns(const struct io *io, uint32_t thread, enum io_operation operation, int64_t now_ns)
{
	const struct thread_io *thread_io = &io->threads[thread];

	if (!io->busy_until_ns[thread])
		return 0;
	int64_t time_ns = thread_io->operation_ns[operation];

	for (enum io_kind kind = IO_POSIX; kind < IO_KIND_COUNT; kind++)
		if (thread_io->calls[kind].operation == operation)
			time_ns += spans_get_focused_ns(&thread_io->spans[kind], io->states->focus, now_ns) -
			           thread_io->calls[kind].before_ns;
	return time_ns;
}

/* Writes the statistics over the host threads. The key after the maximum is the standard deviation. */
static void write_call_times(const struct io *io, const struct thread_summary *summary, enum io_kind kind,
                             enum raw_key total_key, struct rawdata *document)
{
	const uint32_t thread_count = summary->trace->thread_count;
	struct statistics statistics = {};
	double squares = 0;

	for (uint32_t i = 0; i < thread_count; i++)
		if (summary->is_host[i])
			statistics_add(&statistics, io_get_time_ns(io, summary, i, kind));
	for (uint32_t i = 0; i < thread_count && statistics.total; i++) {
		const double deviation =
			(double)io_get_time_ns(io, summary, i, kind) - statistics_get_mean(&statistics);

		squares += summary->is_host[i] ? deviation * deviation : 0;
	}
	statistics_write(&statistics, document, total_key);
	rawdata_set_quantity(document, total_key + 3, sqrt(squares / statistics.count));
}

static void write_operation_times(const struct io *io, const struct thread_summary *summary, struct rawdata *document)
{
	double data_ns = 0, management_ns = 0, critical_ns = 0;

	for (enum io_operation operation = 0; operation < IO_OPERATION_COUNT; operation++) {
		struct statistics statistics = {};

		for (uint32_t i = 0; i < summary->trace->thread_count; i++)
			if (summary->is_host[i])
				statistics_add(&statistics, io_get_operation_ns(io, i, operation, summary->end_ns));
		*(operation == IO_READ || operation == IO_WRITE ? &data_ns : &management_ns) +=
			(double)statistics.total;
		critical_ns += (double)statistics.max;
	}
	rawdata_set_quantity(document, RAW_IO_DATA_ACCESS, data_ns);
	rawdata_set_quantity(document, RAW_IO_FILE_MANAGEMENT, management_ns);
	rawdata_set_quantity(document, RAW_IO_CRITICAL_PATH, critical_ns);
}

void io_write_rawdata(const struct io *io, const struct thread_summary *summary, struct rawdata *document)
{
	struct statistics flushing = {}, in_state = {}, with_useful = {};

	for (uint32_t i = 0; i < summary->trace->thread_count; i++) {
		const int64_t flush_ns = io_get_time_ns(io, summary, i, IO_FLUSH);
		const int64_t state_ns =
			spans_get_focused_ns(&io->states->others[i].io, summary->focus, summary->end_ns);

		if (flush_ns)
			statistics_add(&flushing, flush_ns);
		if (state_ns)
			statistics_add(&in_state, state_ns);
		if (summary->has_run[i])
			statistics_add(&with_useful, summary->useful_ns[i] + io_get_time_ns(io, summary, i, IO_POSIX));
	}
	statistics_write(&flushing, document, RAW_FLUSHING_TOT);
	write_call_times(io, summary, IO_POSIX, RAW_IO_TOT, document);
	write_call_times(io, summary, IO_MPI, RAW_MPIIO_TOT, document);
	statistics_write(&in_state, document, RAW_IO_STATE_TOT);
	write_operation_times(io, summary, document);
	if (summary->has_useful) {
		rawdata_set_quantity(document, RAW_USEFUL_PLUS_IO_AVG, statistics_get_mean(&with_useful));
		rawdata_set_quantity(document, RAW_USEFUL_PLUS_IO_MAX, (double)with_useful.max);
	}
}
