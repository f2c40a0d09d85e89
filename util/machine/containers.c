#include "util/machine/containers.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "util/system/file.h"

static struct text read_proc(int32_t pid, const char *name)
{
	AUTO_FREE char *path = xasprintf("/proc/%" PRId32 "/%s", pid, name);
	AUTO_CLOSE int fd = file_open_regular(path);
	struct text text = { 0 };

	if (fd >= 0 && !file_read_rest(fd, &text))
		text.count = 0;
	return text;
}

/** Whether @pid runs, may be looked at, and sees other files or pids than we do. */
static bool lives_apart(int32_t pid)
{
	static const char *const names[] = { "root", "ns/mnt", "ns/pid" };

	if (getpgid(pid) < 0 && errno == ESRCH)	 // as most are, and this is quicker than /proc
		return false;
	for (size_t i = 0; i < ARRAY_LEN(names); i++) {
		AUTO_FREE char *its = xasprintf("/proc/%" PRId32 "/%s", pid, names[i]);
		AUTO_FREE char *ours = xasprintf("/proc/self/%s", names[i]);
		struct stat a, b;

		if (stat(its, &a) || stat(ours, &b))
			return false;
		if (a.st_dev != b.st_dev || a.st_ino != b.st_ino)
			return true;
	}
	return false;
}

/** Pids recur, but the random addresses of a program and of its vdso do not. */
static bool is_recorded(int32_t pid, const struct u64_map *starts)
{
	AUTO(text_fini) struct text maps = read_proc(pid, "maps");
	bool has_program = false;

	for (char *rest = (char *)text_string(&maps), *line;
	     maps.count && (line = file_next_line(&rest));) {
		if (!strstr(line, " r-xp ") || (has_program && !ends_with(line, "[vdso]")))
			continue;
		if (!u64_map_get(starts, strtoull(line, NULL, 16), false))
			return false;
		has_program = true;
	}
	return has_program;
}

/** The line NSpid has a number for each namespace, the innermost last. */
static int32_t inner_pid_of(int32_t pid)
{
	AUTO(text_fini) struct text status = read_proc(pid, "status");
	const char *line = strstr(text_string(&status), "\nNSpid:");
	const char *last = line ? memrchr(line, '\t', 1 + strcspn(line + 1, "\n")) : NULL;

	return last ? (int32_t)strtol(last, NULL, 10) : pid;
}

static void list_starts(const struct recording *recording, struct u64_map *starts)
{
	vector_each(record, &recording->sideband)
		if (record_is_mmap(&record->head))
			*u64_map_at(starts, record->mmap.start) = true;
}

void containers_init(struct containers *containers, const struct recording *recording)
{
	const char *recorded_on = recording->features.hostname;
	AUTO(u64_map_fini) struct u64_map starts = { 0 };
	struct utsname host;

	*containers = (struct containers){ 0 };
	if (uname(&host) || (*recorded_on && strcmp(host.nodename, recorded_on) != 0))
		return;
	vector_each(record, &recording->sideband) {
		struct u64_pair new = { (uint32_t)record->pid, containers->found.count };
		struct container container = { 0 };

		if (u64_map_upsert(&containers->position_of_pid, &new)->value != new.value)
			continue;
		vector_push(&containers->found, container);
		if (record->head.type == PERF_RECORD_FORK)
			container.root = containers_find(containers, record->task.parent_pid).root;
		if (lives_apart(record->pid)) {
			if (!starts.count)
				list_starts(recording, &starts);
			if (is_recorded(record->pid, &starts))
				container =
					(struct container){ arena_printf(&containers->arena,
									 "/proc/%" PRId32 "/root",
									 record->pid),
							    inner_pid_of(record->pid) };
		}
		vector_last(&containers->found) = container;
	}
}

void containers_fini(struct containers *containers)
{
	u64_map_fini(&containers->position_of_pid);
	vector_fini(&containers->found);
	arena_fini(&containers->arena);
}

struct container containers_find(const struct containers *containers, int32_t pid)
{
	uint64_t position = u64_map_get(&containers->position_of_pid, (uint32_t)pid, UINT64_MAX);

	return position == UINT64_MAX ? (struct container){ 0 } : containers->found.items[position];
}
