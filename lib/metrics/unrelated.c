#include "metrics/unrelated.h"

#include "base/text.h"

#include <math.h>
#include <string.h>

/* Ratios of total work beyond which neither noise nor, for useful time, cache effects are a likely cause. */
constexpr double MAX_INSTRUCTION_RATIO = 1.25;
constexpr double MAX_USEFUL_TIME_RATIO = 2.0;

/* Likewise for the work per process of the larger run, which also grows with parallel overhead and contention. */
constexpr double MAX_INSTRUCTION_GROWTH = 2.0;
constexpr double MAX_USEFUL_TIME_GROWTH = 3.0;

/* Limits for the collective calls per rank. Initialization may add a few calls on more ranks. */
constexpr double MAX_COLLECTIVE_RATIO = 1.25;
constexpr double MAX_COLLECTIVE_DIFFERENCE = 10;

struct name_overlap {
	size_t shared_count, run_only_count, reference_only_count;
};

/* Nearly every MPI program calls these. */
static bool is_distinguishing(const char *name)
{
	static const char *const common_names[] = { "MPI_Init", "MPI_Init_thread", "MPI_Finalize", "MPI_Comm_rank",
		                                    "MPI_Comm_size" };

	for (size_t i = 0; i < COUNT_OF(common_names); i++)
		if (strcmp(name, common_names[i]) == 0)
			return false;
	return true;
}

static const char *get_name(struct rawdata_cells names, size_t row)
{
	const char *name = rawdata_get_text_cell(names, row);

	return name ? name : "";
}

static bool has_name(struct rawdata_cells names, const char *name)
{
	for (size_t i = 0; i < names.count; i++)
		if (strcmp(get_name(names, i), name) == 0)
			return true;
	return false;
}

static struct name_overlap compare_names(const struct run *run, const struct run *reference, enum rawdata_column column)
{
	const struct rawdata_cells names = rawdata_get_column(run->summary, column);
	const struct rawdata_cells reference_names = rawdata_get_column(reference->summary, column);
	struct name_overlap overlap = {};

	for (size_t i = 0; i < names.count; i++)
		if (is_distinguishing(get_name(names, i)))
			++*(has_name(reference_names, get_name(names, i)) ? &overlap.shared_count
			                                                  : &overlap.run_only_count);
	for (size_t i = 0; i < reference_names.count; i++)
		overlap.reference_only_count += is_distinguishing(get_name(reference_names, i)) &&
		                                !has_name(names, get_name(reference_names, i));
	return overlap;
}

/* One program often calls additional routines on more ranks, and on one rank it may call none. */
static char *compare_mpi_routines(const struct run *run, const struct run *reference)
{
	const struct name_overlap overlap = compare_names(run, reference, DETAIL_ROUTINES_NAME);
	const size_t unshared_count = overlap.run_only_count + overlap.reference_only_count;
	const bool is_subset = !overlap.run_only_count || !overlap.reference_only_count;

	if (is_subset ? !overlap.shared_count || run->used.tasks < 2 || reference->used.tasks < 2 ||
	                        unshared_count <= 2 * overlap.shared_count
	              : unshared_count < overlap.shared_count)
		return nullptr;
	return text_format("they share %zu of their %zu MPI routines", overlap.shared_count,
	                   overlap.shared_count + unshared_count);
}

/* Whether both list their MPI routines, and were recorded in the same way. */
static bool have_comparable_calls(const struct run *run, const struct run *reference)
{
	const char *source = rawdata_get_text(run->summary, RAWDATA_SOURCE),
		   *reference_source = rawdata_get_text(reference->summary, RAWDATA_SOURCE);

	return run_is_comparable(run, reference) && run_is_fully_counted(run) && run_is_fully_counted(reference) &&
	       !isnan(run->collective_count) && !isnan(reference->collective_count) &&
	       strcmp(source ? source : "", reference_source ? reference_source : "") == 0;
}

static bool calls_routine(const struct run *run, const char *name)
{
	return has_name(rawdata_get_column(run->summary, DETAIL_ROUTINES_NAME), name);
}

static bool calls_init(const struct run *run)
{
	return calls_routine(run, "MPI_Init") || calls_routine(run, "MPI_Init_thread");
}

