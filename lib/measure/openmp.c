#include "measure/openmp.h"

static int64_t get_fork_join_ns(const struct openmp *openmp, uint32_t thread, int64_t now_ns)
{
	return spans_get_focused_ns(&openmp->states->others[thread].fork_join, openmp->states->focus, now_ns);
}

/* The maximum useful time of a thread in the latest region, including threads that have not left it. */
static int64_t get_longest_ns(const struct openmp *openmp, uint32_t task_index, int64_t now_ns)
{
	const struct task_openmp *task = &openmp->tasks[task_index];
	const struct trace_process *layout = &openmp->trace->processes.items[task_index];
	int64_t longest_ns = task->longest_ns[task->region % MAX_OPEN_REGIONS];

	for (uint32_t i = layout->first_thread; task->active_count && i < layout->first_thread + layout->thread_count;
	     i++) {
		const struct thread_openmp *thread = &openmp->threads[i];

		if (thread->depth && thread->region == task->region)
			longest_ns = max_i64(longest_ns, thread->useful_in_region_ns - thread->useful_at_entry_ns +
			                                         states_get_useful_ns(openmp->states, i, now_ns));
	}
	return longest_ns;
}

/* A thread's useful time plus its imbalance equals the maximum useful time in the region. If that maximum plus its
 * fork/join time exceeds the duration of the region, the excess is counted both as fork/join and as imbalance. */
static void update_overlap(struct openmp *openmp, uint32_t task_index, int64_t now_ns)
{
	struct task_openmp *task = &openmp->tasks[task_index];
	const struct trace_process *layout = &openmp->trace->processes.items[task_index];
	const int64_t slack_ns = interval_set_sum_between(openmp->states->focus, task->region_begin_ns, now_ns) -
	                         get_longest_ns(openmp, task_index, now_ns);

	task->overlap_total_ns -= task->region_overlap_ns;
	task->region_overlap_ns = 0;
	for (uint32_t i = layout->first_thread; i < layout->first_thread + layout->thread_count; i++)
		task->region_overlap_ns += max_i64(get_fork_join_ns(openmp, i, now_ns) -
		                                           openmp->threads[i].fork_join_before_region_ns - slack_ns,
		                                   0);
	task->overlap_total_ns += task->region_overlap_ns;
}

static void begin_region(struct openmp *openmp, uint32_t task_index, int64_t now_ns)
{
	struct task_openmp *task = &openmp->tasks[task_index];

	if (task->active_count)
		update_overlap(openmp, task_index, now_ns);
	task->region_overlap_ns = 0;
	task->active_count = 0;
	task->is_region_entered = false;
	task->longest_ns[++task->region % MAX_OPEN_REGIONS] = 0;
}

static void enter_region(struct openmp *openmp, uint32_t thread_index, int64_t now_ns)
{
	struct thread_openmp *thread = &openmp->threads[thread_index];
	struct task_openmp *task = &openmp->tasks[openmp->trace->threads[thread_index].process];
	const struct trace_process *layout = trace_get_process(openmp->trace, thread_index);

	if (!task->is_region_entered) {
		task->is_region_entered = true;
		task->region_begin_ns = now_ns;
		for (uint32_t i = layout->first_thread; i < layout->first_thread + layout->thread_count; i++)
			openmp->threads[i].fork_join_before_region_ns = get_fork_join_ns(openmp, i, now_ns);
	}
	if (thread->region != task->region)
		thread->useful_in_region_ns = 0;
	task->active_count++;
	thread->depth = 1;
	thread->region = task->region;
	thread->useful_at_entry_ns = states_get_useful_ns(openmp->states, thread_index, now_ns);
}

