/**
 * gcc reads only the version of the format that it was released with:
 *
 *   1  up to gcc 11  strings are padded to words
 *   2  gcc 12 to 15  strings are not
 *   3  from gcc 16   adds a summary, source files, times of first use, and discriminators
 */
#include "ui/fdo/compiler_profiles.h"

#include "util/base/radix_sort.h"
#include "util/fdo/source_profile.h"

#define MAGIC 0x67636461
#define TAG_SUMMARY 0xa8000000
#define TAG_NAMES 0xaa000000
#define TAG_FUNCTIONS 0xac000000
#define TAG_MODULES 0xae000000
#define NO_FILE UINT32_MAX

enum {
	INDIRECT_CALL_HISTOGRAM = 7,
	CUTOFF_SCALE = 1000000,
};

struct writer {
	const struct source_profile *profile;
	unsigned version;
	struct interner names;	// those that the functions use
	struct text functions;
};

static struct discriminator ignore(UNUSED uint32_t bits)
{
	return (struct discriminator){ .factor = 1 };
}

static struct discriminator unpack(uint32_t bits)
{
	return (struct discriminator){ bits & 0xff, bits >> 8 & 0x7f ?: 1, bits >> 15 & 0x7ff };
}

static void add_word(struct text *text, uint32_t word)
{
	word = htole32(word);
	text_add_bytes(text, &word, sizeof(word));
}

static void add_count(struct text *text, uint64_t count)
{
	add_word(text, (uint32_t)count);
	add_word(text, count >> 32);
}

/** gcc passes over a section's length. */
static void add_section(struct text *text, uint32_t tag)
{
	add_word(text, tag);
	add_word(text, 0);
}

static void add_place(struct text *text, struct source_place place)
{
	add_word(text, (uint32_t)place.line << 16 | place.block);
}

/** It goes no deeper than MAX_INLINE_DEPTH. */
// NOLINTNEXTLINE(misc-no-recursion)
static void add_instance(struct writer *writer, const struct instance *instance)
{
	struct text *text = &writer->functions;

	add_word(text, interner_add_string(&writer->names, instance->name));
	add_word(text, instance->lines.count);
	add_word(text, instance->calls.count);
	vector_each(position, &instance->lines) {
		const struct line_count *line = &writer->profile->lines.items[*position];

		add_place(text, line->place);
		add_word(text, line->targets.count);
		add_count(text, line->count);
		vector_each(target, &line->targets) {
			add_word(text, INDIRECT_CALL_HISTOGRAM);
			add_count(text, interner_add_string(&writer->names, target->name));
			add_count(text, target->count);
		}
	}
	vector_each(position, &instance->calls) {
		const struct instance *call = &writer->profile->instances.items[*position];

		add_place(text, call->call);
		add_instance(writer, call);
	}
}

static void add_functions(struct writer *writer)
{
	const struct instance *instances = writer->profile->instances.items;

	interner_add_string(&writer->names, "");  // gcc takes the first name for none
	add_section(&writer->functions, TAG_FUNCTIONS);
	add_word(&writer->functions, instances->calls.count);
	vector_each(position, &instances->calls) {
		add_count(&writer->functions, instances[*position].entries);
		if (writer->version >= 3)
			add_count(&writer->functions, 0);  // when it first ran
		add_instance(writer, &instances[*position]);
	}
}

static void add_names(struct text *text, const struct writer *writer)
{
	add_section(text, TAG_NAMES);
	if (writer->version >= 3)
		add_word(text, 0);  // source files
	add_word(text, interner_count(&writer->names));
	vector_each(name, &writer->names.table) {
		size_t size = writer->version >= 2 ? name->size + 1 : (name->size / 4 + 1) * 4;

		add_word(text, writer->version >= 2 ? size : size / 4);
		text_add_bytes(text, name->bytes, name->size);
		text_repeat(text, '\0', (ptrdiff_t)(size - name->size));
		if (writer->version >= 3)
			add_word(text, NO_FILE);
	}
}

/** For each of some shares of the total: the least of the highest counts that make it up. */
static void add_cutoffs(struct text *text, const struct u64_vector *rising, uint64_t total)
{
	static const uint32_t cutoffs[] = { 10000,  100000, 200000, 300000, 400000, 500000,
					    600000, 700000, 800000, 900000, 950000, 990000,
					    999000, 999900, 999990, 999999 };
	uint64_t sum = 0, least = 0;
	size_t left = rising->count;

	add_count(text, ARRAY_LEN(cutoffs));
	for (size_t i = 0; i < ARRAY_LEN(cutoffs); i++) {
		while (left && ((double)sum < (double)total * cutoffs[i] / CUTOFF_SCALE ||
				rising->items[left - 1] == least)) {
			least = rising->items[--left];
			sum += least;
		}
		add_word(text, cutoffs[i]);
		add_count(text, least);
		add_count(text, rising->count - left);
	}
}

static void add_summary(struct text *text, const struct source_profile *profile)
{
	const struct instance *root = profile->instances.items;
	AUTO_VECTOR struct u64_vector counts = { 0 };
	uint64_t most_entries = 0;

	vector_each(line, &profile->lines)
		vector_push(&counts, line->count);
	vector_radix_sort(&counts);
	vector_each(position, &root->calls)
		most_entries = max_u64(most_entries, root[*position].entries);
	add_word(text, TAG_SUMMARY);
	add_count(text, root->total);
	add_count(text, counts.count ? vector_last(&counts) : 0);
	add_count(text, most_entries);
	add_count(text, counts.count);
	add_count(text, root->calls.count);
	add_cutoffs(text, &counts, root->total);
}

struct error *gcc_profile_write(const struct feedback *feedback, struct output *output)
{
	const struct program *program = &feedback->program;
	uint64_t release =
		feedback->options->gcc_version ?: program_compiler_version(program, "GCC:");
	AUTO(source_profile_fini) struct source_profile profile;
	struct writer writer = { &profile, .version = release >= 16 ? 3 : release >= 12 ? 2 : 1 };
	const struct dialect dialect = { writer.version >= 3 ? unpack : ignore, .flags = "-g" };
	struct error *error = source_profile_init(&profile, feedback, &dialect);

	if (error)
		return error;
	if (!release)
		return error_new(
			"%s does not say which gcc built it, and the format depends on that; give --gcc-version",
			program->name);
	if (program_compiler_version(program, "clang version"))
		WARN(feedback->diagnostics, "other-compiler", 1,
		     .subjects = { program->name, "clang" }, .detail = "gcc");
	add_functions(&writer);
	add_word(&output->text, MAGIC);
	add_word(&output->text, writer.version);
	add_word(&output->text, 0);
	if (writer.version >= 3)
		add_summary(&output->text, &profile);
	add_names(&output->text, &writer);
	output_write(output, writer.functions.items, writer.functions.count);
	add_section(&output->text, TAG_MODULES);
	add_word(&output->text, 0);
	interner_fini(&writer.names);
	text_fini(&writer.functions);
	return NULL;
}
