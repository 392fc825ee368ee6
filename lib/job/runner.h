/* Runs one job so that no interruption leaves an incomplete file that counts as a result.
 *
 * The runner locks the log of the job, records that the job has started, and redirects the output options of its
 * command to a scratch directory. It then renames the files to their final paths, and records the outcome last. */
#pragma once

#include "job/job.h"

struct runner_options {
	const struct options *options; /* --jobs and --settle */
	uint32_t job_count;            /* how many jobs may run concurrently */
	bool is_forced;                /* run even if the job is done */
	bool ignores_companions;       /* run even if a companion that the job read before is missing */
};

struct job_run {
	struct job *job;
	int log_fd;
	char *scratch;
	char *staged_target; /* the target, in `scratch` */
};

/* Waits until no other process runs the job. Release the job even if this fails. */
[[nodiscard]] int runner_lock_job(struct job_run *run, struct job *job, struct error *error);

/* Returns 0 if the job is done or keeps its result, 1 if the caller must write `staged_target` and finish it, or -1. */
[[nodiscard]] int runner_start_job(struct job_run *run, const struct runner_options *options, struct error *error);

/* Replaces the outputs of the job by the files in `scratch`, and records its state. If `staged_target` is absent, the
 * earlier rawdata, table or page stays. */
[[nodiscard]] int runner_finish_job(struct job_run *run, struct error *error);

void runner_release_job(struct job_run *run);

/* All of the above, for a stage that has a command. Returns 0 if there was no need to run it, 1 if it has run, with
 * whatever outcome, or -1 if that could not be recorded. */
[[nodiscard]] int runner_run_job(struct job *job, const struct runner_options *options, struct error *error);

/* A new string: the recipe of `job`, whose stage has a command. It is the command line that a user would type. */
[[nodiscard]] char *runner_format_recipe(const struct job *job);

/* The inverse for a stage that is for each input, so that running such a job needs no plan. Returns false if `recipe`
 * is of another stage. New strings go to `strings`. */
bool runner_parse_recipe(struct job *job, const struct stage *stages, const char *recipe, const char *target,
                         struct string_list *strings);
