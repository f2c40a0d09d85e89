/**
 * A function without a symbol is named by its address, which means nothing in another build. There
 * it is paired with the one function that has its size and is hot at the same places. The rest of
 * them join the unnamed code of their DSO, so that nothing seems to vanish because it has moved.
 */
#include "util/compare/matching_plan.h"

/** The functions of one size in one DSO, or those of them that also have one start. */
struct group {
	side_set sides;
	bool is_ambiguous;  // a side has several
	const struct function *newest;
	uint64_t samples, shared_samples;  // the latter at places that another side has too
};

struct pairing {
	struct matching_plan *plan;
	struct interner keys, place_keys;
	VECTOR(struct group) groups;
	struct u64_vector place_sides;
	struct u64_map sides, sides_with_functions, sides_without;  // by DSO name
};

static const struct function *unnamed_function(const struct matching_plan *plan, size_t id)
{
	const struct frame *frame = &plan->profile->frames.items[id];
	const struct function *function = frame_function(plan->profile, frame);

	return function && plan->frames[id].sides && !frame_is_named(plan->profile, frame)
		       ? function
		       : NULL;
}

static uintptr_t dso_of(const struct pairing *pairing, const struct function *function)
{
	return (uintptr_t)pairing->plan->profile->dsos.items[function->dso.n].name;
}

static uint32_t group_number(struct pairing *pairing, const struct function *function,
			     uint64_t start)
{
	uint32_t number =
		tuple_number(&pairing->keys, dso_of(pairing, function), function->size, start);

	vector_resize(&pairing->groups, interner_count(&pairing->keys));
	return number;
}

static struct group *copies_of(struct pairing *pairing, const struct function *function)
{
	uint32_t number = group_number(pairing, function, function->start);

	return &pairing->groups.items[number];
}

static struct group *peers_of(struct pairing *pairing, const struct function *function)
{
	uint32_t number = group_number(pairing, function, UINT64_MAX);

	return &pairing->groups.items[number];
}

static uint64_t *sides_at(struct pairing *pairing, const struct function *function, size_t id)
{
	uint64_t within = pairing->plan->profile->frames.items[id].offset - function->start;
	uint32_t number = tuple_number(&pairing->place_keys, dso_of(pairing, function),
				       function->size, within);

	vector_resize(&pairing->place_sides, interner_count(&pairing->place_keys));
	return &pairing->place_sides.items[number];
}

static void count_frame(struct pairing *pairing, size_t id)
{
	const struct profile *profile = pairing->plan->profile;
	const struct frame *frame = &profile->frames.items[id];
	const struct function *function = unnamed_function(pairing->plan, id);
	uintptr_t dso = (uintptr_t)frame_dso(profile, frame)->name;
	side_set sides = pairing->plan->frames[id].sides;

	*u64_map_at(&pairing->sides, dso) |= sides;
	if (!frame->function.n)
		*u64_map_at(&pairing->sides_without, dso) |= sides;
	if (!function)
		return;
	*u64_map_at(&pairing->sides_with_functions, dso) |= sides;
	*sides_at(pairing, function, id) |= sides;

	side_set new_sides = sides & ~copies_of(pairing, function)->sides;

	copies_of(pairing, function)->sides |= sides;

	struct group *peers = peers_of(pairing, function);

	peers->is_ambiguous |= (peers->sides & new_sides) != 0;
	if (new_sides > peers->sides)
		peers->newest = function;
	peers->sides |= sides;
}

static void weigh_frame(struct pairing *pairing, const struct function *function, size_t id)
{
	side_set sides = *sides_at(pairing, function, id);
	uint64_t samples = pairing->plan->frames[id].samples;
	bool is_shared = sides & ~copies_of(pairing, function)->sides;
	struct group *peers = peers_of(pairing, function);

	peers->samples += samples;
	peers->shared_samples += is_shared ? samples : 0;
}

/** The function whose name @function is to have, or NULL if it cannot be followed. */
static const struct function *counterpart(struct pairing *pairing, const struct function *function)
{
	uintptr_t dso = dso_of(pairing, function);
	side_set all = u64_map_get(&pairing->sides, dso, 0);
	// A side that lacks the file, or that an old release stored, has only addresses.
	side_set blind = u64_map_get(&pairing->sides_without, dso, 0) &
			 ~u64_map_get(&pairing->sides_with_functions, dso, 0);

	if ((pairing->plan->build_sides[function->dso.n] == all && !blind) ||
	    copies_of(pairing, function)->sides == all)
		return function;

	const struct group *peers = peers_of(pairing, function);

	return peers->sides == all && !peers->is_ambiguous &&
			       2 * peers->shared_samples > peers->samples
		       ? peers->newest
		       : NULL;
}

void match_unnamed(struct matching_plan *plan)
{
	struct profile *profile = plan->profile;
	struct pairing pairing = { .plan = plan };
	const struct function *function;

	for (size_t id = 1; id < profile->frames.count; id++)
		count_frame(&pairing, id);
	for (size_t id = 1; id < profile->frames.count; id++)
		if ((function = unnamed_function(plan, id)))
			weigh_frame(&pairing, function, id);

	AUTO_FREE const char **names = xcalloc(profile->functions.count + 1, sizeof(*names));

	for (size_t id = 1; id < profile->frames.count; id++) {
		struct frame *frame = &profile->frames.items[id];

		if (!(function = unnamed_function(plan, id)))
			continue;
		if ((function = counterpart(&pairing, function)))
			names[frame->function.n] = function->name;
		else
			frame->function.n = 0;
	}
	for (size_t i = 0; i < profile->functions.count; i++)
		if (names[i])
			profile->functions.items[i].name = names[i];
	interner_fini(&pairing.keys);
	interner_fini(&pairing.place_keys);
	vector_fini(&pairing.groups);
	vector_fini(&pairing.place_sides);
	u64_map_fini(&pairing.sides);
	u64_map_fini(&pairing.sides_with_functions);
	u64_map_fini(&pairing.sides_without);
}
