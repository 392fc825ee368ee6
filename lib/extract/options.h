/* The command-line options that control how reports are read. */
#pragma once

#include "extract/run.h"
#include "syntax/options.h"

enum {
	EXTRACT_OPTION_KIND,
	EXTRACT_OPTION_RULES,
	EXTRACT_OPTION_FIGURE,
	EXTRACT_OPTION_PARAM,
	EXTRACT_OPTION_CHECK,
	EXTRACT_OPTION_COUNT
};

/* Shared by every command that reads reports or forwards these options. */
extern const struct option_spec extract_options[EXTRACT_OPTION_COUNT + 1];

/* Loads the built-in rules and the rule files in `options`, and protects those from being overwritten. Free `rules`
 * even if this fails. */
[[nodiscard]] int extract_load_rules(struct rules *rules, const struct options *options, struct error *error);

/* Fails if a rule file in `options` is invalid. */
[[nodiscard]] int extract_check_rules(const struct options *options, struct error *error);

/* Loads the rules and validates the other options against them, except --check, which the caller handles. `options`
 * must outlive `request`. Free `request` even if this fails. */
[[nodiscard]] int extract_parse_request(struct extract_request *request, const struct options *options,
                                        struct error *error);

void extract_free_request(struct extract_request *request);
