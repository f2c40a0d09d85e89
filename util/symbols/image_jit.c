#include "util/symbols/image.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/utsname.h>

#include "util/machine/jitdump.h"
#include "util/system/file.h"

static void note(struct image *image, const char *path, const char *recorded_path,
		 enum attempt_outcome outcome, const char *reason)
{
	dso_files_note(&image->files, path, outcome, reason);
	dso_files_note_recorded_path(&image->files, recorded_path);
}

static void note_refused_dumps(struct image *image, const struct jitdump *dump)
{
	vector_each(attempt, &dump->attempts)
		if (attempt->refusal)
			note(image, attempt->path, dump->recorded_path,
			     attempt->is_missing ? ATTEMPT_MISSING : ATTEMPT_UNUSABLE,
			     attempt->refusal);
}

/** Nothing but the pid ties a map in this machine's /tmp to a recording, and pids recur. */
static const char *doubt_about(int fd, const struct recording *recording)
{
	const char *recorded_on = recording->features.hostname;
	struct utsname host;
	struct statx status;

	if (*recorded_on && !uname(&host) && strcmp(host.nodename, recorded_on) != 0)
		return "the recording was made on another host";
	if (recording->modified && !statx(fd, "", AT_EMPTY_PATH, STATX_BTIME, &status) &&
	    (status.stx_mask & STATX_BTIME) && status.stx_btime.tv_sec > recording->modified + 3600)
		return "the map was created long after the recording";
	return NULL;
}

static void try_map(struct image *image, const struct image_sources *sources, const char *root)
{
	if (!root || image->perf_map)
		return;

	const char *recorded_path = image->dso->path;
	const char *path = arena_printf(&image->files.arena, "%s%s", root, recorded_path);
	AUTO_CLOSE int fd = file_open_regular(path);
	AUTO(text_fini) struct text text = { 0 };

	if (fd < 0 || !file_read_rest(fd, &text)) {
		note(image, path, recorded_path,
		     errno == ENOENT ? ATTEMPT_MISSING : ATTEMPT_UNUSABLE,
		     errno == EINVAL ? "not a regular file" : strerror(errno));
		return;
	}
	note(image, path, recorded_path, ATTEMPT_ACCEPTED,
	     *root ? NULL : doubt_about(fd, sources->recording));
	image->perf_map = perf_map_new(&text);
	image->symbols_path = path;
}

void image_load_perf_map(struct image *image, const struct image_sources *sources)
{
	if (image->dso->jitdump)
		note_refused_dumps(image, image->dso->jitdump);
	try_map(image, sources, sources->options.stored_root);
	try_map(image, sources, sources->options.symfs ?: "");
}

void image_load_jitdump(struct image *image, const struct image_sources *sources)
{
	const struct jitdump *dump = image->dso->jitdump;

	note_refused_dumps(image, dump);
	if (!dump->path)
		return;
	note(image, dump->path, dump->recorded_path, ATTEMPT_ACCEPTED,
	     dump->is_cut		 ? "the jitdump is cut short"
	     : dump->has_estimated_times ? "recorded without -k mono, so load times are estimates"
					 : NULL);
	image->symbols_path = dump->path;

	struct raw_symbols symbols = { 0 };

	vector_each(function, &dump->functions)
		vector_push(&symbols, (struct raw_symbol){ .start = function->offset,
							   .end = function->offset + function->size,
							   .name = function->name });
	image->symtab = symtab_new(&symbols, sources->options.demangle, "");
}
