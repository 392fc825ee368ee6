/* The steps that the roofline commands share: reading roofs, selecting one, and printing warnings. */
#pragma once

#include "carm/stream.h"
#include "command.h"

/* Reads the roofs at `path`, or for nullptr at --roofs or the default path. Free them even if this fails. */
[[nodiscard]] int carm_command_read_roofs(struct carm_roofs *roofs, const char *path, const struct options *options,
                                          struct error *error);

/* As carm_select_roof(), and prints the warnings. */
[[nodiscard]] int carm_command_select_roof(struct carm_roof *roof, const struct carm_roofs *roofs,
                                           const struct carm_roof_request *request,
                                           const struct carm_workload *workload, struct string_list *warnings,
                                           struct error *error);

/* Prints `title` and the description of `roof` on one line. */
void carm_command_print_roof(const char *title, const struct carm_roof *roof, FILE *out);

/* At the end of `stream`, warns if it had fewer points than its header declares. */
void carm_command_warn_missing_points(const struct carm_stream *stream);
