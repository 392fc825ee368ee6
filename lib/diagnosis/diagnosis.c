#include "diagnosis/diagnosis.h"

#include "diagnosis/context.h"
#include "metrics/startup.h"

constexpr double MIN_DECREASE_POINTS = 5;

/* Disjoint efficiencies that together account for the lost time of a run. */
struct factors {
	enum metric_id ids[METRIC_END];
	size_t count;
	enum metric_id overall; /* their product, which may be unavailable */
	double remainder;       /* the factor of `overall` that they do not include; NAN if none */
};

static void free_finding(struct finding *finding)
{
	free(finding->text);
	free(finding->threads.items);
}

static bool is_metric_valid(const struct diagnosis_context *context, enum metric_id id)
{
	const struct cell *cell = &context->column->cells[id];

	return context->analysis->is_used[id] && cell->reason == UNAVAILABLE_NONE && !cell->is_invalid;
}

static void add_factor(const struct diagnosis_context *context, struct factors *factors, enum metric_id id)
{
	if (is_metric_valid(context, id))
		factors->ids[factors->count++] = id;
}

/* Descends from `id` as long as all children have valid values. */
static void add_leaves(const struct diagnosis_context *context, struct factors *factors, enum metric_id id)
{
	size_t children = 0, known = 0;

	for (enum metric_id child = METRIC_FIRST; child < METRIC_END; child++) {
		children += metrics[child].parent == id;
		known += metrics[child].parent == id && is_metric_valid(context, child);
	}
	if (!children || known < children) {
		add_factor(context, factors, id);
		return;
	}
	for (enum metric_id child = METRIC_FIRST; child < METRIC_END; child++)
		if (metrics[child].parent == id)
			add_leaves(context, factors, child);
}

/* A gain in computation must not hide what is lost in waiting. */
static enum metric_id select_lower_metric(const struct diagnosis_context *context, enum metric_id parallel,
                                          enum metric_id global)
{
	return context_get_value(context, global) < context_get_value(context, parallel) ? global : parallel;
}

/* Time that hosts wait for busy devices is not a loss. */
static void select_device_factors(const struct diagnosis_context *context, struct factors *factors)
{
	factors->overall = select_lower_metric(context, METRIC_DEV_PARALLEL_EFF, METRIC_DEV_GLOBAL_EFF);
	add_leaves(context, factors, METRIC_DEV_PARALLEL_EFF);
	add_factor(context, factors, METRIC_DEV_COMP_SCALE);
	if (metric_get_grade(METRIC_DEV_PARALLEL_EFF, context_get_value(context, METRIC_DEV_PARALLEL_EFF)) ==
	    GRADE_GOOD)
		return;
	add_leaves(context, factors, METRIC_MPI_PARALLEL_EFF);
	if (context_get_value(context, METRIC_HOST_PARALLEL_EFF) > context_get_value(context, METRIC_DEV_PARALLEL_EFF))
		add_factor(context, factors, METRIC_HOST_COMP_SCALE);
}

static struct factors select_factors(const struct diagnosis_context *context)
{
	struct factors factors = { .overall = select_lower_metric(context, METRIC_PARALLEL_EFF, METRIC_GLOBAL_EFF),
		                   .remainder = NAN };

	if (context->analysis->is_block_selected[BLOCK_DEVICE] && is_metric_valid(context, METRIC_DEV_PARALLEL_EFF)) {
		select_device_factors(context, &factors);
		return factors;
	}
	if (is_metric_valid(context, METRIC_MPI_PARALLEL_EFF)) {
		add_leaves(context, &factors, METRIC_MPI_PARALLEL_EFF);
		add_factor(context, &factors, METRIC_OMP_PARALLEL_EFF);
	} else if (!mode_is_hybrid(context->run->mode) && is_metric_valid(context, METRIC_OMP_TALP_PARALLEL_EFF)) {
		/* In the application tree, serial code appears as a low load balance. */
		factors.remainder = 100 * context_get_value(context, METRIC_PARALLEL_EFF) /
		                    context_get_value(context, METRIC_OMP_TALP_PARALLEL_EFF);
		add_factor(context, &factors, METRIC_OMP_TALP_SERIAL_EFF);
		add_factor(context, &factors, METRIC_OMP_TALP_LOAD_BALANCE);
		add_factor(context, &factors, METRIC_OMP_TALP_SCHEDULING_EFF);
	} else {
		add_leaves(context, &factors, METRIC_PARALLEL_EFF);
	}
	add_factor(context, &factors, METRIC_COMP_SCALE);
	return factors;
}

