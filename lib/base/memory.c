#include "base/memory.h"

#include <stdckdint.h>
#include <string.h>

static void (*exhaustion_handler)(void) = abort;

void memory_set_exhaustion_handler(void (*handler)(void))
{
	exhaustion_handler = handler;
}

void *memory_require(void *block)
{
	if (!block) {
		exhaustion_handler();
		__builtin_unreachable();
	}
	return block;
}

void *memory_alloc(size_t count, size_t item_size)
{
	return memory_require(calloc(max_size(count, 1), item_size));
}

void *memory_alloc_aligned(size_t count, size_t item_size)
{
	const size_t bytes = (count * item_size / CACHE_LINE + 1) * CACHE_LINE;

	return memset(memory_require(aligned_alloc(CACHE_LINE, bytes)), 0, bytes);
}

void *memory_reserve(void *items, size_t *capacity, size_t needed, size_t item_size)
{
	size_t bytes;

	if (items && needed <= *capacity)
		return items;
	*capacity = max_size(max_size(needed, 4), 2 * *capacity);
	return memory_require(ckd_mul(&bytes, *capacity, item_size) ? nullptr : realloc(items, bytes));
}
