#include "synthetic_trace.h"

#include "rng.h"

#include <stdlib.h>

enum { UNSET = -1, IN_FLIGHT_LIMIT = 8, RENDEZVOUS_SIZE = 32768 };
enum { SEND = 1, RECV, ISEND, IRECV, WAIT, WAITALL };
enum { INIT = 31, FINALIZE = 32, SENDRECV = 41, START = 123, STARTALL = 124 };

struct call {
	uint32_t thread;
	int64_t entry_ns, exit_ns;
};

struct generator {
	struct synthetic_trace *synthetic;
	struct rng rng;
	int64_t now_ns[SYNTHETIC_TASK_LIMIT], stream_free_ns[SYNTHETIC_TASK_LIMIT];
	VECTOR(struct synthetic_record) in_flight; /* messages with a missing endpoint */
};

static bool has_feature(const struct generator *generator, enum synthetic_feature feature)
{
	return generator->synthetic->features & feature;
}

static bool should_inject(struct generator *generator, enum synthetic_feature feature, uint32_t one_in)
{
	return has_feature(generator, feature) && rng_is_one_in(&generator->rng, one_in);
}

static int64_t pick_duration_ns(struct generator *generator)
{
	if (should_inject(generator, SYNTHETIC_TIES, 3))
		return 0;
	return 1 + rng_next_below(&generator->rng, rng_is_one_in(&generator->rng, 8) ? 100 : 10);
}

static int64_t *get_task_clock(struct generator *generator, uint32_t thread)
{
	return &generator->now_ns[thread / generator->synthetic->threads_per_task];
}

static uint32_t pick_task_thread(struct generator *generator, uint32_t task)
{
	return task * generator->synthetic->threads_per_task +
	       (should_inject(generator, SYNTHETIC_WORKER_MPI, 3)
	                ? rng_next_below(&generator->rng, generator->synthetic->hosts_per_task)
	                : 0);
}

static uint32_t pick_thread(struct generator *generator)
{
	return pick_task_thread(generator, rng_next_below(&generator->rng, generator->synthetic->task_count));
}

static struct synthetic_record *add_record(struct generator *generator, struct synthetic_record record)
{
	const bool is_message = record.kind == SYNTHETIC_MESSAGE;

	/* A message may come before, between or after the other records of its time. */
	record.sort_key = 3 * (uint64_t)(is_message ? record.end_ns : record.time_ns) +
	                  (is_message ? rng_next_below(&generator->rng, 3) : 1);
	if (is_message && should_inject(generator, SYNTHETIC_LATE, 4))
		record.sort_key += rng_next_below(&generator->rng, 3000);
	record.sequence = generator->synthetic->records.count;
	VECTOR_PUSH(&generator->synthetic->records, record);
	return &generator->synthetic->records.items[record.sequence];
}

static struct synthetic_record *add_event(struct generator *generator, uint32_t thread, int64_t time_ns, uint32_t type,
                                          uint32_t value)
{
	return add_record(generator,
	                  (struct synthetic_record){ SYNTHETIC_EVENT, thread, time_ns, .type = type, .value = value });
}

static void add_counter_samples(struct generator *generator, uint32_t thread, int64_t time_ns)
{
	add_event(generator, thread, time_ns, TYPE_INSTRUCTIONS, 1 + rng_next_below(&generator->rng, 1000000));
	add_event(generator, thread, time_ns, TYPE_CYCLES, 1 + rng_next_below(&generator->rng, 1000000));
}

/* Returns the end of the state. */
static int64_t add_state(struct generator *generator, uint32_t thread, int64_t begin_ns, int64_t length_ns,
                         uint32_t value)
{
	add_record(generator, (struct synthetic_record){ SYNTHETIC_STATE, thread, begin_ns, begin_ns + length_ns,
	                                                 .value = value });
	while (should_inject(generator, SYNTHETIC_COUNTERS, 3))
		add_counter_samples(generator, thread,
		                    begin_ns + (rng_is_one_in(&generator->rng, 4) ? length_ns / 2 : length_ns));
	return begin_ns + length_ns;
}

