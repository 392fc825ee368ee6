/* The limit on parallel jobs in a Slurm allocation. Expected values are arithmetic. */
#include "io/system.h"
#include "job/batch.h"

#include <setjmp.h>
#include <stdlib.h>

#include <cmocka.h>

/* Two workers of 64 MiB need 2 x 64 / 0.8 = 160 MiB. */
static void slurm_memory_limits_the_job_count(void **)
{
	static const struct {
		const char *variable, *value;
		uint32_t job_count;
	} cases[] = {
		{ "SLURM_MEM_PER_NODE", "159", 1 }, { "SLURM_MEM_PER_NODE", "161", 2 },
		{ "SLURM_MEM_PER_NODE", "0", 2 },   { "SLURM_MEM_PER_NODE", "1G", 2 },
		{ "SLURM_MEM_PER_CPU", "79", 1 },   { "SLURM_MEM_PER_CPU", "81", 2 },
		{ "SLURM_MEM_PER_GPU", "39", 1 },   { "SLURM_MEM_PER_GPU", "41", 2 },
	};
	struct options options = {};
	struct error error;

	if (system_count_cpus() < 2)
		skip();
	assert_int_equal(options_add(&options, &batch_options[BATCH_MEMORY_PER_JOB], "0.0625", &error), 0);
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		for (size_t j = 0; j < COUNT_OF(cases); j++)
			unsetenv(cases[j].variable);
		setenv("SLURM_CPUS_ON_NODE", "2", true);
		setenv("SLURM_GPUS_ON_NODE", "4", true);
		setenv(cases[i].variable, cases[i].value, true);
		assert_int_equal(batch_get_job_limit(&options, 1), cases[i].job_count);
	}
	options_free(&options);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(slurm_memory_limits_the_job_count),
	};

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
