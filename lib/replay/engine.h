/* Computes ideal clocks. Each thread is a queue of zero-cost steps; the time between steps is copied from the trace. A
 * step may wait for a message endpoint, or for all members of a sync point: one instance of a collective, barrier, fork
 * or join. Results do not depend on the order in which threads run, or on how the horizon advances. */
#pragma once

#include "base/interval_set.h"
#include "replay/endpoint_queue.h"
#include "trace/trace.h"

constexpr uint32_t ENGINE_NONE = UINT32_MAX;

constexpr uint32_t ENGINE_CACHED_THREADS = 256; /* up to this thread count, prefetching gains nothing */

constexpr uint64_t UNKNOWN_CLOCK = UINT64_MAX;
constexpr uint64_t EVICTED_CLOCK = UINT64_MAX - 1; /* of a post that was replayed and is no longer cached */
constexpr uint16_t ALWAYS_WATCHED_FLAGS = ROUTINE_IS_LAST | ROUTINE_UNMODELLED;

/* What a step does, in addition to the flags of its routine (enum routine_flag). */
enum step_flag : uint16_t {
	STEP_JOINS = ROUTINE_UNMODELLED << 1, /* its sync point */
	STEP_WAITS = STEP_JOINS << 1,         /* for its sync point */
	STEP_UNDECIDED = STEP_JOINS << 2,     /* whether it has a sync point is not known yet */
	STEP_FREE_GAP = STEP_JOINS << 3,      /* the time before it is not copied */
	STEP_COLLECTIVE = STEP_JOINS << 4,
};

enum endpoint_kind { ENDPOINT_POST, ENDPOINT_SEND, ENDPOINT_COMPLETION, ENDPOINT_KIND_COUNT };

static_assert(ROUTINE_POSTS == 1 << ENDPOINT_POST && ROUTINE_SENDS == 1 << ENDPOINT_SEND &&
              ROUTINE_COMPLETES == 1 << ENDPOINT_COMPLETION);

struct step {
	int64_t entry_ns, exit_ns; /* in the trace; the exit is TRACE_OPEN_NS until it has been read */
	uint32_t sync_point;
	uint16_t flags;   /* enum routine_flag and enum step_flag */
	uint16_t routine; /* TRACE_NO_ROUTINE unless it is an MPI call */
};

static_assert(sizeof(struct step) == 24);

enum step_stage {
	STAGE_NEW,
	STAGE_ENTERED, /* the time before it has been copied */
	STAGE_JOINED,
	STAGE_SEALED, /* its exit is before the horizon, so it can get no more endpoints */
};

enum block_reason { NOT_BLOCKED, BLOCKED_IN_SEND, BLOCKED_IN_RECEIVE, BLOCKED_AT_SYNC_POINT };

/* A receive that a replayed step posted, and that no message has matched yet. A message is recorded when it is sent,
 * which may be long after its MPI_Irecv. */
struct post {
	int64_t entry_ns, exit_ns;
	uint64_t clock_ns;
	bool is_reusable;
	bool follows_post; /* another step that posts ended at its entry */
};

/* Time of one thread in waits that the replay omits. It is an upper bound on the waiting that is missing. */
struct unmodelled_waits {
	uint64_t total_ns;
	uint64_t probe_ns, probe_clock_ns; /* probes since the last completion: their duration, the first one's clock */
	uint16_t probe_routine, request_routine; /* TRACE_NO_ROUTINE if no such probe or request is pending */
};

struct engine_thread {
	alignas(CACHE_LINE) RING(struct step) steps;
	int64_t sealed_ns;     /* the exit of the last sealed step */
	uint16_t sealed_flags; /* of the steps that end then */
	uint16_t gap_flag;     /* for the next step: STEP_FREE_GAP or 0 */
	bool has_clock;
	bool may_unblock;       /* other threads may be waiting for one of its unread steps */
	uint16_t watched_flags; /* steps with one of these go to add_unmodelled_step() */
	RING(struct post) posts;
	struct endpoint_queue endpoints[ENDPOINT_KIND_COUNT];
	int64_t sent_ns; /* the latest send that a step has begun */
	/* Adding a step touches the first cache position, and adding a message the next two as well. */
	alignas(CACHE_LINE) uint64_t clock_ns;
	uint64_t entry_clock_ns, previous_clock_ns;
	int64_t previous_exit_ns;
	uint64_t mpi_wait_ns;
	enum step_stage stage; /* of the first step */
	enum block_reason block_reason;
	bool has_run, has_posted, has_completed;
	uint64_t expired_count; /* deferred sync points, older than `deferred`, that can no longer delay it */
	RING(uint32_t) deferred;
	struct unmodelled_waits unmodelled;
};

struct message {
	uint64_t send_clock_ns, post_clock_ns;
	uint32_t sender, receiver;
	uint8_t endpoint_count;
	bool is_large, sender_waits, receiver_waits;
};

static_assert(sizeof(struct message) == 32);

struct sync_point {
	uint64_t clock_ns;     /* the maximum over the members that have joined */
	int64_t last_entry_ns; /* in the trace, among the steps added so far; for collectives only */
	uint32_t unread_count; /* members whose step has not been added; likewise */
	uint32_t missing_count, reference_count;
	uint32_t first_waiter; /* in the free list: the next free sync point */
};

/* Indications that the result may be inaccurate. */
struct engine_anomalies {
	uint64_t unmatched_endpoint_count, forced_eager_count, forced_release_count;
	uint64_t receive_call_count; /* calls that expect one message */
	uint64_t received_count;     /* messages, except those of MPI_Sendrecv */
	int64_t skew_ns;             /* the longest time by which a receive or a collective ends before its cause */
};

