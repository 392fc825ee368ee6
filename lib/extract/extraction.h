/* The accumulated rows of one report format within a run, and the evaluation of its figures. */
#pragma once

#include "base/number.h"
#include "extract/rules.h"
#include "extract/summaries.h"

/* The fields of one row. Each mask has a bit for a field. */
struct row_fields {
	uint64_t present;
	uint64_t parsed;   /* the entry in `numbers` is valid */
	uint64_t name_bit; /* of FIELD_NAME in the caches of conditions; 0 if it has not been looked up */
	struct string_view text[FIELD_LIMIT];
	struct locale_number numbers[FIELD_LIMIT];
	char name[NUMBER_BUFFER_SIZE]; /* the text of a numeric FIELD_NAME, such as a rank */
};

static inline void row_set_text(struct row_fields *row, uint32_t field, struct string_view text)
{
	row->present |= (uint64_t)1 << field;
	row->text[field] = text;
}

static inline void row_set_number(struct row_fields *row, uint32_t field, long double number)
{
	const char *end = field == FIELD_NAME ? number_format(row->name, (double)number) : row->name;

	row_set_text(row, field, (struct string_view){ row->name, (size_t)(end - row->name) });
	row->parsed |= (uint64_t)1 << field;
	row->numbers[field] = (struct locale_number){ { number, number } };
}

/* Empty if `field` is absent. */
static inline struct string_view row_get_text(const struct row_fields *row, uint32_t field)
{
	return row->present >> field & 1 ? row->text[field] : (struct string_view){ "", 0 };
}

/* Returns 1 if `row`, of `table`, matches all conditions, 0 if not, or -1. */
[[nodiscard]] int row_matches_conditions(struct row_fields *row, struct table *table, const struct conditions *where,
                                         struct error *error);

/* A number whose value depends on the decimal mark, such as 1,024. */
struct ambiguous_number {
	char text[16];
	size_t line; /* 0 if there is none */
};

struct extraction {
	const struct report_format *format;
	struct accumulator *accumulators;  /* one for each figure */
	uint64_t value_count;              /* the values that rows contributed to any figure */
	struct string_list linked_reports; /* paths, as printed in the job output */
	struct string_list warnings;
	const char *missing_column; /* the first that was absent from a header, or nullptr */
	uint64_t section_count;
	bool has_signature, has_several_reports;
	/* The state of the current file: */
	const char *file;
	size_t line;
	size_t earlier_link_count;    /* `linked_reports.count` before it */
	uint64_t earlier_value_count; /* `value_count` before it */
	struct summaries summaries;
	bool is_mark_proven[MARK_COUNT], has_warned;
	struct ambiguous_number ambiguous_numbers[MARK_COUNT]; /* the first with each mark */
};

/* A new array with one extraction for each format of `rules`. */
[[nodiscard]] struct extraction *extractions_new(const struct rules *rules);

/* Adds `row` to the figures that use `table`, in its current section. The error has no location. */
[[nodiscard]] int extraction_add_row(struct extraction *extraction, struct table *table, struct row_fields *row,
                                     struct error *error);

/* Adds a warning about the current line, unless the current file already has one. */
void extraction_warn(struct extraction *extraction, const char *format, ...) PRINTF_LIKE(2, 3);

/* Determines the decimal mark from `decimal_comma` or, if that is NAN, from the numbers in the file. Fails if a number
 * remains ambiguous. */
[[nodiscard]] int extraction_end_file(struct extraction *extraction, long double decimal_comma, struct error *error);

/* Call the following after the last file. A missing value is NAN. */

/* `selector` is nullptr for a figure that takes none. */
long double extraction_evaluate_figure(const struct extraction *extraction, const struct figure *figure,
                                       const char *selector);
long double extraction_evaluate_formula(const struct extraction *extraction, const struct expression *formula);

/* The row names of `figure` in order of first occurrence. They belong to `extraction`. */
const struct string_list *extraction_get_names(const struct extraction *extraction, const struct figure *figure);

void extractions_free(struct extraction *extractions, const struct rules *rules);
