#include "trace/pass.h"

#include "trace/sorter.h"

/* One shard of one consumer. */
struct consumer_stage {
	alignas(CACHE_LINE) struct trace_stage stage;
	struct trace_consumer *consumer;
	uint32_t shard;
	size_t round_length, records_until_round_end;
};

struct pass {
	struct trace_stages stages;
	struct trace_consumer *const *consumers;
	bool can_stop; /* as soon as a consumer needs sorted records */
	uint64_t record_count;
};

uint32_t trace_count_shards(const struct trace *trace, const struct trace_request *request)
{
	const size_t count = request->is_sorted ? 1 : request->options.shard_count;

	return (uint32_t)max_size(min_size(min_size(count, TRACE_SHARD_LIMIT), trace->processes.count), 1);
}

static void consume_work(struct trace_stage *self, const struct trace_work *work)
{
	struct consumer_stage *stage = (struct consumer_stage *)self;
	const struct trace_record *const records = work->batch->records.items;

	for (size_t begin = 0, end; begin < work->batch->records.count; begin = end) {
		end = begin + min_size(work->batch->records.count - begin, stage->records_until_round_end);
		stage->consumer->consume_shard(stage->consumer,
		                               (struct trace_span){ work->batch, records + begin, records + end, work },
		                               stage->shard);
		stage->records_until_round_end -= end - begin;
		if (!stage->records_until_round_end) {
			stage->records_until_round_end = stage->round_length;
			stage->consumer->end_round(stage->consumer);
		}
	}
}

static void add_stage(struct pass *pass, struct trace_consumer *consumer, uint32_t shard, size_t round_length)
{
	struct consumer_stage *stage = memory_alloc_aligned(1, sizeof *stage);
	const size_t length = consumer->end_round && round_length ? round_length : SIZE_MAX;

	*stage = (struct consumer_stage){
		{ consume_work, consumer->name ? consumer->name : "consume" }, consumer, shard, length, length
	};
	for (size_t i = 0; i < pass->stages.count; i++)
		stage->stage.index += pass->stages.items[i]->name == stage->stage.name;
	VECTOR_PUSH(&pass->stages, &stage->stage);
}

static bool needs_sorted_records(const struct pass *pass)
{
	for (struct trace_consumer *const *consumer = pass->consumers; *consumer; consumer++)
		if ((*consumer)->needs_sorted_records)
			return true;
	return false;
}

static bool must_stop(const struct pass *pass)
{
	return pass->can_stop && needs_sorted_records(pass);
}

static void sequence_work(struct pass *pass, struct trace_work *work)
{
	work->actions.count = 0;
	work->first_record_number = pass->record_count;
	pass->record_count += work->batch->records.count;
	for (struct trace_consumer *const *consumer = pass->consumers; *consumer; consumer++)
		if ((*consumer)->sequence_batch)
			(*consumer)->sequence_batch(*consumer, work->batch, &work->actions);
}

/* This function and the next return 0 at the end of the trace, 1 if they stop before it, or -1. */
static int read_in_input_order(struct pass *pass, struct trace *trace, const struct trace_request *request,
                               struct error *error)
{
	struct trace_pool *pool = trace_start_pipeline(trace, request, &pass->stages, error);
	const struct trace_batch *batch;
	int status = pool ? 1 : -1;

	while (status > 0 && !must_stop(pass) && (status = trace_read_batch(pool, &batch, error)) > 0)
		sequence_work(pass, trace_get_work(pool));
	trace_stop_pool(pool);
	/* How far the input was read ahead of the consumers must not affect the result. */
	return must_stop(pass) ? 1 : status;
}

/* A batch of the sorter is valid only until the next, so all stages run in this thread. */
static int read_in_time_order(struct pass *pass, struct trace *trace, const struct trace_request *request,
                              struct error *error)
{
	struct trace_sorter *sorter = trace_start_sorter(trace, request, error);
	struct trace_work work = {};
	int status = sorter ? 1 : -1;

	while (status > 0 && !must_stop(pass) && (status = trace_read_sorted_batch(sorter, &work.batch, error)) > 0) {
		sequence_work(pass, &work);
		for (size_t i = 0; i < pass->stages.count; i++)
			consume_work(pass->stages.items[i], &work);
	}
	trace_stop_sorter(sorter);
	free(work.actions.items);
	return status;
}

int trace_run_pass(struct trace *trace, struct trace_request *request, struct trace_consumer *const consumers[],
                   struct error *error)
{
	const bool can_repeat = !request->is_sorted && trace->can_rewind;
	const uint32_t shard_count = trace_count_shards(trace, request);
	struct pass pass = { {}, consumers, can_repeat || request->stops_if_unsorted };

	for (struct trace_consumer *const *consumer = consumers; *consumer; consumer++)
		for (uint32_t shard = 0; shard < ((*consumer)->has_shards ? shard_count : 1); shard++)
			add_stage(&pass, *consumer, shard, request->round_length);
	const int status =
		(request->is_sorted ? read_in_time_order : read_in_input_order)(&pass, trace, request, error);

	for (size_t i = 0; i < pass.stages.count; i++)
		free(pass.stages.items[i]);
	free(pass.stages.items);
	if (status < 0)
		return -1;
	if (status == 0) {
		trace->format->end_pass(trace);
		for (struct trace_consumer *const *consumer = consumers; *consumer; consumer++)
			if ((*consumer)->end_pass)
				(*consumer)->end_pass(*consumer);
	}
	if (!can_repeat || !needs_sorted_records(&pass))
		return 0;
	request->is_sorted = true;
	return 1;
}
