/* The records of one block of a trace, in the order of the input and independent of its format. */
#pragma once

#include "base/memory.h"

/* The end of a state that lasts until the next state of its thread, and of any other interval that has not ended. */
constexpr int64_t TRACE_OPEN_NS = INT64_MAX;
constexpr int64_t TRACE_TIME_LIMIT_NS = (int64_t)1 << 61; /* 73 years; no record is later */
constexpr uint32_t TRACE_CHANNEL_LIMIT = 16;              /* in one request */

/* NOLINTNEXTLINE(cert-int09-c): the one explicit value skips the channels, and repeats no other */
enum trace_kind : uint8_t {
	/* States. On a GPU stream, TRACE_RUNNING is a kernel. */
	TRACE_RUNNING,
	TRACE_FORK_JOIN,
	TRACE_IO,
	TRACE_TRANSFER,
	TRACE_UNTRACED,
	TRACE_OTHER_STATE,

	/* Calls. `value` is 0 at the exit; at the entry it identifies the routine or the operation (see trace.h). */
	TRACE_MPI_POINT_TO_POINT,
	TRACE_MPI_COLLECTIVE,
	TRACE_MPI_OTHER,
	TRACE_MPI_ONE_SIDED,
	TRACE_MPI_IO,
	TRACE_POSIX_IO,
	TRACE_OMP_PARALLEL, /* from a fork to its join, or any call of the runtime that contains both */
	TRACE_OMP_FUNCTION,
	TRACE_OMP_BARRIER,
	TRACE_OMP_SYNC, /* barriers, locks and waits, which may nest */
	TRACE_OMP_TASK_BODY,
	TRACE_OMP_RUNTIME, /* the other calls that take no time with ideal OpenMP */
	TRACE_CUDA_CALL,
	TRACE_HIP_CALL,

	/* Attributes of a call. */
	TRACE_GPU_EVENT_ID,  /* the CUDA or HIP event that the call records or waits for */
	TRACE_GPU_STREAM_ID, /* the stream that the call names, as a thread of the process, counted from 1 */
	TRACE_ROOT,          /* not 0 on the root of the collective that is entered at the same time */
	TRACE_COMMUNICATOR,  /* the id of the communicator of that collective */

	/* Samples. `value` is the increase since the previous sample of the thread. */
	TRACE_INSTRUCTIONS,
	TRACE_CYCLES,
	TRACE_MPI_TIME,    /* nanoseconds in MPI, in burst mode */
	TRACE_COUNTER_SET, /* `value` is the id of the set of counters that the thread reads from now on */

	TRACE_FIRST_CHANNEL, /* plus the index in trace_request.channel_ids */

	/* Events of the tracer. */
	TRACE_FLUSH = TRACE_FIRST_CHANNEL + TRACE_CHANNEL_LIMIT, /* a call */
	TRACE_APPLICATION,  /* the program begins or ends; only the time counts, and it may be out of order */
	TRACE_TRACING_MODE, /* likewise */
	TRACE_TRACING,      /* 0 turns tracing off in the process, and any other value turns it on */
	TRACE_OTHER_EVENT,  /* shows only that the thread exists at this time; it may be out of order */

	/* `time_ns` is 0, and `index` refers to an array of the batch. */
	TRACE_MESSAGE,                 /* `messages`: an MPI message */
	TRACE_GPU_LINK,                /* `messages`: from a call on the host to its work on a stream */
	TRACE_COMMUNICATOR_DEFINITION, /* `numbers` */
	TRACE_CUT,                     /* no array: the trace is a part of a longer run */
};

/* A set of kinds. */
typedef uint64_t trace_kinds;

#define TRACE_KIND(kind) ((trace_kinds)1 << (kind))
#define TRACE_KINDS(first, last) (2 * TRACE_KIND(last) - TRACE_KIND(first))

struct trace_record {
	int64_t time_ns; /* the begin of a state */
	union {
		int64_t end_ns; /* of a state: after its begin, or TRACE_OPEN_NS */
		uint64_t value; /* of an event; a negative one is in two's complement */
		size_t index;
	};
	uint32_t thread;
	uint32_t kind : 8;      /* enum trace_kind */
	uint32_t position : 24; /* relative to the batch's `first_position` */
};

static_assert(sizeof(struct trace_record) == 24 && TRACE_CUT < 64);

struct trace_message {
	int64_t send_ns, post_ns, completion_ns; /* the send begins, the receive is posted, the receive completes */
	uint64_t bytes;
	uint32_t sender, receiver; /* threads */
	uint64_t position;         /* as in a record; orders endpoints that have the same time */
};

/* The layout of a communicator definition in `numbers`. The application and its ranks are counted from 1. A definition
 * also serves the other applications, unless they have one with the same id. */
enum { TRACE_DEFINITION_APPLICATION, TRACE_DEFINITION_ID, TRACE_DEFINITION_SIZE, TRACE_DEFINITION_RANKS };

/* All zero is empty. */
struct trace_batch {
	VECTOR(struct trace_record) records;
	VECTOR(struct trace_message) messages;
	VECTOR(uint32_t) numbers;
	uint64_t first_position; /* in the input, for messages: a line number in a text format */
	/* The timed records are sorted, and none is TRACE_UNTRACED, TRACE_TRACING or an entry of MPI_Init or
	 * MPI_Finalize. A format need not set this; it saves the sequence stage from reading the records. */
	bool is_thread_local;
};

static inline bool trace_is_state(const struct trace_record *record)
{
	return record->kind <= TRACE_OTHER_STATE;
}

static inline bool trace_is_mpi_call(const struct trace_record *record)
{
	return record->kind >= TRACE_MPI_POINT_TO_POINT && record->kind <= TRACE_MPI_IO;
}

static inline bool trace_is_channel(const struct trace_record *record)
{
	return record->kind >= TRACE_FIRST_CHANNEL && record->kind < TRACE_FIRST_CHANNEL + TRACE_CHANNEL_LIMIT;
}

/* Whether the record is one of those that a sorted trace has in order of time. */
static inline bool trace_is_timed(const struct trace_record *record)
{
	return record->kind < TRACE_OTHER_EVENT;
}

/* Empties the batch and keeps its memory. */
void trace_clear_batch(struct trace_batch *batch);

void trace_free_batch(struct trace_batch *batch);
