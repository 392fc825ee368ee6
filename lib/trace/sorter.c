#include "trace/sorter.h"

#include "trace/runs.h"

constexpr size_t DEFAULT_RUN_LENGTH = 1 << 17; /* records in memory */
constexpr size_t MERGED_BATCH_LENGTH = 8192;

struct trace_sorter {
	struct trace_request request;
	struct trace_pool *pool;
	struct trace_runs *runs; /* the records that are out of order */
	size_t run_length;
	int64_t position_ns; /* the latest time of the records read so far */

	/* The records that are in order are among the first `repeated_count` of the input, or in `tail`. */
	uint64_t repeated_count;
	struct trace_batch tail;

	const struct trace_record *next, *end; /* of the second pass */
	bool has_input_ended;
	struct trace_batch merged; /* the first pass leaves the definitions and cuts in it */
	bool is_merging;
};

/* Both passes must select the same records, so this depends on the input alone. */
static bool needs_sorting(struct trace_sorter *sorter, const struct trace_record *record)
{
	if (trace_is_timed(record))
		sorter->position_ns = max_i64(sorter->position_ns, record->time_ns);
	return record->kind >= TRACE_MESSAGE || record->time_ns < sorter->position_ns;
}

static void copy_definition(struct trace_batch *to, const struct trace_batch *from, struct trace_record record)
{
	if (record.kind == TRACE_COMMUNICATOR_DEFINITION) {
		const uint32_t *numbers = &from->numbers.items[record.index];

		record.index = to->numbers.count;
		for (size_t i = 0; i < TRACE_DEFINITION_RANKS + (size_t)numbers[TRACE_DEFINITION_SIZE]; i++)
			VECTOR_PUSH(&to->numbers, numbers[i]);
	}
	VECTOR_PUSH(&to->records, record);
}

/* `first_number` counts the records before `batch`. */
static int collect_batch(struct trace_sorter *sorter, const struct trace_batch *batch, uint64_t first_number,
                         struct error *error)
{
	for (size_t i = 0; i < batch->records.count; i++) {
		const struct trace_record *record = &batch->records.items[i];

		if (!needs_sorting(sorter, record)) {
			if (sorter->tail.records.count == sorter->run_length) {
				sorter->repeated_count = first_number + i;
				trace_clear_batch(&sorter->tail);
			}
			VECTOR_PUSH(&sorter->tail.records, *record);
		} else if (record->kind >= TRACE_COMMUNICATOR_DEFINITION) {
			copy_definition(&sorter->merged, batch, *record);
		} else if (trace_add_to_runs(sorter->runs, batch, record, error) < 0) {
			return -1;
		}
	}
	return 0;
}

static int run_first_pass(struct trace_sorter *sorter, struct trace *trace, struct error *error)
{
	struct trace_pool *pool = trace_start_pool(trace, &sorter->request, error);
	const struct trace_batch *batch;
	int status = pool ? 1 : -1;

	for (uint64_t count = 0; status > 0 && (status = trace_read_batch(pool, &batch, error)) > 0;
	     count += batch->records.count)
		status = collect_batch(sorter, batch, count, error) < 0 ? -1 : 1;
	trace_stop_pool(pool);
	return status < 0 ? -1 : trace_begin_merge(sorter->runs, error);
}

struct trace_sorter *trace_start_sorter(struct trace *trace, const struct trace_request *request, struct error *error)
{
	struct trace_sorter *sorter = memory_alloc(1, sizeof *sorter);

	sorter->request = *request;
	sorter->run_length = request->options.block_size ? request->options.block_size : DEFAULT_RUN_LENGTH;
	sorter->runs = trace_new_runs(trace->name, sorter->run_length);
	const int status = run_first_pass(sorter, trace, error);

	sorter->position_ns = 0;
	sorter->request.keeps_summary = true;
	if (status == 0 &&
	    (!sorter->repeated_count || (sorter->pool = trace_start_pool(trace, &sorter->request, error))))
		return sorter;
	trace_stop_sorter(sorter);
	return nullptr;
}

/* Points `next` and `end` to the next records of the second pass. */
static int read_input(struct trace_sorter *sorter, struct error *error)
{
	const struct trace_batch *batch;
	const int status = sorter->repeated_count ? trace_read_batch(sorter->pool, &batch, error) : 0;

	if (status <= 0)
		batch = &sorter->tail;
	const size_t count = min_size(batch->records.count, status > 0 ? sorter->repeated_count : SIZE_MAX);

	sorter->repeated_count -= status > 0 ? count : 0;
	sorter->has_input_ended = status <= 0;
	sorter->next = batch->records.items;
	sorter->end = count ? sorter->next + count : sorter->next;
	return status;
}

int trace_read_sorted_batch(struct trace_sorter *sorter, const struct trace_batch **batch, struct error *error)
{
	struct trace_batch *merged = &sorter->merged;

	if (sorter->is_merging)
		trace_clear_batch(merged);
	sorter->is_merging = true;
	*batch = merged;
	while (merged->records.count < MERGED_BATCH_LENGTH) {
		const bool has_record = sorter->next != sorter->end;

		if (!has_record && !sorter->has_input_ended) {
			if (read_input(sorter, error) < 0)
				return -1;
		} else if (has_record && needs_sorting(sorter, sorter->next)) {
			sorter->next++;
		} else if (trace_merge_runs(sorter->runs, has_record ? sorter->position_ns : INT64_MAX, merged,
		                            MERGED_BATCH_LENGTH, error) < 0) {
			return -1;
		} else if (!has_record || merged->records.count == MERGED_BATCH_LENGTH) {
			break;
		} else {
			VECTOR_PUSH(&merged->records, *sorter->next++);
		}
	}
	return merged->records.count > 0;
}

void trace_stop_sorter(struct trace_sorter *sorter)
{
	if (!sorter)
		return;
	trace_stop_pool(sorter->pool);
	trace_free_runs(sorter->runs);
	trace_free_batch(&sorter->tail);
	trace_free_batch(&sorter->merged);
	free(sorter);
}
