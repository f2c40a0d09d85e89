#include "util/annotate/hot_functions.h"

#include <sys/param.h>

/** The stacks and the entries as one tree. Items are numbered as stacks, and then as entries. */
struct item {
	uint32_t parent, child, sibling;  // 0 is the root, or none
	frame_id frame;
	struct weight weight;  // of the event that is being laid out
};

struct layout {
	struct hot_functions *hot;
	struct item *items;
	size_t item_count;
	size_t *places;	 // of each function in the list, plus 1
	uint64_t next_sample;
	bool ranks;  // or else only the functions that have places count
	bool keeps_hits;
};

/** The stack of the callers of the entry's own function. */
static stack_id callers_of(const struct profile *profile, const struct entry *entry)
{
	struct stack_node top = profile_stack(profile, entry->stack);
	const struct frame *leaf = profile_frame(profile, entry->leaf);
	const struct frame *innermost = profile_frame(profile, top.frame);
	bool is_leaf = top.frame.n && leaf->function.n == innermost->function.n &&
		       leaf->dso.n == innermost->dso.n;

	return is_leaf ? top.caller : entry->stack;
}

/** Links the items that have samples of @event. A parent's number is lower than its children's. */
static void link_items(struct layout *layout, uint32_t event)
{
	const struct profile *profile = layout->hot->profile;
	struct item *items = layout->items, *next = items;

	vector_each(node, &profile->stacks)
		*next++ = (struct item){ node->caller.n, .frame = node->frame };
	vector_each(entry, &layout->hot->selection->entries)
		*next++ = entry->event != event
				  ? (struct item){ 0 }
				  : (struct item){ callers_of(profile, entry).n,
						   .frame = entry->leaf, .weight = entry->weight };
	for (size_t i = layout->item_count - 1; i; i--) {
		struct item *parent = &items[items[i].parent];

		if (!items[i].weight.samples)
			continue;
		weight_add(&parent->weight, items[i].weight);
		items[i].sibling = parent->child;
		parent->child = i;
	}
}

static void add_hit(struct layout *layout, const struct item *item, uint32_t column)
{
	struct hot_functions *hot = layout->hot;
	const struct frame *frame = profile_frame(hot->profile, item->frame);
	const struct function *function = frame_function(hot->profile, frame);
	size_t *place = &layout->places[frame->function.n];

	if (!function || (!*place && !layout->ranks))
		return;
	if (!*place) {
		vector_push(&hot->all, (struct hot_function){ .function = function });
		*place = hot->all.count;
	}

	struct hot_function *owner = &hot->all.items[*place - 1];
	struct hit hit = { frame->offset, layout->next_sample, item->weight,
			   column,	  !item->child,	       frame->is_return };
	double share =
		(double)item->weight.period / (double)(hot_event_total(hot, column).period ?: 1);

	if (layout->keeps_hits)
		vector_push(&owner->hits, hit);
	if (!layout->ranks)
		return;
	owner->has_own_samples |= hit.is_own;
	owner->heat += hit.is_own ? share : 0;
	owner->total_heat += hit_is_new(&hit, &owner->counted) ? share : 0;
}

static void lay_out(struct layout *layout, uint32_t column)
{
	const struct item *items = layout->items;

	link_items(layout, layout->hot->events.items[column]);
	for (uint32_t at = items->child; at;) {
		add_hit(layout, &items[at], column);
		if (items[at].child) {
			at = items[at].child;
			continue;
		}
		layout->next_sample += items[at].weight.samples;
		while (at && !items[at].sibling)
			at = items[at].parent;
		at = items[at].sibling;
	}
}

static int compare_heat(const void *left, const void *right, UNUSED void *context)
{
	const struct hot_function *a = left, *b = right;

	return COMPARE(b->heat, a->heat) ?: COMPARE(b->has_own_samples, a->has_own_samples) ?: COMPARE(b->total_heat, a->total_heat) ?: COMPARE(a->function, b->function);
}

