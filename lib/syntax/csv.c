#include "syntax/csv.h"

#include "base/text.h"
#include "io/stream.h"
#include "syntax/locale_number.h"

#include <string.h>

#define NO_BREAK_SPACE "\u00a0"

static constexpr int32_t SAMPLE_SIZE = 16 * KIB;

/* The first that most lines have: a file with tabs or semicolons may have a comma in every number. */
static char find_separator(const char *sample)
{
	for (const char *separator = "\t;"; *separator; separator++) {
		size_t lines = 0, lines_with = 0;

		for (const char *at = sample + strspn(sample, " \r\n"); *at; at += strspn(at, " \r\n")) {
			const size_t length = strcspn(at, "\r\n");
			const bool has_separator = memchr(at, *separator, length) != nullptr;

			lines += has_separator || memchr(at, ',', length);
			lines_with += has_separator;
			at += length;
		}
		if (2 * lines_with >= max_size(lines, 1))
			return *separator;
	}
	return ',';
}

static char find_decimal_mark(const char *sample, char separator)
{
	char *copy = text_copy(sample);
	struct csv_reader rows = { .separator = separator, .text = copy, .next = copy };
	size_t points = 0, commas = 0;

	while (csv_read_row(&rows)) {
		for (size_t i = 0; i < rows.cells.count; i++) {
			struct locale_number parsed;

			if (locale_number_parse(rows.cells.items[i], strlen(rows.cells.items[i]), false, &parsed)) {
				points += parsed.proves[MARK_POINT];
				commas += parsed.proves[MARK_COMMA];
			}
		}
	}
	csv_close(&rows);
	return (char)(commas > points ? ',' : points || separator != ';' ? '.' : 0);
}

void csv_open_text(struct csv_reader *reader, const char *name, char *text)
{
	static const char byte_order_mark[] = "\xef\xbb\xbf", hint[] = "sep=";
	char *next = text + (text_starts_with(text, byte_order_mark) ? strlen(byte_order_mark) : 0);
	AUTO_FREE char *sample = text_format("%.*s", SAMPLE_SIZE, next);

	*reader = (struct csv_reader){ name, .separator = find_separator(sample), .text = text, .next = next,
		                       .next_line = 1 };
	if (text_starts_with(next, hint) && next[strlen(hint)]) {
		reader->separator = next[strlen(hint)];
		reader->next += strlen(hint);
	}
	reader->decimal_mark = find_decimal_mark(sample, reader->separator);
}

int csv_open(struct csv_reader *reader, const char *path, struct error *error)
{
	size_t size;
	char *text = stream_load(path, 4 * GIB, &size, error);

	*reader = (struct csv_reader){};
	if (!text)
		return -1;
	csv_open_text(reader, path, text);
	return strlen(text) == size ? 0 : FAIL(error, "%s: is not plain text; save it as CSV in UTF-8", path);
}

/* Removes the quotes of the cell at `next`, in place, and returns where its text ends. */
static char *unquote_cell(struct csv_reader *reader, char *out)
{
	char *in = reader->next + 1;

	for (; !(reader->ends_in_quotes = !*in) && (in[0] != '"' || in[1] == '"'); in++) {
		in += *in == '"'; /* the first of a doubled quote */
		reader->next_line += *in == '\n';
		*out++ = *in;
	}
	reader->next = in + !reader->ends_in_quotes;
	return out;
}

static void normalize_spaces(char *text)
{
	char *out = text;

	for (; *text; text++) {
		const bool is_space = text[0] == NO_BREAK_SPACE[0] && text[1] == NO_BREAK_SPACE[1];

		*out++ = (char)(is_space ? ' ' : *text);
		text += is_space;
	}
	*out = '\0';
}

/* Returns whether the row has another cell. */
static bool parse_cell(struct csv_reader *reader)
{
	char *const cell = reader->next += reader->keeps_blanks ? 0 : strspn(reader->next, " ");
	char *out = *cell == '"' ? unquote_cell(reader, cell) : cell, *in = reader->next;

	while (*in && *in != reader->separator && *in != '\n' && *in != '\r')
		*out++ = *in++;
	const char stop = *in;

	reader->next = in + (stop != '\0') + (stop == '\r' && in[1] == '\n');
	*out = '\0';
	normalize_spaces(cell);
	VECTOR_PUSH(&reader->cells, reader->keeps_blanks ? cell : text_trim(cell));
	return stop == reader->separator;
}

/* A spreadsheet that reads a tab-separated file as comma-separated saves each row as one quoted cell. */
static void unwrap_row(struct csv_reader *reader)
{
	char *const row = reader->next;

	if (reader->separator != '\t' || *row != '"')
		return;
	const size_t closing = 1 + strcspn(row + 1, "\"\r\n");

	if (row[closing] == '"' && strchr("\r\n", row[closing + 1]) && memchr(row, '\t', closing)) {
		row[closing] = '\t';
		reader->next++;
	}
}

bool csv_read_row(struct csv_reader *reader)
{
	for (reader->cells.count = 0; !reader->cells.count && *reader->next; reader->next_line++) {
		reader->line = reader->next_line;
		reader->ends_in_quotes = false;
		unwrap_row(reader);
		while (parse_cell(reader))
			continue;
		while (reader->cells.count && !*reader->cells.items[reader->cells.count - 1])
			reader->cells.count--;
	}
	return reader->cells.count > 0;
}

const char *csv_get_cell(const struct csv_reader *reader, size_t column)
{
	return column < reader->cells.count ? reader->cells.items[column] : "";
}

int csv_parse_number(const struct csv_reader *reader, size_t column, const char *description, double *number,
                     struct error *error)
{
	const char *cell = csv_get_cell(reader, column);
	struct locale_number parsed;

	if (!*cell)
		return FAIL(error, "%s:%zu: %s is missing from column %zu", reader->name, reader->line, description,
		            column + 1);
	if (!locale_number_parse(cell, strlen(cell), false, &parsed))
		return FAIL(error, "%s:%zu: %s is '%.40s', which is no number", reader->name, reader->line, description,
		            cell);
	if (!reader->decimal_mark && parsed.value[MARK_POINT] != parsed.value[MARK_COMMA])
		return FAIL(error,
		            "%s:%zu: %s is '%s', which may hold decimals or thousands; save it with more decimals",
		            reader->name, reader->line, description, cell);
	*number = (double)parsed.value[reader->decimal_mark == ',' ? MARK_COMMA : MARK_POINT];
	return 0;
}

void csv_close(struct csv_reader *reader)
{
	free(reader->cells.items);
	free(reader->text);
	*reader = (struct csv_reader){};
}

void csv_write_text(const char *text, FILE *out)
{
	AUTO_FREE char *printable = text_make_printable(text);
	const char first = printable[strspn(printable, " ")];
	const char *quote = strpbrk(printable, ",;\"") ? "\"" : "";

	fprintf(out, "%s%s", quote, first && strchr("=+-@", first) ? "'" : "");
	for (const char *at = printable; *at; at++) {
		if (*at == '"')
			fputc('"', out);
		fputc(*at, out);
	}
	fputs(quote, out);
}
