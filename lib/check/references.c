#include "check/references.h"

#include "base/text.h"
#include "io/path.h"

#include <fnmatch.h>
#include <math.h>
#include <strings.h>

#define DIGITS "0123456789"
/* Bounds are inclusive, and 1.1 x (1 - 0.1) is not quite 0.99. */
constexpr double RELATIVE_TOLERANCE = 1e-13;

enum { VALUE, LOWER, UPPER, UNIT, WITHIN, MIN, MAX, PART_COUNT };

static const char *const part_names[PART_COUNT] = { "value", "lower", "upper", "unit", "within", "min", "max" };

struct amount {
	double number; /* NAN if it is not given */
	bool is_percent;
};

static bool is_null(const struct yaml_tree *node)
{
	return !node || node->type == YAML_NULL || (node->text && strcasecmp(node->text, "None") == 0);
}

static int parse_amount(const struct yaml_tree *node, struct amount *amount, struct error *error)
{
	char *end;

	*amount = (struct amount){ NAN };
	if (is_null(node))
		return 0;
	if (yaml_tree_require_scalar(node, error) < 0)
		return -1;
	amount->number = strtod(node->text, &end);
	amount->is_percent = end > node->text && strcmp(end + strspn(end, " "), "%") == 0;
	if (end == node->text || (*end && !amount->is_percent) || !isfinite(amount->number))
		return YAML_FAIL(node, error,
		                 "'%s' is not a number; write it as 1234.5, with a decimal point and no unit",
		                 node->text);
	return 0;
}

static double get_fraction(struct amount amount)
{
	return amount.is_percent ? amount.number / 100 : amount.number;
}

/* As in ReFrame: fractions of the value, but for a value of 0 the bounds themselves. */
static int apply_thresholds(struct reference *reference, const struct amount *amounts, struct error *error)
{
	const double value = reference->value, scale = value == 0 ? 1 : fabs(value);
	const double lower = get_fraction(amounts[LOWER]), upper = get_fraction(amounts[UPPER]);
	const double within = get_fraction(amounts[WITHIN]) * (amounts[WITHIN].is_percent ? fabs(value) : 1);

	if (isnan(value) && !(isnan(lower) && isnan(upper) && isnan(amounts[WITHIN].number)))
		return YAML_FAIL(reference->node, error,
		                 "lower, upper and within need a value; for plain bounds use min and max");
	if (lower > 0 || (value > 0 && lower < -1))
		return YAML_FAIL(reference->node, error,
		                 "lower is %g, but must be a fraction of the value from -1 to 0, such as -0.05", lower);
	if (upper < 0 || (value < 0 && upper > 1))
		return YAML_FAIL(reference->node, error,
		                 "upper is %g, but must be a fraction of the value from 0 up, such as 0.05", upper);
	reference->min = fmax(fmax(value + scale * lower, value - within), fmax(amounts[MIN].number, -INFINITY));
	reference->max = fmin(fmin(value + scale * upper, value + within), fmin(amounts[MAX].number, INFINITY));
	if (reference->min > reference->max)
		return YAML_FAIL(reference->node, error, "the lower bound %g exceeds the upper bound %g",
		                 reference->min, reference->max);
	return 0;
}

static int find_parts(const struct yaml_tree *node, const struct yaml_tree **parts, struct error *error)
{
	if (node->type == YAML_MAPPING) {
		for (size_t i = 0; i < PART_COUNT; i++)
			parts[i] = yaml_tree_get(node, part_names[i]);
		return yaml_tree_check_keys(node, part_names, PART_COUNT, error);
	}
	if (node->type != YAML_SEQUENCE || node->children.count < UNIT || node->children.count > UNIT + 1)
		return YAML_FAIL(
			node, error,
			"%s takes [value, lower, upper, unit], or keys such as {max: 10}; see prvtools-references(5)",
			node->key);
	for (size_t i = 0; i < node->children.count; i++)
		parts[i] = &node->children.items[i];
	return 0;
}

bool reference_is_valid_unit(const char *unit)
{
	return !*unit || unit[strspn(unit, DIGITS ".-")];
}

static int load_reference(struct references *references, struct reference reference, struct error *error)
{
	const struct yaml_tree *parts[PART_COUNT] = {};
	struct amount amounts[PART_COUNT] = {};

	if (find_parts(reference.node, parts, error) < 0)
		return -1;
	for (size_t i = 0; i < PART_COUNT; i++)
		if (i != UNIT && parse_amount(parts[i], &amounts[i], error) < 0)
			return -1;
	if (!is_null(parts[UNIT]) && yaml_tree_require_scalar(parts[UNIT], error) < 0)
		return -1;
	reference.unit = is_null(parts[UNIT]) ? nullptr : parts[UNIT]->text;
	/* With decimal commas or digit grouping, as in [16,5, -0,1] or [1,000, 0.1, 0.1], the unit is a number. */
	if (reference.unit && !reference_is_valid_unit(reference.unit))
		return YAML_FAIL(reference.node, error,
		                 "'%s' is not a unit; write numbers with a decimal point and without commas",
		                 reference.unit);
	reference.value = amounts[VALUE].number;
	if (apply_thresholds(&reference, amounts, error) < 0)
		return -1;
	if (reference.node->type == YAML_MAPPING && isinf(reference.min) && isinf(reference.max))
		return YAML_FAIL(reference.node, error, "%s has no bound; specify lower, upper, within, min or max",
		                 reference.node->key);
	VECTOR_PUSH(&references->all, reference);
	return 0;
}

