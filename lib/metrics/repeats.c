#include "metrics/repeats.h"

#include "base/string_table.h"
#include "base/text.h"

#include <math.h>

/* The keys after the runtime, and the names, break ties independently of the input order. NAN sorts last. */
static int compare_repeats(const void *first, const void *second)
{
	static const enum raw_key keys[] = { RAW_RUNTIME, RAW_USEFUL_TOT, RAW_USEFUL_INS };
	const struct run *a = *(const struct run *const *)first, *b = *(const struct run *const *)second;

	for (size_t i = 0; i < COUNT_OF(keys); i++) {
		const double a_value = fmin(a->raw[keys[i]], INFINITY), b_value = fmin(b->raw[keys[i]], INFINITY);

		if (a_value != b_value)
			return a_value < b_value ? -1 : 1;
	}
	const int by_name = strcmp(a->path ? a->path : a->trace, b->path ? b->path : b->trace);

	return by_name ? by_name : (a > b) - (a < b);
}

const struct run *repeats_find_median(const struct run_set *study, const struct run *run, enum median_side side)
{
	AUTO_FREE const struct run **repeats = memory_alloc(study->runs.count, sizeof(const struct run *));
	size_t repeat_count = 0;

	for (size_t i = 0; i < study->runs.count; i++) {
		const struct run *other = &study->runs.items[i];

		if (other->measured && run_size_compare(other->used, run->used) == 0 && run_has_same_scope(other, run))
			repeats[repeat_count++] = other;
	}
	qsort(repeats, repeat_count, sizeof(const struct run *), compare_repeats);
	return repeats[(repeat_count - (side == MEDIAN_FASTER)) / 2];
}

/* The index in `scopes` of the scope and time unit of `run`, which are added if they are new. */
static uint32_t add_scope(struct string_table *scopes, const struct run *run)
{
	AUTO_FREE char *key = text_format("%zu %s%s", strlen(run->scope), run->scope, run->time_unit);

	return string_table_add(scopes, string_view_from(key));
}

/* The whole run is first; the other scopes are ordered by name. */
static int compare_scopes(const struct run *a, const struct run *b)
{
	const bool is_a_whole = strcmp(a->scope, RUN_SCOPE_ALL) == 0, is_b_whole = strcmp(b->scope, RUN_SCOPE_ALL) == 0;
	const int by_name = strcmp(a->scope, b->scope);

	return is_a_whole != is_b_whole ? is_b_whole - is_a_whole
	       : by_name                ? by_name
	                                : strcmp(a->time_unit, b->time_unit);
}

/* Of the runs with the size of `smallest`, one whose scope most larger runs have. */
static const struct run *select_by_scope(const struct run_set *study, const struct run *smallest)
{
	const struct run *const end = study->runs.items + study->runs.count, *selected = smallest;
	[[gnu::cleanup(string_table_free)]] struct string_table scopes = {};
	AUTO_FREE size_t *larger_counts = memory_alloc(study->runs.count, sizeof *larger_counts);

	for (const struct run *run = study->runs.items; run < end; run++)
		if (run->measured && run_size_compare(run->used, smallest->used) != 0)
			larger_counts[add_scope(&scopes, run)]++;
	for (const struct run *run = study->runs.items; run < end; run++) {
		if (!run->measured || run_size_compare(run->used, smallest->used) != 0 ||
		    run_has_same_scope(run, selected))
			continue;
		const size_t count = larger_counts[add_scope(&scopes, run)];
		const size_t selected_count = larger_counts[add_scope(&scopes, selected)];

		if (count != selected_count ? count > selected_count : compare_scopes(run, selected) < 0)
			selected = run;
	}
	return selected;
}

const struct run *repeats_find_reference(const struct run_set *study)
{
	const struct run *smallest = nullptr;

	for (size_t i = 0; i < study->runs.count; i++) {
		const struct run *run = &study->runs.items[i];

		if (run->measured && (!smallest || run_size_compare(run->used, smallest->used) < 0))
			smallest = run;
	}
	return smallest ? repeats_find_median(study, select_by_scope(study, smallest), MEDIAN_FASTER) : nullptr;
}
