/* Checks of one instruction set against arithmetic. They need no test library, so that they also run under an emulator.
 * A check returns nullptr, or what went wrong. */
#pragma once

#include "paraver/index.h"
#include "paraver/reader.h"
#include "rng.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CHECK_SEEDS = 300, CHECK_LINES = 400, CHECK_PAIRS = 5, CHECK_FIELDS = 16 };

/* Two applications. The second has one task, and its threads come after the 1 + 120 of the first. */
static const char check_header[] = "#Paraver ():1_us:0:2:2(1:0,120:0),1(3:0)";

/* A text in a block of its exact size with the margins, so that a sanitizer sees a read past them. */
static struct text_block copy_text(const char *bytes, size_t length)
{
	char *block = memory_alloc(length + 2 * TEXT_BLOCK_MARGIN, 1);

	memcpy(block + TEXT_BLOCK_MARGIN, bytes, length);
	return (struct text_block){ .bytes = block + TEXT_BLOCK_MARGIN, .length = length };
}

static const char *compare_index(const struct paraver_index *index, const char *bytes, uint32_t length)
{
	size_t field_count = 0, line_count = 0;

	for (uint32_t at = 0; at < length; at++) {
		const bool is_separator = bytes[at] == ':' || bytes[at] == '\n';
		const bool is_irregular = is_separator ? !at || bytes[at - 1] == ':' || bytes[at - 1] == '\n'
		                                       : bytes[at] < '0' || bytes[at] > '9';

		if (is_irregular != (paraver_find_irregular_byte(index, at) == at))
			return "a byte is wrongly taken for irregular, or for plain";
		if (bytes[at] == '\n' &&
		    (line_count == index->line_ends.count || index->line_ends.items[line_count] != field_count))
			return "the end of a line is missed";
		if (is_separator &&
		    (field_count == index->field_ends.count || index->field_ends.items[field_count] != at))
			return "the end of a field is missed";
		line_count += bytes[at] == '\n';
		field_count += is_separator;
	}
	if (field_count != index->field_ends.count || line_count != index->line_ends.count)
		return "there are too many ends";
	return paraver_find_irregular_byte(index, length) == UINT32_MAX ? nullptr : "a byte past the end is irregular";
}

/* Bytes of any value, from none to all of them separators, of every length up to several chunks. */
static const char *check_index(const struct paraver_isa *isa)
{
	struct paraver_index index = {};
	const char *failure = nullptr;

	for (uint32_t length = 1; length <= CHECK_SEEDS && !failure; length++) {
		struct rng rng = { length };
		const uint32_t inverse_probability = 1 + rng_next_below(&rng, 12);
		char bytes[CHECK_SEEDS];

		for (uint32_t at = 0; at < length; at++)
			bytes[at] = (char)(rng_is_one_in(&rng, inverse_probability)
			                           ? (uint32_t)":\n"[rng_next_below(&rng, 2)]
			                   : rng_is_one_in(&rng, 2) ? '/' + rng_next_below(&rng, 13)
			                                            : rng_next_below(&rng, 256));
		bytes[length - 1] = '\n';
		struct text_block text = copy_text(bytes, length);

		isa->build_index(&index, text.bytes, length);
		failure = compare_index(&index, bytes, length);
		free(text.bytes - TEXT_BLOCK_MARGIN);
	}
	paraver_free_index(&index);
	return failure;
}

/* Random lines, and the batch that they must give. */
struct check_block {
	struct rng rng;
	FILE *out;
	uint32_t line;
	struct trace_batch expected;
	uint64_t previous_fields[6]; /* of the latest state: up to its time */
	uint32_t previous_thread;
	struct paraver_findings findings; /* the expected line count and defects */
};

struct check_line {
	uint64_t fields[CHECK_FIELDS];
	uint32_t count;
};

