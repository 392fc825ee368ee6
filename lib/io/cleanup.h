/* The temporary files and child processes to remove when this process is interrupted. */
#pragma once

#include <sys/types.h>

/* Takes ownership of `path`, the name of a file or of a directory of files, and returns it. The file need not exist yet
 * and mkstemp() may still complete the name, so that the file is registered before it is created. */
char *cleanup_add_path(char *path);

/* Frees a path that was added, without removing its file. Accepts nullptr. */
void cleanup_drop_path(char *path);

/* A child, from its start until it has been waited for. */
void cleanup_add_process(pid_t process);
void cleanup_drop_process(pid_t process);

/* Terminates the children, waits for them and removes the paths. It is async-signal-safe. The process must then exit.
 */
void cleanup_run(void);
