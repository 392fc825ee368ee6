#include "plot/plot.h"

#include "base/embedded.h"
#include "base/text.h"
#include "io/generated.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

const struct option_spec plot_options[PLOT_OPTION_COUNT + 1] = {
	[PLOT_IMAGE] = { "--image", nullptr, OPTION_CHOICE, "svg|png|pdf", "the image format of the plots" },
};

const char *plot_get_extension(enum plot_image image)
{
	static const char *const extensions[] = { [PLOT_SVG] = "svg", [PLOT_PNG] = "png", [PLOT_PDF] = "pdf" };

	return extensions[image];
}

bool plots_has_format(const struct plots *plots, enum plot_image image)
{
	return image == plots->image || (image == PLOT_SVG && plots->also_svg);
}

void plot_write_text(FILE *out, const char *text)
{
	AUTO_FREE char *printable = text_make_printable(text);

	fputc('"', out);
	for (const char *cursor = printable; *cursor; cursor++) {
		/* Octal is the one escape that scripts and data share, and it hides ` and @ from the substitutions. */
		if (strchr("\"\\`@", *cursor))
			fprintf(out, "\\%03o", *cursor);
		else
			fputc(*cursor, out);
		/* gnuplot's terminals read "&#x41;" and "\U+0041" as characters, and leave "]]>" in XML, which forbids
		 * it. A word joiner keeps each apart. */
		if (text_starts_with(cursor, "&#") || text_starts_with(cursor, "\\U+") ||
		    text_starts_with(cursor, "]>"))
			fputs("\u2060", out);
	}
	fputc('"', out);
}

void plot_write_number(FILE *out, double number)
{
	if (isfinite(number))
		fprintf(out, "%.10g", number);
	else
		fputs("NaN", out);
}

void plot_set_text(struct plot *plot, const char *variable, const char *text)
{
	fprintf(plot->script.stream, "%s = ", variable);
	plot_write_text(plot->script.stream, text);
	fputc('\n', plot->script.stream);
}

void plot_set_number(struct plot *plot, const char *variable, double number)
{
	fprintf(plot->script.stream, "%s = ", variable);
	plot_write_number(plot->script.stream, number);
	fputc('\n', plot->script.stream);
}

static char *format_path(const struct plots *plots, const char *name, const char *extension)
{
	return text_format("%s/%s.%s", plots->directory, name, extension);
}

/* An image in another format is checked too if the new script would make it count as generated. */
static int check_images(const struct plots *plots, const char *name, struct error *error)
{
	int result = 0;

	for (enum plot_image image = PLOT_SVG; image <= PLOT_PDF && result == 0; image++) {
		AUTO_FREE char *path = format_path(plots, name, plot_get_extension(image));

		if (plots->is_image_specified && image == plots->image)
			result = output_check(path, error);
		else if (plots_has_format(plots, image) || generated_matches_format(path))
			result = output_check_generated(path, error);
	}
	return result;
}

/* gnuplot must read back exactly these bytes, which plot_write_text() does not guarantee. */
static void write_stem(FILE *out, const char *name)
{
	fputs("stem = \"./", out);
	for (const unsigned char *cursor = (const unsigned char *)name; *cursor; cursor++)
		fprintf(out, *cursor < ' ' || strchr("\"\\`@", *cursor) ? "\\%03o" : "%c", *cursor);
	fputs("\"\n", out);
}

int plot_open(struct plot *plot, struct plots *plots, const char *name, uint32_t width, uint32_t height,
              struct error *error)
{
	AUTO_FREE char *script_path = format_path(plots, name, "gp"), *data_path = format_path(plots, name, "dat");

	*plot = (struct plot){ .plots = plots, .name = name };
	if (check_images(plots, name, error) < 0 || output_open_generated(&plot->script, script_path, error) < 0)
		return -1;
	if (output_open_generated(&plot->data, data_path, error) < 0) {
		output_discard(&plot->script);
		return -1;
	}
	FILE *out = plot->script.stream;

	fputs("# Edit this script and run gnuplot on it, in its own directory, to draw the image again.\n", out);
	write_stem(out, name);
	fprintf(out, "width = %u\nheight = %u\n", width, height);
	fprintf(out, "if (!exists(\"image\")) { image = \"%s\" }\n\n", plot_get_extension(plots->image));
	fprintf(out, "%s\n", embedded_find("gnuplot/theme.gp")->bytes);
	return 0;
}

static void remove_generated_file(const struct plots *plots, const char *name, const char *extension)
{
	AUTO_FREE char *path = format_path(plots, name, extension);

	output_remove_generated(path);
}

bool plots_has_name(const struct plots *plots, const char *name)
{
	for (size_t i = 0; i < plots->names.count; i++)
		if (strcmp(plots->names.items[i], name) == 0)
			return true;
	return false;
}

