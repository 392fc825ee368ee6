#include "measure/mpi_phase.h"

#include "measure/pass.h"

#include <stdckdint.h>

void mpi_phase_init(struct mpi_phase *phase, const struct trace *trace)
{
	*phase = (struct mpi_phase){ trace, .end_ns = TRACE_OPEN_NS };
	phase->threads = memory_alloc(trace->thread_count, sizeof *phase->threads);
	phase->applications = memory_alloc(trace->applications.count, sizeof *phase->applications);
	for (uint32_t i = 0; i < trace->thread_count; i++)
		phase->threads[i] = (struct thread_init){ TRACE_OPEN_NS, TRACE_OPEN_NS };
}

static enum routine_role get_role(const struct trace *trace, const struct trace_record *event)
{
	return trace->routines[trace_get_routine_index(event->value)].role;
}

bool mpi_phase_check_init(struct mpi_phase *phase, const struct trace_record *event)
{
	struct thread_init *thread = &phase->threads[event->thread];
	const bool leaves_init = phase->open_init_count && thread->open_entry_ns != TRACE_OPEN_NS;

	if (leaves_init) {
		struct application_init *application =
			&phase->applications[trace_get_process(phase->trace, event->thread)->application];

		if (!phase->has_init)
			phase->begin_ns = event->time_ns;
		phase->has_init = true;
		phase->end_ns = TRACE_OPEN_NS;
		phase->open_init_count--;
		*thread = (struct thread_init){ thread->open_entry_ns, TRACE_OPEN_NS };
		application->last_entry_ns = max_i64(application->last_entry_ns, thread->entry_ns);
	}
	if (get_role(phase->trace, event) == ROUTINE_INIT) {
		thread->open_entry_ns = event->time_ns;
		phase->open_init_count++;
	}
	return leaves_init;
}

bool mpi_phase_check_finalize(struct mpi_phase *phase, const struct trace_record *event)
{
	if (event->value && phase->calling_application_count < phase->trace->applications.count) {
		const uint32_t application = trace_get_process(phase->trace, event->thread)->application;

		if (!phase->applications[application].has_called) {
			phase->applications[application].has_called = true;
			phase->calling_application_count++;
			phase->rank_count += phase->trace->applications.items[application].process_count;
		}
	}
	if (get_role(phase->trace, event) != ROUTINE_FINALIZE || ++phase->finalize_count != phase->rank_count)
		return false;
	phase->end_ns = event->time_ns;
	return true;
}

/* One traversal of accumulators, which either saves them or replaces them by their growth in the phase. */
struct traversal {
	const struct interval_set *focus;
	int64_t time_ns;
	wide_sum *saved;             /* receives the values; nullptr when they are replaced */
	const wide_sum *begin, *end; /* the snapshots, when they are replaced; `begin` is nullptr without MPI_Init */
	size_t index;
};

/* An upper bound on the number of values that visit_shard() visits for `thread_count` threads. */
static size_t count_values(size_t thread_count)
{
	constexpr size_t PER_THREAD = (size_t)COUNTER_COUNT + IO_OPERATION_COUNT + IO_KIND_COUNT + 5;
	constexpr size_t PER_PROCESS = 2;

	return (PER_THREAD + PER_PROCESS) * thread_count + (size_t)2 * TRACE_ROUTINE_COUNT +
	       (size_t)IO_KIND_COUNT * COUNTER_COUNT;
}

/* Saves `*value` and returns false, or replaces it and returns true. */
static bool visit_value(struct traversal *traversal, wide_sum *value)
{
	const size_t index = traversal->index++;

	if (!traversal->saved)
		*value = traversal->end[index] - (traversal->begin ? traversal->begin[index] : 0);
	else if (*value) /* most quantities are 0 on all threads, and their pages stay unmapped */
		traversal->saved[index] = *value;
	return !traversal->saved;
}

static bool visit_time(struct traversal *traversal, int64_t *time_ns)
{
	wide_sum value = (uint64_t)*time_ns;
	const bool is_replaced = visit_value(traversal, &value);

	*time_ns = (int64_t)value;
	return is_replaced;
}

