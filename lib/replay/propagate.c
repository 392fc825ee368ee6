/* Clock propagation: replays the steps and messages that engine.c has queued. */
#include "replay/engine.h"

constexpr uint32_t PREFETCHED_ENDPOINTS = 4; /* prefetch distance in each queue of a thread */
constexpr uint32_t PREFETCHED_STEPS = 10;
constexpr uint32_t TRIM_INTERVAL = 1 << 16; /* steps */
constexpr uint32_t MAX_LOOKAHEAD_STEPS = 64;
constexpr uint32_t MAX_SKIPPED_COLLECTIVES = 16; /* bounds the search among those that some member never starts */

/* Every clock is computed by advance_clock() or raise_clock(). This one returns the thread's clock at `time_ns`, which
 * is between the previous step and `step`, or within `step` before it has waited. */
INLINE uint64_t advance_clock(const struct engine *engine, const struct engine_thread *thread, const struct step *step,
                              int64_t time_ns)
{
	if (step->flags & STEP_FREE_GAP)
		return thread->previous_clock_ns;
	time_ns = max_i64(min_i64(time_ns, step->entry_ns), thread->previous_exit_ns);
	return thread->previous_clock_ns +
	       (uint64_t)interval_set_sum_between(engine->focus, thread->previous_exit_ns, time_ns);
}

/* Makes the clock of a thread or a sync point wait for `awaited_ns`. */
INLINE void raise_clock(uint64_t *clock_ns, uint64_t awaited_ns)
{
	*clock_ns = awaited_ns > *clock_ns ? awaited_ns : *clock_ns;
}

static inline void wake_thread(struct engine *engine, uint32_t thread)
{
	if (!engine->is_ready[thread])
		engine->ready[engine->ready_count++] = thread;
	engine->is_ready[thread] = true;
}

INLINE struct message *get_first_message(const struct engine *engine, const struct endpoint_queue *endpoints)
{
	return &engine->messages.items[endpoint_queue_peek(endpoints)->message];
}

uint32_t engine_add_sync_point(struct engine *engine, uint32_t size)
{
	uint32_t id = engine->first_free_sync_point;

	if (id == ENGINE_NONE) {
		id = engine->sync_points.cursor.tail;
		RING_PUSH(&engine->allocator, &engine->sync_points)->first_waiter = ENGINE_NONE;
	}
	engine->first_free_sync_point = engine->sync_points.items[id].first_waiter;
	engine->sync_points.items[id] = (struct sync_point){
		.unread_count = size, .missing_count = size, .reference_count = size, .first_waiter = ENGINE_NONE
	};
	return id;
}

static void release_waiters(struct engine *engine, struct sync_point *sync_point)
{
	for (uint32_t waiter = sync_point->first_waiter; waiter != ENGINE_NONE; waiter = engine->next_waiters[waiter])
		wake_thread(engine, waiter);
	sync_point->first_waiter = ENGINE_NONE;
	sync_point->missing_count = 0;
}

static void join_sync_point(struct engine *engine, uint32_t id, uint64_t clock_ns)
{
	struct sync_point *sync_point = &engine->sync_points.items[id];

	if (!sync_point->missing_count)
		return; /* it was released by force, and its clock is final */
	raise_clock(&sync_point->clock_ns, clock_ns);
	if (!--sync_point->missing_count)
		release_waiters(engine, sync_point);
}

/* Drops one reference to the sync point `id`, and frees it with the last. */
static void leave_sync_point(struct engine *engine, uint32_t id)
{
	if (!--engine->sync_points.items[id].reference_count) {
		engine->sync_points.items[id].first_waiter = engine->first_free_sync_point;
		engine->first_free_sync_point = id;
	}
}

void engine_remove_participant(struct engine *engine, uint32_t sync_point)
{
	join_sync_point(engine, sync_point, 0);
	leave_sync_point(engine, sync_point);
}

/* Raises the thread's clock to that of `step->sync_point`, or returns false and blocks the thread if members are
 * missing. `is_registered` means that the thread is already in the list of waiters. */
