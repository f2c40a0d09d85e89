/** Gives the functions that would read alike just enough to tell them apart. */
#include "util/profile/identity.h"

#include "util/elf/demangle.h"

enum {
	MAX_UNIT_DEPTH = 16
};

/** All strings are interned, by the profile or the namer. */
struct namesake {
	const char *dso, *bare, *linkage, *unit;
	uint64_t build, place;
	bool is_inlined;
	const char *name;    // so far
	const char *longer;  // what the step at hand would make of it; NULL if it cannot say
};

static uint64_t namesake_hash(const struct namesake *one)
{
	return hash_pair(hash_pair((uintptr_t)one->bare, (uintptr_t)one->dso),
			 hash_pair((uintptr_t)one->linkage, (uintptr_t)one->unit) + one->place);
}

static bool namesake_equal(const struct namesake *a, const struct namesake *b)
{
	return a->dso == b->dso && a->bare == b->bare && a->linkage == b->linkage &&
	       a->unit == b->unit && a->build == b->build && a->place == b->place;
}

DEFINE_TABLE(namesakes, struct namesake, namesake_hash, namesake_equal);

/** Those that read alike so far. */
struct group {
	struct namesake **items;
	size_t count;
	struct interner *strings;
};

/** A linkage name that was not stored says nothing, whereas one with nothing to add stays apart. */
static void propose(struct group group, struct namesake *one, char *longer)
{
	one->longer = longer				? interner_keep(group.strings, longer)
		      : one->linkage || one->is_inlined ? interner_keep(group.strings, one->name)
							: NULL;
	free(longer);
}

static void propose_each(struct group group, char *(*with)(const char *name, const char *linkage))
{
	vector_each(one, &group)
		propose(group, *one, (*one)->linkage ? with((*one)->name, (*one)->linkage) : NULL);
}

static void add_parameters(struct group group)
{
	propose_each(group, name_with_parameters);
}

static void add_clones(struct group group)
{
	propose_each(group, name_with_clone);
}

/** Alone, since the destructor that it calls is mostly both of the other variants at once. */
static char *with_deleting(const char *name, const char *linkage)
{
	return strcmp(demangle_variant(linkage) ?: "", "deleting")
		       ? NULL
		       : name_with_variant(name, linkage);
}

static void add_deleting(struct group group)
{
	propose_each(group, with_deleting);
}

static void add_variants(struct group group)
{
	propose_each(group, name_with_variant);
}

static void add_hashes(struct group group)
{
	propose_each(group, name_with_hash);
}

/** Whether two of one build, whose files differ, still read alike. */
static bool hides_units(struct group group)
{
	AUTO(u64_map_fini) struct u64_map units = { 0 };

	vector_each(one, &group) {
		struct u64_pair own = { hash_pair((*one)->build, (uintptr_t)(*one)->longer),
					(uintptr_t)(*one)->unit };

		if (u64_map_upsert(&units, &own)->value != own.value)
			return true;
	}
	return false;
}

static void add_units(struct group group)
{
	unsigned depth = 0;

	do {
		depth++;
		vector_each(one, &group)
			propose(group, *one, name_with_unit((*one)->name, (*one)->unit, depth));
	} while (depth < MAX_UNIT_DEPTH && hides_units(group));
}

static int compare_places(const void *left, const void *right, UNUSED void *context)
{
	const struct namesake *a = *(struct namesake *const *)left;
	const struct namesake *b = *(struct namesake *const *)right;

	return COMPARE(a->build, b->build)
		       ?: COMPARE(a->place, b->place)
				  ?: strcmp(a->linkage ?: a->bare, b->linkage ?: b->bare);
}

static void add_numbers(struct group group)
{
	unsigned number = 0;

	vector_sort(&group, compare_places, NULL);
	vector_each(one, &group) {
		if (one == group.items || one[-1]->build != (*one)->build)
			number = 1;
		else if (compare_places(one - 1, one, NULL))
			number++;
		propose(group, *one, xasprintf("%s #%u", (*one)->name, number));
	}
}

