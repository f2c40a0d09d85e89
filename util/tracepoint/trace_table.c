#include "util/tracepoint/trace_table.h"

static bool find_fields(const struct trace_format *format, const char *const *names, size_t count,
			enum trace_field_kind kind, const struct trace_field **fields)
{
	for (size_t i = 0; i < count && names[i]; i++) {
		fields[i] = trace_format_find(format, names[i]);
		if (!fields[i] || fields[i]->kind != kind)
			return false;
	}
	return true;
}

static bool fits(const struct trace_row *row, const struct event *event, struct trace_match *match)
{
	// Modifiers and terms may follow the name.
	return starts_with(event->name, row->name) &&
	       strchr(":/", event->name[strlen(row->name)]) &&
	       find_fields(match->format, row->numbers, ARRAY_LEN(row->numbers), TRACE_INTEGER,
			   match->numbers) &&
	       find_fields(match->format, row->strings, ARRAY_LEN(row->strings), TRACE_STRING,
			   match->strings);
}

void trace_table_init(struct trace_table *table, const struct recording *recording,
		      const struct trace_row *rows, size_t count)
{
	*table = (struct trace_table){ .decoder = tracepoints_new(recording, NULL, NULL) };
	vector_resize(&table->of_event, recording->events.count);
	for (uint32_t i = 0; i < recording->events.count; i++) {
		const struct event *event = &recording->events.items[i];
		const struct trace_format *format = tracepoints_format(table->decoder, i);

		for (uint32_t row = 0; format && row < count; row++) {
			struct trace_match match = { row, .format = format };

			if (table->sampled >> row & 1 || !fits(&rows[row], event, &match))
				continue;
			table->of_event.items[i] = match;
			table->recorded |= 1U << row;
			table->sampled |= event->sample_records ? 1U << row : 0;
		}
	}
}

void trace_table_fini(struct trace_table *table)
{
	vector_fini(&table->of_event);
	tracepoints_free(table->decoder);
}

bool trace_table_read(const struct trace_table *table, const struct sample *sample,
		      struct trace_values *values)
{
	const struct trace_match *match = &table->of_event.items[sample->head.event];

	if (!match->format || !trace_format_fits(match->format, sample))
		return false;
	*values = (struct trace_values){ .row = match->row };
	for (size_t i = 0; i < ARRAY_LEN(match->numbers) && match->numbers[i]; i++)
		values->numbers[i] = trace_field_number(match->numbers[i], sample);
	for (size_t i = 0; i < ARRAY_LEN(match->strings) && match->strings[i]; i++) {
		const char *bytes = (const char *)trace_field_bytes(match->strings[i], sample);

		values->strings[i] = (struct interned){
			bytes, strnlen(bytes, trace_field_count(match->strings[i], sample))
		};
	}
	return true;
}
