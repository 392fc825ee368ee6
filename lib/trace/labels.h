/* The channels of a trace and the labels of their values. A channel is a series of values on each thread that the user
 * can select by its name or id: a region type, a hardware counter, or one level of callers. */
#pragma once

#include "base/map.h"
#include "base/memory.h"

struct trace_channel {
	uint32_t id;
	uint32_t group; /* the channels of a group share its symbols */
	char *name;
};

struct trace_symbol {
	uint64_t value;
	uint32_t group;
	char *label;
};

/* Both lists are sorted by group. An id may be declared more than once, and records may use an id that is not declared.
 * All zero is empty. */
struct trace_labels {
	VECTOR(struct trace_channel) channels;
	VECTOR(struct trace_symbol) symbols;
};

/* The last declaration of the channel `id`, or nullptr. */
const struct trace_channel *trace_find_channel(const struct trace_labels *labels, uint32_t id);

/* The last channel that has `name`, in any letter case, or nullptr. */
const struct trace_channel *trace_find_named_channel(const struct trace_labels *labels, const char *name);

/* Sets `*id` from `text`, which is an id or the name of a channel. Returns false if it is neither. */
[[nodiscard]] bool trace_resolve_channel(const struct trace_labels *labels, const char *text, uint32_t *id);

/* Sets `*value` to the first value other than 0 that has `label`, in any letter case, in the channel `*id`. With
 * `is_any_channel` it searches all channels and sets `*id` too. Returns false if there is none. */
[[nodiscard]] bool trace_resolve_symbol(const struct trace_labels *labels, const char *label, bool is_any_channel,
                                        uint32_t *id, uint64_t *value);

/* Adds to `indices` the index in `labels->symbols` of each value of the channel `id`. */
void trace_map_symbols(const struct trace_labels *labels, uint32_t id, struct map *indices);

void trace_free_labels(struct trace_labels *labels);
