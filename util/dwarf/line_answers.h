/** What has been found out about addresses. It outlasts the units that it was read from. */
#pragma once

#include "util/base/interner.h"
#include "util/dwarf/function_names.h"
#include "util/dwarf/inlines.h"
#include "util/dwarf/line_table.h"
#include "util/elf/symbol.h"

enum {
	// The bytes before a file's path hold the checksum of its text, or zeros.
	PATH_MD5_SIZE = 16
};

/** One compilation unit, opened for its lines. */
struct unit_lines {
	struct debug_unit unit;
	struct debug_unit half;	 // if @unit is a skeleton; or zeroed
	const char *folder;
	struct line_table table;
	struct inlines inlines;
	struct string_vector paths;  // of the files; NULL until asked for
};

/** A real function, or one inlined call. Calls count from 1. */
struct answer_call {
	uint32_t name, caller;
	const char *own_file, *call_file;
	uint32_t call_line, call_discriminator;
	bool is_named;
	struct function_name function;
};

struct line_answer {
	const char *file;
	uint32_t line, call, discriminator;
};

struct line_answers {
	struct function_names *names;
	struct u64_map positions;  // by address: counting from 1, or 0 if nothing is there
	VECTOR(struct line_answer) answers;
	VECTOR(struct answer_call) calls;
	struct interner paths;
};

void line_answers_fini(struct line_answers *answers);

/** Notes what @unit says of @address. With no @unit, that is nothing. */
void line_answers_add(struct line_answers *answers, struct unit_lines *unit, uint64_t address);

bool line_answers_has(const struct line_answers *answers, uint64_t address);

/** As image_lines(), once the names are complete. */
size_t line_answers_get(struct line_answers *answers, uint64_t address,
			struct source_line found[MAX_INLINE_DEPTH]);
