/* Describes a Paraver trace without measuring it, and lists its defects. */
#include "paraver/reader.h"
#include "trace/pass.h"
#include "trace/pool.h"

#include <string.h>

constexpr size_t SAMPLE_BLOCK_SIZE = 64 * KIB;
constexpr size_t SAMPLE_SIZE = MIB;                  /* of text, at the start of a file */
constexpr size_t TAIL_SIZE = 256 * KIB;              /* of text, at the end of an uncompressed file */
constexpr size_t PIPE_SAMPLE_SIZE = 32 * MIB;        /* of text */
constexpr int64_t SMALL_COMPRESSED_SIZE = 512 * KIB; /* on disk; its end is reached only by decoding all */

struct last_state {
	int64_t begin_ns, end_ns;
};

/* Finds the defects that involve more than one line. */
struct checker {
	struct trace_consumer consumer;
	struct last_state *last_states; /* for each thread */
	int64_t position_ns;
	struct paraver_defects defects;
	bool has_unsorted_states;
};

static int64_t get_known_end_ns(const struct trace_record *record)
{
	return trace_is_state(record) && record->end_ns != TRACE_OPEN_NS ? record->end_ns : record->time_ns;
}

static void check_overlap(struct checker *checker, const struct trace_record *state, uint64_t line)
{
	struct last_state *last = &checker->last_states[state->thread];
	const int64_t end_ns = get_known_end_ns(state);

	if (state->time_ns < last->end_ns && end_ns > last->begin_ns)
		paraver_add_defect(&checker->defects, PARAVER_OVERLAPPING_STATE, line);
	checker->has_unsorted_states |= state->time_ns < last->begin_ns;
	if (end_ns > last->end_ns)
		*last = (struct last_state){ state->time_ns, end_ns };
}

static void check_batch(struct checker *checker, const struct trace_batch *batch, int64_t declared_end_ns)
{
	uint64_t previous_line = 0;

	for (size_t i = 0; i < batch->records.count; i++) {
		const struct trace_record *record = &batch->records.items[i];
		const uint64_t line = batch->first_position + record->position;

		if (record->kind >= TRACE_MESSAGE || line == previous_line)
			continue;
		if (trace_is_state(record))
			check_overlap(checker, record, line);
		if (record->time_ns < checker->position_ns)
			paraver_add_defect(&checker->defects, PARAVER_OUT_OF_ORDER, line);
		if (get_known_end_ns(record) > declared_end_ns)
			paraver_add_defect(&checker->defects, PARAVER_PAST_THE_END, line);
		checker->position_ns = max_i64(checker->position_ns, record->time_ns);
		previous_line = line;
	}
}

static bool exceeds_declared_end(const struct paraver_reader *reader)
{
	return paraver_get_last_time_ns(&reader->findings.extent) > reader->trace.declared_end_ns;
}

/* Reads about `limit` bytes of text, or to the end if a record among them is later than the end time in the header.
 * With a `checker` it parses every event. Returns 0 at the end of the trace, 1 before it, or -1. */
static int read_records(struct paraver_reader *reader, size_t limit, struct checker *checker, struct error *error)
{
	const struct trace_request request = {
		.options = limit == SIZE_MAX ? (struct trace_read_options){}
		                             : (struct trace_read_options){ 1, SAMPLE_BLOCK_SIZE },
		.kinds = checker ? ~(trace_kinds)0 : 0,
	};
	struct trace_pool *pool = trace_start_pool(&reader->trace, &request, error);
	const struct trace_batch *batch;
	int status = pool ? 1 : -1;

	reader->ignores_defects = true;
	for (size_t count = 0; status > 0 && (count < limit / SAMPLE_BLOCK_SIZE || exceeds_declared_end(reader));) {
		const uint64_t line_count = reader->findings.line_count;

		if ((status = trace_read_batch(pool, &batch, error)) > 0 && checker)
			check_batch(checker, batch, reader->trace.declared_end_ns);
		count += reader->findings.line_count > line_count; /* a block within a long line has no records */
	}
	trace_stop_pool(pool);
	reader->ignores_defects = false;
	return status;
}

/* Returns as read_records() does, and leaves the findings of the first records unless it reads all. */
static int read_sample(struct paraver_reader *reader, struct error *error)
{
	const struct trace *trace = &reader->trace;

	if (!trace->can_rewind)
		return read_records(reader, PIPE_SAMPLE_SIZE, nullptr, error);
	const bool is_small = trace->is_compressed && trace->size <= SMALL_COMPRESSED_SIZE;
	int status = read_records(reader, is_small ? SIZE_MAX : SAMPLE_SIZE, nullptr, error);

	if (status <= 0 || trace->is_compressed)
		return status;
	const struct paraver_findings first_findings = reader->findings;

	reader->needs_rewind = false;
	if (stream_seek_tail(&reader->stream, TAIL_SIZE, error) < 0 ||
	    read_records(reader, SAMPLE_SIZE, nullptr, error) < 0)
		status = -1;
	else if (exceeds_declared_end(reader) || paraver_ends_early(&reader->findings.extent, trace->declared_end_ns))
		return read_records(reader, SIZE_MAX, nullptr, error);
	reader->findings = first_findings;
	return status;
}

