#include "print/report_values.h"

#include "base/text.h"
#include "rawdata/figures.h"

#include <math.h>

/* A kernel name may have thousands of characters, so longer names do not widen the column. */
static constexpr size_t MAX_ALIGNED_NAME_WIDTH = 56;
static constexpr int VALUE_WIDTH = 14;

static void write_printable(const char *text, size_t width, FILE *out)
{
	AUTO_FREE char *printable = text_make_printable(text ? text : "");

	fprintf(out, "%s%*s", printable, (int)(width - min_size(width, text_count_characters(printable))), "");
}

static void write_value(const struct rawdata_figure *figure, FILE *out)
{
	if (figure->text)
		write_printable(figure->text, 0, out);
	else if (isnan(figure->value))
		fprintf(out, "%*s", VALUE_WIDTH, "missing");
	else if (figure->decimals >= 0)
		fprintf(out, "%*.*f", VALUE_WIDTH, figure->decimals, figure->value);
	else
		fprintf(out, "%*.*g", VALUE_WIDTH,
		        figure->value == trunc(figure->value) && fabs(figure->value) < 0x1p63 ? 15 : 10, figure->value);
	if (*figure->unit) {
		fputc(' ', out);
		write_printable(figure->unit, 0, out);
	}
}

static void write_run(const struct rawdata *document, size_t *written_count, FILE *out)
{
	size_t width = 0;

	if (!rawdata_has(document, RAWDATA_FIGURES))
		return;
	if ((*written_count)++)
		fputc('\n', out);
	write_printable(rawdata_get_text(document, RAWDATA_TRACE), 0, out);
	for (size_t i = 0; i < rawdata_count_items(document, RAWDATA_KINDS); i++) {
		fputs(i ? ", " : ": ", out);
		write_printable(rawdata_get_text_item(document, RAWDATA_KINDS, i), 0, out);
	}
	fputc('\n', out);
	for (struct rawdata_figure figure = {}; rawdata_next_figure(document, &figure);)
		width = max_size(width, min_size(text_count_characters(figure.name), MAX_ALIGNED_NAME_WIDTH));
	for (struct rawdata_figure figure = {}; rawdata_next_figure(document, &figure);) {
		fputs("  ", out);
		write_printable(figure.name, width, out);
		fputs("  ", out);
		write_value(&figure, out);
		fputc('\n', out);
	}
}

void print_figures(struct rawdata *const *documents, size_t count, FILE *out)
{
	for (size_t i = 0, written_count = 0; i < count; i++)
		write_run(documents[i], &written_count, out);
}

void print_run_set_figures(const struct run_set *study, FILE *out)
{
	for (size_t i = 0, written_count = 0; i < study->runs.count; i++) {
		struct rawdata *document = run_load_document(&study->runs.items[i]);

		write_run(document, &written_count, out);
		rawdata_release(document);
	}
	for (size_t i = 0; i < study->runs.count; i++) {
		if (!study->runs.items[i].error)
			continue;
		AUTO_FREE char *text = run_describe_failure(&study->runs.items[i]);

		fputs("\nMissing: ", out);
		write_printable(text, 0, out);
		fputc('\n', out);
	}
}
