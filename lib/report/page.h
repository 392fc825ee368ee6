/* A self-contained HTML file. Its body is buffered, and the images are inserted when it is saved. */
#pragma once

#include "plot/plot.h"

struct page_image {
	long offset; /* in the body */
	char *name, *caption;
};

struct page_section {
	const char *id, *title;
};

/* The group of panels that is being written. */
struct page_tabs {
	size_t group, count, offered_count;
	long checked_offset; /* in the body, of the attribute that selects the default panel */
	bool has_default;
};

/* The names of an input. `path` may be nullptr. */
struct page_input {
	const char *trace, *path;
};

/* The caller sets the members up to `default_label`, and adds the inputs. */
struct page {
	const char *name, *title;
	const char *summary;          /* a line under the title */
	const char *output_directory; /* the final location of the file */
	struct plots *plots;          /* with `also_svg`; the file is written into their directory */
	const char *default_label;    /* of the panels that are shown initially; nullptr for the last one */
	VECTOR(struct page_input) inputs;
	FILE *out; /* the body */
	char *body, *path;
	size_t size;
	VECTOR(struct page_image) images;
	VECTOR(struct page_section) sections;
	long section_start, content_start;
	struct page_tabs tabs;
};

/* Fails if the file is the user's, before anything is written. Call page_free() even then; until that call, `page` must
 * not be moved. */
[[nodiscard]] int page_open(struct page *page, struct error *error);

/* A section that gets no content is left out. The strings must outlive the page. */
void page_begin_section(struct page *page, const char *id, const char *title);
void page_clear_section(struct page *page); /* discards its content, which must have no image */
void page_end_section(struct page *page);

/* Inserts NAME.svg here, if it exists when the page is saved: one of the plots of the page, or else a file in its
 * output directory. Images inside <div class="pair"> are shown side by side. */
void page_add_image(struct page *page, const char *name, const char *caption);

/* Writes the paragraph `lead` and starts a group of panels for `count` runs, of which one is shown at a time.
 * Selecting a panel also selects those with the same label in other groups. */
void page_begin_tabs(struct page *page, const char *lead, size_t count);

/* Starts the next panel. Returns false if it is omitted because there are more than PLOT_MAX_RUNS. */
[[nodiscard]] bool page_begin_tab(struct page *page, const char *label);
void page_end_tab(struct page *page);
void page_end_tabs(struct page *page);

/* redact.c, for saving: removes absolute and home directories from the body, so that it can be published. The paths of
 * the inputs keep as many trailing directories as distinguish them; any other is reduced to its base name. */
void page_redact_paths(struct page *page);

/* Draws the plots, and writes the file even if that fails. Returns the result of plots_draw(), or PLOTS_FAILED. */
[[nodiscard]] enum plots_result page_draw_and_save(struct page *page, struct error *error);

void page_free(struct page *page);
