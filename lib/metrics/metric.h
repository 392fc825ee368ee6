/* The table of metrics, which form trees. pop-metrics(7) explains them. */
#pragma once

#include "rawdata/run.h"

/* Siblings are shown in this order. */
enum metric_id : uint8_t {
	METRIC_NONE,
	METRIC_GLOBAL_EFF,
	METRIC_PARALLEL_EFF,
	METRIC_LOAD_BALANCE,
	METRIC_COMM_EFF,
	METRIC_SERIAL_EFF,
	METRIC_TRANSFER_EFF,
	METRIC_COMP_SCALE,
	METRIC_IPC_SCALE,
	METRIC_INST_SCALE,
	METRIC_FREQ_SCALE,
	METRIC_HYBRID_EFF,
	METRIC_MPI_PARALLEL_EFF,
	METRIC_MPI_LOAD_BALANCE,
	METRIC_MPI_COMM_EFF,
	METRIC_MPI_SERIAL_EFF,
	METRIC_MPI_TRANSFER_EFF,
	METRIC_OMP_PARALLEL_EFF,
	METRIC_OMP_LOAD_BALANCE,
	METRIC_OMP_COMM_EFF,
	METRIC_OMP_SERIAL_EFF,
	METRIC_OMP_TRANSFER_EFF,
	METRIC_OMP_TALP_PARALLEL_EFF,
	METRIC_OMP_TALP_SERIAL_EFF,
	METRIC_OMP_TALP_LOAD_BALANCE,
	METRIC_OMP_TALP_SCHEDULING_EFF,
	METRIC_HOST_GLOBAL_EFF,
	METRIC_HOST_PARALLEL_EFF,
	METRIC_DEV_OFFLOAD_EFF,
	METRIC_HOST_COMP_SCALE,
	METRIC_HOST_IPC_SCALE,
	METRIC_HOST_INST_SCALE,
	METRIC_HOST_FREQ_SCALE,
	METRIC_DEV_GLOBAL_EFF,
	METRIC_DEV_PARALLEL_EFF,
	METRIC_DEV_LOAD_BALANCE,
	METRIC_DEV_COMM_EFF,
	METRIC_DEV_ORCHES_EFF,
	METRIC_DEV_COMP_SCALE,
	METRIC_WORKLOAD,
	METRIC_HOST_WORKLOAD,
	METRIC_DEVICE_WORKLOAD,
	METRIC_ELAPSED_TIME,
	METRIC_EFFICIENCY,
	METRIC_SPEEDUP,
	METRIC_IPC,
	METRIC_FREQ,
	METRIC_FLUSHING,
	METRIC_IO_CP_EFF,
	METRIC_IO_EFF,
	METRIC_IO_DA_EFF,
	METRIC_IO_FM_EFF,
	METRIC_IO_LB,
	METRIC_IO_MPIIO,
	METRIC_MPI_IO_EFF,
	METRIC_MPI_IO_LOAD_BALANCE,
	METRIC_IO_POSIX,
	METRIC_POSIX_IO_EFF,
	METRIC_POSIX_IO_LOAD_BALANCE,
	METRIC_END
};

constexpr enum metric_id METRIC_FIRST = METRIC_GLOBAL_EFF;

/* The parts of the table, from the top. */
enum metric_block : uint8_t {
	BLOCK_APPLICATION,
	BLOCK_HYBRID,
	BLOCK_HOST,
	BLOCK_DEVICE,
	BLOCK_OPENMP,
	BLOCK_OTHER,
	BLOCK_IO,
	BLOCK_COUNT
};

/* For a set of blocks. */
#define BLOCK_BIT(block) (1U << (block))

/* The runs that a metric applies to. */
enum metric_runs : uint8_t { RUNS_ALL, RUNS_MPI_CPU, RUNS_CPU, RUNS_HYBRID, RUNS_MPI_OPENMP, RUNS_OPENMP, RUNS_GPU };

enum metric_unit : uint8_t {
	UNIT_EFFICIENCY, /* percent; more is better */
	UNIT_SHARE,      /* percent of the run */
	UNIT_PLAIN,
	UNIT_SECONDS,
};

struct evaluation; /* see formula.h */

/* The result of `function` if it is set, else the value of `metric` if it is set, else the raw quantity `key`. */
struct operand {
	double (*function)(struct evaluation *evaluation, const struct run *run);
	enum metric_id metric;
	enum raw_key key;
};

/* How a metric follows from its operands a and b, in the notation of pop-metrics(7). */
enum metric_operation : uint8_t {
	OPERATION_VALUE,       /* a */
	OPERATION_RATIO,       /* a / b */
	OPERATION_GLOBAL,      /* a x b, or a for a single run */
	OPERATION_GROWTH,      /* a / a_0 */
	OPERATION_SCALABILITY, /* a_0 / a x w(b) */
	OPERATION_WORKLOAD,    /* the value of the workload option */
};

/* In a label, "%s" stands for the runtime inside the ranks of a hybrid run. */
struct metric {
	const char *key;
	const char *label;
	const char *csv_label; /* in BasicAnalysis's files; nullptr if they have no such row */
	const char *formula;   /* in the notation of pop-metrics(7) */
	const char *meaning;
	enum metric_block block;
	enum metric_id parent; /* is the product of this metric and its siblings */
	enum metric_runs runs;
	enum metric_operation operation;
	struct operand operands[2];
	enum metric_unit unit;
	bool needs_full_counters; /* in both runs; see run_is_fully_counted() */
	bool is_relative;         /* depends on the reference run */
	bool is_from_replay;      /* at most 100% if the replay is valid */
	/* The MPI tree is also a subtree of the host block, with other labels. */
	enum metric_id host_parent;
	const char *host_csv_label;
	const char *causes, *next_step; /* of a poor value, as complete sentences */
};

extern const struct metric metrics[METRIC_END];

/* A new string: `label` with `runtime` substituted for "%s". */
[[nodiscard]] char *metric_format_label(const char *label, const char *runtime);

/* METRIC_NONE if there is no such key. */
enum metric_id metric_find(const char *key);

/* Whether `child` is a child of `parent` in any block. */
static inline bool metric_is_child(enum metric_id child, enum metric_id parent)
{
	return metrics[child].parent == parent || metrics[child].host_parent == parent;
}

static inline bool metric_is_percent(enum metric_id id)
{
	return metrics[id].unit == UNIT_EFFICIENCY || metrics[id].unit == UNIT_SHARE;
}

bool metric_applies(enum metric_id id, const struct run *run);

/* A larger value is printed as more than 100.00%. */
constexpr double OVER_100_PERCENT = 100.005;

constexpr int WARNING_FROM_PERCENT = 60;
constexpr int GOOD_FROM_PERCENT = 85;

enum metric_grade { GRADE_NONE, GRADE_CRITICAL, GRADE_WARNING, GRADE_GOOD };

/* GRADE_NONE if `value` is NAN or the metric is not an efficiency. */
enum metric_grade metric_get_grade(enum metric_id id, double value);

/* A new string: the label of a metric outside a table, with OpenMP as the inner runtime. */
[[nodiscard]] char *metric_format_default_label(enum metric_id id);

/* A new string that defines the symbols in the formula; empty if it has none. */
[[nodiscard]] char *metric_format_symbols(enum metric_id id);

/* The metric whose key or label is `name`, or METRIC_NONE. Case and punctuation are ignored, and a final "efficiency"
 * or "scalability" is optional. */
enum metric_id metric_find_by_name(const char *name);
