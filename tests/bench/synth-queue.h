/* Takes the lines of a trace thread by thread, and writes them in time order. */
#pragma once

#include <stdint.h>
#include <stdio.h>

/* The order of lines that have the same time. */
enum synth_tie_order { ORDER_STATE, ORDER_EVENT, ORDER_MESSAGE, ORDER_AFTER_MESSAGE, ORDER_COUNT };

/* Starts as all zeros but for `file`. */
struct synth_queue {
	FILE *file;
	int error;      /* the first errno; nothing is queued or written after it */
	uint64_t bytes; /* ever added */
	struct synth_line *lines, *scratch_lines;
	char *text, *scratch_text;
	size_t count, length;
	size_t line_capacity, text_capacity;
	size_t remaining_count; /* lines that remained queued after the last write */
};

/* Copies the line, which includes its newline. */
void synth_queue_add(struct synth_queue *queue, uint64_t time_ns, enum synth_tie_order tie_order, const char *text,
                     size_t length);

/* Whether enough has been added since the last write to amortize sorting the remaining lines again. */
bool synth_queue_should_write(const struct synth_queue *queue);

/* Writes the lines earlier than `horizon_ns`. The caller adds no such line afterwards. */
void synth_queue_write(struct synth_queue *queue, uint64_t horizon_ns);

void synth_queue_free(struct synth_queue *queue);
