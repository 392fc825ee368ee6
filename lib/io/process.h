/* Running other programs, never through a shell. */
#pragma once

#include "base/error.h"

#include <sys/types.h>

constexpr int PROCESS_SIGNALLED = 256; /* added to the number of the signal that ended a process */

/* Starts `argv`, searching PATH, with no input and with the descriptors `out` and `errors`. It gets SIGTERM if this
 * process dies first. Returns its id, or -1. A program that cannot be run prints a message to `errors` and exits with
 * 127. */
[[nodiscard]] pid_t process_start(char *const *argv, int out, int errors, struct error *error);

/* The same in the working directory `directory`, to which a relative program name also refers. */
[[nodiscard]] pid_t process_start_in(const char *directory, char *const *argv, int out, int errors,
                                     struct error *error);

/* The exit status, or PROCESS_SIGNALLED plus a signal. */
int process_wait(pid_t process);

/* What `argv` prints, as a new string. nullptr if it fails, with its standard error in `error`. */
[[nodiscard]] char *process_capture_output(char *const *argv, struct error *error);

/* The absolute name of a program on PATH as a new string, or nullptr. */
[[nodiscard]] char *process_find(const char *name);

/* A new string: the absolute name that the command `name` has if it is in the directory of the running executable. */
[[nodiscard]] char *process_find_sibling(const char *name);
