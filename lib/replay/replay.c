#include "replay/replay.h"

constexpr size_t MESSAGE_PREFETCH_DISTANCE = 8;
constexpr ptrdiff_t RECORD_PREFETCH_DISTANCE = 96;
constexpr size_t BASE_BUDGET = 1 << 18; /* calls and messages */
constexpr size_t BUDGET_PER_THREAD = 64;
constexpr size_t BASE_ROUND_LENGTH = 1 << 11; /* calls and messages; a round visits every thread */
constexpr size_t ROUND_LENGTH_PER_THREAD = 16;
constexpr size_t BASE_MEMORY_BYTES = 32 * MIB;
constexpr size_t MEMORY_BYTES_PER_THREAD = 32 * KIB;

/* Returns the entry time of the earliest blocking send whose message may be unread. */
static int64_t find_earliest_send_ns(const struct engine *engine, int64_t position_ns)
{
	int64_t earliest_ns = position_ns;

	for (const struct engine_thread *thread = engine->threads; thread < engine->threads + engine->thread_count;
	     thread++) {
		for (uint32_t position = thread->steps.cursor.tail; position != thread->steps.cursor.head; position--) {
			const struct step *step = RING_ITEM(&thread->steps, position - 1);

			if (step->exit_ns < position_ns || step->entry_ns > position_ns)
				break;
			if (step->flags & ROUTINE_MAY_BLOCK)
				earliest_ns = min_i64(earliest_ns, step->entry_ns);
		}
	}
	return earliest_ns;
}

static void propagate_clocks(struct replay *replay)
{
	const int64_t position_ns = replay->position_ns;
	int64_t *oldest_ns = &replay->round_positions_ns[replay->round++ % replay->buffered_round_count];

	engine_advance(&replay->engine,
	               max_i64(find_earliest_send_ns(&replay->engine, position_ns) - replay->options.hold_back_ns,
	                       *oldest_ns));
	*oldest_ns = position_ns;
	replay->next_round_threshold = replay->engine.added_count + replay->round_length;
	if (replay->round % (replay->buffered_round_count / 4 + 1) == 0)
		spill_release_pages(&replay->engine.allocator);
}

static void report_invalidation(struct replay *replay)
{
	if (replay->engine.is_invalidated)
		replay->consumer.needs_sorted_records = true;
}

static void end_round(struct trace_consumer *self)
{
	struct replay *replay = (struct replay *)self;

	if (!replay->engine.is_invalidated && replay->engine.added_count >= replay->next_round_threshold)
		propagate_clocks(replay);
	report_invalidation(replay);
}

INLINE void add_message(struct replay *replay, const struct trace_batch *batch, size_t index, int64_t position_ns,
                        bool prefetches)
{
	const struct trace_message *message = &batch->messages.items[index];

	if (prefetches && index + MESSAGE_PREFETCH_DISTANCE < batch->messages.count)
		engine_prefetch_messages(&replay->engine, message + MESSAGE_PREFETCH_DISTANCE / 2,
		                         message + MESSAGE_PREFETCH_DISTANCE);
	replay->message_count++;
	replay->lateness_ns = max_i64(replay->lateness_ns, position_ns - message->completion_ns);
	if (!replay->engine.is_invalidated)
		engine_add_message(&replay->engine, message, batch->first_position + message->position);
}

