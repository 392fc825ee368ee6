/* A line plot of values against the size of the run. */
#pragma once

#include "plot/plot.h"

struct curve_point {
	double processes;
	const char *label;
};

struct curve {
	const char *title;
	double *values; /* one for each point, NAN where there is none */
	bool is_ideal;  /* drawn as a dashed line */
};

enum curves_axis {
	CURVES_PERCENT,
	CURVES_RATIO,
	CURVES_PROPORTIONAL, /* logarithmic if the x axis is; the ideal grows with the process count */
};

/* The x axis is the process count if that strictly increases over the points. Otherwise it has their labels. */
struct curves {
	const char *name, *title, *y_label;
	enum curves_axis axis;
	uint32_t limit;  /* the end of an axis of processes; 0 for the last point */
	bool joins_gaps; /* a line continues past a point without a value */
	VECTOR(struct curve_point) points;
	VECTOR(struct curve) curves;
};

/* Adds a curve and returns its values, for the caller to fill. All points must have been added. */
double *curves_add(struct curves *curves, const char *title, bool is_ideal);

/* Writes the script and the data into `plots`. */
[[nodiscard]] int curves_plot(const struct curves *curves, struct plots *plots, struct error *error);

void curves_free(struct curves *curves);
