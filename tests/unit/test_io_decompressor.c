/* Property tests of io/decompressor. The content is synthetic, and the frames are made by each library's compressor. */
#include "base/memory.h"
#include "io/decompressor.h"
#include "rng.h"

#include <bzlib.h>
#include <isa-l/igzip_lib.h>
#include <lzma.h>
#include <pthread.h>
#include <sched.h>
#include <setjmp.h>
#include <stdatomic.h>
#include <string.h>
#include <zstd.h>

#include <cmocka.h>

constexpr uint64_t SEED_COUNT = 6;

typedef VECTOR(char) byte_vector;

struct test_file {
	const struct compression *compression;
	byte_vector content, encoded;
};

/* Who decodes ahead: nobody, the reader's own thread between its reads, or two other threads. */
enum schedule { SCHEDULE_SERIAL, SCHEDULE_INTERLEAVED, SCHEDULE_CONCURRENT, SCHEDULE_COUNT };

struct result {
	byte_vector content;
	struct error error; /* empty on success */
	int64_t trailing_size;
	size_t step_count; /* of decoding ahead, under SCHEDULE_INTERLEAVED */
};

struct helper {
	struct decompressor *decompressor;
	atomic_bool is_stopping;
};

/* Each returns the size of one frame in `out`. */

static size_t compress_gzip(char *out, size_t capacity, char *content, size_t size)
{
	static struct isal_zstream deflater;

	isal_deflate_stateless_init(&deflater);
	deflater.gzip_flag = IGZIP_GZIP;
	deflater.end_of_stream = true;
	deflater.next_in = (uint8_t *)content;
	deflater.avail_in = (uint32_t)size;
	deflater.next_out = (uint8_t *)out;
	deflater.avail_out = (uint32_t)capacity;
	assert_int_equal(isal_deflate_stateless(&deflater), COMP_OK);
	return deflater.total_out;
}

/* The window is as large as the content. */
static size_t compress_zstd(char *out, size_t capacity, char *content, size_t size)
{
	ZSTD_CCtx *context = ZSTD_createCCtx();

	ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
	ZSTD_CCtx_setParameter(context, ZSTD_c_windowLog, 27);
	const size_t encoded_size = ZSTD_compress2(context, out, capacity, content, size);

	assert_false(ZSTD_isError(encoded_size));
	ZSTD_freeCCtx(context);
	return encoded_size;
}

static size_t compress_xz(char *out, size_t capacity, char *content, size_t size)
{
	size_t encoded_size = 0;

	assert_int_equal(lzma_easy_buffer_encode(0, LZMA_CHECK_CRC32, nullptr, (const uint8_t *)content, size,
	                                         (uint8_t *)out, &encoded_size, capacity),
	                 LZMA_OK);
	return encoded_size;
}

static size_t compress_bzip2(char *out, size_t capacity, char *content, size_t size)
{
	unsigned encoded_size = (unsigned)capacity;

	assert_int_equal(BZ2_bzBuffToBuffCompress(out, &encoded_size, content, (unsigned)size, 1, 0, 0), BZ_OK);
	return encoded_size;
}

static char *append_zeros(byte_vector *bytes, size_t size)
{
	VECTOR_RESERVE(bytes, bytes->count + size + 1);
	bytes->count += size;
	return memset(bytes->items + bytes->count - size, 0, size);
}

/* Appends a frame of the last `size` bytes of the content. */
static void append_frame(struct test_file *file, size_t size)
{
	static size_t (*const compressors[COMPRESSION_COUNT])(char *, size_t, char *, size_t) = {
		[COMPRESSION_GZIP] = compress_gzip,
		[COMPRESSION_ZSTD] = compress_zstd,
		[COMPRESSION_XZ] = compress_xz,
		[COMPRESSION_BZIP2] = compress_bzip2,
	};
	const size_t capacity = size + size / 8 + 4 * KIB;

	VECTOR_RESERVE(&file->encoded, file->encoded.count + capacity);
	file->encoded.count +=
		compressors[file->compression->id](file->encoded.items + file->encoded.count, capacity,
	                                           file->content.items + file->content.count - size, size);
}

