/** Matches the clones of a function with each other, and with its inlined copies. */
#include "util/compare/matching_names.h"
#include "util/compare/matching_plan.h"

enum {
	// A real copy with under one in this many of the inlined samples may be missed by chance.
	STRAY_RATIO = 20,
	MAX_OVERLOADS = 64,  // that an inlined copy is held against
};

/** All that has one plain name in one DSO. The arrays are indexed by "is inlined". */
struct family {
	const char *plain;
	struct presence real;
	side_set sides[2];
	bool is_renamed[2];
	uint32_t last_function;	 // the others follow in earlier_function
};

struct spelling {
	uint32_t family;
	bool is_inlined;
	side_set sides;
};

/** A function as inlined directly into one other. */
struct inlining {
	uint32_t family;
	struct presence seen;
	side_set other_builds;	// the sides on which it may have been compiled otherwise
	side_set with_lines;	// the sides on which it would have been seen
};

struct function_index {
	struct matching_plan *plan;
	struct interner family_keys, spelling_keys, inlining_keys;
	VECTOR(struct family) families;
	VECTOR(struct spelling) spellings;
	VECTOR(struct inlining) inlinings;
	// Positions plus 1, or 0.
	uint32_t *family_of_function, *inlining_of_line;
	uint32_t *earlier_function;
	struct u64_map sides_with_lines;  // by DSO name
	struct interner definitions;	  // (DSO, name in the debug information, source file)
	struct string_vector symbols;	  // of each definition: its plain name, or NULL if unclear
};

const char *matching_plain_name(struct matching_plan *plan, const char *name)
{
	uint64_t *position = u64_map_at(&plan->plain_names, (uintptr_t)name);

	if (!*position) {
		AUTO(text_fini) struct text plain = { 0 };

		add_plain_function_name(&plain, name);
		vector_push(&plan->names, profile_string(plan->profile, text_string(&plain)));
		*position = plan->names.count;
	}
	return plan->names.items[*position - 1];
}

static uint32_t definition_of(struct function_index *index, const struct frame *frame, size_t level)
{
	const struct matching_plan *plan = index->plan;
	const struct source_line *line = frame_line(plan->profile, frame, level);

	return tuple_number(&index->definitions, (uintptr_t)frame_dso(plan->profile, frame)->name,
			    (uintptr_t)line->function,
			    (uintptr_t)aliases_resolve(&plan->files, line->file));
}

/**
 * GCC's debug information calls a C++ function that is private to its file "f", where its symbol
 * says "ns::f". A real copy has both names, and so tells the symbol of the inlined ones.
 */
static void learn_symbol(struct function_index *index, const struct frame *frame)
{
	const struct profile *profile = index->plan->profile;
	const char *name = frame_line(profile, frame, frame->line_count - 1)->function;
	const char *symbol = matching_plain_name(index->plan, frame_function(profile, frame)->name);

	// Every lambda is an operator(), and the linker may fold unrelated functions into one.
	if (!name || starts_with(name, "operator()") || strstr(name, "{lambda}") ||
	    !memmem(symbol, strlen(symbol), name, strcspn(name, "<")))
		return;

	uint32_t definition = definition_of(index, frame, frame->line_count - 1);

	if (definition == index->symbols.count)
		vector_push(&index->symbols, symbol);
	else if (index->symbols.items[definition] != symbol)
		index->symbols.items[definition] = NULL;
}

static const char *plain_name_at(struct function_index *index, const struct frame *frame,
				 size_t level)
{
	uint32_t definition =
		level + 1 < frame->line_count ? definition_of(index, frame, level) : UINT32_MAX;

	if (definition < index->symbols.count && index->symbols.items[definition])
		return index->symbols.items[definition];
	return matching_plain_name(index->plan, frame_name_at(index->plan->profile, frame, level));
}

/** Counts the function at @level of the frame @id, and returns its family. */
static uint32_t count_name(struct function_index *index, uint32_t id, size_t level)
{
	struct matching_plan *plan = index->plan;
	const struct frame *frame = &plan->profile->frames.items[id];
	const char *name = frame_name_at(plan->profile, frame, level);
	const char *plain = plain_name_at(index, frame, level);
	bool is_inlined = level + 1 < frame->line_count;
	uint32_t family = tuple_number(&index->family_keys, (uintptr_t)plain,
				       (uintptr_t)frame_dso(plan->profile, frame)->name, 0);
	// Demangling hides clones.
	const char *whole = is_inlined ? name : frame_function(plan->profile, frame)->linkage;
	uint32_t spelling =
		tuple_number(&index->spelling_keys, family, (uintptr_t)whole, is_inlined);
	// A side with the same build has this name too, sampled or not.
	side_set sides = plan->frames[id].sides | plan->build_sides[frame->dso.n];

	if (family == index->families.count)
		vector_push(&index->families, (struct family){ .plain = plain });
	if (spelling == index->spellings.count)
		vector_push(&index->spellings, (struct spelling){ family, is_inlined, 0 });
	index->families.items[family].sides[is_inlined] |= sides;
	index->spellings.items[spelling].sides |= sides;
	return family;
}

