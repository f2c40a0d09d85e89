#include "util/system/scratch_folder.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "util/system/file.h"

enum {
	OPEN_FOLDERS = 16
};

static int remove_entry(const char *path, UNUSED const struct stat *status, UNUSED int type,
			UNUSED struct FTW *place)
{
	remove(path);
	return 0;
}

static void remove_tree(const char *path)
{
	nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

static _Noreturn void remove_when_closed(const char *path, const int pipe_ends[2])
{
	sigset_t signals;
	char byte;

	// An interrupt from the terminal reaches the whole process group.
	sigfillset(&signals);
	sigprocmask(SIG_BLOCK, &signals, NULL);
	close(pipe_ends[1]);
	while (read(pipe_ends[0], &byte, 1) > 0)
		continue;
	remove_tree(path);
	_exit(0);
}

struct error *scratch_folder_init(struct scratch_folder *folder)
{
	AUTO_FREE char *path = xasprintf("%s/perfsift-XXXXXX", file_temporary_root());
	int pipe_ends[2];

	if (!mkdtemp(path))
		return error_from_errno("cannot make a folder in %s (set TMPDIR)",
					file_temporary_root());
	*folder = (struct scratch_folder){ .path = xstrdup(path), .pipe_fd = -1 };
	if (pipe2(pipe_ends, O_CLOEXEC))
		return error_from_errno("cannot make a pipe");
	folder->cleanup_pid = fork();
	if (!folder->cleanup_pid)
		remove_when_closed(path, pipe_ends);
	close(pipe_ends[0]);
	folder->pipe_fd = pipe_ends[1];
	return NULL;
}

void scratch_folder_fini(struct scratch_folder *folder)
{
	if (!folder->path)
		return;
	alloc_close_at(&folder->pipe_fd);
	if (folder->cleanup_pid > 0)
		TEMP_FAILURE_RETRY(waitpid(folder->cleanup_pid, NULL, 0));
	else
		remove_tree(folder->path);
	free(folder->path);
	*folder = (struct scratch_folder){ 0 };
}
