#include "rawdata/window.h"

#include "base/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Of the runtime. A fixed begin that removes no more than this changes no scalability by over a point. */
static constexpr double MAX_NEGLIGIBLE_SHARE = 0.01;

enum window_side { SIDE_FROM, SIDE_TO, SIDE_COUNT };

static const enum rawdata_field event_count_keys[SIDE_COUNT] = { RAWDATA_FROM_EVENT_COUNT, RAWDATA_TO_EVENT_COUNT };

struct window_bound {
	enum { BOUND_IS_OPEN, BOUND_IS_TIME, BOUND_IS_PERCENT, BOUND_IS_EVENT } kind;
	int64_t time_ns;
};

/* The scope of a window is "FROM..TO" or "FOCUS, FROM..TO". */
static struct window_bound parse_bound(const char *scope, enum window_side side)
{
	const char *dots = strstr(scope, ".."), *comma = dots ? strstr(scope, ", ") : nullptr;
	struct window_bound bound = { BOUND_IS_OPEN };

	if (!dots)
		return bound;
	const char *from = comma && comma < dots ? comma + strlen(", ") : scope;
	AUTO_FREE char *text =
		side == SIDE_FROM ? text_format("%.*s", (int)(dots - from), from) : text_copy(dots + strlen(".."));

	if (strchr(text, '@'))
		bound.kind = BOUND_IS_EVENT;
	else if (units_parse_time(text, &bound.time_ns))
		bound.kind = BOUND_IS_TIME;
	else if (text_ends_with(text, "%") && strtod(text, nullptr) != (side == SIDE_FROM ? 0 : 100))
		bound.kind = BOUND_IS_PERCENT;
	return bound;
}

/* A fixed begin removes no work if it precedes the end of MPI_Init, or the begin of the focus. */
static bool begin_removes_work(const struct run *run, int64_t begin_ns)
{
	const double begin_us = (double)begin_ns / 1000;

	return !(begin_us <= MAX_NEGLIGIBLE_SHARE * run->full_runtime || begin_us < run->work_begin);
}

/* For two different executions. */
static enum window_mismatch compare_windows(const struct run *a, const struct run *b)
{
	const struct window_bound from = parse_bound(a->scope, SIDE_FROM), to = parse_bound(a->scope, SIDE_TO);

	if (from.kind == BOUND_IS_PERCENT || to.kind == BOUND_IS_PERCENT)
		return WINDOW_PERCENT;
	if (to.kind == BOUND_IS_TIME)
		return WINDOW_FIXED_END;
	if (from.kind == BOUND_IS_TIME && (begin_removes_work(a, from.time_ns) || begin_removes_work(b, from.time_ns)))
		return WINDOW_FIXED_BEGIN;
	for (enum window_side side = 0; side < SIDE_COUNT; side++)
		if (islessgreater(rawdata_get_number(a->summary, event_count_keys[side]),
		                  rawdata_get_number(b->summary, event_count_keys[side])))
			return WINDOW_EVENT_COUNTS;
	return WINDOW_EQUAL_WORK;
}

enum window_mismatch window_find_mismatch(const struct run *a, const struct run *b)
{
	return a->document == b->document && a->stored == b->stored ? WINDOW_EQUAL_WORK : compare_windows(a, b);
}

bool window_has_fixed_work(const struct run *run)
{
	return compare_windows(run, run) == WINDOW_EQUAL_WORK;
}

bool window_has_unknown_event_count(const struct run *run)
{
	for (enum window_side side = 0; side < SIDE_COUNT; side++)
		if (parse_bound(run->scope, side).kind == BOUND_IS_EVENT &&
		    isnan(rawdata_get_number(run->summary, event_count_keys[side])))
			return true;
	return false;
}
