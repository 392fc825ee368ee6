/* Writes a references file from a history. See prvtools-references(5). */
#pragma once

#include "check/history.h"

/* Returns the YAML text as a new string, or nullptr if there is nothing to suggest. Unless they are nullptr, `system`
 * and `selected_names` restrict the references to that system and to those figures. `history` must have an index
 * of all groups. */
[[nodiscard]] char *check_suggest_references(struct history *history, const char *system,
                                             const struct string_table *selected_names);