/* A cut trace lacks the begin or the end of the run. A focus or a window may exclude them from any trace. */
static char *compare_completeness(const struct run *run, const struct run *reference)
{
	if (!have_comparable_calls(run, reference) || strcmp(run->scope, RUN_SCOPE_ALL) != 0)
		return nullptr;
	const char *name = calls_init(run) != calls_init(reference) ? "MPI_Init"
	                   : calls_routine(run, "MPI_Finalize") != calls_routine(reference, "MPI_Finalize")
	                           ? "MPI_Finalize"
	                           : nullptr;

	return name ? text_format("only one of them contains %s, so the other may be a cut trace", name) : nullptr;
}

/* With either weak or strong scaling, each rank makes the same collective calls per iteration. A single rank may omit
 * them. */
static char *compare_collective_calls(const struct run *run, const struct run *reference)
{
	if (!have_comparable_calls(run, reference) || !run->used.tasks || !reference->used.tasks)
		return nullptr;
	const double count = run->collective_count / run->used.tasks,
		     reference_count = reference->collective_count / reference->used.tasks;
	const double min_count = fmin(count, reference_count), max_count = fmax(count, reference_count);

	if (max_count <= fmax(MAX_COLLECTIVE_RATIO * min_count, min_count + MAX_COLLECTIVE_DIFFERENCE) ||
	    (run->used.tasks != reference->used.tasks && (count < reference_count ? run : reference)->used.tasks == 1))
		return nullptr;
	return text_format("it has %.0f collective calls per rank, and the reference %.0f", count, reference_count);
}

/* The larger run does at least the total work of the smaller (strong scaling), and at most its work per process (weak
 * scaling). */
static char *compare_work(const struct run *run, const struct run *reference)
{
	const double instruction_ratio = run->raw[RAW_USEFUL_INS] / reference->raw[RAW_USEFUL_INS];
	const bool by_instructions = isfinite(instruction_ratio);
	const double ratio =
		by_instructions ? instruction_ratio : run->raw[RAW_USEFUL_TOT] / reference->raw[RAW_USEFUL_TOT];
	const double max_ratio = by_instructions ? MAX_INSTRUCTION_RATIO : MAX_USEFUL_TIME_RATIO;
	const double max_growth = by_instructions ? MAX_INSTRUCTION_GROWTH : MAX_USEFUL_TIME_GROWTH;
	const double size_ratio = (double)run->used.processes / reference->used.processes;
	const char *quantity = by_instructions ? "instructions" : "useful time";

	if (!run_is_comparable(run, reference) || !run_is_fully_counted(run) || !run_is_fully_counted(reference) ||
	    mode_has_gpu(run->mode) || mode_has_gpu(reference->mode) || !isfinite(ratio))
		return nullptr;
	if ((size_ratio >= 1 && ratio < 1 / max_ratio) || (size_ratio <= 1 && ratio > max_ratio))
		return text_format("it has %.3g times the total %s", ratio, quantity);
	if (size_ratio > 1 ? ratio / size_ratio > max_growth : ratio / size_ratio < 1 / max_growth)
		return text_format("it has %.3g times the %s per process", ratio / size_ratio, quantity);
	return nullptr;
}

static char *find_evidence(const struct run *run, const struct run *reference, bool has_workloads)
{
	const char *name = rawdata_get_text(run->summary, RAWDATA_PROGRAM);
	const char *reference_name = rawdata_get_text(reference->summary, RAWDATA_PROGRAM);
	const struct name_overlap functions = compare_names(run, reference, DETAIL_OMP_FUNCTIONS_NAME);

	if (name && reference_name && *name && *reference_name && strcmp(name, reference_name) != 0)
		return text_format("they are named %s and %s", name, reference_name);
	if (run->mode.runtimes && reference->mode.runtimes && !(run->mode.runtimes & reference->mode.runtimes))
		return text_copy("they share no programming model");
	if (!functions.shared_count && functions.run_only_count && functions.reference_only_count)
		return text_copy("they share no OpenMP parallel function");
	char *evidence = run_is_comparable(run, reference) ? compare_mpi_routines(run, reference) : nullptr;

	if (!evidence)
		evidence = compare_completeness(run, reference);
	if (evidence || has_workloads)
		return evidence;
	evidence = compare_work(run, reference);
	return evidence ? evidence : compare_collective_calls(run, reference);
}

char *unrelated_describe(const struct run *run, const struct run *reference, bool has_workloads)
{
	AUTO_FREE char *evidence = find_evidence(run, reference, has_workloads);

	return evidence ? text_format("seems to be a different program or input from the reference run (%s); if "
	                              "so, its scalability, speedup and global efficiency are meaningless",
	                              evidence)
	                : nullptr;
}
