#include "util/locate/origin.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "util/locate/host_kernel.h"
#include "util/system/file.h"

#define SECOND ((int64_t)NS_PER_SECOND)

enum {
	DRIFT_DIVISOR = 2000,  // NTP slews the wall clock by at most 500 ppm, and perf's not at all
	MEMORY_DIVISOR = 16,   // what a machine has varies a little with its kernel
	START_TIME_FIELD = 22,	// of /proc/PID/stat
};

static struct text read_proc(const char *path)
{
	AUTO_CLOSE int fd = file_open_regular(path);
	struct text text = { 0 };

	if (fd >= 0 && !file_read_rest(fd, &text))
		text.count = 0;
	return text;
}

/** Many machines are called "localhost" or "runner". */
static bool has_other_memory(uint64_t recorded_kb)
{
	AUTO(text_fini) struct text text = read_proc("/proc/meminfo");
	uint64_t own_kb = strtoull(strchrnul(text_string(&text), ' '), NULL, 10);

	return own_kb && max_u64(own_kb, recorded_kb) - min_u64(own_kb, recorded_kb) >
				 own_kb / MEMORY_DIVISOR;
}

enum recorded_host origin_host(const struct features *features)
{
	struct utsname host;

	if (!*features->hostname || uname(&host))
		return HOST_UNNAMED;
	if (strcmp(host.nodename, features->hostname) != 0 ||
	    (features->memory_kb && has_other_memory(features->memory_kb)))
		return HOST_OTHER;
	return HOST_THIS;
}

static int64_t now_by(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return origin_ns(now.tv_sec, now.tv_nsec);
}

static int64_t boot_by(clockid_t clock)
{
	return now_by(CLOCK_REALTIME) - now_by(clock);
}

static int64_t bounded(uint64_t ns)
{
	return (int64_t)min_u64(ns, INT64_MAX / 4);
}

int64_t origin_start_of_running(int32_t pid)
{
	AUTO_FREE char *path = xasprintf("/proc/%" PRId32 "/stat", pid);
	AUTO(text_fini) struct text text = read_proc(path);
	const char *at = strrchr(text_string(&text), ')');  // which ends the second field

	for (int field = 2; at && field < START_TIME_FIELD; field++)
		at = strchr(at + 1, ' ');
	return at ? boot_by(CLOCK_BOOTTIME) +
			       strtoll(at, NULL, 10) * (SECOND / sysconf(_SC_CLK_TCK))
		  : 0;
}

/** Returns the time of the first record that has one. */
static uint64_t read_lives(struct origin *origin)
{
	const struct recording *recording = origin->recording;
	uint64_t first_ns = recording->first_sample_ns;

	origin->last_record_ns = recording->last_sample_ns;
	vector_each(record, &recording->sideband) {
		uint64_t time_ns = record->head.time_ns;
		uint32_t type = record->head.type, pid = record->pid;

		if (!time_ns || time_ns == UINT64_MAX)
			continue;
		first_ns = min_u64(first_ns, time_ns);
		origin->last_record_ns = max_u64(origin->last_record_ns, time_ns);
		if (record->pid != record->tid)
			continue;
		if (type == PERF_RECORD_EXIT) {
			*u64_map_at(&origin->exits, pid) = time_ns;
		} else if (type == PERF_RECORD_FORK ||
			   (type == PERF_RECORD_COMM &&
			    (record->head.misc & PERF_RECORD_MISC_COMM_EXEC))) {
			u64_map_upsert(&origin->births, &(struct u64_pair){ pid, time_ns });
			*u64_map_at(&origin->exits, pid) = 0;
		}
	}
	return min_u64(first_ns, origin->last_record_ns);
}

static void read_file_times(struct origin *origin)
{
	const struct recording *recording = origin->recording;
	struct statx status = { 0 };

	if (recording->streams.count)
		statx(recording->streams.items->fd, "", AT_EMPTY_PATH, STATX_MTIME | STATX_BTIME,
		      &status);

	// Some ways of copying keep only whole seconds, and an unpacked file has times of its own.
	bool is_exact = status.stx_mtime.tv_sec == recording->modified && status.stx_mtime.tv_nsec;

	origin->ended_ns =
		origin_ns(recording->modified, is_exact ? status.stx_mtime.tv_nsec : SECOND);
	if (status.stx_mask & STATX_BTIME)
		origin->created_ns = origin_ns(status.stx_btime.tv_sec, status.stx_btime.tv_nsec);
}

/**
 * A copy, or what came down a pipe at once, is later than the recording by any amount. If that was
 * made in this boot, the boot's own clock dates it. If in an earlier one, that errs on the late
 * side.
 */
static void date_by_boot(struct origin *origin)
{
	int64_t last_ns = bounded(origin->last_record_ns);
	int64_t slack_ns = 2 * SECOND + last_ns / DRIFT_DIVISOR;

	origin->least_offset_ns = MIN(origin->least_offset_ns, boot_by(CLOCK_BOOTTIME) - slack_ns);
	origin->most_offset_ns = MIN(origin->most_offset_ns, boot_by(CLOCK_MONOTONIC) + slack_ns);
	origin->ended_ns = origin->most_offset_ns + last_ns;
}

void origin_init(struct origin *origin, const struct recording *recording, bool believes_all)
{
	const struct features *features = &recording->features;

	*origin = (struct origin){ .recording = recording,
				   .believes_all = believes_all,
				   .host = origin_host(features) };
	read_file_times(origin);

	int64_t first_ns = bounded(read_lives(origin));
	int64_t last_ns = bounded(origin->last_record_ns);
	bool is_copy = !origin->created_ns ||
		       origin->ended_ns - origin->created_ns < (last_ns - first_ns) / 2;

	origin->least_offset_ns = origin->most_offset_ns = origin->ended_ns - last_ns;
	if (features->clock_data.wall_ns && last_ns) {
		origin->least_offset_ns = origin->most_offset_ns =
			bounded(features->clock_data.wall_ns) -
			bounded(features->clock_data.event_ns);
		origin->ended_ns = MIN(origin->ended_ns, origin->most_offset_ns + last_ns + SECOND);
	} else if (is_copy && last_ns && host_kernel_has_release(features)) {
		date_by_boot(origin);
	} else if (origin->created_ns) {
		origin->least_offset_ns =
			MIN(origin->least_offset_ns, origin->created_ns - first_ns);
	}
}

void origin_fini(struct origin *origin)
{
	u64_map_fini(&origin->births);
	u64_map_fini(&origin->exits);
}

struct process_life origin_life(const struct origin *origin, int32_t pid)
{
	return (struct process_life){ u64_map_get(&origin->births, (uint32_t)pid, 0),
				      u64_map_get(&origin->exits, (uint32_t)pid, 0) };
}

/** A file's time is that of the last tick, and the clocks drift apart away from the end. */
static int64_t slack_at(const struct origin *origin, uint64_t record_ns)
{
	return SECOND / 50 +
	       llabs(bounded(origin->last_record_ns) - bounded(record_ns)) / DRIFT_DIVISOR;
}

int64_t origin_earliest(const struct origin *origin, uint64_t record_ns)
{
	int64_t earliest_ns =
		origin->least_offset_ns + bounded(record_ns) - slack_at(origin, record_ns);

	// The clock of the records stands still while a machine is suspended.
	return record_ns ? earliest_ns : MIN(earliest_ns, boot_by(CLOCK_BOOTTIME));
}

int64_t origin_latest(const struct origin *origin, uint64_t record_ns)
{
	return origin->most_offset_ns + bounded(record_ns) + slack_at(origin, record_ns);
}
