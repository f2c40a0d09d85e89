#include "util/tracepoint/trace_fields.h"

#include <event-parse.h>

struct extent {
	uint64_t start, size;
};

static bool is_integer_size(unsigned size)
{
	return size == 1 || size == 2 || size == 4 || size == 8;
}

static struct trace_field describe(const struct tep_format_field *source, bool is_common, bool swap)
{
	bool is_dynamic = source->flags & TEP_FIELD_IS_DYNAMIC && source->size == sizeof(uint32_t);
	struct trace_field field = {
		.name = source->name,
		.place = !is_dynamic				 ? TRACE_IN_PLACE
			 : source->flags & TEP_FIELD_IS_RELATIVE ? TRACE_REL_LOC
								 : TRACE_DATA_LOC,
		.offset = source->offset,
		.size = source->size,
		.item_size = 1,
		.is_signed = source->flags & TEP_FIELD_IS_SIGNED,
		.is_pointer = source->flags & TEP_FIELD_IS_POINTER,
		.is_common = is_common,
		.swap = swap,
	};

	if (!is_dynamic && !(source->flags & TEP_FIELD_IS_ARRAY) && is_integer_size(field.size)) {
		field.kind = TRACE_INTEGER;
		field.item_size = field.size;
	} else if (strstr(source->type, "char") && !strstr(source->type, "unsigned") &&
		   !field.is_pointer) {
		field.kind = TRACE_STRING;  // the library also takes arrays of u8 for strings
	} else {
		field.kind = TRACE_ARRAY;
		if (is_dynamic && source->flags & TEP_FIELD_IS_LONG)
			field.item_size = strstr(source->type, "long long") ||
							  tep_get_long_size(source->event->tep) != 4
						  ? 8
						  : 4;
		else if (source->flags & TEP_FIELD_IS_ARRAY && is_integer_size(source->elementsize))
			field.item_size = source->elementsize;
	}
	return field;
}

void trace_format_init(struct trace_format *format, const struct tep_event *event, bool swap)
{
	const struct tep_format_field *field;

	*format = (struct trace_format){ .id = event->id, .swap = swap };
	for (field = event->format.common_fields; field; field = field->next)
		vector_push(&format->fields, describe(field, true, swap));
	for (field = event->format.fields; field; field = field->next)
		vector_push(&format->fields, describe(field, false, swap));
}

void trace_format_fini(struct trace_format *format)
{
	vector_fini(&format->fields);
}

const struct trace_field *trace_format_find(const struct trace_format *format, const char *name)
{
	vector_each(field, &format->fields)
		if (!strcmp(field->name, name))
			return field;
	return NULL;
}

static struct extent extent_of(const struct trace_field *field, const struct sample *sample)
{
	if (field->place == TRACE_IN_PLACE)
		return (struct extent){ field->offset,
					field->size ?: sample->raw_size - field->offset };

	uint32_t location = load_u32(sample->raw + field->offset, field->swap);
	uint64_t base = field->place == TRACE_REL_LOC ? field->offset + field->size : 0;

	return (struct extent){ base + (location & 0xffff), location >> 16 };
}

bool trace_format_fits(const struct trace_format *format, const struct sample *sample)
{
	vector_each(field, &format->fields) {
		if ((uint64_t)field->offset + field->size > sample->raw_size)
			return false;

		struct extent extent = extent_of(field, sample);

		if (extent.start + extent.size > sample->raw_size)
			return false;
	}
	return sample->raw_size >= sizeof(uint64_t) &&
	       load_u16(sample->raw, format->swap) == format->id;
}

size_t trace_field_count(const struct trace_field *field, const struct sample *sample)
{
	return extent_of(field, sample).size / field->item_size;
}

const uint8_t *trace_field_bytes(const struct trace_field *field, const struct sample *sample)
{
	return sample->raw + extent_of(field, sample).start;
}

uint64_t trace_field_item(const struct trace_field *field, const struct sample *sample,
			  size_t index)
{
	const uint8_t *at = trace_field_bytes(field, sample) + index * field->item_size;
	uint64_t value = field->item_size == 8	 ? load_u64(at, field->swap)
			 : field->item_size == 4 ? load_u32(at, field->swap)
			 : field->item_size == 2 ? load_u16(at, field->swap)
						 : *at;

	return field->is_signed ? trace_sign_extend(value, field->item_size * 8) : value;
}

static void add_integer(const struct trace_field *field, uint64_t value, struct text *text)
{
	if (field->is_pointer) {
		text_add(text, "0x");
		text_add_hex(text, value, 0, '0');
	} else if (field->is_signed && (int64_t)value < 0) {
		text_add_char(text, '-');
		text_add_decimal(text, -value, 0, '0');
	} else {
		text_add_decimal(text, value, 0, '0');
	}
}

void trace_field_add_text(const struct trace_field *field, const struct sample *sample,
			  struct text *text)
{
	if (field->kind == TRACE_INTEGER) {
		add_integer(field, trace_field_number(field, sample), text);
	} else if (field->kind == TRACE_STRING) {
		struct extent extent = extent_of(field, sample);
		const char *string = (const char *)sample->raw + extent.start;

		text_add_bytes(text, string, strnlen(string, extent.size));
	} else {
		text_add_char(text, '[');
		for (size_t i = 0; i < trace_field_count(field, sample); i++) {
			text_add(text, i ? ", " : "");
			add_integer(field, trace_field_item(field, sample, i), text);
		}
		text_add_char(text, ']');
	}
}
