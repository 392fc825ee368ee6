#include "base/string_list.h"

#include "base/text.h"

#include <stdlib.h>
#include <string.h>

const char *string_list_add_owned(struct string_list *list, char *text)
{
	VECTOR_RESERVE(list, list->count + 2);
	list->items[list->count++] = text;
	list->items[list->count] = nullptr;
	return text;
}

const char *string_list_add(struct string_list *list, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	char *text = text_vformat(format, arguments);
	va_end(arguments);
	return string_list_add_owned(list, text);
}

void string_list_add_all(struct string_list *list, const struct string_list *source)
{
	for (size_t i = 0; i < source->count; i++)
		string_list_add_owned(list, text_copy(source->items[i]));
}

static int compare_strings(const void *a, const void *b)
{
	return strverscmp(*(char *const *)a, *(char *const *)b);
}

void string_list_sort(struct string_list *list, size_t first)
{
	if (list->count > first)
		qsort(list->items + first, list->count - first, sizeof *list->items, compare_strings);
}

char *string_list_join(const struct string_list *list, const char *separator)
{
	size_t size = 1;

	for (size_t i = 0; i < list->count; i++)
		size += strlen(list->items[i]) + strlen(separator);
	char *joined = memory_alloc(size, 1), *end = joined;

	for (size_t i = 0; i < list->count; i++)
		end = stpcpy(stpcpy(end, i ? separator : ""), list->items[i]);
	return joined;
}

void string_list_free(struct string_list *list)
{
	for (size_t i = 0; i < list->count; i++)
		free(list->items[i]);
	free(list->items);
	*list = (struct string_list){};
}
