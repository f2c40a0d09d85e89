#include "cmd/common/task_options.h"

#define AT(member) offsetof(struct invocation, member)

const struct cli_option task_option_group[] = {
	{ "pid", 'p', CLI_STRING, AT(given.tests[FILTER_PID]), CLI_NAME_LIST,
	  "show only these processes" },
	{ "tid", 't', CLI_STRING, AT(given.tests[FILTER_TID]), CLI_NAME_LIST,
	  "show only these threads" },
	{ "comms", 0, CLI_STRING, AT(given.tests[FILTER_COMM]), CLI_NAME_LIST,
	  "show only these commands; file://PATH reads a list" },
	{ "cpu", 'C', CLI_STRING, AT(query.filter.cpus), CLI_VALUE("LIST", .joint = ","),
	  "count only these CPUs, such as 0,2-5" },
	{ "time", 0, CLI_STRING, AT(query.filter.times), CLI_VALUE("RANGES", .joint = " "),
	  "count only START,STOP in seconds, or 10%/2, or 0%-10%" },
	{ 0 },
};
