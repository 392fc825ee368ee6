#include "extract/rows.h"

#include "extract/rows_columns.h"

#include <ctype.h>
#include <jansson.h>
#include <strings.h>

static constexpr size_t RECORD_LIMIT = MIB;
static constexpr int JSON_LIMIT_MIB = 256;

/* The lines of a JSON object, which may be surrounded by other output. */
struct json_lines {
	VECTOR(char) text;
	size_t depth; /* 0 between objects */
	size_t first_line;
};

/* For the step mpi-window, which computes the useful time of a rank from its MPI enter and leave events. */
struct window {
	uint64_t location;
	enum { WINDOW_BEFORE_INIT, WINDOW_OPEN, WINDOW_CLOSED, WINDOW_INVALID } state;
	uint64_t begin, end, latest, entered, in_mpi, depth;
};

/* All zero is empty. */
struct windows {
	VECTOR(struct window) all;
	struct map indices; /* by location */
};

/* The parsing state of one layout. */
struct cursor {
	const struct layout *layout;
	struct table *table;
	bool is_open, has_header, has_rows;
	char *section_fields[FIELD_LIMIT]; /* inherited by every row of the section */
	uint64_t section_field_mask;
	struct columns columns;
	struct line_buffer record;
	size_t last_line_length; /* in `record`, with its newline, if that line was unterminated; otherwise 0 */
	struct windows windows;
};

struct row_finder {
	struct extraction *extraction;
	struct string_view file;
	VECTOR(struct cursor) cursors;
	bool reads_json;
	bool is_unterminated; /* the current line ends the file without a newline */
	struct json_lines json;
	struct line_buffer scratch;
	struct row_fields row;
	struct error *error;
};

static bool is_equal_ignoring_case(struct string_view text, const char *word)
{
	return text.length == strlen(word) && strncasecmp(text.start, word, text.length) == 0;
}

static bool parse_uint64(struct string_view text, uint64_t *number)
{
	struct locale_number parsed;

	if (!locale_number_parse(text.start, text.length, true, &parsed) || parsed.value[0] < 0 ||
	    parsed.value[0] >= 0x1p64L)
		return false;
	*number = (uint64_t)parsed.value[0];
	return true;
}

static void apply_event(struct window *window, bool is_enter, struct string_view routine, uint64_t time)
{
	if (time < window->latest || (!is_enter && !window->depth)) {
		window->state = WINDOW_INVALID;
	} else if (is_enter && is_equal_ignoring_case(routine, "MPI_Finalize")) {
		window->state = window->depth ? WINDOW_INVALID : WINDOW_CLOSED;
		window->end = time;
	} else if (is_enter && !window->depth++) {
		window->entered = time;
	} else if (!is_enter && !--window->depth) {
		window->in_mpi += time - window->entered;
	}
	window->latest = time;
}

/* Adds a row with an `event` (ENTER or LEAVE), the `name` of the routine, a `time`, and the location as `value`. */
static int windows_add_event(struct windows *windows, const struct row_fields *row, struct error *error)
{
	const struct string_view routine = row_get_text(row, FIELD_NAME);
	const bool is_enter = is_equal_ignoring_case(row_get_text(row, FIELD_EVENT), "ENTER");
	uint64_t location, time;

	if (!parse_uint64(row_get_text(row, FIELD_VALUE), &location) ||
	    !parse_uint64(row_get_text(row, FIELD_TIME), &time))
		return FAIL(error, "the location and the time of an event must be integers below 2^64");
	uint32_t index = map_get(&windows->indices, location);

	if (index == MAP_ABSENT) {
		map_put(&windows->indices, location, index = (uint32_t)windows->all.count);
		VECTOR_PUSH(&windows->all, (struct window){ location });
	}
	struct window *window = &windows->all.items[index];

	if (!is_enter &&
	    (is_equal_ignoring_case(routine, "MPI_Init") || is_equal_ignoring_case(routine, "MPI_Init_thread"))) {
		window->state = window->state == WINDOW_BEFORE_INIT ? WINDOW_OPEN : WINDOW_INVALID;
		window->begin = window->latest = time;
	} else if (window->state == WINDOW_OPEN) {
		apply_event(window, is_enter, routine, time);
	}
	return 0;
}

/* Sets the `name` of `row` and, if the events are complete, `useful` and `elapsed`. Returns false if the location did
 * not call MPI_Init. */
