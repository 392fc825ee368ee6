/* Splits the time of each thread of a call tree into useful work, MPI and the OpenMP runtime. */
#pragma once

#include "calltree/tree.h"
#include "syntax/options.h"

enum calltree_role { CALLTREE_WORKER, CALLTREE_HELPER, CALLTREE_GPU, CALLTREE_ROLE_COUNT };
enum calltree_counter { CALLTREE_INSTRUCTIONS, CALLTREE_CYCLES, CALLTREE_COUNTER_COUNT };

extern const char *const calltree_class_names[CALLTREE_CLASS_COUNT];
extern const char *const calltree_role_names[CALLTREE_ROLE_COUNT];

enum {
	CALLTREE_MPI_NAME,
	CALLTREE_MPI_MODULE,
	CALLTREE_OMP_NAME,
	CALLTREE_OMP_MODULE,
	CALLTREE_CLOCK,
	CALLTREE_FREQUENCY,
	CALLTREE_ALL_THREADS,
	CALLTREE_MIN_SAMPLES,
	CALLTREE_TIME_OPTION_COUNT
};

/* Options that apply to all runs of a study. The first four add name prefixes to the classes. */
extern const struct option_spec calltree_time_options[CALLTREE_TIME_OPTION_COUNT + 1];

/* The metric that serves as time. */
struct calltree_clock {
	const struct calltree_metric *metric; /* nullptr if there is none */
	const char *name;                     /* without a unit: "CPUTIME" */
	double seconds;                       /* per unit of the metric; NAN for cycles */
	bool stops_in_sleep;
};

struct calltree_thread {
	enum calltree_role role;
	double total, time[CALLTREE_CLASS_COUNT];       /* in units of the metric */
	double useful_counters[CALLTREE_COUNTER_COUNT]; /* NAN if not measured */
	size_t sampled_node_count;                      /* nodes with self time */
};

/* Returns `metric` as a clock or, if it is nullptr, the preferred clock of `tree`. */
struct calltree_clock calltree_find_clock(const struct calltree *tree, const struct calltree_metric *metric);

/* Sets `tree->classes`, which calltree_measure_threads() requires. */
void calltree_classify_nodes(struct calltree *tree, const struct options *options);

struct calltree_timing {
	struct calltree_thread *threads; /* one for each profile */
	struct calltree_values sums;     /* over the workers, without their total */
	double *min_self;                /* of each node, among the workers that have any; or INFINITY */
};

/* Reads `metric` and the counters of every profile. With `includes_helpers`, helpers count as workers. Free `timing`
 * even after a failure. */
[[nodiscard]] int calltree_measure_threads(struct calltree_timing *timing, struct calltree *tree,
                                           const struct calltree_metric *metric, bool includes_helpers,
                                           struct error *error);
void calltree_timing_free(struct calltree_timing *timing);
