#include "carm/roof.h"

#include "base/text.h"

#include <math.h>
#include <string.h>

const char *const carm_level_names[CARM_LEVEL_COUNT] = { "L1", "L2", "L3", "DRAM" };

double carm_roof_get_gflops(const struct carm_roof *roof, enum carm_level level, double ai)
{
	const double slope = roof->gbps[level] * ai;

	return slope < roof->peak_gflops ? slope : roof->peak_gflops;
}

double carm_point_get_intensity(const struct carm_point *point)
{
	return point->values[CARM_FLOPS] > 0 ? point->values[CARM_FLOPS] / point->values[CARM_BYTES] : NAN;
}

/* The search goes from DRAM to L1 even if L3 was measured faster than L2, as in the CARM tools. */
uint32_t carm_roof_find_level_above(const struct carm_roof *roof, double ai, double gflops)
{
	for (uint32_t level = CARM_LEVEL_COUNT; level-- > 0;)
		if (roof->gbps[level] > 0 && gflops < carm_roof_get_gflops(roof, level, ai))
			return level + 1;
	return CARM_ABOVE_ROOFS;
}

enum carm_region carm_roof_get_region(const struct carm_roof *roof, double ai)
{
	enum carm_level nearest = CARM_L1, farthest = CARM_DRAM;

	while (nearest < farthest && roof->gbps[nearest] == 0)
		nearest++;
	while (nearest < farthest && roof->gbps[farthest] == 0)
		farthest--;
	if (ai < roof->peak_gflops / roof->gbps[nearest])
		return CARM_MEMORY_BOUND;
	return ai <= roof->peak_gflops / roof->gbps[farthest] ? CARM_MIXED : CARM_COMPUTE_BOUND;
}

double carm_roof_get_fraction(const struct carm_roof *roof, enum carm_level level, double ai, double gflops)
{
	const double share = gflops / carm_roof_get_gflops(roof, level, ai);

	return share < 1 ? share : 1;
}

void carm_roof_classify_point(const struct carm_roof *roof, struct carm_point *point)
{
	double *values = point->values;
	const double ai = carm_point_get_intensity(point), gflops = values[CARM_GFLOPS];
	const double fallback = values[CARM_FLOPS] == 0 ? 0 : NAN;

	values[CARM_ROOF] = isnan(ai) ? fallback : carm_roof_find_level_above(roof, ai, gflops);
	values[CARM_REGION] = isnan(ai) ? fallback : (double)carm_roof_get_region(roof, ai);
	for (uint32_t level = 0; level < CARM_LEVEL_COUNT; level++)
		values[CARM_REL_L1 + level] = roof->gbps[level] == 0 ? NAN
		                              : isnan(ai)            ? fallback
		                                                     : carm_roof_get_fraction(roof, level, ai, gflops);
}

char *carm_roof_format_name(const struct carm_roof *roof)
{
	const struct carm_attribute_text *attributes = roof->attributes;

	return text_format("%s, %s %s, %g thread%s%s%s", attributes[ATTRIBUTE_MACHINE].text,
	                   attributes[ATTRIBUTE_ISA].text, attributes[ATTRIBUTE_PRECISION].text, roof->threads,
	                   roof->threads == 1 ? "" : "s", *attributes[ATTRIBUTE_LDST].text ? ", loads:stores " : "",
	                   attributes[ATTRIBUTE_LDST].text);
}

char *carm_roof_format_limits(const struct carm_roof *roof, int digits)
{
	AUTO_FREE char *levels = text_copy("");

	for (enum carm_level level = 0; level < CARM_LEVEL_COUNT; level++)
		if (roof->gbps[level] > 0)
			text_append(&levels, "%s%s %.*g", *levels ? ", " : "", carm_level_names[level], digits,
			            roof->gbps[level]);
	return text_format("%s GB/s, peak %.*g GFLOP/s", levels, digits, roof->peak_gflops);
}

char *carm_roof_format_description(const struct carm_roof *roof)
{
	const char *date = roof->attributes[ATTRIBUTE_DATE].text;
	AUTO_FREE char *name = carm_roof_format_name(roof);
	AUTO_FREE char *limits = carm_roof_format_limits(roof, 8);

	return text_format("%s%s%.*s; %s: %s", name, *date ? ", of " : "", (int)strcspn(date, " "), date,
	                   roof->is_per_thread ? "per thread" : "in all", limits);
}
