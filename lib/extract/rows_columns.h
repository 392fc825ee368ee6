/* Rows whose fields are located by the column names in a header: CSV, or whitespace-separated columns. */
#pragma once

#include "extract/extraction.h"
#include "syntax/csv.h"

/* All zero is ready for a header. */
struct columns {
	const struct layout *layout;
	struct csv_reader csv; /* splits `line` */
	VECTOR(char) line;
	size_t min_gap;           /* the spaces that separate two columns; 0 for CSV */
	size_t count;             /* in the header */
	size_t name_index;        /* of the column that absorbs the extra cells of a row */
	VECTOR(size_t) indices;   /* for each column of the layout; SIZE_MAX if the header does not have it */
	VECTOR(char) joined_name; /* the name and the extra cells */
	uint64_t had_number;      /* in some row so far; a bit for each column of the layout */
	size_t min_cell_count;    /* of the cells in a row so far */
	bool is_interrupted;      /* the previous line was not a row */
	bool may_be_truncated;    /* the latest row has fewer cells than any before it, and its last cell is used */
};

void columns_read_header(struct columns *columns, const struct layout *layout, struct string_view line);

/* Sets fields of `row`, which are valid until the next call. Returns 1, 0 if `line` is not a row, or -1. */
[[nodiscard]] int columns_read_row(struct columns *columns, struct string_view line, struct row_fields *row,
                                   struct error *error);

/* Whether `name` matches one of `choices`, which are separated by | and may contain one wildcard *. Case, spaces, _ and
 * - are ignored. */
bool columns_match_name(const char *name, struct string_view choices);

void columns_free(struct columns *columns);
