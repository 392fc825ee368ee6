#include "carm/palette.h"

#include <math.h>

const struct carm_code carm_roof_codes[] = {
	{ "L1", 0x00ff00 },
	{ "L2", 0x0000ff },
	{ "L3", 0xffa500 },
	{ "DRAM", 0xff0000 },
	{ "No Floating Point Operations Found", 0x4b0082 },
	{ "Above L1", 0xffc0cb },
	{},
};

const struct carm_code carm_region_codes[] = {
	{ "Memory Bound", 0x0000ff },
	{ "Mixed", 0x800080 },
	{ "Compute Bound", 0xff0000 },
	{},
};

static uint32_t mix_colours(const uint32_t *colours, const double *percents, size_t count)
{
	uint32_t colour = 0;

	for (uint32_t shift = 0; shift < 24; shift += 8) {
		double channel = 0;

		for (size_t i = 0; i < count; i++)
			channel += (colours[i] >> shift & 255) * (percents[i] / 100);
		if (!(channel > -0.5 && channel < 255.5))
			return CARM_GREY;
		colour |= (uint32_t)lrint(channel) << shift;
	}
	return colour;
}

uint32_t carm_get_share_colour(enum carm_share share, double percent)
{
	static const uint32_t endpoints[CARM_SHARE_COUNT][2] = { [CARM_LOAD_SHARE] = { 0x0000ff, 0xff0000 },
		                                                 [CARM_DP_SHARE] = { 0x00ff00, 0x0000ff } };

	return mix_colours(endpoints[share], (const double[]){ percent, 100 - percent }, 2);
}

uint32_t carm_get_isa_colour(const double *percents)
{
	return mix_colours((const uint32_t[CARM_ISA_COUNT]){ 0x000000, 0x800080, 0x00ff00, 0x0000ff }, percents,
	                   CARM_ISA_COUNT);
}

uint32_t carm_get_age_colour(double fraction)
{
	return mix_colours((const uint32_t[]){ 0x00008b, 0x87cefa },
	                   (const double[]){ 100 * fraction, 100 - 100 * fraction }, 2);
}

/* Advancing the hue by the golden angle gives consecutive threads distinct colours. */
uint32_t carm_get_thread_colour(uint32_t thread)
{
	static const uint32_t wheel[] = { 0x2e2ee6, 0xe62ee6, 0xe62e2e, 0xd9b400, 0x2eb42e, 0x2ec8e6, 0x2e2ee6 };
	const double turn = (uint32_t)(thread * 0x9e3779b9U) * 0x1p-32 * 6, past = 100 * (turn - (int)turn);

	return thread == CARM_ALL_THREADS ? CARM_GREY
	                                  : mix_colours(&wheel[(int)turn], (const double[]){ 100 - past, past }, 2);
}

uint32_t carm_get_category_colour(size_t index)
{
	static const uint32_t colours[] = { 0x0072b2, 0xd55e00, 0x009e73, 0xcc79a7, 0xe69f00, 0x56b4e9, 0x1c2430 };

	return index < COUNT_OF(colours) ? colours[index] : CARM_GREY;
}
