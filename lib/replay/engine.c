#include "replay/engine.h"

constexpr size_t RENDEZVOUS_BYTES = 32768;
constexpr uint32_t MAX_CACHED_POSTS = 1 << 18; /* over all threads */
constexpr uint32_t MIN_POSTS_PER_THREAD = 128; /* for each */

void engine_init(struct engine *engine, const struct trace *trace, const struct interval_set *focus, size_t budget)
{
	const uint32_t thread_count = trace->thread_count;

	*engine = (struct engine){
		.routines = trace->routines, .thread_count = thread_count, .focus = focus, .allocator.budget = budget
	};
	engine->threads = memory_alloc_aligned(thread_count, sizeof *engine->threads);
	engine->next_waiters = memory_alloc(thread_count, sizeof *engine->next_waiters);
	engine->is_ready = memory_alloc(thread_count, sizeof *engine->is_ready);
	engine->ready = memory_alloc(thread_count, sizeof *engine->ready);
	engine->run_threads = memory_alloc(thread_count, sizeof *engine->run_threads);
	engine->first_free_sync_point = ENGINE_NONE;
	engine->post_limit = (uint32_t)max_size(MIN_POSTS_PER_THREAD, MAX_CACHED_POSTS / thread_count);
	for (uint32_t i = 0; i < thread_count; i++) {
		engine->threads[i].watched_flags = ALWAYS_WATCHED_FLAGS;
		for (enum endpoint_kind kind = 0; kind < ENDPOINT_KIND_COUNT; kind++)
			engine->threads[i].endpoints[kind].first_ns = INT64_MAX;
	}
}

static uint32_t allocate_message(struct engine *engine)
{
	constexpr uint32_t PREFETCH_DISTANCE = 8;

	if (!RING_COUNT(&engine->free_messages)) {
		const struct message *added = RING_PUSH(&engine->allocator, &engine->messages);

		return (uint32_t)(added - engine->messages.items);
	}
	if (RING_COUNT(&engine->free_messages) > PREFETCH_DISTANCE)
		__builtin_prefetch(
			&engine->messages.items[*RING_ITEM(&engine->free_messages,
		                                           engine->free_messages.cursor.tail - PREFETCH_DISTANCE)],
			1);
	return *RING_ITEM(&engine->free_messages, --engine->free_messages.cursor.tail);
}

/* Closes the gap from the nearer end. */
static void remove_post(struct engine_thread *thread, uint32_t position)
{
	struct ring_cursor *cursor = &thread->posts.cursor;

	if (position - cursor->head < cursor->tail - position) {
		for (; position != cursor->head; position--)
			*RING_ITEM(&thread->posts, position) = *RING_ITEM(&thread->posts, position - 1);
		cursor->head++;
	} else {
		for (cursor->tail--; position != cursor->tail; position++)
			*RING_ITEM(&thread->posts, position) = *RING_ITEM(&thread->posts, position + 1);
	}
}

/* Sets `clock_ns` from the first post whose step contains `time_ns`, and removes that post unless it `is_reusable`.
 * Returns false if there is none. */
static bool claim_post(struct engine_thread *thread, int64_t time_ns, uint64_t *clock_ns)
{
	uint32_t first = thread->posts.cursor.head;

	for (uint32_t count = RING_COUNT(&thread->posts); count;) {
		const uint32_t half = count / 2;
		const bool too_early = RING_ITEM(&thread->posts, first + half)->exit_ns < time_ns;

		first += too_early ? half + 1 : 0;
		count = too_early ? count - half - 1 : half;
	}
	if (first == thread->posts.cursor.tail)
		return false;
	const struct post *post = RING_ITEM(&thread->posts, first);

	/* If the step begins when another ends, the earlier step has priority, and it is no longer cached. */
	if (post->entry_ns > time_ns || (post->entry_ns == time_ns && post->follows_post))
		return false;
	*clock_ns = post->clock_ns;
	if (!post->is_reusable)
		remove_post(thread, first);
	return true;
}

void engine_add_message(struct engine *engine, const struct trace_message *message, uint64_t position)
{
	struct engine_thread *sender = &engine->threads[message->sender],
			     *receiver = &engine->threads[message->receiver];

	if (UNLIKELY(is_endpoint_sealed(sender, ENDPOINT_SEND, message->send_ns) ||
	             message->send_ns < sender->sent_ns ||
	             is_endpoint_sealed(receiver, ENDPOINT_COMPLETION, message->completion_ns))) {
		engine->is_invalidated = true;
		return;
	}
	const uint32_t id = allocate_message(engine);
	struct message *added = &engine->messages.items[id];

	if (UNLIKELY(message->completion_ns < message->send_ns))
		engine->anomalies.skew_ns =
			max_i64(engine->anomalies.skew_ns, message->send_ns - message->completion_ns);
	engine->added_count++;
	*added = (struct message){ UNKNOWN_CLOCK,
		                   UNKNOWN_CLOCK,
		                   message->sender,
		                   message->receiver,
		                   .endpoint_count = ENDPOINT_KIND_COUNT,
		                   .is_large = message->bytes >= RENDEZVOUS_BYTES };
	endpoint_queue_add(&sender->endpoints[ENDPOINT_SEND], &engine->allocator,
	                   (struct endpoint){ message->send_ns, id, (uint32_t)position });
	endpoint_queue_add(&receiver->endpoints[ENDPOINT_COMPLETION], &engine->allocator,
	                   (struct endpoint){ message->completion_ns, id, (uint32_t)position });
	if (!is_endpoint_sealed(receiver, ENDPOINT_POST, message->post_ns)) {
		endpoint_queue_add(&receiver->endpoints[ENDPOINT_POST], &engine->allocator,
		                   (struct endpoint){ message->post_ns, id, (uint32_t)position });
		return;
	}
	added->endpoint_count--;
	if (!claim_post(receiver, message->post_ns, &added->post_clock_ns))
		added->post_clock_ns = EVICTED_CLOCK;
}

void engine_free(struct engine *engine)
{
	for (struct engine_thread *thread = engine->threads; thread < engine->threads + engine->thread_count;
	     thread++) {
		RING_FREE(&engine->allocator, &thread->steps);
		RING_FREE(&engine->allocator, &thread->deferred);
		RING_FREE(&engine->allocator, &thread->posts);
		for (enum endpoint_kind kind = 0; kind < ENDPOINT_KIND_COUNT; kind++)
			endpoint_queue_free(&thread->endpoints[kind], &engine->allocator);
	}
	RING_FREE(&engine->allocator, &engine->messages);
	RING_FREE(&engine->allocator, &engine->free_messages);
	RING_FREE(&engine->allocator, &engine->sync_points);
	spill_destroy(&engine->allocator);
	free(engine->threads);
	free(engine->next_waiters);
	free(engine->is_ready);
	free(engine->ready);
	free(engine->run_threads);
}
