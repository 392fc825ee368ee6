#include "measure/measure.h"

#include "measure/pass.h"

static constexpr uint32_t MAX_PASSES = 5; /* each retry corrects one assumption, unless the file is changing */

/* The assumptions of a pass. If they prove wrong, they are corrected for the next pass. */
struct pass_plan {
	bool is_sorted;
	struct focus_assumptions assumptions;
};

static void sequence_batch(struct trace_consumer *self, const struct trace_batch *batch, struct trace_actions *actions)
{
	sequencer_add_batch(&((struct pass *)self)->sequencer, batch, actions);
}

static void consume_shard(struct trace_consumer *self, struct trace_span span, uint32_t index)
{
	struct pass *pass = (struct pass *)self;

	shard_add_work(&pass->shards[index], span.work);
	if (pass->shards[index].record_order != IN_ORDER)
		self->needs_sorted_records = true;
}

/* Adds the last step of each thread of `task` to `replay`. */
static void end_task(struct replay *replay, const struct states *states, const struct trace_process *task,
                     int64_t end_ns)
{
	const int64_t ran_until_ns = min_i64(states->threads[task->first_thread].running.end_ns, end_ns);
	bool has_clock = false;

	for (uint32_t i = task->first_thread; i < task->first_thread + task->thread_count; i++) {
		replay_end_thread(replay, i, states->threads[i].last_event_ns);
		has_clock |= replay->engine.threads[i].has_clock;
	}
	/* A rank may compute for the entire duration of a cut trace, which an ideal network does not shorten. */
	if (!has_clock && ran_until_ns)
		engine_add_instant_step(&replay->engine, task->first_thread, ran_until_ns, 0, 0);
}

static void end_pass(struct trace_consumer *self)
{
	struct pass *pass = (struct pass *)self;
	const int64_t end_ns = pass->trace->summary.end_ns;
	struct trace_actions actions = {};

	sequencer_finish(&pass->sequencer, end_ns, &actions);
	for (uint32_t i = 0; i < pass->replay_count; i++)
		replay_update_focus(pass->replays[i], &actions);
	shards_finish(pass->shards, pass->shard_count, &actions);
	free(actions.items);
	for (uint32_t i = 0; i < pass->trace->thread_count; i++)
		pass->has_mpi_calls |= pass->merged->mpi.threads[i].has_called;
	for (uint32_t i = 0; i < pass->replay_count; i++)
		for (size_t j = 0; j < pass->trace->processes.count && !pass->replays[i]->engine.is_invalidated; j++)
			end_task(pass->replays[i], &pass->merged->states, &pass->trace->processes.items[j], end_ns);
}

/* Each shard adds CPU time, since it loads most cache lines of a batch. So there are only as many as keep the measures
 * from being the longest stage: fewer beside a replay, unless regions make them expensive. */
static uint32_t choose_shard_count(const struct trace *trace, const struct measure_options *options)
{
	const uint32_t workers_per_shard = options->skips_replay || options->region_type_count ? 4 : 8;

	return trace_count_workers(trace, &options->read_options) / workers_per_shard;
}

static void add_replay(struct pass *pass, const struct replay_options *options)
{
	pass->replays[pass->replay_count++] =
		replay_create(pass->trace, options, pass->sequencer.is_focus_open, &pass->request);
}

static void init_replays(struct pass *pass)
{
	const uint32_t declared_runtimes = pass->trace->declared_mode.runtimes;
	const struct mode possible = { MODE_DETAILED, declared_runtimes ? declared_runtimes : UINT32_MAX };
	struct replay_options options = pass->options->replay;

	if (pass->options->skips_replay || !mode_has(possible, RUNTIME_MPI))
		return;
	options.is_final_pass = pass->request.is_sorted;
	options.simulates_gpu &= pass->trace->device_count > 0;
	if (!mode_has(possible, RUNTIME_OPENMP))
		options.openmp = OPENMP_COPIED;
	add_replay(pass, &options);
	options.openmp = OPENMP_IDEAL;
	if (pass->options->replays_hybrid && mode_has(possible, RUNTIME_OPENMP))
		add_replay(pass, &options);
}

/* Returns as trace_run_pass() does. Call pass_free() even if this fails. */
static int pass_run(struct pass *pass, struct trace *trace, const struct measure_options *options,
                    const struct pass_plan *plan, struct error *error)
{
	struct trace_consumer *consumers[1 + REPLAY_LIMIT + 1] = { &pass->consumer };

	*pass = (struct pass){ { sequence_batch, consume_shard, nullptr, end_pass, "measure", .has_shards = true },
		               trace,
		               options,
		               { options->read_options, SHARD_KINDS, .is_sorted = plan->is_sorted } };
	if (!options->read_options.shard_count)
		pass->request.options.shard_count = choose_shard_count(trace, options);
	pass->shard_count = trace_count_shards(trace, &pass->request);
	pass->merged = pass->shards = memory_alloc_aligned(pass->shard_count, sizeof *pass->shards);
	if (sequencer_init(&pass->sequencer, trace, options, plan->assumptions, &pass->request, error) < 0 ||
	    shards_init(pass->shards, pass->shard_count, &pass->sequencer, &pass->request, error) < 0) {
		error_add_prefix(error, "%s: ", trace->name);
		return -1;
	}
	init_replays(pass);
	for (uint32_t i = 0; i < pass->replay_count; i++)
		consumers[1 + i] = &pass->replays[i]->consumer;
	return trace_run_pass(trace, &pass->request, consumers, error);
}

