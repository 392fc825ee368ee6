/* Distinct strings, indexed from 0 in the order of insertion. All zero is empty. */
#pragma once

#include "base/map.h"
#include "base/string_list.h"
#include "base/string_view.h"

struct string_table {
	struct string_list strings; /* by index */
	struct map indices;         /* by the hash of a string, or by the next free key */
};

/* The index of `name`, or MAP_ABSENT. */
uint32_t string_table_find(const struct string_table *table, struct string_view name);

/* The index of `name`, which contains no NUL. A new string is copied and gets the next index. */
uint32_t string_table_add(struct string_table *table, struct string_view name);

void string_table_free(struct string_table *table);
