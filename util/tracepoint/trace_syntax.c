#include "util/tracepoint/trace_syntax.h"

#include "util/base/text.h"

#define DIGITS "0123456789"
#define WORD_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_" DIGITS

enum {
	MOST_FIELDS = 1024,
	MOST_OPERANDS = 8192,  // the library recurses over them
	MOST_NESTING = 128,
};

/** A function that returns false leaves the position undefined, but for those named take_*(). */
struct scanner {
	const char *at;
	unsigned operands, nesting, field_uses;
};

static bool take_exactly(struct scanner *scanner, const char *text)
{
	bool is_there = starts_with(scanner->at, text);

	scanner->at += is_there ? strlen(text) : 0;
	return is_there;
}

static size_t take_span(struct scanner *scanner, const char *characters)
{
	size_t size = strspn(scanner->at, characters);

	scanner->at += size;
	return size;
}

static char peek(struct scanner *scanner)
{
	take_span(scanner, " \t");
	return *scanner->at;
}

static bool take(struct scanner *scanner, const char *text)
{
	return peek(scanner) && take_exactly(scanner, text);
}

static bool take_word(struct scanner *scanner)
{
	return peek(scanner) && take_span(scanner, WORD_CHARACTERS);
}

static bool take_keyword(struct scanner *scanner, const char *word)
{
	return peek(scanner) && strspn(scanner->at, WORD_CHARACTERS) == strlen(word) &&
	       take_exactly(scanner, word);
}

static bool number(struct scanner *scanner, const char *label, unsigned most)
{
	return take(scanner, label) && peek(scanner) && strtoul(scanner->at, NULL, 10) <= most &&
	       take_span(scanner, DIGITS);
}

/** Such as `__data_loc char[] name`, `const char * path` or `u8 mac[sizeof(x)]`. */
static bool declaration(struct scanner *scanner)
{
	if (!take_word(scanner))
		return false;

	bool ends_in_name = false, has_star = false;

	for (;;) {
		if (take(scanner, "__attribute__((")) {
			if (!take_word(scanner) || !take(scanner, "))"))
				return false;
		} else if (take(scanner, "*")) {
			has_star = true;
			ends_in_name = false;
		} else if (take_word(scanner)) {
			ends_in_name = true;
		} else {
			break;
		}
	}
	if (!take(scanner, "["))
		return ends_in_name;
	take_span(scanner, WORD_CHARACTERS " ()+-*/<>");
	return take(scanner, "]") && (ends_in_name || has_star) &&
	       (take_word(scanner) || ends_in_name);
}

static bool field(struct scanner *scanner)
{
	// Of any other size, its length and offset could not be checked against a sample.
	bool is_locator = peek(scanner) && (starts_with(scanner->at, "__data_loc") ||
					    starts_with(scanner->at, "__rel_loc"));

	if (!declaration(scanner) || !take(scanner, ";") ||
	    !number(scanner, "offset:", UINT16_MAX) || !take(scanner, ";") ||
	    !(is_locator ? take(scanner, "size:4") : number(scanner, "size:", UINT16_MAX)) ||
	    !take(scanner, ";"))
		return false;
	// The oldest kernels do not say whether it is signed.
	return take(scanner, "\n") || (number(scanner, "signed:", 1) && take(scanner, ";\n"));
}

static bool fields(struct scanner *scanner)
{
	for (unsigned count = 0; take(scanner, "field:"); count++)
		if (count == MOST_FIELDS || !field(scanner))
			return false;
	return take(scanner, "\n");
}

size_t trace_syntax_of_fields(const char *text)
{
	struct scanner scanner = { .at = text };

	if (!take(&scanner, "name: ") || !take_span(&scanner, WORD_CHARACTERS "-") ||
	    !number(&scanner, "\nID: ", UINT16_MAX) || !take(&scanner, "\nformat:\n") ||
	    !fields(&scanner))
		return 0;
	// A tracepoint may have only the common fields.
	return starts_with(scanner.at, "print fmt:") || fields(&scanner) ? scanner.at - text : 0;
}

/** One or more, side by side. */
static bool strings(struct scanner *scanner)
{
	do {
		if (!take(scanner, "\""))
			return false;
		while (!take_exactly(scanner, "\"")) {
			take_exactly(scanner, "\\");
			if (!*scanner->at++)
				return false;
		}
	} while (peek(scanner) == '"');
	return true;
}

static bool field_name(struct scanner *scanner)
{
	scanner->field_uses++;
	return take_word(scanner);
}

static bool expression(struct scanner *scanner);

/** The `{ value, "name" }` pairs of __print_flags() and __print_symbolic(). */
static bool named_values(struct scanner *scanner)
{
	do {
		if (!take(scanner, ",") || !take(scanner, "{"))
			return false;
		if (peek(scanner) != '}' &&
		    !(expression(scanner) && take(scanner, ",") && expression(scanner)))
			return false;
		if (!take(scanner, "}"))
			return false;
	} while (peek(scanner) == ',');
	return true;
}

