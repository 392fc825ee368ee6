/* Whether the windows of two runs (prv-rawdata --from and --to) hold equal work. */
#pragma once

#include "rawdata/run.h"

enum window_mismatch {
	WINDOW_EQUAL_WORK,
	WINDOW_PERCENT,
	WINDOW_FIXED_END,
	WINDOW_FIXED_BEGIN,
	WINDOW_EVENT_COUNTS,
	WINDOW_MISMATCH_COUNT
};

/* `a` and `b` must have the same scope. A run equals itself, and so do runs without a window. */
enum window_mismatch window_find_mismatch(const struct run *a, const struct run *b);

/* Whether a repeat of `run` would be comparable to it. */
bool window_has_fixed_work(const struct run *run);

/* Whether its window is bounded by an event whose count the rawdata does not give, as that of version 0.1.0. */
bool window_has_unknown_event_count(const struct run *run);
