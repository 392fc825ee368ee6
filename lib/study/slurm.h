/* Submission of the stale jobs to Slurm. */
#pragma once

#include "base/error.h"

struct plan;

struct submission {
	size_t sent_count;       /* inputs */
	size_t task_count;       /* of the array that reads them */
	size_t queued_count;     /* inputs that an earlier submission still has in the queue */
	long array_id, merge_id; /* 0 if there is none */
};

/* Fails if `option`, a user's argument for sbatch, is --array, which only the submission can compute. */
[[nodiscard]] int slurm_check_option(const char *option, struct error *error);

/* Submits one job array for the inputs that are stale and not in the queue, and a job for the later stages that waits
 * for the study's active jobs. `makefile` is a name in the current directory. */
[[nodiscard]] int slurm_submit(struct plan *plan, const char *makefile, struct submission *submission,
                               struct error *error);