static bool await_members(struct engine *engine, struct engine_thread *thread, const struct step *step,
                          bool is_registered)
{
	struct sync_point *instance = &engine->sync_points.items[step->sync_point];

	if (!instance->missing_count) {
		raise_clock(&thread->clock_ns, instance->clock_ns);
		return true;
	}
	if (!is_registered) {
		engine->next_waiters[thread - engine->threads] = instance->first_waiter;
		instance->first_waiter = (uint32_t)(thread - engine->threads);
	}
	thread->block_reason = BLOCKED_AT_SYNC_POINT;
	return false;
}

/* A trace has no request handles, so the call that completes a non-blocking collective is inferred from the times of
 * the members and from the calls that follow. See prvtools-replay(7). */

/* The best candidate, among the thread's later steps, for completing its pending collectives. */
enum later_completion {
	LATER_UNREAD, /* more steps must be read first */
	LATER_NONE,
	LATER_POSSIBLE,
	LATER_DEDICATED, /* a wait or test that has no newer request to complete */
};

static bool have_all_started_by(const struct engine *engine, uint32_t id, int64_t time_ns)
{
	return !engine->sync_points.items[id].unread_count && engine->sync_points.items[id].last_entry_ns <= time_ns;
}

/* Collectives that no call completes would fill the queue, so those that cannot delay the thread are only counted. The
 * queue keeps its newest item and `expired_count` is consumed first, so an empty queue implies a count of 0. */
/* Queues the non-blocking collective that `step` starts. */
static void start_nonblocking(struct engine *engine, struct engine_thread *thread, const struct step *step)
{
	for (; RING_COUNT(&thread->deferred); RING_POP(&thread->deferred), thread->expired_count++) {
		const uint32_t id = *RING_FRONT(&thread->deferred);
		const struct sync_point *oldest = &engine->sync_points.items[id];

		if (oldest->missing_count || oldest->clock_ns > thread->clock_ns ||
		    !have_all_started_by(engine, id, step->exit_ns))
			break;
		leave_sync_point(engine, id);
	}
	*RING_PUSH(&engine->allocator, &thread->deferred) = step->sync_point;
}

static enum later_completion find_later_completion(const struct engine *engine, const struct engine_thread *thread)
{
	bool has_message_request = false, has_collective_request = false;
	enum later_completion result = LATER_NONE;

	for (uint32_t offset = 1; offset <= MAX_LOOKAHEAD_STEPS; offset++) {
		if (offset == RING_COUNT(&thread->steps))
			return engine->horizon_ns == TRACE_OPEN_NS ? result : LATER_UNREAD;
		const struct mpi_routine *routine =
			&engine->routines[RING_ITEM(&thread->steps, thread->steps.cursor.head + offset)->routine];

		if (routine->flags & ROUTINE_RESUMES) {
			if (!has_message_request)
				return has_collective_request ? LATER_POSSIBLE : LATER_DEDICATED;
			has_message_request = routine->completion != COMPLETES_ALL;
			result = LATER_POSSIBLE;
		} else if (routine->flags & ROUTINE_DEFERS) {
			has_collective_request = true;
		} else if (!(routine->flags & (ROUTINE_MAY_BLOCK | ROUTINE_COMPLETES))) {
			has_message_request |= (routine->flags & (ROUTINE_SENDS | ROUTINE_POSTS)) != 0;
		}
	}
	return LATER_POSSIBLE;
}

static void remove_collective(struct engine_thread *thread, uint32_t index)
{
	for (uint32_t position = thread->deferred.cursor.head + index; position != thread->deferred.cursor.head;
	     position--)
		*RING_ITEM(&thread->deferred, position) = *RING_ITEM(&thread->deferred, position - 1);
	RING_POP(&thread->deferred);
}

/* Waits for the queued collectives that `step`, the thread's first, completes. Returns false if the thread is blocked,
 * or if later steps must be read first; call it again then. */