/* Random bytes are incompressible, so the file has several chunks. */
static void append_random_frame(struct test_file *file, size_t size, struct rng *rng)
{
	char *content = append_zeros(&file->content, size);

	for (size_t i = 0; i < size; i++)
		content[i] = (char)rng_next_below(rng, 256);
	append_frame(file, size);
}

static void append_constant_frame(struct test_file *file, size_t size)
{
	append_zeros(&file->content, size);
	append_frame(file, size);
}

/* Frames from empty to larger than a read, compressible or not, some of them followed by zero padding. */
static struct test_file make_file(const struct compression *compression, struct rng *rng)
{
	struct test_file file = { compression };

	while (file.encoded.count < 1200 * KIB) {
		const size_t size = rng_next_below(rng, (size_t)1 << rng_next_below(rng, 20));

		if (rng_is_one_in(rng, 4))
			append_constant_frame(&file, 4 * size);
		else
			append_random_frame(&file, size, rng);
		if (rng_is_one_in(rng, 20))
			append_zeros(&file.encoded, rng_next_below(rng, 1000));
	}
	return file;
}

static void free_file(struct test_file *file)
{
	free(file->content.items);
	free(file->encoded.items);
}

static void *run_helper(void *argument)
{
	struct helper *helper = argument;

	while (!helper->is_stopping) {
		decompressor_decode_ahead(helper->decompressor);
		sched_yield();
	}
	return nullptr;
}

static struct result decode_file(const struct test_file *file, enum schedule schedule, struct rng *rng)
{
	FILE *input = fmemopen(file->encoded.items + 2, file->encoded.count - 2, "r");
	struct helper helper = { decompressor_new(input, file->compression, codec_all.codecs[file->compression->id],
		                                  file->encoded.items, 2) };
	pthread_t threads[2];
	const size_t thread_count = schedule == SCHEDULE_CONCURRENT ? COUNT_OF(threads) : 0;
	struct result result = {};
	int64_t count, file_offset;

	decompressor_set_thread_count(helper.decompressor,
	                              schedule == SCHEDULE_SERIAL ? 1 : 2 + rng_next_below(rng, 20));
	for (size_t i = 0; i < thread_count; i++)
		assert_int_equal(pthread_create(&threads[i], nullptr, run_helper, &helper), 0);
	do {
		const size_t size = 1 + rng_next_below(rng, (size_t)1 << rng_next_below(rng, 19));

		VECTOR_RESERVE(&result.content, result.content.count + size);
		count = decompressor_read(helper.decompressor, result.content.items + result.content.count, size,
		                          &file_offset, &result.error);
		result.content.count += (size_t)max_i64(count, 0);
		for (; schedule == SCHEDULE_INTERLEAVED && decompressor_can_decode_ahead(helper.decompressor) &&
		       !rng_is_one_in(rng, 8);
		     result.step_count++)
			decompressor_decode_ahead(helper.decompressor);
	} while (count > 0);
	helper.is_stopping = true;
	for (size_t i = 0; i < thread_count; i++)
		assert_int_equal(pthread_join(threads[i], nullptr), 0);
	result.trailing_size = decompressor_get_trailing_size(helper.decompressor);
	decompressor_free(helper.decompressor);
	assert_int_equal(fclose(input), 0);
	return result;
}

/* Returns the number of steps that were decoded ahead. */
static size_t assert_decodes_to_content(const struct test_file *file, int64_t trailing_size, struct rng *rng)
{
	size_t step_count = 0;

	for (enum schedule schedule = 0; schedule < SCHEDULE_COUNT; schedule++) {
		const struct result result = decode_file(file, schedule, rng);

		assert_string_equal(result.error.text, "");
		assert_int_equal(result.content.count, file->content.count);
		assert_true(memcmp(result.content.items, file->content.items, file->content.count) == 0);
		assert_int_equal(result.trailing_size, trailing_size);
		step_count += result.step_count;
		free(result.content.items);
	}
	return step_count;
}

static void assert_fails_equally(const struct test_file *file, const char *expected_cause, struct rng *rng)
{
	const struct result serial = decode_file(file, SCHEDULE_SERIAL, rng);

	assert_non_null(strstr(serial.error.text, expected_cause));
	for (enum schedule schedule = SCHEDULE_INTERLEAVED; schedule < SCHEDULE_COUNT; schedule++) {
		const struct result result = decode_file(file, schedule, rng);

		assert_string_equal(result.error.text, serial.error.text);
		free(result.content.items);
	}
	free(serial.content.items);
}

