#include "trace/batch.h"

void trace_clear_batch(struct trace_batch *batch)
{
	batch->records.count = batch->messages.count = batch->numbers.count = 0;
	batch->is_thread_local = false;
}

void trace_free_batch(struct trace_batch *batch)
{
	free(batch->records.items);
	free(batch->messages.items);
	free(batch->numbers.items);
	*batch = (struct trace_batch){};
}
