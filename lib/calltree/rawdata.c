#include "calltree/rawdata.h"

#include "base/text.h"
#include "calltree/view.h"
#include "io/path.h"
#include "rawdata/frequency.h"
#include "rawdata/run.h"
#include "syntax/units.h"

#include <math.h>

constexpr size_t MAX_FUNCTIONS = 25;

const struct option_spec calltree_runtime_option = { "--runtime", nullptr, OPTION_TIME, "TIME",
	                                             "the elapsed time of the run, such as 95s" };

static void add_to_sum(struct calltree_sum *sum, double value)
{
	sum->total += value;
	sum->max = fmax(sum->max, value);
	sum->count++;
}

/* Rounds to integer nanoseconds, so that the difference of two equal sums is exactly 0. */
static double convert_to_ns(const struct calltree_run *run, double time)
{
	return round(run->ns_per_unit * time);
}

static struct calltree_summary summarize_threads(const struct calltree_run *run)
{
	struct calltree_summary summary = { .min_first_mpi = INFINITY };
	uint32_t rank_thread_count = 0;

	for (size_t i = 0; i < run->tree->nodes.count; i++)
		summary.has_class[run->tree->classes[i]] = true;
	for (size_t i = 0; i < run->tree->profiles.count; i++) {
		const struct calltree_profile *profile = &run->tree->profiles.items[i];
		const struct calltree_thread *thread = &run->timing.threads[i];

		summary.all_profiles_total += thread->total;
		summary.has_gpu |= thread->role == CALLTREE_GPU;
		summary.has_busy_helper |= thread->role == CALLTREE_HELPER && thread->total > 0;
		if (thread->role != CALLTREE_WORKER)
			continue;
		if (!summary.total.count || profile->rank != summary.last_rank) {
			add_to_sum(&summary.first_mpi, thread->time[CALLTREE_MPI]);
			summary.min_first_mpi = fmin(summary.min_first_mpi, thread->time[CALLTREE_MPI]);
			rank_thread_count = 0;
		}
		summary.last_rank = profile->rank;
		summary.max_threads_per_rank += ++rank_thread_count > summary.max_threads_per_rank;
		summary.has_threads |= profile->thread > 0;
		summary.max_sampled_nodes = max_size(summary.max_sampled_nodes, thread->sampled_node_count);
		add_to_sum(&summary.total, thread->total);
		for (enum calltree_class class = 0; class < CALLTREE_CLASS_COUNT; ++class)
			add_to_sum(&summary.time[class], thread->time[class]);
		for (enum calltree_counter counter = 0; counter < CALLTREE_COUNTER_COUNT; counter++)
			add_to_sum(&summary.counters[counter], thread->useful_counters[counter]);
	}
	return summary;
}

static struct mode get_mode(const struct calltree_summary *summary)
{
	struct mode mode = { MODE_SAMPLING };

	if (summary->first_mpi.count > 1 || summary->has_class[CALLTREE_MPI])
		mode.runtimes |= 1U << RUNTIME_MPI;
	if (summary->has_threads)
		mode.runtimes |= 1U << (summary->has_class[CALLTREE_OMP] ? RUNTIME_OPENMP : RUNTIME_PTHREADS);
	return mode;
}

/* A counter without a single sample was not measured. */
static double get_counter_total(const struct calltree_sum *counter)
{
	return counter->total > 0 ? round(counter->total) : NAN;
}

