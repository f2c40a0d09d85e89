#include "util/symbols/image.h"

#include <errno.h>

#include "util/machine/jitdump.h"
#include "util/system/file.h"

static void note(struct image *image, const char *path, const char *recorded_path,
		 enum attempt_outcome outcome, const char *reason)
{
	dso_files_note(&image->files, path, outcome, reason);
	dso_files_note_recorded_path(&image->files, recorded_path);
}

static void note_refused_dumps(struct image *image, const struct jitdump *dump)
{
	vector_each(attempt, &dump->attempts)
		if (attempt->refusal)
			note(image, attempt->path, dump->recorded_path,
			     attempt->is_missing	? ATTEMPT_MISSING
			     : attempt->is_contradicted ? ATTEMPT_CONTRADICTED
							: ATTEMPT_UNUSABLE,
			     attempt->refusal);
}

static void try_map(struct image *image, const struct image_sources *sources, const char *root,
		    int32_t pid)
{
	if (!root || image->perf_map)
		return;

	const char *recorded_path = image->dso->path;
	AUTO_FREE char *name = xasprintf(PERF_MAP_PATH, pid);
	AUTO_FREE char *place = file_path_in_root(root, name);
	const char *path = arena_strdup(&image->files.arena, place);
	AUTO_CLOSE int fd = file_open_regular(path);
	AUTO(text_fini) struct text text = { 0 };

	if (fd < 0 || !file_read_rest(fd, &text)) {
		note(image, path, recorded_path,
		     errno == ENOENT ? ATTEMPT_MISSING : ATTEMPT_UNUSABLE,
		     errno == EINVAL ? "not a regular file" : strerror(errno));
		return;
	}

	struct belief belief = trust_perf_map(sources->options.origin, image->dso, path,
					      !*root || root == image->dso->container_root);

	if (belief.reason) {
		note(image, path, recorded_path, ATTEMPT_CONTRADICTED, belief.reason);
		return;
	}
	note(image, path, recorded_path, ATTEMPT_ACCEPTED, NULL);
	image->perf_map = perf_map_new(&text);
	image->files.trust = belief.trust;
	image->symbols_path = path;
}

/** What was tried for @lender, which lasts as long as @image, then counts as tried for both. */
static void borrow(struct image *image, const struct image *lender)
{
	if (!lender)
		return;
	vector_extend(&image->files.attempts, lender->files.attempts.items, lender->load_attempts);
	if (lender->symbols_path && (!image->symbols_path || lender->files.trust != TRUST_VOUCHED))
		image->files.trust = lender->files.trust;
	image->symbols_path = image->symbols_path ?: lender->symbols_path;
}

void image_load_perf_map(struct image *image, const struct image_sources *sources)
{
	const struct dso *dso = image->dso;

	if (image->own_jit) {
		borrow(image, image->own_jit);
		borrow(image, image->parent_jit);
		return;
	}
	if (dso->jitdump)
		note_refused_dumps(image, dso->jitdump);
	try_map(image, sources, sources->options.stored_root, dso->pid);
	if (dso->inner_pid)
		try_map(image, sources, dso->container_root, dso->inner_pid);
	try_map(image, sources, sources->options.symfs ?: "", dso->pid);
}

bool image_jit_symbol(const struct image *image, uint64_t address, struct symbol *symbol)
{
	for (; image; image = image->parent_jit)
		if (perf_map_symbol((image->own_jit ?: image)->perf_map, address, symbol))
			return true;
	return false;
}

void image_load_jitdump(struct image *image, const struct image_sources *sources)
{
	const struct jitdump *dump = image->dso->jitdump;

	note_refused_dumps(image, dump);
	if (!dump->path)
		return;
	note(image, dump->path, dump->recorded_path, ATTEMPT_ACCEPTED,
	     dump->is_cut		 ? "the jitdump is cut short"
	     : dump->has_estimated_times ? "recorded without -k mono, so load times are estimates"
					 : NULL);
	image->symbols_path = dump->path;
	image->files.trust = trust_jitdump(sources->options.origin, image->dso, dump->path).trust;

	struct raw_symbols symbols = { 0 };

	vector_each(function, &dump->functions)
		vector_push(&symbols, (struct raw_symbol){ .start = function->offset,
							   .end = function->offset + function->size,
							   .name = function->name });
	image->symtab = symtab_new(&symbols, sources->options.demangle, "");
}
