/* Converts a call tree to rawdata. `options` may contain calltree_runtime_option and calltree_time_options. */
#pragma once

#include "calltree/time.h"
#include "rawdata/document.h"

extern const struct option_spec calltree_runtime_option;

struct calltree_sum {
	double total, max;
	uint32_t count;
};

/* Times are in units of the metric. */
struct calltree_summary {
	struct calltree_sum total, time[CALLTREE_CLASS_COUNT], counters[CALLTREE_COUNTER_COUNT];
	struct calltree_sum first_mpi; /* over the first worker of each rank */
	double min_first_mpi;
	double all_profiles_total; /* including helpers and GPU streams */
	uint32_t max_threads_per_rank, last_rank;
	size_t max_sampled_nodes;             /* in one thread */
	bool has_class[CALLTREE_CLASS_COUNT]; /* in the tree, with a sample or without */
	bool has_threads, has_busy_helper, has_gpu;
};

/* Set the first three members, and zero the rest. */
struct calltree_run {
	const struct options *options;
	struct rawdata *document;
	struct calltree *tree;
	struct calltree_clock clock;
	double ns_per_unit; /* without a clock rate, a cycle is stored as a microsecond */
	bool in_cycles;
	struct calltree_timing timing;
	struct calltree_summary summary;
};

/* Reads every profile, fills the rest of `run`, and writes the size of the run to its document. */
[[nodiscard]] int calltree_run_measure(struct calltree_run *run, struct error *error);

/* Writes the quantities, threads and functions of a measured `run` to its document. */
[[nodiscard]] int calltree_run_write(const struct calltree_run *run, struct error *error);

/* Also closes the tree. */
void calltree_run_free(struct calltree_run *run);
