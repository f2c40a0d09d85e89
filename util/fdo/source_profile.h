/**
 * Counts by place in the source, as clang and gcc read them (AutoFDO). An *instance* is a function,
 * or one call that was inlined into another instance. Its lines count from its own declaration, so
 * a profile still fits when code above the function changes.
 */
#pragma once

#include "util/fdo/feedback.h"

/** What a compiler packs into DWARF's discriminator. */
struct discriminator {
	uint32_t block;	  // tells apart the basic blocks of a line
	uint32_t factor;  // how many turns of a loop one run of the instruction stands for
	uint32_t copy;	  // tells apart copies of the code, whose counts add up
};

/** What differs between compilers. */
struct dialect {
	struct discriminator (*unpack)(uint32_t discriminator);
	const char *flags;  // that give a binary the debug information
	bool lists_direct_calls;
};

struct source_place {
	uint32_t instance;
	uint16_t line;	// less that of the instance's function
	uint32_t block;
};

struct call_target {
	const char *name;
	uint64_t count;
};

struct line_count {
	struct source_place place;
	uint64_t count;
	VECTOR(struct call_target) targets;  // the commonest first
};

struct instance {
	struct source_place call;	 // in instance 0 for a function that is not inlined
	const char *name;		 // mangled
	uint64_t total;			 // of its lines and its inlined calls
	uint64_t entries;		 // of a function that is not inlined
	struct u32_vector lines, calls;	 // positions, in order of place
};

struct source_profile {
	/** The calls of the first are the functions, the heaviest first. */
	VECTOR(struct instance) instances;
	VECTOR(struct line_count) lines;
	bool has_discriminators;
	struct interner names;
};

/** Call source_profile_fini() whether or not it succeeds. */
MUST_CHECK struct error *source_profile_init(struct source_profile *profile,
					     const struct feedback *feedback,
					     const struct dialect *dialect);
void source_profile_fini(struct source_profile *profile);
