#include "measure/sequencer.h"

int64_t sequencer_get_slices_end_ns(const struct sequencer *sequencer, int64_t end_ns)
{
	return sequencer->options->to.kind == BOUND_EVENT ? end_ns : min_i64(sequencer->focus.to.time_ns, end_ns);
}

static void add_action(struct sequencer *sequencer, enum trace_action_kind kind, int64_t time_ns)
{
	VECTOR_PUSH(sequencer->actions, (struct trace_action){ sequencer->record_index, time_ns, kind });
}

static void schedule_advance(struct sequencer *sequencer)
{
	sequencer->next_advance_ns = min_i64(sequencer->focus.next_change_ns, sequencer->slices.next_end_ns);
}

/* Call it after each update of the focus at `time_ns`. */
static void publish_focus(struct sequencer *sequencer, int64_t time_ns)
{
	const bool is_open = interval_set_is_open(&sequencer->focus.intervals);

	if (is_open != sequencer->is_focus_open)
		add_action(sequencer, is_open ? ACTION_OPEN_FOCUS : ACTION_CLOSE_FOCUS, time_ns);
	sequencer->is_focus_open = is_open;
	schedule_advance(sequencer);
}

int sequencer_init(struct sequencer *sequencer, const struct trace *trace, const struct measure_options *options,
                   struct focus_assumptions assumptions, struct trace_request *request, struct error *error)
{
	*sequencer = (struct sequencer){ trace, options };
	if (focus_init(&sequencer->focus, trace, options, assumptions, request, error) < 0)
		return -1;
	sequencer->is_focus_open = interval_set_is_open(&sequencer->focus.intervals);
	mpi_phase_init(&sequencer->mpi_phase, trace);
	sequencer->gpu = (struct gpu){ trace, &sequencer->focus.intervals,
		                       memory_alloc(trace->device_count, sizeof(struct device)),
		                       memory_alloc(trace->thread_count, sizeof(struct open_state)) };
	slices_init(&sequencer->slices, &sequencer->gpu, options->slice_count,
	            options->from.kind == BOUND_EVENT ? 0 : sequencer->focus.from.time_ns,
	            sequencer_get_slices_end_ns(sequencer, assumptions.end_ns));
	schedule_advance(sequencer);
	return 0;
}

static void end_slice(struct sequencer *sequencer, int64_t time_ns)
{
	slices_end_for_devices(&sequencer->slices, time_ns);
	add_action(sequencer, ACTION_END_SLICE, time_ns);
}

static COLD void advance_focus_and_slices(struct sequencer *sequencer, int64_t focus_ns, int64_t slices_ns)
{
	while (sequencer->focus.next_change_ns <= focus_ns) {
		const int64_t change_ns = sequencer->focus.next_change_ns;

		focus_update_intervals(&sequencer->focus, change_ns);
		publish_focus(sequencer, change_ns);
	}
	while (sequencer->slices.next_end_ns <= slices_ns)
		end_slice(sequencer, sequencer->slices.next_end_ns);
	schedule_advance(sequencer);
}

static void cross_phase_boundary(struct sequencer *sequencer, enum phase_boundary boundary, bool needs_snapshot,
                                 int64_t time_ns)
{
	if (needs_snapshot && !sequencer->focus.is_frozen) {
		mpi_phase_save_devices(&sequencer->mpi_phase, &sequencer->gpu, boundary, time_ns);
		add_action(sequencer, boundary == PHASE_BEGIN ? ACTION_BEGIN_MPI_PHASE : ACTION_END_MPI_PHASE, time_ns);
	}
	focus_set_mpi_phase(&sequencer->focus, boundary == PHASE_BEGIN, time_ns);
	publish_focus(sequencer, time_ns);
}

static void add_mpi_event(struct sequencer *sequencer, const struct trace_record *event)
{
	const bool had_init = sequencer->mpi_phase.has_init;

	if (mpi_phase_check_init(&sequencer->mpi_phase, event))
		cross_phase_boundary(sequencer, PHASE_BEGIN, !had_init, event->time_ns);
	if (mpi_phase_check_finalize(&sequencer->mpi_phase, event))
		cross_phase_boundary(sequencer, PHASE_END, true, event->time_ns);
}

static void add_to_focus(struct sequencer *sequencer, const struct trace_record *record)
{
	if (sequencer->focus.is_frozen) {
		sequencer->has_skipped_tracing_off |=
			record->kind == TRACE_UNTRACED || (record->kind == TRACE_TRACING && !record->value);
		return;
	}
	focus_add_record(&sequencer->focus, record);
	publish_focus(sequencer, record->time_ns);
}

