/* The behaviour that all commands share: options, --help, --version, messages and the exit status. */
#pragma once

#include "syntax/options.h"

enum exit_status {
	EXIT_DONE = 0,
	EXIT_INPUT_FAILED = 1,
	EXIT_USAGE = 2,
	EXIT_MISSED = 3, /* a figure is outside its reference */
};

struct command {
	const char *name;
	const char *operands; /* for the usage line: "[TRACE...]" */
	const char *summary;
	const struct option_spec *const *options;        /* tables, up to a nullptr */
	const struct option_spec *const *shared_options; /* single rows of other tables, up to a nullptr; or nullptr */
	const struct option_spec *const *ignored;        /* likewise: accepted but not listed */
	bool reads_standard_input;                       /* when there is no operand */
	const struct option_spec *const *unless;         /* nor any of these rows, up to a nullptr; or nullptr */
	/* With one of these options, the output may replace a references file. */
	const struct option_spec *const *writes_references_with;
	bool filters_operands; /* not all are inputs, so the command protects those that are */
};

/* Parses the command line. Exits after --help, --version or a usage error. The operands are protected from being
 * overwritten; a command that reads standard input and has no operand gets the operand "-". */
const struct options *command_start(const struct command *command, char *const *argv);

/* Protects an input as command_start() protects an operand, and prints the usage instead of reading a terminal. */
void command_register_input(const struct command *command, const char *path);

/* Each prints one line on standard error, after the name of the command. */
void command_print_error(const char *format, ...) PRINTF_LIKE(1, 2);
void command_print_warning(const char *format, ...) PRINTF_LIKE(1, 2);

/* As command_print_error(), then exits with EXIT_USAGE. */
[[noreturn]] void command_fail_usage(const char *format, ...) PRINTF_LIKE(1, 2);

/* Prints the error, then exits with EXIT_INPUT_FAILED. */
[[noreturn]] void command_exit_with_error(const struct error *error);

/* Flushes standard output, prints the error if `result` is negative or flushing fails, and returns the exit status. */
enum exit_status command_finish(int result, struct error *error);

/* Whether `stream` is a terminal and the environment allows colour. */
bool command_uses_colour(FILE *stream);
