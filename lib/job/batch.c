#include "job/batch.h"

#include "io/system.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

constexpr double USABLE_MEMORY_SHARE = 0.8;
constexpr uint32_t SHARED_MACHINE_CPU_LIMIT = 8;
constexpr uint32_t DEFAULT_THREAD_LIMIT = 8;

const struct option_spec batch_options[BATCH_OPTION_COUNT + 1] = {
	[BATCH_JOBS] = { "--jobs", "-j", OPTION_TEXT, "N|auto", "how many CPUs to keep busy" },
	[BATCH_MAX_TRACE_SIZE] = { "--max_trace_size", "-ms", OPTION_NUMBER, "MIB",
	                           "skip files of this size or more (default: none)" },
	[BATCH_MEMORY_PER_JOB] = { "--mem-per-worker-gb", nullptr, OPTION_NUMBER, "GIB",
	                           "memory to allow for each trace being read" },
};

int batch_parse_job_count(const struct options *options, uint32_t *count, struct error *error)
{
	const char *text = options_get_text(options, &batch_options[BATCH_JOBS], "auto");
	char *end;
	const long long parsed = strtoll(text, &end, 10);

	*count = (uint32_t)parsed;
	if (strcasecmp(text, "auto") == 0 || (!*end && parsed > 0 && parsed <= UINT32_MAX))
		return 0;
	return FAIL(error, "--jobs takes a whole number above 0 or auto, not '%s'", text);
}

bool batch_is_too_large(const struct options *options, const char *path, struct error *reason)
{
	const struct option_value *limit = options_find(options, &batch_options[BATCH_MAX_TRACE_SIZE]);
	struct stat status;

	if (!limit || stat(path, &status) < 0 || (double)status.st_size < limit->number * MIB)
		return false;
	error_format(reason, "is skipped: it has %.1f MiB, and --max_trace_size is %s", (double)status.st_size / MIB,
	             limit->text);
	return true;
}

static bool is_in_allocation(void)
{
	static const char *const variables[] = { "SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID", "PJM_JOBID", "FLUX_JOB_ID" };

	for (size_t i = 0; i < COUNT_OF(variables); i++)
		if (getenv(variables[i]))
			return true;
	return false;
}

/* The number at the start of `text`, if it is above 0; otherwise INFINITY. */
static double parse_limit(const char *text)
{
	const double limit = text ? strtod(text, nullptr) : 0;

	return limit > 0 ? limit : INFINITY;
}

/* Not every site binds a job to the CPUs that it was given. */
static double get_cpu_budget(const struct options *options, uint32_t thread_count)
{
	const double granted = fmin(system_count_cpus(), parse_limit(getenv("SLURM_CPUS_ON_NODE")));
	const double requested = parse_limit(options_get_text(options, &batch_options[BATCH_JOBS], nullptr));

	if (isfinite(requested) || is_in_allocation())
		return fmin(granted, fmax(requested, thread_count));
	return fmin(granted, fmax(SHARED_MACHINE_CPU_LIMIT, thread_count));
}

/* The size in a memory variable of Slurm, which is in MiB unless it has a suffix. INFINITY if it is unset or 0. */
static double get_memory_variable_bytes(const char *name)
{
	static const char suffixes[] = "KMGT";
	const char *text = getenv(name), *suffix = text ? strpbrk(text, "KMGTkmgt") : nullptr;
	const char *unit = suffix ? strchr(suffixes, toupper((unsigned char)*suffix)) : nullptr;

	return parse_limit(text) * (unit ? pow(KIB, (double)(unit - suffixes + 1)) : MIB);
}

/* What --mem, --mem-per-cpu or --mem-per-gpu grant on this node. Not every site enforces it with a control group. */
static double get_slurm_memory_bytes(void)
{
	double cpu_count = parse_limit(getenv("SLURM_CPUS_ON_NODE"));

	/* The shell of salloc has only the list for all nodes. */
	if (isinf(cpu_count))
		cpu_count = fmin(parse_limit(getenv("SLURM_JOB_CPUS_PER_NODE")), system_count_cpus());
	return fmin(get_memory_variable_bytes("SLURM_MEM_PER_NODE"),
	            fmin(get_memory_variable_bytes("SLURM_MEM_PER_CPU") * cpu_count,
	                 get_memory_variable_bytes("SLURM_MEM_PER_GPU") * parse_limit(getenv("SLURM_GPUS_ON_NODE"))));
}

uint32_t batch_get_job_limit(const struct options *options, uint32_t thread_count)
{
	const struct option_value *memory = options_find(options, &batch_options[BATCH_MEMORY_PER_JOB]);
	const double by_cpus = get_cpu_budget(options, thread_count) / fmax(thread_count, 1);

	if (!memory)
		return (uint32_t)fmax(1, by_cpus);
	const double usable_bytes = USABLE_MEMORY_SHARE * fmin(get_slurm_memory_bytes(), system_get_available_bytes());

	return (uint32_t)fmax(1, fmin(by_cpus, usable_bytes / (memory->number * GIB)));
}

uint32_t batch_get_thread_count(const struct options *options, uint32_t requested_count, uint32_t job_count)
{
	return (uint32_t)fmax(1, fmin(get_cpu_budget(options, requested_count) / job_count,
	                              requested_count ? requested_count : DEFAULT_THREAD_LIMIT));
}
