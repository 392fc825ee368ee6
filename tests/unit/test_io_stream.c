/* A property test of io/stream: any sequence of reads returns exactly the content, from a file or a pipe, plain or
 * compressed. The content is random, and the gzip members are made by ISA-L's compressor. */
#include "base/memory.h"
#include "io/stream.h"
#include "rng.h"

#include <isa-l/igzip_lib.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

constexpr uint64_t SEED_COUNT = 60;

struct bytes {
	char *data;
	size_t size;
};

struct test_case {
	uint64_t seed;
	struct rng rng;
	struct bytes content, encoded;
	struct stream stream;
	size_t offset; /* bytes of `content` that have been consumed */
	int write_descriptor;
};

[[noreturn]] static void fail_test_case(const struct test_case *test, const char *condition)
{
	fail_msg("seed %ju, offset %zu: %s", (uintmax_t)test->seed, test->offset, condition);
	abort(); /* not reached; cmocka does not declare that fail_msg() never returns */
}

#define CHECK(test, condition) ((condition) ? (void)0 : fail_test_case(test, #condition))

/* A size from 1 to 2^`max_exponent`, with a roughly uniform logarithm. */
static size_t pick_size(struct rng *rng, uint32_t max_exponent)
{
	return 1 + rng_next_below(rng, (size_t)1 << rng_next_below(rng, max_exponent + 1));
}

static struct bytes make_content(struct rng *rng)
{
	static const char alphabet[] = "0123456789:abc \r"; /* and NUL */
	const size_t size = pick_size(rng, 21) - 1;
	const uint32_t mean_line_length = (uint32_t)pick_size(rng, 17);
	char *data = malloc(size + 1);

	assert_non_null(data);
	for (size_t i = 0; i < size; i++)
		data[i] = (char)(rng_is_one_in(rng, mean_line_length) ? '\n' : RNG_PICK(rng, alphabet));
	return (struct bytes){ data, size };
}

/* Compresses `content` into one to four gzip members, which may be empty. */
static struct bytes compress_content(struct bytes content, struct rng *rng)
{
	const size_t capacity = 2 * content.size + 4 * KIB;
	struct bytes encoded = { malloc(capacity), 0 };
	static struct isal_zstream deflater;

	assert_non_null(encoded.data);
	for (uint32_t member_count = 1 + rng_next_below(rng, 4); member_count; member_count--) {
		const size_t size = member_count == 1 ? content.size : rng_next_below(rng, content.size);

		isal_deflate_stateless_init(&deflater);
		deflater.gzip_flag = IGZIP_GZIP;
		deflater.end_of_stream = true;
		deflater.next_in = (uint8_t *)content.data;
		deflater.avail_in = (uint32_t)size;
		deflater.next_out = (uint8_t *)encoded.data + encoded.size;
		deflater.avail_out = (uint32_t)(capacity - encoded.size);
		assert_int_equal(isal_deflate_stateless(&deflater), COMP_OK);
		encoded.size += deflater.total_out;
		content = (struct bytes){ content.data + size, content.size - size };
	}
	return encoded;
}

/* Writes in chunks of random size, so that the reader gets short reads. */
static void *write_pipe(void *argument)
{
	const struct test_case *test = argument;
	struct rng rng = { test->seed };

	for (size_t offset = 0; offset < test->encoded.size;) {
		const ssize_t count = write(test->write_descriptor, test->encoded.data + offset,
		                            min_size(pick_size(&rng, 17), test->encoded.size - offset));

		if (count < 0)
			break;
		offset += (size_t)count;
	}
	close(test->write_descriptor);
	return nullptr;
}

static size_t count_remaining(const struct test_case *test)
{
	return test->content.size - test->offset;
}

static bool is_next_content(const struct test_case *test, const char *bytes, size_t size)
{
	return size <= count_remaining(test) && (!size || memcmp(bytes, test->content.data + test->offset, size) == 0);
}

static void check_peek(struct test_case *test, size_t size)
{
	const char *bytes = "";
	struct error error;
	const int64_t count = stream_peek(&test->stream, size, &bytes, &error);

	CHECK(test, count >= (int64_t)min_size(size, count_remaining(test)));
	CHECK(test, is_next_content(test, bytes, (size_t)count) && bytes[count] == '\0');
}

