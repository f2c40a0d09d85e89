#include <ftw.h>
#include <stdio.h>
#include <sys/stat.h>

#include "tests/support/unit.h"
#include "util/system/file.h"
#include "util/system/parallel.h"

static int make_mount(void **state)
{
	*state = xasprintf("%s/perfsift-test-XXXXXX", file_temporary_root());
	return !mkdtemp(*state);
}

static int remove_entry(const char *path, UNUSED const struct stat *status, UNUSED int type,
			UNUSED struct FTW *place)
{
	return remove(path);
}

static int remove_mount(void **state)
{
	AUTO_FREE char *mount = *state;

	return nftw(mount, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static void put(const char *mount, const char *group, const char *name, const char *text)
{
	AUTO_FREE char *folder = xasprintf("%s/%s", mount, group);
	AUTO_FREE char *path = xasprintf("%s/%s", folder, name);

	mkdir(folder, 0700);

	FILE *file = fopen(path, "w");

	assert_non_null(file);
	fprintf(file, "%s\n", text);
	fclose(file);
}

static void put_version_1(const char *mount, const char *group, const char *quota)
{
	put(mount, group, "cpu.cfs_quota_us", quota);
	put(mount, group, "cpu.cfs_period_us", "100000");
}

static uint64_t cores(const char *mount, const char *groups)
{
	AUTO_FREE char *copy = xstrdup(groups);

	return cgroup_cores(copy, mount);
}

static void version_2_takes_the_tightest_ancestor_and_rounds_up(void **state)
{
	put(*state, "free", "cpu.max", "max 100000");
	put(*state, "slice", "cpu.max", "250000 100000");
	put(*state, "slice/loose", "cpu.max", "800000 100000");
	put(*state, "slice/a:b", "cpu.max", "1000 100000");
	assert_int_equal(cores(*state, "0::/free\n"), UINT64_MAX);
	assert_int_equal(cores(*state, "0::/slice/loose\n"), 3);
	assert_int_equal(cores(*state, "0::/slice/a:b\n"), 1);
	put(*state, "", "cpu.max", "100000 50000");
	assert_int_equal(cores(*state, "0::/\n"), 2);
}

static void version_1_follows_the_cpu_controller(void **state)
{
	put_version_1(*state, "cpu", "-1");
	put_version_1(*state, "cpu/batch", "400000");
	put_version_1(*state, "cpu/batch/job", "-1");
	assert_int_equal(cores(*state, "3:cpuset:/batch\n2:cpu:/\n0::/\n"), UINT64_MAX);
	assert_int_equal(cores(*state, "3:cpuset:/\n2:cpuacct,cpu:/batch/job\n0::/\n"), 4);
}

static void a_container_sees_its_group_at_the_top(void **state)
{
	put_version_1(*state, "cpu", "150000");
	assert_int_equal(cores(*state, "2:cpu,cpuacct:/docker/0123abcd\n"), 2);
}

static void what_cannot_be_read_is_no_limit(void **state)
{
	put(*state, "", "cpu.max", "100000 0");
	assert_int_equal(cores(*state, ""), UINT64_MAX);
	assert_int_equal(cores(*state, "cpu\n1:cpu\n1:cpu:\n0::/gone"), UINT64_MAX);
}

#define WITH_MOUNT(test) cmocka_unit_test_setup_teardown(test, make_mount, remove_mount)

int main(void)
{
	const struct CMUnitTest tests[] = {
		WITH_MOUNT(version_2_takes_the_tightest_ancestor_and_rounds_up),
		WITH_MOUNT(version_1_follows_the_cpu_controller),
		WITH_MOUNT(a_container_sees_its_group_at_the_top),
		WITH_MOUNT(what_cannot_be_read_is_no_limit),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
