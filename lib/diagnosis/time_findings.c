/* Findings on the time intervals and regions in which time is lost. */
#include "diagnosis/context.h"

#include "metrics/regions.h"
#include "metrics/startup.h"

#include <math.h>

/* Shares of the runtime. */
constexpr double MIN_LOSS_SHARE = 0.05;
constexpr double DOMINANT_SHARE = 0.9;

constexpr double REGION_CONTRAST_POINTS = 10;
constexpr double PHASE_CONTRAST_POINTS = 25;

struct finding time_find_untraced(const struct diagnosis_context *context)
{
	const double untraced = context->detail.untraced;

	if (!(untraced > MIN_LOSS_SHARE * context->runtime))
		return (struct finding){};
	struct finding finding = { FINDING_UNTRACED, .lost = untraced };

	text_append(&finding.text,
	            "Tracing was off for at least %s of %s. That time is unknown, but the table counts it as lost; "
	            "--focus tracing leaves it out.",
	            run_format_time(context->run, untraced).text, run_format_time(context->run, context->runtime).text);
	return finding;
}

/* The values of the subject from MPI_Init to MPI_Finalize, each with that of the whole run if it is distorted. */
static struct string_list list_phase_values(const struct diagnosis_context *context)
{
	static const struct {
		const char *name;
		enum metric_id id;
		double below; /* unless it is distorted, it is listed only under this */
	} efficiencies[] = {
		{ "global efficiency", METRIC_GLOBAL_EFF, INFINITY },
		{ "parallel efficiency", METRIC_PARALLEL_EFF, INFINITY },
		{ "load balance", METRIC_LOAD_BALANCE, FAULT_BELOW_PERCENT },
		{ "communication efficiency", METRIC_COMM_EFF, FAULT_BELOW_PERCENT },
		{ "computation scalability", METRIC_COMP_SCALE, INFINITY },
		{ "host global efficiency", METRIC_HOST_GLOBAL_EFF, INFINITY },
		{ "device global efficiency", METRIC_DEV_GLOBAL_EFF, INFINITY },
	};
	const struct analysis *phase = context->analysis->mpi_phase;
	const struct cell *cells = phase->subject->cells;
	const double speedup = cells[METRIC_SPEEDUP].value;
	struct string_list values = {};

	for (size_t i = 0; i < COUNT_OF(efficiencies); i++) {
		const enum metric_id id = efficiencies[i].id;
		const double inside = cells[id].value, full_value = context_get_value(context, id);
		const char *name = efficiencies[i].name, *verb = values.count ? "" : " is";

		/* The global efficiency of a single run is its parallel efficiency. */
		if (!phase->is_block_selected[metrics[id].block] ||
		    (id == METRIC_GLOBAL_EFF && phase->columns.count == 1))
			continue;
		if (fabs(inside - full_value) >= STARTUP_DISTORTION_POINTS)
			string_list_add(&values, "%s%s %.1f%% (not %.1f%%)", name, verb, inside, full_value);
		else if (inside < efficiencies[i].below)
			string_list_add(&values, "%s%s %.1f%%", name, verb, inside);
	}
	if (!isnan(speedup))
		string_list_add(&values, "speedup %.*f", speedup < 10 ? 2 : 1, speedup);
	return values;
}

struct finding time_make_startup_finding(const struct diagnosis_context *context)
{
	const struct column *distorted = startup_get_distorted_column(context->analysis);
	const bool is_subject = distorted == context->column;
	struct finding finding = { FINDING_START_UP, .lost = startup_get_time(context->column) };
	[[gnu::cleanup(string_list_free)]] struct string_list values = list_phase_values(context);

	text_append(&finding.text, "Start-up and shutdown take %s of %s%s%s and distort the table of the whole run.",
	            run_format_time(context->run, startup_get_time(distorted)).text,
	            run_format_time(context->run, distorted->run->raw[RAW_RUNTIME]).text, is_subject ? "" : " in ",
	            is_subject ? "" : distorted->run->trace);
	text_append(&finding.text, " From MPI_Init to MPI_Finalize");
	for (size_t i = 0; i < values.count; i++)
		text_append(&finding.text, "%s %s", i && i + 1 == values.count ? " and" : ",", values.items[i]);
	text_append(&finding.text, "; the diagnosis is about that phase, which --focus mpi measures alone.");
	return finding;
}

/* A region that is no worse than the rest of the run only repeats the table. */
static bool is_outlier_region(const struct diagnosis_context *context, const struct ranked_region *region)
{
	const double parallel = region_get_value(region, METRIC_PARALLEL_EFF);
	const double rest =
		(context->runtime * context_get_value(context, METRIC_PARALLEL_EFF) - region->runtime * parallel) /
		(context->runtime - region->runtime);

	/* If the region idles more than the run, threads computed outside it, which its metrics count as idle time. */
	if (DOMINANT_SHARE * region->runtime * (100 - parallel) >
	    context->runtime * (100 - context_get_value(context, METRIC_PARALLEL_EFF)))
		return false;
	return rest - parallel >= REGION_CONTRAST_POINTS ||
	       context_get_value(context, METRIC_COMP_SCALE) - region_get_value(region, METRIC_COMP_SCALE) >=
	               REGION_CONTRAST_POINTS;
}

