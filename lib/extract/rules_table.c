#include "extract/rules_table.h"

#include "base/text.h"

/* The first are in the order of enum layout_type. */
const char *const layout_keys[LAYOUT_KEY_COUNT] = { "rows", "header", "record",  "json",  "columns",
	                                            "from", "until",  "heading", "where", "step" };

static const char *const known_fields[FIELD_FIRST_CUSTOM] = { "name",   "value",   "unit",    "count",
	                                                      "file",   "indent",  "event",   "time",
	                                                      "useful", "elapsed", "fallback" };

/* The table that is being defined. */
static struct table *get_table(const struct rule_loader *loader)
{
	return &loader->format->tables.items[loader->format->tables.count - 1];
}

int rules_load_pattern(struct rule_loader *loader, const struct yaml_tree *node, struct pattern **pattern)
{
	*pattern = pattern_new(node, loader->is_user_rule, loader->error);
	VECTOR_PUSH(&loader->rules->patterns, *pattern);
	return *pattern ? 0 : -1;
}

static int add_field(struct rule_loader *loader, const char *name, const struct yaml_tree *node, uint32_t *field)
{
	struct table *table = get_table(loader);

	*field = string_table_add(&table->fields, string_view_from(name));
	if (*field >= FIELD_LIMIT)
		return YAML_FAIL(node, loader->error, "the table has more than %d custom fields",
		                 FIELD_LIMIT - FIELD_FIRST_CUSTOM);
	table->filled |= (uint64_t)1 << *field;
	return 0;
}

int table_find_field(const struct table *table, const char *name, const struct yaml_tree *node, uint32_t *field,
                     struct error *error)
{
	*field = string_table_find(&table->fields, string_view_from(name));
	if (*field != MAP_ABSENT && table->filled >> *field & 1)
		return 0;
	return YAML_FAIL(node, error, "the rows have no field '%s'; add a group (?<%s>...) or a column of that name",
	                 name, name);
}

static int load_matcher(struct rule_loader *loader, struct matcher *matcher, const struct yaml_tree *node)
{
	uint32_t field;

	if (!node)
		return 0;
	if (rules_load_pattern(loader, node, &matcher->pattern) < 0)
		return -1;
	for (uint32_t i = 0; i < pattern_count_groups(matcher->pattern); i++) {
		if (add_field(loader, pattern_get_group_name(matcher->pattern, i), node, &field) < 0)
			return -1;
		VECTOR_PUSH(&matcher->fields, field);
	}
	return 0;
}

static int load_columns(struct rule_loader *loader, struct layout *layout, const struct yaml_tree *node)
{
	const struct yaml_tree *columns = yaml_tree_get(node, "columns");
	uint32_t field;

	if (layout->type != LAYOUT_HEADER && layout->type != LAYOUT_JSON)
		return columns ? YAML_FAIL(columns, loader->error, "'columns' requires 'header' or 'json'") : 0;
	if (!columns || columns->type != YAML_MAPPING)
		return YAML_FAIL(columns ? columns : node, loader->error, "'%s' needs columns: {FIELD: COLUMN, ...}",
		                 layout_keys[layout->type]);
	for (size_t i = 0; i < columns->children.count; i++) {
		const struct yaml_tree *column = &columns->children.items[i];

		if (yaml_tree_require_scalar(column, loader->error) < 0 ||
		    add_field(loader, column->key, column, &field) < 0)
			return -1;
		VECTOR_PUSH(&layout->columns, (struct layout_column){ field, column->text });
	}
	return 0;
}

static int load_source(struct rule_loader *loader, struct layout *layout, const struct yaml_tree *node)
{
	const struct yaml_tree *source = nullptr, *patterns;

	for (enum layout_type type = 0; type < LAYOUT_TYPE_COUNT; type++) {
		const struct yaml_tree *given = yaml_tree_get(node, layout_keys[type]);

		if (given && source)
			return YAML_FAIL(given, loader->error, "specify '%s' or '%s', not both", source->key,
			                 given->key);
		if (given) {
			source = given;
			layout->type = type;
		}
	}
	if (!source)
		return YAML_FAIL(node, loader->error, "a table needs 'rows', 'header', 'record' or 'json'");
	if (layout->type != LAYOUT_RECORD && yaml_tree_require_scalar(source, loader->error) < 0)
		return -1;
	if (layout->type == LAYOUT_JSON) {
		layout->json_path = source->text;
		get_table(loader)->filled |= 1U << FIELD_NAME;
		return 0;
	}
	for (size_t i = 0, count = yaml_tree_get_items(source, &patterns); i < count; i++) {
		VECTOR_PUSH(&layout->matchers, (struct matcher){});
		if (load_matcher(loader, &layout->matchers.items[i], &patterns[i]) < 0)
			return -1;
	}
	return 0;
}

