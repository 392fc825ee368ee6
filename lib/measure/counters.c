#include "measure/counters.h"

#include <stdckdint.h>

/* Of a thread's useful time, a part of which follows its last sample. */
static constexpr double MIN_COVERED_FRACTION = 0.95;
static constexpr double NEGLIGIBLE_FRACTION = 0.01;

static const struct {
	const char *name, *affected_metrics;
	enum rawdata_column column;
	enum raw_key useful_key, io_keys[IO_KIND_COUNT];
} specs[COUNTER_COUNT] = {
	{ "PAPI_TOT_INS",
	  "instructions and IPC",
	  DETAIL_THREADS_INSTRUCTIONS,
	  RAW_USEFUL_INS,
	  { RAW_FLUSHING_INS, RAW_IO_INS, RAW_MPIIO_INS } },
	{ "PAPI_TOT_CYC",
	  "IPC and frequency",
	  DETAIL_THREADS_CYCLES,
	  RAW_USEFUL_CYC,
	  { RAW_FLUSHING_CYC, RAW_IO_CYC, RAW_MPIIO_CYC } },
};

static COLD void add_io_sample(struct counters *counters, const struct trace_record *sample, uint64_t count,
                               int64_t since_ns)
{
	const int64_t focused_ns = interval_set_sum_between(counters->io->states->focus, since_ns, sample->time_ns);

	for (enum io_kind kind = 0; kind < IO_KIND_COUNT; kind++)
		if (spans_overlap_interval(&counters->io->threads[sample->thread].spans[kind], since_ns,
		                           sample->time_ns))
			counters->io_totals[kind][counters_identify(sample)] +=
				counters_prorate(count, focused_ns, sample->time_ns - since_ns);
}

struct useful_count counters_add_sample(struct counters *counters, const struct trace_record *sample)
{
	const struct states *states = counters->io->states;
	const enum counter id = counters_identify(sample);
	const int64_t now_ns = sample->time_ns;
	struct thread_counters *thread = &counters->threads[sample->thread];
	struct thread_counter *counter = &thread->by_counter[id];
	const int64_t running_ns = spans_get_total_ns(&states->threads[sample->thread].running, now_ns);
	const int64_t useful_ns = states_get_useful_ns(states, sample->thread, now_ns);
	const uint64_t count = trace_is_wrapped_sample(sample) ? 0 : sample->value;
	const struct useful_count useful_count = { counters_prorate(count, useful_ns - counter->useful_ns,
		                                                    running_ns - counter->running_ns),
		                                   useful_ns - counter->useful_ns };

	counters->negative_count += count != sample->value;
	counters->counting_sets[id] |= (uint64_t)(count > 0) << trace_get_sampled_set(&thread->set, sample);
	thread->has_counted[id] |= count > 0;
	if (UNLIKELY(counters->io->busy_until_ns[sample->thread] > counter->time_ns))
		add_io_sample(counters, sample, count, counter->time_ns);
	counter->total_overflows += ckd_add(&counter->total, counter->total, useful_count.count);
	counter->time_ns = now_ns;
	counter->running_ns = running_ns;
	counter->useful_ns = useful_ns;
	return useful_count;
}

static void end_set(struct counters *counters, uint32_t thread_index, int64_t now_ns)
{
	struct thread_counters *thread = &counters->threads[thread_index];
	const int64_t running_ns = spans_get_total_ns(&counters->io->states->threads[thread_index].running, now_ns);

	counters->running_ns += (uint64_t)(running_ns - thread->running_before_set_ns);
	if (!thread->set.current)
		counters->unnamed_running_ns += (uint64_t)running_ns;
	else if (running_ns > thread->running_before_set_ns)
		counters->running_sets |= (uint64_t)1 << thread->set.current;
	thread->running_before_set_ns = running_ns;
}

void counters_change_set(struct counters *counters, const struct trace_record *event)
{
	end_set(counters, event->thread, event->time_ns);
	trace_change_counter_set(&counters->threads[event->thread].set, event, COUNTER_SET_LIMIT);
}

void counters_merge(struct counters *counters, const struct counters *other)
{
	for (enum counter id = 0; id < COUNTER_COUNT; id++)
		counters->counting_sets[id] |= other->counting_sets[id];
	counters->running_sets |= other->running_sets;
	counters->negative_count += other->negative_count;
	counters->running_ns += other->running_ns;
	counters->unnamed_running_ns += other->unnamed_running_ns;
}

static bool is_counted(const struct counters *counters, const struct thread_summary *summary, uint32_t thread,
                       enum counter id)
{
	return summary->is_host[thread] && summary->has_run[thread] && counters->threads[thread].has_counted[id];
}

/* Returns whether the samples cover every task and every counter set. Warns about partial coverage. */
static bool check_coverage(const struct counters *counters, const struct thread_summary *summary, enum counter id,
                           struct rawdata *document)
{
	const struct trace *trace = summary->trace;
	uint32_t running_task_count = 0, counted_task_count = 0, uncounted_thread_count = 0;
	bool is_truncated = false;
	double useful_ns = 0, covered_ns = 0;

