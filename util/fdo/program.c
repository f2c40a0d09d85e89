#include "util/fdo/program.h"

#include <ctype.h>

#include "util/symbols/symbol_cache.h"

/** The selected samples of each DSO. */
static uint64_t *weigh_dsos(const struct subject *subject, uint32_t event)
{
	uint64_t *weights = xcalloc(subject->profile.dsos.count, sizeof(*weights));

	vector_each(entry, &subject->selection.entries)
		if (entry->event == event)
			weights[profile_frame(&subject->profile, entry->leaf)->dso.n] +=
				entry->weight.samples;
	return weights;
}

/** Builds of one name count together, so that a mixture is chosen and then refused. */
static struct error *choose_dso(const struct subject *subject, const uint64_t *weights,
				const struct profile_dso **chosen)
{
	const struct profile_dso *dsos = subject->profile.dsos.items;
	AUTO(u64_map_fini) struct u64_map by_name = { 0 };
	uint64_t total = 0, most = 0;

	for (size_t i = 1; i < subject->profile.dsos.count; i++) {
		if (dsos[i].kind != DSO_FILE || !weights[i])
			continue;

		uint64_t sum = *u64_map_at(&by_name, (uintptr_t)dsos[i].name) += weights[i];

		total += weights[i];
		if (sum > most) {
			most = sum;
			*chosen = &dsos[i];
		}
	}
	if (!total)
		return error_new("%s has no samples in any program or library", subject->title);
	if (most <= total / 2)
		return error_new(
			"no program has most of the samples (%s has %.0f%%); name one with --binary",
			(*chosen)->name, 100 * (double)most / (double)total);
	return NULL;
}

/** The file is the user's word, so only its debug file has to be searched for. */
static struct error *describe_file(struct program *program, const char *path)
{
	struct elf_file *file = NULL;
	struct error *error = elf_file_open(path, &file);

	if (error)
		return error_wrap(error, "--binary: cannot read %s", path);
	program->real_path = realpath(path, NULL) ?: xstrdup(path);
	program->dso = (struct dso){ .kind = DSO_FILE,
				     .path = program->real_path,
				     .name = base_name(path),
				     .build_id = file->build_id };
	program->name = path;
	program->sources.options.symfs = NULL;
	elf_file_free(file);
	return NULL;
}

static void describe_recorded(struct program *program, const struct answer *answer,
			      const struct profile_dso *dso)
{
	program->name = dso->path;
	program->dso = (struct dso){
		.kind = DSO_FILE, .path = dso->path, .name = dso->name, .build_id = dso->build_id
	};
	if (answer->replay.recording && dso->origin) {
		program->dso = *dso->origin;
		program->sources.options = *symbolizer_options(answer->replay.symbolizer);
	}
}

static struct error *load(struct program *program)
{
	program->sources.options.demangle = false;
	program->image = image_new(&program->dso, &program->sources.options);
	image_load_file(program->image, &program->sources);

	const struct dso_files *files = &program->image->files;

	if (files->symbols)
		return NULL;
	vector_each(attempt, &files->attempts)
		if (attempt->outcome != ATTEMPT_MISSING && attempt->reason)
			return error_new(
				"%s will not do for the program that ran, as %s; name that build with --binary, or record again",
				attempt->path, attempt->reason);
	return error_new("cannot find %s; name it with --binary", program->name);
}

static bool is_namesake(const struct program *program, const struct profile_dso *dso)
{
	return !strcmp(dso->name, program->dso.name) ||
	       !strcmp(dso->name, base_name(program->dso.path));
}

/** Without a build-id, only the recording's own host can tell that the file was replaced. */
static struct error *check_unidentified(const struct program *program, const struct answer *answer,
					const struct profile_dso *dso)
{
	struct belief belief = { .trust = TRUST_PLAUSIBLE };

	if (answer->replay.recording && dso->origin && !strcmp(dso->path, program->dso.path))
		belief = trust_binary(symbolizer_options(answer->replay.symbolizer)->origin,
				      dso->origin, program->image->layout);
	if (belief.trust == TRUST_CONTRADICTED)
		return error_new("%s is not the build that ran, as %s; record it again",
				 program->name, belief.reason);
	if (belief.trust != TRUST_VOUCHED)
		WARN(answer->subject.diagnostics, "unverified-binary", 1,
		     .subjects = { program->name });
	return NULL;
}

