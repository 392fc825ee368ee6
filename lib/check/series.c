#include "check/series.h"

#include "base/string_pool.h"
#include "io/path.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

constexpr size_t MAX_SERIES_LENGTH = 100;
constexpr size_t MAX_CACHED_HASHES = 100'000;
constexpr size_t MAX_CACHED_POINT_BYTES = 16 * MIB;
constexpr size_t POINT_OVERHEAD_BYTES = 400; /* an estimate for its header, strings and map slots */

struct member {
	uint64_t offset; /* HISTORY_ABSENT for a new entry */
	struct name_hashes hashes;
	enum match_level match_level; /* MATCH_LEVEL_COUNT until it is assigned to a series */
	size_t first_index;           /* of the oldest member of its series */
};

/* Entries of one group, the latest first. */
struct members {
	struct member *items;
	size_t count, capacity;
};

/* A label is the user's own name for a series, so it gets no wildcards. */
char *time_series_format_pattern(const struct history_header *header, enum match_level match_level)
{
	const char *name = header->label ? header->label : header->trace;
	const char *wildcard_end = match_level == SAME_NAME || header->label  ? name
	                           : match_level == SAME_BUT_DIRECTORY_DIGITS ? path_get_basename(name)
	                                                                      : name + strlen(name);
	char *pattern = memory_alloc(strlen(name) + 1, 2), *out = pattern;

	for (const char *cursor = name; *cursor; cursor++) {
		const bool is_wildcard = cursor < wildcard_end && isdigit((unsigned char)*cursor);

		if (strchr("*?[\\", *cursor))
			*out++ = '\\';
		if (!is_wildcard || !isdigit((unsigned char)cursor[1]))
			*out++ = (char)(is_wildcard ? '*' : *cursor);
	}
	return pattern;
}

static struct name_hashes hash_name(const struct history_header *header)
{
	struct name_hashes hashes = { .is_valid = true };
	const enum match_level end = header->label ? MATCH_LEVEL_COUNT : ANY_NAME;

	/* Without a label, the hash at ANY_NAME stays 0, so that all such entries match. */
	for (enum match_level level = 0; level < end; level++) {
		AUTO_FREE char *pattern = time_series_format_pattern(header, level);

		hashes.by_level[level] = history_hash_text(string_view_from(pattern));
	}
	return hashes;
}

static struct name_hashes read_hashes(struct time_series_reader *reader, uint64_t offset)
{
	const uint32_t index = map_get(&reader->hash_indices, offset);
	struct name_hashes hashes = {};
	struct history_entry entry;

	if (index < reader->hashes.count)
		return reader->hashes.items[index];
	if (history_read_header(reader->history, offset, &entry)) {
		hashes = hash_name(&entry.header);
		history_entry_free(&entry);
	}
	if (reader->hashes.count == MAX_CACHED_HASHES) {
		map_free(&reader->hash_indices);
		reader->hashes.count = 0;
	}
	map_put(&reader->hash_indices, offset, (uint32_t)reader->hashes.count);
	VECTOR_PUSH(&reader->hashes, hashes);
	return hashes;
}

/* If `members` is not empty, stops once it has a complete series with the name of the first member. */
static void add_members(struct members *members, struct time_series_reader *reader, struct history_lines lines)
{
	const bool has_first = members->count;
	size_t same_name_count = 0;

	for (size_t i = lines.count; i-- && same_name_count < MAX_SERIES_LENGTH;) {
		const struct name_hashes hashes = read_hashes(reader, lines.offsets[i]);

		if (!hashes.is_valid)
			continue;
		VECTOR_PUSH(members, (struct member){ lines.offsets[i], hashes, MATCH_LEVEL_COUNT });
		same_name_count +=
			has_first && hashes.by_level[SAME_NAME] == members->items[0].hashes.by_level[SAME_NAME];
	}
}

static void assign_series(struct members *members)
{
	for (enum match_level level = 0; level < MATCH_LEVEL_COUNT; level++) {
		struct map first_indices = {};

		for (size_t i = members->count; i--;) {
			struct member *member = &members->items[i];

			if (member->match_level != MATCH_LEVEL_COUNT)
				continue;
			const uint32_t first_index = map_get(&first_indices, member->hashes.by_level[level]);

			member->first_index = first_index == MAP_ABSENT ? i : first_index;
			if (first_index == MAP_ABSENT)
				map_put(&first_indices, member->hashes.by_level[level], (uint32_t)i);
			if (first_index != MAP_ABSENT || level == ANY_NAME)
				member->match_level = members->items[member->first_index].match_level = level;
		}
		map_free(&first_indices);
	}
}

static struct time_point *add_point(struct time_series_reader *reader, const struct history_entry *entry)
{
	const size_t value_count = reader->names.strings.count;
	struct time_point *point = memory_alloc(1, sizeof *point + value_count * sizeof *point->values);

	point->header = (struct history_header){
		.date = string_pool_intern(&reader->strings, entry->header.date),
		.system = string_pool_intern(&reader->strings, entry->header.system),
		.trace = string_pool_intern(&reader->strings, entry->header.trace),
		.label = string_pool_intern(&reader->strings, entry->header.label),
		.process_count = entry->header.process_count,
	};
	point->has_miss = entry->has_miss;
	for (size_t i = 0; i < value_count; i++)
		point->values[i] = NAN;
	for (size_t i = 0; i < entry->values.count; i++) {
		const uint32_t index = string_table_find(&reader->names, string_view_from(entry->values.items[i].name));

		if (index != MAP_ABSENT)
			point->values[index] = entry->values.items[i].value;
	}
	VECTOR_PUSH(&reader->points, point);
	return point;
}

