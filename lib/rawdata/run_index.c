#include "rawdata/run_index.h"

#include "base/string_pool.h"
#include "base/text.h"
#include "rawdata/recording.h"

#include <string.h>

static constexpr size_t REPLACED = SIZE_MAX;
static constexpr uint32_t NO_ENTRY = MAP_ABSENT;

/* Entries and groups are linked by their indices. */
struct entry {
	size_t position; /* in the runs of the set, or REPLACED */
	struct recording recording;
	uint32_t group, next_in_group, next_in_bucket;
};

/* The runs of one location that have the same scope, the same shape of recording, and either all or no errors. */
struct group {
	uint64_t shape;
	const char *scope;
	bool has_errors;
	uint32_t first_entry, next_group;
};

/* A path, or the name of runs that have none. Most have one run, whose recording is then never needed. */
struct location {
	uint32_t only_entry, first_group;
};

struct run_index {
	struct string_table location_names, scopes;
	VECTOR(struct location) locations; /* by the index in `location_names` */
	VECTOR(struct group) groups;
	VECTOR(struct entry) entries;
	struct map buckets;           /* the first entry, by make_bucket_key() */
	VECTOR(size_t) old_positions; /* of the runs that the new one replaces */
};

static uint64_t make_bucket_key(uint32_t group, int64_t bucket)
{
	return (uint64_t)bucket + group * 0x9e3779b97f4a7c15; /* a collision only adds a comparison */
}

static struct recording describe_run(const struct run *run, const struct rawdata *outline)
{
	struct rawdata *document = outline ? nullptr : run_load_document(run);
	const struct recording recording = recording_describe(outline ? outline : document);

	rawdata_release(document);
	return recording;
}

static struct location *get_location(struct run_index *index, const struct run *run)
{
	AUTO_FREE char *name = run->path ? text_format("path %s", run->path) : text_format("name %s", run->trace);
	const uint32_t number = string_table_add(&index->location_names, string_view_from(name));

	if (number == index->locations.count)
		VECTOR_PUSH(&index->locations, (struct location){ NO_ENTRY, NO_ENTRY });
	return &index->locations.items[number];
}

/* nullptr for a run that failed before its scope was known. */
static const char *intern_scope(struct run_index *index, const struct run *run)
{
	return run->error && !run->has_scope ? nullptr : string_pool_intern(&index->scopes, run->scope);
}

static void link_entry(struct run_index *index, struct location *location, uint32_t number, const struct run *run)
{
	struct entry *entry = &index->entries.items[number];
	const struct group key = { entry->recording.shape, intern_scope(index, run), run->error, NO_ENTRY,
		                   location->first_group };
	uint32_t id = location->first_group;

	for (const struct group *group; id != NO_ENTRY; id = group->next_group) {
		group = &index->groups.items[id];
		if (group->shape == key.shape && group->scope == key.scope && group->has_errors == key.has_errors)
			break;
	}
	if (id == NO_ENTRY) {
		id = location->first_group = (uint32_t)index->groups.count;
		VECTOR_PUSH(&index->groups, key);
	}
	const uint64_t bucket_key = make_bucket_key(id, entry->recording.bucket);

	entry->group = id;
	entry->next_in_group = index->groups.items[id].first_entry;
	index->groups.items[id].first_entry = number;
	entry->next_in_bucket = map_get(&index->buckets, bucket_key);
	/* Otherwise the chain would grow with each result of one recording. */
	while (entry->next_in_bucket != NO_ENTRY && index->entries.items[entry->next_in_bucket].position == REPLACED)
		entry->next_in_bucket = index->entries.items[entry->next_in_bucket].next_in_bucket;
	map_put(&index->buckets, bucket_key, number);
}

static void mark_replaced(struct run_index *index, struct entry *entry)
{
	VECTOR_PUSH(&index->old_positions, entry->position);
	entry->position = REPLACED;
	recording_free(&entry->recording);
}

/* Whether `run` replaces the run of `entry`, whatever their recordings. */
static bool supersedes(const struct run_set *set, const struct run *run, const struct entry *entry)
{
	/* Two directories may each hold a "trace.prv", so a name does not identify a failure. Nor is a sibling its
	 * retry, since the runs of a study document are ordered by size. */
	const bool is_sibling = set->is_in_document && entry->position >= set->sibling_index;

	return run->path &&
	       (set->replaces_by_path || set->accepts_scans || (set->runs.items[entry->position].error && !is_sibling));
}

/* Compares the new run with every entry of `group`, and unlinks those that are replaced. */
static void search_group(struct run_set *set, struct group *group, const struct run *run,
                         const struct recording *recording)
{
	for (uint32_t *link = &group->first_entry; *link != NO_ENTRY;) {
		struct entry *entry = &set->index->entries.items[*link];

		if (entry->position != REPLACED &&
		    (supersedes(set, run, entry) || recording_matches(&entry->recording, recording)))
			mark_replaced(set->index, entry);
		if (entry->position == REPLACED)
			*link = entry->next_in_group;
		else
			link = &entry->next_in_group;
	}
}

