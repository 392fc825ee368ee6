#include "io/system.h"

#include "base/text.h"
#include "io/files.h"
#include "io/stream.h"

#include <errno.h>
#include <math.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

/* The positive number in field `field_index`, 0 or 1, of a file; INFINITY for "max", -1 or a missing file. */
static double read_limit(const char *directory, const char *name, size_t field_index)
{
	AUTO_FREE char *path = text_format("%s/%s", directory, name), *text = stream_load(path, KIB, nullptr, nullptr);
	const double limit = text ? strtod(text + (field_index ? strcspn(text, " ") : 0), nullptr) : 0;

	return limit > 0 ? limit : INFINITY;
}

/* Lowers `limits` to those of one cgroup of version 2 or 1. A quota that is not set gives INFINITY or NAN. */
static void apply_cgroup(struct cgroup_limits *limits, const char *directory)
{
	static const char *const memory_files[] = { "memory.max", "memory.high", "memory.limit_in_bytes" };
	const double cpu_count =
		fmin(read_limit(directory, "cpu.max", 0) / read_limit(directory, "cpu.max", 1),
	             read_limit(directory, "cpu.cfs_quota_us", 0) / read_limit(directory, "cpu.cfs_period_us", 0));

	limits->cpu_count = fmin(limits->cpu_count, cpu_count > 0 ? ceil(cpu_count) : INFINITY);
	for (size_t i = 0; i < COUNT_OF(memory_files); i++)
		limits->memory_bytes = fmin(limits->memory_bytes, read_limit(directory, memory_files[i], 0));
}

struct cgroup_limits system_read_cgroup_limits(const char *membership_path, const char *mount_point)
{
	struct cgroup_limits limits = { INFINITY, INFINITY };
	AUTO_FREE char *membership = stream_load(membership_path, MIB, nullptr, nullptr);

	/* Each line is ID:CONTROLLERS:PATH. Version 2 has no CONTROLLERS; version 1 is mounted under their names. */
	for (char *remaining = membership; remaining;) {
		char *path = strsep(&remaining, "\n");

		strsep(&path, ":");
		const char *controllers = strsep(&path, ":");

		if (!path || (*controllers && !strstr(controllers, "cpu") && !strstr(controllers, "memory")))
			continue;
		/* Slurm and systemd set limits on an ancestor, and a container mounts its own cgroup as the root. */
		for (char *separator = path + (strcmp(path, "/") == 0 ? 0 : strlen(path)); separator;
		     separator = strrchr(path, '/')) {
			*separator = '\0';
			AUTO_FREE char *directory = text_format("%s/%s%s", mount_point, controllers, path);

			apply_cgroup(&limits, directory);
		}
	}
	return limits;
}

static struct cgroup_limits read_own_cgroup_limits(void)
{
	return system_read_cgroup_limits("/proc/self/cgroup", "/sys/fs/cgroup");
}

double system_get_available_bytes(void)
{
	static const char key[] = "MemAvailable:";
	AUTO_FREE char *meminfo = stream_load("/proc/meminfo", MIB, nullptr, nullptr);
	const char *line = meminfo ? strstr(meminfo, key) : nullptr;
	const double available_bytes = line ? strtod(line + strlen(key), nullptr) * KIB : INFINITY;

	return fmin(available_bytes, read_own_cgroup_limits().memory_bytes);
}

uint32_t system_count_cpus(void)
{
	cpu_set_t allowed[8]; /* 8192 CPUs */

	if (sched_getaffinity(0, sizeof allowed, allowed) < 0)
		return 1;
	return (uint32_t)fmin(CPU_COUNT_S(sizeof allowed, allowed), read_own_cgroup_limits().cpu_count);
}

int system_open_temporary_file(struct error *error)
{
	const char *setting = getenv("TMPDIR"), *directory = setting && *setting ? setting : "/tmp";
	const int fd = files_open_anonymous(directory);

	if (fd < 0)
		error_format(error, "cannot create a scratch file in %s: %s; set TMPDIR", directory, strerror(errno));
	return fd;
}
