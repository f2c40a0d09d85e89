#include "util/annotate/source_files.h"

#include <sys/stat.h>
#include <unistd.h>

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

struct source_search {
	struct source_files *files;
	struct source_file *file;
	const struct image *image;
	struct source_facts facts;
};

/** Reads no more than the file's stated size, as a binary may name an endless file of /proc. */
static void try_path(struct source_search *search, const char *place, const char *named_folder)
{
	struct source_files *files = search->files;
	struct source_file *file = search->file;
	const struct image *image = search->image;

	if (file->path)
		return;

	AUTO_CLOSE int fd = file_open_regular(place);
	struct stat status;

	if (fd < 0 || fstat(fd, &status) || status.st_size > MAX_SOURCE_BYTES)
		return;

	const char *path = arena_strdup(&files->arena, place);
	char *text = arena_alloc(&files->arena, status.st_size + 1);
	ssize_t size = file_read_at(fd, text, status.st_size, 0);
	struct source_facts facts = search->facts;

	if (size < 0)
		return;
	facts.text = text;
	facts.size = size;
	facts.modified_ns = origin_ns(status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
	facts.is_in_named_folder = named_folder;

	struct belief belief = trust_source(&facts, image->options->trusts_files);
	bool is_private = files->is_passed_on && belief.trust != TRUST_VOUCHED &&
			  !image->files.is_hosts &&
			  !trust_is_users_own(image->options, path, named_folder);

	if (!belief.reason && !is_private) {
		*file = (struct source_file){ .path = path };
		split_lines(file, text, text + size);
	} else if (!file->refused_path) {
		file->refused_path = path;
		file->contradiction = belief.reason;
	}
}

/** A copy of a binary, as from an archive, is later than the build, but so is the recording. */
static int64_t built_by(const struct code *code, const struct origin *origin)
{
	struct stat status;
	int64_t built_ns = stat(code->path, &status)
				   ? 0
				   : origin_ns(status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
	bool is_copy = strcmp(code->path, code->image->dso->path) != 0;

	return is_copy && origin && origin->host == HOST_THIS && origin->ended_ns < built_ns
		       ? origin->ended_ns
		       : built_ns;
}

/** The folder that NEW names, though it may end in the middle of a name. */
static char *folder_of_prefix(const char *new)
{
	return !access(new, F_OK) ? xstrdup(new)
				  : xasprintf("%.*s.", (int)(base_name(new) - new), new);
}

/** What is left of @name after the OLD of @prefix, in which a star is any one folder; or NULL. */
static const char *after_prefix(const char *name, const char *prefix)
{
	while (*prefix != '=') {
		if (starts_with(prefix, "*/")) {
			const char *slash = strchr(name, '/');

			name = slash ? slash + 1 : name;
			prefix += strlen("*/");
		} else if (*prefix++ != *name++) {
			return NULL;
		}
	}
	return name;
}

const struct source_file *source_files_get(struct source_files *files, const char *name,
					   const struct code *code, const struct origin *origin)
{
	AUTO_FREE char *key = xasprintf("%s\n%s", code->path, name);
	uint32_t number = interner_add_string(&files->names, key);

	if (number < files->files.count)
		return files->files.items[number];

	struct source_search search = {
		files,
		arena_alloc(&files->arena, sizeof(struct source_file)),
		code->image,
		{ .md5 = image_source_md5(code->image, name), .built_ns = built_by(code, origin) },
	};

	vector_push(&files->files, search.file);
	vector_each(prefix, &files->prefixes) {
		const char *rest = after_prefix(name, *prefix), *new = strchr(*prefix, '=') + 1;

		if (!rest)
			continue;

		AUTO_FREE char *path = xasprintf("%s%s", new, rest);
		AUTO_FREE char *folder = folder_of_prefix(new);

		try_path(&search, path, folder);
	}
	if (files->symfs && *files->symfs) {
		AUTO_FREE char *path = file_path_in_root(files->symfs, name);

		try_path(&search, path, files->symfs);
	}
	try_path(&search, name, NULL);
	return search.file;
}

void source_files_fini(struct source_files *files)
{
	vector_each(file, &files->files)
		vector_fini(&(*file)->lines);
	vector_fini(&files->files);
	interner_fini(&files->names);
	arena_fini(&files->arena);
}
