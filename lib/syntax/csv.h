/* A CSV file as a program wrote it or a spreadsheet saved it again: with tabs, semicolons or commas, quoted cells, any
 * line ends, a byte order mark, empty rows and columns, and a decimal point or comma. */
#pragma once

#include "base/error.h"
#include "base/memory.h"

#include <stdio.h>

struct csv_reader {
	const char *name;     /* for messages */
	size_t line;          /* of the current row */
	VECTOR(char *) cells; /* of the current row: trimmed, and without the empty ones at its end */
	bool keeps_blanks;    /* set it to have cells untrimmed */
	bool ends_in_quotes;  /* the text stopped within a quoted cell of the current row */
	char separator;
	char decimal_mark; /* or 0 if the first rows do not show it */
	char *text, *next;
	size_t next_line;
};

/* Loads the file `path`, which must outlive the reader. Close the reader even if this fails. */
[[nodiscard]] int csv_open(struct csv_reader *reader, const char *path, struct error *error);

/* The same for text in memory, of which the reader takes ownership. */
void csv_open_text(struct csv_reader *reader, const char *name, char *text);

/* Moves to the next row that is not empty. False at the end. Cells are valid until the reader is closed. */
bool csv_read_row(struct csv_reader *reader);

/* A cell of the current row, counted from 0; "" past its end. */
const char *csv_get_cell(const struct csv_reader *reader, size_t column);

/* Reads a cell as a finite number, with or without marks between the thousands. `description` names it in the error. */
[[nodiscard]] int csv_parse_number(const struct csv_reader *reader, size_t column, const char *description,
                                   double *number, struct error *error);

void csv_close(struct csv_reader *reader);

/* Writes a user's text as one field, which stays on its line and which no spreadsheet evaluates as a formula. */
void csv_write_text(const char *text, FILE *out);