static bool window_fill_row(const struct window *window, struct row_fields *row)
{
	row_set_number(row, FIELD_NAME, (long double)window->location);
	if (window->state == WINDOW_CLOSED) {
		row_set_number(row, FIELD_ELAPSED, (long double)(window->end - window->begin));
		row_set_number(row, FIELD_USEFUL, (long double)(window->end - window->begin - window->in_mpi));
	}
	return window->state != WINDOW_BEFORE_INIT;
}

struct row_finder *row_finder_new(struct extraction *extraction, const char *file, struct error *error)
{
	const struct report_format *format = extraction->format;
	struct row_finder *finder = memory_alloc(1, sizeof *finder);

	*finder = (struct row_finder){ extraction, string_view_from(file), .error = error };
	extraction->file = file;
	extraction->line = 0;
	for (size_t i = 0; i < format->tables.count; i++) {
		struct table *table = &format->tables.items[i];

		table->section = ++extraction->section_count;
		for (size_t j = 0; j < table->layouts.count; j++) {
			const struct layout *layout = &table->layouts.items[j];

			VECTOR_PUSH(&finder->cursors, (struct cursor){ layout, table, !layout->from.pattern });
			finder->reads_json |= layout->type == LAYOUT_JSON;
		}
	}
	return finder;
}

static int run_matcher(const struct row_finder *finder, const struct matcher *matcher, struct string_view text)
{
	return matcher->pattern ? pattern_match(matcher->pattern, text, finder->error) : 0;
}

static void set_fields(struct row_fields *row, const struct matcher *matcher)
{
	for (uint32_t i = 0; i < matcher->fields.count; i++) {
		const uint32_t field = matcher->fields.items[i];
		const struct string_view text = pattern_get_group(matcher->pattern, i);

		if (text.start)
			row_set_text(row, field, field == FIELD_INDENT ? text : string_view_trim(text));
	}
}

static void set_section_fields(struct cursor *cursor, const struct matcher *matcher)
{
	for (uint32_t i = 0; i < matcher->fields.count; i++) {
		const uint32_t field = matcher->fields.items[i];
		const struct string_view text = string_view_trim(pattern_get_group(matcher->pattern, i));

		if (text.start) {
			free(cursor->section_fields[field]);
			cursor->section_fields[field] = string_view_copy(text);
			cursor->section_field_mask |= (uint64_t)1 << field;
		}
	}
}

static struct row_fields *start_row(struct row_finder *finder, const struct cursor *cursor)
{
	finder->row.present = finder->row.name_bit = finder->row.parsed = 0;
	row_set_text(&finder->row, FIELD_FILE, finder->file);
	for (uint64_t left = cursor->section_field_mask; left; left &= left - 1) {
		const uint32_t field = (uint32_t)__builtin_ctzll(left);

		row_set_text(&finder->row, field, string_view_from(cursor->section_fields[field]));
	}
	return &finder->row;
}

/* A JSON object has its own terminator, and a record need not use its last line. */
static bool uses_unterminated_line(const struct row_finder *finder, const struct cursor *cursor)
{
	if (cursor->layout->type != LAYOUT_RECORD)
		return finder->is_unterminated && cursor->layout->type != LAYOUT_JSON;
	const uintptr_t last_line = (uintptr_t)cursor->record.items + cursor->record.count - cursor->last_line_length;

	for (uint32_t field = 0; cursor->last_line_length && field < FIELD_LIMIT; field++)
		if ((uintptr_t)row_get_text(&finder->row, field).start - last_line < cursor->last_line_length)
			return true;
	return false;
}

/* Returns 1, 0 if the conditions of the layout reject the row, or -1. */
static int end_row(struct row_finder *finder, struct cursor *cursor)
{
	const uint64_t earlier_value_count = finder->extraction->value_count;
	const int is_match = row_matches_conditions(&finder->row, cursor->table, &cursor->layout->where, finder->error);

	cursor->has_rows = true;
	if (is_match <= 0)
		return is_match;
	if (cursor->layout->is_mpi_window)
		return windows_add_event(&cursor->windows, &finder->row, finder->error) < 0 ? -1 : 1;
	if (extraction_add_row(finder->extraction, cursor->table, &finder->row, finder->error) < 0)
		return -1;
	if (finder->extraction->value_count > earlier_value_count && uses_unterminated_line(finder, cursor))
		extraction_warn(finder->extraction,
		                "the file ends without a newline, so the values of this line may be truncated");
	return 1;
}

