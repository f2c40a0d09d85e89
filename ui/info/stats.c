#include "ui/info/header.h"

#include <inttypes.h>

/** The share is left out if @total is 0. */
static void print_count(struct text *text, const char *type, uint64_t count, uint64_t total)
{
	text_printf(text, "%20s events: %10" PRIu64, type, count);
	if (total)
		text_printf(text, "  (%4.1f%%)", 100.0 * (double)count / (double)total);
	text_add_char(text, '\n');
}

static void print_event(const struct event *event, bool skips_empty, struct text *text)
{
	if (skips_empty && !event->sample_records && !event->lost_samples &&
	    !event->filtered_samples)
		return;
	text_add_visible(text, event->name);
	text_add(text, " stats:\n");
	if (event->sample_records)
		print_count(text, "SAMPLE", event->sample_records, 0);
	if (event->lost_samples)
		print_count(text, "LOST_SAMPLES", event->lost_samples, 0);
	if (event->filtered_samples)
		print_count(text, "LOST_SAMPLES (BPF)", event->filtered_samples, 0);
}

void stats_print(const struct recording *recording, bool skips_empty, struct text *text)
{
	uint64_t total = 0;

	for (uint32_t type = 0; type < RECORD_TYPE_LIMIT; type++)
		total += recording->record_counts[type];
	text_add(text, "\nAggregated stats:\n");
	print_count(text, "TOTAL", total, 0);
	for (uint32_t type = 0; type < RECORD_TYPE_LIMIT; type++)
		if (recording->record_counts[type])
			print_count(text, record_type_name(type) ?: "UNKNOWN",
				    recording->record_counts[type], total);
	vector_each(event, &recording->events)
		print_event(event, skips_empty, text);
}
