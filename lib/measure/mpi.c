#include "measure/mpi.h"

#include "base/text.h"

#include <string.h>

void mpi_write_outside_times(const struct thread_summary *summary, const int64_t *outside_ns, struct rawdata *document)
{
	const struct trace *trace = summary->trace;
	struct statistics ranks = {};
	wide_sum weighted_ns = 0;

	for (size_t task = 0; task < trace->processes.count; task++) {
		if (summary->host_counts[task])
			statistics_add(&ranks, outside_ns[task]);
		weighted_ns += (wide_sum)summary->host_counts[task] * (uint64_t)outside_ns[task];
	}
	const bool has_equal_teams = (uint64_t)ranks.count * summary->max_host_count == summary->host_count;
	const bool is_weighted = !has_equal_teams && !mode_has_gpu(summary->mode);

	rawdata_set_quantity(document, RAW_OUTSIDEMPI_TOT, (double)ranks.total);
	rawdata_set_quantity(document, RAW_OUTSIDEMPI_TOT_DIFF, (double)(is_weighted ? weighted_ns : ranks.total));
	rawdata_set_quantity(document, RAW_OUTSIDEMPI_AVG,
	                     is_weighted ? (double)weighted_ns / summary->host_count : statistics_get_mean(&ranks));
	rawdata_set_quantity(document, RAW_OUTSIDEMPI_MAX, (double)ranks.max);
}

void mpi_write_rawdata(const struct mpi *mpi, const struct thread_summary *summary, struct rawdata *document)
{
	const struct trace *trace = mpi->trace;
	AUTO_FREE int64_t *outside_ns = memory_alloc(trace->processes.count, sizeof *outside_ns);
	const struct rawdata_cells column = rawdata_open_column(document, DETAIL_THREADS_OUTSIDE_MPI);
	wide_sum total_ns = 0;

	for (uint32_t i = 0; i < trace->thread_count; i++) {
		const uint32_t task = trace->threads[i].process;
		const int64_t time_ns = mpi_get_time_ns(mpi, i, summary->end_ns);
		const bool is_rank = i == trace->processes.items[task].first_thread && summary->host_counts[task];

		total_ns += (uint64_t)time_ns;
		outside_ns[task] += is_rank ? summary->runtime_ns - time_ns : 0;
		rawdata_append_number(column, is_rank ? (double)(summary->runtime_ns - time_ns) : NAN);
	}
	rawdata_set_number(document, RAWDATA_RANK_COUNT, summary->used_task_count);
	mpi_write_outside_times(summary, outside_ns, document);
	rawdata_set_quantity(document, RAW_MPICOMM_TOT, (double)total_ns);
}

void mpi_get_routine_totals(const struct mpi *mpi, struct thread_range threads, int64_t now_ns,
                            struct routine_totals totals[TRACE_ROUTINE_COUNT])
{
	memcpy(totals, mpi->routines, sizeof mpi->routines);
	for (uint32_t i = threads.first; i < threads.end; i++) {
		const struct thread_mpi *thread = &mpi->threads[i];

		totals[thread->routine].count += mpi_is_call_in_focus(mpi, thread);
		totals[thread->routine].time_ns += (uint64_t)(mpi_get_time_ns(mpi, i, now_ns) - thread->total_ns);
	}
}

/* The caller frees the name. */
static char *format_routine_name(const struct trace *trace, enum trace_kind kind, uint32_t routine)
{
	if (routine == TRACE_UNKNOWN_ROUTINE)
		return text_copy("other MPI calls");
	const char *label = trace_get_operation(trace, kind, routine).label,
		   *name = label ? label : trace->routines[routine].name;

	return name ? text_copy(name) : text_format("MPI call %u", routine);
}

/* The replayed wait in a routine can exceed its recorded time: ranks that synchronized in a fence or a probe, which the
 * replay does not model, wait in the next barrier or receive instead. The excess is distributed over the routines in
 * proportion to their remaining time. */
static void distribute_waits(const struct mpi *mpi, const uint64_t *replayed_ns, const double *times_ns,
                             double *waits_ns)
{
	double excess_ns = 0, remaining_ns = 0;

	for (uint32_t routine = TRACE_NO_ROUTINE + 1; routine < TRACE_ROUTINE_COUNT; routine++) {
		waits_ns[routine] = NAN;
		if (!replayed_ns || mpi->routines[routine].kind == TRACE_MPI_IO)
			continue;
		waits_ns[routine] = fmin((double)replayed_ns[routine], times_ns[routine]);
		excess_ns += (double)replayed_ns[routine] - waits_ns[routine];
		remaining_ns += trace_is_local_routine(&mpi->trace->routines[routine])
		                        ? 0
		                        : times_ns[routine] - waits_ns[routine];
	}
	const double share = excess_ns < remaining_ns ? excess_ns / remaining_ns : 1;

	for (uint32_t routine = TRACE_NO_ROUTINE + 1; routine < TRACE_ROUTINE_COUNT; routine++)
		if (!trace_is_local_routine(&mpi->trace->routines[routine]))
			waits_ns[routine] += round(share * (times_ns[routine] - waits_ns[routine]));
}

void mpi_write_routines(const struct mpi *mpi, const struct thread_summary *summary, const uint64_t *wait_ns,
                        struct rawdata *document)
{
	double times_ns[TRACE_ROUTINE_COUNT], waits_ns[TRACE_ROUTINE_COUNT];
	struct routine_totals totals[TRACE_ROUTINE_COUNT];

	for (enum rawdata_column column = DETAIL_ROUTINES_NAME; column <= DETAIL_ROUTINES_TRANSFER; column++)
		rawdata_open_column(document, column);
	mpi_get_routine_totals(mpi, (struct thread_range){ 0, mpi->trace->thread_count }, summary->end_ns, totals);
	for (uint32_t routine = 0; routine < TRACE_ROUTINE_COUNT; routine++)
		times_ns[routine] = (double)totals[routine].time_ns;
	distribute_waits(mpi, wait_ns, times_ns, waits_ns);

	for (uint32_t routine = TRACE_NO_ROUTINE + 1; routine < TRACE_ROUTINE_COUNT; routine++) {
		const struct routine_totals *total = &totals[routine];

		if (!total->count && times_ns[routine] == 0)
			continue;
		AUTO_FREE char *name = format_routine_name(mpi->trace, total->kind, routine);

		rawdata_append_text(rawdata_get_column(document, DETAIL_ROUTINES_NAME), name);
		rawdata_append_count(rawdata_get_column(document, DETAIL_ROUTINES_COUNT), total->count);
		rawdata_append_number(rawdata_get_column(document, DETAIL_ROUTINES_TIME), times_ns[routine]);
		rawdata_append_number(rawdata_get_column(document, DETAIL_ROUTINES_WAIT), waits_ns[routine]);
		rawdata_append_number(rawdata_get_column(document, DETAIL_ROUTINES_TRANSFER),
		                      times_ns[routine] - waits_ns[routine]);
	}
}
