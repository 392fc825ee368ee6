/* Allocation that does not return if memory is exhausted. Release every block with free(). */
#pragma once

#include "base/common.h"

#include <stdlib.h>

/* Sets the function that is called when memory is exhausted. It must not return. */
void memory_set_exhaustion_handler(void (*handler)(void));

/* Returns the result of another allocator, unless that is nullptr. */
[[nodiscard]] void *memory_require(void *block) __attribute__((returns_nonnull));

/* `count` zeroed items. */
[[nodiscard]] void *memory_alloc(size_t count, size_t item_size) __attribute__((returns_nonnull));

/* The same, starting at a cache line. */
[[nodiscard]] void *memory_alloc_aligned(size_t count, size_t item_size) __attribute__((returns_nonnull));

/* Ensures capacity for `needed` items, and at least doubles `*capacity` when it grows. New items are not cleared. */
[[nodiscard]] void *memory_reserve(void *items, size_t *capacity, size_t needed, size_t item_size)
	__attribute__((returns_nonnull));

/* For AUTO_FREE. `variable` is the address of a pointer. */
static inline void memory_free_variable(void *variable)
{
	free(*(void **)variable);
}

/* Before the declaration of a local pointer, which must be initialized: frees it when its scope ends. */
#define AUTO_FREE [[gnu::cleanup(memory_free_variable)]]

/* A growing array; all zero is empty. */
#define VECTOR(type)                                                                                                   \
	struct {                                                                                                       \
		type *items;                                                                                           \
		size_t count, capacity;                                                                                \
	}

#define VECTOR_RESERVE(vector, needed)                                                                                 \
	((vector)->items =                                                                                             \
	         memory_reserve((vector)->items, &(vector)->capacity, needed, sizeof(typeof(*(vector)->items))))

#define VECTOR_PUSH(vector, ...)                                                                                       \
	((vector)->count < (vector)->capacity ? (void)0 : (void)VECTOR_RESERVE(vector, (vector)->count + 1),           \
	 (vector)->items[(vector)->count] = (__VA_ARGS__), (void)(vector)->count++)