/* The same for a group with the shape of `recording`, where only three buckets can have a match. */
static void search_buckets(struct run_index *index, uint32_t group, const struct recording *recording)
{
	for (int64_t bucket = recording->bucket - 1; bucket <= recording->bucket + 1; bucket++) {
		const uint64_t key = make_bucket_key(group, bucket);

		for (uint32_t number = map_get(&index->buckets, key); number != NO_ENTRY;) {
			struct entry *entry = &index->entries.items[number];

			if (entry->position != REPLACED && entry->group == group &&
			    recording_matches(&entry->recording, recording))
				mark_replaced(index, entry);
			number = entry->next_in_bucket;
		}
	}
}

static void search_location(struct run_set *set, const struct location *location, const struct run *run,
                            const struct recording *recording)
{
	for (uint32_t id = location->first_group; id != NO_ENTRY; id = set->index->groups.items[id].next_group) {
		struct group *group = &set->index->groups.items[id];
		const bool may_supersede =
			run->path && (set->replaces_by_path || set->accepts_scans || group->has_errors);

		if (group->scope && strcmp(group->scope, run->scope) != 0)
			continue;
		if (may_supersede || group->shape != recording->shape)
			search_group(set, group, run, recording);
		else
			search_buckets(set->index, id, recording);
	}
}

static int compare_positions(const void *first, const void *second)
{
	const size_t a = *(const size_t *)first, b = *(const size_t *)second;

	return (a > b) - (a < b);
}

/* Removes the replaced runs but the first, and returns the position of that. */
static size_t remove_replaced_runs(struct run_set *set)
{
	struct run_index *index = set->index;
	const size_t *positions = index->old_positions.items, count = index->old_positions.count;

	qsort(index->old_positions.items, count, sizeof *positions, compare_positions);
	for (size_t i = 0; i < count; i++)
		run_free(&set->runs.items[positions[i]]);
	if (count == 1)
		return positions[0];
	AUTO_FREE size_t *new_positions = memory_alloc(set->runs.count + 1, sizeof *new_positions);
	size_t kept_count = 0;

	for (size_t i = 0, next = 1; i < set->runs.count; i++) {
		new_positions[i] = kept_count;
		if (next < count && positions[next] == i) {
			next++;
			continue;
		}
		set->runs.items[kept_count] = set->runs.items[i];
		set->runs.items[kept_count].position = kept_count;
		kept_count++;
	}
	new_positions[set->runs.count] = kept_count;
	set->sibling_index = new_positions[min_size(set->sibling_index, set->runs.count)];
	set->runs.count = kept_count;
	for (size_t i = 0; i < index->entries.count; i++)
		if (index->entries.items[i].position != REPLACED)
			index->entries.items[i].position = new_positions[index->entries.items[i].position];
	return positions[0];
}

void run_index_insert(struct run_set *set, struct run run, const struct rawdata *outline)
{
	struct run_index *index = set->index = set->index ? set->index : memory_alloc(1, sizeof *index);
	struct location *location = get_location(index, &run);
	const uint32_t number = (uint32_t)index->entries.count;
	struct entry entry = {};

	if (location->only_entry != NO_ENTRY) {
		struct entry *earlier = &index->entries.items[location->only_entry];

		earlier->recording = describe_run(&set->runs.items[earlier->position], nullptr);
		link_entry(index, location, location->only_entry, &set->runs.items[earlier->position]);
	}
	location->only_entry = location->first_group == NO_ENTRY ? number : NO_ENTRY;
	index->old_positions.count = 0;
	if (location->first_group != NO_ENTRY) {
		entry.recording = describe_run(&run, outline);
		search_location(set, location, &run, &entry.recording);
	}
	entry.position = run.position = index->old_positions.count ? remove_replaced_runs(set) : set->runs.count;
	if (run.position == set->runs.count)
		VECTOR_PUSH(&set->runs, run);
	else
		set->runs.items[run.position] = run;
	VECTOR_PUSH(&index->entries, entry);
	if (location->first_group != NO_ENTRY)
		link_entry(index, location, number, &run);
}

void run_index_free(struct run_index *index)
{
	if (!index)
		return;
	for (size_t i = 0; i < index->entries.count; i++)
		recording_free(&index->entries.items[i].recording);
	free(index->entries.items);
	free(index->groups.items);
	free(index->locations.items);
	free(index->old_positions.items);
	map_free(&index->buckets);
	string_table_free(&index->location_names);
	string_table_free(&index->scopes);
	free(index);
}
