#include "base/map.h"

#include "base/memory.h"

static struct map_slot *find_slot(const struct map *map, uint64_t key)
{
	uint64_t hash = key * 0x9e3779b97f4a7c15;

	hash = (hash ^ hash >> 32) * 0xd6e8feb86659fd93;
	for (size_t at = hash >> 32;; at++) {
		struct map_slot *slot = &map->slots[at & (map->capacity - 1)];

		if (!slot->index_plus_one || slot->key == key)
			return slot;
	}
}

uint32_t map_get(const struct map *map, uint64_t key)
{
	return map->count ? find_slot(map, key)->index_plus_one - 1 : MAP_ABSENT;
}

static void grow_map(struct map *map)
{
	const struct map old = *map;

	map->capacity = max_size(16, 2 * old.capacity);
	map->slots = memory_alloc(map->capacity, sizeof *map->slots);
	for (size_t i = 0; i < old.capacity; i++)
		if (old.slots[i].index_plus_one)
			*find_slot(map, old.slots[i].key) = old.slots[i];
	free(old.slots);
}

void map_put(struct map *map, uint64_t key, uint32_t index)
{
	if (2 * map->count >= map->capacity)
		grow_map(map);
	struct map_slot *slot = find_slot(map, key);

	map->count += !slot->index_plus_one;
	*slot = (struct map_slot){ key, index + 1 };
}

void map_free(struct map *map)
{
	free(map->slots);
	*map = (struct map){};
}
