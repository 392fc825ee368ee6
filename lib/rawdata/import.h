/* BasicAnalysis's JSON files, of 0.5.x and 2026.x, as rawdata. */
#pragma once

#include "base/error.h"

#include <jansson.h>

/* Returns a new run for a per-trace file or a new study for a merged one; nullptr with `error` set if `file` is
 * neither. */
[[nodiscard]] json_t *import_basicanalysis(json_t *file, struct error *error);
