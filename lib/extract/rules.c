#include "extract/rules.h"

#include "base/embedded.h"
#include "base/text.h"
#include "extract/rules_table.h"
#include "io/path.h"
#include "rawdata/run.h"

#include <math.h>
#include <strings.h>

static constexpr int SIGNATURE_LIMIT = 16;
static constexpr int ENTRY_LIMIT = 2000;
static constexpr int FORMAT_LIMIT = 200;
static constexpr int COST_LIMIT = 10000;
static constexpr int MAX_DECIMALS = 17;

struct report_format *rules_find_format(const struct rules *rules, const char *name)
{
	for (size_t i = 0; i < rules->formats.count; i++)
		if (yaml_tree_is_same_key(rules->formats.items[i].name, name))
			return &rules->formats.items[i];
	return nullptr;
}

struct figure *report_format_find_figure(const struct report_format *format, const char *name, size_t length)
{
	for (size_t i = 0; i < format->figures.count; i++)
		if (strncmp(format->figures.items[i].name, name, length) == 0 && !format->figures.items[i].name[length])
			return &format->figures.items[i];
	return nullptr;
}

struct parameter *report_format_find_parameter(const struct report_format *format, const char *name)
{
	for (size_t i = 0; i < format->parameters.count; i++)
		if (strcmp(format->parameters.items[i].name, name) == 0)
			return &format->parameters.items[i];
	return nullptr;
}

const char *const selection_keywords[] = { "", "name", "text" };

static const char *const reduction_keywords[REDUCE_UNKNOWN] = { "sum",  "mean",  "min",       "max",  "first",
	                                                        "last", "count", "outermost", "share" };

enum reduction reduction_find(const char *word)
{
	enum reduction reduction = 0;

	while (reduction < REDUCE_UNKNOWN && strcasecmp(word, reduction_keywords[reduction]) != 0)
		reduction++;
	return reduction;
}

char *figure_format_declaration(const struct figure *figure)
{
	return figure->selection ? text_format("%s[%s]", figure->name, selection_keywords[figure->selection])
	                         : text_copy(figure->name);
}

static int read_text(const struct yaml_tree *map, const char *key, const char **text, struct error *error)
{
	const struct yaml_tree *node = yaml_tree_get(map, key);

	if (node)
		*text = node->text;
	return node ? yaml_tree_require_scalar(node, error) : 0;
}

static int read_flag(const struct yaml_tree *map, const char *key, bool *flag, struct error *error)
{
	return yaml_tree_get(map, key) ? yaml_tree_read_flag(yaml_tree_get(map, key), flag, error) : 0;
}

static bool resolve_parameter(struct report_format *format, struct term *term)
{
	struct parameter *parameter =
		term->selector || term->function ? nullptr : report_format_find_parameter(format, term->name);

	if (parameter) {
		term->is_parameter = parameter->must_be_number = true;
		term->target = (size_t)(parameter - format->parameters.items);
	}
	return parameter != nullptr;
}

/* `own` is the figure that is being defined, or nullptr. */
static int resolve_figure(const struct report_format *format, const struct figure *own, struct term *term,
                          struct error *error)
{
	const struct figure *figure = report_format_find_figure(format, term->name, strlen(term->name));
	const char *variable = term->selector && term->selector[0] == '$' ? term->selector + 1 : nullptr;

	if (!figure || figure == own)
		return FAIL(error, "'%s' is neither a parameter nor a figure defined above", term->name);
	term->target = (size_t)(figure - format->figures.items);
	if (term->function && reduction_find(term->function) >= REDUCE_OUTERMOST)
		return FAIL(error, "unknown function '%s'; expected round, sum, mean, min, max, first, last or count",
		            term->function);
	if (figure->selection == SELECT_NOTHING && (term->selector || term->function))
		return FAIL(error, "'%s' is a scalar figure, so it takes no selector or function", term->name);
	if (figure->selection != SELECT_NOTHING && !term->selector && !term->function)
		return FAIL(error, "'%s' needs a selector, as in %s[...]", term->name, term->name);
	if (variable && !report_format_find_parameter(format, variable) &&
	    !(own && own->selection && strcmp(variable, selection_keywords[own->selection]) == 0))
		return FAIL(error, "'$%s' is neither a parameter nor the selector of this figure", variable);
	return 0;
}

