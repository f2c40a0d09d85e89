#include "util/base/warning_digest.h"

static struct alike_warnings *group_of(struct warning_digest *digest, const struct warning *warning)
{
	AUTO(text_fini) struct text key = { 0 };

	// One that is about no input, but about an option, is the same for all that give it.
	text_add(&key, warning->input ? warning->kind : warning->message);
	for (size_t i = 0; i < WARNING_SUBJECTS && !warning_is_summary(warning); i++)
		text_printf(&key, "\n%s", warning->subjects[i] ?: "");

	uint32_t number = interner_add_string(&digest->keys, text_string(&key));

	vector_resize(&digest->groups, interner_count(&digest->keys));
	return &digest->groups.items[number];
}

void warning_digest_add(struct warning_digest *digest, const struct diagnostics *said,
			bool is_input_used)
{
	vector_each(warning, &said->warnings) {
		struct alike_warnings *group = group_of(digest, warning);
		size_t place = min_u64(group->count, ALIKE_WARNINGS_SHOWN);

		if (warning->input ? !is_input_used : group->count > 0)
			continue;
		group->count++;
		for (; place && group->heaviest[place - 1].share < warning->share; place--)
			if (place < ALIKE_WARNINGS_SHOWN)
				group->heaviest[place] = group->heaviest[place - 1];
		if (place < ALIKE_WARNINGS_SHOWN)
			group->heaviest[place] = warning_copy(warning, &digest->arena);
	}
}

void warning_digest_tell(const struct warning_digest *digest, struct diagnostics *diagnostics)
{
	vector_each(group, &digest->groups) {
		struct warning worst = group->heaviest[0];

		if (group->count <= ALIKE_WARNINGS_SHOWN && !warning_is_summary(&worst)) {
			for (size_t i = 0; i < group->count; i++)
				diagnostics_warn(diagnostics, &group->heaviest[i]);
			continue;
		}
		worst.folded = group->count;
		worst.alike[0] = group->heaviest[1].input;
		worst.alike[1] = group->heaviest[2].input;
		diagnostics_warn(diagnostics, &worst);
	}
}

void warning_digest_fini(struct warning_digest *digest)
{
	interner_fini(&digest->keys);
	vector_fini(&digest->groups);
	arena_fini(&digest->arena);
	*digest = (struct warning_digest){ 0 };
}
