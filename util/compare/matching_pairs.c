/**
 * Pairs the functions of a side with those of the newer sides, the surest pairs first. Each stage
 * sorts what is left into buckets. Where a bucket leaves a choice, the functions are taken to have
 * kept their order, and the alignment with the most likeness wins.
 */
#include "util/compare/matching_pairs.h"

#include <math.h>

#include "util/profile/identity.h"

enum {
	MAX_ALIGNMENT_CELLS = 1 << 22,
	NO_BUCKET = 0,
};

#define HOT_SHARE 0.005

DEFINE_VECTOR(lineup, struct individual *);

struct stage {
	uint64_t (*bucket)(const struct individual *one);
	bool (*allows)(const struct individual *old, const struct individual *new);  // or NULL
	void (*pair)(const struct stage *stage, struct lineup old, struct lineup new);
	bool is_exact;
	bool sorts_by_name;  // and not by address
};

static void join(struct individual *old, struct individual *new)
{
	old->newer = new;
	new->is_taken = true;
}

static uint64_t size_of(const struct individual *one)
{
	return one->is_jitted ? 0 : one->function->size;
}

static bool have_same_size(const struct individual *a, const struct individual *b)
{
	return size_of(a) && size_of(a) == size_of(b);
}

static double overlap(uint64_t a, uint64_t b)
{
	return a & b ? (double)__builtin_popcountll(a & b) / __builtin_popcountll(a | b) : 0;
}

static bool are_disjoint(uint64_t a, uint64_t b)
{
	return a && b && !(a & b);
}

static bool differ(const char *a, const char *b)
{
	return a && b && strcmp(base_name(a), base_name(b)) != 0;
}

static bool are_in_other_files(const struct individual *a, const struct individual *b)
{
	return a->file && b->file ? differ(a->file, b->file) : differ(a->unit, b->unit);
}

/** The lesser cost as a share of the greater. */
static double cost_ratio(const struct individual *a, const struct individual *b)
{
	return fmin(a->share, b->share) / (fmax(a->share, b->share) ?: 1);
}

/** Cost counts for less than code, so functions that traded their costs keep their places. */
static double likeness(const struct individual *a, const struct individual *b)
{
	bool share_file = !a->stem && a->file && a->file == b->file;

	return 1 + 4 * (have_same_size(a, b) + overlap(a->callees, b->callees) + share_file) +
	       3 * cost_ratio(a, b) + overlap(a->callers, b->callers) + 0.5 * (a->name == b->name);
}

static bool may_pair(const struct stage *stage, const struct individual *old,
		     const struct individual *new)
{
	return !stage->allows ||
	       (is_same_build(old, new) ? old->place == new->place : stage->allows(old, new));
}

static void pair_if_alone(const struct stage *stage, struct lineup old, struct lineup new)
{
	if (old.count == 1 && new.count == 1 && may_pair(stage, old.items[0], new.items[0]))
		join(old.items[0], new.items[0]);
}

static void pair_in_order(const struct stage *stage, struct lineup old, struct lineup new)
{
	size_t width = new.count + 1;

	if ((old.count + 1) * width > MAX_ALIGNMENT_CELLS)
		return;

	// The most likeness that the first i and the first j can have, at [i * width + j].
	AUTO_FREE float *best = xcalloc((old.count + 1) * width, sizeof(*best));

	for (size_t i = 1; i <= old.count; i++) {
		for (size_t j = 1; j <= new.count; j++) {
			float *cell = &best[i * width + j];
			const struct individual *a = old.items[i - 1], *b = new.items[j - 1];

			*cell = fmaxf(*(cell - 1), *(cell - width));
			if (may_pair(stage, a, b))
				*cell = fmaxf(*cell, *(cell - width - 1) + (float)likeness(a, b));
		}
	}
	for (size_t i = old.count, j = new.count; i &&j;) {
		const float *cell = &best[i * width + j];

		if (*cell == *(cell - 1))
			j--;
		else if (*cell == *(cell - width))
			i--;
		else
			join(old.items[--i], new.items[--j]);
	}
}

