#include "report/page.h"

#include "base/embedded.h"
#include "io/stream.h"
#include "report/html.h"

#include <string.h>

/* Each tab reserves space for this attribute, because the default tab is known only after the last one. */
#define CHECKED "checked"

constexpr size_t MAX_IMAGE_BYTES = 1024 * MIB;

int page_open(struct page *page, struct error *error)
{
	page->path = text_format("%s/%s", page->plots->directory, page->name);
	page->out = memory_require(open_memstream(&page->body, &page->size));
	return output_check_generated(page->path, error);
}

void page_begin_section(struct page *page, const char *id, const char *title)
{
	page->section_start = ftell(page->out);
	markup_printf(page->out, "<section id=\"%s\">\n<h2>%s</h2>\n", id, title);
	page->content_start = ftell(page->out);
	VECTOR_PUSH(&page->sections, (struct page_section){ id, title });
}

void page_clear_section(struct page *page)
{
	fseek(page->out, page->content_start, SEEK_SET);
}

void page_end_section(struct page *page)
{
	if (ftell(page->out) > page->content_start) {
		fputs("</section>\n", page->out);
		return;
	}
	fseek(page->out, page->section_start, SEEK_SET);
	page->sections.count--;
}

void page_add_image(struct page *page, const char *name, const char *caption)
{
	VECTOR_PUSH(&page->images, (struct page_image){ ftell(page->out), text_copy(name), text_copy(caption) });
	fputc('\n', page->out); /* so that it counts as content */
}

void page_begin_tabs(struct page *page, const char *lead, size_t count)
{
	page->tabs = (struct page_tabs){ page->tabs.group + 1, count };
	markup_printf(page->out, "<p class=\"lead\">%s", lead);
	if (count > PLOT_MAX_RUNS)
		markup_printf(page->out, " Of the %zu runs, %u are shown.", count, PLOT_MAX_RUNS);
	fputs("</p>\n<div class=\"tabs\">\n", page->out);
}

bool page_begin_tab(struct page *page, const char *label)
{
	struct page_tabs *tabs = &page->tabs;

	if (!plot_is_sampled(tabs->offered_count++, tabs->count, PLOT_MAX_RUNS))
		return false;
	markup_printf(page->out, "<input type=\"radio\" name=\"tabs%zu\" id=\"tab%zu-%zu\" value=\"%s\" ", tabs->group,
	              tabs->group, tabs->offered_count, label);
	if (!tabs->has_default) {
		tabs->checked_offset = ftell(page->out);
		tabs->has_default = page->default_label && strcmp(label, page->default_label) == 0;
	}
	fprintf(page->out, "%*s>", (int)strlen(CHECKED), "");
	markup_printf(page->out, "<label for=\"tab%zu-%zu\">%s</label><div class=\"panel\">\n", tabs->group,
	              tabs->offered_count, label);
	return true;
}

void page_end_tab(struct page *page)
{
	fputs("</div>\n", page->out);
}

void page_end_tabs(struct page *page)
{
	fputs("</div>\n", page->out);
	fflush(page->out);
	memcpy(page->body + page->tabs.checked_offset, CHECKED, sizeof CHECKED - 1);
}

/* Inside <img>, an SVG file cannot run scripts, and its ids cannot collide with those of another. */
static void write_image(const struct page_image *image, const char *directory, FILE *out)
{
	AUTO_FREE char *path = text_format("%s/%s.svg", directory, image->name);
	AUTO_FREE char *svg = stream_load(path, MAX_IMAGE_BYTES, nullptr, &(struct error){});

	if (!svg)
		return;
	markup_printf(out, "<figure><img alt=\"%s\" src=\"data:image/svg+xml,", image->caption);
	for (char *rest = svg; rest;) {
		const char *text = text_trim(strsep(&rest, "\n"));

		markup_write_url(out, text, strlen(text));
		if (*text && !text_ends_with(text, ">"))
			fputc(' ', out);
	}
	markup_printf(out, "\"><figcaption>%s</figcaption></figure>", image->caption);
}

static void write_body(const struct page *page, FILE *out)
{
	const struct plots *plots = page->plots;
	size_t written_size = 0;

	for (size_t i = 0; i < page->images.count; i++) {
		const struct page_image *image = &page->images.items[i];

		fwrite(page->body + written_size, 1, (size_t)image->offset - written_size, out);
		written_size = (size_t)image->offset;
		write_image(image, plots_has_name(plots, image->name) ? plots->directory : page->output_directory, out);
	}
	fwrite(page->body + written_size, 1, page->size - written_size, out);
}

static void write_page(struct page *page, bool is_drawn, FILE *out)
{
	fflush(page->out);
	fputs(embedded_find("html/head.html")->bytes, out);
	markup_printf(out, "<title>%s</title>\n", page->title);
	fprintf(out, "<style>\n%s</style>\n</head>\n<body>\n", embedded_find("html/page.css")->bytes);
	markup_printf(out, "<header><h1>%s</h1><p>%s</p>", page->title, page->summary);
	if (!is_drawn)
		fputs("<p class=\"note\">Plots are missing, because gnuplot was not found or failed.</p>", out);
	fputs("</header>\n<nav><div>", out);
	for (size_t i = 0; i < page->sections.count; i++)
		markup_printf(out, "<a href=\"#%s\">%s</a>", page->sections.items[i].id, page->sections.items[i].title);
	fputs("</div></nav>\n<main>\n", out);
	write_body(page, out);
	fprintf(out, "</main>\n<footer>Made by prvtools %s</footer>\n<script>\n%s</script>\n</body>\n</html>\n",
	        PRVTOOLS_VERSION, embedded_find("html/page.js")->bytes);
}

enum plots_result page_draw_and_save(struct page *page, struct error *error)
{
	if (plots_publish(page->plots, error) < 0)
		return PLOTS_FAILED;
	const enum plots_result result = plots_draw(page->plots, error);
	struct output output;

	page_redact_paths(page);
	if (output_open_generated(&output, page->path, error) < 0)
		return PLOTS_FAILED;
	write_page(page, result == PLOTS_DRAWN, output.stream);
	return output_close(&output, error) < 0 ? PLOTS_FAILED : result;
}

void page_free(struct page *page)
{
	fclose(page->out);
	for (size_t i = 0; i < page->images.count; i++) {
		free(page->images.items[i].name);
		free(page->images.items[i].caption);
	}
	free(page->images.items);
	free(page->sections.items);
	free(page->inputs.items);
	free(page->body);
	free(page->path);
}
