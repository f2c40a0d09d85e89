#include "util/locate/dso_files.h"

void dso_files_note(struct dso_files *files, const char *path, enum attempt_outcome outcome,
		    const char *reason)
{
	vector_push(&files->attempts,
		    (struct attempt){ arena_strdup(&files->arena, path), outcome,
				      reason ? arena_strdup(&files->arena, reason) : NULL, NULL });
}

void dso_files_note_recorded_path(struct dso_files *files, const char *recorded_path)
{
	vector_last(&files->attempts).recorded_path = arena_strdup(&files->arena, recorded_path);
}

bool dso_files_was_tried(const struct dso_files *files, const char *path)
{
	vector_each(attempt, &files->attempts)
		if (!strcmp(attempt->path, path))
			return true;
	return false;
}

void dso_files_fini(struct dso_files *files)
{
	vector_each(file, &files->opened)
		elf_file_free(*file);
	vector_fini(&files->opened);
	vector_fini(&files->attempts);
	arena_fini(&files->arena);
}

void dso_files_fill_roles(struct dso_files *files, struct elf_file *file)
{
	if (!file)
		return;
	if (!files->runtime && elf_file_section(file, ".text"))
		files->runtime = file;
	if (!files->symbols && elf_file_has_symtab(file))
		files->symbols = file;
	if (!files->debug && elf_file_has_dwarf(file))
		files->debug = file;
}
