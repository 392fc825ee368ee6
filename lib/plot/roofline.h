/* The plot of the cache-aware roofline. */
#pragma once

#include "plot/plot.h"
#include "print/roofline_table.h"

constexpr size_t ROOFLINE_MAX_ROOFS = 2;

/* Binary logarithms. */
struct roofline_range {
	double min, max;
};

struct roofline {
	const struct carm_summary *summary;
	struct carm_roof roofs[ROOFLINE_MAX_ROOFS]; /* the first is that of `summary` */
	size_t roof_count;
	const char *title; /* nullptr for the name of the trace */
	uint32_t width, height;
	struct roofline_range x, y; /* all zero to fit the points and roofs */
	bool has_captions;
};

/* Writes the script and the data of the plot `name`. */
[[nodiscard]] int roofline_write_script(const struct roofline *roofline, struct plots *plots, const char *name,
                                        struct error *error);

/* Adds a title to each dot of the SVG file `path`, which browsers show as a tooltip. */
[[nodiscard]] int roofline_add_titles(const struct roofline *roofline, const char *path, struct error *error);

/* Writes the script, runs gnuplot as plots_draw() does, and adds the titles to an SVG file. */
[[nodiscard]] enum plots_result roofline_draw(const struct roofline *roofline, struct plots *plots, const char *name,
                                              struct error *error);