static const struct step {
	void (*propose)(struct group group);
	bool varies;	    // between builds, so it tells apart only what one build has
	bool is_of_source;  // and so applies to inlined functions too
} steps[] = {
	{ add_parameters, .is_of_source = true }, { add_clones, .varies = false },
	{ add_units, .is_of_source = true },	  { add_deleting, .varies = false },
	{ add_variants, .varies = false },	  { add_hashes, .varies = true },
	{ add_numbers, .varies = true },
};

static bool tells_apart(struct group group, const struct step *step)
{
	AUTO(u64_map_fini) struct u64_map firsts = { 0 };

	vector_each(one, &group) {
		struct u64_pair own = { step->varies ? (*one)->build : 0,
					(uintptr_t)(*one)->longer };

		if (own.value && u64_map_upsert(&firsts, &own)->value != own.value)
			return true;
	}
	return false;
}

static int compare_names(const void *left, const void *right, UNUSED void *context)
{
	const struct namesake *a = *(struct namesake *const *)left;
	const struct namesake *b = *(struct namesake *const *)right;

	return COMPARE((uintptr_t)a->dso, (uintptr_t)b->dso)
		       ?: COMPARE((uintptr_t)a->name, (uintptr_t)b->name);
}

/** Takes @step for each group of @all that reads alike, and then the later steps. */
static void refine(struct group all, const struct step *step, bool of_inlined)
{
	while (step < steps + ARRAY_LEN(steps) && of_inlined && !step->is_of_source)
		step++;
	if (step == steps + ARRAY_LEN(steps))
		return;
	vector_sort(&all, compare_names, NULL);
	for (size_t first = 0, end; first < all.count; first = end) {
		for (end = first + 1;
		     end < all.count && !compare_names(&all.items[first], &all.items[end], NULL);)
			end++;

		struct group group = { all.items + first, end - first, all.strings };

		if (group.count == 1)
			continue;
		step->propose(group);
		if (tells_apart(group, step))
			vector_each(one, &group)
				(*one)->name = (*one)->longer ?: (*one)->name;
		refine(group, step + 1, of_inlined);
	}
}

static void note_bare(struct profile *profile, const char *name, const char *bare)
{
	if (name != bare)
		*u64_map_at(&profile->bare_names, (uintptr_t)name) =
			interner_add_string(&profile->strings, bare);
}

static void tell_apart(struct profile *profile, struct namesakes *namesakes, bool of_inlined)
{
	AUTO(interner_fini) struct interner strings = { 0 };
	AUTO_VECTOR VECTOR(struct namesake *) all = { 0 };

	vector_each(one, namesakes) {
		one->name = one->bare;
		vector_push(&all, one);
	}
	refine((struct group){ all.items, all.count, &strings }, steps, of_inlined);
	vector_each(one, namesakes) {
		if (one->name != one->bare)
			one->name = profile_string(profile, one->name);
		note_bare(profile, one->name, one->bare);
	}
}

static struct namesake namesake_of(const struct profile *profile, const struct function *function)
{
	const struct profile_dso *dso = &profile->dsos.items[function->dso.n];
	// Without a build id, two inputs may have had different files at one path.
	uint32_t input = dso->build_id.size || function->twin ? 0 : function->input + 1;

	return (struct namesake){ dso->name,
				  profile_bare_name(profile, function->name),
				  function->linkage,
				  function->unit,
				  .build = (uint64_t)function->dso.n << 32 | input,
				  .place = identity_place(profile, function) };
}

/** `perf inject` writes a file for each copy, called jitted-PID-NUMBER.so. */
static uint64_t process_of(const struct profile_dso *dso)
{
	return starts_with(dso->name, "jitted-") ? strtoull(dso->name + strlen("jitted-"), NULL, 10)
						 : (uintptr_t)dso->name;
}

/** By the marks of V8 and .NET. */
static int tier_of(const char *name)
{
	return strstr(name, ":*") || strstr(name, "[Optimized") ? 3
	       : strstr(name, ":+")				? 2
								: !!strstr(name, ":^");
}

