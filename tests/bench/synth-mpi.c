/* MPI communication. The proportions and durations are those of a halo exchange and of EPOCH on 16 ranks. */
#include "synth-run.h"

static struct synth_thread *get_neighbour(const struct synth_run *run, uint32_t rank, uint32_t offset)
{
	return synth_get_rank(run, (rank + offset) % run->active_ranks);
}

static uint64_t get_last_arrival_ns(const struct synth_run *run)
{
	uint64_t last_ns = 0;

	for (uint32_t rank = 0; rank < run->active_ranks; rank++)
		last_ns = synth_max(last_ns, synth_get_rank(run, rank)->now_ns);
	return last_ns;
}

static void add_work_to_all_ranks(struct synth_run *run, uint64_t typical_ns)
{
	for (uint32_t rank = 0; rank < run->active_ranks; rank++)
		synth_add_work(run, synth_get_rank(run, rank), typical_ns);
}

void synth_add_mpi_init(struct synth_run *run)
{
	uint64_t last_ns = get_last_arrival_ns(run);

	for (uint32_t rank = 0; rank < run->active_ranks; rank++)
		synth_add_call(run, synth_get_rank(run, rank), PAIRS({ TYPE_MPI_OTHER, MPI_INIT }), STATE_OTHER,
		               last_ns + synth_pick_duration_ns(run, 100 * US));
}

void synth_add_collective(struct synth_run *run, uint32_t routine)
{
	uint64_t last_ns = get_last_arrival_ns(run);
	bool rooted = routine == MPI_BCAST;
	uint64_t bytes = rooted ? 4112 : 8;

	for (uint32_t rank = 0; rank < run->active_ranks; rank++) {
		bool root = rooted && rank == 0;
		const struct synth_pair *entry =
			PAIRS({ TYPE_MPI_COLLECTIVE, routine }, { TYPE_SENT_BYTES, root || !rooted ? bytes : 0 },
		              { TYPE_RECEIVED_BYTES, root ? 0 : bytes }, { TYPE_COMMUNICATOR, run->communicator },
		              { root ? TYPE_ROOT : 0, 1 });
		synth_add_call(run, synth_get_rank(run, rank), entry, STATE_COLLECTIVE,
		               last_ns + synth_pick_duration_ns(run, 5 * US));
	}
}

void synth_add_periodic_allreduce(struct synth_run *run, uint32_t steps)
{
	if (run->steps % steps != steps - 1)
		return;
	add_work_to_all_ranks(run, 50 * US);
	synth_add_collective(run, MPI_ALLREDUCE);
}

static struct synth_span add_point_to_point(struct synth_run *run, struct synth_thread *thread, uint32_t routine,
                                            enum synth_state state, uint64_t ready_ns)
{
	return synth_add_call(run, thread, PAIRS({ TYPE_MPI_POINT_TO_POINT, routine }), state,
	                      synth_max(ready_ns, thread->now_ns) + synth_pick_duration_ns(run, 4 * US));
}

static void start_exchange(struct synth_run *run, struct synth_thread *thread, uint32_t directions,
                           uint64_t overlapped_ns)
{
	for (uint32_t direction = 0; direction < directions; direction++) {
		thread->post_ns[direction] = add_point_to_point(run, thread, MPI_IRECV, STATE_IRECV, 0).end_ns;
		synth_add_gap(run, thread, 500);
	}
	for (uint32_t direction = 0; direction < directions; direction++) {
		if (direction > 0)
			synth_add_gap(run, thread, 400);
		thread->send[direction] = add_point_to_point(run, thread, MPI_ISEND, STATE_ISEND, 0);
	}
	synth_add_work(run, thread, overlapped_ns);
}

static void finish_exchange(struct synth_run *run, uint32_t rank, uint32_t directions)
{
	struct synth_thread *thread = synth_get_rank(run, rank);
	const struct synth_thread *from[] = { get_neighbour(run, rank, run->active_ranks - 1),
		                              get_neighbour(run, rank, 1) };
	uint64_t sent_ns = 0;

	for (uint32_t direction = 0; direction < directions && direction < SYNTH_DIRECTIONS; direction++)
		sent_ns = synth_max(sent_ns, from[direction]->send[direction].end_ns);
	add_point_to_point(run, thread, MPI_WAITALL, STATE_WAIT, sent_ns + synth_pick_duration_ns(run, 40 * US));
	for (uint32_t direction = 0; direction < directions && direction < SYNTH_DIRECTIONS; direction++)
		synth_add_message(run, from[direction], from[direction]->send[direction], thread,
		                  (struct synth_span){ thread->post_ns[direction], thread->now_ns }, 40000,
		                  direction + 1);
}

