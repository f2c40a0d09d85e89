/** The options that choose which samples to show and how their stacks unfold. */
#pragma once

#include "cmd/cli/cli.h"
#include "util/select/selection.h"
#include "util/select/sites.h"

/** A zeroed struct holds the defaults. */
struct view_options {
	const char *lists[FILTER_KINDS];
	const char *times, *cpus;
	bool off_cpu;
	const char *percentage;
	bool hide_unresolved;
	const char *parent;
	bool exclude_other;

	enum cli_choice inlines;
	uint64_t max_stack, skip_inner;
	bool partial_root;
};

/** For a command that shows no stacks: refuses the options that would only change how they look. */
MUST_CHECK struct error *view_refuse_stack_options(const struct view_options *options,
						   const char *command);

extern const struct cli_option view_option_group[];
/** For the commands that show samples as they came, and no shares: all but the first option. */
#define SAMPLE_OPTION_GROUP (view_option_group + 1)
/** For the commands that work on a profile. It fills a struct view_options too. */
extern const struct cli_option off_cpu_option_group[];

/** The options in the form that the analysis takes. It points into itself, so it must not move. */
struct view {
	struct selection_options selection;
	struct site_options sites;
	struct filter filter;
	regex_t parent;
};

/** Also adds what the view needs to @request. Call view_fini() whether or not it succeeds. */
MUST_CHECK struct error *view_init(struct view *view, const struct view_options *options,
				   bool needs_parent, struct request *request);
void view_fini(struct view *view);

/** Makes the changes that @options ask for to a finished profile, and selects from it. */
void view_select(const struct view *view, const struct view_options *options,
		 struct profile *profile, struct diagnostics *diagnostics,
		 struct selection *selection);