static int end_record(struct row_finder *finder, struct cursor *cursor)
{
	const struct string_view text = line_buffer_get_text(&cursor->record);
	struct row_fields *row = start_row(finder, cursor);

	for (size_t i = 0; i < cursor->layout->matchers.count; i++) {
		const int found = run_matcher(finder, &cursor->layout->matchers.items[i], text);

		if (found < 0)
			return -1;
		if (found)
			set_fields(row, &cursor->layout->matchers.items[i]);
	}
	return end_row(finder, cursor);
}

static int close_section(struct row_finder *finder, struct cursor *cursor)
{
	const int result = cursor->record.count ? end_record(finder, cursor) : 0;

	cursor->record.count = cursor->last_line_length = 0;
	/* Without `from`, the next header opens a new section. */
	cursor->is_open = !cursor->layout->from.pattern && cursor->layout->type == LAYOUT_HEADER;
	cursor->has_header = cursor->has_rows = false;
	cursor->section_field_mask = 0;
	return result < 0 ? -1 : 0;
}

static void start_section(struct row_finder *finder, struct cursor *cursor, const struct matcher *matcher)
{
	cursor->table->section = ++finder->extraction->section_count;
	cursor->is_open = true;
	set_section_fields(cursor, matcher);
}

static int process_header(struct row_finder *finder, struct cursor *cursor, struct string_view line)
{
	const struct matcher *header = cursor->layout->matchers.items;
	const int found =
		cursor->is_open && cursor->layout->type == LAYOUT_HEADER ? run_matcher(finder, header, line) : 0;

	if (found <= 0)
		return found;
	if (!cursor->layout->from.pattern)
		cursor->section_field_mask = 0;
	start_section(finder, cursor, header);
	columns_read_header(&cursor->columns, cursor->layout, line);
	for (size_t i = 0; i < cursor->columns.indices.count && !finder->extraction->missing_column; i++)
		if (cursor->columns.indices.items[i] == SIZE_MAX)
			finder->extraction->missing_column = cursor->layout->columns.items[i].names;
	cursor->has_header = true;
	cursor->has_rows = false;
	return 1;
}

/* Returns 1 if `line` may contain a row, 0 if not, or -1. */
static int track_section(struct row_finder *finder, struct cursor *cursor, struct string_view line)
{
	const struct layout *layout = cursor->layout;
	const int opens = run_matcher(finder, &layout->from, line);

	if (opens < 0 || (opens && close_section(finder, cursor) < 0))
		return -1;
	if (opens)
		start_section(finder, cursor, &layout->from);
	int found = process_header(finder, cursor, line);

	if (found || !cursor->is_open)
		return found < 0 ? -1 : 0;
	/* Empty lines may occur anywhere in CSV, and between a title and its table. */
	if (!line.length && cursor->has_header && !cursor->columns.min_gap)
		return 1;
	if (!line.length && layout->type != LAYOUT_RECORD && !cursor->has_rows)
		return 0;
	if (!opens && (found = run_matcher(finder, &layout->until, line)))
		return found < 0 ? -1 : close_section(finder, cursor);
	if ((found = run_matcher(finder, &layout->heading, line)) > 0)
		set_section_fields(cursor, &layout->heading);
	return found < 0 ? -1 : 1;
}

static int process_line(struct row_finder *finder, struct cursor *cursor, struct string_view line)
{
	const struct layout *layout = cursor->layout;
	int found = layout->type == LAYOUT_JSON ? 0 : track_section(finder, cursor, line);

	if (found <= 0)
		return found;
	if (layout->type == LAYOUT_RECORD) {
		line_buffer_append(&cursor->record, line);
		cursor->last_line_length = finder->is_unterminated ? line.length + 1 : 0;
		return cursor->record.count < RECORD_LIMIT ? 0 : close_section(finder, cursor);
	}
	if (layout->type == LAYOUT_HEADER)
		found = cursor->has_header
		                ? columns_read_row(&cursor->columns, line, start_row(finder, cursor), finder->error)
		                : 0;
	else if ((found = run_matcher(finder, layout->matchers.items, line)) > 0)
		set_fields(start_row(finder, cursor), layout->matchers.items);
	return found > 0 ? end_row(finder, cursor) : found;
}

static bool is_object_start(struct string_view line)
{
	size_t marks = 0;

	for (size_t i = 0; i < line.length && marks < 2; i++)
		if (!isblank((unsigned char)line.start[i]) && line.start[i] != "{\""[marks++])
			return false;
	return marks > 0;
}

/* Profilers print NaN and infinity as printf() does. Returns the length of such a token, or 0. */
static size_t scan_non_finite_number(const char *at, const char *end)
{
	const char *word = at + (*at == '-'), *after = word;

	while (after < end && isalpha((unsigned char)*after))
		after++;
	return after - word >= 3 && (strncasecmp(word, "nan", 3) == 0 || strncasecmp(word, "inf", 3) == 0)
	               ? (size_t)(after - at)
	               : 0;
}