void synth_add_exchange(struct synth_run *run, uint32_t directions, uint64_t overlapped_ns)
{
	for (uint32_t rank = 0; rank < run->active_ranks; rank++)
		start_exchange(run, synth_get_rank(run, rank), directions, overlapped_ns);
	for (uint32_t rank = 0; rank < run->active_ranks; rank++)
		finish_exchange(run, rank, directions);
}

void synth_add_messages_step(struct synth_run *run)
{
	for (uint32_t rank = 0; rank < run->active_ranks; rank++)
		synth_add_gap(run, synth_get_rank(run, rank), 800 * US);
	synth_add_exchange(run, SYNTH_DIRECTIONS, 400 * US);
	synth_add_periodic_allreduce(run, 10);
}

/* About half of the calls have no message, like those that name MPI_PROC_NULL at the edge of a domain. */
static void add_sendrecv(struct synth_run *run)
{
	static const uint32_t sizes[] = { 41360, 41360, 41360, 41360, 41360, 41360, 16, 0 };
	uint32_t bytes = sizes[synth_pick_below(run, sizeof sizes / sizeof *sizes)];
	uint32_t offset = synth_pick_below(run, 2) ? 1 : run->active_ranks - 1;

	for (uint32_t rank = 0; rank < run->active_ranks; rank++) {
		struct synth_thread *thread = synth_get_rank(run, rank);
		thread->is_sending = synth_pick_below(run, 100) < 46;
		thread->post_ns[0] = thread->now_ns;
	}
	for (uint32_t rank = 0; rank < run->active_ranks; rank++) {
		struct synth_thread *thread = synth_get_rank(run, rank);
		const struct synth_thread *from = get_neighbour(run, rank, run->active_ranks - offset);
		uint64_t ready_ns = thread->now_ns;

		if (thread->is_sending)
			ready_ns = synth_max(ready_ns, get_neighbour(run, rank, offset)->post_ns[0]);
		if (from->is_sending)
			ready_ns = synth_max(ready_ns, from->post_ns[0]) + synth_pick_duration_ns(run, 12 * US);
		synth_add_mpi_entry(run, thread, PAIRS({ TYPE_MPI_POINT_TO_POINT, MPI_SENDRECV }), thread->is_sending);
		synth_add_state(run, thread, STATE_SENDRECV, ready_ns + synth_pick_duration_ns(run, 5 * US));
		synth_add_event(run, thread, PAIRS({ TYPE_MPI_POINT_TO_POINT, 0 }));
		if (from->is_sending)
			synth_add_message(run, from, (struct synth_span){ from->post_ns[0], from->post_ns[0] }, thread,
			                  (struct synth_span){ thread->post_ns[0], thread->now_ns }, bytes, 0);
	}
}

static void compute_between_calls(struct synth_run *run)
{
	uint64_t typical_ns = UINT64_C(1400) << synth_pick_below(run, 3);

	if (synth_pick_below(run, 16) == 0)
		typical_ns = 50 * US << synth_pick_below(run, 5);
	for (uint32_t rank = 0; rank < run->active_ranks; rank++)
		synth_add_gap(run, synth_get_rank(run, rank), typical_ns);
}

/* The calls come in dense bursts between long computations, which is what fills a replay's window. */
void synth_add_counters_step(struct synth_run *run)
{
	constexpr uint32_t CALLS_PER_BURST = 190;
	uint64_t call = run->steps % CALLS_PER_BURST;

	if (call == CALLS_PER_BURST - 1)
		add_work_to_all_ranks(run, 180 * MS);
	else
		compute_between_calls(run);

	if (call % 64 == 7)
		synth_add_collective(run, MPI_ALLREDUCE);
	else if (call % 48 >= 37)
		synth_add_collective(run, MPI_BCAST);
	else
		add_sendrecv(run);
}
