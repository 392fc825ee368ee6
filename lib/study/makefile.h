/* A plan as a Makefile. Its fixed part is pipelines/make/rules.mk. */
#pragma once

#include "study/plan.h"

#define MAKEFILE_NAME "Makefile"

/* The text, as a new string; or nullptr if make could not name the directory of the commands. */
[[nodiscard]] char *makefile_render(struct plan *plan, struct error *error);

/* A new string: the arguments with which pop-plan runs a recipe, apart from its target. No word needs quotes. */
[[nodiscard]] char *makefile_format_runner_flags(const struct plan *plan);

/* Writes `text`, unless the file has the same checksum. Refuses to replace a file that pop-plan did not write, or that
 * has been edited since. Returns 1 if it has written, 0 if there was no need, or -1. */
[[nodiscard]] int makefile_save(const char *path, const char *text, struct error *error);
