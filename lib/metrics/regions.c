#include "metrics/regions.h"

#include "base/string_table.h"
#include "base/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const enum metric_id region_metrics[REGION_METRIC_COUNT] = { METRIC_GLOBAL_EFF, METRIC_PARALLEL_EFF,
	                                                     METRIC_LOAD_BALANCE, METRIC_COMM_EFF, METRIC_COMP_SCALE };

/* How specifically a name identifies a region, in ascending order. */
enum match_level { MATCH_NONE, MATCH_PART, MATCH_LONG_FORM, MATCH_TYPE_LABEL, MATCH_QUALIFIED, MATCH_EXACT };

static enum match_level match_region_name(const struct detail_region *region, const char *name)
{
	if (!region->name)
		return MATCH_NONE;
	const char *bracket = strstr(region->name, " [");
	const size_t length = strlen(name);
	char *rest;

	if (strcmp(region->name, name) == 0)
		return MATCH_EXACT;
	if (strtoll(name, &rest, 10) == region->type && *rest == ':' && strcmp(rest + 1, region->name) == 0)
		return MATCH_QUALIFIED;
	if (region->any && region->type_label && strcmp(region->type_label, name) == 0)
		return MATCH_TYPE_LABEL;
	if (bracket && strncmp(bracket + 2, name, length) == 0 && strcmp(bracket + 2 + length, "]") == 0)
		return MATCH_LONG_FORM;
	return strcasestr(region->name, name) ? MATCH_PART : MATCH_NONE;
}

int regions_require(const struct analysis *analysis, struct error *error)
{
	for (size_t i = 0; i < analysis->columns.count; i++)
		if (detail_count_regions(analysis->columns.items[i].full_run))
			return 0;
	return FAIL(error, "no run has regions; measure the traces with prv-rawdata --region-type TYPE");
}

/* Sets `column->region` to the best match. Sets `partial_match`, if it is nullptr, to a name that contains `name`. */
static int select_in_column(struct column *column, const char *name, const char **partial_match, struct error *error)
{
	struct detail_region conflict = {};
	enum match_level best = MATCH_PART;

	for (size_t i = 0; i < detail_count_regions(column->full_run); i++) {
		const struct detail_region region = detail_get_region(column->full_run->summary, i);
		const enum match_level level = match_region_name(&region, name);

		if (level == MATCH_PART && !*partial_match)
			*partial_match = region.name;
		if (level == best && level > MATCH_PART)
			conflict = region;
		if (level > best) {
			best = level;
			column->region = region;
			column->region_index = i;
			conflict.name = nullptr;
		}
	}
	if (conflict.name)
		return FAIL(error, "%s: two regions are named '%s'; give '%lld:%s' or '%lld:%s'",
		            column->full_run->trace, name, (long long)column->region.type, column->region.name,
		            (long long)conflict.type, conflict.name);
	return 0;
}

int regions_select(struct analysis *analysis, const char *name, struct error *error)
{
	const char *partial_match = nullptr;
	bool is_found = false;

	if (regions_require(analysis, error) < 0)
		return -1;
	for (size_t i = 0; i < analysis->columns.count; i++) {
		if (select_in_column(&analysis->columns.items[i], name, &partial_match, error) < 0)
			return -1;
		is_found |= analysis->columns.items[i].region.name != nullptr;
	}
	if (is_found)
		return 0;
	if (partial_match)
		return FAIL(error, "no run has a region named '%s', but there is '%s'; --regions lists them", name,
		            partial_match);
	return FAIL(error, "no run has a region named '%s'; --regions lists them", name);
}

static bool repeats_previous_regions(const struct analysis *analysis, size_t index)
{
	const struct column *column = &analysis->columns.items[index];

	return index && column->full_run->summary == column[-1].full_run->summary;
}

/* The names that two event types share within a run. */
static struct string_table find_shared_names(const struct analysis *analysis)
{
	struct string_table shared = {};

	for (size_t i = 0; i < analysis->columns.count; i++) {
		const struct run *run = analysis->columns.items[i].full_run;
		struct string_table seen = {};

		if (repeats_previous_regions(analysis, i))
			continue;
		for (size_t j = 0; j < detail_count_regions(run); j++) {
			const char *name = detail_get_region(run->summary, j).name;
			const size_t seen_count = seen.strings.count;

			if (name && string_table_add(&seen, string_view_from(name)) < seen_count)
				string_table_add(&shared, string_view_from(name));
		}
		string_table_free(&seen);
	}
	return shared;
}

