/* The records of a trace in sorted order: communicator definitions and cuts come first, the timed records follow in
 * order of time with ties in input order, and each message precedes every record that is later than its earliest
 * endpoint. A first pass collects the records that are out of order, and only those are sorted (see runs.h). A second
 * pass merges them with the rest. It ends where the remaining records that are in order fit in memory, which is early
 * in a trace that is ordered by thread. Only messages keep their position. */
#pragma once

#include "trace/pool.h"

/* Makes the first pass over `trace`. The arguments must outlive the sorter. Returns nullptr with `error` set. */
[[nodiscard]] struct trace_sorter *trace_start_sorter(struct trace *trace, const struct trace_request *request,
                                                      struct error *error);

/* As trace_read_batch(). */
[[nodiscard]] int trace_read_sorted_batch(struct trace_sorter *sorter, const struct trace_batch **batch,
                                          struct error *error);

/* Accepts nullptr. */
void trace_stop_sorter(struct trace_sorter *sorter);
