#include "synth-queue.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static constexpr size_t DIGIT_BITS = 11;
static constexpr size_t DIGITS = 1 << DIGIT_BITS;
static constexpr size_t MIN_BATCH_SIZE = 4096;

struct synth_line {
	uint64_t key;
	uint32_t offset, length;
};

static void *resize_block(struct synth_queue *queue, void *block, size_t size)
{
	void *resized = size <= UINT32_MAX ? realloc(block, size) : nullptr;

	if (!resized)
		queue->error = ENOMEM;
	return resized ? resized : block;
}

static void reserve_capacity(struct synth_queue *queue, size_t length)
{
	if (queue->count == queue->line_capacity) {
		queue->line_capacity = 2 * queue->count + MIN_BATCH_SIZE;
		size_t size = queue->line_capacity * sizeof *queue->lines;
		queue->lines = resize_block(queue, queue->lines, size);
		queue->scratch_lines = resize_block(queue, queue->scratch_lines, size);
	}
	if (queue->length + length > queue->text_capacity) {
		queue->text_capacity = 2 * (queue->length + length);
		queue->text = resize_block(queue, queue->text, queue->text_capacity);
		queue->scratch_text = resize_block(queue, queue->scratch_text, queue->text_capacity);
	}
}

void synth_queue_add(struct synth_queue *queue, uint64_t time_ns, enum synth_tie_order tie_order, const char *text,
                     size_t length)
{
	reserve_capacity(queue, length);
	if (queue->error)
		return;
	queue->lines[queue->count++] =
		(struct synth_line){ time_ns * ORDER_COUNT + tie_order, (uint32_t)queue->length, (uint32_t)length };
	memcpy(queue->text + queue->length, text, length);
	queue->length += length;
	queue->bytes += length;
}

bool synth_queue_should_write(const struct synth_queue *queue)
{
	return queue->count >= 3 * queue->remaining_count + MIN_BATCH_SIZE;
}

static void sort_by_digit(struct synth_queue *queue, uint64_t base, uint32_t shift)
{
	struct synth_line *from = queue->lines, *to = queue->scratch_lines;
	uint32_t next[DIGITS + 1] = {};

	for (size_t i = 0; i < queue->count; i++)
		next[((from[i].key - base) >> shift) % DIGITS + 1]++;
	for (size_t digit = 1; digit < DIGITS; digit++)
		next[digit] += next[digit - 1];
	for (size_t i = 0; i < queue->count; i++)
		to[next[((from[i].key - base) >> shift) % DIGITS]++] = from[i];
	queue->lines = to;
	queue->scratch_lines = from;
}

/* A radix sort, because qsort() is not stable and would take longer than all the rest of the generator. */
static void sort_lines(struct synth_queue *queue)
{
	uint64_t low = UINT64_MAX, high = 0;

	for (size_t i = 0; i < queue->count; i++) {
		uint64_t key = queue->lines[i].key;
		low = key < low ? key : low;
		high = key > high ? key : high;
	}
	for (uint32_t shift = 0; shift < 64 && (high - low) >> shift; shift += DIGIT_BITS)
		sort_by_digit(queue, low, shift);
}

void synth_queue_write(struct synth_queue *queue, uint64_t horizon_ns)
{
	if (queue->error || !queue->count)
		return;
	sort_lines(queue);

	size_t ready = 0, remaining = 0, length = 0;
	for (size_t i = 0; i < queue->count; i++) {
		struct synth_line line = queue->lines[i];
		memcpy(queue->scratch_text + length, queue->text + line.offset, line.length);
		if (line.key / ORDER_COUNT < horizon_ns)
			ready += line.length;
		else
			queue->lines[remaining++] =
				(struct synth_line){ line.key, (uint32_t)(length - ready), line.length };
		length += line.length;
	}
	if (fwrite(queue->scratch_text, 1, ready, queue->file) != ready)
		queue->error = errno ? errno : EIO;
	queue->length = length - ready;
	queue->count = queue->remaining_count = remaining;
	memcpy(queue->text, queue->scratch_text + ready, queue->length);
}

void synth_queue_free(struct synth_queue *queue)
{
	free(queue->lines);
	free(queue->scratch_lines);
	free(queue->text);
	free(queue->scratch_text);
}
