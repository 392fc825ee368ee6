#include "measure/pass.h"

#include "base/text.h"
#include "syntax/units.h"

#define USE_A_FILE "specify a file, which can be read again"

static void summarize_threads(const struct pass *pass, struct thread_summary *summary, struct rawdata *document)
{
	const struct trace *trace = pass->trace;

	states_summarize_threads(&pass->merged->states, summary, trace->summary.has_states, document);
	for (uint32_t i = 0; i < trace->thread_count; i++) {
		summary->is_host[i] = !trace_is_stream(pass->trace, i) &&
		                      (summary->has_run[i] || pass->merged->mpi.threads[i].has_called ||
		                       pass->merged->burst.threads[i].has_events);
		if (summary->is_host[i])
			summary_count_host(summary, i);
	}
	if (summary->mode.base == MODE_BURST && !mode_has(summary->mode, RUNTIME_MPI)) {
		rawdata_warn(document, "is in burst mode without MPI, which omits the short bursts, so useful "
		                       "time and the efficiencies are not available");
		summary->has_useful = false;
	}
	summary->are_streams_known = !mode_has_gpu(summary->mode) || trace->identifies_streams;
	if (!summary->are_streams_known)
		rawdata_warn(document,
		             "uses a GPU, but no %s names its %u threads, so streams cannot be distinguished from "
		             "host threads and the host and device metrics are not available",
		             trace->format->thread_source, trace->thread_count);
}

static void warn_about_order(const struct pass *pass, struct rawdata *document)
{
	static const char *const losses[] = {
		[IN_ORDER_BY_THREAD] = "the replay, slices, regions and the OpenMP and device metrics",
		[STATES_IN_ORDER] = "all quantities except runtime and useful time",
		[OUT_OF_ORDER] = "all quantities except the runtime",
	};

	if (pass->merged->record_order != IN_ORDER)
		rawdata_warn(document,
		             "line %llu: records are out of order, so %s are not available from a pipe; " USE_A_FILE,
		             (unsigned long long)pass->merged->first_out_of_order_position,
		             losses[pass->merged->record_order]);
}

/* Sets `runtime_key` and the next two keys from a finished replay that was not invalidated. */
static void write_replay(const struct replay *replay, const struct io *io, const struct thread_summary *summary,
                         enum raw_key runtime_key, struct rawdata *document)
{
	const struct trace *trace = summary->trace;
	double useful_ns = 0, min_mpi_ns = INFINITY;

	for (uint32_t i = 0; i < trace->thread_count; i++) {
		const struct engine_thread *thread = &replay->engine.threads[i];

		if (!summary->is_host[i])
			continue;
		/* In the replay, I/O other than the tracer's own is computation like any other. */
		const int64_t io_ns = spans_get_focused_ns(&io->states->others[i].io, summary->focus, summary->end_ns) -
		                      io_get_time_ns(io, summary, i, IO_FLUSH);

		if (thread->has_clock)
			useful_ns = fmax(useful_ns, (double)(summary->useful_ns[i] + max_i64(io_ns, 0)));
		if (i == trace_get_process(trace, i)->first_thread)
			min_mpi_ns = fmin(min_mpi_ns,
			                  (double)thread->mpi_wait_ns + (double)io_get_time_ns(io, summary, i, IO_MPI));
	}
	rawdata_set_quantity(document, runtime_key, (double)replay->runtime_ns);
	rawdata_set_quantity(document, runtime_key + 1, summary->has_useful ? useful_ns : NAN);
	rawdata_set_quantity(document, runtime_key + 2, (double)replay->runtime_ns - min_mpi_ns);
}

static uint64_t count_unfinished(const struct engine *engine)
{
	uint64_t count = 0;

	for (uint32_t i = 0; i < engine->thread_count; i++)
		count += engine->threads[i].expired_count + RING_COUNT(&engine->threads[i].deferred);
	return count;
}

