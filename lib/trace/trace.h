/* An open trace of any format: its tables, and the interface through which a format supplies its records.
 * A reader fills the tables when it opens the trace. They are constant afterwards, so workers need no lock. */
#pragma once

#include "base/string_list.h"
#include "io/stream.h"
#include "rawdata/document.h"
#include "rawdata/mode.h"
#include "trace/batch.h"
#include "trace/labels.h"
#include "trace/mpi_routines.h"

constexpr uint32_t TRACE_THREAD_LIMIT = 2000000;
constexpr uint32_t TRACE_NO_THREAD = UINT32_MAX;
constexpr uint32_t TRACE_HOST = UINT32_MAX; /* instead of a device */

/* Applications, processes and threads are each numbered from 0 across the whole trace. */
struct trace_application {
	uint32_t first_process, process_count;
};

struct trace_process {
	uint32_t first_thread, thread_count;
	uint32_t application;
	uint32_t node; /* from 1, or 0 if unknown */
};

struct trace_thread {
	uint32_t process;
	uint32_t device; /* of a GPU stream, from 0, or TRACE_HOST */
};

struct trace_thread_name {
	char text[36];
};

/* What the consumers need to know about an operation other than an MPI transfer or collective. */
enum trace_role : uint8_t {
	TRACE_ROLE_NONE, /* for a GPU call: work on the host */
	TRACE_ROLE_READ,
	TRACE_ROLE_WRITE,
	TRACE_ROLE_OPEN,
	TRACE_ROLE_CLOSE,
	TRACE_ROLE_SEEK,
	TRACE_ROLE_CONTROL,
	TRACE_ROLE_BARRIER,      /* of TRACE_OMP_SYNC */
	TRACE_ROLE_GPU_OVERHEAD, /* does no work and waits for nothing */
	TRACE_ROLE_LAUNCH,
	TRACE_ROLE_COPY,
	TRACE_ROLE_ASYNC_COPY,
	TRACE_ROLE_DEVICE_SYNC,
	TRACE_ROLE_STREAM_SYNC,
	TRACE_ROLE_IMPLICIT_SYNC, /* waits for the device, then does work on the host */
	TRACE_ROLE_EVENT_RECORD,
	TRACE_ROLE_EVENT_SYNC,
	TRACE_ROLE_STREAM_WAIT, /* makes a stream wait for an event; the trace does not name that stream */
};

struct trace_operation {
	const char *label; /* in the trace, or nullptr */
	enum trace_role role;
};

enum trace_completeness : uint8_t { TRACE_COMPLETE, TRACE_POSSIBLY_TRUNCATED, TRACE_TRUNCATED };

/* What is known only after the last record. */
struct trace_summary {
	int64_t end_ns;
	struct mode mode;
	bool has_states;
	const char *stateless_tracer; /* if there are no states because the tracer writes none: its name */
	enum trace_completeness completeness;
	struct error truncation_cause; /* unless it is complete; without the file name */
};

/* The records do not depend on these. Zero selects the default. */
struct trace_read_options {
	uint32_t thread_count; /* including the caller's */
	size_t block_size;
	/* Called in the caller's thread with the bytes read so far, and the size of the trace or -1. */
	void (*show_progress)(int64_t offset, int64_t size);
	/* Called in the caller's thread after a pass, for each stage and each thread. `index` counts those of one name.
	 */
	void (*show_cpu_time)(const char *name, uint32_t index, int64_t time_ns);
	uint32_t shard_count; /* see trace_count_shards() */
};

/* What one pass reads, and how. */
struct trace_request {
	struct trace_read_options options;
	trace_kinds kinds; /* the events to supply; a format may supply more, and supplies all other records anyway */
	uint32_t channel_ids[TRACE_CHANNEL_LIMIT];
	uint32_t channel_count;
	size_t round_length;    /* in records; 0 for a single round */
	bool is_sorted;         /* see sorter.h */
	bool stops_if_unsorted; /* even if the trace cannot be read again */
	bool keeps_summary;     /* the pass repeats the start of a complete one, which end_pass() must describe */
};

/* The unit of parallel decoding. A format embeds it at the start of a struct of `block_struct_size` bytes. */
struct trace_block {
	struct text_block bytes; /* a buffer for claim_block(), valid until decode_block() returns */
	int64_t end_offset;      /* in the input, for the progress */
	struct trace_batch batch;
};

struct trace;

struct trace_format {
	size_t block_struct_size;
	/* For messages: the part of a trace that labels its events, and the part that names its threads. */
	const char *label_source, *thread_source;
	const char *mpi_time_label;    /* of the events that are TRACE_MPI_TIME */
	const char *clock_skew_remedy; /* for clocks that differ between ranks */

