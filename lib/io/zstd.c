/* The zstd codec, on libzstd. */
#include "base/memory.h"
#include "io/codec.h"

#include <zstd.h>
#include <zstd_errors.h>

struct codec_state {
	ZSTD_DCtx *context;
	bool is_in_frame;
};

static struct codec_state *new_state(void)
{
	struct codec_state *state = memory_alloc(1, sizeof *state);

	state->context = memory_require(ZSTD_createDCtx());
	return state;
}

static enum codec_status decode(struct codec_state *state, struct codec_buffers *buffers, uint32_t max_window_log)
{
	ZSTD_inBuffer input = { buffers->in, (size_t)(buffers->in_end - buffers->in) };
	ZSTD_outBuffer output = { buffers->out, (size_t)(buffers->out_end - buffers->out) };

	if (!state->is_in_frame)
		ZSTD_DCtx_setParameter(state->context, ZSTD_d_windowLogMax, (int)max_window_log);
	const size_t result = ZSTD_decompressStream(state->context, &output, &input);

	buffers->in += input.pos;
	buffers->out += output.pos;
	state->is_in_frame = result != 0;
	switch (ZSTD_getErrorCode(result)) {
	case ZSTD_error_no_error:
		return state->is_in_frame ? CODEC_IN_FRAME : CODEC_FRAME_END;
	case ZSTD_error_dictionary_wrong:
		return CODEC_UNSUPPORTED;
	case ZSTD_error_frameParameter_windowTooLarge:
		return CODEC_WINDOW_TOO_LARGE;
	case ZSTD_error_memory_allocation:
		return CODEC_OUT_OF_MEMORY;
	default:
		return CODEC_DAMAGED;
	}
}

static void free_state(struct codec_state *state)
{
	ZSTD_freeDCtx(state->context);
	free(state);
}

const struct codec zstd_codec = { new_state, decode, free_state };