static int load_formula(struct rule_loader *loader, struct figure *own, struct expression *formula, const char *text,
                        const struct yaml_tree *node)
{
	int result = expression_parse(formula, text, loader->error);
	size_t cost = formula->terms.count;

	for (size_t i = 0; i < formula->terms.count && result == 0; i++) {
		struct term *term = &formula->terms.items[i];

		if (term->operation == OPERATION_NAME && !resolve_parameter(loader->format, term) &&
		    (result = resolve_figure(loader->format, own, term, loader->error)) == 0)
			cost += loader->format->figures.items[term->target].cost;
	}
	if (result == 0 && cost > COST_LIMIT)
		result = FAIL(loader->error, "the formula has more than %d terms, including nested formulas",
		              COST_LIMIT);
	if (result < 0)
		yaml_tree_add_location(node, loader->error);
	if (own)
		own->cost = cost;
	return result;
}

static int load_name(struct rule_loader *loader, struct figure *figure, const struct yaml_tree *node)
{
	const size_t length = expression_scan_name(node->key);
	const char *rest = node->key + length;

	figure->name = text_format("%.*s", (int)length, node->key);
	figure->selection = strcmp(rest, "[name]") == 0 ? SELECT_NAME : strcmp(rest, "[text]") == 0 ? SELECT_TEXT : 0;
	if (!length || (*rest && !figure->selection))
		return YAML_FAIL(
			node, loader->error,
			"invalid figure name '%s'; use letters, digits, _ and %%, and optionally [name] or [text]",
			node->key);
	if (report_format_find_figure(loader->format, node->key, length) != figure ||
	    report_format_find_parameter(loader->format, figure->name))
		return YAML_FAIL(node, loader->error, "%s already has a figure or a parameter '%s'",
		                 loader->format->name, figure->name);
	return 0;
}

static int load_reduction(const struct yaml_tree *node, enum reduction end, enum reduction *reduction,
                          struct error *error)
{
	if (node && yaml_tree_require_scalar(node, error) < 0)
		return -1;
	if (node && (*reduction = reduction_find(node->text)) >= end)
		return YAML_FAIL(node, error, "%s takes sum, mean, min, max, first, last or count, not '%s'", node->key,
		                 node->text);
	return 0;
}

static int choose_table(struct rule_loader *loader, struct figure *figure, const struct yaml_tree *node)
{
	struct report_format *format = loader->format;
	struct error *error = loader->error;
	const struct yaml_tree *name = yaml_tree_get(node, "table");

	figure->table = format->tables.count;
	for (enum layout_type type = 0; type < LAYOUT_TYPE_COUNT && !name; type++)
		if (yaml_tree_get(node, layout_keys[type]))
			return table_load(loader, node, true);
	if (!name)
		return YAML_FAIL(node, error, "%s needs 'rows', 'header', 'record', 'json', 'table' or 'formula'",
		                 node->key);
	for (size_t i = 0; i < LAYOUT_KEY_COUNT; i++)
		if (yaml_tree_get(node, layout_keys[i]) && strcmp(layout_keys[i], "where") != 0)
			return YAML_FAIL(name, error, "specify 'table' or '%s', not both", layout_keys[i]);
	if (yaml_tree_require_scalar(name, error) < 0)
		return -1;
	for (figure->table = 0; figure->table < format->tables.count; figure->table++)
		if (format->tables.items[figure->table].name &&
		    strcmp(format->tables.items[figure->table].name, name->text) == 0)
			return 0;
	return YAML_FAIL(name, error, "there is no table '%s' under 'tables'", name->text);
}

