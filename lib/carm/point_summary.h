/* A stream of points, aggregated for the plot and for the table by region. */
#pragma once

#include "carm/stream.h"

/* The choices of --color. */
enum carm_colouring {
	COLOUR_AUTO,
	COLOUR_WINDOW,
	COLOUR_AGE,
	COLOUR_THREAD,
	COLOUR_PRECISION,
	COLOUR_LDST,
	COLOUR_ISA
};

constexpr size_t CARM_DOT_LIMIT = 1500; /* with more dots, the plot shows their density */

struct carm_dot {
	float x, y;      /* the binary logarithms of intensity and GFLOP/s */
	float weight;    /* the duration in ns */
	uint32_t colour; /* under COLOUR_WINDOW the `id` of its group, until all points are read */
};

/* The points of one window value or, without a window, of one region of the roofline. */
struct carm_group {
	struct carm_point sum; /* classified against the roof */
	uint32_t id;
	uint32_t colour;
	char *name;
	double roof_gflops; /* of the roof above it, or NAN */
	double gain;        /* the speedup if it ran at `roof_gflops` */
};

struct carm_summary {
	const struct carm_header *header;
	const struct carm_roof *roof;
	enum carm_colouring colouring; /* not COLOUR_AUTO */
	VECTOR(struct carm_dot) dots;
	VECTOR(struct carm_point) first_points; /* of the dots, up to CARM_DOT_LIMIT */
	uint64_t hidden_count;                  /* points with FLOPs but no intensity */
	VECTOR(struct carm_group) groups;       /* in descending order of duration */
	struct map value_to_group;              /* gives the `id` */
	struct carm_group total;
};

/* Reads the remaining points of `stream`, which, like `roof`, must outlive the summary. Free the summary even if
 * this fails. */
[[nodiscard]] int carm_summary_read(struct carm_summary *summary, struct carm_stream *stream,
                                    const struct carm_roof *roof, enum carm_colouring colouring, struct error *error);

/* The label of a window's value, or else the number. The caller frees it. */
[[nodiscard]] char *carm_format_window_value(const struct carm_header *header, double value);

void carm_summary_free(struct carm_summary *summary);
