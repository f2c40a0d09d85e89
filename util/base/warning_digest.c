#include "util/base/warning_digest.h"

#include <ctype.h>

#include "util/base/text.h"

/** What follows the name with which @message begins; or NULL if it is not about @input. */
static const char *after_name(const char *message, const char *input)
{
	const char *rest = starts_with(message, input) ? message + strlen(input) : "";

	return *rest == ' ' || *rest == ':' ? rest : NULL;
}

static struct alike_warnings *kind_of(struct warning_digest *digest, const char *input,
				      const struct warning *warning)
{
	AUTO(text_fini) struct text pattern = { 0 };
	const char *rest = after_name(warning->message, input);

	if (warning->topic || !rest)
		text_add(&pattern, warning->topic ?: warning->message);
	else
		for (; *rest; rest++)
			if (!isdigit((unsigned char)*rest))
				text_add_char(&pattern, *rest);

	uint32_t number = interner_add_string(&digest->patterns, text_string(&pattern));

	vector_resize(&digest->kinds, interner_count(&digest->patterns));
	return &digest->kinds.items[number];
}

void warning_digest_add(struct warning_digest *digest, const char *input,
			const struct diagnostics *said, bool is_input_used)
{
	vector_each(warning, &said->warnings) {
		bool is_about_input = warning->topic || after_name(warning->message, input);

		if (is_about_input && !is_input_used)
			continue;

		struct alike_warnings *kind = kind_of(digest, input, warning);
		size_t place = min_u64(kind->count, ALIKE_WARNINGS_SHOWN);

		// One that is about no input, but about an option, is the same for all.
		if (kind->count && !is_about_input)
			continue;
		kind->has_topic = warning->topic;
		kind->count++;
		for (; place && kind->heaviest[place - 1].share < warning->share; place--)
			if (place < ALIKE_WARNINGS_SHOWN)
				kind->heaviest[place] = kind->heaviest[place - 1];
		if (place < ALIKE_WARNINGS_SHOWN)
			kind->heaviest[place] = (struct input_warning){
				arena_strdup(&digest->arena, input),
				arena_strdup(&digest->arena, warning->message), warning->share
			};
	}
}

static void tell(const struct alike_warnings *kind, struct diagnostics *diagnostics)
{
	const struct input_warning *worst = kind->heaviest;

	if (kind->has_topic && kind->count == 1)
		diagnostics_warn(diagnostics, worst->share, "%s: %s", worst->input, worst->message);
	else if (kind->has_topic)
		diagnostics_warn(diagnostics, worst->share,
				 "%s (the worst of %zu inputs with this warning): %s", worst->input,
				 kind->count, worst->message);
	else if (kind->count > ALIKE_WARNINGS_SHOWN)
		diagnostics_warn(diagnostics, worst->share,
				 "%s (likewise %s, %s and %zu more of the inputs)", worst->message,
				 worst[1].input, worst[2].input,
				 kind->count - ALIKE_WARNINGS_SHOWN);
	else
		for (size_t i = 0; i < kind->count; i++)
			diagnostics_warn(diagnostics, worst[i].share, "%s", worst[i].message);
}

void warning_digest_tell(const struct warning_digest *digest, struct diagnostics *diagnostics)
{
	vector_each(kind, &digest->kinds)
		tell(kind, diagnostics);
}

void warning_digest_fini(struct warning_digest *digest)
{
	interner_fini(&digest->patterns);
	vector_fini(&digest->kinds);
	arena_fini(&digest->arena);
	*digest = (struct warning_digest){ 0 };
}
