/* The document of a run under another focus. */
#pragma once

#include "rawdata/run.h"

/* Whether `scope`, a value of the key "scope", begins with the focus `focus_name`. */
bool scope_has_focus(const char *scope, const char *focus_name);

/* A new string: the window of `scope`, if it has one, under the focus `focus_name`. */
[[nodiscard]] char *scope_replace_focus(const char *scope, const char *focus_name);

/* Sets the scope of `document` to the result of scope_replace_focus(). */
void scope_set_focus(struct rawdata *document, const char *scope, const char *focus_name);

/* The time from MPI_Init to MPI_Finalize; NAN if the rawdata does not give it. */
double phase_get_runtime(const struct run *run);

/* The document that --focus mpi would give, but with the slices and regions of the whole run. `run->document` must be
 * set. */
[[nodiscard]] struct rawdata *phase_make_document(const struct run *run);
