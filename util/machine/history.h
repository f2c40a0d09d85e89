/**
 * What a machine is made of, for machine_build.c, which writes it, and machine.c, which reads it.
 *
 * A history is a vector in order of moment, whose items each begin with the moment they took hold.
 */
#pragma once

#include "util/machine/dso_catalog.h"
#include "util/machine/machine.h"
#include "util/machine/mapped_files.h"

struct space_version {
	struct moment since;
	space_id space, before_exec;
};

DEFINE_VECTOR(space_history, struct space_version);

struct process {
	struct space_history history;

	// How things stand while the machine is being built. An exec forgets them.
	struct mapping program;	 // see moved_code_track_program()
	const struct dso *jitdump;
	space_id jit_areas;  // see jit_code_map_area()
};

/** One use of a tid, from its fork to the next fork that takes the number. */
struct life {
	int32_t pid;
	uint32_t process;  // position in the machine's processes
	const char *first_name, *last_name;
};

struct thread_version {
	struct moment since;
	struct life *life;
	const char *name;
};

DEFINE_VECTOR(thread_history, struct thread_version);

struct machine {
	struct dso_catalog catalog;
	struct mapped_files mapped_files;
	struct address_spaces spaces;
	struct u64_map thread_of_tid;
	VECTOR(struct thread_history) threads;
	VECTOR(struct process) processes;
	struct space_history kernel_spaces;
	struct mapping kernel_image;
	struct u64_map cgroups;	 // id to position in the side-band
	const struct recording *recording;
	struct arena arena;
};

static inline struct thread_history *find_thread(const struct machine *machine, int32_t tid)
{
	uint64_t position = u64_map_get(&machine->thread_of_tid, (uint32_t)tid, UINT64_MAX);

	return position == UINT64_MAX ? NULL : &machine->threads.items[position];
}
