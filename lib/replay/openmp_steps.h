/* OpenMP as steps of the engine: each fork, barrier and join is a sync point of the threads of a task. */
#pragma once

#include "replay/group.h"

enum team_sync_kind { TEAM_FORK, TEAM_BARRIER, TEAM_JOIN, TEAM_SYNC_KIND_COUNT };

struct team_member {
	uint32_t team_index; /* among the host threads of its task */
	uint32_t depth;      /* of parallel functions */
	uint32_t sync_stack; /* one bit per open synchronization, innermost lowest; set for a barrier */
	bool awaits_workers; /* a master whose function has ended */
};

struct openmp_steps {
	struct engine *engine;
	const struct trace *trace;
	bool is_ideal;                               /* time in the runtime is free */
	struct group (*teams)[TEAM_SYNC_KIND_COUNT]; /* for each task */
	struct team_member *members;
};

void openmp_steps_init(struct openmp_steps *steps, struct engine *engine, const struct trace *trace, bool is_ideal);

/* For the events from TRACE_OMP_PARALLEL to TRACE_OMP_RUNTIME, on a host thread. */
void openmp_steps_add(struct openmp_steps *steps, const struct trace_record *record);

void openmp_steps_free(struct openmp_steps *steps);
