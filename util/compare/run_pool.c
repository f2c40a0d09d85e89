#include "util/compare/run_pool.h"

#include "util/compare/paired_runs.h"

#define DROPPED LABEL_ABSENT

/** The value of the label that the samples of the run called @name are to have, or DROPPED. */
static uint64_t place_run(struct run_pool *pool, struct comparison_input *input, const char *name)
{
	uint64_t identity = hash_string(name);
	uint64_t *is_known = u64_map_at(&pool->known, hash_pair(input->side, identity));
	size_t number = pool->given.count - pool->first_of_side;

	if (*is_known) {
		WARN(pool->diagnostics, "ignored-run", 1, .input = input->name,
		     .subjects = { input->side ? "candidate" : "baseline" });
		return DROPPED;
	}
	*is_known = true;
	vector_push(&pool->given, (struct run){ input->side, input->name, .identity = identity });
	// Runs that were made in pairs are judged pair by pair.
	if (!pool->most || number < pool->most ||
	    profile_find_label(&input->profile, SIDE_LABEL) >= 0)
		interner_add_string(&pool->names, name);
	else
		name = interner_get(&pool->names, number % pool->most);
	++*u64_map_at(&pool->sizes, hash_pair(input->side, hash_string(name)));
	return interner_add_string(&input->profile.strings, name);
}

static labels_id relabel(struct profile *profile, labels_id set, ptrdiff_t position, uint64_t value)
{
	AUTO_FREE uint64_t *values = xcalloc(profile->labels.count, sizeof(*values));

	for (size_t i = 0; i < profile->labels.count; i++)
		values[i] = profile_label(profile, set, (ptrdiff_t)i);
	values[position] = value;
	return profile_add_label_set(profile, values);
}

enum pooling run_pool_add(struct run_pool *pool, struct comparison_input *input)
{
	struct profile *profile = &input->profile;
	ptrdiff_t label = profile_find_label(profile, "run");
	AUTO(u64_map_fini) struct u64_map places = { 0 };
	size_t kept = 0;

	if (pool->given.count && vector_last(&pool->given).side != input->side) {
		pool->first_of_side = pool->given.count;
		interner_fini(&pool->names);
		pool->names = (struct interner){ 0 };
	}
	if (!profile->entries.count || label < 0)
		return HAS_OWN_RUNS;

	size_t own_before = interner_count(&pool->names);

	vector_each(entry, &profile->entries) {
		uint64_t run = profile_label(profile, entry->labels, label);
		size_t met = places.count;
		uint64_t *place = u64_map_at(&places, run);

		if (places.count > met)
			*place = place_run(pool, input,
					   run == LABEL_ABSENT
						   ? input->name
						   : interner_get(&profile->strings, run));
		if (*place == DROPPED)
			continue;
		if (*place != run)
			entry->labels = relabel(profile, entry->labels, label, *place);
		profile->entries.items[kept++] = *entry;
	}
	profile->entries.count = kept;
	return !kept					    ? ALL_REPEATED
	       : interner_count(&pool->names) == own_before ? ALL_POOLED
							    : HAS_OWN_RUNS;
}

void run_pool_finish(struct run_pool *pool, struct comparison *comparison)
{
	vector_each(run, &comparison->runs)
		run->size = *u64_map_at(&pool->sizes, hash_pair(run->side, run->identity)) ?: 1;
	comparison->given = pool->given;
	pool->given = (struct runs){ 0 };
}

void run_pool_fini(struct run_pool *pool)
{
	vector_fini(&pool->given);
	u64_map_fini(&pool->known);
	u64_map_fini(&pool->sizes);
	interner_fini(&pool->names);
}
