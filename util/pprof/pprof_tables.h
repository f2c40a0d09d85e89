/** The writer's part for all but the samples: strings, sample types, mappings and locations. */
#pragma once

#include "util/pprof/pprof_write.h"

struct pprof_tables {
	const struct pprof_content *content;
	struct interner strings;
	// 0 for a frame that is not written. Whoever sets it to 1 gets an id from
	// pprof_tables_pack().
	uint32_t *location_of_frame;
	struct u32_vector events;  // those that are written, by their positions in the profile
	struct arena arena;
};

void pprof_tables_init(struct pprof_tables *tables, const struct pprof_content *content);
void pprof_tables_fini(struct pprof_tables *tables);

static inline uint32_t pprof_tables_string(struct pprof_tables *tables, const char *text)
{
	return interner_add_string(&tables->strings, text ?: "");
}

/** Appends the tables to @bytes. All strings that the samples need must have been added. */
void pprof_tables_pack(struct pprof_tables *tables, struct text *bytes);

/** Appends the fields of @message, which add to those of a message that @bytes end with. */
void pprof_pack(const ProtobufCMessage *message, struct text *bytes);
