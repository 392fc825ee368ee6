/* The code that pop-plan and modelfactors share. Each function that can fail prints the error and exits. */
#pragma once

#include "command.h"
#include "study/plan.h"

/* Each points into the one before, so a project is never copied. */
struct project {
	struct string_list operands; /* a command may add some before it starts */
	const char *excluded;        /* or name a file that is no input */
	struct request request;
	struct study_config config;
	struct plan plan;
	struct error error;
};

/* Takes the request from a command line and reads its study file. */
void planning_start(struct project *project, const struct options *options, bool is_quiet);

/* Creates `directory` if need be, and makes it the current directory. */
void planning_enter_directory(struct project *project, const char *directory);

/* Makes the file name that starts `error` absolute, since the user is in another directory. */
void planning_make_error_absolute(struct error *error);

/* The same, and then command_exit_with_error(). */
[[noreturn]] void planning_exit_with_error(struct error *error);

/* Creates the plan in the current directory, and protects its inputs. */
void planning_create_plan(struct project *project);

/* Writes the Makefile, and returns whether that has changed it. */
bool planning_save_makefile(struct project *project, const char *path);

struct summary_options {
	struct runner_options runner_options;
	int64_t since_ns;  /* an input that changed after this came too late for the run */
	bool retries;      /* later stages that failed are tried again */
	bool is_quiet;     /* only failures are named */
	bool shows_tables; /* where the messages go, so a failure in a table is not printed twice */
};

/* Whether planning_finish_run() has work although no job is stale: a reference is missed, or a result is obsolete. */
bool planning_needs_summary(struct plan *plan);

/* Brings the later stages up to date with the inputs as they are now, and names what is not done. */
enum exit_status planning_finish_run(struct project *project, const struct summary_options *summary);

/* Submits to Slurm, and prints the job IDs unless `is_quiet`. Returns whether any job is in the queue. */
bool planning_submit(struct project *project, const char *makefile, bool is_quiet);

/* Fails if standard output could not be written. */
enum exit_status planning_end(struct project *project, enum exit_status status);
