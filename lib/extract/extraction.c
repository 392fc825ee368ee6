#include "extract/extraction.h"

#include "base/text.h"

#include <math.h>
#include <stdio.h>

static constexpr size_t MAX_QUOTED_LENGTH = 40;

struct fold {
	long double value;
	uint64_t count;
};

/* Rows with the same name and section, reduced to one value for each decimal mark. */
struct row_group {
	long double value[MARK_COUNT];
	uint64_t section, count;
	uint32_t name, next; /* indices: in `names`, and of the next group with that name or 0 */
	size_t depth;        /* of its indentation */
	uint32_t series;     /* of summaries_get_series() */
	bool is_fallback;    /* used only if the selector matches no other group */
};

/* The groups of one name. */
struct group_list {
	uint32_t first, last;
};

/* The values of one figure, reduced for each section and row name. All zero except for `figure` is empty. */
struct accumulator {
	const struct figure *figure;
	struct string_table names;
	VECTOR(struct group_list) group_lists; /* one for each name */
	VECTOR(struct row_group) groups;
	size_t finalized_count;                   /* the number of groups from earlier files */
	struct fold over_names[REDUCE_OUTERMOST]; /* caches sum(figure) and the other functions */
};

struct selector {
	const char *text; /* nullptr if the figure takes none */
	bool is_exact;    /* no substring match, even for a SELECT_TEXT figure */
};

struct row_scope {
	struct expression_scope scope;
	struct extraction *extraction;
	struct row_fields *row;
	enum decimal_mark mark;
	bool depends_on_mark;
	const struct string_view *invalid_text;
};

struct figure_scope {
	struct expression_scope scope;
	const struct extraction *extraction;
	const struct figure *own; /* nullptr outside a figure */
	struct selector selector;
};

/* Combines `more` with `fold`. If either value is NAN, so is the result. */
static void fold_add(struct fold *fold, enum reduction reduction, struct fold more)
{
	const long double a = fold->value, b = more.value;

	if (!fold->count || isnan(a) || isnan(b))
		fold->value = fold->count ? NAN : b;
	else if (reduction == REDUCE_MIN || reduction == REDUCE_MAX)
		fold->value = (b < a) == (reduction == REDUCE_MIN) ? b : a;
	else if (reduction != REDUCE_FIRST)
		fold->value = reduction == REDUCE_LAST ? b : a + b;
	fold->count += more.count;
}

/* NAN if nothing was added. */
static long double fold_get_result(struct fold fold, enum reduction reduction)
{
	if (!fold.count || isnan(fold.value))
		return NAN;
	return reduction == REDUCE_COUNT  ? (long double)fold.count
	       : reduction == REDUCE_MEAN ? fold.value / (long double)fold.count
	                                  : fold.value;
}

/* REDUCE_OUTERMOST, and REDUCE_LAST over substrings, depend on the order of rows with different names. */
static bool can_merge_row(const struct accumulator *accumulator, uint32_t group, const struct row_group *row)
{
	const struct figure *figure = accumulator->figure;
	const bool is_latest = group + 1 == accumulator->groups.count;

	if (accumulator->groups.items[group].section != row->section ||
	    accumulator->groups.items[group].series != row->series ||
	    accumulator->groups.items[group].is_fallback != row->is_fallback || figure->reduce == REDUCE_OUTERMOST)
		return false;
	return is_latest || figure->reduce != REDUCE_LAST || figure->selection != SELECT_TEXT;
}

static void merge_row(struct row_group *group, enum reduction reduce, const long double *value)
{
	for (enum decimal_mark mark = 0; mark < MARK_COUNT; mark++) {
		struct fold fold = { group->value[mark], group->count };

		fold_add(&fold, reduce, (struct fold){ value[mark], 1 });
		group->value[mark] = fold.value;
	}
	group->count++;
}

/* Adds one row; `row` specifies `value`, `section`, `depth`, `series` and `is_fallback`. Section numbers increase, also
 * from one file to the next. */
