/* The inner loops of the scanner. This one source is compiled once for each vector width; see vector.h. */
#pragma once

#include "paraver/scanner.h"
#include "paraver/vector.h"

/* Writes past the end of the list, and returns its true end, which takes no branch. */
VECTOR_INLINE uint32_t *list_line_ends(uint32_t *out, uint64_t newlines, uint64_t colons, uint32_t first_field)
{
	uint32_t *const end = out + __builtin_popcountll(newlines);

	do {
#pragma GCC unroll 2
		for (uint32_t i = 0; i < 2; i++) {
			*out++ = first_field++ + (uint32_t)__builtin_popcountll(colons & (newlines - 1));
			newlines &= newlines - 1;
		}
	} while (UNLIKELY(newlines));
	return end;
}

/* A bit for each byte of a chunk, in each member. */
struct chunk_masks {
	uint64_t newlines, colons, separators;
	uint64_t irregular;
};

/* `previous_separators` is that member for the chunk before. */
VECTOR_INLINE struct chunk_masks classify_chunk(const char *chunk, uint64_t previous_separators)
{
	const uint64_t newlines = vector_match_range(chunk, '\n', '\n'), colons = vector_match_range(chunk, ':', ':');
	const uint64_t separators = colons | newlines;
	const uint64_t empty_fields = separators & (2 * separators + (previous_separators >> (PARAVER_CHUNK - 1)));

	/* The colon follows the digits in ASCII, so one range holds them all. */
	return (struct chunk_masks){ newlines, colons, separators,
		                     ~(vector_match_range(chunk, '0', ':') | newlines) | empty_fields };
}

/* Lists the irregular bytes, and the ends of empty fields, which vector_list_bits() does not handle. */
VECTOR_INLINE void index_irregular_bytes(struct paraver_index *index, const char *text, size_t length)
{
	struct chunk_masks masks = { .separators = UINT64_MAX };
	uint32_t *fields = index->field_ends.items;

	for (uint32_t offset = 0; offset < length; offset += PARAVER_CHUNK) {
		masks = classify_chunk(text + offset, masks.separators);
		VECTOR_PUSH(&index->irregular, masks.irregular);
		uint32_t *field = fields;

		for (uint64_t bits = masks.irregular & masks.separators ? masks.separators : 0; bits; bits &= bits - 1)
			*field++ = offset + (uint32_t)__builtin_ctzll(bits);
		fields += __builtin_popcountll(masks.separators);
	}
	index->irregular.items[index->irregular.count - 1] &= UINT64_MAX >> (0 - length) % PARAVER_CHUNK;
}

VECTOR_INLINE void build_index(struct paraver_index *index, const char *text, size_t length)
{
	uint32_t *const fields = VECTOR_RESERVE(&index->field_ends, length + 2 * PARAVER_CHUNK);
	uint32_t *line = VECTOR_RESERVE(&index->line_ends, length + 2 * PARAVER_CHUNK);
	struct chunk_masks masks = { .separators = UINT64_MAX };
	uint64_t any_irregular = 0;
	size_t field_count = 0;

	for (size_t offset = 0; offset < length; offset += PARAVER_CHUNK) {
		masks = classify_chunk(text + offset, masks.separators);
		any_irregular |= masks.irregular;
		line = list_line_ends(line, masks.newlines, masks.colons, (uint32_t)field_count);
		vector_list_bits(fields + field_count, masks.separators, (uint32_t)offset);
		field_count += (size_t)__builtin_popcountll(masks.separators);
	}
	index->irregular.count = 0;
	if (any_irregular)
		index_irregular_bytes(index, text, length);
	/* Remove the lines that the last chunk has found after the text. */
	while (fields[line[-1]] >= length)
		line--;
	index->field_ends.count = line[-1] + 1;
	index->line_ends.count = (size_t)(line - index->line_ends.items);
}