static int load_row_value(struct rule_loader *loader, struct figure *figure, const struct yaml_tree *node)
{
	const struct table *table = &loader->format->tables.items[figure->table];
	const struct yaml_tree *location = yaml_tree_get(node, "value") ? yaml_tree_get(node, "value") : node;
	const char *text = figure->reduce == REDUCE_COUNT ? "1" : "value", *name_field = "name";
	uint32_t field;

	if (read_text(node, "value", &text, loader->error) < 0 || read_text(node, "by", &name_field, loader->error) < 0)
		return -1;
	if (expression_parse(&figure->value, text, loader->error) < 0) {
		yaml_tree_add_location(location, loader->error);
		return -1;
	}
	for (size_t i = 0; i < figure->value.terms.count; i++) {
		struct term *term = &figure->value.terms.items[i];

		if (term->operation != OPERATION_NAME || resolve_parameter(loader->format, term))
			continue;
		if (term->selector || term->function)
			return YAML_FAIL(location, loader->error,
			                 "'value' can only use the fields of a row; for figures use 'formula'");
		if (table_find_field(table, term->name, location, &field, loader->error) < 0)
			return -1;
		term->target = field;
	}
	if (figure->reduce == REDUCE_OUTERMOST && table_find_field(table, "indent", node, &field, loader->error) < 0)
		return -1;
	if (figure->selection)
		return table_find_field(table, name_field, node, &figure->name_field, loader->error);
	if (yaml_tree_get(node, "by") || figure->reduce == REDUCE_SHARE)
		return YAML_FAIL(node, loader->error,
		                 "'by' and 'reduce: share' need a selector; declare %s[name] or %s[text]", figure->name,
		                 figure->name);
	figure->name_field = FIELD_FILE;
	return 0;
}

static int load_from_rows(struct rule_loader *loader, struct figure *figure, const struct yaml_tree *node)
{
	if (choose_table(loader, figure, node) < 0 ||
	    read_flag(node, "detects_summary", &figure->detects_summary, loader->error) < 0 ||
	    read_flag(node, "unique", &figure->is_unique, loader->error) < 0 ||
	    load_reduction(yaml_tree_get(node, "reduce"), REDUCE_UNKNOWN, &figure->reduce, loader->error) < 0 ||
	    load_reduction(yaml_tree_get(node, "across"), REDUCE_OUTERMOST, &figure->across, loader->error) < 0 ||
	    table_load_conditions(loader, &loader->format->tables.items[figure->table], node, &figure->where) < 0)
		return -1;
	VECTOR_PUSH(&loader->format->tables.items[figure->table].figure_indices, loader->format->figures.count - 1);
	return load_row_value(loader, figure, node);
}

/* An alias of another figure inherits its unit and decimals. */
static int load_from_figures(struct rule_loader *loader, struct figure *figure, const struct yaml_tree *node)
{
	figure->is_formula = true;
	if (yaml_tree_require_scalar(node, loader->error) < 0 ||
	    load_formula(loader, figure, &figure->value, node->text, node) < 0)
		return -1;
	const struct term *term = figure->value.terms.items;

	if (figure->value.terms.count == 1 && term->operation == OPERATION_NAME && !term->is_parameter &&
	    !(term->function && reduction_find(term->function) == REDUCE_COUNT)) {
		figure->unit = loader->format->figures.items[term->target].unit;
		figure->decimals = loader->format->figures.items[term->target].decimals;
	}
	return 0;
}

static int load_unit_and_decimals(struct figure *figure, const struct yaml_tree *node, struct error *error)
{
	const char *decimals = nullptr;
	char *end;

	if (read_text(node, "unit", &figure->unit, error) < 0 || read_text(node, "decimals", &decimals, error) < 0)
		return -1;
	figure->scale = locale_number_parse_unit(figure->unit, strlen(figure->unit));
	if (!decimals)
		return 0;
	const long count = strtol(decimals, &end, 10);

	if (*end || end == decimals || count < 0 || count > MAX_DECIMALS)
		return YAML_FAIL(yaml_tree_get(node, "decimals"), error, "decimals takes a number from 0 to %d",
		                 MAX_DECIMALS);
	figure->decimals = (int32_t)count;
	return 0;
}