struct engine {
	const struct mpi_routine *routines;
	struct engine_thread *threads;
	uint32_t thread_count;
	const struct interval_set *focus; /* only time within it is copied */
	int64_t horizon_ns;               /* everything before it has been added */
	bool is_invalidated;              /* an endpoint was added after its step was replayed; there is no result */
	uint64_t added_count;             /* of steps and messages */
	struct spill_allocator allocator;
	RING(struct message) messages; /* this and the next are arrays with free lists, and are never popped */
	RING(struct sync_point) sync_points;
	RING(uint32_t) free_messages; /* a stack */
	uint32_t first_free_sync_point;
	/* For each thread. They are apart from `threads`, so that waking many threads stays within the cache. */
	uint32_t *next_waiters;
	bool *is_ready;
	uint32_t *ready;
	uint32_t *run_threads; /* those that ran since the last deadlock; the others are still blocked */
	uint32_t ready_count, run_count;
	uint32_t post_limit;
	uint64_t replayed_count;
	struct engine_anomalies anomalies;
	uint64_t routine_wait_ns[TRACE_ROUTINE_COUNT];
	uint64_t routine_unmodelled_ns[TRACE_ROUTINE_COUNT];
};

/* Whether the step that would accept an endpoint of this `kind` at `time_ns` has been sealed. */
static inline bool is_endpoint_sealed(const struct engine_thread *thread, enum endpoint_kind kind, int64_t time_ns)
{
	return time_ns < thread->sealed_ns + (thread->sealed_flags >> kind & 1);
}

/* `trace` and `focus` must outlive the engine. Queues use up to `budget` bytes of memory, and temporary files beyond
 * that. */
void engine_init(struct engine *engine, const struct trace *trace, const struct interval_set *focus, size_t budget);

/* Appends `step` and returns the queued copy. A thread's steps must be in time order; only the last may be open. */
static inline struct step *engine_add_step(struct engine *engine, uint32_t thread, struct step step)
{
	struct step *added = RING_PUSH(&engine->allocator, &engine->threads[thread].steps);

	engine->added_count++;
	step.flags |= engine->threads[thread].gap_flag;
	*added = step;
	return added;
}

/* Appends a step of zero duration. */
static inline void engine_add_instant_step(struct engine *engine, uint32_t thread, int64_t time_ns, uint32_t sync_point,
                                           uint16_t flags)
{
	engine->threads[thread].has_clock = true;
	engine_add_step(engine, thread, (struct step){ time_ns, time_ns, sync_point, flags, TRACE_NO_ROUTINE });
}

/* Returns the step whose exit has not been read, or nullptr. It may be modified until the horizon passes its entry. */
static inline struct step *engine_find_open_step(struct engine *engine, uint32_t thread)
{
	struct engine_thread *found = &engine->threads[thread];

	return RING_COUNT(&found->steps) && RING_BACK(&found->steps)->exit_ns == TRACE_OPEN_NS
	               ? RING_BACK(&found->steps)
	               : nullptr;
}

/* From `time_ns` on, the time of `thread` is copied, or is free. */
static inline void engine_set_copying(struct engine *engine, uint32_t thread, int64_t time_ns, bool copying)
{
	if (copying == !engine->threads[thread].gap_flag)
		return;
	engine_add_step(engine, thread, (struct step){ time_ns, time_ns });
	engine->threads[thread].gap_flag = copying ? 0 : STEP_FREE_GAP;
}

void engine_add_message(struct engine *engine, const struct trace_message *message, uint64_t position);

/* Thousands of threads do not fit a core's cache. These two functions prefetch the thread state for `far`, and the
 * queue slots for `near`, which was `far` in an earlier call. They must be inlined, or gcc drops the calls as having no
 * effect. */
INLINE void engine_prefetch_steps(const struct engine *engine, uint32_t near, uint32_t far)
{
	__builtin_prefetch(&engine->threads[far], 1);
	RING_PREFETCH_BACK(&engine->threads[near].steps);
}

INLINE void engine_prefetch_messages(const struct engine *engine, const struct trace_message *near,
                                     const struct trace_message *far)
{
	for (size_t offset = 0; offset < offsetof(struct engine_thread, clock_ns); offset += CACHE_LINE) {
		__builtin_prefetch((const char *)&engine->threads[far->sender] + offset, 1);
		__builtin_prefetch((const char *)&engine->threads[far->receiver] + offset, 1);
	}
	RING_PREFETCH_BACK(&engine->threads[near->sender].endpoints[ENDPOINT_SEND].sorted);
	RING_PREFETCH_BACK(&engine->threads[near->receiver].endpoints[ENDPOINT_POST].sorted);
	RING_PREFETCH_BACK(&engine->threads[near->receiver].endpoints[ENDPOINT_COMPLETION].sorted);
}

/* Returns the id of a new sync point, for which `size` steps will be added. */
uint32_t engine_add_sync_point(struct engine *engine, uint32_t size);

/* Makes the collective `step` a member of the sync point `id`. */
static inline void engine_assign_collective(struct engine *engine, struct step *step, uint32_t id)
{
	struct sync_point *instance = &engine->sync_points.items[id];

	instance->last_entry_ns = max_i64(instance->last_entry_ns, step->entry_ns);
	instance->unread_count--;
	step->sync_point = id;
	step->flags = (step->flags & (uint16_t)~STEP_UNDECIDED) | STEP_JOINS;
}

/* Reduces the number of steps that `sync_point` expects by one. */
void engine_remove_participant(struct engine *engine, uint32_t sync_point);

/* Replays everything before `horizon_ns`. TRACE_OPEN_NS means the end of the trace; no step may be open then. */
void engine_advance(struct engine *engine, int64_t horizon_ns);

void engine_free(struct engine *engine);