static void accumulator_add_row(struct accumulator *accumulator, struct string_view name, struct row_group row)
{
	const uint32_t added = (uint32_t)accumulator->groups.count;
	/* A figure without a selector stores all rows under name 0. */
	const uint32_t number =
		added && !accumulator->figure->selection ? 0 : string_table_add(&accumulator->names, name);

	if (number == accumulator->group_lists.count) {
		VECTOR_PUSH(&accumulator->group_lists, (struct group_list){ added });
	} else {
		const uint32_t last = accumulator->group_lists.items[number].last;

		if (can_merge_row(accumulator, last, &row)) {
			merge_row(&accumulator->groups.items[last], accumulator->figure->reduce, row.value);
			return;
		}
		accumulator->groups.items[last].next = added;
	}
	accumulator->group_lists.items[number].last = added;
	row.count = 1;
	row.name = number;
	VECTOR_PUSH(&accumulator->groups, row);
}

/* The index in `groups` of the latest row with that name, or MAP_ABSENT. */
static uint32_t accumulator_find_last_group(const struct accumulator *accumulator, struct string_view name)
{
	if (!accumulator->groups.count)
		return MAP_ABSENT;
	const uint32_t number = accumulator->figure->selection ? string_table_find(&accumulator->names, name) : 0;

	return number == MAP_ABSENT ? MAP_ABSENT : accumulator->group_lists.items[number].last;
}

/* Finalizes the groups of the current file, whose decimal mark is `mark`. */
static void accumulator_end_file(struct accumulator *accumulator, enum decimal_mark mark,
                                 const struct summaries *summaries)
{
	for (; accumulator->finalized_count < accumulator->groups.count; accumulator->finalized_count++) {
		struct row_group *group = &accumulator->groups.items[accumulator->finalized_count];

		group->value[0] = group->value[mark];
		group->is_fallback &= !summaries_is_independent(summaries, group->series);
	}
}

struct reducer {
	const struct figure *figure;
	bool is_fallback; /* only groups with the same flag are reduced */
	struct fold rows, sections;
	long double total; /* of the selected rows and all others, for REDUCE_SHARE */
	uint64_t section;
};

static long double get_section_result(const struct reducer *reducer)
{
	const long double result = fold_get_result(reducer->rows, reducer->figure->reduce);

	return reducer->figure->reduce == REDUCE_SHARE ? 100 * result / reducer->total : result;
}

static void end_section(struct reducer *reducer)
{
	if (reducer->rows.count)
		fold_add(&reducer->sections, reducer->figure->across, (struct fold){ get_section_result(reducer), 1 });
	reducer->rows.count = 0;
	reducer->total = 0;
}

static void reduce_group(struct reducer *reducer, const struct row_group *group, bool is_selected)
{
	if (group->is_fallback != reducer->is_fallback)
		return;
	if (group->section != reducer->section && reducer->figure->across != REDUCE_ALL_ROWS)
		end_section(reducer);
	reducer->section = group->section;
	reducer->total += group->value[0];
	if (is_selected)
		fold_add(&reducer->rows, reducer->figure->reduce, (struct fold){ group->value[0], group->count });
}

static void reduce_matching_groups(struct reducer *reducer, const struct accumulator *accumulator,
                                   struct selector selector)
{
	const struct string_list *names = &accumulator->names.strings;
	AUTO_FREE bool *matches = memory_alloc(names->count + 1, sizeof *matches);
	size_t match_depth = SIZE_MAX;

	for (size_t i = 0; i < names->count; i++)
		matches[i] = !selector.text || (selector.is_exact ? strcmp(names->items[i], selector.text) == 0
		                                                  : strstr(names->items[i], selector.text) != nullptr);
	for (size_t i = 0; i < accumulator->groups.count; i++) {
		const struct row_group *group = &accumulator->groups.items[i];

		if (group->depth > match_depth && group->section == reducer->section)
			continue;
		match_depth = matches[group->name] && accumulator->figure->reduce == REDUCE_OUTERMOST ? group->depth
		                                                                                      : SIZE_MAX;
		if (matches[group->name] || accumulator->figure->reduce == REDUCE_SHARE)
			reduce_group(reducer, group, matches[group->name]);
	}
}

