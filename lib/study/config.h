/* The series of a study with their options, from a study file or from operands. See prvtools-study(5). */
#pragma once

#include "study/request.h"
#include "syntax/yaml_tree.h"

struct label_rule {
	const char *pattern, *label;
};

struct series {
	const char *name;      /* nullptr for the one series of a study that names none */
	const char *directory; /* of its files: "" or "NAME/" */
	struct options options;
	VECTOR(struct operand) operands;
	VECTOR(struct label_rule) labels;
};

/* It points into the request. */
struct study_config {
	const struct request *request;
	const char *directory;  /* where patterns start */
	struct options options; /* those for the whole study */
	VECTOR(struct series) series;
	struct yaml_tree file;
	struct string_list strings;
};

/* A series has the options of the study, replaced by its own, replaced by those of the command line.
 * Free `config` even if this fails. */
[[nodiscard]] int config_load(struct study_config *config, const struct request *request, struct error *error);

/* A new string: `name` with a leading tilde expanded as in a pattern. */
[[nodiscard]] char *config_expand_tilde(const char *name);

void config_free(struct study_config *config);