static void write_metadata(struct trace *trace, bool is_complete, struct rawdata *document)
{
	trace->format->end_pass(trace);
	trace_write_metadata(trace, trace->summary.mode, document);
	if (is_complete)
		rawdata_set_number(document, RAWDATA_DURATION, (double)trace->summary.end_ns);
	rawdata_set_text(document, RAWDATA_DURATION_SOURCE, is_complete ? "records" : "header");
}

int paraver_sample_trace(struct trace *trace, struct rawdata *document, struct error *error)
{
	const int status = read_sample((struct paraver_reader *)trace, error);

	write_metadata(trace, status == 0, document);
	if (status == 0 && trace->summary.completeness == TRACE_TRUNCATED)
		rawdata_warn(document, "%s", trace->summary.truncation_cause.text);
	return status < 0 ? -1 : 0;
}

static void check_sorted_states(struct trace_consumer *self, struct trace_span span, uint32_t)
{
	for (const struct trace_record *record = span.begin; record < span.end; record++)
		if (trace_is_state(record))
			check_overlap((struct checker *)self, record, 0);
}

/* In an unsorted trace, a state may overlap one that is not the latest of its thread. Sorted records have no lines. */
static int recount_overlaps(struct checker *checker, struct paraver_reader *reader, struct error *error)
{
	struct paraver_findings findings = reader->findings;
	struct paraver_defect_count *counts = findings.defects.counts;

	*checker = (struct checker){ { .consume_shard = check_sorted_states }, checker->last_states };
	memset(checker->last_states, 0, reader->trace.thread_count * sizeof *checker->last_states);
	const int status = trace_run_pass(&reader->trace, &(struct trace_request){ .is_sorted = true },
	                                  (struct trace_consumer *[]){ &checker->consumer, nullptr }, error);

	if (!counts[PARAVER_OVERLAPPING_STATE].count)
		counts[PARAVER_OVERLAPPING_STATE].first_line = counts[PARAVER_OUT_OF_ORDER].first_line;
	counts[PARAVER_OVERLAPPING_STATE].count = checker->defects.counts[PARAVER_OVERLAPPING_STATE].count;
	reader->findings = findings;
	return status;
}

/* Returns whether the defect affects the results. */
static bool write_defect(struct rawdata *document, struct paraver_defect_spec spec, struct paraver_defect_count count)
{
	struct rawdata *defect = rawdata_add_object_item(document, RAWDATA_DEFECTS);

	rawdata_set_text(defect, RAWDATA_KIND, spec.name);
	rawdata_set_number(defect, RAWDATA_COUNT, (double)count.count);
	rawdata_set_number(defect, RAWDATA_LINE, (double)count.first_line);
	rawdata_set_flag(defect, RAWDATA_HARMLESS, spec.severity == PARAVER_BENIGN);
	rawdata_set_text(defect, RAWDATA_CAUSE, spec.cause);
	return spec.severity != PARAVER_BENIGN;
}

/* Returns whether a defect affects the results. */
static bool write_defects(const struct paraver_reader *reader, bool was_read, struct rawdata *document)
{
	const struct paraver_findings *findings = &reader->findings;
	const struct trace_summary *summary = &reader->trace.summary;
	const struct paraver_defect_spec truncation = { "cut_short",
		                                        summary->completeness == TRACE_TRUNCATED ? PARAVER_FATAL
		                                                                                 : PARAVER_BENIGN,
		                                        summary->truncation_cause.text };
	const struct paraver_defect_spec no_states = { "no_states", PARAVER_BENIGN,
		                                       "there are no states, so no useful time" };
	bool is_damaged = false;

	rawdata_create_array(document, RAWDATA_DEFECTS);
	for (enum paraver_defect defect = 0; defect < PARAVER_DEFECT_COUNT; defect++)
		if (findings->defects.counts[defect].count)
			is_damaged |=
				write_defect(document, paraver_defect_specs[defect], findings->defects.counts[defect]);
	if (was_read && summary->completeness != TRACE_COMPLETE)
		is_damaged |=
			write_defect(document, truncation, (struct paraver_defect_count){ 1, findings->line_count });
	if (was_read && findings->extent.has_events && !summary->has_states)
		write_defect(document, no_states, (struct paraver_defect_count){ 1, reader->header_line + 1 });
	return is_damaged;
}

int paraver_check_trace(struct trace *trace, struct rawdata *document, struct error *error)
{
	struct paraver_reader *reader = (struct paraver_reader *)trace;
	struct checker checker = { .last_states = memory_alloc(trace->thread_count, sizeof *checker.last_states) };
	int status = read_records(reader, SIZE_MAX, &checker, error);
	const bool is_complete = status == 0;

	paraver_merge_defects(&reader->findings.defects, &checker.defects, 0);
	if (is_complete && checker.has_unsorted_states && trace->can_rewind &&
	    paraver_find_fatal_defect(&reader->findings.defects) == PARAVER_NO_DEFECT)
		status = recount_overlaps(&checker, reader, error);
	free(checker.last_states);
	write_metadata(trace, is_complete, document);
	if (!write_defects(reader, status == 0, document) || status < 0)
		return status;
	error_format(error, "%s: is damaged; prv-scan --check lists how", trace->name);
	return 1;
}