static void pair_the_rest(const struct stage *stage, struct lineup old, struct lineup new)
{
	AUTO_VECTOR struct lineup old_left = { 0 }, new_left = { 0 };

	vector_each(one, &old)
		if (!(*one)->newer)
			vector_push(&old_left, *one);
	vector_each(one, &new)
		if (!(*one)->is_taken)
			vector_push(&new_left, *one);
	pair_in_order(stage, old_left, new_left);
}

/** An edited function is still as far from a neighbour, by their numbers, as it was. */
static void pair_beside(struct lineup old, struct lineup new, bool is_from_end)
{
	AUTO(u64_map_fini) struct u64_map free_at = { 0 };
	const struct individual *neighbour = NULL;
	// Addresses after an edit move with the function's end.
	bool by_end = is_from_end && is_address_name(old.items[0]->name);

	for (size_t j = 0; j < new.count; j++)
		*u64_map_at(&free_at, new.items[j]->position + by_end *size_of(new.items[j])) =
			j + 1;
	for (size_t i = 0; i < old.count; i++) {
		struct individual *one = old.items[is_from_end ? old.count - 1 - i : i];
		uint64_t j = 0;

		if (!one->newer && neighbour)
			j = u64_map_get(&free_at,
					one->position + by_end * size_of(one) -
						neighbour->position + neighbour->newer->position,
					0);
		if (j && !new.items[j - 1]->is_taken && !are_in_other_files(one, new.items[j - 1]))
			join(one, new.items[j - 1]);
		neighbour = one->newer ? one : neighbour;
	}
}

static void pair_numbered(const struct stage *stage, struct lineup old, struct lineup new)
{
	pair_the_rest(stage, old, new);
	pair_beside(old, new, false);
	pair_beside(old, new, true);
}

/** Without linkage names, a function's clones and instances look like functions of their own. */
static void pair_namesakes(const struct stage *stage, struct lineup old, struct lineup new)
{
	pair_the_rest(stage, old, new);
	if (old.count * new.count > MAX_ALIGNMENT_CELLS)
		return;
	vector_each(one, &old) {
		struct individual *best = NULL;

		vector_each(other, &new)
			if (!(*one)->newer && !(*one)->function->linkage &&
			    (*other)->linkage != (*other)->name && may_pair(stage, *one, *other) &&
			    (!best || likeness(*one, *other) > likeness(*one, best)))
				best = *other;
		if (best)
			join(*one, best);
	}
}

static uint64_t by_name(const struct individual *one)
{
	return hash_pair((uintptr_t)one->dso, (uintptr_t)one->name);
}

static uint64_t by_identity(const struct individual *one)
{
	return hash_pair(by_name(one), hash_pair((uintptr_t)one->linkage, (uintptr_t)one->unit));
}

static uint64_t by_build(const struct individual *one)
{
	return one->build->size ? hash_pair(hash_pair(by_identity(one), one->place),
					    hash_bytes(one->build->bytes, one->build->size))
				: NO_BUCKET;
}

static uint64_t by_fixed_identity(const struct individual *one)
{
	return one->stem || one->is_twin ? NO_BUCKET : by_identity(one);
}

static uint64_t by_linkage(const struct individual *one)
{
	return one->function->linkage ? hash_pair(by_name(one), (uintptr_t)one->linkage)
				      : NO_BUCKET;
}

static uint64_t by_name_and_size(const struct individual *one)
{
	return size_of(one) ? hash_pair(by_name(one), size_of(one)) : NO_BUCKET;
}

static uint64_t by_stem(const struct individual *one)
{
	return one->stem ? hash_pair((uintptr_t)one->dso, (uintptr_t)one->stem) : NO_BUCKET;
}

static uint64_t by_stem_and_code(const struct individual *one)
{
	return one->stem ? hash_pair(by_stem(one), hash_pair(size_of(one), one->callees))
			 : NO_BUCKET;
}

/** The function that a C++ lambda lies in, however its compiler spells it and its parameters. */
static uint64_t by_scope(const struct individual *one)
{
	static const char *const marks[] = { "::{lambda(", "::$_", "::'lambda" };

	for (size_t i = 0; one->stem && i < ARRAY_LEN(marks); i++) {
		const char *mark = strstr(one->name, marks[i]);

		if (mark)
			return hash_pair((uintptr_t)one->dso,
					 hash_bytes(one->name, mark - one->name));
	}
	return NO_BUCKET;
}

