#include "calltree/time.h"

#include "base/text.h"
#include "calltree/scan.h"
#include "io/path.h"
#include "rawdata/frequency.h"

#include <math.h>
#include <string.h>

const char *const calltree_class_names[CALLTREE_CLASS_COUNT] = { "useful", "mpi", "omp" };
const char *const calltree_role_names[CALLTREE_ROLE_COUNT] = { "worker", "helper", "gpu" };

const struct option_spec calltree_time_options[CALLTREE_TIME_OPTION_COUNT + 1] = {
	[CALLTREE_MPI_NAME] = { "--mpi-name", nullptr, OPTION_TEXT, "PREFIX",
	                        "also count functions with this prefix as MPI", OPTION_REPEATABLE },
	[CALLTREE_MPI_MODULE] = { "--mpi-module", nullptr, OPTION_TEXT, "PREFIX",
	                          "also count libraries with this prefix as MPI", OPTION_REPEATABLE },
	[CALLTREE_OMP_NAME] = { "--omp-name", nullptr, OPTION_TEXT, "PREFIX",
	                        "also count functions with this prefix as OpenMP", OPTION_REPEATABLE },
	[CALLTREE_OMP_MODULE] = { "--omp-module", nullptr, OPTION_TEXT, "PREFIX",
	                          "also count libraries with this prefix as OpenMP", OPTION_REPEATABLE },
	[CALLTREE_CLOCK] = { "--time-metric", nullptr, OPTION_TEXT, "NAME", "the metric of a database to use as time" },
	[CALLTREE_FREQUENCY] = FREQUENCY_OPTION,
	[CALLTREE_ALL_THREADS] = { "--all-threads", nullptr, OPTION_FLAG, nullptr,
	                           "count a database's helper threads as workers" },
	[CALLTREE_MIN_SAMPLES] = { "--min-samples", nullptr, OPTION_COUNT, "N",
	                           "fail a run with fewer samples per thread (8)" },
};

/* The first rule that matches a frame determines its class. */
static const struct rule {
	enum calltree_class class;
	bool is_of_module;
	const char *const *prefixes;
} rules[] = {
	[CALLTREE_MPI_NAME] = { CALLTREE_MPI, false, STRING_ARRAY("MPI_", "PMPI_") },
	[CALLTREE_MPI_MODULE] = { CALLTREE_MPI, true,
	                          STRING_ARRAY("libmpi", "libpsm", "libfabric", "libucp", "libuct", "libucs",
	                                       "libopen-pal", "mca_") },
	[CALLTREE_OMP_NAME] = { CALLTREE_OMP, false,
	                        STRING_ARRAY("<omp idle", "<omp barrier", "<omp task wait", "<omp mutex wait",
	                                     "<omp overhead", "__kmp", "GOMP_", "gomp_") },
	[CALLTREE_OMP_MODULE] = { CALLTREE_OMP, true,
	                          STRING_ARRAY("libomp.", "libomp-", "libgomp", "libiomp", "libcraymp", "libnvomp",
	                                       "libxlsmp") },
};

static const char *const *const system_modules =
	STRING_ARRAY("libc.", "libc-", "libpthread", "librt", "libdl", "ld-", "libmonitor", "libhpcrun", "<", "[");

static const char *const *const counter_names[CALLTREE_COUNTER_COUNT] = {
	[CALLTREE_INSTRUCTIONS] =
		STRING_ARRAY("instructions", "PAPI_TOT_INS", "perf::instructions", "PERF_COUNT_HW_INSTRUCTIONS"),
	[CALLTREE_CYCLES] =
		STRING_ARRAY("cycles", "PAPI_TOT_CYC", "perf::cycles", "cpu-cycles", "PERF_COUNT_HW_CPU_CYCLES"),
};

/* In order of preference. If `seconds` is 0, the metric's name contains the unit. */
static const struct calltree_clock clocks[] = {
	{ .name = "REALTIME" },
	{ .name = "WALLCLOCK" },
	{ .name = "CPUTIME", .stops_in_sleep = true },
	{ .name = "perf::task-clock", .seconds = 1e-9, .stops_in_sleep = true },
	{ .name = "perf::cpu-clock", .seconds = 1e-9, .stops_in_sleep = true },
};

