#include "util/locate/search.h"

#include <dirent.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "util/base/text.h"
#include "util/locate/debug_dirs.h"
#include "util/locate/debuginfod.h"
#include "util/system/file.h"
#include "util/system/zip.h"

static struct error *check_build(const struct search *search, const struct elf_file *file)
{
	if (search->build_id.size && !build_id_equal(&search->build_id, &file->build_id))
		return error_new("its build-id is %s, not %s",
				 file->build_id.size ? build_id_format(&file->build_id).hex
						     : "missing",
				 build_id_format(&search->build_id).hex);
	if (search->build_id.size || !search->checksum)
		return NULL;

	size_t size = 0;
	const char *bytes = elf_rawfile(file->elf, &size);

	if (crc32_z(0, (const Bytef *)bytes, size) != *search->checksum)
		return error_new("its checksum is not the one in .gnu_debuglink");
	return NULL;
}

struct elf_file *search_open(struct search *search, const char *path)
{
	struct elf_file *file = NULL;
	struct error *error = elf_file_open(path, &file);
	enum attempt_outcome outcome = ATTEMPT_ACCEPTED;

	if (error)
		outcome = access(path, F_OK) ? ATTEMPT_MISSING : ATTEMPT_UNUSABLE;
	else if ((error = check_build(search, file)))
		outcome = ATTEMPT_OTHER_BUILD;
	dso_files_note(search->files, path, outcome, error ? error->message : NULL);
	if (error) {
		error_free(error);
		elf_file_free(file);
		return NULL;
	}
	vector_push(&search->files->opened, file);
	return file;
}

static void try_file(struct search *search, const char *path)
{
	if (!dso_files_was_tried(search->files, path))
		dso_files_fill_roles(search->files, search_open(search, path));
}

static char *path_under(const char *root, const char *path)
{
	return xasprintf("%s%s%s", root, *root && *path != '/' ? "/" : "", path);
}

char *search_place(const struct search *search, const char *path)
{
	char *place = file_path_in_root(search->root, path);

	// A link out of the root may be meant as one, and is safe where the file can be checked.
	if (!(search->build_id.size || search->checksum || search->options->trusts_files) ||
	    !access(place, F_OK))
		return place;
	free(place);
	return path_under(search->root, path);
}

/** The recording's own copy of @path if there is one, and else @path under the search's root. */
static char *place_of(const struct search *search, const char *path)
{
	if (search->options->stored_root) {
		char *stored = file_path_in_root(search->options->stored_root, path);
		AUTO_FREE char *outer = zip_outer_path(stored);

		if (!access(outer, F_OK))
			return stored;
		free(stored);
	}
	return search_place(search, path);
}

struct elf_file *search_recorded(struct search *search, const char *path)
{
	AUTO_FREE char *place = place_of(search, path);

	return search_open(search, place);
}

void search_path(struct search *search, const char *format, ...)
{
	AUTO(text_fini) struct text path = { 0 };
	va_list args;

	if (search->files->symbols && search->files->debug)
		return;
	va_start(args, format);
	text_vprintf(&path, format, args);
	va_end(args);

	AUTO_FREE char *place = place_of(search, text_string(&path));

	try_file(search, place);
}

/** An entry of perf's cache is a folder of files with fixed names; in old caches, the file. */
static void try_cache(struct search *search, const char *id)
{
	static const char *const names[] = { "elf", "vdso", "debug" };
	AUTO_FREE char *entry =
		xasprintf("%s/.build-id/%.2s/%s", search->options->buildid_dir, id, id + 2);
	struct stat status;

	if (stat(entry, &status) || !S_ISDIR(status.st_mode)) {
		try_file(search, entry);
		return;
	}
	for (size_t i = 0; i < ARRAY_LEN(names); i++) {
		AUTO_FREE char *path = path_under(entry, names[i]);

		if (!access(path, F_OK))
			try_file(search, path);
	}
}

/** A recording keeps only the start of a long @id, so without the binary any ending may be it. */
static void try_longer_ids(struct search *search, const char *id)
{
	AUTO_FREE char *folder = xasprintf(DEBUG_ROOT "/.build-id/%.2s", id);
	AUTO_FREE char *place = place_of(search, folder);
	DIR *listing = opendir(place);

	if (!listing)
		return;
	for (const struct dirent *entry; (entry = readdir(listing));)
		if (starts_with(entry->d_name, id + 2) && ends_with(entry->d_name, ".debug"))
			search_path(search, "%s/%s", folder, entry->d_name);
	closedir(listing);
}

void search_build_id_paths(struct search *search)
{
	const struct dso_files *files = search->files;
	struct build_id_text id = build_id_format(&search->build_id);

	if (!search->build_id.size)
		return;
	search_path(search, DEBUG_ROOT "/.build-id/%.2s/%s.debug", id.hex, id.hex + 2);
	if (!files->runtime || files->runtime->long_build_id)
		try_longer_ids(search, id.hex);
	if (*search->options->buildid_dir && !(files->runtime && files->symbols && files->debug))
		try_cache(search, id.hex);
}

static void try_debug_dirs(struct search *search, struct elf_file *const *role)
{
	AUTO_VECTOR struct string_vector paths = { 0 };

	debug_dirs_find(search->options->debug_dirs, &search->build_id, &paths);
	vector_each(path, &paths)
		if (!*role)
			try_file(search, *path);
}

static void try_servers(struct search *search, bool wants_program)
{
	const struct elf_file *runtime = search->files->runtime;
	struct build_id_text recorded = build_id_format(&search->build_id);
	const char *id = runtime && runtime->long_build_id ? runtime->long_build_id : recorded.hex;
	AUTO_FREE char *path = NULL;
	AUTO_FREE char *request = xasprintf("debuginfod:/buildid/%s/%s", id,
					    wants_program ? "executable" : "debuginfo");

	if (dso_files_was_tried(search->files, request))
		return;

	struct error *error =
		debuginfod_fetch(search->options->debuginfod, id, wants_program, &path);

	if (error)
		dso_files_note(search->files, request, ATTEMPT_MISSING, error->message);
	else
		try_file(search, path);
	error_free(error);
}

void search_debug_dirs_and_servers(struct search *search, struct elf_file *const *role)
{
	if (!search->build_id.size)
		return;
	if (!*role && search->options->debug_dirs)
		try_debug_dirs(search, role);
	if (!*role && search->options->debuginfod)
		try_servers(search, role == &search->files->runtime);
}
