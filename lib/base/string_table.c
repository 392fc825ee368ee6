#include "base/string_table.h"

#include <isa-l/crc64.h>

static bool is_equal(struct string_view name, const char *text)
{
	return strncmp(text, name.start, name.length) == 0 && !text[name.length];
}

/* The index of `name`, or MAP_ABSENT and in `key` the key that is free for it. */
static uint32_t find_entry(const struct string_table *table, struct string_view name, uint64_t *key)
{
	for (*key = crc64_ecma_refl(0, (const uint8_t *)name.start, name.length);; ++*key) {
		const uint32_t index = map_get(&table->indices, *key);

		if (index == MAP_ABSENT || is_equal(name, table->strings.items[index]))
			return index;
	}
}

uint32_t string_table_find(const struct string_table *table, struct string_view name)
{
	uint64_t key;

	return find_entry(table, name, &key);
}

uint32_t string_table_add(struct string_table *table, struct string_view name)
{
	uint64_t key;
	uint32_t index = find_entry(table, name, &key);

	if (index == MAP_ABSENT) {
		index = (uint32_t)table->strings.count;
		map_put(&table->indices, key, index);
		string_list_add_owned(&table->strings, string_view_copy(name));
	}
	return index;
}

void string_table_free(struct string_table *table)
{
	string_list_free(&table->strings);
	map_free(&table->indices);
}
