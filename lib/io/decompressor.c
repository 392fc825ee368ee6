/* The file is read in chunks, which are split where a magic number suggests that a frame begins. Decoding a chunk ahead
 * is speculative: the reader adopts the result only if its own frame ends exactly before the chunk, and no error
 * occurred. Otherwise it decodes the chunk itself. So no format needs an index or a parser of its own. */
#include "io/decompressor.h"

#include "base/memory.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>

constexpr size_t READ_SIZE = 256 * KIB;
constexpr uint32_t MAX_WINDOW_LOG = 31; /* the maximum of zstd --long, and more than that of xz */

/* These bound the memory for decoding ahead. What exceeds them is left to the reader. */
constexpr size_t MAX_CHUNK_COUNT = 17;
constexpr int64_t MAX_QUEUED_SIZE = 8 * MIB;               /* of input, exceeded by at most one chunk */
constexpr size_t MAX_CHUNK_SIZE = 4 * MIB - 2 * READ_SIZE; /* exceeded by at most one read */
constexpr size_t MAX_CONTENT_SIZE = 16 * MIB;              /* of a chunk; a frame of pzstd has 8 MiB by default */
constexpr uint32_t MAX_AHEAD_WINDOW_LOG = 23;              /* enough for zstd -19 and xz -6 */

/* Of content. It limits how long the reader waits for a chunk, and a helping thread is absent from other work. */
constexpr size_t STEP_SIZE = 512 * KIB;

/* A position in the compressed data. */
struct cursor {
	struct codec_state *state; /* nullptr before the first frame */
	size_t offset;             /* in the chunk */
	int64_t frame_offset;      /* in the file, of the latest frame */
	bool is_in_frame;
};

enum chunk_status { CHUNK_READY, CHUNK_BUSY, CHUNK_DONE, CHUNK_FAILED };

struct chunk {
	/* `size` bytes, and then the start of the next chunk: at least a magic number, unless the file ends. */
	VECTOR(uint8_t) input;
	size_t size;
	int64_t file_offset;
	bool is_last, ends_before_frame;

	enum chunk_status status; /* of decoding ahead, which writes the members below */
	struct cursor cursor;
	uint8_t *content;
	size_t content_size;
};

struct decompressor {
	FILE *file;
	const struct compression *compression;
	const struct codec *codec;

	pthread_mutex_t reader_lock; /* makes its holder the reader, who owns the members below */
	size_t max_chunk_count;
	struct cursor cursor;  /* in the first chunk */
	size_t content_offset; /* in the content of that chunk */
	int64_t file_offset, trailing_size;
	bool has_failed;
	struct error error;

	/* Protects `queue`, `chunk_count` and the status of each chunk. Only the reader changes the first two. */
	pthread_mutex_t queue_lock;
	pthread_cond_t step_ended;
	struct chunk
		*queue[MAX_CHUNK_COUNT]; /* the reader's chunk, the later ones in file order, and the unused ones */
	size_t chunk_count;
	struct chunk chunks[MAX_CHUNK_COUNT];
};

struct decompressor *decompressor_new(FILE *file, const struct compression *compression, const struct codec *codec,
                                      const char *prefix, size_t prefix_size)
{
	struct decompressor *decompressor = memory_alloc(1, sizeof *decompressor);
	struct chunk *empty_chunk = decompressor->chunks;

	*decompressor = (struct decompressor){ file, compression, codec, .max_chunk_count = 1, .chunk_count = 1 };
	pthread_mutex_init(&decompressor->reader_lock, nullptr);
	pthread_mutex_init(&decompressor->queue_lock, nullptr);
	pthread_cond_init(&decompressor->step_ended, nullptr);
	for (size_t i = 0; i < MAX_CHUNK_COUNT; i++)
		decompressor->queue[i] = &decompressor->chunks[i];
	VECTOR_RESERVE(&empty_chunk->input, prefix_size);
	memcpy(empty_chunk->input.items, prefix, prefix_size);
	empty_chunk->input.count = prefix_size;
	decompressor->file_offset = (int64_t)prefix_size;
	return decompressor;
}

static void reset_cursor(const struct decompressor *decompressor, struct cursor *cursor)
{
	if (cursor->state)
		decompressor->codec->free_state(cursor->state);
	*cursor = (struct cursor){};
}