/* Returns whether the selector matched any row. */
static bool reduce_selected_groups(struct reducer *reducer, const struct accumulator *accumulator,
                                   struct selector selector)
{
	const enum reduction reduce = reducer->figure->reduce;

	if (selector.text && selector.is_exact && reduce != REDUCE_OUTERMOST && reduce != REDUCE_SHARE) {
		const uint32_t number = string_table_find(&accumulator->names, string_view_from(selector.text));

		if (number == MAP_ABSENT)
			return false;
		uint32_t at = accumulator->group_lists.items[number].first;

		do
			reduce_group(reducer, &accumulator->groups.items[at], true);
		while ((at = accumulator->groups.items[at].next));
	} else {
		reduce_matching_groups(reducer, accumulator, selector);
	}
	return reducer->rows.count || reducer->sections.count;
}

/* NAN if the figure is missing. */
static long double accumulator_get_value(const struct accumulator *accumulator, struct selector selector)
{
	const struct figure *figure = accumulator->figure;
	struct reducer reducer = { figure };

	if (!accumulator->groups.count)
		return figure->reduce == REDUCE_COUNT && !selector.text ? 0 : NAN;
	selector.is_exact |= figure->selection == SELECT_NAME;
	if (!reduce_selected_groups(&reducer, accumulator, selector)) {
		reducer = (struct reducer){ figure, .is_fallback = true };
		reduce_selected_groups(&reducer, accumulator, selector);
	}
	if (figure->across == REDUCE_ALL_ROWS)
		return get_section_result(&reducer);
	end_section(&reducer);
	return fold_get_result(reducer.sections, figure->across);
}

/* Discards all rows, and frees their memory. */
static void accumulator_clear(struct accumulator *accumulator)
{
	string_table_free(&accumulator->names);
	free(accumulator->group_lists.items);
	free(accumulator->groups.items);
	*accumulator = (struct accumulator){ accumulator->figure };
}

struct extraction *extractions_new(const struct rules *rules)
{
	struct extraction *extractions = memory_alloc(rules->formats.count, sizeof *extractions);

	for (size_t i = 0; i < rules->formats.count; i++) {
		const struct report_format *format = &rules->formats.items[i];

		extractions[i] =
			(struct extraction){ format, memory_alloc(format->figures.count, sizeof(struct accumulator)) };
		for (size_t j = 0; j < format->figures.count; j++)
			extractions[i].accumulators[j].figure = &format->figures.items[j];
	}
	return extractions;
}

/* Returns the bit for the text of `field` in the cache of a condition, or 0 if the result cannot be cached. */
INLINE uint64_t get_cache_bit(struct row_fields *row, struct table *table, uint32_t field)
{
	const struct string_view text = row_get_text(row, field);

	if (!text.length || field != FIELD_NAME)
		return !text.length;
	if (!row->name_bit && table->cached_names.strings.count < 63 && text.length <= KIB)
		row->name_bit = (uint64_t)2 << string_table_add(&table->cached_names, text);
	return row->name_bit;
}

int row_matches_conditions(struct row_fields *row, struct table *table, const struct conditions *where,
                           struct error *error)
{
	int result = 1;

	for (size_t i = 0; i < where->count && result > 0; i++) {
		struct condition *condition = &where->items[i];
		const uint64_t bit = get_cache_bit(row, table, condition->field);

		if (condition->tested & bit) {
			result = (condition->matched & bit) != 0;
		} else if ((result = pattern_match(condition->pattern, row_get_text(row, condition->field), error)) >=
		           0) {
			condition->tested |= bit;
			condition->matched |= result ? bit : 0;
		}
	}
	return result;
}

void extraction_warn(struct extraction *extraction, const char *format, ...)
{
	va_list arguments;

	if (extraction->has_warned)
		return;
	va_start(arguments, format);
	AUTO_FREE char *text = text_vformat(format, arguments);
	va_end(arguments);
	string_list_add(&extraction->warnings, "line %zu of %s: %s", extraction->line, extraction->file, text);
	extraction->has_warned = true;
}

