/* The semantics of the MPI routines, by name. A reader numbers the routines of its trace; consumers test the role and
 * the flags, never the number. */
#pragma once

#include "base/common.h"

constexpr uint16_t TRACE_NO_ROUTINE = 0;
constexpr uint16_t TRACE_UNKNOWN_ROUTINE = 511; /* and every larger value */
constexpr uint16_t TRACE_ROUTINE_COUNT = TRACE_UNKNOWN_ROUTINE + 1;

enum routine_flag : uint16_t {
	ROUTINE_POSTS = 1 << 0, /* these three: the endpoints of messages that a call may have */
	ROUTINE_SENDS = 1 << 1,
	ROUTINE_COMPLETES = 1 << 2,
	ROUTINE_MAY_BLOCK = 1 << 3,  /* in a large send, until the receive is posted */
	ROUTINE_POSTS_MANY = 1 << 4, /* one call may post several receives */
	ROUTINE_RECEIVES = 1 << 5,   /* one message is expected */
	ROUTINE_DEFERS = 1 << 6,     /* a non-blocking collective, which a later call completes */
	ROUTINE_RESUMES = 1 << 7,    /* it can be that later call; see collective_completion */
	ROUTINE_IS_LAST = 1 << 8,    /* no later call of the thread makes another thread wait */
	ROUTINE_UNMODELLED = 1 << 9, /* it waits for ranks that a trace does not name; see unmodelled_wait */
};

enum routine_role : uint8_t {
	ROUTINE_OTHER,
	ROUTINE_INIT,
	ROUTINE_FINALIZE,
	ROUTINE_QUERY,         /* returns a local value */
	ROUTINE_REDUCE,        /* a collective in which only the root waits */
	ROUTINE_SYNCHRONIZING, /* a collective that no member can leave before all have entered */
	ROUTINE_NEIGHBOR,      /* a collective among neighbours, which a trace does not name */
};

/* Which pending non-blocking collectives a routine with ROUTINE_RESUMES completes. A trace has no request handles. */
enum collective_completion : uint8_t {
	COMPLETES_OLDEST, /* regardless of the times in the trace, as in Dimemas */
	COMPLETES_ONE,    /* the oldest that every member has started */
	COMPLETES_ALL,    /* all that every member has started */
};

/* Where a routine with ROUTINE_UNMODELLED waits for other ranks. */
enum unmodelled_wait : uint8_t {
	UNMODELLED_NONE,
	UNMODELLED_IN_CALL,
	UNMODELLED_IN_PROBE,      /* the receive that follows waits for the same message */
	UNMODELLED_IN_COMPLETION, /* in the call that completes its request */
};

struct mpi_routine {
	const char *name; /* nullptr if unknown */
	uint16_t flags;   /* enum routine_flag */
	enum collective_completion completion;
	enum unmodelled_wait unmodelled_wait;
	enum routine_role role;
};

/* The routine called `name`, which must outlive the result. One without special semantics has only that name. */
struct mpi_routine trace_describe_routine(const char *name);

/* The index in trace.routines for the value of an MPI call. */
static inline uint16_t trace_get_routine_index(uint64_t value)
{
	return value < TRACE_UNKNOWN_ROUTINE ? (uint16_t)value : TRACE_UNKNOWN_ROUTINE;
}

/* Whether the routine is known to return without regard to other ranks, in a real run too. */
bool trace_is_local_routine(const struct mpi_routine *routine);
