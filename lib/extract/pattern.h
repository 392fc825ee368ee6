/* The regular expressions of rules: PCRE2 on bytes, with a limit on backtracking. */
#pragma once

#include "base/string_view.h"
#include "syntax/yaml_tree.h"

struct pattern;

/* Compiles the text of `node`, which must outlive the pattern. With `is_user_rule`, matching is limited by a work
 * budget. Returns nullptr with `error` set if the pattern is invalid. */
[[nodiscard]] struct pattern *pattern_new(const struct yaml_tree *node, bool is_user_rule, struct error *error);

/* Returns 1 if `pattern` matches within `text`, 0 if not, or -1 if it exceeds the work limit. */
[[nodiscard]] int pattern_match(struct pattern *pattern, struct string_view text, struct error *error);

/* The named groups are numbered from 0. Several may have one name. */
uint32_t pattern_count_groups(const struct pattern *pattern);
const char *pattern_get_group_name(const struct pattern *pattern, uint32_t group);

/* The capture of `group` in the last match; `start` is nullptr if the group is unset. */
struct string_view pattern_get_group(const struct pattern *pattern, uint32_t group);

void pattern_free(struct pattern *pattern);