struct line {
	const char *text; /* to which `ends` is relative */
	const char *begin;
	const uint32_t *ends; /* of the fields of this line */
	size_t field_count;
	uint32_t number; /* within the block */
	bool has_signs;  /* always a constant, so that a line of plain digits pays nothing for signs */
};

/* The indices of the fields in a line. */
enum { APPLICATION = 2, TASK, THREAD, TIME };
enum { STATE_END = TIME + 1, STATE, STATE_FIELDS };
enum { FIRST_TYPE = TIME + 1 };
constexpr size_t RECEIVER = 7;
enum { POST = RECEIVER + 4, COMPLETION, SIZE, TAG, MESSAGE_FIELDS };

VECTOR_INLINE struct digit_span get_field(struct line line, size_t field)
{
	return (struct digit_span){ line.text + line.ends[field], (size_t)line.ends[field] - line.ends[field - 1] - 1 };
}

VECTOR_INLINE bool is_negative(struct line line, size_t field)
{
	return line.has_signs && line.text[line.ends[field - 1] + 1] == '-';
}

/* Whether the field has no sign, and at most `max_length` digits. */
VECTOR_INLINE bool is_plain(struct line line, size_t field, size_t max_length)
{
	return !UNLIKELY(get_field(line, field).count > max_length || is_negative(line, field));
}

VECTOR_INLINE uint64_t parse_number(struct paraver_scanner *scanner, struct line line, size_t field)
{
	const struct digit_span digits = get_field(line, field);

	uint64_t values[2];

	if (!is_plain(line, field, 2 * DIGITS_PER_WORD))
		return paraver_parse_irregular_number(scanner, digits.end, digits.count);
	vector_parse_pair(digits, digits, values);
	return values[0];
}

/* For a field that seldom has more than two digits. */
VECTOR_INLINE uint64_t parse_small_number(struct paraver_scanner *scanner, struct line line, size_t field)
{
	static const uint8_t tens[128] = { ['1'] = 10, 20, 30, 40, 50, 60, 70, 80, 90 };
	const struct digit_span digits = get_field(line, field);

	if (!is_plain(line, field, 2))
		return paraver_parse_irregular_number(scanner, digits.end, digits.count);
	return (uint64_t)tens[(uint8_t)digits.end[-2]] + (uint8_t)digits.end[-1] - '0';
}

/* The thread that three fields name, from `field` on, or TRACE_NO_THREAD. */
VECTOR_INLINE uint32_t convert_thread(struct paraver_scanner *scanner, struct line line, size_t field)
{
	const uint64_t application = parse_small_number(scanner, line, field) - 1;
	const uint64_t task = parse_number(scanner, line, field + 1) - 1;
	const uint64_t thread = parse_small_number(scanner, line, field + 2) - 1;

	if (UNLIKELY(application || task >= scanner->uniform_task_count || thread >= scanner->threads_per_task))
		return trace_find_thread(&scanner->reader->trace, application, task, thread);
	return (uint32_t)(task * scanner->threads_per_task + thread);
}

/* Sets `thread` as convert_thread() does, and returns whether it exists. */
VECTOR_INLINE bool parse_thread(struct paraver_scanner *scanner, struct line line, size_t field, uint32_t *thread)
{
	const size_t length = (size_t)line.ends[field + 2] - line.ends[field - 1] - 1;

	if (is_negative(line, field) || is_negative(line, field + 1) || is_negative(line, field + 2))
		return false;
	if (length > scanner->cached_thread_length)
		return (*thread = convert_thread(scanner, line, field)) != TRACE_NO_THREAD;
	/* Most names fit a word with their colons, which is the cache key. */
	const uint64_t word = digits_load_word(line.text + line.ends[field + 2], length);
	const size_t slot = paraver_hash_word(word, PARAVER_THREAD_BITS);

	if (UNLIKELY(scanner->thread_words[slot] != word)) {
		if ((*thread = convert_thread(scanner, line, field)) == TRACE_NO_THREAD)
			return false;
		scanner->thread_words[slot] = word;
		scanner->threads[slot] = *thread;
	}
	*thread = scanner->threads[slot];
	return true;
}

