/* Small synthetic traces in memory, with many edge cases in few records. */
#pragma once

#include "base/memory.h"

enum synthetic_feature {
	SYNTHETIC_TIES = 1 << 0,            /* calls of no length, and calls with no time between them */
	SYNTHETIC_SKEW = 1 << 1,            /* a receive may end before its send begins */
	SYNTHETIC_LATE = 1 << 2,            /* message records come much later than their time */
	SYNTHETIC_DEADLOCKS = 1 << 3,       /* large blocking sends that deadlock unless they are eager */
	SYNTHETIC_UNMATCHED = 1 << 4,       /* endpoints outside calls, and receives without a message */
	SYNTHETIC_MISSING_MEMBERS = 1 << 5, /* members that miss a collective */
	SYNTHETIC_COUNTERS = 1 << 6,        /* instructions and cycles, sampled at irregular times */
	SYNTHETIC_OPENMP = 1 << 7,          /* several threads in a task */
	SYNTHETIC_WORKER_MPI = 1 << 8,      /* any of those makes MPI calls */
	SYNTHETIC_GPU = 1 << 9,             /* the last thread of each task is a stream of the one device */
	SYNTHETIC_CUT = 1 << 10,            /* the start is cut off */
	SYNTHETIC_FEATURE_COUNT = 11,
};

/* Extrae's numbers, repeated here so that the tests are independent of the tables that they check. */
enum {
	STATE_RUNNING = 1,
	STATE_IO = 12,
	STATE_TRANSFER = 17,
	TYPE_PHASE = 1000,
	TYPE_FLUSH = 40000003,
	TYPE_POSIX_IO = 40000004,
	TYPE_INSTRUCTIONS = 42000050,
	TYPE_CYCLES = 42000059,
	TYPE_POINT_TO_POINT = 50000001,
	TYPE_COLLECTIVE = 50000002,
	TYPE_OTHER_MPI = 50000003,
	TYPE_ONE_SIDED = 50000004,
	TYPE_MPI_IO = 50000005,
	TYPE_ROOT = 50100003,
	TYPE_COMMUNICATOR = 50100004,
	TYPE_PARALLEL = 60000001,
	TYPE_BARRIER = 60000005,
	TYPE_FUNCTION = 60000018,
	TYPE_CUDA = 63000000,
};

enum { SYNTHETIC_TASK_LIMIT = 5, SYNTHETIC_THREAD_LIMIT = 4 * SYNTHETIC_TASK_LIMIT, SYNTHETIC_COMMUNICATORS = 3 };

struct synthetic_record {
	enum { SYNTHETIC_STATE = 1, SYNTHETIC_EVENT, SYNTHETIC_MESSAGE } kind;
	uint32_t thread;      /* of a message: the sender */
	int64_t time_ns;      /* of a state: its begin; of a message: the logical send */
	int64_t end_ns;       /* of a state; of a message: the physical send */
	uint32_t type, value; /* a state has only the value, and a message has its size there */
	uint32_t receiver;
	int64_t post_ns, completion_ns;
	uint32_t communicator; /* at the entry of a collective: the value of its TYPE_COMMUNICATOR event */
	bool is_root;
	uint64_t sort_key, sequence; /* the order of the file */
};

struct synthetic_trace {
	uint32_t features;
	uint32_t task_count, hosts_per_task, threads_per_task;
	uint32_t members[SYNTHETIC_COMMUNICATORS + 1]; /* a bit for each task; communicator 0 is not declared */
	int64_t end_ns;
	VECTOR(struct synthetic_record) records; /* in the order of the file */
};

enum synthetic_order { SYNTHETIC_SHUFFLED, SYNTHETIC_BY_THREAD };

/* A run of `step_count` random operations, in Extrae's order. The caller frees `records.items`. */
struct synthetic_trace synthetic_create_trace(uint64_t seed, uint32_t features, uint32_t step_count);

/* Records of one thread at one time keep their order; when shuffled, so do those of different threads. */
void synthetic_reorder_records(struct synthetic_trace *synthetic, enum synthetic_order order);

/* Sorts the records by `sort_key`, then `sequence`. */
void synthetic_sort_records(struct synthetic_trace *synthetic);

/* The text of the .prv and of the .row. The caller frees it. */
[[nodiscard]] char *synthetic_format_prv(const struct synthetic_trace *synthetic);
[[nodiscard]] char *synthetic_format_row(const struct synthetic_trace *synthetic);

static inline uint32_t synthetic_count_threads(const struct synthetic_trace *synthetic)
{
	return synthetic->task_count * synthetic->threads_per_task;
}

static inline bool synthetic_is_host(const struct synthetic_trace *synthetic, uint32_t thread)
{
	return thread % synthetic->threads_per_task < synthetic->hosts_per_task;
}
