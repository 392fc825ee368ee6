/* Useful time in equal slices of the run, or of its window where that is known in advance.
 * With GPUs it is that of the host threads and of whole devices, as in the run's parallel efficiency. */
#pragma once

#include "measure/gpu.h"

/* The useful time of some threads, or of the devices, in the slices that have ended. */
struct slice_totals {
	VECTOR(struct statistics) useful;
	int64_t *before_ns; /* for each thread or device, at the begin of the current slice */
};

/* The boundaries of the slices, which the sequence stage owns together with the devices. */
struct slices {
	const struct gpu *gpu;
	int64_t begin_ns, planned_end_ns;
	int64_t next_end_ns; /* INT64_MAX in the last slice, which extends to the end of the run */
	uint32_t count;
	struct slice_totals devices;
};

void slices_init(struct slices *slices, const struct gpu *gpu, uint32_t count, int64_t begin_ns, int64_t end_ns);

/* These two end the current slice at `time_ns`, before which all states and all of the focus must be known. The first
 * also sets `next_end_ns`. */
void slices_end_for_devices(struct slices *slices, int64_t time_ns);
void slices_end_for_threads(struct slice_totals *totals, const struct trace *trace, const struct states *states,
                            struct thread_range threads, int64_t time_ns);

/* Whether `end_ns` exceeds the planned end by more than 1%, which would make the last slice too long. */
bool slices_is_plan_too_short(const struct slices *slices, int64_t end_ns);

/* The last slice, which must have ended, is written as ending at `end_ns`. */
void slices_write_rawdata(const struct slices *slices, const struct slice_totals *threads,
                          const struct thread_summary *summary, int64_t end_ns, struct rawdata *document);

void slices_free_totals(struct slice_totals *totals);
