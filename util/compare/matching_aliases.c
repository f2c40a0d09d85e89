#include "util/compare/matching_aliases.h"

uint32_t aliases_add(struct aliases *aliases, const char *name, side_set sides)
{
	uint32_t position = aliases_intern(aliases, &(struct alias){ .name = name });

	aliases->items[position].sides |= sides;
	return position;
}

struct alias *aliases_newest(const struct aliases *aliases, const char *name)
{
	struct alias *alias = aliases_find(aliases, &(struct alias){ .name = name });

	// Each step is to a newer side, so there are few.
	while (alias && alias->same_as)
		alias = &aliases->items[alias->same_as - 1];
	return alias;
}

const char *aliases_resolve(const struct aliases *aliases, const char *name)
{
	const struct alias *alias = aliases_newest(aliases, name);

	return alias ? alias->name : name;
}

bool aliases_join(struct aliases *aliases, const char *a, const char *b)
{
	struct alias *one = aliases_newest(aliases, a), *other = aliases_newest(aliases, b);

	if (!one || !other || !one->sides || !other->sides || (one->sides & other->sides))
		return false;

	struct alias *newer = one->sides > other->sides ? one : other;
	struct alias *older = newer == one ? other : one;

	older->same_as = newer - aliases->items + 1;
	newer->sides |= older->sides;
	return true;
}

void aliases_join_by_key(struct aliases *aliases, const char *const *keys, side_set all)
{
	AUTO(u64_map_fini) struct u64_map sides = { 0 }, clashes = { 0 }, firsts = { 0 };
	AUTO_VECTOR struct u32_vector unmatched = { 0 };

	for (uint32_t i = 0; i < aliases->count; i++) {
		side_set own = aliases->items[i].sides;

		if (!own || own == all)
			continue;

		side_set *seen = u64_map_at(&sides, (uintptr_t)keys[i]);

		*u64_map_at(&clashes, (uintptr_t)keys[i]) |= *seen & own;
		*seen |= own;
		vector_push(&unmatched, i);
	}
	vector_each(i, &unmatched) {
		struct u64_pair own = { (uintptr_t)keys[*i], *i };
		uint64_t first = u64_map_upsert(&firsts, &own)->value;

		if (!u64_map_get(&clashes, own.key, 0))
			aliases_join(aliases, aliases->items[first].name, aliases->items[*i].name);
	}
}
