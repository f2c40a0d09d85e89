/** One event of a comparison, as the parts of the gate look at it. */
#pragma once

#include "util/gate/gate.h"

enum {
	NO_RUN = -1
};

/** The runs that count. One may be the sum of several that were given. */
struct distinct_runs {
	VECTOR(struct run) all;
	size_t base_count;
	struct run_pairs pairs;	 // none, unless the runs are judged in pairs
	struct u32_vector
		for_stacks;  // the runs that were made beside those, only for their stacks
};

struct evidence {
	const struct gate_options *options;
	const struct distinct_runs *runs;
	const struct report *report;
	const struct report_table *table;
	/** The same tasks with all their code, however the report was filtered. */
	const struct selection *whole;

	const char **keys;  // at [row * key_count + key]
	size_t key_count;
	const char **names;  // for each row
	bool *is_ignored;    // for each row
	struct arena arena;
};

/** The texts of the keys are kept in @texts. The members before `keys` are the caller's to set. */
void evidence_init(struct evidence *evidence, struct arena *texts);
void evidence_fini(struct evidence *evidence);

/** NO_RUN for an entry of another event. */
static inline ptrdiff_t evidence_run(const struct evidence *evidence, const struct entry *entry)
{
	uint32_t member = entry->event - evidence->table->first_event;

	return member < evidence->table->event_count ? (ptrdiff_t)member : NO_RUN;
}

static inline int evidence_side(const struct evidence *evidence, size_t run)
{
	return run < evidence->runs->base_count ? BASE : CANDIDATE;
}

static inline size_t evidence_runs_of(const struct evidence *evidence, int side)
{
	const struct distinct_runs *runs = evidence->runs;

	return side == BASE ? runs->base_count : runs->all.count - runs->base_count;
}

/** What a cost of @run is divided by, to add up to the mean of its side. */
static inline double evidence_divisor(const struct evidence *evidence, size_t run)
{
	return (double)(evidence->runs->all.items[run].size *
			evidence_runs_of(evidence, evidence_side(evidence, run)));
}

/** The row of the sample itself, for an entry of the report's selection. */
static inline uint32_t evidence_own_row(const struct evidence *evidence, const struct entry *entry)
{
	const struct report *report = evidence->report;

	return report->row_of_entry.items[entry - report->selection->entries.items];
}

/** Whether any key of @row matches, or its name as it is shown. */
bool evidence_matches(const struct evidence *evidence, uint32_t row, const char *glob);

/** Where an entry counts for a row. */
struct visit {
	const struct entry *entry;
	uint32_t row;
	struct site site;
	stack_id callers;
};

DEFINE_VECTOR(visits, struct visit);

/** A zeroed one is ready. It may be given each entry once. */
struct visitor {
	struct visits visits;
	VECTOR(const struct entry *) last_of_row;
};

/** Lists the entry's own row and, with children, each other row on its stack, innermost first. */
const struct visits *visitor_visit(struct visitor *visitor, const struct evidence *evidence,
				   const struct entry *entry);
void visitor_fini(struct visitor *visitor);

/** The same for a function in every build, and for all the unnamed code of a DSO. */
static inline uint64_t code_key(const struct profile *profile, frame_id id)
{
	const struct frame *frame = profile_frame(profile, id);
	const struct function *function = frame_function(profile, frame);

	// The profile has interned both names.
	return hash_pair((uintptr_t)frame_dso(profile, frame)->name,
			 function ? (uintptr_t)function->name : 0);
}
