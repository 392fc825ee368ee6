/* Opens and checks a Paraver trace: a .prv file with its companions, the .pcf and the .row. See prv(5). */
#pragma once

#include "trace/trace.h"

#define PARAVER_SOURCE "paraver" /* of a rawdata document */

struct paraver_input {
	const char *prv;               /* "-" is standard input */
	const char *pcf, *row;         /* nullptr: the file beside the trace, if it exists */
	bool detects_mode_in_records;  /* even if the .pcf declares runtimes */
	uint32_t mpi_time_type;        /* for burst mode; 0 to find it in the .pcf */
	const struct paraver_isa *isa; /* nullptr for the fastest */
};

/* Reads the header and the companions. `input->prv` must outlive the trace. Returns nullptr with `error` set. */
[[nodiscard]] struct trace *paraver_open_trace(const struct paraver_input *input, struct error *error);

/* The next two take a trace that has just been opened, and write its metadata to `document`. */

/* Reads a sample of bounded size: the first records, and the last where they are cheap to reach. If one of them is
 * later than the end time in the header, it reads all records, so that the duration is exact. Returns 0 or -1. */
[[nodiscard]] int paraver_sample_trace(struct trace *trace, struct rawdata *document, struct error *error);

/* Reads all records, and sets "defects". Returns 0; -1 if the trace cannot be read; or 1, also with `error` set, if a
 * defect affects the results. */
[[nodiscard]] int paraver_check_trace(struct trace *trace, struct rawdata *document, struct error *error);

/* Whether `line` begins like the header of a trace. */
bool paraver_is_header(const char *line);
