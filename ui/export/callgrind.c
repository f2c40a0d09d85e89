#include "ui/export/exporters.h"

#include <ctype.h>

#include "ui/export/callgrind_costs.h"

#define UNKNOWN "???"  // readers know not to look for a file of this name

struct writer {
	const struct subject *subject;
	struct callgrind_costs costs;
	struct text *text;
	struct interner objects, files, functions;  // the names that have been given a number
	struct text name;
};

/** A function as the format has it. */
struct symbol_name {
	const char *object, *file, *name;
	bool is_inlined;
};

void callgrind_request(struct request *request)
{
	request->lines = true;
}

static struct symbol_name describe(const struct subject *subject, uint32_t position)
{
	const struct profile *profile = &subject->profile;

	if (position == subject->routines.all.count)
		return (struct symbol_name){ .name = "[all]" };

	const struct routine *routine = &subject->routines.all.items[position];
	const struct frame *frame = profile_frame(profile, routine->example.frame);

	return (struct symbol_name){ frame_dso(profile, frame)->path, routine->file, routine->name,
				     routine->is_inlined };
}

/** "KEY=(NUMBER) NAME" the first time, and "KEY=(NUMBER)" from then on. */
static void write_name(struct writer *writer, const char *key, struct interner *known,
		       const char *name)
{
	size_t count = interner_count(known);
	// Readers skip leading spaces, and would take a blank name for a reference.
	bool is_blank = !name || !name[strspn(name, " ")];
	uint32_t number = interner_add_string(known, is_blank ? UNKNOWN : name);

	text_add(writer->text, key);
	text_add(writer->text, "=(");
	text_add_decimal(writer->text, number + 1, 0, ' ');
	text_add_char(writer->text, ')');
	if (number == count) {
		text_add_char(writer->text, ' ');
		text_add_visible(writer->text, interner_get(known, number));
	}
	text_add_char(writer->text, '\n');
}

static void write_function(struct writer *writer, const char *key, struct symbol_name symbol)
{
	writer->name.count = 0;
	text_add(&writer->name, symbol.name);
	text_add(&writer->name, symbol.is_inlined ? " (inlined)" : "");
	write_name(writer, key, &writer->functions, text_string(&writer->name));
}

static void write_period(struct text *text, uint64_t period)
{
	text_add_char(text, ' ');
	text_add_decimal(text, period, 0, ' ');
}

/** An event's short name is a word of its own, of letters, digits and underscores. */
static const char *add_short_name(struct interner *taken, const char *name, uint32_t event)
{
	AUTO(text_fini) struct text word = { 0 };

	text_add(&word, isalpha((unsigned char)*name) ? "" : "e");
	for (; *name; name++)
		text_add_char(&word, isalnum((unsigned char)*name) ? *name : '_');
	while (interner_has_string(taken, text_string(&word)))
		text_printf(&word, "_%u", event);
	return interner_keep(taken, text_string(&word));
}

static void write_header(struct writer *writer)
{
	const struct subject *subject = writer->subject;
	AUTO(interner_fini) struct interner taken = { 0 };
	struct text *text = writer->text;

	text_add(text, "# callgrind format\nversion: 1\ncreator: perfsift\ncmd: ");
	text_add_visible(text, subject->title);
	text_add(text, "\npositions: line\n");
	vector_each(event, &writer->costs.events) {
		const char *name = subject->profile.events.items[*event].name;

		text_printf(text, "event: %s : ", add_short_name(&taken, name, *event));
		text_add_visible(text, name);
		text_add_char(text, '\n');
	}
	text_add(text, writer->costs.events.count ? "events:" : "events: none");
	for (size_t i = 0; i < interner_count(&taken); i++)
		text_printf(text, " %s", (const char *)interner_get(&taken, i));
	text_add(text, writer->costs.events.count ? "\nsummary:" : "\nsummary: 0");
	vector_each(event, &writer->costs.events)
		write_period(text, subject->selection.shown.items[*event].period);
	text_add_char(text, '\n');
}

/**
 * Readers differ in whether a callee's object and file default to the caller's or to the last
 * callee's, so both are always given.
 */
static void write_call(struct writer *writer, const struct line_cost *cost)
{
	struct symbol_name callee = describe(writer->subject, cost->callee);

	write_name(writer, "cob", &writer->objects, callee.object);
	write_name(writer, "cfi", &writer->files, callee.file);
	write_function(writer, "cfn", callee);
	text_add(writer->text, "calls=");
	text_add_decimal(writer->text, max_u64(cost->samples, 1), 0, ' ');
	text_add(writer->text, " 0\n");
}

static void write_line(struct writer *writer, const struct line_cost *cost,
		       const struct line_cost *previous)
{
	struct symbol_name symbol = describe(writer->subject, cost->routine);
	bool is_first = !previous || previous->routine != cost->routine;
	size_t columns = writer->costs.events.count;

	if (is_first) {
		text_add_char(writer->text, '\n');
		write_name(writer, "ob", &writer->objects, symbol.object);
		write_name(writer, "fl", &writer->files, symbol.file);
		write_function(writer, "fn", symbol);
	}
	if (cost->file != (is_first ? symbol.file : previous->file))
		write_name(writer, cost->file == symbol.file ? "fe" : "fi", &writer->files,
			   cost->file);
	if (cost->callee != NO_CALLEE)
		write_call(writer, cost);
	text_add_decimal(writer->text, cost->line, 0, ' ');
	for (size_t i = 0; i < columns; i++)
		write_period(writer->text, writer->costs.periods.items[cost->row * columns + i]);
	text_add_char(writer->text, '\n');
}

struct error *callgrind_write(const struct subject *subject, struct output *output)
{
	struct writer writer = { .subject = subject, .text = &output->text };
	const struct line_cost *previous = NULL;

	callgrind_costs_init(&writer.costs, subject);
	write_header(&writer);
	vector_each(cost, &writer.costs.lines) {
		write_line(&writer, cost, previous);
		previous = cost;
		output_drain(output);
	}
	callgrind_costs_fini(&writer.costs);
	interner_fini(&writer.objects);
	interner_fini(&writer.files);
	interner_fini(&writer.functions);
	text_fini(&writer.name);
	return NULL;
}
