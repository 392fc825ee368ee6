/* Finds the runs of a set that a new run replaces, by the rules in rawdata-merge(1). It is private to run_set.c. */
#pragma once

#include "rawdata/run_set.h"

struct run_index;

/* Appends `run` to the runs of `set`, or puts it in place of the first that it replaces and removes the others.
 * `outline` is its document, in which arrays of numbers may be truncated if it has a runtime; or nullptr. */
void run_index_insert(struct run_set *set, struct run run, const struct rawdata *outline);

/* Accepts nullptr. */
void run_index_free(struct run_index *index);
