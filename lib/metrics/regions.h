/* Regions across the runs of a study, which are matched by name. */
#pragma once

#include "metrics/analysis.h"

/* Sets `region` of every column that has the region `name`. That is a region's name, TYPE:NAME, the long form of
 * Extrae's "short [long]", or the label of a type for all its regions. Fails if no run has a match, or one has two. */
[[nodiscard]] int regions_select(struct analysis *analysis, const char *name, struct error *error);

/* Fills `regions` of an analysis whose columns are computed. */
void regions_rank(struct analysis *analysis);

/* Fails if no run has regions. */
[[nodiscard]] int regions_require(const struct analysis *analysis, struct error *error);

/* The metrics of a ranked region, in the order shown. */
constexpr size_t REGION_METRIC_COUNT = 5;
extern const enum metric_id region_metrics[REGION_METRIC_COUNT];

struct ranked_region {
	char *name; /* as --region takes it */
	struct detail_region detail;
	bool is_present; /* in the subject; if not, the values are NAN */
	double runtime;
	double lost; /* what a global efficiency of 100% would save, with scalability capped at 100% */
	double values[REGION_METRIC_COUNT];
};

/* The value of one of region_metrics. */
double region_get_value(const struct ranked_region *region, enum metric_id id);
