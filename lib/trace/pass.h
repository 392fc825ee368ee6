/* The pass driver: reads a trace once, and runs the stages of its consumers. See prvtools-internals(7). */
#pragma once

#include "trace/pool.h"

constexpr uint32_t TRACE_SHARD_LIMIT = 8;

/* Consecutive records of one batch, all in one round. */
struct trace_span {
	const struct trace_batch *batch;
	const struct trace_record *begin, *end;
	const struct trace_work *work;
};

/* The first member of a consumer's struct. All functions but consume_shard() may be nullptr. */
struct trace_consumer {
	/* Handles what concerns all threads, and appends to `actions`. It runs in the caller's thread, some batches
	 * ahead of consume_shard(), so the two must share no state that changes. */
	void (*sequence_batch)(struct trace_consumer *self, const struct trace_batch *batch,
	                       struct trace_actions *actions);
	/* Runs concurrently with other consumers and shards, so it writes only the state of the processes of `shard`.
	 */
	void (*consume_shard)(struct trace_consumer *self, struct trace_span span, uint32_t shard);
	/* After every trace_request.round_length records, wherever the blocks end. Not for a consumer that
	 * `has_shards`. Without it, a span is an entire batch. */
	void (*end_round)(struct trace_consumer *self);
	/* After the last record, when the trace has its summary: in the caller's thread, in the order of the consumers.
	 */
	void (*end_pass)(struct trace_consumer *self);
	const char *name; /* for show_cpu_time() */
	bool has_shards;  /* trace_count_shards() of them; otherwise shard 0 has all processes */
	_Atomic bool
		needs_sorted_records; /* the consumer sets it when the order of the input has invalidated a result */
};

/* The number of shards in a pass with `request`: its `shard_count`, limited to the range from 1 to TRACE_SHARD_LIMIT
 * and to the number of processes. A sorted pass has one. */
uint32_t trace_count_shards(const struct trace *trace, const struct trace_request *request);

/* The first process of `shard`. For `shard_count` itself, the number of processes. No shard is empty. */
static inline uint32_t trace_get_first_process(const struct trace *trace, uint32_t shard, uint32_t shard_count)
{
	return (uint32_t)(trace->processes.count * shard / shard_count);
}

/* The index of `record` among all records of the pass, which orders the records of different shards. */
static inline uint64_t trace_get_record_number(const struct trace_work *work, const struct trace_record *record)
{
	return work->first_record_number + (uint64_t)(record - work->batch->records.items);
}

/* Reads the records of `trace` that `request` selects. `consumers` ends with nullptr. If one needs sorted records and
 * the trace can be read again, the pass stops early and sets `request->is_sorted`.
 * Returns 0, 1 if the caller must repeat the pass with new consumers, or -1. */
[[nodiscard]] int trace_run_pass(struct trace *trace, struct trace_request *request,
                                 struct trace_consumer *const consumers[], struct error *error);