/* Parses the times in `count` consecutive fields, one or two. Returns the first defect. */
VECTOR_INLINE enum paraver_defect parse_times(struct paraver_scanner *scanner, struct line line, size_t field,
                                              size_t count, int64_t times_ns[static 2])
{
	const struct digit_span first = get_field(line, field), last = get_field(line, field + count - 1);
	uint64_t times[2];

	if (!is_plain(line, field, scanner->safe_time_length) ||
	    !is_plain(line, field + count - 1, scanner->safe_time_length)) {
		int64_t first_ns = 0, last_ns = 0;
		enum paraver_defect defect = paraver_parse_irregular_time(scanner, first.end, first.count, &first_ns);

		if (defect == PARAVER_NO_DEFECT)
			defect = paraver_parse_irregular_time(scanner, last.end, last.count, &last_ns);
		times_ns[0] = first_ns;
		times_ns[1] = last_ns;
		return defect;
	}
	vector_parse_pair(first, last, times);
	times_ns[0] = (int64_t)times[0] * scanner->unit_ns;
	times_ns[1] = (int64_t)times[1] * scanner->unit_ns;
	return PARAVER_NO_DEFECT;
}

/* A word of `type_words`: the text of a type of up to eight digits, and zeros before it. */
VECTOR_INLINE uint64_t load_type_word(struct digit_span type)
{
	uint64_t word;

	memcpy(&word, type.end - sizeof word, sizeof word);
	return le64toh(word) & UINT64_MAX << 8 * (DIGITS_PER_WORD - type.count);
}

VECTOR_INLINE uint16_t parse_type(struct paraver_scanner *scanner, struct line line, size_t field)
{
	/* Nearly all types have eight digits. If this one has fewer, the word has a colon, and matches none. */
	const char *const end = line.text + line.ends[field];
	uint64_t word = load_type_word((struct digit_span){ end, DIGITS_PER_WORD });
	size_t slot = paraver_hash_word(word, PARAVER_TYPE_BITS);

	if (UNLIKELY(scanner->type_words[slot] != word) || UNLIKELY(*(end - DIGITS_PER_WORD - 1) != ':')) {
		const struct digit_span type = get_field(line, field);

		word = type.count <= DIGITS_PER_WORD ? load_type_word(type) : UINT64_MAX;
		slot = paraver_hash_word(word, PARAVER_TYPE_BITS);
		if (scanner->type_words[slot] != word)
			return paraver_find_type(scanner, end, type.count);
	}
	return scanner->type_kinds[slot];
}

VECTOR_INLINE struct trace_record make_record(struct line line, enum trace_kind kind, uint32_t thread, int64_t time_ns,
                                              uint64_t value)
{
	return (struct trace_record){ time_ns, { .value = value }, thread, (uint8_t)kind, line.number & 0xffffff };
}

/* Whether the fields from the CPU to the time are those of the previous state or event, as for most events. */
VECTOR_INLINE bool repeats_previous_fields(const struct paraver_scanner *scanner, struct line line)
{
	const size_t length = (size_t)(line.text + line.ends[TIME] - line.begin);
	const char *const fields = line.begin + 1, *const previous = scanner->previous_line + 1;

	return length <= 32 && memcmp(fields + length - 16, previous + length - 16, 16) == 0 &&
	       memcmp(fields, previous, 16) == 0;
}

VECTOR_INLINE void record_position(struct paraver_scanner *scanner, struct line line, uint32_t thread, int64_t time_ns)
{
	if (UNLIKELY(time_ns < scanner->previous_time_ns))
		scanner->needs_summary = true;
	scanner->previous_time_ns = time_ns;
	scanner->previous_thread = thread;
	scanner->previous_line = line.begin;
}