static void lay_out_events(struct layout layout)
{
	const struct hot_functions *hot = layout.hot;
	size_t count = hot->profile->stacks.count + hot->selection->entries.count;
	AUTO_FREE struct item *items = xcalloc(count, sizeof(*items));

	layout.items = items;
	layout.item_count = count;
	for (uint32_t column = 0; column < hot->events.count; column++)
		lay_out(&layout, column);
}

static void rank(struct hot_functions *hot, const struct profile *profile,
		 const struct selection *selection, bool keeps_hits)
{
	AUTO_FREE size_t *places = xcalloc(profile->functions.count, sizeof(*places));

	*hot = (struct hot_functions){ .profile = profile, .selection = selection };
	for (uint32_t event = 0; event < profile->events.count; event++)
		if (selection->shown.items[event].samples)
			vector_push(&hot->events, event);
	lay_out_events(
		(struct layout){ hot, .places = places, .ranks = true, .keeps_hits = keeps_hits });
	vector_sort(&hot->all, compare_heat, NULL);
}

void hot_functions_init(struct hot_functions *hot, const struct profile *profile,
			const struct selection *selection)
{
	rank(hot, profile, selection, true);
}

void hot_functions_rank(struct hot_functions *hot, const struct profile *profile,
			const struct selection *selection)
{
	rank(hot, profile, selection, false);
}

void hot_functions_add_hits(struct hot_functions *hot, size_t first, size_t count)
{
	const struct profile *profile = hot->profile;
	AUTO_FREE size_t *places = xcalloc(profile->functions.count, sizeof(*places));

	for (size_t i = first; i < first + count; i++)
		places[hot->all.items[i].function - profile->functions.items] = i + 1;
	lay_out_events((struct layout){ hot, .places = places, .keeps_hits = true });
}

void hot_functions_fini(struct hot_functions *hot)
{
	vector_each(function, &hot->all)
		vector_fini(&function->hits);
	vector_fini(&hot->all);
	vector_fini(&hot->events);
}

static bool mark(const struct hot_functions *hot, const char *name, bool exactly, bool *marks)
{
	bool found = false;

	for (size_t i = 0; i < hot->all.count; i++) {
		const struct function *own = hot->all.items[i].function;

		if (exactly ? identity_has_name(identity_names(hot->profile, own), name)
			    : strstr(own->name, name) != NULL)
			found = marks[i] = true;
	}
	return found;
}

/** Of any event, and with the function's callees if @is_total. */
static double greatest_percent(const struct hot_functions *hot, const struct hot_function *function,
			       bool is_total)
{
	AUTO_FREE uint64_t *periods = xcalloc(hot->events.count, sizeof(*periods));
	uint64_t counted = 0;
	double most = 0;

	vector_each(hit, &function->hits)
		if (is_total ? hit_is_new(hit, &counted) : hit->is_own)
			periods[hit->column] += hit->weight.period;
	for (size_t i = 0; i < hot->events.count; i++)
		most = MAX(most, 100.0 * (double)periods[i] /
					 (double)(hot_event_total(hot, i).period ?: 1));
	return most;
}

struct error *hot_functions_keep(struct hot_functions *hot, const struct string_vector *names,
				 double least_percent)
{
	AUTO_FREE bool *marks = xcalloc(hot->all.count, sizeof(*marks));
	size_t kept = 0;

	for (size_t i = 0; i < hot->all.count && !names->count; i++)
		marks[i] = hot->all.items[i].has_own_samples;
	vector_each(name, names)
		if (!mark(hot, *name, true, marks) && !mark(hot, *name, false, marks))
			return error_new("no function on a sampled stack has '%s' in its name",
					 *name);
	for (size_t i = 0; i < hot->all.count; i++)
		if (marks[i] &&
		    greatest_percent(hot, &hot->all.items[i], names->count) >= least_percent)
			hot->all.items[kept++] = hot->all.items[i];
		else
			vector_fini(&hot->all.items[i].hits);
	hot->all.count = kept;
	return NULL;
}
