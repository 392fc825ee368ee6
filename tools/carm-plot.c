#include "carm_command.h"

#include "base/text.h"
#include "io/path.h"
#include "plot/roofline.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
	OUTPUT,
	OUTPUT_DIR,
	SUMMARY,
	COLOR,
	COMPARE,
	COMPARE_ROOFS,
	TITLE,
	SIZE,
	X_RANGE,
	Y_RANGE,
	NO_CAPTIONS,
	OWN_OPTION_COUNT
};

constexpr int MIN_WIDTH = 480;
constexpr int MIN_HEIGHT = 320;
constexpr int MAX_PIXELS = 8000;

static const struct option_spec own_options[OWN_OPTION_COUNT + 1] = {
	[OUTPUT] = { "--output", "-o", OPTION_TEXT, "FILE", "the plot: .svg, .png or .pdf (default: roofline.svg)",
	             OPTION_OUTPUT },
	[OUTPUT_DIR] = { "--output-dir", nullptr, OPTION_TEXT, "DIR", "write the plot into DIR",
	                 OPTION_OUTPUT | OPTION_DIRECTORY },
	[SUMMARY] = { "--summary", nullptr, OPTION_TEXT, "FILE",
	              "write the roof and the table to FILE as JSON, instead of printing them", OPTION_OUTPUT },
	[COLOR] = { "--color", "--colour", OPTION_CHOICE, "auto|window|age|thread|precision|ldst|isa",
	            "default: window if the points have one, or else age" },
	[COMPARE] = { "--compare", nullptr, OPTION_TEXT, "LIST", "add a second roof, such as isa=avx2,threads=56" },
	[COMPARE_ROOFS] = { "--compare-roofs", nullptr, OPTION_TEXT, "FILE", "add a second roof from another file",
	                    OPTION_INPUT_FILE },
	[TITLE] = { "--title", nullptr, OPTION_TEXT, "TEXT", "the title of the plot" },
	[SIZE] = { "--size", nullptr, OPTION_TEXT, "WxH", "in pixels (default: 860x560)" },
	[X_RANGE] = { "--x-range", nullptr, OPTION_TEXT, "MIN:MAX", "the intensities to show" },
	[Y_RANGE] = { "--y-range", nullptr, OPTION_TEXT, "MIN:MAX", "the GFLOP/s to show" },
	[NO_CAPTIONS] = { "--no-captions", nullptr, OPTION_FLAG, nullptr, "omit the bandwidth and peak captions" },
};

static const struct command command = {
	.name = "carm-plot",
	.operands = "[POINTS]",
	.summary = "Draws the cache-aware roofline of the output of carm-points, and prints a table by region.",
	.options = (const struct option_spec *const[]){ own_options, plot_options, carm_roof_options, nullptr },
	.shared_options = (const struct option_spec *const[]){ &listing_option, nullptr },
	.reads_standard_input = true,
};

struct job {
	const struct options *options;
	char *directory, *name;
	struct plots plots;
	struct carm_roof_request requests[ROOFLINE_MAX_ROOFS];
	struct carm_roofs roofs[ROOFLINE_MAX_ROOFS];
	struct string_list warnings;
	struct carm_stream stream;
	struct carm_summary summary;
	struct roofline roofline;
};

static const char *get_option_text(const struct job *job, size_t option)
{
	return options_get_text(job->options, &own_options[option], nullptr);
}

/* Parses two positive numbers with `separator` between them. */
static bool parse_pair(const char *text, char separator, double *first, double *second)
{
	char *end;

	*first = strtod(text, &end);
	if (*end != separator)
		return false;
	*second = strtod(end + 1, &end);
	return !*end && *first > 0 && *second > 0 && isfinite(*first + *second);
}

static struct roofline_range parse_range(const struct job *job, size_t option)
{
	const char *text = get_option_text(job, option);
	double min = 1, max = 1;

	if (text && !(parse_pair(text, ':', &min, &max) && min * 1.01 < max))
		command_fail_usage("%s takes two increasing positive numbers, such as 0.01:16, not '%s'",
		                   own_options[option].name, text);
	return (struct roofline_range){ log2(min), log2(max) };
}

static void parse_appearance(struct job *job)
{
	const char *size = options_get_text(job->options, &own_options[SIZE], "860x560");
	double width, height;

	if (!parse_pair(size, 'x', &width, &height) || width < MIN_WIDTH || height < MIN_HEIGHT ||
	    fmax(width, height) > MAX_PIXELS)
		command_fail_usage("--size takes a value from %dx%d to %dx%d, not '%s'", MIN_WIDTH, MIN_HEIGHT,
		                   MAX_PIXELS, MAX_PIXELS, size);
	job->roofline = (struct roofline){
		.summary = &job->summary,
		.roof_count = get_option_text(job, COMPARE) || get_option_text(job, COMPARE_ROOFS) ? 2 : 1,
		.title = get_option_text(job, TITLE),
		.width = (uint32_t)width,
		.height = (uint32_t)height,
		.x = parse_range(job, X_RANGE),
		.y = parse_range(job, Y_RANGE),
		.has_captions = !get_option_text(job, NO_CAPTIONS),
	};
}

/* A name with any other extension may be a directory. */
static bool is_image_extension(const char *extension)
{
	static const char *const extensions[] = { "svg", "png", "pdf", "jpg", "jpeg", "gif", "eps", "ps", "html" };

	for (size_t i = 0; i < COUNT_OF(extensions); i++)
		if (strcasecmp(extension, extensions[i]) == 0)
			return true;
	return false;
}

