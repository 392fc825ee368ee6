/* Converts lines of text to a batch of records. */
#include "paraver/scan_loops.h"

#include <ctype.h>

constexpr size_t TYPE_SLOTS = 1 << PARAVER_TYPE_BITS;
constexpr size_t WINDOW_SIZE = 8 * KIB;       /* of text that is indexed at once; with its index it fits the L1 cache */
constexpr uint32_t MAX_CACHED_THREADS = 1024; /* with more, cache misses cost more than the conversion does */

alignas(16) uint32_t paraver_bit_positions[8][4 * 256 + 16];

__attribute__((constructor)) static void list_bit_positions(void)
{
	for (uint32_t byte = 0; byte < 256; byte++)
		for (uint32_t bits = byte, i = 0; bits && i < 4; bits &= bits - 1, i++)
			for (uint32_t k = 0; k < 8; k++)
				paraver_bit_positions[k][4 * byte + i] = 8 * k + (uint32_t)__builtin_ctz(bits);
}

static bool is_always_usable(void)
{
	return true;
}

#if defined(__x86_64__)
static bool has_avx2(void)
{
	return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2");
}

static bool has_avx512(void)
{
	return has_avx2() && __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vbmi2");
}
#endif

const struct paraver_isa paraver_isas[] = {
#if defined(__x86_64__)
	{ "avx512", has_avx512, paraver_build_index_512, paraver_scan_lines_512 },
	{ "avx2", has_avx2, paraver_build_index_256, paraver_scan_lines_256 },
	{ "sse2", is_always_usable, paraver_build_index_128, paraver_scan_lines_128 },
#elif defined(__aarch64__)
	{ "neon", is_always_usable, paraver_build_index_128, paraver_scan_lines_128 },
#endif
	{ "plain", is_always_usable, build_index, scan_lines },
	{},
};

static const struct paraver_isa *select_isa(void)
{
	const struct paraver_isa *isa = paraver_isas;

	while (!isa->is_usable())
		isa++;
	return isa;
}

uint32_t paraver_find_irregular_byte(const struct paraver_index *index, uint32_t offset)
{
	uint64_t mask = UINT64_MAX << offset % PARAVER_CHUNK;

	for (size_t chunk = offset / PARAVER_CHUNK; chunk < index->irregular.count; chunk++, mask = UINT64_MAX)
		if (index->irregular.items[chunk] & mask)
			return (uint32_t)(chunk * PARAVER_CHUNK) +
			       (uint32_t)__builtin_ctzll(index->irregular.items[chunk] & mask);
	return UINT32_MAX;
}

void paraver_free_index(struct paraver_index *index)
{
	free(index->field_ends.items);
	free(index->line_ends.items);
	free(index->irregular.items);
	*index = (struct paraver_index){};
}

uint64_t paraver_parse_irregular_number(struct paraver_scanner *scanner, const char *end, size_t length)
{
	const bool negative = *(end - length) == '-';
	uint64_t value = 0;

	if (!digits_parse_long(end, length - negative, &value) || (negative && value > (uint64_t)1 << 63))
		scanner->has_overflowed = true;
	return negative ? 0 - value : value;
}

enum paraver_defect paraver_parse_irregular_time(struct paraver_scanner *scanner, const char *end, size_t length,
                                                 int64_t *time_ns)
{
	const uint64_t time = paraver_parse_irregular_number(scanner, end, length);

	if (time > (uint64_t)(TRACE_TIME_LIMIT_NS / scanner->unit_ns))
		return *(end - length) == '-' ? PARAVER_NEGATIVE_TIME : PARAVER_OUT_OF_RANGE;
	*time_ns = (int64_t)time * scanner->unit_ns;
	return PARAVER_NO_DEFECT;
}