INLINE bool is_init_or_finalize(uint64_t value)
{
	return value == EXTRAE_MPI_INIT || value == EXTRAE_MPI_FINALIZE;
}

VECTOR_INLINE enum paraver_defect scan_state(struct paraver_scanner *scanner, struct line line,
                                             struct trace_record **out)
{
	int64_t times_ns[2];
	uint32_t thread;

	if (UNLIKELY(line.field_count != STATE_FIELDS))
		return PARAVER_FIELD_COUNT;
	const enum trace_kind kind = extrae_get_state_kind(parse_small_number(scanner, line, STATE));
	const bool is_open = is_negative(line, STATE_END) && parse_number(scanner, line, STATE_END) == UINT64_MAX;

	if (UNLIKELY(!parse_thread(scanner, line, APPLICATION, &thread)))
		return PARAVER_UNKNOWN_THREAD;
	const enum paraver_defect defect = parse_times(scanner, line, TIME, is_open ? 1 : 2, times_ns);
	const int64_t begin_ns = times_ns[0], end_ns = is_open ? TRACE_OPEN_NS : times_ns[1];

	if (UNLIKELY(defect != PARAVER_NO_DEFECT))
		return defect;
	if (UNLIKELY(end_ns <= begin_ns))
		return end_ns < begin_ns ? PARAVER_REVERSED_STATE : PARAVER_NO_DEFECT;
	if (UNLIKELY(is_open || kind == TRACE_UNTRACED))
		scanner->needs_summary = true;
	record_position(scanner, line, thread, begin_ns);
	scanner->last_state_end_ns = max_i64(scanner->last_state_end_ns, end_ns);
	*(*out)++ = make_record(line, kind, thread, begin_ns, (uint64_t)end_ns);
	return PARAVER_NO_DEFECT;
}

VECTOR_INLINE enum paraver_defect scan_events(struct paraver_scanner *scanner, struct line line,
                                              struct trace_record **out)
{
	struct trace_record *const first = *out;

	if (UNLIKELY(line.field_count <= FIRST_TYPE || line.field_count % 2))
		return PARAVER_FIELD_COUNT;
	if (!repeats_previous_fields(scanner, line)) {
		int64_t times_ns[2];
		uint32_t thread;

		if (UNLIKELY(!parse_thread(scanner, line, APPLICATION, &thread)))
			return PARAVER_UNKNOWN_THREAD;
		const enum paraver_defect defect = parse_times(scanner, line, TIME, 1, times_ns);

		if (UNLIKELY(defect != PARAVER_NO_DEFECT))
			return defect;
		record_position(scanner, line, thread, times_ns[0]);
	}
	const uint32_t thread = scanner->previous_thread;
	const int64_t time_ns = scanner->previous_time_ns;

	scanner->last_event_ns = time_ns;
	for (size_t field = FIRST_TYPE; field < line.field_count; field += 2) {
		const uint16_t kinds = parse_type(scanner, line, field);

		if (!kinds)
			continue;
		const uint64_t value = parse_number(scanner, line, field + 1);
		const enum trace_kind kind = kinds & 0xff;

		*(*out)++ = make_record(line, kind, thread, time_ns, value);
		if (UNLIKELY(kinds >= TRACE_FLUSH || is_init_or_finalize(value))) {
			scanner->needs_summary |= (kind >= TRACE_FLUSH && kind <= TRACE_TRACING) ||
			                          (kind <= TRACE_MPI_IO && is_init_or_finalize(value));
			if (kinds >> 8)
				*(*out)++ = make_record(line, (enum trace_kind)(kinds >> 8), thread, time_ns, value);
		}
	}
	if (*out == first)
		*(*out)++ = make_record(line, TRACE_OTHER_EVENT, thread, time_ns, 0);
	return PARAVER_NO_DEFECT;
}

