/** The HTML report: one page that holds its style, its scripts and its data. */
#pragma once

#include "ui/html/page.h"

void html_request(struct request *request);

/** What wall time needs besides, to show the states of threads and who woke them. */
void html_request_waits(struct request *request);

MUST_CHECK struct error *html_write(const struct page *page, struct text *text);

/** A page that opens on the verdict. @answer has the runs that were judged, or is NULL. */
void html_write_verdict(const struct gate *gate, const struct answer *answer,
			struct diagnostics *diagnostics, struct text *text);
