#include "syntax/yaml_tree.h"

#include "base/string_table.h"
#include "base/text.h"
#include "io/stream.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>
#include <yaml.h>

static constexpr size_t COMPARED_LENGTH = 64; /* of a key, for its edit distance */

/* The keys of a mapping so far, and the line of each. */
struct key_set {
	struct string_table names;
	VECTOR(size_t) lines;
};

struct loader {
	const char *name, *bytes;
	size_t size;
	yaml_parser_t parser;
	yaml_event_t event;
	struct string_table anchors;
	VECTOR(struct yaml_tree) anchored; /* by the index in `anchors` */
	size_t node_count, text_size;
	struct error *error;
};

static int load_node(struct loader *loader, struct yaml_tree *node, size_t depth);

static int report_syntax_error(const struct loader *loader)
{
	const yaml_parser_t *parser = &loader->parser;
	const char *context = parser->context ? parser->context : "", *advice = "";
	size_t line = parser->problem_mark.line + 1;

	if (parser->error == YAML_READER_ERROR) {
		for (size_t i = 0; i < parser->problem_offset; i++)
			line += loader->bytes[i] == '\n';
		advice = "; save the file as UTF-8 text";
	} else if (strstr(context, "alias")) {
		advice = "; put quotes around a value that starts with *";
	} else if (strstr(context, "next token") || (parser->problem && strstr(parser->problem, "tab"))) {
		advice = "; indent with spaces, not tabs, and put quotes around a value that starts with a symbol";
	} else if (strstr(context, "quoted") || strstr(context, "flow") || strstr(context, "simple key")) {
		line = parser->context_mark.line + 1;
	}
	if (!*advice && memmem(loader->bytes, loader->size, ":\u00a0", strlen(":\u00a0")))
		advice = "; a colon has a no-break space after it, instead of a plain space";
	return FAIL(loader->error, "%s:%zu: is not valid YAML: %s%s%s%s", loader->name, line,
	            parser->problem ? parser->problem : "out of memory", *context ? " " : "", context, advice);
}

static int parse_event(struct loader *loader)
{
	yaml_event_delete(&loader->event);
	return yaml_parser_parse(&loader->parser, &loader->event) ? 0 : report_syntax_error(loader);
}

static struct yaml_tree make_node(const struct loader *loader)
{
	return (struct yaml_tree){ .file = loader->name, .line = loader->event.start_mark.line + 1 };
}

static int count_node(struct loader *loader, size_t text_size, size_t depth)
{
	const struct yaml_tree location = make_node(loader);

	loader->text_size += text_size;
	if (depth > YAML_DEPTH_LIMIT)
		return YAML_FAIL(&location, loader->error, "is nested more than %d deep", YAML_DEPTH_LIMIT);
	if (++loader->node_count > YAML_NODE_LIMIT || loader->text_size > YAML_SIZE_LIMIT_MIB * MIB)
		return YAML_FAIL(&location, loader->error,
		                 "has more than %d values or %d MiB, counting what aliases repeat", YAML_NODE_LIMIT,
		                 YAML_SIZE_LIMIT_MIB);
	return 0;
}

/* Adds a child, which the parent frees even if loading it fails. */
static struct yaml_tree *add_child(struct yaml_tree *parent)
{
	VECTOR_PUSH(&parent->children, (struct yaml_tree){});
	return &parent->children.items[parent->children.count - 1];
}

static int copy_node(struct loader *loader, struct yaml_tree *copy, const struct yaml_tree *node, size_t depth)
{
	*copy = (struct yaml_tree){ node->type, node->file, node->line, node->key ? text_copy(node->key) : nullptr,
		                    node->text ? text_copy(node->text) : nullptr };
	int result =
		count_node(loader, (node->key ? strlen(node->key) : 0) + (node->text ? strlen(node->text) : 0), depth);

	for (size_t i = 0; i < node->children.count && result == 0; i++)
		result = copy_node(loader, add_child(copy), &node->children.items[i], depth + 1);
	return result;
}

