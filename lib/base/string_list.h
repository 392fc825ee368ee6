/* A list that owns its strings. All zero is empty; otherwise a nullptr follows the last, as execv() requires. */
#pragma once

#include "base/common.h"

struct string_list {
	char **items;
	size_t count, capacity;
};

/* Each returns the added string, which is valid as long as the list. */
const char *string_list_add_owned(struct string_list *list, char *text);
const char *string_list_add(struct string_list *list, const char *format, ...) PRINTF_LIKE(2, 3);

void string_list_add_all(struct string_list *list, const struct string_list *source);

/* Sorts the items from `first` on in natural order: run_2 before run_16. */
void string_list_sort(struct string_list *list, size_t first);

/* A new string with `separator` between them. */
[[nodiscard]] char *string_list_join(const struct string_list *list, const char *separator);

void string_list_free(struct string_list *list);
