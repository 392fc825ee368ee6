/* One scope for a series. `prv-rawdata --focus auto` sees one trace at a time, so the choice is completed here. */
#pragma once

#include "rawdata/run_set.h"

/* If some run of `study` has the scope "tracing", replaces each run that --focus auto gave the scope "all" by its
 * traced time. If the rawdata of one lacks that, no run is replaced, and that one gets a warning that names the option.
 */
[[nodiscard]] int scope_unify_study(struct run_set *study, struct error *error);
