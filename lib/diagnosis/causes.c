/* The causes of a low factor: outlier threads, MPI routines, I/O, or a child metric. */
#include "diagnosis/context.h"

#include <math.h>
#include <string.h>

/* A cause is named only if it accounts for this share of the loss. */
constexpr double MIN_CAUSE_SHARE = 0.25;

/* A smaller relative difference is printed as a ratio of 1.00. */
constexpr double MIN_INSTRUCTION_DIFFERENCE = 0.005;

constexpr size_t MAX_RANK_RANGES = 4;
constexpr size_t MAX_NAMED_NODES = 3;

/* The threads that lie more than half way from the mean to one extreme. */
struct outliers {
	const struct detail *detail;
	bool by_rank;        /* the work is the time outside MPI */
	size_t thread_count; /* the number of threads compared */
	double mean, sum;    /* the mean work of all threads, and the total of the outliers */
	size_t extreme;
	VECTOR(size_t) members;
};

/* NAN for a thread that is not compared. */
static double get_thread_work(const struct outliers *outliers, size_t index)
{
	const struct detail_thread *thread = &outliers->detail->threads.items[index];

	return !thread->is_host || !thread->id ? NAN : outliers->by_rank ? thread->outside_mpi : thread->useful;
}

/* `sign` is 1 for the threads above the mean, and -1 for those below. */
static void collect_outliers(struct outliers *outliers, double sign)
{
	const size_t count = outliers->detail->threads.count;
	double max_deviation = 0;

	outliers->members.count = 0;
	outliers->sum = 0;
	for (size_t i = 0; i < count; i++) {
		if (sign * (get_thread_work(outliers, i) - outliers->mean) > max_deviation) {
			max_deviation = sign * (get_thread_work(outliers, i) - outliers->mean);
			outliers->extreme = i;
		}
	}
	for (size_t i = 0; i < count; i++) {
		if (sign * (get_thread_work(outliers, i) - outliers->mean) > max_deviation / 2) {
			VECTOR_PUSH(&outliers->members, i);
			outliers->sum += get_thread_work(outliers, i);
		}
	}
}

/* If most threads are above the mean, the outliers are those below it. */
static void find_outliers(struct outliers *outliers)
{
	double total = 0;

	for (size_t i = 0; i < outliers->detail->threads.count; i++) {
		if (!isnan(get_thread_work(outliers, i))) {
			total += get_thread_work(outliers, i);
			outliers->thread_count++;
		}
	}
	if (!outliers->thread_count)
		return;
	outliers->mean = total / (double)outliers->thread_count;
	collect_outliers(outliers, 1);
	if (2 * outliers->members.count > outliers->thread_count)
		collect_outliers(outliers, -1);
}

static bool has_only_ranks(const struct diagnosis_context *context, const struct outliers *outliers)
{
	for (size_t i = 0; i < context->detail.threads.count; i++)
		if (!isnan(get_thread_work(outliers, i)) &&
		    !detail_is_rank(context->run, context->detail.threads.items[i].id))
			return false;
	return true;
}

/* "0-3, 8 and 12-15"; nullptr if that would be long. */
static char *format_rank_ranges(const struct run *run, const char *const *ids, size_t count)
{
	[[gnu::cleanup(string_list_free)]] struct string_list ranges = {};
	size_t next = 0;

	while (next < count && ranges.count < MAX_RANK_RANGES) {
		const long first = detail_get_rank(run, ids[next++]);
		long last = first;

		for (; next < count && detail_get_rank(run, ids[next]) == last + 1; next++)
			last++;
		string_list_add_owned(&ranges,
		                      last > first ? text_format("%ld-%ld", first, last) : text_format("%ld", first));
	}
	return next == count ? text_format_list((const char *const *)ranges.items, ranges.count) : nullptr;
}

