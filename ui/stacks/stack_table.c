#include "ui/stacks/stack_output.h"

#include "ui/write/routine_fields.h"

struct writer {
	struct stack_words words;
	struct output *output;
	struct table *table;
	uint64_t total;	 // the period of the event at hand
};

static void add_place(struct table *table, struct site_place place, unsigned fields)
{
	if (fields & FRAME_ADDRESS)
		table_address(table, "address", place.address);
	if (place.has_offset)
		table_count(table, "offset", place.offset);
	if (place.file) {
		table_string(table, "file", place.file);
		table_count(table, "line", place.line);
	}
}

static void add_frames(struct writer *writer, uint32_t entry, unsigned fields)
{
	struct table *table = writer->table;

	stack_words_find_sites(&writer->words, entry);
	table_open_list(table, "frames", TABLE_JSON_ONLY);
	vector_each(site, &writer->words.sites) {
		table_open_record(table);
		routine_fields_add(table, routine_of_site(writer->words.routines, *site));
		add_place(table, place_of_site(writer->words.routines, *site, fields), fields);
		table_close_record(table);
	}
	table_close_list(table);
}

static void add_weight(struct writer *writer, struct weight weight)
{
	table_count(writer->table, "samples", weight.samples);
	table_count(writer->table, "period", weight.period);
	table_percent(writer->table, "percent", weight.period, writer->total);
}

static void add_variant(struct writer *writer, struct stack_variant variant)
{
	add_weight(writer, variant.weight);
	table_string(writer->table, "stack",
		     stack_words_chain(&writer->words, variant.entry,
				       writer->words.style->separator ?: ";"));
	if (!table_is_flat(writer->table))
		add_frames(writer, variant.entry, writer->words.style->fields);
}

static void add_variants(struct writer *writer, const struct distinct_stack *stack)
{
	struct table *table = writer->table;

	// The lines of a flat table are the variants, and its periods must add up.
	if (table_is_flat(table)) {
		table_count(table, "stack_period", stack->weight.period);
	} else {
		add_weight(writer, stack->weight);
		add_frames(writer, stack->first_entry, 0);
	}
	table_count(table, "variant_count", writer->words.variants.count);
	table_open_list(table, "variants", TABLE_SPREADS);
	for (size_t i = 0; i < stack_words_variant_count(&writer->words); i++) {
		table_open_record(table);
		add_variant(writer, writer->words.variants.items[i]);
		table_close_record(table);
	}
	table_close_list(table);
}

static void add_stack(struct writer *writer, const struct distinct_stack *stack)
{
	stack_words_take(&writer->words, stack);
	table_open_record(writer->table);
	table_string(writer->table, "id", distinct_stack_id(stack).hex);
	table_bool(writer->table, "partial",
		   distinct_stacks_is_partial(writer->words.stacks, stack->first_entry));
	if (writer->words.variants.count)
		add_variants(writer, stack);
	else
		add_variant(writer, (struct stack_variant){ stack->weight, stack->first_entry });
	table_close_record(writer->table);
}

static void add_event(struct writer *writer, uint32_t event, const struct shortlist *list)
{
	const struct subject *subject = writer->words.stacks->subject;
	struct weight total = subject->selection.totals.items[event];
	struct table *table = writer->table;

	writer->total = total.period;
	table_open_record(table);
	table_string(table, table_is_flat(table) ? "event" : "name",
		     subject->profile.events.items[event].name);
	if (!table_is_flat(table)) {
		table_count(table, "samples", total.samples);
		table_count(table, "period", total.period);
		table_count(table, "stack_count", list->offered);
	}
	table_open_list(table, "stacks", TABLE_SPREADS);
	for (size_t i = 0; i < list->stacks.count && !writer->output->stopped; i++)
		add_stack(writer, list->stacks.items[i]);
	table_close_list(table);
	table_close_record(table);
}

void stack_table_write(const struct distinct_stacks *stacks, const struct shortlist *lists,
		       const struct stack_style *style, enum table_format format,
		       struct output *output)
{
	static const char *const columns[] = { "event",	  "id",	     "samples", "period",
					       "percent", "partial", "stack" };
	struct table *table = table_new(format, output);
	struct writer writer = { stack_words_of(stacks, style), output, .table = table };

	for (size_t i = 0; i < ARRAY_LEN(columns); i++)
		table_declare(table, columns[i]);
	table_open_list(table, "events", TABLE_SPREADS);
	for (uint32_t event = 0; event < stacks->subject->profile.events.count; event++)
		if (lists[event].stacks.count)
			add_event(&writer, event, &lists[event]);
	table_close_list(table);
	table_finish(table);
	stack_words_fini(&writer.words);
}
