#include "util/profile/partial_root.h"

static stack_id append_stack(struct profile *profile, stack_id caller, frame_id frame)
{
	vector_push(&profile->stacks, (struct stack_node){ caller, frame });
	return (stack_id){ profile->stacks.count - 1 };
}

static stack_id add_root(struct profile *profile)
{
	struct frame frame = {
		.function = profile_add_function(profile,
						 (struct function){ .name = PARTIAL_ROOT_NAME }),
		.cpumode = PERF_RECORD_MISC_USER,
	};

	vector_push(&profile->frames, frame);
	return append_stack(profile, (stack_id){ 0 }, (frame_id){ profile->frames.count - 1 });
}

void profile_gather_partial_stacks(struct profile *profile)
{
	// Whole stacks may share nodes with partial ones, so those are copied and not moved.
	AUTO_FREE stack_id *copies = xcalloc(profile->stacks.count, sizeof(*copies));
	AUTO_VECTOR struct u32_vector uncopied = { 0 };

	vector_each(entry, &profile->entries) {
		stack_id stack = entry->stack;

		if (!entry->is_partial)
			continue;
		if (!copies[0].n)
			copies[0] = add_root(profile);
		for (; !copies[stack.n].n; stack = profile_stack(profile, stack).caller)
			vector_push(&uncopied, stack.n);
		while (uncopied.count) {
			stack.n = vector_pop(&uncopied);

			struct stack_node node = profile_stack(profile, stack);

			copies[stack.n] = append_stack(profile, copies[node.caller.n], node.frame);
		}
		entry->stack = copies[entry->stack.n];
	}
}
