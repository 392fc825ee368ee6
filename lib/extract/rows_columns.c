#include "extract/rows_columns.h"

#include <ctype.h>

static constexpr char GAP_SEPARATOR = '\x1f';

static bool is_word_separator(char character)
{
	return character == ' ' || character == '_' || character == '-';
}

/* Advances `*name` and `*choice` past their common prefix, ignoring case and word separators. */
static void skip_common_prefix(const char **name, const char **choice, const char *end)
{
	for (;; ++*name, ++*choice) {
		while (is_word_separator(**name))
			++*name;
		while (*choice < end && is_word_separator(**choice))
			++*choice;
		if (*choice == end || **choice == '*' ||
		    tolower((unsigned char)**name) != tolower((unsigned char)**choice))
			return;
	}
}

static bool matches_alternative(const char *name, const char *choice, const char *end)
{
	skip_common_prefix(&name, &choice, end);
	if (choice == end || *choice != '*')
		return choice == end && !*name;
	for (;; name++) {
		while (is_word_separator(*name))
			name++;
		const char *tail = name, *requested = choice + 1;

		skip_common_prefix(&tail, &requested, end);
		if ((requested == end && !*tail) || !*name)
			return requested == end;
	}
}

bool columns_match_name(const char *name, struct string_view choices)
{
	for (const char *at = choices.start, *end = at + choices.length, *bar; at < end; at = bar + 1) {
		if (!(bar = memchr(at, '|', (size_t)(end - at))))
			bar = end;
		if (matches_alternative(name, at, bar))
			return true;
	}
	return false;
}

static size_t split_line(struct columns *columns, struct string_view line)
{
	char *out = VECTOR_RESERVE(&columns->line, line.length + 1);

	*(char *)mempcpy(out, line.start, line.length) = '\0';
	for (const char *in = out + strspn(out, " \t"); columns->min_gap;) {
		const size_t gap = strspn(in, " \t");

		if (gap >= columns->min_gap) {
			in += gap;
			*out++ = GAP_SEPARATOR;
		} else if (!(*out++ = *in++)) {
			break;
		}
	}
	columns->csv.next = columns->line.items;
	return csv_read_row(&columns->csv) ? columns->csv.cells.count : 0;
}

/* Two spaces are required between columns only if a column name contains a space. */
static void choose_separator(struct columns *columns, struct string_view line)
{
	for (const char *separator = "\t;,|"; *separator; separator++) {
		if (memchr(line.start, *separator, line.length)) {
			columns->csv.separator = *separator;
			columns->min_gap = 0;
			return;
		}
	}
	columns->csv.separator = GAP_SEPARATOR;
	columns->min_gap = 1;
	const size_t words = split_line(columns, line);

	columns->min_gap = 2;
	const size_t names = split_line(columns, line);

	columns->min_gap = names == words || names == 1 ? 1 : 2;
}

void columns_read_header(struct columns *columns, const struct layout *layout, struct string_view line)
{
	columns->layout = layout;
	choose_separator(columns, line);
	columns->count = columns->min_cell_count = split_line(columns, line);
	columns->had_number = 0;
	columns->name_index = SIZE_MAX;
	columns->indices.count = 0;
	for (size_t i = 0; i < layout->columns.count; i++) {
		const struct layout_column *column = &layout->columns.items[i];
		const struct string_view names = string_view_from(column->names);
		size_t index = 0;

		while (index < columns->count && !columns_match_name(csv_get_cell(&columns->csv, index), names))
			index++;
		VECTOR_PUSH(&columns->indices, index < columns->count ? index : SIZE_MAX);
		if (column->field == FIELD_NAME)
			columns->name_index = columns->indices.items[i];
	}
}

static struct string_view join_name(struct columns *columns, size_t extra_count, size_t line_length)
{
	char *start = VECTOR_RESERVE(&columns->joined_name, 2 * line_length + 1), *out = start;

	for (size_t i = 0; i <= extra_count; i++) {
		if (i && !columns->min_gap)
			*out++ = columns->csv.separator;
		if (i)
			*out++ = ' ';
		out = stpcpy(out, csv_get_cell(&columns->csv, columns->name_index + i));
	}
	return (struct string_view){ start, (size_t)(out - start) };
}

static bool starts_like_number(const char *text)
{
	return isdigit((unsigned char)text[strspn(text, "+-.,")]);
}