static bool complete_nonblocking(struct engine *engine, struct engine_thread *thread, struct step *step,
                                 bool is_registered)
{
	const enum collective_completion completion = engine->routines[step->routine].completion;

	if (thread->has_completed && completion != COMPLETES_ALL)
		return true;
	const enum later_completion later =
		completion == COMPLETES_OLDEST ? LATER_NONE : find_later_completion(engine, thread);

	if (later == LATER_UNREAD)
		return false;
	if (later == LATER_DEDICATED && thread->has_completed)
		return true;
	if (completion != COMPLETES_ALL && thread->expired_count) {
		thread->expired_count--;
		return true;
	}
	thread->expired_count = 0;
	for (uint32_t index = 0; index < RING_COUNT(&thread->deferred) && index < MAX_SKIPPED_COLLECTIVES;) {
		step->sync_point = *RING_ITEM(&thread->deferred, thread->deferred.cursor.head + index);
		if (later != LATER_NONE && !have_all_started_by(engine, step->sync_point, step->exit_ns)) {
			index++;
			continue;
		}
		if (!await_members(engine, thread, step, is_registered))
			return false;
		is_registered = false;
		leave_sync_point(engine, step->sync_point);
		remove_collective(thread, index);
		if (completion != COMPLETES_ALL)
			break;
	}
	return true;
}

/* Some routines wait for ranks that the trace does not name. The replay makes them free, so their waiting is counted
 * as Transfer; the next functions measure how much that can be. */

static void add_wait(struct engine *engine, struct unmodelled_waits *waits, uint16_t routine, uint64_t duration_ns)
{
	waits->total_ns += duration_ns;
	engine->routine_unmodelled_ns[routine] += duration_ns;
}

static uint64_t get_duration_ns(const struct engine *engine, const struct step *step)
{
	/* A call that is open at the end of the trace has no duration. */
	return step->exit_ns < TRACE_TIME_LIMIT_NS
	               ? (uint64_t)interval_set_sum_between(engine->focus, step->entry_ns, step->exit_ns)
	               : 0;
}

static void add_completion(struct engine *engine, struct engine_thread *thread, const struct step *step)
{
	struct unmodelled_waits *waits = &thread->unmodelled;

	/* The receive waits instead of the probe, so only the work between them can overlap the wait wrongly. */
	if (waits->probe_routine != TRACE_NO_ROUTINE)
		add_wait(engine, waits, waits->probe_routine,
		         min_size(waits->probe_ns, thread->entry_clock_ns - waits->probe_clock_ns));
	waits->probe_routine = TRACE_NO_ROUTINE;
	if (waits->request_routine != TRACE_NO_ROUTINE && step->flags & ROUTINE_RESUMES &&
	    (!thread->has_completed || engine->routines[step->routine].completion == COMPLETES_ALL)) {
		add_wait(engine, waits, waits->request_routine, get_duration_ns(engine, step));
		waits->request_routine = TRACE_NO_ROUTINE;
	}
}

/* Accounts for a step that has one of the thread's `watched_flags`, and updates those. */
static void add_unmodelled_step(struct engine *engine, struct engine_thread *thread, const struct step *step)
{
	struct unmodelled_waits *waits = &thread->unmodelled;

	switch (step->flags & ROUTINE_UNMODELLED ? engine->routines[step->routine].unmodelled_wait : UNMODELLED_NONE) {
	case UNMODELLED_IN_CALL:
		add_wait(engine, waits, step->routine, get_duration_ns(engine, step));
		break;
	case UNMODELLED_IN_PROBE:
		if (waits->probe_routine == TRACE_NO_ROUTINE) {
			waits->probe_routine = step->routine;
			waits->probe_clock_ns = thread->clock_ns;
			waits->probe_ns = 0;
		}
		waits->probe_ns += get_duration_ns(engine, step);
		break;
	case UNMODELLED_IN_COMPLETION:
		waits->request_routine = step->routine;
		break;
	default:
		add_completion(engine, thread, step);
	}
	const bool is_pending = waits->probe_routine != TRACE_NO_ROUTINE || waits->request_routine != TRACE_NO_ROUTINE;

	thread->watched_flags = ALWAYS_WATCHED_FLAGS | (is_pending ? ROUTINE_COMPLETES : 0);
}

