#include "check/history.h"

#include "io/files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define ENTRY_START "{\"date\":"
#define VALUES_KEY "\"values\":"
#define EMPTY_VALUES VALUES_KEY "{}}"

constexpr size_t MAX_GROUP_LINES = 2000;
constexpr size_t SCAN_SIZE = 128 * KIB;
constexpr size_t TYPICAL_LINE_SIZE = 2 * KIB;

static int open_locked(const char *path, bool for_appending, struct error *error)
{
	AUTO_FREE char *real_path = realpath(path, nullptr);
	const int fd = for_appending ? files_lock(real_path ? real_path : path, error)
	                             : open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

	if (fd < 0 && !for_appending)
		error_format(error, "%s: cannot read: %s", path, strerror(errno));
	while (fd >= 0 && !for_appending && flock(fd, LOCK_SH) < 0 && errno == EINTR)
		continue;
	return fd;
}

int history_open(struct history *history, const char *path, bool for_appending, struct error *error)
{
	struct stat status;

	*history = (struct history){ path, open_locked(path, for_appending, error) };
	if (history->fd < 0)
		return -1;
	strftime(history->date, sizeof history->date, "%FT%TZ", gmtime_r(&(time_t){ time(nullptr) }, &(struct tm){}));
	if (fstat(history->fd, &status) < 0 || !S_ISREG(status.st_mode))
		return FAIL(error, "%s: is not a regular file, which a history must be", path);
	history->size = (uint64_t)status.st_size;
	return 0;
}

int history_check_reads(const struct history *history, struct error *error)
{
	if (history->read_errno)
		return FAIL(error, "%s: cannot read: %s", history->path, strerror(history->read_errno));
	return history->has_shrunk ? FAIL(error, "%s: shrank while it was read", history->path) : 0;
}

/* Reads from `offset`, in steps of `step_size` bytes, until the bytes include `delimiter` or the file ends. They are
 * valid until the next call. */
static struct string_view read_until(struct history *history, uint64_t offset, size_t step_size, const char *delimiter)
{
	const size_t overlap = strlen(delimiter) - 1;
	size_t length = 0;

	for (;;) {
		VECTOR_RESERVE(&history->buffer, length + step_size + strlen(EMPTY_VALUES));
		const size_t size = min_size(step_size, history->size - offset - length);
		const size_t searched = length - min_size(length, overlap);
		char *bytes = history->buffer.items;
		const ssize_t read_size = size ? pread(history->fd, bytes + length, size, (off_t)(offset + length)) : 0;

		if (read_size < 0)
			history->read_errno = errno;
		history->has_shrunk |= size && !read_size;
		length += (size_t)max_i64(read_size, 0);
		if (read_size <= 0 || memmem(bytes + searched, length - searched, delimiter, overlap + 1))
			return (struct string_view){ bytes, length };
		step_size = min_size(2 * step_size, SCAN_SIZE);
	}
}

/* Returns the address after the first `key` in `text`, or nullptr. */
static const char *skip_key(struct string_view text, const char *key)
{
	const char *at = memmem(text.start, text.length, key, strlen(key));

	return at ? at + strlen(key) : nullptr;
}

/* Hashes the string that follows `key` in `line`. Returns false if there is none. */
static bool hash_member(struct string_view line, const char *key, uint64_t *hash)
{
	const char *end = line.start + line.length, *value = skip_key(line, key);
	const char *open = value ? memchr(value, '"', (size_t)(end - value)) : nullptr;
	const char *close = open ? memchr(open + 1, '"', (size_t)(end - open - 1)) : nullptr;

	if (close)
		*hash = history_hash_text((struct string_view){ open + 1, (size_t)(close - open - 1) });
	return close != nullptr;
}

static bool is_json(struct string_view text)
{
	json_t *value = json_loadb(text.start, text.length, 0, nullptr);

	json_decref(value);
	return value != nullptr;
}

