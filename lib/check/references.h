/* The expected bounds of figures and metrics. See prvtools-references(5). */
#pragma once

#include "base/string_table.h"
#include "rawdata/run.h"
#include "syntax/yaml_tree.h"

#define EVERY_SYSTEM "*"

struct reference {
	const struct yaml_tree *node; /* its key is the name of the figure */
	const char *unit;             /* or nullptr */
	double value;                 /* NAN if it has only bounds */
	double min, max;              /* inclusive; infinite where there is none */
	const char *system;
	const char *runs; /* the selector, or nullptr for all */
};

/* From the least specific to the most. */
enum system_match { SYSTEM_MATCH_NONE, SYSTEM_MATCH_EVERY, SYSTEM_MATCH_NAME, SYSTEM_MATCH_PARTITION };

/* All zero is empty. */
struct references {
	struct yaml_tree *tree;
	VECTOR(struct reference) all;
};

/* `path` must outlive the references. Free them even if this fails. */
[[nodiscard]] int references_load(struct references *references, const char *path, struct error *error);

struct reference_matches {
	struct reference_match {
		const struct reference *reference;
		uint64_t specificity;
	} *items;
	size_t count, capacity;
};

/* Returns the most specific reference of each name for `run` on `system`, which may be nullptr. The caller frees the
 * items. */
[[nodiscard]] struct reference_matches references_select(const struct references *references, const char *system,
                                                         const struct run *run);

/* Returns a new table of the names that have a reference for any system or run, in file order. */
[[nodiscard]] struct string_table references_get_names(const struct references *references);

/* How the reference applies to `system`, which is NAME, NAME:PARTITION or nullptr. */
enum system_match reference_match_system(const struct reference *reference, const char *system);

/* Returns 0 if `selector` does not match `run`, and otherwise a number that grows with its specificity. `selector` is
 * NAME, PROCESSES or NAME@PROCESSES, where NAME is a shell pattern, or nullptr for all runs. */
size_t reference_score_selector(const char *selector, const struct run *run);

/* False for text that reads as a number. */
bool reference_is_valid_unit(const char *unit);

/* Whether `value` is within the bounds, apart from rounding. */
bool reference_is_met(const struct reference *reference, double value);

void references_free(struct references *references);
