#include "trace/trace.h"

#include <math.h>

void trace_add_process(struct trace *trace, uint32_t thread_count, uint32_t node)
{
	const uint32_t application = (uint32_t)trace->applications.count - 1;

	for (uint32_t i = 0; i < thread_count; i++) {
		trace->threads = memory_reserve(trace->threads, &trace->thread_capacity, trace->thread_count + 1,
		                                sizeof *trace->threads);
		trace->threads[trace->thread_count++] =
			(struct trace_thread){ (uint32_t)trace->processes.count, TRACE_HOST };
	}
	VECTOR_PUSH(&trace->processes,
	            (struct trace_process){ trace->thread_count - thread_count, thread_count, application, node });
	trace->applications.items[application].process_count++;
}

struct trace_operation *trace_define_operation(struct trace *trace, enum trace_kind kind, uint32_t value)
{
	uint32_t index = map_get(&trace->operation_indices, map_make_key(kind, value));

	if (index == MAP_ABSENT) {
		index = (uint32_t)trace->operations.count;
		map_put(&trace->operation_indices, map_make_key(kind, value), index);
		VECTOR_PUSH(&trace->operations, (struct trace_operation){});
	}
	return &trace->operations.items[index];
}

struct trace_operation trace_get_operation(const struct trace *trace, enum trace_kind kind, uint64_t value)
{
	const uint32_t index = value > UINT32_MAX
	                               ? MAP_ABSENT
	                               : map_get(&trace->operation_indices, map_make_key(kind, (uint32_t)value));

	return index == MAP_ABSENT ? (struct trace_operation){} : trace->operations.items[index];
}

struct trace_thread_name trace_format_thread_name(const struct trace *trace, uint32_t thread)
{
	const struct trace_process *process = trace_get_process(trace, thread);
	struct trace_thread_name name;

	snprintf(name.text, sizeof name.text, "%u.%u.%u", process->application + 1,
	         trace->threads[thread].process - trace->applications.items[process->application].first_process + 1,
	         thread - process->first_thread + 1);
	return name;
}

enum trace_kind trace_request_channel(struct trace_request *request, uint32_t id)
{
	uint32_t index = 0;

	while (index < request->channel_count && request->channel_ids[index] != id)
		index++;
	request->channel_ids[index] = id;
	request->channel_count += index == request->channel_count;
	/* NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange): only the first channel has a name */
	return (enum trace_kind)(TRACE_FIRST_CHANNEL + index);
}

static void set_count_if_known(struct rawdata *document, enum rawdata_field field, double count)
{
	rawdata_set_number(document, field, count > 0 ? count : NAN);
}

void trace_write_metadata(const struct trace *trace, struct mode mode, struct rawdata *document)
{
	const double process_count = (double)trace->processes.count;

	rawdata_set_text(document, RAWDATA_TRACE_MODE, mode_format(mode).text);
	rawdata_set_number(document, RAWDATA_PROCESS_COUNT, trace->thread_count);
	rawdata_set_number(document, RAWDATA_TASK_COUNT, process_count);
	rawdata_set_number(document, RAWDATA_THREADS_PER_TASK, trace->processes.items[0].thread_count);
	set_count_if_known(document, RAWDATA_CPUS_PER_NODE, (double)trace->cpus_per_node);
	set_count_if_known(document, RAWDATA_RANK_COUNT, mode_has(mode, RUNTIME_MPI) ? process_count : 0);
	set_count_if_known(document, RAWDATA_NODE_COUNT, trace->node_count);
	rawdata_set_number(document, RAWDATA_DURATION, (double)trace->declared_end_ns);
	set_count_if_known(document, RAWDATA_SIZE, (double)trace->size);
	trace->format->warn_about_input(trace, document);
}

void trace_close(struct trace *trace)
{
	if (!trace)
		return;
	free(trace->applications.items);
	free(trace->processes.items);
	free(trace->threads);
	free(trace->operations.items);
	map_free(&trace->operation_indices);
	string_list_free(&trace->node_names);
	string_list_free(&trace->openmp_functions);
	trace_free_labels(&trace->labels);
	trace->format->close_trace(trace);
}
