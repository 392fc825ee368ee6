/* Resource limits. The cgroup files are synthetic, in the formats of cgroups(7). Expected values are arithmetic. */
#include "base/text.h"
#include "io/files.h"
#include "io/system.h"

#include <math.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

/* `files` has the path and content of each file in turn, and then nullptr. */
static struct cgroup_limits read_synthetic_limits(const char *const *files)
{
	char *root = text_format("%s/cgroup-XXXXXX", getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp");
	struct string_list paths = {};
	struct error error;

	assert_non_null(mkdtemp(root));
	for (; *files; files += 2)
		assert_int_equal(files_write(string_list_add(&paths, "%s/%s", root, files[0]), files[1],
		                             strlen(files[1]), &error),
		                 0);
	const struct cgroup_limits limits =
		system_read_cgroup_limits(string_list_add(&paths, "%s/membership", root), root);

	files_remove_tree(root);
	string_list_free(&paths);
	free(root);
	return limits;
}

static void version_2_limits_come_from_every_ancestor(void **)
{
	const struct cgroup_limits limits = read_synthetic_limits(STRING_ARRAY(
		"membership", "0::/slurm/job_7/task_0\n", "slurm/job_7/task_0/memory.max", "max\n",
		"slurm/job_7/task_0/cpu.max", "max 100000\n", "slurm/job_7/memory.max", "3000\n", "slurm/memory.max",
		"9000\n", "slurm/cpu.max", "250000 100000\n", "slurm/job_8/memory.max", "1000\n"));

	assert_true(limits.memory_bytes == 3000 && limits.cpu_count == 3);
}

static void version_1_limits_come_from_each_controller(void **)
{
	const struct cgroup_limits limits = read_synthetic_limits(
		STRING_ARRAY("membership", "5:memory:/job_7/step_0\n3:cpu,cpuacct:/user\n0::/\n",
	                     "memory/job_7/step_0/memory.limit_in_bytes", "9223372036854771712\n",
	                     "memory/job_7/memory.limit_in_bytes", "4096\n", "cpu,cpuacct/user/cpu.cfs_quota_us",
	                     "100000\n", "cpu,cpuacct/user/cpu.cfs_period_us", "50000\n",
	                     "cpu,cpuacct/cpu.cfs_quota_us", "-1\n", "cpu,cpuacct/cpu.cfs_period_us", "100000\n"));

	assert_true(limits.memory_bytes == 4096 && limits.cpu_count == 2);
}

static void a_container_has_its_limits_at_the_root(void **)
{
	const struct cgroup_limits limits =
		read_synthetic_limits(STRING_ARRAY("membership", "0::/\n", "memory.high", "2048\n"));

	assert_true(limits.memory_bytes == 2048 && isinf(limits.cpu_count));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(version_2_limits_come_from_every_ancestor),
		cmocka_unit_test(version_1_limits_come_from_each_controller),
		cmocka_unit_test(a_container_has_its_limits_at_the_root),
	};

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
