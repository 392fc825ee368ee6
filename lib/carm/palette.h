/* The names and colours that the CARM tools give to codes and shares. Colours are 0xRRGGBB. */
#pragma once

#include "carm/point.h"

enum carm_share { CARM_LOAD_SHARE, CARM_DP_SHARE, CARM_SHARE_COUNT };

/* The code of an entry is its index plus 1. A null label ends an array. */
struct carm_code {
	const char *label;
	uint32_t colour;
};

extern const struct carm_code carm_roof_codes[], carm_region_codes[];

constexpr uint32_t CARM_GREY = 0x8a8f98;

/* These return CARM_GREY for a value that is not available. */
uint32_t carm_get_share_colour(enum carm_share share, double percent);
uint32_t carm_get_isa_colour(const double *percents); /* one for each enum carm_isa */
uint32_t carm_get_age_colour(double fraction);        /* of the trace's duration */
uint32_t carm_get_thread_colour(uint32_t thread);

/* The categorical colours of the plot theme; CARM_GREY for an index past the last. */
uint32_t carm_get_category_colour(size_t index);
