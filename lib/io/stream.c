#include "io/stream.h"

#include "base/text.h"
#include "io/decompressor.h"
#include "io/files.h"
#include "io/path.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>

/* A smaller read is dominated by the cost of the system call or the codec. */
static constexpr size_t MIN_READ_SIZE = 4096;

/* Every command links ISA-L anyway, for its checksums. */
static const struct codec_set default_codecs = { { [COMPRESSION_GZIP] = &gzip_codec } };

void text_block_free(struct text_block *text)
{
	if (text->bytes)
		free(text->bytes - TEXT_BLOCK_MARGIN);
	*text = (struct text_block){};
}

char *text_block_reserve(struct text_block *text, size_t size)
{
	char *block = text->bytes ? text->bytes - TEXT_BLOCK_MARGIN : nullptr;

	block = memory_reserve(block, &text->capacity, text->length + size + 1 + 2 * TEXT_BLOCK_MARGIN, 1);
	memset(block, 0, TEXT_BLOCK_MARGIN);
	text->bytes = block + TEXT_BLOCK_MARGIN;
	return text->bytes + text->length;
}

static void append_bytes(struct text_block *text, const char *bytes, size_t size)
{
	memcpy(text_block_reserve(text, size), bytes, size);
	text->length += size;
}

static size_t count_buffered_bytes(const struct stream *stream)
{
	return stream->buffer.length - stream->buffer_offset;
}

/* Reads past the buffer. Returns the count, or -1. */
static int64_t read_file(struct stream *stream, char *out, size_t size, struct error *error)
{
	int64_t count;

	if (stream->decompressor) {
		count = decompressor_read(stream->decompressor, out, size, &stream->offset, error);
	} else if (stream->compression) {
		count = FAIL(error, "is compressed with %s; if it is a trace run prv-rawdata on it, otherwise %s",
		             stream->compression->name, stream->compression->decompress_command);
	} else {
		count = (int64_t)fread(out, 1, size, stream->file);
		stream->offset += count;
		if (ferror(stream->file))
			count = FAIL(error, "cannot read: %s", strerror(errno));
	}
	stream->has_ended = count < (int64_t)size;
	if (stream->has_ended && files_get_size(fileno(stream->file)) < stream->size)
		count = FAIL(error, STREAM_SHRUNK_CAUSE);
	if (count < 0)
		error_add_prefix(error, "%s: ", stream->name);
	return count;
}

static int append_from_file(struct stream *stream, struct text_block *text, size_t size, struct error *error)
{
	const int64_t count = read_file(stream, text_block_reserve(text, size), size, error);

	text->length += (size_t)max_i64(count, 0);
	return count < 0 ? -1 : 0;
}

static int detect_compression(struct stream *stream, struct error *error)
{
	struct text_block *prefix = &stream->buffer;

	decompressor_free(stream->decompressor);
	stream->decompressor = nullptr;
	stream->compression = nullptr;
	if (append_from_file(stream, prefix, COMPRESSION_MAGIC_SIZE, error) < 0)
		return -1;
	stream->compression = compression_detect((const uint8_t *)prefix->bytes, prefix->length);
	if (!stream->compression)
		return 0;
	const struct codec *codec = stream->codecs->codecs[stream->compression->id];

	if (codec)
		stream->decompressor =
			decompressor_new(stream->file, stream->compression, codec, prefix->bytes, prefix->length);
	prefix->length = 0;
	stream->has_ended = false;
	return 0;
}

static int open_file(struct stream *stream, FILE *file, const char *name, const struct codec_set *codecs,
                     struct error *error)
{
	*stream = (struct stream){ .name = name, .file = file, .start = -1, .size = -1, .codecs = codecs };
	if (!file)
		return FAIL(error, "%s: cannot read: %s", name, strerror(errno));
	stream->size = files_get_size(fileno(file));
	if (stream->size >= 0)
		stream->start = ftello(file);
	else
		fcntl(fileno(file), F_SETPIPE_SZ, MIB); /* an optimization: the writer blocks less often */
	return detect_compression(stream, error);
}

int stream_open_file(struct stream *stream, FILE *file, const char *name, struct error *error)
{
	return open_file(stream, file, name, &default_codecs, error);
}

