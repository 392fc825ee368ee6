/* Groups the entries of a history into time series: the runs of one job on different dates. See
 * prvtools-references(5). */
#pragma once

#include "check/history.h"

/* How the names in one time series may differ. An entry has the first level at which it matches another entry. */
enum match_level : uint8_t { SAME_NAME, SAME_BUT_DIRECTORY_DIGITS, SAME_BUT_DIGITS, ANY_NAME, MATCH_LEVEL_COUNT };

/* An entry, reduced to the values that its series is read for. */
struct time_point {
	struct history_header header;
	bool has_miss;
	double values[]; /* by the index of the name; NAN if missing */
};

struct time_series {
	const struct string_table *names;
	VECTOR(const struct time_point *) points; /* oldest first */
	enum match_level match_level;             /* of the names of the entries */
};

/* The hash of the pattern of an entry's name at each match level. */
struct name_hashes {
	uint64_t by_level[MATCH_LEVEL_COUNT];
	bool is_valid; /* false for a damaged line */
};

/* Reads time series, and caches a bounded amount of what it parses. Set `history` and `names`, and zero the rest. */
struct time_series_reader {
	struct history *history;
	struct string_table names;   /* of the values to read; the reader owns it */
	struct string_table strings; /* of the headers of `points` */
	VECTOR(struct time_point *) points;
	VECTOR(struct name_hashes) hashes;
	struct map point_indices, hash_indices; /* by the offset of a line */
};

/* The first member of a caller's state. `series` has the values that `latest`, its last entry, has. */
struct time_series_visitor {
	void (*visit)(struct time_series_visitor *visitor, const struct time_series *series,
	              const struct history_entry *latest);
};

/* The values of one figure in a time series. The numbers are NAN if `count` is 0. */
struct spread {
	size_t count;
	double median, low, high; /* the 50th, 5th and 95th percentile */
};

/* Returns the latest earlier entries of the series of `entry`, followed by `entry` with the date that the history has
 * for its run. The points are valid until the next call. The caller frees the vector. */
[[nodiscard]] struct time_series time_series_find(struct time_series_reader *reader, const struct history_entry *entry);

void time_series_reader_free(struct time_series_reader *reader);

/* Visits the latest `max_length` entries of every series in the index of `history`. */
void time_series_visit_all(struct history *history, size_t max_length, struct time_series_visitor *visitor);

/* Returns a new shell pattern for the name in `header` in a series of `match_level`. */
[[nodiscard]] char *time_series_format_pattern(const struct history_header *header, enum match_level match_level);

/* Returns the value of the point at `index`, or NAN if it has none of that name. */
double time_series_get_value(const struct time_series *series, size_t index, const char *name);

struct spread time_series_compute_spread(const struct time_series *series, const char *name);