static void concatenated_frames_decode_to_their_content_under_every_schedule(void **)
{
	for (size_t i = 0; i < COMPRESSION_COUNT; i++) {
		size_t step_count = 0;

		for (uint64_t seed = 0; seed < SEED_COUNT; seed++) {
			struct rng rng = { seed };
			[[gnu::cleanup(free_file)]] struct test_file file = make_file(&compressions[i], &rng);

			step_count += assert_decodes_to_content(&file, 0, &rng);
		}
		assert_true(step_count > 0);
	}
}

static void a_damaged_or_truncated_frame_is_the_same_error_under_every_schedule(void **)
{
	for (size_t i = 0; i < COMPRESSION_COUNT; i++) {
		struct rng rng = { i };
		[[gnu::cleanup(free_file)]] struct test_file file = make_file(&compressions[i], &rng);
		const size_t frame_offset = file.encoded.count;
		char cause[80];

		append_random_frame(&file, 300 * KIB, &rng);
		append_random_frame(&file, 300 * KIB, &rng);
		file.encoded.count--;
		snprintf(cause, sizeof cause, "stops at byte %zu,", file.encoded.count);
		assert_fails_equally(&file, cause, &rng);
		file.encoded.items[frame_offset + 1000] ^= 1;
		snprintf(cause, sizeof cause, "after byte %zu, the %s data is damaged", frame_offset,
		         compressions[i].name);
		assert_fails_equally(&file, cause, &rng);
	}
}

static void frames_in_trailing_data_are_not_content(void **)
{
	struct rng rng = { 1 };
	[[gnu::cleanup(free_file)]] struct test_file file = make_file(&compressions[COMPRESSION_GZIP], &rng);
	const size_t content_size = file.content.count, encoded_size = file.encoded.count;

	VECTOR_PUSH(&file.encoded, 'x');
	for (size_t i = 0; i < 10; i++)
		append_random_frame(&file, 100 * KIB, &rng);
	file.content.count = content_size;
	assert_decodes_to_content(&file, (int64_t)(file.encoded.count - encoded_size), &rng);
}

/* The outer frame stores the inner ones verbatim, because they are incompressible. */
static void a_magic_number_inside_a_frame_begins_no_frame(void **)
{
	struct rng rng = { 2 };
	[[gnu::cleanup(free_file)]] struct test_file inner = { &compressions[COMPRESSION_ZSTD] };
	[[gnu::cleanup(free_file)]] struct test_file outer = { &compressions[COMPRESSION_ZSTD] };

	for (size_t i = 0; i < 100; i++)
		append_random_frame(&inner, 20 * KIB, &rng);
	memcpy(append_zeros(&outer.content, inner.encoded.count), inner.encoded.items, inner.encoded.count);
	append_frame(&outer, outer.content.count);
	assert_true(assert_decodes_to_content(&outer, 0, &rng) > 0);
}

/* The limits are 4 MiB of input, 16 MiB of content and a window of 8 MiB. Only zstd's window grows with the content. */
static void frames_beyond_the_limits_of_decoding_ahead_are_decoded(void **)
{
	for (enum compression_id id = COMPRESSION_GZIP; id <= COMPRESSION_ZSTD; id++) {
		struct rng rng = { id };
		[[gnu::cleanup(free_file)]] struct test_file file = make_file(&compressions[id], &rng);

		append_constant_frame(&file, 20 * MIB);
		append_random_frame(&file, 300 * KIB, &rng);
		for (size_t i = 0; i < 20; i++)
			append_constant_frame(&file, MIB);
		append_random_frame(&file, 5 * MIB, &rng);
		append_random_frame(&file, 300 * KIB, &rng);
		assert_decodes_to_content(&file, 0, &rng);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(concatenated_frames_decode_to_their_content_under_every_schedule),
		cmocka_unit_test(a_damaged_or_truncated_frame_is_the_same_error_under_every_schedule),
		cmocka_unit_test(frames_in_trailing_data_are_not_content),
		cmocka_unit_test(a_magic_number_inside_a_frame_begins_no_frame),
		cmocka_unit_test(frames_beyond_the_limits_of_decoding_ahead_are_decoded),
	};

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
