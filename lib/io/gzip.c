/* The gzip codec, on ISA-L. Its window is always 32 KiB. */
#include "base/memory.h"
#include "io/codec.h"

#include <isa-l/igzip_lib.h>
#include <string.h>

struct codec_state {
	bool is_in_header;
	struct isal_gzip_header header;
	struct inflate_state inflater;
	/* The inflater reads back what it writes, which is slow in a buffer that another core has just scanned. */
	uint8_t content[256 * KIB];
};

static void begin_member(struct codec_state *state)
{
	isal_inflate_reset(&state->inflater);
	state->inflater.crc_flag = ISAL_GZIP_NO_HDR_VER;
	state->header = (struct isal_gzip_header){};
	state->is_in_header = true;
}

static struct codec_state *new_state(void)
{
	struct codec_state *state = memory_alloc(1, sizeof *state);

	isal_inflate_init(&state->inflater);
	begin_member(state);
	return state;
}

static enum codec_status decode(struct codec_state *state, struct codec_buffers *buffers, uint32_t)
{
	struct inflate_state *inflater = &state->inflater;
	int status = ISAL_DECOMP_OK;

	inflater->next_in = (uint8_t *)buffers->in;
	inflater->avail_in = (uint32_t)(buffers->in_end - buffers->in);
	inflater->next_out = state->content;
	inflater->avail_out = (uint32_t)min_size((size_t)(buffers->out_end - buffers->out), sizeof state->content);
	if (state->is_in_header) {
		status = isal_read_gzip_header(inflater, &state->header);
		state->is_in_header = status != ISAL_DECOMP_OK;
	}
	if (!state->is_in_header)
		status = isal_inflate(inflater);
	if (status != ISAL_DECOMP_OK && status != ISAL_END_INPUT)
		return CODEC_DAMAGED;
	buffers->in = inflater->next_in;
	buffers->out = mempcpy(buffers->out, state->content, (size_t)(inflater->next_out - state->content));
	if (inflater->block_state != ISAL_BLOCK_FINISH)
		return CODEC_IN_FRAME;
	begin_member(state);
	return CODEC_FRAME_END;
}

static void free_state(struct codec_state *state)
{
	free(state);
}

const struct codec gzip_codec = { new_state, decode, free_state };
