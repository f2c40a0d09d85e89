#include "ui/info/evlist.h"

#include <inttypes.h>

#include "ui/info/attr_text.h"

void evlist_add_group(const struct event *leader, struct text *text)
{
	text_add_visible(text, leader->group_name ?: "");
	for (uint32_t i = 0; i < leader->group_size; i++) {
		text_add_char(text, i ? ',' : '{');
		text_add_visible(text, leader[i].name);
	}
	text_add_char(text, '}');
}

static void print_groups(const struct recording *recording, struct text *text)
{
	for (size_t i = 0; i < recording->events.count;
	     i += recording->events.items[i].group_size) {
		const struct event *leader = &recording->events.items[i];

		if (leader->group_size > 1)
			evlist_add_group(leader, text);
		else
			text_add_visible(text, leader->name);
		text_add_char(text, '\n');
	}
}

void evlist_print(const struct recording *recording, const struct evlist_options *options,
		  struct text *text)
{
	if (options->groups) {
		print_groups(recording, text);
		return;
	}
	vector_each(event, &recording->events) {
		text_add_visible(text, event->name);
		if (options->verbose) {
			text_add(text, ": ");
			attr_text_add(text, &event->attr, &recording->features, ": ");
		} else if (options->frequency) {
			text_printf(text, ": sample_%s=%" PRIu64,
				    attr_has(&event->attr, ATTR_FREQ) ? "freq" : "period",
				    event->attr.sample_period);
		}
		text_add_char(text, '\n');
	}
}
