#include "carm/point_summary.h"

#include "base/text.h"
#include "carm/palette.h"

#include <math.h>
#include <stdckdint.h>

char *carm_format_window_value(const struct carm_header *header, double value)
{
	const struct carm_legend_entry *entry = carm_legend_find(&header->legend, value);

	if (entry && entry->min == entry->max)
		return text_copy(entry->label);
	return isnan(value) ? text_copy("(no value)") : text_format("%.15g", value);
}

static uint32_t get_dot_colour(const struct carm_summary *summary, const struct carm_point *point, uint32_t group_id)
{
	switch (summary->colouring) {
	case COLOUR_WINDOW:
		return group_id;
	case COLOUR_THREAD:
		return carm_get_thread_colour(point->thread);
	case COLOUR_PRECISION:
		return carm_get_share_colour(CARM_DP_SHARE, point->values[CARM_DP_PCT]);
	case COLOUR_LDST:
		return carm_get_share_colour(CARM_LOAD_SHARE, point->values[CARM_LOAD_PCT]);
	case COLOUR_ISA:
		return carm_get_isa_colour(&point->values[CARM_SCALAR_PCT]);
	default:
		return carm_get_age_colour((double)point->start_ns / (double)max_i64(summary->header->end_ns, 1));
	}
}

static struct carm_group create_group(uint32_t id, double value)
{
	struct carm_group group = { { CARM_ALL_THREADS }, id };

	carm_point_clear(&group.sum);
	group.sum.values[CARM_FLOPS] = group.sum.values[CARM_BYTES] = 0;
	group.sum.values[CARM_WIN_VALUE] = value;
	return group;
}

static void add_to_group(struct carm_group *group, const struct carm_point *point)
{
	if (ckd_add(&group->sum.dur_ns, group->sum.dur_ns, point->dur_ns))
		group->sum.dur_ns = INT64_MAX;
	group->sum.values[CARM_FLOPS] += point->values[CARM_FLOPS];
	group->sum.values[CARM_BYTES] += point->values[CARM_BYTES];
}

static struct carm_group *find_or_add_group(struct carm_summary *summary, double value)
{
	uint32_t id = map_get(&summary->value_to_group, carm_make_value_key(value));

	if (id == MAP_ABSENT) {
		id = (uint32_t)summary->groups.count;
		map_put(&summary->value_to_group, carm_make_value_key(value), id);
		VECTOR_PUSH(&summary->groups, create_group(id, value));
	}
	return &summary->groups.items[id];
}

static void add_point(struct carm_summary *summary, const struct carm_point *point)
{
	const double ai = carm_point_get_intensity(point), *values = point->values;

	if (isnan(ai)) {
		summary->hidden_count += values[CARM_FLOPS] > 0;
		return;
	}
	struct carm_group *group =
		find_or_add_group(summary, summary->header->window ? values[CARM_WIN_VALUE]
	                                                           : (double)carm_roof_get_region(summary->roof, ai));
	const struct carm_dot dot = { log2f((float)ai), log2f((float)values[CARM_GFLOPS]), (float)point->dur_ns,
		                      get_dot_colour(summary, point, group->id) };

	add_to_group(group, point);
	add_to_group(&summary->total, point);
	if (!isfinite(dot.x) || !isfinite(dot.y)) {
		summary->hidden_count++;
		return;
	}
	VECTOR_PUSH(&summary->dots, dot);
	if (summary->dots.count <= CARM_DOT_LIMIT)
		VECTOR_PUSH(&summary->first_points, *point);
}

/* Under CARM_SPLIT the sums need the individual counters, so carm-points computes them for the header. */
static void apply_header_sums(struct carm_summary *summary, const struct carm_header *header)
{
	for (size_t i = 0; i + 1 < header->sums.count; i++)
		find_or_add_group(summary, header->sums.items[i].values[CARM_WIN_VALUE])->sum = header->sums.items[i];
	if (!header->window)
		summary->groups.count = 0;
	summary->total.sum = header->sums.items[header->sums.count - 1];
}

