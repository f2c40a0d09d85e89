#include "util/replay/trace_labels.h"

static const char *name_kernel_function(void *context, uint64_t address, uint64_t *start)
{
	struct locator *locator = context;
	struct place place = locator_place(locator, PERF_RECORD_MISC_KERNEL, address);
	struct symbol symbol;

	if (!place.dso ||
	    !image_symbol(replay_image(locator->replay, place.dso), place.offset, &symbol))
		return NULL;
	*start = address - (place.offset - symbol.start);
	return symbol.name;
}

struct tracepoints *trace_decoder_new(struct locator *locator)
{
	return tracepoints_new(locator->replay->recording, name_kernel_function, locator);
}

/** @name is FIELD or EVENT.FIELD, and is cut at the dot. */
static const struct trace_field **find_fields(const struct trace_labels *labels, char *name)
{
	const struct recording *recording = labels->locator->replay->recording;
	const struct trace_field **fields =
		xcalloc(recording->events.count, sizeof(const struct trace_field *));
	char *dot = strrchr(name, '.');

	if (dot)
		*dot = '\0';
	for (uint32_t event = 0; event < recording->events.count; event++) {
		const struct trace_format *format = tracepoints_format(labels->decoder, event);

		if (format && (!dot || !strcmp(recording->events.items[event].name, name)))
			fields[event] = trace_format_find(format, dot ? dot + 1 : name);
	}
	return fields;
}

bool trace_labels_add(struct trace_labels *labels, const char *name)
{
	bool is_raw = ends_with(name, TRACE_LABEL_RAW);
	AUTO_FREE char *stem =
		xstrndup(name, strlen(name) - (is_raw ? strlen(TRACE_LABEL_RAW) : 0));
	struct trace_label label = { !strcmp(stem, TRACE_LABEL), is_raw, NULL };

	if (!label.is_whole && !starts_with(stem, TRACE_LABEL "."))
		return false;
	labels->decoder = labels->decoder ?: trace_decoder_new(labels->locator);
	if (!label.is_whole)
		label.fields = find_fields(labels, stem + strlen(TRACE_LABEL "."));
	vector_push(&labels->labels, label);
	return true;
}

static void add_all_fields(const struct trace_format *format, const struct sample *sample,
			   struct text *text)
{
	const char *gap = "";

	vector_each(field, &format->fields) {
		if (field->is_common)
			continue;
		text_printf(text, "%s%s=", gap, field->name);
		trace_field_add_text(field, sample, text);
		gap = " ";
	}
}

/** What follows `name=` at the start of a word of @printed; or NULL. */
static const char *find_word(const char *printed, const char *name)
{
	size_t length = strlen(name);

	for (const char *at = printed; *at && (at = strstr(at, name)); at++)
		if ((at == printed || at[-1] == ' ') && at[length] == '=')
			return at + length + 1;
	return NULL;
}

static void add_field(struct trace_labels *labels, const struct trace_field *field, bool is_raw,
		      const struct sample *sample)
{
	bool is_integer = field->kind == TRACE_INTEGER;
	const char *word =
		is_integer && !is_raw
			? find_word(tracepoints_print(labels->decoder, sample), field->name)
			: NULL;
	size_t size = word ? strcspn(word, " ,") : 0;

	// A word of digits is the number itself, perhaps padded.
	if (word && strspn(word, "-0123456789") < size) {
		text_add_bytes(&labels->value, word, size);
		return;
	}
	if (is_integer && !field->is_pointer)
		labels->value.items[0] = TRACE_LABEL_NUMBER;
	trace_field_add_text(field, sample, &labels->value);
}

const char *trace_labels_read(struct trace_labels *labels, size_t position,
			      const struct sample *sample)
{
	const struct trace_label *label = &labels->labels.items[position];
	const struct trace_format *format = tracepoints_format(labels->decoder, sample->head.event);
	const struct trace_field *field =
		label->is_whole ? NULL : label->fields[sample->head.event];

	if (!format || !(label->is_whole || field) || !trace_format_fits(format, sample))
		return NULL;
	labels->value.count = 0;
	text_add_char(&labels->value, TRACE_LABEL_TEXT);
	if (field)
		add_field(labels, field, label->is_raw, sample);
	else if (label->is_raw)
		add_all_fields(format, sample, &labels->value);
	else
		text_add(&labels->value, tracepoints_print(labels->decoder, sample));
	return text_string(&labels->value);
}

void trace_labels_fini(struct trace_labels *labels)
{
	vector_each(label, &labels->labels)
		free(label->fields);
	vector_fini(&labels->labels);
	tracepoints_free(labels->decoder);
	text_fini(&labels->value);
}
