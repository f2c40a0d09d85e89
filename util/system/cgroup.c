#include "util/system/parallel.h"

#include "util/system/file.h"

/** The two numbers at the start of a file; 0 for "max", a negative one or a missing file. */
static void read_numbers(const char *folder, const char *name, long long numbers[2])
{
	AUTO_FREE char *path = xasprintf("%s/%s", folder, name);
	AUTO_CLOSE int fd = file_open_regular(path);
	char text[64] = "", *rest = text;

	if (fd >= 0)
		file_read_at(fd, text, sizeof(text) - 1, 0);
	for (int i = 0; i < 2; i++) {
		long long number = strtoll(rest, &rest, 10);

		numbers[i] = number > 0 ? number : 0;
	}
}

static uint64_t cores_of_quota(long long quota, long long period)
{
	return quota && period ? (uint64_t)((quota - 1) / period + 1) : UINT64_MAX;
}

static uint64_t cores_of_group(const char *folder, bool is_version_2)
{
	long long quota[2], period[2];

	if (is_version_2) {
		read_numbers(folder, "cpu.max", quota);
		return cores_of_quota(quota[0], quota[1]);
	}
	read_numbers(folder, "cpu.cfs_quota_us", quota);
	read_numbers(folder, "cpu.cfs_period_us", period);
	return cores_of_quota(quota[0], period[0]);
}

static bool includes_cpu(char *controllers)
{
	while (controllers) {
		if (!strcmp(strsep(&controllers, ","), "cpu"))
			return true;
	}
	return false;
}

uint64_t cgroup_cores(char *groups, const char *mount)
{
	uint64_t cores = UINT64_MAX;

	// Each line is ID:CONTROLLERS:PATH, and that of version 2 names no controller.
	for (char *path; (path = file_next_line(&groups));) {
		strsep(&path, ":");

		char *controllers = strsep(&path, ":");
		bool is_version_2 = path && !*controllers;

		if (!path || !(is_version_2 || includes_cpu(controllers)))
			continue;
		// Every ancestor's quota applies too. A container may see its own group at the top.
		for (char *end = path + strlen(path); end; end = strrchr(path, '/')) {
			*end = '\0';

			AUTO_FREE char *folder =
				xasprintf("%s%s%s", mount, is_version_2 ? "" : "/cpu", path);

			cores = min_u64(cores, cores_of_group(folder, is_version_2));
		}
	}
	return cores;
}