static void add_computation(struct generator *generator, uint32_t thread)
{
	*get_task_clock(generator, thread) = add_state(generator, thread, *get_task_clock(generator, thread),
	                                               pick_duration_ns(generator), STATE_RUNNING);
}

/* Adds a burst and returns the call after it. Without skew, the call lasts at least until `until_ns`. */
static struct call begin_call(struct generator *generator, uint32_t thread, int64_t until_ns)
{
	add_computation(generator, thread);
	struct call call = { thread, *get_task_clock(generator, thread) };

	call.exit_ns = max_i64(call.entry_ns, has_feature(generator, SYNTHETIC_SKEW) ? 0 : until_ns) +
	               pick_duration_ns(generator);
	*get_task_clock(generator, thread) = call.exit_ns;
	return call;
}

static struct call add_call(struct generator *generator, uint32_t thread, uint32_t type, uint32_t value,
                            int64_t until_ns)
{
	const struct call call = begin_call(generator, thread, until_ns);
	const bool is_io = type == TYPE_FLUSH || type == TYPE_POSIX_IO || type == TYPE_MPI_IO;

	add_event(generator, thread, call.entry_ns, type, value);
	add_state(generator, thread, call.entry_ns, call.exit_ns - call.entry_ns, is_io ? STATE_IO : 15);
	add_event(generator, thread, call.exit_ns, type, 0);
	return call;
}

static struct call add_point_to_point(struct generator *generator, uint32_t thread, uint32_t routine, int64_t until_ns)
{
	return add_call(generator, thread,
	                routine == START || routine == STARTALL ? TYPE_OTHER_MPI : TYPE_POINT_TO_POINT, routine,
	                until_ns);
}

static int64_t pick_time_in(struct generator *generator, struct call call)
{
	const int64_t times_ns[] = { call.entry_ns, (call.entry_ns + call.exit_ns) / 2, call.exit_ns };

	return RNG_PICK(&generator->rng, times_ns) +
	       (should_inject(generator, SYNTHETIC_UNMATCHED, 10) ? pick_duration_ns(generator) : 0);
}

static struct synthetic_record create_message(struct generator *generator, uint32_t sender, uint32_t receiver)
{
	static const uint32_t sizes[] = { 0, RENDEZVOUS_SIZE - 1, RENDEZVOUS_SIZE, 3000000000 };

	return (struct synthetic_record){
		SYNTHETIC_MESSAGE,    sender,          UNSET, .value = RNG_PICK(&generator->rng, sizes),
		.receiver = receiver, .post_ns = UNSET
	};
}

static void set_send_times(struct generator *generator, struct synthetic_record *message, struct call call)
{
	message->time_ns = pick_time_in(generator, call);
	message->end_ns = max_i64(message->time_ns, call.exit_ns);
	if (message->post_ns == UNSET && !has_feature(generator, SYNTHETIC_DEADLOCKS))
		message->value %= RENDEZVOUS_SIZE;
}

static void complete_message(struct generator *generator, struct synthetic_record message, struct call call)
{
	message.completion_ns = pick_time_in(generator, call);
	if (!should_inject(generator, SYNTHETIC_UNMATCHED, 20))
		add_record(generator, message);
}

