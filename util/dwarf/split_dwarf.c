#include "util/dwarf/split_dwarf.h"

#include <dwarf.h>

#include "util/base/text.h"
#include "util/dwarf/dwarf_package.h"

/** A .dwo or .dwp file. */
struct split_file {
	struct dwarf_sections sections;
	struct dwarf_package package;
	bool is_package;
	size_t attempt;	 // its position among those of the DSO
	bool is_used;
};

struct split_dwarf {
	struct search search;
	const char *path;
	VECTOR(struct split_file) files;
	struct u64_map
		positions;  // from the hash of a path: counting from 1, or 0 if it has no file
	VECTOR(struct debug_file *) parts;  // one for each unit, which borrows its sections
};

/** One skeleton, and what is known of its other half. */
struct wanted {
	struct debug_unit *skeleton, *half;
	uint64_t id;
	const char *name;
	char *recorded_path;
};

struct split_dwarf *split_dwarf_new(const struct symbol_options *options, const char *path,
				    struct dso_files *files)
{
	struct split_dwarf *split = xcalloc(1, sizeof(*split));

	split->search = (struct search){ .options = options, .files = files };
	split->path = path;
	return split;
}

static void free_part(struct debug_file *part)
{
	part->sections = (struct dwarf_sections){ 0 };
	debug_file_fini(part);
	free(part);
}

void split_dwarf_free(struct split_dwarf *split)
{
	if (!split)
		return;
	vector_each(part, &split->parts)
		free_part(*part);
	vector_each(file, &split->files) {
		dwarf_sections_fini(&file->sections);
		dwarf_package_fini(&file->package);
	}
	vector_fini(&split->parts);
	vector_fini(&split->files);
	u64_map_fini(&split->positions);
	free(split);
}

/** Each path is tried once. The result lasts until the next call. */
static struct split_file *open_file(struct split_dwarf *split, const char *path,
				    const char *recorded_path)
{
	uint64_t key = hash_string(path),
		 position = u64_map_get(&split->positions, key, UINT64_MAX);

	if (position == UINT64_MAX) {
		const struct elf_file *elf = search_open(&split->search, path);
		struct split_file file = { .attempt = split->search.files->attempts.count - 1 };

		dso_files_note_recorded_path(split->search.files, recorded_path);
		if (elf) {
			dwarf_sections_read_whole(&file.sections, elf, ".dwo",
						  split->search.options->jobs);
			file.is_package = dwarf_package_read(&file.package, elf);
			vector_push(&split->files, file);
		}
		position = elf ? split->files.count : 0;
		*u64_map_at(&split->positions, key) = position;
	}
	return position ? &split->files.items[position - 1] : NULL;
}

static struct cursor skeleton_part(struct debug_unit *skeleton, enum dwarf_section section,
				   uint64_t offset)
{
	struct cursor bytes = skeleton->debug->sections.bytes[section];

	cursor_take(&bytes, offset);
	return bytes;
}

/** Makes a file of the unit's part, with the skeleton's tables as its own. */
static bool take_unit(struct split_dwarf *split, const struct split_file *file,
		      const struct wanted *wanted)
{
	struct debug_unit *skeleton = wanted->skeleton;
	struct debug_file *part = xcalloc(1, sizeof(*part));
	struct cursor *bytes = part->sections.bytes;

	part->sections = file->sections;
	part->code_start = skeleton->debug->code_start;
	part->code_end = skeleton->debug->code_end;
	part->is_split = true;
	part->split_base = skeleton->base_address;
	if (!file->is_package || dwarf_package_narrow(&file->package, wanted->id, bytes)) {
		bytes[DEBUG_ADDR] = skeleton_part(skeleton, DEBUG_ADDR, skeleton->addr_base);
		bytes[DEBUG_RANGES] =
			skeleton_part(skeleton, DEBUG_RANGES,
				      die_number(&skeleton->root, DW_AT_GNU_ranges_base, 0));
		for (uint64_t at = 0; debug_unit_open(wanted->half, part, at, NULL);) {
			if (wanted->half->id == wanted->id) {
				vector_push(&split->parts, part);
				return true;
			}
			at += cursor_left(&wanted->half->bytes);
			debug_unit_fini(wanted->half);
		}
	}
	free_part(part);
	return false;
}

PRINTF_LIKE(3, 4)
static bool try_path(struct split_dwarf *split, const struct wanted *wanted, const char *format,
		     ...)
{
	AUTO(text_fini) struct text path = { 0 };
	va_list args;

	va_start(args, format);
	text_vprintf(&path, format, args);
	va_end(args);

	struct split_file *file = open_file(split, text_string(&path), wanted->recorded_path);

	if (!file)
		return false;

	struct attempt *attempt = &split->search.files->attempts.items[file->attempt];
	bool is_taken = take_unit(split, file, wanted);

	file->is_used |= is_taken;
	attempt->outcome = file->is_used ? ATTEMPT_ACCEPTED : ATTEMPT_OTHER_BUILD;
	attempt->reason = file->is_used ? NULL : "it lacks the unit that the program names";
	return is_taken;
}

static bool try_beside(struct split_dwarf *split, const struct wanted *wanted,
		       const struct elf_file *file)
{
	if (!file)
		return false;

	int folder_length = (int)(base_name(file->path) - file->path);

	return try_path(split, wanted, "%.*s%s", folder_length, file->path, wanted->name) ||
	       try_path(split, wanted, "%.*s%s", folder_length, file->path,
			base_name(wanted->name));
}

static bool try_places(struct split_dwarf *split, const struct wanted *wanted)
{
	const struct symbol_options *options = split->search.options;
	const struct dso_files *files = split->search.files;
	const char *path = wanted->recorded_path, *slash = *path == '/' ? "" : "/";

	if (options->stored_root &&
	    try_path(split, wanted, "%s%s%s", options->stored_root, slash, path))
		return true;
	if (try_path(split, wanted, "%s%s%s", options->symfs ?: "", options->symfs ? slash : "",
		     path) ||
	    try_beside(split, wanted, files->runtime) || try_beside(split, wanted, files->debug))
		return true;
	vector_each(folder, &options->debug_roots)
		if (try_path(split, wanted, "%s/%s", *folder, base_name(wanted->name)))
			return true;
	return false;
}

static bool try_package(struct split_dwarf *split, struct wanted wanted)
{
	AUTO_FREE char *path = xasprintf("%s.dwp", split->path);

	wanted.recorded_path = path;
	wanted.name = base_name(path);
	return try_places(split, &wanted) ||
	       try_path(split, &wanted, "%s.dwp", split->search.files->debug->path) ||
	       try_path(split, &wanted, "%s" DEBUG_ROOT "%s", split->search.options->symfs ?: "",
			path);
}

bool split_dwarf_open(struct split_dwarf *split, struct debug_unit *skeleton,
		      struct debug_unit *half)
{
	const char *name = die_string(&skeleton->root, DW_AT_dwo_name)
				   ?: die_string(&skeleton->root, DW_AT_GNU_dwo_name);

	if (!name)
		return false;

	const char *folder = die_string(&skeleton->root, DW_AT_comp_dir);
	AUTO_FREE char *path =
		*name == '/' || !folder ? xstrdup(name) : xasprintf("%s/%s", folder, name);
	struct wanted wanted = { skeleton, half, skeleton->id, name, path };

	return try_package(split, wanted) || try_places(split, &wanted);
}

bool split_dwarf_was_sought(const struct split_dwarf *split)
{
	return split->positions.count;
}
