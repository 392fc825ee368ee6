/* An external merge sort of records by `time_ns`, which is stable. Records are collected in runs of bounded length.
 * Each run is sorted and encoded compactly, and all but the last are written to a scratch file. */
#pragma once

#include "base/error.h"
#include "trace/batch.h"

/* `run_length` is in records. `name` is for messages, and must outlive the result. */
[[nodiscard]] struct trace_runs *trace_new_runs(const char *name, size_t run_length);

/* Adds a state, an event or a message of `batch`. A message is sorted by its earliest endpoint. */
[[nodiscard]] int trace_add_to_runs(struct trace_runs *runs, const struct trace_batch *batch,
                                    const struct trace_record *record, struct error *error);

/* Follows the last trace_add_to_runs(). */
[[nodiscard]] int trace_begin_merge(struct trace_runs *runs, struct error *error);

/* Moves the next records that are earlier than `end_ns` to `batch`, until it has `max_count` records. The position of
 * a message becomes absolute, and that of a record 0. */
[[nodiscard]] int trace_merge_runs(struct trace_runs *runs, int64_t end_ns, struct trace_batch *batch, size_t max_count,
                                   struct error *error);

void trace_free_runs(struct trace_runs *runs);
