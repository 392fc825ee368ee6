/* One pass of the measures and the replays over a trace. */
#pragma once

#include "measure/shard.h"

enum { MAIN_REPLAY, HYBRID_REPLAY, REPLAY_LIMIT };

struct pass {
	struct trace_consumer consumer; /* of the measures */
	struct trace *trace;
	const struct measure_options *options;
	struct trace_request request;
	struct sequencer sequencer;
	struct shard *shards;
	uint32_t shard_count;
	struct shard *merged; /* the first shard, which has the totals of all at the end of the pass */
	struct replay *replays[REPLAY_LIMIT];
	uint32_t replay_count;
	bool has_mpi_calls; /* set at the end of the pass */
};

/* Writes each valid result of a finished pass, and a warning for each other. Fails if the trace is truncated or has
 * nothing to measure; `error` does not include the file name. */
[[nodiscard]] int pass_write_rawdata(struct pass *pass, struct rawdata *document, struct error *error);
