/* A reference model for synthetic traces, which applies the definitions of pop-metrics(7) and prvtools-replay(7)
 * literally: it iterates over every nanosecond, and replays the complete trace in memory. It shares no code with
 * lib. */
#pragma once

#include "synthetic_trace.h"

struct model_window {
	int64_t from_ns, to_ns;
};

enum model_activity {
	MODEL_RUNNING,
	MODEL_IO_STATE,
	MODEL_FORK_JOIN,
	MODEL_TRANSFER,
	MODEL_MPI,
	MODEL_MPI_IO,
	MODEL_POSIX_IO,
	MODEL_FLUSH,
	MODEL_FUNCTION,
	MODEL_ACTIVITY_COUNT
};

struct model {
	const struct synthetic_trace *synthetic;
	uint16_t *activities[SYNTHETIC_THREAD_LIMIT]; /* for each nanosecond, a bit for each activity */
};

struct model model_create(const struct synthetic_trace *synthetic);
void model_free(struct model *model);

/* The time within `window` in which `thread` did all of `activities`, which has a bit for each. */
int64_t model_sum_time_ns(const struct model *model, uint32_t thread, uint32_t activities, struct model_window window);

/* The time within `window` in which any stream did any of `activities`. */
int64_t model_sum_device_ns(const struct model *model, uint32_t activities, struct model_window window);

/* The sum of the samples of `type` on host threads whose interval overlaps `activity`. */
int64_t model_sum_counter(const struct model *model, uint32_t type, enum model_activity activity);

/* Over all regions and threads: the useful time by which a thread fell short of the longest of its team. */
int64_t model_sum_imbalance_ns(const struct model *model, struct model_window window);

struct model_replay {
	bool is_defined; /* false if a peer is missing; the rules do not define which thread continues then */
	bool had_deadlock;
	int64_t runtime_ns;
	int64_t wait_ns[SYNTHETIC_THREAD_LIMIT];
	bool has_calls[SYNTHETIC_THREAD_LIMIT];
};

/* The default replay, in which only time within `window` is copied. */
struct model_replay model_run_replay(const struct synthetic_trace *synthetic, struct model_window window);