/* An --output value without an image extension names a directory. */
static void parse_output_path(struct job *job)
{
	const char *path = get_option_text(job, OUTPUT), *base = path ? path_get_basename(path) : "",
		   *dot = strrchr(base, '.');

	if (path && (strcmp(path, "-") == 0 || get_option_text(job, OUTPUT_DIR)))
		command_fail_usage(
			"specify either -o FILE or --output-dir DIR; the plot cannot be written to standard output");
	job->plots.image = options_get_choice(job->options, &plot_options[PLOT_IMAGE]);
	for (enum plot_image image = PLOT_SVG; path && image <= PLOT_PDF; image++) {
		if (dot && dot > base && strcmp(dot + 1, plot_get_extension(image)) == 0) {
			job->plots.image = image;
			job->plots.is_image_specified = true;
			job->name = text_format("%.*s", (int)(dot - base), base);
			job->directory = base == path ? text_copy(".")
			                              : text_format("%.*s", (int)max_i64(base - path - 1, 1), path);
		}
	}
	if (!job->name && dot && is_image_extension(dot + 1))
		command_fail_usage("%s: the extension of the plot must be .svg, .png or .pdf", path);
	if (!job->name) {
		job->name = text_copy("roofline");
		job->directory = text_copy(path ? path : options_get_text(job->options, &own_options[OUTPUT_DIR], "."));
	}
	job->plots.directory = job->directory;
}

static int read_inputs(struct job *job, struct error *error)
{
	const char *other = get_option_text(job, COMPARE_ROOFS);

	if (carm_command_read_roofs(&job->roofs[0], nullptr, job->options, error) < 0 ||
	    (other && carm_command_read_roofs(&job->roofs[1], other, job->options, error) < 0) ||
	    carm_stream_open(&job->stream, job->options->operands.items[0], error) < 0)
		return -1;
	const struct carm_workload *workload = &job->stream.header.workload;
	struct string_list ignored = {}; /* the second roof is meant to differ */
	const bool is_selected = carm_command_select_roof(&job->roofline.roofs[0], &job->roofs[0], &job->requests[0],
	                                                  workload, &job->warnings, error) == 0 &&
	                         (job->roofline.roof_count == 1 ||
	                          carm_select_roof(&job->roofline.roofs[1], &job->roofs[other != nullptr],
	                                           &job->requests[1], workload, &ignored, error) == 0);

	string_list_free(&ignored);
	if (!is_selected || carm_summary_read(&job->summary, &job->stream, &job->roofline.roofs[0],
	                                      options_get_choice(job->options, &own_options[COLOR]), error) < 0)
		return -1;
	carm_command_warn_missing_points(&job->stream);
	if (!job->summary.dots.count && isnan(job->summary.total.sum.values[CARM_AI]))
		command_print_warning(
			"%s: no point has both FLOPs and memory instructions, so only the roofs are drawn",
			job->stream.input.name);
	return 0;
}

static int write_summary(const struct job *job, struct error *error)
{
	struct output output;

	if (output_open(&output, get_option_text(job, SUMMARY), error) < 0)
		return -1;
	roofline_write_summary(&job->summary, job->name, &job->warnings, output.stream);
	return output_close(&output, error);
}

static int draw_roofline(struct job *job, struct error *error)
{
	const enum listing_format format = options_get_choice(job->options, &listing_option);

	if (path_create_directory(job->directory, error) < 0 || output_check(get_option_text(job, SUMMARY), error) < 0)
		return -1;
	const enum plots_result result = roofline_draw(&job->roofline, &job->plots, job->name, error);

	if (result == PLOTS_FAILED)
		return -1;
	if (result == PLOTS_NO_GNUPLOT)
		command_print_warning("%s", error->text);
	if (get_option_text(job, SUMMARY))
		return write_summary(job, error);
	for (size_t i = 0; format == LISTING_TABLE && i < job->roofline.roof_count; i++)
		carm_command_print_roof(i ? "second roof" : "roof", &job->roofline.roofs[i], stdout);
	roofline_write_table(&job->summary, format, stdout);
	if (format == LISTING_TABLE && result == PLOTS_DRAWN)
		printf("%s%s%s.%s\n", job->directory, text_ends_with(job->directory, "/") ? "" : "/", job->name,
		       plot_get_extension(job->plots.image));
	return 0;
}

int main(int, char **argv)
{
	struct job job = { command_start(&command, argv) };
	struct error error;

	if (job.options->operands.count > 1)
		command_fail_usage("takes one POINTS file");
	job.requests[0] = job.requests[1] = carm_get_roof_request(job.options);
	if (get_option_text(&job, COMPARE_ROOFS)) /* another machine need not have the same benchmarks */
		memset(job.requests[1].attributes, 0, sizeof job.requests[1].attributes);
	if (carm_parse_roof_request(&job.requests[1], options_get_text(job.options, &own_options[COMPARE], ""),
	                            &error) < 0)
		command_fail_usage("--compare %s", error.text);
	parse_appearance(&job);
	parse_output_path(&job);
	const int status = read_inputs(&job, &error) < 0 ? -1 : draw_roofline(&job, &error);

	for (size_t i = 0; i < ROOFLINE_MAX_ROOFS; i++)
		carm_roofs_free(&job.roofs[i]);
	carm_summary_free(&job.summary);
	carm_stream_close(&job.stream);
	string_list_free(&job.warnings);
	plots_free(&job.plots);
	free(job.directory);
	free(job.name);
	return (int)command_finish(status, &error);
}
