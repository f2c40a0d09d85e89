/**
 * What the panes show. Only a job may ask for it, as the first time is slow. A result never changes
 * and lasts until panes_free(), so the main thread may read it while other jobs run.
 */
#pragma once

#include "ui/tui/flame_tree.h"
#include "ui/tui/panes.h"
#include "util/stacks/function_costs.h"

#define NO_ROUTINE UINT32_MAX

struct pane_code {
	const struct function *function;  // the profile's, or the next member
	struct function unsampled;
	struct error *error;  // why there is no annotation; or NULL
	struct annotation annotation;
};

struct panes {
	struct panes_input input;

	bool has_subject, has_costs, has_hot;
	struct subject subject;	 // its profile and selection are the input's
	struct distinct_stacks stacks;
	struct function_costs costs;
	VECTOR(struct flame_tree *) flames;

	struct hot_functions hot;
	struct annotator annotator;
	VECTOR(struct pane_code *) codes;
};

const struct function_costs *panes_costs(struct panes *panes);
const struct flame_tree *panes_flame(struct panes *panes, uint32_t event, enum chain_order order);
const struct pane_code *panes_code(struct panes *panes, const struct function *function);

/** The same for the function at @offset, sampled or not. NULL unless its name starts @label. */
const struct pane_code *panes_code_at(struct panes *panes, dso_id dso, uint64_t offset,
				      const char *label);

/** Its position among the subject's routines, or NO_ROUTINE. */
uint32_t panes_find_routine(struct panes *panes, struct pane_target target);

// These are quick, and for any thread.

/** An inlined routine is taken where it has the most samples. */
struct pane_target panes_target_of(const struct panes *panes, const struct routine *routine);

/** The one after @event that has samples, going round. */
uint32_t panes_next_event(const struct panes *panes, uint32_t event);
