#include "measure/shard.h"

#include <string.h>

constexpr size_t PREFETCH_DISTANCE = 96; /* records */

static void allocate_arrays(struct shard *shard, const struct trace *trace)
{
	const uint32_t count = trace->thread_count;

	shard->states.threads = memory_alloc_aligned(count, sizeof *shard->states.threads);
	shard->states.others = memory_alloc(count, sizeof *shard->states.others);
	shard->io.threads = memory_alloc(count, sizeof *shard->io.threads);
	shard->io.busy_until_ns = memory_alloc(count, sizeof *shard->io.busy_until_ns);
	shard->counters.threads = memory_alloc(count, sizeof *shard->counters.threads);
	shard->mpi.threads = memory_alloc_aligned(count, sizeof *shard->mpi.threads);
	shard->burst.threads = memory_alloc(count, sizeof *shard->burst.threads);
	shard->openmp.threads = memory_alloc(count, sizeof *shard->openmp.threads);
	shard->openmp.tasks = memory_alloc(trace->processes.count, sizeof *shard->openmp.tasks);
	for (uint32_t i = 0; i < count; i++)
		shard->states.others[i].first_activity_ns = INT64_MAX;
}

/* Sets the range of the shard `index` of `count`, and points its measures to each other. */
static void bind_shard(struct shard *shard, const struct trace *trace, uint32_t index, uint32_t count)
{
	shard->first_process = trace_get_first_process(trace, index, count);
	shard->end_process = trace_get_first_process(trace, index + 1, count);
	shard->threads.first = trace->processes.items[shard->first_process].first_thread;
	shard->threads.end =
		index + 1 < count ? trace->processes.items[shard->end_process].first_thread : trace->thread_count;
	shard->trace = shard->io.trace = shard->mpi.trace = shard->openmp.trace = shard->regions.trace = trace;
	shard->states.focus = shard->mpi.focus = &shard->focus;
	shard->mpi.states = shard->burst.states = shard->openmp.states = shard->io.states = &shard->states;
	shard->counters.io = &shard->io;
	shard->regions.mpi = &shard->mpi;
	shard->regions.counters = &shard->counters;
}

int shards_init(struct shard *shards, uint32_t count, const struct sequencer *sequencer, struct trace_request *request,
                struct error *error)
{
	shards->focus = interval_set_make(sequencer->is_focus_open);
	allocate_arrays(shards, sequencer->trace);
	bind_shard(shards, sequencer->trace, 0, count);
	if (regions_init(&shards->regions, sequencer->options, request, error) < 0)
		return -1;
	for (uint32_t i = 1; i < count; i++) {
		shards[i] = shards[0];
		bind_shard(&shards[i], sequencer->trace, i, count);
	}
	return 0;
}

INLINE void add_counter_sample(struct shard *shard, const struct trace_record *sample)
{
	if (shard->trace->device_count && trace_is_stream(shard->trace, sample->thread))
		return;
	const struct useful_count useful_count = counters_add_sample(&shard->counters, sample);

	if (UNLIKELY(mpi_phase_needs_samples(shard->snapshots)))
		mpi_phase_split_sample(shard, sample, useful_count);
	if (shard->regions.type_count)
		regions_add_sample(&shard->regions, sample, useful_count);
}

static void add_infrequent_event(struct shard *shard, const struct trace_record *event)
{
	switch (event->kind) {
	case TRACE_MPI_IO:
		mpi_add_event(&shard->mpi, event);
		[[fallthrough]];
	case TRACE_FLUSH:
	case TRACE_POSIX_IO:
		io_add_event(&shard->io, event);
		break;
	case TRACE_MPI_TIME:
		burst_add_event(&shard->burst, event);
		break;
	case TRACE_COUNTER_SET:
		counters_change_set(&shard->counters, event);
		break;
	case TRACE_OMP_PARALLEL:
	case TRACE_OMP_FUNCTION:
	case TRACE_OMP_TASK_BODY:
		openmp_add_event(&shard->openmp, event);
		break;
	default:
		if (trace_is_channel(event) && shard->record_order == IN_ORDER)
			regions_add_event(&shard->regions, event);
	}
}

/* With thousands of threads, nearly every record would otherwise cause a cache miss. */
INLINE void prefetch_thread(const struct shard *shard, uint32_t thread)
{
	__builtin_prefetch(&shard->states.threads[thread], 1);
	__builtin_prefetch(&shard->mpi.threads[thread], 1);
	if (shard->counters.counting_sets[COUNTER_INSTRUCTIONS]) {
		__builtin_prefetch(&shard->counters.threads[thread], 1);
		__builtin_prefetch(shard->counters.threads[thread].has_counted, 1);
	}
}

