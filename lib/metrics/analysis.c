#include "metrics/analysis.h"

#include "base/string_table.h"
#include "base/text.h"
#include "metrics/notes.h"
#include "metrics/regions.h"
#include "metrics/repeats.h"
#include "metrics/scope.h"
#include "metrics/startup.h"
#include "metrics/workload.h"

#include <math.h>
#include <string.h>

static void remove_replay_quantities(struct run *run)
{
	static const enum raw_key keys[] = { RAW_RUNTIME_DIM,        RAW_USEFUL_DIM,        RAW_OUTSIDEMPI_DIM,
		                             RAW_HYBRID_RUNTIME_DIM, RAW_HYBRID_USEFUL_DIM, RAW_HYBRID_OUTSIDEMPI_DIM };

	for (size_t i = 0; i < COUNT_OF(keys); i++)
		run->raw[keys[i]] = NAN;
	run->replay = "skipped with --skip-simulation";
}

static char *format_run_size(const struct run *run)
{
	const struct run_size size = run->used;
	const double streams = run->raw[RAW_GPU_STREAMS_PER_RANK], devices = run->raw[RAW_COUNT_DEVICES];

	if (!mode_is_hybrid(run->mode) || !size.tasks || !size.threads)
		return run_has_devices(run) ? text_format("%u [%.0fD]", size.processes, devices)
		                            : text_format("%u", size.processes);
	if (!run_has_devices(run))
		return text_format("%u (%ux%u)", size.processes, size.tasks, size.threads);
	/* BasicAnalysis 0.5 does not count streams: it assumes that every thread of a rank but the first is one. */
	const double per_rank = !isnan(streams)                                         ? streams
	                        : size.processes == (uint64_t)size.tasks * size.threads ? size.threads - 1.0
	                                                                                : -1;

	if (per_rank < 0)
		return text_format("%u (%uxvar) [%.0fD]", size.processes, size.tasks, devices);
	return text_format("%u (%ux%.0f) [%.0fD]", size.processes, size.tasks, per_rank, devices);
}

static void label_columns(struct analysis *analysis)
{
	struct column *columns = analysis->columns.items;
	struct string_table labels = {};
	AUTO_FREE size_t *use_counts = memory_alloc(analysis->columns.count, sizeof *use_counts);

	for (size_t i = 0; i < analysis->columns.count; i++) {
		columns[i].label =
			columns[i].run->label ? text_copy(columns[i].run->label) : format_run_size(columns[i].full_run);
		use_counts[string_table_add(&labels, string_view_from(columns[i].label))]++;
	}
	for (size_t i = 0; i < analysis->columns.count; i++) {
		columns[i].is_ambiguous =
			use_counts[string_table_find(&labels, string_view_from(columns[i].label))] > 1;
		if (columns[i].is_ambiguous)
			text_append(&columns[i].label, " [%zu]", i + 1);
	}
	string_table_free(&labels);
}

/* In a mixed series, the work of `run` over that of the smallest run. */
static double get_detected_workload(const struct analysis *analysis, const struct run *run)
{
	return scaling_is_weak(&analysis->scaling, run)
	               ? (double)run->used.processes / analysis->scaling.baseline->used.processes
	               : 1;
}

static struct comparison make_comparison(const struct analysis *analysis, const struct column *column,
                                         const struct settings *settings)
{
	const struct scaling *scaling = &analysis->scaling;
	const struct column *reference = analysis->columns.items;
	struct comparison comparison = { column->run, analysis->columns.count > 1 ? reference->run : nullptr,
		                         scaling_is_weak(scaling, column->full_run) };

	/* With --order-traces not, the reference may itself have more work than the smallest run. */
	if (scaling->is_mixed && scaling_is_weak(scaling, reference->full_run))
		comparison.workload[DOMAIN_ALL] = get_detected_workload(analysis, column->full_run) /
		                                  get_detected_workload(analysis, reference->full_run);
	for (enum domain domain = 0; domain < DOMAIN_COUNT; domain++) {
		const double given = workloads_get_value(settings, domain, column->full_run);

		comparison.given_workload[domain] = given;
		comparison.workload[domain] =
			given > 0 ? given / workloads_get_value(settings, domain, reference->full_run)
				  : comparison.workload[DOMAIN_ALL];
	}
	return comparison;
}