static bool parse_field(struct extraction *extraction, struct row_fields *row, uint32_t field)
{
	struct locale_number *number = &row->numbers[field];
	const struct string_view text = row->text[field];

	if (row->parsed >> field & 1)
		return true;
	if (!locale_number_parse(text.start, text.length, field == FIELD_COUNT, number))
		return false;
	row->parsed |= (uint64_t)1 << field;
	for (enum decimal_mark mark = 0; mark < MARK_COUNT; mark++)
		extraction->is_mark_proven[mark] |= number->proves[mark];
	if (number->value[MARK_POINT] == number->value[MARK_COMMA])
		return true;
	struct ambiguous_number *ambiguous =
		&extraction->ambiguous_numbers[memchr(text.start, ',', text.length) ? MARK_COMMA : MARK_POINT];

	if (!ambiguous->line) {
		snprintf(ambiguous->text, sizeof ambiguous->text, "%.*s", (int)text.length, text.start);
		ambiguous->line = extraction->line;
	}
	return true;
}

static long double evaluate_name_in_row(struct expression_scope *scope, const struct term *term)
{
	struct row_scope *in = (struct row_scope *)scope;
	const uint32_t field = (uint32_t)term->target;

	if (term->is_parameter)
		return in->extraction->format->parameters.items[term->target].number;
	if (!(in->row->present >> field & 1))
		return NAN;
	if (!parse_field(in->extraction, in->row, field)) {
		in->invalid_text = &in->row->text[field];
		return NAN;
	}
	const long double *value = in->row->numbers[field].value;

	in->depends_on_mark |= value[MARK_POINT] != value[MARK_COMMA];
	return value[in->mark];
}

static int convert_unit(const struct figure *figure, struct string_view word, long double *value, struct error *error)
{
	if (!word.length || figure->scale.dimension == DIMENSION_NONE || figure->reduce == REDUCE_COUNT)
		return 0;
	const struct unit unit = locale_number_parse_unit(word.start, word.length);

	if (unit.dimension != figure->scale.dimension)
		return FAIL(error, "the unit '%.*s' cannot be converted to %s",
		            (int)min_size(word.length, MAX_QUOTED_LENGTH), word.start, figure->unit);
	for (enum decimal_mark mark = 0; mark < MARK_COUNT; mark++)
		value[mark] = value[mark] * unit.size / figure->scale.size;
	return 0;
}

static int add_row(struct extraction *extraction, struct accumulator *accumulator, uint64_t section,
                   struct row_fields *row, struct error *error)
{
	const struct figure *figure = accumulator->figure;
	const struct string_view name = row_get_text(row, figure->name_field);
	struct row_scope in = { { evaluate_name_in_row }, extraction, row, MARK_POINT };
	struct row_group group = { .section = section,
		                   .depth = row_get_text(row, FIELD_INDENT).length,
		                   .series = summaries_get_series(&extraction->summaries),
		                   .is_fallback = row_get_text(row, FIELD_FALLBACK).length > 0 };
	long double *value = group.value;

	value[MARK_POINT] = value[MARK_COMMA] = expression_evaluate(&figure->value, &in.scope);
	in.mark = MARK_COMMA;
	if (in.depends_on_mark)
		value[MARK_COMMA] = expression_evaluate(&figure->value, &in.scope);
	if (!name.length || (isnan(value[MARK_POINT]) && !in.invalid_text))
		return 0;
	/* The row is kept with the value NAN, because a sum without it would be too low. */
	if (in.invalid_text)
		extraction_warn(extraction, "'%.*s' is not a number, so the figures that use it are missing",
		                (int)min_size(in.invalid_text->length, MAX_QUOTED_LENGTH), in.invalid_text->start);
	if (convert_unit(figure, row_get_text(row, FIELD_UNIT), value, error) < 0)
		return -1;
	accumulator_add_row(accumulator, name, group);
	extraction->value_count++;
	return 0;
}

/* A report may consist of several files that each run appends to. A duplicate within one file therefore keeps the
 * figures that only earlier files contributed to. */
static void discard_report(struct extraction *extraction, bool includes_earlier_files)
{
	for (size_t i = 0; i < extraction->format->figures.count; i++)
		if (includes_earlier_files ||
		    extraction->accumulators[i].groups.count > extraction->accumulators[i].finalized_count)
			accumulator_clear(&extraction->accumulators[i]);
	if (!extraction->has_several_reports)
		string_list_add(&extraction->warnings,
		                "there are several %s reports, and only the last is used; read each separately",
		                extraction->format->name);
	extraction->has_several_reports = true;
}

