/* The rank prefix that a launcher adds to each line of output. */
#include "extract/rows.h"

/* Each skip function returns the end of the token at `at`, or nullptr if it does not match or `at` is nullptr. */

static const char *skip_text(const char *at, const char *end, const char *text)
{
	return at && (size_t)(end - at) >= strlen(text) && memcmp(at, text, strlen(text)) == 0 ? at + strlen(text)
	                                                                                       : nullptr;
}

static const char *skip_digits(const char *at, const char *end)
{
	const char *next = at;

	while (next && next < end && *next >= '0' && *next <= '9')
		next++;
	return next == at ? nullptr : next;
}

/* After a prefix on an empty line, the space has been trimmed. */
static const char *skip_space(const char *at, const char *end)
{
	return at == end ? at : skip_text(at, end, " ");
}

static const char *skip_slurm_prefix(const char *at, const char *end)
{
	while (at < end && *at == ' ')
		at++;
	return skip_space(skip_text(skip_digits(at, end), end, ":"), end);
}

static const char *skip_mpich_prefix(const char *at, const char *end)
{
	return skip_space(skip_text(skip_digits(skip_text(at, end, "["), end), end, "]"), end);
}

static const char *skip_openmpi_tag(const char *at, const char *end)
{
	const char *job = skip_digits(skip_text(at, end, "["), end), *rank = skip_digits(skip_text(job, end, ","), end);
	const char *out = skip_text(rank, end, "]<stdout>:");

	return out ? out : skip_text(rank, end, "]<stderr>:");
}

/* Open MPI 4 tags each chunk that it reads, so a line that was written in several chunks contains further tags. */
static struct string_view strip_inner_tags(const char *at, const char *end, struct line_buffer *scratch)
{
	char *out = VECTOR_RESERVE(scratch, (size_t)(end - at) + 1);

	while (at < end) {
		const char *next = *at == '[' ? skip_openmpi_tag(at, end) : nullptr;

		if (next)
			at = next;
		else
			*out++ = *at++;
	}
	return string_view_trim_end((struct string_view){ scratch->items, (size_t)(out - scratch->items) });
}

struct string_view rank_prefix_strip(struct string_view line, struct line_buffer *scratch)
{
	const char *const end = line.start + line.length;
	const char *rest = skip_openmpi_tag(line.start, end);

	/* Open MPI 5 adds a space. With earlier versions this removes one space of indentation, which no rule depends
	 * on. */
	if (rest)
		return strip_inner_tags(rest + (rest < end && *rest == ' '), end, scratch);
	rest = line.length && *line.start == '[' ? skip_mpich_prefix(line.start, end)
	                                         : skip_slurm_prefix(line.start, end);
	return rest ? (struct string_view){ rest, (size_t)(end - rest) } : line;
}