static const struct {
	const char *name;
	double seconds;
} units[] = { { "(sec)", 1 }, { "(s)", 1 }, { "(usec)", 1e-6 }, { "(us)", 1e-6 } };

static const struct calltree_metric *find_counter(const struct calltree *tree, enum calltree_counter counter)
{
	for (const char *const *name = counter_names[counter]; *name; name++)
		for (size_t i = 0; i < tree->metrics.count; i++)
			if (strcasecmp(tree->metrics.items[i].name, *name) == 0)
				return &tree->metrics.items[i];
	return nullptr;
}

struct calltree_clock calltree_find_clock(const struct calltree *tree, const struct calltree_metric *metric)
{
	const struct calltree_metric *cycles = find_counter(tree, CALLTREE_CYCLES);

	for (size_t kind = 0; kind < COUNT_OF(clocks); kind++) {
		for (size_t i = 0; i < tree->metrics.count; i++) {
			struct calltree_clock clock = clocks[kind];

			clock.metric = &tree->metrics.items[i];
			if ((metric && clock.metric != metric) || !text_starts_with(clock.metric->name, clock.name))
				continue;
			for (size_t unit = 0; unit < COUNT_OF(units); unit++)
				if (strstr(clock.metric->name, units[unit].name))
					clock.seconds = units[unit].seconds;
			if (clock.seconds > 0)
				return clock;
		}
	}
	return (struct calltree_clock){ !metric || metric == cycles ? cycles : nullptr, "cycles", NAN, true };
}

static bool starts_with_any(const char *text, const char *const *prefixes)
{
	for (; *prefixes; prefixes++)
		if (text[0] == **prefixes && text_starts_with(text, *prefixes))
			return true;
	return false;
}

static bool starts_with_option(const char *text, const struct options *options, const struct option_spec *spec)
{
	for (size_t i = 0; i < options->given.count; i++)
		if (options->given.items[i].spec == spec && text_starts_with(text, options->given.items[i].text))
			return true;
	return false;
}

static bool is_system_module(const char *module)
{
	return !*module || strstr(module, "vdso") || starts_with_any(module, system_modules);
}

/* Every callee of MPI is MPI, but the OpenMP runtime calls back into the program. */
static enum calltree_class classify_node(const struct calltree_node *node, enum calltree_class inherited,
                                         const struct options *options)
{
	if (!node->frame || inherited == CALLTREE_MPI)
		return inherited;
	const char *module = path_get_basename(node->module);

	for (size_t i = 0; i < COUNT_OF(rules); i++) {
		const char *text = rules[i].is_of_module ? module : node->frame;

		if (starts_with_any(text, rules[i].prefixes) ||
		    starts_with_option(text, options, &calltree_time_options[i]))
			return rules[i].class;
	}
	return is_system_module(module) ? inherited : CALLTREE_USEFUL;
}

void calltree_classify_nodes(struct calltree *tree, const struct options *options)
{
	tree->classes = memory_alloc(tree->nodes.count, sizeof *tree->classes);
	for (size_t i = 0; i < tree->nodes.count; i++) {
		const uint32_t parent = tree->nodes.items[i].parent;
		const enum calltree_class inherited = parent == CALLTREE_NONE ? CALLTREE_USEFUL : tree->classes[parent];

		tree->classes[i] = classify_node(&tree->nodes.items[i], inherited, options);
	}
}

/* A thread with a value at such a node is a worker. Other threads, such as MPI progress threads, are helpers. */
static bool is_worker_node(const struct calltree_node *node, enum calltree_class class)
{
	const char *module = path_get_basename(node->module);

	return node->frame && (class == CALLTREE_OMP || (!is_system_module(module) && !strstr(module, ".so")));
}

static enum calltree_role get_role(const struct calltree_profile *profile, const struct calltree_values *values,
                                   const bool *marks_worker)
{
	bool is_worker = profile->thread == 0;

	for (size_t i = 0; i < values->count && !is_worker; i++)
		is_worker = marks_worker[values->nodes[i]];
	return profile->is_gpu ? CALLTREE_GPU : is_worker ? CALLTREE_WORKER : CALLTREE_HELPER;
}

