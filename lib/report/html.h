/* HTML tables. pipelines/html/page.css defines the classes. A failure to write stays in the stream. */
#pragma once

#include "base/text.h"
#include "syntax/markup.h"

#include <stdio.h>

/* Starts a table with the nullptr-terminated `headings`. Column i is left-aligned if `alignment[i]` is '<', and
 * otherwise right-aligned. Each row starts with html_begin_row(), which writes its first cell. */
void html_begin_table(FILE *out, const char *alignment, const char *const *headings);
void html_begin_row(FILE *out, const char *text);
void html_end_table(FILE *out);

/* Cells. Each shows a number that is not finite as "n/a". */
void html_write_text_cell(FILE *out, const char *text); /* left-aligned; wraps only if it is long */
void html_write_number_cell(FILE *out, double number, int decimals);
void html_write_time_cell(FILE *out, double time, const char *time_unit); /* as a rawdata document gives both */
void html_write_heat_cell(FILE *out, double percent);                     /* an efficiency, on its colour */
void html_write_bar_cell(FILE *out, double percent);                      /* a share, with a bar of that length */

/* The coloured part of a heat cell, for a cell with attributes of its own. */
void html_write_heat(FILE *out, double percent, const char *text);