/* Returns 0 for a `count` that is expected: at the boundaries of a cut, or from MPI_PROC_NULL partners. */
static uint64_t drop_rare_count(uint64_t count, uint64_t total_count)
{
	constexpr uint64_t RARE_DIVISOR = 50;

	return count > total_count / RARE_DIVISOR ? count : 0;
}

/* Below these fractions of the ideal runtime, an error of the replay causes no warning. */
static constexpr double MIN_UNMODELLED_FRACTION = 0.01;
static constexpr double MIN_SKEW_FRACTION = 0.001;

static void warn_about_unmodelled_waits(const struct replay *replay, struct rawdata *document)
{
	const struct engine *engine = &replay->engine;
	uint64_t max_wait_ns = 0;
	uint32_t main_routine = TRACE_NO_ROUTINE;

	for (uint32_t i = 0; i < engine->thread_count; i++)
		max_wait_ns = max_size(max_wait_ns, engine->threads[i].unmodelled.total_ns);
	for (uint32_t routine = 0; routine < TRACE_ROUTINE_COUNT; routine++)
		if (engine->routine_unmodelled_ns[routine] > engine->routine_unmodelled_ns[main_routine])
			main_routine = routine;
	if ((double)max_wait_ns > MIN_UNMODELLED_FRACTION * (double)replay->runtime_ns)
		rawdata_warn(document,
		             "has up to %.3f ms per rank of waits that the replay does not model, mostly for %s, so "
		             "Transfer may be too low and Serialization too high",
		             (double)max_wait_ns / 1e6, engine->routines[main_routine].name);
}

static void warn_about_clock_skew(const struct replay *replay, struct rawdata *document)
{
	const double skew_ns = (double)replay->engine.anomalies.skew_ns;

	if (skew_ns > MIN_SKEW_FRACTION * (double)replay->runtime_ns)
		rawdata_warn(document,
		             "has clocks that differ between ranks by at least %.3f ms (a receive or a collective ends "
		             "before its partner starts), so the runtime and the efficiencies include that offset; %s",
		             skew_ns / 1e6, replay->trace->format->clock_skew_remedy);
}

static void warn_about_replay(const struct replay *replay, struct rawdata *document)
{
	const struct engine_anomalies *anomalies = &replay->engine.anomalies;
	const bool has_messages = replay->message_count > 0, is_cut = replay->mpi.is_cut;
	const uint64_t unmatched_receive_count =
		anomalies->receive_call_count - min_size(anomalies->received_count, anomalies->receive_call_count);
	const struct {
		uint64_t count;
		const char *text;
	} warnings[] = {
		{ has_messages ? 0 : replay->mpi.transfer_count,
		  "sends and receives but no message records, so Transfer may be too low" },
		{ has_messages ? drop_rare_count(unmatched_receive_count, anomalies->receive_call_count) : 0,
		  "receives with no message record; unless they are from MPI_PROC_NULL, Transfer is too low" },
		{ drop_rare_count(anomalies->unmatched_endpoint_count, 2 * replay->message_count),
		  "message endpoints outside a matching MPI call; the replay does not wait for those" },
		{ replay->mpi.unknown_count, "collective calls on no known communicator; the replay does not wait for "
		                             "those, so Transfer may be too low" },
		{ is_cut ? 0 : count_unfinished(&replay->engine),
		  "non-blocking collectives that no wait or test completes; the replay does not wait for those, so "
		  "Transfer may be too low" },
		{ replay->gpu.stream_wait_count,
		  "calls that make a GPU stream wait for an event; the trace does not name that stream, so the replay "
		  "omits the wait and Transfer may be too low" },
		{ anomalies->forced_eager_count,
		  "sends of 32 KiB or more that deadlock the replay; they are replayed as eager" },
		{ is_cut ? drop_rare_count(anomalies->forced_release_count, replay->engine.replayed_count)
		         : anomalies->forced_release_count,
		  "waits for a partner that never arrives in the replay; they are released early, so Serialization and "
		  "Transfer are approximate" },
	};

	for (size_t i = 0; i < COUNT_OF(warnings); i++)
		if (warnings[i].count)
			rawdata_warn(document, "has %llu %s", (unsigned long long)warnings[i].count, warnings[i].text);
	warn_about_unmodelled_waits(replay, document);
	warn_about_clock_skew(replay, document);
}