/* A crash during a write leaves the start of an entry or, on some file systems, NUL bytes. */
static bool is_truncated(struct string_view line)
{
	return !*line.start ||
	       (memcmp(line.start, ENTRY_START, min_size(line.length, strlen(ENTRY_START))) == 0 && !is_json(line));
}

static void add_group(struct history_index *index, uint64_t hash)
{
	if (map_get(&index->group_indices, hash) != MAP_ABSENT)
		return;
	map_put(&index->group_indices, hash, (uint32_t)index->groups.count);
	VECTOR_PUSH(&index->groups, (struct history_group){});
}

/* Whenever twice MAX_GROUP_LINES offsets are unpinned, drops the older half, unless a requested run is among them. */
static void add_offset(struct history_group *group, uint64_t offset, uint64_t last_run_offset)
{
	VECTOR_PUSH(&group->offsets, offset);
	uint64_t *unpinned = group->offsets.items + group->pinned_count;

	if (group->offsets.count - group->pinned_count < 2 * MAX_GROUP_LINES)
		return;
	if (last_run_offset > *unpinned) {
		group->pinned_count = group->offsets.count;
	} else {
		memcpy(unpinned, unpinned + MAX_GROUP_LINES, MAX_GROUP_LINES * sizeof *unpinned);
		group->offsets.count -= MAX_GROUP_LINES;
	}
}

/* Returns false if `line` shows that the file is not a history. */
static bool index_line(struct history_index *index, struct string_view line, uint64_t offset)
{
	uint64_t id, group;

	while (line.length && (line.start[line.length - 1] == '\r' || line.start[line.length - 1] == ' '))
		line.length--;
	if (!line.length)
		return true;
	if (line.start[line.length - 1] != '}' || !hash_member(line, "\"id\":", &id) ||
	    !hash_member(line, "\"group\":", &group))
		return index->has_entries || (*line.start && is_truncated(line));
	if (index->has_all_groups)
		add_group(index, group);
	const uint32_t run_index = map_get(&index->run_indices, id),
		       group_index = map_get(&index->group_indices, group);

	index->has_entries = true;
	if (run_index != MAP_ABSENT)
		index->run_offsets.items[run_index] = index->last_run_offset = offset;
	if (group_index != MAP_ABSENT && skip_key(line, VALUES_KEY))
		add_offset(&index->groups.items[group_index], offset, index->last_run_offset);
	return true;
}

static int index_lines(struct history *history, struct error *error)
{
	struct string_view block = {};

	history->valid_size = 0;
	for (size_t number = 1; history->valid_size < history->size; number++) {
		const uint64_t offset = history->valid_size;
		const char *newline = block.length ? memchr(block.start, '\n', block.length) : nullptr;

		if (!newline) {
			block = read_until(history, offset, SCAN_SIZE, "\n");
			newline = memchr(block.start, '\n', block.length);
			if (history_check_reads(history, error) < 0)
				return -1;
		}
		const struct string_view line = { block.start,
			                          newline ? (size_t)(newline - block.start) : block.length };
		const size_t size = line.length + (newline != nullptr);

		if (!newline && (offset || *line.start) && is_truncated(line))
			break;
		if (!index_line(&history->index, line, offset))
			return FAIL(error, "%s:%zu: is not a history entry; specify another file with --history",
			            history->path, number);
		history->needs_newline = !newline;
		history->valid_size += size;
		block = (struct string_view){ block.start + size, block.length - size };
	}
	return 0;
}

static void free_index(struct history_index *index)
{
	for (size_t i = 0; i < index->groups.count; i++)
		free(index->groups.items[i].offsets.items);
	free(index->groups.items);
	free(index->run_offsets.items);
	map_free(&index->group_indices);
	map_free(&index->run_indices);
}