static int load_alias(struct loader *loader, struct yaml_tree *node, size_t depth)
{
	const char *name = (const char *)loader->event.data.alias.anchor;
	const uint32_t index = string_table_find(&loader->anchors, string_view_from(name));

	if (index == MAP_ABSENT)
		return YAML_FAIL(node, loader->error,
		                 "*%s refers to no earlier &%s; put quotes around it if it is text", name, name);
	return copy_node(loader, node, &loader->anchored.items[index], depth);
}

static int load_scalar(struct loader *loader, struct yaml_tree *node)
{
	static const char *const null_literals[] = { "", "~", "null", "Null", "NULL" };
	const char *text = (const char *)loader->event.data.scalar.value;

	if (strlen(text) != loader->event.data.scalar.length)
		return YAML_FAIL(node, loader->error, "a value contains a NUL character");
	for (size_t i = 0; i < COUNT_OF(null_literals) && loader->event.data.scalar.plain_implicit; i++)
		if (strcmp(text, null_literals[i]) == 0)
			return 0;
	node->type = YAML_SCALAR;
	node->text = text_copy(text);
	loader->text_size += loader->event.data.scalar.length;
	return 0;
}

static int load_sequence(struct loader *loader, struct yaml_tree *list, size_t depth)
{
	int result;

	list->type = YAML_SEQUENCE;
	while ((result = parse_event(loader)) == 0 && loader->event.type != YAML_SEQUENCE_END_EVENT)
		if (load_node(loader, add_child(list), depth + 1) < 0)
			return -1;
	return result;
}

/* The value of "<<" goes to `defaults`. */
static int load_pair(struct loader *loader, struct yaml_tree *map, struct key_set *keys, struct yaml_tree *defaults,
                     size_t depth)
{
	const bool is_plain = loader->event.type == YAML_SCALAR_EVENT && loader->event.data.scalar.plain_implicit;
	struct yaml_tree key;
	int result = load_node(loader, &key, depth + 1);
	const uint32_t index = result == 0 && key.text ? string_table_add(&keys->names, string_view_from(key.text)) : 0;

	if (result == 0 && !key.text)
		result = YAML_FAIL(&key, loader->error, "a key must be text; put quotes around it");
	else if (result == 0 && index < keys->lines.count)
		result = YAML_FAIL(&key, loader->error, "'%s' is given twice, here and on line %zu", key.text,
		                   keys->lines.items[index]);
	if (result == 0 && (result = parse_event(loader)) == 0) {
		struct yaml_tree *value = is_plain && strcmp(key.text, "<<") == 0 ? defaults : add_child(map);

		VECTOR_PUSH(&keys->lines, key.line);
		result = load_node(loader, value, depth + 1);
		value->line = key.line;
		value->key = text_copy(key.text);
	}
	yaml_tree_free(&key);
	return result;
}

static int add_defaults(struct loader *loader, struct yaml_tree *map, struct key_set *keys,
                        const struct yaml_tree *defaults, size_t depth)
{
	const struct yaml_tree *sources;
	const size_t count = yaml_tree_get_items(defaults, &sources);

	for (const struct yaml_tree *source = sources; source < sources + count; source++) {
		if (source->type != YAML_MAPPING)
			return YAML_FAIL(defaults, loader->error, "<< takes keys and values, or a list of such");
		for (size_t i = 0; i < source->children.count; i++) {
			const struct yaml_tree *value = &source->children.items[i];
			const size_t key_count = keys->names.strings.count;

			if (string_table_add(&keys->names, string_view_from(value->key)) == key_count &&
			    copy_node(loader, add_child(map), value, depth + 1) < 0)
				return -1;
		}
	}
	return 0;
}

static int load_mapping(struct loader *loader, struct yaml_tree *map, size_t depth)
{
	struct key_set keys = {};
	struct yaml_tree defaults = {};
	int result = 0;

	map->type = YAML_MAPPING;
	while (result == 0 && (result = parse_event(loader)) == 0 && loader->event.type != YAML_MAPPING_END_EVENT)
		result = load_pair(loader, map, &keys, &defaults, depth);
	if (result == 0)
		result = add_defaults(loader, map, &keys, &defaults, depth);
	yaml_tree_free(&defaults);
	string_table_free(&keys.names);
	free(keys.lines.items);
	return result;
}