/* Returns nullptr if the line is damaged. */
static const struct time_point *read_point(struct time_series_reader *reader, uint64_t offset)
{
	const uint32_t index = map_get(&reader->point_indices, offset);
	struct history_entry entry;

	if (index != MAP_ABSENT)
		return reader->points.items[index];
	if (!history_read_entry(reader->history, offset, &entry))
		return nullptr;
	map_put(&reader->point_indices, offset, (uint32_t)reader->points.count);
	const struct time_point *point = add_point(reader, &entry);

	history_entry_free(&entry);
	return point;
}

static void clear_points(struct time_series_reader *reader)
{
	while (reader->points.count)
		free(reader->points.items[--reader->points.count]);
	map_free(&reader->point_indices);
	string_table_free(&reader->strings);
}

/* Returns at most `max_length` points of the series of the member at `last_index`, whose point is `last`. */
static struct time_series read_series(struct time_series_reader *reader, const struct members *members,
                                      size_t last_index, const struct time_point *last, size_t max_length)
{
	const size_t first_index = members->items[last_index].first_index;
	struct time_series series = { &reader->names, .match_level = members->items[first_index].match_level };

	VECTOR_PUSH(&series.points, last);
	for (size_t i = last_index + 1; i <= first_index && series.points.count < max_length; i++) {
		const struct member *member = &members->items[i];
		const struct time_point *point =
			member->first_index == first_index ? read_point(reader, member->offset) : nullptr;

		if (point)
			VECTOR_PUSH(&series.points, point);
	}
	for (size_t low = 0, high = series.points.count - 1; low < high; low++, high--) {
		const struct time_point *later = series.points.items[low];

		series.points.items[low] = series.points.items[high];
		series.points.items[high] = later;
	}
	return series;
}

struct time_series time_series_find(struct time_series_reader *reader, const struct history_entry *entry)
{
	const size_t point_size = POINT_OVERHEAD_BYTES + reader->names.strings.count * sizeof(double);
	const uint64_t offset = history_find_run(reader->history, &entry->key);
	struct members members = {};

	if (reader->points.count * point_size > MAX_CACHED_POINT_BYTES)
		clear_points(reader);
	const struct time_point *stored = offset == HISTORY_ABSENT ? nullptr : read_point(reader, offset);
	struct time_point *last = add_point(reader, entry);

	if (stored && stored->header.date)
		last->header.date = stored->header.date;
	VECTOR_PUSH(&members, (struct member){ HISTORY_ABSENT, hash_name(&entry->header), MATCH_LEVEL_COUNT });
	add_members(&members, reader, history_get_earlier_lines(reader->history, &entry->key));
	assign_series(&members);
	const struct time_series series = read_series(reader, &members, 0, last, MAX_SERIES_LENGTH);

	free(members.items);
	return series;
}

void time_series_reader_free(struct time_series_reader *reader)
{
	clear_points(reader);
	free(reader->points.items);
	free(reader->hashes.items);
	map_free(&reader->hash_indices);
	string_table_free(&reader->names);
}

static void visit_series(struct history *history, const struct members *members, size_t first_index, size_t max_length,
                         struct time_series_visitor *visitor)
{
	[[gnu::cleanup(time_series_reader_free)]] struct time_series_reader reader = { history };
	struct history_entry latest;
	size_t last_index = 0;

	while (members->items[last_index].first_index != first_index ||
	       !history_read_entry(history, members->items[last_index].offset, &latest))
		if (last_index++ == first_index)
			return;
	for (size_t i = 0; i < latest.values.count; i++)
		string_table_add(&reader.names, string_view_from(latest.values.items[i].name));
	const struct time_series series =
		read_series(&reader, members, last_index, add_point(&reader, &latest), max_length);

	visitor->visit(visitor, &series, &latest);
	free(series.points.items);
	history_entry_free(&latest);
}

void time_series_visit_all(struct history *history, size_t max_length, struct time_series_visitor *visitor)
{
	for (size_t group_index = 0; group_index < history->index.groups.count; group_index++) {
		[[gnu::cleanup(time_series_reader_free)]] struct time_series_reader reader = { history };
		struct members members = {};

		add_members(&members, &reader, history_get_latest_lines(history, group_index));
		assign_series(&members);
		for (size_t i = members.count; i--;)
			if (members.items[i].first_index == i)
				visit_series(history, &members, i, max_length, visitor);
		free(members.items);
	}
}

double time_series_get_value(const struct time_series *series, size_t index, const char *name)
{
	const uint32_t name_index = string_table_find(series->names, string_view_from(name));

	return name_index == MAP_ABSENT ? NAN : series->points.items[index]->values[name_index];
}

static int compare_numbers(const void *a, const void *b)
{
	return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

struct spread time_series_compute_spread(const struct time_series *series, const char *name)
{
	AUTO_FREE double *values = memory_alloc(series->points.count + 1, sizeof *values);
	struct spread spread = { 0, NAN, NAN, NAN };
	size_t count = 0;

	for (size_t i = 0; i < series->points.count; i++)
		if (!isnan(values[count] = time_series_get_value(series, i, name)))
			count++;
	qsort(values, count, sizeof *values, compare_numbers);
	if (count)
		spread = (struct spread){ count, values[(count - 1) / 2] / 2 + values[count / 2] / 2,
			                  values[count / 20], values[count - 1 - count / 20] };
	return spread;
}