/* A total that was added in a spreadsheet. "total" in lower case and "Sum" are plausible function names. */
static bool is_total(const struct columns *columns, size_t index)
{
	const char *cell = csv_get_cell(&columns->csv, index);

	return isupper((unsigned char)*cell) &&
	       columns_match_name(cell, string_view_from("Total|Total:|Totals|Subtotal|Grand total"));
}

/* The cell of the current line for the header column `index`. */
static const char *get_cell(const struct columns *columns, size_t index, size_t extra_count)
{
	return csv_get_cell(&columns->csv, index + (index > columns->name_index ? extra_count : 0));
}

/* Extra cells that end in digits come from an unquoted number, not from the name. */
static bool ends_in_digits(const struct columns *columns, size_t extra_count)
{
	const char *last = csv_get_cell(&columns->csv, columns->name_index + extra_count);

	return *last && !last[strspn(last, "0123456789.")];
}

/* Whether the line has numbers in the same columns as earlier rows, and a numeric name only if an earlier row did. */
static bool matches_earlier_rows(const struct columns *columns, size_t count, size_t extra_count)
{
	if (count < columns->min_cell_count || (extra_count && ends_in_digits(columns, extra_count)))
		return false;
	for (size_t i = 0; i < columns->indices.count; i++) {
		const size_t index = columns->indices.items[i];
		const bool had_number = columns->had_number >> i & 1;

		if (index == SIZE_MAX || had_number == (index == columns->name_index))
			continue;
		const char *cell = get_cell(columns, index, extra_count);

		if (had_number ? !starts_like_number(cell)
		               : locale_number_parse(cell, strlen(cell), false, &(struct locale_number){}))
			return false;
	}
	return true;
}

/* CSV in a job's output has no end marker, and messages may interrupt it. After a line that is not a row, the next row
 * must therefore match the header or the earlier rows. Returns 1 if the line may be a row, 0 if not, or -1. */
static int accept_csv_line(const struct columns *columns, size_t count, size_t extra_count, struct error *error)
{
	if (columns->is_interrupted && columns->had_number && count != columns->count &&
	    !matches_earlier_rows(columns, count, extra_count))
		return 0;
	if (count && columns->csv.ends_in_quotes)
		return FAIL(error, "a quoted cell does not end on its line; remove the line break from it");
	return count >= 2 && 2 * count >= columns->count && !is_total(columns, 0) &&
	       !is_total(columns, columns->name_index);
}

static int read_row(struct columns *columns, struct string_view line, struct row_fields *row, struct error *error)
{
	const size_t count = split_line(columns, line),
		     extra_count = count > columns->count ? count - columns->count : 0;
	const int accepted = columns->min_gap ? 1 : accept_csv_line(columns, count, extra_count, error);
	uint64_t numbers = 0;
	bool has_number = false, may_be_truncated = false;

	if (accepted <= 0)
		return accepted;
	for (size_t i = 0; i < columns->layout->columns.count; i++) {
		const size_t index = columns->indices.items[i];

		if (index == SIZE_MAX)
			continue;
		const char *cell = get_cell(columns, index, extra_count);

		/* In whitespace-separated columns, an empty cell would shift the following cells. */
		if (index >= count && columns->min_gap)
			return 0;
		may_be_truncated |= index + 1 == count && count < columns->min_cell_count;
		numbers |= (uint64_t)starts_like_number(cell) << i;
		has_number |= index != columns->name_index && starts_like_number(cell);
		row_set_text(row, columns->layout->columns.items[i].field, string_view_from(cell));
	}
	if (!has_number || (extra_count && columns->name_index == SIZE_MAX))
		return 0;
	if (extra_count && !columns->min_gap && ends_in_digits(columns, extra_count))
		return FAIL(error,
		            "the row has %zu cells and the header %zu; put quotes around numbers with a '%c' in them",
		            count, columns->count, columns->csv.separator);
	if (extra_count)
		row_set_text(row, FIELD_NAME, join_name(columns, extra_count, line.length));
	columns->may_be_truncated = may_be_truncated;
	columns->had_number |= numbers;
	columns->min_cell_count = min_size(columns->min_cell_count, count);
	return 1;
}

int columns_read_row(struct columns *columns, struct string_view line, struct row_fields *row, struct error *error)
{
	const int result = read_row(columns, line, row, error);

	columns->is_interrupted = result == 0;
	return result;
}

void columns_free(struct columns *columns)
{
	csv_close(&columns->csv);
	free(columns->line.items);
	free(columns->indices.items);
	free(columns->joined_name.items);
}