/* Discards the earlier rows if `row` is a second value for a unique figure. Returns 0 or -1. */
static int detect_next_report(struct extraction *extraction, struct table *table, struct row_fields *row,
                              struct error *error)
{
	for (size_t i = 0; i < table->figure_indices.count; i++) {
		const struct accumulator *accumulator = &extraction->accumulators[table->figure_indices.items[i]];
		const struct figure *figure = accumulator->figure;

		if (!figure->is_unique)
			continue;
		const uint32_t last = accumulator_find_last_group(accumulator, row_get_text(row, figure->name_field));
		const int matches = last == MAP_ABSENT ? 0 : row_matches_conditions(row, table, &figure->where, error);
		struct row_scope in = { { evaluate_name_in_row }, extraction, row, MARK_POINT };

		if (matches < 0)
			return -1;
		if (matches && !isnan(expression_evaluate(&figure->value, &in.scope)))
			discard_report(extraction, last < accumulator->finalized_count);
	}
	return 0;
}

/* Returns 0 or -1. */
static int track_summaries(struct extraction *extraction, struct table *table, struct row_fields *row,
                           struct error *error)
{
	const struct string_view fallback = row_get_text(row, FIELD_FALLBACK);

	for (size_t i = 0; (fallback.length || extraction->summaries.file.count) && i < table->figure_indices.count;
	     i++) {
		const struct figure *figure = extraction->accumulators[table->figure_indices.items[i]].figure;
		struct row_scope in = { { evaluate_name_in_row }, extraction, row };
		long double value[MARK_COUNT];

		if (!figure->detects_summary)
			continue;
		const int matches = row_matches_conditions(row, table, &figure->where, error);

		if (matches < 0)
			return -1;
		for (in.mark = 0; in.mark < MARK_COUNT; in.mark++)
			value[in.mark] = matches ? expression_evaluate(&figure->value, &in.scope) : NAN;
		summaries_add_row(&extraction->summaries, row_get_text(row, figure->name_field), fallback, value);
	}
	return 0;
}

int extraction_add_row(struct extraction *extraction, struct table *table, struct row_fields *row, struct error *error)
{
	if (detect_next_report(extraction, table, row, error) < 0 || track_summaries(extraction, table, row, error) < 0)
		return -1;
	/* An integer field shows the digit grouping of the file, even if no figure uses it. */
	if (row->present >> FIELD_COUNT & 1)
		parse_field(extraction, row, FIELD_COUNT);
	for (size_t i = 0; i < table->figure_indices.count; i++) {
		struct accumulator *accumulator = &extraction->accumulators[table->figure_indices.items[i]];
		const int is_match = row_matches_conditions(row, table, &accumulator->figure->where, error);

		if (is_match < 0 || (is_match && add_row(extraction, accumulator, table->section, row, error) < 0))
			return -1;
	}
	return 0;
}

int extraction_end_file(struct extraction *extraction, long double decimal_comma, struct error *error)
{
	const bool *is_mark_proven = extraction->is_mark_proven;
	/* Without evidence of a decimal comma, 1.234 is read as in the C locale. */
	const bool checks_comma = extraction->ambiguous_numbers[MARK_COMMA].line || !is_mark_proven[MARK_COMMA];
	const struct ambiguous_number *ambiguous =
		&extraction->ambiguous_numbers[checks_comma ? MARK_COMMA : MARK_POINT];
	const bool has_comma = isnan(decimal_comma) ? is_mark_proven[MARK_COMMA] : decimal_comma != 0;

	if (isnan(decimal_comma) && is_mark_proven[MARK_POINT] == is_mark_proven[MARK_COMMA] && ambiguous->line)
		return FAIL(error,
		            "%s:%zu: the separator in %s may be a decimal mark or a digit group separator; "
		            "add --param " DECIMAL_COMMA "=true or =false",
		            extraction->file, ambiguous->line, ambiguous->text);
	summaries_end_file(&extraction->summaries);
	for (size_t i = 0; i < extraction->format->figures.count; i++)
		accumulator_end_file(&extraction->accumulators[i], has_comma ? MARK_COMMA : MARK_POINT,
		                     &extraction->summaries);
	summaries_free(&extraction->summaries);
	memset(extraction->is_mark_proven, 0, sizeof extraction->is_mark_proven);
	memset(extraction->ambiguous_numbers, 0, sizeof extraction->ambiguous_numbers);
	extraction->has_warned = false;
	return 0;
}