static void visit_spans(struct traversal *traversal, struct spans *spans)
{
	int64_t time_ns = spans_get_focused_ns(spans, traversal->focus, traversal->time_ns);

	if (visit_time(traversal, &time_ns))
		*spans = (struct spans){ .earlier_ns = spans_get_total_ns(spans, traversal->time_ns),
			                 .earlier_focused_ns = time_ns };
}

/* These come first, so the index of a counter's total is that of its `uncounted_ns`. */
static void visit_counters(struct traversal *traversal, struct shard *shard)
{
	struct counters *counters = &shard->counters;

	for (enum counter id = 0; id < COUNTER_COUNT; id++) {
		for (uint32_t i = shard->threads.first; i < shard->threads.end; i++) {
			struct thread_counter *counter = &counters->threads[i].by_counter[id];
			wide_sum total = counters_get_total(counter);

			if (visit_value(traversal, &total)) {
				counter->total = (uint64_t)total;
				counter->total_overflows = (uint64_t)(total >> 64);
			}
		}
	}
	for (enum counter id = 0; id < COUNTER_COUNT; id++)
		for (enum io_kind kind = 0; kind < IO_KIND_COUNT; kind++)
			visit_value(traversal, &counters->io_totals[kind][id]);
}

static void visit_io(struct traversal *traversal, struct shard *shard)
{
	struct io *io = &shard->io;

	for (enum io_operation operation = 0; operation < IO_OPERATION_COUNT; operation++) {
		for (uint32_t i = shard->threads.first; i < shard->threads.end; i++) {
			int64_t time_ns = io_get_operation_ns(io, i, operation, traversal->time_ns);

			if (visit_time(traversal, &time_ns) && io->busy_until_ns[i])
				io->threads[i].operation_ns[operation] = time_ns;
		}
	}
	for (enum io_kind kind = 0; kind < IO_KIND_COUNT; kind++) {
		for (uint32_t i = shard->threads.first; i < shard->threads.end; i++) {
			struct thread_io *thread = &io->threads[i];

			if (!io->busy_until_ns[i]) {
				traversal->index++;
				continue;
			}
			visit_spans(traversal, &thread->spans[kind]);
			if (!traversal->saved) /* an open call is in `operation_ns` now */
				thread->calls[kind].before_ns = thread->spans[kind].earlier_focused_ns;
		}
	}
}

static void visit_mpi(struct traversal *traversal, struct shard *shard)
{
	struct mpi *mpi = &shard->mpi;
	struct routine_totals totals[TRACE_ROUTINE_COUNT];

	mpi_get_routine_totals(mpi, shard->threads, traversal->time_ns, totals);
	for (uint32_t i = shard->threads.first; i < shard->threads.end;
	     i++) /* a call that begins at a boundary comes after it */
		if (mpi->threads[i].since_ns == traversal->time_ns)
			totals[mpi->threads[i].routine].count -= mpi_is_call_in_focus(mpi, &mpi->threads[i]);
	for (uint32_t routine = 0; routine < TRACE_ROUTINE_COUNT; routine++) {
		wide_sum count = totals[routine].count;

		visit_value(traversal, &count);
		if (visit_value(traversal, &totals[routine].time_ns)) {
			totals[routine].count = (uint64_t)count;
			mpi->routines[routine] = totals[routine];
		}
	}
	for (uint32_t i = shard->threads.first; i < shard->threads.end; i++) {
		int64_t time_ns = mpi_get_time_ns(mpi, i, traversal->time_ns);

		if (visit_time(traversal, &time_ns)) {
			mpi->threads[i].total_ns = time_ns;
			mpi->threads[i].routine = TRACE_NO_ROUTINE;
		}
	}
}

static void visit_openmp(struct traversal *traversal, struct shard *shard)
{
	for (uint32_t i = shard->threads.first; i < shard->threads.end; i++)
		visit_spans(traversal, &shard->states.others[i].fork_join);
	for (uint32_t i = shard->threads.first; i < shard->threads.end; i++)
		visit_time(traversal, &shard->openmp.threads[i].useful_inside_ns);
	for (uint32_t i = shard->first_process; i < shard->end_process; i++) {
		visit_time(traversal, &shard->openmp.tasks[i].longest_total_ns);
		visit_time(traversal, &shard->openmp.tasks[i].overlap_total_ns);
	}
}

