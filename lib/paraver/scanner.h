/* The state of a scanner, and its infrequent paths, which all instruction sets share. */
#pragma once

#include "paraver/index.h"
#include "paraver/reader.h"

constexpr uint32_t PARAVER_TYPE_BITS = 11;
constexpr uint32_t PARAVER_THREAD_BITS = 14;

struct paraver_scanner {
	const struct paraver_reader *reader;
	const struct trace_request *request;
	const struct paraver_isa *isa;
	struct paraver_index index;
	struct trace_batch *batch;
	struct paraver_findings *findings;
	uint64_t unfinished_line; /* the number of the line in which the input ends, or UINT64_MAX */
	/* The extent of a block, unless it needs summarize_records(). Both times are -1 before their first record. */
	int64_t last_state_end_ns, last_event_ns;
	/* The latest state or event line. Before the first, `previous_line` has no digits. */
	const char *previous_line;
	int64_t previous_time_ns;
	uint32_t previous_thread;
	bool needs_summary;
	bool has_overflowed;          /* a number in this line did not fit */
	uint64_t first_ambiguous_tag; /* from this on, a message may be other than an MPI message */
	int64_t unit_ns;
	size_t safe_time_length;     /* a time of at most so many digits is within the limit */
	size_t cached_thread_length; /* the longest key of `threads` */
	/* So many tasks of the first application each have `threads_per_task` threads, so they need no table. */
	uint64_t uniform_task_count, threads_per_task;
	/* Event types and threads are looked up as words of text, so they are not converted. */
	uint32_t type_count;
	uint64_t type_words[1 << PARAVER_TYPE_BITS];
	uint16_t type_kinds[1 << PARAVER_TYPE_BITS]; /* the kinds of record, a byte for each: none, one or two */
	uint64_t thread_words[1 << PARAVER_THREAD_BITS];
	uint32_t threads[1 << PARAVER_THREAD_BITS];
};

paraver_index_builder paraver_build_index_128, paraver_build_index_256, paraver_build_index_512;
paraver_line_scanner paraver_scan_lines_128, paraver_scan_lines_256, paraver_scan_lines_512;

INLINE size_t paraver_hash_word(uint64_t word, uint32_t bits)
{
	return word * 0x9e3779b97f4a7c15 >> (64 - bits);
}

/* For the `length` bytes before `end`, which may have a sign and any number of digits. Sets `has_overflowed`. */
uint64_t paraver_parse_irregular_number(struct paraver_scanner *scanner, const char *end, size_t length);

/* The same for a time. Returns its defect. */
enum paraver_defect paraver_parse_irregular_time(struct paraver_scanner *scanner, const char *end, size_t length,
                                                 int64_t *time_ns);

/* The kinds of record that an event type gives, as in `type_kinds`. Caches a type of up to eight digits. */
uint16_t paraver_find_type(struct paraver_scanner *scanner, const char *end, size_t length);

/* Returns TRACE_MESSAGE, TRACE_GPU_LINK, or TRACE_OTHER_EVENT for a message that no consumer needs. */
enum trace_kind paraver_classify_message(const struct trace *trace, const struct trace_message *message, uint64_t tag);

/* For a line with `defect`, or with a number that has overflowed. */
void paraver_record_defect(struct paraver_scanner *scanner, enum paraver_defect defect, uint32_t line_number);