int history_build_index(struct history *history, const struct history_key *keys, size_t key_count, struct error *error)
{
	struct history_index *index = &history->index;

	free_index(index);
	*index = (struct history_index){ .has_all_groups = !keys };
	for (size_t i = 0; keys && i < key_count; i++) {
		add_group(index, history_hash_text(string_view_from(keys[i].group)));
		map_put(&index->run_indices, history_hash_text(string_view_from(keys[i].id)), (uint32_t)i);
		VECTOR_PUSH(&index->run_offsets, HISTORY_ABSENT);
	}
	return index_lines(history, error);
}

uint64_t history_find_run(const struct history *history, const struct history_key *key)
{
	const struct history_index *index = &history->index;

	return index->run_offsets.items[map_get(&index->run_indices, history_hash_text(string_view_from(key->id)))];
}

static struct history_lines get_lines_before(const struct history_group *group, uint64_t end_offset)
{
	size_t end = group->offsets.count;

	while (end && group->offsets.items[end - 1] >= end_offset)
		end--;
	const size_t count = min_size(end, MAX_GROUP_LINES);

	return (struct history_lines){ count ? group->offsets.items + end - count : nullptr, count };
}

struct history_lines history_get_earlier_lines(const struct history *history, const struct history_key *key)
{
	const uint32_t index = map_get(&history->index.group_indices, history_hash_text(string_view_from(key->group)));

	return get_lines_before(&history->index.groups.items[index], history_find_run(history, key));
}

struct history_lines history_get_latest_lines(const struct history *history, size_t group_index)
{
	return get_lines_before(&history->index.groups.items[group_index], HISTORY_ABSENT);
}

bool history_read_entry(struct history *history, uint64_t offset, struct history_entry *entry)
{
	struct string_view text = read_until(history, offset, TYPICAL_LINE_SIZE, "\n");
	const char *newline = memchr(text.start, '\n', text.length);

	if (newline)
		text.length = (size_t)(newline - text.start);
	return history_entry_parse(entry, text);
}

/* The header precedes the values, unless another program has reordered the keys. */
bool history_read_header(struct history *history, uint64_t offset, struct history_entry *entry)
{
	struct string_view text = read_until(history, offset, TYPICAL_LINE_SIZE, VALUES_KEY);
	const char *values = skip_key(text, VALUES_KEY);

	if (!values)
		return false;
	text.length = (size_t)(values - text.start) - strlen(VALUES_KEY);
	memcpy(history->buffer.items + text.length, EMPTY_VALUES, sizeof EMPTY_VALUES);
	text.length += strlen(EMPTY_VALUES);
	return history_entry_parse(entry, text) || history_read_entry(history, offset, entry);
}

void history_add_entry(struct history *history, const struct history_entry *entry, const struct run *run,
                       const struct run_verdicts *verdicts)
{
	if (history_find_run(history, &entry->key) != HISTORY_ABSENT)
		return;
	if (!history->new_lines) {
		history->new_lines = memory_require(open_memstream(&history->new_bytes, &history->new_size));
		fputs(history->needs_newline ? "\n" : "", history->new_lines);
	}
	history_entry_write(entry, run, verdicts, history->new_lines);
}

static int write_all(const struct history *history, const char *bytes, size_t size)
{
	if (history->valid_size < history->size && ftruncate(history->fd, (off_t)history->valid_size) < 0)
		return -1;
	for (ssize_t written; size; bytes += written, size -= (size_t)written)
		if ((written = write(history->fd, bytes, size)) < 0)
			return -1;
	return fsync(history->fd);
}

int history_append(struct history *history, struct error *error)
{
	if (!history->new_lines ||
	    (fflush(history->new_lines) == 0 && write_all(history, history->new_bytes, history->new_size) == 0))
		return 0;
	error_format(error, "%s: cannot write: %s", history->path, strerror(errno));
	if (ftruncate(history->fd, (off_t)history->valid_size) < 0)
		error_add_prefix(error, "its last line may be truncated; ");
	return -1;
}

void history_close(struct history *history)
{
	if (history->fd >= 0)
		close(history->fd);
	if (history->new_lines)
		fclose(history->new_lines);
	free(history->new_bytes);
	free(history->buffer.items);
	free_index(&history->index);
}
