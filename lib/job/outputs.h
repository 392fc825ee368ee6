/* The files that a job has written, as distinct from the user's files, which are never overwritten or removed.
 *
 * The record of a job lists its outputs. Results lie among the user's files, may be edited, and persist when the
 * manifest is deleted, so they also have a receipt beside them: a hidden file with their checksums. */
#pragma once

#include "job/job.h"

/* Replaces the outputs of the job by `staged_paths`, which are in the directory `scratch`. A user's file at the path of
 * a result is renamed to a backup; at any other path it causes a failure. */
[[nodiscard]] int outputs_publish(struct job *job, const char *scratch, const struct string_list *staged_paths,
                                  struct error *error);

/* Removes the outputs of `record`, and empties that list. */
[[nodiscard]] int outputs_remove(struct job_record *record, struct error *error);

/* Removes the outputs, the log and the record of each of these jobs. */
[[nodiscard]] int outputs_remove_jobs(const struct string_list *job_names, struct error *error);

/* The same for every job, and then removes the state directory. */
[[nodiscard]] int outputs_remove_all_jobs(struct error *error);

/* Whether any study has written `path` as one of its results. */
bool outputs_is_study_result(const struct stage *stages, const char *path);

/* Fails with the message that `path` is a user's file. */
[[nodiscard]] int outputs_refuse_path(const char *path, struct error *error);
