/** Copies a profile as its plan says, merging what has become equal. */
#include "util/compare/matching_plan.h"

struct rebuild {
	const struct matching_plan *plan;
	const struct profile *source;
	struct profile *target;
	struct u32_vector dsos, stacks, label_sets;  // the target's id for each of the source's
	// A frame becomes one piece, and one more for each function lifted out: outermost first.
	struct u32_vector pieces, first_piece;
	// Frames are also told apart by their lines, as f+4 and f.cold+4 now look alike.
	struct interner frame_keys;
	struct u64_vector key;
};

static void copy_dsos(struct rebuild *rebuild)
{
	vector_each(dso, &rebuild->source->dsos) {
		side_set sides = rebuild->plan->build_sides[dso - rebuild->source->dsos.items];
		struct profile_dso copy = { dso->name, dso->path, .kind = dso->kind,
					    .is_one_build = sides == rebuild->plan->all_sides };

		vector_push(&rebuild->dsos, profile_add_dso(rebuild->target, copy).n);
	}
}

static void add_piece(struct rebuild *rebuild, struct frame frame, const struct source_line *lines,
		      size_t count)
{
	struct profile *target = rebuild->target;
	struct u64_vector *key = &rebuild->key;

	key->count = 0;
	vector_push(key, frame.offset);
	vector_push(key, (uint64_t)frame.dso.n << 32 | frame.function.n);
	vector_push(key, (uint64_t)frame.cpumode << 1 | frame.is_return);
	for (size_t i = 0; i < count; i++) {
		vector_push(key, (uintptr_t)lines[i].function);
		vector_push(key, (uintptr_t)lines[i].file);
		vector_push(key, lines[i].line);
		vector_push(key, i + 1 < count ? (uintptr_t)lines[i].linkage : 0);
	}

	frame_id id = { 1 + interner_add(&rebuild->frame_keys, key->items,
					 key->count * sizeof(*key->items)) };

	if (id.n == target->frames.count) {
		vector_push(&target->frames, frame);
		profile_set_lines(target, id, lines, count);
	}
	vector_push(&rebuild->pieces, id.n);
}

static void copy_frame(struct rebuild *rebuild, const struct frame *from)
{
	const struct profile *source = rebuild->source;
	struct frame frame = { .dso.n = rebuild->dsos.items[from->dso.n],
			       .cpumode = from->cpumode };

	if (!from->function.n) {
		add_piece(rebuild, frame, NULL, 0);
		return;
	}

	struct function function = *frame_function(source, from);
	struct source_line lines[MAX_INLINE_DEPTH];
	size_t end = from->line_count;

	for (size_t level = 0; level < end; level++) {
		lines[level] = *frame_line(source, from, level);
		lines[level].function = frame_name_at(source, from, level);
		lines[level].file = aliases_resolve(&rebuild->plan->files, lines[level].file);
	}
	frame.offset = from->offset - function.start;
	frame.is_return = from->is_return;
	function.dso = frame.dso;
	function.start = 0;
	for (;;) {
		size_t start = end ? end - 1 : 0;

		while (start && !rebuild->plan->lifted_as[from->first_line + start - 1].n)
			start--;
		frame.function = profile_add_function(rebuild->target, function);
		add_piece(rebuild, frame, lines + start, end - start);
		if (!start)
			return;
		end = start;
		function = source->functions
				   .items[rebuild->plan->lifted_as[from->first_line + end - 1].n];
		function.dso = frame.dso;
		function.start = 0;
		frame.offset = 0;
		frame.is_return = false;
	}
}

static size_t piece_count(const struct rebuild *rebuild, frame_id frame)
{
	return rebuild->first_piece.items[frame.n + 1] - rebuild->first_piece.items[frame.n];
}

static frame_id innermost_piece(const struct rebuild *rebuild, frame_id frame)
{
	return (frame_id){ rebuild->pieces.items[rebuild->first_piece.items[frame.n + 1] - 1] };
}

/** Whether the call from @caller to @callee, both of the source, stays within one function. */
static bool continues_caller(const struct rebuild *rebuild, frame_id caller, frame_id callee)
{
	function_id from = profile_frame(rebuild->source, caller)->function;
	function_id to = profile_frame(rebuild->source, callee)->function;
	frame_id outermost = { rebuild->pieces.items[rebuild->first_piece.items[callee.n]] };

	if (rebuild->plan->is_exact || !to.n ||
	    profile_frame(rebuild->target, innermost_piece(rebuild, caller))->function.n !=
		    profile_frame(rebuild->target, outermost)->function.n)
		return false;
	if (piece_count(rebuild, caller) > 1)
		return rebuild->plan->roles[to.n] == ROLE_FRAGMENT;
	if (rebuild->plan->roles[to.n] == ROLE_FRAGMENT)
		return from.n != to.n;
	// A name that was stored bare hides whether it is a fragment, so a call between two
	// namesakes is taken for one.
	return from.n != to.n && rebuild->plan->roles[to.n] == ROLE_UNKNOWN &&
	       rebuild->plan->roles[from.n] == ROLE_UNKNOWN;
}