static const char *get_row_label(const struct analysis *analysis, enum metric_id id)
{
	size_t i = 0;

	while (analysis->rows.items[i].metric != id)
		i++;
	return analysis->rows.items[i].label;
}

/* The smallest comparable run that is smaller than the subject and has the metric, or nullptr. */
static const struct column *find_baseline_column(const struct diagnosis_context *context, enum metric_id id)
{
	const struct column *baseline = nullptr;

	for (size_t i = 0; i < context->analysis->columns.count; i++) {
		const struct column *column = &context->analysis->columns.items[i];

		if (column->cells[id].reason == UNAVAILABLE_NONE && !column->cells[id].is_invalid &&
		    run_is_comparable(column->run, context->run) &&
		    column->run->used.processes < (baseline ? baseline : context->column)->run->used.processes)
			baseline = column;
	}
	return baseline;
}

static enum metric_id find_largest_decrease(const struct diagnosis_context *context, const struct factors *factors)
{
	enum metric_id fastest = METRIC_NONE;
	double max_decrease = MIN_DECREASE_POINTS;

	for (size_t i = 0; i < factors->count; i++) {
		const enum metric_id id = factors->ids[i];
		const struct column *baseline = find_baseline_column(context, id);
		const double decrease = baseline ? baseline->cells[id].value - context_get_value(context, id) : 0;

		if (decrease >= max_decrease) {
			max_decrease = decrease;
			fastest = id;
		}
	}
	return fastest;
}

/* "on 2 ranks". The process count of a GPU run includes its streams, so the devices are counted instead. */
static void append_run_size(struct finding *finding, const struct run *run)
{
	const bool has_devices = run_has_devices(run);
	const double size = has_devices ? run->raw[RAW_COUNT_DEVICES] : run->used.processes;
	const char *unit = has_devices ? "device" : mode_has_only_mpi(run->mode) ? "rank" : "thread";

	text_append(&finding->text, " on %.0f %s%s", size, unit, size > 1 ? "s" : "");
}

static struct finding make_factor_finding(const struct diagnosis_context *context, enum metric_id id, double overall,
                                          bool falls_fastest)
{
	const double value = context_get_value(context, id);
	/* The cost is a share of the total runtime, including the part that the other factors lose. */
	const bool is_approximate = 100 * overall / value < WARNING_FROM_PERCENT;
	struct finding finding = { FINDING_FACTOR, .lost = context->runtime * (1 - value / 100), .metric = id,
		                   .value = value, .falls_fastest = falls_fastest };

	text_append(&finding.text, "%s%s (%.0f%%) costs %s%s of %s", get_row_label(context->analysis, id),
	            context->is_mpi_phase ? " " STARTUP_PHASE_NAME : "", value, is_approximate ? "up to " : "",
	            run_format_time(context->run, finding.lost).text,
	            run_format_time(context->run, context->runtime).text);
	if (falls_fastest) {
		const struct column *baseline = find_baseline_column(context, id);

		text_append(&finding.text, " and falls fastest, from %.0f%%", baseline->cells[id].value);
		append_run_size(&finding, baseline->run);
	}
	text_append(&finding.text, ".");
	if (value > 0) {
		causes_add_to_finding(context, &finding);
		text_append(&finding.text, " A fix gains at most %.2fx%s.", 100 / value,
		            context->is_mpi_phase ? " there" : "");
	}
	if (context->is_mpi_phase)
		finding.kind = FINDING_MPI_PHASE;
	return finding;
}

static struct finding make_remainder_finding(const struct diagnosis_context *context, double remainder)
{
	struct finding finding = { FINDING_REMAINDER, .lost = context->runtime * (1 - remainder / 100),
		                   .metric = METRIC_COMM_EFF, .value = context_get_value(context, METRIC_COMM_EFF) };

	text_append(&finding.text,
	            "Time that the OpenMP rows do not include, such as locks, barriers and I/O, costs %s of %s.",
	            run_format_time(context->run, finding.lost).text,
	            run_format_time(context->run, context->runtime).text);
	causes_add_to_finding(context, &finding);
	return finding;
}

static struct finding make_healthy_finding(const struct diagnosis_context *context, enum metric_id overall)
{
	struct finding finding = { FINDING_HEALTHY, .metric = overall, .value = context_get_value(context, overall) };

	if (context->run->used.processes == 1)
		text_append(&finding.text,
		            "One thread computes for %.0f%% of the time; larger runs would show how it scales.",
		            finding.value);
	else
		text_append(&finding.text, "Healthy: %s is %.0f%%, and no factor costs over %d%% of the time.",
		            metrics[overall].label, finding.value, 100 - FAULT_BELOW_PERCENT);
	return finding;
}