static uint16_t classify_type(struct paraver_scanner *scanner, uint64_t type)
{
	/* Some tracers print the types from 2^31 on as negative. */
	if (type > UINT32_MAX && type < (uint64_t)INT32_MIN)
		scanner->has_overflowed = true;
	const struct trace_request *request = scanner->request;
	const struct extrae_type_range range = extrae_classify_type(&scanner->reader->types, (uint32_t)type);
	uint32_t kinds = 0;

	scanner->findings->features |= range.features;
	for (uint32_t i = 0; i < request->channel_count; i++)
		if (request->channel_ids[i] == (uint32_t)type)
			kinds = TRACE_FIRST_CHANNEL + i;
	/* The extent needs the events of the tracer. */
	if ((request->kinds | TRACE_KINDS(TRACE_FLUSH, TRACE_TRACING_MODE)) & TRACE_KIND(range.kind))
		kinds = kinds << 8 | range.kind;
	return (uint16_t)kinds;
}

uint16_t paraver_find_type(struct paraver_scanner *scanner, const char *end, size_t length)
{
	if (length > DIGITS_PER_WORD || *(end - length) == '-')
		return classify_type(scanner, paraver_parse_irregular_number(scanner, end, length));
	const uint64_t word = load_type_word((struct digit_span){ end, length });
	size_t slot = paraver_hash_word(word, PARAVER_TYPE_BITS);

	if (scanner->type_count == TYPE_SLOTS / 2) {
		scanner->type_count = 0;
		memset(scanner->type_words, 0, sizeof scanner->type_words);
	}
	while (scanner->type_words[slot] && scanner->type_words[slot] != word)
		slot = (slot + 1) % TYPE_SLOTS;
	if (!scanner->type_words[slot]) {
		scanner->type_count++;
		scanner->type_words[slot] = word;
		scanner->type_kinds[slot] = classify_type(scanner, digits_parse(end, length));
	}
	return scanner->type_kinds[slot];
}

/* Extrae also writes a message from a call to its work on a GPU or in an OpenMP task, and from a stream to the host. */
enum trace_kind paraver_classify_message(const struct trace *trace, const struct trace_message *message, uint64_t tag)
{
	const struct trace_thread *sender = &trace->threads[message->sender],
				  *receiver = &trace->threads[message->receiver];

	if (receiver->device != TRACE_HOST)
		return TRACE_GPU_LINK;
	return sender->device != TRACE_HOST || (tag >= EXTRAE_FIRST_LINK_TAG && sender->process == receiver->process)
	               ? TRACE_OTHER_EVENT
	               : TRACE_MESSAGE;
}

static enum paraver_defect scan_communicator(struct paraver_scanner *scanner, struct line line,
                                             struct trace_record **out)
{
	struct trace_batch *batch = scanner->batch;

	if (line.field_count <= TRACE_DEFINITION_RANKS ||
	    parse_number(scanner, line, 1 + TRACE_DEFINITION_SIZE) != line.field_count - 1 - TRACE_DEFINITION_RANKS)
		return PARAVER_FIELD_COUNT;
	*(*out)++ = make_record(line, TRACE_COMMUNICATOR_DEFINITION, 0, 0, batch->numbers.count);
	for (size_t field = 1; field < line.field_count; field++)
		VECTOR_PUSH(&batch->numbers, (uint32_t)min_size(parse_number(scanner, line, field), UINT32_MAX));
	return PARAVER_NO_DEFECT;
}

static enum paraver_defect scan_comment(struct line line, struct trace_record **out)
{
	static const char cutter[] = ":CUTTER:";

	if (paraver_is_header(line.begin) && line.field_count > 4)
		return PARAVER_SECOND_HEADER;
	if (strncmp(line.text + line.ends[0], cutter, strlen(cutter)) == 0)
		*(*out)++ = make_record(line, TRACE_CUT, 0, 0, 0);
	return PARAVER_NO_DEFECT;
}

/* Whether each field after the first is an integer. Only those with an irregular byte are tested. */
static enum paraver_defect check_fields(const struct paraver_index *index, struct line line)
{
	const uint32_t end = line.ends[line.field_count - 1];

	for (uint32_t at = line.ends[0]; (at = paraver_find_irregular_byte(index, at + 1)) < end;) {
		if (line.text[at] == ':')
			return PARAVER_EMPTY_FIELD;
		if (line.text[at] != '-' || line.text[at - 1] != ':' || !isdigit((unsigned char)line.text[at + 1]))
			return PARAVER_BAD_CHARACTER;
	}
	return line.text[end - 1] == ':' ? PARAVER_EMPTY_FIELD : PARAVER_NO_DEFECT;
}

