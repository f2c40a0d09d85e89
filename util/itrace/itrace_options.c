#include "util/itrace/itrace_options.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "util/base/text.h"

enum {
	USUAL_PERIOD_NS = 100000,
	USUAL_BRANCHES = 64,
};

#define LONGEST_PERIOD UINT64_C(1000000000000)

static const struct {
	const char *name;
	uint64_t ns;  // 0 for instructions
} units[] = { { "ms", 1000000 }, { "us", 1000 }, { "ns", 1 }, { "i", 0 } };

static const char *skip_spaces(const char *text)
{
	return text + strspn(text, " \t");
}

static bool take_number(const char **text, uint64_t *number)
{
	const char *start = skip_spaces(*text);
	char *end;

	if (!isdigit((unsigned char)*start))
		return false;
	*number = strtoull(start, &end, 10);
	*text = end;
	return true;
}

static struct error *take_period(const char **text, struct itrace_options *options)
{
	uint64_t number, unit_ns = 1;

	options->instructions = options->period_is_ns = true;
	options->period = USUAL_PERIOD_NS;
	if (!take_number(text, &number))
		return NULL;
	if (number > LONGEST_PERIOD)
		return error_new("the period is above %" PRIu64, LONGEST_PERIOD);
	*text = skip_spaces(*text);
	if (**text == 't')
		return error_new("a period in ticks is not supported; give i, ns, us or ms");
	for (size_t i = 0; i < ARRAY_LEN(units); i++) {
		if (starts_with(*text, units[i].name)) {
			*text += strlen(units[i].name);
			unit_ns = units[i].ns;
			break;
		}
	}
	// A period of no length is every instruction.
	options->period_is_ns = number && unit_ns;
	options->period = options->period_is_ns ? number * unit_ns : max_u64(number, 1);
	return NULL;
}

static struct error *take_size(const char **text, uint64_t usual, uint64_t most, uint32_t *size)
{
	char letter = (*text)[-1];
	uint64_t number = usual;

	if (take_number(text, &number) && (!number || number > most))
		return error_new("'%c' takes a number from 1 to %" PRIu64, letter, most);
	*size = (uint32_t)number;
	return NULL;
}

/** Such as the "-o" of "e-o". */
static const char *skip_flags(const char *text)
{
	while ((*text == '+' || *text == '-') && isalpha((unsigned char)text[1]))
		text += 2;
	return text;
}

static struct error *take_letter(const char **text, struct itrace_options *options,
				 char *unsupported)
{
	char letter = *(*text)++;

	switch (letter) {
	case 'i':
		return take_period(text, options);
	case 'g':
		return take_size(text, ITRACE_MOST_CALLERS, ITRACE_MOST_CALLERS,
				 &options->stack_depth);
	case 'l':
		return take_size(text, USUAL_BRANCHES, ITRACE_MOST_BRANCHES,
				 &options->last_branches);
	case 'b':
	case 'c':
	case 'r':
		options->branches = true;
		options->calls |= letter == 'c';
		options->returns |= letter == 'r';
		return NULL;
	case 'e':
		options->errors = true;
		break;
	case 'p':
		options->power = true;
		break;
	case 'q':
		options->quick++;
		break;
	case 'o':  // other events, of which none is made
	case ',':
	case ' ':
		break;
	default:
		if (!strchr("xwIdfmtaMyGLsAZT", letter))
			return error_new(
				"'%s' is not understood; the letters are i, b, c, r, e, g, l, p and q",
				*text - 1);
		*unsupported = *unsupported ?: letter;
		*text += strspn(*text, "0123456789");
	}
	*text = skip_flags(*text);
	return NULL;
}

struct error *itrace_options_parse(const char *text, struct itrace_options *options,
				   char *unsupported)
{
	struct error *error = NULL;

	*options = (struct itrace_options){ 0 };
	*unsupported = 0;
	while (*text && !error)
		error = take_letter(&text, options, unsupported);
	// These describe samples of instructions, and would otherwise show nothing.
	if (!options->branches)
		options->instructions |=
			options->quick || options->stack_depth || options->last_branches;
	if (options->quick) {
		options->period = 1;
		options->period_is_ns = false;
		options->stack_depth = options->last_branches = 0;
	}
	return error ? error_wrap(error, "--itrace") : NULL;
}
