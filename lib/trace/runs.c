#include "trace/runs.h"

#include "io/system.h"

#include <endian.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

constexpr size_t MAX_ITEM_SIZE = 128; /* of an encoded message, with the bytes that a load or store touches after it */
constexpr size_t MIN_BUFFER_SIZE = KIB;        /* of a run that is read from the scratch file */
constexpr size_t BUFFER_BYTES_PER_RECORD = 16; /* times `run_length`: the size of the buffers of all runs */

/* The next record of a run. */
struct run_head {
	int64_t time_ns; /* INT64_MAX after the last */
	size_t run_index;
};

/* A sorted run, and the part of it that is in memory. */
struct run {
	const uint8_t *next, *end;
	uint64_t unread_offset, end_offset; /* in the scratch file */
};

struct trace_runs {
	const char *name;
	size_t run_length;
	struct trace_batch collected; /* the `time_ns` of a message is that of its earliest endpoint */
	VECTOR(struct trace_record) merge_buffer;
	VECTOR(uint8_t) encoded; /* the latest run */
	FILE *scratch;
	uint64_t scratch_size;

	VECTOR(struct run) list;
	uint8_t *buffers;
	size_t buffer_size;
	/* A tournament: run i has node leaf_count + i, and node n is the earlier of 2n and 2n + 1, or 2n on a tie. */
	struct run_head *tree;
	size_t leaf_count; /* a power of two */
};

static bool has_message(const struct trace_record *record)
{
	return record->kind == TRACE_MESSAGE || record->kind == TRACE_GPU_LINK;
}

/* Merges the sorted ranges on either side of `middle`. It touches only the records that move. */
INLINE void merge_ranges(struct trace_record *begin, struct trace_record *middle, const struct trace_record *end,
                         struct trace_record *buffer)
{
	struct trace_record *out = middle;

	while (out > begin && out[-1].time_ns > middle->time_ns)
		out--;
	const struct trace_record *left = buffer, *const left_end = buffer + (middle - out), *right = middle;

	for (size_t i = 0; out + i < middle; i++)
		buffer[i] = out[i];
	while (left < left_end)
		*out++ = right < end && right->time_ns < left->time_ns ? *right++ : *left++;
}

/* Unlike qsort(), this is stable, and takes linear time for records that are nearly sorted. */
static void sort_records(struct trace_record *records, size_t count, struct trace_record *buffer)
{
	for (size_t width = 1; width < count; width *= 2)
		for (size_t middle = width; middle < count; middle += 2 * width)
			if (records[middle].time_ns < records[middle - 1].time_ns)
				merge_ranges(records + middle - width, records + middle,
				             records + min_size(middle + width, count), buffer);
}

/* A byte with the number of significant bytes, and then those. */
INLINE uint8_t *encode_number(uint8_t *out, uint64_t number)
{
	const uint64_t bytes = htole64(number);
	const size_t size = (size_t)(71 - __builtin_clzll(number | 1)) / 8;

	*out = (uint8_t)size;
	memcpy(out + 1, &bytes, sizeof bytes);
	return out + 1 + size;
}

INLINE uint64_t decode_number(const uint8_t **next)
{
	const size_t size = **next;
	uint64_t bytes;

	memcpy(&bytes, *next + 1, sizeof bytes);
	*next += 1 + size;
	return le64toh(bytes) & UINT64_MAX >> (64 - 8 * size);
}

/* The time of a record precedes what this writes. Other times are relative to it. */
INLINE uint8_t *encode_record(uint8_t *out, const struct trace_batch *batch, const struct trace_record *record)
{
	const uint64_t time_ns = (uint64_t)record->time_ns;

	out = encode_number(out, (uint64_t)record->thread << 8 | record->kind);
	if (!has_message(record))
		return encode_number(out, record->value - (trace_is_state(record) ? time_ns : 0));
	const struct trace_message *message = &batch->messages.items[record->index];

	out = encode_number(out, (uint64_t)message->send_ns - time_ns);
	out = encode_number(out, (uint64_t)message->post_ns - time_ns);
	out = encode_number(out, (uint64_t)message->completion_ns - time_ns);
	out = encode_number(out, message->bytes);
	out = encode_number(out, message->sender);
	out = encode_number(out, message->receiver);
	return encode_number(out, message->position);
}