static void add_infrequent_record(struct replay *replay, const struct trace_batch *batch,
                                  const struct trace_record *record)
{
	if (record->kind == TRACE_ROOT || record->kind == TRACE_COMMUNICATOR) {
		mpi_steps_add_attribute(&replay->mpi, record);
	} else if (record->kind == TRACE_COMMUNICATOR_DEFINITION) {
		/* This record and the next may change what earlier collectives meant. */
		replay->engine.is_invalidated |= replay->mpi.unknown_count > 0;
		mpi_steps_add_communicator(&replay->mpi, &batch->numbers.items[record->index]);
	} else if (record->kind == TRACE_CUT) {
		replay->engine.is_invalidated |= replay->mpi.collective_count > 0 && !replay->mpi.is_cut;
		replay->mpi.is_cut = true;
	} else if (record->kind == TRACE_GPU_LINK) {
		gpu_steps_add_link(&replay->gpu, &batch->messages.items[record->index]);
	} else if (trace_is_state(record)) {
		if (trace_is_stream(replay->trace, record->thread))
			gpu_steps_add_state(&replay->gpu, record);
	} else if (!trace_is_stream(replay->trace, record->thread)) {
		if (record->kind <= TRACE_OMP_RUNTIME)
			openmp_steps_add(&replay->openmp, record);
		else
			gpu_steps_add_event(&replay->gpu, record);
	}
}

/* `prefetches` is a constant, so that a trace with few threads pays nothing for it. */
INLINE void add_records(struct replay *replay, struct trace_span span, bool prefetches)
{
	const struct trace_record *const batch_end = span.batch->records.items + span.batch->records.count;
	const trace_kinds kinds = replay->kinds;
	int64_t position_ns = replay->position_ns;

	for (const struct trace_record *record = span.begin; record < span.end; record++) {
		const enum trace_kind kind = record->kind;

		if (prefetches && batch_end - record > RECORD_PREFETCH_DISTANCE)
			engine_prefetch_steps(&replay->engine, record[RECORD_PREFETCH_DISTANCE / 2].thread,
			                      record[RECORD_PREFETCH_DISTANCE].thread);
		if (!(kinds >> kind & 1)) {
			position_ns = max_i64(position_ns, kind == TRACE_OTHER_EVENT ? 0 : record->time_ns);
		} else if (kind == TRACE_MESSAGE) {
			add_message(replay, span.batch, record->index, position_ns, prefetches);
		} else if (UNLIKELY(replay->engine.is_invalidated ||
		                    (record->time_ns < position_ns && trace_is_timed(record)))) {
			position_ns = max_i64(position_ns, record->time_ns);
			replay->engine.is_invalidated = true;
		} else if (trace_is_mpi_call(record)) {
			position_ns = record->time_ns;
			mpi_steps_add_call(&replay->mpi, record);
		} else {
			position_ns = max_i64(position_ns, record->time_ns);
			add_infrequent_record(replay, span.batch, record);
		}
	}
	replay->position_ns = position_ns;
}

void replay_update_focus(struct replay *replay, const struct trace_actions *actions)
{
	for (size_t i = 0; i < actions->count; i++)
		if (actions->items[i].kind <= ACTION_CLOSE_FOCUS)
			interval_set_update(&replay->focus, actions->items[i].kind == ACTION_OPEN_FOCUS,
			                    actions->items[i].time_ns);
}

static void consume_shard(struct trace_consumer *self, struct trace_span span, uint32_t)
{
	struct replay *replay = (struct replay *)self;

	if (span.begin == span.batch->records.items)
		replay_update_focus(replay, &span.work->actions);
	if (replay->engine.thread_count > ENGINE_CACHED_THREADS)
		add_records(replay, span, true);
	else
		add_records(replay, span, false);
	report_invalidation(replay);
}

void replay_end_thread(struct replay *replay, uint32_t thread, int64_t last_event_ns)
{
	if (engine_find_open_step(&replay->engine, thread))
		mpi_steps_close(&replay->mpi, thread, TRACE_TIME_LIMIT_NS);
	else if (replay->engine.threads[thread].has_clock && !trace_is_stream(replay->trace, thread))
		engine_add_instant_step(&replay->engine, thread, last_event_ns, 0, 0);
}