static enum paraver_defect scan_trimmed_line(struct paraver_scanner *scanner, struct line line,
                                             struct trace_record **out)
{
	const int kind = tolower((unsigned char)*line.begin);

	if (kind == '#')
		return scan_comment(line, out);
	if (line.text + line.ends[0] != line.begin + 1 || !(isdigit(kind) || kind == 'c' || kind == 'i'))
		return PARAVER_UNKNOWN_RECORD;
	const enum paraver_defect defect = check_fields(&scanner->index, line);

	if (defect != PARAVER_NO_DEFECT || kind == 'i')
		return defect;
	return kind == 'c' ? scan_communicator(scanner, line, out) : scan_record(scanner, line, out);
}

static void reset_previous_line(struct paraver_scanner *scanner)
{
	static const char zeros[2 * TEXT_BLOCK_MARGIN];

	scanner->previous_line = zeros + TEXT_BLOCK_MARGIN;
}

void paraver_record_defect(struct paraver_scanner *scanner, enum paraver_defect defect, uint32_t line_number)
{
	if (scanner->has_overflowed)
		defect = PARAVER_OUT_OF_RANGE;
	if (line_number == scanner->unfinished_line && paraver_defect_specs[defect].severity == PARAVER_FATAL)
		defect = PARAVER_UNFINISHED_LINE;
	reset_previous_line(scanner);
	scanner->has_overflowed = false;
	scanner->needs_summary = true;
	paraver_add_defect(&scanner->findings->defects, defect, line_number);
}

/* For line `index` of `text`, which has anything but digits between its colons: a sign, a carriage return, a comment,
 * or damage. */
static void scan_irregular_line(struct paraver_scanner *scanner, const char *text, size_t index)
{
	const uint32_t number = (uint32_t)(scanner->findings->line_count + index);
	const uint32_t *const line_ends = scanner->index.line_ends.items,
			      first_field = index ? line_ends[index - 1] + 1 : 0;
	uint32_t *const ends = scanner->index.field_ends.items + first_field;
	struct line line = { text,   text + (index ? ends[-1] + 1 : 0),
		             ends,   line_ends[index] + 1 - first_field,
		             number, .has_signs = true };
	uint32_t end = ends[line.field_count - 1];
	const uint32_t newline = end;
	struct trace_batch *batch = scanner->batch;
	struct trace_record *out = batch->records.items + batch->records.count;

	while (text + end > line.begin && isspace((unsigned char)text[end - 1]))
		end--;
	while (line.begin < text + end && isblank((unsigned char)*line.begin))
		line.begin++;
	ends[line.field_count - 1] = end;
	const enum paraver_defect defect =
		line.begin == text + end ? PARAVER_NO_DEFECT : scan_trimmed_line(scanner, line, &out);

	ends[line.field_count - 1] = newline;
	if (defect != PARAVER_NO_DEFECT || scanner->has_overflowed)
		paraver_record_defect(scanner, defect, number);
	else
		batch->records.count = (size_t)(out - batch->records.items);
}

/* Computes from the records what the scan derives directly for a block that is sorted and has only common records. */
static void summarize_records(struct trace_batch *batch, struct paraver_extent *extent)
{
	int64_t position_ns = 0;

	for (size_t i = 0; i < batch->records.count; i++) {
		const struct trace_record *record = &batch->records.items[i];

		paraver_extend_by_record(extent, record);
		if (!trace_is_timed(record))
			continue;
		if (record->time_ns < position_ns || record->kind == TRACE_UNTRACED || record->kind == TRACE_TRACING ||
		    (trace_is_mpi_call(record) && is_init_or_finalize(record->value)))
			batch->is_thread_local = false;
		position_ns = record->time_ns;
	}
}

