/* The time in which each device ran a kernel, and a kernel or a transfer, on any of its streams. */
#pragma once

#include "measure/states.h"

struct device {
	struct coverage kernels, busy;
};

struct gpu {
	const struct trace *trace;
	const struct interval_set *focus;
	struct device *devices;
	struct open_state {
		bool is_busy, is_kernel;
	} *open_states; /* for each stream: the state that lasts until its next */
};

/* Adds a state of a GPU stream. */
void gpu_add_state(struct gpu *gpu, const struct trace_record *state);

/* The time in which `device` has run a kernel so far, within the focus. */
static inline int64_t gpu_get_kernel_ns(const struct gpu *gpu, uint32_t device, int64_t now_ns)
{
	return spans_get_focused_ns(&gpu->devices[device].kernels.spans, gpu->focus, now_ns);
}

void gpu_write_rawdata(const struct gpu *gpu, const struct thread_summary *summary, struct rawdata *document);
