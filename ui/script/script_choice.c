#include "ui/script/script_choice.h"

void script_choice_take_addresses(struct script_choice *choice, const char **list)
{
	AUTO_FREE char *copy = xstrdup(*list ?: "");

	for (char *rest = copy, *item, *end; (item = list_next(&rest, "<>()"));) {
		uint64_t address = strtoull(item, &end, 16);

		if (!strncasecmp(item, "0x", 2) && !*end)
			vector_push(&choice->addresses, address);
		else
			interner_add_string(&choice->functions, item);
	}
	if (choice->addresses.count)
		*list = NULL;
}

void script_choice_add_last_callers(struct script_choice *choice, const char *list)
{
	AUTO_FREE char *copy = xstrdup(list ?: "");

	for (char *rest = copy, *item; (item = list_next(&rest, "<>()"));)
		interner_add_string(&choice->last_callers, item);
}

void script_choice_fini(struct script_choice *choice)
{
	vector_fini(&choice->addresses);
	interner_fini(&choice->functions);
	interner_fini(&choice->last_callers);
}

static bool is_listed(const struct interner *list, const struct named_frame *frame)
{
	return frame->symbol.name && interner_has_string(list, frame->symbol.name);
}

static bool is_chosen(const struct script_choice *choice, struct sample_view *view)
{
	const struct named_frame *leaf = frame_namer_get(&view->namer, view->leaf);
	uint64_t range = choice->range ?: 1;

	vector_each(address, &choice->addresses)
		if (view->leaf.address - *address < range || leaf->place.offset - *address < range)
			return true;
	return is_listed(&choice->functions, leaf);
}

bool script_choice_apply(const struct script_choice *choice, struct sample_view *view)
{
	if (choice->addresses.count && !is_chosen(choice, view))
		return false;
	for (size_t i = 0; interner_count(&choice->last_callers) && i < view->call_count; i++) {
		if (is_listed(&choice->last_callers,
			      frame_namer_get(&view->namer, view->calls[i]))) {
			view->call_count = i + 1;
			view->hangs_from_partial_root = false;
		}
	}
	return true;
}
