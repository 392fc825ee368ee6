/* Property tests of measure_trace() on random traces. A failure prints the seed; PRVTOOLS_SEED=N runs only that case
 * and prints its trace. PRVTOOLS_ROUNDS=N multiplies the number of cases by N. */
#pragma once

#include "measure/measure.h"
#include "paraver/index.h"
#include "rng.h"
#include "synthetic_trace.h"

#include <jansson.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum medium { MEDIUM_FILE, MEDIUM_GZIP, MEDIUM_PIPE, MEDIUM_GZIP_PIPE, MEDIUM_COUNT };

struct test_case {
	uint64_t seed;
	struct rng rng;
	struct synthetic_trace synthetic;
};

/* Zero-initialized: a regular file, read with the command's defaults. */
struct conditions {
	const char *arguments; /* of prv-rawdata, separated by spaces */
	enum medium medium;
	struct trace_read_options read_options;
	const struct paraver_isa *isa;
	uint32_t budget;
};

/* Calls `check` for `count` seeds. Each trace has a random subset of `features`, and up to `step_count` steps. */
void property_run_cases(uint32_t count, uint32_t features, uint32_t step_count, void (*check)(struct test_case *test));

/* The document, with "error" if measuring failed. The caller releases it. */
[[nodiscard]] json_t *property_measure_case(struct test_case *test, struct conditions conditions);

/* The same for any text; `row` may be empty. Gzip members end at random. */
[[nodiscard]] json_t *property_measure_text(struct rng *rng, const char *prv, const char *row,
                                            struct conditions conditions);

/* The same for an open trace, which it closes. The medium and the instruction set of `conditions` do not apply. */
[[nodiscard]] json_t *property_measure_trace(struct trace *trace, struct conditions conditions);

/* Selects any instruction set, up to 4 threads, and blocks from one line up. */
void property_pick_read_options(struct rng *rng, struct conditions *conditions);

/* Fails unless `actual` equals `expected`, and releases `actual`. */
void property_assert_equal(const struct test_case *test, const json_t *expected, json_t *actual);

static inline json_t *get_raw_value(const json_t *document, const char *key)
{
	return json_object_get(json_object_get(document, "raw_data"), key);
}

/* A time of a document in nanoseconds, or -1 if it is not there. */
int64_t get_time_ns(const json_t *time);