/* `batch` must have the capacity for one more record and message. */
INLINE const uint8_t *decode_record(const uint8_t *next, uint64_t time_ns, struct trace_batch *batch)
{
	const uint64_t thread_and_kind = decode_number(&next), number = decode_number(&next);
	struct trace_record *record = &batch->records.items[batch->records.count++];

	record->time_ns = (int64_t)time_ns;
	record->thread = (uint32_t)(thread_and_kind >> 8);
	record->kind = (uint8_t)thread_and_kind;
	record->position = 0;
	record->value = number + (trace_is_state(record) ? time_ns : 0);
	if (has_message(record)) {
		struct trace_message *message = &batch->messages.items[batch->messages.count];

		record->time_ns = 0;
		record->index = batch->messages.count++;
		message->send_ns = (int64_t)(time_ns + number);
		message->post_ns = (int64_t)(time_ns + decode_number(&next));
		message->completion_ns = (int64_t)(time_ns + decode_number(&next));
		message->bytes = decode_number(&next);
		message->sender = (uint32_t)decode_number(&next);
		message->receiver = (uint32_t)decode_number(&next);
		message->position = decode_number(&next);
	}
	return next;
}

/* Moves the collected records to `encoded`. */
static void encode_run(struct trace_runs *runs)
{
	const struct trace_batch batch = runs->collected;
	uint8_t *out =
		VECTOR_RESERVE(&runs->encoded, (batch.messages.count + batch.records.count / 4 + 2) * MAX_ITEM_SIZE);
	int64_t previous_ns = 0;

	sort_records(batch.records.items, batch.records.count,
	             VECTOR_RESERVE(&runs->merge_buffer, batch.records.count + 1));
	for (size_t i = 0; i < batch.records.count; i++) {
		const struct trace_record record = batch.records.items[i];

		out = encode_record(encode_number(out, (uint64_t)(record.time_ns - previous_ns)), &batch, &record);
		previous_ns = record.time_ns;
	}
	runs->encoded.count = (size_t)(out - runs->encoded.items);
	trace_clear_batch(&runs->collected);
}

static int fail_scratch_file(const struct trace_runs *runs, struct error *error)
{
	return FAIL(error, "%s: cannot use a scratch file to sort it: %s; set TMPDIR to a directory with free space",
	            runs->name, strerror(errno));
}

static int write_run(struct trace_runs *runs, struct error *error)
{
	if (!runs->scratch) {
		const int fd = system_open_temporary_file(error);

		if (fd < 0) {
			error_add_prefix(error, "%s: ", runs->name);
			return -1;
		}
		runs->scratch = memory_require(fdopen(fd, "w+"));
	}
	encode_run(runs);
	if (fwrite(runs->encoded.items, runs->encoded.count, 1, runs->scratch) != 1 || fflush(runs->scratch) != 0)
		return fail_scratch_file(runs, error);
	VECTOR_PUSH(&runs->list, (struct run){ .unread_offset = runs->scratch_size,
	                                       .end_offset = runs->scratch_size + runs->encoded.count });
	runs->scratch_size += runs->encoded.count;
	return 0;
}

struct trace_runs *trace_new_runs(const char *name, size_t run_length)
{
	struct trace_runs *runs = memory_alloc(1, sizeof *runs);

	runs->name = name;
	runs->run_length = run_length;
	return runs;
}

int trace_add_to_runs(struct trace_runs *runs, const struct trace_batch *batch, const struct trace_record *record,
                      struct error *error)
{
	struct trace_batch *collected = &runs->collected;

	if (UNLIKELY(collected->records.count == runs->run_length) && write_run(runs, error) < 0)
		return -1;
	VECTOR_PUSH(&collected->records, *record);
	if (has_message(record)) {
		struct trace_record *copy = &collected->records.items[collected->records.count - 1];
		const struct trace_message *message = &batch->messages.items[record->index];

		copy->time_ns = min_i64(message->send_ns, min_i64(message->post_ns, message->completion_ns));
		copy->index = collected->messages.count;
		VECTOR_PUSH(&collected->messages, *message);
		collected->messages.items[copy->index].position += batch->first_position;
	}
	return 0;
}

