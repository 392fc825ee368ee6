#include "trace/labels.h"

#include <string.h>
#include <strings.h>

const struct trace_channel *trace_find_channel(const struct trace_labels *labels, uint32_t id)
{
	for (size_t i = labels->channels.count; i-- > 0;)
		if (labels->channels.items[i].id == id)
			return &labels->channels.items[i];
	return nullptr;
}

const struct trace_channel *trace_find_named_channel(const struct trace_labels *labels, const char *name)
{
	for (size_t i = labels->channels.count; i-- > 0;)
		if (strcasecmp(labels->channels.items[i].name, name) == 0)
			return &labels->channels.items[i];
	return nullptr;
}

bool trace_resolve_channel(const struct trace_labels *labels, const char *text, uint32_t *id)
{
	const struct trace_channel *channel = trace_find_named_channel(labels, text);
	char *end;
	const uint64_t number = strtoull(text, &end, 10);

	if (end > text && !end[strspn(end, " \t")] && number <= UINT32_MAX)
		*id = (uint32_t)number;
	else if (channel)
		*id = channel->id;
	else
		return false;
	return true;
}

bool trace_resolve_symbol(const struct trace_labels *labels, const char *label, bool is_any_channel, uint32_t *id,
                          uint64_t *value)
{
	for (size_t i = 0; i < labels->symbols.count; i++) {
		const struct trace_symbol *symbol = &labels->symbols.items[i];

		if (!symbol->value || strcasecmp(symbol->label, label) != 0)
			continue;
		for (size_t k = 0; k < labels->channels.count; k++) {
			const struct trace_channel *channel = &labels->channels.items[k];

			if (channel->group == symbol->group && (is_any_channel || channel->id == *id)) {
				*id = channel->id;
				*value = symbol->value;
				return true;
			}
		}
	}
	return false;
}

void trace_map_symbols(const struct trace_labels *labels, uint32_t id, struct map *indices)
{
	const struct trace_symbol *symbols = labels->symbols.items;
	size_t next = 0;

	for (size_t i = 0; i < labels->channels.count; i++) {
		const struct trace_channel *channel = &labels->channels.items[i];

		for (; channel->id == id && next < labels->symbols.count && symbols[next].group <= channel->group;
		     next++)
			if (symbols[next].group == channel->group)
				map_put(indices, symbols[next].value, (uint32_t)next);
	}
}

void trace_free_labels(struct trace_labels *labels)
{
	for (size_t i = 0; i < labels->channels.count; i++)
		free(labels->channels.items[i].name);
	for (size_t i = 0; i < labels->symbols.count; i++)
		free(labels->symbols.items[i].label);
	free(labels->channels.items);
	free(labels->symbols.items);
}
