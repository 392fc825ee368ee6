/* The history: a file with one line of JSON for each run that was checked. See prvtools-references(5).
 *
 * One pass finds the id and the group of each line without parsing it, and indexes the offsets of only those lines that
 * a time series can include. They are read again on demand. */
#pragma once

#include "check/entry.h"

constexpr uint64_t HISTORY_ABSENT = UINT64_MAX; /* an offset after that of any line */

struct history_group {
	VECTOR(uint64_t) offsets; /* of lines with values, ascending */
	size_t pinned_count;      /* the first offsets are kept, since they may precede a run that was requested */
};

struct history_index {
	bool has_all_groups;
	VECTOR(struct history_group) groups;
	struct map group_indices;     /* by the hash of the group */
	VECTOR(uint64_t) run_offsets; /* of the last line of each run that was requested, or HISTORY_ABSENT */
	struct map run_indices;       /* by the hash of the id */
	uint64_t last_run_offset;
	bool has_entries;
};

struct history {
	const char *path;
	int fd;
	uint64_t size;
	uint64_t valid_size; /* without a truncated last line */
	bool needs_newline;
	bool has_shrunk;                          /* since it was opened */
	int read_errno;                           /* of a failed read, or 0 */
	char date[sizeof "2027-01-02T03:04:05Z"]; /* of new entries */
	struct history_index index;
	VECTOR(char) buffer; /* the bytes of the latest read */
	FILE *new_lines;     /* a memory stream for history_append(), or nullptr */
	char *new_bytes;
	size_t new_size;
};

/* Offsets of lines, oldest first. */
struct history_lines {
	const uint64_t *offsets;
	size_t count;
};

/* Opens `path`; for appending, creates it if necessary and locks it until it is closed. Close the history even if this
 * fails. */
[[nodiscard]] int history_open(struct history *history, const char *path, bool for_appending, struct error *error);

/* Indexes the runs and the groups of `keys` or, if that is nullptr, all groups in order of appearance. Fails if the
 * file is not a history. The functions below need the index. */
[[nodiscard]] int history_build_index(struct history *history, const struct history_key *keys, size_t key_count,
                                      struct error *error);

/* Returns the offset of the last line with the id of `key`, or HISTORY_ABSENT. */
uint64_t history_find_run(const struct history *history, const struct history_key *key);

/* Returns the latest lines of the group of `key`, before the line of its run if there is one. */
struct history_lines history_get_earlier_lines(const struct history *history, const struct history_key *key);

/* Returns the latest lines of a group. */
struct history_lines history_get_latest_lines(const struct history *history, size_t group_index);

/* Parses the line at `offset`. Returns false, with nothing to free, if it is damaged or has no values. */
[[nodiscard]] bool history_read_entry(struct history *history, uint64_t offset, struct history_entry *entry);

/* The same, but faster: only the header of `entry` is valid. */
[[nodiscard]] bool history_read_header(struct history *history, uint64_t offset, struct history_entry *entry);

/* Fails if a line could not be read, and so was mistaken for a damaged one. */
[[nodiscard]] int history_check_reads(const struct history *history, struct error *error);

/* Queues a line for `entry`, the new entry of `run`, unless the file had that run when it was indexed. */
void history_add_entry(struct history *history, const struct history_entry *entry, const struct run *run,
                       const struct run_verdicts *verdicts);

/* Writes the queued lines: all of them, or on failure none. */
[[nodiscard]] int history_append(struct history *history, struct error *error);

void history_close(struct history *history);
