/* Strings. Each function that returns `char *` returns a new one, which the caller frees. */
#pragma once

#include "base/memory.h"

#include <stdarg.h>

/* An array of the strings, with a nullptr after them. */
#define STRING_ARRAY(...) ((const char *const[]){ __VA_ARGS__, nullptr })

[[nodiscard]] char *text_copy(const char *text);
[[nodiscard]] char *text_format(const char *format, ...) PRINTF_LIKE(1, 2);
[[nodiscard]] char *text_vformat(const char *format, va_list arguments) PRINTF_LIKE(1, 0);

/* Replaces the string `*text`, which may be nullptr, by a new one with the formatted text appended. */
void text_append(char **text, const char *format, ...) PRINTF_LIKE(2, 3);

bool text_starts_with(const char *text, const char *prefix);
bool text_ends_with(const char *text, const char *suffix);

/* The number of characters in UTF-8 text. */
size_t text_count_characters(const char *text);

/* Removes white space from both ends, in place, and returns the new start. */
char *text_trim(char *text);

/* Converts any bytes to valid UTF-8, reversibly: an invalid byte, and a backslash that would be read as an escape,
 * become \xNN. */
[[nodiscard]] char *text_escape(const char *bytes);

/* The inverse of text_escape(). */
[[nodiscard]] char *text_unescape(const char *text);

/* As text_escape(), but also escapes control characters, so that the text is one line and cannot control a terminal. */
[[nodiscard]] char *text_make_printable(const char *bytes);

/* The names as a short phrase: "a, b and c", or "a, b, c and 27 more". `count` is at least 1. */
[[nodiscard]] char *text_format_list(const char *const *names, size_t count);
