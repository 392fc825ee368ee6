#include "metrics/startup.h"

#include "rawdata/phase.h"

#include <string.h>

/* Shares of the runtime outside the MPI phase. */
constexpr double MIN_DISTORTING_SHARE = 0.05;
constexpr double ALWAYS_DISTORTING_SHARE = 0.25;

static double get_startup_share(const struct run *run)
{
	return 1 - phase_get_runtime(run) / run->raw[RAW_RUNTIME];
}

/* With the runs in the order of the columns, so that both tables have the same reference and subject. */
static int make_phase_analysis(struct analysis *phase, struct analysis *analysis, struct settings settings)
{
	struct error ignored;

	VECTOR_RESERVE(&analysis->phase_runs.runs, analysis->columns.count);
	for (size_t i = 0; i < analysis->columns.count; i++) {
		struct run run;

		if (run_make_mpi_phase(&run, analysis->columns.items[i].full_run) < 0)
			return -1;
		VECTOR_PUSH(&analysis->phase_runs.runs, run);
	}
	settings.keeps_order = true;
	settings.subject_number = (size_t)(analysis->subject - analysis->columns.items) + 1;
	settings.lists_regions = false;
	settings.region = nullptr;
	return analysis_make(phase, &analysis->phase_runs, &settings, &ignored);
}

static const struct column *find_max_startup_column(const struct analysis *analysis)
{
	const struct column *found = analysis->subject;

	for (size_t i = 0; i < analysis->columns.count; i++)
		if (get_startup_share(analysis->columns.items[i].full_run) > get_startup_share(found->full_run))
			found = &analysis->columns.items[i];
	return found;
}

static bool can_be_distorted(const struct analysis *analysis)
{
	const char *scope = analysis->subject->run->scope;

	for (size_t i = 0; i < analysis->columns.count; i++)
		if (strcmp(analysis->columns.items[i].run->scope, scope) != 0)
			return false;
	return !scope_has_focus(scope, "mpi") &&
	       get_startup_share(find_max_startup_column(analysis)->full_run) >= MIN_DISTORTING_SHARE;
}

static bool is_distorted(const struct analysis *analysis, const struct analysis *phase)
{
	static const enum metric_id compared[] = { METRIC_GLOBAL_EFF,     METRIC_PARALLEL_EFF,
		                                   METRIC_LOAD_BALANCE,   METRIC_COMM_EFF,
		                                   METRIC_COMP_SCALE,     METRIC_HOST_GLOBAL_EFF,
		                                   METRIC_DEV_GLOBAL_EFF, METRIC_DEV_PARALLEL_EFF };

	if (phase->columns.items[analysis->subject - analysis->columns.items].cells[METRIC_PARALLEL_EFF].reason !=
	    UNAVAILABLE_NONE)
		return false;
	for (size_t i = 0; i < analysis->columns.count; i++)
		for (size_t k = 0; k < COUNT_OF(compared); k++)
			if (fabs(analysis->columns.items[i].cells[compared[k]].value -
			         phase->columns.items[i].cells[compared[k]].value) >= STARTUP_DISTORTION_POINTS)
				return true;
	return get_startup_share(find_max_startup_column(analysis)->full_run) >= ALWAYS_DISTORTING_SHARE;
}

void startup_analyze_mpi_phase(struct analysis *analysis, const struct settings *settings)
{
	if (!can_be_distorted(analysis))
		return;
	struct analysis *phase = memory_alloc(1, sizeof *phase);

	/* Malformed detail is ignored, as in detail_read(). */
	if (make_phase_analysis(phase, analysis, *settings) == 0 && is_distorted(analysis, phase)) {
		analysis->mpi_phase = phase;
		return;
	}
	analysis_free(phase);
	free(phase);
}

const struct column *startup_get_distorted_column(const struct analysis *analysis)
{
	return get_startup_share(analysis->subject->full_run) >= MIN_DISTORTING_SHARE
	               ? analysis->subject
	               : find_max_startup_column(analysis);
}

double startup_get_time(const struct column *column)
{
	return column->full_run->raw[RAW_RUNTIME] - phase_get_runtime(column->full_run);
}

bool startup_is_new_note(const struct analysis *analysis, const struct note *note)
{
	if (note->is_repeat || (note->kind != NOTE_WARNING && note->kind != NOTE_UNAVAILABLE))
		return false;
	/* One warning gives the cause of all unavailable values of such a run. */
	if (note->kind == NOTE_UNAVAILABLE && note->columns.count &&
	    analysis->columns.items[note->columns.items[0]].full_run->phase == PHASE_PARTIAL)
		return false;
	for (size_t i = 0; i < analysis->notes.count; i++)
		if (strcmp(analysis->notes.items[i].text, note->text) == 0)
			return false;
	return true;
}