/* Any number of digits is as likely as any other. */
static uint64_t add_number(struct check_block *block, struct check_line *line, uint32_t bits)
{
	const uint32_t shift = 64 - bits + rng_next_below(&block->rng, bits);

	return line->fields[line->count++] = rng_next_bits(&block->rng) >> shift;
}

static int64_t add_time(struct check_block *block, struct check_line *line)
{
	return 1000 * (int64_t)add_number(block, line, 50);
}

static uint32_t add_thread(struct check_block *block, struct check_line *line)
{
	const uint32_t thread = rng_is_one_in(&block->rng, 4) ? 0 : rng_next_below(&block->rng, 124);

	add_number(block, line, 20);
	line->fields[line->count++] = thread <= 120 ? 1 : 2;
	line->fields[line->count++] = thread && thread <= 120 ? 2 : 1;
	line->fields[line->count++] = !thread ? 1 : thread <= 120 ? thread : thread - 120;
	return thread;
}

static void expect_record(struct check_block *block, enum trace_kind kind, uint32_t thread, int64_t time_ns,
                          uint64_t value)
{
	VECTOR_PUSH(
		&block->expected.records,
		(struct trace_record){ time_ns, { .value = value }, thread, (uint8_t)kind, block->line & 0xffffff });
}

static void add_state(struct check_block *block, struct check_line *line)
{
	const uint32_t thread = add_thread(block, line);
	const int64_t begin_ns = add_time(block, line), end_ns = begin_ns + 1000 + add_time(block, line);
	const uint64_t state = add_number(block, line, 12);

	line->fields[line->count - 2] = (uint64_t)end_ns / 1000;
	memcpy(block->previous_fields, line->fields, sizeof block->previous_fields);
	block->previous_thread = thread;
	expect_record(block,
	              state == 1    ? TRACE_RUNNING
	              : state == 7  ? TRACE_FORK_JOIN
	              : state == 12 ? TRACE_IO
	              : state == 14 ? TRACE_UNTRACED
	              : state == 17 ? TRACE_TRANSFER
	                            : TRACE_OTHER_STATE,
	              thread, begin_ns, (uint64_t)end_ns);
}

static void add_events(struct check_block *block, struct check_line *line)
{
	static const struct event_type {
		uint32_t type;
		enum trace_kind kind;
	} types[] = { { 42000050, TRACE_INSTRUCTIONS },
		      { 50000001, TRACE_MPI_POINT_TO_POINT },
		      { 7, TRACE_FIRST_CHANNEL } };
	const size_t count_before = block->expected.records.count;
	uint32_t thread = add_thread(block, line);

	add_time(block, line);
	/* As in real traces, many events have the thread and the time of the latest state, or nearly so. */
	if (block->previous_fields[0] && rng_is_one_in(&block->rng, 2)) {
		memcpy(line->fields + 1, block->previous_fields + 1,
		       sizeof block->previous_fields - sizeof *line->fields);
		line->fields[5] ^= rng_is_one_in(&block->rng, 4);
		thread = block->previous_thread;
	}
	const int64_t time_ns = 1000 * (int64_t)line->fields[5];

	for (uint32_t left = 1 + rng_next_below(&block->rng, CHECK_PAIRS); left; left--) {
		/* Among the others are enough to fill the scanner's table, and one that only ends like a requested one.
		 */
		const uint32_t others[] = { 70000000 + rng_next_below(&block->rng, 5000), 142000050, UINT32_MAX, 0 };
		const struct event_type type = RNG_PICK(&block->rng, types);
		const bool is_requested = rng_is_one_in(&block->rng, 2);

		line->fields[line->count++] = is_requested ? type.type : RNG_PICK(&block->rng, others);
		const uint64_t value = add_number(block, line, 64);

		if (is_requested)
			expect_record(block, type.kind, thread, time_ns, value);
	}
	if (block->expected.records.count == count_before)
		expect_record(block, TRACE_OTHER_EVENT, thread, time_ns, 0);
}

static uint32_t get_task(uint32_t thread)
{
	return (uint32_t)(thread > 0) + (thread > 120);
}

