#include "trace/mpi_routines.h"

#include "base/text.h"

#include <string.h>

constexpr uint16_t BLOCKING_SEND = ROUTINE_SENDS | ROUTINE_MAY_BLOCK;
constexpr uint16_t BLOCKING_RECEIVE = ROUTINE_POSTS | ROUTINE_COMPLETES;
constexpr uint16_t COMPLETION = ROUTINE_COMPLETES | ROUTINE_RESUMES;

/* The last of a row's flags, with the member that it requires. */
#define UNMODELLED(location) ROUTINE_UNMODELLED, .unmodelled_wait = UNMODELLED_##location

/* Here `name` lists the routines that share a row, each without "MPI_" and followed by a space. */
static const struct mpi_routine semantics[] = {
	{ "Send Rsend ", BLOCKING_SEND },
	{ "Recv Mrecv ", BLOCKING_RECEIVE | ROUTINE_RECEIVES },
	{ "Isend Bsend Ibsend Irsend ", ROUTINE_SENDS },
	{ "Irecv Imrecv ", ROUTINE_POSTS | ROUTINE_RECEIVES },
	{ "Wait ", COMPLETION, COMPLETES_OLDEST },
	{ "Waitall Waitsome Testall Testsome ", COMPLETION, COMPLETES_ALL },
	{ "Barrier Allreduce Alltoall Allgather Reduce_scatter_block ", .role = ROUTINE_SYNCHRONIZING },
	{ "Reduce ", .role = ROUTINE_REDUCE },
	{ "Comm_rank Comm_size ", .role = ROUTINE_QUERY },
	{ "Comm_create Comm_dup Comm_split Cart_create Cart_sub Graph_create Win_create Win_free Win_fence "
	  "Win_start Win_complete Win_wait Win_lock Win_unlock Intercomm_create Intercomm_merge Buffer_detach "
	  "Comm_spawn Comm_spawn_multiple Dist_graph_create Win_flush Win_flush_all Win_flush_local "
	  "Win_flush_local_all Comm_split_type Comm_dup_with_info Dist_graph_create_adjacent Comm_create_group "
	  "Comm_accept Comm_connect Comm_disconnect Win_allocate Win_allocate_shared Win_create_dynamic "
	  "Win_lock_all Win_unlock_all ",
	  UNMODELLED(IN_CALL) },
	{ "Init Init_thread ", .role = ROUTINE_INIT },
	{ "Finalize ", ROUTINE_IS_LAST, .role = ROUTINE_FINALIZE },
	{ "Ssend ", BLOCKING_SEND | UNMODELLED(IN_CALL) },
	{ "Issend ", ROUTINE_SENDS | UNMODELLED(IN_COMPLETION) },
	{ "Test Waitany Testany ", COMPLETION, COMPLETES_ONE },
	{ "Sendrecv Sendrecv_replace ", BLOCKING_SEND | BLOCKING_RECEIVE },
	{ "Probe Mprobe ", UNMODELLED(IN_PROBE) },
	{ "Start ", ROUTINE_SENDS | ROUTINE_POSTS },
	{ "Startall ", ROUTINE_SENDS | ROUTINE_POSTS | ROUTINE_POSTS_MANY },
	{ "Ireduce Iallreduce Ibarrier Ibcast Ialltoall Ialltoallv Iallgather Iallgatherv Igather Igatherv "
	  "Iscatter Iscatterv Ireduce_scatter Iscan Ireduce_scatter_block Ialltoallw Iexscan ",
	  ROUTINE_DEFERS },
	{ "Neighbor_allgather Neighbor_allgatherv Neighbor_alltoall Neighbor_alltoallv Neighbor_alltoallw ",
	  UNMODELLED(IN_CALL), .role = ROUTINE_NEIGHBOR },
	{ "Ineighbor_allgather Ineighbor_allgatherv Ineighbor_alltoall Ineighbor_alltoallv Ineighbor_alltoallw ",
	  ROUTINE_DEFERS | UNMODELLED(IN_COMPLETION), .role = ROUTINE_NEIGHBOR },
};

static bool is_listed(const char *list, const char *name)
{
	const size_t length = strlen(name);

	for (const char *match = list; (match = strstr(match, name)) && *match; match++)
		if (match[length] == ' ' && (match == list || match[-1] == ' '))
			return true;
	return false;
}

struct mpi_routine trace_describe_routine(const char *name)
{
	struct mpi_routine routine = {};

	for (size_t i = 0; i < COUNT_OF(semantics) && !routine.name; i++)
		if (text_starts_with(name, "MPI_") && is_listed(semantics[i].name, name + strlen("MPI_")))
			routine = semantics[i];
	routine.name = name;
	return routine;
}

bool trace_is_local_routine(const struct mpi_routine *routine)
{
	if (routine->flags & ROUTINE_UNMODELLED)
		return routine->unmodelled_wait == UNMODELLED_IN_COMPLETION;
	return routine->flags ? !(routine->flags & (ROUTINE_COMPLETES | ROUTINE_MAY_BLOCK | ROUTINE_IS_LAST))
	                      : routine->role == ROUTINE_QUERY;
}
