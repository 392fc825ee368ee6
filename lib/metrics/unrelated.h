/* Detection of runs in a series that are of different programs. */
#pragma once

#include "rawdata/run.h"

/* A new sentence with the evidence that `run` is not of the program of `reference`, or nullptr if there is none. With
 * `has_workloads` the user has stated that their amounts of work differ, so that is no evidence. */
[[nodiscard]] char *unrelated_describe(const struct run *run, const struct run *reference, bool has_workloads);
