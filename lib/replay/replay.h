/* Computes the runtime with zero-cost MPI calls and an instantaneous network. See prvtools-replay(7).
 *
 * A message is recorded when its send ends, which may be after its receive. The replay therefore lags behind the reader
 * by a hold-back time, within a budget. A message that arrives later than that invalidates the replay. */
#pragma once

#include "replay/gpu_steps.h"
#include "replay/mpi_steps.h"
#include "replay/openmp_steps.h"
#include "trace/pass.h"

enum replay_openmp { OPENMP_COPIED, OPENMP_SIMULATED, OPENMP_IDEAL };

struct replay_options {
	enum replay_openmp openmp;
	bool simulates_gpu;
	bool is_final_pass; /* never invalidate, at any cost in memory; requires sorted records */
	int64_t hold_back_ns;
	uint32_t budget; /* maximum number of buffered calls and messages; 0 for the default */
};

constexpr int64_t REPLAY_HOLD_BACK_NS = 100000000;

struct replay {
	struct trace_consumer consumer;
	trace_kinds kinds;         /* of the records that it uses */
	int64_t position_ns;       /* the latest time of a timed record so far */
	struct interval_set focus; /* a copy of the sequence stage's, as of the end of the current batch */
	struct engine engine;
	const struct trace *trace;
	struct replay_options options;
	struct mpi_steps mpi;
	struct openmp_steps openmp;
	struct gpu_steps gpu;
	uint64_t runtime_ns; /* after the pass, unless `consumer.needs_sorted_records` */
	uint64_t message_count;
	int64_t lateness_ns; /* the hold-back that the messages so far need */
	/* The engine advances at the end of a round of the pass, once `round_length` calls and messages have been
	 * added. The budget is converted to a number of such advances. */
	uint64_t round, round_length, next_round_threshold;
	int64_t *round_positions_ns;
	uint32_t buffered_round_count;
};

/* Creates a consumer, and adds what it needs to `request`. `trace` must outlive it. Clocks advance only within the
 * focus, which the actions of the pass open and close. */
[[nodiscard]] struct replay *replay_create(const struct trace *trace, const struct replay_options *options,
                                           bool is_focus_open, struct trace_request *request);

/* Applies the changes of the focus among `actions`. An earlier consumer calls this in its end_pass() for those that
 * follow the last record. */
void replay_update_focus(struct replay *replay, const struct trace_actions *actions);

/* Extends the clock of `thread` to its last event. An earlier consumer calls this for each thread in its end_pass(). */
void replay_end_thread(struct replay *replay, uint32_t thread, int64_t last_event_ns);

void replay_free(struct replay *replay);
