#include "replay/spill_allocator.h"

#include "io/system.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

constexpr size_t MIN_MAPPING_BYTES = 32 * KIB;
constexpr size_t COPY_CHUNK_BYTES = 2 * MIB;
constexpr uint32_t INITIAL_CAPACITY = 4;

static char *map_temporary_file(size_t size)
{
	struct error ignored;
	const int fd = system_open_temporary_file(&ignored);

	if (fd < 0)
		return nullptr;
	/* Without posix_fallocate(), a full disk would raise SIGBUS. */
	char *bytes = posix_fallocate(fd, 0, (off_t)size)
	                      ? MAP_FAILED
	                      : mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

	close(fd);
	return bytes == MAP_FAILED ? nullptr : bytes;
}

static void *spill_alloc(struct spill_allocator *allocator, size_t size)
{
	char *mapped = allocator->used + size > allocator->budget && size >= MIN_MAPPING_BYTES
	                       ? map_temporary_file(size)
	                       : nullptr;

	/* If the disk is full too, exceed the budget rather than fail. */
	if (!mapped) {
		allocator->used += size;
		return memory_require(malloc(size));
	}
	map_put(&allocator->mapping_by_address, (uintptr_t)mapped, (uint32_t)allocator->mappings.count);
	VECTOR_PUSH(&allocator->mappings, (struct spill_mapping){ mapped, size });
	return mapped;
}

void spill_free(struct spill_allocator *allocator, void *block, size_t size)
{
	const uint32_t index = map_get(&allocator->mapping_by_address, (uintptr_t)block);

	if (index != MAP_ABSENT && allocator->mappings.items[index].bytes) {
		munmap(block, size);
		allocator->mappings.items[index].bytes = nullptr;
	} else {
		allocator->used -= size;
		free(block);
	}
}

void spill_release_pages(const struct spill_allocator *allocator)
{
	for (size_t i = 0; i < allocator->mappings.count; i++)
		if (allocator->mappings.items[i].bytes)
			madvise(allocator->mappings.items[i].bytes, allocator->mappings.items[i].size, MADV_DONTNEED);
}

void spill_destroy(struct spill_allocator *allocator)
{
	free(allocator->mappings.items);
	map_free(&allocator->mapping_by_address);
}

static void copy_in_chunks(const struct spill_allocator *allocator, char *to, const char *from, size_t size)
{
	for (size_t done = 0; done < size; done += COPY_CHUNK_BYTES) {
		if (done)
			spill_release_pages(allocator);
		memcpy(to + done, from + done, min_size(COPY_CHUNK_BYTES, size - done));
	}
}

void *ring_grow(struct spill_allocator *allocator, void *items, struct ring_cursor *ring, size_t item_size)
{
	const size_t size = ring->capacity * item_size;
	const uint32_t capacity = ring->capacity ? 2 * ring->capacity : INITIAL_CAPACITY;
	char *grown = capacity ? spill_alloc(allocator, capacity * item_size) : memory_require(nullptr);

	if (items) {
		/* Each item keeps its position, which the longer mask may put in the other half. */
		const size_t split = (ring->head & (ring->capacity - 1)) * item_size;
		const bool head_moves = ring->head & ring->capacity;

		copy_in_chunks(allocator, grown + (head_moves ? size : 0) + split, (const char *)items + split,
		               size - split);
		copy_in_chunks(allocator, grown + (head_moves ? 0 : size), items, split);
		spill_free(allocator, items, size);
	}
	ring->capacity = capacity;
	return grown;
}
