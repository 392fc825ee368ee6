#include "model.h"

#include <stdlib.h>

enum { UNKNOWN = -1, RENDEZVOUS_SIZE = 32768, WAIT = 5, REDUCE = 9, INIT = 31, MAX_LOOKAHEAD = 64, MAX_SKIPPED = 16 };
enum endpoint_kind { POST, SEND, COMPLETION, ENDPOINT_KIND_COUNT };

/* The routines that accept each endpoint kind, terminated by 0. */
static const uint32_t accepting[ENDPOINT_KIND_COUNT][13] = {
	[POST] = { 2, 4, 41, 42, 123, 124, 192, 193 },
	[SEND] = { 1, 34, 35, 41, 42, 123, 124, 3, 33, 36, 37, 38 },
	[COMPLETION] = { 2, 41, 42, 192, 5, 6, 39, 59, 60, 125, 126, 128 },
};
static const uint32_t blocking[] = { 1, 34, 35, 41, 42, 0 };
static const uint32_t completing_one[] = { 5, 39, 59, 126, 0 }, completing_all[] = { 6, 60, 125, 128, 0 };
static const uint32_t starting_messages[] = { 3, 4, 33, 36, 37, 38, 123, 124, 193, 0 };

struct message {
	const struct synthetic_record *record;
	int64_t clock_ns[ENDPOINT_KIND_COUNT];
	bool is_eager;
};

struct endpoint {
	struct message *message;
	int64_t time_ns;
	bool is_accepted;
};

struct call {
	const struct synthetic_record *entry; /* nullptr for what follows a thread's last call */
	uint32_t routine;
	int64_t entry_ns, exit_ns;
	const struct synthetic_record *exit;
	VECTOR(struct endpoint) endpoints[ENDPOINT_KIND_COUNT];
	uint32_t group, instance; /* the instance counts from 1; MPI_Init is group 0 */
	bool is_entered;
	const struct call *completed_by; /* of a non-blocking collective */
	int64_t entry_clock_ns;
};

struct thread {
	VECTOR(struct call) calls;
	size_t next;
	int64_t clock_ns, previous_exit_ns, last_event_ns;
	struct message *blocked_send;
};

struct replay {
	const struct synthetic_trace *synthetic;
	struct model_window window;
	struct thread threads[SYNTHETIC_THREAD_LIMIT];
	struct message *messages;
	VECTOR(struct call *) joined[SYNTHETIC_COMMUNICATORS + 1][SYNTHETIC_TASK_LIMIT]; /* by instance */
	bool has_progressed;
	struct model_replay result;
};

static bool is_in_list(uint32_t routine, const uint32_t *list)
{
	while (*list && *list != routine)
		list++;
	return *list;
}

static bool is_non_blocking(uint32_t routine)
{
	return (routine >= 154 && routine <= 167) || routine == 169 || routine == 171 || routine == 215 ||
	       (routine >= 175 && routine <= 183 && routine % 2);
}

static bool is_call_event(const struct synthetic_record *record)
{
	return record->kind == SYNTHETIC_EVENT && record->type >= TYPE_POINT_TO_POINT && record->type <= TYPE_ONE_SIDED;
}

static void list_calls(struct replay *replay)
{
	for (size_t i = 0; i < replay->synthetic->records.count; i++) {
		const struct synthetic_record *record = &replay->synthetic->records.items[i];
		struct thread *thread = &replay->threads[record->thread];
		struct call *last = thread->calls.count ? &thread->calls.items[thread->calls.count - 1] : nullptr;

		if (record->kind == SYNTHETIC_EVENT)
			thread->last_event_ns = record->time_ns;
		if (is_call_event(record) && last && !last->exit) {
			last->exit = record;
			last->exit_ns = record->time_ns;
		}
		if (is_call_event(record) && record->value)
			VECTOR_PUSH(&thread->calls, (struct call){ record, record->value, record->time_ns, INT64_MAX });
	}
	for (uint32_t i = 0; i < synthetic_count_threads(replay->synthetic); i++) {
		replay->result.has_calls[i] = replay->threads[i].calls.count > 0;
		VECTOR_PUSH(&replay->threads[i].calls, (struct call){ .entry_ns = INT64_MAX, .exit_ns = INT64_MAX });
	}
}

