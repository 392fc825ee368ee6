#include "calltree/tree.h"

#include "base/text.h"
#include "io/path.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* The rounding error of a self value, relative to the total of its profile. */
constexpr double RELATIVE_RESIDUE = 1e-12;
/* The same, relative to a node's value written with six digits. A larger deficit is an error in any format. */
constexpr double SIX_DIGIT_TOLERANCE = 1e-5;

const char *const calltree_kind_names[CALLTREE_KIND_COUNT] = {
	[CALLTREE_ENTRY] = "entry",
	[CALLTREE_FUNCTION] = "function",
	[CALLTREE_INLINED] = "inlined",
	[CALLTREE_LOOP] = "loop",
	[CALLTREE_CALL] = "call",
	[CALLTREE_LINE] = "line",
	[CALLTREE_INSTRUCTION] = "instruction",
};

void calltree_close(struct calltree *tree)
{
	if (!tree)
		return;
	tree->free_reader(tree);
	string_list_free(&tree->strings);
	free(tree->nodes.items);
	free(tree->classes);
	free(tree->metrics.items);
	free(tree->profiles.items);
	free(tree);
}

int calltree_require_profiles(const struct calltree *tree, struct error *error)
{
	if (!tree->has_sums_only)
		return 0;
	return FAIL(error, "%s: has only sums, and no values for each thread; %s", tree->path, tree->profiles_advice);
}

int calltree_find_metric(const struct calltree *tree, const char *name, const struct calltree_metric **metric,
                         struct error *error)
{
	const size_t length = strlen(name);

	*metric = nullptr;
	for (size_t i = 0; i < tree->metrics.count; i++) {
		const char *known = tree->metrics.items[i].name;

		if (strcmp(known, name) == 0 || (!*metric && strncasecmp(known, name, length) == 0 &&
		                                 (!known[length] || text_starts_with(known + length, " ("))))
			*metric = &tree->metrics.items[i];
	}
	return *metric ? 0 : FAIL(error, "%s: has no metric %s; --metrics lists the available ones", tree->path, name);
}

char *calltree_format_label(const struct calltree_node *node)
{
	if (node->frame)
		return text_copy(node->frame);
	if (node->kind == CALLTREE_INSTRUCTION)
		return text_format("%s+0x%" PRIx64, path_get_basename(node->module), node->address);
	return text_format("%s%s:%u", node->kind == CALLTREE_LOOP ? "Loop@" : "", path_get_basename(node->file),
	                   node->line);
}

struct calltree_values calltree_values_create(const struct calltree *tree, uint32_t key, bool is_inclusive)
{
	const size_t capacity = tree->nodes.count + 1;

	return (struct calltree_values){ key,
		                         is_inclusive,
		                         memory_alloc(capacity, sizeof(double)),
		                         memory_alloc(capacity, sizeof(double)),
		                         .nodes = memory_alloc(capacity, sizeof(uint32_t)),
		                         .sampled = memory_alloc(capacity, sizeof(uint32_t)) };
}

void calltree_values_free(struct calltree_values *values)
{
	free(values->stored);
	free(values->self);
	free(values->nodes);
	free(values->sampled);
}

/* Children follow their parent, so in reverse order a node is complete when it is visited. */
void calltree_values_accumulate(struct calltree_values *values, const struct calltree *tree)
{
	values->count = 0;
	for (uint32_t node = (uint32_t)tree->nodes.count; node-- > 0;) {
		const uint32_t parent = tree->nodes.items[node].parent;

		calltree_values_set(values, node, values->stored[node]);
		if (parent != CALLTREE_NONE)
			values->stored[parent] += values->stored[node];
	}
}

static COLD int fail_inconsistent(const struct calltree *tree, const struct calltree_profile *profile, uint32_t node,
                                  const char *cause, struct error *error)
{
	return FAIL(error, "%s: rank %u, thread %u, node %u: %s; the values are damaged, or belong to another tree",
	            profile->file, profile->rank, profile->thread, tree->nodes.items[node].id, cause);
}

static int compute_self_values(const struct calltree *tree, const struct calltree_profile *profile,
                               struct calltree_values *values, struct error *error)
{
	static const char *const exceeded = "the sum of its children exceeds its inclusive value";
	const double *stored = values->stored, tolerance = tree->rounding_error;
	const struct calltree_node *tree_nodes = tree->nodes.items;
	const uint32_t *nodes = values->nodes;
	const size_t count = values->count;
	const bool is_inclusive = values->is_inclusive;
	double *self = values->self, total = 0;
	uint32_t *sampled = values->sampled;
	size_t sampled_count = 0;

	for (size_t i = 0; i < count; i++) {
		const uint32_t node = nodes[i], parent = tree_nodes[node].parent;
		const double value = stored[node];

		if (UNLIKELY(!(value > 0 && value < 1e100)))
			return fail_inconsistent(tree, profile, node, "its value is negative or out of range", error);
		if (!is_inclusive)
			continue;
		self[node] += value;
		if (UNLIKELY(parent == CALLTREE_NONE))
			total += value;
		else if (UNLIKELY(stored[parent] == 0))
			return fail_inconsistent(tree, profile, parent, exceeded, error);
		else
			self[parent] -= value;
	}
	const double residue = RELATIVE_RESIDUE * total;

	/* Only the nodes with some self value need the tests against rounding errors. */
	for (size_t i = 0; i < count && is_inclusive; i++) {
		sampled[sampled_count] = nodes[i];
		sampled_count += islessgreater(self[nodes[i]], 0) != 0;
	}
	const size_t candidate_count = sampled_count;

	sampled_count = 0;
	for (size_t i = 0; i < candidate_count; i++) {
		const uint32_t node = sampled[i];
		const bool is_sampled = self[node] > residue + tolerance * stored[node];

		if (self[node] < -(residue + SIX_DIGIT_TOLERANCE * stored[node]))
			return fail_inconsistent(tree, profile, node, exceeded, error);
		self[node] *= is_sampled;
		sampled[sampled_count] = node;
		sampled_count += is_sampled;
	}
	values->sampled_count = sampled_count;
	values->total = total;
	return 0;
}

int calltree_read_profile(const struct calltree *tree, const struct calltree_profile *profile,
                          struct calltree_values *values, size_t count, struct calltree_buffers *buffers,
                          struct error *error)
{
	for (struct calltree_values *item = values; item < values + count; item++) {
		for (size_t i = 0; i < item->count; i++)
			item->stored[item->nodes[i]] = item->self[item->nodes[i]] = 0;
		item->count = 0;
	}
	if (tree->read_values(tree, profile, values, count, buffers, error) < 0)
		return -1;
	for (size_t i = 0; i < count; i++)
		if (compute_self_values(tree, profile, &values[i], error) < 0)
			return -1;
	return 0;
}

void calltree_buffers_free(struct calltree_buffers *buffers)
{
	free(buffers->values.bytes);
	free(buffers->index.bytes);
}
