/** Which fields `script` prints for each event: the defaults, as -F changes them. */
#pragma once

#include "util/perfdata/recording.h"

/** In the order of printing. */
enum script_field {
	FIELD_COMM,
	FIELD_PID,
	FIELD_TID,
	FIELD_CPU,
	FIELD_MISC,
	FIELD_TOD,
	FIELD_TIME,
	FIELD_PERIOD,
	FIELD_EVENT,
	FIELD_FLAGS,
	FIELD_TRACE,
	FIELD_SYNTH,
	FIELD_ADDR,
	FIELD_DATA_SRC,
	FIELD_WEIGHT,
	FIELD_INS_LAT,
	FIELD_RETIRE_LAT,
	FIELD_CGROUP,
	FIELD_IP,
	FIELD_SYM,
	FIELD_SYMOFF,
	FIELD_DSO,
	FIELD_DSOFF,
	FIELD_SRCLINE,
	FIELD_IREGS,
	FIELD_UREGS,
	FIELD_BRSTACK,
	FIELD_BRSTACKSYM,
	FIELD_BRSTACKOFF,
	FIELD_INSNLEN,
	FIELD_INSN,
	FIELD_DISASM,
	FIELD_BRSTACKINSN,
	FIELD_BRSTACKINSNLEN,
	FIELD_BRSTACKDISASM,
	FIELD_PHYS_ADDR,
	FIELD_DATA_PAGE_SIZE,
	FIELD_CODE_PAGE_SIZE,
	FIELD_SRCCODE,
	FIELD_CALLINDENT,
	FIELD_IPC,
	FIELD_COUNT,
};

const char *script_field_name(enum script_field field);

typedef uint64_t field_set;

#define FIELD(name) (UINT64_C(1) << FIELD_##name)
/** In a set: `ip` is there for the call chain alone, and goes if that is hidden. */
#define IP_FOR_STACK_ONLY (UINT64_C(1) << FIELD_COUNT)
#define DSO_FIELDS (FIELD(DSO) | FIELD(DSOFF))
#define INSTRUCTION_FIELDS (FIELD(INSNLEN) | FIELD(INSN) | FIELD(DISASM))
#define BLOCK_FIELDS (FIELD(BRSTACKINSN) | FIELD(BRSTACKINSNLEN) | FIELD(BRSTACKDISASM))

/** Those that describe a frame, which are few enough to be part of a key. */
static inline uint32_t frame_fields(field_set fields)
{
	_Static_assert(FIELD_SRCLINE < 32, "the fields of a frame fit in 32 bits");
	return fields & (FIELD(IP) | FIELD(SYM) | FIELD(SYMOFF) | DSO_FIELDS | FIELD(SRCLINE));
}

/**
 * Gives @fields one set for each event. Each of @edits is `a,b` to replace the set or `+a,-b` to
 * change it, after an optional `hw:`, `sw:`, `trace:`, `raw:` or `break:`. A default field that an
 * event lacks is dropped; asking for one that no event has is an error.
 */
MUST_CHECK struct error *script_fields_choose(const struct recording *recording,
					      const struct string_vector *edits, bool is_json,
					      struct u64_vector *fields);
