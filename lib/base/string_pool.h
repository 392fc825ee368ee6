/* A string table as the owner of the strings of other structs, so that equal strings are stored once. */
#pragma once

#include "base/string_table.h"

/* Returns the copy of `text` in `pool`, which is valid until the pool is freed; nullptr if `text` is nullptr. */
static inline const char *string_pool_intern(struct string_table *pool, const char *text)
{
	if (!text)
		return nullptr;
	const uint32_t index = string_table_add(pool, string_view_from(text));

	return pool->strings.items[index];
}
