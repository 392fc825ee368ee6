/* The values of --workload and its host and device forms, and the run that each belongs to. */
#pragma once

#include "metrics/settings.h"
#include "rawdata/run_set.h"

/* Appends to `settings` what one occurrence of the option for `domain` gives. A list without names replaces earlier
 * values. Fails if `text` is neither VALUE,VALUE,... nor NAME=VALUE,NAME=VALUE,... with values above 0. */
[[nodiscard]] int workloads_parse(struct settings *settings, enum domain domain, const char *text, struct error *error);

/* Fails unless each list gives every measured run of `study` one value. A list without names must also have a value for
 * each failed run, and bind the same in the order read as in the order of the columns. */
[[nodiscard]] int workloads_check(const struct settings *settings, const struct run_set *study, struct error *error);

/* The workload of `run` in `domain`, or 0 if none was given. */
double workloads_get_value(const struct settings *settings, enum domain domain, const struct run *run);
