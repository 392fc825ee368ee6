/* Finds the references and the runs that a check does not cover, so that a mistyped name does not pass silently. */
#pragma once

#include "check/references.h"
#include "check/verdicts.h"
#include "rawdata/run_set.h"

/* Fails if `system`, which may be nullptr, is not defined but differs from a defined system by a typo. */
[[nodiscard]] int check_validate_system(const struct references *references, const char *system, struct error *error);

/* Adds a warning to `verdicts` for a `system` that the references do not define, for runs to which no
 * reference applies, and for selectors that match no run while some run matches no selector. */
void check_warn_about_coverage(const struct references *references, const char *system, const struct run_set *study,
                               struct verdicts *verdicts);
