#include "ui/tui/pane_data.h"

struct panes *panes_new(const struct panes_input *input)
{
	struct panes *panes = xcalloc(1, sizeof(*panes));

	panes->input = *input;
	panes->annotator = (struct annotator){
		.replay = input->replay,
		.images = input->images,
		.hot = &panes->hot,
		.is_intel = input->is_intel,
		.sources = { .prefixes = input->source_prefixes, .symfs = input->symfs },
	};
	return panes;
}

void panes_free(struct panes *panes)
{
	if (!panes)
		return;
	vector_each(code, &panes->codes) {
		error_free((*code)->error);
		annotation_fini(&(*code)->annotation);
		free(*code);
	}
	vector_fini(&panes->codes);
	annotator_fini(&panes->annotator);
	hot_functions_fini(&panes->hot);
	vector_each(tree, &panes->flames)
		flame_tree_free(*tree);
	vector_fini(&panes->flames);
	function_costs_fini(&panes->costs);
	distinct_stacks_fini(&panes->stacks);
	routines_fini(&panes->subject.routines);
	free(panes);
}

/** Makes each routine's example the site that has the most samples. */
static void choose_examples(struct routines *routines, const struct selection *selection)
{
	const struct sites *sites = &routines->sites;
	AUTO_FREE uint64_t *of_frame = xcalloc(sites->profile->frames.count, sizeof(*of_frame));
	AUTO_FREE uint64_t *most = xcalloc(routines->all.count, sizeof(*most));

	vector_each(entry, &selection->entries)
		of_frame[entry->leaf.n] += entry->weight.samples;
	for (size_t i = 0; i < sites->all.count; i++) {
		struct site site = sites->all.items[i];
		uint32_t routine = routines->of_site.items[i];

		if (of_frame[site.frame.n] > most[routine]) {
			most[routine] = of_frame[site.frame.n];
			routines->all.items[routine].example = site;
		}
	}
}

static const struct subject *subject_of(struct panes *panes)
{
	const struct panes_input *input = &panes->input;
	struct subject *subject = &panes->subject;

	if (!panes->has_subject) {
		*subject =
			(struct subject){ *input->profile, *input->selection, .jobs = input->jobs };
		routines_init(&subject->routines, input->profile, input->sites);
		choose_examples(&subject->routines, input->selection);
		panes->has_subject = true;
	}
	return subject;
}

const struct function_costs *panes_costs(struct panes *panes)
{
	if (!panes->has_costs) {
		distinct_stacks_init(&panes->stacks, subject_of(panes), SIDE_BOTH);
		function_costs_init(&panes->costs, &panes->stacks,
				    &(struct function_cost_options){ 0 });
		panes->has_costs = true;
	}
	return &panes->costs;
}

const struct flame_tree *panes_flame(struct panes *panes, uint32_t event, enum chain_order order)
{
	vector_each(tree, &panes->flames)
		if ((*tree)->layout.event == event && (*tree)->order == order)
			return *tree;
	vector_push(&panes->flames, flame_tree_new(subject_of(panes), event, order));
	return vector_last(&panes->flames);
}

static const struct pane_code *annotate(struct panes *panes, struct pane_code *code)
{
	struct hot_function sampled = { .function = code->function };

	vector_push(&panes->codes, code);
	if (!panes->input.replay) {
		code->error = error_new(
			"a stored profile or a merge of several inputs holds no code; open one recording");
		return code;
	}
	if (!panes->has_hot)
		hot_functions_init(&panes->hot, panes->input.profile, panes->input.selection);
	panes->has_hot = true;
	vector_each(hot, &panes->hot.all)
		if (hot->function == code->function)
			sampled = *hot;
	code->error = annotation_init(&code->annotation, &panes->annotator, &sampled);
	return code;
}

const struct pane_code *panes_code(struct panes *panes, const struct function *function)
{
	vector_each(known, &panes->codes)
		if ((*known)->function == function)
			return *known;

	struct pane_code *code = xcalloc(1, sizeof(*code));

	code->function = function;
	return annotate(panes, code);
}

static bool is_target(const struct profile *profile, const struct function *function, dso_id dso,
		      uint64_t offset, const char *label)
{
	return function->dso.n == dso.n && offset - function->start < function->size &&
	       starts_with(label, profile_bare_name(profile, function->name));
}

const struct pane_code *panes_code_at(struct panes *panes, dso_id dso, uint64_t offset,
				      const char *label)
{
	const struct profile *profile = panes->input.profile;
	const struct dso *origin = profile->dsos.items[dso.n].origin;
	struct symbol symbol;

	vector_each(known, &panes->codes)
		if (is_target(profile, (*known)->function, dso, offset, label))
			return *known;
	vector_each(function, &profile->functions)
		if (is_target(profile, function, dso, offset, label))
			return panes_code(panes, function);
	if (!origin || !image_symbol(annotator_image(&panes->annotator, origin), offset, &symbol) ||
	    !starts_with(label, symbol.name))
		return NULL;

	struct pane_code *code = xcalloc(1, sizeof(*code));

	code->unsampled =
		(struct function){ symbol.name, dso, .start = symbol.start, .size = symbol.size };
	code->function = &code->unsampled;
	return annotate(panes, code);
}

uint32_t panes_find_routine(struct panes *panes, struct pane_target target)
{
	const struct profile *profile = panes->input.profile;
	const struct routines *routines = &subject_of(panes)->routines;
	uint32_t real = NO_ROUTINE;

	for (size_t i = 0; i < routines->sites.all.count; i++) {
		struct site site = routines->sites.all.items[i];
		const struct frame *frame = profile_frame(profile, site.frame);

		if (!site.frame.n || frame->function.n != target.function.n ||
		    (!target.function.n && frame->dso.n != target.dso.n))
			continue;

		const char *inlined = site_inlined_name(profile, site);

		if (!inlined)
			real = routines->of_site.items[i];
		else if (target.inlined && !strcmp(inlined, target.inlined))
			return routines->of_site.items[i];
	}
	return real;
}

struct pane_target panes_target_of(const struct panes *panes, const struct routine *routine)
{
	const struct frame *frame = profile_frame(panes->input.profile, routine->example.frame);

	return (struct pane_target){ frame->dso, frame->function,
				     routine->is_inlined ? routine->name : NULL };
}

uint32_t panes_next_event(const struct panes *panes, uint32_t event)
{
	const struct selection *selection = panes->input.selection;

	for (size_t step = 1; step < selection->shown.count; step++) {
		uint32_t next = (event + step) % selection->shown.count;

		if (selection->shown.items[next].samples)
			return next;
	}
	return event;
}
