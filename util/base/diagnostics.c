#include "util/base/diagnostics.h"

#include "util/base/meters.h"

void diagnostics_init(struct diagnostics *diagnostics)
{
	*diagnostics = (struct diagnostics){ .lock = PTHREAD_MUTEX_INITIALIZER };
}

void diagnostics_fini(struct diagnostics *diagnostics)
{
	vector_fini(&diagnostics->warnings);
	arena_fini(&diagnostics->arena);
}

void diagnostics_warn(struct diagnostics *diagnostics, const struct warning *warning)
{
	AUTO(arena_fini) struct arena scratch = { 0 };
	struct warning new = warning_copy(warning, &scratch), *old = NULL;
	bool is_summary = !new.folded &&warning_is_summary(&new);

	pthread_mutex_lock(&diagnostics->lock);
	vector_each(known, &diagnostics->warnings)
		if (known->kind == new.kind &&
		    ((is_summary && !known->folded) || !strcmp(known->message, new.message)))
			old = known;
	if (!old)
		vector_push(&diagnostics->warnings, warning_copy(&new, &diagnostics->arena));
	else if (is_summary && new.share > old->share)
		*old = warning_copy(&new, &diagnostics->arena);
	pthread_mutex_unlock(&diagnostics->lock);
}

static int compare_warnings(const void *left, const void *right, UNUSED void *context)
{
	const struct warning *a = left, *b = right;

	return COMPARE(b->share, a->share) ?: strcmp(a->message, b->message);
}

void diagnostics_sort(struct diagnostics *diagnostics)
{
	vector_sort(&diagnostics->warnings, compare_warnings, NULL);
}

void diagnostics_begin_stage(struct diagnostics *diagnostics, const char *stage, size_t total)
{
	meters_begin_stage(stage);
	diagnostics->done = 0;
	diagnostics->total = total;
	diagnostics->stage = stage;
}