static void append_json_line(struct json_lines *lines, struct string_view line)
{
	char *out = VECTOR_RESERVE(&lines->text, lines->text.count + 2 * line.length + 1) + lines->text.count;
	bool in_string = false;

	for (const char *at = line.start, *end = at + line.length; at < end;) {
		const size_t skipped = in_string ? 0 : scan_non_finite_number(at, end);

		if (skipped) {
			out = mempcpy(out, "null", strlen("null"));
			at += skipped;
			continue;
		}
		if (in_string && *at == '\\' && at + 1 < end)
			*out++ = *at++;
		else if (*at == '"')
			in_string = !in_string;
		else if (!in_string)
			lines->depth = lines->depth + (*at == '{') - (*at == '}');
		*out++ = *at++;
		if (!lines->depth && at[-1] == '}')
			break;
	}
	*out++ = '\n';
	lines->text.count = (size_t)(out - lines->text.items);
}

/* `filter` is the text in the brackets of a path step: KEY=CHOICES. */
static bool matches_filter(json_t *object, struct string_view filter)
{
	const char *equals = memchr(filter.start, '=', filter.length);
	const size_t key_length = equals ? (size_t)(equals - filter.start) : 0;
	const char *text = json_string_value(json_object_getn(object, filter.start, key_length));

	return !equals ||
	       (text && columns_match_name(text, (struct string_view){ equals + 1, filter.length - key_length - 1 }));
}

/* `path` is /KEY/KEY..., and ends at a '|' or with the string. */
static const json_t *resolve_path(const json_t *value, const char *path)
{
	for (size_t length; *path == '/'; path += 1 + length)
		value = json_object_getn(value, path + 1, length = strcspn(path + 1, "/|"));
	return value;
}

/* A column name that starts with '/' is a path from `root`. */
static void set_json_fields(struct row_fields *row, const struct layout *layout, const json_t *object,
                            const json_t *root)
{
	for (size_t i = 0; i < layout->columns.count; i++) {
		const struct layout_column *column = &layout->columns.items[i];
		const json_t *value = nullptr;

		for (const char *at = column->names; *at && !value; at += strspn(at, "|")) {
			value = *at == '/' ? resolve_path(root, at) : json_object_getn(object, at, strcspn(at, "|"));
			at += strcspn(at, "|");
		}
		if (json_is_number(value))
			row_set_number(row, column->field, json_number_value(value));
		else if (json_is_string(value))
			row_set_text(row, column->field,
			             (struct string_view){ json_string_value(value), json_string_length(value) });
	}
}

/* Emits a row for each object that `path` selects from `value`, whose key is `key`. Returns 0 or -1. */
static int emit_json_rows(struct row_finder *finder, struct cursor *cursor, const json_t *root, json_t *value,
                          const char *key, const char *path)
{
	path += *path == '.';
	if (!json_is_object(value))
		return 0;
	if (!*path) {
		row_set_text(start_row(finder, cursor), FIELD_NAME, string_view_from(key));
		set_json_fields(&finder->row, cursor->layout, value, root);
		return end_row(finder, cursor) < 0 ? -1 : 0;
	}
	const struct string_view keys = { path, strcspn(path, ".[") };
	const char *rest = path + keys.length;
	const struct string_view filter = { rest + (*rest == '['), *rest == '[' ? strcspn(rest + 1, "]") : 0 };
	json_t *child;

	rest = filter.start + filter.length + (filter.start[filter.length] == ']');
	json_object_foreach(value, key, child) {
		if (!columns_match_name(key, keys))
			continue;
		for (size_t i = 0; i < (json_is_array(child) ? json_array_size(child) : 1); i++) {
			json_t *item = json_is_array(child) ? json_array_get(child, i) : child;

			if (matches_filter(item, filter) && emit_json_rows(finder, cursor, root, item, key, rest) < 0)
				return -1;
		}
	}
	return 0;
}

