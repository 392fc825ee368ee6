/* The result of a check as text and as JUnit XML. A failure to write stays in the stream. */
#pragma once

#include "check/verdicts.h"

/* The JSON file of the verdicts in a study, next to its report. */
#define VERDICTS_NAME "check.json"

/* Writes a line for each miss, and nothing if all references are met. */
void print_missed_references(const struct verdicts *verdicts, FILE *out);

/* Writes a test suite for each run, and a test case for each reference. */
void print_junit(const struct verdicts *verdicts, FILE *out);

/* Returns a new string: `number` in the unit and precision of `result`, as in "17.2 s", or "" if it is not finite. */
[[nodiscard]] char *verdict_format_amount(const struct check_result *result, double number);

/* Returns a new string, such as "at most 16.5 s". */
[[nodiscard]] char *verdict_format_bounds(const struct check_result *result);