static void compute_column(const struct analysis *analysis, struct column *column, const struct settings *settings)
{
	const struct run *reference = analysis->columns.items[0].run;

	column->comparison = make_comparison(analysis, column, settings);
	column->ideal_speedup = (double)column->run->used.processes / reference->used.processes;
	for (enum metric_id id = METRIC_FIRST; id < METRIC_END; id++)
		column->cells[id] = formula_evaluate(id, &column->comparison);
	/* These would attribute the losses of the inner runtime to MPI; the hybrid tree has its own pair. */
	if (mode_is_hybrid(column->run->mode) && !settings->is_simple)
		column->cells[METRIC_SERIAL_EFF] = column->cells[METRIC_TRANSFER_EFF] =
			(struct cell){ NAN, UNAVAILABLE_NOT_APPLICABLE };
}

/* Nearly every run has some I/O or one flush, so a smaller share gets no rows. */
constexpr double SHOWN_FROM_PERCENT = 1;

#define SECONDARY_BLOCKS (BLOCK_BIT(BLOCK_OPENMP) | BLOCK_BIT(BLOCK_OTHER) | BLOCK_BIT(BLOCK_IO))

/* The programming models of the runs, and the range of their metrics. */
struct model_set {
	size_t run_count, hybrid_count, gpu_count, hybrid_gpu_count;
	bool has_hybrid_replay;
	struct mode inner; /* the runtimes inside the ranks of the hybrid runs */
	bool applies[METRIC_END];
	double max_values[METRIC_END]; /* NAN if no run has a value */
};

static struct model_set summarize_models(const struct analysis *analysis)
{
	struct model_set models = { .run_count = analysis->columns.count };

	for (enum metric_id id = 0; id < METRIC_END; id++)
		models.max_values[id] = NAN;
	for (size_t i = 0; i < analysis->columns.count; i++) {
		const struct column *column = &analysis->columns.items[i];
		const bool is_hybrid = mode_is_hybrid(column->run->mode), is_gpu = run_has_devices(column->run);

		models.hybrid_count += is_hybrid;
		models.gpu_count += is_gpu;
		models.hybrid_gpu_count += is_hybrid && is_gpu;
		models.has_hybrid_replay |= !isnan(column->run->raw[RAW_HYBRID_RUNTIME_DIM]);
		if (is_hybrid)
			models.inner.runtimes |= column->run->mode.runtimes & ~(1U << RUNTIME_MPI);
		for (enum metric_id id = METRIC_FIRST; id < METRIC_END; id++) {
			models.applies[id] |= column->cells[id].reason != UNAVAILABLE_NOT_APPLICABLE;
			models.max_values[id] = fmax(models.max_values[id], column->cells[id].value);
		}
	}
	return models;
}

static bool is_metric_used(enum metric_id id, const struct model_set *models, const struct settings *settings)
{
	const struct metric *metric = &metrics[id];

	if (metric->block == BLOCK_APPLICATION && metric->is_from_replay)
		return settings->is_simple || models->hybrid_count < models->run_count;
	if (settings->is_simple && (metric->block == BLOCK_HYBRID || metric->runs == RUNS_GPU))
		return false;
	if (metric->runs == RUNS_MPI_OPENMP && !settings->expects_hybrid_replay && !models->has_hybrid_replay)
		return false;
	return models->applies[id];
}

static void select_blocks(bool *is_selected, const struct model_set *models, const struct settings *settings)
{
	const bool by_device = models->gpu_count && !settings->is_simple && !settings->is_classic;

	is_selected[BLOCK_APPLICATION] = !by_device || models->gpu_count < models->run_count;
	is_selected[BLOCK_HYBRID] =
		!settings->is_simple && models->hybrid_count > (by_device ? models->hybrid_gpu_count : 0);
	is_selected[BLOCK_HOST] = is_selected[BLOCK_DEVICE] = by_device;
	is_selected[BLOCK_OPENMP] = models->applies[METRIC_OMP_TALP_PARALLEL_EFF];
	is_selected[BLOCK_OTHER] = true;
	is_selected[BLOCK_IO] =
		fmax(models->max_values[METRIC_IO_MPIIO], models->max_values[METRIC_IO_POSIX]) >= SHOWN_FROM_PERCENT;
}

static char *format_label(const char *label, struct mode inner)
{
	const struct mode_text mode = mode_format(inner);
	const char *runtimes = strchr(mode.text, '+');

	return label ? metric_format_label(label, runtimes ? runtimes + 1 : "") : nullptr;
}

static bool has_significant_value(enum metric_id id, const struct model_set *models)
{
	if (metrics[id].unit == UNIT_SHARE)
		return models->max_values[id] >= SHOWN_FROM_PERCENT;
	return !isnan(models->max_values[id]);
}

