/* The resources that are available to this process. */
#pragma once

#include "base/error.h"

/* Each is INFINITY if there is no limit. */
struct cgroup_limits {
	double cpu_count, memory_bytes;
};

/* The lowest limits of the control groups that `membership_path` lists in the format of /proc/PID/cgroup, and of their
 * ancestors. The hierarchies, of version 1 or 2, are under `mount_point`. */
struct cgroup_limits system_read_cgroup_limits(const char *membership_path, const char *mount_point);

/* The available memory of the machine, within the limits of the control groups of this process. */
double system_get_available_bytes(void);

/* The CPUs that this process may use: its affinity mask, within the quotas of its control groups. At least 1. */
uint32_t system_count_cpus(void);

/* Opens an empty anonymous file in $TMPDIR, which is deleted when it is closed. Returns its descriptor, or -1. */
[[nodiscard]] int system_open_temporary_file(struct error *error);