/* Loads the node that starts at the current event. Free it even if this fails. */
static int load_node(struct loader *loader, struct yaml_tree *node, size_t depth)
{
	const yaml_event_t *event = &loader->event;

	*node = make_node(loader);
	if (count_node(loader, 0, depth) < 0)
		return -1;
	if (event->type == YAML_ALIAS_EVENT)
		return load_alias(loader, node, depth);
	const bool is_scalar = event->type == YAML_SCALAR_EVENT, is_map = event->type == YAML_MAPPING_START_EVENT;
	const yaml_char_t *name = is_scalar ? event->data.scalar.anchor
	                          : is_map  ? event->data.mapping_start.anchor
	                                    : event->data.sequence_start.anchor;
	AUTO_FREE char *anchor = name ? text_copy((const char *)name) : nullptr;
	int result =
		is_scalar ? load_scalar(loader, node) : (is_map ? load_mapping : load_sequence)(loader, node, depth);

	if (result == 0 && anchor) {
		const uint32_t index = string_table_add(&loader->anchors, string_view_from(anchor));

		if (index == loader->anchored.count)
			VECTOR_PUSH(&loader->anchored, (struct yaml_tree){});
		yaml_tree_free(&loader->anchored.items[index]); /* an anchor may be defined again */
		result = copy_node(loader, &loader->anchored.items[index], node, depth);
	}
	return result;
}

/* An empty document, which an extra "---" creates, is ignored. */
static int load_stream(struct loader *loader, struct yaml_tree *root)
{
	int result = 0;

	while (result == 0 && (result = parse_event(loader)) == 0 && loader->event.type != YAML_STREAM_END_EVENT) {
		struct yaml_tree document = {};

		if (loader->event.type != YAML_DOCUMENT_START_EVENT)
			continue;
		result = parse_event(loader) < 0 ? -1 : load_node(loader, &document, 0);
		if (result == 0 && document.type != YAML_NULL && root->type != YAML_NULL)
			result = YAML_FAIL(&document, loader->error, "a second document starts here; remove the '---'");
		if (result == 0 && document.type != YAML_NULL)
			*root = document;
		else
			yaml_tree_free(&document);
	}
	return result;
}

int yaml_tree_parse(struct yaml_tree *root, const char *name, const char *bytes, size_t size, struct error *error)
{
	struct loader loader = { .name = name, .bytes = bytes, .size = size, .error = error };

	*root = (struct yaml_tree){ .file = name, .line = 1 };
	if (!yaml_parser_initialize(&loader.parser))
		free(memory_require(nullptr));
	yaml_parser_set_input_string(&loader.parser, (const unsigned char *)bytes, size);
	const int result = load_stream(&loader, root);

	if (result < 0)
		yaml_tree_free(root);
	for (size_t i = 0; i < loader.anchored.count; i++)
		yaml_tree_free(&loader.anchored.items[i]);
	free(loader.anchored.items);
	string_table_free(&loader.anchors);
	yaml_event_delete(&loader.event);
	yaml_parser_delete(&loader.parser);
	return result;
}

int yaml_tree_load(struct yaml_tree *root, const char *path, struct error *error)
{
	size_t size;
	AUTO_FREE char *bytes = stream_load(path, YAML_SIZE_LIMIT_MIB * MIB, &size, error);

	*root = (struct yaml_tree){};
	return bytes ? yaml_tree_parse(root, path, bytes, size, error) : -1;
}

void yaml_tree_free(struct yaml_tree *node)
{
	for (size_t i = 0; i < node->children.count; i++)
		yaml_tree_free(&node->children.items[i]);
	free(node->children.items);
	free(node->key);
	free(node->text);
	*node = (struct yaml_tree){};
}

static int fold_character(char letter)
{
	return letter == '_' || letter == ' ' ? '-' : tolower((unsigned char)letter);
}

bool yaml_tree_is_same_key(const char *a, const char *b)
{
	while (*a && fold_character(*a) == fold_character(*b))
		a++, b++;
	return !*a && !*b;
}

const struct yaml_tree *yaml_tree_get(const struct yaml_tree *map, const char *key)
{
	for (size_t i = 0; map->type == YAML_MAPPING && i < map->children.count; i++)
		if (yaml_tree_is_same_key(map->children.items[i].key, key))
			return &map->children.items[i];
	return nullptr;
}

