/**
 * One worker's window on the machine: which task a record belongs to, and which DSO an address is
 * in. Neighbouring samples mostly ask the same things, so the last answers are kept.
 */
#pragma once

#include "util/replay/replay.h"

/** An address as it was the same in every process. */
struct place {
	const struct dso *dso;	// NULL if nothing was mapped there; the offset is then the address
	uint64_t offset;
};

enum {
	LOCATOR_TASKS = 64
};

struct locator {
	const struct replay *replay;
	const struct machine *machine;
	struct mapping whole_kernel;
	struct task tasks[LOCATOR_TASKS];
	space_id user_space, kernel_space;  // those that addresses are looked up in
	const struct mapping *user_mapping, *kernel_mapping;  // the last found in each
};

void locator_init(struct locator *locator, const struct replay *replay);

/** The task of a record, good until the next call. Addresses are now looked up in its spaces. */
const struct task *locator_enter(struct locator *locator, const struct record_head *head);

/**
 * For a sample taken in the kernel. Inside exec() the user registers and stack are still those of
 * the old program; this notices that from the user @pc, and looks user addresses up there.
 */
void locator_follow_user_pc(struct locator *locator, const struct task *task, uint64_t pc);

const struct mapping *locator_search(struct locator *locator, unsigned cpumode, uint64_t address);

static inline const struct mapping *locator_mapping(struct locator *locator, unsigned cpumode,
						    uint64_t address)
{
	const struct mapping *last = cpumode == PERF_RECORD_MISC_USER	  ? locator->user_mapping
				     : cpumode == PERF_RECORD_MISC_KERNEL ? locator->kernel_mapping
									  : NULL;

	return last && mapping_contains(last, address) ? last
						       : locator_search(locator, cpumode, address);
}

static inline struct place locator_place(struct locator *locator, unsigned cpumode,
					 uint64_t address)
{
	const struct mapping *mapping = locator_mapping(locator, cpumode, address);

	return mapping ? (struct place){ mapping->dso, mapping_offset_of(mapping, address) }
		       : (struct place){ NULL, address };
}