static void append_outlier_ids(const struct diagnosis_context *context, const struct outliers *outliers,
                               struct finding *finding)
{
	const char *const *ids = finding->threads.items, *extreme = context->detail.threads.items[outliers->extreme].id;
	const size_t count = finding->threads.count;
	const bool as_ranks = has_only_ranks(context, outliers);
	AUTO_FREE char *list = as_ranks                   ? format_rank_ranges(context->run, ids, count)
	                       : count <= MAX_RANK_RANGES ? text_format_list(ids, count)
	                                                  : nullptr;

	if (list)
		text_append(&finding->text, " %s%s %s", as_ranks ? "Rank" : "Thread", count > 1 ? "s" : "", list);
	else if (as_ranks)
		text_append(&finding->text, " %zu of the %zu ranks (mainly rank %ld)", count, outliers->thread_count,
		            detail_get_rank(context->run, extreme));
	else
		text_append(&finding->text, " %zu of the %zu threads (mainly %s)", count, outliers->thread_count,
		            extreme);
}

/* Names the nodes of the outliers if they are at most MAX_NAMED_NODES, and at most half of all nodes. */
static void append_outlier_nodes(const struct detail *detail, const struct outliers *outliers, struct finding *finding)
{
	const char *names[MAX_NAMED_NODES];
	size_t count = 0;

	for (size_t i = 0; i < outliers->members.count; i++) {
		const size_t node = detail->threads.items[outliers->members.items[i]].node;
		size_t index = 0;

		if (node == DETAIL_NO_INDEX || !detail->nodes.items[node].name)
			return;
		while (index < count && names[index] != detail->nodes.items[node].name)
			index++;
		if (index == MAX_NAMED_NODES)
			return;
		names[index] = detail->nodes.items[node].name;
		count = max_size(count, index + 1);
	}
	if (!count || 2 * count > detail->nodes.count)
		return;
	AUTO_FREE char *list = text_format_list(names, count);

	text_append(&finding->text, ", %son %s,", outliers->members.count > 1 ? "all " : "", list);
	finding->node = count == 1 ? names[0] : nullptr;
}

static int get_ratio_decimals(double ratio)
{
	return ratio < 1.25 ? 2 : 1;
}

/* The instruction count distinguishes more work from slower execution. */
static void append_instruction_ratio(const struct detail *detail, const struct outliers *outliers, double ratio,
                                     struct finding *finding)
{
	double total = 0, outlier_sum = 0;

	for (size_t i = 0; i < detail->threads.count; i++)
		total += isnan(get_thread_work(outliers, i)) ? 0 : detail->threads.items[i].instructions;
	for (size_t i = 0; i < outliers->members.count; i++)
		outlier_sum += detail->threads.items[outliers->members.items[i]].instructions;
	const double instructions =
		outlier_sum / (double)outliers->members.count / (total / (double)outliers->thread_count);

	if (!isfinite(instructions))
		return;
	text_append(&finding->text, ", with %.*f times the instructions", get_ratio_decimals(instructions),
	            instructions);
	if ((instructions - 1) / (ratio - 1) < 1.0 / 3)
		text_append(&finding->text, ": the cause is speed, not the amount of work");
}

static void add_thread_cause(const struct diagnosis_context *context, struct finding *finding)
{
	struct outliers outliers = { &context->detail, finding->metric == METRIC_MPI_LOAD_BALANCE };

	find_outliers(&outliers);
	if (outliers.members.count) {
		const double ratio = outliers.sum / (double)outliers.members.count / outliers.mean;
		const char *verb_suffix = outliers.members.count > 1 ? "" : "s";

		for (size_t i = 0; i < outliers.members.count; i++)
			VECTOR_PUSH(&finding->threads, context->detail.threads.items[outliers.members.items[i]].id);
		append_outlier_ids(context, &outliers, finding);
		append_outlier_nodes(&context->detail, &outliers, finding);
		text_append(&finding->text, " %s%s %s%.*f times the mean%s", outliers.by_rank ? "spend" : "compute",
		            verb_suffix, ratio < 1 ? "only " : "", get_ratio_decimals(ratio), ratio,
		            outliers.by_rank ? " outside MPI" : "");
		if (!outliers.by_rank && run_is_fully_counted(context->run))
			append_instruction_ratio(&context->detail, &outliers, ratio, finding);
		text_append(&finding->text, ".");
	}
	free(outliers.members.items);
}

