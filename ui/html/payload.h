/**
 * The data of the page, which payload.js reads: a line of JSON with names, counts and listings, and
 * then columns of LEB128 numbers. A column at a time compresses far better than a row at a time.
 */
#pragma once

#include "ui/html/listings.h"

void payload_add(struct text *payload, const struct subject *subject,
		 const struct listing_options *listings);
