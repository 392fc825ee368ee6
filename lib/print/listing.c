#include "print/listing.h"

#include "base/number.h"
#include "base/text.h"
#include "syntax/csv.h"
#include "syntax/json.h"

#include <math.h>
#include <string.h>

const struct option_spec listing_option = { "--format", "-f", OPTION_CHOICE, "table|csv|json", "what to print" };

static bool is_column_shown(const struct listing *listing, const struct listing_column *column)
{
	return listing->format == LISTING_TABLE ? column->heading : column->key;
}

static bool is_first_column(const struct listing *listing, const struct listing_column *column)
{
	while (column-- > listing->columns)
		if (is_column_shown(listing, column))
			return false;
	return true;
}

static void write_right_aligned(const char *text, size_t character_count, int width, FILE *out)
{
	for (int64_t i = (int64_t)character_count; i < width; i++)
		putc_unlocked(' ', out);
	fputs_unlocked(text, out);
}

/* As "%*.*f", which is several times slower. */
static void write_fixed_number(const struct listing_column *column, double number, FILE *out)
{
	const uint32_t decimals = (uint32_t)column->decimals;
	char text[1 + NUMBER_BUFFER_SIZE] = "-";

	if (fabs(number) >= 1e9 || decimals > 9) {
		fprintf(out, "%*.*f", column->width, column->decimals, number);
		return;
	}
	char *end = number_format_scaled(text + (signbit(number) != 0), number_scale(fabs(number), decimals), decimals);

	*end = '\0';
	write_right_aligned(text, (size_t)(end - text), column->width, out);
}

static void write_text_cell(const struct listing_column *column, struct listing_cell cell, FILE *out)
{
	if (!cell.text && isfinite(cell.number)) {
		write_fixed_number(column, cell.number, out);
		return;
	}
	AUTO_FREE char *text = text_make_printable(cell.text ? cell.text : "-");

	write_right_aligned(text, column->width ? text_count_characters(text) : 0, column->width, out);
}

/* Most text needs no escape in either format. */
static bool is_plain_text(const char *text)
{
	for (const char *at = text; *at; at++)
		if (*at < ' ' || *at > '~' || *at == '"' || *at == '\\' || *at == ',' || *at == ';')
			return false;
	return !*text || !strchr(" =+-@", *text);
}

static void write_data_cell(bool is_json, struct listing_cell cell, FILE *out)
{
	char digits[NUMBER_BUFFER_SIZE];

	if (!cell.text && isfinite(cell.number)) {
		fwrite_unlocked(digits, 1, (size_t)(number_format(digits, cell.number) - digits), out);
	} else if (!cell.text) {
		fputs_unlocked(is_json ? "null" : "", out);
	} else if (is_plain_text(cell.text)) {
		fputs_unlocked(is_json ? "\"" : "", out);
		fputs_unlocked(cell.text, out);
		fputs_unlocked(is_json ? "\"" : "", out);
	} else if (is_json) {
		json_auto_t *string = json_make_text(cell.text);

		json_dumpf(string, out, JSON_ENCODE_ANY);
	} else {
		csv_write_text(cell.text, out);
	}
}

static void write_cells(const struct listing *listing, size_t from, size_t to, const struct listing_cell *cells,
                        FILE *out)
{
	for (const struct listing_column *column = listing->columns + from; column < listing->columns + to;
	     column++, cells++) {
		if (!is_column_shown(listing, column))
			continue;
		if (listing->format == LISTING_TABLE) {
			fputs_unlocked(is_first_column(listing, column) ? "" : "  ", out);
			write_text_cell(column, *cells, out);
			continue;
		}
		if (!is_first_column(listing, column))
			putc_unlocked(',', out);
		if (listing->format == LISTING_JSON) {
			putc_unlocked('"', out);
			fputs_unlocked(column->key, out);
			fputs_unlocked("\":", out);
		}
		write_data_cell(listing->format == LISTING_JSON, *cells, out);
	}
}

struct listing listing_begin(FILE *out, enum listing_format format, const struct listing_column *columns, size_t count)
{
	struct listing listing = { out, format, columns, count };

	if (format == LISTING_JSON) {
		fputc('[', out);
		return listing;
	}
	AUTO_FREE struct listing_cell *headings = memory_alloc(count, sizeof *headings);

	for (size_t i = 0; i < count; i++)
		headings[i].text = format == LISTING_TABLE ? columns[i].heading : columns[i].key;
	listing_write_row(&listing, headings);
	return listing;
}

void listing_write_row(struct listing *listing, const struct listing_cell *cells)
{
	listing_write_prefixed_row(listing, "", 0, cells);
}

char *listing_format_prefix(const struct listing *listing, const struct listing_cell *cells, size_t count)
{
	char *text;
	size_t size;
	FILE *out = memory_require(open_memstream(&text, &size));

	write_cells(listing, 0, count, cells, out);
	fclose(out);
	return text;
}

void listing_write_prefixed_row(struct listing *listing, const char *prefix, size_t count,
                                const struct listing_cell *rest)
{
	const bool is_json = listing->format == LISTING_JSON;

	if (is_json)
		fputs_unlocked(listing->has_rows ? ",\n{" : "\n{", listing->out);
	fputs_unlocked(prefix, listing->out);
	write_cells(listing, count, listing->column_count, rest, listing->out);
	putc_unlocked(is_json ? '}' : '\n', listing->out);
	listing->has_rows = true;
}

void listing_end(const struct listing *listing)
{
	if (listing->format == LISTING_JSON)
		fputs("\n]\n", listing->out);
}
