#include "replay/endpoint_queue.h"

#include "base/heap.h"

struct endpoint_heap {
	struct endpoint *items;
	size_t count, capacity;
};

DEFINE_HEAP(endpoint_heap, struct endpoint, endpoint_is_earlier)

static void free_heap(struct endpoint_queue *endpoints)
{
	if (endpoints->heap)
		free(endpoints->heap->items);
	free(endpoints->heap);
	endpoints->heap = nullptr;
}

void endpoint_queue_add_to_heap(struct endpoint_queue *endpoints, struct endpoint endpoint)
{
	struct endpoint *front = RING_FRONT(&endpoints->sorted);
	const bool is_first = endpoint_is_earlier(&endpoint, front);

	if (!endpoints->heap)
		endpoints->heap = memory_alloc(1, sizeof *endpoints->heap);
	endpoint_heap_push(endpoints->heap, is_first ? *front : endpoint);
	if (is_first) {
		*front = endpoint;
		endpoints->first_ns = endpoint.time_ns;
	}
}

/* The front has just been popped, so its slot is free. */
void endpoint_queue_refill_front(struct endpoint_queue *endpoints)
{
	if (RING_COUNT(&endpoints->sorted) &&
	    !endpoint_is_earlier(&endpoints->heap->items[0], endpoint_queue_peek(endpoints)))
		return;
	*RING_ITEM(&endpoints->sorted, --endpoints->sorted.cursor.head) = endpoints->heap->items[0];
	endpoint_heap_pop(endpoints->heap);
	if (!endpoints->heap->count)
		free_heap(endpoints);
}

void endpoint_queue_free(struct endpoint_queue *endpoints, struct spill_allocator *allocator)
{
	RING_FREE(allocator, &endpoints->sorted);
	free_heap(endpoints);
}
