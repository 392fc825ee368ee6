#include "metrics/scaling.h"

#include "base/text.h"
#include "metrics/repeats.h"

constexpr double MIN_WEAK_RATIO = 0.9;

/* A run fits neither model if its instructions are off by more than these factors from both. */
constexpr double MAX_STRONG_DEVIATION = 2.0;
constexpr double MAX_WEAK_DEVIATION = 1.25;
/* Likewise for useful time, where there are no instruction counts. It also grows with memory contention. */
constexpr double MAX_USEFUL_DEVIATION = 3.0;

constexpr size_t VOTES_FOR_WEAK = 2;

/* How one run scales against the baseline. */
enum run_scaling {
	RUN_SCALING_UNKNOWN, /* it has the size of the baseline, or cannot be compared with it */
	RUN_SCALING_STRONG,
	RUN_SCALING_SATURATED, /* its times indicate weak scaling, but a smaller run shows that the work is divided */
	RUN_SCALING_WEAK,
};

const struct indicator_spec indicators[INDICATOR_COUNT] = {
	[INDICATOR_INSTRUCTIONS] = { "instructions", "instructions per process", RAW_USEFUL_INS, true },
	[INDICATOR_RUNTIME] = { "runtime", "runtime", RAW_RUNTIME },
	[INDICATOR_USEFUL] = { "useful_avg", "useful time", RAW_USEFUL_AVG },
};

const struct scaling_basis_spec scaling_bases[] = {
	[BASIS_SINGLE_RUN] = { "single run", "" },
	[BASIS_NO_EVIDENCE] = { "no evidence", ", assumed, since no comparable runs differ in size" },
	[BASIS_INSTRUCTIONS] = { "instructions", "" },
	[BASIS_VOTE] = { "vote", "" },
	[BASIS_OPTION] = { "option", ", as specified" },
	[BASIS_WORKLOAD] = { "workload", ", by the workloads given" },
	[BASIS_MPI_PHASE] = { "mpi phase", ", as in the MPI phase" },
};

static double get_indicator_value(enum indicator indicator, const struct run *run)
{
	return run->raw[indicators[indicator].raw] / (indicators[indicator].is_total ? run->used.processes : 1);
}

static double get_ratio(enum indicator indicator, const struct run *run, const struct run *baseline)
{
	const double ratio = get_indicator_value(indicator, run) / get_indicator_value(indicator, baseline);

	return isfinite(ratio) ? ratio : NAN;
}

/* A repeat of the smallest run has no information on scaling. */
static bool is_evidence(const struct run *run, const struct run *baseline)
{
	return run->measured && run->used.processes != baseline->used.processes && run_is_comparable(run, baseline);
}

/* Half way between the ratios of perfect weak and perfect strong scaling. */
static double get_midpoint(const struct run *run, const struct run *baseline)
{
	return (1 + (double)baseline->used.processes / run->used.processes) / 2;
}

/* Where the sizes are close, strong scaling too stays above MIN_WEAK_RATIO. */
static double get_weak_limit(const struct run *run, const struct run *baseline)
{
	return fmax(MIN_WEAK_RATIO, get_midpoint(run, baseline));
}

/* Instruction counts exclude the work of GPUs and the short bursts of a burst trace. */
static bool is_decided_by_instructions(const struct run *run, const struct run *baseline)
{
	return run_is_fully_counted(run) && run_is_fully_counted(baseline) && !mode_has_gpu(run->mode) &&
	       !mode_has_gpu(baseline->mode) && !isnan(get_ratio(INDICATOR_INSTRUCTIONS, run, baseline));
}

static enum run_scaling detect_by_indicators(const struct run *run, const struct run *baseline)
{
	size_t known_count = 0, weak_count = 0;

	if (!is_evidence(run, baseline))
		return RUN_SCALING_UNKNOWN;
	const double limit = get_weak_limit(run, baseline);

	if (is_decided_by_instructions(run, baseline))
		return get_ratio(INDICATOR_INSTRUCTIONS, run, baseline) > limit ? RUN_SCALING_WEAK : RUN_SCALING_STRONG;
	for (enum indicator indicator = 0; indicator < INDICATOR_COUNT; indicator++) {
		if (!isnan(get_ratio(indicator, run, baseline)))
			known_count++;
		weak_count += get_ratio(indicator, run, baseline) > limit;
	}
	return !known_count                   ? RUN_SCALING_UNKNOWN
	       : weak_count >= VOTES_FOR_WEAK ? RUN_SCALING_WEAK
	                                      : RUN_SCALING_STRONG;
}