/* The number of letters inserted, deleted, replaced or transposed. */
static size_t compute_edit_distance(const char *a, const char *b)
{
	const size_t rows = strnlen(a, COMPARED_LENGTH), columns = strnlen(b, COMPARED_LENGTH);
	size_t cost[COMPARED_LENGTH + 1][COMPARED_LENGTH + 1] = {};

	for (size_t i = 0; i <= rows; i++) {
		for (size_t j = 0; j <= columns; j++) {
			size_t best = i + j;

			if (i && j)
				best = min_size(min_size(cost[i - 1][j], cost[i][j - 1]) + 1,
				                cost[i - 1][j - 1] +
				                        (fold_character(a[i - 1]) != fold_character(b[j - 1])));
			if (i > 1 && j > 1 && fold_character(a[i - 1]) == fold_character(b[j - 2]) &&
			    fold_character(a[i - 2]) == fold_character(b[j - 1]))
				best = min_size(best, cost[i - 2][j - 2] + 1);
			cost[i][j] = best;
		}
	}
	return cost[rows][columns];
}

const char *yaml_tree_find_nearest(const char *typed, const char *const *words, size_t count)
{
	size_t nearest = 0, min_distance = SIZE_MAX;

	for (size_t i = 0; i < count; i++) {
		/* A prefix, such as "order" of "order-traces" or "t" of "t[NAME]", counts as one edit. */
		const size_t length = strlen(typed);
		const bool is_prefix =
			strncasecmp(typed, words[i], length) == 0 && (length > 2 || words[i][length] == '[');
		const size_t distance = is_prefix ? 1 : compute_edit_distance(typed, words[i]);

		if (distance < min_distance) {
			min_distance = distance;
			nearest = i;
		}
	}
	return words[nearest];
}

int yaml_tree_check_keys(const struct yaml_tree *map, const char *const *keys, size_t count, struct error *error)
{
	if (map->type != YAML_MAPPING && map->type != YAML_NULL)
		return YAML_FAIL(map, error, "expected keys and their values, such as '%s: ...'", keys[0]);
	for (size_t i = 0; i < map->children.count; i++) {
		const struct yaml_tree *value = &map->children.items[i], *first = yaml_tree_get(map, value->key);
		size_t known = 0;

		while (known < count && !yaml_tree_is_same_key(keys[known], value->key))
			known++;
		if (known == count)
			return YAML_FAIL(value, error, "unknown key '%s'; the nearest valid key is '%s'", value->key,
			                 yaml_tree_find_nearest(value->key, keys, count));
		if (first != value)
			return YAML_FAIL(value, error, "'%s' is given twice, here and on line %zu", value->key,
			                 first->line);
	}
	return 0;
}

size_t yaml_tree_get_items(const struct yaml_tree *node, const struct yaml_tree **items)
{
	*items = node;
	if (node->type == YAML_SEQUENCE && node->children.count)
		*items = node->children.items;
	return node->type == YAML_SEQUENCE ? node->children.count : node->type != YAML_NULL;
}

int yaml_tree_require_scalar(const struct yaml_tree *node, struct error *error)
{
	const char *name = node->key ? node->key : "an item of the list";

	if (node->type == YAML_NULL)
		return YAML_FAIL(node, error, "%s has no value", name);
	if (node->type != YAML_SCALAR)
		return YAML_FAIL(node, error, "%s takes one value, not %s", name,
		                 node->type == YAML_SEQUENCE ? "a list" : "keys and values");
	return 0;
}

int yaml_tree_read_flag(const struct yaml_tree *node, bool *flag, struct error *error)
{
	static const char *const words[] = { "false", "true", "no", "yes", "off", "on" };

	if (yaml_tree_require_scalar(node, error) < 0)
		return -1;
	for (size_t i = 0; i < COUNT_OF(words); i++) {
		*flag = i % 2;
		if (strcasecmp(node->text, words[i]) == 0)
			return 0;
	}
	return YAML_FAIL(node, error, "%s takes true or false, not '%s'", node->key ? node->key : "this", node->text);
}

void yaml_tree_add_location(const struct yaml_tree *node, struct error *error)
{
	error_add_prefix(error, "%s:%zu: ", node->file, node->line);
}
