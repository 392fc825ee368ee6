/* Loads the part of a rule that locates the rows of a table. See prvtools-rules(5). */
#pragma once

#include "extract/rules.h"

struct rule_loader {
	struct rules *rules;
	struct report_format *format; /* that is being defined */
	bool is_user_rule;
	struct error *error;
};

constexpr size_t LAYOUT_KEY_COUNT = 10;

extern const char *const layout_keys[LAYOUT_KEY_COUNT];

/* Compiles `node` into `*pattern`, which `loader->rules` owns. */
[[nodiscard]] int rules_load_pattern(struct rule_loader *loader, const struct yaml_tree *node,
                                     struct pattern **pattern);

/* Appends a table of one or several layouts to the format. With `is_inside_figure`, other keys are ignored. */
[[nodiscard]] int table_load(struct rule_loader *loader, const struct yaml_tree *node, bool is_inside_figure);

/* Sets `*field` to the index of `name`. The error has the location of `node`. */
[[nodiscard]] int table_find_field(const struct table *table, const char *name, const struct yaml_tree *node,
                                   uint32_t *field, struct error *error);

/* Reads the key `where` of `map`, if it has one. */
[[nodiscard]] int table_load_conditions(struct rule_loader *loader, const struct table *table,
                                        const struct yaml_tree *map, struct conditions *where);

void table_free(struct table *table);
