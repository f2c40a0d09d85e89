/** Gathers each side's functions, has them paired, and gives a pair one identity. */
#include "util/compare/matching_names.h"
#include "util/compare/matching_pairs.h"
#include "util/profile/identity.h"

struct census {
	struct matching_plan *plan;
	struct individuals *individuals;
};

static const char *plain(struct matching_plan *plan, const char *name)
{
	return plan->is_exact ? name : matching_plain_name(plan, name);
}

static struct individual describe(struct matching_plan *plan, const struct function *function)
{
	struct profile *profile = plan->profile;
	const struct profile_dso *dso = &profile->dsos.items[function->dso.n];

	return (struct individual){
		.dso = dso->name,
		.name = plain(plan, function->name),
		.linkage = plain(plan, function->linkage ?: function->name),
		.unit = function->unit ? profile_string(profile, base_name(function->unit)) : NULL,
		.function = function,
		.build = &dso->build_id,
		.place = identity_place(profile, function),
		.side = dso->side,
		.is_jitted = dso_is_jitted(dso),
	};
}

static uint64_t key_of(const struct individual *one, const char *linkage, const char *unit)
{
	return hash_pair(hash_pair(hash_pair((uintptr_t)one->dso, one->side), (uintptr_t)one->name),
			 hash_pair((uintptr_t)linkage, (uintptr_t)unit));
}

static bool is_clone(const struct individual *one)
{
	return one->linkage != (one->function->linkage ?: one->function->name);
}

static bool is_rust_closure(const struct individual *one)
{
	return is_clone(one) && strstr(one->name, "{{closure}}");
}

/**
 * Rust's closures differ only in their hashes, which do not outlast a rebuild. So they go by the
 * lines at which they begin, if those are known for all that have one name.
 */
static void place_closures(struct matching_plan *plan, struct individual *clones, size_t count)
{
	const struct profile *profile = plan->profile;
	AUTO_FREE uint32_t *lines = xcalloc(profile->functions.count, sizeof(*lines));
	AUTO(u64_map_fini) struct u64_map unplaced = { 0 };

	vector_each(frame, &profile->frames)
		if (frame->line_count && !lines[frame->function.n])
			lines[frame->function.n] =
				frame_line(profile, frame, frame->line_count - 1)->start_line;
	vector_each(frame, &profile->frames)
		if (frame->function.n && !lines[frame->function.n])
			*u64_map_at(&unplaced,
				    (uintptr_t)plain(plan, frame_function(profile, frame)->name)) =
				true;
	for (struct individual *one = clones; one < clones + count; one++) {
		if (!is_rust_closure(one) || u64_map_get(&unplaced, (uintptr_t)one->name, false) ||
		    plan->build_sides[one->function->dso.n] == plan->all_sides)
			continue;
		one->is_twin = true;
		one->place = one->position = lines[one->function - profile->functions.items];
		one->unit = NULL;
	}
}

/** A clone is local, even if the function that it was made of is not. */
static void add_function(struct census *census, struct u64_map *known, struct individual one)
{
	struct individuals *individuals = census->individuals;

	if (is_clone(&one) && is_external_linkage(one.linkage))
		one.unit = NULL;

	uint64_t key = key_of(&one, one.linkage, one.unit) + one.position;
	uint64_t number = u64_map_get(known, key, 0);

	if (!number && is_clone(&one) && !one.is_twin)
		number = u64_map_get(known, key_of(&one, one.linkage, NULL), 0);
	if (number && !is_clone(&one)) {
		struct individual *first = &individuals->all.items[number - 1];

		// Two files of one name may be two builds, in which case nothing is a twin.
		if (first->place != one.place && first->function->dso.n == one.function->dso.n &&
		    (one.build->size || first->function->input == one.function->input)) {
			first->is_twin = one.is_twin = true;
			key = hash_pair(key, one.place);
			number = u64_map_get(known, key, 0);
		}
	}
	if (!number) {
		AUTO(text_fini) struct text stem = { 0 };

		if (add_function_stem(&stem, one.name, &one.position))
			one.stem = profile_string(census->plan->profile, text_string(&stem));
		vector_push(&individuals->all, one);
		number = *u64_map_at(known, key) = individuals->all.count;
	}
	individuals->of_function[one.function - census->plan->profile->functions.items] = number;
}

