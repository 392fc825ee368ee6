/* Decides whether the fallback rows of a file, such as perf's intervals, are repeated by a summary. The rows after them
 * may instead be the report of another run. A series is a sequence of fallback rows, with the other rows that follow.
 */
#pragma once

#include "base/string_table.h"
#include "syntax/locale_number.h"

struct summary_totals {
	struct summary_total {
		long double fallback[MARK_COUNT], following[MARK_COUNT];
		uint64_t fallback_count, following_count;
		bool is_repeated; /* `following` was equal to `fallback` after some row */
	} *items;                 /* by the index of the name */
	size_t count, capacity;
};

/* All zero is empty. */
struct summaries {
	struct string_table names;
	struct summary_totals series, file;
	bool has_following_rows;     /* in the current series */
	double timestamp;            /* of the latest fallback row */
	VECTOR(bool) is_independent; /* for each completed series: no summary repeats it */
};

/* Call this for each row before summaries_get_series(). `fallback` is that field, and `value` has an item for each
 * decimal mark, which is NAN if the totals of `name` cannot be compared. */
void summaries_add_row(struct summaries *summaries, struct string_view name, struct string_view fallback,
                       const long double *value);

/* The index of the current series. */
static inline uint32_t summaries_get_series(const struct summaries *summaries)
{
	return (uint32_t)summaries->is_independent.count;
}

/* Completes the last series of the file. */
void summaries_end_file(struct summaries *summaries);

/* After summaries_end_file(): whether the fallback rows of `series` count like other rows. */
bool summaries_is_independent(const struct summaries *summaries, uint32_t series);

/* Leaves `summaries` empty. */
void summaries_free(struct summaries *summaries);