static void classify_group(struct carm_group *group, const struct carm_roof *roof)
{
	const double *values = group->sum.values;

	carm_point_compute_rates(&group->sum);
	carm_roof_classify_point(roof, &group->sum);
	group->roof_gflops = values[CARM_ROOF] >= 1 && values[CARM_ROOF] <= (double)CARM_LEVEL_COUNT
	                             ? carm_roof_get_gflops(roof, (enum carm_level)(values[CARM_ROOF] - 1),
	                                                    carm_point_get_intensity(&group->sum))
	                             : NAN;
	group->gain = group->roof_gflops / values[CARM_GFLOPS];
}

static int compare_groups(const void *left, const void *right)
{
	const struct carm_group *a = left, *b = right;

	if (a->sum.dur_ns != b->sum.dur_ns)
		return a->sum.dur_ns > b->sum.dur_ns ? -1 : 1;
	return a->id < b->id ? -1 : 1;
}

static void finalize_groups(struct carm_summary *summary, const struct carm_header *header,
                            const struct carm_roof *roof)
{
	AUTO_FREE uint32_t *colours = memory_alloc(summary->groups.count, sizeof *colours);

	if (summary->groups.count)
		qsort(summary->groups.items, summary->groups.count, sizeof *summary->groups.items, compare_groups);
	for (size_t i = 0; i < summary->groups.count; i++) {
		struct carm_group *group = &summary->groups.items[i];
		const double value = group->sum.values[CARM_WIN_VALUE];
		const struct carm_legend_entry *entry = carm_legend_find(&header->legend, value);

		group->name = header->window ? carm_format_window_value(header, value)
		                             : text_copy(carm_region_codes[(size_t)value - 1].label);
		group->colour = entry && entry->colour != CARM_NO_COLOUR ? entry->colour : carm_get_category_colour(i);
		colours[group->id] = group->colour;
		classify_group(group, roof);
	}
	for (size_t i = 0; summary->colouring == COLOUR_WINDOW && i < summary->dots.count; i++)
		summary->dots.items[i].colour = colours[summary->dots.items[i].colour];
	summary->total.name = text_copy("all");
	classify_group(&summary->total, roof);
}

/* The reason why `colouring` is not available for the stream, or nullptr if it is. */
static const char *get_unavailable_reason(enum carm_colouring colouring, const struct carm_header *header)
{
	if (colouring == COLOUR_WINDOW && !header->window)
		return "has no window to colour by; run carm-points with --window or --window-event";
	if (colouring == COLOUR_LDST && !header->has_loads_and_stores)
		return "cannot be coloured by loads and stores, since the trace does not count both";
	if ((colouring == COLOUR_PRECISION && !header->has_precision) || (colouring == COLOUR_ISA && !header->has_isa))
		return "cannot be coloured as --color requests, since the counters do not distinguish those classes";
	return nullptr;
}

int carm_summary_read(struct carm_summary *summary, struct carm_stream *stream, const struct carm_roof *roof,
                      enum carm_colouring colouring, struct error *error)
{
	const struct carm_header *header = &stream->header;
	struct carm_point point;
	int status;

	if (colouring == COLOUR_AUTO)
		colouring = header->window                       ? COLOUR_WINDOW
		            : header->grouping == CARM_BY_THREAD ? COLOUR_THREAD
		                                                 : COLOUR_AGE;
	*summary = (struct carm_summary){ header, roof, colouring, .total = create_group(0, NAN) };
	if (get_unavailable_reason(colouring, header))
		return FAIL(error, "%s: %s", stream->input.name, get_unavailable_reason(colouring, header));
	while ((status = carm_stream_read_point(stream, &point, error)) > 0)
		add_point(summary, &point);
	if (header->sums.count)
		apply_header_sums(summary, header);
	finalize_groups(summary, header, roof);
	return status;
}

void carm_summary_free(struct carm_summary *summary)
{
	for (size_t i = 0; i < summary->groups.count; i++)
		free(summary->groups.items[i].name);
	free(summary->total.name);
	map_free(&summary->value_to_group);
	free(summary->groups.items);
	free(summary->first_points.items);
	free(summary->dots.items);
}
