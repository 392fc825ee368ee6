/* Command-line options as tables, from which parsing, --help and study files all follow. */
#pragma once

#include "base/error.h"
#include "base/memory.h"

#include <stdio.h>

enum option_type {
	OPTION_FLAG,
	OPTION_TEXT,
	OPTION_CHOICE, /* one of the words in `value`, which reads "first|second"; the first is the default */
	OPTION_COUNT,  /* an integer from 1 to 2^32-1 */
	OPTION_NUMBER, /* a real number above 0 */
	OPTION_TIME,   /* a number and a unit, such as 300ms */
};

enum option_flag : uint8_t {
	OPTION_NO_FLAGS = 0,
	OPTION_REPEATABLE = 1 << 0, /* every occurrence counts; a sequence in a study file */
	OPTION_LIST = 1 << 1,       /* values separated by commas; a sequence in a study file */
	OPTION_MAP = 1 << 2,        /* those values are NAME=VALUE; also a mapping in a study file */
	OPTION_INPUT_FILE = 1 << 3, /* a path that the command reads */
	OPTION_LOG_FILE = 1 << 4,   /* a path that it appends to */
	OPTION_OUTPUT = 1 << 5,     /* a path that it writes */
	OPTION_DIRECTORY = 1 << 6,
};

/* A table of these ends with a row that has no name. */
struct option_spec {
	const char *name;    /* "--skip-simulation"; '_' and '-' inside it are the same */
	const char *aliases; /* other spellings, separated by spaces, or nullptr: "-skip-simul" */
	enum option_type type;
	const char *value; /* the name of the value in --help */
	const char *help;
	enum option_flag flags;
};

struct option_value {
	const struct option_spec *spec;
	const char *text; /* as typed; "" for a flag */
	int64_t integer;  /* a count, the index of a choice, or nanoseconds */
	double number;
};

/* The options and operands of a command line, in order. All zero is empty. It points into the arguments. */
struct options {
	VECTOR(struct option_value) given;
	VECTOR(const char *) operands;
};

/* Reads `arguments` (up to a nullptr) against `specs` (likewise). Options and operands may mix until "--". */
[[nodiscard]] int options_parse(struct options *options, const struct option_spec *const *specs, char *const *arguments,
                                struct error *error);

/* Checks `text` against the type of `spec` and records it. */
[[nodiscard]] int options_add(struct options *options, const struct option_spec *spec, const char *text,
                              struct error *error);

/* The last value given for `spec`, or nullptr. */
const struct option_value *options_find(const struct options *options, const struct option_spec *spec);

const char *options_get_text(const struct options *options, const struct option_spec *spec, const char *default_value);
int64_t options_get_integer(const struct options *options, const struct option_spec *spec, int64_t default_value);

/* The index of the chosen word, 0 by default. */
uint32_t options_get_choice(const struct options *options, const struct option_spec *spec);

void options_write_help(const struct option_spec *const *specs, FILE *out);
void options_free(struct options *options);
