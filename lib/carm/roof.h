/* The roofs of a machine as one benchmark measured them, and where a point lies under them. */
#pragma once

#include "carm/point.h"

enum carm_level { CARM_L1, CARM_L2, CARM_L3, CARM_DRAM, CARM_LEVEL_COUNT };

extern const char *const carm_level_names[CARM_LEVEL_COUNT];

/* The codes in the Paraver timelines. The code of a level is the level plus 1; 0 marks a burst without FLOPs. */
constexpr uint32_t CARM_ABOVE_ROOFS = 6;
enum carm_region { CARM_MEMORY_BOUND = 1, CARM_MIXED, CARM_COMPUTE_BOUND };

/* The parameters that distinguish one benchmark run from another. */
enum carm_attribute {
	ATTRIBUTE_MACHINE,
	ATTRIBUTE_DATE,
	ATTRIBUTE_ISA,
	ATTRIBUTE_PRECISION,
	ATTRIBUTE_THREADS,
	ATTRIBUTE_LDST,
	ATTRIBUTE_INST,
	ATTRIBUTE_INTERLEAVED,
	ATTRIBUTE_DRAM_BYTES,
	ATTRIBUTE_COUNT
};

struct carm_attribute_text {
	char text[64]; /* "" if the file does not specify it */
};

struct carm_roof {
	struct carm_attribute_text attributes[ATTRIBUTE_COUNT];
	double threads;
	double gbps[CARM_LEVEL_COUNT]; /* 0 for a level that was not measured */
	double peak_gflops;
	double non_fma_gflops; /* without FMA, or 0 */
	bool is_per_thread;
};

/* The attainable GFLOP/s for `level` at the intensity `ai`, which may be infinite. */
double carm_roof_get_gflops(const struct carm_roof *roof, enum carm_level level, double ai);

/* The intensity that is compared with the roofs: infinite for FLOPs without memory instructions, NAN if unknown. */
double carm_point_get_intensity(const struct carm_point *point);

/* Return the code of the nearest roof above a point, and its region. `ai` must not be NAN. */
uint32_t carm_roof_find_level_above(const struct carm_roof *roof, double ai, double gflops);
enum carm_region carm_roof_get_region(const struct carm_roof *roof, double ai);

/* `gflops` as a fraction of the roof of `level`, at most 1. */
double carm_roof_get_fraction(const struct carm_roof *roof, enum carm_level level, double ai, double gflops);

/* Sets the metrics of `point` that depend on a roof. */
void carm_roof_classify_point(const struct carm_roof *roof, struct carm_point *point);

/* "MN5, avx512 dp, 56 threads, loads:stores 2:1". The caller frees it, as it does the next two. */
[[nodiscard]] char *carm_roof_format_name(const struct carm_roof *roof);

/* "L1 520.6, DRAM 14.95 GB/s, peak 79.65 GFLOP/s". */
[[nodiscard]] char *carm_roof_format_limits(const struct carm_roof *roof, int digits);

/* The name, the date, the bandwidths and the peak. */
[[nodiscard]] char *carm_roof_format_description(const struct carm_roof *roof);