/* Adds one endpoint to a message in flight. Returns whether that was its last. */
static bool add_next_endpoint(struct generator *generator, struct synthetic_record *message)
{
	static const uint32_t sends[] = { SEND, SEND, SEND, ISEND, ISEND, 33, 34, 35, 36, 37, 38, START };
	static const uint32_t posts[] = { IRECV, IRECV, 193, START }, receives[] = { RECV, RECV, 192 };
	static const uint32_t waits[] = { WAIT, WAIT, WAITALL, 39, 59, 60, 125, 126, 128 };
	struct rng *rng = &generator->rng;

	if (message->time_ns == UNSET && (message->post_ns != UNSET || rng_is_one_in(rng, 2))) {
		set_send_times(generator, message,
		               add_point_to_point(generator, message->thread, RNG_PICK(rng, sends), 0));
		return false;
	}
	if (message->post_ns == UNSET && (message->time_ns == UNSET || rng_is_one_in(rng, 3))) {
		message->post_ns = pick_time_in(
			generator, add_point_to_point(generator, message->receiver, RNG_PICK(rng, posts), 0));
		return false;
	}
	const uint32_t routine = message->post_ns == UNSET ? RNG_PICK(rng, receives) : RNG_PICK(rng, waits);
	const struct call call = add_point_to_point(generator, message->receiver, routine, message->time_ns);

	if (message->post_ns == UNSET)
		message->post_ns = call.entry_ns;
	complete_message(generator, *message, call);
	return true;
}

static void advance_random_message(struct generator *generator)
{
	const uint32_t index = rng_next_below(&generator->rng, generator->in_flight.count);

	if (add_next_endpoint(generator, &generator->in_flight.items[index]))
		generator->in_flight.items[index] = generator->in_flight.items[--generator->in_flight.count];
}

static void add_communication(struct generator *generator)
{
	if (rng_next_below(&generator->rng, IN_FLIGHT_LIMIT) >= generator->in_flight.count) {
		const uint32_t sender = pick_thread(generator);

		VECTOR_PUSH(&generator->in_flight, create_message(generator, sender, pick_thread(generator)));
	}
	advance_random_message(generator);
}

/* Every task sends to the next ones: once with Sendrecv, or twice with Startall and Waitall. */
static void add_exchange(struct generator *generator)
{
	const uint32_t count = generator->synthetic->task_count, partner_count = 1 + rng_next_below(&generator->rng, 2);
	struct call starts[SYNTHETIC_TASK_LIMIT], ends[SYNTHETIC_TASK_LIMIT];

	for (uint32_t task = 0; task < count; task++) {
		const uint32_t routine = partner_count == 1 ? SENDRECV + rng_next_below(&generator->rng, 2) : STARTALL;

		starts[task] = add_point_to_point(generator, pick_task_thread(generator, task), routine, 0);
		ends[task] = partner_count == 1 ? starts[task]
		                                : add_point_to_point(generator, starts[task].thread, WAITALL, 0);
	}
	for (uint32_t task = 0; task < count; task++) {
		for (uint32_t step = 1; step <= partner_count; step++) {
			const uint32_t partner = (task + step) % count;
			struct synthetic_record message =
				create_message(generator, starts[task].thread, starts[partner].thread);

			message.post_ns = pick_time_in(generator, starts[partner]);
			set_send_times(generator, &message, starts[task]);
			complete_message(generator, message, ends[partner]);
		}
	}
}

static void add_collective_attributes(struct generator *generator, struct call call, uint32_t communicator,
                                      bool is_root)
{
	add_event(generator, call.thread, call.entry_ns, TYPE_COMMUNICATOR, communicator);
	if (is_root)
		add_event(generator, call.thread, call.entry_ns, TYPE_ROOT, 1);
}

static void add_collective(struct generator *generator)
{
	static const uint32_t routines[] = { 7, 8, 9, 9, 10, 13, 30, 168, 214, 154, 167, 215, 174, 179 };
	const uint32_t routine = RNG_PICK(&generator->rng, routines);
	const uint32_t id = rng_next_below(&generator->rng, SYNTHETIC_COMMUNICATORS + 1),
		       members = generator->synthetic->members[id];
	const uint32_t root = rng_next_below(&generator->rng, generator->synthetic->task_count);
	int64_t last_ns = 0;

	for (uint32_t task = 0; task < generator->synthetic->task_count; task++)
		last_ns = max_i64(last_ns, members >> task & 1 ? generator->now_ns[task] + 10 : 0);
	for (uint32_t task = 0; task < generator->synthetic->task_count; task++) {
		if (!(members >> task & 1) || should_inject(generator, SYNTHETIC_MISSING_MEMBERS, 20))
			continue;
		const struct call call = begin_call(generator, pick_task_thread(generator, task), last_ns);
		const bool describes_first = rng_is_one_in(&generator->rng, 2);

		if (describes_first)
			add_collective_attributes(generator, call, id, task == root);
		struct synthetic_record *entry =
			add_event(generator, call.thread, call.entry_ns, TYPE_COLLECTIVE, routine);

		entry->communicator = id;
		entry->is_root = task == root;
		if (!describes_first)
			add_collective_attributes(generator, call, id, task == root);
		add_event(generator, call.thread, call.exit_ns, TYPE_COLLECTIVE, 0);
	}
}

