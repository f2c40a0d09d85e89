#include "util/symbols/locate.h"

#include <elfutils/libdwelf.h>

#include "util/base/text.h"
#include "util/symbols/search.h"

static void try_debuglink(struct search search, const struct elf_file *file, const char *folder)
{
	uint32_t checksum;
	const char *link = dwelf_elf_gnu_debuglink(file->elf, &checksum);

	if (!link)
		return;
	search.checksum = &checksum;
	search_path(&search, "%s/%s", folder, link);
	search_path(&search, "%s/.debug/%s", folder, link);
	search_path(&search, DEBUG_ROOT "%s/%s", folder, link);
	search.root = "";
	search_path(&search, "./%s", link);
}

static void try_debug_files(struct search *search, const char *path, const struct elf_file *file)
{
	const char *name = base_name(path);
	AUTO_FREE char *folder = xstrndup(path, name == path ? 0 : name - path - 1);

	if (file)
		try_debuglink(*search, file, folder);
	search_path(search, DEBUG_ROOT "%s.debug", path);
	search_path(search, DEBUG_ROOT "%s", path);
	search_by_build_id(search);
	search_path(search, "%s/.debug/%s", folder, name);
	if (starts_with(path, "/usr/lib/"))
		search_path(search, DEBUG_ROOT "%s", path + strlen("/usr"));
}

void locate_file(const struct symbol_options *options, const struct dso *dso,
		 struct dso_files *files)
{
	struct search search = { options, files, options->symfs ?: "", dso->build_id, NULL };
	AUTO_FREE char *path = xasprintf("%s%s%s", search.root,
					 *search.root && *dso->path != '/' ? "/" : "", dso->path);
	struct elf_file *file = search_open(&search, path);

	files->runtime = file;
	if (file && !search.build_id.size)
		search.build_id = file->build_id;
	if (!file || !elf_file_has_symtab(file) || !elf_file_has_dwarf(file))
		try_debug_files(&search, dso->path, file);
	dso_files_fill_roles(files, file);
	if (!files->symbols)
		files->symbols = files->runtime;
}
