/* POSIX I/O, MPI-IO and the tracer's flushes. All three have the same state, so only events distinguish them. */
#pragma once

#include "measure/states.h"

enum io_kind { IO_FLUSH, IO_POSIX, IO_MPI, IO_KIND_COUNT };
enum io_operation { IO_READ, IO_WRITE, IO_OPEN, IO_CLOSE, IO_SEEK, IO_CONTROL, IO_OTHER, IO_OPERATION_COUNT };

struct thread_io {
	struct spans spans[IO_KIND_COUNT];
	struct io_call {
		enum io_operation operation;
		int64_t before_ns; /* the focused length of its spans at its entry */
	} calls[IO_KIND_COUNT];
	int64_t operation_ns[IO_OPERATION_COUNT];
};

struct io {
	const struct trace *trace;
	struct states *states;
	struct thread_io *threads;
	bool has_occurred[IO_KIND_COUNT];
	int64_t *busy_until_ns; /* for each thread: the end of its latest span of any kind */
};

/* Adds a TRACE_FLUSH, TRACE_POSIX_IO or TRACE_MPI_IO event. */
void io_add_event(struct io *io, const struct trace_record *event);

static inline int64_t io_get_time_ns(const struct io *io, const struct thread_summary *summary, uint32_t thread,
                                     enum io_kind kind)
{
	return spans_get_focused_ns(&io->threads[thread].spans[kind], summary->focus, summary->end_ns);
}

/* The time of `thread` in `operation` up to `now_ns`, within the focus, an open call included. */
int64_t io_get_operation_ns(const struct io *io, uint32_t thread, enum io_operation operation, int64_t now_ns);

void io_write_rawdata(const struct io *io, const struct thread_summary *summary, struct rawdata *document);
