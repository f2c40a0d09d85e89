/** The HTML report: one page that holds its style, its scripts and its data. */
#pragma once

#include "ui/html/listings.h"
#include "util/system/output.h"

void html_request(struct request *request);
MUST_CHECK struct error *html_write(const struct subject *subject,
				    const struct listing_options *listings, struct output *output);
