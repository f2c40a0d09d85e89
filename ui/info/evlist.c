#include "ui/info/evlist.h"

#include <inttypes.h>

#include "ui/info/attr_text.h"
#include "util/tracepoint/tracepoints.h"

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

static void add_trace_fields(const struct trace_format *format, struct text *text)
{
	const char *separator = "trace_fields: ";

	if (!format) {
		text_add(text, "(not a tracepoint)");
		return;
	}
	vector_each(field, &format->fields) {
		if (field->is_common)
			continue;
		text_add(text, separator);
		text_add_visible(text, field->name);
		separator = ",";
	}
	if (*separator != ',')
		text_add(text, "(no trace field)");
}

void evlist_print(const struct recording *recording, const struct evlist_options *options,
		  struct text *text)
{
	if (options->groups) {
		print_groups(recording, text);
		return;
	}

	struct tracepoints *decoder =
		options->trace_fields ? tracepoints_new(recording, NULL, NULL) : NULL;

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
		if (options->trace_fields) {
			text_add(text, options->verbose || options->frequency ? ", " : ": ");
			add_trace_fields(
				tracepoints_format(decoder, event - recording->events.items), text);
		}
		text_add_char(text, '\n');
	}
	tracepoints_free(decoder);
}
