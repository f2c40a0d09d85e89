/** The samples of each type, laid out along its members. */
#pragma once

#include "util/annotate/annotation.h"
#include "util/query/query.h"
#include "util/types/typing.h"

/** A type, or a member at any depth. A record is followed by its members. */
struct type_row {
	const char *type_name, *name;  // the name may be NULL
	uint64_t offset, size;
	unsigned depth;
	bool has_members;
};

struct hot_type {
	const struct data_type *type;
	const struct profile_dso *dso;
	struct u64_map offsets;	 // to positions in the samples, which are as many as the events
	VECTOR(struct weight) samples;	// the first are those of the whole type
	VECTOR(struct type_row) rows;
};

struct type_choice {
	const char *name;			// or "" for all
	const struct string_vector *functions;	// that the samples must be in; or empty
	uint64_t limit;
	double percent_limit;
};

struct type_profile {
	const struct profile *profile;
	struct typing typing;
	struct u32_vector events;	   // those with samples, a column each
	VECTOR(struct weight) totals;	   // for each of them
	VECTOR(struct hot_type) types;	   // the heaviest first
	uint64_t outcomes[DATA_OUTCOMES];  // in samples
};

/** @answer has the profile of one recording, which is still open. */
MUST_CHECK struct error *type_profile_init(struct type_profile *types, const struct answer *answer,
					   const struct type_choice *choice);
void type_profile_fini(struct type_profile *types);

/** The samples of a row, in the event of one @column. */
struct weight hot_type_weight(const struct hot_type *type, const struct type_row *row,
			      size_t column);

/** Adds to the text of each instruction the data that it touches, where that is known. */
MUST_CHECK struct error *type_profile_annotate(const struct answer *answer,
					       struct annotation *annotations, size_t count);
