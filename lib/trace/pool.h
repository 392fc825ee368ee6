/* The worker threads of one pass. They claim and decode blocks ahead of the caller, who receives the batches in input
 * order, and then run the consumer stages on them. The caller works too whenever its next batch is not ready. */
#pragma once

#include "trace/trace.h"

enum trace_action_kind : uint8_t {
	ACTION_OPEN_FOCUS,
	ACTION_CLOSE_FOCUS,
	ACTION_END_SLICE,
	ACTION_BEGIN_MPI_PHASE,
	ACTION_END_MPI_PHASE,
	ACTION_CHECK_ORDER, /* the record is earlier than one before it; this is the last of its actions */
};

/* What concerns all threads, and applies before the record `index` of the batch. */
struct trace_action {
	size_t index;
	int64_t time_ns;
	enum trace_action_kind kind;
};

struct trace_actions {
	struct trace_action *items; /* sorted by index */
	size_t count, capacity;
};

/* A batch, and what the sequence stage has derived from it for the consumer stages. */
struct trace_work {
	const struct trace_batch *batch;
	uint64_t first_record_number; /* in the pass */
	struct trace_actions actions;
};

/* A consumer stage receives every batch in input order, always on the same worker, concurrently with other stages. */
struct trace_stage {
	void (*consume_work)(struct trace_stage *self, const struct trace_work *work);
	const char *name; /* this and the next are for show_cpu_time() */
	uint32_t index;
};

struct trace_stages {
	struct trace_stage **items;
	size_t count, capacity;
};

/* The number of threads, including the caller's, that a pool uses with `options`. */
uint32_t trace_count_workers(const struct trace *trace, const struct trace_read_options *options);

/* Begins a pass. The arguments must outlive the pool. Returns nullptr with `error` set if the pass cannot begin. */
[[nodiscard]] struct trace_pool *trace_start_pipeline(struct trace *trace, const struct trace_request *request,
                                                      const struct trace_stages *stages, struct error *error);

/* The same without consumer stages. */
[[nodiscard]] struct trace_pool *trace_start_pool(struct trace *trace, const struct trace_request *request,
                                                  struct error *error);

/* Passes the previous batch on to the consumer stages, and points `batch` to the next records, which are valid until
 * the next call. Returns 1, 0 at the end, or -1. */
[[nodiscard]] int trace_read_batch(struct trace_pool *pool, const struct trace_batch **batch, struct error *error);

/* The work of the batch that trace_read_batch() has just returned. The caller may complete it until the next call. */
struct trace_work *trace_get_work(struct trace_pool *pool);

/* Waits until the consumer stages have consumed the batches passed on, joins the workers and frees the pool. Accepts
 * nullptr. */
void trace_stop_pool(struct trace_pool *pool);
