/* CUDA and HIP as steps of the engine. Work on a stream shares a sync point with the call that requested it, and a
 * synchronization shares one with the streams that it waits for. Only kernels take time. */
#pragma once

#include "replay/engine.h"

enum gpu_work { GPU_KERNEL, GPU_COPY, GPU_WORK_KIND_COUNT };

struct gpu_request {
	uint32_t sync_point; /* ENGINE_NONE once the request is cancelled */
	uint32_t host;
	int64_t entry_ns, exit_ns;
};

/* Calls whose work has not begun, oldest first. */
struct gpu_requests {
	RING(struct gpu_request) ring;
};

/* The latest kernel of a stream. Its steps are added later, since an event synchronisation may precede them. */
struct gpu_kernel {
	int64_t begin_ns;
	uint32_t launch_id; /* of the synchronisation point with its launch, or ENGINE_NONE */
	bool is_pending;
};

struct gpu_thread {
	/* Of a stream: requests that a message links to it. Of a task's first thread: unlinked requests. */
	struct gpu_requests requests[GPU_WORK_KIND_COUNT];
	int64_t busy_until_ns;
	struct gpu_kernel kernel;
	struct map stream_of_event; /* of a task's first thread: where each event was last recorded */
	/* The rest is for a host thread. */
	enum trace_role call;                     /* the current call; TRACE_ROLE_NONE outside calls */
	int64_t entry_ns;                         /* of that call */
	uint64_t event_id;                        /* that the call names; 0 if none */
	uint32_t request_owner, request_position; /* the thread and ring position of that call's request */
	uint32_t synced_stream;                   /* counted from 1 in the task; 0 for all */
	struct trace_message early_link;          /* the latest link that matched no call */
};

struct gpu_steps {
	struct engine *engine;
	const struct trace *trace;
	struct gpu_thread *threads;
	uint64_t stream_wait_count; /* calls with TRACE_ROLE_STREAM_WAIT */
};

void gpu_steps_init(struct gpu_steps *steps, struct engine *engine, const struct trace *trace);

/* For the events from TRACE_CUDA_CALL to TRACE_GPU_STREAM_ID on a host thread. */
void gpu_steps_add_event(struct gpu_steps *steps, const struct trace_record *record);

/* For a state of a stream. */
void gpu_steps_add_state(struct gpu_steps *steps, const struct trace_record *state);

/* For a message from a host thread to a stream. */
void gpu_steps_add_link(struct gpu_steps *steps, const struct trace_message *message);

/* Adds the steps that are still pending at the end of the trace. */
void gpu_steps_finish(struct gpu_steps *steps);

void gpu_steps_free(struct gpu_steps *steps);
