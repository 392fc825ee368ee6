/* Limits on concurrency and input size, with the options that BasicAnalysis has for them. */
#pragma once

#include "syntax/options.h"

enum { BATCH_JOBS, BATCH_MAX_TRACE_SIZE, BATCH_MEMORY_PER_JOB, BATCH_OPTION_COUNT };

extern const struct option_spec batch_options[BATCH_OPTION_COUNT + 1];

/* Sets `count` to --jobs, or to 0 for "auto". */
[[nodiscard]] int batch_parse_job_count(const struct options *options, uint32_t *count, struct error *error);

/* Whether --max_trace_size excludes the file. If so, `reason` gets the cause alone. */
bool batch_is_too_large(const struct options *options, const char *path, struct error *reason);

/* How many inputs to read at once, if each is to have `thread_count` threads (0 for any number). At least 1. */
uint32_t batch_get_job_limit(const struct options *options, uint32_t thread_count);

/* The thread count of each of `job_count` concurrent readers: `requested_count` (0 for any) if the CPUs allow. */
uint32_t batch_get_thread_count(const struct options *options, uint32_t requested_count, uint32_t job_count);
