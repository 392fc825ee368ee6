/* Plots. Each consists of a gnuplot script NAME.gp, its data NAME.dat and the image NAME.svg in one directory, where
 * `gnuplot NAME.gp` draws it again. Write each plot between plot_open() and plot_close(), then call plots_draw().
 *
 * A script consists of the theme (pipelines/gnuplot/theme.gp), the variables that the caller sets, and a template.
 * The template finds the name of its data file in the variable `data`. */
#pragma once

#include "base/memory.h"
#include "base/string_list.h"
#include "io/output.h"
#include "syntax/options.h"

enum plot_image { PLOT_SVG, PLOT_PNG, PLOT_PDF };

enum { PLOT_IMAGE, PLOT_OPTION_COUNT };

/* --image, whose choices are in the order of enum plot_image. */
extern const struct option_spec plot_options[PLOT_OPTION_COUNT + 1];

/* The plots of one directory, which must exist. */
struct plots {
	const char *directory;
	enum plot_image image;
	bool also_svg;                 /* in addition to `image`, because report.html embeds SVG */
	bool is_image_specified;       /* the user has specified the file name of the image, so it may be replaced */
	struct string_list names;      /* of the plots that were closed */
	VECTOR(struct output) pending; /* finished, under temporary names until plots_publish() */
};

/* A plot that is being written. Data columns are separated by tabs; a line that starts with # is a comment. */
struct plot {
	struct plots *plots;
	const char *name;
	struct output script, data;
};

/* Starts NAME.gp and NAME.dat. `name` has no slash, and must last until plot_close(). The size is in CSS pixels.
 * Fails if a file of the plot would replace one that prvtools did not write. */
[[nodiscard]] int plot_open(struct plot *plot, struct plots *plots, const char *name, uint32_t width, uint32_t height,
                            struct error *error);

/* Each defines a variable for the template. */
void plot_set_text(struct plot *plot, const char *variable, const char *text);
void plot_set_number(struct plot *plot, const char *variable, double number);

/* Writes any bytes as a quoted string that stays text, in a script or as a column of data. Take the labels of tics
 * from the data, with xtic(), since `set xtics` reads a % in them as a format. */
void plot_write_text(FILE *out, const char *text);

/* Writes a number. One that is not finite becomes NaN, which gnuplot does not draw. */
void plot_write_number(FILE *out, double number);

/* The approximate width of `text` in average letters, which are 7 pixels wide in the font of the theme. */
size_t plot_measure_width(const char *text);

/* `text`, with its middle replaced by an ellipsis if its plot_measure_width() is over `width`. The caller frees it. */
[[nodiscard]] char *plot_shorten_label(const char *text, size_t width);

/* Shortens each label in place. Labels wider than `width` first lose their common leading words, so that they remain
 * distinguishable. */
void plot_shorten_labels(struct string_list *labels, size_t width);

/* The maximum number of runs in a plot of the metric table, and of panels in a section of a page. */
constexpr uint32_t PLOT_MAX_RUNS = 32;

/* Whether item `index` of `count` is among `max_count` evenly spaced items that include the first and the last. */
bool plot_is_sampled(size_t index, size_t count, size_t max_count);

/* Ends the script with the embedded file `template` (nullptr for none). Both files stay pending. */
[[nodiscard]] int plot_close(struct plot *plot, const char *template, struct error *error);

/* Finishes another file of the directory and takes ownership of it, to publish it with the plots. */
[[nodiscard]] int plots_add_output(struct plots *plots, struct output *output, struct error *error);

/* Renames the pending files, and removes the images of an earlier run, which would not match the new data. Until then
 * the directory is unchanged. plots_draw() calls this first. */
[[nodiscard]] int plots_publish(struct plots *plots, struct error *error);

/* Whether a plot of that name was closed. */
bool plots_has_name(const struct plots *plots, const char *name);

/* Before plots_draw(), removes the files that an earlier run wrote for the plot `name`: the images, and also the
 * script and the data unless `plots` has that plot. Files that prvtools did not write are kept. */
void plots_remove_stale(const struct plots *plots, const char *name);

enum plots_result { PLOTS_FAILED = -1, PLOTS_DRAWN, PLOTS_NO_GNUPLOT };

/* Draws every plot that was closed, with $GNUPLOT or else the gnuplot on PATH, in a few processes.
 * Unless all are drawn `error` holds one line: an error, or for PLOTS_NO_GNUPLOT the warning to print. */
[[nodiscard]] enum plots_result plots_draw(struct plots *plots, struct error *error);

/* Whether that gnuplot program exists. */
bool plot_has_gnuplot(void);

/* "svg", "png" or "pdf". */
const char *plot_get_extension(enum plot_image image);

/* Whether `plots` are drawn in the format `image`. */
bool plots_has_format(const struct plots *plots, enum plot_image image);

void plots_free(struct plots *plots);
