#include "util/annotate/annotation_warnings.h"

/** The functions or files that have one flaw. */
struct flaw {
	struct interner names;
	const struct annotation *first, *last;
	double share;
};

struct flaws {
	struct flaw unknown_machine, raw_bytes, missing_source, newer_source, private_source;
	const char *contradiction;  // of the first newer source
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
	if (annotation->is_raw)
		flaw_add(&flaws->unknown_machine, annotation, annotation->binary);
	else if (annotation->has_raw)
		flaw_add(&flaws->raw_bytes, annotation, annotation->function->name);
	vector_each(line, &annotation->lines) {
		const struct source_file *source = (*line)->source;

		flaws->contradiction = flaws->contradiction ?: source->contradiction;
		if (source->contradiction)
			flaw_add(&flaws->newer_source, annotation, source->refused_path);
		else if (source->refused_path)
			flaw_add(&flaws->private_source, annotation, source->refused_path);
		else if (!source->path && (*line)->file == annotation->own_file)
			flaw_add(&flaws->missing_source, annotation, (*line)->file);
	}
}

/** The members of a warning that names the first, and counts the others. */
#define FLAW(flaw) \
	.subjects[0] = interner_get(&(flaw).names, 0), .count = interner_count(&(flaw).names) - 1

void annotation_warnings_note(const struct annotation *annotations, size_t count,
			      struct diagnostics *diagnostics)
{
	struct flaws flaws = { 0 };

	for (size_t i = 0; i < count; i++)
		find_flaws(&flaws, &annotations[i]);
	if (flaws.unknown_machine.first)
		WARN(diagnostics, "unknown-architecture", 1, FLAW(flaws.unknown_machine),
		     .total = flaws.unknown_machine.first->machine);
	if (flaws.raw_bytes.first)
		WARN(diagnostics, "raw-instructions", flaws.raw_bytes.share, FLAW(flaws.raw_bytes));
	if (flaws.missing_source.first)
		WARN(diagnostics, "missing-source", flaws.missing_source.share,
		     FLAW(flaws.missing_source));
	if (flaws.newer_source.first)
		WARN(diagnostics, "newer-source", flaws.newer_source.share,
		     FLAW(flaws.newer_source), .subjects[1] = flaws.newer_source.first->binary,
		     .detail = flaws.contradiction);
	if (flaws.private_source.first)
		WARN(diagnostics, "left-out/page", flaws.private_source.share,
		     FLAW(flaws.private_source));
	interner_fini(&flaws.private_source.names);
	interner_fini(&flaws.unknown_machine.names);
	interner_fini(&flaws.raw_bytes.names);
	interner_fini(&flaws.missing_source.names);
	interner_fini(&flaws.newer_source.names);
}