static void add_device_cause(const struct diagnosis_context *context, struct finding *finding)
{
	for (size_t i = 0; i < context->detail.devices.count; i++) {
		if (context->detail.devices.items[i].kernel == context->run->raw[RAW_USEFUL_DEVICE_MAX]) {
			text_append(&finding->text, " Device %zu of %zu runs kernels %.2f times as long as the mean.",
			            i + 1, context->detail.devices.count, 100 / finding->value);
			return;
		}
	}
}

/* Names the threads or the device that compute more, or less, than the others. */
static void add_imbalance_cause(const struct diagnosis_context *context, struct finding *finding)
{
	const char *busiest = context->column->region.busiest;

	if (finding->metric == METRIC_DEV_LOAD_BALANCE) {
		add_device_cause(context, finding);
	} else if (busiest && finding->metric == METRIC_LOAD_BALANCE) {
		VECTOR_PUSH(&finding->threads, busiest);
		if (mode_has_only_mpi(context->run->mode) && detail_is_rank(context->run, busiest))
			text_append(&finding->text, " Rank %ld", detail_get_rank(context->run, busiest));
		else
			text_append(&finding->text, " Thread %s", busiest);
		text_append(&finding->text, " is the busiest, and computes %.2f times the mean.", 100 / finding->value);
	} else if (finding->metric == METRIC_MPI_LOAD_BALANCE || !run_has_devices(context->run)) {
		add_thread_cause(context, finding);
	}
}

enum mpi_time { MPI_WAIT, MPI_TRANSFER, MPI_ALL };

static double get_routine_time(const struct detail_routine *routine, enum mpi_time kind)
{
	return kind == MPI_WAIT ? routine->wait : kind == MPI_TRANSFER ? routine->transfer : routine->time;
}

static bool is_init_or_finalize(const char *name)
{
	return text_starts_with(name, "MPI_Init") || strcmp(name, "MPI_Finalize") == 0;
}

/* I/O and flushing are not useful time, and the replay keeps them, so they lower Transfer efficiency. */
static void add_io_cause(const struct diagnosis_context *context, struct finding *finding)
{
	const double *raw = context->run->raw;
	const double average = (raw[RAW_IO_TOT] + raw[RAW_MPIIO_TOT]) / context->run->host_threads;
	const double io = fmax(average, fmax(raw[RAW_IO_MAX], raw[RAW_MPIIO_MAX]));
	const double max_time = fmax(io, raw[RAW_FLUSHING_MAX]);

	if (max_time >= MIN_CAUSE_SHARE * finding->lost)
		text_append(&finding->text, " %s takes at least %s on one thread.",
		            max_time == io ? "File I/O" : "Flushing the trace",
		            run_format_time(context->run, max_time).text);
}

