/* Attributes and one-line helpers that every module uses. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define PRINTF_LIKE(format_index, arguments_index) __attribute__((format(printf, format_index, arguments_index)))
#define INLINE static inline __attribute__((always_inline))
/* Not the attribute `cold`: GCC would then also treat the paths around a call as cold. */
#define COLD __attribute__((noinline))
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

constexpr size_t CACHE_LINE = 64;
constexpr size_t KIB = 1 << 10;
constexpr size_t MIB = 1 << 20;
constexpr size_t GIB = 1 << 30;

/* For sums over all threads of a run: nanoseconds and counter samples both overflow 64 bits. */
__extension__ typedef unsigned __int128 wide_sum;

static inline int64_t min_i64(int64_t a, int64_t b)
{
	return a < b ? a : b;
}

static inline int64_t max_i64(int64_t a, int64_t b)
{
	return a > b ? a : b;
}

static inline size_t min_size(size_t a, size_t b)
{
	return a < b ? a : b;
}

static inline size_t max_size(size_t a, size_t b)
{
	return a > b ? a : b;
}