static struct individual *individual_at(const struct census *census, frame_id frame)
{
	const struct individuals *individuals = census->individuals;
	uint32_t number =
		individuals->of_function[profile_frame(census->plan->profile, frame)->function.n];

	return number ? &individuals->all.items[number - 1] : NULL;
}

static uint64_t bit_of(const char *name)
{
	return UINT64_C(1) << hash_string(name) % 64;
}

/** A neighbour may have been renamed or changed, but is seldom both. */
static uint64_t bits_of(const struct individual *one)
{
	return (one->stem ? 0 : bit_of(one->name)) |
	       (one->is_jitted ? 0 : UINT64_C(1) << hash_u64(one->function->size) % 64);
}

static void note_calls(const struct census *census)
{
	const struct profile *profile = census->plan->profile;
	AUTO_VECTOR struct u64_vector bits = { 0 };

	vector_each(one, &census->individuals->all)
		vector_push(&bits, bits_of(one));
	vector_each(node, &profile->stacks) {
		struct individual *callee = individual_at(census, node->frame);
		struct individual *caller =
			individual_at(census, profile_stack(profile, node->caller).frame);

		if (caller && callee && caller != callee) {
			caller->callees |= bits.items[callee - census->individuals->all.items];
			callee->callers |= bits.items[caller - census->individuals->all.items];
		}
	}
}

static void note_frames(const struct census *census)
{
	struct matching_plan *plan = census->plan;
	const struct profile *profile = plan->profile;
	AUTO(u64_map_fini) struct u64_map inlined = { 0 };
	double totals[LAST_SIDE + 1] = { 0 };

	vector_each(entry, &profile->entries)
		totals[min_u64(plan->side_of_event[entry->event], LAST_SIDE)] +=
			(double)entry->weight.period;
	for (frame_id id = { 1 }; id.n < profile->frames.count; id.n++) {
		const struct frame *frame = profile_frame(profile, id);
		struct individual *one = individual_at(census, id);

		if (!one)
			continue;
		one->share += (double)plan->frames[id.n].period /
			      (totals[min_u64(one->side, LAST_SIDE)] ?: 1);
		if (frame->line_count && !one->file)
			one->file = aliases_resolve(
				&plan->files,
				frame_line(profile, frame, frame->line_count - 1)->file);
		if (frame->line_count > 1) {
			const char *callee = frame_name_at(profile, frame, frame->line_count - 2);

			one->callees |= callee ? bit_of(callee) : 0;
		}
		for (size_t level = 0; level + 1 < frame->line_count; level++)
			*u64_map_at(&inlined,
				    hash_pair((uintptr_t)one->dso,
					      (uintptr_t)frame_name_at(profile, frame, level))) |=
				plan->frames[id.n].sides;
	}
	vector_each(one, &census->individuals->all)
		one->is_inlined_elsewhere =
			u64_map_get(&inlined, hash_pair((uintptr_t)one->dso, (uintptr_t)one->name),
				    0) &
			~side_bit(one->side);
}

void individuals_init(struct individuals *individuals, struct matching_plan *plan)
{
	const struct profile *profile = plan->profile;
	AUTO(u64_map_fini) struct u64_map known = { 0 };
	AUTO_FREE bool *is_seen = xcalloc(profile->functions.count, sizeof(*is_seen));
	AUTO_VECTOR VECTOR(struct individual) clones = { 0 };
	struct census census = { plan, individuals };

	*individuals = (struct individuals){ .of_function = xcalloc(profile->functions.count,
								    sizeof(uint32_t)) };
	for (size_t id = 1; id < profile->frames.count; id++)
		is_seen[profile->frames.items[id].function.n] |= plan->frames[id].sides != 0;
	for (size_t id = 1; id < profile->functions.count; id++) {
		// What lies in no DSO is shared by the sides.
		if (!is_seen[id] || !profile->functions.items[id].dso.n)
			continue;

		struct individual one = describe(plan, &profile->functions.items[id]);

		if (is_clone(&one))
			vector_push(&clones, one);
		else
			add_function(&census, &known, one);
	}
	place_closures(plan, clones.items, clones.count);
	vector_each(clone, &clones)
		add_function(&census, &known, *clone);
	note_calls(&census);
	note_frames(&census);
}

void individuals_fini(struct individuals *individuals)
{
	vector_fini(&individuals->all);
	free(individuals->of_function);
}

/**
 * A function without a symbol is named by its address, which means nothing in another build. Those
 * that were not paired join the unnamed code of their DSO, so that none seems to vanish by moving.
 */