	/* Moves to the first record. `request` is valid until the last block has been decoded. */
	int (*begin_pass)(struct trace *, const struct trace_request *request, uint32_t worker_count, struct error *);
	/* Assigns about `size` bytes of input to `block`. Calls do not overlap. Returns 1, 0 at the end, or -1. */
	int (*claim_block)(struct trace *, struct trace_block *block, size_t size, struct error *);
	/* Optional work that makes later calls of claim_block() faster, for a worker that would otherwise wait. It
	 * appears only during claim_block() or read_ahead(). Both may run concurrently with every other call of a pass.
	 */
	bool (*can_read_ahead)(const struct trace *);
	void (*read_ahead)(const struct trace *);
	/* Replaces the batch of `block`. Workers call it concurrently. It is nullptr if claim_block() fills the batch.
	 */
	void (*decode_block)(const struct trace *, uint32_t worker, struct trace_block *block);
	/* Called in input order before a batch is consumed, and with nullptr after a failure of claim_block(), whose
	 * `error` it may improve. Sets `first_position`, and fails if the block is invalid. It may be nullptr. */
	int (*commit_block)(struct trace *, struct trace_block *block, struct error *error);
	/* Sets `summary` from the blocks committed so far. */
	void (*end_pass)(struct trace *);

	/* Fails, with the cause alone, if the values of a channel do not delimit regions. It may be nullptr. */
	int (*check_region_channel)(const struct trace *, uint32_t id, struct error *);
	/* Add warnings about input that was ignored, and about the invalid records of the latest pass. */
	void (*warn_about_input)(const struct trace *, struct rawdata *document);
	void (*warn_about_defects)(const struct trace *, struct rawdata *document);
	/* Frees the format's struct, which begins with the trace, after trace_close() has freed the tables. */
	void (*close_trace)(struct trace *);
};

struct trace {
	const struct trace_format *format;
	const char *name; /* for messages */
	int64_t size;     /* bytes on disk, or -1 */
	char date[32];    /* of the recording, as the trace gives it */
	bool can_rewind, is_compressed;
	int64_t declared_end_ns;   /* an estimate: records may be later */
	struct mode declared_mode; /* as far as it is known without the records; it has no runtimes if they are not */

	VECTOR(struct trace_application) applications;
	VECTOR(struct trace_process) processes;
	struct trace_thread *threads;
	size_t thread_capacity;
	uint32_t thread_count, device_count;
	bool identifies_streams; /* no stream can be mistaken for a host thread */
	uint32_t node_count;     /* this and the next are 0 if unknown */
	uint64_t cpus_per_node;
	struct string_list node_names; /* possibly of only the first nodes */

	struct mpi_routine routines[TRACE_ROUTINE_COUNT];
	VECTOR(struct trace_operation) operations;
	struct map operation_indices; /* by kind and value */
	struct trace_labels labels;
	struct string_list openmp_functions; /* the names of the program's parallel functions */

	struct trace_summary summary; /* of the latest pass that reached the end */
};

/* For readers: appends a process of `thread_count` host threads to the last application. */
void trace_add_process(struct trace *trace, uint32_t thread_count, uint32_t node);

/* For readers: the operation that calls of `kind` with `value` perform. It is valid until the next call. */
struct trace_operation *trace_define_operation(struct trace *trace, enum trace_kind kind, uint32_t value);

/* All zero if the operation is not defined. */
struct trace_operation trace_get_operation(const struct trace *trace, enum trace_kind kind, uint64_t value);

static inline const struct trace_process *trace_get_process(const struct trace *trace, uint32_t thread)
{
	return &trace->processes.items[trace->threads[thread].process];
}

static inline bool trace_is_stream(const struct trace *trace, uint32_t thread)
{
	return trace->threads[thread].device != TRACE_HOST;
}

/* The thread with these indices, each counted from 0 within its parent, or TRACE_NO_THREAD. */
static inline uint32_t trace_find_thread(const struct trace *trace, uint64_t application, uint64_t rank,
                                         uint64_t thread)
{
	if (application >= trace->applications.count || rank >= trace->applications.items[application].process_count)
		return TRACE_NO_THREAD;
	const struct trace_process *process =
		&trace->processes.items[trace->applications.items[application].first_process + rank];

	return thread < process->thread_count ? process->first_thread + (uint32_t)thread : TRACE_NO_THREAD;
}

/* "1.2.1" is the first thread of the second process of the first application. */
struct trace_thread_name trace_format_thread_name(const struct trace *trace, uint32_t thread);

/* Adds the channel `id` to `request`, unless it is there, and returns the kind of its records. The request must have
 * fewer than TRACE_CHANNEL_LIMIT other channels. */
enum trace_kind trace_request_channel(struct trace_request *request, uint32_t id);

/* Sets the keys that describe the trace, and warns about input that was ignored. */
void trace_write_metadata(const struct trace *trace, struct mode mode, struct rawdata *document);

/* Accepts nullptr. */
void trace_close(struct trace *trace);
