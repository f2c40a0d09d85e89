/** Which data an instruction touched, or why that is not known. */
#pragma once

#include "util/types/spot.h"

enum access_outcome {
	DATA_TYPED,
	DATA_NONE,   // it touches no memory
	DATA_STACK,  // a push, a return, or a slot that is no variable's
	DATA_CANARY,
	// The reasons for having no type:
	DATA_WITHOUT_CODE,
	DATA_WITHOUT_DWARF,
	DATA_WITHOUT_POINTER,
	DATA_OUTSIDE_TYPE,
	DATA_AFTER_JOIN,
	DATA_OUTCOMES,
	DATA_FIRST_UNKNOWN = DATA_WITHOUT_CODE,
};

struct data_access {
	enum access_outcome outcome;
	struct spot spot;  // settled, if it is typed
};

DEFINE_VECTOR(data_accesses, struct data_access);

// The values of the keys type, typeoff and typecln.
const char *data_access_type_name(const struct data_access *access);
void data_access_add_offset(const struct data_access *access, struct text *text);
void data_access_add_cache_line(const struct data_access *access, struct text *text);

/** One word for JSON, and a few to follow a share in a sentence. */
const char *data_outcome_code(enum access_outcome outcome);
const char *data_outcome_reason(enum access_outcome outcome);
