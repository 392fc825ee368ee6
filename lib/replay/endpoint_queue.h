/* The pending message endpoints of one thread, earliest first. They arrive almost sorted, so they are inserted into a
 * sorted ring; one that belongs far from the back goes to a heap instead. */
#pragma once

#include "replay/spill_allocator.h"

struct endpoint {
	int64_t time_ns;
	uint32_t message;
	uint32_t line; /* breaks ties; may wrap */
};

struct endpoint_queue {
	int64_t first_ns; /* INT64_MAX if there is none */
	RING(struct endpoint) sorted;
	struct endpoint_heap *heap;
};

static inline bool endpoint_is_earlier(const struct endpoint *a, const struct endpoint *b)
{
	return a->time_ns < b->time_ns || (a->time_ns == b->time_ns && a->line - b->line > INT32_MAX);
}

/* For endpoint_queue_add() and endpoint_queue_pop(). */
void endpoint_queue_add_to_heap(struct endpoint_queue *endpoints, struct endpoint endpoint);
void endpoint_queue_refill_front(struct endpoint_queue *endpoints);

INLINE void endpoint_queue_add(struct endpoint_queue *endpoints, struct spill_allocator *allocator,
                               struct endpoint endpoint)
{
	constexpr uint32_t NEAR_DEPTH = 2;
	constexpr uint32_t MAX_INSERTION_DEPTH = 32; /* from the back; NEAR_DEPTH is still cached */

	if (UNLIKELY(RING_COUNT(&endpoints->sorted) > MAX_INSERTION_DEPTH &&
	             endpoint_is_earlier(&endpoint,
	                                 RING_ITEM(&endpoints->sorted, endpoints->sorted.cursor.tail - NEAR_DEPTH)) &&
	             endpoint_is_earlier(&endpoint, RING_ITEM(&endpoints->sorted,
	                                                      endpoints->sorted.cursor.tail - MAX_INSERTION_DEPTH)))) {
		endpoint_queue_add_to_heap(endpoints, endpoint);
		return;
	}
	struct endpoint *slot = RING_PUSH(allocator, &endpoints->sorted);

	for (uint32_t position = endpoints->sorted.cursor.tail - 1; position != endpoints->sorted.cursor.head;
	     position--) {
		struct endpoint *previous = RING_ITEM(&endpoints->sorted, position - 1);

		if (!endpoint_is_earlier(&endpoint, previous))
			break;
		*slot = *previous;
		slot = previous;
	}
	*slot = endpoint;
	endpoints->first_ns = min_i64(endpoints->first_ns, endpoint.time_ns);
}

/* Returns the earliest endpoint. The queue must not be empty. */
static inline const struct endpoint *endpoint_queue_peek(const struct endpoint_queue *endpoints)
{
	return RING_FRONT(&endpoints->sorted);
}

static inline void endpoint_queue_pop(struct endpoint_queue *endpoints)
{
	RING_POP(&endpoints->sorted);
	if (UNLIKELY(endpoints->heap))
		endpoint_queue_refill_front(endpoints);
	endpoints->first_ns = RING_COUNT(&endpoints->sorted) ? endpoint_queue_peek(endpoints)->time_ns : INT64_MAX;
}

void endpoint_queue_free(struct endpoint_queue *endpoints, struct spill_allocator *allocator);
