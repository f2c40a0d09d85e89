#include "ui/flamegraph/flamegraph.h"
#include "cmd/common/query_options.h"

enum {
	LEAST_WIDTH = 600,
	GREATEST_WIDTH = 100000,
	GREATEST_MIN_WIDTH = 100,
};

struct options {
	struct flamegraph_options picture;
	const char *min_width;
};

#define AT(member) offsetof(struct options, member)

static const struct cli_option option_group[] = {
	{ "reverse", 0, CLI_FLAG, AT(picture.reverse), NULL,
	  "merge stacks from the sampled function towards its callers" },
	{ "icicle", 0, CLI_FLAG, AT(picture.icicle), NULL, "hang the stacks from the top" },
	{ "chart", 0, CLI_FLAG, AT(picture.chart), NULL,
	  "lay each thread's stacks out in time order" },
	{ "title", 0, CLI_STRING, AT(picture.title), CLI_VALUE("TEXT"),
	  "the heading (default: the input's name)" },
	{ "width", 0, CLI_COUNT, AT(picture.width), CLI_VALUE("PIXELS"),
	  "of the picture (default: 1200)" },
	{ "min-width", 0, CLI_STRING, AT(min_width), CLI_VALUE("PIXELS"),
	  "draw thinner frames together, as one (default: 0.5; in a chart, 2)" },
	{ 0 },
};

static struct error *check_options(struct options *options)
{
	struct flamegraph_options *picture = &options->picture;
	char *end;

	if (picture->chart && picture->reverse)
		return error_new("--chart does not merge stacks, so --reverse does not apply; "
				 "--icicle turns it upside down");
	if (picture->width < LEAST_WIDTH || picture->width > GREATEST_WIDTH)
		return error_new("--width: give from %d to %d pixels", LEAST_WIDTH, GREATEST_WIDTH);
	if (picture->chart)  // merges nothing, and so has many more frames
		picture->min_width = 2;
	if (!options->min_width)
		return NULL;
	picture->min_width = strtod(options->min_width, &end);
	if (*end || end == options->min_width ||
	    !(picture->min_width >= 0 && picture->min_width <= GREATEST_MIN_WIDTH))
		return error_new("--min-width: '%s' is not from 0 to %d pixels", options->min_width,
				 GREATEST_MIN_WIDTH);
	return NULL;
}

struct error *flamegraph_command(struct invocation *invocation)
{
	struct options options = { .picture = FLAMEGRAPH_DEFAULTS };
	const struct cli_group groups[] = PROFILE_GROUPS(invocation, { option_group, &options },
							 { base_option_group, invocation });
	struct error *error = cli_parse(&(struct cli){ .groups = groups }, invocation);

	if (error || invocation->asked_for_help)
		return error;
	if (options.picture.chart && invocation->given.base.count)
		return error_new(
			"--chart cannot show --base: the times of two runs do not line up");
	invocation->query.comparison.skips_base_times = true;
	flamegraph_request(&options.picture, &invocation->query.needs);
	error = check_options(&options) ?: ask_for_stacks(invocation);
	return error
		       ?: flamegraph_write(&options.picture, &invocation->answer.subject,
					   invocation_output(invocation));
}