static struct calltree_thread sum_by_class(const struct calltree_values *values, const enum calltree_class *classes)
{
	struct calltree_thread thread = { .total = values->total,
		                          .useful_counters = { NAN, NAN },
		                          .sampled_node_count = values->sampled_count };

	for (size_t i = 0; i < values->sampled_count; i++)
		thread.time[classes[values->sampled[i]]] += values->self[values->sampled[i]];
	return thread;
}

static void add_worker(struct calltree_timing *timing, const struct calltree_values *values)
{
	struct calltree_values *sums = &timing->sums;

	for (size_t i = 0; i < values->sampled_count; i++) {
		const uint32_t node = values->sampled[i];
		const double self = values->self[node], min = timing->min_self[node];

		if (sums->self[node] == 0)
			sums->sampled[sums->sampled_count++] = node;
		sums->self[node] += self;
		timing->min_self[node] = self < min ? self : min;
	}
}

struct timing_scan {
	struct calltree_scan scan;
	struct calltree_timing *timing;
	const bool *marks_worker; /* of each node */
	bool includes_helpers;
	size_t counter_indices[CALLTREE_COUNTER_COUNT]; /* among the keys; 0 if a counter was not measured */
};

static void measure_thread(struct calltree_scan *scan, uint32_t index, const struct calltree_values *values)
{
	const struct timing_scan *state = (struct timing_scan *)scan;
	struct calltree_thread *thread = &state->timing->threads[index];

	*thread = sum_by_class(values, scan->tree->classes);
	thread->role = get_role(&scan->tree->profiles.items[index], values, state->marks_worker);
	if (state->includes_helpers && thread->role == CALLTREE_HELPER)
		thread->role = CALLTREE_WORKER;
	for (enum calltree_counter counter = 0; counter < CALLTREE_COUNTER_COUNT; counter++)
		if (state->counter_indices[counter])
			thread->useful_counters[counter] =
				sum_by_class(&values[state->counter_indices[counter]], scan->tree->classes)
					.time[CALLTREE_USEFUL];
	if (thread->role == CALLTREE_WORKER)
		add_worker(state->timing, values);
}

int calltree_measure_threads(struct calltree_timing *timing, struct calltree *tree,
                             const struct calltree_metric *metric, bool includes_helpers, struct error *error)
{
	uint32_t keys[1 + CALLTREE_COUNTER_COUNT] = { metric->inclusive };
	AUTO_FREE bool *marks_worker = memory_alloc(tree->nodes.count, sizeof *marks_worker);
	struct timing_scan state = {
		{ tree, nullptr, keys, 1, .visit = measure_thread }, timing, marks_worker, includes_helpers
	};

	*timing = (struct calltree_timing){ memory_alloc(tree->profiles.count, sizeof *timing->threads),
		                            calltree_values_create(tree, metric->inclusive, true),
		                            memory_alloc(tree->nodes.count, sizeof(double)) };
	for (enum calltree_counter counter = 0; counter < CALLTREE_COUNTER_COUNT; counter++) {
		const struct calltree_metric *found = find_counter(tree, counter);

		if (found) {
			state.counter_indices[counter] = state.scan.key_count;
			keys[state.scan.key_count++] = found->inclusive;
		}
	}
	for (size_t i = 0; i < tree->nodes.count; i++) {
		marks_worker[i] = is_worker_node(&tree->nodes.items[i], tree->classes[i]);
		timing->min_self[i] = INFINITY;
	}
	if (calltree_scan_profiles(&state.scan, error) < 0)
		return -1;
	memcpy(timing->sums.stored, timing->sums.self, tree->nodes.count * sizeof *timing->sums.stored);
	calltree_values_accumulate(&timing->sums, tree);
	return 0;
}

void calltree_timing_free(struct calltree_timing *timing)
{
	free(timing->threads);
	calltree_values_free(&timing->sums);
	free(timing->min_self);
}
