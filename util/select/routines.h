/**
 * Stacks at the level of functions, for the views that do not care about addresses. A *routine* is
 * a real function, an inlined one wherever in its DSO it was inlined, or all the unnamed code of a
 * DSO.
 */
#pragma once

#include "util/select/sites.h"

enum routine_kind {
	ROUTINE_USER,
	ROUTINE_KERNEL,
	ROUTINE_JIT
};

struct routine {
	const char *name;  // for unnamed code, the DSO's name in brackets
	const char *dso;   // its short name
	bool is_inlined, is_named;

	// These follow from the first site that is in it.
	enum routine_kind kind;
	const char *file;  // NULL if it is not known, or if the profile has no lines
	struct site example;
};

static inline uint64_t routine_hash(const struct routine *routine)
{
	return hash_pair((uintptr_t)routine->name, (uintptr_t)routine->dso);
}

static inline bool routine_equal(const struct routine *a, const struct routine *b)
{
	return a->name == b->name && a->dso == b->dso && a->is_inlined == b->is_inlined;
}

DEFINE_TABLE(routine_table, struct routine, routine_hash, routine_equal);

struct routines {
	struct sites sites;
	struct routine_table
		all;  // in order of first appearance; some may be in no stack that is shown
	struct u32_vector of_site;  // positions in all
	struct interner names;
};

void routines_init(struct routines *routines, const struct profile *profile,
		   struct site_options options);
void routines_fini(struct routines *routines);

static inline const struct routine *routine_of_site(const struct routines *routines, uint32_t site)
{
	return &routines->all.items[routines->of_site.items[site]];
}

/** Appends the positions of the routines of @entry to @cursor, as sites_of_entry() does. */
static inline void routines_of_entry(const struct routines *routines, const struct entry *entry,
				     enum chain_order order, struct u32_vector *cursor)
{
	sites_of_entry(&routines->sites, entry, order, routines->of_site.items, cursor);
}
