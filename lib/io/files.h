/* Operations on files and directories. */
#pragma once

#include "base/error.h"
#include "base/string_list.h"

/* The size of an open file, or -1 unless it is a regular file. */
int64_t files_get_size(int fd);

/* Atomically replaces the file by `size` bytes, and creates its directory if necessary. */
[[nodiscard]] int files_write(const char *path, const char *bytes, size_t size, struct error *error);

/* Creates the directory of `path`. */
[[nodiscard]] int files_create_parent(const char *path, struct error *error);

/* Opens an empty anonymous file, which is deleted when it is closed. Returns its descriptor, or -1 with errno set. */
[[nodiscard]] int files_open_anonymous(const char *directory);

/* Fails if no file can be written in `directory`: it is read-only, or its disk is full. */
[[nodiscard]] int files_probe_directory(const char *directory, struct error *error);

/* Adds, in natural order, the paths at any depth below `directory` that are not directories. Links below it are not
 * followed. */
void files_list(const char *directory, struct string_list *paths);

/* Removes `directory` recursively, ignoring errors. Links are not followed. */
void files_remove_tree(const char *directory);

/* Opens or creates the file, and waits for an exclusive lock on it, which closing the descriptor releases. A file
 * system without locks grants it at once. Returns the descriptor, or -1. */
[[nodiscard]] int files_lock(const char *path, struct error *error);

bool files_is_locked(const char *path);