/** The target's stack for a call of the source, whose caller has been copied. */
static stack_id copy_call(struct rebuild *rebuild, struct stack_node node)
{
	stack_id stack = { rebuild->stacks.items[node.caller.n] };
	const uint32_t *first = &rebuild->first_piece.items[node.frame.n];

	if (continues_caller(rebuild, profile_stack(rebuild->source, node.caller).frame,
			     node.frame))
		stack = profile_stack(rebuild->target, stack).caller;
	for (uint32_t piece = first[0]; piece < first[1]; piece++)
		stack = profile_add_call(rebuild->target, stack,
					 (frame_id){ rebuild->pieces.items[piece] });
	return stack;
}

static uint64_t copy_label(struct rebuild *rebuild, const struct label *label, uint64_t value)
{
	if (value == LABEL_ABSENT || label->type == LABEL_NUMBER)
		return value;
	if (label->type == LABEL_FRAME)
		return innermost_piece(rebuild, (frame_id){ value }).n;

	const char *text = interner_get(&rebuild->source->strings, value);

	return interner_add_string(
		&rebuild->target->strings,
		is_comm_label(label) ? aliases_resolve(&rebuild->plan->comms, text) : text);
}

static void copy_labels(struct rebuild *rebuild)
{
	const struct profile *source = rebuild->source;
	AUTO_FREE uint64_t *values = xcalloc(source->labels.count + 1, sizeof(*values));

	vector_each(label, &source->labels)
		profile_add_label(rebuild->target, *label);
	for (uint32_t set = 0; set < interner_count(&source->label_sets); set++) {
		for (size_t i = 0; i < source->labels.count; i++)
			values[i] =
				copy_label(rebuild, &source->labels.items[i],
					   profile_label(source, (labels_id){ set }, (ptrdiff_t)i));
		vector_push(&rebuild->label_sets, profile_add_label_set(rebuild->target, values).n);
	}
}

static stack_id stack_of_entry(struct rebuild *rebuild, const struct entry *entry)
{
	struct stack_node top = profile_stack(rebuild->source, entry->stack);
	bool is_in_top = profile_frame(rebuild->source, top.frame)->function.n ==
			 profile_frame(rebuild->source, entry->leaf)->function.n;
	bool is_split = piece_count(rebuild, entry->leaf) > 1 ||
			(is_in_top && piece_count(rebuild, top.frame) > 1);

	if (!entry->stack.n || top.frame.n == entry->leaf.n || !is_split)
		return (stack_id){ rebuild->stacks.items[entry->stack.n] };
	// The stack was taken a little after the sample, perhaps in another inlined function.
	return copy_call(rebuild,
			 (struct stack_node){ is_in_top ? top.caller : entry->stack, entry->leaf });
}

static void copy_entries(struct rebuild *rebuild)
{
	vector_each(entry, &rebuild->source->entries) {
		struct entry copy = *entry;

		copy.leaf = innermost_piece(rebuild, entry->leaf);
		copy.stack = stack_of_entry(rebuild, entry);
		copy.labels.n = rebuild->label_sets.items[entry->labels.n];
		profile_add_entry(rebuild->target, copy);
	}
}

void matching_rebuild(const struct matching_plan *plan, struct profile *target)
{
	const struct profile *source = plan->profile;
	struct rebuild rebuild = { .plan = plan, .source = source, .target = target };

	target->lost_records = source->lost_records;
	target->is_incomplete = source->is_incomplete;
	target->counts_branches = source->counts_branches;
	vector_each(event, &source->events)
		profile_add_event(target, *event);
	copy_dsos(&rebuild);
	// "None" is 0 in both profiles.
	vector_push(&rebuild.first_piece, 0);
	vector_push(&rebuild.pieces, 0);
	vector_push(&rebuild.stacks, 0);
	for (size_t i = 1; i < source->frames.count; i++) {
		vector_push(&rebuild.first_piece, rebuild.pieces.count);
		copy_frame(&rebuild, &source->frames.items[i]);
	}
	vector_push(&rebuild.first_piece, rebuild.pieces.count);
	for (size_t i = 1; i < source->stacks.count; i++)
		vector_push(&rebuild.stacks, copy_call(&rebuild, source->stacks.items[i]).n);
	copy_labels(&rebuild);
	copy_entries(&rebuild);
	vector_fini(&rebuild.dsos);
	vector_fini(&rebuild.stacks);
	vector_fini(&rebuild.label_sets);
	vector_fini(&rebuild.pieces);
	vector_fini(&rebuild.first_piece);
	interner_fini(&rebuild.frame_keys);
	vector_fini(&rebuild.key);
}
