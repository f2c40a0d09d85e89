#include "util/tracepoint/trace_template.h"

#include <event-parse.h>

/** Parses what follows a %, and returns its end; or NULL if it is not a plain conversion. */
static const char *parse_conversion(const char *at, unsigned long_size, struct trace_piece *piece)
{
	size_t digits = strspn(at, "0123456789");
	const struct {
		const char *name;
		uint8_t bits;
	} lengths[] = { { "ll", 64 },
			{ "l", long_size * 8 },
			{ "z", long_size * 8 },
			{ "hh", 8 },
			{ "h", 16 },
			{ "", 32 } },
	  *length = lengths;

	if (digits > 3 || strtoul(at, NULL, 10) > UINT8_MAX)
		return NULL;
	piece->fill = *at == '0' ? '0' : ' ';
	piece->width = digits ? strtoul(at, NULL, 10) : 0;
	at += digits;
	while (!starts_with(at, length->name))
		length++;
	at += strlen(length->name);
	piece->bits = length->bits;
	piece->conversion = *at;
	return *at && strchr(digits || *length->name ? "diux" : "diuxs", *at) ? at + 1 : NULL;
}

static bool find_string(const struct tep_print_arg *argument, const struct trace_format *format,
			struct trace_field *result)
{
	bool is_dynamic = argument->type == TEP_PRINT_STRING;

	if (!is_dynamic && argument->type != TEP_PRINT_FIELD)
		return false;

	const struct trace_field *field = trace_format_find(
		format, is_dynamic ? argument->string.string : argument->field.name);

	if (!field || field->kind != TRACE_STRING || is_dynamic != (field->place != TRACE_IN_PLACE))
		return false;
	*result = *field;
	return true;
}

/** Takes REC->name and REC->name[3], with or without a cast to unsigned long. */
static bool find_integer(const struct tep_print_arg *argument, const struct trace_format *format,
			 struct trace_field *result)
{
	const char *index = NULL;

	if (argument->type == TEP_PRINT_TYPE && !strcmp(argument->typecast.type, "unsigned long"))
		argument = argument->typecast.item;
	if (argument->type == TEP_PRINT_OP && !strcmp(argument->op.op, "[") &&
	    argument->op.right->type == TEP_PRINT_ATOM) {
		index = argument->op.right->atom.atom;
		argument = argument->op.left;
	}

	const struct trace_field *field = argument->type == TEP_PRINT_FIELD
						  ? trace_format_find(format, argument->field.name)
						  : NULL;
	uint64_t item = index ? strtoull(index, NULL, 0) : 0;

	if (!field || field->kind != (index ? TRACE_ARRAY : TRACE_INTEGER) ||
	    field->place != TRACE_IN_PLACE || item >= field->size / field->item_size)
		return false;
	*result = *field;
	result->offset += item * field->item_size;
	result->is_signed = false;  // the library widens every field with zeros
	return true;
}

static bool compile(struct trace_template *template, const struct tep_event *event,
		    const struct trace_format *format)
{
	const struct tep_print_arg *argument = event->print_fmt.args;
	const char *at = event->print_fmt.format;

	if (event->flags || event->handler || !at || strchr(at, '\\'))
		return false;
	for (;; argument = argument->next) {
		vector_push(template, (struct trace_piece){ at, .text_size = strcspn(at, "%") });

		struct trace_piece *piece = &vector_last(template);

		at += piece->text_size;
		if (!*at || !argument)
			return !*at && !argument;
		at = parse_conversion(at + 1, tep_get_long_size(event->tep) == 4 ? 4 : 8, piece);
		if (!at || !(piece->conversion == 's' ? find_string : find_integer)(
				   argument, format, &piece->field))
			return false;
	}
}

void trace_template_init(struct trace_template *template, const struct tep_event *event,
			 const struct trace_format *format)
{
	*template = (struct trace_template){ 0 };
	if (!compile(template, event, format))
		vector_fini(template);
}

static void add_integer(const struct trace_piece *piece, uint64_t value, struct text *text)
{
	int64_t signed_value = (int64_t)trace_sign_extend(value, piece->bits);

	value &= UINT64_MAX >> (64 - piece->bits);
	if (piece->conversion == 'x') {
		text_add_hex(text, value, piece->width, piece->fill);
	} else if (piece->conversion == 'u' || signed_value >= 0) {
		text_add_decimal(text, value, piece->width, piece->fill);
	} else if (piece->fill == ' ' && piece->width) {
		text_printf(text, "%*lld", piece->width, (long long)signed_value);
	} else {
		text_add_char(text, '-');
		text_add_decimal(text, -(uint64_t)signed_value, piece->width - 1, '0');
	}
}

void trace_template_print(const struct trace_template *template, const struct sample *sample,
			  struct text *text)
{
	vector_each(piece, template) {
		text_add_bytes(text, piece->text, piece->text_size);
		if (piece->conversion == 's')
			trace_field_add_text(&piece->field, sample, text);
		else if (piece->conversion)
			add_integer(piece, trace_field_number(&piece->field, sample), text);
	}
}
