#include "ui/export/stack_list.h"

#include <inttypes.h>

#include "ui/export/routine_fields.h"
#include "ui/text/colour.h"
#include "ui/text/short_name.h"
#include "util/profile/partial_root.h"

struct writer {
	const struct distinct_stacks *stacks;
	const struct routines *routines;
	const struct stack_list_style *style;
	struct output *output;
	struct table *table;  // NULL for text
	uint64_t total;	      // the period of the event at hand

	struct stack_variants variants;	 // of the stack at hand; none unless places are shown
	struct u32_vector sites;
	struct text frame, chain;
};

static void add_word(struct text *text, const char *word)
{
	text_add(text, text->count ? " " : "");
	text_add(text, word);
}

/** As in "1a2b parse+0x12 parse.c:40 (app)". */
static const char *frame_text(struct writer *writer, uint32_t site)
{
	unsigned fields = writer->style->fields;
	const struct routine *routine = routine_of_site(writer->routines, site);
	struct place place = place_of_site(writer->routines, site, fields);
	bool is_full = writer->table || writer->style->separator || writer->style->full_names;
	AUTO(text_fini) struct text scratch = { 0 };
	struct text *text = &writer->frame;

	text->count = 0;
	if (fields & FRAME_ADDRESS)
		text_printf(text, "0x%" PRIx64, place.address);
	if (fields & FRAME_SYMBOL)
		add_word(text, is_full ? routine->name : short_name(routine->name, &scratch));
	if (place.has_offset)
		text_printf(text, "+0x%" PRIx64, place.offset);
	if ((fields & FRAME_SYMBOL) && routine->is_inlined)
		add_word(text, "(inlined)");
	if (place.file) {
		add_word(text, base_name(place.file));
		text_printf(text, ":%" PRIu32, place.line);
	}
	if (fields & FRAME_DSO)
		text_printf(text,
			    fields == FRAME_DSO ? "%s"
			    : text->count	? " (%s)"
						: "(%s)",
			    routine->dso);
	return text->count ? text_string(text) : "?";
}

/** Where @frame holds the separator, that is escaped, so that splitting a chain gives its frames.
 */
static void add_frame(struct text *chain, const char *frame, const char *separator)
{
	text_add(chain, chain->count ? separator : "");
	for (const char *found; (found = strstr(frame, separator));) {
		AUTO_FREE char *before = xstrndup(frame, found - frame);

		text_add_visible(chain, before);
		for (const char *at = separator; *at; at++)
			text_printf(chain, "\\x%02x", (unsigned char)*at);
		frame = found + strlen(separator);
	}
	text_add_visible(chain, frame);
}

/** Sets the sites at hand. A partial stack is marked in any case, so it needs no root for that. */
static void find_sites(struct writer *writer, uint32_t entry)
{
	size_t kept = 0;

	distinct_stacks_sites(writer->stacks, entry, writer->style->order, &writer->sites);
	vector_each(site, &writer->sites)
		if (strcmp(routine_of_site(writer->routines, *site)->name, PARTIAL_ROOT_NAME) != 0)
			writer->sites.items[kept++] = *site;
	writer->sites.count = kept;
}

static const char *chain_text(struct writer *writer, uint32_t entry, const char *separator)
{
	bool is_partial = distinct_stacks_is_partial(writer->stacks, entry);

	find_sites(writer, entry);
	writer->chain.count = 0;
	if (is_partial && writer->style->order == ORDER_CALLER)
		add_frame(&writer->chain, PARTIAL_ROOT_NAME, separator);
	vector_each(site, &writer->sites)
		add_frame(&writer->chain, frame_text(writer, *site), separator);
	if (is_partial && writer->style->order == ORDER_CALLEE)
		add_frame(&writer->chain, PARTIAL_ROOT_NAME, separator);
	return text_string(&writer->chain);
}

static const char *plural(uint64_t count)
{
	return count == 1 ? "" : "s";
}

static size_t variants_shown(const struct writer *writer)
{
	return min_u64(writer->variants.count, writer->style->variant_limit);
}

static void print_line(struct writer *writer, const struct distinct_stack *stack,
		       struct stack_variant variant)
{
	struct text *text = &writer->output->text;

