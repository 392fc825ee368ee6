/* The sequence stage of the measures: follows what concerns all threads, and turns it into actions for the shards. */
#pragma once

#include "measure/focus.h"
#include "measure/mpi_phase.h"
#include "measure/slices.h"
#include "trace/pool.h"

struct sequencer {
	const struct trace *trace;
	const struct measure_options *options;
	struct focus focus;
	struct mpi_phase mpi_phase;
	struct gpu gpu;
	struct slices slices;

	int64_t position_ns;          /* the latest time of a timed record so far */
	int64_t next_advance_ns;      /* the next change of the focus or end of a slice */
	bool is_focus_open;           /* as the shards will know it */
	bool has_skipped_tracing_off; /* tracing was turned off after the focus was frozen */
	size_t record_index;
	struct trace_actions *actions; /* of the current batch */
};

/* Adds the channels of the window to `request`. `error` does not include the file name. Call sequencer_free() even if
 * this fails. */
[[nodiscard]] int sequencer_init(struct sequencer *sequencer, const struct trace *trace,
                                 const struct measure_options *options, struct focus_assumptions assumptions,
                                 struct trace_request *request, struct error *error);

/* These two append to `actions`: those of `batch`, and those that follow the last record. */
void sequencer_add_batch(struct sequencer *sequencer, const struct trace_batch *batch, struct trace_actions *actions);
void sequencer_finish(struct sequencer *sequencer, int64_t end_ns, struct trace_actions *actions);

/* Where the slices end, for a trace that ends at `end_ns`. */
int64_t sequencer_get_slices_end_ns(const struct sequencer *sequencer, int64_t end_ns);

void sequencer_free(struct sequencer *sequencer);

/* A tracer may write the initial counter records of a thread at the end of the trace. */
static inline bool sequencer_may_start_counters(const struct trace_record *record)
{
	return record->kind == TRACE_COUNTER_SET ||
	       ((record->kind == TRACE_INSTRUCTIONS || record->kind == TRACE_CYCLES) && !record->value);
}

static inline bool sequencer_is_order_irrelevant(const struct trace_record *record)
{
	return record->kind == TRACE_APPLICATION || record->kind == TRACE_TRACING_MODE;
}
