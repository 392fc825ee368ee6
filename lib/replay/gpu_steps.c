#include "replay/gpu_steps.h"

constexpr int64_t CLOCK_TOLERANCE_NS = 20000; /* between a host and its device */
constexpr uint32_t LINK_SEARCH_DEPTH = 16;    /* number of requests searched for the call of a link */

void gpu_steps_init(struct gpu_steps *steps, struct engine *engine, const struct trace *trace)
{
	*steps = (struct gpu_steps){ engine, trace, memory_alloc(trace->thread_count, sizeof *steps->threads) };
	for (uint32_t thread = 0; thread < trace->thread_count; thread++) {
		steps->threads[thread].early_link.send_ns = -1;
		engine->threads[thread].may_unblock = true;
		if (trace_is_stream(trace, thread))
			engine->threads[thread].gap_flag = STEP_FREE_GAP;
	}
}

static bool is_work_request(enum trace_role call)
{
	return call == TRACE_ROLE_LAUNCH || call == TRACE_ROLE_COPY || call == TRACE_ROLE_ASYNC_COPY;
}

static enum gpu_work get_work_kind(enum trace_role call)
{
	return call == TRACE_ROLE_LAUNCH ? GPU_KERNEL : GPU_COPY;
}

static uint32_t get_first_thread(const struct gpu_steps *steps, uint32_t thread)
{
	return trace_get_process(steps->trace, thread)->first_thread;
}

static void enqueue_request(struct gpu_steps *steps, uint32_t owner, enum gpu_work work, struct gpu_request request)
{
	struct gpu_requests *requests = &steps->threads[owner].requests[work];

	if (request.exit_ns == TRACE_OPEN_NS) {
		steps->threads[request.host].request_owner = owner;
		steps->threads[request.host].request_position = requests->ring.cursor.tail;
	}
	*RING_PUSH(&steps->engine->allocator, &requests->ring) = request;
}

static struct gpu_request pop_oldest_request(struct gpu_requests *requests)
{
	struct gpu_request request = { ENGINE_NONE };

	for (; request.sync_point == ENGINE_NONE && RING_COUNT(&requests->ring); RING_POP(&requests->ring))
		request = *RING_FRONT(&requests->ring);
	return request;
}

static void cancel_request(struct gpu_requests *requests, struct gpu_request *request)
{
	request->sync_point = ENGINE_NONE;
	while (RING_COUNT(&requests->ring) && RING_BACK(&requests->ring)->sync_point == ENGINE_NONE)
		requests->ring.cursor.tail--;
}

static void begin_call(struct gpu_steps *steps, const struct trace_record *record)
{
	struct gpu_thread *host = &steps->threads[record->thread];
	const enum trace_role call = trace_get_operation(steps->trace, record->kind, record->value).role;

	host->call = call;
	host->entry_ns = record->time_ns;
	steps->stream_wait_count += call == TRACE_ROLE_STREAM_WAIT;
	if (is_work_request(call)) {
		const struct gpu_request request = { engine_add_sync_point(steps->engine, 2), record->thread,
			                             record->time_ns, TRACE_OPEN_NS };
		const bool is_linked = host->early_link.send_ns == record->time_ns;

		engine_add_instant_step(steps->engine, record->thread, record->time_ns, request.sync_point,
		                        STEP_JOINS | (call == TRACE_ROLE_COPY ? STEP_WAITS : 0));
		enqueue_request(steps, is_linked ? host->early_link.receiver : get_first_thread(steps, record->thread),
		                get_work_kind(call), request);
		host->early_link.send_ns = -1;
	}
	engine_set_copying(steps->engine, record->thread, record->time_ns,
	                   call == TRACE_ROLE_NONE || call == TRACE_ROLE_EVENT_RECORD);
}

static void add_pending_kernel(struct gpu_steps *steps, uint32_t stream)
{
	struct gpu_kernel *kernel = &steps->threads[stream].kernel;

	if (!kernel->is_pending)
		return;
	if (kernel->launch_id != ENGINE_NONE)
		engine_add_instant_step(steps->engine, stream, kernel->begin_ns, kernel->launch_id,
		                        STEP_JOINS | STEP_WAITS);
	engine_set_copying(steps->engine, stream, kernel->begin_ns, true);
	engine_set_copying(steps->engine, stream, steps->threads[stream].busy_until_ns, false);
	kernel->is_pending = false;
}

