#include "util/pprof/doubts.h"

#define CURE_MARK "this was so when it was stored"

enum {
	MAX_DOUBTS = 1000  // that are told; each is compared with all before it
};

static bool has_code(const char *kind, const char *code)
{
	return starts_with(kind, code) && strchr("/", kind[strlen(code)]);
}

bool doubt_outlasts_recording(const struct warning *warning)
{
	// The file has marks for the first few, and the rest are about the command that wrote it.
	static const char *const passing[] = {
		"incomplete", "lost-samples",	 "partial-stacks", "no-samples",    "no-field",
		"no-stacks",  "counts-branches", "ignored-run",	   "replaced-label"
	};

	for (size_t i = 0; i < ARRAY_LEN(passing); i++)
		if (has_code(warning->kind, passing[i]))
			return false;
	return warning->input;
}

static Pprof__Warning *store(const struct warning *warning, struct arena *arena)
{
	Pprof__Warning stored = PPROF__WARNING__INIT;

	stored.kind = (char *)warning->kind;
	stored.share = warning->share;
	stored.subjects = (char **)warning->subjects;
	while (stored.n_subjects < WARNING_SUBJECTS && warning->subjects[stored.n_subjects])
		stored.n_subjects++;
	stored.count = warning->count;
	stored.total = warning->total;
	stored.counts_callers = warning->counts_callers;
	stored.detail = (char *)(warning->detail ?: "");
	stored.cure = !warning->cure ? (char *)CURE_MARK
		      : starts_with(warning->cure, CURE_MARK)
			      ? (char *)warning->cure
			      : arena_printf(arena, CURE_MARK "; before it is stored again, %s",
					     warning->cure);
	return arena_copy(arena, &stored, sizeof(stored));
}

Pprof__Doubts *doubts_store(const struct diagnostics *diagnostics,
			    bool (*test)(const struct warning *warning), struct arena *arena)
{
	Pprof__Doubts doubts = PPROF__DOUBTS__INIT;

	doubts.warnings = (Pprof__Warning **)arena_alloc(arena, (diagnostics->warnings.count + 1) *
									sizeof(Pprof__Warning *));
	vector_each(warning, &diagnostics->warnings)
		if (test(warning))
			doubts.warnings[doubts.n_warnings++] = store(warning, arena);
	return doubts.n_warnings ? arena_copy(arena, &doubts, sizeof(doubts)) : NULL;
}

static bool matters(const struct warning_kind *kind, struct doubt_scope scope)
{
	if (kind->cause)
		return scope.names;
	if (has_code(kind->name, "no-frame-pointers"))
		return scope.stacks;
	return !strstr(kind->name, "off-cpu") || scope.off_cpu;
}

static void recall(const Pprof__Warning *stored, const char *input, struct doubt_scope scope,
		   struct diagnostics *diagnostics)
{
	const struct warning_kind *kind = warning_kind(stored->kind);
	struct warning warning = {
		.kind = stored->kind,
		.share = stored->share >= 0 && stored->share <= 1 ? stored->share : 1,
		.input = input,
		.count = stored->count,
		.total = stored->total,
		.counts_callers = stored->counts_callers,
		.detail = *stored->detail ? stored->detail : NULL,
		.cure = stored->cure,
	};

	for (size_t i = 0; i < min_u64(stored->n_subjects, WARNING_SUBJECTS); i++)
		warning.subjects[i] = stored->subjects[i];
	if (!kind)
		WARN(diagnostics, "unknown-doubt", warning.share, .input = input,
		     .subjects = { stored->kind });
	else if (matters(kind, scope))
		diagnostics_warn(diagnostics, &warning);
}

void doubts_recall(const Pprof__Doubts *doubts, const char *input, struct doubt_scope scope,
		   struct diagnostics *diagnostics)
{
	for (size_t i = 0; doubts && i < min_u64(doubts->n_warnings, MAX_DOUBTS); i++)
		recall(doubts->warnings[i], input, scope, diagnostics);
}