static void set_raw_data(struct rawdata *document, const struct calltree_run *run, double runtime_ns)
{
	const struct calltree_summary *summary = &run->summary;
	const double useful_ns = convert_to_ns(run, summary->time[CALLTREE_USEFUL].total);
	const double instructions = get_counter_total(&summary->counters[CALLTREE_INSTRUCTIONS]);
	const double cycles = get_counter_total(&summary->counters[CALLTREE_CYCLES]);
	const uint32_t ranks = summary->first_mpi.count;

	rawdata_set_quantity(document, RAW_RUNTIME, runtime_ns);
	rawdata_set_quantity(document, RAW_USEFUL_TOT, useful_ns);
	rawdata_set_quantity(document, RAW_USEFUL_AVG, useful_ns / summary->total.count);
	rawdata_set_quantity(document, RAW_USEFUL_MAX, convert_to_ns(run, summary->time[CALLTREE_USEFUL].max));
	rawdata_set_quantity(document, RAW_USEFUL_INS, instructions);
	rawdata_set_quantity(document, RAW_USEFUL_CYC, cycles);
	if (!isnan(instructions) || !isnan(cycles))
		rawdata_set_quantity(document, RAW_PROCS_INS, summary->total.count);
	/* If time is derived from cycles, the frequency would only repeat --frequency. */
	if (!isnan(cycles) && !isnan(run->clock.seconds)) {
		rawdata_set_quantity(document, RAW_USEFUL_NOT_0_TOT, useful_ns);
		rawdata_set_quantity(document, RAW_FREQUENCY, 1000 * cycles / useful_ns);
	}
	if (!mode_has(get_mode(summary), RUNTIME_MPI))
		return;
	const double outside_ns = fmax(0, ranks * runtime_ns - convert_to_ns(run, summary->first_mpi.total));

	rawdata_set_quantity(document, RAW_MPICOMM_TOT, convert_to_ns(run, summary->time[CALLTREE_MPI].total));
	rawdata_set_quantity(document, RAW_OUTSIDEMPI_TOT, outside_ns);
	rawdata_set_quantity(document, RAW_OUTSIDEMPI_AVG, outside_ns / ranks);
	rawdata_set_quantity(document, RAW_OUTSIDEMPI_MAX,
	                     fmax(0, runtime_ns - convert_to_ns(run, summary->min_first_mpi)));
	rawdata_set_text(document, RAWDATA_REPLAY, "a profile has no messages to replay");
}

static void append_time(const struct calltree_run *run, enum rawdata_column column, double time)
{
	rawdata_append_number(rawdata_open_column(run->document, column), convert_to_ns(run, time));
}

static void set_threads(struct rawdata *document, const struct calltree_run *run, double runtime_ns)
{
	static const enum rawdata_column class_columns[] = { DETAIL_THREADS_USEFUL, DETAIL_THREADS_MPI,
		                                             DETAIL_THREADS_OMP };
	static const enum rawdata_column counter_columns[] = { DETAIL_THREADS_INSTRUCTIONS, DETAIL_THREADS_CYCLES };
	const struct calltree_profile *previous = nullptr;

	for (size_t i = 0; i < run->tree->profiles.count; i++) {
		const struct calltree_profile *profile = &run->tree->profiles.items[i];
		const struct calltree_thread *thread = &run->timing.threads[i];

		if (thread->role != CALLTREE_WORKER)
			continue;
		AUTO_FREE char *id = text_format("1.%llu.%llu", profile->rank + 1ULL, profile->thread + 1ULL);
		const bool is_first = !previous || previous->rank != profile->rank;
		const double outside_ns = fmax(0, runtime_ns - convert_to_ns(run, thread->time[CALLTREE_MPI]));

		previous = profile;
		rawdata_append_text(rawdata_open_column(document, DETAIL_THREADS_ID), id);
		for (enum calltree_class class = 0; class < CALLTREE_CLASS_COUNT; ++class)
			append_time(run, class_columns[class], thread->time[class]);
		if (mode_has(get_mode(&run->summary), RUNTIME_MPI))
			rawdata_append_number(rawdata_open_column(document, DETAIL_THREADS_OUTSIDE_MPI),
			                      is_first ? outside_ns : NAN);
		for (enum calltree_counter counter = 0; counter < CALLTREE_COUNTER_COUNT; counter++)
			if (!isnan(get_counter_total(&run->summary.counters[counter])))
				rawdata_append_number(rawdata_open_column(document, counter_columns[counter]),
				                      round(thread->useful_counters[counter]));
	}
}

