/* A study as jobs. The current directory must be that of the Makefile. */
#pragma once

#include "job/runner.h"
#include "study/inputs.h"

struct rule {
	struct job job;
	const struct series *series;    /* nullptr for the whole study */
	const struct input *input;      /* nullptr for a later stage; the first one, if several series share it */
	struct job_signature signature; /* of plan_get_signature(), until the rule is assessed */
	VECTOR(size_t) sources;         /* the rules that it needs */

	/* Set by plan_find_stale_jobs(): */
	bool is_assessed;
	bool is_stale; /* it is not done, or a source is stale */
	int64_t size, changed_ns;
};

struct plan {
	const struct study_config *config;
	struct inputs inputs;          /* series after series */
	VECTOR(struct rule) rules;     /* each after its sources; those of inputs first */
	struct string_table job_names; /* by the index in `rules` */
	struct manifest manifest;
	struct string_list strings;
};

/* Expands the patterns and creates the rules. Writes nothing. Free the plan even if this fails. */
[[nodiscard]] int plan_create(struct plan *plan, const struct study_config *config, struct error *error);

/* The rule of the job of that name, or nullptr. */
struct rule *plan_find_rule(const struct plan *plan, const char *name);

/* The rule of a stage that is for each series, or nullptr. */
const struct rule *plan_find_stage(const struct plan *plan, const struct series *series, const char *stage);

/* Whether it is done, and so are its sources. A table whose merge could not be redone is intact, but outdated. */
bool plan_is_current(const struct plan *plan, const struct rule *rule);

/* Whether an option excludes its input, or that is a pattern with no match. It then has no recipe. */
bool plan_is_skipped(const struct rule *rule);

/* The signature of a job for one input. The next plan_find_stale_jobs() reuses it. */
const struct job_signature *plan_get_signature(struct rule *rule);

/* Finds the state of each job. Writes nothing. Returns how many are stale. */
size_t plan_find_stale_jobs(struct plan *plan);

/* Adds the names of recorded jobs whose stage is turned off, except those that follow a failed merge. */
void plan_list_obsolete_jobs(struct plan *plan, struct string_list *names);

/* How many jobs may run at once. */
uint32_t plan_get_job_limit(const struct plan *plan);

/* As runner_run_job(), for any stage. */
[[nodiscard]] int plan_run_rule(struct plan *plan, struct rule *rule, const struct runner_options *options,
                                struct error *error);

/* A new line of text: what the rule is about, under the name that the user knows, and the cause of its state. */
[[nodiscard]] char *plan_describe_state(const struct rule *rule, const struct input *input);

void plan_free(struct plan *plan);
