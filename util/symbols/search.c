#include "util/symbols/search.h"

#include <unistd.h>
#include <zlib.h>

#include "util/base/text.h"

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

struct elf_file *search_open(struct search *search, const char *path)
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

void search_path(struct search *search, const char *format, ...)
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
	dso_files_fill_roles(search->files, search_open(search, text_string(&path)));
}

void search_by_build_id(struct search *search)
{
	struct build_id_text id = build_id_format(&search->build_id);

	if (search->build_id.size)
		search_path(search, DEBUG_ROOT "/.build-id/%.2s/%s.debug", id.hex, id.hex + 2);
}