static int load_figure(struct rule_loader *loader, const struct yaml_tree *node)
{
	struct report_format *format = loader->format;
	struct error *error = loader->error;
	enum { FORMULA_KEY_COUNT = 3, OWN_KEY_COUNT = 10 };
	const char *keys[OWN_KEY_COUNT + LAYOUT_KEY_COUNT] = { "formula", "unit",           "decimals", "table",
		                                               "value",   "reduce",         "across",   "by",
		                                               "unique",  "detects_summary" };
	const struct yaml_tree *formula = node->type == YAML_SCALAR ? node : yaml_tree_get(node, "formula");

	memcpy(keys + OWN_KEY_COUNT, layout_keys, sizeof layout_keys);
	VECTOR_PUSH(&format->figures,
	            (struct figure){ .unit = "", .decimals = -1, .across = REDUCE_ALL_ROWS, .cost = 1 });
	struct figure *figure = &format->figures.items[format->figures.count - 1];

	if (load_name(loader, figure, node) < 0 ||
	    (formula != node &&
	     yaml_tree_check_keys(node, keys, formula ? FORMULA_KEY_COUNT : COUNT_OF(keys), error) < 0))
		return -1;
	if ((formula ? load_from_figures(loader, figure, formula) : load_from_rows(loader, figure, node)) < 0)
		return -1;
	return load_unit_and_decimals(figure, node, error);
}

static int load_optional_formula(struct rule_loader *loader, struct expression *formula, const struct yaml_tree *map,
                                 const char *key)
{
	const char *text = nullptr;

	if (read_text(map, key, &text, loader->error) < 0)
		return -1;
	return text ? load_formula(loader, nullptr, formula, text, yaml_tree_get(map, key)) : 0;
}

static int load_recipe(struct rule_loader *loader, const struct yaml_tree *node)
{
	struct report_format *format = loader->format;
	struct error *error = loader->error;
	constexpr size_t OWN_KEY_COUNT = 7;
	const char *keys[OWN_KEY_COUNT + RAW_KEY_COUNT] = { "processes", "tasks", "per_rank", "unit",
		                                            "mode",      "scope", "warning" };

	for (enum raw_key key = 0; key < RAW_KEY_COUNT; key++)
		keys[OWN_KEY_COUNT + key] = raw_keys[key].name;
	VECTOR_PUSH(&format->recipes, (struct recipe){ "s", "Detailed+MPI", RUN_SCOPE_ALL });
	struct recipe *recipe = &format->recipes.items[format->recipes.count - 1];

	if (yaml_tree_check_keys(node, keys, COUNT_OF(keys), error) < 0 ||
	    read_text(node, "unit", &recipe->unit, error) < 0 || read_text(node, "mode", &recipe->mode, error) < 0 ||
	    read_text(node, "scope", &recipe->scope, error) < 0 ||
	    read_text(node, "warning", &recipe->warning, error) < 0 ||
	    load_optional_formula(loader, &recipe->processes, node, "processes") < 0 ||
	    load_optional_formula(loader, &recipe->tasks, node, "tasks") < 0)
		return -1;
	const struct yaml_tree *per_rank = yaml_tree_get(node, "per_rank");
	const struct figure *figure =
		per_rank && per_rank->text ? report_format_find_figure(format, per_rank->text, strlen(per_rank->text))
					   : nullptr;

	if (per_rank && (!figure || figure->selection != SELECT_NAME))
		return YAML_FAIL(per_rank, error, "per_rank takes the name of a figure that is declared with [name]");
	recipe->per_rank = figure ? (size_t)(figure - format->figures.items) : SIZE_MAX;
	for (enum raw_key key = 0; key < RAW_KEY_COUNT; key++)
		if (load_optional_formula(loader, &recipe->raw[key], node, raw_keys[key].name) < 0)
			return -1;
	if (!recipe->processes.terms.count || !recipe->raw[RAW_RUNTIME].terms.count ||
	    !recipe->raw[RAW_USEFUL_TOT].terms.count)
		return YAML_FAIL(node, error, "raw_data needs 'processes', 'runtime' and 'useful_tot'");
	return 0;
}

