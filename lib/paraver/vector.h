/* The operations of the scanner that differ between instruction sets. The including file defines VECTOR_BITS: 512
 * (AVX-512), 256 (AVX2) or 128 (SSE2 or NEON). The default is plain C. A test may define VECTOR_TARGET as empty, and
 * supply an emulation of the intrinsics. */
#pragma once

#include "base/digits.h"
#include "paraver/index.h"

#ifndef VECTOR_BITS
#define VECTOR_BITS 64
#endif

#ifndef VECTOR_TARGET
#if VECTOR_BITS == 512
#define VECTOR_TARGET __attribute__((target("avx512f,avx512bw,avx512vbmi2,bmi,bmi2,popcnt")))
#elif VECTOR_BITS == 256
#define VECTOR_TARGET __attribute__((target("avx2,bmi,bmi2,popcnt")))
#else
#define VECTOR_TARGET
#endif
#if VECTOR_BITS > 64 && defined(__x86_64__)
#include <immintrin.h>
#elif VECTOR_BITS > 64
#include <arm_neon.h>
#endif
#endif

#define VECTOR_INLINE VECTOR_TARGET INLINE

/* Four items for each value of byte k of a word: the positions in the word of its first set bits. The padding puts the
 * rows in different cache sets. */
extern uint32_t paraver_bit_positions[8][4 * 256 + 16];

/* A bit for each byte of a chunk that is from `lowest` to `highest`. */
VECTOR_INLINE uint64_t vector_match_range(const char *chunk, char lowest, char highest)
{
#if VECTOR_BITS == 512
	const __m512i bytes = _mm512_loadu_si512(chunk), low = _mm512_set1_epi8(lowest);

	if (lowest == highest)
		return _mm512_cmpeq_epi8_mask(bytes, low);
	return _mm512_cmple_epu8_mask(low, bytes) & _mm512_cmple_epu8_mask(bytes, _mm512_set1_epi8(highest));
#elif VECTOR_BITS > 64 && defined(__x86_64__)
	typedef int8_t signed_bytes __attribute__((vector_size(VECTOR_BITS / 8)));
	typedef uint8_t unsigned_bytes __attribute__((vector_size(VECTOR_BITS / 8)));
	uint64_t mask = 0;

#pragma GCC unroll 4
	for (uint32_t i = 0; i < PARAVER_CHUNK; i += VECTOR_BITS / 8) {
		unsigned_bytes bytes;

		memcpy(&bytes, chunk + i, sizeof bytes);
		/* There is only a signed comparison, so the range is moved to end at 127. */
		const signed_bytes shifted = (signed_bytes)(bytes + (uint8_t)(127 - highest));
		const signed_bytes matches =
			lowest == highest ? bytes == (uint8_t)lowest : shifted > (int8_t)(126 - highest + lowest);
#if VECTOR_BITS == 256
		mask |= (uint64_t)(uint32_t)_mm256_movemask_epi8((__m256i)matches) << i;
#else
		mask |= (uint64_t)_mm_movemask_epi8((__m128i)matches) << i;
#endif
	}
	return mask;
#elif VECTOR_BITS > 64
	/* Each byte keeps one bit of its comparison, and neighbours are added up. */
	const uint8x16_t weights = vreinterpretq_u8_u64(vdupq_n_u64(0x8040201008040201));
	uint8x16_t bits[4];

#pragma GCC unroll 4
	for (uint32_t i = 0; i < 4; i++) {
		const uint8x16_t above =
			vsubq_u8(vld1q_u8((const uint8_t *)chunk + 16 * i), vdupq_n_u8((uint8_t)lowest));

		bits[i] = vandq_u8(vcleq_u8(above, vdupq_n_u8((uint8_t)(highest - lowest))), weights);
	}
	const uint8x16_t sums = vpaddq_u8(vpaddq_u8(bits[0], bits[1]), vpaddq_u8(bits[2], bits[3]));

	return vgetq_lane_u64(vreinterpretq_u64_u8(vpaddq_u8(sums, sums)), 0);
#else
	uint64_t mask = 0;

	for (uint32_t i = 0; i < PARAVER_CHUNK; i++)
		mask |= (uint64_t)(chunk[i] >= lowest && chunk[i] <= highest) << i;
	return mask;
#endif
}