	text_add(text, distinct_stack_id(stack).hex);
	colour_add_percent(text, variant.weight.period, writer->total, 7, false);
	text_printf(text, " %12" PRIu64 " %8" PRIu64 "  %s\n", variant.weight.period,
		    variant.weight.samples,
		    chain_text(writer, variant.entry, writer->style->separator));
}

static void print_lines(struct writer *writer, const struct distinct_stack *stack)
{
	if (!writer->variants.count)
		print_line(writer, stack,
			   (struct stack_variant){ stack->weight, stack->first_entry });
	for (size_t i = 0; i < variants_shown(writer); i++)
		print_line(writer, stack, writer->variants.items[i]);
}

static void print_weight(struct writer *writer, const char *title, struct weight weight)
{
	struct text *text = &writer->output->text;

	text_printf(text, "%-22s", title);
	colour_add_percent(text, weight.period, writer->total, 8, false);
	text_printf(text, "  %" PRIu64 " sample%s, period %" PRIu64 "\n", weight.samples,
		    plural(weight.samples), weight.period);
}

static void print_frames(struct writer *writer, uint32_t entry)
{
	text_printf(&writer->output->text, "    %s\n", chain_text(writer, entry, "\n    "));
}

static void print_block(struct writer *writer, const struct distinct_stack *stack)
{
	size_t count = writer->variants.count, shown = variants_shown(writer);
	AUTO_FREE char *title = xasprintf("stack %s", distinct_stack_id(stack).hex);

	text_add_char(&writer->output->text, '\n');
	print_weight(writer, title, stack->weight);
	if (count < 2) {
		print_frames(writer, stack->first_entry);
		return;
	}
	for (size_t i = 0; i < shown; i++) {
		AUTO_FREE char *subtitle = xasprintf("  variant %zu of %zu", i + 1, count);

		print_weight(writer, subtitle, writer->variants.items[i].weight);
		print_frames(writer, writer->variants.items[i].entry);
	}
	if (shown < count)
		text_printf(&writer->output->text, "  and %zu more variant%s\n", count - shown,
			    plural(count - shown));
}

static void print_heading(struct writer *writer, const char *event, const struct shortlist *list,
			  bool is_first)
{
	struct text *text = &writer->output->text;
	uint64_t period = 0;

	vector_each(stack, &list->stacks)
		period += (*stack)->weight.period;
	text_add(text, is_first ? "# " : "\n# ");
	text_add_visible(text, event);
	text_printf(text, ": %zu of %" PRIu64 " stack%s, with ", list->stacks.count, list->offered,
		    plural(list->offered));
	colour_add_percent(text, period, writer->total, 0, false);
	text_printf(text, " of the period; %s frame first\n",
		    writer->style->order == ORDER_CALLER ? "outermost" : "innermost");
	if (writer->style->separator)
		text_printf(text, "%-16s%8s %12s %8s  %s\n", "# Id", "Percent", "Period", "Samples",
			    "Stack");
}

static void tabulate_place(struct table *table, struct place place, unsigned fields)
{
	if (fields & FRAME_ADDRESS) {
		// As a string, because many readers of JSON would round a kernel's address.
		AUTO_FREE char *address = xasprintf("0x%" PRIx64, place.address);

		table_string(table, "address", address);
	}
	if (place.has_offset)
		table_count(table, "offset", place.offset);
	if (place.file) {
		table_string(table, "file", place.file);
		table_count(table, "line", place.line);
	}
}

static void tabulate_frames(struct writer *writer, uint32_t entry, unsigned fields)
{
	struct table *table = writer->table;

	find_sites(writer, entry);
	table_open_list(table, "frames", TABLE_JSON_ONLY);
	vector_each(site, &writer->sites) {
		table_open_record(table);
		routine_fields_add(table, routine_of_site(writer->routines, *site));
		tabulate_place(table, place_of_site(writer->routines, *site, fields), fields);
		table_close_record(table);
	}
	table_close_list(table);
}

static void tabulate_weight(struct writer *writer, struct weight weight)
{
	table_count(writer->table, "samples", weight.samples);
	table_count(writer->table, "period", weight.period);
	table_percent(writer->table, "percent", weight.period, writer->total);
}

