#include "util/pprof/folded_stacks.h"

#include <fnmatch.h>
#include <math.h>

#include "util/pprof/pprof_tables.h"

#define DIGITS "0123456789"
#define MILLIONTHS 1e6L

enum {
	USER_MAPPING = 1,
	KERNEL_MAPPING,
	// Counts that have such a divisor, or such a sum, are periods and not samples.
	LEAST_PERIOD = 50 * 1000,
	MOST_SAMPLES = 100 * 1000 * 1000,
};

struct line {
	char *stack;
	double fraction;
	uint64_t count;
};

struct folded {
	VECTOR(struct line) lines;
	long double sum;
	bool has_fractions, has_whole, has_sure_fraction;
	size_t doubtful_line;  // the first with a count such as 1.234
	size_t two_counts;     // how many lines seem to have them
	struct interner strings;
	struct u64_map locations;  // from a name's string and its mapping to an id
	struct text out;
};

static void folded_fini(struct folded *folded)
{
	vector_fini(&folded->lines);
	interner_fini(&folded->strings);
	u64_map_fini(&folded->locations);
	text_fini(&folded->out);
}

/** Digits may be in groups of three. */
static bool read_count(const char *text, long double *count)
{
	char plain[64], *end;
	size_t length = 0;

	for (const char *c = text; *c; c++) {
		if (length == sizeof(plain) - 1)
			return false;
		if (!strchr(",'_ ", *c) || strspn(c + 1, DIGITS) != 3)
			plain[length++] = *c;
	}
	plain[length] = 0;
	*count = strtold(plain, &end);
	return !end[*end == '%'] && *count >= 0;
}

static bool ends_in_number(const char *stack)
{
	const char *last = strrchr(stack, ' ') ?: strrchr(stack, '\t');

	return last && !last[1 + strspn(last + 1, DIGITS ".")];
}

/** Titles and headings come first, or have neither calls nor digits. */
static bool is_like_title(const struct folded *folded, const char *line, enum folded_form form)
{
	const char *semicolon = strchr(line, ';');

	if (folded->lines.count)
		return !strpbrk(line, ";" DIGITS);
	return !semicolon ||
	       (!strchr(semicolon + 1, ';') && (form == FOLDED_SEMICOLON || semicolon[1] == ' '));
}

static struct error *read_line(struct folded *folded, char *line, size_t number,
			       enum folded_form form)
{
	const char *call = strchr(line, ';');
	bool may_be_title = is_like_title(folded, line, form);
	char *stack, *text;
	long double count;

	if (!*line || (*line == '#' && (!call || line[1] == ' ')))
		return NULL;
	if (!folded_text_split(line, form, &stack, &text))
		return may_be_title ? NULL : error_new("it has no count, as 'main;parse 12' has");
	if (!read_count(text, &count))
		return may_be_title && !call && *text != '-' && strpbrk(text, "-")
			       ? NULL
			       : error_new("'%.40s' is not a count such as 1234 or 1.5", text);
	if (ends_with(stack, ":") && !strchr(stack, ';'))  // a note, such as "Samples: 12"
		return NULL;
	if (!strcasecmp(stack, "total") && folded->lines.count > 1 &&
	    fabsl(count - folded->sum) < 0.5)
		return NULL;
	folded->sum += count;
	if (!(folded->sum < 0x1p63L))
		return error_new("the counts add up to more than 63 bits hold");

	bool has_point = strchr(text, '.');
	bool may_be_grouped = !fnmatch("[1-9]?([0-9])?([0-9]).[0-9][0-9][0-9]", text, FNM_EXTMATCH);

	folded->doubtful_line = folded->doubtful_line ?: may_be_grouped ? number : 0;
	folded->has_whole |= !has_point;
	folded->has_sure_fraction |= has_point && !may_be_grouped;
	folded->has_fractions |= count != floorl(count);
	folded->two_counts += form == FOLDED_BLANK && ends_in_number(stack);
	vector_push(&folded->lines,
		    (struct line){ stack, (double)(count - floorl(count)), (uint64_t)count });
	return NULL;
}

static struct error *read_lines(struct folded *folded, char *rest, enum folded_form form)
{
	size_t number = 1;

	for (char *line; (line = folded_text_next_line(&rest)); number++) {
		struct error *error = read_line(folded, line, number, form);

		if (error)
			return error_wrap(error, "line %zu", number);
	}
	if (!folded->lines.count)
		return error_new("no line has a count, as 'main;parse 12' has");
	if (folded->two_counts == folded->lines.count && folded->lines.count > 1)
		return error_new(
			"each line has two counts, as a difference does; give the two files that it was made from");
	if (folded->doubtful_line && folded->has_whole && !folded->has_sure_fraction)
		return error_new(
			"line %zu: the point in its count may mark thousands or a fraction; leave it out, or add a 0 at the end",
			folded->doubtful_line);
	if (folded->has_fractions && folded->sum * MILLIONTHS >= 0x1p62L)
		return error_new("the counts are too large to have fractions; round them");
	vector_each(line, &folded->lines)
		if (folded->has_fractions)
			line->count =
				llroundl((line->count + (long double)line->fraction) * MILLIONTHS);
	return NULL;
}

static int compare_counts(const void *left, const void *right, UNUSED void *context)
{
	return COMPARE(*(const uint64_t *)left, *(const uint64_t *)right);
}

/**
 * What one sample adds to a count. Periods that passed for samples would make the gate sure of
 * noise. If they vary, the light stacks have a sample or a few each.
 */