int stream_open_with_codecs(struct stream *stream, const char *path, const struct codec_set *codecs,
                            struct error *error)
{
	return open_file(stream, strcmp(path, "-") == 0 ? stdin : fopen(path, "re"), path_get_display_name(path),
	                 codecs, error);
}

int stream_open(struct stream *stream, const char *path, struct error *error)
{
	return stream_open_with_codecs(stream, path, &default_codecs, error);
}

static int seek_file(struct stream *stream, int64_t offset, struct error *error)
{
	if (fseeko(stream->file, offset, SEEK_SET) < 0)
		return FAIL(error, "%s: cannot seek to byte %lld: %s", stream->name, (long long)offset,
		            strerror(errno));
	stream->buffer.length = stream->buffer_offset = 0;
	stream->offset = offset - stream->start;
	stream->has_ended = false;
	return 0;
}

int64_t stream_get_position(const struct stream *stream)
{
	return stream->start + stream->offset - (int64_t)count_buffered_bytes(stream);
}

int stream_rewind(struct stream *stream, struct error *error)
{
	return seek_file(stream, stream->start, error) < 0 ? -1 : detect_compression(stream, error);
}

int stream_seek_tail(struct stream *stream, size_t size, struct error *error)
{
	[[gnu::cleanup(text_block_free)]] struct text_block partial_line = {};

	if (seek_file(stream, max_i64(stream->start, stream->size - (int64_t)size), error) < 0)
		return -1;
	return stream_read_lines(stream, &partial_line, 0, error) < 0 ? -1 : 0;
}

void stream_find_damage(const struct stream *stream, struct error *error)
{
	if (!stream->decompressor)
		return;
	AUTO_FREE char *skipped = memory_alloc(MIB, 1);
	int64_t count = MIB, offset;

	for (size_t size = 0; count == MIB && size < STREAM_DAMAGE_SEARCH_SIZE; size += MIB)
		count = decompressor_read(stream->decompressor, skipped, MIB, &offset, error);
	if (count < 0)
		error_add_prefix(error, "%s: ", stream->name);
}

void stream_set_thread_count(struct stream *stream, uint32_t thread_count)
{
	if (stream->decompressor)
		decompressor_set_thread_count(stream->decompressor, thread_count);
}

bool stream_can_decode_ahead(const struct stream *stream)
{
	return stream->decompressor && decompressor_can_decode_ahead(stream->decompressor);
}

void stream_decode_ahead(const struct stream *stream)
{
	if (stream->decompressor)
		decompressor_decode_ahead(stream->decompressor);
}

char *stream_format_warning(const struct stream *stream)
{
	const long long size = stream->decompressor ? decompressor_get_trailing_size(stream->decompressor) : 0;

	return size ? text_format("ignored %lld trailing byte%s after the last %s %s", size, size > 1 ? "s" : "",
	                          stream->compression->name, stream->compression->frame_name)
	            : nullptr;
}

int64_t stream_peek(struct stream *stream, size_t size, const char **bytes, struct error *error)
{
	if (!stream->has_ended && count_buffered_bytes(stream) < size &&
	    append_from_file(stream, &stream->buffer, size - count_buffered_bytes(stream), error) < 0)
		return -1;
	stream->buffer.bytes[stream->buffer.length] = '\0';
	*bytes = stream->buffer.bytes + stream->buffer_offset;
	return (int64_t)count_buffered_bytes(stream);
}

int64_t stream_read_bytes(struct stream *stream, char *out, size_t size, struct error *error)
{
	const size_t buffered = min_size(size, count_buffered_bytes(stream));

	memcpy(out, stream->buffer.bytes + stream->buffer_offset, buffered);
	stream->buffer_offset += buffered;
	const int64_t count =
		buffered == size || stream->has_ended ? 0 : read_file(stream, out + buffered, size - buffered, error);

	return count < 0 ? -1 : (int64_t)buffered + count;
}

/* The length of the lines that end within `size` bytes, or else of the first line; 0 if no line ends in the text. */
static size_t measure_complete_lines(const struct stream *stream, const char *bytes, size_t length, size_t size)
{
	const size_t prefix_length = min_size(length, size);
	const char *end = memrchr(bytes, '\n', prefix_length);

	if (!end)
		end = memchr(bytes + prefix_length, '\n', length - prefix_length);
	/* A carriage return in the last byte may yet be followed by its line feed. */
	if (!end && stream->ends_lines_at_cr && length)
		end = memrchr(bytes, '\r', length - (length <= STREAM_LINE_LIMIT));
	return end ? (size_t)(end - bytes) + 1 : 0;
}

