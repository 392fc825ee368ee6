/* Reads the stream of points that carm-points prints. */
#pragma once

#include "carm/stream_header.h"

struct carm_stream {
	struct carm_header header;
	struct stream input;
	uint64_t line;

	struct text_block text;
	const char *cursor, *end;                               /* the unparsed part of `text` */
	uint32_t thread;                                        /* of the latest line */
	char thread_name[sizeof(struct trace_thread_name) + 2]; /* with its quotes */
	size_t thread_name_length;
	uint8_t successor[COLUMN_COUNT + 1]; /* predicts the next key from the previous one */
	uint32_t covered_thread;             /* with `covered_ns`: the end of the points so far */
	int64_t covered_ns;
	bool has_gap;
};

/* Opens `path`, or standard input for "-", and reads the header. Close the stream even if this fails. */
[[nodiscard]] int carm_stream_open(struct carm_stream *stream, const char *path, struct error *error);

/* Reads the next point. Returns 1, 0 at the end, or -1 with `error` set. */
[[nodiscard]] int carm_stream_read_point(struct carm_stream *stream, struct carm_point *point, struct error *error);

/* At the end of the stream: the point count of the header minus the number of points read. */
uint64_t carm_stream_count_missing(const struct carm_stream *stream);

void carm_stream_close(struct carm_stream *stream);