/* Regions are measured over the whole run. One that loses more than all of the MPI phase loses it in start-up. */
static bool is_start_up_region(const struct diagnosis_context *context, const struct ranked_region *region)
{
	const double efficiency =
		fmin(context_get_value(context, METRIC_GLOBAL_EFF), context_get_value(context, METRIC_PARALLEL_EFF));

	return context->is_mpi_phase && DOMINANT_SHARE * region->lost > context->runtime * (1 - efficiency / 100);
}

static bool is_candidate_region(const struct diagnosis_context *context, const struct ranked_region *region)
{
	return !region->detail.any && region->lost >= MIN_LOSS_SHARE * context->runtime &&
	       region->runtime < DOMINANT_SHARE * context->runtime && !is_start_up_region(context, region) &&
	       is_outlier_region(context, region);
}

struct finding time_find_region(const struct diagnosis_context *context)
{
	const struct ranked_region *worst = nullptr;
	double max_lost = 0;

	/* A caller's loss includes that of its callees, so a much shorter region with most of the loss is preferred. */
	for (size_t i = 0; i < context->analysis->regions.count; i++) {
		const struct ranked_region *region = &context->analysis->regions.items[i];

		if (!is_candidate_region(context, region))
			continue;
		max_lost = fmax(max_lost, region->lost);
		if (!worst ||
		    (region->lost > DOMINANT_SHARE * max_lost && region->runtime < DOMINANT_SHARE * worst->runtime))
			worst = region;
	}
	if (!worst)
		return (struct finding){};
	struct finding finding = { FINDING_REGION, .lost = worst->lost, .value = INFINITY, .region = worst->name };

	for (size_t i = 0; i < REGION_METRIC_COUNT; i++) {
		const enum metric_id id = region_metrics[i];

		if (id != METRIC_GLOBAL_EFF && id != METRIC_PARALLEL_EFF && worst->values[i] < finding.value) {
			finding.metric = id;
			finding.value = worst->values[i];
		}
	}
	text_append(&finding.text, "Region \"%s\" loses %s of its %s.", worst->name,
	            run_format_time(context->run, worst->lost).text,
	            run_format_time(context->run, worst->runtime).text);
	if (finding.metric != METRIC_NONE)
		text_append(&finding.text, " %s there is %.0f%%.", metrics[finding.metric].label, finding.value);
	return finding;
}

/* Consecutive slices. */
struct slice_range {
	double begin, end, runtime, idle;
};

static void extend_range(struct slice_range *range, const struct detail_slice *slice)
{
	if (range->runtime == 0)
		range->begin = slice->begin;
	range->end = slice->end;
	range->runtime += slice->runtime;
	range->idle += slice->runtime - slice->useful_avg;
}

/* Start-up and shutdown have their own finding. */
static bool is_usable_slice(const struct detail *detail, const struct detail_slice *slice)
{
	return slice->runtime > 0 && slice->useful_avg >= 0 && slice->end > slice->begin &&
	       !(slice->begin < detail->mpi_begin) && !(slice->end > detail->mpi_end);
}

/* The range whose idle time most exceeds `idle_share` of its runtime. */
static struct slice_range find_worst_range(const struct detail *detail, double idle_share)
{
	struct slice_range worst = {}, current = {};

	for (size_t i = 0; i < detail->slices.count; i++) {
		if (!is_usable_slice(detail, &detail->slices.items[i]))
			continue;
		if (current.idle <= idle_share * current.runtime)
			current = (struct slice_range){};
		extend_range(&current, &detail->slices.items[i]);
		if (current.idle - idle_share * current.runtime > worst.idle - idle_share * worst.runtime)
			worst = current;
	}
	return worst;
}

struct finding time_find_slices(const struct diagnosis_context *context)
{
	struct slice_range all = {};

	for (size_t i = 0; i < context->detail.slices.count && !run_has_devices(context->run); i++)
		if (is_usable_slice(&context->detail, &context->detail.slices.items[i]))
			extend_range(&all, &context->detail.slices.items[i]);
	if (all.runtime == 0)
		return (struct finding){};
	const struct slice_range worst = find_worst_range(&context->detail, all.idle / all.runtime);
	const double inside = 100 * (1 - worst.idle / worst.runtime);
	const double elsewhere = 100 * (1 - (all.idle - worst.idle) / (all.runtime - worst.runtime));
	const double lost = worst.runtime * (1 - inside / elsewhere);

	if (!(elsewhere - inside >= PHASE_CONTRAST_POINTS) || worst.idle < all.idle / 2 ||
	    worst.runtime > DOMINANT_SHARE * all.runtime || lost < MIN_LOSS_SHARE * context->runtime)
		return (struct finding){};
	struct finding finding = { FINDING_PHASE,   .lost = lost,         .metric = METRIC_PARALLEL_EFF,
		                   .value = inside, .begin = worst.begin, .end = worst.end };

	text_append(
		&finding.text,
		"The phase from %s to %s has a parallel efficiency of %.0f%%, against %.0f%% elsewhere, which costs "
		"%s.",
		worst.begin > 0 ? run_format_time(context->run, worst.begin).text : "the start",
		run_format_time(context->run, worst.end).text, inside, elsewhere,
		run_format_time(context->run, lost).text);
	return finding;
}
