/* A substring that the view does not own. It need not end in a NUL. */
#pragma once

#include "base/memory.h"

#include <string.h>

struct string_view {
	const char *start;
	size_t length;
};

static inline struct string_view string_view_from(const char *text)
{
	return (struct string_view){ text, strlen(text) };
}

/* As a new string, which the caller frees. */
[[nodiscard]] static inline char *string_view_copy(struct string_view view)
{
	return memory_require(strndup(view.start, view.length));
}

static inline struct string_view string_view_trim_end(struct string_view view)
{
	while (view.length && (view.start[view.length - 1] == ' ' || view.start[view.length - 1] == '\t'))
		view.length--;
	return view;
}

static inline struct string_view string_view_trim(struct string_view view)
{
	for (; view.length && (*view.start == ' ' || *view.start == '\t'); view.length--)
		view.start++;
	return string_view_trim_end(view);
}