/* An endpoint belongs to the first call that contains its time and accepts it, or else to the first unfinished call. */
static void assign_endpoint(struct thread *thread, enum endpoint_kind kind, struct message *message, int64_t time_ns)
{
	struct call *call = thread->calls.items;

	while (call->exit_ns < time_ns || (call->exit_ns == time_ns && !is_in_list(call->routine, accepting[kind])))
		call++;
	const struct endpoint endpoint = { message, time_ns,
		                           call->entry_ns <= time_ns && is_in_list(call->routine, accepting[kind]) };
	size_t index = call->endpoints[kind].count;

	/* Within a call they are in order of time, which in a trace from Extrae is that of the file. */
	VECTOR_PUSH(&call->endpoints[kind], endpoint);
	for (; index && call->endpoints[kind].items[index - 1].time_ns > time_ns; index--)
		call->endpoints[kind].items[index] = call->endpoints[kind].items[index - 1];
	call->endpoints[kind].items[index] = endpoint;
}

static void assign_messages(struct replay *replay)
{
	for (size_t i = 0; i < replay->synthetic->records.count; i++) {
		const struct synthetic_record *record = &replay->synthetic->records.items[i];
		struct message *message = &replay->messages[i];

		if (record->kind != SYNTHETIC_MESSAGE)
			continue;
		*message = (struct message){ record, { UNKNOWN, UNKNOWN }, record->value < RENDEZVOUS_SIZE };
		assign_endpoint(&replay->threads[record->thread], SEND, message, record->time_ns);
		assign_endpoint(&replay->threads[record->receiver], POST, message, record->post_ns);
		assign_endpoint(&replay->threads[record->receiver], COMPLETION, message, record->completion_ns);
	}
}

static void join_instance(struct replay *replay, struct call *call, uint32_t group)
{
	const uint32_t task = call->entry->thread / replay->synthetic->threads_per_task;

	VECTOR_PUSH(&replay->joined[group][task], call);
	call->group = group;
	call->instance = (uint32_t)replay->joined[group][task].count;
}

/* In a cut trace, instance 1 is where, at the exit of `leaving`, every member is in a call of that routine. */
static bool try_alignment(struct replay *replay, struct call *const inside[SYNTHETIC_TASK_LIMIT],
                          const struct call *leaving)
{
	const uint32_t group = leaving->entry->communicator, members = replay->synthetic->members[group];

	for (uint32_t task = 0; task < SYNTHETIC_TASK_LIMIT; task++)
		if (members >> task & 1 && (!inside[task] || inside[task]->routine != leaving->routine))
			return false;
	for (uint32_t task = 0; task < SYNTHETIC_TASK_LIMIT; task++)
		if (inside[task])
			join_instance(replay, inside[task], group);
	return true;
}

static void form_instances(struct replay *replay, uint32_t group)
{
	struct call *inside[SYNTHETIC_TASK_LIMIT] = {};
	size_t seen[SYNTHETIC_THREAD_LIMIT] = {};
	bool is_aligned = !group || !(replay->synthetic->features & SYNTHETIC_CUT);

	for (size_t i = 0; i < replay->synthetic->records.count; i++) {
		const struct synthetic_record *record = &replay->synthetic->records.items[i];
		const uint32_t task = record->thread / replay->synthetic->threads_per_task;

		if (inside[task] && inside[task]->exit == record) {
			is_aligned = is_aligned || try_alignment(replay, inside, inside[task]);
			inside[task] = nullptr;
		}
		if (!is_call_event(record) || !record->value)
			continue;
		struct call *call = &replay->threads[record->thread].calls.items[seen[record->thread]++];
		const bool has_unknown_neighbours = call->routine >= 174 && call->routine <= 183 &&
		                                    __builtin_popcount(replay->synthetic->members[group]) > 2;

		if (group ? record->communicator != group || has_unknown_neighbours : call->routine != INIT)
			continue;
		if (is_aligned)
			join_instance(replay, call, group);
		else
			inside[task] = call;
	}
}

/* The largest clock at entry among the members, or UNKNOWN. */
static int64_t get_sync_clock_ns(const struct replay *replay, const struct call *call)
{
	int64_t clock_ns = 0;

	for (uint32_t task = 0; task < SYNTHETIC_TASK_LIMIT; task++) {
		if (!(replay->synthetic->members[call->group] >> task & 1))
			continue;
		if (replay->joined[call->group][task].count < call->instance)
			return UNKNOWN;
		const struct call *member = replay->joined[call->group][task].items[call->instance - 1];

		if (!member->is_entered)
			return UNKNOWN;
		clock_ns = max_i64(clock_ns, member->entry_clock_ns);
	}
	return clock_ns;
}

