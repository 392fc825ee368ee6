/* The bursts of one thread, encoded in about 20 bytes each. A zeroed list is empty. */
#pragma once

#include "carm/counters.h"

/* The interval between two counter samples of a thread, with the counts of the later sample. */
struct carm_burst {
	int64_t start_ns, dur_ns;
	carm_mask sampled, counted; /* the counters with a sample, and with a sample above 0 */
	uint8_t set;                /* the counter set, from 1; 0 if none is known */
	bool is_invalid;            /* a count is negative or impossibly large */
	uint64_t counts[CARM_COUNTER_LIMIT];
};

struct carm_burst_list {
	struct carm_chunk *first, *last;
};

struct carm_cursor {
	const struct carm_chunk *chunk;
	uint32_t offset;
	int64_t time_ns;
};

/* Appends `burst`, which must start at the end of the previous burst, or at 0. */
void carm_burst_list_add(struct carm_burst_list *list, const struct carm_burst *burst);

void carm_burst_list_free(struct carm_burst_list *list);

static inline struct carm_cursor carm_cursor_new(const struct carm_burst_list *list)
{
	return (struct carm_cursor){ list->first };
}

/* Decodes the next burst. Returns false at the end of the list. */
bool carm_cursor_next(struct carm_cursor *cursor, struct carm_burst *burst);
