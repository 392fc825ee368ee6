/* A YAML file as a tree whose nodes have line numbers. */
#pragma once

#include "base/error.h"
#include "base/memory.h"

/* A node that an alias repeats counts again. */
constexpr int32_t YAML_SIZE_LIMIT_MIB = 16;
constexpr int32_t YAML_NODE_LIMIT = 1000000;
constexpr int32_t YAML_DEPTH_LIMIT = 64;

enum yaml_tree_type { YAML_NULL, YAML_SCALAR, YAML_SEQUENCE, YAML_MAPPING };

/* Aliases and "<<" are resolved. Values stay text: what 1:30 or "no" means is up to the reader of the key. */
struct yaml_tree {
	enum yaml_tree_type type; /* YAML_NULL for no value, ~ and null */
	const char *file;
	size_t line; /* of the key, if it has one */
	char *key;   /* nullptr unless it is in a map */
	char *text;  /* nullptr unless it is YAML_SCALAR */
	VECTOR(struct yaml_tree) children;
};

/* Each reads one document and refuses a key that a map has twice. `path` or `name` must outlive the tree. On failure
 * there is nothing to free. */
[[nodiscard]] int yaml_tree_load(struct yaml_tree *root, const char *path, struct error *error);
[[nodiscard]] int yaml_tree_parse(struct yaml_tree *root, const char *name, const char *bytes, size_t size,
                                  struct error *error);

/* Whether two keys are the same but for letter case, and for '-', '_' and ' '. */
bool yaml_tree_is_same_key(const char *a, const char *b);

/* The value in `map` whose key is the same by yaml_tree_is_same_key(), or nullptr. */
const struct yaml_tree *yaml_tree_get(const struct yaml_tree *map, const char *key);

/* Fails unless `map` is a mapping or null, and has only `keys`, each at most once. The error suggests the nearest valid
 * key. */
[[nodiscard]] int yaml_tree_check_keys(const struct yaml_tree *map, const char *const *keys, size_t count,
                                       struct error *error);

/* The item of `words` with the smallest edit distance from `typed`. `count` is at least 1. */
const char *yaml_tree_find_nearest(const char *typed, const char *const *words, size_t count);

/* For a key that takes one value or a list of them: sets `items` and returns how many there are. */
size_t yaml_tree_get_items(const struct yaml_tree *node, const struct yaml_tree **items);

/* Fails unless the node is a scalar. */
[[nodiscard]] int yaml_tree_require_scalar(const struct yaml_tree *node, struct error *error);

/* Reads true, yes or on, and false, no or off. */
[[nodiscard]] int yaml_tree_read_flag(const struct yaml_tree *node, bool *flag, struct error *error);

/* As FAIL(), with the file and line of the node in front. */
#define YAML_FAIL(node, error, ...) (error_format(error, __VA_ARGS__), yaml_tree_add_location(node, error), -1)

/* Prefixes the text of `error` with the file and line of the node. */
void yaml_tree_add_location(const struct yaml_tree *node, struct error *error);

void yaml_tree_free(struct yaml_tree *node);
