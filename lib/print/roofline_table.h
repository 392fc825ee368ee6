/* The table of a roofline by region, as text, CSV or JSON. */
#pragma once

#include "carm/point_summary.h"
#include "print/listing.h"

/* The number of groups in the text table, in the summary document and in the key of the plot. */
constexpr size_t ROOFLINE_MAX_SHOWN_GROUPS = 12;

void roofline_write_table(const struct carm_summary *summary, enum listing_format format, FILE *out);

/* Writes the document of carm-plot --summary. `warnings` follow those of the trace. */
void roofline_write_summary(const struct carm_summary *summary, const char *plot_name,
                            const struct string_list *warnings, FILE *out);
