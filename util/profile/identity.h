/**
 * Which function this is. Its identity is its DSO's name, its linkage name and, if it is local, its
 * source file. The copies that a JIT makes of one method are one function.
 *
 * Once a profile is named, two functions are the same exactly if they have the same name in DSOs of
 * the same name, so every view goes by those two. A name is bare, as perf prints it, unless another
 * in the profile would read alike. Then it gets just enough of these:
 *
 *     work(int)   work [clone .cold]   hash (users.c)   Shape::~Shape [deleting]   show #2
 */
#pragma once

#include "util/base/text.h"
#include "util/profile/profile.h"

/** Names the real and inlined functions. The profile is complete, and no code may be added after.
 */
void identity_name_all(struct profile *profile);

/** For lines that were added later. */
void identity_name_inlined(struct profile *profile);

/**
 * A profile that was stored without linkage names takes its functions from another input that has
 * the same build, by address. So does its unnamed code, where the other knows only the bounds.
 */
void identity_share_symbols(struct profile *profile);

/** What a function may be called by. Only @name must be there. */
struct function_names {
	const char *name, *bare, *linkage, *unit;
};

struct function_names identity_names(const struct profile *profile,
				     const struct function *function);
struct function_names identity_inlined_names(const struct profile *profile,
					     const struct source_line *line);

/**
 * Whether @accepts takes any name of the function: as printed, bare, mangled, or as it would be
 * printed beside a namesake.
 */
bool identity_is_called(struct function_names names,
			bool (*accepts)(const void *context, const char *name),
			const void *context);

/** The same for one name. */
bool identity_has_name(struct function_names names, const char *name);

/** What tells apart functions of one build that have the same linkage name and file. */
uint64_t identity_place(const struct profile *profile, const struct function *function);

bool dso_is_jitted(const struct profile_dso *dso);

/** Adds a JIT's @name without the mark of its tier, such as the * of V8's "JS:*f". */
void add_method_name(struct text *text, const char *name);

/** Whether @name only says where the function starts, as fun_4a10 does. */
bool is_address_name(const char *name);

// What is added to a name. Each returns NULL if it has nothing to add, or else a text to free.
char *name_with_parameters(const char *name, const char *linkage);
char *name_with_clone(const char *name, const char *linkage);
char *name_with_variant(const char *name, const char *linkage);
char *name_with_hash(const char *name, const char *linkage);

/** With the last @depth parts of the path @unit. */
char *name_with_unit(const char *name, const char *unit, unsigned depth);
