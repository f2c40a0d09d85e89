/** The three blocks of sums with which the text of c2c begins. */
#include <inttypes.h>

#include "ui/memory/sharing_output.h"

#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

#define RULE "=================================================\n"

struct sum {
	const char *title;
	uint64_t kinds;
	bool is_share;	// of the LLC misses
};

static const struct sum of_all[] = {
	{ "Total records", ACCESS(RECORDS) },
	{ "Locked Load/Store Operations", ACCESS(LOCKED) },
	{ "Load Operations", ACCESS(LOADS) },
	{ "Loads - uncacheable", ACCESS(LOADS_UNCACHEABLE) },
	{ "Loads - IO", ACCESS(LOADS_IO) },
	{ "Loads - Miss", ACCESS(LOADS_MISSED) },
	{ "Loads - no mapping", ACCESS(LOADS_UNADDRESSED) },
	{ "Load Fill Buffer Hit", ACCESS(FILL_BUFFER) },
	{ "Load L1D hit", ACCESS(L1) },
	{ "Load L2D hit", ACCESS(L2) },
	{ "Load LLC hit", ACCESS_LLC_HITS },
	{ "Load Local HITM", ACCESS(LOCAL_HITM) },
	{ "Load Remote HITM", ACCESS(REMOTE_HITM) },
	{ "Load Remote HIT", ACCESS(REMOTE_HIT) },
	{ "Load Local DRAM", ACCESS(LOCAL_DRAM) },
	{ "Load Remote DRAM", ACCESS(REMOTE_DRAM) },
	{ "Load MESI State Exclusive", ACCESS(EXCLUSIVE) },
	{ "Load MESI State Shared", ACCESS(SHARED) },
	{ "Load LLC Misses", ACCESS_LLC_MISSES },
	{ "Load access blocked by data", ACCESS(BLOCKED_BY_DATA) },
	{ "Load access blocked by address", ACCESS(BLOCKED_BY_ADDRESS) },
	{ "Load HIT Local Peer", ACCESS(LOCAL_PEER) },
	{ "Load HIT Remote Peer", ACCESS(REMOTE_PEER) },
	{ "LLC Misses to Local DRAM", ACCESS(LOCAL_DRAM), true },
	{ "LLC Misses to Remote DRAM", ACCESS(REMOTE_DRAM), true },
	{ "LLC Misses to Remote cache (HIT)", ACCESS(REMOTE_HIT), true },
	{ "LLC Misses to Remote cache (HITM)", ACCESS(REMOTE_HITM), true },
	{ "Store Operations", ACCESS(STORES) },
	{ "Store - uncacheable", ACCESS(STORES_UNCACHEABLE) },
	{ "Store - no mapping", ACCESS(STORES_UNADDRESSED) },
	{ "Store L1D Hit", ACCESS(STORES_L1_HIT) },
	{ "Store L1D Miss", ACCESS(STORES_L1_MISS) },
	{ "Store No available memory level", ACCESS(STORES_NO_LEVEL) },
	{ "No Page Map Rejects", ACCESS(UNMAPPED) },
	{ "Unable to parse data source", ACCESS(UNPARSED) },
	{ 0 },
}, of_shared[] = {
	{ "Load HITs on shared lines", ACCESS(LOADS) },
	{ "Fill Buffer Hits on shared lines", ACCESS(FILL_BUFFER) },
	{ "L1D hits on shared lines", ACCESS(L1) },
	{ "L2D hits on shared lines", ACCESS(L2) },
	{ "LLC hits on shared lines", ACCESS_LLC_HITS },
	{ "Load hits on peer cache or nodes", ACCESS_PEER },
	{ "Locked Access on shared lines", ACCESS(LOCKED) },
	{ "Blocked Access on shared lines", ACCESS(BLOCKED_BY_DATA) | ACCESS(BLOCKED_BY_ADDRESS) },
	{ "Store HITs on shared lines", ACCESS(STORES) },
	{ "Store L1D hits on shared lines", ACCESS(STORES_L1_HIT) },
	{ "Store No available memory level", ACCESS(STORES_NO_LEVEL) },
	{ "Total Merged records", ACCESS_HITM | ACCESS(STORES) },
	{ 0 },
};

void sharing_text_add_banner(struct text *text, int indent, const char *title)
{
	text_printf(text, RULE "%*s%-*s\n" RULE, indent, "", (int)strlen(RULE) - 1 - indent, title);
}

static void add_sums(struct text *text, const struct sum *sum, const struct access_counts *counts)
{
	uint64_t misses = access_counts_sum(counts, ACCESS_LLC_MISSES);

	for (; sum->title; sum++) {
		uint64_t count = access_counts_sum(counts, sum->kinds);

		text_printf(text, "  %-34s: ", sum->title);
		if (sum->is_share)
			text_printf(text, "%10.1f%%\n",
				    (double)count / (double)(misses ?: 1) * 100);
		else
			text_printf(text, "%10" PRIu64 "\n", count);
	}
	text_add_char(text, '\n');
}

void sharing_text_add_totals(const struct sharing *sharing, const struct sharing_style *style,
			     struct text *text)
{
	static const char *const measures[] = { "Total HITMs", "Local HITMs", "Remote HITMs",
						"Peer Snoop" };

	sharing_text_add_banner(text, 12, "Trace Event Information");
	add_sums(text, of_all, &sharing->total);
	sharing_text_add_banner(text, 4, "Global Shared Cache Line Event Information");
	text_printf(text, "  %-34s: %10" PRIu64 "\n", "Total Shared Cache Lines",
		    sharing->shared_lines);
	add_sums(text, of_shared, &sharing->shared);
	sharing_text_add_banner(text, 17, "c2c details");
	vector_each(event, &sharing->profile->events) {
		text_printf(text,
			    "  %-34s: ", event == sharing->profile->events.items ? "Events" : "");
		text_add_visible(text, event->name);
		text_add_char(text, '\n');
	}
	text_printf(text, "  %-34s: %s\n  %-34s: offset,%s\n", "Cachelines sort on",
		    measures[sharing->options.measure], "Cacheline data grouping", style->keys);
}