/* The scaling that the measurements of `run` indicate, whatever the options specify. */
static enum run_scaling detect_run_scaling(const struct scaling *scaling, const struct run *run)
{
	const struct run *baseline = scaling->baseline;
	const enum run_scaling detected = detect_by_indicators(run, baseline);

	if (detected != RUN_SCALING_WEAK || is_decided_by_instructions(run, baseline))
		return detected;
	/* Times also stop falling when a strong series saturates. */
	return scaling->min_divided_size <= run->used.processes ? RUN_SCALING_SATURATED : RUN_SCALING_WEAK;
}

static uint64_t find_min_divided_size(const struct run_set *study, const struct run *baseline)
{
	uint64_t min_size = UINT64_MAX;

	for (const struct run *run = study->runs.items; run < study->runs.items + study->runs.count; run++)
		if (run->used.processes < min_size && detect_by_indicators(run, baseline) == RUN_SCALING_STRONG &&
		    get_ratio(INDICATOR_USEFUL, run, baseline) <= get_midpoint(run, baseline))
			min_size = run->used.processes;
	return min_size;
}

static void extend_range(struct ratio_range *range, double ratio)
{
	*range = (struct ratio_range){ fmin(range->min, ratio), fmax(range->max, ratio) };
}

static void summarize_indicator(struct scaling *scaling, const struct run_set *study, enum indicator indicator)
{
	double sum = 0, count = 0;

	scaling->ranges[indicator] = (struct ratio_range){ NAN, NAN };
	for (const struct run *run = study->runs.items; run < study->runs.items + study->runs.count; run++) {
		const double ratio = run->measured ? get_ratio(indicator, run, scaling->baseline) : NAN;

		if (!isnan(ratio) && is_evidence(run, scaling->baseline)) {
			extend_range(&scaling->ranges[indicator], ratio);
			sum += ratio;
			count++;
		}
	}
	scaling->means[indicator] = count > 0 ? sum / count : NAN;
}

static struct scaling detect_scaling(const struct run_set *study)
{
	struct scaling scaling = { .baseline = repeats_find_reference(study), .limits = { NAN, NAN } };
	size_t measured_count = 0;
	bool has_vote = false;

	scaling.min_divided_size = find_min_divided_size(study, scaling.baseline);
	for (const struct run *run = study->runs.items; run < study->runs.items + study->runs.count; run++) {
		const enum run_scaling detected = detect_run_scaling(&scaling, run);

		measured_count += run->measured;
		if (detected == RUN_SCALING_UNKNOWN)
			continue;
		++*(detected == RUN_SCALING_WEAK ? &scaling.weak_count : &scaling.strong_count);
		has_vote |= !is_decided_by_instructions(run, scaling.baseline);
		extend_range(&scaling.limits, get_weak_limit(run, scaling.baseline));
	}
	for (enum indicator indicator = 0; indicator < INDICATOR_COUNT; indicator++)
		summarize_indicator(&scaling, study, indicator);
	scaling.detection = measured_count < 2                               ? BASIS_SINGLE_RUN
	                    : scaling.weak_count + scaling.strong_count == 0 ? BASIS_NO_EVIDENCE
	                    : has_vote                                       ? BASIS_VOTE
	                                                                     : BASIS_INSTRUCTIONS;
	return scaling;
}

struct scaling scaling_decide(const struct run_set *study, const struct settings *settings)
{
	struct scaling scaling = detect_scaling(study);

	scaling.basis = scaling.detection;
	if (scaling.detection == BASIS_SINGLE_RUN)
		return scaling;
	if (settings->workloads[DOMAIN_ALL].entries.count) {
		scaling.basis = BASIS_WORKLOAD;
		scaling.is_weak = true;
	} else if (settings->scaling != SCALING_AUTO) {
		scaling.basis = BASIS_OPTION;
		scaling.is_weak = settings->scaling == SCALING_WEAK;
	} else {
		scaling.is_weak = scaling.weak_count && !scaling.strong_count;
		scaling.is_mixed = scaling.weak_count && scaling.strong_count;
	}
	return scaling;
}

bool scaling_is_weak(const struct scaling *scaling, const struct run *run)
{
	return scaling->is_mixed ? detect_run_scaling(scaling, run) == RUN_SCALING_WEAK : scaling->is_weak;
}