static void add_timed_record(struct sequencer *sequencer, const struct trace_record *record)
{
	const bool is_out_of_order = record->time_ns < sequencer->position_ns;

	if (UNLIKELY(is_out_of_order)) {
		sequencer->focus.is_frozen |=
			!sequencer_may_start_counters(record) && !sequencer_is_order_irrelevant(record);
	} else {
		if (UNLIKELY(record->time_ns >= sequencer->next_advance_ns))
			advance_focus_and_slices(sequencer, record->time_ns, record->time_ns);
		sequencer->position_ns = record->time_ns;
	}
	if (trace_is_mpi_call(record))
		add_mpi_event(sequencer, record);
	else if (record->kind == TRACE_UNTRACED || record->kind == TRACE_TRACING || trace_is_channel(record))
		add_to_focus(sequencer, record);
	if (sequencer->trace->device_count && trace_is_state(record) &&
	    trace_is_stream(sequencer->trace, record->thread) && !sequencer->focus.is_frozen)
		gpu_add_state(&sequencer->gpu, record);
	if (UNLIKELY(is_out_of_order))
		add_action(sequencer, ACTION_CHECK_ORDER, record->time_ns);
}

/* Whether `batch` is sorted, follows the position, and has only records whose time alone matters at present. */
static bool has_only_local_records(const struct sequencer *sequencer, const struct trace_batch *batch)
{
	if (!batch->is_thread_local || sequencer->trace->device_count || sequencer->focus.from.counts ||
	    sequencer->focus.to.counts || mpi_phase_needs_all_calls(&sequencer->mpi_phase))
		return false;
	for (size_t i = 0; i < batch->records.count; i++)
		if (trace_is_timed(&batch->records.items[i]))
			return batch->records.items[i].time_ns >= sequencer->position_ns;
	return true;
}

/* For a batch with only local records: the index of the first timed record from `time_ns` on, or the record count. */
static size_t find_first_record(const struct trace_batch *batch, size_t low, int64_t time_ns)
{
	const struct trace_record *records = batch->records.items;
	size_t found = batch->records.count;

	for (size_t high = found; low < high;) {
		const size_t middle = low + (high - low) / 2;
		size_t timed = middle;

		while (timed < high && !trace_is_timed(&records[timed]))
			timed++;
		if (timed < high && records[timed].time_ns < time_ns) {
			low = timed + 1;
			continue;
		}
		found = timed < high ? timed : found;
		high = middle;
	}
	return found;
}

static void add_local_batch(struct sequencer *sequencer, const struct trace_batch *batch)
{
	const struct trace_record *records = batch->records.items;
	size_t count = batch->records.count;

	while (count && !trace_is_timed(&records[count - 1]))
		count--;
	if (count)
		sequencer->position_ns = records[count - 1].time_ns;
	while (count && sequencer->next_advance_ns <= sequencer->position_ns) {
		sequencer->record_index = find_first_record(batch, sequencer->record_index, sequencer->next_advance_ns);
		const int64_t time_ns = records[sequencer->record_index].time_ns;

		advance_focus_and_slices(sequencer, time_ns, time_ns);
	}
}

void sequencer_add_batch(struct sequencer *sequencer, const struct trace_batch *batch, struct trace_actions *actions)
{
	sequencer->actions = actions;
	sequencer->record_index = 0;
	if (has_only_local_records(sequencer, batch)) {
		add_local_batch(sequencer, batch);
		return;
	}
	for (size_t i = 0; i < batch->records.count; i++) {
		sequencer->record_index = i;
		if (trace_is_timed(&batch->records.items[i]))
			add_timed_record(sequencer, &batch->records.items[i]);
	}
}

void sequencer_finish(struct sequencer *sequencer, int64_t end_ns, struct trace_actions *actions)
{
	sequencer->actions = actions;
	advance_focus_and_slices(sequencer, end_ns, sequencer_get_slices_end_ns(sequencer, end_ns) - 1);
	end_slice(sequencer, end_ns);
}

void sequencer_free(struct sequencer *sequencer)
{
	slices_free_totals(&sequencer->slices.devices);
	free(sequencer->gpu.devices);
	free(sequencer->gpu.open_states);
	free(sequencer->mpi_phase.threads);
	free(sequencer->mpi_phase.applications);
	for (enum phase_boundary boundary = 0; boundary < PHASE_BOUNDARY_COUNT; boundary++)
		free(sequencer->mpi_phase.device_values[boundary]);
	focus_free(&sequencer->focus);
}