/** Node and Python put a script's path in the name, and each side may have a checkout of its own.
 */
static uint64_t by_script(const struct individual *one)
{
	const char *name = one->stem ?: one->name, *folder = strchr(name, '/');

	return one->is_jitted && folder
		       ? hash_pair(hash_bytes(name, folder - name), hash_string(strrchr(name, '/')))
		       : NO_BUCKET;
}

static uint64_t by_size(const struct individual *one)
{
	return size_of(one) && !one->is_inlined_elsewhere && !is_address_name(one->name) &&
			       !ends_with(one->name, "@plt")
		       ? hash_pair((uintptr_t)one->dso, size_of(one))
		       : NO_BUCKET;
}

/** If nothing else has moved, another address is another function. */
static bool lies_elsewhere(const struct individual *old, const struct individual *new)
{
	return old->is_unmoved && old->function->start != new->function->start;
}

static bool has_same_code(const struct individual *old, const struct individual *new)
{
	// Among the thousands of functions of a stripped program, a size alone recurs by chance.
	return !are_in_other_files(old, new) &&
	       (old->callees || (size_of(old) && !is_address_name(old->name)));
}

static bool may_be_renumbered(const struct individual *old, const struct individual *new)
{
	bool is_hot = fmax(old->share, new->share) >= HOT_SHARE;

	if (are_in_other_files(old, new))
		return false;
	if (old->name == new->name || old->is_jitted || overlap(old->callees, new->callees) > 0.5)
		return true;
	// In a stripped program, a hot function's size is also that of many cold ones.
	if (is_address_name(old->name))
		return have_same_size(old, new) && (!is_hot || cost_ratio(old, new) > 0.1);
	return have_same_size(old, new) || (is_hot && cost_ratio(old, new) > 0.5);
}

static bool may_be_respelt(const struct individual *old, const struct individual *new)
{
	return old->stem != new->stem &&ends_with(old->name, "::operator()") &&
	       ends_with(new->name, "::operator()") && !lies_elsewhere(old, new) &&
	       may_be_renumbered(old, new);
}

/** Twins, and functions whose parameters or file have changed or were not stored. */
static bool may_be_namesake(const struct individual *old, const struct individual *new)
{
	bool are_known = old->function->linkage && new->function->linkage;

	if (old->is_twin || new->is_twin || !are_known)
		return !are_in_other_files(old, new) &&
		       (!are_known || old->linkage == new->linkage);
	if (old->linkage == new->linkage && !differ(old->unit, new->unit))
		return true;
	return !lies_elsewhere(old, new) &&
	       (have_same_size(old, new) || !are_in_other_files(old, new));
}

static bool may_be_renamed(const struct individual *old, const struct individual *new)
{
	uint64_t shift = new->function->start - old->function->start;

	if (old->name == new->name || lies_elsewhere(old, new) || are_in_other_files(old, new) ||
	    are_disjoint(old->callers, new->callers))
		return false;
	if (shift == old->shifts[0] || shift == old->shifts[1])
		return true;
	// Any cold function is seen on one side alone by chance.
	return fmin(old->share, new->share) >= HOT_SHARE &&
	       !are_disjoint(old->callees, new->callees) &&
	       ((old->file && new->file) || (old->callers & new->callers));
}

static const struct stage sure_stages[] = {
	{ by_build, NULL, pair_if_alone, .is_exact = true },
	{ by_fixed_identity, NULL, pair_if_alone, .is_exact = true },
};

static const struct stage likely_stages[] = {
	{ by_stem_and_code, has_same_code, pair_if_alone, .is_exact = false },
	{ by_stem, may_be_renumbered, pair_numbered, .sorts_by_name = true },
	{ by_linkage, may_be_namesake, pair_in_order, .is_exact = true },
	{ by_name_and_size, may_be_namesake, pair_if_alone, .is_exact = true },
	{ by_name, may_be_namesake, pair_namesakes, .is_exact = true },
	{ by_scope, may_be_respelt, pair_in_order, .sorts_by_name = true },
	{ by_script, NULL, pair_in_order, .sorts_by_name = true },
	{ by_size, may_be_renamed, pair_in_order, .is_exact = false },
};

