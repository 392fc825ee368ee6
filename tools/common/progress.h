/* A progress bar on standard error, if that is a terminal. */
#pragma once

#include "base/common.h"

/* `name` must last until progress_end(). */
void progress_begin(const char *name);

/* The name that was begun and has not ended, or nullptr. */
const char *progress_get_subject(void);

/* `size` is -1 if it is not known. */
void progress_show(int64_t done, int64_t size);

/* Leaves the line as it was. */
void progress_end(void);
