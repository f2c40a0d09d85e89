/**
 * Stacks as a person sees them. A frame in which calls were inlined unfolds into several *sites*,
 * one for each function, real or inlined; any other frame is one site. Sites are numbered, so what
 * depends only on the site is worked out once and kept in an array.
 */
#pragma once

#include "util/profile/identity.h"

enum {
	WHOLE_FRAME = -1
};

struct site {
	frame_id frame;
	int32_t level;	// among the frame's lines, 0 being the innermost; or WHOLE_FRAME
};

struct site_options {
	bool inlines;
	bool hide_unresolved;
	uint64_t max_stack;  // frames to keep at the leaf end; 0 for all
};

struct sites {
	const struct profile *profile;
	uint64_t max_stack;
	VECTOR(struct site) all;
	struct u32_vector first_of_frame;  // with one more item than there are frames
};

void sites_init(struct sites *sites, const struct profile *profile, struct site_options options);
void sites_fini(struct sites *sites);

enum chain_order {
	ORDER_CALLER,  // outermost first
	ORDER_CALLEE,  // innermost first
};

/**
 * Appends the sites of @stack to @cursor, each as its item in @key_of_site, or as its own number if
 * that is NULL.
 */
void sites_of_stack(const struct sites *sites, stack_id stack, enum chain_order order,
		    const uint32_t *key_of_site, struct u32_vector *cursor);

/**
 * The same for an entry, whose chain always ends in the function that the sample itself was in,
 * even if it has no stack or its stack lacks that part.
 */
void sites_of_entry(const struct sites *sites, const struct entry *entry, enum chain_order order,
		    const uint32_t *key_of_site, struct u32_vector *cursor);

/** The name of the site's function if that is an inlined one; else NULL. */
const char *site_inlined_name(const struct profile *profile, struct site site);

/** What the site's function, real or inlined, may be called by; all NULL if it has none. */
struct function_names site_names(const struct profile *profile, struct site site);

/** The site's function; or none if the site is inlined, or is data and so named by its offset. */
function_id site_plain_function(const struct profile *profile, struct site site);

/** The site's place in the source, which for a whole frame is the innermost; or NULL. */
const struct source_line *site_line(const struct profile *profile, struct site site);
