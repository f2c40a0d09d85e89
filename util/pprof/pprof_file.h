/**
 * An open pprof file, ours or another program's. Every id and string position in it has been
 * checked, and those of a sample are when it is read.
 */
#pragma once

#include "util/pprof/pprof.h"

/** An event, and the values of a sample that are its count and its period. */
struct pprof_event {
	struct profile_event event;
	ptrdiff_t count;  // -1 if there is none
	size_t period;
};

struct pprof_file {
	const char *path;      // for messages
	struct text bytes;     // unpacked
	Pprof__Profile *head;  // all but the samples; its details are NULL in a foreign file
	struct string_vector strings;
	VECTOR(struct pprof_event) events;
	// From ids to positions.
	struct u64_map mappings, locations, functions;
	uint8_t *fates;	 // for each location, if the file has frames to drop; or NULL
	bool is_folded;	 // made from folded stacks
	struct arena arena;
};

/** Reads all of @fd. Call pprof_file_fini() whether or not it succeeds. */
MUST_CHECK struct error *pprof_file_init(struct pprof_file *file, const char *path, int fd);
void pprof_file_fini(struct pprof_file *file);

/** The position of the location with @id, or UINT64_MAX. */
static inline uint64_t pprof_file_location(const struct pprof_file *file, uint64_t id)
{
	return u64_map_get(&file->locations, id, UINT64_MAX);
}

/** @sample has positions in place of the ids in `locations`, and lasts only for the call. */
typedef struct error *pprof_visitor(void *context, const Pprof__Sample *sample);

/** Stops at the first error, its own or the visitor's. */
MUST_CHECK struct error *pprof_file_each_sample(const struct pprof_file *file, pprof_visitor *visit,
						void *context);

/** For pprof_file.c: applies drop_frames and keep_frames to the locations, and then to a sample. */
MUST_CHECK struct error *pprof_prune_prepare(struct pprof_file *file);
void pprof_prune(const struct pprof_file *file, Pprof__Sample *sample);
