/* File names. Each function that returns `char *` returns a new string, which the caller frees. */
#pragma once

#include "base/error.h"

/* The part after the last slash. */
const char *path_get_basename(const char *path);

/* The directory of `path`, ending in a dot: "runs/." or ".". */
[[nodiscard]] char *path_get_directory(const char *path);

/* The name of an input in a message: its path, or "standard input" for "-". */
const char *path_get_display_name(const char *path);

/* Whether it is standard input or a pipe. Two streams with one name are still different inputs. */
bool path_is_stream(const char *path);

/* Whether it exists and is neither a regular file nor a directory. */
bool path_is_special(const char *path);

/* The absolute name of `path`, with its directory resolved. A link in the last component keeps its name. */
[[nodiscard]] char *path_make_absolute(const char *path);

/* The same for a `name` that, unless it is absolute, starts at `directory`. Slashes at its end are dropped. */
[[nodiscard]] char *path_resolve(const char *directory, const char *name);

/* The relative path between two existing directories, with a slash after each component: "../b/", or "". */
[[nodiscard]] char *path_make_relative(const char *from, const char *to);

/* Whether both name one existing file. */
bool path_is_same_file(const char *a, const char *b);

/* Creates a directory and its parents, unless they exist. */
[[nodiscard]] int path_create_directory(const char *path, struct error *error);