/* Adds the rows of the metric `id` and its descendants. Returns whether any of them is shown. */
static bool add_tree(struct analysis *analysis, const struct model_set *models, enum metric_id id,
                     enum metric_block block, uint32_t depth)
{
	const struct metric *metric = &metrics[id];
	const char *csv_label = metric->block == block ? metric->csv_label : metric->host_csv_label;
	const size_t index = analysis->rows.count;
	/* The main trees show their roots even without a value, so that the table is never empty. */
	const bool is_main_root = depth == 0 && !(BLOCK_BIT(block) & SECONDARY_BLOCKS);
	bool is_shown = has_significant_value(id, models) || is_main_root;

	if (!analysis->is_used[id])
		return false;
	VECTOR_PUSH(&analysis->rows, (struct row){ id, block, depth, format_label(metric->label, models->inner),
	                                           format_label(csv_label, models->inner) });
	for (enum metric_id child = METRIC_FIRST; child < METRIC_END; child++)
		if (metric_is_child(child, id))
			is_shown |= add_tree(analysis, models, child, block, depth + 1);
	return analysis->rows.items[index].is_shown = is_shown && analysis->is_block_selected[block];
}

/* Fills `rows`, `is_used` and `is_block_selected` from the cells. */
static void select_rows(struct analysis *analysis, const struct settings *settings)
{
	const struct model_set models = summarize_models(analysis);

	for (enum metric_id id = METRIC_FIRST; id < METRIC_END; id++)
		analysis->is_used[id] = is_metric_used(id, &models, settings);
	select_blocks(analysis->is_block_selected, &models, settings);
	for (enum metric_block block = 0; block < BLOCK_COUNT; block++)
		for (enum metric_id id = METRIC_FIRST; id < METRIC_END; id++)
			if (metrics[id].block == block && metrics[id].parent == METRIC_NONE)
				add_tree(analysis, &models, id, block, 0);
}

static int restrict_to_region(struct analysis *analysis, const char *name, struct error *error)
{
	analysis->region = text_escape(name);
	if (regions_select(analysis, analysis->region, error) < 0)
		return -1;
	analysis->parts = memory_alloc(analysis->columns.count, sizeof *analysis->parts);
	for (size_t i = 0; i < analysis->columns.count; i++) {
		struct column *column = &analysis->columns.items[i];
		struct rawdata *document = column->region.name ? run_load_document(column->full_run) : nullptr;

		analysis->parts[i] =
			run_make_part(column->full_run, detail_get_region(document, column->region_index).entry);
		rawdata_release(document);
		column->run = &analysis->parts[i];
	}
	return 0;
}

/* A list of regions is about the largest run that has some. */
static bool can_be_subject(const struct analysis *analysis, const struct column *column)
{
	static const enum metric_id roots[] = { METRIC_PARALLEL_EFF, METRIC_MPI_PARALLEL_EFF, METRIC_DEV_PARALLEL_EFF,
		                                METRIC_OMP_TALP_PARALLEL_EFF };

	if (analysis->lists_regions)
		return detail_count_regions(column->full_run) > 0;
	for (size_t i = 0; i < COUNT_OF(roots); i++)
		if (column->cells[roots[i]].reason == UNAVAILABLE_NONE)
			return true;
	return false;
}

struct column *analysis_find_column(const struct analysis *analysis, const struct run *full_run)
{
	struct column *column = analysis->columns.items;

	while (column->full_run != full_run)
		column++;
	return column;
}

static void move_reference_first(struct analysis *analysis)
{
	struct column *first = analysis->columns.items;
	const struct column *median = analysis_find_column(analysis, repeats_find_reference(analysis->study));
	const struct column reference = *median;

	memmove(first + 1, first, (size_t)(median - first) * sizeof *first);
	*first = reference;
}

/* Of two runs of one size, one in the scope of the reference is preferred, since it has a scalability. */
static bool is_better_subject(const struct analysis *analysis, const struct column *column,
                              const struct column *subject)
{
	const struct run *reference = analysis->columns.items[0].run;

	if (column->run->used.processes != subject->run->used.processes)
		return column->run->used.processes > subject->run->used.processes;
	return run_has_same_scope(column->run, reference) || !run_has_same_scope(subject->run, reference);
}

/* The largest run that has an efficiency; of repeated runs, the median. */
static struct column *select_subject(const struct analysis *analysis)
{
	struct column *subject = nullptr;

	for (size_t i = 0; i < analysis->columns.count; i++) {
		struct column *column = &analysis->columns.items[i];

		if (can_be_subject(analysis, column) && (!subject || is_better_subject(analysis, column, subject)))
			subject = column;
	}
	if (!subject)
		return analysis->columns.items;
	struct column *median =
		analysis_find_column(analysis, repeats_find_median(analysis->study, subject->full_run, MEDIAN_SLOWER));

