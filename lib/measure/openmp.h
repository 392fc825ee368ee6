/* OpenMP overheads: serial time outside parallel regions, imbalance within them, and scheduling time. */
#pragma once

#include "measure/mpi.h"

constexpr uint64_t MAX_OPEN_REGIONS = 4; /* per task; only one is open if each region ends with a join */

struct thread_openmp {
	uint64_t depth;
	uint64_t region; /* sequence number, in its task, of the latest region that it entered */
	int64_t useful_at_entry_ns, useful_in_region_ns, useful_inside_ns;
	int64_t fork_join_before_region_ns; /* its total when the first thread entered the latest region of its task */
};

struct task_openmp {
	uint64_t region;
	int64_t longest_ns[MAX_OPEN_REGIONS]; /* maximum useful time of a thread in each recent region */
	int64_t longest_total_ns;
	uint32_t active_count;                       /* threads that are in a function or task of the latest region */
	bool is_region_entered;                      /* by any thread */
	int64_t region_begin_ns;                     /* of the first entry */
	int64_t region_overlap_ns, overlap_total_ns; /* both fork/join and imbalance, summed over its threads */
};

struct openmp {
	const struct trace *trace;
	const struct states *states;
	struct thread_openmp *threads;
	struct task_openmp *tasks;
};

/* Adds a TRACE_OMP_PARALLEL, TRACE_OMP_FUNCTION or TRACE_OMP_TASK_BODY event. */
void openmp_add_event(struct openmp *openmp, const struct trace_record *event);

/* Closes the open regions first. */
void openmp_write_rawdata(struct openmp *openmp, const struct mpi *mpi, const struct thread_summary *summary,
                          struct rawdata *document);
