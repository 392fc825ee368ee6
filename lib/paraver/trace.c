#include "paraver/trace.h"

#include "base/text.h"
#include "paraver/paths.h"
#include "paraver/reader.h"

#include <string.h>
#include <unistd.h>

#define UTF16_CAUSE "is UTF-16 text; convert it with iconv -f UTF-16 -t UTF-8"

constexpr uint64_t MAX_PREAMBLE_LINES = 1000; /* above the header */

/* Sets `*cause` if the input begins like a format that is not read, and else to nullptr. Returns 1, 0 if empty, or -1.
 */
static int detect_unsupported_format(struct stream *input, const char **cause, struct error *error)
{
	static const struct {
		const char *start, *cause;
	} formats[] = {
		{ "PK\3\4", "is a zip archive; unpack it first" },
		{ "\xff\xfe", UTF16_CAUSE },
		{ "\xfe\xff", UTF16_CAUSE },
		{ "new format", "is in Paraver's \"new format\", which is not supported; save it as a classic .prv" },
	};
	const char *bytes;
	const int64_t length = stream_peek(input, 16, &bytes, error);

	*cause = nullptr;
	for (size_t i = 0; i < COUNT_OF(formats); i++)
		if (length >= (int64_t)strlen(formats[i].start) &&
		    memcmp(bytes, formats[i].start, strlen(formats[i].start)) == 0)
			*cause = formats[i].cause;
	return length < 0 ? -1 : length > 0;
}

const char *paraver_read_line(struct paraver_lines *lines)
{
	static const char byte_order_mark[] = "\xef\xbb\xbf";
	struct text_block *text = &lines->text;
	const int status = stream_read_lines(lines->stream, text, 0, lines->error);

	lines->has_failed = status < 0;
	if (status <= 0)
		return nullptr;
	text->bytes[text->length - 1] = '\0';
	return text_trim(text->bytes + (text_starts_with(text->bytes, byte_order_mark) ? strlen(byte_order_mark) : 0));
}

/* Moves past the header, and parses it unless an earlier call has. */
static int read_header(struct paraver_reader *reader, struct error *error)
{
	struct paraver_lines lines = { &reader->stream, error };
	const char *line;
	int status = 0;

	reader->header_line = 0;
	do
		line = paraver_read_line(&lines);
	while (line && ++reader->header_line < MAX_PREAMBLE_LINES && !paraver_is_header(line) && strchr("#", *line));
	if (lines.has_failed)
		status = -1;
	else if (!line || !paraver_is_header(line))
		status = FAIL(error, "%s:1: is not a Paraver trace, which begins with \"#Paraver (date):\"",
		              reader->stream.name);
	else if (!reader->unit_ns && (status = paraver_parse_header(reader, line, error)) < 0)
		error_add_prefix(error, "%s:%llu: ", reader->stream.name, (unsigned long long)reader->header_line);
	text_block_free(&lines.text);
	return status;
}

static void free_scanners(struct paraver_reader *reader)
{
	while (reader->scanners.count)
		paraver_free_scanner(reader->scanners.items[--reader->scanners.count]);
}

static int begin_pass(struct trace *trace, const struct trace_request *request, uint32_t worker_count,
                      struct error *error)
{
	struct paraver_reader *reader = (struct paraver_reader *)trace;

	if (reader->needs_rewind && (stream_rewind(&reader->stream, error) < 0 || read_header(reader, error) < 0))
		return -1;
	reader->needs_rewind = true;
	stream_set_thread_count(&reader->stream, worker_count);
	reader->keeps_summary = request->keeps_summary;
	reader->complete_findings = reader->findings;
	reader->findings = (struct paraver_findings){ reader->header_line };
	reader->range_offset = range_get_first_offset(&reader->stream);
	free_scanners(reader);
	for (uint32_t i = 0; i < worker_count; i++)
		VECTOR_PUSH(&reader->scanners, paraver_new_scanner(reader, request));
	return 0;
}

static int claim_block(struct trace *trace, struct trace_block *block, size_t size, struct error *error)
{
	struct paraver_reader *reader = (struct paraver_reader *)trace;
	struct stream *stream = &reader->stream;
	struct file_range *range = &((struct paraver_block *)block)->range;

	if (reader->range_offset >= 0) {
		range->begin = reader->range_offset;
		range->end = reader->range_offset += (int64_t)min_size(size, (size_t)(stream->size - range->begin));
		block->end_offset = range->end - stream->start;
		return range->end > range->begin;
	}
	const int status = stream_read_lines(stream, &block->bytes, size, error);

	block->end_offset = stream->offset;
	return status;
}