/* Consumes the entries from `begin` to `end` of `list`, or those records if it is nullptr. It is inlined,
 * so that a pass with one shard or with few threads pays nothing for the conditions. */
INLINE void dispatch_records(struct shard *shard, const uint32_t *list, size_t begin, size_t end, bool prefetches)
{
	const struct trace_record *const records = shard->states.work->batch->records.items;

	for (size_t i = begin; i < end; i++) {
		const struct trace_record *record = &records[list ? list[i] : i];
		const enum trace_kind kind = record->kind;

		if (prefetches && i + PREFETCH_DISTANCE < end)
			prefetch_thread(shard,
			                records[list ? list[i + PREFETCH_DISTANCE] : i + PREFETCH_DISTANCE].thread);
		if (kind >= TRACE_MESSAGE)
			continue;
		struct thread_states *thread = &shard->states.threads[record->thread];

		if (trace_is_state(record)) {
			thread->position_ns = record->time_ns;
			states_add_state(&shard->states, record);
			continue;
		}
		thread->last_event_ns = max_i64(thread->last_event_ns, record->time_ns);
		if (kind == TRACE_OTHER_EVENT)
			continue;
		thread->position_ns = record->time_ns;
		if (kind <= TRACE_MPI_ONE_SIDED)
			mpi_add_event(&shard->mpi, record);
		else if (kind == TRACE_INSTRUCTIONS || kind == TRACE_CYCLES)
			add_counter_sample(shard, record);
		else
			add_infrequent_event(shard, record);
	}
}

static void add_records(struct shard *shard, const uint32_t *list, size_t begin, size_t end)
{
	const bool prefetches = shard->threads.end - shard->threads.first > ENGINE_CACHED_THREADS;

	if (list)
		dispatch_records(shard, list, begin, end, prefetches);
	else if (prefetches)
		dispatch_records(shard, nullptr, begin, end, true);
	else
		dispatch_records(shard, nullptr, begin, end, false);
}

static enum record_order classify_order(const struct thread_states *thread, const struct trace_record *record)
{
	if (record->time_ns >= thread->position_ns)
		return IN_ORDER_BY_THREAD;
	return trace_is_state(record) && record->time_ns < thread->end_ns ? OUT_OF_ORDER : STATES_IN_ORDER;
}

/* Updates `record_order` for a record that is earlier than one before it. Returns whether the measures can use it. */
static bool accept_out_of_order(struct shard *shard, const struct trace_batch *batch, const struct trace_record *record)
{
	const enum record_order order = classify_order(&shard->states.threads[record->thread], record);

	/* Before any work of the thread, the start of its counters changes nothing. */
	if (sequencer_may_start_counters(record) &&
	    record->time_ns <= shard->states.others[record->thread].first_activity_ns)
		return false;
	if (sequencer_is_order_irrelevant(record))
		return true;
	if (shard->record_order == IN_ORDER)
		shard->first_out_of_order_position = batch->first_position + record->position;
	if (order > shard->record_order)
		shard->record_order = order;
	return order <= (trace_is_state(record) ? STATES_IN_ORDER : IN_ORDER_BY_THREAD);
}

static void add_out_of_order_record(struct shard *shard, const struct trace_batch *batch, size_t index)
{
	const struct trace_record *record = &batch->records.items[index];
	struct thread_states *thread = &shard->states.threads[record->thread];
	const int64_t position_ns = max_i64(thread->position_ns, record->time_ns);

	if (accept_out_of_order(shard, batch, record)) {
		add_records(shard, nullptr, index, index + 1);
		thread->position_ns = position_ns;
	} else if (!trace_is_state(record)) {
		thread->last_event_ns = max_i64(thread->last_event_ns, record->time_ns);
	}
}

/* For any action but ACTION_CHECK_ORDER. */
static void apply_action(struct shard *shard, const struct trace_action *action)
{
	if (action->kind == ACTION_OPEN_FOCUS || action->kind == ACTION_CLOSE_FOCUS)
		interval_set_update(&shard->focus, action->kind == ACTION_OPEN_FOCUS, action->time_ns);
	else if (action->kind == ACTION_END_SLICE)
		slices_end_for_threads(&shard->slices, shard->trace, &shard->states, shard->threads, action->time_ns);
	else
		mpi_phase_save_shard(shard, action->kind == ACTION_BEGIN_MPI_PHASE ? PHASE_BEGIN : PHASE_END,
		                     action->time_ns);
}

