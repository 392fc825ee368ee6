#include "progress.h"

#include "base/text.h"
#include "io/path.h"
#include "syntax/units.h"

#include <stdio.h>
#include <time.h>
#include <unistd.h>

#define CLEAR_LINE "\r\033[K"

static constexpr int BAR_WIDTH = 24;
static constexpr int NAME_WIDTH = 28;
static constexpr int INTERVAL_MS = 100;

static const char *subject;
static char *label; /* nullptr when there is no bar */
static int64_t drawn_at_ms;
static bool is_drawn;

static int64_t get_time_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

void progress_begin(const char *name)
{
	subject = name;
	label = isatty(STDERR_FILENO) ? text_make_printable(path_get_basename(name)) : nullptr;
	drawn_at_ms = get_time_ms();
}

const char *progress_get_subject(void)
{
	return subject;
}

void progress_show(int64_t done, int64_t size)
{
	static const char full[BAR_WIDTH + 1] = "########################";

	if (!label || get_time_ms() - drawn_at_ms < INTERVAL_MS)
		return;
	drawn_at_ms = get_time_ms();
	is_drawn = true;
	if (size < done || size <= 0)
		fprintf(stderr, CLEAR_LINE "%.*s  %s", NAME_WIDTH, label, units_format_size((double)done).text);
	else
		fprintf(stderr, CLEAR_LINE "%.*s  [%-*.*s] %3d%% of %s", NAME_WIDTH, label, BAR_WIDTH,
		        (int)(BAR_WIDTH * done / size), full, (int)(100 * done / size),
		        units_format_size((double)size).text);
}

void progress_end(void)
{
	if (is_drawn)
		fputs(CLEAR_LINE, stderr);
	is_drawn = false;
	free(label);
	label = nullptr;
	subject = nullptr;
}
