#include "property_test.h"

#include "base/text.h"
#include "paraver/trace.h"

#include <fcntl.h>
#include <inttypes.h>
#include <isa-l/igzip_lib.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { ARGUMENT_LIMIT = 16, PIPE_SIZE = MIB };

static uint64_t get_environment_number(const char *name, uint64_t default_value)
{
	const char *text = getenv(name);

	return text ? strtoull(text, nullptr, 10) : default_value;
}

void property_run_cases(uint32_t count, uint32_t features, uint32_t step_count, void (*check)(struct test_case *test))
{
	const uint64_t only = get_environment_number("PRVTOOLS_SEED", 0);
	const uint64_t last = only ? only : count * get_environment_number("PRVTOOLS_ROUNDS", 1);

	for (uint64_t seed = only ? only : 1; seed <= last; seed++) {
		struct test_case test = { seed, { seed << 32 } };
		const uint32_t chosen = features & rng_next_below(&test.rng, 1 << SYNTHETIC_FEATURE_COUNT);

		test.synthetic = synthetic_create_trace(seed, chosen, 1 + rng_next_below(&test.rng, step_count));
		if (only) {
			char *text = synthetic_format_prv(&test.synthetic);

			fputs(text, stdout);
			free(text);
		}
		check(&test);
		free(test.synthetic.records.items);
	}
}

static void write_all(int fd, const void *bytes, size_t size)
{
	assert_int_equal(write(fd, bytes, size), size);
}

static void write_gzip_member(int fd, const char *text, uint32_t size)
{
	struct isal_zstream *stream = memory_alloc(1, sizeof *stream);
	const uint32_t capacity = 2 * size + 1024;
	uint8_t *packed = memory_alloc(capacity, 1);

	isal_deflate_stateless_init(stream);
	stream->gzip_flag = IGZIP_GZIP;
	stream->next_in = (uint8_t *)text;
	stream->avail_in = size;
	stream->next_out = packed;
	stream->avail_out = capacity;
	assert_int_equal(isal_deflate_stateless(stream), COMP_OK);
	write_all(fd, packed, stream->total_out);
	free(packed);
	free(stream);
}

/* Returns a descriptor from which the text can be read. */
static int open_input(struct rng *rng, const char *text, enum medium medium)
{
	const bool is_pipe = medium == MEDIUM_PIPE || medium == MEDIUM_GZIP_PIPE;
	size_t size = strlen(text);
	int ends[2];

	if (is_pipe) {
		assert_int_equal(pipe2(ends, O_NONBLOCK), 0); /* a text that does not fit fails, and does not hang */
		fcntl(ends[1], F_SETPIPE_SZ, PIPE_SIZE);
	} else {
		ends[0] = ends[1] = memfd_create("trace", 0);
	}
	while (size && (medium == MEDIUM_GZIP || medium == MEDIUM_GZIP_PIPE)) {
		const uint32_t part = rng_is_one_in(rng, 3) ? (uint32_t)size : rng_next_below(rng, size);

		write_gzip_member(ends[1], text, part);
		text += part;
		size -= part;
	}
	write_all(ends[1], text, size);
	if (is_pipe)
		close(ends[1]);
	return ends[0];
}

/* `settings` points into `words`. */
static void read_arguments(struct measure_options *settings, char *words)
{
	const struct option_spec *specs[MEASURE_OPTION_COUNT + 1] = {};
	char *arguments[ARGUMENT_LIMIT + 1] = {}, *rest;
	struct options options = {};
	struct error error;

	for (size_t i = 0; i < MEASURE_OPTION_COUNT; i++)
		specs[i] = &measure_option_specs[i];
	for (size_t i = 0; i < ARGUMENT_LIMIT; i++)
		arguments[i] = strtok_r(i ? nullptr : words, " ", &rest);
	if (options_parse(&options, specs, arguments, &error) < 0 ||
	    measure_options_read(settings, &options, &error) < 0)
		fail_msg("%s", error.text);
	options_free(&options);
}

static void set_error(struct rawdata *document, const struct error *error)
{
	rawdata_set_text(document, RAWDATA_ERROR, error->text + strcspn(error->text, ":"));
}

json_t *property_measure_trace(struct trace *trace, struct conditions conditions)
{
	char *words = text_copy(conditions.arguments ? conditions.arguments : "");
	struct rawdata *document = rawdata_new_object();
	struct measure_options settings;
	struct error error;

	read_arguments(&settings, words);
	settings.read_options = conditions.read_options;
	settings.replay.budget = conditions.budget;
	if (measure_trace(trace, &settings, document, &error) < 0)
		set_error(document, &error);
	rawdata_remove(document, RAWDATA_SIZE);
	trace_close(trace);
	free(words);
	return rawdata_to_json(document);
}

json_t *property_measure_text(struct rng *rng, const char *prv, const char *row, struct conditions conditions)
{
	const int prv_fd = open_input(rng, prv, conditions.medium), row_fd = open_input(rng, row, MEDIUM_FILE);
	char *prv_name = text_format("/dev/fd/%d", prv_fd), *row_name = text_format("/dev/fd/%d", row_fd);
	struct error error;
	struct trace *trace =
		paraver_open_trace(&(struct paraver_input){ prv_name, .row = row_name, .isa = conditions.isa }, &error);
	json_t *document = trace ? property_measure_trace(trace, conditions) : json_object();

	if (!trace)
		set_error(rawdata_from_json(document), &error);
	close(prv_fd);
	close(row_fd);
	free(prv_name);
	free(row_name);
	return document;
}

json_t *property_measure_case(struct test_case *test, struct conditions conditions)
{
	char *prv = synthetic_format_prv(&test->synthetic), *row = synthetic_format_row(&test->synthetic);
	json_t *document = property_measure_text(&test->rng, prv, row, conditions);

	free(prv);
	free(row);
	return document;
}

void property_pick_read_options(struct rng *rng, struct conditions *conditions)
{
	size_t isa_count = 0;

	conditions->read_options.thread_count = 1 + rng_next_below(rng, 4);
	conditions->read_options.block_size = 1 + rng_next_below(rng, rng_is_one_in(rng, 4) ? 64 : 8 * KIB);
	while (paraver_isas[isa_count].name)
		isa_count++;
	do
		conditions->isa = &paraver_isas[rng_next_below(rng, isa_count)];
	while (!conditions->isa->is_usable());
}

static void print_differences(const char *name, const json_t *expected, const json_t *actual)
{
	const char *key;
	json_t *value;

	if (json_equal(expected, actual))
		return;
	if (json_is_object(expected) && json_is_object(actual)) {
		json_t *keys = json_copy((json_t *)expected);

		json_object_update(keys, (json_t *)actual);
		json_object_foreach(keys, key, value)
			print_differences(key, json_object_get(expected, key), json_object_get(actual, key));
		json_decref(keys);
		return;
	}
	json_t *both = json_pack("{sO? sO?}", "expected", expected, "actual", actual);
	char *text = json_dumps(both, JSON_REAL_PRECISION(12));

	print_error("%s: %.600s\n", name, text);
	free(text);
	json_decref(both);
}

void property_assert_equal(const struct test_case *test, const json_t *expected, json_t *actual)
{
	print_differences("document", expected, actual);
	if (!json_equal(expected, actual))
		fail_msg("seed %" PRIu64 ", features %#x", test->seed, test->synthetic.features);
	json_decref(actual);
}

int64_t get_time_ns(const json_t *time)
{
	return json_is_number(time) ? llround(1000 * json_number_value(time)) : -1;
}
