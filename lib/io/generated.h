/* The formats of the files whose names a command chooses, by which its own files are distinguished from the user's. */
#pragma once

#include "base/common.h"

/* Whether `path` is a file that some release of prvtools wrote. */
bool generated_is_owned(const char *path);

/* Whether it would count as one if a plot script of prvtools with the same stem were beside it. */
bool generated_matches_format(const char *path);
