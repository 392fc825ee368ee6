/* Detects the report formats in a file. */
#pragma once

#include "extract/extraction.h"
#include "syntax/options.h"

/* Adds the rows of the file `path` ("-" is standard input) to `extractions`, which came from extractions_new(rules). */
[[nodiscard]] int extract_read_file(const struct rules *rules, const char *path, struct extraction *extractions,
                                    struct error *error);

/* The next two, for planning, read only the head and the tail of a file, where a job prints its reports. */

/* Whether report-rawdata would recognise `path` with `options`. Options of other commands are ignored. */
bool extract_is_report(const char *path, const struct options *options);

/* Adds to `paths` the existing reports that the job output `path` links to, according to the built-in rules. */
void extract_add_linked_reports(const char *path, struct string_list *paths);