/* The clock of a thread that has waited for nothing since its previous exit. */
static int64_t get_clock_at(const struct replay *replay, const struct thread *thread, int64_t time_ns)
{
	return thread->clock_ns + max_i64(0, min_i64(time_ns, replay->window.to_ns) -
	                                             max_i64(thread->previous_exit_ns, replay->window.from_ns));
}

static void enter_call(struct replay *replay, const struct thread *thread, struct call *call)
{
	replay->has_progressed |= !call->is_entered;
	call->is_entered = true;
	call->entry_clock_ns = get_clock_at(replay, thread, call->entry_ns);
	for (size_t i = 0; i < call->endpoints[POST].count; i++) {
		const struct endpoint *endpoint = &call->endpoints[POST].items[i];

		endpoint->message->clock_ns[POST] =
			get_clock_at(replay, thread, min_i64(endpoint->time_ns, call->entry_ns));
	}
}

static int64_t max_known_clock(int64_t clock_ns, int64_t awaited_ns)
{
	return clock_ns == UNKNOWN || awaited_ns == UNKNOWN ? UNKNOWN : max_i64(clock_ns, awaited_ns);
}

static int64_t replay_sends(struct replay *replay, struct thread *thread, const struct call *call)
{
	int64_t clock_ns = call->entry_clock_ns;

	for (size_t i = 0; i < call->endpoints[SEND].count && clock_ns != UNKNOWN; i++) {
		const struct endpoint *endpoint = &call->endpoints[SEND].items[i];
		struct message *message = endpoint->message;

		replay->has_progressed |= message->clock_ns[SEND] == UNKNOWN;
		message->clock_ns[SEND] =
			endpoint->is_accepted
				? clock_ns
				: get_clock_at(replay, thread, min_i64(endpoint->time_ns, call->entry_ns));
		if (endpoint->is_accepted && is_in_list(call->routine, blocking) && !message->is_eager)
			clock_ns = max_known_clock(clock_ns, message->clock_ns[POST]);
		thread->blocked_send = clock_ns == UNKNOWN ? message : nullptr;
	}
	return clock_ns;
}

static bool have_all_started(const struct replay *replay, const struct call *collective, int64_t time_ns)
{
	for (uint32_t task = 0; task < SYNTHETIC_TASK_LIMIT; task++)
		if (replay->synthetic->members[collective->group] >> task & 1 &&
		    (replay->joined[collective->group][task].count < collective->instance ||
		     replay->joined[collective->group][task].items[collective->instance - 1]->entry_ns > time_ns))
			return false;
	return true;
}

static bool is_wait_or_test(const struct call *call)
{
	return is_in_list(call->routine, completing_one) || is_in_list(call->routine, completing_all);
}

/* Whether no request started after `call` can be pending at the wait or test `candidate`. */
static bool has_no_newer_request(const struct call *call, const struct call *candidate)
{
	bool are_messages_complete = false;

	while (--candidate > call) {
		if (is_non_blocking(candidate->routine) ||
		    (is_in_list(candidate->routine, starting_messages) && !are_messages_complete))
			return false;
		are_messages_complete |= is_in_list(candidate->routine, completing_all);
	}
	return true;
}

/* The clock after the non-blocking collectives that the wait or test `call` completes. */
static int64_t complete_collectives(const struct replay *replay, struct thread *thread, const struct call *call,
                                    bool completes_message, int64_t clock_ns)
{
	const bool completes_all = is_in_list(call->routine, completing_all);
	/* The end of the thread is a step too, unless the last call is open. */
	const struct call *end = &thread->calls.items[thread->calls.count - 1];
	bool is_last = end - call - !end[-1].exit < MAX_LOOKAHEAD, has_dedicated_call = false;
	uint32_t skipped_count = 0;

	for (const struct call *next = call + 1; next < end && next <= call + MAX_LOOKAHEAD; next++) {
		is_last &= !is_wait_or_test(next);
		has_dedicated_call |= is_wait_or_test(next) && has_no_newer_request(call, next);
	}
	if (completes_message && (!completes_all || has_dedicated_call))
		return clock_ns;
	for (struct call *earlier = thread->calls.items; earlier < call && skipped_count < MAX_SKIPPED; earlier++) {
		if (!earlier->instance || !is_non_blocking(earlier->routine) ||
		    (earlier->completed_by && earlier->completed_by != call))
			continue;
		if (call->routine != WAIT && !is_last && !have_all_started(replay, earlier, call->exit_ns)) {
			skipped_count++;
			continue;
		}
		earlier->completed_by = call;
		clock_ns = max_known_clock(clock_ns, get_sync_clock_ns(replay, earlier));
		if (!completes_all)
			break;
	}
	return clock_ns;
}

