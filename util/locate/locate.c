#include "util/locate/locate.h"

#include <elfutils/libdwelf.h>
#include <inttypes.h>
#include <sys/stat.h>

#include "util/locate/search.h"
#include "util/locate/stored_root.h"
#include "util/system/decompress.h"
#include "util/system/file.h"

#define DELETED " (deleted)"

enum {
	MAX_DEBUGDATA_BYTES = 1 << 28
};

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
	vector_each(root, &search.options->debug_roots)
		search_path(&search, "%s/%s", *root, link);
}

static void try_debug_files(struct search *search, const char *path, const struct elf_file *file)
{
	const char *name = base_name(path);
	AUTO_FREE char *folder = xstrndup(path, name == path ? 0 : name - path - 1);

	if (file)
		try_debuglink(*search, file, folder);
	search_path(search, DEBUG_ROOT "%s.debug", path);
	search_path(search, DEBUG_ROOT "%s", path);
	search_build_id_paths(search);
	search_path(search, "%s/.debug/%s", folder, name);
	if (starts_with(path, "/usr/lib/"))
		search_path(search, DEBUG_ROOT "%s", path + strlen("/usr"));
}

/** MiniDebugInfo: a compressed ELF file inside @file, with the functions that .dynsym lacks. */
static void try_debugdata(struct dso_files *files, const struct elf_file *file)
{
	const Elf_Data *data = elf_section_data(elf_file_section(file, ".gnu_debugdata"));
	AUTO(text_fini) struct text bytes = { 0 };
	struct elf_file *inner = NULL;

	if (!data)
		return;

	struct error *error = decompress(data->d_buf, data->d_size, MAX_DEBUGDATA_BYTES, &bytes)
				      ?: elf_file_from_memory(file->path, &bytes, &inner);

	if (error) {
		dso_files_note(files, arena_printf(&files->arena, "%s(.gnu_debugdata)", file->path),
			       ATTEMPT_UNUSABLE, error->message);
		error_free(error);
		return;
	}
	vector_push(&files->opened, inner);
	files->has_mini_symbols = elf_file_has_symtab(inner);
	if (files->has_mini_symbols)
		files->symbols = inner;
}

/** What is now at the path of a deleted file took its place, so only a build-id can vouch for it.
 */
static char *path_to_try(const struct dso *dso)
{
	bool is_deleted = dso->build_id.size && ends_with(dso->path, DELETED);

	return xstrndup(dso->path, strlen(dso->path) - (is_deleted ? strlen(DELETED) : 0));
}

static struct search search_for(const struct symbol_options *options, const struct dso *dso,
				struct dso_files *files)
{
	struct search search = { options, files, options->symfs ?: "", dso->build_id, NULL };

	if (files->runtime)
		search.build_id = files->runtime->build_id;
	else if (files->trust == TRUST_CONTRADICTED)
		search.build_id = (struct build_id){ 0 };
	return search;
}

static struct search in_container(struct search search, const struct dso *dso)
{
	search.root = dso->container_root;
	return search;
}

static uint64_t symtab_size(const struct elf_file *file)
{
	const struct elf_section *section = elf_file_section(file, ".symtab");

	return section && elf_file_has_symtab(file) ? section->header.sh_size : 0;
}

/** Returns @file, the latest to be tried, unless it is NULL or contradicted. */
static struct elf_file *believed(struct search *search, const struct dso *dso,
				 struct elf_file *file)
{
	struct dso_files *files = search->files;

	if (!file)
		return NULL;

	struct belief belief = trust_binary(search->options->origin, dso, file);

	files->trust = belief.trust;
	if (belief.trust != TRUST_CONTRADICTED)
		return file;
	vector_last(&files->attempts).outcome = ATTEMPT_CONTRADICTED;
	vector_last(&files->attempts).reason = belief.reason;
	return NULL;
}

/** Returns what the archive has by inode, which may also be word that there was none to pack. */
static struct elf_file *try_stored_inode(struct search *search, const struct dso *dso)
{
	AUTO_FREE char *path = stored_root_inode_path(search->options->stored_root, dso);
	struct stat status;

	if (stat(path, &status))
		return NULL;
	if (status.st_size)
		return believed(search, dso, search_open(search, path));
	search->files->trust = TRUST_CONTRADICTED;
	dso_files_note(search->files, path, ATTEMPT_CONTRADICTED,
		       "it was not the file that ran when the archive was made");
	return NULL;
}

/** Tries the path of @dso, and notes how far what is there is believed. */
static struct elf_file *try_recorded(struct search search, const struct dso *dso, const char *path)
{
	struct elf_file *file = NULL;

	if (trust_doubts_build_id(search.options->origin, dso)) {
		search.build_id = (struct build_id){ 0 };
		search.files->trust = TRUST_CONTRADICTED;
	}
	if (search.options->stored_root)
		file = try_stored_inode(&search, dso);
	return file ?: believed(&search, dso, search_recorded(&search, path));
}

