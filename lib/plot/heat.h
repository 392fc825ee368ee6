/* Heat maps of efficiencies, in HTML tables and plots. The colour darkens as the efficiency falls, so it is legible in
 * greyscale, and ranges from blue to red, which colour-blind readers can distinguish. */
#pragma once

#include "plot/plot.h"
#include "print/grid.h"

struct heat_stop {
	double percent;
	uint32_t rgb;
};

constexpr size_t HEAT_STOP_COUNT = 7;
constexpr size_t HEAT_DARK_BELOW_PERCENT = 26; /* text on such a colour is white */

extern const struct heat_stop heat_stops[HEAT_STOP_COUNT];

/* Returns 0xRRGGBB, interpolated between the stops. */
uint32_t heat_get_colour(double percent);

/* Plots the table of each model that `grid` has. */
[[nodiscard]] int heat_plot_tables(const struct grid *grid, struct plots *plots, struct error *error);
