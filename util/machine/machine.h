/**
 * The recorded machine over time: its threads, their names, and what they had mapped.
 *
 * It is built once from the side-band records, with each fact stamped with the moment from which it
 * holds. After that it never changes, so any thread may ask about any moment, in any order.
 */
#pragma once

#include "util/machine/address_space.h"
#include "util/machine/jitdump.h"
#include "util/perfdata/recording.h"

/** A thread as it stood at some moment. A name is NULL if it has none: see task_name(). */
struct task {
	int32_t pid, tid;
	const char *name;	   // at that moment
	const char *settled_name;  // the same, except that a nameless thread gets its first name
	const char *last_name;
	space_id space, kernel_space;
	space_id space_before_exec;  // which a thread that is still inside exec() came from
	struct moment since, until;  // all of the above holds in this half-open span
};

struct machine;

/** @recording is indexed, and outlives the machine. Its jitdumps are looked for under @roots. */
struct machine *machine_new(const struct recording *recording, struct jit_roots roots);
void machine_free(struct machine *machine);

struct task machine_task(const struct machine *machine, int32_t pid, int32_t tid,
			 struct moment moment);

/** The mapping at @address in a task's user space, or NULL. */
const struct mapping *machine_user_mapping(const struct machine *machine, space_id space,
					   uint64_t address);

/** Whether a user space has mappings, and all of them within reach of 32 bits. */
bool machine_is_below_4_gib(const struct machine *machine, space_id space);

/** The module or BPF program at @address, failing that the kernel image, failing that NULL. */
const struct mapping *machine_kernel_mapping(const struct machine *machine, space_id kernel_space,
					     uint64_t address);

/** The kernel image, or NULL if the recording does not describe it. */
const struct dso *machine_kernel(const struct machine *machine);

/** The path of a cgroup, or NULL. */
const char *machine_cgroup(const struct machine *machine, uint64_t id);

struct task_name_buffer {
	char text[16];
};

/** @name, or ":TID" if it is NULL. */
const char *task_name(const char *name, int32_t tid, struct task_name_buffer *buffer);
