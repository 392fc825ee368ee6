/* The external merge sort, against qsort() with the input index as the second key. */
#include "rng.h"
#include "trace/runs.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

constexpr uint64_t FIRST_POSITION = (uint64_t)1 << 40;

struct sort_key {
	int64_t time_ns;
	size_t index;
};

static int compare_keys(const void *left, const void *right)
{
	const struct sort_key *a = left, *b = right;

	if (a->time_ns != b->time_ns)
		return a->time_ns < b->time_ns ? -1 : 1;
	return (a->index > b->index) - (a->index < b->index);
}

/* Any number of significant bits is as likely as any other. */
static uint64_t pick_number(struct rng *rng, uint32_t bits)
{
	const uint32_t shift = 64 - bits + rng_next_below(rng, bits);

	return rng_next_bits(rng) >> shift;
}

/* Adds a state, an event or a message, and returns the time by which it must be sorted. */
static int64_t add_random_record(struct trace_batch *batch, struct rng *rng)
{
	static const enum trace_kind kinds[] = { TRACE_RUNNING, TRACE_CYCLES, TRACE_OTHER_EVENT, TRACE_MESSAGE };
	const int64_t time_ns = (int64_t)pick_number(rng, 60);
	struct trace_record record = { time_ns, .thread = (uint32_t)pick_number(rng, 21) };

	record.kind = RNG_PICK(rng, kinds);
	record.value = pick_number(rng, 64);
	if (record.kind == TRACE_MESSAGE) {
		int64_t times_ns[3] = { time_ns + 1, time_ns + (int64_t)pick_number(rng, 60), TRACE_TIME_LIMIT_NS };

		times_ns[rng_next_below(rng, 3)] = time_ns;
		VECTOR_PUSH(&batch->messages,
		            (struct trace_message){ times_ns[0], times_ns[1], times_ns[2], record.value, record.thread,
		                                    record.thread / 3, batch->records.count });
		record.time_ns = 0;
		record.index = batch->messages.count - 1;
	}
	VECTOR_PUSH(&batch->records, record);
	return time_ns;
}

static void assert_same_record(const struct trace_batch *merged, struct trace_record actual,
                               const struct trace_batch *input, struct trace_record expected)
{
	if (expected.kind == TRACE_MESSAGE) {
		struct trace_message message = input->messages.items[expected.index];

		message.position += FIRST_POSITION;
		assert_memory_equal(&merged->messages.items[actual.index], &message, sizeof message);
		expected.index = actual.index;
	}
	assert_memory_equal(&actual, &expected, sizeof expected);
}

static void check_sort(uint64_t seed)
{
	struct rng rng = { seed };
	const size_t count = rng_next_below(&rng, 3000);
	struct trace_runs *runs = trace_new_runs("input", 1 + pick_number(&rng, 12));
	struct trace_batch input = { .first_position = FIRST_POSITION }, merged = {};
	AUTO_FREE struct sort_key *keys = memory_alloc(count + 1, sizeof *keys);
	struct error error;

	for (size_t i = 0; i < count; i++) {
		keys[i] = (struct sort_key){ add_random_record(&input, &rng), i };
		assert_int_equal(trace_add_to_runs(runs, &input, &input.records.items[i], &error), 0);
	}
	qsort(keys, count, sizeof *keys, compare_keys);
	assert_int_equal(trace_begin_merge(runs, &error), 0);
	assert_int_equal(trace_merge_runs(runs, keys[count / 2].time_ns, &merged, count + 1, &error), 0);
	assert_int_equal(keys[merged.records.count].time_ns, keys[count / 2].time_ns);
	assert_true(!merged.records.count || keys[merged.records.count - 1].time_ns < keys[count / 2].time_ns);
	assert_int_equal(trace_merge_runs(runs, INT64_MAX, &merged, count + 1, &error), 0);
	assert_int_equal(merged.records.count, count);
	for (size_t i = 0; i < count; i++)
		assert_same_record(&merged, merged.records.items[i], &input, input.records.items[keys[i].index]);
	trace_free_batch(&input);
	trace_free_batch(&merged);
	trace_free_runs(runs);
}

static void runs_of_any_length_merge_to_a_stable_sort(void **)
{
	for (uint64_t seed = 1; seed <= 100; seed++)
		check_sort(seed);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(runs_of_any_length_merge_to_a_stable_sort),
	};

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