/** A stranger may send a binary with its build-id, but cannot put it at its path or in ~/.debug. */
static bool is_hosts_own(const struct symbol_options *options, const struct dso *dso,
			 const struct elf_file *file)
{
	AUTO_FREE char *real = realpath(file->path, NULL);

	if (options->origin->host == HOST_THIS && !options->symfs &&
	    ends_with(options->buildid_dir, "/.debug") &&
	    starts_with(file->path, options->buildid_dir))
		return true;
	return real && !strcmp(real, dso->path) &&
	       (options->origin->host == HOST_THIS ||
		trust_inode(options->origin, dso, real).trust == TRUST_VOUCHED);
}

void locate_add_key(const struct symbol_options *options, const struct dso *dso, struct text *key)
{
	const struct origin *origin = options->origin;

	text_printf(key, "%d ", origin->host == HOST_THIS);
	if (dso->build_id.size && !trust_doubts_build_id(origin, dso))
		return;

	AUTO_FREE char *place = file_path_in_root(options->symfs ?: "", dso->path);
	struct belief belief = trust_inode(origin, dso, place);

	text_printf(key, "%" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 " %d %d %s", dso->inode,
		    dso->generation, dso->last_code_offset, dso->longest_code, dso->is_superseded,
		    belief.trust, belief.reason ?: "");
}

void locate_file(const struct symbol_options *options, const struct dso *dso,
		 struct dso_files *files)
{
	struct search search = search_for(options, dso, files);
	AUTO_FREE char *path = path_to_try(dso);

	if (dso->container_root)
		files->runtime = try_recorded(in_container(search, dso), dso, path);
	if (!files->runtime)
		files->runtime = try_recorded(search, dso, path);
	if (files->trust == TRUST_CONTRADICTED)
		return;
	search = search_for(options, dso, files);
	if (!files->runtime)
		search_build_id_paths(&search);
	search_debug_dirs_and_servers(&search, &files->runtime);

	struct elf_file *file = files->runtime;

	if (dso->build_id.size && (!file || build_id_equal(&file->build_id, &dso->build_id)))
		files->trust = TRUST_VOUCHED;
	files->is_hosts = file && files->trust == TRUST_VOUCHED && is_hosts_own(options, dso, file);
	if (!file || !elf_file_has_symtab(file) || !elf_file_has_dwarf(file)) {
		struct search inside = in_container(search, dso);

		if (dso->container_root)
			try_debug_files(&inside, path, file);
		// Without a build-id, nothing ties the host's debug file to a container's program.
		if (!dso->container_root || search.build_id.size)
			try_debug_files(&search, path, file);
	}
	// perf's cache mostly holds a plain copy, which is no better than the file that ran.
	if (file && files->symbols && !files->debug &&
	    symtab_size(file) == symtab_size(files->symbols))
		files->symbols = file;
	dso_files_fill_roles(files, file);
	if (file && !files->symbols)
		try_debugdata(files, file);
	search_debug_dirs_and_servers(&search, &files->symbols);
	if (!files->symbols)
		files->symbols = files->runtime;
}

void locate_debug(const struct symbol_options *options, const struct dso *dso,
		  struct dso_files *files)
{
	struct search search = search_for(options, dso, files);

	search_debug_dirs_and_servers(&search, &files->debug);
}

/** A relative link counts from where the debug file really is, not from a link in .build-id. */
static void try_shared_link(struct search *search, const struct elf_file *debug, const char *link)
{
	if (*link == '/') {
		search_recorded(search, link);
		return;
	}

	AUTO_FREE char *real = realpath(debug->path, NULL);

	if (real) {
		AUTO_FREE char *path =
			xasprintf("%.*s%s", (int)(base_name(real) - real), real, link);

		search_open(search, path);
	}
}

const struct elf_file *locate_shared(const struct symbol_options *options, struct dso_files *files)
{
	struct build_id id;
	const char *link = elf_file_shared_dwarf(files->debug, &id);

	if (!link)
		return NULL;

	// It is searched for as a DSO of its own, so that it takes none of the roles in @files.
	AUTO(dso_files_fini) struct dso_files shared = { 0 };
	struct search search = { options, &shared, options->symfs ?: "", id, NULL };

	try_shared_link(&search, files->debug, link);
	if (!shared.opened.count)
		search_build_id_paths(&search);
	if (!shared.opened.count)
		search_debug_dirs_and_servers(&search, &shared.debug);
	vector_each(attempt, &shared.attempts)
		dso_files_note(files, attempt->path, attempt->outcome, attempt->reason);
	if (!shared.opened.count)
		return NULL;
	vector_push(&files->opened, vector_pop(&shared.opened));
	return vector_last(&files->opened);
}