static int load_step(struct rule_loader *loader, struct layout *layout, const struct yaml_tree *step)
{
	uint32_t field;

	if (!step)
		return 0;
	if (!step->text || strcmp(step->text, "mpi-window") != 0)
		return YAML_FAIL(step, loader->error, "the only step is mpi-window");
	layout->is_mpi_window = true;
	get_table(loader)->filled |= 1U << FIELD_USEFUL | 1U << FIELD_ELAPSED;
	for (const char *const *name = STRING_ARRAY("event", "name", "time", "value"); *name; name++)
		if (table_find_field(get_table(loader), *name, step, &field, loader->error) < 0)
			return -1;
	return 0;
}

static int load_layout(struct rule_loader *loader, struct layout *layout, const struct yaml_tree *node)
{
	if (load_source(loader, layout, node) < 0 || load_columns(loader, layout, node) < 0 ||
	    load_matcher(loader, &layout->from, yaml_tree_get(node, "from")) < 0 ||
	    load_matcher(loader, &layout->until, yaml_tree_get(node, "until")) < 0 ||
	    load_matcher(loader, &layout->heading, yaml_tree_get(node, "heading")) < 0)
		return -1;
	if (layout->type == LAYOUT_RECORD && !layout->from.pattern)
		return YAML_FAIL(node, loader->error, "'record' needs 'from', the pattern of its first line");
	if (layout->type == LAYOUT_JSON && (layout->from.pattern || layout->until.pattern || layout->heading.pattern))
		return YAML_FAIL(node, loader->error, "'json' takes no 'from', 'until' or 'heading'");
	return load_step(loader, layout, yaml_tree_get(node, "step"));
}

int table_load(struct rule_loader *loader, const struct yaml_tree *node, bool is_inside_figure)
{
	const struct yaml_tree *nodes;
	const size_t count = yaml_tree_get_items(node, &nodes);

	VECTOR_PUSH(&loader->format->tables,
	            (struct table){ is_inside_figure ? nullptr : node->key, .filled = 1U << FIELD_FILE });
	struct table *table = get_table(loader);

	for (size_t i = 0; i < FIELD_FIRST_CUSTOM; i++)
		string_table_add(&table->fields, string_view_from(known_fields[i]));
	if (!count)
		return YAML_FAIL(node, loader->error, "the table is empty; define its rows, as in rows: PATTERN");
	for (size_t i = 0; i < count; i++) {
		VECTOR_PUSH(&table->layouts, (struct layout){});
		if ((!is_inside_figure &&
		     yaml_tree_check_keys(&nodes[i], layout_keys, LAYOUT_KEY_COUNT, loader->error) < 0) ||
		    load_layout(loader, &table->layouts.items[i], &nodes[i]) < 0)
			return -1;
	}
	for (size_t i = 0; i < count && !is_inside_figure; i++)
		if (table_load_conditions(loader, table, &nodes[i], &table->layouts.items[i].where) < 0)
			return -1;
	return 0;
}

int table_load_conditions(struct rule_loader *loader, const struct table *table, const struct yaml_tree *map,
                          struct conditions *where)
{
	const struct yaml_tree *node = yaml_tree_get(map, "where");

	if (node && node->type != YAML_MAPPING)
		return YAML_FAIL(node, loader->error, "'where' takes fields and their patterns, as in {name: '^MPI_'}");
	for (size_t i = 0; node && i < node->children.count; i++) {
		const struct yaml_tree *given = &node->children.items[i];
		struct condition condition = {};

		if (table_find_field(table, given->key, given, &condition.field, loader->error) < 0 ||
		    rules_load_pattern(loader, given, &condition.pattern) < 0)
			return -1;
		VECTOR_PUSH(where, condition);
	}
	return 0;
}

void table_free(struct table *table)
{
	for (size_t i = 0; i < table->layouts.count; i++) {
		struct layout *layout = &table->layouts.items[i];

		free(layout->from.fields.items);
		free(layout->until.fields.items);
		free(layout->heading.fields.items);
		for (size_t j = 0; j < layout->matchers.count; j++)
			free(layout->matchers.items[j].fields.items);
		free(layout->matchers.items);
		free(layout->columns.items);
		free(layout->where.items);
	}
	free(table->layouts.items);
	free(table->figure_indices.items);
	string_table_free(&table->cached_names);
	string_table_free(&table->fields);
}
