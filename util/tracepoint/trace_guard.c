#include "util/tracepoint/trace_guard.h"

#include <event-parse.h>

enum {
	MOST_ITEMS = 8192,  // of an array, or columns of a conversion
	MOST_WIDTH_DIGITS = 3,
};

static bool require(struct trace_guard *guard, const struct tep_print_arg *expression,
		    uint64_t least, uint64_t most)
{
	vector_push(guard, (struct trace_condition){ expression, least, most });
	return expression;
}

static bool inspect(struct trace_guard *guard, const struct tep_print_arg *argument);

static bool inspect_list(struct trace_guard *guard, const struct tep_print_arg *argument)
{
	for (; argument; argument = argument->next)
		if (!inspect(guard, argument))
			return false;
	return true;
}

static bool inspect_operation(struct trace_guard *guard, const struct tep_print_arg_op *operation)
{
	if (!inspect(guard, operation->left) || !inspect(guard, operation->right))
		return false;
	switch (*operation->op) {
	case '/':
	case '%':
		return require(guard, operation->right, 1, UINT64_MAX);
	case '[':
		return require(guard, operation->right, 0, MOST_ITEMS);
	case '?':
		return operation->right->type == TEP_PRINT_OP && *operation->right->op.op == ':';
	default:
		return true;
	}
}

static bool inspect_names(const struct tep_print_flag_sym *name)
{
	while (name && name->value && name->str)
		name = name->next;
	return !name;
}

static bool inspect(struct trace_guard *guard, const struct tep_print_arg *argument)
{
	if (!argument)
		return false;
	switch (argument->type) {
	case TEP_PRINT_OP:
		return inspect_operation(guard, &argument->op);
	case TEP_PRINT_TYPE:
		return inspect(guard, argument->typecast.item);
	case TEP_PRINT_FUNC:
		return inspect_list(guard, argument->func.args);
	case TEP_PRINT_FLAGS:
		return inspect(guard, argument->flags.field) &&
		       inspect_names(argument->flags.flags);
	case TEP_PRINT_SYMBOL:
		return inspect(guard, argument->symbol.field) &&
		       inspect_names(argument->symbol.symbols);
	case TEP_PRINT_HEX:
	case TEP_PRINT_HEX_STR:
		return inspect(guard, argument->hex.field) &&
		       require(guard, argument->hex.size, 0, UINT16_MAX);
	case TEP_PRINT_INT_ARRAY:
		return inspect(guard, argument->int_array.field) &&
		       require(guard, argument->int_array.count, 0, MOST_ITEMS) &&
		       require(guard, argument->int_array.el_size, 1, sizeof(uint64_t));
	case TEP_PRINT_DYNAMIC_ARRAY:
	case TEP_PRINT_DYNAMIC_ARRAY_LEN:
		return argument->dynarray.field;
	default:
		return true;
	}
}

/** Passes a width or a precision, and counts it if it is a star. False if it is too large. */
static bool pass_width(const char **at, unsigned *stars)
{
	size_t digits = strspn(*at, "0123456789");
	bool is_star = !digits && **at == '*';

	*stars += is_star;
	*at += digits + is_star;
	return digits <= MOST_WIDTH_DIGITS;
}

/** The library hands each conversion to printf as it stands. */
static bool inspect_conversions(struct trace_guard *guard, const char *at,
				const struct tep_print_arg *argument)
{
	bool is_in_step = true;	 // with the library, as to which argument is next

	while (*(at += strcspn(at, "%\\"))) {
		if (*at++ == '\\' || *at == '%') {
			at += *at != '\0';
			continue;
		}

		unsigned stars = 0;

		at += strspn(at, "#-0");
		if (!pass_width(&at, &stars))
			return false;
		at += *at == '.';
		if (!pass_width(&at, &stars) || stars > 1)
			return false;

		size_t modifiers = strspn(at, "hlLzZ");

		at += modifiers;
		if (!*at || strchr("#-.*%\\0123456789", *at) || (modifiers && *at == 's'))
			return false;
		is_in_step &= strchr("diuxXops", *at) != NULL;
		if (stars && !(is_in_step && require(guard, argument, 0, MOST_ITEMS)))
			return false;
		for (unsigned taken = 0; argument && taken <= stars; taken++)
			argument = argument->next;
	}
	return true;
}

