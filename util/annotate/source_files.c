#include "util/annotate/source_files.h"

#include <sys/stat.h>

#include "util/system/file.h"

enum {
	MAX_SOURCE_BYTES = 256 << 20
};

static void split_lines(struct source_file *file, char *text, char *end)
{
	while (text < end) {
		char *stop = memchr(text, '\n', end - text) ?: end;

		*stop = '\0';
		if (stop > text && stop[-1] == '\r')
			stop[-1] = '\0';
		vector_push(&file->lines, text);
		text = stop + 1;
	}
}

/** Reads no more than the file's stated size, as a binary may name an endless file of /proc. */
static void try_path(struct source_files *files, struct source_file *file, const char *head,
		     const char *tail)
{
	if (file->path)
		return;

	const char *path = arena_printf(&files->arena, "%s%s", head, tail);
	AUTO_CLOSE int fd = file_open_regular(path);
	struct stat status;

	if (fd < 0 || fstat(fd, &status) || status.st_size > MAX_SOURCE_BYTES)
		return;

	char *text = arena_alloc(&files->arena, status.st_size + 1);
	ssize_t size = file_read_at(fd, text, status.st_size, 0);

	if (size < 0)
		return;
	file->path = path;
	file->modified = status.st_mtime;
	split_lines(file, text, text + size);
}

const struct source_file *source_files_get(struct source_files *files, const char *name)
{
	uint32_t number = interner_add_string(&files->names, name);

	if (number < files->files.count)
		return files->files.items[number];

	struct source_file *file = arena_alloc(&files->arena, sizeof(*file));

	vector_push(&files->files, file);
	vector_each(prefix, &files->prefixes) {
		size_t length = strcspn(*prefix, "=");

		if (!strncmp(name, *prefix, length))
			try_path(files, file, *prefix + length + 1, name + length);
	}
	if (files->symfs)
		try_path(files, file, files->symfs, name);
	try_path(files, file, "", name);
	return file;
}

void source_files_fini(struct source_files *files)
{
	vector_each(file, &files->files)
		vector_fini(&(*file)->lines);
	vector_fini(&files->files);
	interner_fini(&files->names);
	arena_fini(&files->arena);
}
