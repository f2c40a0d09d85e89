#include "util/profile/window.h"

#include <ctype.h>

#include "util/base/radix_sort.h"

static bool accept(const char **text, char expected)
{
	bool found = **text == expected;

	*text += found;
	return found;
}

static bool accept_spaced(const char **text, char expected)
{
	const char *at = *text + strspn(*text, " ");

	if (!accept(&at, expected))
		return false;
	*text = at + strspn(at, " ");
	return true;
}

/** Reads a decimal number exactly, in units of 1/@scale, where @scale is a power of ten. */
static bool read_decimal(const char **text, uint64_t scale, uint64_t *value)
{
	const char *at = *text;
	uint64_t whole = 0, fraction = 0, digit_value = scale;

	if (!isdigit((unsigned char)at[*at == '.' && scale > 1]))
		return false;
	for (; isdigit((unsigned char)*at); at++)
		if (__builtin_mul_overflow(whole, 10, &whole) ||
		    __builtin_add_overflow(whole, *at - '0', &whole))
			return false;
	if (scale > 1 && accept(&at, '.'))
		for (; isdigit((unsigned char)*at); at++)
			fraction += (*at - '0') * (digit_value /= 10);
	if (__builtin_mul_overflow(whole, scale, &whole) ||
	    __builtin_add_overflow(whole, fraction, value))
		return false;
	*text = at;
	return true;
}

static bool read_seconds_range(const char **text, struct interval *range)
{
	*range = (struct interval){ 0, 0 };

	bool has_start = read_decimal(text, NS_PER_SECOND, &range->first);
	const char *at = *text + strspn(*text, " ");
	bool has_comma = accept(&at, ',');

	if (has_comma) {
		*text = at;
		at += strspn(at, " ");

		// Spaces also part ranges, so a number after one may be the start of the next.
		bool is_adjacent = at == *text;

		if (read_decimal(&at, NS_PER_SECOND, &range->last) &&
		    (is_adjacent || at[strspn(at, " ")] != ','))
			*text = at;
		else
			range->last = 0;
	}
	range->last = range->last ?: UINT64_MAX;
	return (has_start || has_comma) && range->first <= range->last;
}

static bool read_percent_range(const char **text, struct interval span, struct interval *range)
{
	const uint64_t scale = 1000000, whole = 100 * scale;
	uint64_t from = 0, to, slice;

	if (!read_decimal(text, scale, &to) || !accept(text, '%') || to > whole)
		return false;
	if (accept(text, '/')) {
		if (!read_decimal(text, 1, &slice) || !slice || slice > whole)
			return false;
		from = to * (slice - 1);
		to *= slice;
	} else if (accept_spaced(text, '-')) {
		from = to;
		if (!read_decimal(text, scale, &to) || !accept(text, '%'))
			return false;
	}
	if (from >= to || to > whole)
		return false;

	long double step = (long double)(span.last - span.first) / whole;

	// Slices do not share their ends, so that each sample is in exactly one.
	range->first = span.first + (uint64_t)(step * from + 0.5L);
	range->last = to == whole ? span.last : span.first + (uint64_t)(step * to + 0.5L) - 1;
	return true;
}

struct error *window_parse_times(struct window *window, const char *text, uint64_t first_ns,
				 uint64_t last_ns)
{
	bool by_percent = strchr(text, '%');
	const char *at = text + strspn(text, " ");
	struct interval range;

	while (by_percent ? read_percent_range(&at, (struct interval){ first_ns, last_ns }, &range)
			  : read_seconds_range(&at, &range)) {
		size_t gap = strspn(at, by_percent ? ", " : " ");

		vector_push(&window->times_ns, range);
		if (!at[gap])
			return NULL;
		if (!gap)
			break;
		at += gap;
	}
	return error_new(
		"--time: '%s' is not a range; give START,STOP in seconds, or a slice such as 10%%/2 or 0%%-10%%",
		text);
}

struct error *window_parse_cpus(struct window *window, const char *text)
{
	struct interval range;

	for (const char *at = text + strspn(text, " "); read_decimal(&at, 1, &range.first);) {
		range.last = range.first;
		if (accept_spaced(&at, '-') &&
		    (!read_decimal(&at, 1, &range.last) || range.last < range.first))
			break;
		vector_push(&window->cpus, range);
		if (!at[strspn(at, ", ")])
			return NULL;
		if (!accept_spaced(&at, ','))
			break;
	}
	return error_new("--cpu: '%s' is not a list of CPUs such as 0,2-5", text);
}

struct error *window_parse_duration(const char *text, uint64_t *duration_ns)
{
	static const struct {
		const char *name;
		uint64_t ns;
	} units[] = { { "ns", 1 }, { "us", 1000 }, { "ms", 1000000 }, { "s", NS_PER_SECOND } };

	for (size_t i = 0; i < ARRAY_LEN(units); i++) {
		const char *at = text;

		if (read_decimal(&at, units[i].ns, duration_ns) && *duration_ns &&
		    !strcmp(at, units[i].name))
			return NULL;
	}
	return error_new("'%s' is not a length of time such as 100ms (ns, us, ms or s)", text);
}

bool window_is_on(const struct window *window, struct moment moment)
{
	size_t passed = 0, end = window->flips.count;

	while (passed < end) {
		size_t middle = passed + (end - passed) / 2;

		if (moment_before(moment, window->flips.items[middle]))
			end = middle;
		else
			passed = middle + 1;
	}
	return passed % 2 == 0;
}

uint64_t window_duration(const struct window *window, struct interval span_ns, uint64_t *first_ns)
{
	AUTO_VECTOR struct intervals ranges = { 0 };
	uint64_t duration_ns = 0, done_ns = span_ns.first;

	vector_extend(&ranges, window->times_ns.items, window->times_ns.count);
	if (!ranges.count)
		vector_push(&ranges, span_ns);
	vector_radix_sort(&ranges);
	*first_ns = span_ns.first;
	vector_each(range, &ranges) {
		uint64_t from = max_u64(range->first, done_ns),
			 to = min_u64(range->last, span_ns.last);

		if (from >= to)
			continue;
		*first_ns = duration_ns ? *first_ns : from;
		duration_ns += to - from;
		done_ns = to;
	}
	return duration_ns;
}

void window_fini(struct window *window)
{
	vector_fini(&window->flips);
	vector_fini(&window->times_ns);
	vector_fini(&window->cpus);
}
