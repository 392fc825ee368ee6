#include "replay/group.h"

struct group group_create(uint32_t size)
{
	return (struct group){ size, memory_alloc(size, sizeof(uint32_t)) };
}

uint32_t group_next_sync_point(struct group *group, struct engine *engine, uint32_t member)
{
	const uint32_t position = group->next[member]++;

	if (position == group->open.cursor.tail)
		*RING_PUSH(&engine->allocator, &group->open) =
			(struct group_sync_point){ engine_add_sync_point(engine, group->size), group->size };
	struct group_sync_point *sync_point = RING_ITEM(&group->open, position);

	if (!--sync_point->unassigned_count) /* only the oldest can be the first to fill */
		RING_POP(&group->open);
	return sync_point->id;
}

void group_free(struct group *group, struct engine *engine)
{
	RING_FREE(&engine->allocator, &group->open);
	free(group->next);
}
