/* The xz codec, on liblzma. */
#include "base/memory.h"
#include "io/codec.h"

#include <lzma.h>

struct codec_state {
	lzma_stream stream;
	bool is_in_frame;
};

static struct codec_state *new_state(void)
{
	return memory_alloc(1, sizeof(struct codec_state));
}

static enum codec_status decode(struct codec_state *state, struct codec_buffers *buffers, uint32_t max_window_log)
{
	const uint64_t memory_limit = ((uint64_t)1 << max_window_log) + MIB; /* the window and the decoder's tables */
	lzma_stream *stream = &state->stream;
	/* Each block of a stream declares its own window, so the limit may apply in any call. */
	lzma_ret result = state->is_in_frame ? lzma_memlimit_set(stream, memory_limit)
	                                     : lzma_stream_decoder(stream, memory_limit, 0);

	stream->next_in = buffers->in;
	stream->avail_in = (size_t)(buffers->in_end - buffers->in);
	stream->next_out = buffers->out;
	stream->avail_out = (size_t)(buffers->out_end - buffers->out);
	if (result == LZMA_OK)
		result = lzma_code(stream, LZMA_RUN);
	buffers->in = stream->next_in;
	buffers->out = stream->next_out;
	state->is_in_frame = result != LZMA_STREAM_END;
	switch (result) {
	case LZMA_OK:
	case LZMA_BUF_ERROR: /* the second call without progress */
		return CODEC_IN_FRAME;
	case LZMA_STREAM_END:
		return CODEC_FRAME_END;
	case LZMA_OPTIONS_ERROR:
		return CODEC_UNSUPPORTED;
	case LZMA_MEMLIMIT_ERROR:
		return CODEC_WINDOW_TOO_LARGE;
	case LZMA_MEM_ERROR:
		return CODEC_OUT_OF_MEMORY;
	default:
		return CODEC_DAMAGED;
	}
}

static void free_state(struct codec_state *state)
{
	lzma_end(&state->stream);
	free(state);
}

const struct codec xz_codec = { new_state, decode, free_state };
