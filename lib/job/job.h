/* One rule of the Makefile, and whether its result is up to date.
 *
 * File times are compared only for equality. A job leaves a record with its signature, and is done as long as that
 * stays the same. Paths are relative to the directory of the Makefile, which must be the current directory. */
#pragma once

#include "job/manifest.h"
#include "job/stage.h"

#define JOB_LOG_DIRECTORY "logs"
#define JOB_STAGE_DIRECTORY "stages" /* starts the name of each job that is not the reader of an input */

/* What a job with a finished result can no longer read. Such a job counts as failed, and is not run. */
enum job_missing : uint8_t { JOB_MISSING_NONE, JOB_MISSING_COMPANION, JOB_MISSING_REQUIRED };

struct job {
	const struct stage *stage;
	const char *name, *target;
	struct string_list arguments;       /* the options of the command */
	struct string_list operands;        /* an input, or the targets of other jobs */
	struct string_list implicit_inputs; /* targets of other jobs that the command finds by itself */
	struct string_list failures;        /* "OPERAND=CAUSE" for each operand whose job failed; part of `digest` */
	uint32_t thread_count;              /* as requested, or 0 */
	char *digest;                       /* of whatever else the result depends on, or nullptr */

	/* Set by job_assess_state(): */
	enum job_state state;
	char *cause; /* nullptr if it is done */
	struct job_record record;
	enum job_missing missing;
	bool is_kept_result_valid; /* nothing has changed except that a file is missing */

	struct string_list backup_paths; /* the new names of the user's files that were at the paths of its results */
};

/* Sets `name` and `target` of the job of `job->stage` for the input `input_name`. New strings go to `strings`. */
void job_set_names(struct job *job, const char *input_name, const char *results_prefix, struct string_list *strings);

/* The signature of the job as its files are now, which the caller frees. */
[[nodiscard]] struct job_signature job_make_signature(const struct job *job);

/* A new string that states how `now` differs from the signature in the record of the job; nullptr if it does not. */
[[nodiscard]] char *job_explain_change(const struct job *job, const struct job_signature *now);

/* Takes ownership of `record`, and sets the state of the job by comparing that with `signature`. */
void job_assess_state(struct job *job, struct job_record record, const struct job_signature *signature);

/* Whether later jobs may use its target: it is done, or its kept result is valid. */
bool job_has_valid_result(const struct job *job);

/* Sets the state, and takes ownership of `cause`. */
void job_set_state(struct job *job, enum job_state state, char *cause);

/* Appends `job->record` to the manifest, with `state`, the cause of the job and the present stamp of its target. */
[[nodiscard]] int job_save_record(struct job *job, enum job_state state, struct error *error);

/* A new string: the path of the log, whose lock is that of the job. */
[[nodiscard]] char *job_format_log_path(const char *job_name);

/* The wall-clock time, for comparison with the times of files. */
int64_t job_get_time_ns(void);

void job_free(struct job *job);