static uint64_t period_of(const struct folded *folded)
{
	AUTO_VECTOR struct u64_vector counts = { 0 };
	uint64_t divisor = 0;

	if (folded->has_fractions)
		return MILLIONTHS;
	vector_each(line, &folded->lines) {
		if (line->count)
			vector_push(&counts, line->count);
		for (uint64_t other = line->count, rest; other; divisor = other, other = rest)
			rest = divisor % other;
	}
	if (divisor >= LEAST_PERIOD && counts.count > 1)
		return divisor;
	if (folded->sum < MOST_SAMPLES || !counts.count)
		return 1;
	vector_sort(&counts, compare_counts, NULL);
	return counts.items[counts.count / 4];
}

/** Flame graph tools end a name with _[k] for the kernel, and so for JIT code and inlined calls. */
static uint64_t add_frame(struct folded *folded, const char *name)
{
	size_t length = strlen(name);
	uint64_t mapping = ends_with(name, "_[k]") ? KERNEL_MAPPING : USER_MAPPING;

	if (length > 4 && starts_with(name + length - 4, "_[") && name[length - 1] == ']' &&
	    strchr("kjiw01", name[length - 2]))
		length -= 4;

	uint64_t string = interner_add(&folded->strings, name, length);
	uint64_t *id = u64_map_at(&folded->locations, string << 2 | mapping);

	if (*id)
		return *id;
	*id = folded->locations.count;

	Pprof__Function function = PPROF__FUNCTION__INIT;
	Pprof__Line line = PPROF__LINE__INIT;
	Pprof__Location location = PPROF__LOCATION__INIT;
	Pprof__Profile part = PPROF__PROFILE__INIT;

	function.id = line.function = location.id = *id;
	function.name = string;
	location.mapping = mapping;
	location.lines = (Pprof__Line *[]){ &line };
	part.locations = (Pprof__Location *[]){ &location };
	part.functions = (Pprof__Function *[]){ &function };
	location.n_lines = part.n_locations = part.n_functions = 1;
	pprof_pack(&part.base, &folded->out);
	return *id;
}

static struct error *add_samples(struct folded *folded)
{
	AUTO_VECTOR struct u64_vector ids = { 0 };
	AUTO(text_fini) struct text packed = { 0 };
	uint64_t period = period_of(folded);

	vector_each(line, &folded->lines) {
		Pprof__Sample sample = PPROF__SAMPLE__INIT;
		Pprof__PackedSample field = PPROF__PACKED_SAMPLE__INIT;

		ids.count = packed.count = 0;
		for (char *end = line->stack + strlen(line->stack); end;) {
			end = memrchr(line->stack, ';', end - line->stack);

			char *name = string_trim(end ? end + 1 : line->stack);

			if (*name)
				vector_push(&ids, add_frame(folded, name));
			if (end)
				*end = 0;
			if (ids.count > MAX_STACK_DEPTH || folded->out.count > PPROF_MAX_SIZE)
				return error_new(
					"a stack has more than %d frames, or there are too many names",
					MAX_STACK_DEPTH);
		}
		if (!ids.count)
			vector_push(&ids, add_frame(folded, "[unknown]"));
		sample.locations = ids.items;
		sample.n_locations = ids.count;
		sample.values = (uint64_t[]){ (line->count + period / 2) / period, line->count };
		sample.n_values = 2;
		pprof_pack(&sample.base, &packed);
		field.sample = (ProtobufCBinaryData){ packed.count, (uint8_t *)packed.items };
		pprof_pack(&field.base, &folded->out);
	}
	return NULL;
}

static void add_tables(struct folded *folded)
{
	struct interner *strings = &folded->strings;
	Pprof__SampleType samples = PPROF__SAMPLE_TYPE__INIT, periods = PPROF__SAMPLE_TYPE__INIT;
	Pprof__Mapping user = PPROF__MAPPING__INIT, kernel = PPROF__MAPPING__INIT;
	Pprof__Profile part = PPROF__PROFILE__INIT;

	samples.name = interner_add_string(strings, PPROF_COUNT_TYPE);
	samples.unit = periods.unit = interner_add_string(strings, "count");
	periods.name =
		interner_add_string(strings, folded->has_fractions ? "millionths" : "samples");
	user.id = USER_MAPPING;
	user.path = interner_add_string(strings, "[unknown]");
	kernel.id = KERNEL_MAPPING;
	kernel.path = interner_add_string(strings, "[kernel.kallsyms]");
	part.sample_types = (Pprof__SampleType *[]){ &samples, &periods };
	part.n_sample_types = 2;
	part.mappings = (Pprof__Mapping *[]){ &user, &kernel };
	part.n_mappings = 2;

	AUTO_FREE ProtobufCBinaryData *table = xcalloc(interner_count(strings), sizeof(*table));

	vector_each(string, &strings->table)
		table[part.n_strings++] =
			(ProtobufCBinaryData){ string->size, (uint8_t *)string->bytes };
	part.strings = table;
	pprof_pack(&part.base, &folded->out);
}

struct error *folded_stacks_to_pprof(struct text *bytes, enum folded_form form)
{
	AUTO(folded_fini) struct folded folded = { 0 };
	AUTO(text_fini) struct text text = { 0 };
	bool is_text = folded_text_decode(bytes->items, bytes->count, &text);

	text_fini(bytes);
	*bytes = (struct text){ 0 };
	if (!is_text)
		return error_new("it has bytes that are not text");
	interner_add_string(&folded.strings, "");

	struct error *error = read_lines(&folded, text.items, form) ?: add_samples(&folded);

	if (!error) {
		add_tables(&folded);
		*bytes = folded.out;
		folded.out = (struct text){ 0 };
	}
	return error;
}
