/* Output that appears complete or not at all, never replaces a user's file, and is not interleaved with that of another
 * process. Use output_open() for a path that the user has specified, and output_open_generated() for a file name that
 * the command chooses. */
#pragma once

#include "base/error.h"

#include <stdio.h>

struct output {
	FILE *stream;
	char *path;      /* nullptr for standard output */
	char *temporary; /* nullptr for what cannot be replaced by renaming: a pipe, a device */
	bool is_locked;  /* this process holds the write lock of the stream */
};

/* Marks a file as an input of this process, which output_open() will refuse to replace. "-" is standard input. */
void output_protect(const char *path);

/* The same for a file that only has the format of an input. `description` ("a Paraver trace") must stay valid. */
void output_protect_as(const char *path, const char *description);

/* Whether `path` names an open descriptor, such as "-" or /dev/stdout, whose file is appended to. nullptr does. */
bool output_is_descriptor(const char *path);

/* Fails if `path` is protected, as output_open() would: for checking before long work. */
[[nodiscard]] int output_check(const char *path, struct error *error);

/* The same, and fails too if `path` is a file with content that prvtools did not write. */
[[nodiscard]] int output_check_generated(const char *path, struct error *error);

/* As output_check(), and fails too if no file can be created there. */
[[nodiscard]] int output_probe(const char *path, struct error *error);

/* Starts the file `path` under a temporary name. nullptr and "-" are standard output. A file that the user may not
 * write is refused, as by a shell. A pipe or a descriptor is written directly, and locked against other processes until
 * the output is closed: read all input before this call, or a producer that feeds two such processes could deadlock. */
[[nodiscard]] int output_open(struct output *output, const char *path, struct error *error);

/* The same, after output_check_generated(). */
[[nodiscard]] int output_open_generated(struct output *output, const char *path, struct error *error);

/* Ends the writing but keeps the temporary name, so that several files can be published together by output_close().
 * If any write failed, discards the output and fails. */
[[nodiscard]] int output_finish(struct output *output, struct error *error);

/* Gives the file its name, or removes it and fails if any write did. Either way the output is closed. */
[[nodiscard]] int output_close(struct output *output, struct error *error);

/* Closes the output and leaves `path` as it was. */
void output_discard(struct output *output);

/* Removes `path` if prvtools wrote it and it is not protected. */
void output_remove_generated(const char *path);
