#include "util/dwarf/lines.h"

#include <dwarf.h>

#include "util/base/table.h"
#include "util/base/text.h"
#include "util/dwarf/aranges.h"
#include "util/dwarf/inlines.h"
#include "util/dwarf/line_table.h"
#include "util/dwarf/qualified_name.h"
#include "util/dwarf/split_dwarf.h"
#include "util/elf/demangle.h"
#include "util/locate/locate.h"

enum {
	MAX_RANGES = 1 << 24  // of all units together, which could share one long list
};

struct unit {
	Dwarf_Die die;
	bool is_read;
	struct line_table table;
	struct inlines inlines;
	struct string_vector paths;  // of the files; NULL until asked for
};

/** What the DIE of a scope says. Many addresses lie in one scope, and libdw is slow to ask. */
struct call {
	const char *function, *linkage, *unit;
	struct source_line from;  // of an inlined call
};

struct lines {
	struct debug_file debug, shared;
	struct split_dwarf *split;
	bool demangles;
	VECTOR(struct unit) units;
	struct range_map unit_map;

	struct u64_map name_positions;	// from the address of a mangled name or a DIE, plus 1
	struct string_vector names;
	VECTOR(struct call) calls;
	struct u64_map md5_positions;  // from the hash of a path
	VECTOR(const uint8_t *) md5s;
	struct arena arena;
};

static void index_units(struct lines *lines)
{
	AUTO(aranges_fini) struct aranges aranges;
	struct range_vector ranges = { 0 };
	Dwarf_CU *handle = NULL;
	struct debug_unit unit = { .debug = &lines->debug };

	aranges_init(&aranges, &lines->debug);
	while (ranges.count < MAX_RANGES &&
	       !dwarf_get_units(lines->debug.view.dwarf, handle, &handle, NULL, NULL, &unit.die,
				NULL)) {
		uint32_t position = (uint32_t)lines->units.count;
		size_t count_before = ranges.count;

		if (unit.die.addr && !aranges_add_unit(&aranges, &unit.die, position, &ranges))
			debug_unit_add_ranges(&unit, &unit.die, position, &ranges);
		// perf inject --jit gives its one unit nothing but a line program.
		if (!ranges.count && unit.die.addr && !dwarf_hasattr(&unit.die, DW_AT_name) &&
		    !dwarf_hasattr(&unit.die, DW_AT_low_pc) &&
		    !dwarf_hasattr(&unit.die, DW_AT_ranges) &&
		    dwarf_tag(&unit.die) == DW_TAG_compile_unit &&
		    !dwarf_hasattr(&unit.die, DW_AT_comp_dir) &&
		    lines->debug.code_start < lines->debug.code_end)
			vector_push(&ranges, (struct range){ lines->debug.code_start,
							     lines->debug.code_end, position });
		if (ranges.count > count_before)
			vector_push(&lines->units, (struct unit){ .die = unit.die });
	}
	range_map_build(&lines->unit_map, &ranges);
}

struct lines *lines_new(const struct symbol_options *options, const struct dso *dso,
			struct dso_files *files, bool demangles)
{
	struct lines *lines = xcalloc(1, sizeof(*lines));

	lines->demangles = demangles;
	if (dso->kind == DSO_FILE || dso->kind == DSO_KERNEL || dso->kind == DSO_MODULE)
		locate_debug(options, dso, files);
	if (!files->debug)
		return lines;
	debug_file_init(&lines->debug, files->debug, options->jobs);

	const struct elf_file *shared =
		lines->debug.view.dwarf ? locate_shared(options, files) : NULL;

	if (shared) {
		debug_file_init(&lines->shared, shared, options->jobs);
		dwarf_setalt(lines->debug.view.dwarf, lines->shared.view.dwarf);
	}
	lines->split = split_dwarf_new(options, dso->path, files);
	index_units(lines);
	return lines;
}

void lines_free(struct lines *lines)
{
	if (!lines)
		return;
	vector_each(unit, &lines->units) {
		line_table_fini(&unit->table);
		inlines_fini(&unit->inlines);
		vector_fini(&unit->paths);
	}
	vector_fini(&lines->units);
	range_map_fini(&lines->unit_map);
	u64_map_fini(&lines->name_positions);
	vector_fini(&lines->names);
	vector_fini(&lines->calls);
	u64_map_fini(&lines->md5_positions);
	vector_fini(&lines->md5s);
	arena_fini(&lines->arena);
	split_dwarf_free(lines->split);
	debug_file_fini(&lines->debug);
	debug_file_fini(&lines->shared);
	free(lines);
}

static struct unit *unit_at(struct lines *lines, uint64_t address)
{
	uint32_t position = range_map_find(&lines->unit_map, address);
	struct unit *unit = position == RANGE_MAP_NONE ? NULL : &lines->units.items[position];

	if (!unit || unit->is_read)
		return unit;
	unit->is_read = true;
	line_table_read(&unit->table, &lines->debug, &unit->die);
	vector_resize(&unit->paths, unit->table.files.count);

	struct debug_unit whole = { .debug = &lines->debug, .die = unit->die };

	split_dwarf_complete(lines->split, &whole);
	inlines_read(&unit->inlines, &whole);
	return unit;
}

