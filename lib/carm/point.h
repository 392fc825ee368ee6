/* A point of the roofline: a burst, or a sum of bursts. */
#pragma once

#include "carm/counters.h"

constexpr uint32_t CARM_ALL_THREADS = UINT32_MAX;

/* In the order of the columns. */
enum carm_metric {
	CARM_BURSTS,
	CARM_FLOPS,
	CARM_MEM_INST,
	CARM_BYTES,
	CARM_AI,
	CARM_GFLOPS,
	CARM_LOAD_PCT,
	CARM_DP_PCT,
	CARM_SCALAR_PCT, /* in the order of enum carm_isa */
	CARM_SSE_PCT,
	CARM_AVX2_PCT,
	CARM_AVX512_PCT,
	CARM_ROOF,
	CARM_REGION,
	CARM_REL_L1, /* in the order of enum carm_level */
	CARM_REL_L2,
	CARM_REL_L3,
	CARM_REL_DRAM,
	CARM_WIN_VALUE,
	CARM_METRIC_COUNT
};

struct carm_point {
	uint32_t thread;
	int64_t start_ns, dur_ns;
	int64_t end_ns;                   /* exceeds start_ns + dur_ns in a sum with gaps */
	double values[CARM_METRIC_COUNT]; /* NAN if not known */
};

/* Sets every metric to NAN. */
void carm_point_clear(struct carm_point *point);

/* Sets the metrics from CARM_FLOPS to the ISA percentages. `counts` must be 0 for the counters outside `known`. */
void carm_point_set_counts(struct carm_point *point, const struct carm_counters *counters, const double *counts,
                           carm_mask known);

/* Sets intensity and GFLOP/s from FLOPs, bytes and duration. */
void carm_point_compute_rates(struct carm_point *point);

/* The TSV columns, which are also the keys of a JSON line. The metrics start at COLUMN_METRICS. */
enum : uint8_t { COLUMN_THREAD, COLUMN_START, COLUMN_DURATION, COLUMN_END, COLUMN_METRICS };
constexpr uint8_t COLUMN_LABEL = COLUMN_METRICS + (uint8_t)CARM_METRIC_COUNT;
constexpr uint8_t COLUMN_COUNT = COLUMN_LABEL + 1;

/* The flags of a column: the outputs that include it. */
enum { IN_BURST_TABLE = 1, IN_SUM_TABLE = 2, IN_BURST_LINE = 4, IN_SUM_LINE = 8, ONLY_WITH_ROOF = 16 };

struct carm_column {
	char key[16]; /* as written in a JSON line: "name": */
	uint32_t key_length;
	uint32_t flags;
};

extern const struct carm_column carm_columns[COLUMN_COUNT];

#define CARM_ALL_THREADS_NAME "all"
