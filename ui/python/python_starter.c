/** The script that `script -g python` writes. */
#include "ui/python/python.h"

#include <ctype.h>

#include "util/tracepoint/trace_names.h"

static const char opening[] =
	"# Handlers for 'perfsift script -s', which 'perf script -s' runs too.\n"
	"# See perfsift-script(1) for their arguments.\n"
	"\n"
	"NAMES = {}  # of the values of fields, by event and field\n"
	"\n\n"
	"def define_symbolic_value(event_name, field, value, name):\n"
	"    NAMES.setdefault((event_name, field), {})[value] = name\n"
	"\n\n"
	"define_flag_value = define_symbolic_value\n"
	"\n\n"
	"def symbol_str(event_name, field, value):\n"
	"    return NAMES.get((event_name, field), {}).get(value, value)\n"
	"\n\n"
	"def flag_str(event_name, field, value):\n"
	"    flags = NAMES.get((event_name, field), {}).items()\n"
	"    return \"|\".join(name for bits, name in flags if bits and value & bits == bits) or value\n"
	"\n\n"
	"def print_stack(callchain):\n"
	"    for frame in callchain:\n"
	"        print(\"\\t%x %s\" % (frame[\"ip\"], frame.get(\"sym\", {}).get(\"name\", \"[unknown]\")))\n"
	"\n\n"
	"def trace_begin():\n"
	"    print(\"in trace_begin\")\n"
	"\n\n"
	"def trace_end():\n"
	"    print(\"in trace_end\")\n"
	"\n\n"
	"def process_event(event):\n"
	"    \"\"\"Gets each sample that is not of a tracepoint.\"\"\"\n"
	"    sample = event[\"sample\"]\n"
	"    print(event[\"ev_name\"], sample[\"time\"], sample[\"tid\"], event[\"comm\"], sample[\"period\"],\n"
	"          event.get(\"symbol\", \"[unknown]\"), event.get(\"dso\", \"[unknown]\"))\n"
	"    print_stack(event[\"callchain\"])\n"
	"\n\n"
	"def trace_unhandled(event_name, context, event_fields_dict, perf_sample_dict):\n"
	"    \"\"\"Gets each sample of a tracepoint that has no handler of its own.\"\"\"\n"
	"    print(event_name, event_fields_dict)\n";

/** The words that Python or the handler itself has a use for. */
static const char taken[] =
	" False None True and as assert async await break class continue def del elif else except"
	" finally for from global if import in is lambda nonlocal not or pass raise return try while"
	" with yield print event_name context common_cpu common_secs common_nsecs common_pid"
	" common_comm common_callchain perf_sample_dict flag_str symbol_str print_stack ";

/** Names come from the recording, and must not become code. */
static bool is_identifier(const char *name)
{
	for (const char *at = name; *at; at++)
		if (*at != '_' && !(isascii(*at) && isalnum(*at)))
			return false;
	return *name && !isdigit(*name);
}

static void add_variable(const struct trace_field *field, struct text *text)
{
	AUTO_FREE char *word = xasprintf(" %s ", field->name);

	if (is_identifier(field->name))
		text_printf(text, "%s%s", field->name, strstr(taken, word) ? "_" : "");
	else
		text_printf(text, "field_at_%u", field->offset);
}

static void add_value(const struct trace_field *field, const struct trace_names *names,
		      struct text *text)
{
	const char *namer = NULL;

	vector_each(name, names)
		if (!strcmp(name->field, field->name) && is_identifier(field->name) &&
		    field->kind == TRACE_INTEGER)
			namer = name->delimiter ? "flag_str" : "symbol_str";
	text_add(text, ",\n          \"");
	add_variable(field, text);
	text_add(text, "=%s\" % ");
	if (namer)
		text_printf(text, "%s(event_name, \"%s\", ", namer, field->name);
	add_variable(field, text);
	text_add(text, namer ? ")" : "");
}

static void add_handler(const char *name, const struct tracepoints *decoder, uint32_t event,
			struct text *text)
{
	const struct trace_format *format = tracepoints_format(decoder, event);
	AUTO_VECTOR struct trace_names names = { 0 };

	trace_names_find(decoder, event, &names);
	text_printf(
		text,
		"\n\ndef %s(\n        event_name, context, common_cpu, common_secs, common_nsecs, common_pid, common_comm,\n        common_callchain, ",
		name);
	vector_each(field, &format->fields) {
		if (!field->is_common) {
			add_variable(field, text);
			text_add(text, ", ");
		}
	}
	text_add(
		text,
		"perf_sample_dict):\n    print(event_name, common_cpu, \"%d.%09d\" % (common_secs, common_nsecs), common_pid, common_comm");
	vector_each(field, &format->fields)
		if (!field->is_common)
			add_value(field, &names, text);
	text_add(text, ")\n    print_stack(common_callchain)\n");
}

void python_write_starter(const struct answer *answer, struct text *text)
{
	const struct recording *recording = answer->replay.recording;
	struct tracepoints *decoder = tracepoints_new(recording, NULL, NULL);
	AUTO(interner_fini) struct interner written = { 0 };

	text_add(text, opening);
	for (uint32_t event = 0; event < recording->events.count; event++) {
		AUTO(text_fini) struct text name = { 0 };

		python_handler_name(recording->events.items[event].name, &name);
		if (!tracepoints_format(decoder, event) || !is_identifier(text_string(&name)) ||
		    interner_has_string(&written, text_string(&name)))
			continue;
		interner_add_string(&written, text_string(&name));
		add_handler(text_string(&name), decoder, event, text);
	}
	tracepoints_free(decoder);
}
