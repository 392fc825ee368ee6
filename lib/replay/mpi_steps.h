/* MPI calls as steps of the engine: collectives and MPI_Init join sync points; other calls accept message endpoints. */
#pragma once

#include "replay/group.h"

struct membership {
	uint32_t communicator, member;
};

/* A collective's attributes may come before or after its entry, at the same time. */
struct mpi_caller {
	int64_t communicator_ns, root_ns; /* 1 + the time of the latest such attribute */
	uint64_t communicator_id;
	struct membership membership;
	uint64_t cached_id;             /* the communicator of `membership` ... */
	size_t cached_definition_count; /* ... while the trace has this many; 0 if nothing is cached */
	bool is_communicator_missing;   /* in its latest collective */
};

struct mpi_steps {
	struct engine *engine;
	const struct trace *trace;
	struct mpi_caller *callers; /* for each thread */
	struct group *worlds;       /* for each application, once it has made a call */
	VECTOR(struct communicator) communicators;
	struct map communicator_of_id; /* by application and id */
	bool is_cut;
	uint64_t collective_count, unknown_count; /* the second: those on no known communicator */
	uint64_t transfer_count;                  /* calls that send or receive */
};

void mpi_steps_init(struct mpi_steps *steps, struct engine *engine, const struct trace *trace);

/* For the events from TRACE_MPI_POINT_TO_POINT to TRACE_MPI_ONE_SIDED. */
void mpi_steps_add_call(struct mpi_steps *steps, const struct trace_record *record);

/* For TRACE_ROOT and TRACE_COMMUNICATOR. */
void mpi_steps_add_attribute(struct mpi_steps *steps, const struct trace_record *record);

/* Adds the communicator that `numbers` describes (see trace/batch.h), or replaces the one with its id. */
void mpi_steps_add_communicator(struct mpi_steps *steps, const uint32_t *numbers);

/* Ends the call that `thread` is in, if any. */
void mpi_steps_close(struct mpi_steps *steps, uint32_t thread, int64_t time_ns);

void mpi_steps_free(struct mpi_steps *steps);