/* Returns the reason that there is no ideal runtime, which the caller frees, or nullptr if there is one. */
static char *explain_missing_replay(const struct pass *pass, const struct thread_summary *summary,
                                    struct rawdata *document)
{
	if (pass->options->skips_replay)
		return text_copy("skipped with --skip-simulation");
	if (summary->mode.base != MODE_DETAILED)
		return text_copy("burst mode records no MPI calls to replay");
	if (pass->merged->record_order != IN_ORDER)
		return text_copy("the records are out of order, and a pipe cannot be read again");
	if (!pass->has_mpi_calls)
		return text_copy("the trace has no MPI calls");
	if (!pass->replays[MAIN_REPLAY]->engine.is_invalidated &&
	    !(pass->replay_count > HYBRID_REPLAY && pass->replays[HYBRID_REPLAY]->engine.is_invalidated))
		return nullptr;
	const int64_t lateness_ns = pass->replays[MAIN_REPLAY]->lateness_ns;

	if (lateness_ns >= pass->options->replay.hold_back_ns)
		rawdata_warn(document,
		             "message records are delayed by up to %s, so Serialization and Transfer are not available "
		             "from a pipe; " USE_A_FILE ", or try --hold-back %lldms",
		             units_format_time((double)lateness_ns).text, (long long)lateness_ns / 1000000 + 1);
	else
		rawdata_warn(document,
		             "a message or communicator record is too late for a single pass, so Serialization and "
		             "Transfer are not available from a pipe; " USE_A_FILE);
	return text_copy("a record is too late for a single pass, and a pipe cannot be read again");
}

/* Returns the time waited in each routine, or nullptr. */
static const uint64_t *write_replays(const struct pass *pass, const struct thread_summary *summary,
                                     struct rawdata *document)
{
	AUTO_FREE char *reason = explain_missing_replay(pass, summary, document);

	if (reason) {
		for (enum raw_key key = RAW_RUNTIME_DIM; key <= RAW_OUTSIDEMPI_DIM; key++)
			rawdata_set_quantity(document, key, NAN);
		rawdata_set_text(document, RAWDATA_REPLAY, reason);
		return nullptr;
	}
	write_replay(pass->replays[MAIN_REPLAY], &pass->merged->io, summary, RAW_RUNTIME_DIM, document);
	warn_about_replay(pass->replays[MAIN_REPLAY], document);
	if (pass->replay_count > HYBRID_REPLAY && mode_has(summary->mode, RUNTIME_OPENMP))
		write_replay(pass->replays[HYBRID_REPLAY], &pass->merged->io, summary, RAW_HYBRID_RUNTIME_DIM,
		             document);
	return pass->replays[MAIN_REPLAY]->engine.routine_wait_ns;
}

static void write_mpi(const struct pass *pass, const struct thread_summary *summary, struct rawdata *document)
{
	const uint64_t *wait_ns = write_replays(pass, summary, document);

	if (pass->merged->record_order > IN_ORDER_BY_THREAD)
		return;
	if (summary->mode.base == MODE_BURST) {
		if (summary->has_useful || !summary->running_count)
			burst_write_rawdata(&pass->merged->burst, summary, document);
	} else if (pass->has_mpi_calls) {
		mpi_write_rawdata(&pass->merged->mpi, summary, document);
		mpi_write_routines(&pass->merged->mpi, summary, wait_ns, document);
	} else {
		rawdata_warn(document,
		             "has no MPI calls though its %s declares them, so the MPI factors are not available; "
		             "-tmd prv takes the mode from the records",
		             pass->trace->format->label_source);
	}
}