enum awaited_work { AWAITS_NOTHING, AWAITS_EARLIER_WORK, AWAITS_ALL_WORK };

/* Work that is still running when the call returns is not what it waited for, unless the call names that stream. */
static enum awaited_work get_awaited_work(const struct gpu_steps *steps, const struct trace_record *exit,
                                          uint32_t stream)
{
	const struct gpu_thread *host = &steps->threads[exit->thread];

	if (!trace_is_stream(steps->trace, stream) ||
	    (host->synced_stream && host->synced_stream != stream - get_first_thread(steps, stream) + 1))
		return AWAITS_NOTHING;
	if ((host->call == TRACE_ROLE_STREAM_SYNC && host->synced_stream) ||
	    steps->threads[stream].busy_until_ns <= exit->time_ns + CLOCK_TOLERANCE_NS)
		return AWAITS_ALL_WORK;
	return host->call == TRACE_ROLE_EVENT_SYNC ? AWAITS_EARLIER_WORK : AWAITS_NOTHING;
}

/* Makes the host wait for the streams. Returns the time in the trace, within the call, at which that wait ended. */
static int64_t synchronize_streams(struct gpu_steps *steps, const struct trace_record *exit)
{
	const struct trace_process *task = trace_get_process(steps->trace, exit->thread);
	const uint32_t id = engine_add_sync_point(steps->engine, task->thread_count);
	int64_t wait_end_ns = steps->threads[exit->thread].entry_ns;

	for (uint32_t thread = task->first_thread; thread < task->first_thread + task->thread_count; thread++) {
		const struct gpu_thread *stream = &steps->threads[thread];
		const enum awaited_work work = get_awaited_work(steps, exit, thread);

		if (work == AWAITS_NOTHING) {
			if (thread != exit->thread)
				engine_remove_participant(steps->engine, id);
			continue;
		}
		if (work == AWAITS_ALL_WORK)
			add_pending_kernel(steps, thread);
		engine_add_instant_step(steps->engine, thread,
		                        stream->kernel.is_pending ? stream->kernel.begin_ns
		                                                  : max_i64(exit->time_ns, stream->busy_until_ns),
		                        id, STEP_JOINS);
		wait_end_ns = max_i64(wait_end_ns, min_i64(stream->busy_until_ns, exit->time_ns));
	}
	if (steps->threads[exit->thread].call != TRACE_ROLE_IMPLICIT_SYNC)
		wait_end_ns = exit->time_ns;
	engine_add_instant_step(steps->engine, exit->thread, wait_end_ns, id, STEP_JOINS | STEP_WAITS);
	return wait_end_ns;
}

/* Returns whether the call was a blocking copy that matched no transfer on a stream. */
static bool close_request(struct gpu_steps *steps, const struct trace_record *exit)
{
	const struct gpu_thread *host = &steps->threads[exit->thread];
	struct gpu_requests *requests = &steps->threads[host->request_owner].requests[get_work_kind(host->call)];

	if (host->request_position - requests->ring.cursor.head >= RING_COUNT(&requests->ring))
		return false;
	struct gpu_request *request = RING_ITEM(&requests->ring, host->request_position);

	request->exit_ns = exit->time_ns;
	if (host->call != TRACE_ROLE_COPY)
		return false;
	engine_remove_participant(steps->engine, request->sync_point);
	cancel_request(requests, request);
	return true;
}

/* Stores the stream on which the host records an event, or loads it when the host waits for that event. */
static void resolve_event_stream(struct gpu_steps *steps, uint32_t thread)
{
	struct gpu_thread *host = &steps->threads[thread];
	struct map *stream_of_event = &steps->threads[get_first_thread(steps, thread)].stream_of_event;
	const uint32_t stream = map_get(stream_of_event, host->event_id);

	if (host->call == TRACE_ROLE_EVENT_RECORD)
		map_put(stream_of_event, host->event_id, host->synced_stream);
	else if (host->call == TRACE_ROLE_EVENT_SYNC && stream != MAP_ABSENT)
		host->synced_stream = stream;
}

static bool is_synchronization(enum trace_role call)
{
	return call == TRACE_ROLE_DEVICE_SYNC || call == TRACE_ROLE_STREAM_SYNC || call == TRACE_ROLE_IMPLICIT_SYNC ||
	       call == TRACE_ROLE_EVENT_SYNC;
}