INLINE void prefetch_message(const struct engine *engine, const struct endpoint_queue *endpoints, uint32_t index)
{
	__builtin_prefetch(
		&engine->messages.items[RING_ITEM(&endpoints->sorted, endpoints->sorted.cursor.head + index)->message],
		1);
}

INLINE void pop_endpoint(struct engine *engine, struct endpoint_queue *endpoints, struct message *message)
{
	if (!--message->endpoint_count)
		*RING_PUSH(&engine->allocator, &engine->free_messages) = endpoint_queue_peek(endpoints)->message;
	endpoint_queue_pop(endpoints);
	if (engine->thread_count > ENGINE_CACHED_THREADS && RING_COUNT(&endpoints->sorted) > PREFETCHED_ENDPOINTS) {
		prefetch_message(engine, endpoints, PREFETCHED_ENDPOINTS - 1);
		RING_PREFETCH(&endpoints->sorted, endpoints->sorted.cursor.head + 3 * PREFETCHED_ENDPOINTS);
	}
}

/* Whether the thread's first endpoint of this `kind` belongs to `step`. An endpoint at the exit time belongs to the
 * next step, unless `step` accepts that kind. */
INLINE bool has_endpoint(const struct engine *engine, const struct engine_thread *thread, const struct step *step,
                         enum endpoint_kind kind)
{
	const int64_t time_ns = thread->endpoints[kind].first_ns;

	if (time_ns > step->exit_ns)
		return false;
	return (time_ns < step->exit_ns || step->flags >> kind & 1) && time_ns < engine->horizon_ns;
}

/* An endpoint that no step accepts still gets a clock, so that its peer progresses, but never blocks its own thread. */
INLINE bool is_unmatched(const struct engine_thread *thread, const struct step *step, enum endpoint_kind kind)
{
	return UNLIKELY(!(step->flags >> kind & 1) || thread->endpoints[kind].first_ns < step->entry_ns);
}

INLINE void replay_posts(struct engine *engine, struct engine_thread *thread, const struct step *step)
{
	struct endpoint_queue *endpoints = &thread->endpoints[ENDPOINT_POST];

	while (has_endpoint(engine, thread, step, ENDPOINT_POST)) {
		struct message *message = get_first_message(engine, endpoints);

		if (is_unmatched(thread, step, ENDPOINT_POST)) {
			message->post_clock_ns = advance_clock(engine, thread, step, endpoints->first_ns);
		} else {
			message->post_clock_ns = thread->entry_clock_ns;
			thread->has_posted = true;
		}
		if (message->sender_waits)
			wake_thread(engine, message->sender);
		pop_endpoint(engine, endpoints, message);
	}
}

/* This function and the following ones return false if the thread is blocked. */
INLINE bool replay_sends(struct engine *engine, struct engine_thread *thread, struct step *step)
{
	struct endpoint_queue *endpoints = &thread->endpoints[ENDPOINT_SEND];

	while (has_endpoint(engine, thread, step, ENDPOINT_SEND)) {
		struct message *message = get_first_message(engine, endpoints);
		const bool unmatched = is_unmatched(thread, step, ENDPOINT_SEND);

		message->send_clock_ns =
			unmatched ? advance_clock(engine, thread, step, endpoints->first_ns) : thread->clock_ns;

		thread->sent_ns = unmatched ? thread->sent_ns : endpoints->first_ns;
		if (message->receiver_waits)
			wake_thread(engine, message->receiver);
		message->receiver_waits = false;
		if (step->flags & ROUTINE_MAY_BLOCK && message->is_large && !unmatched) {
			step->flags &= (uint16_t)~ROUTINE_UNMODELLED; /* a large MPI_Ssend */
			message->sender_waits = message->post_clock_ns >= EVICTED_CLOCK;
			if (message->sender_waits) {
				engine->is_invalidated |= message->post_clock_ns == EVICTED_CLOCK;
				thread->block_reason = BLOCKED_IN_SEND;
				return false;
			}
			raise_clock(&thread->clock_ns, message->post_clock_ns);
		}
		engine->anomalies.unmatched_endpoint_count += unmatched;
		pop_endpoint(engine, endpoints, message);
	}
	return true;
}