static void pass_free(struct pass *pass)
{
	for (uint32_t i = 0; i < pass->replay_count; i++)
		replay_free(pass->replays[i]);
	shards_free(pass->shards, pass->shard_count);
	free(pass->shards);
	sequencer_free(&pass->sequencer);
}

/* An assumption of a pass that was wrong. */
struct retry_reason {
	const char *cause;  /* nullptr if the results are valid */
	const char *remedy; /* for a pipe; nullptr if only the slices are affected */
};

/* Updates `plan` with the observations of `pass`. */
static struct retry_reason revise_plan(struct pass_plan *plan, const struct pass *pass)
{
	static const char wrong_end[] = "the end time in its header is wrong";
	const struct focus_assumptions *used = &pass->sequencer.focus.assumptions;
	const int64_t end_ns = pass->trace->summary.end_ns;

	if (plan->is_sorted != pass->request.is_sorted) {
		plan->is_sorted = true;
		return (struct retry_reason){
			pass->consumer.needs_sorted_records
				? "its records are out of order"
				: "a message or communicator record is later than the replay allows"
		};
	}
	if (pass->trace->summary.completeness == TRACE_TRUNCATED)
		return (struct retry_reason){};
	const struct focus_assumptions observed = focus_observe_assumptions(&pass->sequencer.focus, end_ns);

	plan->assumptions = (struct focus_assumptions){ end_ns, observed.kind, observed.is_init_missing };
	if (observed.end_ns != used->end_ns)
		return (struct retry_reason){ wrong_end, "specify --from and --to as times instead of percentages" };
	if (observed.kind != used->kind)
		return (struct retry_reason){ "the untraced fraction is known only at the end of the trace",
			                      "specify --focus all or --focus tracing" };
	if (observed.is_init_missing != used->is_init_missing && pass->has_mpi_calls)
		return (struct retry_reason){ "the absence of MPI_Init is known only at the end of the trace",
			                      "omit --focus mpi" };
	return (struct retry_reason){ slices_is_plan_too_short(&pass->sequencer.slices,
		                                               sequencer_get_slices_end_ns(&pass->sequencer, end_ns))
		                              ? wrong_end
		                              : nullptr };
}

/* Writes the results of `pass` and returns 0, or returns 1 if another pass is needed, or -1. */
static int finish_pass(struct pass_plan *plan, struct pass *pass, bool can_repeat, struct rawdata *results,
                       struct error *error)
{
	const struct retry_reason reason = revise_plan(plan, pass);
	const char *name = pass->trace->name;

	if (reason.cause && can_repeat) {
		if (pass->options->on_extra_pass)
			pass->options->on_extra_pass(name, reason.cause);
		return 1;
	}
	if (reason.cause && pass->trace->can_rewind)
		return FAIL(error, "%s: changes while it is read; try again when it is complete", name);
	if (reason.remedy)
		return FAIL(error, "%s: %s, and a pipe cannot be read again; %s, or specify a file", name, reason.cause,
		            reason.remedy);
	if (reason.cause)
		rawdata_warn(results, "%s, so slices are not available from a pipe", reason.cause);
	if (pass_write_rawdata(pass, results, error) == 0)
		return 0;
	error_add_prefix(error, "%s: ", name);
	return -1;
}

/* Runs passes, beginning with `plan`, until one is valid, and adds its results to `results`. */
static int run_passes(struct trace *trace, const struct measure_options *options, struct pass_plan *plan,
                      struct rawdata *results, struct error *error)
{
	AUTO_FREE struct pass *pass = memory_alloc(1, sizeof *pass);
	int status = 1;

	for (uint32_t count = 1; status > 0; count++) {
		status = pass_run(pass, trace, options, plan, error);
		if (status >= 0)
			status = finish_pass(plan, pass, count < MAX_PASSES && trace->can_rewind, results, error);
		pass_free(pass);
	}
	return status;
}

/* --focus auto has included a short untraced time, but another run of the series may need the scope "tracing". If that
 * scope cannot be measured, "tracing_scope" is omitted, and the other results remain valid. */
static void add_tracing_scope(struct trace *trace, struct measure_options options, struct pass_plan plan,
                              struct rawdata *results)
{
	const double untraced = rawdata_get_number(results, RAWDATA_UNTRACED);
	struct error ignored;

	if (options.focus != FOCUS_AUTO || plan.assumptions.kind == FOCUS_TRACING || !(untraced > 0) ||
	    untraced >= rawdata_get_number(results, RAWDATA_DURATION) || !trace->can_rewind)
		return;
	struct rawdata *traced_results = rawdata_new_object();

	options.focus = plan.assumptions.kind = FOCUS_TRACING;
	if (options.on_extra_pass)
		options.on_extra_pass(trace->name, "tracing was off, and a series may need only the traced time");
	if (run_passes(trace, &options, &plan, traced_results, &ignored) == 0)
		rawdata_set_object(results, RAWDATA_TRACING_SCOPE, rawdata_retain(traced_results));
	rawdata_release(traced_results);
}

int measure_trace(struct trace *trace, const struct measure_options *options, struct rawdata *document,
                  struct error *error)
{
	struct pass_plan plan = { .assumptions = { trace->declared_end_ns, options->focus } };
	struct rawdata *results = rawdata_new_object();
	const int status = run_passes(trace, options, &plan, results, error);

	if (status == 0) {
		add_tracing_scope(trace, *options, plan, results);
		rawdata_update(document, results);
	} else {
		trace_write_metadata(trace, trace->declared_mode, document);
	}
	rawdata_release(results);
	return status;
}
