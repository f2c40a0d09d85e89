#include "util/archive/manifest.h"

#include <unistd.h>

#include "util/aggregate/sample_pass.h"
#include "util/archive/member_path.h"
#include "util/base/text.h"
#include "util/locate/stored_root.h"
#include "util/symbols/image.h"
#include "util/system/zip.h"

struct lister {
	struct manifest *manifest;
	const struct dso *kernel;  // or NULL
	const char *stored_root;
	const struct origin *origin;
};

/** Returns the member that has the name, which may be an earlier one. */
static struct member add(struct manifest *manifest, const char *name, struct member member)
{
	uint32_t number = interner_add_string(&manifest->names, name);

	if (number == manifest->members.count) {
		member.name = interner_get(&manifest->names, number);
		vector_push(&manifest->members, member);
		manifest->file_count += member.source || member.size;
	}
	return manifest->members.items[number];
}

/** What leads from the member called @name up to the root, and from there to @target. */
static const char *relative_link(struct manifest *manifest, const char *name, const char *target)
{
	AUTO(text_fini) struct text link = { 0 };

	for (const char *slash = name; (slash = strchr(slash, '/')); slash++)
		text_add(&link, "../");
	return arena_printf(&manifest->arena, "%s%s", text_string(&link), target);
}

/** The name of the file for @role in the folder of a build. That is below the first @path given. */
static const char *name_in_build(struct manifest *manifest, const struct build_id *id,
				 const char *path, const char *role)
{
	struct build_id_text text = build_id_format(id);
	AUTO_FREE char *parent = member_path_normalise(path);
	AUTO_FREE char *folder =
		xasprintf("%s/%s", parent && *parent ? parent : "[unknown]", text.hex);
	AUTO_FREE char *name = xasprintf(".build-id/%.2s/%s", text.hex, text.hex + 2);
	struct member link = add(manifest, name,
				 (struct member){ .link = relative_link(manifest, name, folder) });

	return arena_printf(&manifest->arena, "%s/%s", link.link + strlen("../../"), role);
}

/** Returns the name that it gave to @member. */
static const char *add_stored(struct lister *lister, const char *recorded_path,
			      struct member member)
{
	AUTO_FREE char *path = member_path_normalise(recorded_path);
	AUTO_FREE char *name =
		xasprintf("%s/%s", lister->stored_root, path ?: base_name(recorded_path));

	return add(lister->manifest, name, member).name;
}

/** The addresses belong to one boot, so each recording has a copy. perf's name links to it. */
static void add_kallsyms(struct lister *lister, const char *path)
{
	const char *stored =
		add_stored(lister, "/proc/kallsyms", (struct member){ .source = path });

	if (!lister->kernel || !lister->kernel->build_id.size)
		return;

	const char *name = name_in_build(lister->manifest, &lister->kernel->build_id,
					 "[kernel.kallsyms]", "kallsyms");

	add(lister->manifest, name,
	    (struct member){ .link = relative_link(lister->manifest, name, stored) });
}

static void add_by_inode(struct lister *lister, const struct dso *dso, struct member member)
{
	AUTO_FREE char *name = stored_root_inode_path(lister->stored_root, dso);

	add(lister->manifest, name, member);
}

/** Whether neither the path nor the build-id that the recording has would lead back to its file. */
static bool needs_inode(const struct lister *lister, const struct dso *dso)
{
	return dso->kind == DSO_FILE &&
	       (dso->build_id.size ? trust_doubts_build_id(lister->origin, dso) : dso->shares_path);
}

static void add_binary(struct lister *lister, const struct dso *dso, const struct elf_file *file)
{
	struct member member = { .source = file->path };
	bool is_vdso = dso->kind == DSO_VDSO;
	const char *separator = strstr(dso->path, ZIP_SEPARATOR);
	AUTO_FREE char *outer = zip_outer_path(file->path);

	if (separator &&
	    strcmp(outer, file->path) != 0) {  // only the zip tells what an offset is of
		AUTO_FREE char *recorded = xstrndup(dso->path, separator - dso->path);

		member.source = arena_strdup(&lister->manifest->arena, outer);
		add_stored(lister, recorded, member);
		return;
	}
	if (is_vdso) {	// which may have come from memory
		member.source = NULL;
		member.bytes = elf_rawfile(file->elf, &member.size);
	}
	if (needs_inode(lister, dso))
		add_by_inode(lister, dso, member);
	else if (dso->build_id.size || (dso->kind == DSO_KERNEL && file->build_id.size))
		add(lister->manifest,
		    name_in_build(lister->manifest, &file->build_id, dso->path,
				  is_vdso ? "vdso" : "elf"),
		    member);
	else
		add_stored(lister, dso->path, member);
}

static void add_debug_file(struct lister *lister, const char *owner, const char *path,
			   const struct build_id *id)
{
	struct member member = { .source = path };

	if (id->size) {
		add(lister->manifest, name_in_build(lister->manifest, id, owner, "debug"), member);
		return;
	}

	// Beside its owner, where .gnu_debuglink leads.
	AUTO_FREE char *beside = xasprintf("%s/../%s", owner, base_name(path));

	add_stored(lister, beside, member);
}