/* Keeps the findings from index `first` on in descending order of `lost`. The order is stable.
 * A finding without text is ignored. */
static void insert_finding(struct diagnosis *diagnosis, size_t first, struct finding finding)
{
	size_t index = diagnosis->findings.count;

	if (!finding.text)
		return;
	VECTOR_PUSH(&diagnosis->findings, finding);
	for (; index > first && diagnosis->findings.items[index - 1].lost < finding.lost; index--)
		diagnosis->findings.items[index] = diagnosis->findings.items[index - 1];
	diagnosis->findings.items[index] = finding;
}

static void truncate_findings(struct diagnosis *diagnosis)
{
	while (diagnosis->findings.count > MAX_FINDINGS) {
		struct finding *last = &diagnosis->findings.items[--diagnosis->findings.count];

		if (last->falls_fastest) {
			free_finding(last - 1);
			last[-1] = *last;
		} else {
			free_finding(last);
		}
	}
}

static void diagnose_factors(struct diagnosis *diagnosis, const struct diagnosis_context *context,
                             const struct factors *factors)
{
	const enum metric_id falling = find_largest_decrease(context, factors);
	const size_t first = diagnosis->findings.count;
	const double overall = context_get_value(context, factors->overall);
	const bool is_good = metric_get_grade(factors->overall, overall) == GRADE_GOOD;
	/* A run with a finding on start-up is not healthy, however good its MPI phase is. */
	const double limit = is_good && !context->is_mpi_phase ? FAULT_BELOW_PERCENT : MINOR_FAULT_BELOW_PERCENT;
	double lowest = factors->remainder;

	for (size_t i = 0; i < factors->count; i++)
		lowest = fmin(lowest, context_get_value(context, factors->ids[i]));
	if (!(lowest < limit) && (is_good || isnan(overall))) {
		if (is_good && !context->is_mpi_phase)
			VECTOR_PUSH(&diagnosis->findings, make_healthy_finding(context, factors->overall));
		return;
	}
	/* If only small losses add up, the largest is named. */
	const double fallback_limit = first || is_good ? 0 : lowest;

	for (size_t i = 0; i < factors->count; i++) {
		const enum metric_id id = factors->ids[i];
		const double value = context_get_value(context, id);

		if (value < (id == falling ? 100 : limit) || (value <= fallback_limit && value < 100))
			insert_finding(diagnosis, first, make_factor_finding(context, id, overall, id == falling));
	}
	if (factors->remainder < limit)
		insert_finding(diagnosis, first, make_remainder_finding(context, factors->remainder));
	insert_finding(diagnosis, first, time_find_region(context));
	insert_finding(diagnosis, first, time_find_slices(context));
	truncate_findings(diagnosis);
}

static void add_findings(struct diagnosis *diagnosis, const struct analysis *analysis, bool is_mpi_phase)
{
	const struct column *subject = analysis->subject;
	const struct run *run = subject->run;
	[[gnu::cleanup(detail_free)]] struct detail detail = detail_read(run);
	const struct diagnosis_context context = {
		analysis, subject, run, detail, run->raw[RAW_RUNTIME], is_mpi_phase
	};
	const struct factors factors = select_factors(&context);

	if (!(context.runtime > 0) || column_is_inconsistent(subject) || run_is_oversubscribed(run) || !factors.count)
		return;
	const struct finding untraced = is_mpi_phase ? (struct finding){} : time_find_untraced(&context);

	if (untraced.text) {
		VECTOR_PUSH(&diagnosis->findings, untraced);
	} else if (!is_mpi_phase && analysis->mpi_phase) {
		VECTOR_PUSH(&diagnosis->findings, time_make_startup_finding(&context));
		add_findings(diagnosis, analysis->mpi_phase, true);
	} else {
		diagnose_factors(diagnosis, &context, &factors);
	}
}

struct diagnosis diagnosis_make(const struct analysis *analysis)
{
	struct diagnosis diagnosis = {};

	add_findings(&diagnosis, analysis, false);
	return diagnosis;
}

bool diagnosis_replaces_note(const struct diagnosis *diagnosis, const struct note *note)
{
	return note->is_about_startup && diagnosis->findings.count &&
	       diagnosis->findings.items[0].kind == FINDING_START_UP;
}

void diagnosis_free(struct diagnosis *diagnosis)
{
	for (size_t i = 0; i < diagnosis->findings.count; i++)
		free_finding(&diagnosis->findings.items[i]);
	free(diagnosis->findings.items);
	*diagnosis = (struct diagnosis){};
}
