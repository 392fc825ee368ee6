#include "measure/states.h"

#include "base/text.h"
#include "syntax/units.h"

void states_add_overlapping(struct states *states, const struct trace_record *state)
{
	struct thread_states *thread = &states->threads[state->thread];

	if (thread->end_ns != TRACE_OPEN_NS) {
		if (!states->overlap_count++) {
			states->first_overlap = *state;
			states->first_overlap_number = trace_get_record_number(states->work, state);
		}
		states->has_running_overlap |= state->kind == TRACE_RUNNING || thread->running.end_ns > state->time_ns;
		thread->end_ns =
			state->end_ns == TRACE_OPEN_NS ? TRACE_OPEN_NS : max_i64(thread->end_ns, state->end_ns);
		return;
	}
	spans_close(&thread->running, state->time_ns);
	spans_close(&states->others[state->thread].io, state->time_ns);
	spans_close(&states->others[state->thread].fork_join, state->time_ns);
	thread->end_ns = state->end_ns;
}

void states_merge(struct states *states, const struct states *other)
{
	if (other->overlap_count &&
	    (!states->overlap_count || other->first_overlap_number < states->first_overlap_number)) {
		states->first_overlap = other->first_overlap;
		states->first_overlap_number = other->first_overlap_number;
	}
	states->overlap_count += other->overlap_count;
	states->has_running_overlap |= other->has_running_overlap;
}

void states_summarize_threads(const struct states *states, struct thread_summary *summary, bool has_states,
                              struct rawdata *document)
{
	for (uint32_t i = 0; i < summary->trace->thread_count; i++) {
		summary->useful_ns[i] = states_get_useful_ns(states, i, summary->end_ns);
		summary->has_run[i] = spans_get_total_ns(&states->threads[i].running, summary->end_ns) > 0;
		summary->running_count += summary->has_run[i];
	}
	summary->has_useful = summary->running_count && !states->has_running_overlap;
	if (!summary->running_count)
		rawdata_warn(document, "has no %sstates, so useful time and the efficiencies are not available",
		             has_states ? "Running " : "");
	else if (states->overlap_count)
		rawdata_warn(document, "%llu states overlap others of their thread, the first on %s at %s, so %s",
		             (unsigned long long)states->overlap_count,
		             trace_format_thread_name(summary->trace, states->first_overlap.thread).text,
		             units_format_time((double)states->first_overlap.time_ns).text,
		             summary->has_useful ? "the trace is damaged, but its Running states are valid"
		                                 : "useful time and the efficiencies are not available");
}

static void write_thread_counts(const struct thread_summary *summary, struct rawdata *document)
{
	const struct trace *trace = summary->trace;
	uint32_t unused = 0;

	for (uint32_t i = 0; i < trace->thread_count; i++)
		unused += !summary->is_host[i] && !trace_is_stream(summary->trace, i);
	rawdata_set_quantity(document, RAW_COUNT_HOST_THREADS, summary->host_count);
	rawdata_set_quantity(document, RAW_COUNT_UNUSED_THREADS, unused);
	rawdata_set_quantity(document, RAW_COUNT_USED_TASKS, summary->used_task_count);
	rawdata_set_quantity(document, RAW_USED_THREADS_PER_TASK, summary->max_host_count);
}

/* Nodes are listed in the order of their first host thread. */
static void write_nodes(const struct thread_summary *summary, struct rawdata *document)
{
	const struct trace *trace = summary->trace;
	const struct rawdata_cells node_indices = rawdata_open_column(document, DETAIL_THREADS_NODE);
	const struct rawdata_cells names = rawdata_open_column(document, DETAIL_NODES_NAME);
	VECTOR(struct statistics) nodes = {};
	struct map index_of_node = {};

	for (uint32_t i = 0; i < trace->thread_count; i++) {
		const uint32_t node = trace_get_process(trace, i)->node;
		uint32_t index = map_get(&index_of_node, node);

		if (!summary->is_host[i]) {
			rawdata_append_number(node_indices, NAN);
			continue;
		}
		if (index >= nodes.count) {
			AUTO_FREE char *name = node && node <= trace->node_names.count
			                               ? text_copy(trace->node_names.items[node - 1])
			                               : text_format("node %u", node);

			rawdata_append_text(names, name);
			map_put(&index_of_node, node, index = (uint32_t)nodes.count);
			VECTOR_PUSH(&nodes, (struct statistics){});
		}
		statistics_add(&nodes.items[index], summary->useful_ns[i]);
		rawdata_append_count(node_indices, index);
	}
	const struct rawdata_cells thread_counts = rawdata_open_column(document, DETAIL_NODES_THREADS);
	const struct rawdata_cells useful = rawdata_open_column(document, DETAIL_NODES_USEFUL);

	for (size_t i = 0; i < nodes.count; i++) {
		rawdata_append_count(thread_counts, nodes.items[i].count);
		rawdata_append_number(useful, (double)nodes.items[i].total);
	}
	map_free(&index_of_node);
	free(nodes.items);
}

void states_write_rawdata(const struct thread_summary *summary, struct rawdata *document)
{
	const struct trace *trace = summary->trace;
	const struct rawdata_cells ids = rawdata_open_column(document, DETAIL_THREADS_ID);
	const struct rawdata_cells useful = rawdata_open_column(document, DETAIL_THREADS_USEFUL);
	struct statistics statistics = {};

	for (uint32_t i = 0; i < trace->thread_count; i++) {
		rawdata_append_text(ids, trace_format_thread_name(trace, i).text);
		rawdata_append_number(useful, summary->has_useful ? (double)summary->useful_ns[i] : NAN);
		if (summary->has_run[i])
			statistics_add(&statistics, summary->useful_ns[i]);
	}
	statistics_write(summary->has_useful ? &statistics : nullptr, document, RAW_USEFUL_TOT);
	if (summary->has_useful)
		write_nodes(summary, document);
	if (summary->host_count && summary->are_streams_known)
		write_thread_counts(summary, document);
}