int stream_read_lines(struct stream *stream, struct text_block *text, size_t size, struct error *error)
{
	const char *buffered = stream->buffer.bytes + stream->buffer_offset;
	const size_t buffered_length = count_buffered_bytes(stream);
	size_t length = buffered_length >= size || stream->has_ended
	                        ? measure_complete_lines(stream, buffered, buffered_length, size)
	                        : 0;

	text->length = 0;
	text->newline_added = false;
	append_bytes(text, buffered, length ? length : buffered_length);
	stream->buffer_offset += text->length;
	if (length)
		return 1;

	while (!length && !stream->has_ended) {
		const size_t read_size = max_size(max_size(size, MIN_READ_SIZE), text->length / 4);

		/* The text grows to at most one byte past the limit, so a line that ends in it is within the limit. */
		if (append_from_file(stream, text, min_size(read_size, STREAM_LINE_LIMIT + 1 - text->length), error) <
		    0)
			return -1;
		length = measure_complete_lines(stream, text->bytes, text->length, size + buffered_length);
		stream->exceeds_line_limit = !length && text->length > STREAM_LINE_LIMIT;
		if (stream->exceeds_line_limit)
			return FAIL(error, "%s: " STREAM_LINE_LIMIT_CAUSE, stream->name, STREAM_LINE_LIMIT / MIB);
	}
	if (length) {
		stream->buffer.length = stream->buffer_offset = 0;
		append_bytes(&stream->buffer, text->bytes + length, text->length - length);
		text->length = length;
	} else if (text->length) {
		append_bytes(text, "\n", 1);
		text->newline_added = true;
	}
	return text->length > 0;
}

/* At most `limit` bytes of the input as a new string, or nullptr. */
static char *read_string(struct stream *stream, size_t limit, size_t *size, struct error *error)
{
	VECTOR(char) text = {};

	do {
		const size_t read_size = min_size(max_size(text.count, MIN_READ_SIZE), limit - text.count);

		VECTOR_RESERVE(&text, text.count + read_size + 1);
		const int64_t count = stream_read_bytes(stream, text.items + text.count, read_size, error);

		if (count < 0) {
			free(text.items);
			return nullptr;
		}
		text.count += (size_t)count;
	} while (text.count < limit && (!stream->has_ended || count_buffered_bytes(stream)));
	text.items[text.count] = '\0';
	if (size)
		*size = text.count;
	return text.items;
}

char *stream_read_all(struct stream *stream, size_t limit, size_t *size, struct error *error)
{
	const bool may_fit = stream->size < 0 || stream->compression ||
	                     (size_t)max_i64(stream->size - stream_get_position(stream), 0) <= limit;
	char *text = may_fit ? read_string(stream, limit, size, error) : nullptr;
	const char *excess;
	const int64_t excess_count = text ? stream_peek(stream, 1, &excess, error) : may_fit ? -1 : 1;

	if (!excess_count)
		return text;
	if (excess_count > 0)
		error_format(error, "%s: is larger than %zu %s, the limit for its format", stream->name,
		             limit % GIB ? limit / MIB : limit / GIB, limit % GIB ? "MiB" : "GiB");
	free(text);
	return nullptr;
}

char *stream_load(const char *path, size_t limit, size_t *size, struct error *error)
{
	[[gnu::cleanup(stream_close)]] struct stream stream = {};
	struct error ignored;

	if (!error)
		error = &ignored;
	return stream_open(&stream, path, error) < 0 ? nullptr : stream_read_all(&stream, limit, size, error);
}

char *stream_load_prefix(const char *path, size_t limit, size_t *size)
{
	[[gnu::cleanup(stream_close)]] struct stream stream = {};
	struct error ignored;

	if (path_is_stream(path) || path_is_special(path))
		return nullptr;
	return stream_open(&stream, path, &ignored) < 0 ? nullptr : read_string(&stream, limit, size, &ignored);
}

void stream_close(struct stream *stream)
{
	if (stream->file && stream->file != stdin)
		fclose(stream->file);
	decompressor_free(stream->decompressor);
	text_block_free(&stream->buffer);
	*stream = (struct stream){};
}