static void end_pass(struct trace_consumer *self)
{
	struct replay *replay = (struct replay *)self;

	if (replay->options.simulates_gpu)
		gpu_steps_finish(&replay->gpu);
	if (!replay->engine.is_invalidated)
		engine_advance(&replay->engine, TRACE_OPEN_NS);
	report_invalidation(replay);
	for (uint32_t i = 0; i < replay->engine.thread_count; i++) {
		const struct engine_thread *thread = &replay->engine.threads[i];
		/* OpenMP workers are done when their master is. */
		const bool is_counted =
			replay->options.openmp == OPENMP_COPIED || replay->openmp.members[i].team_index == 0;

		if (thread->has_clock && is_counted && thread->clock_ns > replay->runtime_ns)
			replay->runtime_ns = thread->clock_ns;
	}
}

static trace_kinds select_kinds(const struct replay_options *options)
{
	trace_kinds kinds = TRACE_KINDS(TRACE_MPI_POINT_TO_POINT, TRACE_MPI_ONE_SIDED) |
	                    TRACE_KINDS(TRACE_ROOT, TRACE_COMMUNICATOR) | TRACE_KIND(TRACE_MESSAGE) |
	                    TRACE_KINDS(TRACE_COMMUNICATOR_DEFINITION, TRACE_CUT);

	if (options->openmp != OPENMP_COPIED)
		kinds |= TRACE_KINDS(TRACE_OMP_PARALLEL, TRACE_OMP_RUNTIME);
	if (options->simulates_gpu)
		kinds |= TRACE_KIND(TRACE_RUNNING) | TRACE_KIND(TRACE_TRANSFER) |
		         TRACE_KINDS(TRACE_CUDA_CALL, TRACE_GPU_STREAM_ID) | TRACE_KIND(TRACE_GPU_LINK);
	return kinds;
}

struct replay *replay_create(const struct trace *trace, const struct replay_options *options, bool is_focus_open,
                             struct trace_request *request)
{
	struct replay *replay = memory_alloc(1, sizeof *replay);
	const size_t thread_count = trace->thread_count;
	const size_t budget = options->budget ? options->budget : BASE_BUDGET + BUDGET_PER_THREAD * thread_count;

	replay->consumer = (struct trace_consumer){ nullptr, consume_shard, end_round, end_pass, "replay" };
	replay->focus = interval_set_make(is_focus_open);
	replay->kinds = select_kinds(options);
	replay->trace = trace;
	replay->options = *options;
	replay->next_round_threshold = replay->round_length =
		min_size(BASE_ROUND_LENGTH + ROUND_LENGTH_PER_THREAD * thread_count, budget);
	replay->buffered_round_count = (uint32_t)(budget / replay->round_length);
	replay->round_positions_ns = memory_alloc(replay->buffered_round_count, sizeof *replay->round_positions_ns);
	engine_init(&replay->engine, trace, &replay->focus,
	            options->budget ? options->budget
	                            : min_size(BASE_MEMORY_BYTES + MEMORY_BYTES_PER_THREAD * thread_count,
	                                       32 * BASE_MEMORY_BYTES));
	for (size_t i = 0; i < thread_count; i++)
		replay->engine.threads[i].may_unblock = options->is_final_pass;
	mpi_steps_init(&replay->mpi, &replay->engine, trace);
	if (options->openmp != OPENMP_COPIED)
		openmp_steps_init(&replay->openmp, &replay->engine, trace, options->openmp == OPENMP_IDEAL);
	if (options->simulates_gpu)
		gpu_steps_init(&replay->gpu, &replay->engine, trace);
	request->kinds |= replay->kinds;
	/* Shorter than the replay's own rounds, so that those exceed their length only slightly. */
	request->round_length = max_size(replay->round_length / 4, 1);
	return replay;
}

void replay_free(struct replay *replay)
{
	if (replay->options.simulates_gpu)
		gpu_steps_free(&replay->gpu);
	if (replay->options.openmp != OPENMP_COPIED)
		openmp_steps_free(&replay->openmp);
	mpi_steps_free(&replay->mpi);
	engine_free(&replay->engine);
	free(replay->round_positions_ns);
	free(replay->focus.earlier.items);
	free(replay);
}