static void end_call(struct gpu_steps *steps, const struct trace_record *record)
{
	struct gpu_thread *host = &steps->threads[record->thread];
	int64_t copied_from_ns = record->time_ns;

	if (host->event_id)
		resolve_event_stream(steps, record->thread);
	if (is_synchronization(host->call) || (is_work_request(host->call) && close_request(steps, record)))
		copied_from_ns = synchronize_streams(steps, record);
	host->call = TRACE_ROLE_NONE;
	host->synced_stream = 0;
	host->event_id = 0;
	engine_set_copying(steps->engine, record->thread, copied_from_ns, true);
}

void gpu_steps_add_event(struct gpu_steps *steps, const struct trace_record *record)
{
	struct gpu_thread *host = &steps->threads[record->thread];

	if (engine_find_open_step(steps->engine, record->thread))
		return; /* the MPI library's own use of the GPU is part of the call */
	if (record->kind == TRACE_GPU_STREAM_ID) {
		host->synced_stream = record->value ? (uint32_t)record->value : host->synced_stream;
		return;
	}
	if (record->kind == TRACE_GPU_EVENT_ID) {
		host->event_id = record->value;
		return;
	}
	if (host->call != TRACE_ROLE_NONE)
		end_call(steps, record);
	if (record->value)
		begin_call(steps, record);
}

void gpu_steps_add_link(struct gpu_steps *steps, const struct trace_message *message)
{
	struct gpu_requests *unlinked = steps->threads[get_first_thread(steps, message->sender)].requests;
	struct gpu_request *found = nullptr;
	enum gpu_work found_work = GPU_KERNEL;

	for (enum gpu_work work = 0; work < GPU_WORK_KIND_COUNT; work++) {
		for (uint32_t back = 1; back <= LINK_SEARCH_DEPTH && back <= RING_COUNT(&unlinked[work].ring); back++) {
			struct gpu_request *request =
				RING_ITEM(&unlinked[work].ring, unlinked[work].ring.cursor.tail - back);

			if (request->sync_point == ENGINE_NONE || request->host != message->sender ||
			    request->entry_ns > message->send_ns || request->exit_ns < message->send_ns ||
			    (found && found->entry_ns < request->entry_ns))
				continue;
			found = request;
			found_work = work;
		}
	}
	if (!found) {
		steps->threads[message->sender].early_link = *message;
		return;
	}
	enqueue_request(steps, message->receiver, found_work, *found);
	cancel_request(&unlinked[found_work], found);
}

void gpu_steps_add_state(struct gpu_steps *steps, const struct trace_record *state)
{
	struct gpu_thread *stream = &steps->threads[state->thread];
	struct gpu_thread *first = &steps->threads[get_first_thread(steps, state->thread)];
	const enum gpu_work work = state->kind == TRACE_RUNNING ? GPU_KERNEL : GPU_COPY;

	if ((state->kind != TRACE_RUNNING && state->kind != TRACE_TRANSFER) || state->end_ns == TRACE_OPEN_NS ||
	    state->time_ns < stream->busy_until_ns)
		return;
	struct gpu_request request = pop_oldest_request(&stream->requests[work]);

	if (request.sync_point == ENGINE_NONE)
		request = pop_oldest_request(&first->requests[work]);
	add_pending_kernel(steps, state->thread);
	if (work == GPU_KERNEL)
		stream->kernel = (struct gpu_kernel){ state->time_ns, request.sync_point, .is_pending = true };
	else if (request.sync_point != ENGINE_NONE)
		engine_add_instant_step(steps->engine, state->thread, state->time_ns, request.sync_point,
		                        STEP_JOINS | STEP_WAITS);
	stream->busy_until_ns = state->end_ns;
}

void gpu_steps_finish(struct gpu_steps *steps)
{
	for (uint32_t thread = 0; thread < steps->trace->thread_count; thread++)
		add_pending_kernel(steps, thread);
}

void gpu_steps_free(struct gpu_steps *steps)
{
	for (uint32_t thread = 0; thread < steps->trace->thread_count; thread++) {
		for (enum gpu_work work = 0; work < GPU_WORK_KIND_COUNT; work++)
			RING_FREE(&steps->engine->allocator, &steps->threads[thread].requests[work].ring);
		map_free(&steps->threads[thread].stream_of_event);
	}
	free(steps->threads);
}
