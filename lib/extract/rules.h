/* The report formats, which the manual calls kinds, as rule files define them. See prvtools-rules(5). */
#pragma once

#include "base/string_table.h"
#include "extract/expression.h"
#include "extract/pattern.h"
#include "rawdata/keys.h"
#include "syntax/locale_number.h"

#define DECIMAL_COMMA "decimal_comma"

/* The predefined fields, which have the same index in every table. */
enum field : uint8_t {
	FIELD_NAME,
	FIELD_VALUE,
	FIELD_UNIT,
	FIELD_COUNT,
	FIELD_FILE,
	FIELD_INDENT,
	FIELD_EVENT,
	FIELD_TIME,
	FIELD_USEFUL,
	FIELD_ELAPSED,
	FIELD_FALLBACK,
	FIELD_FIRST_CUSTOM
};

constexpr int FIELD_LIMIT = 64; /* the bits in a mask of fields */

/* A pattern, and the field that each of its named groups fills. */
struct matcher {
	struct pattern *pattern; /* nullptr if the rule has none */
	VECTOR(uint32_t) fields;
};

struct condition {
	uint32_t field;
	struct pattern *pattern;
	uint64_t tested, matched; /* cached results: bit 0 for an empty field, and one for each of `cached_names` */
};

struct conditions {
	struct condition *items;
	size_t count, capacity;
};

struct layout_column {
	uint32_t field;
	const char *names; /* separated by | */
};

enum layout_type : uint8_t { LAYOUT_ROWS, LAYOUT_HEADER, LAYOUT_RECORD, LAYOUT_JSON, LAYOUT_TYPE_COUNT };

/* One alternative output layout of a table. */
struct layout {
	enum layout_type type;
	struct matcher from, until, heading;
	VECTOR(struct matcher) matchers; /* one for a row or a header, several for a record */
	VECTOR(struct layout_column) columns;
	const char *json_path;
	struct conditions where;
	bool is_mpi_window;
};

struct table {
	const char *name; /* nullptr if it is defined inside a figure */
	struct string_table fields;
	uint64_t filled; /* a bit for each field that some layout has */
	VECTOR(struct layout) layouts;
	VECTOR(size_t) figure_indices;    /* of the figures that reduce its rows */
	struct string_table cached_names; /* the first distinct values of FIELD_NAME that conditions tested */
	uint64_t section;                 /* the current one, while a file is read */
};

enum reduction : uint8_t {
	REDUCE_SUM,
	REDUCE_MEAN,
	REDUCE_MIN,
	REDUCE_MAX,
	REDUCE_FIRST,
	REDUCE_LAST,
	REDUCE_COUNT,
	REDUCE_OUTERMOST,
	REDUCE_SHARE,
	REDUCE_UNKNOWN,
	REDUCE_ALL_ROWS, /* for `across`: all sections are reduced together */
};

/* How a figure is declared: `name`, `name[name]` for an exact match, or `name[text]` for a substring match. */
enum selection : uint8_t { SELECT_NOTHING, SELECT_NAME, SELECT_TEXT };

/* In a formula, "$name" or "$text" denotes the selector of the figure itself. */
extern const char *const selection_keywords[SELECT_TEXT + 1];

struct figure {
	char *name; /* without its brackets */
	enum selection selection;
	const char *unit; /* "" if it has none */
	struct unit scale;
	int32_t decimals; /* -1 if unspecified */
	bool is_formula;  /* `value` refers to other figures, not to the fields of a row */
	struct expression value;
	size_t table;
	struct conditions where;
	uint32_t name_field;  /* the field that a selector is compared with */
	bool is_unique;       /* a second value for one name starts the next report */
	bool detects_summary; /* its values show whether later rows repeat the fallback rows */
	enum reduction reduce, across;
	size_t cost; /* the number of terms, including those of the figures it uses */
};

struct parameter {
	const char *name;
	const char *text;   /* nullptr if it has no value */
	long double number; /* NAN if it is not numeric; true is 1 and false 0 */
	bool must_be_number;
};

/* One alternative for computing "raw_data" from the figures. */
struct recipe {
	const char *unit, *mode, *scope, *warning; /* the last may be nullptr */
	struct expression processes, tasks, raw[RAW_KEY_COUNT];
	size_t per_rank; /* the index of the figure with each rank's useful time, or SIZE_MAX */
};

struct rule_warning {
	struct expression when;
	const char *text;
};

/* The key `follow`: how the output of a job links to a report. */
struct link_rule {
	struct pattern *pattern; /* nullptr if the format has no links */
	const char *suffix, *figure;
	bool is_optional, is_separate_run;
};

struct report_format {
	char *name;
	const char *about;
	VECTOR(struct pattern *) signatures; /* all must match; without any, every file is tried */
	struct pattern *truncated_line;      /* the key `truncated`, or nullptr */
	bool strips_rank_prefix;             /* the key `cut_labels` */
	bool is_selected;                    /* by --kind */
	struct link_rule link;
	VECTOR(struct parameter) parameters;
	VECTOR(struct table) tables;
	VECTOR(struct figure) figures; /* a formula uses only those before it */
	VECTOR(struct recipe) recipes;
	VECTOR(struct rule_warning) warnings;
};

struct rules {
	VECTOR(struct report_format) formats;
	VECTOR(struct yaml_tree *) files;
	VECTOR(struct pattern *) patterns; /* owns those of all formats */
	struct parameter decimal_comma;
	bool has_selection; /* only the selected formats are read, and none is detected */
};

/* Initializes `rules` with the built-in formats. Free `rules` even if this or the next function fails. */
[[nodiscard]] int rules_load_built_in(struct rules *rules, struct error *error);

/* Adds a user's file. `path` must outlive the rules. */
[[nodiscard]] int rules_add_file(struct rules *rules, const char *path, struct error *error);

/* Sets a parameter in every format that has it. `setting` is NAME=VALUE, and must outlive `rules`. */
[[nodiscard]] int rules_set_parameter(struct rules *rules, const char *setting, struct error *error);

/* Each returns nullptr, or REDUCE_UNKNOWN, if the name is not found. */
struct report_format *rules_find_format(const struct rules *rules, const char *name);
struct figure *report_format_find_figure(const struct report_format *format, const char *name, size_t length);
struct parameter *report_format_find_parameter(const struct report_format *format, const char *name);
enum reduction reduction_find(const char *word);

/* A new string such as "Elapsed" or "timer[name]". */
[[nodiscard]] char *figure_format_declaration(const struct figure *figure);

/* Whether `figure` is only for use in formulas. */
static inline bool figure_is_hidden(const struct figure *figure)
{
	return figure->name[0] == '_';
}

void rules_free(struct rules *rules);