static bool can_read_ahead(const struct trace *trace)
{
	return stream_can_decode_ahead(&((const struct paraver_reader *)trace)->stream);
}

static void read_ahead(const struct trace *trace)
{
	stream_decode_ahead(&((const struct paraver_reader *)trace)->stream);
}

static void decode_block(const struct trace *trace, uint32_t worker, struct trace_block *block)
{
	const struct paraver_reader *reader = (const struct paraver_reader *)trace;
	struct paraver_block *own_block = (struct paraver_block *)block;

	if (own_block->range.end)
		range_read_lines(&reader->stream, &own_block->range, &block->bytes);
	paraver_scan_block(reader->scanners.items[worker], own_block);
}

static int fail_line_limit(const struct paraver_reader *reader, struct error *error)
{
	return FAIL(error, "%s:%llu: " STREAM_LINE_LIMIT_CAUSE, reader->trace.name,
	            (unsigned long long)reader->findings.line_count + 1, STREAM_LINE_LIMIT / MIB);
}

static int commit_block(struct trace *trace, struct trace_block *block, struct error *error)
{
	struct paraver_reader *reader = (struct paraver_reader *)trace;
	struct paraver_findings *findings = &reader->findings;
	const struct paraver_block *own_block = (const struct paraver_block *)block;

	if (!block)
		return reader->stream.exceeds_line_limit ? fail_line_limit(reader, error) : -1;
	block->batch.first_position = findings->line_count + 1;
	paraver_merge_findings(findings, &own_block->findings);

	const enum paraver_defect fatal = paraver_find_fatal_defect(&findings->defects);

	if (fatal == PARAVER_NO_DEFECT || reader->ignores_defects)
		return own_block->range.exceeds_line_limit ? fail_line_limit(reader, error)
		                                           : range_check(&reader->stream, &own_block->range, error);
	error_format(error, "%s:%llu: %s", trace->name, (unsigned long long)findings->defects.counts[fatal].first_line,
	             paraver_defect_specs[fatal].cause);
	stream_find_damage(&reader->stream, error);
	return -1;
}

static const char *detect_stateless_tracer(const struct paraver_reader *reader)
{
	const uint32_t features = reader->declared_features | reader->findings.features;

	/* TraCR copies ovni's date, but numbers its events from 90. */
	if (strcmp(reader->trace.date, "19/01/38 at 03:14") == 0 && features & EXTRAE_OVNI)
		return "ovni";
	if ((reader->has_colon_before_tasks && !reader->trace.node_count) ||
	    features & (1 << RUNTIME_CUDA | EXTRAE_NVTX))
		return "nsys2prv";
	return nullptr;
}

static void end_pass(struct trace *trace)
{
	struct paraver_reader *reader = (struct paraver_reader *)trace;
	const struct paraver_extent *extent = &reader->findings.extent;
	struct trace_summary *summary = &trace->summary;

	if (reader->keeps_summary)
		reader->findings = reader->complete_findings;
	summary->end_ns = max_i64(trace->declared_end_ns, paraver_get_last_time_ns(extent));
	summary->mode = extrae_detect_mode(reader->input.detects_mode_in_records ? 0 : reader->declared_features,
	                                   reader->findings.features, extent->is_burst);
	summary->has_states = extent->has_states;
	summary->stateless_tracer = extent->has_states ? nullptr : detect_stateless_tracer(reader);
	summary->completeness = paraver_check_completeness(&reader->findings, trace->declared_end_ns,
	                                                   reader->declared_features, &summary->truncation_cause);
}

static void warn_about_input(const struct trace *trace, struct rawdata *document)
{
	const struct paraver_reader *reader = (const struct paraver_reader *)trace;
	AUTO_FREE char *warning = stream_format_warning(&reader->stream);

	if (warning)
		rawdata_warn(document, "%s", warning);
	for (size_t i = 0; i < reader->warnings.count; i++)
		rawdata_warn(document, "%s", reader->warnings.items[i]);
}

static void warn_about_defects(const struct trace *trace, struct rawdata *document)
{
	const struct paraver_defect_count *counts = ((const struct paraver_reader *)trace)->findings.defects.counts;

	for (enum paraver_defect defect = 0; defect < PARAVER_DEFECT_COUNT; defect++)
		if (counts[defect].count)
			rawdata_warn(document, "line %llu: %s (%llu in all)",
			             (unsigned long long)counts[defect].first_line, paraver_defect_specs[defect].cause,
			             (unsigned long long)counts[defect].count);
}

