#include "metrics/formula.h"

#include "base/text.h"
#include "rawdata/counter_limits.h"
#include "rawdata/window.h"

/* The reason that is kept must not depend on the order in which the compiler evaluates operands. */
static double record_reason(struct evaluation *evaluation, const struct run *run, enum unavailable_reason reason,
                            enum raw_key key)
{
	struct cell *cell = &evaluation->cell;
	const bool is_reference = run != evaluation->comparison->run;
	const bool has_priority = reason != cell->reason                       ? reason < cell->reason
	                          : is_reference != cell->is_reference_missing ? !is_reference
	                                                                       : key < cell->missing;

	if (cell->reason == UNAVAILABLE_NONE || has_priority)
		*cell = (struct cell){ .reason = reason, .missing = key, .is_reference_missing = is_reference };
	return NAN;
}

double formula_set_unavailable(struct evaluation *evaluation, const struct run *run, enum unavailable_reason reason)
{
	return record_reason(evaluation, run, reason, RAW_RUNTIME);
}

static enum unavailable_reason get_missing_key_reason(const struct run *run, enum raw_key key)
{
	const bool has_instructions = !isnan(run->raw[RAW_USEFUL_INS]), has_cycles = !isnan(run->raw[RAW_USEFUL_CYC]);

	if (run->is_part && !run->measured)
		return UNAVAILABLE_NO_REGION;
	switch (key) {
	case RAW_USEFUL_TOT:
	case RAW_USEFUL_AVG:
	case RAW_USEFUL_MAX:
		return isnan(run->raw[RAW_USEFUL_TOT]) && isnan(run->raw[RAW_USEFUL_AVG]) ? UNAVAILABLE_NO_USEFUL
		                                                                          : UNAVAILABLE_RAW_KEY;
	case RAW_BURST_USEFUL_TOT:
	case RAW_BURST_USEFUL_AVG:
	case RAW_BURST_USEFUL_MAX:
		return UNAVAILABLE_NO_USEFUL;
	case RAW_USEFUL_INS:
	case RAW_USEFUL_CYC:
	case RAW_PROCS_INS:
	case RAW_USEFUL_NOT_0_TOT:
		if (counter_fault_is_set(&run->counter_fault))
			return UNAVAILABLE_IMPOSSIBLE_COUNTERS;
		if (has_instructions)
			return has_cycles ? UNAVAILABLE_RAW_KEY : UNAVAILABLE_CYCLES;
		return has_cycles ? UNAVAILABLE_INSTRUCTIONS : UNAVAILABLE_COUNTERS;
	default:
		break;
	}
	if (run->is_part)
		return UNAVAILABLE_WHOLE_RUN_ONLY;
	return key == RAW_RUNTIME_DIM          ? UNAVAILABLE_REPLAY
	       : key == RAW_HYBRID_RUNTIME_DIM ? UNAVAILABLE_HYBRID_REPLAY
	                                       : UNAVAILABLE_RAW_KEY;
}

double formula_get_raw(struct evaluation *evaluation, const struct run *run, enum raw_key key)
{
	return isnan(run->raw[key]) ? record_reason(evaluation, run, get_missing_key_reason(run, key), key)
	                            : run->raw[key];
}

static double get_operand(struct evaluation *evaluation, const struct run *run, const struct operand *operand)
{
	return operand->function                ? operand->function(evaluation, run)
	       : operand->metric != METRIC_NONE ? formula_get_metric(evaluation, operand->metric)
	                                        : formula_get_raw(evaluation, run, operand->key);
}

/* `operand` of the run divided by that of the reference. */
static double get_growth(struct evaluation *evaluation, enum metric_id id, const struct operand *operand)
{
	static const enum unavailable_reason window_reasons[WINDOW_MISMATCH_COUNT] = {
		[WINDOW_PERCENT] = UNAVAILABLE_PERCENT_WINDOW,
		[WINDOW_FIXED_END] = UNAVAILABLE_FIXED_END,
		[WINDOW_FIXED_BEGIN] = UNAVAILABLE_FIXED_BEGIN,
		[WINDOW_EVENT_COUNTS] = UNAVAILABLE_EVENT_COUNTS,
	};
	const struct run *run = evaluation->comparison->run, *reference = evaluation->comparison->reference;

	if (!reference)
		return formula_set_unavailable(evaluation, run, UNAVAILABLE_SINGLE_RUN);
	if (!run_has_same_scope(run, reference))
		return formula_set_unavailable(evaluation, run, UNAVAILABLE_OTHER_SCOPE);
	if (!run_is_comparable(run, reference))
		return formula_set_unavailable(evaluation, run, window_reasons[window_find_mismatch(run, reference)]);
	if (id != METRIC_SPEEDUP && run_has_devices(run) != run_has_devices(reference))
		return formula_set_unavailable(evaluation, run, UNAVAILABLE_OTHER_HARDWARE);
	return formula_divide(get_operand(evaluation, run, operand), get_operand(evaluation, reference, operand));
}

static double apply_operation(struct evaluation *evaluation, enum metric_id id)
{
	const struct comparison *comparison = evaluation->comparison;
	const struct run *run = comparison->run;
	const struct operand *first = &metrics[id].operands[0], *second = &metrics[id].operands[1];
	double workload;

	switch (metrics[id].operation) {
	case OPERATION_VALUE:
		break;
	case OPERATION_RATIO:
		return formula_divide(get_operand(evaluation, run, first), get_operand(evaluation, run, second));
	case OPERATION_GLOBAL:
		return get_operand(evaluation, run, first) *
		       (comparison->reference ? get_operand(evaluation, run, second) : 1);
	case OPERATION_GROWTH:
		return get_growth(evaluation, id, first);
	case OPERATION_SCALABILITY:
		workload = comparison->workload[formula_get_domain(id)];
		return formula_divide(workload > 0          ? workload
		                      : comparison->is_weak ? get_growth(evaluation, id, second)
		                                            : 1,
		                      get_growth(evaluation, id, first));
	case OPERATION_WORKLOAD:
		workload = comparison->given_workload[formula_get_domain(id)];
		return workload > 0 ? workload : formula_set_unavailable(evaluation, run, UNAVAILABLE_NOT_APPLICABLE);
	}
	return get_operand(evaluation, run, first);
}