/* Appends nothing if the time of this `kind` is below MIN_CAUSE_SHARE of the loss. */
static void add_routine_cause(const struct diagnosis_context *context, enum mpi_time kind, struct finding *finding)
{
	static const char *const phrases[] = {
		[MPI_WAIT] = "waiting for other ranks",
		[MPI_TRANSFER] = "transfer time",
		[MPI_ALL] = "time in MPI",
	};
	const struct detail_routine *longest = nullptr;
	double total = 0;

	for (size_t i = 0; i < context->detail.routines.count; i++) {
		const struct detail_routine *routine = &context->detail.routines.items[i];
		const double time = get_routine_time(routine, kind);

		if (!routine->name || !(time > 0))
			continue;
		total += time;
		if (!(context->is_mpi_phase && is_init_or_finalize(routine->name)) &&
		    (!longest || time > get_routine_time(longest, kind)))
			longest = routine;
	}
	if (!longest || total < MIN_CAUSE_SHARE * finding->lost * context->run->used.tasks)
		return;
	const double share = get_routine_time(longest, kind) / total;

	if (share >= MIN_CAUSE_SHARE) {
		finding->routine = longest->name;
		text_append(&finding->text, " %s has %.0f%% of the %s.", longest->name, 100 * share, phrases[kind]);
	} else if (!context->is_mpi_phase) {
		text_append(&finding->text, " The %s is spread over many routines, led by %s with %.0f%%.",
		            phrases[kind], longest->name, 100 * share);
	}
}

/* The work is called the same only under strong scaling, and unless the instruction counts show otherwise. */
static void describe_computation_growth(const struct diagnosis_context *context, struct finding *finding)
{
	const struct comparison *comparison = &context->column->comparison;
	const bool is_device = finding->metric == METRIC_DEV_COMP_SCALE;
	const enum domain domain = formula_get_domain(finding->metric);
	const bool is_scaled =
		comparison->workload[domain] > 0 ? comparison->workload[domain] != 1 : comparison->is_weak;
	const double instruction_ratio =
		100 / context_get_value(context, domain == DOMAIN_ALL ? METRIC_INST_SCALE : METRIC_HOST_INST_SCALE);
	const bool instructions_differ = fabs(instruction_ratio - 1) >= MIN_INSTRUCTION_DIFFERENCE;
	/* The runs may have counts that are not comparable, or that cover more than the MPI phase. */
	const bool may_differ = isnan(instruction_ratio)
	                                ? context->is_mpi_phase || !isnan(context->run->raw[RAW_USEFUL_INS])
	                                : instructions_differ;

	text_append(&finding->text, " %s takes %.2f times as much %s time as in the reference run",
	            is_scaled    ? "A unit of the workload"
	            : may_differ ? "The computation"
	                         : "The same work",
	            100 / finding->value, is_device ? "kernel" : "useful");
	if (instructions_differ && !is_device)
		text_append(&finding->text, ", with %.2f times the instructions", instruction_ratio);
	text_append(&finding->text, ".");
}

static void add_computation_cause(const struct diagnosis_context *context, struct finding *finding)
{
	double lowest = 100 - MIN_CAUSE_SHARE * (100 - finding->value);

	for (enum metric_id id = METRIC_FIRST; id < METRIC_END; id++) {
		if (metrics[id].parent == finding->metric && context_get_value(context, id) < lowest) {
			lowest = context_get_value(context, id);
			finding->cause = id;
		}
	}
	describe_computation_growth(context, finding);
	if (finding->cause != METRIC_NONE)
		text_append(&finding->text, " %s (%.0f%%) is the main cause.", metrics[finding->cause].label, lowest);
}

/* Workers also idle while their master is in MPI, which the MPI factors account for. */
static void add_openmp_cause(const struct diagnosis_context *context, struct finding *finding)
{
	const struct run *run = context->run;
	const double in_mpi = (run->used.threads - 1.0) * run->raw[RAW_MPICOMM_TOT];
	const struct {
		enum metric_id metric;
		double time;
		const char *phrase;
	} losses[] = {
		{ METRIC_OMP_TALP_SERIAL_EFF, run->raw[RAW_TIME_OMP_SERIAL] - in_mpi,
		  "idle during serial code outside parallel regions" },
		{ METRIC_OMP_TALP_LOAD_BALANCE, run->raw[RAW_TIME_OMP_IMBALANCE],
		  "waiting for the slowest in parallel regions" },
		{ METRIC_OMP_TALP_SCHEDULING_EFF, run_get_openmp_scheduling_time(run),
		  "scheduling, forking and joining" },
	};
	double longest = MIN_CAUSE_SHARE * finding->lost * run->host_threads;
	const char *phrase = nullptr;

	for (size_t i = 0; i < COUNT_OF(losses) && !run_overcounts_openmp(run); i++) {
		if (losses[i].time > longest) {
			longest = losses[i].time;
			phrase = losses[i].phrase;
			finding->cause = losses[i].metric;
		}
	}
	if (phrase)
		text_append(&finding->text, " The average thread spends %s %s.",
		            run_format_time(context->run, longest / run->host_threads).text, phrase);
	else
		add_io_cause(context, finding);
}

