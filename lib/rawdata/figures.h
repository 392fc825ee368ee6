/* The "figures" of a document: the named values that were read from reports. See rawdata(5).
 * Names, texts and units are passed and returned as they are stored, that is, as text_escape() made them. */
#pragma once

#include "rawdata/document.h"

struct rawdata_figure {
	const char *name;
	double value;       /* NAN if the figure is missing or is text */
	const char *text;   /* nullptr unless the figure is text, such as a file name */
	const char *unit;   /* "" if it has none */
	int32_t decimals;   /* to print; -1 if they are not specified */
	bool is_missing;    /* it was requested, but the reports have no value for it; stored as null */
	bool is_referenced; /* it is listed only because a references file names it */
	void *position;     /* private to rawdata_next_figure() */
};

/* Adds `figure`, or replaces the one of that name. It is stored as missing if it has no text and no finite value. */
void rawdata_set_figure(struct rawdata *document, const struct rawdata_figure *figure);

/* The strings that the next two return belong to `document`, which may be nullptr or have no figures. */

/* Returns whether the document lists `name`. If not, `*figure` is a missing figure. */
bool rawdata_find_figure(const struct rawdata *document, const char *name, struct rawdata_figure *figure);

/* Iterates in the order of the document, and returns false after the last figure:
 * for (struct rawdata_figure figure = {}; rawdata_next_figure(document, &figure);) */
bool rawdata_next_figure(const struct rawdata *document, struct rawdata_figure *figure);

size_t rawdata_count_figures(const struct rawdata *document);