static void scan_indexed_lines(struct paraver_scanner *scanner, const char *text)
{
	const struct paraver_index *index = &scanner->index;
	const uint32_t *const field_ends = index->field_ends.items, *const line_ends = index->line_ends.items;
	size_t first = 0;

	for (uint32_t offset = 0; (offset = paraver_find_irregular_byte(index, offset)) != UINT32_MAX;) {
		size_t irregular_line = first;

		while (field_ends[line_ends[irregular_line]] < offset)
			irregular_line++;
		if (first < irregular_line)
			scanner->isa->scan_lines(scanner, text, first, irregular_line);
		scan_irregular_line(scanner, text, irregular_line);
		offset = field_ends[line_ends[irregular_line]] + 1;
		first = irregular_line + 1;
	}
	scanner->isa->scan_lines(scanner, text, first, index->line_ends.count);
	scanner->findings->line_count += index->line_ends.count;
}

/* Scans the lines that begin in the WINDOW_SIZE bytes from `offset` on, and returns the offset after them. */
static size_t scan_window(struct paraver_scanner *scanner, const struct text_block *text, size_t offset)
{
	const char *const begin = text->bytes + offset;
	const char *const last = rawmemchr(begin + min_size(WINDOW_SIZE, text->length - offset) - 1, '\n');
	const size_t end = (size_t)(last - text->bytes) + 1;
	struct paraver_index *index = &scanner->index;
	struct trace_batch *batch = scanner->batch;

	scanner->isa->build_index(index, begin, end - offset);
	scanner->unfinished_line = text->newline_added && end == text->length
	                                   ? scanner->findings->line_count + index->line_ends.count - 1
	                                   : UINT64_MAX;
	VECTOR_RESERVE(&batch->records, batch->records.count + index->field_ends.count);
	VECTOR_RESERVE(&batch->messages, batch->messages.count + index->field_ends.count / MESSAGE_FIELDS + 1);
	scan_indexed_lines(scanner, begin);
	return end;
}

void paraver_scan_block(struct paraver_scanner *scanner, struct paraver_block *block)
{
	struct trace_batch *batch = &block->block.batch;

	trace_clear_batch(batch);
	block->findings = (struct paraver_findings){};
	scanner->batch = batch;
	scanner->findings = &block->findings;
	scanner->last_state_end_ns = scanner->last_event_ns = scanner->previous_time_ns = -1;
	reset_previous_line(scanner);
	scanner->needs_summary = false;
	for (size_t offset = block->range.text_offset; offset < block->block.bytes.length;)
		offset = scan_window(scanner, &block->block.bytes, offset);
	batch->is_thread_local = true;
	if (scanner->needs_summary)
		summarize_records(batch, &block->findings.extent);
	else
		block->findings.extent = (struct paraver_extent){ scanner->last_state_end_ns, scanner->last_event_ns,
			                                          .has_states = scanner->last_state_end_ns >= 0,
			                                          .has_events = scanner->last_event_ns >= 0 };
}

/* The number of the first tasks of the first application that all have as many threads as its first task. */
static uint32_t count_uniform_tasks(const struct trace *trace)
{
	const struct trace_process *processes = trace->processes.items;
	uint32_t count = 1;

	while (count < trace->applications.items[0].process_count &&
	       processes[count].thread_count == processes[0].thread_count)
		count++;
	return count;
}

struct paraver_scanner *paraver_new_scanner(const struct paraver_reader *reader, const struct trace_request *request)
{
	struct paraver_scanner *scanner = memory_alloc(1, sizeof *scanner);

	scanner->reader = reader;
	scanner->request = request;
	scanner->isa = reader->input.isa ? reader->input.isa : select_isa();
	scanner->first_ambiguous_tag = reader->trace.device_count ? 0 : EXTRAE_FIRST_LINK_TAG;
	scanner->unit_ns = reader->unit_ns;
	for (int64_t limit = TRACE_TIME_LIMIT_NS / scanner->unit_ns; limit >= 10; limit /= 10)
		scanner->safe_time_length = min_size(scanner->safe_time_length + 1, 2 * DIGITS_PER_WORD);
	scanner->uniform_task_count = count_uniform_tasks(&reader->trace);
	scanner->threads_per_task = reader->trace.processes.items[0].thread_count;
	scanner->cached_thread_length = reader->trace.thread_count <= MAX_CACHED_THREADS ? DIGITS_PER_WORD : 0;
	return scanner;
}

void paraver_free_scanner(struct paraver_scanner *scanner)
{
	paraver_free_index(&scanner->index);
	free(scanner);
}
