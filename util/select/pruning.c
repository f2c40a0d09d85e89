#include "util/select/pruning.h"

void pruning_of_frame(const struct filter *filter, struct frame_names names,
		      const struct source_line *lines, size_t line_count,
		      struct pruned_frame *result)
{
	line_count = min_u64(line_count, MAX_INLINE_DEPTH);

	bool unfolds = filter->sites.inlines && names.symbol.name && line_count > 1;
	size_t levels = unfolds ? line_count : 1;
	struct function_names real = names.symbol;
	bool is_any_left = false;

	result->marks = result->line_count = 0;
	for (size_t level = 0; level < levels; level++) {
		bool is_real = level + 1 == levels;
		const struct source_line *line =
			line_count ? &lines[is_real ? line_count - 1 : level] : NULL;

		names.symbol = is_real ? real : source_line_names(line);
		names.file = line ? line->file : NULL;

		uint32_t marks = filter_marks(filter, filter->on_calls, names);

		if (marks & MARK(FILTER_IGNORE_CALLEES)) {
			is_any_left = false;
			result->line_count = 0;
		}
		result->marks |= marks & ~MARK(FILTER_HIDE);
		result->has_new_function = marks & MARK(FILTER_HIDE) && is_any_left;
		is_any_left |= !(marks & MARK(FILTER_HIDE));
		if (unfolds && !(marks & MARK(FILTER_HIDE)))
			result->lines[result->line_count++] = *line;
	}
	for (; !unfolds && result->line_count < line_count; result->line_count++)
		result->lines[result->line_count] = lines[result->line_count];
	result->marks |= is_any_left ? 0 : MARK(FILTER_HIDE);
}

static uint32_t prune_frame(const struct filter *filter, struct profile *profile, frame_id id)
{
	struct frame *frame = &profile->frames.items[id.n];
	struct pruned_frame left;

	pruning_of_frame(filter, filter_site_names(profile, (struct site){ id, WHOLE_FRAME }),
			 frame->line_count ? frame_line(profile, frame, 0) : NULL,
			 frame->line_count, &left);
	if (left.marks & MARK(FILTER_HIDE) || left.line_count == frame->line_count)
		return left.marks;
	profile_set_lines(profile, id, left.lines, left.line_count);
	if (left.has_new_function) {
		struct function_names names = source_line_names(&left.lines[left.line_count - 1]);

		frame->function = profile_add_function(
			profile, (struct function){ names.name, frame->dso,
						    .linkage = names.linkage ?: names.name,
						    .unit = names.unit });
	}
	return left.marks;
}

struct pruned_stack {
	stack_id left;
	uint32_t marks;
};

void pruning_apply(const struct filter *filter, struct profile *profile)
{
	AUTO_FREE uint32_t *marks = xcalloc(profile->frames.count, sizeof(*marks));
	AUTO_FREE struct pruned_stack *stacks = xcalloc(profile->stacks.count, sizeof(*stacks));

	for (frame_id id = { 0 }; id.n < profile->frames.count; id.n++)
		marks[id.n] = prune_frame(filter, profile, id);
	// A caller comes before its callees, so each node is linked anew where it lies.
	for (uint32_t i = 1; i < profile->stacks.count; i++) {
		struct stack_node *node = &profile->stacks.items[i];
		struct pruned_stack caller = stacks[node->caller.n];
		bool goes = caller.marks & MARK(FILTER_IGNORE_CALLEES) ||
			    marks[node->frame.n] & MARK(FILTER_HIDE);

		node->caller = caller.left;
		stacks[i] = (struct pruned_stack){ goes ? caller.left : (stack_id){ i },
						   caller.marks | marks[node->frame.n] };
	}
	vector_each(entry, &profile->entries) {
		struct pruned_stack stack = stacks[entry->stack.n];
		bool loses_leaf = stack.marks & MARK(FILTER_IGNORE_CALLEES) ||
				  marks[entry->leaf.n] & MARK(FILTER_HIDE);

		entry->is_hidden = !pruning_shows(filter, stack.marks | marks[entry->leaf.n]) ||
				   (loses_leaf && !stack.left.n);
		entry->stack = stack.left;
		if (loses_leaf && stack.left.n)
			entry->leaf = profile_stack(profile, stack.left).frame;
	}
}
