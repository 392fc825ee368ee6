/* Finds the factor that made a run slower than the earlier runs of its time series. */
#pragma once

#include "check/series.h"

/* Adds the names of the values that check_find_cause() needs in a series. */
void check_add_cause_names(struct string_table *names);

/* Compares the last entry of `series` with the latest earlier entries, preferring those that missed no reference.
 * There is no cause if they have no POP metrics or no factor got worse. The text is added to `strings`. */
struct slowdown_cause check_find_cause(const struct time_series *series, struct string_table *strings);