static struct error *refuse_other_build(const struct program *program, const struct answer *answer,
					const struct profile_dso *dso)
{
	const struct build_id *id = &program->image->layout->build_id;

	return error_blame(
		ERROR_INPUT,
		error_new(
			"%s has samples of another build of %s: %s was recorded with the build-id %s, not %s; "
			"give only recordings of this build ('perfsift info' shows the build-ids of each)",
			answer->subject.title, program->name, dso->path,
			build_id_format(&dso->build_id).hex,
			id->size ? build_id_format(id).hex : "without one"));
}

static struct error *match_dsos(struct program *program, const struct answer *answer,
				const uint64_t *weights)
{
	const struct profile *profile = &answer->subject.profile;
	const struct build_id *id = &program->image->layout->build_id;
	// It may have run under another name than it has now.
	AUTO(u64_map_fini) struct u64_map names = { 0 };
	uint64_t total = 0;

	program->has_dso = xcalloc(profile->dsos.count, sizeof(*program->has_dso));
	vector_each(dso, &profile->dsos)
		if (id->size && build_id_equal(&dso->build_id, id))
			*u64_map_at(&names, (uintptr_t)dso->name) = true;
	for (size_t i = 1; i < profile->dsos.count; i++) {
		const struct profile_dso *dso = &profile->dsos.items[i];
		struct error *error = NULL;

		if (dso->kind != DSO_FILE || !weights[i] ||
		    !(is_namesake(program, dso) ||
		      u64_map_get(&names, (uintptr_t)dso->name, false)))
			continue;
		if (!dso->build_id.size)
			error = check_unidentified(program, answer, dso);
		else if (!build_id_equal(&dso->build_id, id))
			error = refuse_other_build(program, answer, dso);
		if (error)
			return error;
		program->has_dso[i] = true;
		total += weights[i];
	}
	return total ? NULL
		     : error_new(
			       "%s has no samples in a program or library with the build-id or the name of %s; "
			       "'perfsift report -s dso' shows where they are",
			       answer->subject.title, program->name);
}

struct error *program_open(struct program *program, const char *path, const struct answer *answer,
			   uint32_t event)
{
	AUTO_FREE uint64_t *weights = weigh_dsos(&answer->subject, event);
	const struct profile_dso *chosen = NULL;

	program->cache = answer->symbols;
	program->sources.diagnostics = answer->subject.diagnostics;

	struct error *error = symbol_cache_join(program->cache, &program->sources);

	program->origin = (struct origin){ .host = HOST_OTHER };
	program->sources.options.origin = &program->origin;
	if (!error)
		error = path ? describe_file(program, path)
			     : choose_dso(&answer->subject, weights, &chosen);
	if (!error && chosen)
		describe_recorded(program, answer, chosen);
	return error ?: load(program) ?: match_dsos(program, answer, weights);
}

void program_fini(struct program *program)
{
	image_free(program->image);
	if (program->cache)
		symbol_cache_release(program->cache, &program->sources);
	free(program->has_dso);
	free(program->real_path);
}

/** A line reads "GCC: (Debian 12.2.0-14) 12.2.0" or "Debian clang version 14.0.6". */
static unsigned version_in(const char *line, const char *compiler)
{
	const char *rest = strstr(line, compiler);

	if (!rest)
		return 0;
	rest += strlen(compiler);
	for (int depth = 0; *rest && (depth || !isdigit((unsigned char)*rest)); rest++)
		depth += (*rest == '(') - (*rest == ')');
	return min_u64(strtoul(rest, NULL, 10), UINT16_MAX);
}

unsigned program_compiler_version(const struct program *program, const char *compiler)
{
	const struct dso_files *files = &program->image->files;
	const struct elf_section *section =
		elf_file_section(files->symbols, ".comment")
			?: elf_file_section(program->image->layout, ".comment");
	const Elf_Data *comment = elf_section_data(section);
	unsigned highest = 0;

	if (!comment)
		return 0;
	// The C library's start-up code leaves the mark of an older compiler beside the user's.
	for (struct cursor lines = cursor_over(comment->d_buf, comment->d_size, false);
	     cursor_left(&lines) && !lines.overrun;)
		highest = max_u64(highest, version_in(cursor_string(&lines), compiler));
	return highest;
}
