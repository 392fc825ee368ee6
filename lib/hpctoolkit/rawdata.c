/* Converts a database to rawdata, with the checks and warnings that sampling requires. */
#include "hpctoolkit/database.h"

#include <math.h>

/* A database does not record its sample count. These are hpcrun's defaults: 200 Hz for a timer, and 300 Hz for a
 * counter on a core of about 3 GHz. */
constexpr double DEFAULT_PERIOD_SECONDS = 0.005;
constexpr double DEFAULT_PERIOD_CYCLES = 1e7;
/* A longer period is detected if this many nodes have the minimum value, within PERIOD_JITTER: one sample each. */
constexpr size_t MIN_NODES_FOR_PERIOD = 8;
constexpr double PERIOD_JITTER = 1.01;
/* experiment.xml gives its sums to six digits. */
constexpr double STATED_ROUNDING = 1e-4;

constexpr int64_t DEFAULT_MIN_SAMPLES = 8;
constexpr double LOW_SAMPLE_COUNT = 100;

/* Of the thread with the most samples. */
struct sample_count {
	double likely, min;
};

static struct sample_count estimate_samples(const struct calltree_run *run)
{
	const double *min_self = run->timing.min_self, seconds = run->clock.seconds;
	const double default_period = isnan(seconds) ? DEFAULT_PERIOD_CYCLES : DEFAULT_PERIOD_SECONDS / seconds;
	double min_value = INFINITY;
	size_t tie_count = 0;

	for (size_t i = 0; i < run->tree->nodes.count; i++)
		min_value = fmin(min_value, min_self[i]);
	for (size_t i = 0; i < run->tree->nodes.count; i++)
		tie_count += min_self[i] < PERIOD_JITTER * min_value;
	const double sampled_nodes = (double)run->summary.max_sampled_nodes, longest = run->summary.total.max;
	const double min = fmax(sampled_nodes, round(longest / fmax(default_period, min_value)));
	const double likely = fmax(sampled_nodes, round(longest / default_period));

	return (struct sample_count){ tie_count >= MIN_NODES_FOR_PERIOD ? min : likely, min };
}

static void add_warnings(struct rawdata *document, const struct calltree_run *run, bool has_runtime)
{
	const struct calltree_summary *summary = &run->summary;
	const double stated = run->clock.metric->stated_total, min_samples = estimate_samples(run).min;

	rawdata_warn(document, "the values are estimates, sampled by HPCToolkit; waiting for %s counts as useful",
	             summary->has_gpu ? "I/O or for the GPU, whose streams are excluded," : "I/O");
	if (min_samples < LOW_SAMPLE_COUNT)
		rawdata_warn(document,
		             "the longest thread may have only about %.0f samples, so the values are imprecise; "
		             "measure a longer run, or sample faster",
		             min_samples);
	if (run->clock.stops_in_sleep && !has_runtime)
		rawdata_warn(document,
		             "time is measured in %s, which excludes sleep, so the runtime may be too low and the "
		             "efficiencies too high; measure REALTIME, or specify hpct-rawdata --runtime",
		             run->clock.name);
	if (summary->has_busy_helper)
		rawdata_warn(document, "threads that run neither the program's code nor OpenMP, such as MPI's own, are "
		                       "excluded; hpct-rawdata --all-threads includes them");
	if (summary->first_mpi.count <= summary->last_rank)
		rawdata_warn(document, "only %u of the ranks 0 to %u were measured, and the values cover only those",
		             summary->first_mpi.count, summary->last_rank);
	if (summary->all_profiles_total < (1 - STATED_ROUNDING) * stated)
		rawdata_warn(document,
		             "the threads have only %.4g%% of the time that experiment.xml states, so .metric-db files "
		             "are missing, and the values cover only the remaining threads",
		             100 * summary->all_profiles_total / stated);
}

static int check_samples(const struct calltree_run *run, struct error *error)
{
	const struct option_spec *option = &calltree_time_options[CALLTREE_MIN_SAMPLES];
	const double sample_count = estimate_samples(run).likely;

	if (sample_count >= (double)options_get_integer(run->options, option, DEFAULT_MIN_SAMPLES))
		return 0;
	if (sample_count == 0)
		return FAIL(error, "%s: too few samples: no worker thread has any; measure a longer run",
		            run->tree->path);
	return FAIL(error,
	            "%s: too few samples: the estimated maximum per thread is %.0f; measure a longer run, or lower "
	            "--min-samples if the rate was higher than hpcrun's default",
	            run->tree->path, sample_count);
}

int hpct_write_rawdata(struct rawdata *document, const char *path, const struct options *options, struct error *error)
{
	[[gnu::cleanup(calltree_run_free)]] struct calltree_run run = { options, document };

	if (hpct_open_database(&run.tree, path, error) < 0 || calltree_run_measure(&run, error) < 0 ||
	    check_samples(&run, error) < 0 || calltree_run_write(&run, error) < 0)
		return -1;
	add_warnings(document, &run, options_find(options, &calltree_runtime_option));
	return 0;
}