void plots_remove_stale(const struct plots *plots, const char *name)
{
	for (enum plot_image image = PLOT_SVG; image <= PLOT_PDF; image++)
		remove_generated_file(plots, name, plot_get_extension(image));
	if (!plots_has_name(plots, name)) {
		remove_generated_file(plots, name, "dat");
		remove_generated_file(plots, name, "gp"); /* last, since it identifies the others */
	}
}

int plots_add_output(struct plots *plots, struct output *output, struct error *error)
{
	if (output_finish(output, error) < 0)
		return -1;
	VECTOR_PUSH(&plots->pending, *output);
	return 0;
}

int plot_close(struct plot *plot, const char *template, struct error *error)
{
	if (template)
		fprintf(plot->script.stream, "\n%s", embedded_find(template)->bytes);
	if (plots_add_output(plot->plots, &plot->data, error) < 0) {
		output_discard(&plot->script);
		return -1;
	}
	if (plots_add_output(plot->plots, &plot->script, error) < 0)
		return -1;
	string_list_add(&plot->plots->names, "%s", plot->name);
	return 0;
}

int plots_publish(struct plots *plots, struct error *error)
{
	for (size_t i = 0; i < plots->names.count && plots->pending.count; i++)
		for (enum plot_image image = PLOT_SVG; image <= PLOT_PDF; image++) {
			AUTO_FREE char *path = format_path(plots, plots->names.items[i], plot_get_extension(image));

			if (plots_has_format(plots, image))
				unlink(path); /* plot_open() has checked it */
		}
	/* In reverse order, so that no interruption leaves data without the script that identifies it. */
	while (plots->pending.count)
		if (output_close(&plots->pending.items[--plots->pending.count], error) < 0)
			return -1;
	return 0;
}

void plots_free(struct plots *plots)
{
	while (plots->pending.count)
		output_discard(&plots->pending.items[--plots->pending.count]);
	free(plots->pending.items);
	string_list_free(&plots->names);
}

/* The width of the character that `byte` starts, in tenths of an average letter. */
static size_t get_character_width(char byte)
{
	if ((byte & 0xc0) == 0x80)
		return 0;
	if ((byte & 0xe0) == 0xe0 || strchr("mwMW@%", byte))
		return 18;
	return byte >= 'A' && byte <= 'Z' ? 14 : strchr("fijlrt .,:;()[]/", byte) ? 6 : 10;
}

size_t plot_measure_width(const char *text)
{
	size_t tenths = 0;

	for (; *text; text++)
		tenths += get_character_width(*text);
	return (tenths + 9) / 10;
}

char *plot_shorten_label(const char *text, size_t width)
{
	AUTO_FREE char *printable = text_make_printable(text);

	if (plot_measure_width(printable) <= width)
		return text_copy(printable);
	const size_t half = 5 * (max_size(width, 2) - 2); /* the ellipsis is as wide as two letters */
	const char *head = printable, *tail = printable + strlen(printable);

	for (size_t tenths = 0; (tenths += get_character_width(*head)) <= half;)
		head++;
	for (size_t tenths = 0; (tenths += get_character_width(tail[-1])) <= half;)
		tail--;
	while ((*tail & 0xc0) == 0x80)
		tail++;
	return text_format("%.*s\u2026%s", (int)(head - printable), printable, tail);
}

/* The length in bytes of the leading words common to the labels wider than `width`; 0 unless two of them differ. */
static size_t measure_common_prefix(const struct string_list *labels, size_t width)
{
	const char *first = nullptr;
	size_t prefix_length = SIZE_MAX;

	for (size_t i = 0; i < labels->count; i++) {
		const char *label = labels->items[i];
		size_t common_length = 0;

		if (plot_measure_width(label) <= width)
			continue;
		first = first ? first : label;
		while (label[common_length] && label[common_length] == first[common_length])
			common_length++;
		if (label[common_length] != first[common_length])
			prefix_length = min_size(prefix_length, common_length);
	}
	if (prefix_length == SIZE_MAX)
		return 0;
	while (prefix_length && (isalnum((unsigned char)first[prefix_length - 1]) || first[prefix_length - 1] & 0x80))
		prefix_length--;
	return prefix_length;
}

void plot_shorten_labels(struct string_list *labels, size_t width)
{
	const size_t prefix_length = measure_common_prefix(labels, width);

	for (char **label = labels->items; label < labels->items + labels->count; label++) {
		AUTO_FREE char *rest = prefix_length && plot_measure_width(*label) > width
		                               ? text_format("\u2026%s", *label + prefix_length)
		                               : text_copy(*label);

		free(*label);
		*label = plot_shorten_label(rest, width);
	}
}

bool plot_is_sampled(size_t index, size_t count, size_t max_count)
{
	return count <= max_count || index == 0 ||
	       index * (max_count - 1) / (count - 1) != (index - 1) * (max_count - 1) / (count - 1);
}
