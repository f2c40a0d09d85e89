/** Which fields `script` prints for each event: the defaults, as -F changes them. */
#pragma once

#include "util/perfdata/recording.h"

/** In the order of printing. */
enum script_field {
	FIELD_COMM,
	FIELD_PID,
	FIELD_TID,
	FIELD_CPU,
	FIELD_TIME,
	FIELD_PERIOD,
	FIELD_EVENT,
	FIELD_TRACE,
	FIELD_ADDR,
	FIELD_DATA_SRC,
	FIELD_WEIGHT,
	FIELD_INS_LAT,
	FIELD_RETIRE_LAT,
	FIELD_IP,
	FIELD_SYM,
	FIELD_SYMOFF,
	FIELD_DSO,
	FIELD_SRCLINE,
	FIELD_IREGS,
	FIELD_UREGS,
	FIELD_BRSTACK,
	FIELD_BRSTACKSYM,
	FIELD_PHYS_ADDR,
	FIELD_DATA_PAGE_SIZE,
	FIELD_CODE_PAGE_SIZE,
	FIELD_COUNT,
};

const char *script_field_name(enum script_field field);

/** A set of fields. */
#define FIELD(name) (UINT32_C(1) << FIELD_##name)
/** In a set: `ip` is there for the call chain alone, and goes if that is hidden. */
#define IP_FOR_STACK_ONLY (UINT32_C(1) << FIELD_COUNT)

/**
 * Gives @fields one set for each event. Each of @edits is `a,b` to replace the set or `+a,-b` to
 * change it, after an optional `hw:`, `sw:`, `trace:`, `raw:` or `break:`. A default field that an
 * event lacks is dropped; asking for one that no event has is an error.
 */
MUST_CHECK struct error *script_fields_choose(const struct recording *recording,
					      const struct string_vector *edits,
					      uint32_t more_defaults, struct u32_vector *fields);
