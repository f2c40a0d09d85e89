#include "util/symbols/locate.h"

#include <elfutils/libdwelf.h>
#include <unistd.h>
#include <zlib.h>

#include "util/base/text.h"

#define DEBUG_ROOT "/usr/lib/debug"

struct search {
	struct dso_files *files;
	const char *root;	   // --symfs, or ""
	struct build_id build_id;  // that a file must have, unless it is empty
	const uint32_t *checksum;  // that it must have instead, or NULL
};

void dso_files_note(struct dso_files *files, const char *path, enum attempt_outcome outcome,
		    const char *reason)
{
	vector_push(&files->attempts,
		    (struct attempt){ arena_strdup(&files->arena, path), outcome,
				      reason ? arena_strdup(&files->arena, reason) : NULL });
}

void dso_files_fini(struct dso_files *files)
{
	vector_each(file, &files->opened)
		elf_file_free(*file);
	vector_fini(&files->opened);
	vector_fini(&files->attempts);
	arena_fini(&files->arena);
}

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

static struct elf_file *open_checked(struct search *search, const char *path)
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

static bool has_symtab(const struct elf_file *file)
{
	return elf_file_section(file, ".symtab");
}

static bool has_dwarf(const struct elf_file *file)
{
	return elf_file_section(file, ".debug_info") || elf_file_section(file, ".zdebug_info");
}

static void fill_roles(struct dso_files *files, struct elf_file *file)
{
	if (!file)
		return;
	if (!files->runtime && elf_file_section(file, ".text"))
		files->runtime = file;
	if (!files->symbols && has_symtab(file))
		files->symbols = file;
	if (!files->debug && has_dwarf(file))
		files->debug = file;
}

PRINTF_LIKE(2, 3) static void try_path(struct search *search, const char *format, ...)
{
	AUTO(text_fini) struct text path = { 0 };
	va_list args;

	if (search->files->symbols && search->files->debug)
		return;
	text_add(&path, search->root);
	va_start(args, format);
	text_vprintf(&path, format, args);
	va_end(args);
	vector_each(attempt, &search->files->attempts)
		if (!strcmp(attempt->path, text_string(&path)))
			return;
	fill_roles(search->files, open_checked(search, text_string(&path)));
}

static void try_build_id(struct search *search)
{
	struct build_id_text id = build_id_format(&search->build_id);

	if (search->build_id.size)
		try_path(search, DEBUG_ROOT "/.build-id/%.2s/%s.debug", id.hex, id.hex + 2);
}

static void try_debuglink(struct search search, const struct elf_file *file, const char *folder)
{
	uint32_t checksum;
	const char *link = dwelf_elf_gnu_debuglink(file->elf, &checksum);

	if (!link)
		return;
	search.checksum = &checksum;
	try_path(&search, "%s/%s", folder, link);
	try_path(&search, "%s/.debug/%s", folder, link);
	try_path(&search, DEBUG_ROOT "%s/%s", folder, link);
	search.root = "";
	try_path(&search, "./%s", link);
}

static void try_debug_files(struct search *search, const char *path, const struct elf_file *file)
{
	const char *name = base_name(path);
	AUTO_FREE char *folder = xstrndup(path, name == path ? 0 : name - path - 1);

	if (file)
		try_debuglink(*search, file, folder);
	try_path(search, DEBUG_ROOT "%s.debug", path);
	try_path(search, DEBUG_ROOT "%s", path);
	try_build_id(search);
	try_path(search, "%s/.debug/%s", folder, name);
	if (starts_with(path, "/usr/lib/"))
		try_path(search, DEBUG_ROOT "%s", path + strlen("/usr"));
}

void locate_file(const struct symbol_options *options, const struct dso *dso,
		 struct dso_files *files)
{
	struct search search = { files, options->symfs ? options->symfs : "", dso->build_id, NULL };
	AUTO_FREE char *path = xasprintf("%s%s%s", search.root,
					 *search.root && *dso->path != '/' ? "/" : "", dso->path);
	struct elf_file *file = open_checked(&search, path);

	files->runtime = file;
	if (file && !search.build_id.size)
		search.build_id = file->build_id;
	if (!file || !has_symtab(file) || !has_dwarf(file))
		try_debug_files(&search, dso->path, file);
	fill_roles(files, file);
	if (!files->symbols)
		files->symbols = files->runtime;
}

void locate_vmlinux(const struct symbol_options *options, const char *release,
		    const struct build_id *build_id, struct dso_files *files)
{
	struct search search = { files, "", *build_id, NULL };

	if (options->vmlinux) {
		try_path(&search, "%s", options->vmlinux);
		return;
	}
	// Only a build-id can vouch for a file that does not have the release in its path.
	if (build_id->size)
		try_path(&search, "./vmlinux");
	if (options->symfs)
		search.root = options->symfs;
	if (build_id->size)
		try_path(&search, "/boot/vmlinux");
	if (*release) {
		try_path(&search, "/boot/vmlinux-%s", release);
		try_path(&search, DEBUG_ROOT "/boot/vmlinux-%s", release);
		try_path(&search, "/lib/modules/%s/build/vmlinux", release);
		try_path(&search, DEBUG_ROOT "/lib/modules/%s/vmlinux", release);
		try_path(&search, DEBUG_ROOT "/boot/vmlinux-%s.debug", release);
	}
	try_build_id(&search);
}