static void add_message(struct check_block *block, struct check_line *line)
{
	struct trace_message message = { .position = block->line };

	message.sender = add_thread(block, line);
	message.send_ns = add_time(block, line);
	add_time(block, line);
	message.receiver = add_thread(block, line);
	message.post_ns = add_time(block, line);
	message.completion_ns = add_time(block, line);
	message.bytes = add_number(block, line, 40);
	/* With such a tag, a message within a task is a link that gives no record. */
	if (add_number(block, line, 40) >= 49370 && get_task(message.sender) == get_task(message.receiver))
		return;
	expect_record(block, TRACE_MESSAGE, message.sender, 0, block->expected.messages.count);
	VECTOR_PUSH(&block->expected.messages, message);
}

/* Some numbers are padded with zeros, some values have a sign, and some lines end in CRLF. */
static void write_line(struct check_block *block, const struct check_line *line, enum paraver_defect defect)
{
	const uint32_t target_index = 1 + rng_next_below(&block->rng, line->count - 1);

	fprintf(block->out, "%" PRIu64, defect == PARAVER_UNKNOWN_RECORD ? 5 : line->fields[0]);
	for (uint32_t i = 1; i < line->count - (defect == PARAVER_FIELD_COUNT); i++) {
		const uint64_t number = line->fields[i];

		fputc(':', block->out);
		if (i == target_index && defect == PARAVER_BAD_CHARACTER)
			fprintf(block->out, "1%c1", "./;- \x80\xba"[rng_next_below(&block->rng, 8)]);
		else if (i == 4 && defect == PARAVER_UNKNOWN_THREAD)
			fputs(rng_is_one_in(&block->rng, 2) ? "0" : "121", block->out);
		else if (i == 5 && (defect == PARAVER_NEGATIVE_TIME || defect == PARAVER_OUT_OF_RANGE))
			fputs(defect == PARAVER_NEGATIVE_TIME ? "-2" : "18446744073709551616", block->out);
		else if (number > INT64_MAX && rng_is_one_in(&block->rng, 2))
			fprintf(block->out, "-%" PRIu64, 0 - number);
		else if (i != target_index || defect != PARAVER_EMPTY_FIELD)
			fprintf(block->out, "%0*" PRIu64,
			        rng_is_one_in(&block->rng, 20) ? (int)rng_next_below(&block->rng, 30) : 1, number);
	}
	fputs(rng_is_one_in(&block->rng, 10) ? "\r\n" : "\n", block->out);
}

static void add_line(struct check_block *block)
{
	static void (*const generators[])(struct check_block *, struct check_line *) = { add_state, add_events,
		                                                                         add_message };
	static const enum paraver_defect defects[] = { PARAVER_UNKNOWN_RECORD, PARAVER_BAD_CHARACTER,
		                                       PARAVER_EMPTY_FIELD,    PARAVER_FIELD_COUNT,
		                                       PARAVER_OUT_OF_RANGE,   PARAVER_UNKNOWN_THREAD,
		                                       PARAVER_NEGATIVE_TIME };
	static const char *const ignored_lines[] = { "\n", "\r\n", "# 1:0:1:1:1:0:5:1\n", "#::\xff\n",
		                                     "4:0:1:1:1:5:1:0:0:8:0\n" };
	const enum paraver_defect defect =
		rng_is_one_in(&block->rng, 8) ? RNG_PICK(&block->rng, defects) : PARAVER_NO_DEFECT;
	const size_t record_count = block->expected.records.count, message_count = block->expected.messages.count;
	struct check_line line = { { 1 + rng_next_below(&block->rng, COUNT_OF(generators)) }, 1 };

	if (rng_is_one_in(&block->rng, 10)) {
		fputs(RNG_PICK(&block->rng, ignored_lines), block->out);
		return;
	}
	generators[line.fields[0] - 1](block, &line);
	write_line(block, &line, defect);
	if (defect == PARAVER_NO_DEFECT)
		return;
	block->expected.records.count = record_count;
	block->expected.messages.count = message_count;
	if (!block->findings.defects.counts[defect].count++)
		block->findings.defects.counts[defect].first_line = block->line;
}

