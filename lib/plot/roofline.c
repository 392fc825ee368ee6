#include "plot/roofline.h"

#include "base/text.h"
#include "carm/palette.h"
#include "io/path.h"
#include "syntax/markup.h"
#include "syntax/units.h"

#include <math.h>

/* In pixels. */
constexpr uint32_t MARGIN_LEFT = 84;
constexpr uint32_t MARGIN_RIGHT = 170;
constexpr uint32_t MARGIN_BOTTOM = 62;
constexpr uint32_t MARGIN_TOP = 56;
constexpr uint32_t LINE_HEIGHT = 18;
constexpr uint32_t CAPTION_LENGTH = 135;
constexpr uint32_t CAPTION_HEIGHT = 13;
constexpr uint32_t TIC_SPACE = 48;
constexpr uint32_t LETTER_WIDTH = 7;

constexpr uint32_t KEY_COLUMNS = 20;
constexpr uint32_t KEY_STEPS = 5;

static const char *const roof_colours[ROOFLINE_MAX_ROOFS] = { "ink", "\"#d0202a\"" };

/* The plot area. Pixel coordinates start at the bottom left of the image. */
struct frame {
	struct roofline_range x, y;
	double left, right, bottom, top;
};

static double get_pixel_x(const struct frame *frame, double x)
{
	return frame->left + (x - frame->x.min) / (frame->x.max - frame->x.min) * (frame->right - frame->left);
}

static double get_pixel_y(const struct frame *frame, double y)
{
	return frame->bottom + (y - frame->y.min) / (frame->y.max - frame->y.min) * (frame->top - frame->bottom);
}

static bool is_in_frame(const struct frame *frame, double x, double y)
{
	return x >= frame->x.min && x <= frame->x.max && y >= frame->y.min && y <= frame->y.max;
}

struct caption {
	bool is_sloped;
	double across, along; /* in pixels, perpendicular and parallel to its line */
};

struct canvas {
	const struct roofline *roofline;
	struct frame frame;
	struct plot plot;
	FILE *out; /* the script */
	struct caption captions[ROOFLINE_MAX_ROOFS * (CARM_LEVEL_COUNT + 2)];
	size_t caption_count, line_count;
	double key_y;
};

static void extend_range(struct roofline_range *range, double value, double margin)
{
	if (isfinite(value))
		*range = (struct roofline_range){ fmin(range->min, value - margin), fmax(range->max, value + margin) };
}

/* The requested ranges, or else ranges that contain all points and roofs. */
static struct frame compute_frame(const struct roofline *roofline)
{
	const struct carm_summary *summary = roofline->summary;
	struct frame frame = {
		{ -8, 8 },     { INFINITY, -INFINITY },
		MARGIN_LEFT,   roofline->width - MARGIN_RIGHT,
		MARGIN_BOTTOM, roofline->height - MARGIN_TOP - (roofline->roof_count > 1 ? 3 * LINE_HEIGHT : 0)
	};

	for (size_t i = 0; i < summary->dots.count; i++) {
		extend_range(&frame.x, summary->dots.items[i].x, 0.5);
		extend_range(&frame.y, summary->dots.items[i].y, 0.5);
	}
	for (size_t i = 0; i <= summary->groups.count; i++) {
		const double *values =
			(i < summary->groups.count ? &summary->groups.items[i] : &summary->total)->sum.values;

		extend_range(&frame.x, log2(values[CARM_AI]), 0.5);
		extend_range(&frame.y, isnan(values[CARM_AI]) ? NAN : log2(values[CARM_GFLOPS]), 0.5);
	}
	if (roofline->x.min != roofline->x.max)
		frame.x = roofline->x;
	for (const struct carm_roof *roof = roofline->roofs; roof < roofline->roofs + roofline->roof_count; roof++) {
		extend_range(&frame.y, log2(roof->peak_gflops), 1);
		for (enum carm_level level = 0; level < CARM_LEVEL_COUNT; level++)
			extend_range(&frame.y, log2(carm_roof_get_gflops(roof, level, exp2(fmax(frame.x.min, -8)))), 0);
	}
	if (roofline->y.min != roofline->y.max)
		frame.y = roofline->y;
	return frame;
}

