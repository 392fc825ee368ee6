/* A table of any length that is written row by row: as text, as CSV, or as JSON objects. */
#pragma once

#include "syntax/options.h"

enum listing_format { LISTING_TABLE, LISTING_CSV, LISTING_JSON };

/* --format, whose choices are in the order of enum listing_format. */
extern const struct option_spec listing_option;

struct listing_column {
	const char *key;     /* in CSV and JSON; nullptr to leave it out of them */
	const char *heading; /* in text; nullptr to omit the column */
	int width;           /* in text; 0 for a left-aligned last column */
	int decimals;        /* in text */
};

/* `text`, or `number` if that is nullptr. NAN is not available. */
struct listing_cell {
	const char *text;
	double number;
};

struct listing {
	FILE *out;
	enum listing_format format;
	const struct listing_column *columns;
	size_t column_count;
	bool has_rows;
};

#define LISTING_NUMBER(value) ((struct listing_cell){ nullptr, (double)(value) })
#define LISTING_TEXT(text) ((struct listing_cell){ text, 0 })

/* Writes the heading. `columns` must outlive the listing. */
struct listing listing_begin(FILE *out, enum listing_format format, const struct listing_column *columns, size_t count);

/* `cells` has an item for each column. */
void listing_write_row(struct listing *listing, const struct listing_cell *cells);

/* The first `count` cells as they are written, for rows with a common prefix. The caller frees the text. */
[[nodiscard]] char *listing_format_prefix(const struct listing *listing, const struct listing_cell *cells,
                                          size_t count);

/* Writes a row of `prefix`, and of `rest` in the columns from index `count` on. */
void listing_write_prefixed_row(struct listing *listing, const char *prefix, size_t count,
                                const struct listing_cell *rest);

void listing_end(const struct listing *listing);