INLINE bool replay_completions(struct engine *engine, struct engine_thread *thread, const struct step *step)
{
	struct endpoint_queue *endpoints = &thread->endpoints[ENDPOINT_COMPLETION];

	while (has_endpoint(engine, thread, step, ENDPOINT_COMPLETION)) {
		struct message *message = get_first_message(engine, endpoints);

		if (is_unmatched(thread, step, ENDPOINT_COMPLETION)) {
			engine->anomalies.unmatched_endpoint_count++;
			engine->anomalies.received_count++;
		} else if (message->send_clock_ns == UNKNOWN_CLOCK) {
			message->receiver_waits = true;
			thread->block_reason = BLOCKED_IN_RECEIVE;
			return false;
		} else {
			raise_clock(&thread->clock_ns, message->send_clock_ns);
			thread->has_completed = true;
			engine->anomalies.received_count += !(step->flags & ROUTINE_SENDS);
		}
		pop_endpoint(engine, endpoints, message);
	}
	return true;
}

static bool replay_sync_point(struct engine *engine, struct engine_thread *thread, const struct step *step,
                              bool was_waiting)
{
	if (step->flags & ROUTINE_DEFERS) {
		start_nonblocking(engine, thread, step);
		return true;
	}
	if (step->flags & STEP_WAITS && !await_members(engine, thread, step, was_waiting))
		return false;
	const struct sync_point *instance = &engine->sync_points.items[step->sync_point];
	const int64_t early_exit_ns = instance->last_entry_ns - step->exit_ns;

	if (UNLIKELY(early_exit_ns > engine->anomalies.skew_ns) &&
	    engine->routines[step->routine].role == ROUTINE_SYNCHRONIZING && !instance->unread_count)
		engine->anomalies.skew_ns = early_exit_ns;
	leave_sync_point(engine, step->sync_point);
	return true;
}

INLINE bool replay_collectives(struct engine *engine, struct engine_thread *thread, struct step *step, bool was_waiting)
{
	if (!(step->flags & (STEP_JOINS | (uint16_t)ROUTINE_RESUMES)))
		return true;
	if (step->flags & STEP_JOINS)
		return replay_sync_point(engine, thread, step, was_waiting);
	return !RING_COUNT(&thread->deferred) || complete_nonblocking(engine, thread, step, was_waiting);
}

INLINE void seal_step(struct engine *engine, struct engine_thread *thread, const struct step *step)
{
	if (step->flags & ROUTINE_POSTS) {
		engine->anomalies.receive_call_count += (step->flags & ROUTINE_RECEIVES) != 0;
		if (!(step->flags & ROUTINE_COMPLETES) && (!thread->has_posted || step->flags & ROUTINE_POSTS_MANY)) {
			const struct post post = { step->entry_ns, step->exit_ns, thread->entry_clock_ns,
				                   step->flags & ROUTINE_POSTS_MANY,
				                   is_endpoint_sealed(thread, ENDPOINT_POST, step->entry_ns) };

			/* Some never match (MPI_PROC_NULL, cancelled requests), so the oldest is evicted. */
			if (RING_COUNT(&thread->posts) >= engine->post_limit)
				RING_POP(&thread->posts);
			*RING_PUSH(&engine->allocator, &thread->posts) = post;
		}
	}
	thread->sealed_flags = step->flags | (step->exit_ns == thread->sealed_ns ? thread->sealed_flags : 0);
	thread->sealed_ns = step->exit_ns;
	thread->stage = STAGE_SEALED;
}

