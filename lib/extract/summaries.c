#include "extract/summaries.h"

#include <math.h>

/* A count is printed with two decimals, and is scaled by a running time that may round to 100.00%. */
static constexpr long double ROUNDING_ERROR = 0.005L;
static constexpr long double RELATIVE_TOLERANCE = 5e-5L;

enum comparison { COMPARISON_UNKNOWN, COMPARISON_REPEATED, COMPARISON_DIFFERENT };

static void add_value(struct summary_totals *totals, uint32_t name, bool is_fallback, const long double *value)
{
	while (totals->count <= name)
		VECTOR_PUSH(totals, (struct summary_total){});
	struct summary_total *total = &totals->items[name];

	total->fallback_count += is_fallback;
	total->following_count += !is_fallback;
	if (is_fallback)
		total->is_repeated = false;
	const long double rounding = ROUNDING_ERROR * (long double)(total->fallback_count + total->following_count);

	for (enum decimal_mark mark = 0; mark < MARK_COUNT; mark++) {
		(is_fallback ? total->fallback : total->following)[mark] += value[mark];
		const long double tolerance = rounding + RELATIVE_TOLERANCE * total->fallback[mark];

		if (!is_fallback && fabsl(total->following[mark] - total->fallback[mark]) <= tolerance)
			total->is_repeated = true;
	}
}

/* A majority decides, since two runs may have the same count of some event. */
static enum comparison compare_totals(const struct summary_totals *totals)
{
	size_t repeated_count = 0, different_count = 0;

	for (size_t i = 0; i < totals->count; i++) {
		const struct summary_total *total = &totals->items[i];

		if (!(total->fallback[MARK_POINT] > 0) || !total->following_count)
			continue;
		repeated_count += total->is_repeated;
		different_count += !total->is_repeated && !isnan(total->following[MARK_POINT]);
	}
	return repeated_count > different_count ? COMPARISON_REPEATED
	       : different_count                ? COMPARISON_DIFFERENT
	                                        : COMPARISON_UNKNOWN;
}

static void end_series(struct summaries *summaries)
{
	VECTOR_PUSH(&summaries->is_independent,
	            !summaries->has_following_rows || compare_totals(&summaries->series) == COMPARISON_DIFFERENT);
	summaries->series.count = 0;
	summaries->has_following_rows = false;
}

void summaries_add_row(struct summaries *summaries, struct string_view name, struct string_view fallback,
                       const long double *value)
{
	struct locale_number number;

	if (fallback.length) {
		const double timestamp = locale_number_parse(fallback.start, fallback.length, false, &number)
		                                 ? (double)number.value[MARK_POINT]
		                                 : NAN;

		if (summaries->has_following_rows || timestamp < summaries->timestamp)
			end_series(summaries);
		summaries->timestamp = timestamp;
	} else if (summaries->file.count) {
		summaries->has_following_rows = true;
	} else {
		return;
	}
	const uint32_t index = string_table_add(&summaries->names, name);

	add_value(&summaries->series, index, fallback.length, value);
	add_value(&summaries->file, index, fallback.length, value);
}

void summaries_end_file(struct summaries *summaries)
{
	if (!summaries->file.count)
		return;
	end_series(summaries);
	/* The intervals and summaries of several ranks may be interleaved. */
	if (compare_totals(&summaries->file) == COMPARISON_REPEATED)
		summaries->is_independent.count = 0;
}

bool summaries_is_independent(const struct summaries *summaries, uint32_t series)
{
	return series < summaries->is_independent.count && summaries->is_independent.items[series];
}

void summaries_free(struct summaries *summaries)
{
	string_table_free(&summaries->names);
	free(summaries->series.items);
	free(summaries->file.items);
	free(summaries->is_independent.items);
	*summaries = (struct summaries){};
}
