/* Allocates the replay's queues. Beyond a budget it maps temporary files, whose pages are released periodically, so
 * that a backlog as long as the trace still fits. */
#pragma once

#include "base/map.h"
#include "base/memory.h"

struct spill_mapping {
	char *bytes; /* nullptr once released */
	size_t size;
};

struct spill_allocator {
	size_t budget, used; /* bytes of heap memory */
	VECTOR(struct spill_mapping) mappings;
	struct map mapping_by_address; /* to an index in `mappings` */
};

/* `size` is that of the allocation. `block` may be nullptr if `size` is 0. */
void spill_free(struct spill_allocator *allocator, void *block, size_t size);

/* Drops the resident pages of the temporary files. They are reloaded on access. */
void spill_release_pages(const struct spill_allocator *allocator);

void spill_destroy(struct spill_allocator *allocator);

/* A ring buffer that doubles when it is full. `head` and `tail` are not masked. Zero-initialize it. */
struct ring_cursor {
	uint32_t head, tail, capacity;
};

#define RING(type)                                                                                                     \
	struct {                                                                                                       \
		type *items;                                                                                           \
		struct ring_cursor cursor;                                                                             \
	}

[[nodiscard]] void *ring_grow(struct spill_allocator *allocator, void *items, struct ring_cursor *ring,
                              size_t item_size) __attribute__((returns_nonnull));

#define RING_COUNT(ring) ((ring)->cursor.tail - (ring)->cursor.head)
#define RING_ITEM(ring, position) (&(ring)->items[(position) & ((ring)->cursor.capacity - 1)])
#define RING_FRONT(ring) RING_ITEM(ring, (ring)->cursor.head)
#define RING_BACK(ring) RING_ITEM(ring, (ring)->cursor.tail - 1)
#define RING_PREFETCH(ring, position) ((ring)->items ? __builtin_prefetch(RING_ITEM(ring, position), 1) : (void)0)
#define RING_PREFETCH_BACK(ring)                                                                                       \
	(RING_PREFETCH(ring, (ring)->cursor.tail - 1), RING_PREFETCH(ring, (ring)->cursor.tail + 1))
#define RING_POP(ring) ((void)(ring)->cursor.head++)

/* Appends an item, and evaluates to a pointer to it. */
#define RING_PUSH(allocator, ring)                                                                                     \
	(UNLIKELY(RING_COUNT(ring) == (ring)->cursor.capacity)                                                         \
	         ? (void)((ring)->items = ring_grow(allocator, (ring)->items, &(ring)->cursor, sizeof *(ring)->items)) \
	         : (void)0,                                                                                            \
	 RING_ITEM(ring, (ring)->cursor.tail++))

#define RING_FREE(allocator, ring)                                                                                     \
	(spill_free(allocator, (ring)->items, (ring)->cursor.capacity * sizeof *(ring)->items),                        \
	 (ring)->items = nullptr, (void)((ring)->cursor = (struct ring_cursor){}))