static void add_local_call(struct generator *generator)
{
	static const struct {
		uint32_t type, value;
	} calls[] = {
		{ TYPE_POINT_TO_POINT, WAIT },
		{ TYPE_POINT_TO_POINT, WAIT },
		{ TYPE_POINT_TO_POINT, WAITALL },
		{ TYPE_OTHER_MPI, 39 },
		{ TYPE_POINT_TO_POINT, 61 },
		{ TYPE_POINT_TO_POINT, IRECV },
		{ TYPE_OTHER_MPI, 19 },
		{ TYPE_OTHER_MPI, 70000 },
		{ TYPE_ONE_SIDED, 65 },
		{ TYPE_MPI_IO, 145 },
		{ TYPE_POSIX_IO, 2 },
		{ TYPE_FLUSH, 1 },
		{ TYPE_PHASE, 1 },
		{ TYPE_PHASE, 2 },
	};
	const uint32_t index = rng_next_below(&generator->rng, COUNT_OF(calls));

	add_call(generator, pick_thread(generator), calls[index].type, calls[index].value, 0);
}

static void add_parallel_region(struct generator *generator)
{
	const uint32_t master = rng_next_below(&generator->rng, generator->synthetic->task_count) *
	                        generator->synthetic->threads_per_task;
	const int64_t fork_ns = *get_task_clock(generator, master) + 1;
	int64_t join_ns = fork_ns;

	if (!has_feature(generator, SYNTHETIC_OPENMP))
		return;
	add_event(generator, master, fork_ns, TYPE_PARALLEL, 3);
	for (uint32_t thread = master; thread < master + generator->synthetic->hosts_per_task; thread++) {
		int64_t time_ns = add_state(generator, thread, fork_ns, pick_duration_ns(generator), 7);

		add_event(generator, thread, time_ns, TYPE_FUNCTION, 1);
		time_ns = add_state(generator, thread, time_ns, 1 + pick_duration_ns(generator), STATE_RUNNING);
		add_event(generator, thread, time_ns, TYPE_BARRIER, 1);
		add_event(generator, thread, time_ns += pick_duration_ns(generator), TYPE_BARRIER, 0);
		time_ns = add_state(generator, thread, time_ns, pick_duration_ns(generator), STATE_RUNNING);
		add_event(generator, thread, time_ns, TYPE_FUNCTION, 0);
		join_ns = max_i64(join_ns, time_ns);
	}
	add_event(generator, master, *get_task_clock(generator, master) = join_ns, TYPE_PARALLEL, 0);
}

static void add_gpu_call(struct generator *generator)
{
	enum { LAUNCH = 1, COPY = 3, DEVICE_SYNC = 4, ASYNC_COPY = 7 };
	static const uint32_t calls[] = { LAUNCH, LAUNCH, COPY, DEVICE_SYNC, ASYNC_COPY };
	const uint32_t task = rng_next_below(&generator->rng, generator->synthetic->task_count);
	const uint32_t host = task * generator->synthetic->threads_per_task, value = RNG_PICK(&generator->rng, calls);
	int64_t *free_ns = &generator->stream_free_ns[task];

	if (!has_feature(generator, SYNTHETIC_GPU))
		return;
	const struct call call =
		add_call(generator, host, TYPE_CUDA, value, value == COPY || value == DEVICE_SYNC ? *free_ns : 0);

	if (value != DEVICE_SYNC)
		*free_ns = add_state(generator, host + generator->synthetic->hosts_per_task,
		                     max_i64(*free_ns, call.entry_ns), 1 + pick_duration_ns(generator),
		                     value == LAUNCH ? STATE_RUNNING : STATE_TRANSFER);
}

