/** The HTML report: one page that holds its style, its scripts and its data. */
#pragma once

#include "ui/html/listings.h"
#include "util/system/output.h"

void html_request(struct request *request);
MUST_CHECK struct error *html_write(const struct subject *subject,
				    const struct listing_options *listings, struct output *output);

/**
 * The data of the page, which payload.js reads: a line of JSON with names, counts and listings, and
 * then columns of LEB128 numbers. A column at a time compresses far better than a row at a time.
 */
void payload_add(struct text *payload, const struct subject *subject,
		 const struct listing_options *listings);
