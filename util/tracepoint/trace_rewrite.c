/** Says in libtraceevent's terms what newer kernels' print formats say in terms that it lacks. */
#include "util/tracepoint/trace_syntax.h"

#include "util/base/text.h"

#define WORD_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789"

enum {
	MOST_CAPTURES = 9,
	LONGEST_CAPTURE = 128,
};

// In a pattern, $ takes a name, a number or REC->name, and a space takes any spaces. In its
// replacement, $1 is the first of those.
static const struct {
	const char *pattern, *replacement;
} rewrites[] = {
	{ "REC->ent.pid", "REC->common_pid" },
	{ "sizeof(u8)", "1" },
	{ "sizeof(u16)", "2" },
	{ "sizeof(u32)", "4" },
	{ "sizeof(int)", "4" },
	{ "sizeof(unsigned int)", "4" },
	{ "sizeof(u64)", "8" },
	{ "__print_dynamic_array( $ , $ )",
	  "__print_array(__get_dynamic_array($1), __get_dynamic_array_len($1) / $2, $2)" },
	{ "__print_symbolic( $ )", "__print_symbolic($1, { -1, \"\" })" },
	{ "__get_str($)[0]", "(__get_dynamic_array_len($1) > 1)" },
	{ "__trace_print_untrusted_str( p, __get_str($), __get_dynamic_array_len($) - 1 )",
	  "__get_str($1)" },
	// The length of a jiffy is not recorded. This is right for HZ=1000, and is what perf
	// prints.
	{ "jiffies_to_msecs($)", "$1" },
	{ "mc_event_error_type($)",
	  "__print_symbolic($1, { 0, \"Corrected\" }, { 1, \"Uncorrected\" }, { 2, \"Deferred\" }, { 3, \"Fatal\" }, { 4, \"Info\" })" },
	// min_t() and max_t()
	{ "({ $ $ = ($); $ $ = ($); (($) < ($) ? ($) :", "($3 < $6 ? $3 : $6)" },
	{ "({ $ $ = ($); $ $ = ($); (($) > ($) ? ($) :", "($3 > $6 ? $3 : $6)" },
};

struct span {
	const char *start;
	size_t size;
};

static size_t operand_size(const char *at)
{
	size_t size = starts_with(at, "REC->") ? strlen("REC->") : 0;

	while (at[size] && size < LONGEST_CAPTURE && strchr(WORD_CHARACTERS, at[size]))
		size++;
	return size;
}

/** The end of what @pattern matches at @at, or NULL. */
static const char *match(const char *pattern, const char *at, struct span captures[MOST_CAPTURES])
{
	for (; *pattern; pattern++) {
		if (*pattern == ' ') {
			at += strspn(at, " ");
		} else if (*pattern == '$') {
			*captures = (struct span){ at, operand_size(at) };
			if (!captures->size)
				return NULL;
			at += captures++->size;
		} else if (*at++ != *pattern) {
			return NULL;
		}
	}
	return at;
}

/** A string, a word, or else one character. */
static const char *token_end(const char *at)
{
	if (*at != '"')
		return at + (strspn(at, WORD_CHARACTERS) ?: 1);
	for (at++; *at && *at != '"'; at++)
		at += *at == '\\' && at[1];
	return at + (*at == '"');
}

/** The end of the brackets that open at @at. */
static const char *brackets_end(const char *at)
{
	for (size_t depth = 0; *at;) {
		depth += *at == '(';
		if (*at == ')' && !--depth)
			return at + 1;
		at = token_end(at);
	}
	return at;
}

static const char *add_replacement(struct text *text, const char *at)
{
	struct span captures[MOST_CAPTURES];

	for (size_t i = 0; i < ARRAY_LEN(rewrites); i++) {
		const char *end = match(rewrites[i].pattern, at, captures);

		if (!end)
			continue;
		for (const char *next = rewrites[i].replacement; *next; next++) {
			struct span part =
				*next == '$' ? captures[*++next - '1'] : (struct span){ next, 1 };

			text_add_bytes(text, part.start, part.size);
		}
		return *at == '(' ? brackets_end(at) : end;
	}
	return NULL;
}

/** The conversion that takes the next argument, at or after @at; or @end. */
static const char *next_conversion(const char *at, const char *end)
{
	for (; at < end; at++)
		if (*at == '%' && *++at != '%')
			return at - 1;
	return end;
}

/**
 * A block of C statements cannot be run, so the fields that it reads are shown in its place. Adds
 * their conversions to @format and their values to @arguments.
 */
static void add_fields_of_block(struct text *format, struct text *arguments, const char *at,
				const char *end)
{
	struct span name[MOST_CAPTURES];
	size_t count = 0;

	for (; at < end; at = token_end(at)) {
		if (match("REC->$", at, name)) {
			text_printf(format, "%s%.*s=0x%%llx", count ? " " : "", (int)name->size,
				    name->start);
			text_printf(arguments, "%sREC->%.*s", count++ ? ", " : "", (int)name->size,
				    name->start);
		} else if (match("__get_dynamic_array($)", at, name)) {
			text_add(format, count ? " %s" : "%s");
			text_printf(
				arguments,
				"%s__print_hex(__get_dynamic_array(%.*s), __get_dynamic_array_len(%.*s))",
				count++ ? ", " : "", (int)name->size, name->start, (int)name->size,
				name->start);
		}
	}
	if (!count) {
		text_add(format, "%s");
		text_add(arguments, "\"?\"");
	}
}

/** Copies the format up to the conversion of the next argument, and returns that. */
static const char *advance(struct text *format, const char *at, const char *end)
{
	const char *conversion = next_conversion(at, end);

	for (; at < conversion; at++)  // the library stops at a tab
		text_add_char(format, *at == '\t' ? ' ' : *at);
	return conversion;
}

char *trace_syntax_rewrite_print(const char *source)
{
	AUTO(text_fini) struct text format = { 0 };
	AUTO(text_fini) struct text arguments = { 0 };
	const char *at = source, *unread = source;
	size_t depth = 0, stars = 0;

	while (*at && *at != ',')
		at = token_end(at);

	const char *format_end = at;

	while (*at) {
		const char *end = add_replacement(&arguments, at);

		if (end) {
			at = end;
			continue;
		}
		if (!depth && starts_with(at, "({") && starts_with(unread, "s") &&
		    unread < format_end) {
			end = brackets_end(at);
			format.count--;	 // the % of the conversion
			unread++;
			add_fields_of_block(&format, &arguments, at, end);
			at = end;
			continue;
		}
		if (!depth && *at == ',' && stars) {
			stars--;
		} else if (!depth && *at == ',') {
			unread = advance(&format, unread, format_end);
			if (unread < format_end)
				text_add_char(&format, *unread++);
			stars = unread[strspn(unread, "#-+ .0123456789")] == '*';
		}
		depth += (*at == '(') - (depth && *at == ')');
		end = token_end(at);
		text_add_bytes(&arguments, at, end - at);
		at = end;
	}
	while ((unread = advance(&format, unread, format_end)) < format_end)
		text_add_char(&format, *unread++);
	return xasprintf("%s%s", text_string(&format), text_string(&arguments));
}
