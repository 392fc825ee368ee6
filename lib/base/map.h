/* A hash table from a 64-bit key to an index in an array. All zero is empty. */
#pragma once

#include "base/common.h"

constexpr uint32_t MAP_ABSENT = UINT32_MAX;

struct map_slot {
	uint64_t key;
	uint32_t index_plus_one;
};

struct map {
	struct map_slot *slots;
	size_t count, capacity;
};

static inline uint64_t map_make_key(uint32_t high, uint32_t low)
{
	return (uint64_t)high << 32 | low;
}

/* The index stored for `key`, or MAP_ABSENT. */
uint32_t map_get(const struct map *map, uint64_t key);

void map_put(struct map *map, uint64_t key, uint32_t index);
void map_free(struct map *map);
