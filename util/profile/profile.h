/**
 * A profile: a count and a period for each distinct (event, leaf frame, stack, labels).
 *
 * Everything in it is interned, and referred to by id. Ids follow the order of first appearance in
 * the input, whatever the number of threads that read it, so walking a table gives the same order
 * every time. A profile owns its strings and needs neither the recording nor the binaries.
 */
#pragma once

#include "util/base/interner.h"
#include "util/profile/items.h"

struct profile {
	VECTOR(struct profile_event) events;
	VECTOR(struct label) labels;  // each set of labels has one value for each of these
	struct entry_table entries;
	uint64_t lost_records;
	uint64_t start_ns;	// by the wall clock, of the earliest input; or 0
	uint64_t duration_ns;	// the sum of the inputs'
	bool is_incomplete;	// some of it is from a recording that was cut short
	bool has_raw_stacks;	// in some of it, hidden callers were not looked for
	bool counts_branches;	// and not samples
	bool prefers_branches;	// it is for storage, and has both

	struct profile_dso_table dsos;	// 0 is [unknown]
	struct function_table functions;
	struct frame_table frames;
	VECTOR(struct source_line) lines;
	VECTOR(struct stack_node) stacks;
	struct table_index stack_forks;	 // the stacks that do not directly follow their caller
	size_t stack_fork_count;
	struct interner label_sets;
	struct interner strings;
	struct u64_map bare_names;  // from a name's address to a number of the strings
	uint32_t merge_count;
};

void profile_init(struct profile *profile);
void profile_fini(struct profile *profile);

/** The profile's own copy of @text. Equal strings get the same pointer, and NULL stays NULL. */
const char *profile_string(struct profile *profile, const char *text);

// These copy the strings that they are given.
void profile_add_event(struct profile *profile, struct profile_event event);
dso_id profile_add_dso(struct profile *profile, struct profile_dso dso);
function_id profile_add_function(struct profile *profile, struct function function);
void profile_set_lines(struct profile *profile, frame_id frame, const struct source_line *lines,
		       size_t count);

/** Declares a label, if it is new, and returns its position. */
size_t profile_add_label(struct profile *profile, struct label label);

/** The position of the label called @name, or -1. */
ptrdiff_t profile_find_label(const struct profile *profile, const char *name);

/** @values has one value for each label declared so far. */
labels_id profile_add_label_set(struct profile *profile, const uint64_t *values);

/** The value of the label at @position, which may be -1; or LABEL_ABSENT. */
uint64_t profile_label(const struct profile *profile, labels_id labels, ptrdiff_t position);

/** Forgets the machine that the DSOs came from, which is about to go. */
void profile_detach(struct profile *profile);

/** How many samples were lost while recording. */
uint64_t profile_lost(const struct profile *profile);

/** Frees the hash indexes, after which nothing more may be added. */
void profile_seal(struct profile *profile);

static inline frame_id profile_add_frame(struct profile *profile, struct frame frame)
{
	return (frame_id){ frame_table_intern(&profile->frames, &frame) };
}

static inline bool profile_call_is_next(const struct profile *profile, struct stack_node node)
{
	return node.caller.n + 1 < profile->stacks.count &&
	       stack_node_equal(profile->stacks.items[node.caller.n + 1], node);
}

/**
 * The new part of a stack is numbered in one run, so most stacks directly follow their caller.
 * Those are found by looking there, and only the others need a place in a hash index.
 */
stack_id profile_add_call(struct profile *profile, stack_id caller, frame_id frame);

/** Adds the weight of @entry to the equal entry, and returns that one's position. */
static inline uint32_t profile_add_entry(struct profile *profile, struct entry entry)
{
	struct weight weight = entry.weight;

	entry.weight = (struct weight){ 0 };

	uint32_t position = entry_table_intern(&profile->entries, &entry);

	weight_add(&profile->entries.items[position].weight, weight);
	return position;
}

static inline const struct frame *profile_frame(const struct profile *profile, frame_id frame)
{
	return &profile->frames.items[frame.n];
}

static inline struct stack_node profile_stack(const struct profile *profile, stack_id stack)
{
	return profile->stacks.items[stack.n];
}

static inline const struct profile_dso *frame_dso(const struct profile *profile,
						  const struct frame *frame)
{
	return &profile->dsos.items[frame->dso.n];
}

/** NULL if the frame has no symbol. */
static inline const struct function *frame_function(const struct profile *profile,
						    const struct frame *frame)
{
	return frame->function.n ? &profile->functions.items[frame->function.n] : NULL;
}

/** One of the profile's names of functions, without what was added to tell it from another. */
static inline const char *profile_bare_name(const struct profile *profile, const char *name)
{
	uint64_t number = u64_map_get(&profile->bare_names, (uintptr_t)name, UINT64_MAX);

	return number == UINT64_MAX ? name : interner_get(&profile->strings, number);
}

/** Whether the frame has a symbol, and not only the bounds of its function. */
static inline bool frame_is_named(const struct profile *profile, const struct frame *frame)
{
	const struct function *function = frame_function(profile, frame);

	return function && !is_made_up_name(function->name, function->start);
}

/** @level is below the frame's line count; 0 is the innermost. */
static inline const struct source_line *frame_line(const struct profile *profile,
						   const struct frame *frame, size_t level)
{
	assert(level < frame->line_count);
	return &profile->lines.items[frame->first_line + level];
}