/* A scope contains a list or a map, whereas a reference contains only scalars. */
static bool is_scope(const struct yaml_tree *node)
{
	for (size_t i = 0; node->type == YAML_MAPPING && i < node->children.count; i++)
		if (node->children.items[i].type == YAML_SEQUENCE || node->children.items[i].type == YAML_MAPPING)
			return true;
	return false;
}

static int load_scope(struct references *references, const struct yaml_tree *map, const char *system, const char *runs,
                      struct error *error);

static int load_entry(struct references *references, const struct yaml_tree *node, const char *system, const char *runs,
                      struct error *error)
{
	int result = 0;

	if (runs || !is_scope(node))
		return load_reference(
			references, (struct reference){ node, .system = system ? system : EVERY_SYSTEM, .runs = runs },
			error);
	if (yaml_tree_is_same_key(node->key, "runs")) {
		for (size_t i = 0; i < node->children.count && result == 0; i++)
			result = load_scope(references, &node->children.items[i], system, node->children.items[i].key,
			                    error);
		return result;
	}
	if (system)
		return YAML_FAIL(node, error,
		                 "'%s' is neither a reference nor 'runs'; name a partition as 'system:partition'",
		                 node->key);
	const bool is_wrapper =
		yaml_tree_is_same_key(node->key, "references") || yaml_tree_is_same_key(node->key, "reference");

	return load_scope(references, node, is_wrapper ? nullptr : node->key, nullptr, error);
}

static int load_scope(struct references *references, const struct yaml_tree *map, const char *system, const char *runs,
                      struct error *error)
{
	if (map->type != YAML_MAPPING)
		return YAML_FAIL(map, error,
		                 "expected figures and their references, as in Elapsed: [17, null, 0.1, s]");
	for (size_t i = 0; i < map->children.count; i++)
		if (load_entry(references, &map->children.items[i], system, runs, error) < 0)
			return -1;
	return 0;
}

int references_load(struct references *references, const char *path, struct error *error)
{
	*references = (struct references){ memory_alloc(1, sizeof(struct yaml_tree)) };
	return yaml_tree_load(references->tree, path, error) < 0
	               ? -1
	               : load_scope(references, references->tree, nullptr, nullptr, error);
}

enum system_match reference_match_system(const struct reference *reference, const char *system)
{
	const char *scope = reference->system;

	if (strcmp(scope, EVERY_SYSTEM) == 0)
		return SYSTEM_MATCH_EVERY;
	if (!system)
		return SYSTEM_MATCH_NONE;
	const size_t length = strcspn(system, ":");

	if (strncasecmp(scope, system, length) == 0 && (!scope[length] || strcmp(scope + length, ":*") == 0))
		return SYSTEM_MATCH_NAME;
	return strcasecmp(scope, system) == 0 ? SYSTEM_MATCH_PARTITION : SYSTEM_MATCH_NONE;
}

static bool matches_name(const char *pattern, const struct run *run)
{
	const char *const names[] = { run->label, run->trace, path_get_basename(run->trace) };

	for (size_t i = 0; i < COUNT_OF(names); i++)
		if (names[i] && (strcmp(pattern, names[i]) == 0 || fnmatch(pattern, names[i], 0) == 0))
			return true;
	return false;
}

size_t reference_score_selector(const char *selector, const struct run *run)
{
	if (!selector)
		return 1;
	const char *at = strrchr(selector, '@'), *size = at ? at + 1 : selector;
	const bool has_size = *size && !size[strspn(size, DIGITS)];
	AUTO_FREE char *pattern = !has_size ? text_copy(selector)
	                          : at      ? text_format("%.*s", (int)(at - selector), selector)
	                                    : text_copy("*");
	const bool is_match =
		(has_size && matches_name(selector, run)) ||
		((!has_size || strtoull(size, nullptr, 10) == run->used.processes) && matches_name(pattern, run));
	size_t score = 2 + has_size;

	for (const char *cursor = pattern; *cursor; cursor++)
		score += *cursor == '*' || *cursor == '?' ? 0 : 2;
	return is_match ? score : 0;
}

struct reference_matches references_select(const struct references *references, const char *system,
                                           const struct run *run)
{
	struct reference_matches matches = {};
	[[gnu::cleanup(string_table_free)]] struct string_table names = {};
	const char *selector = nullptr;
	size_t run_score = 1;

	for (size_t i = 0; i < references->all.count; i++) {
		const struct reference *reference = &references->all.items[i];
		const enum system_match system_match = reference_match_system(reference, system);

		if (reference->runs != selector)
			run_score = reference_score_selector(selector = reference->runs, run);
		if (!system_match || !run_score)
			continue;
		const struct reference_match match = { reference, (uint64_t)system_match << 32 | run_score };
		const uint32_t index = string_table_add(&names, string_view_from(reference->node->key));

		if (index >= matches.count)
			VECTOR_PUSH(&matches, match);
		else if (match.specificity >= matches.items[index].specificity)
			matches.items[index] = match;
	}
	return matches;
}

struct string_table references_get_names(const struct references *references)
{
	struct string_table names = {};

	for (size_t i = 0; i < references->all.count; i++)
		string_table_add(&names, string_view_from(references->all.items[i].node->key));
	return names;
}

bool reference_is_met(const struct reference *reference, double value)
{
	const double tolerance = RELATIVE_TOLERANCE * fabs(value);

	return value + tolerance >= reference->min && value - tolerance <= reference->max;
}

void references_free(struct references *references)
{
	if (references->tree)
		yaml_tree_free(references->tree);
	free(references->tree);
	free(references->all.items);
}