void causes_add_to_finding(const struct diagnosis_context *context, struct finding *finding)
{
	const struct run *run = context->run;
	const double *raw = run->raw;
	const double loss = 100 - finding->value;

	switch (finding->metric) {
	case METRIC_LOAD_BALANCE:
	case METRIC_MPI_LOAD_BALANCE:
	case METRIC_DEV_LOAD_BALANCE:
		add_imbalance_cause(context, finding);
		break;
	case METRIC_SERIAL_EFF:
	case METRIC_MPI_SERIAL_EFF:
		if (finding->metric == METRIC_SERIAL_EFF && mode_is_hybrid(run->mode))
			text_append(
				&finding->text,
				" That includes the waiting within the ranks, which the hybrid tree shows separately.");
		else
			add_routine_cause(context, MPI_WAIT, finding);
		break;
	case METRIC_TRANSFER_EFF:
		add_io_cause(context, finding);
		[[fallthrough]];
	case METRIC_MPI_TRANSFER_EFF:
		add_routine_cause(context, MPI_TRANSFER, finding);
		break;
	case METRIC_PARALLEL_EFF:
	case METRIC_COMM_EFF:
		/* The name of the row suggests messages. */
		if (finding->kind == FINDING_FACTOR && finding->metric == METRIC_COMM_EFF &&
		    !mode_has(run->mode, RUNTIME_MPI))
			text_append(&finding->text, " During that time even the busiest thread does not compute.");
		add_io_cause(context, finding);
		[[fallthrough]];
	case METRIC_MPI_PARALLEL_EFF:
	case METRIC_MPI_COMM_EFF:
		add_routine_cause(context, MPI_ALL, finding);
		break;
	case METRIC_COMP_SCALE:
	case METRIC_HOST_COMP_SCALE:
	case METRIC_DEV_COMP_SCALE:
		add_computation_cause(context, finding);
		break;
	case METRIC_OMP_PARALLEL_EFF:
		add_openmp_cause(context, finding);
		break;
	case METRIC_OMP_TALP_SERIAL_EFF:
		if (run->used.tasks == 1 && run->host_threads > 1)
			text_append(&finding->text,
			            " One thread computes alone for %s, outside the OpenMP parallel regions.",
			            run_format_time(run, raw[RAW_TIME_OMP_SERIAL] / (run->host_threads - 1)).text);
		break;
	case METRIC_OMP_TALP_LOAD_BALANCE:
		/* The threads' totals show it only if the same ones are always late, and little code is serial. */
		if (100 - context_get_value(context, METRIC_OMP_TALP_SERIAL_EFF) < MIN_CAUSE_SHARE * loss &&
		    100 - context_get_value(context, METRIC_LOAD_BALANCE) > (1 - MIN_CAUSE_SHARE) * loss)
			add_imbalance_cause(context, finding);
		break;
	case METRIC_DEV_COMM_EFF:
		text_append(
			&finding->text, " Copies that overlap with no kernel take at least %s on one device.",
			run_format_time(run, raw[RAW_USEFUL_MEMTRANSF_DEVICE_MAX] - raw[RAW_USEFUL_DEVICE_MAX]).text);
		break;
	case METRIC_DEV_ORCHES_EFF:
		text_append(&finding->text, " During that time even the busiest device has no kernel or copy to run.");
		break;
	default:
		break;
	}
}
