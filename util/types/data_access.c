#include "util/types/data_access.h"

#include <inttypes.h>

enum {
	LINE_SIZE = 64
};

static const struct {
	const char *code, *name, *reason;
} outcomes[DATA_OUTCOMES] = {
	[DATA_TYPED] = { .code = "typed" },
	[DATA_NONE] = { "no-access", .name = "(no memory access)" },
	[DATA_STACK] = { "stack", .name = "(stack operation)" },
	[DATA_CANARY] = { "canary", .name = "(stack canary)" },
	[DATA_WITHOUT_CODE] = { "no-code", .reason = "in code that is missing or not x86-64" },
	[DATA_WITHOUT_DWARF] = { "no-dwarf", .reason = "in code without debug information" },
	[DATA_WITHOUT_POINTER] = { "no-variable",
				   .reason = "at an address that no variable's type explains" },
	[DATA_OUTSIDE_TYPE] = { "outside-type",
				.reason = "at a place that does not fit the pointer's type" },
	[DATA_AFTER_JOIN] = { "skid", .reason = "where several instructions may have run last" },
};

const char *data_outcome_code(enum access_outcome outcome)
{
	return outcomes[outcome].code;
}

const char *data_outcome_reason(enum access_outcome outcome)
{
	return outcomes[outcome].reason;
}

const char *data_access_type_name(const struct data_access *access)
{
	return access->outcome == DATA_TYPED ? access->spot.type->name
					     : outcomes[access->outcome].name ?: "(unknown)";
}

void data_access_add_offset(const struct data_access *access, struct text *text)
{
	text_printf(text, "%s +%#" PRIx64 " (", data_access_type_name(access), access->spot.offset);

	size_t start = text->count;

	if (access->outcome == DATA_TYPED)
		spot_add_member(access->spot, text);
	text_add(text, text->count > start ? ")" : "no field)");
}

void data_access_add_cache_line(const struct data_access *access, struct text *text)
{
	text_printf(text, "%s: cache-line ", data_access_type_name(access));
	if (access->spot.stride ||
	    access->spot.offset % LINE_SIZE + access->spot.or_further >= LINE_SIZE)
		text_add(text, "varies");
	else
		text_add_decimal(text, access->spot.offset / LINE_SIZE, 0, ' ');
}
