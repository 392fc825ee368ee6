/* The table as lines of text cells, for the text, Markdown and HTML formats. */
#pragma once

#include "diagnosis/diagnosis.h"

struct grid_cell {
	char *text; /* free of control characters */
	enum metric_grade grade;
};

struct grid_line {
	char *label;
	uint32_t depth;
	bool starts_block;
	bool is_tree_root;
	const struct row *row;   /* nullptr for a heading or a region */
	struct grid_cell *cells; /* nullptr if it has a row; see grid_get_cell() */
	int decimals;            /* of a row */
};

struct grid_note {
	const char *tag; /* "Warning", or nullptr for a plain line */
	char *text;      /* free of control characters */
	enum metric_grade grade;
	bool is_of_mpi_phase;
};

struct grid {
	const struct analysis *analysis;
	const char *title;      /* of the table; nullptr if there is only one */
	struct grid *mpi_phase; /* the second table, without notes or findings; or nullptr */
	size_t column_count;
	VECTOR(struct grid_line) lines; /* the first is the heading */
	bool is_list;                   /* of regions, whose names may be of any length */
	VECTOR(struct grid_note) notes;
	char *findings_heading;      /* the heading of the findings, or nullptr if they need none */
	struct string_list findings; /* free of control characters, like their heading */
};

struct grid grid_make(const struct analysis *analysis, const struct diagnosis *diagnosis);

/* Enough for any double with "%.9f%%". */
constexpr size_t GRID_CELL_SIZE = 328;

/* The cell of `line` in `column`. That of a metric is formatted on demand, into `buffer`. */
struct grid_cell grid_get_cell(const struct grid *grid, const struct grid_line *line, size_t column,
                               char buffer[static GRID_CELL_SIZE]);

/* The same, with a text that is valid until the end of the enclosing block. */
#define GRID_CELL(grid, line, column) grid_get_cell(grid, line, column, (char[GRID_CELL_SIZE]){})

void grid_free(struct grid *grid);