/* An open step is replayed as far as possible; otherwise one long call would stall all other threads. */
INLINE bool replay_step(struct engine *engine, struct engine_thread *thread, struct step *step, bool was_waiting)
{
	if (thread->stage == STAGE_NEW) {
		thread->clock_ns = thread->entry_clock_ns = advance_clock(engine, thread, step, step->entry_ns);
		thread->has_posted = thread->has_completed = false;
		thread->stage = STAGE_ENTERED;
	}
	if (thread->stage == STAGE_ENTERED && !(step->flags & STEP_UNDECIDED)) {
		if (step->flags & STEP_JOINS)
			join_sync_point(engine, step->sync_point, thread->clock_ns);
		thread->stage = STAGE_JOINED;
	}
	replay_posts(engine, thread, step);
	if (thread->stage == STAGE_JOINED && step->exit_ns < engine->horizon_ns)
		seal_step(engine, thread, step);
	return replay_sends(engine, thread, step) && thread->stage == STAGE_SEALED &&
	       replay_completions(engine, thread, step) && replay_collectives(engine, thread, step, was_waiting);
}

INLINE void leave_step(struct engine *engine, struct engine_thread *thread, const struct step *step)
{
	const uint64_t wait_ns = thread->clock_ns - thread->entry_clock_ns;

	if (wait_ns && step->routine != TRACE_NO_ROUTINE &&
	    interval_set_sum_between(engine->focus, step->entry_ns, min_i64(step->exit_ns + 1, TRACE_TIME_LIMIT_NS)) >
	            0) {
		thread->mpi_wait_ns += wait_ns;
		engine->routine_wait_ns[step->routine] += wait_ns;
	}
	if (UNLIKELY(step->flags & thread->watched_flags)) {
		thread->may_unblock &= !(step->flags & ROUTINE_IS_LAST);
		add_unmodelled_step(engine, thread, step);
	}
	thread->previous_clock_ns = thread->clock_ns;
	thread->previous_exit_ns = step->exit_ns;
	thread->stage = STAGE_NEW;
	RING_POP(&thread->steps);
	RING_PREFETCH(&thread->steps, thread->steps.cursor.head + PREFETCHED_STEPS);
	if (UNLIKELY(++engine->replayed_count % TRIM_INTERVAL == 0))
		spill_release_pages(&engine->allocator);
}

static void run_thread(struct engine *engine, struct engine_thread *thread)
{
	bool was_waiting = thread->block_reason == BLOCKED_AT_SYNC_POINT;

	thread->block_reason = NOT_BLOCKED;
	for (; RING_COUNT(&thread->steps) && RING_FRONT(&thread->steps)->entry_ns < engine->horizon_ns;
	     was_waiting = false) {
		struct step *step = RING_FRONT(&thread->steps);

		if (!replay_step(engine, thread, step, was_waiting))
			return;
		leave_step(engine, thread, step);
	}
	const uint16_t next_flags = RING_COUNT(&thread->steps) ? RING_FRONT(&thread->steps)->flags : thread->gap_flag;
	struct step no_step = { TRACE_OPEN_NS, TRACE_OPEN_NS, .flags = next_flags & STEP_FREE_GAP };

	replay_posts(engine, thread, &no_step);
	(void)replay_sends(engine, thread, &no_step);
	(void)replay_completions(engine, thread, &no_step);
}

/* Prefetches the data of the next ready threads in three stages, since each load gives the address for the next. */
INLINE void prefetch_ready_threads(const struct engine *engine)
{
	enum { STAGE = 2, PER_LINE = 2 };
	const uint32_t *next = engine->ready + engine->ready_count;

	if (engine->ready_count < 3 * STAGE)
		return;
	const struct engine_thread *far = &engine->threads[next[-3 * STAGE]],
				   *middle = &engine->threads[next[-2 * STAGE]], *near = &engine->threads[next[-STAGE]];

	for (size_t offset = 0; offset < offsetof(struct engine_thread, deferred); offset += CACHE_LINE)
		__builtin_prefetch((const char *)far + offset, 1);
	for (uint32_t i = 0; i < PREFETCHED_STEPS; i += PER_LINE)
		RING_PREFETCH(&middle->steps, middle->steps.cursor.head + i);
	for (enum endpoint_kind kind = 0; kind < ENDPOINT_KIND_COUNT; kind++) {
		const struct endpoint_queue *endpoints = &near->endpoints[kind];

		for (uint32_t i = 0; i < 3 * PREFETCHED_ENDPOINTS; i += 2 * PER_LINE)
			RING_PREFETCH(&middle->endpoints[kind].sorted, middle->endpoints[kind].sorted.cursor.head + i);
		for (uint32_t i = 0; i < PREFETCHED_ENDPOINTS && i < RING_COUNT(&endpoints->sorted); i++)
			prefetch_message(engine, endpoints, i);
	}
}

