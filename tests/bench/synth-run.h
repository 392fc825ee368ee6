/* The state of the generator: a clock per thread, and the functions that write records and advance it. */
#pragma once

#include "synth-extrae.h"
#include "synth-queue.h"
#include "synth.h"

constexpr uint64_t US = 1000;
constexpr uint64_t MS = 1000000;

constexpr uint32_t SYNTH_MAX_COUNTERS = 8;
constexpr uint32_t SYNTH_DIRECTIONS = 2;

/* A list of at most 8 of them ends with type 0. */
struct synth_pair {
	uint32_t type;
	uint64_t value;
};

#define PAIRS(...) ((const struct synth_pair[]){ __VA_ARGS__, { 0, 0 } })

struct synth_span {
	uint64_t begin_ns, end_ns;
};

struct synth_thread {
	uint64_t now_ns;
	uint64_t sample_ns; /* when its counters were last read */
	bool has_run;       /* whether it has had a Running state since */
	uint64_t useful_ns;
	uint32_t counters;
	uint32_t name_length;
	char name[40]; /* ":cpu:application:task:thread" */

	/* The current exchange; used on the first thread of a rank. */
	struct synth_span send[SYNTH_DIRECTIONS];
	uint64_t post_ns[SYNTH_DIRECTIONS];
	bool is_sending;
};

struct synth_run;

struct synth_model {
	const char *name;
	void (*step)(struct synth_run *run);
	uint32_t default_thread_count;
	uint32_t ranks_per_node;
	uint32_t counters, callers;
	bool mpi, openmp, cuda, blocks_last_rank, counts_flops;
};

struct synth_counter {
	uint32_t type;
	uint32_t per_1024_cycles;
	const char *label;
};

struct synth_run {
	struct synth_shape shape;
	const struct synth_model *model;
	struct synth_queue queue;
	struct synth_thread *threads; /* rank after rank */
	uint32_t active_ranks;        /* the ranks below this number take part in the steps */
	uint32_t communicator;        /* of the active ranks */
	uint64_t steps, launches;
	uint64_t random;
	struct synth_totals totals;
};

extern const struct synth_model synth_models[SYNTH_KIND_COUNT];
extern const struct synth_counter synth_counters[2][SYNTH_MAX_COUNTERS]; /* by `counts_flops` */

static inline uint64_t synth_max(uint64_t a, uint64_t b)
{
	return a > b ? a : b;
}

static inline struct synth_thread *synth_get_rank(const struct synth_run *run, uint32_t rank)
{
	return &run->threads[(size_t)rank * run->shape.threads];
}

/* The shape with its zeros replaced by the defaults of its kind. */
struct synth_shape synth_apply_defaults(const struct synth_shape *shape);

/* A random number below `limit`, which is below 2^32. */
uint64_t synth_pick_below(struct synth_run *run, uint64_t limit);

/* A positive duration near `typical_ns`; one in 16 is up to 8 times as long. */
uint64_t synth_pick_duration_ns(struct synth_run *run, uint64_t typical_ns);

/* Keeps the thread in `state` until `end_ns`, which is later than its clock. As in Extrae, idle has no record. */
void synth_add_state(struct synth_run *run, struct synth_thread *thread, enum synth_state state, uint64_t end_ns);

/* Add a Running state: one of widely varying length, or one within 20% of `typical_ns`. An event must follow, to sample
 * the counters. */
void synth_add_gap(struct synth_run *run, struct synth_thread *thread, uint64_t typical_ns);
void synth_add_work(struct synth_run *run, struct synth_thread *thread, uint64_t typical_ns);

/* An event at the thread's clock, with a sample of its counters. */
void synth_add_event(struct synth_run *run, struct synth_thread *thread, const struct synth_pair *pairs);

/* An event that also has the callers. `is_split` ends the line after `pairs`, as Extrae does if a message has the same
 * time. */
void synth_add_mpi_entry(struct synth_run *run, struct synth_thread *thread, const struct synth_pair *pairs,
                         bool is_split);

/* Entry, state and exit; the exit is a zero of the entry's first type. Returns the time spent inside. */
struct synth_span synth_add_call(struct synth_run *run, struct synth_thread *thread, const struct synth_pair *entry,
                                 enum synth_state state, uint64_t exit_ns);

/* Each span goes from the logical time to the physical one. */
void synth_add_message(struct synth_run *run, const struct synth_thread *sender, struct synth_span send,
                       const struct synth_thread *receiver, struct synth_span receive, uint64_t bytes, uint64_t tag);

/* synth-mpi.c. Each expects the active ranks to have just computed, and leaves them at the exit of a call. */
void synth_add_mpi_init(struct synth_run *run);
void synth_add_collective(struct synth_run *run, uint32_t routine);
void synth_add_exchange(struct synth_run *run, uint32_t directions, uint64_t overlapped_ns);
void synth_add_periodic_allreduce(struct synth_run *run, uint32_t steps);

/* The steps. Each leaves the first thread of every active rank just after an event, and the others idle. */
void synth_add_counters_step(struct synth_run *run);
void synth_add_messages_step(struct synth_run *run);
void synth_add_hybrid_step(struct synth_run *run);
void synth_add_openmp_step(struct synth_run *run);
void synth_add_gpu_step(struct synth_run *run);

/* synth-labels.c: the header after its end time, the communicators, and the comment that names the shape. */
void synth_write_objects(const struct synth_run *run, FILE *prv);