static const char *compare_block(const struct paraver_block *scanned, const struct check_block *block)
{
	const struct trace_batch *actual = &scanned->block.batch, *expected = &block->expected;

	if (scanned->findings.line_count != block->findings.line_count)
		return "the count of lines is wrong";
	if (memcmp(&scanned->findings.defects, &block->findings.defects, sizeof block->findings.defects) != 0)
		return "the defects are wrong";
	if (actual->records.count != expected->records.count)
		return "the count of records is wrong";
	for (size_t i = 0; i < actual->records.count; i++) {
		const struct trace_record *a = &actual->records.items[i], *b = &expected->records.items[i];

		if (a->kind != b->kind || a->thread != b->thread || a->time_ns != b->time_ns ||
		    a->position != b->position)
			return "a record is wrong";
		if (a->kind != TRACE_MESSAGE && a->value != b->value)
			return "a value is wrong";
		if (a->kind == TRACE_MESSAGE &&
		    memcmp(&actual->messages.items[a->index], &expected->messages.items[b->index],
		           sizeof *actual->messages.items) != 0)
			return "a message is wrong";
	}
	return nullptr;
}

static const char *check_block(struct paraver_scanner *scanner, struct paraver_block *scanned, uint64_t seed)
{
	char *bytes;
	size_t length;
	struct check_block block = { .rng = { seed }, .out = memory_require(open_memstream(&bytes, &length)) };

	block.findings.line_count = 1 + rng_next_below(&block.rng, CHECK_LINES);
	for (; block.line < block.findings.line_count; block.line++)
		add_line(&block);
	fclose(block.out);
	scanned->block.bytes = copy_text(bytes, length);
	paraver_scan_block(scanner, scanned);
	const char *failure = compare_block(scanned, &block);

	trace_free_batch(&block.expected);
	free(scanned->block.bytes.bytes - TEXT_BLOCK_MARGIN);
	free(bytes);
	return failure;
}

/* Valid lines give the numbers that they were written from, and damaged ones their defect and no record. */
static const char *check_scanner(const struct paraver_isa *isa)
{
	const struct trace_request request = { .kinds = TRACE_KIND(TRACE_INSTRUCTIONS) |
		                                        TRACE_KIND(TRACE_MPI_POINT_TO_POINT),
		                               .channel_ids = { 7 },
		                               .channel_count = 1 };
	struct paraver_reader reader = { .input.isa = isa };
	struct paraver_block scanned = {};
	struct error error;
	const char *failure = nullptr;

	if (paraver_parse_header(&reader, check_header, &error) < 0)
		return "the header is rejected";
	struct paraver_scanner *scanner = paraver_new_scanner(&reader, &request);

	for (uint64_t seed = 1; seed <= CHECK_SEEDS && !failure; seed++)
		failure = check_block(scanner, &scanned, seed);
	paraver_free_scanner(scanner);
	trace_free_batch(&scanned.block.batch);
	free(reader.trace.applications.items);
	free(reader.trace.processes.items);
	free(reader.trace.threads);
	return failure;
}

static const char *check_instruction_set(const struct paraver_isa *isa)
{
	const char *failure = check_index(isa);

	return failure ? failure : check_scanner(isa);
}

/* Runs the checks on each instruction set that this machine has, and prints a line for each. */
static bool check_instruction_sets(void)
{
	bool passed = true;

	for (const struct paraver_isa *isa = paraver_isas; isa->name; isa++) {
		if (!isa->is_usable()) {
			printf("%s: skipped, since this machine lacks it\n", isa->name);
			continue;
		}
		const char *failure = check_instruction_set(isa);

		printf("%s: %s\n", isa->name, failure ? failure : "right");
		passed &= !failure;
	}
	return passed;
}
