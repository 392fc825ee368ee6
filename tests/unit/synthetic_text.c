#include "rng.h"
#include "synthetic_trace.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static int compare_sort_keys(const void *a, const void *b)
{
	const struct synthetic_record *first = a, *second = b;

	if (first->sort_key != second->sort_key)
		return first->sort_key < second->sort_key ? -1 : 1;
	return (first->sequence > second->sequence) - (first->sequence < second->sequence);
}

void synthetic_sort_records(struct synthetic_trace *synthetic)
{
	qsort(synthetic->records.items, synthetic->records.count, sizeof *synthetic->records.items, compare_sort_keys);
}

void synthetic_reorder_records(struct synthetic_trace *synthetic, enum synthetic_order order)
{
	for (size_t i = 0; i < synthetic->records.count; i++) {
		struct synthetic_record *record = &synthetic->records.items[i];
		struct rng rng = { (uint64_t)record->time_ns };

		record->sort_key = order == SYNTHETIC_SHUFFLED ? rng_next_bits(&rng) : record->thread;
		record->sequence = i;
	}
	synthetic_sort_records(synthetic);
}

static void write_header(const struct synthetic_trace *synthetic, FILE *out)
{
	fprintf(out, "#Paraver (synthetic):%" PRId64 "_ns:1(1):1:%u", synthetic->end_ns, synthetic->task_count);
	for (uint32_t task = 0; task < synthetic->task_count; task++)
		fprintf(out, "%c%u:1", task ? ',' : '(', synthetic->threads_per_task);
	fprintf(out, "),%d", SYNTHETIC_COMMUNICATORS);
	for (uint32_t id = 1; id <= SYNTHETIC_COMMUNICATORS; id++) {
		fprintf(out, "\nc:1:%u:%d", id, __builtin_popcount(synthetic->members[id]));
		for (uint32_t task = synthetic->task_count; task > 0; task--)
			if (synthetic->members[id] >> (task - 1) & 1)
				fprintf(out, ":%u", task);
	}
	if (synthetic->features & SYNTHETIC_CUT)
		fputs("\n#20240101:CUTTER:test:\"whole.prv\":0:0:0", out);
}

static void write_location(const struct synthetic_trace *synthetic, uint32_t thread, int64_t time_ns, FILE *out)
{
	fprintf(out, ":0:1:%u:%u:%" PRId64, thread / synthetic->threads_per_task + 1,
	        thread % synthetic->threads_per_task + 1, time_ns);
}

/* Most events of one thread at one time share a line. */
static bool is_on_previous_line(const struct synthetic_record *record, size_t index)
{
	return index % 4 && record->kind == SYNTHETIC_EVENT && record[-1].kind == SYNTHETIC_EVENT &&
	       record[-1].thread == record->thread && record[-1].time_ns == record->time_ns;
}

char *synthetic_format_prv(const struct synthetic_trace *synthetic)
{
	char *text;
	size_t size;
	FILE *out = memory_require(open_memstream(&text, &size));

	write_header(synthetic, out);
	for (size_t i = 0; i < synthetic->records.count; i++) {
		const struct synthetic_record *record = &synthetic->records.items[i];

		if (!is_on_previous_line(record, i)) {
			fprintf(out, "\n%d", record->kind);
			write_location(synthetic, record->thread, record->time_ns, out);
		}
		fprintf(out, ":%" PRId64, record->kind == SYNTHETIC_EVENT ? record->type : record->end_ns);
		if (record->kind == SYNTHETIC_MESSAGE) {
			write_location(synthetic, record->receiver, record->post_ns, out);
			fprintf(out, ":%" PRId64, record->completion_ns);
		}
		fprintf(out, record->kind == SYNTHETIC_MESSAGE ? ":%u:7" : ":%u", record->value);
	}
	fputc('\n', out);
	fclose(out);
	return text;
}

char *synthetic_format_row(const struct synthetic_trace *synthetic)
{
	char *text;
	size_t size;
	FILE *out = memory_require(open_memstream(&text, &size));

	fprintf(out, "LEVEL THREAD SIZE %u\n", synthetic_count_threads(synthetic));
	for (uint32_t thread = 0; thread < synthetic_count_threads(synthetic); thread++)
		fputs(synthetic_is_host(synthetic, thread) ? "THREAD\n" : "GPU-D1.S1\n", out);
	fclose(out);
	return text;
}
