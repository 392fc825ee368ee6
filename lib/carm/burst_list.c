#include "carm/burst_list.h"

#include <string.h>

constexpr size_t MAX_VARINT_SIZE = 10;
constexpr size_t MAX_BURST_SIZE = (2 + CARM_COUNTER_LIMIT) * MAX_VARINT_SIZE;
constexpr size_t MIN_CHUNK_SIZE = 2 * MAX_BURST_SIZE; /* small, since a trace may have a million threads */
constexpr size_t MAX_CHUNK_SIZE = 8 * KIB;
constexpr carm_mask COUNTER_MASK = (1 << CARM_COUNTER_LIMIT) - 1;
constexpr uint32_t SET_SHIFT = 2 * CARM_COUNTER_LIMIT;
constexpr uint32_t INVALID_SHIFT = SET_SHIFT + 8;

struct carm_chunk {
	struct carm_chunk *next;
	uint32_t used, size;
	uint8_t bytes[];
};

/* LEB128: seven bits per byte, least significant first; the top bit is set if more bytes follow. */
INLINE uint8_t *put_varint(uint8_t *out, uint64_t number)
{
	for (; number >= 0x80; number >>= 7)
		*out++ = (uint8_t)(number | 0x80);
	*out++ = (uint8_t)number;
	return out;
}

INLINE uint64_t read_varint(const uint8_t **in)
{
	uint64_t number = 0;

	for (uint32_t shift = 0;; shift += 7) {
		const uint8_t byte = *(*in)++;

		number |= (uint64_t)(byte & 0x7f) << shift;
		if (byte < 0x80)
			return number;
	}
}

static void add_chunk(struct carm_burst_list *list)
{
	const size_t size = list->last ? min_size(2 * (size_t)list->last->size, MAX_CHUNK_SIZE) : MIN_CHUNK_SIZE;
	struct carm_chunk *chunk = memory_require(malloc(sizeof *chunk + size));

	*chunk = (struct carm_chunk){ .size = (uint32_t)size };
	*(list->last ? &list->last->next : &list->first) = chunk;
	list->last = chunk;
}

void carm_burst_list_add(struct carm_burst_list *list, const struct carm_burst *burst)
{
	if (!list->last || list->last->size - list->last->used < MAX_BURST_SIZE)
		add_chunk(list);
	struct carm_chunk *chunk = list->last;
	uint8_t *out = put_varint(chunk->bytes + chunk->used, (uint64_t)burst->dur_ns);

	out = put_varint(out, burst->sampled | burst->counted << CARM_COUNTER_LIMIT |
	                              (uint64_t)burst->set << SET_SHIFT | (uint64_t)burst->is_invalid << INVALID_SHIFT);
	for (carm_mask remaining = burst->counted; remaining; remaining &= remaining - 1)
		out = put_varint(out, burst->counts[__builtin_ctz(remaining)]);
	chunk->used = (uint32_t)(out - chunk->bytes);
}

void carm_burst_list_free(struct carm_burst_list *list)
{
	for (struct carm_chunk *chunk = list->first, *next; chunk; chunk = next) {
		next = chunk->next;
		free(chunk);
	}
	*list = (struct carm_burst_list){};
}

bool carm_cursor_next(struct carm_cursor *cursor, struct carm_burst *burst)
{
	if (cursor->chunk && cursor->offset == cursor->chunk->used) {
		cursor->chunk = cursor->chunk->next;
		cursor->offset = 0;
	}
	if (!cursor->chunk)
		return false;
	const uint8_t *in = cursor->chunk->bytes + cursor->offset;

	burst->start_ns = cursor->time_ns;
	burst->dur_ns = (int64_t)read_varint(&in);
	const uint64_t flags = read_varint(&in);

	burst->sampled = flags & COUNTER_MASK;
	burst->counted = flags >> CARM_COUNTER_LIMIT & COUNTER_MASK;
	burst->set = (uint8_t)(flags >> SET_SHIFT);
	burst->is_invalid = flags >> INVALID_SHIFT;
	memset(burst->counts, 0, sizeof burst->counts);
	for (carm_mask remaining = burst->counted; remaining; remaining &= remaining - 1)
		burst->counts[__builtin_ctz(remaining)] = read_varint(&in);
	cursor->offset = (uint32_t)(in - cursor->chunk->bytes);
	cursor->time_ns += burst->dur_ns;
	return true;
}
