/* Fast parsing of JSON that consists mostly of numbers, as rawdata does. */
#pragma once

#include "syntax/json_text.h"

/* Parses the object `text` as json_parse_text() does, but cuts each array of numbers after its first item, unless its
 * key is among `complete_keys`. That list ends with nullptr; if it is nullptr itself, every array is complete.
 * Returns nullptr if `text` is invalid or has an integer past 2^63; json_parse_text() then gives the result. */
[[nodiscard]] struct json_t *json_parse_outline(const struct json_text *text, const char *const *complete_keys);