char *scaling_describe_mismatch(const struct scaling *scaling, const struct run *run)
{
	const struct run *baseline = scaling->baseline;
	const enum run_scaling detected = detect_run_scaling(scaling, run);

	if (scaling->basis == BASIS_OPTION || scaling->basis == BASIS_WORKLOAD || detected == RUN_SCALING_UNKNOWN)
		return nullptr;
	if (detected == RUN_SCALING_SATURATED && scaling->basis != BASIS_MPI_PHASE)
		return text_copy(
			"fits neither weak nor strong scaling: its times have not fallen, as those of a smaller "
			"run have, so it is scaled as strong; if its problem is larger, give --workload");
	if (scaling->is_mixed && detected == RUN_SCALING_WEAK)
		return text_copy("is scaled as weak and other runs as strong, so the series is neither and its columns "
		                 "are not comparable; give --scaling or --workload");
	const bool is_weak = detected != RUN_SCALING_STRONG,
		   by_instructions = is_decided_by_instructions(run, baseline);
	const double per_process =
		get_ratio(by_instructions ? INDICATOR_INSTRUCTIONS : INDICATOR_USEFUL, run, baseline);
	const double total = per_process * run->used.processes / baseline->used.processes;
	const bool fits_neither =
		by_instructions ? total > MAX_STRONG_DEVIATION && (!is_weak || per_process > MAX_WEAK_DEVIATION)
				: (is_weak ? per_process : total) > MAX_USEFUL_DEVIATION;

	if (!fits_neither || mode_has_gpu(run->mode) || mode_has_gpu(baseline->mode))
		return nullptr;
	return text_format("fits neither weak nor strong scaling, with %.2f times the %s of the smallest run and %.2f "
	                   "times per process; it is scaled as %s, so if its problem size differs, give --workload",
	                   total, by_instructions ? "instructions" : "useful time", per_process,
	                   scaling_get_name(scaling_is_weak(scaling, run)));
}

const char *scaling_get_series_name(const struct scaling *scaling)
{
	return scaling->is_mixed ? "mixed" : scaling_get_name(scaling->is_weak);
}

const char *scaling_get_name(bool is_weak)
{
	return is_weak ? "weak" : "strong";
}

static bool has_evidence(const struct scaling *scaling)
{
	return scaling->detection == BASIS_INSTRUCTIONS || scaling->detection == BASIS_VOTE;
}

bool scaling_adopt_phase(struct scaling *scaling, const struct scaling *phase)
{
	if (!has_evidence(phase) || phase->detection != scaling->detection || phase->is_mixed)
		return false;
	scaling->weak_count = phase->weak_count;
	scaling->strong_count = phase->strong_count;
	if (!scaling->is_mixed && scaling->is_weak == phase->is_weak)
		return false;
	scaling->basis = BASIS_MPI_PHASE;
	scaling->is_weak = phase->is_weak;
	scaling->is_mixed = false;
	return true;
}

bool scaling_is_contradicted(const struct scaling *scaling)
{
	return scaling->basis == BASIS_OPTION && has_evidence(scaling) &&
	       (scaling->is_weak ? scaling->weak_count : scaling->strong_count) == 0;
}

/* "0.50", or "0.12 to 0.50". */
static char *format_range(struct ratio_range range)
{
	return round(100 * range.min) == round(100 * range.max) ? text_format("%.2f", range.max)
	                                                        : text_format("%.2f to %.2f", range.min, range.max);
}

char *scaling_describe(const struct scaling *scaling)
{
	const bool by_vote = scaling->detection == BASIS_VOTE;
	const char *name = scaling->is_mixed ? "Neither weak nor strong" : scaling->is_weak ? "Weak" : "Strong";
	const char *phrase = scaling_bases[scaling->basis].phrase;
	[[gnu::cleanup(string_list_free)]] struct string_list ratios = {};

	if (scaling->basis == BASIS_SINGLE_RUN)
		return text_copy("One run: scalability and speedup need a second");
	if (!has_evidence(scaling) || scaling->basis == BASIS_WORKLOAD || scaling->basis == BASIS_MPI_PHASE)
		return text_format("%s scaling%s", name, phrase);
	for (enum indicator indicator = 0; indicator < INDICATOR_COUNT; indicator++) {
		if (isnan(scaling->means[indicator]) || (!by_vote && indicator != INDICATOR_INSTRUCTIONS))
			continue;
		AUTO_FREE char *range = format_range(scaling->ranges[indicator]);

		string_list_add(&ratios, "%s times the %s", range, indicators[indicator].label);
	}
	AUTO_FREE char *list = text_format_list((const char *const *)ratios.items, ratios.count),
		       *limit = format_range(scaling->limits);

	return text_format("%s scaling%s: the larger runs have %s of the smallest (weak if %sover %s)", name, phrase,
	                   list, by_vote ? "two are " : "", limit);
}
