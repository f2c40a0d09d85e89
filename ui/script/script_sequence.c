#include "ui/script/script_sequence.h"

#include "ui/script/script_code.h"

void script_add_fraction(const struct script_style *style, uint64_t time_ns, struct text *text)
{
	text_add_char(text, '.');
	if (style->nanoseconds)
		text_add_decimal(text, time_ns % NS_PER_SECOND, 9, '0');
	else
		text_add_decimal(text, time_ns % NS_PER_SECOND / 1000, 6, '0');
}

void script_add_time(const struct script_style *style, uint64_t time_ns, struct text *text)
{
	text_add_decimal(text, time_ns / NS_PER_SECOND, 5, ' ');
	script_add_fraction(style, time_ns, text);
	text_add(text, ": ");
}

static void add_delta(struct script_sequence *sequence, uint64_t time_ns, struct text *text)
{
	uint64_t since_ns = sequence->last_ns ? min_u64(sequence->last_ns, time_ns) : time_ns;

	script_add_time(sequence->style, time_ns - since_ns, text);
	sequence->last_ns = time_ns ?: sequence->last_ns;
}

static void add_source(struct script_sequence *sequence, const struct insertion *insertion,
		       struct text *text)
{
	const struct frame_namer *namer = insertion->source.namer;
	const struct named_frame *frame = &namer->frames.items[insertion->source.frame];
	const char *source = frame->line_count ? script_code_source(&sequence->sources, namer,
								    frame, frame->lines)
					       : NULL;
	uint64_t *last = u64_map_at(&sequence->last_lines, (uint32_t)insertion->source.tid);

	if (!source || *last == (uintptr_t)source)
		return;
	*last = (uintptr_t)source;
	text_printf(text, "|%-8u ", frame->lines->line);

	AUTO_FREE char *copy = xstrdup(source);

	for (char *rest = copy; rest;) {  // of the control characters, tabs stay
		text_add_visible(text, strsep(&rest, "\t"));
		text_add_char(text, rest ? '\t' : '\n');
	}
}

void script_sequence_write(struct script_sequence *sequence, struct text *text,
			   struct insertions *insertions)
{
	struct output *output = sequence->main_output;
	size_t written = 0;

	vector_each(insertion, insertions) {
		if (insertion->at > written)
			output_write(output, text->items + written, insertion->at - written);
		written = insertion->at;
		if (insertion->kind == INSERT_DELTA)
			add_delta(sequence, insertion->time_ns, &output->text);
		else if (insertion->kind == INSERT_SOURCE)
			add_source(sequence, insertion, &output->text);
		else
			output = insertion->output;
		output_drain(output);
	}
	if (text->count > written)
		output_write(output, text->items + written, text->count - written);
	text->count = insertions->count = 0;
}

void script_sequence_fini(struct script_sequence *sequence)
{
	source_files_fini(&sequence->sources);
	u64_map_fini(&sequence->last_lines);
}
