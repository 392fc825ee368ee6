/* The queues of the replay. Expected values come from counters and plain arrays. */
#include "replay/endpoint_queue.h"
#include "rng.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

/* The cursors wrap around at 2^32, and the larger rings spill to scratch files. */
static void a_ring_keeps_its_order_as_it_grows(void **)
{
	struct spill_allocator allocator = { .budget = KIB };
	RING(uint32_t) ring = { .cursor = { UINT32_MAX - 1000, UINT32_MAX - 1000 } };
	struct rng rng = { 1 };
	uint32_t pushed = 0, popped = 0;

	while (pushed < 100000 || RING_COUNT(&ring)) {
		if (pushed < 100000 && (!RING_COUNT(&ring) || !rng_is_one_in(&rng, 3))) {
			*RING_PUSH(&allocator, &ring) = pushed++;
		} else {
			assert_int_equal(*RING_FRONT(&ring), popped++);
			RING_POP(&ring);
		}
		if (pushed % 10000 == 1)
			spill_release_pages(&allocator);
	}
	assert_true(allocator.mappings.count > 0);
	RING_FREE(&allocator, &ring);
	spill_destroy(&allocator);
}

/* Some endpoints are so far out of order that they go to the heap. */
static void endpoints_are_popped_in_time_order(void **)
{
	constexpr uint32_t COUNT = 3000;
	struct spill_allocator allocator = { .budget = MIB };
	struct endpoint_queue endpoints = { .first_ns = INT64_MAX };
	int64_t times_ns[COUNT];
	struct rng rng = { 1 };

	for (uint32_t added = 0, popped = 0; popped < COUNT;) {
		if (added < COUNT && (added == popped || !rng_is_one_in(&rng, 3))) {
			times_ns[added] = (added + rng_next_below(&rng, rng_is_one_in(&rng, 4) ? 2000 : 10)) / 4;
			endpoint_queue_add(&endpoints, &allocator, (struct endpoint){ times_ns[added], added, added });
			added++;
			continue;
		}
		uint32_t first = 0;

		for (uint32_t i = 0; i < added; i++)
			first = times_ns[i] < times_ns[first] ? i : first;
		assert_int_equal(endpoints.first_ns, times_ns[first]);
		assert_int_equal(endpoint_queue_peek(&endpoints)->message, first);
		endpoint_queue_pop(&endpoints);
		times_ns[first] = INT64_MAX;
		popped++;
	}
	assert_int_equal(endpoints.first_ns, INT64_MAX);
	endpoint_queue_free(&endpoints, &allocator);
	spill_destroy(&allocator);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_ring_keeps_its_order_as_it_grows),
		cmocka_unit_test(endpoints_are_popped_in_time_order),
	};

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