static void check_read_bytes(struct test_case *test, size_t size)
{
	const size_t expected_count = min_size(size, count_remaining(test));
	char *bytes = malloc(size);
	struct error error;

	CHECK(test, stream_read_bytes(&test->stream, bytes, size, &error) == (int64_t)expected_count);
	CHECK(test, is_next_content(test, bytes, expected_count));
	test->offset += expected_count;
	free(bytes);
}

static void check_read_lines(struct test_case *test, struct text_block *lines, size_t size)
{
	const bool has_content = count_remaining(test) > 0;
	struct error error;

	CHECK(test, stream_read_lines(&test->stream, lines, size, &error) == has_content);
	if (!has_content)
		return;
	const size_t count = lines->length - lines->newline_added;

	CHECK(test, count > 0 && is_next_content(test, lines->bytes, count));
	CHECK(test, lines->bytes[lines->length - 1] == '\n');
	test->offset += count;
	CHECK(test, !lines->newline_added || (!count_remaining(test) && lines->bytes[count - 1] != '\n'));
}

static void check_read_all(struct test_case *test)
{
	const size_t limit = count_remaining(test);
	size_t size = 0;
	struct error error;
	char *bytes = stream_read_all(&test->stream, limit, &size, &error);

	CHECK(test, bytes && size == count_remaining(test));
	CHECK(test, is_next_content(test, bytes, size) && bytes[size] == '\0');
	test->offset += size;
	free(bytes);
}

/* The reads continue after the end of the input, where each must return nothing. */
static void check_random_reads(struct test_case *test)
{
	struct text_block lines = {};

	for (uint32_t steps_after_end = 0; steps_after_end < 4; steps_after_end += !count_remaining(test)) {
		const size_t size = pick_size(&test->rng, 19);
		const uint32_t choice = rng_next_below(&test->rng, 31);

		if (choice < 10)
			check_peek(test, size);
		else if (choice < 20)
			check_read_bytes(test, size);
		else if (choice < 30)
			check_read_lines(test, &lines, size);
		else
			check_read_all(test);
	}
	text_block_free(&lines);
}

static void check_file(struct test_case *test)
{
	FILE *file = tmpfile();
	struct error error;

	CHECK(test, file);
	CHECK(test, pwrite(fileno(file), test->encoded.data, test->encoded.size, 0) == (ssize_t)test->encoded.size);
	CHECK(test, stream_open_file(&test->stream, file, "file", &error) == 0);
	check_random_reads(test);
	CHECK(test, stream_can_rewind(&test->stream) && stream_rewind(&test->stream, &error) == 0);
	test->offset = 0;
	check_random_reads(test);
}

static void check_pipe(struct test_case *test)
{
	int descriptors[2];
	pthread_t writer;
	struct error error;

	assert_int_equal(pipe(descriptors), 0);
	test->write_descriptor = descriptors[1];
	assert_int_equal(pthread_create(&writer, nullptr, write_pipe, test), 0);
	CHECK(test, stream_open_file(&test->stream, fdopen(descriptors[0], "r"), "pipe", &error) == 0);
	CHECK(test, !stream_can_rewind(&test->stream));
	check_random_reads(test);
	assert_int_equal(pthread_join(writer, nullptr), 0);
}

static void check_every_seed(void (*check)(struct test_case *), bool is_compressed)
{
	for (uint64_t seed = 0; seed < SEED_COUNT; seed++) {
		struct test_case test = { .seed = seed, .rng = { seed } };

		test.content = make_content(&test.rng);
		test.encoded = is_compressed ? compress_content(test.content, &test.rng) : test.content;
		check(&test);
		stream_close(&test.stream);
		if (is_compressed)
			free(test.encoded.data);
		free(test.content.data);
	}
}

static void reads_of_a_plain_file_return_its_content(void **)
{
	check_every_seed(check_file, false);
}

static void reads_of_a_gzip_file_return_its_content(void **)
{
	check_every_seed(check_file, true);
}

static void reads_of_a_plain_pipe_return_its_content(void **)
{
	check_every_seed(check_pipe, false);
}

static void reads_of_a_gzip_pipe_return_its_content(void **)
{
	check_every_seed(check_pipe, true);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(reads_of_a_plain_file_return_its_content),
		cmocka_unit_test(reads_of_a_gzip_file_return_its_content),
		cmocka_unit_test(reads_of_a_plain_pipe_return_its_content),
		cmocka_unit_test(reads_of_a_gzip_pipe_return_its_content),
	};

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