static void set_functions(struct rawdata *document, const struct calltree_run *run)
{
	[[gnu::cleanup(calltree_view_free)]] struct calltree_view view = { CALLTREE_FLAT };
	[[gnu::cleanup(calltree_side_free)]] struct calltree_side side =
		calltree_view_add_tree(&view, run->tree, nullptr);
	AUTO_FREE struct calltree_sort_key *keys = memory_alloc(view.rows.count, sizeof *keys);

	calltree_side_clear(&side, &view);
	calltree_side_add_profile(&side, 0, &run->timing.sums, nullptr, 1);
	for (size_t row = 0; row < view.rows.count; row++)
		keys[row] = (struct calltree_sort_key){ side.columns[CALLTREE_SELF].latest[row],
			                                side.columns[CALLTREE_INCLUSIVE].latest[row] };
	const struct calltree_order order = calltree_view_sort_rows(&view, keys, false);

	for (size_t i = 0; i < min_size(order.count, MAX_FUNCTIONS) && keys[order.rows[i]].first > 0; i++) {
		const struct calltree_node *node = view.rows.items[order.rows[i]].node;

		rawdata_append_text(rawdata_open_column(document, DETAIL_FUNCTIONS_NAME), node->frame);
		rawdata_append_text(rawdata_open_column(document, DETAIL_FUNCTIONS_MODULE),
		                    path_get_basename(node->module));
		append_time(run, DETAIL_FUNCTIONS_SELF, keys[order.rows[i]].first);
		append_time(run, DETAIL_FUNCTIONS_INCLUSIVE, keys[order.rows[i]].second);
	}
	free(order.rows);
}

static int select_clock(struct calltree_run *run, struct error *error)
{
	const struct calltree *tree = run->tree;
	const char *name = options_get_text(run->options, &calltree_time_options[CALLTREE_CLOCK], nullptr);
	const double hertz = frequency_get_hertz(run->options);
	const struct calltree_metric *metric = nullptr;

	if (name && calltree_find_metric(tree, name, &metric, error) < 0)
		return -1;
	run->clock = calltree_find_clock(tree, metric);
	if (!run->clock.metric)
		return FAIL(error, "%s: %s a time or cycles; %s", tree->path,
		            metric ? "the --time-metric is not" : "none of its metrics is", tree->time_advice);
	run->in_cycles = isnan(run->clock.seconds) && isnan(hertz);
	run->ns_per_unit = run->in_cycles ? 1000 : isnan(run->clock.seconds) ? 1e9 / hertz : 1e9 * run->clock.seconds;
	return 0;
}

int calltree_run_measure(struct calltree_run *run, struct error *error)
{
	const bool includes_helpers = options_find(run->options, &calltree_time_options[CALLTREE_ALL_THREADS]);

	if (calltree_require_profiles(run->tree, error) < 0 || select_clock(run, error) < 0)
		return -1;
	calltree_classify_nodes(run->tree, run->options);
	if (calltree_measure_threads(&run->timing, run->tree, run->clock.metric, includes_helpers, error) < 0)
		return -1;
	run->summary = summarize_threads(run);
	const struct run_size size = { run->summary.total.count, run->summary.first_mpi.count,
		                       run->summary.max_threads_per_rank };

	rawdata_set_shape(run->document, RUN_SCOPE_ALL, mode_format(get_mode(&run->summary)).text, size);
	rawdata_set_text(run->document, RAWDATA_PROGRAM, run->tree->title);
	rawdata_set_text(run->document, RAWDATA_TIME_METRIC, run->clock.metric->name);
	if (run->in_cycles)
		rawdata_set_text(run->document, RAWDATA_TIME_UNIT, "cycles");
	return 0;
}

int calltree_run_write(const struct calltree_run *run, struct error *error)
{
	const struct option_value *runtime = options_find(run->options, &calltree_runtime_option);
	const double longest_ns = convert_to_ns(run, run->summary.total.max);

	if (runtime && run->in_cycles)
		return FAIL(error, "%s: is measured in cycles, so --runtime needs --frequency", run->tree->path);
	if (runtime && (double)runtime->integer < longest_ns)
		return FAIL(error, "%s: a thread ran for %s, which is longer than --runtime %s", run->tree->path,
		            units_format_time(longest_ns).text, runtime->text);
	const double runtime_ns = runtime ? (double)runtime->integer : longest_ns;

	set_raw_data(run->document, run, runtime_ns);
	set_threads(run->document, run, runtime_ns);
	set_functions(run->document, run);
	return 0;
}

void calltree_run_free(struct calltree_run *run)
{
	calltree_timing_free(&run->timing);
	calltree_close(run->tree);
}