VECTOR_INLINE enum paraver_defect scan_message(struct paraver_scanner *scanner, struct line line,
                                               struct trace_record **out)
{
	struct trace_batch *batch = scanner->batch;
	struct trace_message *message = &batch->messages.items[batch->messages.count];
	int64_t send_ns[2], receive_ns[2];
	enum paraver_defect defect;

	if (UNLIKELY(line.field_count != MESSAGE_FIELDS))
		return PARAVER_FIELD_COUNT;
	const bool has_sender = parse_thread(scanner, line, APPLICATION, &message->sender);

	if (UNLIKELY(!parse_thread(scanner, line, RECEIVER + 1, &message->receiver) || !has_sender))
		return PARAVER_UNKNOWN_THREAD;
	if (UNLIKELY((defect = parse_times(scanner, line, TIME, 1, send_ns)) != PARAVER_NO_DEFECT ||
	             (defect = parse_times(scanner, line, POST, 2, receive_ns)) != PARAVER_NO_DEFECT))
		return defect;
	message->send_ns = send_ns[0];
	message->post_ns = receive_ns[0];
	message->completion_ns = receive_ns[1];
	message->bytes = parse_number(scanner, line, SIZE);
	message->position = line.number;
	const uint64_t tag = parse_number(scanner, line, TAG);
	const enum trace_kind kind = UNLIKELY(tag >= scanner->first_ambiguous_tag)
	                                     ? paraver_classify_message(&scanner->reader->trace, message, tag)
	                                     : TRACE_MESSAGE;

	if (kind != TRACE_OTHER_EVENT)
		*(*out)++ = make_record(line, kind, message->sender, 0, batch->messages.count++);
	return PARAVER_NO_DEFECT;
}

/* For a line of numbers. */
VECTOR_INLINE enum paraver_defect scan_record(struct paraver_scanner *scanner, struct line line,
                                              struct trace_record **out)
{
	const char *const begin = line.begin;

	if (memcmp(begin, "2:", 2) == 0)
		return scan_events(scanner, line, out);
	if (memcmp(begin, "1:", 2) == 0)
		return scan_state(scanner, line, out);
	if (memcmp(begin, "3:", 2) == 0)
		return scan_message(scanner, line, out);
	if (line.text + line.ends[0] != begin + 1 || *begin < '1' || *begin > '4')
		return PARAVER_UNKNOWN_RECORD;
	return *begin == '4' ? PARAVER_NO_DEFECT : PARAVER_FIELD_COUNT; /* 4, a collective, is obsolete since 2004 */
}

VECTOR_INLINE void scan_lines(struct paraver_scanner *scanner, const char *text, size_t first, size_t end)
{
	const struct paraver_index *index = &scanner->index;
	struct trace_batch *batch = scanner->batch;
	struct trace_record *out = batch->records.items + batch->records.count;
	const uint32_t *line_end = index->line_ends.items + first, *const stop = index->line_ends.items + end;
	const uint32_t *ends = index->field_ends.items + (first ? line_end[-1] + 1 : 0);
	uint32_t number = (uint32_t)(scanner->findings->line_count + first);

	for (const char *begin = text + (first ? ends[-1] + 1 : 0); line_end < stop; line_end++, number++) {
		const uint32_t *const next_ends = index->field_ends.items + *line_end + 1;
		const struct line line = { text, begin, ends, (size_t)(next_ends - ends), number, .has_signs = false };
		struct trace_record *next_out = out;
		const enum paraver_defect defect = scan_record(scanner, line, &next_out);

		if (UNLIKELY(defect != PARAVER_NO_DEFECT || scanner->has_overflowed))
			paraver_record_defect(scanner, defect, number);
		else
			out = next_out;
		ends = next_ends;
		begin = text + ends[-1] + 1;
	}
	batch->records.count = (size_t)(out - batch->records.items);
}