static void visit_shard(struct traversal traversal, struct shard *shard)
{
	visit_counters(&traversal, shard);
	visit_io(&traversal, shard);
	visit_mpi(&traversal, shard);
	visit_openmp(&traversal, shard);
	for (uint32_t i = shard->threads.first; i < shard->threads.end; i++)
		visit_spans(&traversal, &shard->states.threads[i].running);
	for (uint32_t i = shard->threads.first; i < shard->threads.end; i++)
		visit_spans(&traversal, &shard->states.others[i].io);
}

static void visit_devices(struct traversal traversal, struct gpu *gpu)
{
	for (uint32_t i = 0; i < gpu->trace->device_count; i++) {
		visit_spans(&traversal, &gpu->devices[i].kernels.spans);
		visit_spans(&traversal, &gpu->devices[i].busy.spans);
	}
}

void mpi_phase_save_devices(struct mpi_phase *phase, struct gpu *gpu, enum phase_boundary boundary, int64_t time_ns)
{
	free(phase->device_values[boundary]);
	phase->device_values[boundary] = memory_alloc(gpu->trace->device_count, 2 * sizeof(wide_sum));
	visit_devices((struct traversal){ gpu->focus, time_ns, phase->device_values[boundary] }, gpu);
}

static size_t get_counter_index(const struct shard *shard, enum counter id, uint32_t thread)
{
	return (size_t)id * (shard->threads.end - shard->threads.first) + thread - shard->threads.first;
}

void mpi_phase_save_shard(struct shard *shard, enum phase_boundary boundary, int64_t time_ns)
{
	struct phase_snapshot *snapshot = &shard->snapshots[boundary];
	const uint32_t thread_count = shard->threads.end - shard->threads.first;

	free(snapshot->values);
	free(snapshot->uncounted_ns);
	*snapshot =
		(struct phase_snapshot){ memory_alloc(count_values(thread_count), sizeof *snapshot->values),
		                         memory_alloc(thread_count, COUNTER_COUNT * sizeof *snapshot->uncounted_ns) };
	visit_shard((struct traversal){ &shard->focus, time_ns, snapshot->values }, shard);
	for (uint32_t i = shard->threads.first; i < shard->threads.end; i++) {
		snapshot->is_in_parallel_region |= shard->openmp.threads[i].depth > 0;
		for (enum counter id = 0; id < COUNTER_COUNT; id++) {
			const int64_t uncounted_ns = states_get_useful_ns(&shard->states, i, time_ns) -
			                             shard->counters.threads[i].by_counter[id].useful_ns;

			snapshot->uncounted_ns[get_counter_index(shard, id, i)] = uncounted_ns;
			snapshot->uncounted_count += uncounted_ns != 0;
		}
	}
}

void mpi_phase_split_sample(struct shard *shard, const struct trace_record *sample, struct useful_count useful_count)
{
	const size_t index = get_counter_index(shard, counters_identify(sample), sample->thread);

	for (enum phase_boundary boundary = 0; boundary < PHASE_BOUNDARY_COUNT; boundary++) {
		struct phase_snapshot *snapshot = &shard->snapshots[boundary];

		if (!snapshot->uncounted_count || !snapshot->uncounted_ns[index])
			continue;
		if (useful_count.useful_ns > 0)
			snapshot->values[index] += counters_prorate(useful_count.count, snapshot->uncounted_ns[index],
			                                            useful_count.useful_ns);
		snapshot->uncounted_ns[index] = 0;
		snapshot->uncounted_count--;
	}
}

static uint64_t subtract_saturating(uint64_t minuend, int64_t subtrahend)
{
	return minuend > (uint64_t)subtrahend ? minuend - (uint64_t)subtrahend : 0;
}

/* In a replay MPI_Init is a barrier, so an application leaves it when its last rank enters it, and MPI_Finalize waits
 * for no rank. The time before the one and after the other is copied from the trace, and can be subtracted. */
