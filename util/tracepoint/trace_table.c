#include "util/tracepoint/trace_table.h"

static bool find_number(struct trace_match *match, const char *name, struct trace_bits *bits)
{
	const struct trace_field *field = trace_format_find(match->format, name);

	if (!field || field->kind != TRACE_INTEGER || field->place != TRACE_IN_PLACE ||
	    (uint64_t)field->offset + field->item_size < sizeof(uint64_t))
		return false;

	bool is_big_endian = field->swap != (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
	uint32_t other_bits = 64 - 8 * field->item_size;

	*bits = (struct trace_bits){ field->offset + field->item_size - sizeof(uint64_t),
				     is_big_endian ? 0 : other_bits, UINT64_MAX >> other_bits };
	match->least_size = max_u64(match->least_size, (uint64_t)field->offset + field->item_size);
	return true;
}

static bool find_string(struct trace_match *match, const char *name, size_t position)
{
	const struct trace_field *field = trace_format_find(match->format, name);

	if (!field || field->kind != TRACE_STRING)
		return false;
	match->strings[position] = field;
	match->fixed_strings[position] = (struct trace_extent){ field->offset, field->size };
	match->has_fixed_strings &= field->place == TRACE_IN_PLACE && field->size;
	match->least_size = max_u64(match->least_size, (uint64_t)field->offset + field->size);
	return true;
}

static bool fits(const struct trace_row *row, const struct event *event, struct trace_match *match)
{
	// Modifiers and terms may follow the name.
	bool is_found =
		starts_with(event->name, row->name) && strchr(":/", event->name[strlen(row->name)]);

	match->least_size = sizeof(uint64_t);
	match->has_fixed_strings = true;
	for (size_t i = 0; i < ARRAY_LEN(row->numbers) && row->numbers[i]; i++)
		is_found = is_found && find_number(match, row->numbers[i], &match->numbers[i]);
	for (size_t i = 0; i < ARRAY_LEN(row->strings) && row->strings[i]; i++)
		is_found = is_found && find_string(match, row->strings[i], i);
	return is_found;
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

bool trace_match_read_strings(const struct trace_match *match, const struct sample *sample,
			      struct trace_values *values)
{
	if (!trace_format_fits(match->format, sample))
		return false;
	for (size_t i = 0; i < ARRAY_LEN(match->strings) && match->strings[i]; i++)
		values->strings[i] =
			(struct interned){ trace_field_bytes(match->strings[i], sample),
					   trace_field_count(match->strings[i], sample) };
	return true;
}
