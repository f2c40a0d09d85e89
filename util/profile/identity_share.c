/** Lets the inputs that have one build agree on its functions. */
#include "util/profile/identity.h"

struct known {
	uint32_t build;
	struct function function;
};

DEFINE_VECTOR(known_functions, struct known);

static int compare_starts(const void *left, const void *right, UNUSED void *context)
{
	const struct known *a = left, *b = right;

	return COMPARE(a->build, b->build) ?: COMPARE(a->function.start, b->function.start);
}

static const struct function *function_at(const struct known_functions *all, uint32_t build,
					  uint64_t offset)
{
	const struct known wanted = { build, .function.start = offset }, *last = all->items;

	for (size_t left = all->count; left > 1; left -= left / 2)
		if (compare_starts(last + left / 2, &wanted, NULL) <= 0)
			last += left / 2;
	return last && last->build == build && offset - last->function.start < last->function.size
		       ? &last->function
		       : NULL;
}

void identity_share_symbols(struct profile *profile)
{
	AUTO(interner_fini) struct interner builds = { 0 };
	AUTO_VECTOR struct u32_vector build_of_dso = { 0 };  // or 0
	AUTO_VECTOR struct known_functions all = { 0 };

	vector_each(dso, &profile->dsos) {
		const struct build_id *id = &dso->build_id;
		bool is_fixed = id->size && (dso->kind == DSO_FILE || dso->kind == DSO_VDSO);

		vector_push(&build_of_dso,
			    is_fixed ? interner_add(&builds, id->bytes, id->size) + 1 : 0);
	}
	if (!build_of_dso.items)
		return;
	vector_each(function, &profile->functions)
		if (function->linkage && build_of_dso.items[function->dso.n])
			vector_push(&all, (struct known){ build_of_dso.items[function->dso.n],
							  *function });
	vector_sort(&all, compare_starts, NULL);
	vector_each(frame, &profile->frames) {
		const struct function *own = frame_function(profile, frame);

		// Other programs' profiles have no extents, and their own ways with addresses.
		if (own && (own->linkage || !own->size))
			continue;

		const struct function *other =
			function_at(&all, build_of_dso.items[frame->dso.n], frame->offset);

		if (other && (own || is_address_name(other->name))) {
			struct function copy = *other;

			copy.dso = frame->dso;
			frame->function = profile_add_function(profile, copy);
		}
	}

	// What no frame is in any more must not count as a namesake.
	AUTO_FREE bool *is_used = xcalloc(profile->functions.count, sizeof(*is_used));

	vector_each(frame, &profile->frames)
		is_used[frame->function.n] = true;
	for (size_t i = 1; i < profile->functions.count; i++)
		if (!is_used[i])
			profile->functions.items[i].dso.n = 0;
}