/* Every host thread runs, and at the very end has its counters read. */
static void finalize_threads(struct generator *generator)
{
	struct synthetic_trace *synthetic = generator->synthetic;

	while (generator->in_flight.count)
		advance_random_message(generator);
	for (uint32_t thread = synthetic_count_threads(synthetic); thread-- > 0;) {
		int64_t *now_ns = get_task_clock(generator, thread);

		if (!synthetic_is_host(synthetic, thread))
			continue;
		*now_ns = add_state(generator, thread, *now_ns, 1, STATE_RUNNING);
		if (thread % synthetic->threads_per_task == 0 && rng_is_one_in(&generator->rng, 4))
			add_event(generator, thread, *now_ns, TYPE_OTHER_MPI, FINALIZE);
		else if (thread % synthetic->threads_per_task == 0)
			add_call(generator, thread, TYPE_OTHER_MPI, FINALIZE, 0);
		add_event(generator, thread, *now_ns += pick_duration_ns(generator), TYPE_PHASE + 1, 1);
		if (has_feature(generator, SYNTHETIC_COUNTERS))
			add_counter_samples(generator, thread, *now_ns);
	}
	for (uint32_t task = 0; task < synthetic->task_count; task++)
		synthetic->end_ns =
			max_i64(synthetic->end_ns, max_i64(generator->now_ns[task], generator->stream_free_ns[task]));
}

static void cut_before(struct synthetic_trace *synthetic, int64_t time_ns)
{
	size_t count = 0;

	for (size_t i = 0; i < synthetic->records.count; i++)
		if (synthetic->records.items[i].time_ns >= time_ns)
			synthetic->records.items[count++] = synthetic->records.items[i];
	synthetic->records.count = count;
}

struct synthetic_trace synthetic_create_trace(uint64_t seed, uint32_t features, uint32_t step_count)
{
	static void (*const steps[])(struct generator *) = { add_communication, add_communication,  add_communication,
		                                             add_communication, add_exchange,       add_collective,
		                                             add_collective,    add_local_call,     add_local_call,
		                                             add_gpu_call,      add_parallel_region };
	struct synthetic_trace synthetic = { features };
	struct generator generator = { &synthetic, { seed } };
	int64_t first_done_ns = INT64_MAX;

	synthetic.task_count = 1 + rng_next_below(&generator.rng, SYNTHETIC_TASK_LIMIT);
	synthetic.hosts_per_task = features & SYNTHETIC_OPENMP ? 2 + rng_next_below(&generator.rng, 2) : 1;
	synthetic.threads_per_task = synthetic.hosts_per_task + ((features & SYNTHETIC_GPU) != 0);
	synthetic.members[0] = synthetic.members[1] = (1U << synthetic.task_count) - 1;
	for (uint32_t id = 2; id <= SYNTHETIC_COMMUNICATORS; id++)
		synthetic.members[id] = 1 + rng_next_below(&generator.rng, synthetic.members[1]);

	for (uint32_t task = 0; task < synthetic.task_count; task++) {
		generator.now_ns[task] = pick_duration_ns(&generator);
		add_call(&generator, task * synthetic.threads_per_task, TYPE_OTHER_MPI, INIT, 200);
	}
	for (uint32_t i = 0; i < step_count; i++)
		RNG_PICK(&generator.rng, steps)(&generator);
	for (uint32_t task = 0; task < synthetic.task_count; task++)
		first_done_ns = min_i64(first_done_ns, generator.now_ns[task]);
	finalize_threads(&generator);
	if (features & SYNTHETIC_CUT)
		cut_before(&synthetic, first_done_ns / 2);
	synthetic_sort_records(&synthetic);
	free(generator.in_flight.items);
	return synthetic;
}