static void count_frame(struct function_index *index, uint32_t id)
{
	const struct matching_plan *plan = index->plan;
	const struct profile *profile = plan->profile;
	const struct frame *frame = &profile->frames.items[id];
	uint32_t host = count_name(index, id, max_u64(frame->line_count, 1) - 1);
	side_set with_lines = u64_map_get(&index->sides_with_lines,
					  (uintptr_t)frame_dso(profile, frame)->name, 0);

	if (!index->family_of_function[frame->function.n]) {
		index->family_of_function[frame->function.n] = host + 1;
		index->earlier_function[frame->function.n] =
			index->families.items[host].last_function;
		index->families.items[host].last_function = frame->function.n;
	}
	presence_add(&index->families.items[host].real, plan->frames[id]);
	for (int level = frame->line_count - 2; level >= 0; level--) {
		if (!frame_name_at(profile, frame, level))
			continue;

		uint32_t family = count_name(index, id, level);
		uint32_t position = tuple_number(&index->inlining_keys, host, family, 0);

		if (position == index->inlinings.count)
			vector_push(&index->inlinings,
				    (struct inlining){ family, .with_lines = with_lines });
		presence_add(&index->inlinings.items[position].seen, plan->frames[id]);
		index->inlinings.items[position].other_builds |= ~plan->build_sides[frame->dso.n];
		index->inlining_of_line[frame->first_line + level] = position + 1;
		host = family;
	}
}

/** Whether some other build calls the function where this one has inlined it. */
static bool is_called_elsewhere(const struct inlining *inlining, const struct family *family)
{
	side_set callers = family->real.sides & inlining->other_builds;

	if (callers & inlining->with_lines & ~inlining->seen.sides)
		return true;
	// The host has inlined some of its calls on every side, or a side cannot tell.
	return callers && (inlining->seen.sides & ~family->real.sides) &&
	       family->real.samples >= inlining->seen.samples / STRAY_RATIO;
}

static void choose_renamed(struct function_index *index)
{
	vector_each(spelling, &index->spellings) {
		struct family *family = &index->families.items[spelling->family];

		family->is_renamed[spelling->is_inlined] |=
			spelling->sides != family->sides[spelling->is_inlined];
	}
	vector_each(inlining, &index->inlinings) {
		struct family *family = &index->families.items[inlining->family];

		if (is_called_elsewhere(inlining, family))
			family->is_renamed[false] = family->is_renamed[true] = true;
	}
}

/** Which of the real functions of a family an inlined one is a copy of. */
static function_id real_function_of(const struct function_index *index, const struct family *family,
				    const struct source_line *inlined)
{
	const struct function *functions = index->plan->profile->functions.items;
	uint32_t best = family->last_function, left = MAX_OVERLOADS;

	for (uint32_t id = best; id && left--; id = index->earlier_function[id]) {
		if (functions[id].linkage == inlined->linkage)
			return (function_id){ id };
		if (inlined->unit && !strcmp(base_name(functions[id].unit ?: ""), inlined->unit))
			best = id;
	}
	return (function_id){ best };
}

static void apply(const struct function_index *index)
{
	struct matching_plan *plan = index->plan;
	struct profile *profile = plan->profile;

	for (size_t i = 0; i < profile->functions.count; i++) {
		struct function *function = &profile->functions.items[i];
		uint32_t position = index->family_of_function[i];
		const struct family *family =
			position ? &index->families.items[position - 1] : NULL;

		if (!family || !family->is_renamed[false])
			continue;

		const char *linkage = matching_plain_name(plan, function->linkage);

		if (linkage != function->linkage)
			plan->roles[i] =
				is_function_fragment(function->linkage) ? ROLE_FRAGMENT : ROLE_COPY;
		function->name = family->plain;
		function->linkage = linkage;
	}
	for (size_t i = 0; i < profile->lines.count; i++) {
		uint32_t position = index->inlining_of_line[i];
		const struct inlining *inlining =
			position ? &index->inlinings.items[position - 1] : NULL;

		if (!inlining)
			continue;

		const struct family *family = &index->families.items[inlining->family];

		if (is_called_elsewhere(inlining, family))
			plan->lifted_as[i] =
				real_function_of(index, family, &profile->lines.items[i]);
		if (family->is_renamed[true])
			profile->lines.items[i].function = family->plain;
	}
}

static void function_index_fini(struct function_index *index)
{
	interner_fini(&index->family_keys);
	interner_fini(&index->spelling_keys);
	interner_fini(&index->inlining_keys);
	vector_fini(&index->families);
	vector_fini(&index->spellings);
	vector_fini(&index->inlinings);
	free(index->family_of_function);
	free(index->inlining_of_line);
	free(index->earlier_function);
	u64_map_fini(&index->sides_with_lines);
	interner_fini(&index->definitions);
	vector_fini(&index->symbols);
}

void match_functions(struct matching_plan *plan)
{
	const struct profile *profile = plan->profile;
	AUTO(function_index_fini)
	struct function_index index = {
		.plan = plan,
		.family_of_function = xcalloc(profile->functions.count, sizeof(uint32_t)),
		.earlier_function = xcalloc(profile->functions.count, sizeof(uint32_t)),
		.inlining_of_line = xcalloc(profile->lines.count + 1, sizeof(uint32_t)),
	};

	for (uint32_t id = 1; id < profile->frames.count; id++) {
		const struct frame *frame = &profile->frames.items[id];

		if (!frame->line_count || !frame->function.n)
			continue;
		*u64_map_at(&index.sides_with_lines, (uintptr_t)frame_dso(profile, frame)->name) |=
			plan->frames[id].sides;
		learn_symbol(&index, frame);
	}
	for (uint32_t id = 1; id < profile->frames.count; id++)
		if (profile->frames.items[id].function.n && plan->frames[id].sides)
			count_frame(&index, id);
	choose_renamed(&index);
	apply(&index);
}
