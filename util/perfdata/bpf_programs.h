/** The BPF programs that were loaded while recording, as the header lists them. */
#pragma once

#include "util/base/arena.h"
#include "util/base/cursor.h"
#include "util/base/vector.h"

/** A program has one of these for each function, in a row. */
struct bpf_function {
	uint32_t program_id;
	uint32_t position, siblings;  // among the program's functions, and how many it has
	uint64_t start;
	uint32_t length;
	const char *program_name;  // as bpf_prog_TAG_NAME; a KSYMBOL record has the function's own
};

struct bpf_programs {
	VECTOR(struct bpf_function) functions;
	struct u32_vector btf_ids;
};

void bpf_programs_decode_info(struct bpf_programs *programs, struct cursor *bytes,
			      struct arena *arena);
void bpf_programs_decode_btf(struct bpf_programs *programs, struct cursor *bytes);
void bpf_programs_fini(struct bpf_programs *programs);
