/* Encodings that keep a user's text inert in make, in a shell or in a pattern. Each function returns a new string. */
#pragma once

#include "base/string_list.h"

/* Writes every byte except letters, digits and "/._+,=:@-" as %XX. */
[[nodiscard]] char *escape_encode_percent(const char *bytes);
[[nodiscard]] char *escape_decode_percent(const char *word);

/* `text` as one shell word, with quotes only if it needs them. The word has no control character. */
[[nodiscard]] char *escape_quote_shell(const char *text);

/* Adds the words of `line`, which escape_quote_shell() wrote with spaces between them. An unquoted '*' is dropped, with
 * the slash before it. */
void escape_split_shell(const char *line, struct string_list *words);

/* A pattern for glob() with GLOB_BRACE that matches only `path`. */
[[nodiscard]] char *escape_glob_pattern(const char *path);

/* A name for a file and a make target that resembles `text`. Different texts may give the same name. */
[[nodiscard]] char *escape_make_file_name(const char *text);

/* An absolute `path` as seen from the current directory, never starting with '-'. It need not exist. */
[[nodiscard]] char *escape_make_relative(const char *path);

/* `message` with the current directory's ancestors for the "../" that start its words. A page removes the directories
 * of absolute paths only, and the user may be in another directory than the Makefile. */
[[nodiscard]] char *escape_expand_parents(const char *message);