/* Reads the run again from `next` on, since its buffer may end within a record. */
static COLD int fill_buffer(struct trace_runs *runs, size_t index, struct error *error)
{
	struct run *run = &runs->list.items[index];
	uint8_t *const buffer = runs->buffers + index * runs->buffer_size;
	const uint64_t offset = run->unread_offset - (run->next ? (uint64_t)(run->end - run->next) : 0);
	const size_t size = min_size(run->end_offset - offset, runs->buffer_size - sizeof(uint64_t));

	if (pread(fileno(runs->scratch), buffer, size, (off_t)offset) != (ssize_t)size)
		return fail_scratch_file(runs, error);
	*run = (struct run){ buffer, buffer + size, offset + size, run->end_offset };
	return 0;
}

/* Enters the time of the next record of run `index` in the tournament. `time_ns` is that of the previous one. */
INLINE int advance_run(struct trace_runs *runs, size_t index, int64_t time_ns, struct error *error)
{
	struct run *run = &runs->list.items[index];
	struct run_head *const tree = runs->tree;

	if (UNLIKELY((uintptr_t)run->end - (uintptr_t)run->next < MAX_ITEM_SIZE) &&
	    run->unread_offset < run->end_offset && fill_buffer(runs, index, error) < 0)
		return -1;
	time_ns = run->next < run->end ? time_ns + (int64_t)decode_number(&run->next) : INT64_MAX;
	for (size_t node = runs->leaf_count + index; node; node /= 2) {
		const struct run_head sibling = tree[node ^ 1];
		/* A mask selects the winner, because a branch on it is unpredictable. */
		const size_t mask = 0 - (size_t)(sibling.time_ns - (int64_t)(node & 1) < time_ns);

		tree[node] = (struct run_head){ time_ns, index };
		time_ns = min_i64(time_ns, sibling.time_ns);
		index ^= (index ^ sibling.run_index) & mask;
	}
	return 0;
}

int trace_begin_merge(struct trace_runs *runs, struct error *error)
{
	encode_run(runs);
	trace_free_batch(&runs->collected);
	VECTOR_PUSH(&runs->list, (struct run){ runs->encoded.items, runs->encoded.items + runs->encoded.count });
	runs->buffer_size = max_size(BUFFER_BYTES_PER_RECORD * runs->run_length / runs->list.count, MIN_BUFFER_SIZE);
	runs->buffers = memory_alloc(runs->list.count, runs->buffer_size);
	for (runs->leaf_count = 1; runs->leaf_count < runs->list.count;)
		runs->leaf_count *= 2;
	runs->tree = memory_alloc(2 * runs->leaf_count, sizeof *runs->tree);
	for (size_t node = 1; node < 2 * runs->leaf_count; node++)
		runs->tree[node].time_ns = INT64_MAX;
	for (size_t i = 0; i < runs->list.count; i++)
		if (advance_run(runs, i, 0, error) < 0)
			return -1;
	return 0;
}

int trace_merge_runs(struct trace_runs *runs, int64_t end_ns, struct trace_batch *batch, size_t max_count,
                     struct error *error)
{
	if (batch->messages.capacity < max_count || batch->records.capacity < max_count) {
		VECTOR_RESERVE(&batch->records, max_count);
		VECTOR_RESERVE(&batch->messages, max_count);
	}
	while (batch->records.count < max_count) {
		const struct run_head head = runs->tree[1];
		struct run *run = &runs->list.items[head.run_index];

		if (head.time_ns >= end_ns)
			break;
		run->next = decode_record(run->next, (uint64_t)head.time_ns, batch);
		if (advance_run(runs, head.run_index, head.time_ns, error) < 0)
			return -1;
	}
	return 0;
}

void trace_free_runs(struct trace_runs *runs)
{
	if (runs->scratch)
		fclose(runs->scratch);
	trace_free_batch(&runs->collected);
	free(runs->merge_buffer.items);
	free(runs->encoded.items);
	free(runs->list.items);
	free(runs->buffers);
	free(runs->tree);
	free(runs);
}