/** The copies of a method take the name, and the DSO's name, of the most optimised one. */
static void join_jit_copies(struct profile *profile)
{
	AUTO(interner_fini) struct interner methods = { 0 };
	AUTO_VECTOR VECTOR(struct function) models = { 0 };
	AUTO_VECTOR VECTOR(struct u64_pair) copies = { 0 };
	AUTO(text_fini) struct text key = { 0 };

	vector_each(function, &profile->functions) {
		const struct profile_dso *dso = &profile->dsos.items[function->dso.n];

		if (!dso_is_jitted(dso))
			continue;
		key.count = 0;
		text_add_hex(&key, process_of(dso), 16, '0');
		add_method_name(&key, function->name);

		uint32_t method = interner_add(&methods, key.items, key.count);

		assert(method == models.count || (method < models.count && models.items));
		if (method == models.count)
			vector_push(&models, *function);
		else if (tier_of(function->name) > tier_of(models.items[method].name))
			models.items[method] = *function;
		vector_push(&copies,
			    (struct u64_pair){ function - profile->functions.items, method });
	}
	vector_each(copy, &copies) {
		struct function *function = &profile->functions.items[copy->key];
		const struct function *model = &models.items[copy->value];

		profile->dsos.items[function->dso.n].name = profile->dsos.items[model->dso.n].name;
		if (function->name != model->name) {
			function->name = model->name;
			function->linkage = model->linkage;
		}
	}
}

static uint64_t inlined_key(const struct profile *profile, const struct frame *frame, size_t level)
{
	return hash_pair(
		(uintptr_t)frame_dso(profile, frame)->name,
		(uintptr_t)profile_bare_name(profile, frame_line(profile, frame, level)->function));
}

/** A copy that has only its bare name, as it may be stored, could be of any of its namesakes. */
static void find_vague_names(const struct profile *profile, struct u64_map *vague)
{
	vector_each(frame, &profile->frames) {
		for (size_t level = 0; level + 1 < frame->line_count; level++) {
			const struct source_line *line = frame_line(profile, frame, level);

			if (!line->linkage && !line->unit)
				*u64_map_at(vague, inlined_key(profile, frame, level)) = true;
		}
	}
}

void identity_name_inlined(struct profile *profile)
{
	AUTO(namesakes_fini) struct namesakes all = { 0 };
	AUTO_FREE uint32_t *of_line = xcalloc(profile->lines.count + 1, sizeof(*of_line));
	AUTO(u64_map_fini) struct u64_map vague = { 0 };

	find_vague_names(profile, &vague);
	vector_each(frame, &profile->frames) {
		for (size_t level = 0; level + 1 < frame->line_count; level++) {
			const struct source_line *line = frame_line(profile, frame, level);
			struct namesake one = { frame_dso(profile, frame)->name,
						profile_bare_name(profile, line->function),
						line->linkage, line->unit, .is_inlined = true };

			if (u64_map_get(&vague, inlined_key(profile, frame, level), false))
				one.linkage = one.unit = NULL;
			if (line->function)
				of_line[frame->first_line + level] =
					namesakes_intern(&all, &one) + 1;
		}
	}
	if (!all.count)
		return;
	// An inlined copy reads as the real function does, if that had to be told from another.
	vector_each(function, &profile->functions) {
		struct namesake real = namesake_of(profile, function);

		if (real.bare != function->name)
			namesakes_intern(&all, &real);
	}
	tell_apart(profile, &all, true);
	for (size_t i = 0; i < profile->lines.count; i++)
		if (of_line[i])
			profile->lines.items[i].function = all.items[of_line[i] - 1].name;
}

void identity_name_all(struct profile *profile)
{
	AUTO(namesakes_fini) struct namesakes all = { 0 };
	AUTO_VECTOR struct u32_vector of_function = { 0 };

	join_jit_copies(profile);
	vector_each(function, &profile->functions) {
		struct namesake one = namesake_of(profile, function);

		vector_push(&of_function, namesakes_intern(&all, &one));
	}
	tell_apart(profile, &all, false);
	for (size_t i = 1; i < of_function.count; i++)
		profile->functions.items[i].name = all.items[of_function.items[i]].name;
	identity_name_inlined(profile);
}