double formula_get_metric(struct evaluation *evaluation, enum metric_id id)
{
	const struct run *runs[] = { evaluation->comparison->run, evaluation->comparison->reference };
	const double value = apply_operation(evaluation, id);

	for (size_t i = 0; i < COUNT_OF(runs) && metrics[id].needs_full_counters; i++)
		if (runs[i] && !run_is_fully_counted(runs[i]))
			return formula_set_unavailable(evaluation, runs[i], UNAVAILABLE_PARTIAL_COUNTERS);
	return value;
}

struct cell formula_evaluate(enum metric_id id, const struct comparison *comparison)
{
	struct evaluation evaluation = { comparison };

	if (!metric_applies(id, comparison->run))
		return (struct cell){ NAN, UNAVAILABLE_NOT_APPLICABLE };
	const double ratio = formula_get_metric(&evaluation, id), value = metric_is_percent(id) ? 100 * ratio : ratio;

	if (!isfinite(value)) {
		evaluation.cell.value = formula_set_unavailable(&evaluation, comparison->run, UNAVAILABLE_ZERO_DIVISOR);
		return evaluation.cell;
	}
	const bool has_invalid_divisor = id == METRIC_MPI_TRANSFER_EFF &&
	                                 formula_get_metric(&evaluation, METRIC_MPI_SERIAL_EFF) > MAX_REPLAY_RATIO;

	return (struct cell){ value, .is_invalid = (metrics[id].is_from_replay && ratio > MAX_REPLAY_RATIO) ||
		                                   has_invalid_divisor };
}

/* NOLINTBEGIN(bugprone-suspicious-missing-comma): long texts continue on the next line */
static const char *const reasons[] = {
	[UNAVAILABLE_NONE] = "",
	[UNAVAILABLE_NOT_APPLICABLE] = "the metric does not apply to this programming model",
	[UNAVAILABLE_SINGLE_RUN] = "scalability and speedup need a second run",
	[UNAVAILABLE_NO_REGION] = "the region does not occur, so nothing is available for it",
	[UNAVAILABLE_NO_USEFUL] = "useful time is unknown, so the efficiencies are not available",
	[UNAVAILABLE_WHOLE_RUN_ONLY] =
		"Serialization, Transfer and the OpenMP, I/O and device rows are not measured by region",
	[UNAVAILABLE_OTHER_SCOPE] =
		"another scope or time unit than the reference run, so scalability and speedup are not available",
	[UNAVAILABLE_FIXED_END] =
		"a fixed end time selects different work in each run, so scalability and speedup need --to an event",
	[UNAVAILABLE_PERCENT_WINDOW] =
		"a window in percent holds different work in each run, so scalability and speedup need "
		"--from and --to events",
	[UNAVAILABLE_FIXED_BEGIN] =
		"a fixed time removes different work from each run, so scalability and speedup need --from "
		"an event",
	[UNAVAILABLE_EVENT_COUNTS] = "the event of --from or --to has another count than in the reference run, so the "
				     "windows contain different work and scalability and speedup are not available",
	[UNAVAILABLE_OTHER_HARDWARE] =
		"only one of this and the reference run uses GPUs, so scalability is not available",
	[UNAVAILABLE_TIME_UNIT] = "the clock rate is unknown, so elapsed time and frequency are not available",
	[UNAVAILABLE_PARTIAL_COUNTERS] = "burst and sampling traces give no IPC, instruction or frequency scalability",
	[UNAVAILABLE_NO_IO] = "that kind of I/O does not occur",
	[UNAVAILABLE_COUNTERS] =
		"no PAPI_TOT_INS or PAPI_TOT_CYC counts, so IPC, instructions and frequency are not available",
	[UNAVAILABLE_INSTRUCTIONS] = "no PAPI_TOT_INS counts, so the rows that need instructions are not available",
	[UNAVAILABLE_CYCLES] = "no PAPI_TOT_CYC counts, so IPC and frequency are not available",
	[UNAVAILABLE_OPENMP_OVERCOUNT] = "the OpenMP times exceed the run, so their rows are not available",
	[UNAVAILABLE_REPLAY] = "no replay, so Serialization and Transfer are not available",
	[UNAVAILABLE_HYBRID_REPLAY] =
		"OpenMP Serialization and Transfer need the second replay of prv-rawdata --hyb-mpiomp",
	[UNAVAILABLE_ZERO_DIVISOR] = "a time or count is 0, so the rows that divide by it are not available",
};
/* NOLINTEND(bugprone-suspicious-missing-comma) */

char *cell_describe_reason(const struct cell *cell, const struct run *incomplete_run)
{
	if (cell->reason == UNAVAILABLE_RAW_KEY)
		return text_format("the input does not give %s", raw_keys[cell->missing].name);
	if (cell->reason == UNAVAILABLE_IMPOSSIBLE_COUNTERS)
		return counter_limits_describe(&incomplete_run->counter_fault);
	if (cell->reason == UNAVAILABLE_REPLAY && incomplete_run->replay)
		return text_format("Serialization and Transfer are not available (replay: %s)", incomplete_run->replay);
	return text_copy(reasons[cell->reason]);
}