static const char *file_path(struct lines *lines, struct unit *unit, uint64_t index)
{
	if (index >= unit->paths.count || !unit->table.files.items[index].name)
		return NULL;
	if (unit->paths.items[index])
		return unit->paths.items[index];

	const struct line_file *file = &unit->table.files.items[index];
	const char *path = file->name, *folder = die_string(&unit->die, DW_AT_comp_dir);

	if (*path != '/' && file->folder)
		path = arena_printf(&lines->arena, "%s/%s", file->folder, path);
	// A file that lies right in the unit's folder has it already, even if that is relative.
	if (*path != '/' && folder && *folder &&
	    !(starts_with(path, folder) && path[strlen(folder)] == '/'))
		path = arena_printf(&lines->arena, "%s/%s", folder, path);
	unit->paths.items[index] = path;
	if (file->md5) {
		*u64_map_at(&lines->md5_positions, hash_string(path)) = lines->md5s.count;
		vector_push(&lines->md5s, file->md5);
	}
	return path;
}

const uint8_t *lines_md5(const struct lines *lines, const char *file)
{
	uint64_t position = u64_map_get(&lines->md5_positions, hash_string(file), UINT64_MAX);

	return position == UINT64_MAX ? NULL : lines->md5s.items[position];
}

static const char *unmangled_name(struct lines *lines, Dwarf_Die *die)
{
	const char *bare = die_string(die, DW_AT_name);
	Dwarf_Die declaration = qualified_name_declaration(die), unit;
	int language = dwarf_srclang(dwarf_diecu(&declaration, &unit, NULL, NULL));

	// The search for scopes is slow, and these languages have none.
	if (!bare || !lines->demangles || language == DW_LANG_C89 || language == DW_LANG_C99 ||
	    language == DW_LANG_C11 || language == DW_LANG_Go)
		return bare;

	uint64_t *position = u64_map_at(&lines->name_positions, (uintptr_t)declaration.addr);

	if (!*position) {
		AUTO(text_fini) struct text name = { 0 };

		qualified_name_add(&name, &declaration);
		vector_push(&lines->names, arena_strdup(&lines->arena, text_string(&name)));
		*position = lines->names.count;
	}
	return lines->names.items[*position - 1];
}

static const char *linkage_name(Dwarf_Die *die)
{
	return die_string(die, DW_AT_linkage_name) ?: die_string(die, DW_AT_MIPS_linkage_name);
}

/** The file that defines a function which is local to its unit; or NULL. */
static const char *local_file(struct lines *lines, struct unit *unit, Dwarf_Die *die)
{
	Dwarf_Attribute file;
	Dwarf_Word index;

	// Each unit numbers its own files.
	if (die_attribute(die, DW_AT_external, &file) ||
	    !die_attribute(die, DW_AT_decl_file, &file) || file.cu != die->cu ||
	    dwarf_formudata(&file, &index))
		return NULL;

	const char *path = file_path(lines, unit, index);

	return path ? base_name(path) : NULL;
}

static const char *function_name(struct lines *lines, Dwarf_Die *die)
{
	const char *mangled = linkage_name(die);

	if (!mangled)
		return unmangled_name(lines, die);
	if (!lines->demangles)
		return mangled;

	uint64_t *position = u64_map_at(&lines->name_positions, (uintptr_t)mangled);

	if (!*position) {
		AUTO_FREE char *name = demangle(mangled);

		vector_push(&lines->names, name ? arena_strdup(&lines->arena, name) : mangled);
		*position = lines->names.count;
	}
	return lines->names.items[*position - 1];
}

static const struct call *call_of(struct lines *lines, struct unit *unit, struct scope *scope)
{
	if (!scope->note) {
		struct call call = { .function = function_name(lines, &scope->die) };

		if (scope->caller != RANGE_MAP_NONE) {
			call.linkage = linkage_name(&scope->die);
			call.unit = local_file(lines, unit, &scope->die);
		}
		call.from.file = file_path(lines, unit,
					   die_number(&scope->die, DW_AT_call_file, UINT64_MAX));
		call.from.line = (uint32_t)die_number(&scope->die, DW_AT_call_line, 0);
		vector_push(&lines->calls, call);
		scope->note = (uint32_t)lines->calls.count;
	}
	return &lines->calls.items[scope->note - 1];
}

size_t lines_find(struct lines *lines, uint64_t address, struct source_line found[MAX_INLINE_DEPTH])
{
	struct unit *unit = unit_at(lines, address);

	if (!unit)
		return 0;

	const struct position *row = line_table_find(&unit->table, address);
	struct scope *scope = inlines_find(&unit->inlines, address);
	struct source_line *line = found;

	if (!row && !scope)
		return 0;
	*line = (struct source_line){ .file = row ? file_path(lines, unit, row->file) : NULL,
				      .line = row ? row->line : 0 };
	for (; scope; scope = inlines_caller(&unit->inlines, scope)) {
		const struct call *call = call_of(lines, unit, scope);

		line->function = call->function;
		line->linkage = call->linkage;
		line->unit = call->unit;
		if (scope->caller == RANGE_MAP_NONE)
			break;
		// The last entry is overwritten until it holds the real function.
		line += line < &found[MAX_INLINE_DEPTH - 1];
		*line = call->from;
	}
	return line - found + 1;
}
