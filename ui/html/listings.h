/** The code and the source of the hottest functions, as listing.js reads them. */
#pragma once

#include "ui/html/stack_tree.h"
#include "ui/write/json.h"
#include "util/query/query.h"

struct listing_options {
	const struct replay *replay;
	struct image *const *images;  // as an annotator has them
	const char *absence;	      // why no function has code; or NULL
	uint64_t limit;		      // of functions with code
	bool is_intel;
	struct string_vector prefixes;	       // each is OLD=NEW
	const char *symfs;		       // or NULL
	struct interner *included, *left_out;  // filled with the paths of binaries and sources
};

/** Adds the members "listings", "gaps" and "absence" to the object that is open. */
void listings_add(struct json *json, const struct subject *subject, const struct stack_tree *tree,
		  const struct listing_options *options);
