/* The state of an open Paraver trace, and the parsers that fill it. */
#pragma once

#include "io/range.h"
#include "paraver/extrae.h"
#include "paraver/findings.h"
#include "paraver/trace.h"

struct paraver_block {
	struct trace_block block;
	struct paraver_findings findings;
	struct file_range range; /* of an uncompressed file, which the decoder reads; otherwise all zero */
};

struct paraver_reader {
	struct trace trace;
	struct paraver_input input;
	struct stream stream;
	uint64_t header_line;
	int64_t unit_ns;             /* of the times in the file */
	bool has_colon_before_tasks; /* "2:(...)" in the header, as nsys2prv writes it */
	struct extrae_labelled_types types;
	uint32_t declared_features;
	struct string_list warnings; /* about the companions; each begins with the file name */

	bool needs_rewind;                         /* the next pass must move the stream to the first record */
	bool ignores_defects;                      /* a pass continues after a fatal defect */
	VECTOR(struct paraver_scanner *) scanners; /* one for each worker */
	int64_t range_offset; /* in the file, of the next range to claim, or -1 if claim_block() must read */
	struct paraver_findings findings;
	struct paraver_findings complete_findings; /* for trace_request.keeps_summary */
	bool keeps_summary;
};

/* Parses a line for which paraver_is_header() holds into `reader`. A task is a process. `error` gets the cause alone.
 */
[[nodiscard]] int paraver_parse_header(struct paraver_reader *reader, const char *line, struct error *error);

/* The lines of a text, one at a time. All zero but `stream` and `error` is the start. */
struct paraver_lines {
	struct stream *stream;
	struct error *error;
	struct text_block text;
	bool has_failed;
};

/* The next line, trimmed, which is valid until the next call; nullptr at the end or after a failure. */
const char *paraver_read_line(struct paraver_lines *lines);

/* Each adds a companion to `trace`: the labels of the .pcf, or the nodes and the devices of the .row. */
void paraver_parse_pcf(struct trace *trace, struct paraver_lines *lines);
void paraver_parse_row(struct trace *trace, struct paraver_lines *lines);

/* A scanner belongs to one thread. The arguments must outlive it. */
[[nodiscard]] struct paraver_scanner *paraver_new_scanner(const struct paraver_reader *reader,
                                                          const struct trace_request *request);

/* Replaces the batch and the findings of `block` by those of its bytes. A line with a defect gives no record. */
void paraver_scan_block(struct paraver_scanner *scanner, struct paraver_block *block);

void paraver_free_scanner(struct paraver_scanner *scanner);