static void leave_region(struct openmp *openmp, uint32_t thread_index, int64_t now_ns)
{
	struct thread_openmp *thread = &openmp->threads[thread_index];
	struct task_openmp *task = &openmp->tasks[openmp->trace->threads[thread_index].process];
	const int64_t useful_ns =
		states_get_useful_ns(openmp->states, thread_index, now_ns) - thread->useful_at_entry_ns;
	int64_t expired_ns = 0;
	int64_t *longest_ns = task->region - thread->region < MAX_OPEN_REGIONS
	                              ? &task->longest_ns[thread->region % MAX_OPEN_REGIONS]
	                              : &expired_ns;

	thread->useful_inside_ns += useful_ns;
	thread->useful_in_region_ns += useful_ns;
	task->longest_total_ns += max_i64(thread->useful_in_region_ns - *longest_ns, 0);
	*longest_ns = max_i64(*longest_ns, thread->useful_in_region_ns);
	thread->depth = 0;
	if (thread->region == task->region && !--task->active_count)
		update_overlap(openmp, openmp->trace->threads[thread_index].process, now_ns);
}

/* Threads are matched to regions by time, not by counting, since a region may use only some of them. A new one begins
 * where the master forks, or a thread enters a second time. */
void openmp_add_event(struct openmp *openmp, const struct trace_record *event)
{
	struct thread_openmp *thread = &openmp->threads[event->thread];
	const uint32_t task_index = openmp->trace->threads[event->thread].process;
	const bool is_in_latest_region = thread->region == openmp->tasks[task_index].region;

	if (event->kind == TRACE_OMP_PARALLEL) {
		if (event->value && !thread->depth && is_in_latest_region)
			begin_region(openmp, task_index, event->time_ns);
	} else if (!event->value) {
		if (thread->depth > 1)
			thread->depth--;
		else if (thread->depth)
			leave_region(openmp, event->thread, event->time_ns);
	} else if (thread->depth) {
		thread->depth++;
	} else {
		/* Remaining tasks run after the outlined function has returned, and belong to its region. */
		if (is_in_latest_region && event->kind == TRACE_OMP_FUNCTION)
			begin_region(openmp, task_index, event->time_ns);
		enter_region(openmp, event->thread, event->time_ns);
	}
}

void openmp_write_rawdata(struct openmp *openmp, const struct mpi *mpi, const struct thread_summary *summary,
                          struct rawdata *document)
{
	const struct trace *trace = openmp->trace;
	wide_sum work_ns = 0, serial_ns = 0, schedule_ns = 0, longest_ns = 0, inside_ns = 0, overlap_ns = 0;

	for (uint32_t i = 0; i < trace->thread_count; i++) {
		if (!summary->is_host[i])
			continue;
		if (openmp->threads[i].depth)
			leave_region(openmp, i, summary->end_ns);
		const uint32_t task = trace->threads[i].process;
		const int64_t own_ns = summary->useful_ns[i] + mpi_get_time_ns(mpi, i, summary->end_ns);

		work_ns += (uint64_t)own_ns;
		inside_ns += (uint64_t)openmp->threads[i].useful_inside_ns;
		schedule_ns += (uint64_t)get_fork_join_ns(openmp, i, summary->end_ns);
		if (i == trace->processes.items[task].first_thread)
			serial_ns += (wide_sum)(summary->host_counts[task] - 1) *
			             (uint64_t)(own_ns - openmp->threads[i].useful_inside_ns);
	}
	for (size_t task = 0; task < trace->processes.count; task++) {
		const struct task_openmp *totals = &openmp->tasks[task];

		longest_ns += (wide_sum)summary->host_counts[task] * (uint64_t)totals->longest_total_ns;
		overlap_ns += (uint64_t)totals->overlap_total_ns;
	}
	rawdata_set_quantity(document, RAW_TIME_NO_OMP, (double)work_ns);
	rawdata_set_quantity(document, RAW_TIME_OMP_SERIAL, (double)serial_ns);
	rawdata_set_quantity(document, RAW_TIME_OMP_IMBALANCE, (double)(longest_ns - inside_ns));
	rawdata_set_quantity(document, RAW_TIME_OMP_SCHEDULE, (double)schedule_ns);
	rawdata_set_quantity(document, RAW_TIME_OMP_OVERLAP, (double)overlap_ns);
	/* The names identify the program, which a trace does not name. */
	for (size_t i = 0; i < trace->openmp_functions.count; i++)
		rawdata_append_text(rawdata_open_column(document, DETAIL_OMP_FUNCTIONS_NAME),
		                    trace->openmp_functions.items[i]);
}
