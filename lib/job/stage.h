/* The kinds of input and the stages of a study, as one table, and the options that follow from it. */
#pragma once

#include "base/string_list.h"
#include "syntax/options.h"

#define STAGE_RAWDATA "rawdata"
#define STAGE_MERGE "merge"
#define STAGE_TABLE "table"
#define STAGE_MERGED_NAME "merged.rawdata.json"

enum stage_scope : uint8_t { STAGE_EACH_INPUT, STAGE_EACH_SERIES, STAGE_WHOLE_STUDY };

/* A stage runs `COMMAND OPTION... [DIRECTORY_OPTION DIR] [TARGET_OPTION TARGET] OPERAND...`, where DIR is the directory
 * of the target, and the command is beside the running one. A reader is a stage for each input whose product is
 * STAGE_RAWDATA; there is one for each input format. */
struct stage {
	const char *name;
	enum stage_scope scope;
	bool is_result;          /* for the user, and so not among the intermediate files of modelfactors */
	bool needs_two_operands; /* it has no rule with fewer */
	bool is_strict;          /* status 1 is a failure of its own, never just that of an input */
	bool checks_references;  /* its target has the verdicts of a check, and status 3 is one of them */
	bool shows_failures;     /* its command takes --failed for an operand whose job failed */
	const char *product;
	/* The products of earlier rows whose targets, within the scope, are the operands. nullptr: the input itself. */
	const char *const *needs;
	const char *const *after; /* likewise, but the command finds these by itself, beside its target; or nullptr */
	const char *target;       /* '%' stands for the name of the input */
	const char *command;      /* nullptr for the merge, which is built in */
	const char *target_option, *directory_option;
	const char *staging_option; /* gets the scratch directory if the command must know DIR too; or nullptr */
	const char *series_option;  /* gets the name of the series, or is nullptr */
	const char *fixed_option;   /* one that the command always gets, or nullptr */
	bool (*can_plot)(void);     /* for a stage that runs gnuplot, and so is redone when this changes; or nullptr */

	/* A value with OPTION_INPUT_FILE or OPTION_LOG_FILE is relative to the study file. A change of an input file
	 * redoes the stage. */
	const struct option_spec *options;
	const struct option_spec *more_options;   /* a second table, with no paths; or nullptr */
	const struct option_spec *threads;        /* the row of `options` that sets the thread count, or nullptr */
	const struct option_spec *runtime;        /* the option that takes an input's own elapsed time, or nullptr */
	const struct option_spec *with, *without; /* options that turn the stage on and off, or nullptr */
	int (*check)(const struct options *options, struct error *error); /* for what single values do not show */

	struct string_list (*list_option_files)(const char *path); /* if an input file may be a directory; or nullptr */

	/* For a stage that takes the input itself. It has one of the first two; the others may be nullptr. */
	bool (*is_input)(const char *path);
	bool (*is_input_with_options)(const char *path, const struct options *options); /* only for a reader */
	bool (*is_companion)(const char *path); /* only in the first row: a file that is never an input */
	void (*add_companions)(const char *path, struct string_list *paths); /* the other files that it reads */
	bool (*add_parts)(const char *path, struct string_list *paths);      /* the operands for a directory, if any */
	char *(*get_stem)(const char *name); /* a new string; nullptr drops the extension */
};

/* In the order in which they run, up to a row without a name. The first row reads what no reader recognises. */
extern const struct stage stage_table[];

/* The options that are about the plan and not about one stage. */
enum { PLAN_EXCLUDE, PLAN_RUNTIME, PLAN_SETTLE, PLAN_SBATCH, PLAN_MAX_ARRAY_SIZE, PLAN_OPTION_COUNT };

extern const struct option_spec plan_options[PLAN_OPTION_COUNT + 1];

/* The options of the stages and of the plan, each name once, up to a nullptr. Free the array. */
[[nodiscard]] const struct option_spec **stage_list_options(const struct stage *stages);

/* The reader that recognises the file or directory, or nullptr. */
const struct stage *stage_find_reader(const struct stage *stages, const char *path, const struct options *options);

/* Whether `path` names a file that accompanies an input, and is none itself. */
static inline bool stage_is_companion(const struct stage *stages, const char *path)
{
	return stages->is_companion && stages->is_companion(path);
}

bool stage_is_reader(const struct stage *stage);

/* The last value given under the name of `spec`, from whichever table, or nullptr. `spec` may be nullptr. */
const struct option_value *stage_find_option(const struct options *options, const struct option_spec *spec);

bool stage_option_is_path(const struct option_spec *spec);

/* The path in an `argument` "--name=PATH" that names an input file of the stage; otherwise nullptr. */
const char *stage_get_input_path(const struct stage *stage, const char *argument);

/* A new string: "--name=value", or "--name" for a flag. */
[[nodiscard]] char *stage_format_argument(const struct option_value *value);

/* Adds the arguments that `options` holds for the stage, in the order of its table, without `threads`.
 * Their paths are relative to the current directory. */
void stage_add_arguments(const struct stage *stage, const struct options *options, struct string_list *arguments);

/* Fails if any stage would refuse the options. */
[[nodiscard]] int stage_check_options(const struct stage *stages, const struct options *options, struct error *error);