/* Replays the thread's next call from its entry, and leaves it if all that it waits for is known. */
static bool try_call(struct replay *replay, uint32_t thread_index)
{
	struct thread *thread = &replay->threads[thread_index];
	struct call *call = &thread->calls.items[thread->next];
	bool has_completed = false;

	enter_call(replay, thread, call);
	int64_t clock_ns = replay_sends(replay, thread, call);

	for (size_t i = 0; i < call->endpoints[COMPLETION].count; i++) {
		const struct endpoint *endpoint = &call->endpoints[COMPLETION].items[i];

		clock_ns = max_known_clock(clock_ns, endpoint->is_accepted ? endpoint->message->clock_ns[SEND] : 0);
		has_completed |= endpoint->is_accepted;
	}
	if (call->instance && !is_non_blocking(call->routine) && (call->routine != REDUCE || call->entry->is_root))
		clock_ns = max_known_clock(clock_ns, get_sync_clock_ns(replay, call));
	if (is_wait_or_test(call))
		clock_ns = complete_collectives(replay, thread, call, has_completed, clock_ns);
	if (clock_ns == UNKNOWN || !call->entry)
		return false;
	replay->result.wait_ns[thread_index] += clock_ns - call->entry_clock_ns;
	thread->clock_ns = clock_ns;
	thread->previous_exit_ns = call->exit_ns;
	thread->next++;
	return replay->has_progressed = true;
}

static void run_threads(struct replay *replay)
{
	const uint32_t thread_count = synthetic_count_threads(replay->synthetic);

	do {
		replay->has_progressed = false;
		for (uint32_t i = 0; i < thread_count; i++)
			while (try_call(replay, i))
				continue;
		for (uint32_t i = 0, is_stalled = !replay->has_progressed; i < thread_count && is_stalled; i++)
			if (replay->threads[i].blocked_send)
				replay->threads[i].blocked_send->is_eager = replay->has_progressed =
					replay->result.had_deadlock = true;
	} while (replay->has_progressed);

	replay->result.is_defined = true;
	for (uint32_t i = 0; i < thread_count; i++) {
		const struct thread *thread = &replay->threads[i];

		replay->result.is_defined &= thread->next + 1 == thread->calls.count;
		if (replay->result.has_calls[i])
			replay->result.runtime_ns =
				max_i64(replay->result.runtime_ns, get_clock_at(replay, thread, thread->last_event_ns));
	}
}

struct model_replay model_run_replay(const struct synthetic_trace *synthetic, struct model_window window)
{
	struct replay replay = { synthetic, window,
		                 .messages = memory_alloc(synthetic->records.count, sizeof(struct message)) };

	list_calls(&replay);
	assign_messages(&replay);
	for (uint32_t group = 0; group <= SYNTHETIC_COMMUNICATORS; group++)
		form_instances(&replay, group);
	run_threads(&replay);

	for (struct thread *thread = replay.threads; thread < replay.threads + SYNTHETIC_THREAD_LIMIT; thread++) {
		for (size_t i = 0; i < thread->calls.count; i++)
			for (enum endpoint_kind kind = 0; kind < ENDPOINT_KIND_COUNT; kind++)
				free(thread->calls.items[i].endpoints[kind].items);
		free(thread->calls.items);
	}
	for (uint32_t group = 0; group <= SYNTHETIC_COMMUNICATORS; group++)
		for (uint32_t task = 0; task < SYNTHETIC_TASK_LIMIT; task++)
			free(replay.joined[group][task].items);
	free(replay.messages);
	return replay.result;
}
