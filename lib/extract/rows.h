/* Finds the rows of one report format in the lines of one file, and adds them to its extraction. */
#pragma once

#include "extract/extraction.h"
#include "syntax/line_reader.h"

/* Returns `line` without its rank prefix: "12: " from srun --label, "[1,12]<stdout>:" from Open MPI's --tag-output, or
 * "[12] " from -prepend-rank in MPICH and Intel MPI. The result may point into `scratch`, until the next call. */
struct string_view rank_prefix_strip(struct string_view line, struct line_buffer *scratch);

/* `file` is the name for messages. Failures set `error`. All arguments must outlive the finder. */
[[nodiscard]] struct row_finder *row_finder_new(struct extraction *extraction, const char *file, struct error *error);

/* Processes the next line, which has no terminator. `is_unterminated` means that it had none in the file either,
 * and so may be truncated. Returns 1 if it is a row, 0 if not, or -1. */
[[nodiscard]] int row_finder_add_line(struct row_finder *finder, struct string_view line, bool is_unterminated);

/* Emits the rows that are complete only at the end of the file. Fails if the file ends within a cell that a figure
 * uses. Returns 0 or -1. */
[[nodiscard]] int row_finder_end(struct row_finder *finder);

void row_finder_free(struct row_finder *finder);