static void write_axis(const struct canvas *canvas, char name, struct roofline_range range, double pixels)
{
	constexpr int MAX_PLAIN_EXPONENT = 14;
	const int step = (int)ceil((range.max - range.min) * (name == 'x' ? TIC_SPACE : TIC_SPACE * 0.6) / pixels);
	const char *separator = "";

	fprintf(canvas->out, "set %crange [%.6g:%.6g]\nset %ctics (", name, range.min, range.max, name);
	for (int power = step * (int)ceil(range.min / step); power <= range.max; power += step, separator = ", ") {
		if (abs(power) > MAX_PLAIN_EXPONENT)
			fprintf(canvas->out, "%s\"2^%d\" %d", separator, power, power);
		else
			fprintf(canvas->out, "%s\"%s%d\" %d", separator, power < 0 ? "1/" : "", 1 << abs(power), power);
	}
	if (!*separator)
		fprintf(canvas->out, "\"%.3g\" %.6g, \"%.3g\" %.6g", exp2(range.min), range.min, exp2(range.max),
		        range.max);
	fputs(")\n", canvas->out);
}

/* Frees `text`. The caller writes the rest of the line. */
static void begin_label(const struct canvas *canvas, char *text, double x, double y)
{
	fputs("set label ", canvas->out);
	plot_write_text(canvas->out, text);
	fprintf(canvas->out, " at screen %.1f / width, %.1f / height front ", x, y);
	free(text);
}

/* Returns the first offset from `along` on at which a caption overlaps no other, and reserves it. */
static double reserve_caption(struct canvas *canvas, bool is_sloped, double across, double along)
{
	for (size_t i = 0; i < canvas->caption_count; i++) {
		const struct caption *other = &canvas->captions[i];

		if (other->is_sloped == is_sloped && fabs(other->across - across) < CAPTION_HEIGHT &&
		    fabs(other->along - along) < CAPTION_LENGTH) {
			along = other->along + CAPTION_LENGTH + 1;
			i = SIZE_MAX; /* restarts the loop */
		}
	}
	canvas->captions[canvas->caption_count++] = (struct caption){ is_sloped, across, along };
	return along;
}

/* gnuplot's SVG terminal reuses the previous dash pattern unless the line width changes, so the width alternates
 * imperceptibly. */
static void write_line(struct canvas *canvas, size_t roof_index, double x, double y, double to_x, double to_y,
                       const char *dashes)
{
	fprintf(canvas->out,
	        "set arrow from %.6g, %.6g to %.6g, %.6g nohead %s linewidth %.2f linecolor rgb %s dashtype %s\n", x, y,
	        to_x, to_y, canvas->roofline->summary->dots.count > CARM_DOT_LIMIT ? "front" : "back",
	        canvas->line_count++ % 2 ? 1.41 : 1.4, roof_colours[roof_index], dashes);
}

static void write_slope(struct canvas *canvas, size_t roof_index, enum carm_level level)
{
	static const char *const dashes[CARM_LEVEL_COUNT] = { "solid", "solid", "(10, 8)", "(1, 7)" };
	const struct frame *frame = &canvas->frame;
	const struct carm_roof *roof = &canvas->roofline->roofs[roof_index];
	const double log2_bandwidth = log2(roof->gbps[level]), from = fmax(frame->x.min, frame->y.min - log2_bandwidth);
	const double to = fmin(frame->x.max, fmin(frame->y.max, log2(roof->peak_gflops)) - log2_bandwidth);

	if (from >= to)
		return;
	write_line(canvas, roof_index, from, from + log2_bandwidth, to, to + log2_bandwidth, dashes[level]);
	const double x = get_pixel_x(frame, from), y = get_pixel_y(frame, from + log2_bandwidth);
	const double angle = atan2(get_pixel_y(frame, to + log2_bandwidth) - y, get_pixel_x(frame, to) - x),
		     c = cos(angle), s = sin(angle);
	const double shift =
		reserve_caption(canvas, true, y * c - x * s, x * c + y * s + LINE_HEIGHT) - (x * c + y * s);

	if (!canvas->roofline->has_captions || x + shift * c > get_pixel_x(frame, to))
		return;
	begin_label(canvas,
	            canvas->roofline->roof_count > 1
	                    ? text_copy(carm_level_names[level])
	                    : text_format("%s %.4g GB/s", carm_level_names[level], roof->gbps[level]),
	            x + shift * c - 8 * s, y + shift * s + 8 * c);
	fprintf(canvas->out, "left rotate by %.0f font small textcolor rgb %s\n", angle * 180 / M_PI,
	        roof_colours[roof_index]);
}

