#include "ui/write/short_name.h"

#include "util/base/embed.h"

EMBED(names_script, "ui/write/names.js");

enum {
	SHORT_LENGTH = 72,
	DEEPEST_KEPT = 3
};

/** The length of what starts at @at and must be taken whole, as its < or > is no bracket. */
static size_t token_length(const char *at)
{
	static const char *const tokens[] = { "operator<=>", "operator<<", "operator>>",
					      "operator<",   "operator>",  "operator->",
					      "->" };

	for (size_t i = 0; (*at == 'o' || *at == '-') && i < ARRAY_LEN(tokens); i++)
		if (starts_with(at, tokens[i]))
			return strlen(tokens[i]);
	return 1;
}

/** Returns whether the brackets were balanced. */
static bool elide_below(const char *name, ptrdiff_t kept, struct text *text)
{
	ptrdiff_t depth = 0;

	text->count = 0;
	for (size_t length; *name && depth >= 0; name += length) {
		length = token_length(name);
		depth -= *name == '>';
		if (depth <= kept)
			text_add_bytes(text, name, length);
		if (*name == '<' && depth++ == kept)
			text_add(text, "...");
	}
	return !depth;
}

const char *short_name(const char *name, struct text *scratch)
{
	if (strlen(name) <= SHORT_LENGTH)
		return name;
	// Rust's "<Type as Trait>::method" would be left with next to nothing.
	for (ptrdiff_t kept = DEEPEST_KEPT; kept >= (*name == '<'); kept--) {
		if (!elide_below(name, kept, scratch))
			return name;
		if (scratch->count <= SHORT_LENGTH)
			break;
	}
	return text_string(scratch);
}

void short_name_add(struct text *text, const char *name)
{
	AUTO(text_fini) struct text scratch = { 0 };

	text_add_visible(text, short_name(name, &scratch));
}