static int process_json_line(struct row_finder *finder, struct string_view line)
{
	struct json_lines *lines = &finder->json;
	json_error_t parse_error;
	int result = 0;

	if (!lines->depth && !is_object_start(line))
		return 0;
	if (!lines->depth) {
		lines->text.count = 0;
		lines->first_line = finder->extraction->line;
	}
	append_json_line(lines, line);
	if (lines->text.count > JSON_LIMIT_MIB * MIB)
		return FAIL(finder->error, "the JSON object that starts on line %zu has more than %d MiB",
		            lines->first_line, JSON_LIMIT_MIB);
	if (lines->depth)
		return 0;
	json_t *root = json_loadb(lines->text.items, lines->text.count, JSON_DECODE_INT_AS_REAL, &parse_error);

	if (!root)
		extraction_warn(finder->extraction,
		                "the JSON object that ends here is ignored; syntax error on line %zu: %s",
		                lines->first_line + (size_t)parse_error.line - 1, parse_error.text);
	for (size_t i = 0; i < finder->cursors.count && result == 0; i++) {
		struct cursor *cursor = &finder->cursors.items[i];

		if (cursor->layout->type == LAYOUT_JSON)
			result = emit_json_rows(finder, cursor, root, root, "", cursor->layout->json_path);
	}
	json_decref(root);
	return result;
}

static int record_linked_report(struct row_finder *finder, struct string_view line)
{
	struct pattern *pattern = finder->extraction->format->link.pattern;
	const int found = pattern ? pattern_match(pattern, line, finder->error) : 0;
	const struct string_view path = found > 0 ? pattern_get_group(pattern, 0) : (struct string_view){};

	if (path.length)
		string_list_add_owned(&finder->extraction->linked_reports, string_view_copy(path));
	return found < 0 ? -1 : 0;
}

static int add_error_location(const struct row_finder *finder)
{
	error_add_prefix(finder->error, "%s:%zu: ", finder->extraction->file, finder->extraction->line);
	return -1;
}

/* For the unterminated last line. Returns 1 if the format shows that it is incomplete, 0 if not, or -1. */
static int detect_truncation(struct row_finder *finder, struct string_view line)
{
	struct pattern *pattern = finder->extraction->format->truncated_line;
	const int found = pattern ? pattern_match(pattern, line, finder->error) : 0;

	finder->is_unterminated = true;
	finder->extraction->has_warned = false; /* an earlier warning must not suppress the one about this line */
	if (found > 0)
		extraction_warn(finder->extraction,
		                "the report is truncated, so this line is ignored; supply the complete report");
	return found;
}

int row_finder_add_line(struct row_finder *finder, struct string_view line, bool is_unterminated)
{
	int was_row = 0;

	finder->extraction->line++;
	if (finder->extraction->format->strips_rank_prefix)
		line = rank_prefix_strip(line, &finder->scratch);
	const int is_truncated = is_unterminated ? detect_truncation(finder, line) : 0;

	if (is_truncated)
		return is_truncated < 0 ? add_error_location(finder) : 0;
	if (record_linked_report(finder, line) < 0 || (finder->reads_json && process_json_line(finder, line) < 0))
		return add_error_location(finder);
	for (size_t i = 0; i < finder->cursors.count; i++) {
		const int result = process_line(finder, &finder->cursors.items[i], line);

		if (result < 0)
			return add_error_location(finder);
		was_row |= result;
	}
	return was_row;
}

int row_finder_end(struct row_finder *finder)
{
	if (finder->json.depth)
		extraction_warn(finder->extraction, "the JSON object that starts on line %zu is truncated",
		                finder->json.first_line);
	for (size_t i = 0; i < finder->cursors.count; i++) {
		struct cursor *cursor = &finder->cursors.items[i];

		if (finder->is_unterminated && cursor->has_header && cursor->has_rows &&
		    !cursor->columns.is_interrupted && cursor->columns.may_be_truncated) {
			error_format(finder->error,
			             "the file is truncated within this row; supply the complete report");
			return add_error_location(finder);
		}
		if (close_section(finder, cursor) < 0)
			return add_error_location(finder);
		for (size_t j = 0; j < cursor->windows.all.count; j++)
			if (window_fill_row(&cursor->windows.all.items[j], start_row(finder, cursor)) &&
			    extraction_add_row(finder->extraction, cursor->table, &finder->row, finder->error) < 0)
				return add_error_location(finder);
	}
	return 0;
}

void row_finder_free(struct row_finder *finder)
{
	for (size_t i = 0; i < finder->cursors.count; i++) {
		struct cursor *cursor = &finder->cursors.items[i];

		for (size_t field = 0; field < FIELD_LIMIT; field++)
			free(cursor->section_fields[field]);
		columns_free(&cursor->columns);
		free(cursor->record.items);
		free(cursor->windows.all.items);
		map_free(&cursor->windows.indices);
	}
	free(finder->cursors.items);
	free(finder->json.text.items);
	free(finder->scratch.items);
	free(finder);
}
