#include "util/compare/matching.h"

#include "util/compare/matching_plan.h"
#include "util/profile/identity.h"

static void find_label_frames(struct matching_plan *plan)
{
	const struct profile *profile = plan->profile;

	vector_each(label, &profile->labels) {
		if (label->type != LABEL_FRAME)
			continue;
		for (uint32_t set = 0; set < interner_count(&profile->label_sets); set++) {
			uint64_t frame = profile_label(profile, (labels_id){ set },
						       label - profile->labels.items);

			if (frame != LABEL_ABSENT)
				plan->frames[frame].sides |= plan->label_sides[set];
		}
	}
}

static void find_frames(struct matching_plan *plan)
{
	const struct profile *profile = plan->profile;
	AUTO_FREE struct presence *stacks = xcalloc(profile->stacks.count, sizeof(*stacks));

	vector_each(entry, &profile->entries) {
		struct presence own = { side_bit(plan->side_of_event[entry->event]),
					entry->weight.samples, entry->weight.period };

		plan->all_sides |= own.sides;
		plan->label_sides[entry->labels.n] |= own.sides;
		presence_add(&stacks[entry->stack.n], own);
		if (entry->leaf.n != profile_stack(profile, entry->stack).frame.n)
			presence_add(&plan->frames[entry->leaf.n], own);
	}
	for (size_t i = profile->stacks.count - 1; i > 0; i--) {
		struct stack_node node = profile->stacks.items[i];

		presence_add(&stacks[node.caller.n], stacks[i]);
		presence_add(&plan->frames[node.frame.n], stacks[i]);
	}
	find_label_frames(plan);
}

static void find_dsos(struct matching_plan *plan)
{
	const struct profile *profile = plan->profile;
	AUTO(interner_fini) struct interner builds = { 0 };
	AUTO_FREE side_set *sides = xcalloc(profile->dsos.count, sizeof(*sides));

	for (size_t i = 1; i < profile->frames.count; i++)
		plan->dso_sides[profile->frames.items[i].dso.n] |= plan->frames[i].sides;
	// The first pass gathers each build's sides, and the second hands them all out.
	for (int pass = 0; pass < 2; pass++) {
		for (size_t i = 0; i < profile->dsos.count; i++) {
			const struct build_id *id = &profile->dsos.items[i].build_id;

			if (id->size)
				plan->build_sides[i] =
					sides[interner_add(&builds, id->bytes, id->size)] |=
					plan->dso_sides[i];
		}
	}
}

static void plan_init(struct matching_plan *plan, struct profile *profile, bool is_exact)
{
	*plan = (struct matching_plan){
		.profile = profile,
		.is_exact = is_exact,
		.frames = xcalloc(profile->frames.count, sizeof(struct presence)),
		.label_sides = xcalloc(interner_count(&profile->label_sets), sizeof(side_set)),
		.dso_sides = xcalloc(profile->dsos.count, sizeof(side_set)),
		.build_sides = xcalloc(profile->dsos.count, sizeof(side_set)),
		.roles = xcalloc(profile->functions.count, sizeof(enum clone_role)),
		.lifted_as = xcalloc(profile->lines.count + 1, sizeof(function_id)),
	};
}

static void plan_fini(struct matching_plan *plan)
{
	free(plan->frames);
	free(plan->label_sides);
	free(plan->dso_sides);
	free(plan->build_sides);
	free(plan->roles);
	free(plan->lifted_as);
	vector_fini(&plan->names);
	u64_map_fini(&plan->plain_names);
	aliases_fini(&plan->files);
	aliases_fini(&plan->comms);
}

void match_builds(struct profile *profile, const uint32_t *side_of_event,
		  struct matching_options options)
{
	identity_share_symbols(profile);

	AUTO(profile_fini) struct profile source = *profile;
	AUTO(plan_fini) struct matching_plan plan;

	plan_init(&plan, &source, options.is_exact);
	plan.side_of_event = side_of_event;
	find_frames(&plan);
	find_dsos(&plan);
	if (!options.is_exact) {
		match_dsos(&plan);
		match_source_files(&plan);
	}
	match_identities(&plan);
	if (!options.is_exact)
		match_functions(&plan);
	profile_init(profile);
	matching_rebuild(&plan, profile);
}