/* Writes the quantities that are additive over time. */
static void write_totals(struct pass *pass, const struct thread_summary *summary, struct rawdata *document)
{
	states_write_rawdata(summary, document);
	if (pass->merged->record_order <= IN_ORDER_BY_THREAD)
		counters_write_rawdata(&pass->merged->counters, summary, document);
	if (mode_has(summary->mode, RUNTIME_MPI))
		write_mpi(pass, summary, document);
	if (pass->merged->record_order <= IN_ORDER_BY_THREAD && summary->host_count)
		io_write_rawdata(&pass->merged->io, summary, document);
	if (pass->merged->record_order == IN_ORDER && summary->has_useful && pass->trace->device_count)
		gpu_write_rawdata(&pass->sequencer.gpu, summary, document);
}

static bool has_openmp_times(const struct thread_summary *summary)
{
	return summary->mode.base == MODE_DETAILED && mode_has(summary->mode, RUNTIME_OPENMP);
}

/* Builds "mpi_phase" from `results`, without the constant columns and the quantities that `document` does not have. */
static struct rawdata *make_phase_object(const struct mpi_phase *mpi_phase, int64_t end_ns, struct rawdata *results,
                                         const struct rawdata *document)
{
	struct rawdata *phase = rawdata_new_object();

	rawdata_remove_column(results, DETAIL_THREADS_ID);
	rawdata_remove_column(results, DETAIL_THREADS_NODE);
	rawdata_remove_column(results, DETAIL_THREADS_DEVICE);
	for (enum raw_key key = 0; key < RAW_KEY_COUNT; key++)
		if (isnan(rawdata_get_quantity(document, key)))
			rawdata_remove_quantity(results, key);
	rawdata_set_number(phase, RAWDATA_BEGIN, (double)mpi_phase->begin_ns);
	rawdata_set_number(phase, RAWDATA_END, (double)min_i64(mpi_phase->end_ns, end_ns));
	rawdata_copy_field(phase, results, RAWDATA_RAW_DATA);
	rawdata_copy_field(phase, results, RAWDATA_THREADS_TABLE);
	rawdata_copy_field(phase, results, RAWDATA_DEVICES_TABLE);
	rawdata_copy_field(phase, results, RAWDATA_ROUTINES_TABLE);
	return phase;
}

/* Must come last, since it reduces `pass` and `summary` to the phase. */
static void write_mpi_phase(struct pass *pass, struct thread_summary *summary, struct rawdata *document)
{
	const struct mpi_phase *phase = &pass->sequencer.mpi_phase;
	const int64_t runtime_ns = mpi_phase_get_runtime_ns(phase, summary->focus, summary->end_ns);

	if (!mode_has(summary->mode, RUNTIME_MPI) || (!phase->has_init && phase->end_ns == TRACE_OPEN_NS))
		return;
	rawdata_set_quantity(document, RAW_OUTSIDE_INIT_FINALIZE_SHARE,
	                     1 - (double)runtime_ns / (double)summary->runtime_ns);
	if (!summary->has_useful || runtime_ns <= 0 || runtime_ns == summary->runtime_ns ||
	    summary->mode.base != MODE_DETAILED)
		return;
	struct rawdata *results = rawdata_new_object();
	const bool is_openmp_known = mpi_phase_restrict_pass(pass, summary);

	rawdata_set_quantity(results, RAW_RUNTIME, (double)runtime_ns);
	write_totals(pass, summary, results);
	if (has_openmp_times(summary) && is_openmp_known)
		openmp_write_rawdata(&pass->merged->openmp, &pass->merged->mpi, summary, results);
	rawdata_set_object(document, RAWDATA_MPI_PHASE, make_phase_object(phase, summary->end_ns, results, document));
	rawdata_release(results);
}