/* Appends the regions of `run` that are not in `names`, which has the indices of `analysis->regions`. For the others,
 * sets the item of `entries` at that index, unless `entries` is nullptr. */
static void add_regions(struct analysis *analysis, const struct run *run, const struct string_table *shared,
                        struct string_table *names, const struct rawdata **entries)
{
	const bool is_subject = run == analysis->subject->full_run;
	const struct rawdata *document =
		(is_subject || entries) && detail_count_regions(run) ? run_get_document(run) : run->summary;

	for (size_t i = 0; i < detail_count_regions(run); i++) {
		const struct detail_region region = detail_get_region(document, i);

		if (!region.name)
			continue;
		char *name = string_table_find(shared, string_view_from(region.name)) == MAP_ABSENT
		                     ? text_copy(region.name)
		                     : text_format("%lld:%s", (long long)region.type, region.name);
		const size_t index = string_table_add(names, string_view_from(name));

		if (index == analysis->regions.count) {
			VECTOR_PUSH(&analysis->regions, (struct ranked_region){ name, region, is_subject });
			continue;
		}
		if (entries)
			entries[index] = region.entry;
		free(name);
	}
}

double region_get_value(const struct ranked_region *region, enum metric_id id)
{
	for (size_t i = 0; i < REGION_METRIC_COUNT; i++)
		if (region_metrics[i] == id)
			return region->values[i];
	return NAN;
}

static void compute_region_metrics(const struct analysis *analysis, struct ranked_region *region,
                                   const struct rawdata *reference_entry)
{
	const struct run run =
		run_make_part(analysis->subject->full_run, region->is_present ? region->detail.entry : nullptr);
	const struct run reference = run_make_part(analysis->columns.items[0].full_run, reference_entry);
	struct comparison comparison = analysis->subject->comparison;

	comparison.run = &run;
	comparison.reference = comparison.reference ? &reference : nullptr;
	for (size_t i = 0; i < REGION_METRIC_COUNT; i++)
		region->values[i] = formula_evaluate(region_metrics[i], &comparison).value;
	const double efficiency = region_get_value(region, METRIC_PARALLEL_EFF) / 100 *
	                          fmin(region_get_value(region, METRIC_COMP_SCALE) / 100, 1);

	region->runtime = run.raw[RAW_RUNTIME];
	region->lost = region->runtime * (efficiency > 1 ? 0 : 1 - efficiency);
	if (!region->is_present)
		region->detail.count = NAN;
}

static int compare_regions(const void *first, const void *second)
{
	const struct ranked_region *a = first, *b = second;
	const double a_lost = isnan(a->lost) ? -1 : a->lost, b_lost = isnan(b->lost) ? -1 : b->lost;
	const double a_runtime = fmax(a->runtime, -1), b_runtime = fmax(b->runtime, -1);

	if (a->detail.any != b->detail.any)
		return a->detail.any ? 1 : -1;
	if (isnan(a->lost) && isnan(b->lost) && a_runtime != b_runtime)
		return (a_runtime < b_runtime) - (a_runtime > b_runtime);
	return a_lost != b_lost ? (a_lost < b_lost) - (a_lost > b_lost) : strcmp(a->name, b->name);
}

void regions_rank(struct analysis *analysis)
{
	const struct run *subject = analysis->subject->full_run, *reference = analysis->columns.items[0].full_run;
	AUTO_FREE const struct rawdata **reference_entry = memory_alloc(
		detail_count_regions(subject) + detail_count_regions(reference) + 1, sizeof(struct rawdata *));
	struct string_table shared = find_shared_names(analysis), names = {};

	add_regions(analysis, subject, &shared, &names, nullptr);
	add_regions(analysis, reference, &shared, &names, reference_entry);
	for (size_t i = 1; i < analysis->columns.count; i++)
		if (analysis->columns.items[i].full_run != subject && !repeats_previous_regions(analysis, i))
			add_regions(analysis, analysis->columns.items[i].full_run, &shared, &names, nullptr);
	for (size_t i = 0; i < analysis->regions.count; i++)
		compute_region_metrics(analysis, &analysis->regions.items[i],
		                       analysis->regions.items[i].is_present ? reference_entry[i] : nullptr);
	if (analysis->regions.count)
		qsort(analysis->regions.items, analysis->regions.count, sizeof *analysis->regions.items,
		      compare_regions);
	string_table_free(&names);
	string_table_free(&shared);
}
