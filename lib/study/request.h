/* What the user asked for. It is kept in the Makefile, so that each run can plan again. */
#pragma once

#include "job/stage.h"

struct operand {
	const char *name;  /* as typed */
	const char *path;  /* absolute; nullptr if the name is a pattern */
	const char *label; /* may be nullptr */
	bool is_scanned;   /* and so a trace, whatever its name */
	bool is_unknown;   /* no reader recognised it, so it is an input only if the study has a result for it */
};

/* The strings belong to `strings`, or outlive the request. */
struct request {
	const struct stage *stages;
	const char *directory;          /* where the command was typed */
	const char *study;              /* the absolute name of the study file, or nullptr */
	const char *results;            /* from the Makefile to the results: "" or "../" */
	const char *makefile_directory; /* absolute, as when it was saved; or nullptr */
	/* The Makefile has moved, and neither location has the inputs. It keeps the old `makefile_directory`, so that a
	 * later run finds them at either. */
	bool is_relocation_deferred;
	const char *gnuplot, *sbatch, *slurm_conf; /* where they were found; each may be nullptr */
	struct options options;
	VECTOR(struct operand) operands;
	struct string_list strings;
};

/* Starts a request in the current directory and environment, with those of `options` that are a study's. */
[[nodiscard]] int request_start(struct request *request, const struct stage *stages, const struct options *options,
                                struct error *error);

/* The absolute name of a file as it was typed. It lasts as long as the request. */
const char *request_resolve_path(struct request *request, const char *name);

/* Writes it as comments of a Makefile. */
void request_write(const struct request *request, FILE *out);

/* Finds it again in the text of a Makefile. Free the request even if this fails. */
[[nodiscard]] int request_read(struct request *request, const struct stage *stages, const char *makefile,
                               struct error *error);

/* A project that was copied or moved together with its Makefile reads its own files. If the current directory is not
 * `makefile_directory`, and the study file or an input exists at the same relative path from both, rewrites all paths
 * within that project. Paths outside the project stay, and so do all if only the results were moved. */
void request_relocate(struct request *request);

/* Restores for child processes the programs and variables of the environment in which the study was planned. */
void request_restore_environment(const struct request *request);

/* The same for gnuplot alone. `path` may be nullptr. */
void request_restore_gnuplot(const char *path);

void request_free(struct request *request);
