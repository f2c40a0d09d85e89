#include "util/locate/locate_kernel.h"

#include <fts.h>
#include <unistd.h>

#include "util/base/text.h"
#include "util/locate/search.h"

/** A release comes from the recording, and must not lead a search out of its folder. */
static bool is_file_name(const char *release)
{
	return *release && *release != '.' && !strchr(release, '/');
}

static void try_loose_vmlinux(struct search search, const char *root, const char *release)
{
	search.root = root;
	// Only a build-id can vouch for a file that does not have the release in its path.
	if (search.build_id.size)
		search_path(&search, "/vmlinux");
	if (is_file_name(release))
		search_path(&search, "/vmlinux-%s", release);
}

void locate_vmlinux(const struct symbol_options *options, const char *release,
		    const struct build_id *build_id, struct dso_files *files)
{
	struct search search = { .options = options, .files = files, .root = "" };

	search.build_id = *build_id;
	if (options->ignores_vmlinux)
		return;
	if (options->vmlinux) {
		search_path(&search, "%s", options->vmlinux);
		return;
	}
	try_loose_vmlinux(search, ".", release);
	if (options->symfs) {
		search.root = options->symfs;
		try_loose_vmlinux(search, options->symfs, release);
	}
	if (build_id->size)
		search_path(&search, "/boot/vmlinux");
	if (is_file_name(release)) {
		search_path(&search, "/boot/vmlinux-%s", release);
		search_path(&search, DEBUG_ROOT "/boot/vmlinux-%s", release);
		search_path(&search, "/lib/modules/%s/build/vmlinux", release);
		search_path(&search, DEBUG_ROOT "/lib/modules/%s/vmlinux", release);
		search_path(&search, DEBUG_ROOT "/boot/vmlinux-%s.debug", release);
	}
	search_build_id_paths(&search);
}

/** Why @file cannot be a module of the kernel of @release; NULL if it can. */
static struct error *check_module(const struct elf_file *file, const char *release)
{
	static const char key[] = "vermagic=";
	const Elf_Data *info = elf_section_data(elf_file_section(file, ".modinfo"));
	const char *found = info ? memmem(info->d_buf, info->d_size, key, strlen(key)) : NULL;

	if (file->header.e_type != ET_REL)
		return error_new("not a kernel module");
	if (!found || !*release)
		return NULL;
	found += strlen(key);

	AUTO_FREE char *built_for = xstrndup(found, (char *)info->d_buf + info->d_size - found);

	*strchrnul(built_for, ' ') = '\0';
	return strcmp(built_for, release) != 0
		       ? error_new("it was built for kernel %s, not %s", built_for, release)
		       : NULL;
}

/** The first file that will do decides the build of the others. */
static void try_module(struct search *search, const char *release, const char *path)
{
	struct dso_files *files = search->files;

	if ((files->symbols && files->debug) || dso_files_was_tried(files, path))
		return;

	struct elf_file *file = search_open(search, path);
	struct error *error = file && !search->build_id.size ? check_module(file, release) : NULL;

	if (error) {
		files->attempts.count--;
		dso_files_note(files, path, ATTEMPT_OTHER_BUILD, error->message);
		error_free(error);
	} else if (file) {
		search->build_id = file->build_id;
		dso_files_fill_roles(files, file);
	}
}

static void try_rooted_module(struct search *search, const char *release, const char *path)
{
	AUTO_FREE char *place = search_place(search, path);

	try_module(search, release, place);
}

/** Whether @file_name is that of the module @name, such as nf-nat.ko.xz for [nf_nat]. */
static bool is_named_for(const char *file_name, const char *name)
{
	static const char *const suffixes[] = { ".ko", ".ko.gz", ".ko.xz", ".ko.zst", ".ko.debug" };

	for (name += *name == '['; *name && *name != ']'; name++, file_name++)
		if ((*file_name == '-' ? '_' : *file_name) != *name)
			return false;
	for (size_t i = 0; i < ARRAY_LEN(suffixes); i++)
		if (!strcmp(file_name, suffixes[i]))
			return true;
	return false;
}

/** In reverse order of names, which is fixed, and puts updates/ before kernel/ as depmod does. */
static int compare_entries(const FTSENT **a, const FTSENT **b)
{
	return strcmp((*b)->fts_name, (*a)->fts_name);
}

static void try_module_tree(struct search *search, const char *release, const char *folder,
			    const char *name)
{
	AUTO_FREE char *path = xasprintf("%s/modules/%s", folder, release);
	AUTO_FREE char *top = search_place(search, path);
	FTS *tree =
		fts_open((char *[]){ top, NULL },
			 FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR | FTS_NOSTAT, compare_entries);

	if (!tree)
		return;
	for (const FTSENT *entry; (entry = fts_read(tree));)
		if (is_named_for(entry->fts_name, name))
			try_rooted_module(search, release, entry->fts_path + strlen(search->root));
	fts_close(tree);
}

static void try_module_debug_files(struct search *search, const char *release, const char *path)
{
	const char *suffix = strstr(base_name(path), ".ko");
	AUTO_FREE char *plain = xasprintf(
		DEBUG_ROOT "%.*s.ko", (int)(suffix ? (size_t)(suffix - path) : strlen(path)), path);
	AUTO_FREE char *suffixed = xasprintf("%s.debug", plain);

	try_rooted_module(search, release, plain);
	try_rooted_module(search, release, suffixed);
}

void locate_module(const struct symbol_options *options, const char *release, const struct dso *dso,
		   const struct build_id *build_id, struct dso_files *files)
{
	struct search search = { .options = options, .files = files, .root = options->symfs ?: "" };
	bool has_path = *dso->path == '/', is_at_path = false;

	search.build_id = *build_id;
	if (options->stored_root) {
		AUTO_FREE char *stored = xasprintf("%s/%s", options->stored_root, dso->path);

		if (!access(stored, F_OK))
			try_module(&search, release, stored);
	}
	if (has_path) {
		try_rooted_module(&search, release, dso->path);
		is_at_path = files->symbols;
		try_module_debug_files(&search, release, dso->path);
	}
	if (!is_at_path && is_file_name(release)) {
		static const char *const folders[] = { "/lib", "/usr/lib" };

		for (size_t i = 0; i < ARRAY_LEN(folders) && !files->symbols; i++)
			try_module_tree(&search, release, folders[i], dso->name);
		if (!files->debug)
			try_module_tree(&search, release, DEBUG_ROOT "/lib", dso->name);
	}
	search_build_id_paths(&search);
}

void locate_in_debug_dirs_and_servers(const struct symbol_options *options, const struct dso *dso,
				      struct dso_files *files)
{
	struct search search = { .options = options, .files = files, .root = "" };

	search.build_id = dso->build_id;
	if (dso->kind != DSO_KERNEL || !options->ignores_vmlinux)
		search_debug_dirs_and_servers(&search, &files->symbols);
}
