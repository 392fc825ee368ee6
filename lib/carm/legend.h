/* The labels and colours of the values of a timeline. All zero is empty. */
#pragma once

#include "base/error.h"
#include "base/map.h"
#include "base/memory.h"

constexpr uint32_t CARM_NO_COLOUR = UINT32_MAX;
constexpr int CARM_RANGE_LIMIT = 1000; /* ranges are searched linearly; a Paraver gradient has dozens */

struct carm_legend_entry {
	double min, max; /* equal unless the entry is a range */
	char *label;     /* free of control characters */
	uint32_t colour; /* 0xRRGGBB or CARM_NO_COLOUR */
};

struct carm_legend {
	VECTOR(struct carm_legend_entry) entries;
	struct map value_to_index;
	VECTOR(uint32_t) ranges; /* indexes in `entries` */
};

/* A value as the key of a map. */
uint64_t carm_make_value_key(double value);

void carm_legend_add(struct carm_legend *legend, double min, double max, const char *label, uint32_t colour);

/* Fails if there are more than CARM_RANGE_LIMIT ranges. The error does not name the file. */
[[nodiscard]] int carm_legend_check(const struct carm_legend *legend, struct error *error);

/* Adds the entries of a .legend.csv file that Paraver exported. */
[[nodiscard]] int carm_legend_read(struct carm_legend *legend, const char *path, struct error *error);

/* The entry for `value`, or nullptr. */
const struct carm_legend_entry *carm_legend_find(const struct carm_legend *legend, double value);

void carm_legend_free(struct carm_legend *legend);
