/**
 * What match_builds() finds out about a profile, step by step, before it rebuilds it. Arrays are
 * indexed by the profile's ids, and names are among its strings.
 */
#pragma once

#include "util/compare/matching_aliases.h"
#include "util/profile/profile.h"

/** Where something was seen, as the leaf of a sample or on its stack. */
struct presence {
	side_set sides;
	uint64_t samples, period;
};

static inline void presence_add(struct presence *sum, struct presence more)
{
	sum->sides |= more.sides;
	sum->samples += more.samples;
	sum->period += more.period;
}

/** What a function's name said before it was made plain. */
enum clone_role {
	ROLE_UNKNOWN,
	ROLE_COPY,	// of the whole function, as f.isra.0 is
	ROLE_FRAGMENT,	// a piece of it, as f.part.0 is
};

struct matching_plan {
	struct profile *profile;
	bool is_exact;
	const uint32_t *side_of_event;
	side_set all_sides;
	struct presence *frames;
	side_set *label_sides, *dso_sides;
	side_set *build_sides;	// of a DSO: those with its build id, if it has one
	struct string_vector names;
	struct u64_map plain_names;  // from a function's name to a position in names, plus 1

	// What to change. The DSOs and functions of the profile are renamed where they are.
	struct aliases files, comms;
	enum clone_role *roles;	 // of each function
	function_id *lifted_as;	 // of a source line: the real function that its inlined one becomes
};

/** The plain form of a function's @name, as one of the profile's strings. */
const char *matching_plain_name(struct matching_plan *plan, const char *name);

/** The name of the real or inlined function at @level of a frame that has a function. */
static inline const char *frame_name_at(const struct profile *profile, const struct frame *frame,
					size_t level)
{
	return level + 1 < frame->line_count ? frame_line(profile, frame, level)->function
					     : frame_function(profile, frame)->name;
}

/** Numbers a tuple of up to three words, counting from 0. */
static inline uint32_t tuple_number(struct interner *tuples, uint64_t a, uint64_t b, uint64_t c)
{
	return interner_add(tuples, (uint64_t[]){ a, b, c }, 3 * sizeof(uint64_t));
}

// The steps, in order.
void match_dsos(struct matching_plan *plan);
void match_source_files(struct matching_plan *plan);
void match_identities(struct matching_plan *plan);
void match_functions(struct matching_plan *plan);

/** Fills the new profile @target, and leaves the plan's for the caller to free. */
void matching_rebuild(const struct matching_plan *plan, struct profile *target);

/** Whether @label holds the name of a process or thread. */
bool is_comm_label(const struct label *label);
