/* The notes and warnings under the table. */
#pragma once

#include "metrics/analysis.h"

/* Fills `analysis->notes` from its cells and rows. Runs with the same text share one note. */
void notes_collect(struct analysis *analysis, const struct settings *settings);

/* A new line of text: `note`, prefixed with the names of its runs unless it applies to the study or to every run. */
[[nodiscard]] char *note_describe(const struct analysis *analysis, const struct note *note);