/* Fills `record_indices`, without a branch on the thread, which is unpredictable. */
static const uint32_t *list_records(struct shard *shard, const struct trace_batch *batch)
{
	const struct trace_record *const records = batch->records.items;
	const size_t record_count = batch->records.count;
	const uint32_t first_thread = shard->threads.first, thread_count = shard->threads.end - first_thread;
	uint32_t *const list = VECTOR_RESERVE(&shard->record_indices, record_count);
	size_t count = 0;

	for (size_t i = 0; i < record_count; i++) {
		const bool is_own = records[i].thread - first_thread < thread_count,
			   is_state_or_event = records[i].kind < TRACE_MESSAGE;

		list[count] = (uint32_t)i;
		count += is_own & is_state_or_event;
	}
	shard->record_indices.count = count;
	return list;
}

void shard_add_work(struct shard *shard, const struct trace_work *work)
{
	const bool has_all_threads = shard->threads.end - shard->threads.first == shard->trace->thread_count;
	const uint32_t *list = has_all_threads ? nullptr : list_records(shard, work->batch);
	const size_t count = list ? shard->record_indices.count : work->batch->records.count;
	size_t begin = 0;

	shard->states.work = work;
	for (size_t i = 0; i < work->actions.count; i++) {
		const struct trace_action *action = &work->actions.items[i];
		size_t end = list ? begin : action->index;

		while (list && end < count && list[end] < action->index)
			end++;
		add_records(shard, list, begin, end);
		begin = end;
		if (action->kind != ACTION_CHECK_ORDER) {
			apply_action(shard, action);
		} else if (!list || (begin < count && list[begin] == action->index)) {
			add_out_of_order_record(shard, work->batch, action->index);
			begin++;
		}
	}
	add_records(shard, list, begin, count);
}

void shards_merge_totals(struct shard *shards, uint32_t count)
{
	for (struct shard *other = shards + 1; other < shards + count; other++) {
		for (enum io_kind kind = 0; kind < IO_KIND_COUNT; kind++)
			for (enum counter id = 0; id < COUNTER_COUNT; id++)
				shards->counters.io_totals[kind][id] += other->counters.io_totals[kind][id];
		for (uint32_t routine = 0; routine < TRACE_ROUTINE_COUNT; routine++) {
			struct routine_totals *totals = &shards->mpi.routines[routine];

			totals->time_ns += other->mpi.routines[routine].time_ns;
			totals->count += other->mpi.routines[routine].count;
			mpi_add_routine_kind(totals, other->mpi.routines[routine].kind);
		}
		memset(other->counters.io_totals, 0, sizeof other->counters.io_totals);
		memset(other->mpi.routines, 0, sizeof other->mpi.routines);
	}
}

/* Merges what neither shards_merge_totals() nor regions_merge() does. */
static void merge_shard(struct shard *merged, const struct shard *other)
{
	if (other->record_order != IN_ORDER &&
	    (merged->record_order == IN_ORDER ||
	     other->first_out_of_order_position < merged->first_out_of_order_position))
		merged->first_out_of_order_position = other->first_out_of_order_position;
	if (other->record_order > merged->record_order)
		merged->record_order = other->record_order;
	states_merge(&merged->states, &other->states);
	counters_merge(&merged->counters, &other->counters);
	for (enum io_kind kind = 0; kind < IO_KIND_COUNT; kind++)
		merged->io.has_occurred[kind] |= other->io.has_occurred[kind];
	merged->burst.has_events |= other->burst.has_events;
	for (size_t slice = 0; slice < merged->slices.useful.count; slice++)
		statistics_merge(&merged->slices.useful.items[slice], &other->slices.useful.items[slice]);
}

void shards_finish(struct shard *shards, uint32_t count, const struct trace_actions *actions)
{
	for (struct shard *shard = shards; shard < shards + count; shard++) {
		for (size_t i = 0; i < actions->count; i++)
			apply_action(shard, &actions->items[i]);
		if (shard == shards)
			continue;
		merge_shard(shards, shard);
		regions_merge(&shards->regions, &shard->regions, shard->threads);
	}
	shards_merge_totals(shards, count);
}

void shards_free(struct shard *shards, uint32_t count)
{
	for (struct shard *shard = shards; shard < shards + count; shard++) {
		for (enum phase_boundary boundary = 0; boundary < PHASE_BOUNDARY_COUNT; boundary++) {
			free(shard->snapshots[boundary].values);
			free(shard->snapshots[boundary].uncounted_ns);
		}
		slices_free_totals(&shard->slices);
		regions_free(&shard->regions, shard == shards);
		free(shard->record_indices.items);
		free(shard->focus.earlier.items);
	}
	free(shards->openmp.threads);
	free(shards->openmp.tasks);
	free(shards->burst.threads);
	free(shards->mpi.threads);
	free(shards->counters.threads);
	free(shards->io.threads);
	free(shards->io.busy_until_ns);
	free(shards->states.threads);
	free(shards->states.others);
}
