#include "util/tracepoint/trace_names.h"

#include <event-parse.h>

/** The first field that an expression reads, or NULL. */
static const char *field_in(const struct tep_print_arg *argument)
{
	switch (argument ? argument->type : TEP_PRINT_NULL) {
	case TEP_PRINT_FIELD:
		return argument->field.name;
	case TEP_PRINT_TYPE:
		return field_in(argument->typecast.item);
	case TEP_PRINT_OP:
		return field_in(argument->op.left) ?: field_in(argument->op.right);
	default:
		return NULL;
	}
}

static void add_list(const char *field, const struct tep_print_flag_sym *item,
		     const char *delimiter, struct trace_names *names)
{
	for (; item && field; item = item->next) {
		char *end;
		uint64_t value = strtoull(item->value ?: "", &end, 0);

		// An enumerator that the kernel left unresolved has no known value.
		if (item->value && item->str && end != item->value)
			vector_push(names,
				    (struct trace_name){ field, item->str, delimiter, value });
	}
}

static void search(const struct tep_print_arg *argument, struct trace_names *names)
{
	switch (argument ? argument->type : TEP_PRINT_NULL) {
	case TEP_PRINT_FLAGS:
		add_list(field_in(argument->flags.field), argument->flags.flags,
			 argument->flags.delim ?: "", names);
		break;
	case TEP_PRINT_SYMBOL:
		add_list(field_in(argument->symbol.field), argument->symbol.symbols, NULL, names);
		break;
	case TEP_PRINT_TYPE:
		search(argument->typecast.item, names);
		break;
	case TEP_PRINT_OP:
		search(argument->op.left, names);
		search(argument->op.right, names);
		break;
	default:
		break;
	}
}

void trace_names_find(const struct tracepoints *decoder, uint32_t event, struct trace_names *names)
{
	const struct tep_print_arg *argument = tracepoints_parsed(decoder, event)->print_fmt.args;

	for (; argument; argument = argument->next)
		search(argument, names);
}