static void write_peak(struct canvas *canvas, size_t roof_index, double gflops, const char *name, const char *dashes)
{
	const struct frame *frame = &canvas->frame;
	const double *gbps = canvas->roofline->roofs[roof_index].gbps, y = log2(gflops);
	const double fastest = fmax(fmax(gbps[CARM_L1], gbps[CARM_L2]), fmax(gbps[CARM_L3], gbps[CARM_DRAM]));
	const double from = fmax(frame->x.min, y - log2(fastest));

	if (!is_in_frame(frame, from, y))
		return;
	write_line(canvas, roof_index, from, y, frame->x.max, y, dashes);
	if (!canvas->roofline->has_captions || canvas->roofline->roof_count > 1)
		return;
	/* The caption of the lower peak is below its line, so that the upper line does not cross it. */
	const double height =
		get_pixel_y(frame, y) + (gflops < canvas->roofline->roofs[roof_index].peak_gflops ? -9 : 8);

	begin_label(canvas, text_format("%s %.4g GFLOP/s", name, gflops),
	            frame->right - reserve_caption(canvas, false, height, 2), height);
	fprintf(canvas->out, "right font small textcolor rgb %s\n", roof_colours[roof_index]);
}

static void write_subtitle(const struct canvas *canvas, size_t roof_index, size_t line, char *text)
{
	begin_label(canvas, text, MARGIN_LEFT, canvas->roofline->height - 42 - LINE_HEIGHT * (double)line);
	fprintf(canvas->out, "left font small textcolor rgb %s\n", roof_index ? roof_colours[roof_index] : "muted");
}

/* With two roofs the lines cross the captions, so the bandwidths and peaks are listed under the title. */
static void write_roof(struct canvas *canvas, size_t roof_index)
{
	const struct carm_roof *roof = &canvas->roofline->roofs[roof_index];
	const bool is_single_roof = canvas->roofline->roof_count == 1;
	AUTO_FREE char *name = carm_roof_format_name(roof);

	for (enum carm_level level = 0; level < CARM_LEVEL_COUNT; level++)
		if (roof->gbps[level] > 0)
			write_slope(canvas, roof_index, level);
	write_peak(canvas, roof_index, roof->peak_gflops, "Peak", "solid");
	if (is_single_roof && roof->non_fma_gflops > 0 && roof->non_fma_gflops < roof->peak_gflops)
		write_peak(canvas, roof_index, roof->non_fma_gflops, "No FMA", "(10, 6, 1, 6)");
	write_subtitle(canvas, roof_index, 2 * roof_index,
	               text_format("Roof%s: %s", roof->is_per_thread ? " per thread" : "", name));
	if (!is_single_roof)
		write_subtitle(canvas, roof_index, 2 * roof_index + 1, carm_roof_format_limits(roof, 4));
}

/* Frees `text`. */
static void write_key_note(struct canvas *canvas, char *text)
{
	begin_label(canvas, plot_shorten_label(text, KEY_COLUMNS + 4), canvas->frame.right + 16, canvas->key_y);
	fputs("left font small textcolor rgb muted\n", canvas->out);
	canvas->key_y -= LINE_HEIGHT;
	free(text);
}

static void write_key(struct canvas *canvas, const char *text, uint32_t colour, const char *shape)
{
	begin_label(canvas, plot_shorten_label(text, KEY_COLUMNS), canvas->frame.right + 22, canvas->key_y);
	fprintf(canvas->out,
	        "left font small textcolor rgb ink offset 0.8, -0.2 point pointtype %s pointsize 1.3 * dot linecolor "
	        "rgb \"#%06x\"\n",
	        shape, colour);
	canvas->key_y -= LINE_HEIGHT;
}

/* How many of `count` entries fit in the key, above its notes. */
static size_t get_key_capacity(const struct canvas *canvas, size_t count)
{
	return min_size(min_size(count, ROOFLINE_MAX_SHOWN_GROUPS),
	                (size_t)fmax(1, (canvas->key_y - MARGIN_BOTTOM) / LINE_HEIGHT - 6));
}