bool trace_guard_init(struct trace_guard *guard, const struct tep_event *event)
{
	const struct tep_print_fmt *print = &event->print_fmt;

	*guard = (struct trace_guard){ 0 };
	// The arguments of a bprint event are in its payload, and so is the address of its format.
	return !(event->flags & (TEP_EVENT_FL_FAILED | TEP_EVENT_FL_ISBPRINT)) && print->format &&
	       inspect_list(guard, print->args) &&
	       inspect_conversions(guard, print->format, print->args);
}

struct evaluation {
	const struct trace_format *format;
	const struct sample *sample;
	bool is_unsure;	 // that the library comes to the same value
};

static uint64_t give_up(struct evaluation *evaluation)
{
	evaluation->is_unsure = true;
	return 0;
}

static uint64_t evaluate(struct evaluation *evaluation, const struct tep_print_arg *argument);

static uint64_t evaluate_operation(struct evaluation *evaluation,
				   const struct tep_print_arg_op *operation)
{
	const char *name = operation->op;
	uint64_t left = evaluate(evaluation, operation->left);

	if (*name == '?' && operation->right && operation->right->type == TEP_PRINT_OP)
		return evaluate(evaluation,
				left ? operation->right->op.left : operation->right->op.right);

	uint64_t right = evaluate(evaluation, operation->right);
	const struct {
		const char *name;
		uint64_t value;
	} results[] = {
		{ "+", left + right },
		{ "-", left - right },
		{ "*", left * right },
		{ "&", left & right },
		{ "|", left | right },
		{ "<", left < right },
		{ ">", left > right },
		{ "==", left == right },
		// NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): not by zero
		{ right ? "/" : "", right ? left / right : 0 },
		{ right < 64 ? "<<" : "", left << right % 64 },
		{ right < 64 ? ">>" : "", left >> right % 64 },
	};

	for (size_t i = 0; i < ARRAY_LEN(results); i++)
		if (!strcmp(name, results[i].name))
			return results[i].value;
	return give_up(evaluation);
}

static uint64_t evaluate_field(struct evaluation *evaluation, const char *name, bool wants_length)
{
	const struct trace_field *field = trace_format_find(evaluation->format, name);

	if (wants_length && field && field->place != TRACE_IN_PLACE)
		return load_u32(evaluation->sample->raw + field->offset, field->swap) >> 16;
	if (wants_length || !field || field->kind != TRACE_INTEGER)
		return give_up(evaluation);
	// The library widens every field with zeros.
	return trace_field_number(field, evaluation->sample) & UINT64_MAX >> (64 - 8 * field->size);
}

static uint64_t evaluate_cast(struct evaluation *evaluation,
			      const struct tep_print_arg_typecast *cast)
{
	uint64_t value = evaluate(evaluation, cast->item);
	bool is_byte = strstr(cast->type, "char") || strchr(cast->type, '8');

	return value <= (is_byte ? INT8_MAX : INT16_MAX) ? value : give_up(evaluation);
}

static uint64_t evaluate(struct evaluation *evaluation, const struct tep_print_arg *argument)
{
	switch (argument ? argument->type : TEP_PRINT_NULL) {
	case TEP_PRINT_ATOM:
		return strtoull(argument->atom.atom, NULL, 0);
	case TEP_PRINT_FIELD:
		return evaluate_field(evaluation, argument->field.name, false);
	case TEP_PRINT_DYNAMIC_ARRAY_LEN:
		return argument->dynarray.field
			       ? evaluate_field(evaluation, argument->dynarray.field->name, true)
			       : give_up(evaluation);
	case TEP_PRINT_TYPE:
		return evaluate_cast(evaluation, &argument->typecast);
	case TEP_PRINT_OP:
		return evaluate_operation(evaluation, &argument->op);
	default:
		return give_up(evaluation);
	}
}

bool trace_guard_admits(const struct trace_guard *guard, const struct trace_format *format,
			const struct sample *sample)
{
	struct evaluation evaluation = { .format = format, .sample = sample };

	vector_each(condition, guard) {
		uint64_t value = evaluate(&evaluation, condition->expression);

		if (evaluation.is_unsure || value < condition->least || value > condition->most)
			return false;
	}
	return true;
}
