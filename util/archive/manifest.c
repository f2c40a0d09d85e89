#include "util/archive/manifest.h"

#include <unistd.h>

#include "util/aggregate/sample_pass.h"
#include "util/archive/member_path.h"
#include "util/base/text.h"
#include "util/locate/stored_root.h"
#include "util/symbols/image.h"

struct lister {
	struct manifest *manifest;
	const struct dso *kernel;  // or NULL
	const char *stored_root;
};

/** Returns the member that has the name, which may be an earlier one. */
static struct member add(struct manifest *manifest, const char *name, struct member member)
{
	uint32_t number = interner_add_string(&manifest->names, name);

	if (number == manifest->members.count) {
		member.name = interner_get(&manifest->names, number);
		vector_push(&manifest->members, member);
		manifest->file_count += !member.link;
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

static void add_binary(struct lister *lister, const struct dso *dso, const struct elf_file *file)
{
	struct member member = { .source = file->path };
	bool is_vdso = dso->kind == DSO_VDSO;

	if (is_vdso) {	// which may have come from memory
		member.source = NULL;
		member.bytes = elf_rawfile(file->elf, &member.size);
	}
	if (dso->build_id.size || (dso->kind == DSO_KERNEL && file->build_id.size))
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

static void add_image(struct lister *lister, const struct image *image)
{
	const struct dso_files *files = &image->files;
	const struct elf_file *binary = files->runtime;
	const struct elf_file *debug =
		is_separate(files->debug, binary) ? files->debug : files->symbols;

	if (binary)
		add_binary(lister, image->dso, binary);
	if (is_separate(debug, binary))
		add_debug_file(lister, image->dso->path, debug->path, &debug->build_id);
	if (image->kallsyms && image->symbols_path)
		add_kallsyms(lister, image->symbols_path);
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
	struct lister lister = { manifest, machine_kernel(replay->machine), stored_root };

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
	arena_fini(&manifest->arena);
}