static void close_trace(struct trace *trace)
{
	struct paraver_reader *reader = (struct paraver_reader *)trace;

	free_scanners(reader);
	free(reader->scanners.items);
	stream_close(&reader->stream);
	string_list_free(&reader->warnings);
	free(reader);
}

static const struct trace_format paraver_format = {
	.block_struct_size = sizeof(struct paraver_block),
	.label_source = ".pcf",
	.thread_source = ".row file",
	.mpi_time_label = EXTRAE_MPI_TIME_LABEL,
	.clock_skew_remedy = "merge the trace again with clock synchronisation (mpi2prv -syn)",
	.begin_pass = begin_pass,
	.claim_block = claim_block,
	.can_read_ahead = can_read_ahead,
	.read_ahead = read_ahead,
	.decode_block = decode_block,
	.commit_block = commit_block,
	.end_pass = end_pass,
	.check_region_channel = extrae_check_region_type,
	.warn_about_input = warn_about_input,
	.warn_about_defects = warn_about_defects,
	.close_trace = close_trace,
};

static int open_records(struct paraver_reader *reader, struct error *error)
{
	const char *cause;
	const int status = stream_open_with_codecs(&reader->stream, reader->input.prv, &codec_all, error) < 0
	                           ? -1
	                           : detect_unsupported_format(&reader->stream, &cause, error);

	if (status < 0)
		return -1;
	if (status == 0 || cause)
		return FAIL(error, "%s: %s", reader->stream.name, cause ? cause : "is empty");
	if (read_header(reader, error) >= 0)
		return 0;
	stream_find_damage(&reader->stream, error);
	return -1;
}

/* Reads `given_path`, or else the file with `extension` beside the trace, if it exists. */
static int read_companion(struct paraver_reader *reader, const char *given_path, const char *extension,
                          void (*parse)(struct trace *, struct paraver_lines *), struct error *error)
{
	AUTO_FREE char *path =
		given_path ? text_copy(given_path) : paraver_find_companion(reader->input.prv, extension);
	[[gnu::cleanup(stream_close)]] struct stream stream = {};
	struct paraver_lines lines = { &stream, error };
	const char *cause;

	if (!given_path && (strcmp(reader->input.prv, "-") == 0 || access(path, F_OK) != 0))
		return 0;
	if (stream_open_with_codecs(&stream, path, &codec_all, error) < 0 ||
	    detect_unsupported_format(&stream, &cause, error) < 0)
		return -1;
	if (!cause)
		parse(&reader->trace, &lines);
	AUTO_FREE char *warning =
		cause ? text_format("is ignored, because it %s", cause) : stream_format_warning(&stream);

	if (warning)
		string_list_add(&reader->warnings, "%s: %s", stream.name, warning);
	text_block_free(&lines.text);
	return lines.has_failed ? -1 : 0;
}

static void interpret_labels(struct paraver_reader *reader)
{
	struct trace *trace = &reader->trace;

	reader->types = extrae_find_labelled_types(&trace->labels);
	for (size_t i = 0; i < trace->labels.channels.count; i++)
		reader->declared_features |=
			extrae_classify_type(&reader->types, trace->labels.channels.items[i].id).features;
	if (!reader->input.detects_mode_in_records)
		trace->declared_mode = extrae_detect_mode(reader->declared_features, 0, false);
	extrae_define_operations(trace, &reader->types);
	if (reader->input.mpi_time_type)
		extrae_add_labelled_type(&reader->types, reader->input.mpi_time_type, TRACE_MPI_TIME, EXTRAE_MPI_TIME);
}

struct trace *paraver_open_trace(const struct paraver_input *input, struct error *error)
{
	struct paraver_reader *reader = memory_alloc(1, sizeof *reader);
	struct trace *trace = &reader->trace;

	trace->format = &paraver_format;
	reader->input = *input;
	if (open_records(reader, error) < 0 ||
	    read_companion(reader, input->pcf, ".pcf", paraver_parse_pcf, error) < 0 ||
	    read_companion(reader, input->row, ".row", paraver_parse_row, error) < 0) {
		trace_close(trace);
		return nullptr;
	}
	trace->name = reader->stream.name;
	trace->size = reader->stream.size;
	trace->can_rewind = stream_can_rewind(&reader->stream);
	trace->is_compressed = reader->stream.compression;
	interpret_labels(reader);
	return trace;
}
