/* Recognition of the files that an output option must not name, although the command does not read them. */
#pragma once

#include "syntax/options.h"

/* A phrase such as "a Paraver trace" if `path` is a measurement, or a study, rule or references file, and otherwise
 * nullptr. `options` is the command line, whose --rules and operands count too. If `writes_references`, the result for
 * a references file is nullptr. */
const char *input_formats_identify(const char *path, const struct options *options, bool writes_references);