static int load_warning(struct rule_loader *loader, const struct yaml_tree *node)
{
	struct report_format *format = loader->format;

	VECTOR_PUSH(&format->warnings, (struct rule_warning){ .text = node->text });
	if (yaml_tree_require_scalar(node, loader->error) < 0)
		return -1;
	return load_formula(loader, nullptr, &format->warnings.items[format->warnings.count - 1].when, node->key, node);
}

/* `text` must outlive the parameter. */
static void set_parameter(struct parameter *parameter, const char *text)
{
	char *end = nullptr;
	const long double number = text ? strtold(text, &end) : NAN;
	bool flag;
	struct error unused;

	parameter->text = text;
	parameter->number = text && end > text && !*end && isfinite(number) ? number : NAN;
	if (text &&
	    yaml_tree_read_flag(&(struct yaml_tree){ YAML_SCALAR, "", .text = (char *)text }, &flag, &unused) == 0)
		parameter->number = flag;
}

static void free_format(struct report_format *format)
{
	for (size_t i = 0; i < format->tables.count; i++)
		table_free(&format->tables.items[i]);
	for (size_t i = 0; i < format->figures.count; i++) {
		free(format->figures.items[i].name);
		expression_free(&format->figures.items[i].value);
		free(format->figures.items[i].where.items);
	}
	for (size_t i = 0; i < format->recipes.count; i++) {
		expression_free(&format->recipes.items[i].processes);
		expression_free(&format->recipes.items[i].tasks);
		for (enum raw_key key = 0; key < RAW_KEY_COUNT; key++)
			expression_free(&format->recipes.items[i].raw[key]);
	}
	for (size_t i = 0; i < format->warnings.count; i++)
		expression_free(&format->warnings.items[i].when);
	free(format->signatures.items);
	free(format->parameters.items);
	free(format->tables.items);
	free(format->figures.items);
	free(format->recipes.items);
	free(format->warnings.items);
	free(format->name);
}

static int load_truncated_line(struct rule_loader *loader, const struct yaml_tree *node)
{
	return rules_load_pattern(loader, node, &loader->format->truncated_line);
}

static int load_link_rule(struct rule_loader *loader, const struct yaml_tree *node)
{
	static const char *const keys[] = { "rows", "suffix", "figure", "optional", "whole_run" };
	const struct yaml_tree *rows = yaml_tree_get(node, "rows");
	struct link_rule *link = &loader->format->link;
	struct error *error = loader->error;

	*link = (struct link_rule){ .suffix = "" };
	if (yaml_tree_check_keys(node, keys, COUNT_OF(keys), error) < 0 ||
	    read_text(node, "suffix", &link->suffix, error) < 0 ||
	    read_text(node, "figure", &link->figure, error) < 0 ||
	    read_flag(node, "optional", &link->is_optional, error) < 0 ||
	    read_flag(node, "whole_run", &link->is_separate_run, error) < 0 ||
	    (rows && rules_load_pattern(loader, rows, &link->pattern) < 0))
		return -1;
	if (!link->pattern || pattern_count_groups(link->pattern) != 1)
		return YAML_FAIL(node, error, "'follow' needs 'rows', a pattern with the one group (?<path>...)");
	return 0;
}

