/* A fixed set of members that synchronize repeatedly: the k-th step of each belongs to the k-th sync point. */
#pragma once

#include "replay/engine.h"

struct group_sync_point {
	uint32_t id, unassigned_count;
};

struct group {
	uint32_t size;
	uint32_t *next; /* for each member, the position in `open` of its next sync point */
	RING(struct group_sync_point) open;
};

struct group group_create(uint32_t size);

/* Returns the sync point for the next step of `member`, a zero-based index. */
uint32_t group_next_sync_point(struct group *group, struct engine *engine, uint32_t member);

void group_free(struct group *group, struct engine *engine);
