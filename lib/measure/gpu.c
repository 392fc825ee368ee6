#include "measure/gpu.h"

static constexpr int64_t STREAM_COUNT_VARIES = -1;

void gpu_add_state(struct gpu *gpu, const struct trace_record *state)
{
	struct device *device = &gpu->devices[gpu->trace->threads[state->thread].device];
	struct open_state *open_state = &gpu->open_states[state->thread];
	const bool is_busy = state->kind == TRACE_RUNNING || state->kind == TRACE_TRANSFER;

	if (open_state->is_kernel)
		coverage_close(&device->kernels, state->time_ns);
	if (open_state->is_busy)
		coverage_close(&device->busy, state->time_ns);
	open_state->is_busy = is_busy && state->end_ns == TRACE_OPEN_NS;
	open_state->is_kernel = open_state->is_busy && state->kind == TRACE_RUNNING;
	if (state->kind == TRACE_RUNNING)
		coverage_add(&device->kernels, gpu->focus, state->time_ns, state->end_ns);
	if (is_busy)
		coverage_add(&device->busy, gpu->focus, state->time_ns, state->end_ns);
}

static void write_streams(const struct trace *trace, struct rawdata *document)
{
	const struct rawdata_cells column = rawdata_open_column(document, DETAIL_THREADS_DEVICE);
	int64_t total = 0, per_rank = 0;

	for (const struct trace_process *task = trace->processes.items;
	     task < trace->processes.items + trace->processes.count; task++) {
		int64_t count = 0;

		for (uint32_t i = task->first_thread; i < task->first_thread + task->thread_count; i++) {
			count += trace_is_stream(trace, i);
			rawdata_append_number(column,
			                      trace_is_stream(trace, i) ? (double)trace->threads[i].device : NAN);
		}
		total += count;
		if (count)
			per_rank = !per_rank || per_rank == count ? count : STREAM_COUNT_VARIES;
	}
	rawdata_set_quantity(document, RAW_COUNT_DEVICES, trace->device_count);
	rawdata_set_quantity(document, RAW_COUNT_GPU_STREAMS, (double)total);
	rawdata_set_quantity(document, RAW_GPU_STREAMS_PER_RANK, (double)per_rank);
}

void gpu_write_rawdata(const struct gpu *gpu, const struct thread_summary *summary, struct rawdata *document)
{
	struct statistics hosts = {}, kernels = {}, busy = {};
	const struct rawdata_cells kernel_column = rawdata_open_column(document, DETAIL_DEVICES_KERNEL);
	const struct rawdata_cells busy_column = rawdata_open_column(document, DETAIL_DEVICES_BUSY);

	for (uint32_t i = 0; i < gpu->trace->thread_count; i++)
		if (summary->is_host[i])
			statistics_add(&hosts, summary->useful_ns[i]);
	for (uint32_t i = 0; i < gpu->trace->device_count; i++) {
		const int64_t kernel_ns = gpu_get_kernel_ns(gpu, i, summary->end_ns);
		const int64_t busy_ns = spans_get_focused_ns(&gpu->devices[i].busy.spans, gpu->focus, summary->end_ns);

		statistics_add(&kernels, kernel_ns);
		statistics_add(&busy, busy_ns);
		rawdata_append_number(kernel_column, (double)kernel_ns);
		rawdata_append_number(busy_column, (double)busy_ns);
	}
	rawdata_set_quantity(document, RAW_USEFUL_HOST, (double)hosts.total);
	rawdata_set_quantity(document, RAW_USEFUL_HOST_MAX, (double)hosts.max);
	rawdata_set_quantity(document, RAW_USEFUL_DEVICE, (double)kernels.total);
	rawdata_set_quantity(document, RAW_USEFUL_DEVICE_MAX, (double)kernels.max);
	rawdata_set_quantity(document, RAW_USEFUL_MEMTRANSF_DEVICE, (double)busy.total);
	rawdata_set_quantity(document, RAW_USEFUL_MEMTRANSF_DEVICE_MAX, (double)busy.max);
	write_streams(gpu->trace, document);
}
