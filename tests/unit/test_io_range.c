/* Reading a file by byte ranges. The expected text is the content of the file itself. */
#include "base/memory.h"
#include "io/range.h"
#include "rng.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

/* A file with one empty line, which the stream has returned, then `hole_size` NUL bytes, and then `content`. */
static void open_file(struct stream *stream, size_t hole_size, const char *content, size_t size)
{
	FILE *file = memory_require(tmpfile());
	struct text_block text = {};
	struct error error;

	assert_int_equal(pwrite(fileno(file), "\n", 1, 0), 1);
	assert_int_equal(pwrite(fileno(file), content, size, 1 + (off_t)hole_size), size);
	assert_int_equal(stream_open_file(stream, file, "input", &error), 0);
	assert_int_equal(stream_read_lines(stream, &text, 0, &error), 1);
	assert_int_equal(range_get_first_offset(stream), 1);
	text_block_free(&text);
}

static void check_ranges(uint64_t seed)
{
	struct rng rng = { seed };
	const size_t size = 1 + rng_next_below(&rng, 20000);
	const uint32_t mean_line_length = 1U << rng_next_below(&rng, 14),
		       max_range_size = 2U << rng_next_below(&rng, 14);
	AUTO_FREE char *content = memory_alloc(size + 1, 1);
	struct stream stream;
	struct text_block text = {};
	struct error error;
	size_t offset = 0;

	for (size_t i = 0; i < size; i++)
		content[i] = (char)(rng_is_one_in(&rng, mean_line_length) ? '\n' : 'a' + rng_next_below(&rng, 26));
	content[size] = '\n';
	open_file(&stream, 0, content, size);
	for (struct file_range range = { .end = 1 }; range.end < stream.size;) {
		range.begin = range.end;
		range.end = min_i64(range.begin + 1 + rng_next_below(&rng, max_range_size), stream.size);
		range_read_lines(&stream, &range, &text);
		const size_t length = text.length - range.text_offset;

		assert_int_equal(range_check(&stream, &range, &error), 0);
		assert_in_range(offset + length, offset, size + 1);
		assert_memory_equal(text.bytes + range.text_offset, content + offset, length);
		offset += length;
		assert_true(!length || text.bytes[text.length - 1] == '\n');
		assert_int_equal(text.newline_added, length && offset > size);
	}
	assert_int_equal(offset, size + (content[size - 1] != '\n'));
	text_block_free(&text);
	stream_close(&stream);
}

static void ranges_of_any_size_give_each_line_once(void **)
{
	for (uint64_t seed = 1; seed <= 300; seed++)
		check_ranges(seed);
}

static void a_line_may_have_exactly_the_limit(void **)
{
	for (size_t excess = 0; excess <= 1; excess++) {
		struct stream stream;
		struct text_block text = {};
		struct file_range range = { 1, 100 };

		open_file(&stream, STREAM_LINE_LIMIT + excess, "\n", 1);
		range_read_lines(&stream, &range, &text);
		assert_int_equal(range.exceeds_line_limit, excess);
		assert_int_equal(text.length - range.text_offset, excess ? 0 : STREAM_LINE_LIMIT + 1);
		text_block_free(&text);
		stream_close(&stream);
	}
}

/* The file ends within the range, and then within its last line. */
static void a_file_that_has_shrunk_is_an_error(void **)
{
	for (off_t size = 3; size <= 7; size += 4) {
		struct stream stream;
		struct text_block text = {};
		struct file_range range = { 1, 5 };
		struct error error;

		open_file(&stream, 0, "a\nbcdefg\n", 9);
		assert_int_equal(ftruncate(fileno(stream.file), size), 0);
		range_read_lines(&stream, &range, &text);
		assert_int_equal(range_check(&stream, &range, &error), -1);
		assert_string_equal(error.text, "input: " STREAM_SHRUNK_CAUSE);
		text_block_free(&text);
		stream_close(&stream);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(ranges_of_any_size_give_each_line_once),
		cmocka_unit_test(a_line_may_have_exactly_the_limit),
		cmocka_unit_test(a_file_that_has_shrunk_is_an_error),
	};

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
