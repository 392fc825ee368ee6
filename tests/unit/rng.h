/* Seeded random numbers that are the same on every machine (splitmix64). */
#pragma once

#include "base/common.h"

struct rng {
	uint64_t state;
};

static inline uint64_t rng_next_bits(struct rng *rng)
{
	uint64_t bits = rng->state += 0x9e3779b97f4a7c15;

	bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
	bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
	return bits ^ bits >> 31;
}

static inline uint32_t rng_next_below(struct rng *rng, size_t bound)
{
	return bound ? (uint32_t)(rng_next_bits(rng) % bound) : 0;
}

static inline bool rng_is_one_in(struct rng *rng, uint32_t count)
{
	return rng_next_below(rng, count) == 0;
}

#define RNG_PICK(rng, array) ((array)[rng_next_below(rng, COUNT_OF(array))])
