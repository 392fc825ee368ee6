/* Timelines as the CSV files that Paraver imports. See carm(5). */
#pragma once

#include "carm/palette.h"
#include "carm/stream.h"

constexpr uint32_t CARM_TENTHS = 1000; /* tenths of a percent in 100% */

/* A row starts at the end of the previous row of its thread. A gap or an unknown value is 0, or NAN for `ai`. */
struct carm_row {
	int64_t end_ns;
	double ai, gflops; /* as carm_point_get_intensity() */
	uint32_t thread;
	uint16_t tenths[CARM_SHARE_COUNT];
};

/* Rows that cover each thread without gaps, since Paraver holds a value until the next row. All zero is empty. */
struct carm_timeline {
	VECTOR(struct carm_row) rows;
	uint32_t thread; /* with `time_ns`: the end of the last row */
	int64_t time_ns;
	double max_ai, min_ai, max_gflops, min_gflops; /* over the finite values */
	bool has_tenths[CARM_SHARE_COUNT][CARM_TENTHS + 1];
};

/* Reads the remaining points of `stream`. Free `rows.items` even if this fails. */
[[nodiscard]] int carm_timeline_read(struct carm_timeline *timeline, struct carm_stream *stream, struct error *error);

enum carm_export {
	EXPORT_ROOFS,
	EXPORT_LOAD_SHARE, /* in the order of enum carm_share */
	EXPORT_DP_SHARE,
	EXPORT_GFLOPS,
	EXPORT_AI,
	EXPORT_REL_L1, /* in the order of enum carm_level */
	EXPORT_REL_L2,
	EXPORT_REL_L3,
	EXPORT_REL_DRAM,
	EXPORT_REGION,
	EXPORT_COUNT
};

/* A set of exports: bit i stands for enum carm_export i. */
typedef uint32_t carm_exports;

constexpr carm_exports CARM_ALL_EXPORTS = (1U << EXPORT_COUNT) - 1;

/* The exports selected by a name such as "ai", "carm_rel_l1", "rel" or "all"; 0 for an unknown name. */
carm_exports carm_exports_parse_name(const char *name);

/* Fails if the export is not available for the trace and the roof. */
[[nodiscard]] int carm_export_check(enum carm_export kind, const struct carm_header *header,
                                    const struct carm_roof *roof, struct error *error);

/* The path of an export's CSV file; `suffix` is "", or ".legend" for its legend. The caller frees it. */
[[nodiscard]] char *carm_export_format_path(const char *directory, enum carm_export kind, const char *suffix);

/* Writes the files and their legends into `directory`, which must exist. None is replaced unless all could be written.
 * `stamp` is YYYYMMDDhhmmss, or nullptr for the date of the trace. */
[[nodiscard]] int carm_exports_write(carm_exports exports, const char *directory, const char *stamp,
                                     const struct carm_timeline *timeline, const struct carm_header *header,
                                     const struct carm_roof *roof, struct error *error);
