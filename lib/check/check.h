/* Compares runs with their references. */
#pragma once

#include "check/history.h"
#include "check/references.h"
#include "metrics/settings.h"
#include "rawdata/run_set.h"

struct check {
	const struct references *references;
	const char *system;      /* or nullptr */
	struct history *history; /* or nullptr; the caller writes the new entries with history_append() */
	bool with_trends;
	struct verdicts verdicts; /* the result */
};

/* Checks every run, in input order. `settings` must have passed workloads_check(). Free the verdicts even if this
 * fails. */
[[nodiscard]] int check_study(struct check *check, const struct run_set *study, const struct settings *settings,
                              struct error *error);

/* Whether `unit` is that of a duration, for which a lower value is better. */
bool check_is_time_unit(const char *unit);