	for (const struct trace_process *task = trace->processes.items;
	     task < trace->processes.items + trace->processes.count; task++) {
		bool has_run = false, has_counted = false;

		for (uint32_t i = task->first_thread; i < task->first_thread + task->thread_count; i++) {
			if (!summary->is_host[i] || !summary->has_run[i])
				continue;
			const bool has_samples = counters->threads[i].has_counted[id];
			const double thread_ns = (double)summary->useful_ns[i];
			const double sampled_ns = (double)counters->threads[i].by_counter[id].useful_ns;

			has_run = true;
			has_counted |= has_samples;
			uncounted_thread_count += !has_samples;
			is_truncated |= sampled_ns < MIN_COVERED_FRACTION * thread_ns &&
			                thread_ns - sampled_ns > NEGLIGIBLE_FRACTION * (double)summary->runtime_ns;
			useful_ns += thread_ns;
			covered_ns += has_samples ? sampled_ns : 0;
		}
		running_task_count += has_run;
		counted_task_count += has_counted;
	}
	/* A thread may run briefly before it selects its first set. */
	const uint64_t running_sets =
		counters->running_sets |
		((double)counters->unnamed_running_ns > NEGLIGIBLE_FRACTION * (double)counters->running_ns &&
	         !uncounted_thread_count);
	const bool is_missing_from_set = running_sets & ~counters->counting_sets[id];

	if (!counted_task_count)
		return false;
	if (counted_task_count < running_task_count)
		rawdata_warn(document, "%s was read on only %u of %u tasks, so %s are not available", specs[id].name,
		             counted_task_count, running_task_count, specs[id].affected_metrics);
	else if (is_missing_from_set)
		rawdata_warn(document,
		             "%s is missing from some counter sets, so %s are not available; put it in every set",
		             specs[id].name, specs[id].affected_metrics);
	else if (uncounted_thread_count)
		rawdata_warn(
			document,
			"%s was not read on %u of the threads that ran, so its total covers %.0f%% of the useful time",
			specs[id].name, uncounted_thread_count, 100 * covered_ns / fmax(useful_ns, 1));
	else if (is_truncated)
		rawdata_warn(document, "the samples of %s end early, so its total covers %.0f%% of the useful time",
		             specs[id].name, 100 * covered_ns / useful_ns);
	return counted_task_count == running_task_count && !is_missing_from_set;
}

static wide_sum write_counter(const struct counters *counters, const struct thread_summary *summary, enum counter id,
                              struct rawdata *document)
{
	const struct rawdata_cells column = rawdata_open_column(document, specs[id].column);
	wide_sum total = 0;

	for (uint32_t i = 0; i < summary->trace->thread_count; i++) {
		const wide_sum count = counters_get_total(&counters->threads[i].by_counter[id]);

		if (is_counted(counters, summary, i, id))
			rawdata_append_count(column, count);
		else
			rawdata_append_number(column, NAN);
		total += count;
	}
	if (total)
		rawdata_set_quantity_count(document, specs[id].useful_key, total);
	return total;
}

static bool are_same_threads_counted(const struct counters *counters, const struct thread_summary *summary)
{
	for (uint32_t i = 0; i < summary->trace->thread_count; i++)
		if (is_counted(counters, summary, i, COUNTER_INSTRUCTIONS) !=
		    is_counted(counters, summary, i, COUNTER_CYCLES))
			return false;
	return true;
}

void counters_write_rawdata(struct counters *counters, const struct thread_summary *summary, struct rawdata *document)
{
	bool *is_complete = counters->is_complete;
	wide_sum totals[COUNTER_COUNT] = {};
	struct statistics useful = {};

	for (uint32_t i = 0; i < summary->trace->thread_count; i++)
		if (summary->is_host[i])
			end_set(counters, i, summary->end_ns);

	for (enum counter id = 0; id < COUNTER_COUNT; id++) {
		rawdata_set_quantity(document, specs[id].useful_key, NAN);
		is_complete[id] = summary->has_useful && check_coverage(counters, summary, id, document);
	}
	if (is_complete[COUNTER_INSTRUCTIONS] && is_complete[COUNTER_CYCLES] &&
	    !are_same_threads_counted(counters, summary)) {
		rawdata_warn(document, "PAPI_TOT_CYC was not read on the same threads as PAPI_TOT_INS, so IPC and "
		                       "frequency are not available");
		is_complete[COUNTER_CYCLES] = false;
	}
	for (enum counter id = 0; id < COUNTER_COUNT; id++)
		if (is_complete[id])
			totals[id] = write_counter(counters, summary, id, document);
	if (counters->negative_count)
		rawdata_warn(document,
		             "%llu counter samples are negative and are ignored, so instructions or cycles are too low",
		             (unsigned long long)counters->negative_count);
	for (enum counter id = 0; id < COUNTER_COUNT; id++)
		for (enum io_kind kind = 0; kind < IO_KIND_COUNT; kind++)
			if (is_complete[id] || !counters->io->has_occurred[kind])
				rawdata_set_quantity_count(document, specs[id].io_keys[kind],
				                           counters->io_totals[kind][id]);
	if (!counters->counting_sets[COUNTER_INSTRUCTIONS])
		rawdata_set_quantity(document, RAW_PROCS_INS, 0);
	if (!totals[COUNTER_INSTRUCTIONS] && !totals[COUNTER_CYCLES])
		return;
	for (uint32_t i = 0; i < summary->trace->thread_count; i++)
		if (is_counted(counters, summary, i,
		               totals[COUNTER_INSTRUCTIONS] ? COUNTER_INSTRUCTIONS : COUNTER_CYCLES))
			statistics_add(&useful, summary->useful_ns[i]);
	if (totals[COUNTER_INSTRUCTIONS])
		rawdata_set_quantity(document, RAW_PROCS_INS, useful.count);
	statistics_write(&useful, document, RAW_USEFUL_NOT_0_TOT);
	rawdata_set_quantity(document, RAW_FREQUENCY,
	                     totals[COUNTER_CYCLES] ? (double)totals[COUNTER_CYCLES] / ((double)useful.total / 1000)
	                                            : NAN);
}
