#include "ui/html/html.h"

#include <nettle/base64.h>
#include <nettle/sha2.h>

#include "ui/write/short_name.h"
#include "util/base/embed.h"
#include "util/profile/wall_time.h"
#include "util/system/compress.h"

EMBED(html_body, "ui/html/body.html");
EMBED(html_style, "ui/html/page.css");
EMBED(html_dom_js, "ui/html/dom.js");
EMBED(html_payload_js, "ui/html/payload.js");
EMBED(html_state_js, "ui/html/state.js");
EMBED(html_weights_js, "ui/html/weights.js");
EMBED(html_pruning_js, "ui/html/pruning.js");
EMBED(html_change_js, "ui/html/change.js");
EMBED(html_keys_js, "ui/html/keys.js");
EMBED(html_search_js, "ui/html/search.js");
EMBED(html_branches_js, "ui/html/branches.js");
EMBED(html_threads_js, "ui/html/threads.js");
EMBED(html_grid_js, "ui/html/grid.js");
EMBED(html_table_view_js, "ui/html/table_view.js");
EMBED(html_tree_view_js, "ui/html/tree_view.js");
EMBED(html_flame_view_js, "ui/html/flame_view.js");
EMBED(html_listing_js, "ui/html/listing.js");
EMBED(html_code_links_js, "ui/html/code_links.js");
EMBED(html_code_panes_js, "ui/html/code_panes.js");
EMBED(html_source_view_js, "ui/html/source_view.js");
EMBED(html_verdict_view_js, "ui/html/verdict_view.js");
EMBED(html_waits_js, "ui/html/waits.js");
EMBED(html_heat_map_js, "ui/html/heat_map.js");
EMBED(html_time_range_js, "ui/html/time_range.js");
EMBED(html_summary_js, "ui/html/summary.js");
EMBED(html_command_line_js, "ui/html/command_line.js");
EMBED(html_row_menu_js, "ui/html/row_menu.js");
EMBED(html_app_js, "ui/html/app.js");
EMBED(html_main_js, "ui/html/main.js");

// They share one scope, and the last starts the page.
static const char *const scripts[] = {
	names_script,	      html_dom_js,	  html_payload_js,     html_state_js,
	html_weights_js,      html_pruning_js,	  html_change_js,      html_keys_js,
	html_search_js,	      html_branches_js,	  html_threads_js,     html_grid_js,
	html_table_view_js,   html_tree_view_js,  html_flame_view_js,  html_listing_js,
	html_code_links_js,   html_code_panes_js, html_source_view_js, html_verdict_view_js,
	html_waits_js,	      html_heat_map_js,	  html_time_range_js,  html_summary_js,
	html_command_line_js, html_row_menu_js,	  html_app_js,	       html_main_js,
};

enum {
	COMPRESSION_LEVEL = 6
};

void html_request(struct request *request)
{
	request_label(request, "time");
	request_label(request, "tid");
	request_label(request, "comm");
	request->time_quantum_ns = 1;  // so that each sample of wall time is one whole stretch
	request->lines = request->keeps_timeline = true;
}

void html_request_waits(struct request *request)
{
	request_label(request, STATE_LABEL);
	request_label(request, CAUSE_LABEL);
	request_label(request, WAKER_LABEL);
	request_label(request, WAKER_TID_LABEL);
}

static void add_base64(struct text *page, const void *bytes, size_t size)
{
	size_t start = page->count;

	vector_resize(page, start + BASE64_ENCODE_RAW_LENGTH(size));
	base64_encode_raw(page->items + start, size, bytes);
}

/** Lets the page use an inline style or script that is exactly @source, and no other. */
static void add_permission(struct text *page, const char *directive, const char *source)
{
	struct sha256_ctx hash;
	uint8_t digest[SHA256_DIGEST_SIZE];

	sha256_init(&hash);
	sha256_update(&hash, strlen(source), (const uint8_t *)source);
	sha256_digest(&hash, sizeof(digest), digest);
	text_printf(page, "; %s 'sha256-", directive);
	add_base64(page, digest, sizeof(digest));
	text_add_char(page, '\'');
}

/** As base64, in which no name can be taken for markup. */
static void add_packed_payload(struct text *page, const struct page *contents)
{
	AUTO(text_fini) struct text payload = { 0 }, packed = { 0 };

	payload_add(&payload, contents);
	compress_gzip(payload.items, payload.count, COMPRESSION_LEVEL, &packed);
	add_base64(page, packed.items, packed.count);
}

struct error *html_write(const struct page *contents, struct text *page)
{
	AUTO(text_fini) struct text script = { 0 };
	const struct gate *gate = contents->gate;

	for (size_t i = 0; i < ARRAY_LEN(scripts); i++)
		text_add(&script, scripts[i]);
	text_add(page, "<!DOCTYPE html>\n<html lang=\"en\"");
	if (gate)
		text_printf(page, " data-verdict=\"%s\"",
			    gate_obstacle(gate) ? "none"
			    : gate_fails(gate)	? "fail"
						: "pass");
	text_add(page, ">\n<meta charset=\"utf-8\">\n"
		       "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
		       "base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'");
	add_permission(page, "style-src", html_style);
	add_permission(page, "script-src", text_string(&script));
	text_printf(page,
		    "\">\n<meta name=\"viewport\" content=\"width=device-width\">\n"
		    "<title>perfsift</title>\n<style>%s</style>\n%s"
		    "<script id=\"payload\" type=\"text/plain\">",
		    html_style, html_body);
	add_packed_payload(page, contents);
	text_printf(page, "</script>\n<script type=\"module\">%s</script>\n</html>\n",
		    text_string(&script));
	return spool_check(contents->subject->timeline.samples);
}