static bool is_own_selector(const struct figure *own, const char *selector)
{
	return own && selector && selector[0] == '$' && strcmp(selector + 1, selection_keywords[own->selection]) == 0;
}

static long double evaluate_name_in_formula(struct expression_scope *scope, const struct term *term);

static long double evaluate_figure(const struct extraction *extraction, const struct figure *figure,
                                   struct selector selector)
{
	struct figure_scope in = { { evaluate_name_in_formula }, extraction, figure, selector };

	if (figure->is_formula)
		return expression_evaluate(&figure->value, &in.scope);
	return accumulator_get_value(&extraction->accumulators[figure - extraction->format->figures.items], selector);
}

/* Names are matched exactly, so that a substring of another name is not counted twice. The result is cached, because a
 * share of the sum evaluates it once per name. */
static long double reduce_over_names(const struct extraction *extraction, size_t index, enum reduction reduction)
{
	const struct figure *figure = &extraction->format->figures.items[index];
	const struct string_list *names = extraction_get_names(extraction, figure);
	struct fold *fold = &extraction->accumulators[index].over_names[reduction];

	for (size_t i = fold->count; i < names->count; i++) {
		const struct selector name = { names->items[i], true };

		fold_add(fold, reduction, (struct fold){ evaluate_figure(extraction, figure, name), 1 });
	}
	return fold_get_result(*fold, reduction);
}

static long double evaluate_name_in_formula(struct expression_scope *scope, const struct term *term)
{
	const struct figure_scope *in = (const struct figure_scope *)scope;
	const struct report_format *format = in->extraction->format;
	struct selector selector = { term->selector };

	if (term->is_parameter)
		return format->parameters.items[term->target].number;
	if (term->function)
		return reduce_over_names(in->extraction, term->target, reduction_find(term->function));
	if (is_own_selector(in->own, term->selector))
		selector = in->selector;
	else if (term->selector && term->selector[0] == '$' &&
	         !(selector.text = report_format_find_parameter(format, term->selector + 1)->text))
		return NAN;
	return evaluate_figure(in->extraction, &format->figures.items[term->target], selector);
}

long double extraction_evaluate_figure(const struct extraction *extraction, const struct figure *figure,
                                       const char *selector)
{
	return evaluate_figure(extraction, figure, (struct selector){ selector });
}

long double extraction_evaluate_formula(const struct extraction *extraction, const struct expression *formula)
{
	struct figure_scope in = { { evaluate_name_in_formula }, extraction };

	return expression_evaluate(formula, &in.scope);
}

const struct string_list *extraction_get_names(const struct extraction *extraction, const struct figure *figure)
{
	/* A formula has no rows, so it uses the names of the first figure to which it passes its selector. */
	const struct string_list *names =
		&extraction->accumulators[figure - extraction->format->figures.items].names.strings;

	for (size_t i = 0; figure->is_formula && i < figure->value.terms.count && !names->count; i++) {
		const struct term *term = &figure->value.terms.items[i];

		if (is_own_selector(figure, term->selector))
			names = extraction_get_names(extraction, &extraction->format->figures.items[term->target]);
	}
	return names;
}

void extractions_free(struct extraction *extractions, const struct rules *rules)
{
	for (size_t i = 0; i < rules->formats.count; i++) {
		for (size_t j = 0; j < extractions[i].format->figures.count; j++)
			accumulator_clear(&extractions[i].accumulators[j]);
		free(extractions[i].accumulators);
		summaries_free(&extractions[i].summaries);
		string_list_free(&extractions[i].linked_reports);
		string_list_free(&extractions[i].warnings);
	}
	free(extractions);
}