static void tabulate_variant(struct writer *writer, struct stack_variant variant)
{
	tabulate_weight(writer, variant.weight);
	table_string(writer->table, "stack",
		     chain_text(writer, variant.entry, writer->style->separator ?: ";"));
	if (!table_is_flat(writer->table))
		tabulate_frames(writer, variant.entry, writer->style->fields);
}

static void tabulate_variants(struct writer *writer, const struct distinct_stack *stack)
{
	struct table *table = writer->table;

	// The lines of a flat table are the variants, and its periods must add up.
	if (table_is_flat(table)) {
		table_count(table, "stack_period", stack->weight.period);
	} else {
		tabulate_weight(writer, stack->weight);
		tabulate_frames(writer, stack->first_entry, 0);
	}
	table_count(table, "variant_count", writer->variants.count);
	table_open_list(table, "variants", TABLE_SPREADS);
	for (size_t i = 0; i < variants_shown(writer); i++) {
		table_open_record(table);
		tabulate_variant(writer, writer->variants.items[i]);
		table_close_record(table);
	}
	table_close_list(table);
}

static void tabulate_stack(struct writer *writer, const struct distinct_stack *stack)
{
	table_open_record(writer->table);
	table_string(writer->table, "id", distinct_stack_id(stack).hex);
	table_bool(writer->table, "partial",
		   distinct_stacks_is_partial(writer->stacks, stack->first_entry));
	if (writer->variants.count)
		tabulate_variants(writer, stack);
	else
		tabulate_variant(writer,
				 (struct stack_variant){ stack->weight, stack->first_entry });
	table_close_record(writer->table);
}

static void write_stacks(struct writer *writer, const struct shortlist *list)
{
	for (size_t i = 0; i < list->stacks.count && !writer->output->stopped; i++) {
		const struct distinct_stack *stack = list->stacks.items[i];

		if (writer->style->fields & FRAME_PLACE)
			stack_variants_find(writer->stacks, stack, writer->style->fields,
					    &writer->variants);
		if (writer->table)
			tabulate_stack(writer, stack);
		else if (writer->style->separator)
			print_lines(writer, stack);
		else
			print_block(writer, stack);
		output_drain(writer->output);
	}
}

static void print_events(struct writer *writer, const struct shortlist *lists)
{
	const struct subject *subject = writer->stacks->subject;
	size_t printed = 0;

	for (uint32_t event = 0; event < subject->profile.events.count; event++) {
		if (!lists[event].stacks.count)
			continue;
		writer->total = subject->selection.totals.items[event].period;
		print_heading(writer, subject->profile.events.items[event].name, &lists[event],
			      !printed++);
		write_stacks(writer, &lists[event]);
	}
}

static void tabulate_events(struct writer *writer, const struct shortlist *lists)
{
	static const char *const columns[] = { "event",	  "id",	     "samples", "period",
					       "percent", "partial", "stack" };
	const struct subject *subject = writer->stacks->subject;
	struct table *table = writer->table = table_new(writer->style->format, writer->output);

	for (size_t i = 0; i < ARRAY_LEN(columns); i++)
		table_declare(table, columns[i]);
	table_open_list(table, "events", TABLE_SPREADS);
	for (uint32_t event = 0; event < subject->profile.events.count; event++) {
		struct weight total = subject->selection.totals.items[event];

		if (!lists[event].stacks.count)
			continue;
		writer->total = total.period;
		table_open_record(table);
		table_string(table, table_is_flat(table) ? "event" : "name",
			     subject->profile.events.items[event].name);
		if (!table_is_flat(table)) {
			table_count(table, "samples", total.samples);
			table_count(table, "period", total.period);
			table_count(table, "stack_count", lists[event].offered);
		}
		table_open_list(table, "stacks", TABLE_SPREADS);
		write_stacks(writer, &lists[event]);
		table_close_list(table);
		table_close_record(table);
	}
	table_close_list(table);
	table_finish(table);
}

void stack_list_write(const struct distinct_stacks *stacks, const struct shortlist *lists,
		      const struct stack_list_style *style, struct output *output)
{
	struct writer writer = { stacks, &stacks->subject->routines, style, .output = output };

	if (style->format == TABLE_TEXT)
		print_events(&writer, lists);
	else
		tabulate_events(&writer, lists);
	vector_fini(&writer.variants);
	vector_fini(&writer.sites);
	text_fini(&writer.frame);
	text_fini(&writer.chain);
}
