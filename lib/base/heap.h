/* A binary heap in a VECTOR, with the minimum item first. */
#pragma once

#include "base/memory.h"

/* Defines name_push() and name_pop() for `struct name`, which has the members of VECTOR(type).
 * `before(const type *, const type *)` orders the items. */
#define DEFINE_HEAP(name, type, before)                                                                                \
	static inline void name##_push(struct name *heap, type item)                                                   \
	{                                                                                                              \
		size_t at = heap->count;                                                                               \
                                                                                                                       \
		VECTOR_PUSH(heap, item);                                                                               \
		for (; at && before(&item, &heap->items[(at - 1) / 2]); at = (at - 1) / 2)                             \
			heap->items[at] = heap->items[(at - 1) / 2];                                                   \
		heap->items[at] = item;                                                                                \
	}                                                                                                              \
                                                                                                                       \
	static inline void name##_pop(struct name *heap)                                                               \
	{                                                                                                              \
		const type last = heap->items[--heap->count];                                                          \
		size_t at = 0;                                                                                         \
                                                                                                                       \
		for (size_t child = 1; child < heap->count; at = child, child = 2 * child + 1) {                       \
			child += child + 1 < heap->count && before(&heap->items[child + 1], &heap->items[child]);      \
			if (!before(&heap->items[child], &last))                                                       \
				break;                                                                                 \
			heap->items[at] = heap->items[child];                                                          \
		}                                                                                                      \
		heap->items[at] = last;                                                                                \
	}