/** Such as the file that dwz shares between programs, which has a build-id of its own. */
static void add_other_elf(struct lister *lister, const struct elf_file *binary, const char *path)
{
	struct elf_file *file = NULL;

	error_free(elf_file_open(path, &file));
	if (file && file->build_id.size && !build_id_equal(&file->build_id, &binary->build_id))
		add_debug_file(lister, base_name(path), path, &file->build_id);
	elf_file_free(file);
}

/** One that was unpacked from within the binary is not. */
static bool is_separate(const struct elf_file *file, const struct elf_file *binary)
{
	return file && (!binary || strcmp(file->path, binary->path) != 0) &&
	       !access(file->path, F_OK);
}

/** Notes the file as left out if it may not be packed. */
static bool may_pack(struct lister *lister, const struct image *image, const char *path)
{
	const char *recording = lister->origin->recording->path;
	AUTO_FREE char *beside = xasprintf("%.*s%s", (int)(base_name(recording) - recording),
					   recording, image->dso->name);
	bool is_brought = image->dso->kind == DSO_JITDUMP && !strcmp(path, beside);

	if (is_brought || image_may_pass_on(image, path))
		return true;
	interner_add_string(&lister->manifest->left_out, path);
	return false;
}

/** A dump is stored by its path, which belongs to the last that was there. */
static bool is_useful_jit_file(const struct image *image)
{
	return image->dso->kind == DSO_JITDUMP
		       ? !image->dso->is_superseded
		       : image->own_jit || perf_map_has_symbols(image->perf_map);
}

static void add_image(struct lister *lister, const struct image *image)
{
	const struct dso_files *files = &image->files;
	const struct elf_file *binary = files->runtime;
	const struct elf_file *debug =
		is_separate(files->debug, binary) ? files->debug : files->symbols;
	const struct elf_file *main_file = binary ?: debug;
	bool is_jit = image->dso->kind == DSO_JIT || image->dso->kind == DSO_JITDUMP;

	if (files->has_secret_kallsyms)
		interner_add_string(&lister->manifest->left_out, image->symbols_path);
	else if (image->kallsyms && image->symbols_path)
		add_kallsyms(lister, image->symbols_path);
	if (files->trust == TRUST_CONTRADICTED)	 // so that no namesake is believed elsewhere
		add_by_inode(lister, image->dso, (struct member){ 0 });
	if (is_jit ? !image->symbols_path || !is_useful_jit_file(image) ||
			     !may_pack(lister, image, image->symbols_path)
		   : !main_file || !may_pack(lister, image, main_file->path))
		return;
	if (binary)
		add_binary(lister, image->dso, binary);
	if (is_separate(debug, binary))
		add_debug_file(lister, image->dso->path, debug->path, &debug->build_id);
	vector_each(attempt, &files->attempts) {
		if (attempt->outcome != ATTEMPT_ACCEPTED)
			continue;
		if (attempt->recorded_path)
			add_stored(lister, attempt->recorded_path,
				   (struct member){ .source = attempt->path });
		else if (files->debug)
			add_other_elf(lister, files->debug, attempt->path);
	}
}

/** Adds what was used to resolve @profile. */
static void manifest_add(struct manifest *manifest, const struct replay *replay,
			 const struct profile *profile)
{
	AUTO_FREE char *stored_root = stored_root_name(replay->recording);
	struct lister lister = { manifest, machine_kernel(replay->machine), stored_root,
				 symbolizer_options(replay->symbolizer)->origin };

	for (size_t i = 0; i < profile->dsos.count; i++)
		if (profile->dsos.items[i].origin)
			add_image(&lister, replay_image(replay, profile->dsos.items[i].origin));
}

static struct error *list_files(const struct replay *replay, bool by_branch,
				struct manifest *manifest)
{
	AUTO(profile_fini) struct profile profile;
	// Split DWARF files come to light only when lines are looked up.
	AUTO(request_fini)
	struct request request = { .stacks = true, .lines = true, .by_branch = by_branch };

	if (by_branch)
		request_label(&request, "branch_from");
	else if (replay_has_field(replay, PERF_SAMPLE_ADDR))
		request_label(&request, "data_addr");
	profile_init(&profile);

	struct error *error = sample_pass_run(replay, &request, &profile);

	if (!error)
		manifest_add(manifest, replay, &profile);
	return error;
}

struct error *manifest_init(struct manifest *manifest, const struct replay *replay)
{
	struct error *error = list_files(replay, false, manifest);

	return error || !replay_has_field(replay, PERF_SAMPLE_BRANCH_STACK)
		       ? error
		       : list_files(replay, true, manifest);
}

void manifest_fini(struct manifest *manifest)
{
	vector_fini(&manifest->members);
	interner_fini(&manifest->names);
	interner_fini(&manifest->left_out);
	arena_fini(&manifest->arena);
}