static void unname_strays(struct matching_plan *plan, const struct individuals *individuals)
{
	struct profile *profile = plan->profile;
	// By the DSO's name: the sides that have it, its unnamed code, and its made-up names.
	AUTO(u64_map_fini) struct u64_map all = { 0 }, unnamed = { 0 }, made_up = { 0 };
	AUTO_FREE side_set *paired = xcalloc(individuals->all.count + 1, sizeof(*paired));

	vector_each(one, &individuals->all)
		paired[(one->newer ?: one) - individuals->all.items] |= side_bit(one->side);
	for (size_t id = 1; id < profile->frames.count; id++) {
		const struct frame *frame = &profile->frames.items[id];
		uintptr_t dso = (uintptr_t)frame_dso(profile, frame)->name;

		*u64_map_at(&all, dso) |= plan->frames[id].sides;
		if (!frame_is_named(profile, frame))
			*u64_map_at(frame->function.n ? &made_up : &unnamed, dso) |=
				plan->frames[id].sides;
	}
	vector_each(frame, &profile->frames) {
		uint32_t number = individuals->of_function[frame->function.n];

		if (!number || frame_is_named(profile, frame))
			continue;

		const struct individual *one = &individuals->all.items[number - 1];
		uintptr_t dso = (uintptr_t)one->dso;
		side_set sides = u64_map_get(&all, dso, 0);
		// A side that lacks the file, or was stored without bounds, has only addresses.
		side_set blind = u64_map_get(&unnamed, dso, 0) & ~u64_map_get(&made_up, dso, 0);

		if (paired[(one->newer ?: one) - individuals->all.items] != sides &&
		    (plan->build_sides[frame->dso.n] != sides || blind))
			frame->function.n = 0;
	}
}

static uint64_t identity_key(const struct individual *one)
{
	return hash_pair(hash_pair((uintptr_t)one->dso, (uintptr_t)one->name),
			 one->stem ? 0 : hash_pair((uintptr_t)one->linkage, (uintptr_t)one->unit));
}

static void rename_functions(struct matching_plan *plan, const struct individuals *individuals)
{
	struct profile *profile = plan->profile;
	AUTO(u64_map_fini) struct u64_map counts = { 0 }, newest = { 0 };
	AUTO_VECTOR VECTOR(struct function) renamed = { 0 };

	vector_each(one, &individuals->all) {
		uint64_t *side = u64_map_at(&newest, identity_key(one));

		if (!one->newer)
			*side = max_u64(*side, one->side);
		*u64_map_at(&counts, hash_pair(identity_key(one), (uintptr_t)one->linkage)) +=
			!one->newer;
	}
	vector_extend(&renamed, profile->functions.items, profile->functions.count);
	for (size_t id = 1; id < renamed.count; id++) {
		struct function *function = &renamed.items[id];

		function->linkage = function->linkage ?: function->name;
		if (!individuals->of_function[id])
			continue;

		const struct individual *own =
			&individuals->all.items[individuals->of_function[id] - 1];
		const struct individual *model = own->newer ?: own;
		uint64_t key = identity_key(model);

		function->unit = model->function->unit;
		function->twin = 0;
		function->input = own->side;
		if (own->name != model->name || own->linkage != model->linkage ||
		    (own->is_twin && is_rust_closure(own))) {
			function->name = model->name;
			function->linkage = model->linkage;
		}
		if (model->stem && !model->is_twin && model->side < u64_map_get(&newest, key, 0) &&
		    !plan->is_exact) {
			// Another function has its number now.
			AUTO_FREE char *name = xasprintf("%s (old)", model->name);

			function->name = function->linkage = profile_string(profile, name);
		} else if (u64_map_get(&counts, hash_pair(key, (uintptr_t)model->linkage), 0) > 1) {
			function->twin = model->place * (LAST_SIDE + 1) + model->side + 1;
		}
	}
	memcpy(profile->functions.items, renamed.items, renamed.count * sizeof(*renamed.items));
}

void match_identities(struct matching_plan *plan)
{
	AUTO(individuals_fini) struct individuals individuals;

	individuals_init(&individuals, plan);
	individuals_pair(&individuals, plan->is_exact);
	if (!plan->is_exact)
		match_lines(plan, &individuals);
	unname_strays(plan, &individuals);
	rename_functions(plan, &individuals);
}
