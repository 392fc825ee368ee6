#include "base/interval_set.h"

void interval_set_update(struct interval_set *set, bool is_open, int64_t time_ns)
{
	struct interval *last = &set->last;

	if (is_open == interval_set_is_open(set))
		return;
	if (!is_open || time_ns == last->end_ns) {
		last->end_ns = is_open ? INT64_MAX : time_ns;
		return;
	}
	if (last->end_ns > last->begin_ns)
		VECTOR_PUSH(&set->earlier, *last);
	*last = (struct interval){ time_ns, INT64_MAX, last->before_ns + last->end_ns - last->begin_ns };
}

struct interval interval_set_find(const struct interval_set *set, int64_t time_ns)
{
	size_t low = 0, high = set->earlier.count;

	if (time_ns >= set->last.begin_ns)
		return set->last;
	while (low < high) {
		const size_t middle = (low + high) / 2;

		if (set->earlier.items[middle].begin_ns <= time_ns)
			low = middle + 1;
		else
			high = middle;
	}
	return low ? set->earlier.items[low - 1] : (struct interval){};
}
