/* The measures of a range of processes. A shard reads its records and the actions of the sequence stage, and writes
 * only its own state: its totals, and its part of the per-thread arrays, which all shards share. Its totals over
 * threads are integers, so they do not depend on the order of the threads. */
#pragma once

#include "measure/burst.h"
#include "measure/openmp.h"
#include "measure/regions.h"
#include "measure/sequencer.h"

/* The events that the sequence stage and the shards use, besides those of channels. */
constexpr trace_kinds SHARD_KINDS =
	TRACE_KINDS(TRACE_MPI_POINT_TO_POINT, TRACE_OMP_FUNCTION) | TRACE_KIND(TRACE_OMP_TASK_BODY) |
	TRACE_KINDS(TRACE_INSTRUCTIONS, TRACE_COUNTER_SET) | TRACE_KINDS(TRACE_FLUSH, TRACE_TRACING);

/* The degree to which the records were sorted by time. */
enum record_order : uint8_t {
	IN_ORDER,
	IN_ORDER_BY_THREAD, /* results that relate several threads are invalid */
	STATES_IN_ORDER,    /* within each thread; only the totals of states are valid */
	OUT_OF_ORDER,       /* overlaps cannot be detected, so only the runtime is valid */
};

struct shard {
	alignas(CACHE_LINE) const struct trace *trace;
	uint32_t first_process, end_process;
	struct thread_range threads;
	struct interval_set focus;       /* a copy of the sequence stage's, as of the current record */
	VECTOR(uint32_t) record_indices; /* of its states and events in the current batch, unless it has all threads */
	enum record_order record_order;
	uint64_t first_out_of_order_position;

	struct states states;
	struct io io;
	struct counters counters;
	struct mpi mpi;
	struct burst burst;
	struct openmp openmp;
	struct regions regions;
	struct slice_totals slices;
	struct phase_snapshot snapshots[PHASE_BOUNDARY_COUNT];
};

/* Initializes `count` zeroed shards, and adds their channels to `request`. `error` does not include the file name. Call
 * shards_free() even if this fails. */
[[nodiscard]] int shards_init(struct shard *shards, uint32_t count, const struct sequencer *sequencer,
                              struct trace_request *request, struct error *error);

/* Consumes the records of `work` that belong to `shard`, and applies its actions. */
void shard_add_work(struct shard *shard, const struct trace_work *work);

/* Applies the `actions` that follow the last record, and merges the results into the first shard. */
void shards_finish(struct shard *shards, uint32_t count, const struct trace_actions *actions);

/* Moves the totals over threads that mpi_phase_restrict_pass() changes to the first shard. */
void shards_merge_totals(struct shard *shards, uint32_t count);

void shards_free(struct shard *shards, uint32_t count);