/* Runs each ready thread, and those that it wakes, until it blocks or reaches the horizon. */
static void run_ready_threads(struct engine *engine)
{
	while (engine->ready_count) {
		const uint32_t index = engine->ready[--engine->ready_count];
		struct engine_thread *thread = &engine->threads[index];

		if (engine->thread_count > ENGINE_CACHED_THREADS)
			prefetch_ready_threads(engine);
		if (UNLIKELY(!thread->has_run)) {
			thread->has_run = true;
			engine->run_threads[engine->run_count++] = index;
		}
		engine->is_ready[index] = false;
		run_thread(engine, thread);
	}
}

/* Whether unread records may let the thread progress, and so unblock others. */
static bool can_progress(const struct engine_thread *thread)
{
	if (thread->block_reason != NOT_BLOCKED && thread->stage == STAGE_SEALED)
		return false;
	return thread->may_unblock || RING_COUNT(&thread->steps) ||
	       thread->endpoints[ENDPOINT_SEND].first_ns != INT64_MAX ||
	       thread->endpoints[ENDPOINT_POST].first_ns != INT64_MAX;
}

static void make_sends_eager(struct engine *engine)
{
	while (engine->run_count) {
		const uint32_t index = engine->run_threads[--engine->run_count];
		struct engine_thread *thread = &engine->threads[index];

		thread->has_run = false;
		if (thread->block_reason != BLOCKED_IN_SEND)
			continue;
		get_first_message(engine, &thread->endpoints[ENDPOINT_SEND])->is_large = false;
		engine->anomalies.forced_eager_count++;
		wake_thread(engine, index);
	}
}

static void release_earliest_waiter(struct engine *engine)
{
	struct engine_thread *earliest = nullptr;

	for (struct engine_thread *thread = engine->threads; thread < engine->threads + engine->thread_count; thread++)
		if (thread->block_reason != NOT_BLOCKED && (!earliest || thread->sealed_ns < earliest->sealed_ns))
			earliest = thread;
	if (!earliest)
		return;
	engine->anomalies.forced_release_count++;
	if (earliest->block_reason == BLOCKED_AT_SYNC_POINT) {
		release_waiters(engine, &engine->sync_points.items[RING_FRONT(&earliest->steps)->sync_point]);
	} else {
		get_first_message(engine, &earliest->endpoints[ENDPOINT_COMPLETION])->send_clock_ns = 0;
		wake_thread(engine, (uint32_t)(earliest - engine->threads));
	}
}

/* If no thread can progress, whatever the horizon, makes the blocked sends eager or, if there are none, releases the
 * earliest waiter. Returns whether that woke a thread. */
static bool break_deadlock(struct engine *engine)
{
	const bool is_at_end = engine->horizon_ns == TRACE_OPEN_NS;

	for (uint32_t i = 0; i < engine->run_count && !is_at_end; i++)
		if (can_progress(&engine->threads[engine->run_threads[i]]))
			return false;
	make_sends_eager(engine);
	/* Before the end of the trace, a thread that has had no record yet may still join a sync point. */
	if (!engine->ready_count && is_at_end)
		release_earliest_waiter(engine);
	return engine->ready_count > 0;
}

void engine_advance(struct engine *engine, int64_t horizon_ns)
{
	engine->horizon_ns = max_i64(engine->horizon_ns, horizon_ns);
	for (uint32_t thread = engine->thread_count; thread-- > 0;)
		wake_thread(engine, thread);
	do
		run_ready_threads(engine);
	while (!engine->is_invalidated && break_deadlock(engine));
}
