/** The labels that a recording can give its samples, and where each comes from. */
#pragma once

#include "util/profile/profile.h"
#include "util/profile/request.h"
#include "util/replay/locator.h"

struct label_input {
	const struct sample *sample;
	const struct branch *branch;  // NULL unless the request is by branch
	const struct task *task;
	const struct request *request;
	struct locator *locator;
	size_t branch_position;	 // in the sample's stack, which has the latest first
};

/** The member that counts depends on the label's type. */
struct label_value {
	uint64_t number;  // or the address of a LABEL_FRAME
	uint8_t cpumode;
	const char *text;		 // NULL if it is absent
	struct task_name_buffer buffer;	 // which the text may point into
};

struct label_source {
	struct label label;
	void (*read)(const struct label_input *input, struct label_value *value);
	bool is_of_task;  // the same for all samples of a struct task
	bool is_of_branch;
	bool is_derived;	  // from others, so it is stored only if it is asked for
	uint64_t fields;	  // the PERF_SAMPLE_* bits, of which an event needs one
	const char *record_flag;  // what makes perf record add them
};

/** Ended by one with no reader. */
extern const struct label_source label_sources[];

/** NULL if there is no such label. */
const struct label_source *label_source_find(const char *name);

/** A branch record does not say which space its ends are in, and nor does a data address. */
uint8_t label_cpumode_of(struct locator *locator, uint64_t address, uint8_t otherwise);