static void write_category_key(struct canvas *canvas)
{
	const struct carm_summary *summary = canvas->roofline->summary;
	const struct carm_header *header = canvas->roofline->summary->header;
	const bool is_by_thread = summary->colouring == COLOUR_THREAD;
	const size_t count = is_by_thread ? header->threads.strings.count : summary->groups.count;
	size_t shown = 0;

	write_key_note(canvas, text_copy(is_by_thread ? "Thread" : header->window));
	for (const size_t capacity = get_key_capacity(canvas, count); shown < capacity; shown++) {
		if (is_by_thread)
			write_key(canvas, header->threads.strings.items[shown], carm_get_thread_colour((uint32_t)shown),
			          "round");
		else if (summary->groups.items[shown].colour != CARM_GREY)
			write_key(canvas, summary->groups.items[shown].name, summary->groups.items[shown].colour,
			          "round");
		else
			break;
	}
	AUTO_FREE char *rest = text_format("%zu more", count - shown);

	if (shown < count && !is_by_thread && summary->groups.items[shown].colour == CARM_GREY)
		write_key(canvas, rest, CARM_GREY, "round");
	else if (shown < count)
		write_key_note(canvas, text_copy(rest));
}

static void write_scale_key(struct canvas *canvas)
{
	static const char *const titles[] = { [COLOUR_AGE] = "Start",
		                              [COLOUR_PRECISION] = "Double precision",
		                              [COLOUR_LDST] = "Loads",
		                              [COLOUR_ISA] = "ISA, mixed by FLOPs" };
	const enum carm_colouring colouring = canvas->roofline->summary->colouring;

	write_key_note(canvas, text_copy(titles[colouring]));
	for (uint32_t i = 0; i < (colouring == COLOUR_ISA ? CARM_ISA_COUNT : KEY_STEPS); i++) {
		const double fraction = i / (KEY_STEPS - 1.0);
		double percents[KEY_STEPS] = {};
		char text[8];

		percents[i] = 100;
		snprintf(text, sizeof text, "%.0f%%", 100 * fraction);
		if (colouring == COLOUR_ISA)
			write_key(canvas, carm_isa_names[i], carm_get_isa_colour(percents), "round");
		else if (colouring == COLOUR_AGE)
			write_key(canvas,
			          units_format_time(fraction * (double)canvas->roofline->summary->header->end_ns).text,
			          carm_get_age_colour(fraction), "round");
		else
			write_key(canvas, text,
			          carm_get_share_colour(colouring == COLOUR_LDST ? CARM_LOAD_SHARE : CARM_DP_SHARE,
			                                100 * fraction),
			          "round");
	}
}

static void write_sum(const struct canvas *canvas, const struct carm_group *group, uint32_t colour)
{
	const double x = log2(group->sum.values[CARM_AI]), y = log2(group->sum.values[CARM_GFLOPS]);

	if (!is_in_frame(&canvas->frame, x, y))
		return;
	fprintf(canvas->out,
	        "set label at %.6g, %.6g front point pointtype diamond pointsize 2 * dot linecolor rgb \"#%06x\"\n", x,
	        y, colour);
	fprintf(canvas->out,
	        "set label at %.6g, %.6g front point pointtype outline pointsize 2 * dot linecolor rgb ink\n", x, y);
}

static void write_sums_and_key(struct canvas *canvas)
{
	const struct carm_summary *summary = canvas->roofline->summary;
	const bool by_value = summary->colouring == COLOUR_WINDOW;

	if (by_value || (summary->colouring == COLOUR_THREAD && summary->dots.count))
		write_category_key(canvas);
	else if (summary->dots.count)
		write_scale_key(canvas);
	for (size_t i = by_value ? min_size(summary->groups.count, ROOFLINE_MAX_SHOWN_GROUPS) : 0; i-- > 0;)
		write_sum(canvas, &summary->groups.items[i], summary->groups.items[i].colour);
	if (!by_value)
		write_sum(canvas, &summary->total, 0xffffff);
	canvas->key_y -= LINE_HEIGHT / 2.0;
	write_key(canvas, by_value ? "sum of a region" : "sum of all", 0x1c2430, "outline");
	write_key_note(canvas, text_format("%zu point%s", summary->dots.count, summary->dots.count == 1 ? "" : "s"));
	if (summary->dots.count > CARM_DOT_LIMIT)
		write_key_note(canvas, text_copy("denser is more time"));
	if (summary->hidden_count)
		write_key_note(canvas,
		               text_format("%llu lack an intensity", (unsigned long long)summary->hidden_count));
}

constexpr size_t BIN_COLUMNS = 160;
constexpr size_t BIN_ROWS = 110;
constexpr double MIN_OPACITY = 50;
constexpr double DECADES = 4;

struct bin {
	double weight;
	double channels[3];       /* weighted sums */
	uint32_t majority_colour; /* Boyer-Moore vote: the colour with over half of the weight, if any */
	double majority_margin;
};