static int load_signature(struct rule_loader *loader, const struct yaml_tree *node)
{
	auto signatures = &loader->format->signatures;

	if (signatures->count == SIGNATURE_LIMIT)
		return YAML_FAIL(node, loader->error, "'signature' has more than %d patterns", SIGNATURE_LIMIT);
	VECTOR_PUSH(signatures, nullptr);
	return rules_load_pattern(loader, node, &signatures->items[signatures->count - 1]);
}

static int load_parameter(struct rule_loader *loader, const struct yaml_tree *node)
{
	if (node->type != YAML_NULL && yaml_tree_require_scalar(node, loader->error) < 0)
		return -1;
	if (!report_format_find_parameter(loader->format, node->key))
		VECTOR_PUSH(&loader->format->parameters, (struct parameter){ node->key });
	set_parameter(report_format_find_parameter(loader->format, node->key), node->text);
	return 0;
}

static int load_shared_table(struct rule_loader *loader, const struct yaml_tree *node)
{
	return table_load(loader, node, false);
}

/* The compound keys of a format. Each may refer to those before it. */
static const struct section {
	const char *key;
	enum { SECTION_SINGLE, SECTION_LIST, SECTION_MAPPING } shape;
	int (*load_item)(struct rule_loader *loader, const struct yaml_tree *node);
} sections[] = {
	{ "signature", SECTION_LIST, load_signature },
	{ "follow", SECTION_SINGLE, load_link_rule },
	{ "truncated", SECTION_SINGLE, load_truncated_line },
	{ "params", SECTION_MAPPING, load_parameter },
	{ "tables", SECTION_MAPPING, load_shared_table },
	{ "figures", SECTION_MAPPING, load_figure },
	{ "raw_data", SECTION_LIST, load_recipe },
	{ "warnings", SECTION_MAPPING, load_warning },
};

static int load_section(struct rule_loader *loader, const struct section *section, const struct yaml_tree *node)
{
	const struct yaml_tree *items = section->shape == SECTION_MAPPING ? node->children.items : node;
	const size_t count = section->shape == SECTION_MAPPING ? node->children.count
	                     : section->shape == SECTION_LIST  ? yaml_tree_get_items(node, &items)
	                                                       : 1;

	if (section->shape == SECTION_MAPPING && node->type != YAML_MAPPING)
		return YAML_FAIL(node, loader->error, "'%s' takes a mapping, with entries of the form NAME: VALUE",
		                 section->key);
	if (count > ENTRY_LIMIT)
		return YAML_FAIL(node, loader->error, "'%s' has more than %d entries", section->key, ENTRY_LIMIT);
	for (size_t i = 0; i < count; i++)
		if (section->load_item(loader, &items[i]) < 0)
			return -1;
	return 0;
}

/* A definition extends an existing format of the same name, or replaces it if it has a signature. */
static int load_format(struct rules *rules, const struct yaml_tree *node, bool is_user_rule, struct error *error)
{
	static const char *const keys[] = { "kind",   "about",   "signature", "cut_labels", "follow",   "params",
		                            "tables", "figures", "raw_data",  "warnings",   "truncated" };
	const char *given = nullptr, *file = path_get_basename(node->file);

	if (yaml_tree_check_keys(node, keys, COUNT_OF(keys), error) < 0 || read_text(node, "kind", &given, error) < 0)
		return -1;
	AUTO_FREE char *stem = text_format("%.*s", (int)strcspn(file, "."), file);
	AUTO_FREE char *name = text_escape(given ? given : stem);

	if (!rules_find_format(rules, name))
		VECTOR_PUSH(&rules->formats, (struct report_format){ text_copy(name), "" });
	struct report_format *format = rules_find_format(rules, name);

	if (yaml_tree_get(node, "signature")) {
		free_format(format);
		*format = (struct report_format){ text_copy(name), "" };
	}
	if (read_text(node, "about", &format->about, error) < 0 ||
	    read_flag(node, "cut_labels", &format->strips_rank_prefix, error) < 0)
		return -1;
	for (const struct section *section = sections; section < sections + COUNT_OF(sections); section++)
		if (yaml_tree_get(node, section->key) &&
		    load_section(&(struct rule_loader){ rules, format, is_user_rule, error }, section,
		                 yaml_tree_get(node, section->key)) < 0)
			return -1;
	if (!format->figures.count)
		return YAML_FAIL(node, error, "%s has no 'figures'; see prvtools-rules(5)", format->name);
	return 0;
}