/* Writes `base` plus the position of each set bit of `bits`, of which no two are adjacent. It may write 36 items,
 * whatever their count, which saves the branches. */
VECTOR_INLINE void vector_list_bits(uint32_t *out, uint64_t bits, uint32_t base)
{
#if VECTOR_BITS == 512
	const __m512i positions =
		_mm512_setr_epi64(0x0706050403020100, 0x0f0e0d0c0b0a0908, 0x1716151413121110, 0x1f1e1d1c1b1a1918,
	                          0x2726252423222120, 0x2f2e2d2c2b2a2928, 0x3736353433323130, 0x3f3e3d3c3b3a3938);
	const __m512i packed = _mm512_maskz_compress_epi8(bits, positions), bases = _mm512_set1_epi32((int)base);

	_mm512_storeu_si512(out, _mm512_add_epi32(_mm512_cvtepu8_epi32(_mm512_castsi512_si128(packed)), bases));
	_mm512_storeu_si512(out + 16,
	                    _mm512_add_epi32(_mm512_cvtepu8_epi32(_mm512_extracti32x4_epi32(packed, 1)), bases));
#else
	typedef uint32_t four_items __attribute__((vector_size(16), aligned(4), may_alias));

#pragma GCC unroll 8
	for (uint32_t k = 0; k < 8; k++) {
		/* A rotation, unlike a shift, multiplies the byte by 4 in the same instruction. */
		const uint64_t index = (bits >> (8 * k - 2) % 64 | bits << (66 - 8 * k) % 64) & 4 * 0xff;

		*(four_items *)out = *(const four_items *)(paraver_bit_positions[k] + index) + base;
		out += __builtin_popcountll(index);
	}
#endif
}

/* Up to 16 digits, as for digits_parse(). */
struct digit_span {
	const char *end;
	size_t count;
};

/* Converts two numbers at once. */
VECTOR_INLINE void vector_parse_pair(struct digit_span first, struct digit_span second, uint64_t values[static 2])
{
#if VECTOR_BITS >= 256
	/* The 16 bytes from index n on select the values of the last n digits. */
	alignas(32) static const uint64_t masks[4] = { 0, 0, 0x0f0f0f0f0f0f0f0f, 0x0f0f0f0f0f0f0f0f };
	const char *const mask = (const char *)masks;
	__m256i v = _mm256_and_si256(
		_mm256_loadu2_m128i((const __m128i *)(second.end - 16), (const __m128i *)(first.end - 16)),
		_mm256_loadu2_m128i((const __m128i *)(mask + second.count), (const __m128i *)(mask + first.count)));

	/* Each step joins neighbours: into numbers of two digits, of four, of eight, and of sixteen. */
	v = _mm256_maddubs_epi16(v, _mm256_set1_epi16(1 << 8 | 10));
	v = _mm256_madd_epi16(v, _mm256_set1_epi32(1 << 16 | 100));
	v = _mm256_madd_epi16(_mm256_packus_epi32(v, v), _mm256_set1_epi32(1 << 16 | 10000));
	v = _mm256_add_epi64(_mm256_mul_epu32(v, _mm256_set1_epi64x(100000000)), _mm256_srli_epi64(v, 32));
	values[0] = (uint64_t)_mm256_extract_epi64(v, 0);
	values[1] = (uint64_t)_mm256_extract_epi64(v, 2);
#else
	values[0] = digits_parse(first.end, first.count);
	values[1] = digits_parse(second.end, second.count);
#endif
}