static void add_to_bin(struct bin *bin, uint32_t colour, double weight)
{
	bin->weight += weight;
	for (uint32_t i = 0; i < 3; i++)
		bin->channels[i] += weight * (colour >> (16 - 8 * i) & 255);
	bin->majority_margin += colour == bin->majority_colour ? weight : -weight;
	if (bin->majority_margin < 0) {
		bin->majority_colour = colour;
		bin->majority_margin = -bin->majority_margin;
	}
}

static size_t get_bin_index(double value, struct roofline_range range, size_t count)
{
	return min_size((size_t)((value - range.min) / (range.max - range.min) * (double)count), count - 1);
}

/* The opacity of a bin is logarithmic in its time. Categorical colours are not blended. */
static void write_density(const struct carm_summary *summary, const struct frame *frame, struct plot *plot)
{
	const bool mixes = summary->colouring != COLOUR_WINDOW && summary->colouring != COLOUR_THREAD;
	AUTO_FREE struct bin *bins = memory_alloc(BIN_COLUMNS * BIN_ROWS, sizeof *bins);
	double max_weight = 0;

	for (const struct carm_dot *dot = summary->dots.items; dot < summary->dots.items + summary->dots.count; dot++) {
		if (!is_in_frame(frame, dot->x, dot->y))
			continue;
		struct bin *bin = &bins[get_bin_index(dot->y, frame->y, BIN_ROWS) * BIN_COLUMNS +
		                        get_bin_index(dot->x, frame->x, BIN_COLUMNS)];

		add_to_bin(bin, dot->colour, dot->weight);
		max_weight = bin->weight > max_weight ? bin->weight : max_weight;
	}
	plot_set_number(plot, "columns", BIN_COLUMNS);
	plot_set_number(plot, "rows", BIN_ROWS);
	plot_set_number(plot, "x_least", frame->x.min);
	plot_set_number(plot, "x_span", frame->x.max - frame->x.min);
	plot_set_number(plot, "y_least", frame->y.min);
	plot_set_number(plot, "y_span", frame->y.max - frame->y.min);
	fputs("# column, row, red, green, blue, opacity\n", plot->data.stream);
	for (size_t i = 0; i < BIN_COLUMNS * BIN_ROWS; i++) {
		const struct bin *bin = &bins[i];
		const double strength = bin->weight > 0 ? fmax(0, 1 + log10(bin->weight / max_weight) / DECADES) : 0;

		fprintf(plot->data.stream, "%zu\t%zu", i % BIN_COLUMNS, i / BIN_COLUMNS);
		for (uint32_t c = 0; c < 3; c++)
			fprintf(plot->data.stream, "\t%ld",
			        mixes && bin->weight > 0 ? lrint(bin->channels[c] / bin->weight)
			                                 : (long)(bin->majority_colour >> (16 - 8 * c) & 255));
		fprintf(plot->data.stream, "\t%ld\n",
		        bin->weight > 0 ? lrint(MIN_OPACITY + (255 - MIN_OPACITY) * strength) : 0);
	}
}

static void write_dots(const struct carm_summary *summary, const struct frame *frame, struct plot *plot)
{
	plot_set_number(plot, "dots", (double)summary->dots.count);
	if (summary->dots.count > CARM_DOT_LIMIT) {
		write_density(summary, frame, plot);
		return;
	}
	fputs("# FLOP/byte, GFLOP/s, colour\n", plot->data.stream);
	for (size_t i = 0; i < summary->dots.count; i++)
		fprintf(plot->data.stream, "%.7g\t%.7g\t0x%06x\n", summary->first_points.items[i].values[CARM_AI],
		        summary->first_points.items[i].values[CARM_GFLOPS], summary->dots.items[i].colour);
}

static void write_script(struct canvas *canvas)
{
	const struct roofline *roofline = canvas->roofline;
	const struct frame *frame = &canvas->frame;
	AUTO_FREE char *title =
		text_format("Cache-aware roofline of %s", path_get_basename(roofline->summary->header->trace));

	fputs("# Both axes hold binary logarithms.\nround = 7; outline = 12; diamond = 13\n", canvas->out);
	fprintf(canvas->out,
	        "set margins at screen %.1f / width, at screen %.1f / width, at screen %.1f / height, at screen %.1f / "
	        "height\n",
	        frame->left, frame->right, frame->bottom, frame->top);
	write_axis(canvas, 'x', frame->x, frame->right - frame->left);
	write_axis(canvas, 'y', frame->y, frame->top - frame->bottom);
	begin_label(canvas,
	            plot_shorten_label(roofline->title ? roofline->title : title,
	                               (roofline->width - MARGIN_LEFT) / (LETTER_WIDTH + 1)),
	            MARGIN_LEFT, roofline->height - 20);
	fputs("left font large textcolor rgb ink\n", canvas->out);
	for (size_t i = 0; i < roofline->roof_count; i++)
		write_roof(canvas, i);
	write_sums_and_key(canvas);
	write_dots(roofline->summary, frame, &canvas->plot);
}