static bool is_at_frame(const struct decompressor *decompressor, const struct chunk *chunk, size_t offset)
{
	return offset < chunk->size &&
	       compression_may_begin_frame(decompressor->compression, chunk->input.items + offset,
	                                   chunk->input.count - offset);
}

/* Continues or begins the frame at `cursor`, and advances `*out`. */
static enum codec_status decode_frame(const struct decompressor *decompressor, const struct chunk *chunk,
                                      struct cursor *cursor, uint8_t **out, size_t size, uint32_t max_window_log)
{
	const uint8_t *input = chunk->input.items;
	struct codec_buffers buffers = { input + cursor->offset, input + chunk->size, *out,
		                         *out + min_size(size, GIB) };

	if (!cursor->state)
		cursor->state = decompressor->codec->new_state();
	if (!cursor->is_in_frame)
		cursor->frame_offset = chunk->file_offset + (int64_t)cursor->offset;
	const enum codec_status status = decompressor->codec->decode(cursor->state, &buffers, max_window_log);
	const bool has_advanced = buffers.in != input + cursor->offset || buffers.out != *out;

	cursor->offset = (size_t)(buffers.in - input);
	cursor->is_in_frame = status != CODEC_FRAME_END;
	*out = buffers.out;
	return status == CODEC_IN_FRAME && !has_advanced && cursor->offset < chunk->size ? CODEC_DAMAGED : status;
}

/* Decoding ahead */

static enum chunk_status decode_step(const struct decompressor *decompressor, struct chunk *chunk)
{
	struct cursor *cursor = &chunk->cursor;

	if (!chunk->content)
		chunk->content = memory_require(malloc(MAX_CONTENT_SIZE));
	uint8_t *out = chunk->content + chunk->content_size;
	const uint8_t *end = out + STEP_SIZE;

	while (out < end) {
		const bool has_input = cursor->is_in_frame ? cursor->offset < chunk->size
		                                           : cursor->offset + CODEC_FRAME_HEADER_SIZE <= chunk->size &&
		                                                     is_at_frame(decompressor, chunk, cursor->offset);

		if (!has_input)
			return CHUNK_DONE;
		if (codec_is_error(
			    decode_frame(decompressor, chunk, cursor, &out, (size_t)(end - out), MAX_AHEAD_WINDOW_LOG)))
			return CHUNK_FAILED;
		chunk->content_size = (size_t)(out - chunk->content);
	}
	return chunk->content_size + STEP_SIZE <= MAX_CONTENT_SIZE ? CHUNK_READY : CHUNK_DONE;
}

/* The caller holds `queue_lock`. */
static struct chunk *find_ready_chunk(const struct decompressor *decompressor)
{
	for (size_t i = 1; i < decompressor->chunk_count; i++)
		if (decompressor->queue[i]->status == CHUNK_READY)
			return decompressor->queue[i];
	return nullptr;
}

bool decompressor_can_decode_ahead(struct decompressor *decompressor)
{
	pthread_mutex_lock(&decompressor->queue_lock);
	const bool is_found = find_ready_chunk(decompressor);

	pthread_mutex_unlock(&decompressor->queue_lock);
	return is_found;
}

void decompressor_decode_ahead(struct decompressor *decompressor)
{
	pthread_mutex_lock(&decompressor->queue_lock);
	struct chunk *chunk = find_ready_chunk(decompressor);

	if (chunk) {
		chunk->status = CHUNK_BUSY;
		pthread_mutex_unlock(&decompressor->queue_lock);
		const enum chunk_status status = decode_step(decompressor, chunk);

		pthread_mutex_lock(&decompressor->queue_lock);
		chunk->status = status;
		pthread_cond_signal(&decompressor->step_ended);
	}
	pthread_mutex_unlock(&decompressor->queue_lock);
}

/* The reader */

/* Appends one read to the input of `chunk`, and moves the end of the chunk to the last frame in it, if there is one. */
static int extend_chunk(struct decompressor *decompressor, struct chunk *chunk)
{
	VECTOR_RESERVE(&chunk->input, chunk->input.count + READ_SIZE);
	const uint8_t *input = chunk->input.items, *unsearched = input + max_size(chunk->size, 1);
	const size_t count = fread(chunk->input.items + chunk->input.count, 1, READ_SIZE, decompressor->file);

	if (ferror(decompressor->file))
		return FAIL(&decompressor->error, "cannot read: %s", strerror(errno));
	decompressor->file_offset += (int64_t)count;
	chunk->input.count += count;
	chunk->is_last = count < READ_SIZE;
	chunk->size = chunk->input.count - (chunk->is_last ? 0 : COMPRESSION_MAGIC_SIZE);
	const uint8_t *frame =
		chunk->is_last || decompressor->max_chunk_count == 1
			? nullptr
			: compression_find_last_frame(decompressor->compression, unsearched, input + chunk->size);

	chunk->ends_before_frame = frame;
	if (frame)
		chunk->size = (size_t)(frame - input);
	return 0;
}