static struct yaml_tree *add_tree(struct rules *rules)
{
	VECTOR_PUSH(&rules->files, memory_alloc(1, sizeof(struct yaml_tree)));
	return rules->files.items[rules->files.count - 1];
}

int rules_load_built_in(struct rules *rules, struct error *error)
{
	const struct embedded_directory directory = embedded_list("rules");

	*rules = (struct rules){ .decimal_comma = { DECIMAL_COMMA, nullptr, NAN, true } };
	for (size_t i = 0; i < directory.count; i++) {
		const struct embedded_file *file = &directory.files[i];
		struct yaml_tree *tree = add_tree(rules);

		if (yaml_tree_parse(tree, file->name, file->bytes, file->size, error) < 0 ||
		    load_format(rules, tree, false, error) < 0)
			return -1;
	}
	return 0;
}

int rules_add_file(struct rules *rules, const char *path, struct error *error)
{
	struct yaml_tree *tree = add_tree(rules);
	const struct yaml_tree *formats;

	if (yaml_tree_load(tree, path, error) < 0)
		return -1;
	const size_t count = yaml_tree_get_items(tree, &formats);

	if (count > FORMAT_LIMIT)
		return FAIL(error, "%s: has more than %d kinds, the limit for a rule file", path, FORMAT_LIMIT);
	for (size_t i = 0; i < count; i++)
		if (load_format(rules, &formats[i], true, error) < 0)
			return -1;
	return count ? 0 : FAIL(error, "%s: has no rules; see prvtools-rules(5)", path);
}

int rules_set_parameter(struct rules *rules, const char *setting, struct error *error)
{
	const char *equals = strchr(setting, '=');

	if (!equals)
		return FAIL(error, "'%s' is not NAME=VALUE", setting);
	AUTO_FREE char *name = text_format("%.*s", (int)(equals - setting), setting);
	[[gnu::cleanup(string_list_free)]] struct string_list names = {};
	bool is_known = false;

	/* Index 0 is the one parameter that belongs to no format. */
	for (size_t i = 0; i <= rules->formats.count; i++) {
		struct parameter *parameters = i ? rules->formats.items[i - 1].parameters.items : &rules->decimal_comma;

		for (size_t j = 0; j < (i ? rules->formats.items[i - 1].parameters.count : 1); j++) {
			if (!yaml_tree_is_same_key(string_list_add(&names, "%s", parameters[j].name), name))
				continue;
			set_parameter(&parameters[j], equals + 1);
			if (parameters[j].must_be_number && isnan(parameters[j].number))
				return FAIL(error, "%s takes a number, true or false, not '%s'", name, equals + 1);
			is_known = true;
		}
	}
	if (!is_known)
		return FAIL(error, "no kind has a parameter '%s'; the nearest is '%s'", name,
		            yaml_tree_find_nearest(name, (const char *const *)names.items, names.count));
	return 0;
}

void rules_free(struct rules *rules)
{
	for (size_t i = 0; i < rules->formats.count; i++)
		free_format(&rules->formats.items[i]);
	for (size_t i = 0; i < rules->patterns.count; i++)
		pattern_free(rules->patterns.items[i]);
	for (size_t i = 0; i < rules->files.count; i++) {
		yaml_tree_free(rules->files.items[i]);
		free(rules->files.items[i]);
	}
	free(rules->formats.items);
	free(rules->patterns.items);
	free(rules->files.items);
	*rules = (struct rules){};
}
