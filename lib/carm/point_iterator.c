#include "carm/point_iterator.h"

#include <math.h>

/* Moves to the next burst that the filter keeps. */
static bool advance_to_burst(struct carm_iterator *iterator)
{
	const struct carm_bursts *bursts = iterator->bursts;
	const struct carm_burst *burst = &iterator->burst;
	struct carm_point *point = &iterator->point;
	double counts[CARM_COUNTER_LIMIT];

	do {
		while (!carm_cursor_next(&iterator->cursor, &iterator->burst)) {
			if (iterator->next_thread == bursts->thread_count)
				return false;
			point->thread = iterator->next_thread++;
			iterator->window_step_index = 0;
			if (!iterator->filter.skips_thread || !iterator->filter.skips_thread[point->thread])
				iterator->cursor = carm_cursor_new(&bursts->thread_bursts[point->thread]);
		}
		point->start_ns = burst->start_ns;
		point->dur_ns = burst->dur_ns;
		point->end_ns = burst->start_ns + burst->dur_ns;
		/* The middle, since the times of an exported window are rounded. */
		point->values[CARM_WIN_VALUE] =
			carm_window_get_value(iterator->window, point->thread, burst->start_ns + burst->dur_ns / 2,
		                              &iterator->window_step_index);
		for (uint32_t i = 0; i < bursts->counters.count; i++)
			counts[i] = burst->is_invalid ? 0 : (double)burst->counts[i];
		carm_point_set_counts(point, &bursts->counters, counts, carm_bursts_get_known_mask(bursts, burst));
	} while (!carm_filter_accepts(&iterator->filter, point, burst));
	return true;
}

/* Sums exclude bursts without FLOPs. Under CARM_SPLIT they include them: all rates must cover comparable intervals,
 * and a set without FLOP counters cannot identify those bursts. */
static bool advance_to_summand(struct carm_iterator *iterator)
{
	while (advance_to_burst(iterator))
		if (iterator->bursts->coverage == CARM_SPLIT ? !carm_burst_is_edge(&iterator->burst)
		                                             : iterator->point.values[CARM_FLOPS] > 0)
			return true;
	return false;
}

static struct carm_sum create_sum(const struct carm_iterator *iterator)
{
	const enum carm_grouping grouping = iterator->filter.grouping;
	struct carm_sum sum = { iterator->point };

	sum.point.dur_ns = 0;
	sum.point.values[CARM_BURSTS] = sum.point.values[CARM_BYTES] = 0;
	if (carm_grouping_joins_threads(grouping))
		sum.point.thread = CARM_ALL_THREADS;
	if (carm_grouping_joins_values(grouping))
		sum.point.values[CARM_WIN_VALUE] = NAN;
	return sum;
}

static void add_burst(struct carm_sum *sum, const struct carm_iterator *iterator)
{
	const struct carm_point *point = &iterator->point;

	sum->point.start_ns = min_i64(sum->point.start_ns, point->start_ns);
	sum->point.end_ns = max_i64(sum->point.end_ns, point->end_ns);
	sum->point.dur_ns += point->dur_ns;
	sum->point.values[CARM_BURSTS]++;
	sum->point.values[CARM_BYTES] += point->values[CARM_BYTES];
	for (carm_mask remaining = carm_bursts_get_known_mask(iterator->bursts, &iterator->burst); remaining;
	     remaining &= remaining - 1) {
		sum->counts[__builtin_ctz(remaining)] += (double)iterator->burst.counts[__builtin_ctz(remaining)];
		sum->measured_ns[__builtin_ctz(remaining)] += point->dur_ns;
	}
}

/* Extrapolates each counter to the duration of the sum, at the rate that it had while it was measured. */
static struct carm_point finalize_sum(const struct carm_sum *sum, const struct carm_bursts *bursts)
{
	struct carm_point point = sum->point;
	double counts[CARM_COUNTER_LIMIT] = {};
	carm_mask known = 0;

	for (uint32_t i = 0; i < bursts->counters.count; i++) {
		if (!sum->measured_ns[i])
			continue;
		counts[i] = sum->counts[i] * ((double)point.dur_ns / (double)sum->measured_ns[i]);
		known |= 1U << i;
	}
	carm_point_set_counts(&point, &bursts->counters, counts, known);
	if (bursts->coverage != CARM_SPLIT) {
		point.values[CARM_BYTES] = sum->point.values[CARM_BYTES]; /* each burst has its own width */
		carm_point_compute_rates(&point);
	}
	return point;
}

static uint64_t get_group_key(const struct carm_iterator *iterator, const struct carm_point *point)
{
	return carm_grouping_joins_values(iterator->filter.grouping)
	               ? 0
	               : carm_make_value_key(point->values[CARM_WIN_VALUE]);
}

static int compare_values(const void *left, const void *right)
{
	const double a = ((const struct carm_sum *)left)->point.values[CARM_WIN_VALUE];
	const double b = ((const struct carm_sum *)right)->point.values[CARM_WIN_VALUE];

	return isnan(a) || isnan(b) ? !!isnan(a) - !!isnan(b) : (a > b) - (a < b);
}

static void sum_across_threads(struct carm_iterator *iterator)
{
	struct map key_to_index = {};

	while (advance_to_summand(iterator)) {
		uint32_t index = map_get(&key_to_index, get_group_key(iterator, &iterator->point));

		if (index == MAP_ABSENT) {
			index = (uint32_t)iterator->sums.count;
			map_put(&key_to_index, get_group_key(iterator, &iterator->point), index);
			VECTOR_PUSH(&iterator->sums, create_sum(iterator));
		}
		add_burst(&iterator->sums.items[index], iterator);
	}
	if (iterator->sums.count)
		qsort(iterator->sums.items, iterator->sums.count, sizeof *iterator->sums.items, compare_values);
	map_free(&key_to_index);
}

static bool sum_run(struct carm_iterator *iterator, struct carm_point *point)
{
	if (!iterator->has_pending_burst && !advance_to_summand(iterator))
		return false;
	struct carm_sum sum = create_sum(iterator);

	do {
		add_burst(&sum, iterator);
		iterator->has_pending_burst = advance_to_summand(iterator);
	} while (iterator->has_pending_burst && iterator->point.thread == sum.point.thread &&
	         get_group_key(iterator, &iterator->point) == get_group_key(iterator, &sum.point));
	*point = finalize_sum(&sum, iterator->bursts);
	return true;
}

struct carm_iterator carm_iterator_new(const struct carm_bursts *bursts, const struct carm_window *window,
                                       const struct carm_filter *filter)
{
	struct carm_iterator iterator = { bursts, window, *filter };

	carm_point_clear(&iterator.point);
	if (carm_grouping_joins_threads(filter->grouping))
		sum_across_threads(&iterator);
	return iterator;
}

bool carm_iterator_next(struct carm_iterator *iterator, struct carm_point *point)
{
	switch (iterator->filter.grouping) {
	case CARM_BY_RUN:
	case CARM_BY_THREAD:
		return sum_run(iterator, point);
	case CARM_BY_VALUE:
	case CARM_BY_ALL:
		if (iterator->next_sum == iterator->sums.count)
			return false;
		*point = finalize_sum(&iterator->sums.items[iterator->next_sum++], iterator->bursts);
		return true;
	default:
		if (!advance_to_burst(iterator))
			return false;
		*point = iterator->point;
		return true;
	}
}

void carm_iterator_free(struct carm_iterator *iterator)
{
	free(iterator->sums.items);
}