static void restrict_replay(struct replay *replay, const struct mpi_phase *phase, const struct mpi *mpi, int64_t end_ns)
{
	const struct interval_set *focus = mpi->focus;
	int64_t startup_total_ns = 0;

	replay->runtime_ns = 0;
	for (uint32_t i = 0; i < mpi->trace->thread_count; i++) {
		struct engine_thread *thread = &replay->engine.threads[i];
		const struct trace_process *task = trace_get_process(mpi->trace, i);

		if (!thread->has_clock || (i != task->first_thread && !mpi->threads[i].has_called))
			continue;
		const bool has_init = phase->threads[i].entry_ns != TRACE_OPEN_NS;
		const int64_t last_entry_ns =
			has_init ? phase->applications[task->application].last_entry_ns : TRACE_OPEN_NS;
		const int64_t barrier_ns = min_i64(last_entry_ns, phase->begin_ns);
		const int64_t shutdown_begin_ns = max_i64(mpi->threads[i].since_ns, end_ns);
		const int64_t shutdown_ns = interval_set_sum_between(
			focus, shutdown_begin_ns, max_i64(thread->previous_exit_ns, shutdown_begin_ns));
		const uint64_t clock_ns = subtract_saturating(
			subtract_saturating(thread->clock_ns, interval_set_sum_until(focus, barrier_ns)), shutdown_ns);
		const int64_t startup_wait_ns =
			interval_set_sum_between(focus, min_i64(phase->threads[i].entry_ns, barrier_ns), barrier_ns);

		thread->mpi_wait_ns = subtract_saturating(thread->mpi_wait_ns, startup_wait_ns);
		if (ckd_add(&startup_total_ns, startup_total_ns, startup_wait_ns))
			startup_total_ns = INT64_MAX;
		if (clock_ns > replay->runtime_ns)
			replay->runtime_ns = clock_ns;
	}
	for (uint32_t routine = 0; routine < TRACE_ROUTINE_COUNT; routine++)
		if (mpi->trace->routines[routine].role == ROUTINE_INIT)
			replay->engine.routine_wait_ns[routine] =
				subtract_saturating(replay->engine.routine_wait_ns[routine], startup_total_ns);
}

bool mpi_phase_restrict_pass(struct pass *pass, struct thread_summary *summary)
{
	struct mpi_phase *phase = &pass->sequencer.mpi_phase;
	const int64_t end_ns = min_i64(phase->end_ns, summary->end_ns);
	bool is_in_parallel_region = false;

	if (phase->end_ns == TRACE_OPEN_NS)
		mpi_phase_save_devices(phase, &pass->sequencer.gpu, PHASE_END, end_ns);
	for (uint32_t i = 0; i < pass->replay_count; i++)
		restrict_replay(pass->replays[i], phase, &pass->merged->mpi, end_ns);
	for (struct shard *shard = pass->shards; shard < pass->shards + pass->shard_count; shard++) {
		const struct phase_snapshot *begin = &shard->snapshots[PHASE_BEGIN],
					    *end = &shard->snapshots[PHASE_END];

		/* This saves totals that are merged, so the differences of one shard may wrap, but their sum does not.
		 */
		if (phase->end_ns == TRACE_OPEN_NS)
			mpi_phase_save_shard(shard, PHASE_END, end_ns);
		visit_shard((struct traversal){ summary->focus, summary->end_ns, nullptr, begin->values, end->values },
		            shard);
		is_in_parallel_region |= begin->is_in_parallel_region || end->is_in_parallel_region;
	}
	shards_merge_totals(pass->shards, pass->shard_count);
	visit_devices((struct traversal){ summary->focus, summary->end_ns, nullptr, phase->device_values[PHASE_BEGIN],
	                                  phase->device_values[PHASE_END] },
	              &pass->sequencer.gpu);
	summary->runtime_ns = mpi_phase_get_runtime_ns(phase, summary->focus, summary->end_ns);
	for (uint32_t i = 0; i < pass->trace->thread_count; i++)
		summary->useful_ns[i] = states_get_useful_ns(&pass->merged->states, i, summary->end_ns);
	return !is_in_parallel_region;
}
