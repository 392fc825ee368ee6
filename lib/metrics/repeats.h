/* Repeated runs of one size, and the one that represents them whatever the order of the inputs. */
#pragma once

#include "rawdata/run_set.h"

/* Of an even number of repeats, which of the two in the middle is the median. */
enum median_side { MEDIAN_FASTER, MEDIAN_SLOWER };

/* The median by runtime of the measured runs of `study` that have the size, scope and time unit of `run`, which must
 * be one of them. */
const struct run *repeats_find_median(const struct run_set *study, const struct run *run, enum median_side side);

/* The median repeat of the smallest size, in the scope that most larger runs have; nullptr if no run is measured. */
const struct run *repeats_find_reference(const struct run_set *study);
