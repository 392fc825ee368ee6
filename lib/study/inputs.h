/* The inputs that a series has now: its patterns expanded, its exclusions and labels applied. */
#pragma once

#include "job/manifest.h"
#include "study/config.h"

struct input {
	const struct series *series;
	const struct stage *reader;
	const char *name; /* as typed, or as the pattern gave it */
	const char *path, *stem;
	const char *relative_path; /* from the Makefile */
	const char *label;         /* may be nullptr */
	const char *runtime;       /* as typed; may be nullptr */
	const char *skipped;       /* why it is not read, or nullptr */
	const char *job_name;      /* the NAME of its files, which plan_create() sets */
};

struct inputs {
	struct input *items;
	size_t count, capacity;
	struct string_list unknown_names; /* what a bare "*" matched and no reader recognises */
	struct string_list strings;
};

/* Adds a study file, or inputs and patterns, to `request`; "-" adds what prv-scan wrote to standard input.
 * `*` in a shell names more than inputs. If there are any, what no reader knows is marked `is_unknown` and
 * named in `unknown_names`; a file of a study or of an option is left out. */
[[nodiscard]] int inputs_add_operands(struct request *request, const struct string_list *operands,
                                      struct string_list *unknown_names, struct error *error);

/* Adds the inputs of one series, each file once, in the order of its operands. */
[[nodiscard]] int inputs_collect(struct inputs *inputs, const struct study_config *config, const struct series *series,
                                 struct manifest *manifest, struct error *error);

/* As stage_add_arguments(), with the options of this input alone. */
void inputs_add_arguments(const struct input *input, const struct stage *stage, struct string_list *arguments);