/* Reads and queues the next chunk. If the queue is empty, that overwrites the previous chunk. */
static int queue_chunk(struct decompressor *decompressor)
{
	const struct chunk *previous = decompressor->queue[max_size(decompressor->chunk_count, 1) - 1];
	struct chunk *chunk = decompressor->queue[decompressor->chunk_count];
	const size_t overlap = previous->input.count - previous->size;
	const bool begins_with_frame = previous->ends_before_frame;

	VECTOR_RESERVE(&chunk->input, overlap);
	memmove(chunk->input.items, previous->input.items + previous->size, overlap);
	chunk->input.count = overlap;
	chunk->file_offset = decompressor->file_offset - (int64_t)overlap;
	chunk->size = chunk->content_size = 0;
	chunk->status = CHUNK_READY;
	do
		if (extend_chunk(decompressor, chunk) < 0)
			return -1;
	while (begins_with_frame && !chunk->ends_before_frame && !chunk->is_last && chunk->size < MAX_CHUNK_SIZE);

	pthread_mutex_lock(&decompressor->queue_lock);
	decompressor->chunk_count++;
	pthread_mutex_unlock(&decompressor->queue_lock);
	return 0;
}

/* Removes the reader's chunk from the queue, and makes it the first unused one. */
static void release_chunk(struct decompressor *decompressor)
{
	struct chunk **queue = decompressor->queue, *released = queue[0];

	pthread_mutex_lock(&decompressor->queue_lock);
	decompressor->chunk_count--;
	for (size_t i = 0; i < decompressor->chunk_count; i++)
		queue[i] = queue[i + 1];
	queue[decompressor->chunk_count] = released;
	pthread_mutex_unlock(&decompressor->queue_lock);
}

/* Takes over or discards what has been decoded of the first chunk. */
static void enter_chunk(struct decompressor *decompressor)
{
	struct chunk *chunk = decompressor->queue[0];

	pthread_mutex_lock(&decompressor->queue_lock);
	while (chunk->status == CHUNK_BUSY)
		pthread_cond_wait(&decompressor->step_ended, &decompressor->queue_lock);
	pthread_mutex_unlock(&decompressor->queue_lock);

	decompressor->cursor.offset = decompressor->content_offset = 0;
	if (chunk->cursor.state && chunk->status != CHUNK_FAILED && !decompressor->cursor.is_in_frame &&
	    !decompressor->trailing_size) {
		/* The reader's state is not reused, since it may have a window that no helping thread may hold. */
		reset_cursor(decompressor, &decompressor->cursor);
		decompressor->cursor = chunk->cursor;
		chunk->cursor = (struct cursor){};
	} else {
		reset_cursor(decompressor, &chunk->cursor);
		chunk->content_size = 0;
	}
}

static bool should_queue_chunk(const struct decompressor *decompressor)
{
	const size_t count = decompressor->chunk_count;

	return count == 0 ||
	       (count < decompressor->max_chunk_count && decompressor->queue[count - 1]->ends_before_frame &&
	        decompressor->file_offset - decompressor->queue[0]->file_offset < MAX_QUEUED_SIZE);
}

/* Returns 1, 0 at the end of the file, or -1. */
static int advance_to_next_chunk(struct decompressor *decompressor)
{
	if (decompressor->queue[0]->is_last && decompressor->cursor.is_in_frame)
		return FAIL(&decompressor->error,
		            "the %s data stops at byte %lld, before its end; the copy was cut short",
		            decompressor->compression->name, (long long)decompressor->file_offset);
	if (decompressor->queue[0]->is_last)
		return 0;
	release_chunk(decompressor);
	while (should_queue_chunk(decompressor))
		if (queue_chunk(decompressor) < 0)
			return -1;
	enter_chunk(decompressor);
	return 1;
}

