#include "ui/fdo/compiler_profiles.h"

#include "util/fdo/source_profile.h"

enum {
	// Code of so many lines is sure to have one with several basic blocks.
	LINES_WITH_A_DISCRIMINATOR = 100
};

/** Each number takes 1 bit if it is 0, 7 bits if it is below 32, and 14 otherwise. */
static uint32_t take_number(uint32_t *bits)
{
	uint32_t all = *bits;

	*bits >>= all & 1 ? 1 : all & 0x40 ? 14 : 7;
	return all & 1 ? 0 : (all >> 1 & 0x1f) | (all & 0x40 ? all >> 2 & 0xfe0 : 0);
}

static struct discriminator unpack(uint32_t bits)
{
	uint32_t block = take_number(&bits);

	return (struct discriminator){ block, .factor = take_number(&bits) ?: 1 };
}

static const struct dialect dialect = { unpack, "-g -fdebug-info-for-profiling",
					.lists_direct_calls = true };

static void add_place(struct text *text, struct source_place place, unsigned depth)
{
	text_repeat(text, ' ', depth);
	text_add_decimal(text, place.line, 0, ' ');
	if (place.block)
		text_printf(text, ".%u", place.block);
	text_add(text, ": ");
}

static void add_name(struct text *text, const char *name, uint64_t count)
{
	text_add_visible(text, name);
	text_add_char(text, ':');
	text_add_decimal(text, count, 0, ' ');
}

/** @depth stays below MAX_INLINE_DEPTH. */
// NOLINTNEXTLINE(misc-no-recursion)
static void add_body(struct text *text, const struct source_profile *profile,
		     const struct instance *instance, unsigned depth)
{
	vector_each(position, &instance->lines) {
		const struct line_count *line = &profile->lines.items[*position];

		add_place(text, line->place, depth);
		text_add_decimal(text, line->count, 0, ' ');
		vector_each(target, &line->targets) {
			text_add_char(text, ' ');
			add_name(text, target->name, target->count);
		}
		text_add_char(text, '\n');
	}
	vector_each(position, &instance->calls) {
		const struct instance *call = &profile->instances.items[*position];

		add_place(text, call->call, depth);
		add_name(text, call->name, call->total);
		text_add_char(text, '\n');
		add_body(text, profile, call, depth + 1);
	}
}

static void warn_of_build(const struct feedback *feedback, const struct source_profile *profile)
{
	const struct program *program = &feedback->program;

	if (program_compiler_version(program, "clang version")) {
		if (!profile->has_discriminators &&
		    profile->lines.count >= LINES_WITH_A_DISCRIMINATOR)
			WARN(feedback->diagnostics, "no-discriminators", 1,
			     .subjects = { program->name });
	} else if (program_compiler_version(program, "GCC:") &&
		   !program_compiler_version(program, "rustc version")) {
		WARN(feedback->diagnostics, "other-compiler", 1,
		     .subjects = { program->name, "gcc" }, .detail = "clang");
	}
}

struct error *llvm_profile_write(const struct feedback *feedback, struct output *output)
{
	AUTO(source_profile_fini) struct source_profile profile;
	struct error *error = source_profile_init(&profile, feedback, &dialect);

	if (error)
		return error;
	warn_of_build(feedback, &profile);
	vector_each(position, &profile.instances.items->calls) {
		const struct instance *function = &profile.instances.items[*position];

		add_name(&output->text, function->name, function->total);
		text_add_char(&output->text, ':');
		text_add_decimal(&output->text, function->entries, 0, ' ');
		text_add_char(&output->text, '\n');
		add_body(&output->text, &profile, function, 1);
		output_drain(output);
	}
	return NULL;
}
