/* The scanner with each instruction set of this machine, and with an emulation of AVX-512, against arithmetic. */
#include "scanner_checks.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static void every_instruction_set_reads_random_and_damaged_lines(void **)
{
	assert_true(check_instruction_sets());
}

#if defined(__x86_64__) && __has_include(<simde/x86/avx512.h>)
#define SIMDE_NO_NATIVE
#define SIMDE_ENABLE_NATIVE_ALIASES
#pragma GCC diagnostic ignored "-Wpsabi"
#include <simde/x86/avx512.h>

/* SIMDe 0.7 does not have these two instructions. They follow the pseudocode of Intel's intrinsics guide. */
INLINE __m512i emulate_compress(uint64_t mask, __m512i vector)
{
	uint8_t source[64], result[64] = {};

	memcpy(source, &vector, sizeof source);
	for (uint32_t i = 0, count = 0; i < 64; i++)
		if (mask >> i & 1)
			result[count++] = source[i];
	return _mm512_loadu_si512(result);
}

INLINE __m512i emulate_zero_extension(__m128i vector)
{
	uint8_t source[16];
	uint32_t result[16];

	memcpy(source, &vector, sizeof source);
	for (uint32_t i = 0; i < 16; i++)
		result[i] = source[i];
	return _mm512_loadu_si512(result);
}

#undef _mm512_maskz_compress_epi8
#undef _mm512_cvtepu8_epi32
#define _mm512_maskz_compress_epi8 emulate_compress /* NOLINT(bugprone-reserved-identifier,cert-dcl*) */
#define _mm512_cvtepu8_epi32 emulate_zero_extension /* NOLINT(bugprone-reserved-identifier,cert-dcl*) */
#define VECTOR_BITS 512
#define VECTOR_TARGET
#include "paraver/scan_loops.h"

static void emulated_avx512_reads_random_and_damaged_lines(void **)
{
	const char *failure =
		check_instruction_set(&(struct paraver_isa){ "avx512", nullptr, build_index, scan_lines });

	if (failure)
		fail_msg("%s", failure);
}
#else
static void emulated_avx512_reads_random_and_damaged_lines(void **)
{
	skip(); /* it needs x86-64 and the headers of SIMDe */
}
#endif

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_instruction_set_reads_random_and_damaged_lines),
		cmocka_unit_test(emulated_avx512_reads_random_and_damaged_lines),
	};

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