/** Each letter of a @signature is an expression, a field, a string or named values. */
static bool arguments(struct scanner *scanner, const char *signature)
{
	for (const char *kind = signature; *kind; kind++) {
		if (*kind == 'v')
			return named_values(scanner);
		if (kind > signature && !take(scanner, ","))
			return false;
		if (!(*kind == 'e'   ? expression(scanner)
		      : *kind == 'f' ? field_name(scanner)
				     : strings(scanner)))
			return false;
	}
	return true;
}

static bool name_or_call(struct scanner *scanner)
{
	static const struct {
		const char *name, *signature;
	} functions[] = {
		{ "__print_flags", "esv" },
		{ "__print_symbolic", "ev" },
		{ "__print_hex", "ee" },
		{ "__print_hex_str", "ee" },
		{ "__print_array", "eee" },
		{ "__builtin_expect", "ee" },
		{ "__get_str", "f" },
		{ "__get_rel_str", "f" },
		{ "__get_bitmask", "f" },
		{ "__get_rel_bitmask", "f" },
		{ "__get_cpumask", "f" },
		{ "__get_rel_cpumask", "f" },
		{ "__get_dynamic_array", "f" },
		{ "__get_rel_dynamic_array", "f" },
		{ "__get_dynamic_array_len", "f" },
		{ "__get_rel_dynamic_array_len", "f" },
	};

	if (take_keyword(scanner, "REC"))
		return take(scanner, "->") && field_name(scanner);
	if (take_keyword(scanner, "sizeof"))  // with which version 1.7 uses freed memory
		return false;
	for (size_t i = 0; i < ARRAY_LEN(functions); i++)
		if (take_keyword(scanner, functions[i].name))
			return take(scanner, "(") && arguments(scanner, functions[i].signature) &&
			       take(scanner, ")");
	if (!take_word(scanner))
		return false;
	if (!take(scanner, "("))
		return true;
	do {  // a plugin may know the function
		if (!expression(scanner))
			return false;
	} while (take(scanner, ","));
	return take(scanner, ")");
}

/** Words, and then stars. Returns how many of both. */
static unsigned take_type(struct scanner *scanner)
{
	unsigned parts = 0;

	while (take_word(scanner))
		parts++;
	while (parts && take(scanner, "*"))
		parts++;
	return parts;
}

/** `(word)` is a cast only before what cannot follow a value. */
static bool take_cast(struct scanner *scanner)
{
	struct scanner ahead = *scanner;
	unsigned parts = take(&ahead, "(") ? take_type(&ahead) : 0;
	bool is_cast = parts && take(&ahead, ")") && peek(&ahead) &&
		       (parts > 1 || strchr(WORD_CHARACTERS "(\"~", *ahead.at));

	if (is_cast)
		*scanner = ahead;
	return is_cast;
}

static bool operand(struct scanner *scanner)
{
	do {
		if (++scanner->operands > MOST_OPERANDS)
			return false;
	} while (take_cast(scanner) || take(scanner, "-") || take(scanner, "+") ||
		 take(scanner, "!") || take(scanner, "~"));
	if (peek(scanner) == '"')
		return strings(scanner);
	if (take(scanner, "'"))
		return *scanner->at && !strchr("\\'", *scanner->at++) && take_exactly(scanner, "'");
	if (!(take(scanner, "(REC)->") ? field_name(scanner)
	      : take(scanner, "(")     ? expression(scanner) && take(scanner, ")")
				       : name_or_call(scanner)))
		return false;
	return !take(scanner, "[") || (expression(scanner) && take(scanner, "]"));
}

static bool take_operator(struct scanner *scanner)
{
	static const char *const operators[] = { "<<", ">>", "<=", ">=", "==", "!=",
						 "&&", "||", "<",  ">",	 "&",  "|",
						 "^",  "+",  "-",  "*",	 "/",  "%" };

	for (size_t i = 0; i < ARRAY_LEN(operators); i++)
		if (take(scanner, operators[i]))
			return true;
	return false;
}

/** The library works out constants as it parses, so one may only be divided by a plain number. */
static bool operations(struct scanner *scanner)
{
	bool divides_constant = false;

	for (;;) {
		const char *start = scanner->at + strspn(scanner->at, " \t");
		unsigned fields_before = scanner->field_uses;

		if (!operand(scanner))
			return false;

		bool is_constant = scanner->field_uses == fields_before;

		if (divides_constant && is_constant && !strchr("123456789", *start))
			return false;
		divides_constant = is_constant && (peek(scanner) == '/' || peek(scanner) == '%');
		if (!take_operator(scanner))
			return true;
	}
}

static bool expression(struct scanner *scanner)
{
	if (++scanner->nesting > MOST_NESTING)
		return false;
	if (!operations(scanner))
		return false;
	if (take(scanner, "?") &&
	    !(expression(scanner) && take(scanner, ":") && expression(scanner)))
		return false;
	scanner->nesting--;
	return true;
}

bool trace_syntax_of_print(const char *text)
{
	struct scanner scanner = { .at = text };

	if (!take(&scanner, "print fmt:") || !strings(&scanner))
		return false;
	while (take(&scanner, ","))
		if (!expression(&scanner))
			return false;
	take_span(&scanner, " \t\n");
	return !*scanner.at;
}