int roofline_write_script(const struct roofline *roofline, struct plots *plots, const char *name, struct error *error)
{
	struct canvas canvas = { roofline, compute_frame(roofline) };

	if (plot_open(&canvas.plot, plots, name, roofline->width, roofline->height, error) < 0)
		return -1;
	canvas.out = canvas.plot.script.stream;
	canvas.key_y = canvas.frame.top - LINE_HEIGHT / 2.0;
	write_script(&canvas);
	return plot_close(&canvas.plot, "gnuplot/roofline.gp", error);
}

static void write_tooltip(FILE *out, const struct carm_point *point, const struct carm_header *header)
{
	const double *values = point->values;

	fprintf(out, "<title>%s at %s for %s\n%.4g FLOP/byte, %.4g GFLOP/s",
	        point->thread == CARM_ALL_THREADS ? "all threads" : header->threads.strings.items[point->thread],
	        units_format_time((double)point->start_ns).text, units_format_time((double)point->dur_ns).text,
	        values[CARM_AI], values[CARM_GFLOPS]);
	if (!isnan(values[CARM_LOAD_PCT]))
		fprintf(out, "\n%.1f%% loads", values[CARM_LOAD_PCT]);
	if (!isnan(values[CARM_DP_PCT]))
		fprintf(out, "\n%.1f%% DP", values[CARM_DP_PCT]);
	for (size_t isa = 0; isa < CARM_ISA_COUNT; isa++)
		if (values[CARM_SCALAR_PCT + isa] > 0)
			fprintf(out, ", %.1f%% %s", values[CARM_SCALAR_PCT + isa], carm_isa_names[isa]);
	if (!isnan(values[CARM_WIN_VALUE])) {
		AUTO_FREE char *name = carm_format_window_value(header, values[CARM_WIN_VALUE]);
		AUTO_FREE char *shorter = plot_shorten_label(name, 60);

		markup_printf(out, "\n%s (%.15g)", shorter, values[CARM_WIN_VALUE]);
	}
	fputs("</title>", out);
}

/* gnuplot's tooltips require JavaScript, so this adds an invisible circle with a <title> over each dot. */
int roofline_add_titles(const struct roofline *roofline, const char *path, struct error *error)
{
	const struct carm_summary *summary = roofline->summary;
	struct output output;

	if (summary->dots.count > CARM_DOT_LIMIT)
		return 0;
	const struct frame frame = compute_frame(roofline);
	AUTO_FREE char *svg = stream_load(path, SIZE_MAX, nullptr, error);

	if (!svg)
		return -1;
	const char *end = strstr(svg, "</svg>");

	if (!end)
		return FAIL(error, "%s: gnuplot's output has no </svg> tag", path);
	if (output_open(&output, path, error) < 0)
		return -1;
	fprintf(output.stream, "%.*s<g fill=\"none\" pointer-events=\"all\">\n", (int)(end - svg), svg);
	for (size_t i = 0; i < summary->dots.count; i++) {
		const struct carm_dot *dot = &summary->dots.items[i];

		if (!is_in_frame(&frame, dot->x, dot->y))
			continue;
		fprintf(output.stream, "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"5\">", get_pixel_x(&frame, dot->x),
		        roofline->height - get_pixel_y(&frame, dot->y));
		write_tooltip(output.stream, &summary->first_points.items[i], summary->header);
		fputs("</circle>\n", output.stream);
	}
	fprintf(output.stream, "</g>\n%s", end);
	return output_close(&output, error);
}

enum plots_result roofline_draw(const struct roofline *roofline, struct plots *plots, const char *name,
                                struct error *error)
{
	enum plots_result result =
		roofline_write_script(roofline, plots, name, error) < 0 ? PLOTS_FAILED : plots_draw(plots, error);
	AUTO_FREE char *path = text_format("%s/%s.svg", plots->directory, name);

	if (result == PLOTS_DRAWN && plots_has_format(plots, PLOT_SVG) &&
	    roofline_add_titles(roofline, path, error) < 0)
		result = PLOTS_FAILED;
	return result;
}
