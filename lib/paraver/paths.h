/* The names of the files of a Paraver trace. Each may end with the suffix of a compression format. */
#pragma once

/* Whether `path` ends with `extension`, in any case, and optionally a compression suffix. */
bool paraver_has_extension(const char *path, const char *extension);

/* `path` with `extension` instead of .prv and a compression suffix. The caller frees it. */
[[nodiscard]] char *paraver_replace_extension(const char *path, const char *extension);

/* The companion of the trace at `path` that has `extension` (".pcf" or ".row"): the uncompressed file if it exists,
 * else a compressed one. If neither exists, the path of the uncompressed file. The caller frees it. */
[[nodiscard]] char *paraver_find_companion(const char *path, const char *extension);

/* Whether a file that `*` matches beside a trace is a companion or a simulator's output, and so no run of its own. */
bool paraver_is_auxiliary_file(const char *path);
