#include "util/annotate/annotation_warnings.h"

#include <sys/stat.h>

#include "util/base/text.h"

/** The functions or files that have one flaw. */
struct flaw {
	struct interner names;
	const struct annotation *first, *last;
	double share;
};

struct flaws {
	struct flaw unknown_machine, raw_bytes, missing_source, newer_source;
};

static void flaw_add(struct flaw *flaw, const struct annotation *annotation, const char *name)
{
	interner_add_string(&flaw->names, name);
	if (flaw->last != annotation)
		flaw->share += annotation->share;
	flaw->first = flaw->first ?: annotation;
	flaw->last = annotation;
}

static void find_flaws(struct flaws *flaws, const struct annotation *annotation)
{
	struct stat binary;
	bool is_dated = !stat(annotation->binary, &binary);

	if (annotation->is_raw)
		flaw_add(&flaws->unknown_machine, annotation, annotation->binary);
	else if (annotation->has_raw)
		flaw_add(&flaws->raw_bytes, annotation, annotation->function->name);
	vector_each(line, &annotation->lines) {
		const struct source_file *source = (*line)->source;

		if (!source->path && (*line)->file == annotation->own_file)
			flaw_add(&flaws->missing_source, annotation, (*line)->file);
		else if (source->path && is_dated && source->modified > binary.st_mtime)
			flaw_add(&flaws->newer_source, annotation, source->path);
	}
}

/** Sets @names to such as "a.c (and 2 more files)". False if nothing has the flaw. */
static bool describe(const struct flaw *flaw, const char *noun, struct text *names)
{
	size_t count = interner_count(&flaw->names);

	names->count = 0;
	if (count)
		text_add(names, interner_get(&flaw->names, 0));
	if (count > 1)
		text_printf(names, " (and %zu more %s%s)", count - 1, noun, text_plural(count - 1));
	return count;
}

void annotation_warnings_note(const struct annotation *annotations, size_t count,
			      struct diagnostics *diagnostics)
{
	AUTO(text_fini) struct text names = { 0 };
	struct flaws flaws = { 0 };

	for (size_t i = 0; i < count; i++)
		find_flaws(&flaws, &annotations[i]);
	if (describe(&flaws.unknown_machine, "file", &names))
		diagnostics_warn(
			diagnostics, 1,
			"capstone cannot disassemble the architecture of %s (ELF machine %u), so its instructions are raw words",
			text_string(&names), flaws.unknown_machine.first->machine);
	if (describe(&flaws.raw_bytes, "function", &names))
		diagnostics_warn(
			diagnostics, flaws.raw_bytes.share,
			"%s holds data, or instructions that capstone does not know; they are shown raw",
			text_string(&names));
	if (describe(&flaws.missing_source, "source file", &names))
		diagnostics_warn(diagnostics, flaws.missing_source.share,
				 "cannot read %s; if it has moved, give --source-prefix OLD=NEW",
				 text_string(&names));
	if (describe(&flaws.newer_source, "source file", &names))
		diagnostics_warn(diagnostics, flaws.newer_source.share,
				 "%s is newer than %s, so its lines may not match",
				 text_string(&names), flaws.newer_source.first->binary);
	interner_fini(&flaws.unknown_machine.names);
	interner_fini(&flaws.raw_bytes.names);
	interner_fini(&flaws.missing_source.names);
	interner_fini(&flaws.newer_source.names);
}
