#include "synth-run.h"

static constexpr uint32_t TAGS = 1000000;

/* Extrae links the host's call to the work on the stream with a message. */
static void link_to_stream(struct synth_run *run, struct synth_thread *host, uint64_t entry_ns,
                           struct synth_thread *stream, uint64_t bytes)
{
	uint64_t start_ns = synth_max(host->now_ns, stream->now_ns) + synth_pick_duration_ns(run, 3 * US);

	synth_add_state(run, stream, STATE_IDLE, start_ns);
	synth_add_message(run, host, (struct synth_span){ entry_ns, host->now_ns }, stream,
	                  (struct synth_span){ start_ns, start_ns }, bytes, CUDA_FIRST_TAG + run->launches++ % TAGS);
}

static void launch_kernel(struct synth_run *run, struct synth_thread *host, struct synth_thread *stream)
{
	uint64_t entry_ns = host->now_ns;
	uint64_t kernel = FIRST_FUNCTION + synth_pick_below(run, 2);

	synth_add_event(run, host, PAIRS({ TYPE_CUDA_CALL, CUDA_LAUNCH }, { TYPE_CUDA_LAUNCHED_KERNEL, kernel }));
	synth_add_state(run, host, STATE_KERNEL_LAUNCH, entry_ns + synth_pick_duration_ns(run, 8 * US));
	synth_add_event(run, host, PAIRS({ TYPE_CUDA_CALL, 0 }, { TYPE_CUDA_LAUNCHED_KERNEL, 0 }));
	link_to_stream(run, host, entry_ns, stream, 0);
	synth_add_call(run, stream, PAIRS({ TYPE_CUDA_KERNEL, kernel }), STATE_RUNNING,
	               stream->now_ns + synth_pick_duration_ns(run, 200 * US));
}

static void copy_memory(struct synth_run *run, struct synth_thread *host, struct synth_thread *stream)
{
	uint64_t entry_ns = host->now_ns;
	uint64_t bytes = UINT64_C(4096) << synth_pick_below(run, 8);

	synth_add_call(run, host, PAIRS({ TYPE_CUDA_CALL, CUDA_MEMCPY_ASYNC }), STATE_MEMORY_TRANSFER,
	               entry_ns + synth_pick_duration_ns(run, 6 * US));
	link_to_stream(run, host, entry_ns, stream, bytes);
	synth_add_call(run, stream, PAIRS({ TYPE_CUDA_TRANSFER, CUDA_MEMCPY_ASYNC }, { TYPE_CUDA_BYTES, bytes }),
	               STATE_MEMORY_TRANSFER, stream->now_ns + synth_pick_duration_ns(run, 2 * US + bytes / 10));
}

static void offload_kernels(struct synth_run *run, struct synth_thread *host)
{
	uint64_t done_ns = 0;

	for (uint64_t left = 3 + synth_pick_below(run, 6); left > 0; left--) {
		struct synth_thread *stream = host + 1 + synth_pick_below(run, run->shape.threads - 1);
		synth_add_gap(run, host, 30 * US);
		if (synth_pick_below(run, 4))
			launch_kernel(run, host, stream);
		else
			copy_memory(run, host, stream);
		done_ns = synth_max(done_ns, stream->now_ns);
	}
	synth_add_gap(run, host, 200 * US);
	synth_add_call(run, host, PAIRS({ TYPE_CUDA_CALL, CUDA_DEVICE_SYNCHRONIZE }), STATE_SYNCHRONIZATION,
	               synth_max(done_ns, host->now_ns) + synth_pick_duration_ns(run, 5 * US));
}

void synth_add_gpu_step(struct synth_run *run)
{
	for (uint32_t rank = 0; rank < run->active_ranks; rank++) {
		offload_kernels(run, synth_get_rank(run, rank));
		synth_add_gap(run, synth_get_rank(run, rank), 20 * US);
	}
	synth_add_exchange(run, SYNTH_DIRECTIONS, 50 * US);
	synth_add_periodic_allreduce(run, 5);
}
