#include "ui/stacks/stack_output.h"

#include <inttypes.h>

#include "ui/write/colour.h"

struct writer {
	struct stack_words words;
	struct output *output;
	uint64_t total;	 // the period of the event at hand
};

static void print_line(struct writer *writer, const struct distinct_stack *stack,
		       struct stack_variant variant)
{
	struct text *text = &writer->output->text;

	text_add(text, distinct_stack_id(stack).hex);
	colour_add_percent(text, variant.weight.period, writer->total, 7, false);
	text_printf(
		text, " %12" PRIu64 " %8" PRIu64 "  %s\n", variant.weight.period,
		variant.weight.samples,
		stack_words_chain(&writer->words, variant.entry, writer->words.style->separator));
}

static void print_lines(struct writer *writer, const struct distinct_stack *stack)
{
	if (!writer->words.variants.count)
		print_line(writer, stack,
			   (struct stack_variant){ stack->weight, stack->first_entry });
	for (size_t i = 0; i < stack_words_variant_count(&writer->words); i++)
		print_line(writer, stack, writer->words.variants.items[i]);
}

static void print_weight(struct writer *writer, const char *title, struct weight weight)
{
	struct text *text = &writer->output->text;

	text_printf(text, "%-22s", title);
	colour_add_percent(text, weight.period, writer->total, 8, false);
	text_printf(text, "  %" PRIu64 " sample%s, period %" PRIu64 "\n", weight.samples,
		    text_plural(weight.samples), weight.period);
}

static void print_frames(struct writer *writer, uint32_t entry)
{
	text_printf(&writer->output->text, "    %s\n",
		    stack_words_chain(&writer->words, entry, "\n    "));
}

static void print_block(struct writer *writer, const struct distinct_stack *stack)
{
	size_t count = writer->words.variants.count,
	       shown = stack_words_variant_count(&writer->words);
	AUTO_FREE char *title = xasprintf("stack %s", distinct_stack_id(stack).hex);

	text_add_char(&writer->output->text, '\n');
	print_weight(writer, title, stack->weight);
	if (count < 2) {
		print_frames(writer, stack->first_entry);
		return;
	}
	for (size_t i = 0; i < shown; i++) {
		AUTO_FREE char *subtitle = xasprintf("  variant %zu of %zu", i + 1, count);

		print_weight(writer, subtitle, writer->words.variants.items[i].weight);
		print_frames(writer, writer->words.variants.items[i].entry);
	}
	if (shown < count)
		text_printf(&writer->output->text, "  and %zu more variant%s\n", count - shown,
			    text_plural(count - shown));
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
		    text_plural(list->offered));
	colour_add_percent(text, period, writer->total, 0, false);
	text_printf(text, " of the period; %s frame first\n",
		    writer->words.style->order == ORDER_CALLER ? "outermost" : "innermost");
	if (writer->words.style->separator)
		text_printf(text, "%-16s%8s %12s %8s  %s\n", "# Id", "Percent", "Period", "Samples",
			    "Stack");
}

static void print_stacks(struct writer *writer, const struct shortlist *list)
{
	for (size_t i = 0; i < list->stacks.count && !writer->output->stopped; i++) {
		const struct distinct_stack *stack = list->stacks.items[i];

		stack_words_take(&writer->words, stack);
		if (writer->words.style->separator)
			print_lines(writer, stack);
		else
			print_block(writer, stack);
		output_drain(writer->output);
	}
}

void stack_text_write(const struct distinct_stacks *stacks, const struct shortlist *lists,
		      const struct stack_style *style, struct output *output)
{
	struct writer writer = { stack_words_of(stacks, style), .output = output };
	const struct subject *subject = stacks->subject;
	size_t printed = 0;

	for (uint32_t event = 0; event < subject->profile.events.count; event++) {
		if (!lists[event].stacks.count)
			continue;
		writer.total = subject->selection.totals.items[event].period;
		print_heading(&writer, subject->profile.events.items[event].name, &lists[event],
			      !printed++);
		print_stacks(&writer, &lists[event]);
	}
	stack_words_fini(&writer.words);
}
