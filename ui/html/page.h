/** What goes into a page. */
#pragma once

#include "ui/html/listings.h"
#include "util/gate/gate.h"

/** What the page needs to give the command line of a view. It holds no whole path. */
struct page_command {
	struct string_vector inputs[2];	 // short paths: the baseline's, and then the others
	struct string_vector options;	 // pairs of a long option's name and its value, or NULL
	struct string_vector withheld;	 // the options whose values are not to be passed on
	bool prefers_branches;	// `report` would count those, and not samples as the page does
};

struct page {
	const struct subject *subject;
	const struct listing_options *listings;
	const struct page_command *command;  // or NULL
	const struct gate *gate;	     // or NULL
};

/**
 * The data of the page, which payload.js reads: a line of JSON with names, counts and listings, and
 * then columns of LEB128 numbers. A column at a time compresses far better than a row at a time.
 */
void payload_add(struct text *payload, const struct page *page);

/** Adds the member "verdict" to the object that is open. */
void verdict_add(struct json *json, const struct gate *gate);