static int describe_failure(struct decompressor *decompressor, enum codec_status status)
{
	static const char *const causes[] = {
		[CODEC_DAMAGED] = "is damaged; copy the file again",
		[CODEC_UNSUPPORTED] = "needs a dictionary or a filter that is not available; decompress it first",
		[CODEC_WINDOW_TOO_LARGE] = "needs a window of more than 2 GiB, which is the limit, or is damaged",
		[CODEC_OUT_OF_MEMORY] = "needs a window that does not fit in the available memory",
	};
	const char *name = decompressor->compression->name;

	/* Where in a frame a library notices an error depends on the sizes of the buffers. */
	if (decompressor->cursor.frame_offset)
		return FAIL(&decompressor->error, "after byte %lld, the %s data %s",
		            (long long)decompressor->cursor.frame_offset, name, causes[status]);
	return FAIL(&decompressor->error, "the %s data %s", name, causes[status]);
}

/* Skips zero padding, as tapes and tar add it. Any other byte outside a frame begins the trailing data. */
static void skip_to_frame(struct decompressor *decompressor, const struct chunk *chunk)
{
	size_t *offset = &decompressor->cursor.offset;

	while (!decompressor->trailing_size && *offset < chunk->size && chunk->input.items[*offset] == 0)
		++*offset;
	if (decompressor->trailing_size || !is_at_frame(decompressor, chunk, *offset)) {
		decompressor->trailing_size += (int64_t)(chunk->size - *offset);
		*offset = chunk->size;
	}
}

/* Writes at most `size` bytes and advances `*out`. Returns 1, 0 at the end of the file, or -1. */
static int read_part(struct decompressor *decompressor, uint8_t **out, size_t size)
{
	const struct chunk *chunk = decompressor->queue[0];
	struct cursor *cursor = &decompressor->cursor;
	const size_t decoded_size = min_size(size, chunk->content_size - decompressor->content_offset);
	const uint8_t *start = *out;

	if (decoded_size) {
		*out = mempcpy(*out, chunk->content + decompressor->content_offset, decoded_size);
		decompressor->content_offset += decoded_size;
		return 1;
	}
	if (!cursor->is_in_frame)
		skip_to_frame(decompressor, chunk);
	const bool has_input = cursor->offset < chunk->size;

	/* A codec may have output left when its input is exhausted. */
	if (has_input || cursor->is_in_frame) {
		const enum codec_status status = decode_frame(decompressor, chunk, cursor, out, size, MAX_WINDOW_LOG);

		if (codec_is_error(status))
			return describe_failure(decompressor, status);
	}
	return has_input || *out != start ? 1 : advance_to_next_chunk(decompressor);
}

int64_t decompressor_read(struct decompressor *decompressor, char *out, size_t size, int64_t *file_offset,
                          struct error *error)
{
	uint8_t *begin = (uint8_t *)out, *next = begin;

	pthread_mutex_lock(&decompressor->reader_lock);
	int status = decompressor->has_failed ? -1 : 1;

	while (status > 0 && next < begin + size)
		status = read_part(decompressor, &next, (size_t)(begin + size - next));
	decompressor->has_failed = status < 0;
	if (status < 0)
		*error = decompressor->error;
	*file_offset = decompressor->file_offset;
	pthread_mutex_unlock(&decompressor->reader_lock);
	return status < 0 ? -1 : next - begin;
}

int64_t decompressor_get_trailing_size(const struct decompressor *decompressor)
{
	return decompressor->trailing_size;
}

void decompressor_set_thread_count(struct decompressor *decompressor, uint32_t thread_count)
{
	decompressor->max_chunk_count = thread_count > 1 ? min_size(thread_count + 1, MAX_CHUNK_COUNT) : 1;
}

void decompressor_free(struct decompressor *decompressor)
{
	if (!decompressor)
		return;
	for (struct chunk *chunk = decompressor->chunks; chunk < decompressor->chunks + MAX_CHUNK_COUNT; chunk++) {
		reset_cursor(decompressor, &chunk->cursor);
		free(chunk->input.items);
		free(chunk->content);
	}
	reset_cursor(decompressor, &decompressor->cursor);
	pthread_cond_destroy(&decompressor->step_ended);
	pthread_mutex_destroy(&decompressor->queue_lock);
	pthread_mutex_destroy(&decompressor->reader_lock);
	free(decompressor);
}