struct member {
	uint64_t bucket;
	bool is_new;
	struct individual *individual;
};

static int compare_members(const void *left, const void *right, void *by_number)
{
	const struct member *a = left, *b = right;
	const struct individual *one = a->individual, *other = b->individual;
	int order = COMPARE(a->bucket, b->bucket) ?: COMPARE(a->is_new, b->is_new);

	if (!order && by_number && !is_address_name(one->name))
		order = strverscmp(one->name, other->name)
				?: COMPARE(one->position, other->position);
	return order ?: COMPARE(one->function->start, other->function->start) ?: COMPARE(one, other);
}

static void run_stage(const struct stage *stage, struct individuals *individuals, uint32_t side)
{
	AUTO_VECTOR VECTOR(struct member) members = { 0 };
	AUTO_VECTOR struct lineup old = { 0 }, new = { 0 };
	// These two also look at the pairs that there are.
	bool sees_pairs = stage->pair == pair_numbered || stage->pair == pair_namesakes;

	vector_each(one, &individuals->all) {
		bool is_new = one->side > side && !one->newer;
		bool is_free = is_new ? !one->is_taken : !one->newer;

		if ((is_new || one->side == side) && (is_free || sees_pairs) &&
		    stage->bucket(one) != NO_BUCKET)
			vector_push(&members, (struct member){ stage->bucket(one), is_new, one });
	}
	vector_sort(&members, compare_members, stage->sorts_by_name ? &members : NULL);
	vector_each(member, &members) {
		vector_push(member->is_new ? &new : &old, member->individual);
		if (member != &vector_last(&members) && member[1].bucket == member->bucket)
			continue;
		if (old.count && new.count)
			stage->pair(stage, old, new);
		old.count = new.count = 0;
	}
}

static uint64_t shift_of(const struct individual *one)
{
	return one->newer->function->start - one->function->start;
}

/** Notes how the code around each function has moved, by the pairs that are sure. */
static void note_layout(struct individuals *individuals, uint32_t side)
{
	AUTO_VECTOR VECTOR(struct member) members = { 0 };
	AUTO(u64_map_fini) struct u64_map moves = { 0 };  // of a DSO: 1, and 2 if anything moved

	vector_each(one, &individuals->all) {
		if (one->side != side)
			continue;
		vector_push(&members, (struct member){ (uintptr_t)one->dso, .individual = one });
		if (one->newer && size_of(one))
			*u64_map_at(&moves, (uintptr_t)one->dso) |=
				shift_of(one) || !have_same_size(one, one->newer) ? 3 : 1;
	}
	vector_sort(&members, compare_members, NULL);
	for (int is_from_end = 0; is_from_end < 2; is_from_end++) {
		const struct individual *neighbour = NULL;

		for (size_t i = 0; i < members.count; i++) {
			struct individual *one =
				members.items[is_from_end ? members.count - 1 - i : i].individual;

			one->shifts[is_from_end] =
				neighbour && neighbour->dso == one->dso ? shift_of(neighbour) : 0;
			// With neither pairs nor a build id, nothing says that it is another build.
			one->is_unmoved =
				u64_map_get(&moves, (uintptr_t)one->dso, !one->build->size) == 1;
			neighbour = one->newer ? one : neighbour;
		}
	}
}

void individuals_pair(struct individuals *individuals, bool is_exact)
{
	uint32_t side = 0;

	vector_each(one, &individuals->all)
		side = max_u64(side, one->side);
	while (side--) {
		vector_each(one, &individuals->all)
			one->is_taken = false;
		for (size_t i = 0; i < ARRAY_LEN(sure_stages); i++)
			run_stage(&sure_stages[i], individuals, side);
		note_layout(individuals, side);
		for (size_t i = 0; i < ARRAY_LEN(likely_stages); i++)
			if (likely_stages[i].is_exact || !is_exact)
				run_stage(&likely_stages[i], individuals, side);
	}
}
