/* The bzip2 codec, on libbz2. It has no window, and needs at most 4 MiB for a block. */
#include "base/memory.h"
#include "io/codec.h"

#include <bzlib.h>

struct codec_state {
	bz_stream stream;
	bool is_in_frame;
};

static struct codec_state *new_state(void)
{
	return memory_alloc(1, sizeof(struct codec_state));
}

static void end_stream(struct codec_state *state)
{
	if (state->is_in_frame)
		BZ2_bzDecompressEnd(&state->stream);
	state->is_in_frame = false;
}

static enum codec_status decode(struct codec_state *state, struct codec_buffers *buffers, uint32_t)
{
	bz_stream *stream = &state->stream;

	if (!state->is_in_frame && BZ2_bzDecompressInit(stream, 0, 0) != BZ_OK)
		return CODEC_OUT_OF_MEMORY;
	state->is_in_frame = true;
	stream->next_in = (char *)buffers->in;
	stream->avail_in = (unsigned)(buffers->in_end - buffers->in);
	stream->next_out = (char *)buffers->out;
	stream->avail_out = (unsigned)(buffers->out_end - buffers->out);
	const int result = BZ2_bzDecompress(stream);

	buffers->in = (const uint8_t *)stream->next_in;
	buffers->out = (uint8_t *)stream->next_out;
	switch (result) {
	case BZ_OK:
		return CODEC_IN_FRAME;
	case BZ_STREAM_END:
		end_stream(state);
		return CODEC_FRAME_END;
	case BZ_MEM_ERROR:
		return CODEC_OUT_OF_MEMORY;
	default:
		return CODEC_DAMAGED;
	}
}

static void free_state(struct codec_state *state)
{
	end_stream(state);
	free(state);
}

const struct codec bzip2_codec = { new_state, decode, free_state };
