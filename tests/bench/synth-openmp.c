#include "synth-run.h"

/* A thread's share of a region up to its barrier or join. It ends with a Running state. */
typedef void region_body(struct synth_run *run, struct synth_thread *thread);

static void enter_function(struct synth_run *run, struct synth_thread *thread, uint64_t function)
{
	synth_add_event(run, thread, PAIRS({ TYPE_OMP_FUNCTION, function }, { TYPE_OMP_FUNCTION_LINE, function }));
}

static uint64_t get_team_arrival_ns(const struct synth_run *run, const struct synth_thread *team)
{
	uint64_t last_ns = 0;

	for (uint32_t i = 0; i < run->shape.threads; i++)
		last_ns = synth_max(last_ns, team[i].now_ns);
	return last_ns;
}

static void add_parallel_region(struct synth_run *run, struct synth_thread *team, region_body *body, bool barrier)
{
	uint64_t fork_ns = team->now_ns;

	synth_add_event(run, team, PAIRS({ TYPE_OMP_PARALLEL, OMP_REGION }));
	for (uint32_t i = 0; i < run->shape.threads; i++) {
		synth_add_state(run, &team[i], i ? STATE_IDLE : STATE_FORK_JOIN,
		                fork_ns + synth_pick_duration_ns(run, 12 * US));
		enter_function(run, &team[i], FIRST_FUNCTION + barrier);
		body(run, &team[i]);
	}

	uint64_t barrier_ns = get_team_arrival_ns(run, team);
	for (uint32_t i = 0; i < run->shape.threads; i++) {
		if (barrier)
			synth_add_call(run, &team[i], PAIRS({ TYPE_OMP_BARRIER, OMP_BARRIER }), STATE_SYNCHRONIZATION,
			               barrier_ns + synth_pick_duration_ns(run, 4 * US));
		else
			synth_add_call(run, &team[i], PAIRS({ TYPE_OMP_JOIN, OMP_JOIN }), STATE_FORK_JOIN,
			               team[i].now_ns + synth_pick_duration_ns(run, 900));
		synth_add_gap(run, &team[i], barrier ? 400 * US : 700);
		enter_function(run, &team[i], 0);
	}
	synth_add_state(run, team, STATE_FORK_JOIN,
	                get_team_arrival_ns(run, team) + synth_pick_duration_ns(run, 5 * US));
	synth_add_event(run, team, PAIRS({ TYPE_OMP_PARALLEL, 0 }));
}

static void compute_without_locks(struct synth_run *run, struct synth_thread *thread)
{
	synth_add_work(run, thread, 1300 * US);
}

void synth_add_hybrid_step(struct synth_run *run)
{
	for (uint32_t rank = 0; rank < run->active_ranks; rank++) {
		struct synth_thread *team = synth_get_rank(run, rank);
		synth_add_gap(run, team, 2 * US);
		add_parallel_region(run, team, compute_without_locks, false);
		synth_add_gap(run, team, 2 * US);
		add_parallel_region(run, team, compute_without_locks, true);
		synth_add_gap(run, team, 400 * US);
	}
	synth_add_exchange(run, 1, 600);
	synth_add_periodic_allreduce(run, 5);
}

static void change_lock(struct synth_run *run, struct synth_thread *thread, uint32_t request, uint32_t status,
                        uint64_t address)
{
	synth_add_event(run, thread, PAIRS({ TYPE_OMP_LOCK, request }));
	synth_add_state(run, thread, STATE_SYNCHRONIZATION, thread->now_ns + synth_pick_duration_ns(run, 1 * US));
	synth_add_event(run, thread, PAIRS({ TYPE_OMP_LOCK, status }, { TYPE_OMP_LOCK_ADDRESS, address }));
}

/* Each thread has a lock of its own, so no two hold the same one. */
static void acquire_locks(struct synth_run *run, struct synth_thread *thread)
{
	uint64_t address = UINT64_C(0x557a00000000) + 64 * (uint64_t)(thread - run->threads);

	for (uint64_t left = 2 + synth_pick_below(run, 8); left > 0; left--) {
		synth_add_gap(run, thread, 200 * US);
		change_lock(run, thread, OMP_LOCK, OMP_LOCKED, address);
		synth_add_gap(run, thread, 750);
		change_lock(run, thread, OMP_UNLOCK, 0, 0);
	}
}

static void compute_with_locks(struct synth_run *run, struct synth_thread *thread)
{
	acquire_locks(run, thread);
	synth_add_gap(run, thread, 200 * US);
}

void synth_add_openmp_step(struct synth_run *run)
{
	if (run->steps % 8 == 0) {
		synth_add_gap(run, run->threads, 2 * US);
		add_parallel_region(run, run->threads, compute_with_locks, false);
	} else {
		acquire_locks(run, run->threads);
	}
}