	return can_be_subject(analysis, median) ? median : subject;
}

static void compute_columns(struct analysis *analysis, const struct settings *settings)
{
	for (size_t i = 0; i < analysis->columns.count; i++)
		compute_column(analysis, &analysis->columns.items[i], settings);
}

/* Sets the scaling, the cells, the subject and the MPI phase. */
static void analyze_whole_runs(struct analysis *analysis, const struct settings *settings)
{
	analysis->scaling = scaling_decide(analysis->study, settings);
	compute_columns(analysis, settings);
	analysis->subject = settings->subject_number ? &analysis->columns.items[settings->subject_number - 1]
	                                             : select_subject(analysis);
	startup_analyze_mpi_phase(analysis, settings);
	if (analysis->mpi_phase && scaling_adopt_phase(&analysis->scaling, &analysis->mpi_phase->scaling))
		compute_columns(analysis, settings);
}

static void free_mpi_phase(struct analysis *analysis)
{
	if (analysis->mpi_phase)
		analysis_free(analysis->mpi_phase);
	free(analysis->mpi_phase);
	analysis->mpi_phase = nullptr;
}

int analysis_make(struct analysis *analysis, struct run_set *study, const struct settings *settings,
                  struct error *error)
{
	const bool has_table = run_set_is_measured(study);

	*analysis = (struct analysis){ .study = study, .lists_regions = settings->lists_regions };
	if (scope_unify_study(study, error) < 0)
		return -1;
	if (!settings->keeps_order)
		run_set_sort(study);
	VECTOR_RESERVE(&analysis->columns, study->runs.count);
	for (size_t i = 0; i < study->runs.count; i++) {
		struct run *run = &study->runs.items[i];

		if (run->error || (!run->measured && has_table))
			continue;
		if (!run->measured)
			return FAIL(error, "%s: has figures but no \"raw_data\", so it gives no metrics", run->trace);
		if (settings->skips_replay)
			remove_replay_quantities(run);
		VECTOR_PUSH(&analysis->columns, (struct column){ run, run });
	}
	if (!analysis->columns.count)
		return FAIL(error, "no run has a result, so there is no table");
	if (!settings->keeps_order)
		move_reference_first(analysis);
	if (settings->lists_regions && regions_require(analysis, error) < 0)
		return -1;
	label_columns(analysis);
	/* Also with --region: a region that every process repeats would be detected as weak scaling, which hides the
	 * loss. */
	analyze_whole_runs(analysis, settings);
	if (settings->region) {
		free_mpi_phase(analysis);
		if (restrict_to_region(analysis, settings->region, error) < 0)
			return -1;
		compute_columns(analysis, settings);
		struct column *subject = select_subject(analysis);

		if (subject->region.name)
			subject->region = detail_get_region(run_get_document(subject->full_run), subject->region_index);
		analysis->subject = subject;
	}
	select_rows(analysis, settings);
	if (!settings->region)
		regions_rank(analysis);
	notes_collect(analysis, settings);
	return 0;
}

const struct run *analysis_get_incomplete_run(const struct analysis *analysis, const struct column *column,
                                              enum metric_id id)
{
	return column->cells[id].is_reference_missing ? analysis->columns.items[0].run : column->run;
}

bool column_is_inconsistent(const struct column *column)
{
	return column->cells[METRIC_PARALLEL_EFF].value > OVER_100_PERCENT ||
	       column->cells[METRIC_LOAD_BALANCE].value > OVER_100_PERCENT ||
	       column->cells[METRIC_COMM_EFF].value > OVER_100_PERCENT;
}

void analysis_free(struct analysis *analysis)
{
	for (size_t i = 0; i < analysis->regions.count; i++)
		free(analysis->regions.items[i].name);
	for (size_t i = 0; i < analysis->columns.count; i++)
		free(analysis->columns.items[i].label);
	for (size_t i = 0; i < analysis->rows.count; i++) {
		free(analysis->rows.items[i].label);
		free(analysis->rows.items[i].csv_label);
	}
	for (size_t i = 0; i < analysis->notes.count; i++) {
		free(analysis->notes.items[i].text);
		free(analysis->notes.items[i].columns.items);
	}
	free_mpi_phase(analysis);
	run_set_free(&analysis->phase_runs);
	free(analysis->columns.items);
	free(analysis->rows.items);
	free(analysis->notes.items);
	free(analysis->regions.items);
	free(analysis->region);
	free(analysis->parts);
	*analysis = (struct analysis){};
}
