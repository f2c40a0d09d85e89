#include "util/dwarf/line_answers.h"

#include <dwarf.h>

enum {
	MAX_REFERENCES = 16,		// damaged DWARF may hold cycles
	AT_GNU_DISCRIMINATOR = 0x2136,	// which dwarf.h lacks
};

void line_answers_fini(struct line_answers *answers)
{
	function_names_free(answers->names);
	u64_map_fini(&answers->positions);
	vector_fini(&answers->answers);
	vector_fini(&answers->calls);
	interner_fini(&answers->paths);
}

static const char *keep_path(struct line_answers *answers, const struct line_file *file,
			     const char *folder)
{
	AUTO_FREE char *path = *file->name != '/' && file->folder
				       ? xasprintf("%s/%s", file->folder, file->name)
				       : xstrdup(file->name);
	AUTO(text_fini) struct text record = { 0 };

	vector_resize(&record, PATH_MD5_SIZE);
	if (file->md5)
		memcpy(record.items, file->md5, PATH_MD5_SIZE);
	// A file that lies right in the unit's folder has it already, even if that is relative.
	if (*path != '/' && folder && *folder &&
	    !(starts_with(path, folder) && path[strlen(folder)] == '/'))
		text_printf(&record, "%s/", folder);
	text_add_bytes(&record, path, strlen(path));

	uint32_t number = interner_add(&answers->paths, record.items, record.count);

	return (const char *)interner_get(&answers->paths, number) + PATH_MD5_SIZE;
}

static const char *file_path(struct line_answers *answers, struct unit_lines *unit, uint64_t index)
{
	const struct line_files *files = &unit->table.files;

	if (index >= files->count || !files->items[index].name)
		return NULL;
	vector_resize(&unit->paths, files->count);
	if (!unit->paths.items[index])
		unit->paths.items[index] = keep_path(answers, &files->items[index], unit->folder);
	return unit->paths.items[index];
}

/** The number of the file that defines a function. Each unit numbers its own files. */
static uint64_t own_file(struct die die)
{
	for (int i = 0; i < MAX_REFERENCES && !die_has(&die, DW_AT_decl_file); i++)
		if (!die_read_place(die.unit, die_origin(&die), &die))
			return UINT64_MAX;
	return die_number(&die, DW_AT_decl_file, UINT64_MAX);
}

/** Returns the call of the scope at @position, after adding it and its callers if they are new. */
static uint32_t add_calls(struct line_answers *answers, struct unit_lines *unit, uint32_t position)
{
	struct scope *scopes = unit->inlines.scopes.items;
	struct die die;

	for (uint32_t at = position; at != RANGE_MAP_NONE && !scopes[at].note;) {
		uint32_t caller = scopes[at].caller;
		struct answer_call call = { 0 };

		if (!die_read(unit->inlines.unit, scopes[at].die, &die))
			abort();  // it has been read before
		call.name = function_names_note(answers->names, &die);
		if (caller != RANGE_MAP_NONE) {
			call.caller = scopes[caller].note ?: (uint32_t)answers->calls.count + 2;
			call.own_file = file_path(answers, unit, own_file(die));
			call.call_file = file_path(answers, unit,
						   die_number(&die, DW_AT_call_file, UINT64_MAX));
			call.call_line = (uint32_t)die_number(&die, DW_AT_call_line, 0);
			call.call_discriminator =
				(uint32_t)die_number(&die, AT_GNU_DISCRIMINATOR, 0);
		}
		vector_push(&answers->calls, call);
		scopes[at].note = (uint32_t)answers->calls.count;
		at = caller;
	}
	return position == RANGE_MAP_NONE ? 0 : scopes[position].note;
}

void line_answers_add(struct line_answers *answers, struct unit_lines *unit, uint64_t address)
{
	const struct position *row = unit ? line_table_find(&unit->table, address) : NULL;
	uint32_t call = unit ? add_calls(answers, unit, inlines_find(&unit->inlines, address)) : 0;

	if (row || call)
		vector_push(&answers->answers,
			    (struct line_answer){ row ? file_path(answers, unit, row->file) : NULL,
						  row ? row->line : 0, call,
						  row ? row->discriminator : 0 });
	*u64_map_at(&answers->positions, address) = row || call ? answers->answers.count : 0;
}

bool line_answers_has(const struct line_answers *answers, uint64_t address)
{
	return u64_map_get(&answers->positions, address, UINT64_MAX) != UINT64_MAX;
}

size_t line_answers_get(struct line_answers *answers, uint64_t address,
			struct source_line found[MAX_INLINE_DEPTH])
{
	uint64_t position = u64_map_get(&answers->positions, address, 0);

	if (!position)
		return 0;

	const struct line_answer *answer = &answers->answers.items[position - 1];
	struct source_line *line = found;

	*line = (struct source_line){ .file = answer->file,
				      .line = answer->line,
				      .discriminator = answer->discriminator };
	for (uint32_t number = answer->call; number;) {
		struct answer_call *call = &answers->calls.items[number - 1];

		if (!call->is_named) {
			call->function = function_names_get(answers->names, call->name);
			call->own_file = call->own_file && !call->function.is_external
						 ? base_name(call->own_file)
						 : NULL;
			call->is_named = true;
		}
		line->function = call->function.shown;
		line->start_line = call->function.start_line;
		number = call->caller;
		if (!number)
			break;
		line->linkage = call->function.linkage;
		line->unit = call->own_file;
		// The last entry is overwritten until it holds the real function.
		line += line < &found[MAX_INLINE_DEPTH - 1];
		*line = (struct source_line){ .file = call->call_file,
					      .line = call->call_line,
					      .discriminator = call->call_discriminator };
	}
	return line - found + 1;
}
