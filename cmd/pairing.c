#include "cmd/pairing.h"

#include "util/aggregate/sample_pass.h"

const struct cli_option pair_option_group[] = {
	{ "start", 0, CLI_STRING, offsetof(struct pair_options, start), CLI_VALUE("EVENT"),
	  "the event that begins a call (default: system calls and probes)" },
	{ "end", 0, CLI_STRING, offsetof(struct pair_options, end), CLI_VALUE("EVENT"),
	  "the event that ends it" },
	{ "key", 0, CLI_STRING, offsetof(struct pair_options, key), CLI_VALUE("FIELDS"),
	  "pair them by these fields, and not by thread" },
	{ 0 },
};

#define AT(member) offsetof(struct call_filter_options, member)

const struct cli_option call_filter_option_group[] = {
	{ "comms", 'c', CLI_STRING, AT(lists[FILTER_COMM]), CLI_NAME_LIST,
	  "count only these commands; file://PATH reads a list" },
	{ "pid", 0, CLI_STRING, AT(lists[FILTER_PID]), CLI_NAME_LIST,
	  "count only these processes" },
	{ "tid", 0, CLI_STRING, AT(lists[FILTER_TID]), CLI_NAME_LIST, "count only these threads" },
	{ "time", 0, CLI_STRING, AT(times), CLI_VALUE("RANGES"),
	  "count only START,STOP in seconds, or 10%/2, or 0%-10%" },
	{ 0 },
};

struct error *pairing_input_open(struct pairing_input *opened, struct invocation *invocation,
				 const struct input_options *input, const struct pair_options *pair,
				 const struct call_filter_options *filter)
{
	opened->options = (struct pairing_options){ pair->start,     pair->end,	      pair->key,
						    &opened->filter, &opened->window, false };
	if (!pair->start != !pair->end || (pair->key && !pair->start))
		return error_new("--start and --end go together, and --key needs both");

	struct error *error = filter_parse(&opened->filter, filter->lists)
				      ?: input_open(invocation, input, false, &opened->replay);

	return error
		       ?: sample_pass_window(&opened->replay,
					     &(struct request){ .times = filter->times },
					     &opened->window);
}

void pairing_input_fini(struct pairing_input *opened)
{
	replay_fini(&opened->replay);
	filter_fini(&opened->filter);
	window_fini(&opened->window);
}