static int write_measures(struct pass *pass, struct thread_summary *summary, struct rawdata *document,
                          struct error *error)
{
	const int64_t slices_end_ns = sequencer_get_slices_end_ns(&pass->sequencer, summary->end_ns);

	rawdata_set_quantity(document, RAW_RUNTIME, (double)summary->runtime_ns);
	if (pass->merged->record_order == OUT_OF_ORDER)
		return 0;
	summarize_threads(pass, summary, document);
	write_totals(pass, summary, document);
	if (pass->merged->record_order != IN_ORDER)
		return 0;
	if (summary->has_useful && has_openmp_times(summary))
		openmp_write_rawdata(&pass->merged->openmp, &pass->merged->mpi, summary, document);
	if (summary->has_useful && summary->mode.base != MODE_BURST &&
	    !slices_is_plan_too_short(&pass->sequencer.slices, slices_end_ns))
		slices_write_rawdata(&pass->sequencer.slices, &pass->merged->slices, summary, slices_end_ns, document);
	if (pass->merged->regions.type_count &&
	    regions_write_rawdata(&pass->merged->regions, summary, document, error) < 0)
		return -1;
	write_mpi_phase(pass, summary, document);
	return 0;
}

static int check_trace(const struct pass *pass, struct rawdata *document, struct error *error)
{
	const struct measure_options *options = pass->options;
	const struct trace_summary *summary = &pass->trace->summary;

	if (summary->completeness == TRACE_TRUNCATED)
		return FAIL(error, "%s", summary->truncation_cause.text);
	if (summary->completeness == TRACE_POSSIBLY_TRUNCATED)
		rawdata_warn(document, "%s", summary->truncation_cause.text);
	if (summary->stateless_tracer)
		return FAIL(error,
		            "looks like a trace from %s, which writes no states, so useful time cannot be measured; "
		            "trace with Extrae",
		            summary->stateless_tracer);
	if (options->focus == FOCUS_MPI && !pass->has_mpi_calls)
		return FAIL(error, "has no MPI calls, so --focus mpi does not apply");
	if (pass->merged->record_order != IN_ORDER &&
	    (options->from.text || options->to.text || pass->sequencer.focus.assumptions.kind > FOCUS_ALL ||
	     (options->focus == FOCUS_AUTO && pass->sequencer.has_skipped_tracing_off)))
		return FAIL(error,
		            "line %llu: records are out of order, so a part of the run cannot be measured from a "
		            "pipe; " USE_A_FILE,
		            (unsigned long long)pass->merged->first_out_of_order_position);
	return 0;
}

int pass_write_rawdata(struct pass *pass, struct rawdata *document, struct error *error)
{
	const struct trace *trace = pass->trace;
	const struct interval_set *focus = &pass->sequencer.focus.intervals;
	const int64_t end_ns = trace->summary.end_ns;
	AUTO_FREE int64_t *useful_ns = memory_alloc(trace->thread_count, sizeof *useful_ns);
	AUTO_FREE bool *has_run = memory_alloc(trace->thread_count, sizeof *has_run);
	AUTO_FREE bool *is_host = memory_alloc(trace->thread_count, sizeof *is_host);
	AUTO_FREE uint32_t *host_counts = memory_alloc(trace->processes.count, sizeof *host_counts);
	struct thread_summary summary = { trace,
		                          focus,
		                          trace->summary.mode,
		                          end_ns,
		                          interval_set_sum_until(focus, end_ns),
		                          .useful_ns = useful_ns,
		                          has_run,
		                          is_host,
		                          host_counts };

	trace_write_metadata(pass->trace, summary.mode, document);
	rawdata_set_number(document, RAWDATA_DURATION, (double)end_ns);
	if (check_trace(pass, document, error) < 0 ||
	    focus_write_rawdata(&pass->sequencer.focus, end_ns, document, error) < 0)
		return -1;
	pass->trace->format->warn_about_defects(pass->trace, document);
	warn_about_order(pass, document);
	return write_measures(pass, &summary, document, error);
}
